//! The content of a user message with its actions, or its editor.

use web_sys::Element;
use yew::prelude::*;

use super::editor::MessageEditor;
use crate::{
    browser::focus::focus,
    model::{Message, MessageStatus, Shared},
    ui::{
        context::{use_locale, use_settings},
        icon::{PENCIL, icon},
        use_chat::use_selector,
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Viewing,
    /// The editor was opened from the composer or from the button, which gets the focus back.
    Editing {
        is_from_composer: bool,
    },
    Closed {
        is_from_composer: bool,
    },
}

#[derive(Properties, PartialEq)]
pub struct UserMessageProps {
    pub message: Shared<Message>,
    pub is_last: bool,
    pub badge: Option<Html>,
    pub branch_picker: Option<Html>,
    /// The text and the attachments.
    pub children: Html,
}

#[component]
pub fn UserMessage(UserMessageProps { message, is_last, badge, branch_picker, children }: &UserMessageProps) -> Html {
    let (locale, settings, edit_button) = (use_locale(), use_settings(), use_node_ref());
    let mode = use_state(|| Mode::Viewing);
    // There may be thousands, so only a failed last message subscribes. CSS hides the other buttons during a reply.
    let failed_chat = settings.chat.as_ref().filter(|_| *is_last && message.status == MessageStatus::Failed);
    let can_replace = use_selector(failed_chat, {
        let message = message.clone();
        move |state| state.can_edit(&message)
    });
    use_effect_with(*mode, {
        let (composer, edit_button) = (settings.focus.composer.clone(), edit_button.clone());
        move |mode| {
            if let Mode::Closed { is_from_composer } = *mode {
                if is_from_composer { composer } else { edit_button }.get().iter().for_each(focus);
            }
        }
    });

    if let (Mode::Editing { is_from_composer }, Some(chat)) = (*mode, &settings.chat) {
        let on_close = move |()| mode.set(Mode::Closed { is_from_composer });
        // Not in a chunk, since the keys that follow ArrowUp would reach the composer while that loads.
        return html! { <MessageEditor {chat} {message} {on_close} /> };
    }
    let is_editable = (settings.supports_editing && !settings.is_read_only) || can_replace;
    let composer = settings.focus.composer.clone();
    let onclick = move |_| {
        let is_from_composer = composer.cast::<Element>().is_some_and(|it| it.matches(":focus") == Ok(true));
        mode.set(Mode::Editing { is_from_composer });
    };
    let label = locale.text("message-edit");
    html! {
        <>
            { children.clone() }
            { badge.clone().unwrap_or_default() }
            if is_editable || branch_picker.is_some() {
                <div class="ycb-user-actions">
                    if is_editable {
                        <button ref={edit_button} type="button" class="ycb-icon-button ycb-edit-button" data-part="message-edit"
                            aria-label={&label} title={label} {onclick}>{ icon(PENCIL) }</button>
                    }
                    { branch_picker.clone().unwrap_or_default() }
                </div>
            }
        </>
    }
}
