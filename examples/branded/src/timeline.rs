//! A group of tool calls as a timeline.

use yew::prelude::*;
use yew_chatbot::{ToolCallGroupContext, ToolCallItemData};

pub fn render(group: ToolCallGroupContext) -> Html {
    html! {
        <ol class="timeline" aria-label={group.summary}>
            for item in &group.items {
                <Entry key={item.id.as_str()} {item} />
            }
        </ol>
    }
}

#[derive(Properties, PartialEq)]
struct EntryProps {
    item: ToolCallItemData,
}

/// A component, so that an entry whose call has not changed is not drawn again.
#[component]
fn Entry(EntryProps { item }: &EntryProps) -> Html {
    let is_open = use_state(|| false);
    let toggle = use_callback(is_open.clone(), |_, is_open| is_open.set(!**is_open));
    html! {
        <li data-status={item.status.as_str()}>
            <button type="button" aria-expanded={is_open.to_string()} onclick={toggle}>
                <span>{ &item.label }</span>
                if let Some(diff) = &item.diff {
                    <code>{ format!("+{} −{}", diff.added(), diff.removed()) }</code>
                }
                <small>{ &item.status_text }</small>
            </button>
            if *is_open {
                { item.render_default_body() }
            }
        </li>
    }
}
