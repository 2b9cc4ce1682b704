//! The events that the page emits to the host.

use std::rc::Rc;

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;
use yew::Callback;

use super::{
    boot,
    bridge::{Bridge, build_message},
    window::window,
};
use crate::{Chat, ChatEvent, ChatbotProps, Json, Locale, ObjectBuilder};

/// The `keyCode` of a key that an input method has consumed.
const IME_KEY_CODE: u32 = 229;

/// The `on_event` that forwards a chat's events to the host.
pub fn create_forwarder(bridge: &Rc<Bridge>, locale: &Locale) -> Callback<ChatEvent> {
    let (bridge, locale) = (Rc::clone(bridge), locale.clone());
    Callback::from(move |event| {
        if let ChatEvent::Conversation { id } = &event {
            return bridge.emit("conversation", Some(ObjectBuilder::new().with("id", id.as_str()).build()));
        }
        let state = bridge.chat.borrow().as_ref().map(Chat::state).unwrap_or_default();
        let (event, conversation_id, last_message) = match event {
            ChatEvent::Background { conversation_id, event } => (*event, conversation_id, None),
            event => (event, state.conversation_id.clone(), state.messages.last()),
        };
        let context = ObjectBuilder::new()
            .with("conversationId", &(!conversation_id.is_empty()).then_some(conversation_id.as_str()))
            .with("messageId", &last_message.map(|message| message.id.as_str()));
        if let Some((name, detail)) = serialize_event(&event, context, &locale) {
            bridge.emit_for_user(name, detail.build());
        }
    })
}

/// Returns the event's name, and `detail` with its fields added.
fn serialize_event(event: &ChatEvent, detail: ObjectBuilder, locale: &Locale) -> Option<(&'static str, ObjectBuilder)> {
    Some(match event {
        ChatEvent::Message(message) => {
            let detail = detail.with("messageId", message.id.as_str()).with("role", message.role.as_str());
            ("message", detail.with("text", message.text().as_str()))
        }
        ChatEvent::ToolCall(call) => {
            let detail = detail.with("id", call.id.as_str()).with("name", call.name.as_str());
            let detail = detail.with_json("input", call.input.clone()).with_json("result", call.result.clone());
            let detail = detail.with("mayHaveRun", &call.may_have_run.then_some(true));
            ("toolCall", detail.with("status", call.status.as_str()))
        }
        ChatEvent::Usage { message_id, usage } => {
            ("usage", detail.with("messageId", message_id.as_str()).with_all(Some(&Json::of(&**usage))))
        }
        ChatEvent::Error(error) => ("error", detail.with("message", locale.error(error).as_str())),
        ChatEvent::Data { name, value } => {
            ("data", detail.with("name", name.as_str()).with_json("value", Some(value.clone())))
        }
        ChatEvent::Emit { name, payload } => {
            ("emit", detail.with("name", name.as_str()).with_json("payload", Some(payload.clone())))
        }
        ChatEvent::Feedback { message, rating, comment } => {
            let detail = detail.with("messageId", message.id.as_str()).with("text", message.text().as_str());
            ("feedback", detail.with("rating", rating).with("comment", comment.as_str()))
        }
        _ => return None,
    })
}

pub fn build_error_detail(message: &str) -> Json {
    ObjectBuilder::new().with("message", message).build()
}

/// Sends the launcher the chat's colour and title, which a brand may have set, and its labels in the chat's language.
pub fn emit_launcher_appearance(bridge: &Bridge, props: &ChatbotProps, locale: &Locale) {
    let labels = [
        ("close", "embed-launcher-close"),
        ("unread", "embed-launcher-unread"),
        ("awaiting-approval", "embed-launcher-approval"),
        ("awaiting-input", "embed-launcher-input"),
    ];
    let labels = labels.iter().fold(ObjectBuilder::new(), |labels, (key, id)| labels.with(key, &*locale.text(id)));
    bridge.emit("labels", Some(labels.build()));
    let appearance =
        ObjectBuilder::new().with("accent", &props.accent.as_deref()).with("title", &props.title.as_deref());
    bridge.emit("appearance", Some(appearance.with("locale", locale.tag().as_str()).build()));
}

pub fn prepare_for_crash(locale: &Locale, bridge: Option<&Bridge>) {
    let [title, detail, reload] = ["embed-crashed", "embed-crashed-detail", "embed-reload"].map(|id| locale.text(id));
    let report = build_message("error", Some(build_error_detail(&title))).build();
    boot::prepare_for_crash(&title, &detail, &reload, bridge.map(Bridge::port), report.as_str());
}

/// Key events in the frame never reach the host. Every parent receives this one, which reveals nothing of the chat.
pub fn forward_escape(bridge: Rc<Bridge>) {
    let listener = EventListener::new(&window(), "keydown", move |event| {
        let is_consumed =
            |key: &KeyboardEvent| key.default_prevented() || key.is_composing() || key.key_code() == IME_KEY_CODE;
        if event.dyn_ref::<KeyboardEvent>().is_some_and(|key| key.key() == "Escape" && !is_consumed(key)) {
            bridge.emit("escape", None);
        }
    });
    listener.forget();
}
