//! Asgard frames, and chats to feed them to.

use serde_json::{Value, json};

use crate::{
    engine::{Host, harness::Harness},
    protocol::{Config, Outbound},
};

/// A chat on a new channel, after `> hi` has been posted.
pub fn start_chat_with_message() -> Harness {
    start_chat_with_host(Host::default())
}

pub fn start_chat_with_host(host: Host) -> Harness {
    let mut chat = Harness::new(Config::asgard("https://bot.test/b/").greeting(false), host);
    chat.respond_with_body(404, "");
    chat.send_message("hi");
    chat
}

pub fn channel(run_state: &str) -> String {
    json!({"data": {"title": "Orders", "runState": run_state}}).to_string()
}

/// Each request's method and path.
pub fn list_requests(chat: &Harness) -> Vec<String> {
    let lines = chat.sent_requests.iter().filter_map(|(_, request)| {
        let Outbound::Http(request) = request else { return None };
        Some(format!("{} {}", request.method, request.url.split('?').next()?.trim_start_matches("https://bot.test/b")))
    });
    lines.collect()
}

pub fn count_posts(chat: &Harness) -> usize {
    list_requests(chat).iter().filter(|line| *line == "POST /message/sse").count()
}

pub fn frame(name: &str, key: &str, fact: Value) -> String {
    let envelope = json!({"eventType": format!("asgard.{name}"), "requestId": "r1", "fact": {key: fact}});
    format!("data: {envelope}\n\n")
}

pub fn done() -> String {
    frame("run.done", "runDone", json!({}))
}

pub fn user(id: &str, text: &str) -> String {
    frame("message.user", "messageUser", json!({"messageId": "s", "customMessageId": id, "text": text}))
}

pub fn delta(id: &str, index: u32, text: &str) -> String {
    frame("message.delta", "messageDelta", json!({"message": {"messageId": id, "idx": index, "text": text}}))
}

pub fn text(id: &str, text: &str) -> String {
    frame("message.complete", "messageComplete", json!({"message": {"messageId": id, "text": text}}))
}

/// A call whose `toolUseId` is `t{sequence}`.
pub fn call(sequence: u32, name: &str, more: Value) -> Value {
    let mut fact = json!({"processId": "p", "callSeq": sequence, "toolUseId": format!("t{sequence}"),
        "toolCall": {"toolsetName": "", "toolName": name, "parameter": {"of": name}}});
    fact.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    fact
}

pub fn start(sequence: u32, name: &str) -> String {
    frame("tool_call.start", "toolCallStart", call(sequence, name, Value::Null))
}

pub fn complete(sequence: u32, name: &str, more: Value) -> String {
    frame("tool_call.complete", "toolCallComplete", call(sequence, name, more))
}

pub fn ok(sequence: u32, name: &str) -> String {
    complete(sequence, name, json!({"toolCallResult": "ok"}))
}

/// Requests approval for calls, each given as its sequence number and name.
pub fn consent(calls: &[(u32, &str)]) -> String {
    let pending = calls.iter().map(|(sequence, name)| {
        json!({"toolCallId": format!("t{sequence}"), "toolsetName": "", "toolName": name, "parameter": {"of": name}})
    });
    frame("tool_call.consent", "toolCallConsent", json!({"pendingCalls": pending.collect::<Vec<_>>()}))
}
