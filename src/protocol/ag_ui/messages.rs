//! Reads whole AG-UI messages: those of a stored `history`, and those that a run lists.

use super::{KEPT_FIELDS, PARENT_ID, RESULT_FIELDS, SUBAGENT_ID, calls, subagent_answers::SubagentAnswers};
use crate::{
    model::{
        CallStart, Event, IString, Json, JsonObject, JsonRef, Message, NoteTarget, ObjectBuilder, TextKind, TextPart,
        ToolCall, ToolCallStatus,
    },
    protocol::{
        ReplyView,
        events::{fields_of, note},
        stateless::{
            History, REVISED_INPUT, answer, function_call_events, input_of, parse_arguments, pick, pick_into, required,
            text_of,
        },
    },
};

pub fn read_history(list: &Json) -> Result<Vec<Message>, String> {
    let is_prompt =
        |message: &JsonRef<'_>| History::prompt_role(&message.object().text("role").unwrap_or_default()).is_ok();
    let mut next_messages = list.view().list().into_iter().skip(1);
    let mut answers = SubagentAnswers::default();
    History::read(list, |history, message| {
        read_stored(history, message)?;
        answers.read_message(message);
        let mut events = Vec::new();
        if next_messages.next().as_ref().is_none_or(is_prompt) && answers.emit(&mut events) {
            history.apply_events(events);
        }
        Ok(())
    })
}

fn read_stored(history: &mut History, message: &JsonObject<'_>) -> Result<(), String> {
    match &*required(message, "role")? {
        "activity" => {}
        // Nothing in a stored list says which call started a subagent.
        _ if message.get(SUBAGENT_ID).is_some() => {}
        "assistant" | "reasoning" | "tool" => {
            let mut events = Vec::new();
            read(message, None, history.0.view(), &mut events)?;
            history.apply_events(events);
        }
        role => history.add_prompt(History::prompt_role(role)?, message),
    }
    Ok(())
}

/// The kind of text that a message of a reply holds.
pub fn text_kind(message: &JsonObject<'_>) -> Option<TextKind> {
    match &*message.text("role")? {
        "assistant" => Some(TextKind::Text),
        "reasoning" => Some(TextKind::Reasoning),
        _ => None,
    }
}

/// Whether a text goes on after `events`, which have not been applied yet.
pub fn is_streaming(part: &TextPart, events: &[Event]) -> bool {
    part.is_streaming && !events.iter().any(|event| matches!(event, Event::TextEnd { id, .. } if *id == part.id))
}

/// Blanks every text with this id, the last of which has ended.
pub fn take_back(kind: TextKind, id: IString) -> Event {
    replace(kind, id, String::new())
}

fn replace(kind: TextKind, id: IString, whole: String) -> Event {
    Event::TextEnd { kind, id, whole: Some(whole), template: None }
}

/// Reads one message of a reply, whose text the reply may already hold as `streamed_id`.
pub fn read(
    message: &JsonObject<'_>,
    streamed_id: Option<IString>,
    view: ReplyView<'_>,
    events: &mut Vec<Event>,
) -> Result<(), String> {
    if let Some(kind) = text_kind(message) {
        let id = streamed_id.map_or_else(|| required(message, "id"), Ok)?;
        let whole = text_of(message.get("content"));
        // A message that goes on after its calls is several texts here.
        let earlier = view.earlier_text(kind, &id);
        match (view.text(kind, &id), whole.strip_prefix(&earlier)) {
            (Some(part), text) if is_streaming(part, events) => {
                let mut revise = |whole: &str| {
                    events.push(Event::TextRevision { kind, id: id.clone(), whole: whole.to_owned() });
                };
                // A snapshot that only lags behind the stream, or trims it, corrects nothing.
                if !(earlier + &part.content.read()).trim_start().starts_with(whole.trim()) {
                    // The texts before its calls are wrong too, and are taken back.
                    if text.is_none() {
                        revise("");
                    }
                    revise(text.unwrap_or(&whole));
                }
            }
            (None, Some("")) if kind == TextKind::Text => {}
            (Some(part), Some("")) if part.content.read().is_empty() => {}
            // There is no telling where the calls fall in the new words, so all of them go in the last text.
            (_, None | Some("")) => events.extend([take_back(kind, id.clone()), replace(kind, id.clone(), whole)]),
            (_, Some(text)) => events.push(replace(kind, id.clone(), text.to_owned())),
        }
        note(NoteTarget::Text(kind, id), pick(message, KEPT_FIELDS).with_json("id", message.json("id")), events);
    }
    read_calls(message, None, view, events)
}

/// Reads the calls that a message makes inside the call `holder`, or the result that it is.
pub fn read_calls(
    message: &JsonObject<'_>,
    holder: Option<IString>,
    view: ReplyView<'_>,
    events: &mut Vec<Event>,
) -> Result<(), String> {
    for call in message.list("toolCalls").into_iter().map(JsonRef::object) {
        let start = CallStart { parent_tool_use_id: holder.clone(), ..CallStart::default() };
        let id = required(&call, "id")?;
        // The server's copy of a call that the user has edited may still have the model's arguments.
        if view.call(&id).is_some_and(|known| known.original_input.is_some()) {
            continue;
        }
        events.extend(function_call_events(&call, start)?);
        // A finished call keeps the input that it ran with, and requests carry the server's version.
        let revised_input = view.call(&id).filter(|known| !known.status.is_open()).and_then(|known| {
            let listed = parse_arguments(&text_of(call.object("function").get("arguments")))?;
            (!listed.view().means_same(input_of(known).view())).then_some(listed)
        });
        let kept =
            pick(&call, KEPT_FIELDS).with_json(PARENT_ID, message.json("id")).with_json(REVISED_INPUT, revised_input);
        note(NoteTarget::Call(id), pick_into(kept, message, &[SUBAGENT_ID]), events);
    }
    if let Some(id) = message.string("toolCallId") {
        // The call may be new in this very snapshot, and not in the transcript yet.
        let unseen = ToolCall { id: id.clone(), ..ToolCall::default() };
        let call = view.call(&id).map_or(&unseen, |call| call);
        // A snapshot also echoes the answers that we sent, which must not turn a stopped call into a finished one.
        if call.status.is_open() || call.status == ToolCallStatus::Completed && message.get("error").is_some() {
            calls::read_result(call, message.json("id"), message, events);
        } else if matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Error) {
            let kept = fields_of(&call.note).json(RESULT_FIELDS);
            if fields_of(&kept).get("content").is_some() || text_of(message.get("content")) != answer(call) {
                let revised = pick(message, &["content", "error"]).or_all(kept.as_ref()).build();
                note(NoteTarget::Call(id), ObjectBuilder::new().with(RESULT_FIELDS, &revised), events);
            }
        }
    }
    Ok(())
}
