//! Reads a list of chat messages. The assistant and tool messages between two prompts are one reply.

use super::{calls::KEPT_FIELDS, reasoning, sources::Sources, think_tags::split_content};
use crate::{
    model::{CallOutcome, CallStart, Event, IString, Json, JsonObject, NoteTarget, TextKind},
    protocol::{
        events::note,
        stateless::{History, function_call_events, pick, required, text_of, whole_text},
    },
};

pub fn read_message(history: &mut History, message: &JsonObject<'_>) -> Result<(), String> {
    let content = || text_of(message.get("content"));
    match &*required(message, "role")? {
        "assistant" => history.apply_events(step_events(message, content())?),
        "tool" => {
            let result = Json::of(content().as_str());
            history.apply_events(vec![Event::result(
                required(message, "tool_call_id")?,
                CallOutcome::Completed,
                result,
            )]);
        }
        role => history.add_prompt(History::prompt_role(role)?, message),
    }
    Ok(())
}

fn step_events(message: &JsonObject<'_>, content: String) -> Result<Vec<Event>, String> {
    let id = IString::default();
    let mut events = vec![Event::StepStart];
    let (tagged, text) = split_content(content);
    let tagged = (!tagged.is_empty()).then_some((tagged.into(), &reasoning::IS_TAGGED));
    if let Some((text, mark)) =
        reasoning::TEXT_FIELDS.iter().find_map(|(field, mark)| Some((message.text(field)?, mark))).or(tagged)
    {
        reasoning::start(&id, mark, &mut events);
        events.extend(whole_text(TextKind::Reasoning, &id, text.into_owned()));
    }
    if !text.is_empty() {
        events.extend(whole_text(TextKind::Text, &id, text));
    }
    let mut sources = Sources::default();
    sources.read_chunk(message);
    sources.finish(&mut events);
    for call in message.list("tool_calls").into_iter().map(|call| call.object()) {
        events.extend(function_call_events(&call, CallStart { is_new: true, ..CallStart::default() })?);
        note(NoteTarget::Call(required(&call, "id")?), pick(&call, KEPT_FIELDS), &mut events);
    }
    events.extend(message.json(reasoning::DETAILS).map(reasoning::keep_details));
    Ok(events)
}
