//! Edits a user message in place. Submitting sends it as a new version.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::{
    browser::{Chat, focus::focus},
    engine::{ChatState, Outgoing},
    model::{Message, Role, Segment, Shared},
    presentation::tool::has_tool_effects,
    ui::{
        button::button,
        content::{Attachments, use_edit_attachments},
        context::{FocusTargets, use_locale},
        focus_restore::use_focus_composer,
        icon::{WARNING, icon},
        keys,
        textarea::{fit_height, is_submit_key, set_text, suspend_auto_direction},
        use_chat::use_selector,
    },
};

#[derive(Clone, Properties, PartialEq)]
pub struct MessageEditorProps {
    pub chat: Chat,
    pub message: Shared<Message>,
    pub on_close: Callback<()>,
}

#[component]
pub fn MessageEditor(props: &MessageEditorProps) -> Html {
    let MessageEditorProps { chat, message, on_close } = props;
    let (locale, field, focus_composer) = (use_locale(), use_node_ref(), use_focus_composer());
    let files = message.segments.iter().filter_map(|segment| match segment {
        Segment::File(file) => Some(file.clone()),
        _ => None,
    });
    let attachments = use_edit_attachments(chat, files.collect(), &field);
    let (can_edit, message_count) = use_selector(Some(chat), {
        let message = message.clone();
        move |state| (state.can_edit(&message), state.messages.len())
    });
    let discards_tool_calls = *use_memo((can_edit, message_count), |_| {
        chat.messages().iter().rev().take_while(|later| later.id != message.id).any(|later| has_tool_effects(later))
    });
    let is_blank = use_state_eq(|| message.text().trim().is_empty());
    use_effect_with((), {
        let (field, message) = (field.clone(), message.clone());
        move |()| {
            if let Some(field) = field.cast::<HtmlTextAreaElement>() {
                // Setting the value puts the caret at its end.
                set_text(&field, &message.text());
                _ = field.focus();
            }
        }
    });

    let submit = {
        let (props, field, attachments) = (props.clone(), field.clone(), attachments.clone());
        Callback::from(move |()| submit_edit(&props, &field, &attachments, &focus_composer))
    };
    let oninput = {
        let (attachments, is_blank) = (attachments.clone(), is_blank.setter());
        move |event: InputEvent| {
            let field: HtmlTextAreaElement = event.target_unchecked_into();
            attachments.cancel_send();
            is_blank.set(field.value().trim().is_empty());
            fit_height(&field);
        }
    };
    let on_field_keydown = {
        let submit = submit.clone();
        move |event: KeyboardEvent| {
            if is_submit_key(&event) {
                event.prevent_default();
                // An Enter that is held down on the edit button repeats here.
                if !event.repeat() {
                    submit.emit(());
                }
            }
        }
    };
    let focus_field = {
        let field = field.clone();
        Callback::from(move |()| field.get().iter().for_each(focus))
    };
    html! {
        <div class="ycb-editor" onkeydown={keys::on_escape(on_close.clone())}>
            <div class="ycb-composer">
                { attachments.view(&locale, &focus_field) }
                <textarea ref={&field} class="ycb-input" data-part="edit-input" rows="1" dir="auto"
                    aria-label={locale.text("message-edit")} {oninput} onkeydown={on_field_keydown} onpaste={suspend_auto_direction} />
            </div>
            if discards_tool_calls {
                <div class="ycb-effects-note" data-part="effects-notice" role="note">
                    { icon(WARNING) }{ locale.text("edit-effects-remain") }
                </div>
            }
            <div class="ycb-buttons">
                { button("ycb-button", "edit-cancel", locale.text("cancel"), on_close.reform(drop)) }
                <button type="button" class="ycb-button ycb-primary" data-part="edit-submit"
                    disabled={!can_edit || (*is_blank && attachments.is_empty())} onclick={keys::first_click(submit)}>
                    { locale.text("send") }
                </button>
            </div>
        </div>
    }
}

/// Does nothing while the message cannot be edited, so the text stays in the editor.
fn submit_edit(props: &MessageEditorProps, node: &NodeRef, attachments: &Attachments, focus_composer: &Callback<()>) {
    let MessageEditorProps { chat, message, on_close } = props;
    let Some(text) = node.cast::<HtmlTextAreaElement>().map(|field| field.value()) else { return };
    if !chat.state().can_edit(message) || (text.trim().is_empty() && attachments.is_empty()) {
        return;
    }
    let submit_after_upload = {
        let (props, node, focus_composer) = (props.clone(), node.clone(), focus_composer.clone());
        move |attachments| submit_edit(&props, &node, &attachments, &focus_composer)
    };
    if let Some(files) = attachments.take(submit_after_upload.into()) {
        chat.edit_message(&message.id, Outgoing { text, files, payload: message.payload.clone() });
        on_close.emit(());
        focus_composer.emit(());
    }
}

/// Opens the editor of the last user message by its button, and returns whether there is one.
pub fn edit_last_message(state: &ChatState, targets: &FocusTargets) -> bool {
    let find_button = || {
        let message = state.messages.iter().rev().find(|message| message.role == Role::User)?;
        let buttons = targets.thread.cast::<Element>()?.query_selector_all("[data-part=message-edit]").ok()?;
        let button = buttons.get(buttons.length().checked_sub(1)?)?.unchecked_into::<HtmlElement>();
        let id = button.closest("[data-part=message]").ok()??.get_attribute("data-id")?;
        (state.can_edit(message) && *message.id == id).then_some(button)
    };
    find_button().inspect(HtmlElement::click).is_some()
}
