//! What the thread shows before the user's first message: the loading indicator, the welcome and starter prompts.

use yew::prelude::*;

use crate::{
    browser::Chat,
    engine::{Activity, ChatState},
    model::{IArray, Role},
    ui::{
        avatar::render_avatar,
        button::button,
        context::use_locale,
        focus_restore::{use_focus_composer, use_focus_restore},
        use_chat::use_selector,
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Loading,
    Empty,
    /// The backend's greeting replaces the welcome, but not the starter prompts.
    Greeted,
    Started,
}

impl Stage {
    fn select(state: &ChatState) -> Self {
        match state.activity {
            Activity::Loading | Activity::Resetting if state.messages.is_empty() && state.error.is_none() => {
                Self::Loading
            }
            Activity::Idle if state.messages.iter().all(|message| message.role != Role::User) => {
                let has_greeting = state
                    .messages
                    .iter()
                    .any(|message| message.role == Role::Assistant && !message.segments.is_empty());
                if has_greeting { Self::Greeted } else { Self::Empty }
            }
            _ => Self::Started,
        }
    }
}

#[derive(Properties, PartialEq)]
pub struct EmptyStateProps {
    pub chat: Chat,
    pub welcome: Option<AttrValue>,
    pub avatar: Option<AttrValue>,
    pub starter_prompts: IArray<AttrValue>,
}

#[component]
pub fn EmptyState(EmptyStateProps { chat, welcome, avatar, starter_prompts }: &EmptyStateProps) -> Html {
    let (locale, focus_composer) = (use_locale(), use_focus_composer());
    let stage = use_selector(Some(chat), Stage::select);
    use_focus_restore();
    match stage {
        Stage::Started => Html::default(),
        Stage::Loading => html! {
            <div class="ycb-loading"><span class="ycb-spinner" />{ locale.text("chat-loading") }</div>
        },
        Stage::Empty | Stage::Greeted => {
            let welcome = welcome.clone().unwrap_or_else(|| locale.text("chat-welcome"));
            let starters = starter_prompts.iter().map(|prompt| {
                let (chat, text) = (chat.clone(), prompt.clone());
                button("ycb-chip", "starter", prompt.clone(), focus_composer.reform(move |_| chat.send(text.as_str())))
            });
            html! {
                <>
                    if stage == Stage::Empty && !welcome.is_empty() {
                        <div class="ycb-welcome" data-part="welcome">
                            { render_avatar(avatar.as_ref()) }
                            <div class="ycb-welcome-text" dir="auto">{ welcome }</div>
                        </div>
                    }
                    if !starter_prompts.is_empty() {
                        <div class="ycb-starters" role="group" aria-label={locale.text("chat-starters")}>
                            { starters.collect::<Html>() }
                        </div>
                    }
                </>
            }
        }
    }
}
