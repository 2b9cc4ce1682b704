//! Draws Markdown while it streams.

mod code_block;
mod diagram;
mod formula;
pub mod highlight;
mod references;
mod table;
mod translation;
mod tree;

pub use references::CitedSources;
use yew::prelude::*;

use super::{context::use_settings, incremental_render::use_next_step};
use crate::{model::Text, presentation::markdown::Document};

#[derive(Properties, PartialEq)]
pub struct MarkdownContentProps {
    pub text: Text,
    /// Whether more text may follow, in which case half-written syntax at the end is kept back.
    #[prop_or_default]
    pub is_streaming: bool,
}

#[component]
pub fn MarkdownContent(MarkdownContentProps { text, is_streaming }: &MarkdownContentProps) -> Html {
    let document = use_mut_ref(Document::default);
    let mut document = document.borrow_mut();
    let is_standalone = use_settings().is_standalone;
    let has_more = if is_standalone {
        document.update(text, *is_streaming);
        false
    } else {
        document.step_towards(text, *is_streaming)
    };
    use_next_step(has_more);
    let root = translation::use_translation_observer();
    let class = match (is_streaming, has_more) {
        (true, _) => "ycb-markdown ycb-growing ycb-streaming",
        (false, true) => "ycb-markdown ycb-growing",
        (false, false) => "ycb-markdown",
    };
    html! { <div ref={root} {class}>{ tree::in_pages(document.blocks()) }</div> }
}
