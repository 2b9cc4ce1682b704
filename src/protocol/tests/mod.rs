//! The protocols, through the real engine.

mod ag_ui;
mod ag_ui_recovery;
mod ai_sdk;
mod ai_sdk_recovery;
mod asgard;
mod field_faults;
mod interaction;
mod open_protocols;
mod openai;
mod openai_gateways;
mod recordings;
mod responses;
mod usage;

use serde_json::{Value, json};

use super::Config;
use crate::{
    engine::{
        ChatEvent, Command, History, Host, Outgoing,
        harness::{Harness, encode_frames as sse},
    },
    model::{FilePart, ToolDefinition},
};

fn with_tools(names: &[&'static str]) -> Host {
    let tools = names.iter().map(|name| ToolDefinition::new(*name, "A tool.", json!({"type": "object"})));
    Host { tools: tools.collect(), ..Host::default() }
}

fn with_history(messages: &Value) -> Host {
    Host { history: Some(History::Json(messages.clone().into())), ..Host::default() }
}

/// A chat in which the user has sent "hi".
fn create_chat_with_message(config: Config, host: Host) -> Harness {
    let mut chat = Harness::new(config, host);
    chat.send_message("hi");
    chat
}

/// Sends "look" with a payload and with files, each a name, a type and base64.
fn send_files(chat: &mut Harness, files: &[(&'static str, &'static str, &str)]) {
    let files = files.iter().map(|(name, media_type, data)| FilePart {
        name: Some((*name).into()),
        media_type: (*media_type).into(),
        url: Some(format!("data:{media_type};base64,{data}").into()),
        ..FilePart::default()
    });
    let payload = Some(json!({"page": "/cart"}).into());
    chat.command(Command::Send(Outgoing { text: "look".into(), files: files.collect(), payload }));
}

/// The messages of the next request, without the new user message that triggers it.
fn next_history(chat: &mut Harness) -> Value {
    chat.send_message("next");
    let mut messages = chat.body()["messages"].take();
    messages.as_array_mut().unwrap().pop();
    messages
}

/// The data events that the host has received, each as `name=value`.
fn list_data_events(chat: &Harness) -> Vec<String> {
    let data = chat.host_events.iter().filter_map(|event| match event {
        ChatEvent::Data { name, value } => Some(format!("{name}={}", value.as_str())),
        _ => None,
    });
    data.collect()
}
