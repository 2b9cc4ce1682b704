//! Reads a protocol's own message JSON by applying it to a transcript as events, as if it had been streamed.

use super::{arguments_event, media_part, required, text_of};
use crate::{
    model::{CallStart, Conversation, Event, IString, Json, JsonObject, Message, Role, Segment, TextKind},
    protocol::events::text_end,
    transcript::Transcript,
};

pub struct History(pub Transcript);

impl History {
    /// Calls `read_message` for each item of `list`. An error names the item.
    pub fn read(
        list: &Json,
        mut read_message: impl FnMut(&mut Self, &JsonObject<'_>) -> Result<(), String>,
    ) -> Result<Vec<Message>, String> {
        if !list.view().is_list() {
            return Err("expected a list of messages".into());
        }
        let mut history = Self(Transcript::new(Conversation::default(), "history".into()));
        for (at, message) in list.view().list().into_iter().enumerate() {
            read_message(&mut history, &message.object()).map_err(|error| format!("message {}: {error}", at + 1))?;
        }
        Ok(history.0.conversation().messages.iter().map(|message| Message::clone(message)).collect())
    }

    /// Adds an empty message, which the events that follow go into if it is a reply.
    pub fn start(&mut self, role: Role, id: Option<IString>, segments: Vec<Segment>) {
        self.0.push_message(Message { id: id.unwrap_or_default(), ..Message::new(role, segments) }.into());
    }

    /// Adds a user or system message whose `content` is a string or a list of parts.
    pub fn add_prompt(&mut self, role: Role, message: &JsonObject<'_>) {
        let files = message.list("content").into_iter().filter_map(|part| media_part(&part.object()));
        let text = Segment::text(text_of(message.get("content")));
        self.start(role, message.string("id"), files.map(|file| Segment::File(file.into())).chain([text]).collect());
    }

    /// Adds `events` to the last reply, or to a new one after a user message.
    pub fn apply_events(&mut self, events: Vec<Event>) {
        if self.0.reply().is_none() {
            self.start(Role::Assistant, None, Vec::new());
        }
        for event in events {
            self.0.apply(event);
        }
    }

    /// The role of a message that is no part of a reply.
    pub fn prompt_role(role: &str) -> Result<Role, String> {
        match role {
            "user" => Ok(Role::User),
            "system" | "developer" => Ok(Role::System),
            _ => Err(format!("unknown role `{role}`")),
        }
    }
}

/// The events of a finished text.
pub fn whole_text(kind: TextKind, id: &IString, delta: String) -> [Event; 2] {
    [Event::TextDelta { kind, id: id.clone(), delta }, text_end(kind, id.clone())]
}

/// The events of a `{id, function: {name, arguments}}`.
pub fn function_call_events(call: &JsonObject<'_>, start: CallStart) -> Result<[Event; 2], String> {
    let (id, function) = (required(call, "id")?, call.object("function"));
    let start = CallStart { id: id.clone(), name: function.string("name"), ..start };
    Ok([start.into(), arguments_event(id, &text_of(function.get("arguments")))])
}
