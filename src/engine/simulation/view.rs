//! Reads what the chat shows to the user.

use super::script::find_turns;
use crate::{
    engine::ChatState,
    model::{Message, Paged, Role, Segment, Shared, ToolCall},
};

pub struct ShownTurn<'a> {
    pub message: &'a Message,
    pub reply: Option<&'a Message>,
}

/// The turn that `message` starts, if it is a user message.
pub fn get_turn(message: &Message) -> Option<usize> {
    (message.role == Role::User).then(|| find_turns(&message.text()).next())?
}

pub fn get_last_turn(state: &ChatState) -> Option<usize> {
    state.messages.iter().rev().find_map(|message| get_turn(message))
}

/// The last copy of the user message of `turn`, and its reply.
pub fn find_turn(state: &ChatState, turn: usize) -> Option<ShownTurn<'_>> {
    let index = state.messages.iter().rposition(|message| get_turn(message) == Some(turn))?;
    let reply = state.messages.get(index + 1).filter(|reply| reply.role == Role::Assistant);
    Some(ShownTurn { message: state.messages.get(index)?, reply: reply.map(|reply| &**reply) })
}

/// The id under which the model issued `call`, without the suffix that Asgard adds when it starts a call again.
pub fn get_call_id(call: &ToolCall) -> String {
    call.wire_id().split('~').next().unwrap().to_owned()
}

/// The id of the call whose approval request or form is open, or that of the form if it has no call.
pub fn find_open_request(state: &ChatState) -> Option<String> {
    let Some(request) = &state.input_request else { return Some(get_call_id(&state.question.as_ref()?.call)) };
    let call = state.messages.last()?.calls().find(|call| request.call_id.as_ref() == Some(&call.id));
    Some(call.map_or_else(|| request.id.to_string(), |call| get_call_id(call)))
}

pub fn format_transcript(messages: &Paged<Shared<Message>>) -> String {
    let format_segment = |segment: &Segment| match segment {
        Segment::Text(part) => part.content.to_string(),
        Segment::ToolCall(call) => {
            let (job, warning) = (call.argument("job"), if call.may_have_run { " may-have-run" } else { "" });
            format!("[{} {} {} {}{warning}]", call.id, call.name, job.unwrap_or_default(), call.status.as_str())
        }
        _ => String::new(),
    };
    let format_message = |message: &Shared<Message>| {
        format!("\n  {:?}: {}", message.status, message.segments.iter().map(format_segment).collect::<String>())
    };
    messages.iter().map(format_message).collect()
}
