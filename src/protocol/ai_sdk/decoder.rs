//! Turns UI message chunks into events.

use super::{
    parts::{self, IS_VALIDATED, TEXT_FIELDS, note_call},
    request::server_id,
};
use crate::{
    model::{
        CallOutcome, CallStart, ChatError, Event, IString, Json, JsonObject, NoteTarget, ObjectBuilder, Role, Segment,
        TextKind, ToolCall, Usage,
    },
    protocol::{
        Decoder, Frame, ReplyView,
        events::{call_end, fields_of, note, server_error, text_end},
        stateless::{TextDeltas, find_last_text_index, finish, is_done, mark_server_calls, pick, read_frame, required},
        usage::parse_usage,
    },
};

/// Objects in a message's metadata are merged this deep, and replaced below that.
const MERGE_DEPTH: usize = 16;

#[derive(Default)]
pub struct AiSdkDecoder {
    is_resumed: bool,
    client_tools: Vec<IString>,
    /// A `start` has come. The first one of a resumed stream begins a replay of the response.
    has_started: bool,
    /// A text, reasoning or tool chunk has come.
    has_output: bool,
    /// Where in the reply the current step begins, once one has begun in this response.
    step_start: Option<usize>,
    /// The reason that the latest `finish` gave. Merged streams may still send more, so the response ends only at
    /// `[DONE]` or its close.
    finish_reason: Option<IString>,
    /// Output has followed that `finish`.
    has_output_after_finish: bool,
    /// How many texts have started and not ended.
    open_texts: usize,
    deltas: TextDeltas,
    /// The latest usage in the metadata, which is the total of this response.
    usage: Option<Usage>,
}

impl Decoder for AiSdkDecoder {
    fn decode(&mut self, frame: &Frame<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String> {
        if is_done(frame) {
            self.end_response(view, events);
            return Ok(());
        }
        let chunk = read_frame(frame)?;
        let kind = chunk.text("type").unwrap_or_default();
        let (subject, phase) = kind.split_once('-').unwrap_or((&kind, ""));
        if matches!(subject, "text" | "reasoning" | "tool" | "file") {
            (self.has_output, self.has_output_after_finish) = (true, true);
        }
        match (subject, phase) {
            ("text", phase) => self.text(TextKind::Text, phase, &chunk, view, events),
            ("reasoning", phase) if phase != "file" => self.text(TextKind::Reasoning, phase, &chunk, view, events),
            // The arguments come again, whole, in `tool-input-available`.
            ("tool", "input-delta") => {}
            ("tool", "approval-response") => approval_response(&chunk, view, events)?,
            ("tool", phase) => self.tool(phase, &chunk, view, events)?,
            ("data", _) => {
                events.push(Event::Data { name: kind.to_string().into(), value: parts::value_of(&chunk, "data") });
                parts::read_other(&kind, &chunk, events);
            }
            _ => self.lifecycle(&kind, &chunk, view, events),
        }
        Ok(())
    }

    fn handle_disconnect(&mut self) {
        // The `finish` may be that of one merged stream, with another still to come.
        self.finish_reason = None;
    }

    fn close(&mut self, view: ReplyView<'_>, events: &mut Vec<Event>) {
        if self.finish_reason.is_some() && self.is_complete(view) {
            self.end_response(view, events);
        }
    }
}

impl AiSdkDecoder {
    pub fn new(is_resumed: bool, client_tools: Vec<IString>) -> Self {
        Self { is_resumed, client_tools, ..Self::default() }
    }

    fn end_response(&mut self, view: ReplyView<'_>, events: &mut Vec<Event>) {
        events.extend(self.usage.take().map(Event::Usage));
        if !self.is_complete(view) {
            return events.push(Event::Fail(ChatError::Interrupted));
        }
        // The model has answered after these calls, so the server is not waiting for their results.
        mark_server_calls(find_last_text_index(view).unwrap_or(0), &self.client_tools, view, events);
        finish(&self.finish_reason.take().unwrap_or_default(), view, events);
    }

    /// Whether the reply is whole if the stream ends here.
    fn is_complete(&self, view: ReplyView<'_>) -> bool {
        let is_finished = self.finish_reason.is_some() && !self.has_output_after_finish;
        let has_partial_input = || view.open_calls().any(|call| call.input.is_none());
        let has_partial_text = || {
            let mut segments = view.reply().into_iter().flat_map(|reply| reply.segments.iter());
            segments
                .any(|segment| matches!(segment, Segment::Text(part) | Segment::Reasoning(part) if part.is_streaming))
        };
        match (self.is_resumed, self.has_started, self.has_output) {
            // A stream route whose run is gone may still answer with a stream, which holds none of the reply.
            (true, true, false) => false,
            // A stream that continues from the disconnection has to end what was open there.
            (true, false, false) => is_finished && !has_partial_text() && !has_partial_input(),
            (true, false, true) => is_finished || !has_partial_text() && !has_partial_input(),
            // A stream that is written by hand often has no `finish`.
            _ => is_finished || self.open_texts == 0 && !has_partial_input(),
        }
    }

    fn lifecycle(&mut self, kind: &str, chunk: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
        // The protocol has no usage field. These are the metadata keys of the SDK's guides.
        let metadata = chunk.object("messageMetadata");
        let usage = ["totalUsage", "usage"].into_iter().find_map(|key| parse_usage(&metadata.object(key)));
        self.usage = usage.or(self.usage.take());
        match kind {
            "start" => {
                if !std::mem::replace(&mut self.has_started, true) && self.is_resumed {
                    if is_earlier_reply(chunk, view) {
                        return events.push(Event::Fail(ChatError::Interrupted));
                    }
                    events.push(Event::ResponseRestart);
                }
                note_message(chunk, view, events);
                self.finish_reason = None;
            }
            "start-step" => {
                events.push(Event::StepStart);
                self.step_start = Some(view.reply().map_or(0, |reply| reply.segments.len()));
                self.finish_reason = None;
            }
            "finish-step" => parts::amend_step(chunk, events),
            "reset-step" => {
                events.push(Event::StepReset);
                (self.open_texts, self.deltas) = Default::default();
            }
            "message-metadata" => note_message(chunk, view, events),
            "finish" => {
                note_message(chunk, view, events);
                self.finish_reason = Some(chunk.string("finishReason").unwrap_or_default());
                self.has_output_after_finish = false;
            }
            "abort" => events.push(Event::Cancel),
            "error" => events.push(server_error(chunk.string("errorText"), None)),
            _ => parts::read_other(kind, chunk, events),
        }
    }

    fn text(
        &mut self,
        kind: TextKind,
        phase: &str,
        chunk: &JsonObject<'_>,
        view: ReplyView<'_>,
        events: &mut Vec<Event>,
    ) {
        let id = chunk.string("id").unwrap_or_default();
        match phase {
            "delta" => events.extend(self.deltas.event(kind, id.clone(), chunk.get("delta"))),
            "start" => {
                events.push(Event::TextStart { kind, id: id.clone() });
                self.open_texts += usize::from(view.text(kind, &id).is_none_or(|part| !part.is_streaming));
            }
            "end" => {
                events.push(text_end(kind, id.clone()));
                self.open_texts = self.open_texts.saturating_sub(1);
            }
            _ => return,
        }
        note(NoteTarget::Text(kind, id), pick(chunk, TEXT_FIELDS), events);
    }

    fn tool(
        &self,
        phase: &str,
        chunk: &JsonObject<'_>,
        view: ReplyView<'_>,
        events: &mut Vec<Event>,
    ) -> Result<(), String> {
        let id = required(chunk, "toolCallId")?;
        if phase.starts_with("input-") {
            let is_new = view.call(&id).is_some_and(|known| self.is_another_call(known, chunk, view));
            // JSON has no way to say `undefined`, so a call with no arguments may have no `input`.
            let input = (phase == "input-available").then(|| ObjectBuilder::new().build());
            let start =
                CallStart { id: id.clone(), is_new, name: chunk.string("toolName"), input, ..CallStart::default() };
            parts::read_input(start, chunk, phase == "input-error", events);
        }
        let is_result = matches!(phase, "input-error" | "output-available" | "output-error");
        let metadata_key = if is_result { "resultProviderMetadata" } else { "callProviderMetadata" };
        let mut kept = ObjectBuilder::new().with_json(metadata_key, chunk.json("providerMetadata"));
        if matches!(phase, "input-available" | "input-error") {
            kept = kept.with(IS_VALIDATED, &!is_result);
        }
        match phase {
            "output-available" => parts::read_output(&id, chunk, events),
            "input-error" | "output-error" => {
                events.push(call_end(id.clone(), CallOutcome::Error, chunk.json("errorText")))
            }
            "output-denied" => events.push(call_end(id.clone(), CallOutcome::Rejected, None)),
            "approval-request" => {
                let ticket = required(chunk, "approvalId")?;
                kept = kept.with("approval", &approval(&ticket, chunk));
                // The server's own answer follows an automatic request.
                if !chunk.flag("isAutomatic") {
                    events.push(Event::ApprovalRequest { id: id.clone(), ticket, reason: chunk.string("reason") });
                }
            }
            _ => {}
        }
        note_call(&id, chunk, kept, events);
        Ok(())
    }

    /// Whether a chunk that takes the id of `known` starts another call. Ids recur, above all from step to step.
    fn is_another_call(&self, known: &ToolCall, chunk: &JsonObject<'_>, view: ReplyView<'_>) -> bool {
        let differs = || {
            chunk.string("toolName").is_some_and(|name| name != known.name)
                || chunk.get("input").zip(known.input.as_ref()).is_some_and(|(new, old)| new.as_str() != old.as_str())
        };
        !known.status.is_open()
            && self.step_start.is_some()
            && (view.segment_index(known) < self.step_start || differs())
    }
}

/// Whether `start` begins the replay of an earlier turn. A server that retains finished runs sends the latest one if the
/// request for this turn never reached it.
fn is_earlier_reply(start: &JsonObject<'_>, view: ReplyView<'_>) -> bool {
    let Some(id) = start.string("messageId") else { return false };
    let mut earlier = view.messages().iter().rev().skip_while(|message| message.role != Role::User);
    earlier.any(|message| server_id(message).as_ref() == Some(&id))
}

/// A request for approval as its tool part holds it. A signing server refuses one that has lost a field.
fn approval(id: &IString, chunk: &JsonObject<'_>) -> Json {
    pick(chunk, &["signature", "isAutomatic"])
        .with("id", id)
        .with_json("requestReason", chunk.json("reason"))
        .with_json("descriptor", chunk.json("approvalDescriptor"))
        .with_json("inputSchemaInput", chunk.nullable("inputSchemaInput").map(|input| input.to_json()))
        .build()
}

fn approval_response(chunk: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String> {
    let ticket = Some(required(chunk, "approvalId")?);
    let asked = view.open_calls().find(|call| fields_of(&call.note).object("approval").string("id") == ticket);
    let Some(id) = asked.map(|call| call.wire_id().clone()) else { return Ok(()) };
    let kept = ObjectBuilder::new().with_json("callProviderMetadata", chunk.json("providerMetadata"));
    note_call(&id, chunk, kept, events);
    events.push(if chunk.flag("approved") {
        Event::ApprovalGranted { id }
    } else {
        call_end(id, CallOutcome::Rejected, chunk.json("reason"))
    });
    Ok(())
}

/// Keeps the server's id for the reply, and its metadata.
fn note_message(chunk: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
    let earlier = view.reply().and_then(|reply| fields_of(&reply.note).json("metadata"));
    let metadata = chunk.json("messageMetadata").map(|later| merge(earlier, later, MERGE_DEPTH));
    let fields = ObjectBuilder::new().with_json("id", chunk.json("messageId")).with_json("metadata", metadata);
    note(NoteTarget::Reply, fields, events);
}

fn merge(earlier: Option<Json>, later: Json, depth: usize) -> Json {
    if depth == 0 || !later.view().is_object() || earlier.is_none() {
        return later;
    }
    let known = fields_of(&earlier);
    let mut merged = ObjectBuilder::new().with_all(earlier.as_ref());
    for (key, value) in later.object().fields() {
        merged = merged.with_json(key, Some(merge(known.json(key), value.to_json(), depth - 1)));
    }
    merged.build()
}
