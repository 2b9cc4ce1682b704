//! The page's body: the diagnostics, and the chat.

use std::{cell::Cell, rc::Rc};

use yew::{platform::pinned::oneshot, prelude::*};

use super::bridge::Bridge;
use crate::{Activity, Chat, ChatOptions, ChatState, Chatbot, ChatbotProps, Json, Locale, Shared, use_chat_when};

pub struct ChatSetup {
    pub options: ChatOptions,
    pub props: ChatbotProps,
    pub bridge: Option<Rc<Bridge>>,
    /// Receives the chat once it runs with `options`.
    pub started: Cell<Option<oneshot::Sender<Chat>>>,
    /// Called when the chat has loaded its conversation.
    pub on_loaded: Callback<()>,
}

#[derive(Properties, PartialEq)]
pub struct ViewProps {
    pub locale: Locale,
    pub diagnostics: Vec<AttrValue>,
    /// False if a diagnostic is fatal.
    pub is_usable: bool,
    /// Set if a diagnostic is about a download.
    pub on_retry: Option<Callback<MouseEvent>>,
    pub setup: Option<Shared<ChatSetup>>,
}

#[component]
pub fn View(ViewProps { locale, diagnostics, is_usable, on_retry, setup }: &ViewProps) -> Html {
    let dismissed = use_state(Vec::new);
    let dismiss = {
        let (dismissed, diagnostics) = (dismissed.setter(), diagnostics.clone());
        move |_| dismissed.set(diagnostics.clone())
    };
    html! {
        <>
            if !is_usable || !(diagnostics.is_empty() || *diagnostics == *dismissed) {
                <div class={classes!("ycb-page-notice", (!is_usable).then_some("ycb-page-fatal"))}>
                    <div role="alert" data-part={if *is_usable { "warning" } else { "error" }}>
                        <h1>{ locale.text(if *is_usable { "embed-banner-title" } else { "embed-notice-title" }) }</h1>
                        for diagnostic in diagnostics {
                            <p>{ diagnostic }</p>
                        }
                    </div>
                    if let Some(onclick) = on_retry {
                        <button type="button" data-part="retry" {onclick}>{ locale.text("embed-retry") }</button>
                    }
                    if *is_usable {
                        <button type="button" onclick={dismiss}>{ locale.text("embed-banner-dismiss") }</button>
                    }
                </div>
            }
            if let Some(setup) = setup {
                <RunningChat {setup} />
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct RunningChatProps {
    setup: Shared<ChatSetup>,
}

#[component]
fn RunningChat(RunningChatProps { setup }: &RunningChatProps) -> Html {
    let handle = use_chat_when(setup.options.clone(), |before, now| select_status(before) != select_status(now));
    let (chat, reported_phase) = (handle.chat(), use_mut_ref(|| None));
    if let Some(bridge) = &setup.bridge {
        bridge.chat.replace(Some(chat.clone()));
    }
    use_effect_with((setup.clone(), select_status(&handle.state())), move |(setup, (is_loading, phase))| {
        if let Some(started) = setup.started.take() {
            _ = started.send(chat);
        }
        if !is_loading {
            setup.on_loaded.emit(());
        }
        if let (Some(bridge), Some(phase)) = (&setup.bridge, *phase)
            && reported_phase.replace(Some(phase)) != Some(phase)
        {
            bridge.emit("state", Some(Json::of(phase)));
        }
    });
    html! { <Chatbot chat={handle} ..setup.props.clone() /> }
}

/// Whether the chat is loading, and its phase. A loading chat does not know whether a reply is running, so the launcher
/// keeps its stored phase.
fn select_status(state: &ChatState) -> (bool, Option<&'static str>) {
    let is_loading = state.activity == Activity::Loading;
    (is_loading, (!is_loading || state.is_running()).then(|| state.phase()))
}
