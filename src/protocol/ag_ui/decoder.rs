//! Turns AG-UI's events into ours.

use super::{
    KEPT_FIELDS, PARENT_ID, RESULT_ID, SUBAGENT_ID,
    agents::{Agents, Chunked, Stream},
    calls, interrupts, snapshot,
    state::SharedState,
    subagent_answers::SubagentAnswers,
};
use crate::{
    model::{CallStart, Event, IString, JsonObject, NoteTarget, ObjectBuilder, TextKind, ToolCall},
    protocol::{
        Context, Decoder, Frame, Intent, ReplyView,
        events::{fields_of, note, server_error, text_end},
        mcp_apps,
        stateless::{
            Fragments, TextDeltas, arguments_event, find_last_text_index, is_done, list_tool_names, mark_server_calls,
            pick, read_frame, required,
        },
        usage::parse_usage,
    },
};

#[derive(Default)]
pub struct AgUiDecoder {
    state: SharedState,
    client_tools: Vec<IString>,
    agents: Agents,
    subagent_answers: SubagentAnswers,
    /// The open messages that are no part of the reply: those of subagents, and those in another role.
    hidden: Vec<IString>,
    /// The calls whose arguments are still streaming.
    arguments: Vec<(IString, Fragments)>,
    deltas: TextDeltas,
    /// The call of the latest `TOOL_CALL_RESULT`. An `mcp-apps` activity follows its result, and does not name the call.
    last_result_id: Option<IString>,
    /// A run has succeeded. One response may hold several, so it ends only at its close.
    has_finished: bool,
}

/// One event as it is being read.
struct Reading<'a> {
    event: &'a JsonObject<'a>,
    view: ReplyView<'a>,
    events: &'a mut Vec<Event>,
}

impl Decoder for AgUiDecoder {
    fn decode(&mut self, frame: &Frame<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String> {
        if is_done(frame) {
            let flushed = self.flush(view, events);
            self.close(view, events);
            return flushed;
        }
        let event = &read_frame(frame)?;
        let kind = event.text("type").unwrap_or_default();
        let agent = event.string(SUBAGENT_ID);
        let reading = &mut Reading { event, view, events };
        let (subject, phase) = kind.rsplit_once('_').unwrap_or((&kind, ""));
        let stream = match subject {
            "TEXT_MESSAGE" => Some(Stream::Text),
            "REASONING_MESSAGE" | "THINKING_TEXT_MESSAGE" => Some(Stream::Reasoning),
            "TOOL_CALL" if phase != "RESULT" => Some(Stream::Call),
            _ => None,
        };
        if let (Some(stream), "CHUNK") = (stream, phase) {
            return self.chunk(stream, agent, reading);
        }
        let is_aside = matches!(subject, "RAW" | "ACTIVITY" | "REASONING_ENCRYPTED") || kind == "SUBAGENT_STARTED";
        if !is_aside && let Some(open) = self.agents.close(&agent) {
            self.end(open.stream, open.id, reading);
        }
        let Some(stream) = stream else { return self.other(&kind, frame, reading) };
        // Thinking from before version 1.0 has no ids.
        let id = if subject.starts_with("THINKING") { IString::default() } else { required(event, id_key(stream))? };
        match phase {
            "START" => self.start(stream, id.clone(), reading),
            "CONTENT" | "ARGS" => self.append(stream, id.clone(), reading),
            "END" => self.end(stream, id.clone(), reading),
            _ => {}
        }
        keep_fields(stream, id, reading);
        Ok(())
    }

    fn flush(&mut self, _: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String> {
        self.state.flush(events)
    }

    fn close(&mut self, view: ReplyView<'_>, events: &mut Vec<Event>) {
        if std::mem::take(&mut self.has_finished) {
            // The request named the client's tools. Any other call is an error only if it leaves the user no answer.
            if find_last_text_index(view) >= Some(view.response_start()) {
                mark_server_calls(usize::MAX, &self.client_tools, view, events);
            }
            events.push(Event::Finish);
        }
    }
}

impl AgUiDecoder {
    pub fn new(intent: Intent<'_>, context: &Context<'_>) -> Self {
        Self { state: SharedState::new(intent, context), client_tools: list_tool_names(context), ..Self::default() }
    }

    fn other(&mut self, kind: &str, frame: &Frame<'_>, reading: &mut Reading<'_>) -> Result<(), String> {
        let (event, view, events) = (reading.event, reading.view, &mut *reading.events);
        match kind {
            "RUN_STARTED" => {
                self.has_finished = false;
                snapshot::add_input(&event.object("input"), &self.agents, view, events)?;
            }
            "RUN_FINISHED" | "RUN_ERROR" => {
                // No flush follows an event that ends the response.
                let flushed = self.flush(view, events);
                let reports = event.list("usage").into_iter().filter_map(|report| parse_usage(&report.object()));
                events.extend(reports.reduce(|total, report| total.merge(&report)).map(Event::Usage));
                match kind {
                    "RUN_ERROR" => events.push(server_error(event.string("message"), event.json("code"))),
                    _ => self.finish(reading),
                }
                return flushed;
            }
            "TOOL_CALL_RESULT" => {
                let id = required(event, "toolCallId")?;
                self.last_result_id = Some(id.clone());
                // A result for a call of an earlier reply answers an interrupt that a new message cancelled.
                if let Some(call) = view.call(&id) {
                    // It may overtake the end of the arguments.
                    self.end(Stream::Call, id, reading);
                    calls::read_result(call, reading.event.json("messageId"), reading.event, reading.events);
                }
            }
            "REASONING_ENCRYPTED_VALUE" => {
                calls::read_encrypted_value(event, view, events);
            }
            "MESSAGES_SNAPSHOT" => snapshot::apply(event, &self.agents, &mut self.subagent_answers, view, events)?,
            "SUBAGENT_STARTED" => self.agents.start(event, events)?,
            "SUBAGENT_FINISHED" | "SUBAGENT_ERROR" => self.agents.end(event, kind == "SUBAGENT_ERROR", events)?,
            "STATE_SNAPSHOT" => self.state.replace(event.json("snapshot").unwrap_or_default(), view, events),
            "STATE_DELTA" => self.state.patch(event.json("delta").unwrap_or_default(), view, events),
            "CUSTOM" => {
                events.push(Event::Data {
                    name: required(event, "name")?,
                    value: event.json("value").unwrap_or_default(),
                });
            }
            "ACTIVITY_SNAPSHOT" | "ACTIVITY_DELTA" => {
                if let Some(id) =
                    self.last_result_id.take_if(|_| event.text("activityType").as_deref() == Some("mcp-apps"))
                {
                    note(
                        NoteTarget::Call(id),
                        ObjectBuilder::new().with_json(mcp_apps::ACTIVITY, event.json("content")),
                        events,
                    );
                }
                events
                    .push(Event::Data { name: kind.to_owned().into(), value: frame.data.parse().unwrap_or_default() });
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads the shorthand in which one event starts a stream, adds to it, and ends the one before.
    fn chunk(&mut self, stream: Stream, agent: Option<IString>, reading: &mut Reading<'_>) -> Result<(), String> {
        let id = match self.agents.continued(stream, &agent, &reading.event.string(id_key(stream))) {
            Some(open) => open.id,
            None => {
                let id = required(reading.event, id_key(stream))?;
                if let Some(open) = self.agents.close(&agent) {
                    self.end(open.stream, open.id, reading);
                }
                self.start(stream, id.clone(), reading);
                self.agents.open(Chunked { agent, stream, id: id.clone() });
                id
            }
        };
        self.append(stream, id.clone(), reading);
        keep_fields(stream, id, reading);
        Ok(())
    }

    fn start(&mut self, stream: Stream, id: IString, Reading { event, view, events }: &mut Reading<'_>) {
        let agent = event.string(SUBAGENT_ID);
        if let Some(kind) = stream.text_kind() {
            let is_prompt = matches!(event.text("role").as_deref(), Some("user" | "system" | "developer"));
            if let Some(agent) = agent.clone().filter(|_| kind == TextKind::Text && !is_prompt) {
                self.subagent_answers.start_message(agent, id.clone());
            }
            if agent.is_some() || is_prompt {
                self.hidden.push(id)
            } else {
                events.push(Event::TextStart { kind, id })
            }
            return;
        }
        self.subagent_answers.supersede(agent.as_ref());
        // A known call is being told again, unless another message makes it: some models number their calls from one.
        let parent = event.string(PARENT_ID).unwrap_or_else(|| id.clone());
        let known = view.call(&id);
        let is_new = known.is_some_and(|call| {
            fields_of(&call.note).string(RESULT_ID).is_some()
                && fields_of(&call.note).string(PARENT_ID).as_ref() != Some(&parent)
        });
        let parent_tool_use_id = agent.map(|agent| self.agents.holder(&agent));
        let name = event.string("toolCallName");
        events.push(CallStart { id: id.clone(), is_new, name, parent_tool_use_id, ..CallStart::default() }.into());
        if is_new || known.is_none_or(|call| call.note.is_none()) {
            note(NoteTarget::Call(id.clone()), pick(event, &[SUBAGENT_ID]).with(PARENT_ID, &parent), events);
        }
        if self.arguments.iter().all(|(open, _)| *open != id) {
            self.arguments.push((id, Fragments::default()));
        }
    }

    fn append(&mut self, stream: Stream, id: IString, Reading { event, events, .. }: &mut Reading<'_>) {
        let piece = event.get("delta");
        match stream.text_kind() {
            Some(_) if event.get(SUBAGENT_ID).is_some() || self.hidden.contains(&id) => {
                self.subagent_answers.append(&id, piece);
            }
            Some(kind) => {
                let event = self.deltas.event(kind, id, piece);
                if matches!(&event, Some(Event::TextDelta { kind: TextKind::Text, delta, .. }) if !delta.trim().is_empty())
                {
                    self.subagent_answers.supersede(None);
                }
                events.extend(event);
            }
            None => {
                if let Some(((_, arguments), piece)) =
                    self.arguments.iter_mut().rfind(|(open, _)| *open == id).zip(piece)
                {
                    arguments.push(piece);
                }
            }
        }
    }

    fn end(&mut self, stream: Stream, id: IString, Reading { view, events, .. }: &mut Reading<'_>) {
        if let Some(kind) = stream.text_kind() {
            self.hidden.retain(|hidden| *hidden != id);
            events.push(text_end(kind, id));
        } else if let Some(at) = self.arguments.iter().rposition(|(open, _)| *open == id) {
            let (_, arguments) = self.arguments.swap_remove(at);
            // A call that is told again with no arguments keeps those that it had.
            // So does one that the user has edited, which a resumed run repeats with the model's arguments.
            let is_replaced =
                |call: &ToolCall| call.input.is_none() || !arguments.is_empty() && call.original_input.is_none();
            if view.call(&id).is_none_or(|call| is_replaced(call)) {
                events.push(arguments_event(id, &arguments.text()));
            }
        }
    }

    fn finish(&mut self, reading: &mut Reading<'_>) {
        for open in self.agents.close_all() {
            self.end(open.stream, open.id, reading);
        }
        interrupts::clear_migrated_ids(reading.view, reading.events);
        let outcome = reading.event.object("outcome");
        if outcome.text("type").as_deref() == Some("cancelled") {
            return reading.events.push(Event::Cancel);
        }
        while let Some((id, _)) = self.arguments.last() {
            self.end(Stream::Call, id.clone(), reading);
        }
        calls::read_outcome(&outcome, reading.view, reading.events);
        self.has_finished = outcome.list("interrupts").is_empty();
        if self.has_finished {
            self.subagent_answers.emit(reading.events);
        } else {
            reading.events.push(Event::Finish);
        }
    }
}

impl Stream {
    fn text_kind(self) -> Option<TextKind> {
        match self {
            Self::Text => Some(TextKind::Text),
            Self::Reasoning => Some(TextKind::Reasoning),
            Self::Call => None,
        }
    }
}

fn id_key(stream: Stream) -> &'static str {
    if stream == Stream::Call { "toolCallId" } else { "messageId" }
}

/// Keeps the fields that go back with a message or a call. The `metadata` of its events adds up.
fn keep_fields(stream: Stream, id: IString, Reading { event, view, events }: &mut Reading<'_>) {
    let mut kept = pick(event, KEPT_FIELDS);
    if let Some(later) = event.json("metadata") {
        let known = match stream.text_kind() {
            Some(kind) => view.text(kind, &id).map(|part| &part.note),
            None => view.call(&id).map(|call| &call.note),
        };
        let earlier = known.and_then(|note| fields_of(note).json("metadata"));
        kept = kept.with("metadata", &ObjectBuilder::new().with_all(earlier.as_ref()).with_all(Some(&later)).build());
    }
    let target = match stream.text_kind() {
        Some(kind) => NoteTarget::Text(kind, id),
        None => NoteTarget::Call(id),
    };
    note(target, kept, events);
}
