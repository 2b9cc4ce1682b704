//! Reads Asgard frames. A rejoin may repeat anything, so nothing here counts on seeing a frame once.

use std::collections::HashSet;

use super::{calls, replay::Replay};
use crate::{
    model::{Conversation, Event, FilePart, IString, JsonObject, Rating, SubagentStatus, TextKind},
    protocol::{Decoder, Frame, ReplyView, events::server_error, usage::parse_usage},
};

#[derive(Default)]
pub struct AsgardDecoder {
    run_id: Option<IString>,
    cursors: Vec<DeltaCursor>,
    replay: Replay,
    is_rejoin: bool,
    usage_event_ids: HashSet<IString>,
    /// History may hold the ends of many runs, so in a rejoin only one that nothing follows ends the stream.
    ending: Option<Event>,
    /// The agent has written new text since its last approval request, so it no longer waits for a response.
    has_moved_on: bool,
    /// Only finished items have been received so far. Starts and deltas are never replayed.
    is_history: bool,
}

/// The position of this stream in the deltas of an incomplete text.
struct DeltaCursor {
    kind: TextKind,
    id: IString,
    next_index: u64,
    /// Bytes that were received before this stream began, and that it is repeating.
    repeating: usize,
}

impl AsgardDecoder {
    pub fn for_resume(conversation: &Conversation) -> Self {
        let mut decoder = Self::default();
        decoder.prepare_resume(conversation);
        Self { is_history: true, ..decoder }
    }

    fn end(&mut self, ending: Event, events: &mut Vec<Event>) {
        match self.ending {
            _ if !self.is_rejoin => events.push(ending),
            // A made-up `run.done` may follow the real `run.error`.
            Some(Event::Fail(_)) => {}
            _ => self.ending = Some(ending),
        }
    }

    /// Starts and deltas are no part of history, so one that repeats nothing is from the run of the moment.
    fn go_live(&mut self) {
        self.is_history = false;
        self.replay.arrive();
    }

    fn user_message(&mut self, fact: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
        let text = fact.text("text").unwrap_or_default().into_owned();
        let files = attachments(fact);
        // The greeting and the answers to a consent are turns with nothing in them.
        if text.trim().is_empty() && files.is_empty() {
            return;
        }
        self.replay.arrive();
        let ours = fact.string("customMessageId").or_else(|| self.replay.recognise(text.trim(), view));
        let id = ours.or_else(|| fact.string("messageId")).unwrap_or_default();
        events.push(Event::UserMessage { id, text, files });
    }

    fn call(&mut self, call: calls::Call, fact: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
        if !call.is_in(view) && self.replay.repeats_call(&call) {
            if self.replay.has_unknown_outcome(&call) {
                call.report_late_result(fact, view, events);
            }
            return;
        }
        if !call.is_complete {
            self.go_live();
        }
        call.report(fact, view, events);
    }

    fn text(
        &mut self,
        message: &JsonObject<'_>,
        id: IString,
        kind: TextKind,
        phase: Phase,
        view: ReplyView<'_>,
    ) -> Option<Event> {
        if message.string("parentToolUseId").is_some() {
            return None;
        }
        let text = message.text("text");
        let known = view.text(kind, &id);
        let whole = text.as_deref().filter(|_| phase == Phase::Complete);
        let goes_on = known.is_some_and(|part| whole.is_none_or(|whole| whole.starts_with(&*part.content.read())));
        if !goes_on && self.replay.repeats_text(&id, whole) {
            return None;
        }
        if matches!(phase, Phase::Start | Phase::Delta) {
            self.go_live();
        }
        self.has_moved_on |= known.is_none();
        let template = message.json("template");
        match phase {
            Phase::Complete => {
                self.cursors.retain(|cursor| !cursor.is(kind, &id));
                Some(Event::TextEnd { kind, id, whole: text.map(Into::into), template })
            }
            // A canvas's text is its markup, and one with no template was withdrawn.
            Phase::Canvas => template.is_some().then_some(Event::TextEnd { kind, id, whole: None, template }),
            _ if known.is_some_and(|part| !part.is_streaming) => None,
            Phase::Start if known.is_some() => None,
            Phase::Start => {
                let delta = text.filter(|_| kind == TextKind::Reasoning).unwrap_or_default().into();
                Some(Event::TextDelta { kind, id, delta })
            }
            Phase::Delta => {
                let index = message.count("idx");
                let at = self.cursors.iter().rposition(|cursor| cursor.is(kind, &id)).unwrap_or_else(|| {
                    let repeated = known.filter(|_| self.is_rejoin && index == Some(0));
                    let repeating = repeated.map_or(0, |part| part.content.len());
                    self.cursors.push(DeltaCursor { kind, id: id.clone(), next_index: 0, repeating });
                    self.cursors.len() - 1
                });
                self.cursors[at].strip_repeated(index, &text?).map(|delta| Event::TextDelta {
                    kind,
                    id,
                    delta: delta.into(),
                })
            }
        }
    }
}

impl DeltaCursor {
    fn is(&self, kind: TextKind, id: &IString) -> bool {
        self.kind == kind && self.id == *id
    }

    /// The part of `delta` that has not been received before.
    fn strip_repeated<'a>(&mut self, index: Option<u64>, delta: &'a str) -> Option<&'a str> {
        if let Some(index) = index {
            if index < self.next_index {
                return None;
            }
            self.next_index = index.saturating_add(1);
        }
        let repeated = self.repeating.min(delta.len());
        self.repeating -= repeated;
        delta.get(repeated..)
    }
}

impl Decoder for AsgardDecoder {
    fn decode(&mut self, frame: &Frame<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String> {
        let envelope = JsonObject::parse(frame.data).map_err(|error| error.to_string())?;
        let event_type = envelope.text("eventType").ok_or("Asgard event is missing the field `eventType`")?;
        let Some(name) = event_type.strip_prefix("asgard.") else { return Ok(()) };
        let facts = envelope.object("fact");
        let missing = |field: &str| format!("{event_type} is missing the field `{field}`");
        // History holds the ids of runs that are over.
        if self.run_id.is_none() || self.is_history || name == "run.init" {
            self.run_id = envelope.string("requestId").or(self.run_id.take());
        }
        if begins_more(name) {
            self.ending = None;
        }

        match name {
            "run.done" => self.end(Event::Finish, events),
            "run.error" => self.end(failure(&facts.object("runError").object("error")), events),
            "message.user" => self.user_message(&facts.object("messageUser"), view, events),
            "message.feedback" => events.extend(rated(&facts.object("messageFeedback"))),
            "tool_call.start" | "tool_call.complete" => {
                let is_complete = name == "tool_call.complete";
                let fact = facts.object(if is_complete { "toolCallComplete" } else { "toolCallStart" });
                let trace_id = frame.trace_id.or(self.run_id.as_ref()).cloned();
                let call = calls::Call::read(&fact, is_complete, trace_id).ok_or_else(|| missing("toolUseId"))?;
                self.call(call, &fact, view, events);
            }
            "tool_call.consent" => {
                self.has_moved_on = false;
                let asked_in = envelope.string("requestId").unwrap_or_default();
                calls::consent(&facts.object("toolCallConsent"), &asked_in, self.is_rejoin, view, events);
            }
            "completion_model.usage" => {
                // A resumed stream repeats the transient events that share its cursor.
                let is_repeated = envelope.string("eventId").is_some_and(|id| !self.usage_event_ids.insert(id));
                let usage = parse_usage(&facts.object("completionModelUsage"));
                events.extend(usage.filter(|_| !is_repeated && !self.is_history).map(Event::Usage));
            }
            "subagent.start" => events.extend(subagent_start(&facts.object("subagentStart"))),
            "subagent.complete" => events.extend(subagent_end(&facts.object("subagentComplete"))),
            "channel.title.update" => events.push(Event::Title(facts.object("channelTitleUpdate").string("title"))),
            "prompt_suggestion" => {
                events.extend(facts.object("promptSuggestion").string("suggestion").map(Event::Suggestion));
            }
            _ => {
                if let Some((key, kind, phase)) = text_event(name) {
                    let message = facts.object(key).object("message");
                    let id = message.string("messageId").ok_or_else(|| missing("messageId"))?;
                    events.extend(self.text(&message, id, kind, phase, view));
                }
            }
        }
        Ok(())
    }

    fn close(&mut self, view: ReplyView<'_>, events: &mut Vec<Event>) {
        if self.has_moved_on && self.may_end() {
            events.extend(calls::drop_questions(view));
        }
        events.extend(self.ending.take());
    }

    fn prepare_resume(&mut self, conversation: &Conversation) -> bool {
        self.replay = Replay::of(conversation);
        self.is_rejoin = true;
        self.ending = None;
        true
    }

    fn may_end(&self) -> bool {
        self.ending.is_some()
    }

    fn is_live(&self) -> bool {
        !self.is_history
    }

    fn run_id(&self) -> Option<&IString> {
        self.run_id.as_ref()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Start,
    Delta,
    Complete,
    Canvas,
}

/// Whether an event that follows a terminal shows that it was not the last.
fn begins_more(name: &str) -> bool {
    let is_content = name == "run.init" || name.starts_with("message.") || name.starts_with("tool_call.");
    is_content && !matches!(name, "message.feedback" | "tool_call.consent")
}

/// The fact key of an event about text, and what it does.
fn text_event(name: &str) -> Option<(&'static str, TextKind, Phase)> {
    Some(match name {
        "message.delta" => ("messageDelta", TextKind::Text, Phase::Delta),
        "message.start" => ("messageStart", TextKind::Text, Phase::Start),
        "message.complete" => ("messageComplete", TextKind::Text, Phase::Complete),
        "message.thinking.delta" => ("messageThinkingDelta", TextKind::Reasoning, Phase::Delta),
        "message.thinking.start" => ("messageThinkingStart", TextKind::Reasoning, Phase::Start),
        "message.thinking.complete" => ("messageThinkingComplete", TextKind::Reasoning, Phase::Complete),
        "message.canvas.complete" => ("messageCanvasComplete", TextKind::Text, Phase::Canvas),
        _ => return None,
    })
}

fn failure(error: &JsonObject<'_>) -> Event {
    server_error(error.string("message").or_else(|| error.string("inner")), error.json("code"))
}

/// Old rows list only the ids of their blobs.
fn attachments(message: &JsonObject<'_>) -> Vec<FilePart> {
    let described = message.list("blobs");
    if described.is_empty() {
        let ids = message.list("blobIds").into_iter().filter_map(|id| id.text());
        return ids.map(|id| FilePart { blob_id: Some(id.into_owned().into()), ..FilePart::default() }).collect();
    }
    let files = described.into_iter().map(|blob| blob.object()).map(|blob| FilePart {
        name: blob.string("fileName"),
        media_type: blob.string("mime").unwrap_or_default(),
        size: blob.count("size"),
        url: None,
        blob_id: blob.string("blobId"),
    });
    files.collect()
}

fn rated(fact: &JsonObject<'_>) -> Option<Event> {
    let rating = match &*fact.text("verdict")? {
        "GOOD" => Rating::Good,
        "BAD" => Rating::Bad,
        _ => return None,
    };
    Some(Event::Rated { id: fact.string("targetMessageId")?, rating })
}

fn subagent_start(fact: &JsonObject<'_>) -> Option<Event> {
    let parent = fact.string("parentToolUseId")?;
    Some(Event::SubagentStart { parent, name: fact.string("subagentType"), description: fact.string("description") })
}

fn subagent_end(fact: &JsonObject<'_>) -> Option<Event> {
    let status = match fact.text("status").as_deref() {
        Some("failed") => SubagentStatus::Failed,
        Some("cancelled") => SubagentStatus::Cancelled,
        _ => SubagentStatus::Completed,
    };
    Some(Event::SubagentEnd { parent: fact.string("parentToolUseId")?, status, summary: fact.string("summary") })
}
