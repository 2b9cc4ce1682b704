//! Subscribes a component to one value that is derived from a chat's state.

use std::cell::RefCell;

use yew::prelude::*;

use super::provider::{describe_missing_provider, use_chat_context};
use crate::{browser::Chat, engine::ChatState, model::Shared};

/// Returns `selector` applied to the state of the enclosing [`ChatProvider`](crate::ChatProvider)'s chat. The component
/// renders again only when that value changes. `selector` runs on every change of state, so keep it cheap.
///
/// Outside a provider it selects from an empty state, and logs an error.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::{ChatProvider, ChatState, Config, use_chat, use_chat_selector};
///
/// #[component]
/// fn Status() -> Html {
///     let is_running = use_chat_selector(ChatState::is_running);
///     html! { <p>{ if is_running { "Working" } else { "Ready" } }</p> }
/// }
///
/// #[component]
/// fn App() -> Html {
///     let chat = use_chat(Config::ai_sdk("/api/chat"));
///     html! { <ChatProvider {chat}><Status /></ChatProvider> }
/// }
/// ```
#[hook]
pub fn use_chat_selector<T, F>(selector: F) -> T
where
    T: Clone + PartialEq + 'static,
    F: Fn(&ChatState) -> T + 'static,
{
    let chat = use_chat_context();
    use_effect_with(chat.is_none(), |is_missing| {
        if *is_missing {
            gloo::console::error!("yew-chatbot:", describe_missing_provider("use_chat_selector"));
        }
    });
    use_selector(chat.as_ref(), selector)
}

/// Like [`use_chat_selector`], for a given `chat`. `None` selects from an empty state.
#[hook]
pub fn use_selector<T, F>(chat: Option<&Chat>, selector: F) -> T
where
    T: Clone + PartialEq + 'static,
    F: Fn(&ChatState) -> T + 'static,
{
    let selected = selector(&chat.map(Chat::state).unwrap_or_default());
    let rendered = selected.clone();
    use_subscription(chat, Box::new(move |state| selector(state) != rendered));
    selected
}

/// Whether a state differs from the rendered one in a way that the component shows.
pub type StalenessCheck = Box<dyn Fn(&Shared<ChatState>) -> bool>;

/// Renders the component again after each change of `chat` for which the latest render's `is_stale` returns `true`.
#[hook]
pub fn use_subscription(chat: Option<&Chat>, is_stale: StalenessCheck) {
    let update = use_force_update();
    let latest_check = use_memo((), |()| RefCell::<Option<StalenessCheck>>::default());
    latest_check.replace(Some(is_stale));
    use_memo(chat.cloned(), |chat| {
        Some(chat.as_ref()?.subscribe(Callback::from(move |state: Shared<ChatState>| {
            // The borrow must end first, because `force_update` may render synchronously.
            let is_stale = latest_check.borrow().as_ref().is_some_and(|is_stale| is_stale(&state));
            if is_stale {
                update.force_update();
            }
        })))
    });
}
