//! Reads the SDK's `UIMessage`s.

use super::parts::{self, IS_VALIDATED, TEXT_FIELDS, note_call};
use crate::{
    model::{CallOutcome, CallStart, Event, JsonObject, NoteTarget, Role, Segment, TextKind},
    protocol::{
        events::{call_end, note},
        stateless::{History, pick, required, text_of, whole_text},
    },
};

const APPROVAL_FIELDS: &[&str] = &["id", "signature", "isAutomatic", "requestReason", "descriptor", "inputSchemaInput"];

pub fn read_message(history: &mut History, message: &JsonObject<'_>) -> Result<(), String> {
    let role = required(message, "role")?;
    let parts = message.get("parts").ok_or("it has no `parts`")?.list().into_iter().map(|part| part.object());
    if role != "assistant" {
        let segments = parts.filter_map(|part| match &*part.text("type")? {
            "text" => Some(Segment::text(text_of(part.get("text")))),
            "file" => Some(Segment::File(parts::file(&part).into())),
            _ => None,
        });
        history.start(History::prompt_role(&role)?, message.string("id"), segments.collect());
        return Ok(());
    }
    let mut events = Vec::new();
    note(NoteTarget::Reply, pick(message, &["id", "metadata"]), &mut events);
    for part in parts {
        read_part(&part, &mut events)?;
    }
    history.start(Role::Assistant, message.string("id"), Vec::new());
    history.apply_events(events);
    Ok(())
}

fn read_part(part: &JsonObject<'_>, events: &mut Vec<Event>) -> Result<(), String> {
    match &*required(part, "type")? {
        kind @ ("text" | "reasoning") => {
            let kind = if kind == "text" { TextKind::Text } else { TextKind::Reasoning };
            let id = part.string("id").unwrap_or_default();
            events.extend(whole_text(kind, &id, text_of(part.get("text"))));
            note(NoteTarget::Text(kind, id), pick(part, TEXT_FIELDS), events);
        }
        "step-start" => {
            events.push(Event::StepStart);
            parts::amend_step(part, events);
        }
        "dynamic-tool" => read_call(part, None, events)?,
        kind => match kind.strip_prefix("tool-") {
            Some(name) => read_call(part, Some(name), events)?,
            None => parts::read_other(kind, part, events),
        },
    }
    Ok(())
}

/// Reads a tool part. A dynamic one has its name in a field, and any other in its type.
fn read_call(part: &JsonObject<'_>, name_in_type: Option<&str>, events: &mut Vec<Event>) -> Result<(), String> {
    let (id, state, approval) = (required(part, "toolCallId")?, required(part, "state")?, part.object("approval"));
    let name = name_in_type.map(|name| name.to_owned().into()).or_else(|| part.string("toolName"));
    let start = CallStart { id: id.clone(), is_new: true, name, ..CallStart::default() };
    parts::read_input(start, part, state == "output-error", events);

    let kept = pick(part, &["callProviderMetadata", "resultProviderMetadata"])
        .with(
            IS_VALIDATED,
            &(state != "input-streaming" && part.get("input").is_some() && part.get("rawInput").is_none()),
        )
        .with("dynamic", &name_in_type.is_none())
        .with_json("approval", part.get("approval").map(|_| pick(&approval, APPROVAL_FIELDS).build()));
    note_call(&id, part, kept, events);
    if state == "output-available" {
        parts::read_output(&id, part, events);
        return Ok(());
    }
    events.push(match &*state {
        "output-error" => call_end(id, CallOutcome::Error, part.json("errorText")),
        "approval-requested" => {
            Event::ApprovalRequest { id, ticket: required(&approval, "id")?, reason: approval.string("requestReason") }
        }
        "output-denied" | "approval-responded" if !approval.flag("approved") => {
            call_end(id, CallOutcome::Rejected, approval.json("reason"))
        }
        _ => call_end(id, CallOutcome::Aborted, None),
    });
    Ok(())
}
