//! Converts one output item to events, and stores what the next request must send back.

use super::{ITEM, ORIGINAL_TEXT, calls, citations::Citations};
use crate::{
    model::{Event, IString, JsonObject, JsonRef, NoteTarget, ObjectBuilder, TextKind},
    protocol::{
        ReplyView,
        events::note,
        stateless::{pick, text_of},
    },
};

#[derive(Default)]
pub struct ItemReader {
    citations: Citations,
}

impl ItemReader {
    /// Starts the row of `item` if it is a call. Returns the id of that call, or else `default_id`.
    pub fn start_item(
        item: &JsonObject<'_>,
        default_id: IString,
        view: ReplyView<'_>,
        events: &mut Vec<Event>,
    ) -> IString {
        if calls::is_call(item) { calls::start_call(item, default_id, view, events) } else { default_id }
    }

    /// Reads the final form of `item`. `id` is what [`start_item`](Self::start_item) returned.
    pub fn finish_item(&mut self, item: JsonRef<'_>, id: IString, view: ReplyView<'_>, events: &mut Vec<Event>) {
        let fields = item.object();
        match fields.text("type").as_deref().unwrap_or("message") {
            "message" => self.read_message(&fields, id, view, events),
            "reasoning" => read_reasoning(item, id, events),
            _ if calls::is_call(&fields) => calls::finish_call(item, id, events),
            kind if kind.ends_with("_call_output") && calls::read_output(item, view, events) => {}
            _ => events.push(Event::Opaque { id: None, value: ObjectBuilder::new().with(ITEM, &item).build() }),
        }
    }

    fn read_message(&mut self, message: &JsonObject<'_>, id: IString, view: ReplyView<'_>, events: &mut Vec<Event>) {
        let mut original = message.text("content").unwrap_or_default().into_owned();
        let mut marked = original.clone();
        let mut sources = Vec::new();
        for part in message.list("content").into_iter().map(JsonRef::object) {
            let text = part.text("text").or_else(|| part.text("refusal")).unwrap_or_default();
            marked += &self.citations.insert_markers(&text, &part.list("annotations"), view, &mut sources);
            original += &text;
        }
        let kept = ObjectBuilder::new()
            .with(ITEM, &pick(message, &["id", "phase", "status"]).build())
            .with(ORIGINAL_TEXT, &(marked != original).then_some(original));
        // An item with no content leaves what its deltas said.
        let whole = (!marked.is_empty()).then_some(marked);
        events.push(Event::TextEnd { kind: TextKind::Text, id: id.clone(), whole, template: None });
        note(NoteTarget::Text(TextKind::Text, id), kept, events);
        events.extend(sources.into_iter().map(Event::Source));
    }
}

fn read_reasoning(item: JsonRef<'_>, id: IString, events: &mut Vec<Event>) {
    let (kind, fields) = (TextKind::Reasoning, item.object());
    let whole = ["summary", "content"].into_iter().map(|key| text_of(fields.get(key))).find(|text| !text.is_empty());
    // An item with only `encrypted_content` needs a segment too, for its note.
    events.push(Event::TextStart { kind, id: id.clone() });
    events.push(Event::TextEnd { kind, id: id.clone(), whole, template: None });
    note(NoteTarget::Text(kind, id), ObjectBuilder::new().with(ITEM, &item), events);
}
