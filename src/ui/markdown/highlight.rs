//! Syntax colours, for code blocks and diffs.

use yew::prelude::*;

use crate::{model::IString, ui::context::use_settings};

/// In the order of `COLOURS` in `static/extras/highlight-worker.js`, after its 0 for plain text.
const CLASSES: [&str; 8] =
    ["ycb-keyword", "ycb-string", "ycb-constant", "ycb-comment", "ycb-name", "ycb-type", "ycb-inserted", "ycb-deleted"];

/// The folder that holds the highlighter, if there is one and it is wanted.
#[hook]
pub fn use_highlighter() -> Option<IString> {
    let settings = use_settings();
    settings.extras_url.clone().filter(|_| settings.highlight)
}

/// Draws `code` in `colours`, which has one entry for each of its bytes.
pub fn coloured(code: &str, colours: &[u8]) -> Html {
    let mut spans = Vec::new();
    let mut rest = code;
    for run in colours.chunk_by(u8::eq) {
        let Some((text, after)) = rest.split_at_checked(run.len()) else { break };
        rest = after;
        spans.push(match usize::from(run[0]).checked_sub(1).and_then(|index| CLASSES.get(index)) {
            Some(&class) => html! { <span {class}>{ text }</span> },
            None => text.into(),
        });
    }
    spans.extend((!rest.is_empty()).then(|| rest.into()));
    spans.into_iter().collect()
}
