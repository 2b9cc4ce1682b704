//! Links to addresses that a model or a tool supplied.

use yew::prelude::*;

use crate::{model::IString, presentation::link::is_safe_link};

/// `label` as a link that opens a new tab and leaves the chat alone, or just `label` if `url` is not safe to open.
pub fn link(url: &IString, class: &'static str, label: Html) -> Html {
    if !is_safe_link(url) {
        return label;
    }
    html! { <a {class} href={url} target="_blank" rel="noopener noreferrer">{ label }</a> }
}
