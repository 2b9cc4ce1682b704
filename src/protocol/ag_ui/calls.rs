//! The results of calls, and the calls that a finished run leaves open.

use super::{KEPT_FIELDS, PARENT_ID, RESULT_FIELDS, RESULT_ID, interrupts::read_interrupt};
use crate::{
    model::{CallOutcome, CallStart, Event, Json, JsonObject, NoteTarget, ObjectBuilder, TextKind, ToolCall},
    protocol::{
        ReplyView,
        events::{call_end, fields_of, note},
        stateless::{media_part, pick, text_of, whole_text},
    },
    transcript::Positions,
};

/// Reads a `TOOL_CALL_RESULT` or a tool message, whose own id is `message_id`.
pub fn read_result(call: &ToolCall, message_id: Option<Json>, result: &JsonObject<'_>, events: &mut Vec<Event>) {
    let id = call.wire_id();
    let (content, error) = (result.get("content"), result.string("error"));
    let stated = result.text("encryptedValue").and_then(|value| stated_outcome(&value));
    // A result cannot say that it is a failure, but no tool has run on arguments that were not JSON.
    // The MCP Apps middleware marks a failure in the metadata.
    let is_marked_failed = result.object("metadata").object("ag-ui:tool-result").get("error").is_some();
    let has_failed = error.is_some() || is_marked_failed || call.malformed_input.is_some();
    let outcome = stated.unwrap_or(if has_failed { CallOutcome::Error } else { CallOutcome::Completed });
    let text = error.map(|error| Json::of(&error)).or_else(|| Some(Json::of(text_of(Some(content?)).as_str())));
    events.push(call_end(id.clone(), outcome, text));

    let parts = content.filter(|content| content.is_list());
    let files = parts.iter().flat_map(|parts| parts.list()).filter_map(|part| media_part(&part.object()));
    events.extend(files.filter(|_| call.status.is_open()).map(Event::File));
    let kept = pick(result, KEPT_FIELDS).with_json("content", parts.map(|parts| parts.to_json()));
    let fields = ObjectBuilder::new().with_json(RESULT_ID, message_id).with(RESULT_FIELDS, &kept.build());
    note(NoteTarget::Call(id.clone()), fields, events);
}

/// Keeps a `REASONING_ENCRYPTED_VALUE` with the call, the message or the result that it names.
pub fn read_encrypted_value(event: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Option<()> {
    let id = event.string("entityId")?;
    let fields = pick(event, &["encryptedValue"]);
    let kind = [TextKind::Reasoning, TextKind::Text].into_iter().find(|kind| view.text(*kind, &id).is_some());
    if event.text("subtype").as_deref() == Some("tool-call") {
        note(NoteTarget::Call(id), fields, events);
    } else if let Some(kind) = kind {
        note(NoteTarget::Text(kind, id), fields, events);
    } else {
        let names = |call: &ToolCall, key| fields_of(&call.note).string(key).as_ref() == Some(&id);
        let call = view.reply()?.calls().rfind(|call| names(call, RESULT_ID) || names(call, PARENT_ID))?;
        if !names(call, RESULT_ID) {
            // A message that only makes calls gets an empty text, to hold its fields.
            events.extend(whole_text(TextKind::Text, &id, String::new()));
            note(NoteTarget::Text(TextKind::Text, id), fields, events);
            return Some(());
        }
        let kept = fields.or_all(fields_of(&call.note).json(RESULT_FIELDS).as_ref()).build();
        note(NoteTarget::Call(call.wire_id().clone()), ObjectBuilder::new().with(RESULT_FIELDS, &kept), events);
        events.push(call_end(call.wire_id().clone(), stated_outcome(&event.text("encryptedValue")?)?, None));
    }
    Some(())
}

/// pydantic-ai says how a call ended in plain JSON, in the field for encrypted values.
fn stated_outcome(value: &str) -> Option<CallOutcome> {
    match &*JsonObject::parse(value).ok()?.object("pydantic_ai").text("outcome")? {
        "failed" | "retried" => Some(CallOutcome::Error),
        "denied" => Some(CallOutcome::Rejected),
        "interrupted" | "skipped" => Some(CallOutcome::Aborted),
        _ => None,
    }
}

/// Reads what a run that has finished leaves for the client.
pub fn read_outcome(outcome: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
    for interrupt in outcome.list("interrupts") {
        read_interrupt(interrupt, view, events);
    }

    // Unless the server names the calls that are the client's, every open one is.
    let (named, mut for_client) = (outcome.list("pendingToolCallIds"), Positions::default());
    for (at, id) in named.iter().enumerate() {
        for_client.add(id.text().unwrap_or_default().into_owned().into(), at);
    }
    for call in view.open_calls().filter(|call| !named.is_empty() && !for_client.contains(call.wire_id())) {
        events.push(CallStart { id: call.wire_id().clone(), runs_on_server: true, ..CallStart::default() }.into());
    }
}
