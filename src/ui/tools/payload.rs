//! A call's input or result: coloured JSON or real text, never markup.

use yew::prelude::*;

use super::excerpt::{Excerpt, Piece, Pieces};
use crate::{
    model::ToolCall,
    presentation::{
        invisible::{Stretch, reveal},
        payload::{Blocks, Span, Tone, ToolPayload},
        tool::shorten,
    },
    ui::{context::use_locale, copy_button::CopyButton, markdown::highlight::coloured},
};

#[derive(Properties, PartialEq)]
pub struct PaneProps {
    /// `input` or `result`.
    pub name: &'static str,
    pub payload: ToolPayload,
    /// Stands after the heading.
    pub note: Html,
}

#[component]
pub fn Pane(PaneProps { name, payload, note }: &PaneProps) -> Html {
    let locale = use_locale();
    let pieces = use_callback(payload.clone(), |(), payload| blocks(payload.blocks(), |text| text.into()));
    let text = Callback::from({
        let payload = payload.clone();
        move |()| payload.to_string()
    });
    let part = ["tool-", name].concat();
    let (heading, copy) = (locale.text(&part), locale.text(&["tool-copy-", name].concat()));
    html! {
        <div class="ycb-pane" data-part={part}>
            <div class="ycb-pane-bar"><span>{ &heading }</span>{ note.clone() }<CopyButton {text} label={copy} /></div>
            if payload.is_empty_text() {
                <div class="ycb-tool-note">{ locale.text("tool-empty") }</div>
            } else {
                <Excerpt {pieces} scroller={heading} />
            }
        </div>
    }
}

/// Draws each block, and the text in it with `draw`.
pub fn blocks(blocks: Blocks, draw: fn(&str) -> Html) -> Pieces {
    Box::new(blocks.map(move |block| {
        let spans = block.iter().map(|Span { tone, text }| {
            let class = match tone {
                Tone::Plain => return draw(text),
                Tone::Key => "ycb-name",
                Tone::String => "ycb-string",
                Tone::Literal => "ycb-constant",
                Tone::Lines => "ycb-string-lines",
            };
            html! { <span {class}>{ draw(text) }</span> }
        });
        let html = html! { <div class="ycb-lines" translate="no">{ spans.collect::<Html>() }</div> };
        Piece::new(html, block.iter().map(|span| span.text.len()).sum(), block.len())
    }))
}

/// `text`, with each character that would draw nothing spelt out.
pub fn revealed(text: &str) -> Html {
    let stretches = reveal(text).into_iter().map(|stretch| match stretch {
        Stretch::Visible(text) => text.into(),
        Stretch::Invisible(names) => html! { <span class="ycb-invisible" data-part="invisible">{ names }</span> },
    });
    stretches.collect()
}

/// `text` in `colors`, which has an entry for each byte. Revealing an invisible character takes precedence.
pub fn render_highlighted(text: &str, colors: &[u8]) -> Html {
    if matches!(reveal(text)[..], [Stretch::Visible(_)]) { coloured(text, colors) } else { revealed(text) }
}

/// The name on the wire, after its toolset.
pub fn tool_name(call: &ToolCall) -> Html {
    let toolset = if call.toolset_name.is_empty() { String::new() } else { shorten(&call.toolset_name) + " / " };
    html! { <span class="ycb-tool-name" translate="no">{ revealed(&(toolset + &shorten(&call.name))) }</span> }
}
