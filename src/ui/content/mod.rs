//! What a conversation holds besides prose and tool calls: cards, files, sources, attachments and message actions.

mod actions;
mod attachments;
mod export_button;
mod feedback;
mod files;
mod reply_text;
#[cfg(feature = "templates")]
mod template;

pub use actions::message_actions;
pub use attachments::{Attachments, use_attachments, use_edit_attachments};
pub use export_button::ExportButton;
pub use files::{Sources, file};
pub use reply_text::{ReplyText, TemplateContext, TemplateRenderer};
use web_sys::Element;
use yew::prelude::*;

use crate::{browser::focus::focus, model::IString};

const FILE: &str = "M13.5 3.5H7.5a2 2 0 0 0-2 2v13a2 2 0 0 0 2 2h9a2 2 0 0 0 2-2v-10zM13.5 3.5v5h5";
const DOWNLOAD: &str = "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14";

/// A line of plain text, if there is any. A `<span>`, so that it may sit in a button or a label.
fn line(class: &'static str, text: Option<&IString>) -> Html {
    text.map(|text| html! { <span class={classes!("ycb-line", class)}>{ text }</span> }).unwrap_or_default()
}

/// Says what went wrong, to screen readers too.
fn problem(text: Option<IString>) -> Html {
    text.map(|text| html! { <div class="ycb-problem" role="alert">{ text }</div> }).unwrap_or_default()
}

/// For a control that is about to go, and would take the keyboard's place in the page with it.
fn focus_thread(event: &Event) {
    if let Ok(Some(thread)) = event.target_unchecked_into::<Element>().closest("[data-part=thread]") {
        focus(&thread);
    }
}
