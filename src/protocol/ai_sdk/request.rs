//! Rebuilds the SDK's UI messages from the transcript.

use super::parts::{AMENDS, IS_OUTPUT, IS_VALIDATED, data_key};
use crate::{
    model::{IString, Json, JsonObject, Message, ObjectBuilder, Segment, TextPart, ToolCall, ToolCallStatus},
    protocol::{
        Context,
        events::fields_of,
        stateless::{answer, input_of, is_edited_client_call, pick, refusal_reason},
    },
    transcript::Positions,
};

/// The id by which the server knows a message.
pub fn id_of(message: &Message) -> IString {
    server_id(message).unwrap_or_else(|| message.id.clone())
}

/// The id that the server gave a reply, if it gave one.
pub fn server_id(reply: &Message) -> Option<IString> {
    fields_of(&reply.note).string("id")
}

pub fn messages(context: &Context<'_>) -> Vec<Json> {
    let last = context.history().next_back();
    context.history().filter_map(|message| ui_message(message, Some(message) == last)).collect()
}

/// A message, unless it says nothing. Only in the last one does the server act on an approval.
fn ui_message(message: &Message, is_last: bool) -> Option<Json> {
    let mut parts: Vec<Json> = Vec::new();
    // A later response may have updated a data part of an earlier one.
    let mut data_parts = Positions::default();
    let mut is_empty = true;
    for segment in message.segments.iter() {
        let opaque = if let Segment::Opaque(value) = segment { value.object() } else { JsonObject::default() };
        if let Some(kind) = opaque.string(AMENDS) {
            if let Some(part) = parts.iter_mut().rfind(|part| part.object().string("type").as_ref() == Some(&kind)) {
                *part = ObjectBuilder::new().with_all(Some(part)).with_all(opaque.json("fields").as_ref()).build();
            }
        } else if let Some(part) = part(segment, is_last) {
            is_empty &= *segment == Segment::Step;
            match data_key(&opaque).map(|key| (data_parts.latest(&key), key)) {
                Some((Some(at), _)) => parts[at] = part,
                Some((None, key)) => {
                    data_parts.add(key, parts.len());
                    parts.push(part);
                }
                None => parts.push(part),
            }
        }
    }
    let fields = pick(&fields_of(&message.note), &["metadata"]).with("id", &id_of(message));
    (!is_empty).then(|| fields.with("role", message.role.as_str()).with_list("parts", parts).build())
}

fn part(segment: &Segment, is_last: bool) -> Option<Json> {
    let fields = match segment {
        Segment::Text(part) => text_part("text", part)?,
        Segment::Reasoning(part) => {
            text_part("reasoning", part)?.with_json("id", (!part.id.is_empty()).then(|| Json::of(&part.id)))
        }
        Segment::ToolCall(call) => tool_part(call, is_last)?,
        Segment::File(file) => ObjectBuilder::new()
            .with("type", "file")
            .with("mediaType", &file.media_type)
            .with_json("filename", file.name.as_ref().map(Json::of))
            .with_json("url", Some(Json::share_text(file.url.as_ref()?, 0))),
        Segment::Step => ObjectBuilder::new().with("type", "step-start"),
        Segment::Steering(part) => return part.note.clone(),
        Segment::Input(_) | Segment::Plan(_) => return None,
        Segment::Source(source) => return source.note.clone(),
        Segment::Opaque(value) => return value.object().get("type").map(|_| value.clone()),
    };
    Some(fields.build())
}

/// Providers refuse an empty text, but empty reasoning may carry their encrypted thoughts.
fn text_part(kind: &str, part: &TextPart) -> Option<ObjectBuilder> {
    if part.content.is_empty() && part.note.is_none() {
        return None;
    }
    // Only a streamed text has an id, and only that has a state.
    let state = (!part.id.is_empty()).then(|| Json::of("done"));
    let fields = ObjectBuilder::new().with("type", kind).with("text", &*part.content.read());
    Some(fields.with_json("state", state).with_all(part.note.as_ref()))
}

fn tool_part(call: &ToolCall, is_last: bool) -> Option<ObjectBuilder> {
    let note = fields_of(&call.note);
    // A provider accepts no result for a tool of its own but one that it wrote. The model must still learn of a call
    // that may have run, so that one goes as an ordinary call.
    let is_unanswered = note.flag("providerExecuted") && call.status == ToolCallStatus::Aborted;
    if is_unanswered && !call.may_have_run {
        return None;
    }
    // Versions 5 and 6 check a failed `tool-NAME` part against that tool's schema, and would reject every later request.
    let has_failed = matches!(call.status, ToolCallStatus::Error | ToolCallStatus::Aborted) && !note.flag(IS_OUTPUT);
    let is_dynamic = note.flag("dynamic") || is_unanswered || has_failed && !note.flag(IS_VALIDATED);
    let kept: &[&str] = if is_unanswered { &[] } else { &["toolMetadata", "providerExecuted", "callProviderMetadata"] };
    let part = pick(&note, kept)
        .with("toolCallId", call.wire_id())
        .with_json("title", call.title.as_ref().map(Json::of))
        .with_json("input", Some(input_of(call).into_shared()));
    let part = if is_dynamic {
        part.with("type", "dynamic-tool").with("toolName", &call.name)
    } else {
        part.with("type", format!("tool-{}", call.name).as_str())
    };

    let asked = note.json("approval");
    let answered = |approved: bool, reason: Option<String>| {
        let approval = ObjectBuilder::new().with_all(Some(asked.as_ref()?)).with("approved", &approved);
        Some(approval.with_json("reason", reason.as_deref().map(Json::of)).build())
    };
    let is_approved = call.decision.as_ref().is_some_and(|decision| decision.verdict.is_approval());
    let ended = |part: ObjectBuilder, state: &str| {
        part.with("state", state).with_json("resultProviderMetadata", note.json("resultProviderMetadata"))
    };
    let failed = |part| ended(part, "output-error").with("errorText", answer(call).as_str());
    Some(match if note.flag(IS_OUTPUT) { ToolCallStatus::Completed } else { call.status } {
        ToolCallStatus::Completed if is_edited_client_call(call) => {
            ended(part, "output-available").with("output", answer(call).as_str())
        }
        ToolCallStatus::Completed => ended(part, "output-available")
            .with_json("output", Some(call.result.clone().unwrap_or_default().into_shared()))
            .with_json("approval", answered(true, None)),
        ToolCallStatus::Error => failed(part).with_json("approval", answered(true, None)),
        ToolCallStatus::Rejected if asked.is_some() => part
            .with("state", if is_last && call.is_owed() { "approval-responded" } else { "output-denied" })
            .with_json("approval", answered(false, refusal_reason(call))),
        ToolCallStatus::Pending if is_last && is_approved && asked.is_some() => {
            part.with("state", "approval-responded").with_json("approval", answered(true, None))
        }
        ToolCallStatus::Pending if note.flag("providerExecuted") => part.with("state", "input-available"),
        // The SDK has no state for a stopped call or for the page's own refusal, and a part that is left open fails
        // every later request.
        _ => failed(part),
    })
}
