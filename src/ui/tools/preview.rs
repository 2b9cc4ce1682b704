//! What the user reviews before approving a call.
//!
//! Every argument is shown once and with no click, and invisible characters are spelt out.

use std::iter;

use yew::prelude::*;

use super::{
    diff::{HunkList, PREVIEW_CONTEXT},
    excerpt::{Excerpt, Piece, Pieces},
    icons,
    payload::{blocks, revealed, tool_name},
    use_tool_settings,
};
use crate::{
    model::{IString, Json, Shared, ToolCall},
    presentation::{
        diff::{Hunk, Run},
        form::{Control, Form},
        i18n::Locale,
        payload::ToolPayload,
        tool::{Action, ToolArgument, ToolVariant},
    },
    ui::{context::use_locale, icon::icon},
};

/// Longer arguments come last, where they cannot push a short one out of sight.
const SHORT_ARGUMENT: usize = 240;
/// The longest value that is shown beside its name.
const INLINE_ARGUMENT: usize = 120;

#[derive(Clone)]
struct Argument {
    /// `None` if the input is not an object.
    name: Option<String>,
    /// From the tool's schema.
    title: Option<IString>,
    value: Json,
    /// `value` in words, for a boolean or a choice that has a title.
    text: Option<IString>,
}

#[derive(Properties, PartialEq)]
pub struct CallNameProps {
    pub call: Shared<ToolCall>,
}

/// The real name of a call's tool.
#[component]
pub fn CallName(CallNameProps { call }: &CallNameProps) -> Html {
    let settings = use_tool_settings();
    let variant = Action::of(call, &settings.variants).variant();
    html! { <div class="ycb-preview-tool">{ icon(icons::of_call(call, variant)) }{ tool_name(call) }</div> }
}

#[derive(Properties, PartialEq)]
pub struct CallPreviewProps {
    pub call: Shared<ToolCall>,
    /// The JSON Schema of the arguments, for their titles.
    pub schema: Option<Json>,
}

/// The arguments and the diff of a call, in a scroll container that may shrink.
#[component]
pub fn CallPreview(CallPreviewProps { call, schema }: &CallPreviewProps) -> Html {
    let (locale, settings) = (use_locale(), use_tool_settings());
    let action = Action::of(call, &settings.variants);
    let lists =
        use_memo((call.input.clone(), schema.clone(), locale.clone(), action.diff()), |(input, schema, locale, _)| {
            let is_named =
                |argument: &Argument, predicate: &dyn Fn(&str) -> bool| argument.name.as_deref().is_some_and(predicate);
            let is_in_diff = |argument: &Argument| is_named(argument, &|name| action.diff_shows(name));
            let is_short =
                |argument: &Argument| argument.value.as_str().len() <= SHORT_ARGUMENT && !is_in_diff(argument);
            let is_command =
                |argument: &Argument| is_named(argument, &|name| action.is_argument(ToolArgument::Command, name));
            let mut arguments =
                input.as_ref().map(|input| list_arguments(input, schema.as_ref(), locale)).unwrap_or_default();
            if is_diff_complete(&action) {
                // A diff does not show carriage returns.
                arguments.retain(|it| !is_in_diff(it) || it.value.view().text().is_none_or(|text| text.contains('\r')));
            }
            let (commands, others): (Vec<_>, Vec<_>) = arguments.into_iter().partition(is_command);
            let (short, long) = others.into_iter().partition(is_short);
            let is_command_short = commands.iter().all(is_short);
            let command = render_list(commands, Some("terminal"));
            // A long command must not push a short argument out of sight.
            let (first, last) = if is_command_short { (command, None) } else { (None, command) };
            [first, render_list(short, None), last, render_list(long, None)]
        });
    let [short_command, short, long_command, long] = &*lists;
    // A write or an edit has its path among the arguments above.
    let names_files = !matches!(action.variant(), ToolVariant::Write | ToolVariant::Edit);
    html! {
        <div class="ycb-preview" data-part="tool-preview" tabindex="0" role="group" aria-label={locale.text("tool-preview")}>
            { short_command.clone() }
            { short.clone() }
            { long_command.clone() }
            if let Some(diff) = action.diff() {
                <HunkList hunks={diff.hunks().to_vec()} is_preview=true {names_files} />
            } else if lists.iter().all(Option::is_none) {
                <div class="ycb-tool-note">{ locale.text("tool-no-arguments") }</div>
            }
            { long.clone() }
        </div>
    }
}

/// Whether the preview of the diff has every line of the texts that it was computed from. A patch may have lines that
/// are in no hunk.
fn is_diff_complete(action: &Action) -> bool {
    let shows_every_line = |hunk: &Shared<Hunk>| {
        hunk.has_changed_lines() && !hunk.runs(PREVIEW_CONTEXT).iter().any(|run| matches!(run, Run::Folded(_)))
    };
    matches!(action.variant(), ToolVariant::Write | ToolVariant::Edit)
        && action.diff().is_some_and(|diff| matches!(diff.hunks(), [only] if shows_every_line(only)))
}

fn list_arguments(input: &Json, schema: Option<&Json>, locale: &Locale) -> Vec<Argument> {
    let fields = schema.map(|schema| Form::new(schema).fields).unwrap_or_default();
    match input.view() {
        input if input.is_null() => Vec::new(),
        input if !input.is_object() => vec![Argument { name: None, title: None, value: input.to_json(), text: None }],
        input => Vec::from_iter(input.object().fields().iter().map(|(name, value)| {
            let field = fields.iter().find(|field| *field.name == **name && field.title.is_some());
            let text = field
                .filter(|field| matches!(field.control, Control::Checkbox | Control::Choice { .. }))
                .map(|field| field.format_value(*value, locale));
            let title = field.and_then(|field| field.title.clone());
            Argument { name: Some(name.to_string()), title, value: value.to_json(), text }
        })),
    }
}

fn render_list(arguments: Vec<Argument>, part: Option<&'static str>) -> Option<Html> {
    arguments.first()?;
    let render = move |argument| render_argument(argument, part.is_none());
    let pieces = Callback::from(move |()| Box::new(arguments.clone().into_iter().flat_map(render)) as Pieces);
    Some(html! { <div class="ycb-arguments" data-part={part}><Excerpt {pieces} /></div> })
}

/// With `may_be_inline`, a short scalar is ordinary text beside its name. Any other value is code below it.
fn render_argument(Argument { name, title, value, text }: Argument, may_be_inline: bool) -> Pieces {
    let name = name.unwrap_or_default();
    let heading = html! {
        <div class="ycb-argument-name" title={title.as_ref().map(|_| name.clone())} translate={title.is_none().then_some("no")}>
            { revealed(title.as_deref().unwrap_or(&name)) }
        </div>
    };
    let is_scalar = !value.view().is_object() && !value.view().is_list();
    let inline_text = (may_be_inline && is_scalar && value.as_str().len() <= INLINE_ARGUMENT)
        .then(|| value.view().text().filter(|text| !text.is_empty()).as_deref().unwrap_or(value.as_str()).to_owned());
    let text = text.filter(|text| (1..=INLINE_ARGUMENT).contains(&text.len())).map(|text| text.to_string());
    match text.or(inline_text).filter(|text| !text.contains('\n')) {
        Some(text) => {
            let row = html! {
                <div class="ycb-argument">{ heading }<div class="ycb-argument-value" translate="no">{ revealed(&text) }</div></div>
            };
            Box::new(iter::once(Piece::new(row, name.len() + text.len(), 3)))
        }
        None => {
            let lines = blocks(ToolPayload::from(value).exact_blocks(), revealed);
            Box::new(iter::once(Piece::new(heading, name.len(), 1)).chain(lines))
        }
    }
}
