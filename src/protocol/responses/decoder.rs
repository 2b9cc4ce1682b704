//! Converts `response.*` events. Deltas only stream text: `output_item.done` has the whole of each item.

use super::items::ItemReader;
use crate::{
    model::{Event, IString, JsonObject, JsonRef, TextKind},
    protocol::{
        Decoder, Frame, ReplyView, error_message,
        events::server_error,
        stateless::{TextDeltas, finish, is_done, read_frame},
        usage::parse_usage,
    },
};

pub struct ResponsesDecoder {
    id_stem: IString,
    has_started: bool,
    has_items: bool,
    /// The `output_index` of each item that has been added and is not done, and the id of its segment.
    open_items: Vec<(u64, IString)>,
    items: ItemReader,
    deltas: TextDeltas,
}

impl Decoder for ResponsesDecoder {
    fn decode(&mut self, frame: &Frame<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String> {
        // Only a terminal event shows that the response is complete.
        if is_done(frame) {
            return Ok(());
        }
        let event = read_frame(frame)?;
        let kind = event.text("type").unwrap_or(frame.event.into());
        if kind == "error" || event.get("error").is_some_and(JsonRef::is_truthy) {
            let code = event.json("code").or_else(|| event.object("error").json("code"));
            events.push(server_error(error_message(frame.data), code));
            return Ok(());
        }
        let Some(name) = kind.strip_prefix("response.") else { return Ok(()) };
        if !std::mem::replace(&mut self.has_started, true) {
            events.push(Event::StepStart);
        }
        let index = event.count("output_index").unwrap_or(0);
        match name {
            "output_text.delta" | "refusal.delta" => self.append_text(TextKind::Text, index, &event, events),
            "reasoning_summary_text.delta" | "reasoning_text.delta" | "reasoning.delta" => {
                self.append_text(TextKind::Reasoning, index, &event, events);
            }
            "reasoning_summary_part.added" if event.count("summary_index") > Some(0) => {
                let (id, delta) = (self.format_text_id(index), "\n\n".into());
                events.push(Event::TextDelta { kind: TextKind::Reasoning, id, delta });
            }
            "output_item.added" => {
                self.has_items = true;
                let id = ItemReader::start_item(&event.object("item"), self.format_text_id(index), view, events);
                self.open_items.push((index, id));
            }
            "output_item.done" => {
                let item = event.get("item").ok_or("response.output_item.done is missing the field `item`")?;
                self.finish_item(index, item, view, events);
            }
            "completed" | "incomplete" | "failed" => {
                self.finish_response(name, &event.object("response"), view, events)
            }
            _ => {}
        }
        Ok(())
    }

    fn convert_json_body(&self, body: &str) -> Option<String> {
        let response = JsonObject::parse(body).ok().filter(|response| response.get("output").is_some())?;
        let status = response.text("status").unwrap_or("completed".into());
        // In JSON text a line break is always white space between tokens.
        let body = body.replace(['\r', '\n'], " ");
        matches!(&*status, "completed" | "incomplete" | "failed")
            .then(|| format!("data: {{\"type\":\"response.{status}\",\"response\":{body}}}\n\n"))
    }
}

impl ResponsesDecoder {
    pub fn new(id_stem: IString) -> Self {
        let (open_items, items, deltas) = Default::default();
        Self { id_stem, has_started: false, has_items: false, open_items, items, deltas }
    }

    /// Some gateways give one item another `item_id` in each event, so texts are keyed by `output_index`.
    fn format_text_id(&self, index: u64) -> IString {
        format!("{}-{index}", self.id_stem).into()
    }

    fn append_text(&mut self, kind: TextKind, index: u64, event: &JsonObject<'_>, events: &mut Vec<Event>) {
        events.extend(self.deltas.event(kind, self.format_text_id(index), event.get("delta")));
    }

    fn finish_item(&mut self, index: u64, item: JsonRef<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
        self.has_items = true;
        let id = match self.open_items.iter().rposition(|(open, _)| *open == index) {
            Some(position) => self.open_items.remove(position).1,
            None => ItemReader::start_item(&item.object(), self.format_text_id(index), view, events),
        };
        self.items.finish_item(item, id, view, events);
    }

    fn finish_response(
        &mut self,
        status: &str,
        response: &JsonObject<'_>,
        view: ReplyView<'_>,
        events: &mut Vec<Event>,
    ) {
        let has_items = self.has_items;
        for (index, item) in (0..).zip(response.list("output")) {
            if !has_items || self.open_items.iter().any(|(open, _)| *open == index) {
                self.finish_item(index, item, view, events);
            }
        }
        events.extend(parse_usage(&response.object("usage")).map(Event::Usage));
        match status {
            "failed" => {
                let error = response.object("error");
                events.push(server_error(error.string("message"), error.json("code")));
            }
            _ => {
                finish(response.object("incomplete_details").text("reason").as_deref().unwrap_or(status), view, events)
            }
        }
    }
}
