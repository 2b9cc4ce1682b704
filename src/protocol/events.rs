//! Shorthands for the events that every decoder makes, and for reading its notes back.

use crate::model::{CallOutcome, ChatError, Event, IString, Json, JsonObject, NoteTarget, ObjectBuilder, TextKind};

/// Keeps `fields` to be sent back, unless there are none.
pub fn note(target: NoteTarget, fields: ObjectBuilder, events: &mut Vec<Event>) {
    if !fields.is_empty() {
        events.push(Event::Note { target, fields: fields.build() });
    }
}

/// The fields of a note, or of any other object that may be absent.
pub fn fields_of(object: &Option<Json>) -> JsonObject<'_> {
    object.as_ref().map(Json::object).unwrap_or_default()
}

pub fn text_end(kind: TextKind, id: IString) -> Event {
    Event::TextEnd { kind, id, whole: None, template: None }
}

pub fn call_end(id: IString, outcome: CallOutcome, result: Option<Json>) -> Event {
    Event::CallEnd { id, outcome, result, structured_result: None }
}

pub fn server_error(message: Option<IString>, code: Option<Json>) -> Event {
    let code = code.map(|code| code.to_string().into()).filter(|code: &IString| !code.is_empty());
    Event::Fail(ChatError::Server { message: message.unwrap_or_default(), code })
}
