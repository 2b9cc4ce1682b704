//! Turns chat completion chunks into events. Any field may be missing, null or empty.

use super::{calls::Calls, json_body, reasoning, sources::Sources, think_tags::ThinkSplitter};
use crate::{
    model::{ChatError, Event, IString, JsonObject, JsonRef, ObjectBuilder, TextKind, Usage},
    protocol::{
        Decoder, Frame, ReplyView, error_message,
        events::{server_error, text_end},
        stateless::{TextDeltas, finish, is_done, is_success_reason, media_part},
        usage::parse_usage,
    },
};

/// The fields of a `delta` or a `message` that hold output.
const OUTPUT_FIELDS: [&str; 6] = ["content", "refusal", "tool_calls", "function_call", "reasoning", reasoning::CONTENT];

#[derive(Default)]
pub struct OpenAiDecoder {
    /// Names this response's text and reasoning, and starts the ids of calls that have none.
    id: IString,
    has_started: bool,
    is_reasoning: bool,
    /// Usage, or an error, may still follow it.
    finish_reason: Option<IString>,
    /// Output has followed a finish reason, so only `[DONE]` or a clean close shows that the response is whole.
    is_finish_reason_premature: bool,
    /// A chunk has had a `delta`, so a `message` in a later one only repeats the output.
    has_deltas: bool,
    has_text: bool,
    deltas: TextDeltas,
    think_splitter: ThinkSplitter,
    sources: Sources,
    calls: Calls,
    details: reasoning::Details,
    /// The latest report. Some servers send a running total in every chunk.
    usage: Option<Usage>,
}

impl Decoder for OpenAiDecoder {
    fn decode(&mut self, frame: &Frame<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String> {
        if is_done(frame) {
            // A llama.cpp from before September 2025 puts its error in a field that SSE ignores, and sends only this.
            let is_empty = !self.has_started && view.is_blank();
            events.extend(is_empty.then_some(Event::Notice(ChatError::EmptyReply)));
            self.finish_reason.get_or_insert_default();
            self.close(view, events);
            return Ok(());
        }
        let chunk = JsonObject::parse_flat(frame.data, "choices", "delta");
        let error = chunk.as_ref().ok().and_then(|chunk| chunk.get("error")).filter(|error| error.is_truthy());
        if error.is_some() || frame.event == "error" {
            let details = error.map(JsonRef::object).unwrap_or_default();
            let message = error.and_then(|error| error_message(error.as_str())).or_else(|| error_message(frame.data));
            events.push(server_error(message, details.json("code")));
            return Ok(());
        }
        let chunk = chunk.map_err(|error| error.to_string())?;
        if let Some(report) = chunk.get("usage").or_else(|| chunk.object("x_groq").get("usage")) {
            self.usage = parse_usage(&report.object()).or(self.usage.take());
        }
        // With `n` among the body fields, the other choices come in chunks of their own.
        if chunk.count("index").is_some_and(|choice| choice > 0) {
            return Ok(());
        }
        let is_first = !std::mem::replace(&mut self.has_started, true);
        if is_first {
            events.push(Event::StepStart);
        }
        self.sources.read_chunk(&chunk);
        let event_count = events.len();
        self.has_deltas = self.has_deltas || OUTPUT_FIELDS.iter().any(|key| chunk.get(key).is_some());
        if self.has_deltas || chunk.get("message").is_none() {
            self.read_output(&chunk, is_first, false, events);
        } else {
            let message = chunk.object("message");
            self.sources.read_chunk(&message);
            self.read_output(&message, is_first, true, events);
        }
        self.is_finish_reason_premature |= self.finish_reason.is_some() && events.len() > event_count;
        // Sources are shown where they are added, which is below the text.
        if self.has_text {
            self.sources.emit_citations(events);
        }
        // Alibaba spells null as a string.
        let reason = chunk.string("finish_reason").filter(|reason| reason != "null");
        // A usage chunk that says `stop` does not undo a `length` before it.
        let is_overridden = |old: &IString| is_success_reason(old) || events.len() > event_count;
        if reason.is_some() && self.finish_reason.as_ref().is_none_or(is_overridden) {
            self.finish_reason = reason;
        }
        Ok(())
    }

    fn convert_json_body(&self, body: &str) -> Option<String> {
        json_body::convert_to_stream(body)
    }

    fn handle_disconnect(&mut self) {
        self.finish_reason.take_if(|_| self.is_finish_reason_premature);
    }

    fn close(&mut self, view: ReplyView<'_>, events: &mut Vec<Event>) {
        self.write_buffered_content(events);
        std::mem::take(&mut self.sources).finish(events);
        events.extend(self.usage.take().map(Event::Usage));
        let Some(reason) = self.finish_reason.take() else { return };
        self.end_reasoning(events);
        events.push(text_end(TextKind::Text, self.id.clone()));
        std::mem::take(&mut self.calls).finish(!is_success_reason(&reason), events);
        events.extend(std::mem::take(&mut self.details).finish());
        finish(&reason, view, events);
    }
}

impl OpenAiDecoder {
    pub fn new(id: IString) -> Self {
        Self { id, ..Self::default() }
    }

    /// Reads a `delta`, or a whole `message` if `is_message`.
    fn read_output(&mut self, output: &JsonObject<'_>, is_first: bool, is_message: bool, events: &mut Vec<Event>) {
        self.read_reasoning(output, is_first, events);
        self.read_content(output.get("content"), events);
        self.write(TextKind::Text, output.get("refusal"), events);
        let mut calls = output.list("tool_calls");
        // The deprecated form of one call.
        let has_content =
            |function: &JsonRef<'_>| function.object().fields().iter().any(|(_, value)| value.is_truthy());
        let function = output.get("function_call").filter(|function| calls.is_empty() && has_content(function));
        let function = function.map(|function| ObjectBuilder::new().with("function", &function).build());
        calls.extend(function.as_ref().map(|call| call.view()));
        for (index, call) in (0..).zip(calls) {
            self.write_buffered_content(events);
            self.end_reasoning(events);
            self.calls.read(&call.object(), is_message.then_some(index), &self.id, events);
        }
        // OpenRouter's models that draw.
        for image in output.list("images") {
            events.extend(media_part(&image.object()).map(Event::File));
        }
    }

    /// Providers spell reasoning in three ways, and some send it in two of them at once.
    fn read_reasoning(&mut self, delta: &JsonObject<'_>, is_first: bool, events: &mut Vec<Event>) {
        // A model that skips its thinking opens with an empty text, and wants even that back.
        let opening = || Some((delta.get(reasoning::CONTENT).filter(|_| is_first)?, reasoning::IS_CONTENT));
        let read = |(field, mark): &(&str, &'static str)| Some((delta.get(field).filter(|it| it.is_truthy())?, *mark));
        let told = reasoning::TEXT_FIELDS.iter().find_map(read);
        if let Some((text, mark)) = told.or_else(opening) {
            if !std::mem::replace(&mut self.is_reasoning, true) {
                reasoning::start(&self.id, mark, events);
            }
            self.write(TextKind::Reasoning, Some(text), events);
        }
        for detail in delta.list(reasoning::DETAILS) {
            let detail = detail.object();
            self.details.add(&detail);
            if told.is_none() {
                self.write(TextKind::Reasoning, detail.get("text").or_else(|| detail.get("summary")), events);
            }
        }
    }

    /// Reads a string, or Mistral's list of text and thinking.
    fn read_content(&mut self, content: Option<JsonRef<'_>>, events: &mut Vec<Event>) {
        let Some(parts) = content.filter(|content| content.is_list()) else {
            return self.write(TextKind::Text, content, events);
        };
        for part in parts.list().into_iter().map(JsonRef::object) {
            self.write(TextKind::Text, part.get("text"), events);
            for thought in part.list("thinking") {
                self.write(TextKind::Reasoning, thought.object().get("text"), events);
            }
        }
    }

    fn write(&mut self, kind: TextKind, piece: Option<JsonRef<'_>>, events: &mut Vec<Event>) {
        let Some(Event::TextDelta { delta, .. }) = self.deltas.event(kind, self.id.clone(), piece) else { return };
        match kind {
            TextKind::Text => self.think_splitter.push(delta).into_iter().for_each(|it| self.write_content(it, events)),
            TextKind::Reasoning => {
                self.is_reasoning = true;
                events.push(Event::TextDelta { kind, id: self.id.clone(), delta });
            }
        }
    }

    fn write_buffered_content(&mut self, events: &mut Vec<Event>) {
        let buffered = self.think_splitter.take_buffer();
        self.write_content(buffered, events);
    }

    /// Writes a part of `content`: text, or the reasoning between `<think>` tags.
    fn write_content(&mut self, (kind, delta): (TextKind, String), events: &mut Vec<Event>) {
        if delta.is_empty() {
            return;
        }
        if kind == TextKind::Text {
            self.has_text = true;
            self.end_reasoning(events);
        } else if !std::mem::replace(&mut self.is_reasoning, true) {
            reasoning::start(&self.id, reasoning::IS_TAGGED, events);
        }
        events.push(Event::TextDelta { kind, id: self.id.clone(), delta });
    }

    fn end_reasoning(&mut self, events: &mut Vec<Event>) {
        events.extend(std::mem::take(&mut self.is_reasoning).then(|| text_end(TextKind::Reasoning, self.id.clone())));
    }
}
