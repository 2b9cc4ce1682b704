//! The buttons under a finished reply.

use yew::prelude::*;

use super::{feedback::Feedback, focus_thread};
use crate::{
    browser::Chat,
    model::{Message, Segment, Shared},
    presentation::{export, i18n::Locale, tool::has_tool_effects},
    ui::{context::Settings, copy_button::CopyButton, icon::icon, keys::first_click, lazy_content::lazy_html},
};

pub const AGAIN: &str = "M19.5 12a7.5 7.5 0 1 1-2.4-5.5L19.5 9M19.5 4.5V9H15";

/// There may be thousands, so nothing is worked out before a click.
pub fn message_actions(
    message: &Shared<Message>,
    can_regenerate: bool,
    branch_picker: Option<Html>,
    settings: &Settings,
    locale: &Locale,
) -> Html {
    let Some(chat) = &settings.chat else { return Html::default() };
    let has_text =
        message.segments.iter().rev().any(
            |segment| matches!(segment, Segment::Text(part) if part.template.is_some() || !part.content.is_blank()),
        );
    let regenerate = can_regenerate.then(|| {
        let chat = chat.clone();
        let onclick = first_click(Callback::from(move |()| chat.regenerate())).reform(|event: MouseEvent| {
            focus_thread(&event);
            event
        });
        let (label, note) = (
            locale.text("action-regenerate"),
            has_tool_effects(message).then(|| locale.text("regenerate-effects-remain")),
        );
        html! {
            <>
                <button type="button" class="ycb-icon-button" data-part="regenerate" aria-label={&label} title={label}
                    aria-description={&note} {onclick}>{ icon(AGAIN) }</button>
                if let Some(note) = note {
                    // CSS shows the text, so that it is not copied with the reply.
                    <span class="ycb-regenerate-note" data-note={note} aria-hidden="true" />
                }
            </>
        }
    });
    if !has_text && regenerate.is_none() && branch_picker.is_none() {
        return Html::default();
    }
    let is_disabled = settings.is_read_only;
    let text = {
        let message = message.clone();
        move |()| export::message_text(&message)
    };
    html! {
        <div class="ycb-actions" data-part="message-actions">
            { branch_picker.unwrap_or_default() }
            if has_text {
                <CopyButton {text} label={locale.text("action-copy")} />
            }
            { regenerate.unwrap_or_default() }
            if has_text && settings.feedback {
                { lazy_html!(content, |chat: Chat, message: Shared<Message>, is_disabled: bool| html! {
                    <Feedback {chat} {message} {is_disabled} />
                }) }
            }
        </div>
    }
}
