//! Interrupts become approval requests or input requests, and their responses become `resume` entries.

use super::{EXPIRES_AT, expiry};
use crate::{
    model::{
        ApprovalOptions, CallStart, Event, IString, InputRequest, InputResponse, Json, JsonObject, JsonRef, NoteTarget,
        ObjectBuilder, Shared, ToolCall, Verdict,
    },
    protocol::{
        Answer, Context, Intent, ReplyView,
        events::{fields_of, note},
        stateless::refusal_reason,
    },
    transcript::all_calls,
};

/// In the note of a conversation of stored format 1: the ids of its open interrupts that have no call.
const MIGRATED_IDS: &str = "questions";

pub fn read_interrupt(json: JsonRef<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
    let interrupt = json.object();
    let Some(ticket) = interrupt.string("id") else { return };
    let call = interrupt.text("toolCallId").and_then(|id| view.call(&id)).filter(|call| call.status.is_open());
    let schema = interrupt.get("responseSchema").filter(|schema| schema.is_object());
    // A schema that asks for more than `approved` cannot be satisfied by the approval panel.
    let is_approval_schema = |schema: JsonRef<'_>| {
        let (schema, is_approved) = (schema.object(), |key: &JsonRef<'_>| key.text().as_deref() == Some("approved"));
        schema.fields().is_empty()
            || schema.object("properties").get("approved").is_some() && schema.list("required").iter().all(is_approved)
    };
    if let Some(call) = call.filter(|_| schema.is_none_or(is_approval_schema)) {
        return request_approval(call, ticket, &interrupt, events);
    }
    let call_id = call.map(|call| call.wire_id().clone());
    events.extend(call_id.clone().map(|id| CallStart { id, runs_on_server: true, ..CallStart::default() }.into()));
    let default_type = if interrupt.text("reason").as_deref() == Some("confirmation") { "boolean" } else { "string" };
    let schema = schema.map_or_else(|| ObjectBuilder::new().with("type", default_type).build(), JsonRef::to_json);
    let (message, expires_at) =
        (interrupt.string("message"), interrupt.text(EXPIRES_AT).and_then(|it| expiry::parse(&it)));
    events.push(Event::InputRequest(
        InputRequest { call_id, message, expires_at, ..InputRequest::new(ticket, schema) }.into(),
    ));
    events.push(Event::Data { name: "interrupt".into(), value: json.to_json() });
}

fn request_approval(call: &ToolCall, ticket: IString, interrupt: &JsonObject<'_>, events: &mut Vec<Event>) {
    let id = call.wire_id();
    // A message that only spells the call out would make a worse label than our own.
    let reason = interrupt.string("message").filter(|message| !message.contains(&format!("{}(", call.name)));
    events.push(Event::ApprovalRequest { id: id.clone(), ticket, reason });
    let edited_args = interrupt.object("responseSchema").object("properties").get("editedArgs");
    let input_schema = edited_args.filter(|schema| schema.object().get("properties").is_some()).map(JsonRef::to_json);
    let options = ApprovalOptions { can_edit: edited_args.is_some(), input_schema, ..ApprovalOptions::default() };
    events.push(Event::ApprovalOptions { id: id.clone(), options });
    // Null clears the expiry of an earlier request.
    let expiry = ObjectBuilder::new().with_json(EXPIRES_AT, Some(interrupt.json(EXPIRES_AT).unwrap_or_default()));
    note(NoteTarget::Call(id.clone()), expiry, events);
}

/// An entry for every open interrupt. One with no response is cancelled, which is not a rejection.
pub fn build_resume(intent: Intent<'_>, context: &Context<'_>) -> Vec<Json> {
    let approvals =
        context.unacknowledged_calls.iter().filter_map(Answer::of).map(|Answer { ticket, verdict, call }| {
            // `cancelled` would say that the call did not run. A rejection does not run it again, and can say what is known.
            let is_resolved = verdict != Verdict::Withdrawn || call.may_have_run;
            let is_edited = verdict.is_approval() && call.original_input.is_some();
            let payload = ObjectBuilder::new()
                .with("approved", &verdict.is_approval())
                .with("reason", &refusal_reason(&call).filter(|_| !verdict.is_approval()))
                .with_json("editedArgs", call.input.clone().filter(|_| is_edited));
            build_entry(Json::of(&ticket), is_resolved.then(|| payload.build()))
        });
    let inputs = context.conversation.input_requests.iter().map(|request| match &request.response {
        Some(InputResponse::Accept(value)) => build_entry(Json::of(&request.id), Some(value.clone())),
        Some(InputResponse::Decline | InputResponse::Cancel) | None => build_entry(Json::of(&request.id), None),
    });
    let migrated_ids = fields_of(&context.conversation.note).list(MIGRATED_IDS);
    let migrated = migrated_ids.into_iter().filter(|_| !matches!(intent, Intent::Regenerate { .. }));
    approvals.chain(inputs).chain(migrated.map(|id| build_entry(id.to_json(), None))).collect()
}

fn build_entry(id: Json, payload: Option<Json>) -> Json {
    let status = if payload.is_some() { "resolved" } else { "cancelled" };
    ObjectBuilder::new().with("interruptId", &id).with("status", status).with_json("payload", payload).build()
}

/// The calls that `resume` answers. The server rejects a tool message for one of them.
pub fn list_resumed_calls(context: &Context<'_>) -> Vec<Shared<ToolCall>> {
    let form_calls = context.conversation.input_requests.iter().filter_map(|request| {
        let call_id = request.call_id.as_ref()?;
        let reply = context.conversation.messages.iter().rfind(|message| message.id == request.reply_id)?;
        all_calls(reply).into_iter().find(|call| call.id == *call_id)
    });
    context.unacknowledged_calls.iter().chain(form_calls).cloned().collect()
}

/// Called when a run has finished, so that the server has accepted their cancellation.
pub fn clear_migrated_ids(view: ReplyView<'_>, events: &mut Vec<Event>) {
    let cleared = fields_of(view.conversation_note()).get(MIGRATED_IDS).map(|_| Json::default());
    note(NoteTarget::Conversation, ObjectBuilder::new().with_json(MIGRATED_IDS, cleared), events);
}
