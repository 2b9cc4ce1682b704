//! Reasoning is no part of the standard, so each provider takes it back only in the form in which it sent it.

use crate::{
    model::{Event, IString, Json, JsonObject, NoteTarget, ObjectBuilder, TextKind, TextPart},
    protocol::{
        events::{fields_of, note},
        stateless::Fragments,
    },
};

/// DeepSeek's field, which llama.cpp and others share.
pub const CONTENT: &str = "reasoning_content";
pub const IS_CONTENT: &str = "isContent";
pub const DETAILS: &str = "reasoning_details";
/// The fields that carry reasoning as text, each with the note that marks a text as having come in it.
pub const TEXT_FIELDS: [(&str, &str); 2] = [(CONTENT, IS_CONTENT), ("reasoning", "isPlain")];
/// Marks reasoning that came between `<think>` tags in `content`, where it also goes back.
pub const IS_TAGGED: &str = "isTagged";
pub const TAGGED_FIELD: &str = "content";

/// Starts a text of reasoning, with the `mark` of its field.
pub fn start(id: &IString, mark: &str, events: &mut Vec<Event>) {
    events.push(Event::TextStart { kind: TextKind::Reasoning, id: id.clone() });
    note(NoteTarget::Text(TextKind::Reasoning, id.clone()), ObjectBuilder::new().with(mark, &true), events);
}

/// The field in which `part` goes back, if it does.
pub fn field_of(part: &TextPart) -> Option<&'static str> {
    let note = fields_of(&part.note);
    TEXT_FIELDS.into_iter().chain([(TAGGED_FIELD, IS_TAGGED)]).find(|(_, mark)| note.flag(mark)).map(|(field, _)| field)
}

/// OpenRouter's blocks. They hold the signatures without which some models refuse a tool's result.
#[derive(Default)]
pub struct Details(Vec<Detail>);

/// One block, gathered from its deltas.
#[derive(Default)]
struct Detail {
    /// Which field streams: `text` or `summary`. An encrypted block has neither, and comes whole.
    streamed_key: Option<&'static str>,
    index: Option<u64>,
    streamed: Fragments,
    fields: ObjectBuilder,
}

impl Details {
    pub fn add(&mut self, delta: &JsonObject<'_>) {
        let kind = delta.text("type").unwrap_or_default();
        let streamed_key = ["text", "summary"].into_iter().find(|key| kind.ends_with(key));
        let index = delta.count("index");
        let earlier =
            self.0.pop_if(|last| streamed_key.is_some() && (last.streamed_key, last.index) == (streamed_key, index));
        let mut detail = earlier.unwrap_or_else(|| Detail { streamed_key, index, ..Detail::default() });
        for (key, value) in delta.fields().iter().filter(|(_, value)| !matches!(value.as_str(), "null" | "\"\"")) {
            if streamed_key == Some(key) {
                detail.streamed.push(*value);
            } else {
                detail.fields = detail.fields.with_json(key, Some(value.to_json()));
            }
        }
        self.0.push(detail);
    }

    /// Keeps the blocks as a field of the step's message.
    pub fn finish(self) -> Option<Event> {
        let details = self.0.into_iter().map(|Detail { streamed_key, streamed, fields, .. }| match streamed_key {
            Some(key) => fields.with(key, &*streamed.text()).build(),
            None => fields.build(),
        });
        let details: Vec<Json> = details.collect();
        (!details.is_empty()).then(|| keep_details(Json::of(&details)))
    }
}

pub fn keep_details(details: Json) -> Event {
    Event::Opaque { id: None, value: ObjectBuilder::new().with(DETAILS, &details).build() }
}
