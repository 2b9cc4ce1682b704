//! The methods of the loader's `Chat`.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use super::{
    bridge::{Bridge, CallResult},
    command::{ChatCommand, Request},
};
use crate::{Chat, Json, Locale, ObjectBuilder, lazy::if_loaded};

pub fn run_command(command: ChatCommand, chat: &Chat, bridge: &Rc<Bridge>, locale: &Locale) {
    match command {
        ChatCommand::Send(message) => chat.send_message(message),
        ChatCommand::SetDraft(text) => chat.set_draft(text),
        ChatCommand::Stop => chat.stop(),
        ChatCommand::Reset => chat.reset(),
        ChatCommand::Request(request) => handle_request(request, chat, bridge, locale),
    }
}

fn handle_request(request: Request, chat: &Chat, bridge: &Rc<Bridge>, locale: &Locale) {
    let result = match request.method.as_str() {
        "getMessages" => Ok(serialize_messages(chat)),
        "listConversations" | "newConversation" | "openConversation" if chat.conversations().is_none() => {
            reject(&request, "embed-conversations-off", locale)
        }
        "listConversations" | "newConversation" | "openConversation" => {
            if_loaded!(conversations, |request: Request, chat: &Chat, bridge: &Rc<Bridge>, locale: &Locale| {
                handle_list_request(request, chat, bridge, locale)
            });
            return;
        }
        _ => reject(&request, "embed-method-unknown", locale),
    };
    bridge.respond(request.id, result);
}

fn reject(request: &Request, message_id: &str, locale: &Locale) -> CallResult {
    Err(locale.format(message_id, &[("name", request.method.as_str().into())]).to_string())
}

fn handle_list_request(request: Request, chat: &Chat, bridge: &Rc<Bridge>, locale: &Locale) {
    let (id, argument) = (request.id, &request.argument);
    let result = match request.method.as_str() {
        "listConversations" => {
            let (chat, bridge, locale) = (chat.clone(), Rc::clone(bridge), locale.clone());
            let epoch = bridge.epoch.get();
            return spawn_local(async move {
                let result = match chat.list_conversations().await {
                    _ if bridge.epoch.get() != epoch => Err(locale.text("embed-conversation-changed")),
                    result => result.map(|entries| Json::of(&entries)).map_err(|error| locale.error(&error)),
                };
                bridge.respond(id, result.map_err(|message| message.to_string()));
            });
        }
        "newConversation" => {
            chat.new_conversation();
            Ok(Json::default())
        }
        _ if let Some(id) = argument.view().text().filter(|id| !id.is_empty()) => {
            chat.open_conversation(id.into_owned());
            Ok(Json::default())
        }
        _ => {
            let variables = [("name", request.method.as_str().into()), ("value", argument.as_str().into())];
            Err(locale.format("conversation-id-invalid", &variables).to_string())
        }
    };
    bridge.respond(id, result);
}

/// Each message that has content, in the form that `history` takes, with its `text` and `status`.
fn serialize_messages(chat: &Chat) -> Json {
    let messages = chat.messages();
    let serialized = messages.iter().filter(|message| !message.segments.is_empty()).map(|message| {
        let fields = ObjectBuilder::new().with_all(Some(&Json::of(&**message)));
        fields.with("status", &message.status).with("text", &message.text()).build()
    });
    Json::of(&serialized.collect::<Vec<_>>())
}
