//! The conversation list, and the sidebar or drawer in which `Chatbot` shows it.

mod dates;
mod keyboard;
mod list;
mod panel;
mod row;

pub use list::{ConversationList, ConversationListProps};
pub use panel::{ConversationPanel, ConversationsToggle};
use yew::prelude::*;

use super::use_chat::use_selector;
use crate::{browser::Chat, conversation_list::ConversationListState, model::Shared};

pub const TRASH: &str =
    "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l.8 11.2a1.5 1.5 0 0 0 1.5 1.3h6.4a1.5 1.5 0 0 0 1.5-1.3L17.5 7M10 11v5M14 11v5";
const COMPOSE: &str = "M11 4.5H7A2.5 2.5 0 0 0 4.5 7v10A2.5 2.5 0 0 0 7 19.5h10a2.5 2.5 0 0 0 2.5-2.5v-4M10 14l.6-3 7-7a1.7 1.7 0 0 1 2.4 2.4l-7 7z";

/// Returns `selector` applied to the list of `chat`, and renders the component again when that value changes.
#[hook]
pub fn use_list_selector<T>(chat: &Chat, selector: fn(Option<Shared<ConversationListState>>) -> T) -> T
where
    T: Clone + PartialEq + 'static,
{
    let owner = chat.clone();
    use_selector(Some(chat), move |_| selector(owner.conversations()))
}
