//! A command with its output and exit code.

use std::iter;

use yew::prelude::*;

use crate::{
    model::IString,
    presentation::{
        i18n::Locale,
        payload::EscapedText,
        tool::{
            DisplayStatus,
            result::{CommandOutput, OutputWindow, StyledLine, interpret_output},
        },
    },
    ui::{
        context::use_locale,
        tools::{
            excerpt::{Excerpt, Piece, Pieces, render_show_all},
            icons,
            payload::revealed,
        },
    },
};

const LINES_PER_PIECE: usize = 20;
/// A longer command is truncated. The raw input has all of it.
const MAX_COMMAND_BYTES: usize = 4000;

#[derive(Properties, PartialEq)]
pub struct TerminalProps {
    pub command: Option<IString>,
    pub output: CommandOutput,
    pub is_live: bool,
}

/// Opens scrolled to the end of the output, and stays there while that grows unless the user scrolls up.
#[component]
pub fn Terminal(TerminalProps { command, output, is_live }: &TerminalProps) -> Html {
    let (locale, scroller, shows_all) = (use_locale(), use_node_ref(), use_state(|| false));
    let streams: Vec<_> =
        [&output.stdout, &output.stderr].into_iter().flatten().filter(|text| !text.is_empty()).cloned().collect();
    let all_pieces = use_callback(streams.clone(), |(), streams| {
        Box::new(streams.clone().into_iter().flat_map(|text| render_pieces(&text))) as Pieces
    });
    let windows: Vec<_> = streams.iter().filter(|_| !*shows_all).map(OutputWindow::new).collect();
    // Rendering all of a live output would cost more with each chunk.
    let offers_all = !is_live && windows.iter().any(|window| window.is_truncated);
    let content = match *shows_all {
        true => html! { <Excerpt pieces={all_pieces} /> },
        false => windows.into_iter().map(|window| render_window(window, &locale)).collect(),
    };
    let class = classes!("ycb-excerpt", (!*shows_all).then_some("ycb-terminal-tail"));
    html! {
        <div class="ycb-terminal" data-part="terminal">
            if let Some(command) = command {
                <div class="ycb-lines ycb-command" translate="no">{ render_command(command) }</div>
            }
            if !streams.is_empty() {
                <div ref={&scroller} {class} tabindex="0" role="group" aria-label={locale.text("terminal-output")}>
                    <div>{ content }</div>
                </div>
            } else if !is_live && output.stdout.is_some() {
                <div class="ycb-tool-note">{ locale.text("terminal-no-output") }</div>
            }
            if offers_all {
                { render_show_all("terminal-shown-in-part", &scroller, shows_all.setter(), &locale) }
            }
            if let Some(code) = output.exit_code {
                { render_exit_code(code, &locale) }
            }
        </div>
    }
}

fn render_command(command: &str) -> Html {
    let shown = &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)];
    html! { <>{ revealed(shown) }{ (shown.len() < command.len()).then_some("…") }</> }
}

fn render_exit_code(code: i64, locale: &Locale) -> Html {
    let status = if code == 0 { DisplayStatus::Completed } else { DisplayStatus::Error };
    html! {
        <div class="ycb-status ycb-exit-code" data-part="exit-code" data-code={code.to_string()} data-tone={status.as_str()}>
            { icons::of_status(status).map(crate::ui::icon::icon) }{ locale.exit_code(code) }
        </div>
    }
}

fn render_window(OutputWindow { head, tail, is_truncated }: OutputWindow, locale: &Locale) -> Html {
    html! {
        <>
            if is_truncated {
                { render_lines(head).html }
                <div class="ycb-terminal-gap">{ locale.text("terminal-omitted") }</div>
            }
            { render_lines(tail).html }
        </>
    }
}

/// All of `text`, with its escape sequences interpreted.
pub fn render_pieces(text: &EscapedText) -> Pieces {
    let mut lines = interpret_output(text).peekable();
    Box::new(iter::from_fn(move || {
        lines.peek()?;
        Some(render_lines(lines.by_ref().take(LINES_PER_PIECE).collect()))
    }))
}

/// Consecutive unstyled runs become one text node.
fn render_lines(lines: Vec<StyledLine>) -> Piece {
    let (mut nodes, mut plain_text, mut byte_count) = (Vec::new(), String::new(), 0);
    for line in lines {
        for (style, text) in line {
            byte_count += text.len();
            let class: String = style.class_suffixes().flat_map(|suffix| [" ycb-ansi-", suffix]).collect();
            if class.is_empty() {
                plain_text.push_str(&text);
            } else {
                nodes.extend([std::mem::take(&mut plain_text).into(), html! { <span {class}>{ text }</span> }]);
            }
        }
        plain_text.push('\n');
        byte_count += 1;
    }
    let element_count = nodes.len() / 2 + 1;
    Piece::new(
        html! { <div class="ycb-lines" translate="no">{ Html::from_iter(nodes) }{ plain_text }</div> },
        byte_count,
        element_count,
    )
}
