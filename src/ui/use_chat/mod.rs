//! The headless hook.

mod history_owner;
mod provider;
mod selector;

use std::{cell::RefCell, ops::Deref};

use history_owner::HistoryOwner;
use implicit_clone::ImplicitClone;
pub use provider::{ChatProvider, ChatProviderProps, render_missing_provider, use_chat_context};
use selector::use_subscription;
pub use selector::{use_chat_selector, use_selector};
use yew::prelude::*;

use crate::{
    browser::{Chat, ChatOptions, store::MountGuard},
    conversation_list::ConversationListState,
    engine::ChatState,
    model::Shared,
};

/// A conversation, for a component that draws it or drives it. Its methods are those of [`Chat`].
///
/// It stops being equal to its earlier self whenever the chat changes, so a child that gets it as a prop is drawn again.
#[derive(Clone, PartialEq, ImplicitClone)]
pub struct ChatHandle {
    chat: Chat,
    rendered_state: Shared<ChatState>,
    rendered_list: Option<Shared<ConversationListState>>,
}

impl ChatHandle {
    /// The part that stays equal, for the dependencies of a callback.
    pub fn chat(&self) -> Chat {
        self.chat.clone()
    }
}

impl Deref for ChatHandle {
    type Target = Chat;

    fn deref(&self) -> &Chat {
        &self.chat
    }
}

/// Runs a conversation and draws nothing. The component renders again when the chat changes, at most about sixteen times
/// a second while a reply streams. It takes a [`Config`](crate::Config), or [`ChatOptions`] for more.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::{ChatOptions, Config, use_chat};
///
/// #[component]
/// fn Counter() -> Html {
///     let chat = use_chat(ChatOptions { channel: Some("support".into()), ..Config::asgard("/bot").into() });
///     let ask = use_callback(chat.chat(), |_, chat| chat.send("What is new?"));
///     html! { <button onclick={ask}>{ chat.messages().len() }{ " messages" }</button> }
/// }
/// ```
#[hook]
pub fn use_chat(options: impl Into<ChatOptions>) -> ChatHandle {
    use_chat_when(options, |_, _| true)
}

/// Like [`use_chat`], but the component renders again only for a change that `matters`, which is given the state before
/// and after it. A `<Chatbot chat>` draws every change all the same.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::{Chatbot, Config, use_chat_when};
///
/// #[component]
/// fn Page() -> Html {
///     let chat = use_chat_when(Config::asgard("/bot"), |before, now| before.is_running() != now.is_running());
///     html! { <main class={chat.state().is_running().then_some("busy")}><Chatbot {chat} /></main> }
/// }
/// ```
#[hook]
pub fn use_chat_when(options: impl Into<ChatOptions>, matters: fn(&ChatState, &ChatState) -> bool) -> ChatHandle {
    let mut options: ChatOptions = options.into();
    use_mut_ref(HistoryOwner::default).borrow_mut().filter_history(&mut options);
    use_effect_with((), |()| {
        let guard = MountGuard::acquire();
        move || drop(guard)
    });
    let current = use_mut_ref(|| Chat::new(options.clone()));
    if !current.borrow().options().is_same_conversation(&options) {
        current.replace(Chat::new(options.clone()));
    }
    let chat = current.borrow().clone();
    let previous = RefCell::new(chat.state());
    use_subscription(Some(&chat), Box::new(move |state| matters(&previous.replace(state.clone()), state)));
    let running = chat.clone();
    use_effect(move || running.run_with(options));
    ChatHandle { rendered_state: chat.state(), rendered_list: chat.conversations(), chat }
}
