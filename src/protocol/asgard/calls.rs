//! Finds the row that an Asgard tool-call frame is about. A call has two ids, either may be missing or recur, and
//! after a consent the server may run a call again under two new ones.

use crate::{
    model::{
        CallOutcome, CallStart, DeferredReason, Event, IString, JsonObject, JsonRef, NoteTarget, ObjectBuilder, Shared,
        ToolCall, ToolCallStatus,
    },
    protocol::{
        ReplyView,
        events::{call_end, fields_of, note},
    },
    transcript::all_calls,
};

/// The note on a call that holds the run in which its consent was asked.
const ASKED_IN: &str = "askedIn";
/// The note on a call that is running again under new ids. It holds the `toolUseId` that the call had.
const TAKEN_OVER: &str = "takenOver";

pub struct Call {
    start: CallStart,
    pub is_complete: bool,
}

impl Call {
    pub fn read(fact: &JsonObject<'_>, is_complete: bool, trace_id: Option<IString>) -> Option<Self> {
        let (process_id, call_seq) = (fact.string("processId"), fact.count("callSeq"));
        let tool_use_id = fact.string("toolUseId");
        let id = key(&process_id, call_seq, &tool_use_id)?;
        let parent_tool_use_id = fact.string("parentToolUseId");
        let tool = describe(&fact.object("toolCall"));
        let start = CallStart { id, process_id, call_seq, tool_use_id, parent_tool_use_id, trace_id, ..tool };
        Some(Self { start, is_complete })
    }

    pub fn key(&self) -> &str {
        &self.start.id
    }

    /// Whether `known` has every id that this frame gives.
    fn is(&self, known: &ToolCall) -> bool {
        let start = &self.start;
        let has_use_id = known.tool_use_id.as_ref().is_some_and(|id| *id != known.id);
        (known.process_id == start.process_id && known.call_seq == start.call_seq)
            && (start.tool_use_id.is_none() || start.tool_use_id == known.tool_use_id || !has_use_id)
            && (start.process_id.is_some() || start.tool_use_id == known.tool_use_id)
    }

    /// Whether this frame tells of `known` again, and not of another call under the same ids.
    pub fn repeats(&self, known: &ToolCall) -> bool {
        self.is(known) && self.start.name.as_ref().is_none_or(|name| *name == known.name)
    }

    fn is_of_tool(&self, known: &ToolCall) -> bool {
        let toolset = self.start.toolset_name.as_deref().unwrap_or_default();
        self.start.name.as_ref() == Some(&known.name) && known.toolset_name == toolset
    }

    pub fn is_in(&self, view: ReplyView<'_>) -> bool {
        self.find(view).is_some()
    }

    pub fn report(self, fact: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
        let replaced = view.call(&self.start.id).and_then(|row| noted(row, TAKEN_OVER));
        if !self.is_complete && replaced.is_some() && replaced == self.start.tool_use_id {
            return;
        }
        let known = self.find(view);
        let repeated = known.is_none().then(|| self.find_repeated(view)).flatten();
        let mut start = self.start;
        let name = start.tool_use_id.clone().unwrap_or_else(|| start.id.clone());
        match known.or(repeated.as_ref()) {
            Some(row) => start.id = row.clone(),
            None => start.is_new = true,
        }
        if repeated.is_some() {
            start.tool_use_id = Some(name.clone());
        }
        events.push(start.into());
        if let Some(old_id) = repeated {
            note_call(&name, TAKEN_OVER, &old_id, events);
        }
        if self.is_complete {
            events.push(create_end(name, fact));
        }
    }

    /// Reports only the result of a call that belongs to an earlier reply.
    pub fn report_late_result(self, fact: &JsonObject<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) {
        let id = self.start.tool_use_id.unwrap_or(self.start.id);
        if self.is_complete && view.call(&id).is_none() {
            events.push(create_end(id, fact));
        }
    }

    /// The wire id of the row that this call already has.
    fn find<'a>(&self, view: ReplyView<'a>) -> Option<&'a IString> {
        // Across a consent only `toolUseId` is sure to stay.
        let by_use_id = self.start.tool_use_id.as_ref().and_then(|id| view.call(id));
        let by_use_id = by_use_id.filter(|known| known.status.is_open() || known.decision.is_some() || self.is(known));
        by_use_id.or_else(|| view.call(&self.start.id).filter(|known| self.is(known))).map(|known| known.wire_id())
    }

    /// The wire id of a row that waited through a consent for this tool to run, best one with these arguments.
    fn find_repeated(&self, view: ReplyView<'_>) -> Option<IString> {
        let waiting = view.held_calls().filter(|call| {
            // A question may have been answered elsewhere, but a start may as well be the next call to ask about.
            let may_run = self.is_complete || call.may_have_run || call.waits_for() != Some(DeferredReason::Approval);
            may_run && self.is_of_tool(call) && noted(call, TAKEN_OVER).is_none()
        });
        // Stop ends the rows of approved calls, and the server may have run them all the same.
        let segments = view.reply().into_iter().flat_map(|reply| reply.segments.iter().rev());
        let stopped =
            segments.map_while(|segment| segment.as_call().filter(|call| call.decision.is_some())).filter(|call| {
                call.status == ToolCallStatus::Aborted
                    && call.may_have_run
                    && self.is_of_tool(call)
                    && call.input == self.start.input
            });
        waiting.chain(stopped).min_by_key(|call| call.input != self.start.input).map(|call| call.wire_id().clone())
    }
}

fn create_end(id: IString, fact: &JsonObject<'_>) -> Event {
    let result = fact.get("toolCallResult");
    let has_error = result.and_then(|result| result.object().get("error")).is_some_and(JsonRef::is_truthy);
    Event::CallEnd {
        id,
        outcome: if fact.flag("isError") || has_error { CallOutcome::Error } else { CallOutcome::Completed },
        result: result.map(JsonRef::to_json),
        structured_result: fact.json("toolUseResultSidecar"),
    }
}

pub fn consent(fact: &JsonObject<'_>, asked_in: &str, is_rejoin: bool, view: ReplyView<'_>, events: &mut Vec<Event>) {
    for pending in fact.list("pendingCalls").into_iter().map(JsonRef::object) {
        let Some(id) = pending.string("toolCallId") else { continue };
        let described = describe(&pending);
        let known = view.call(&id).or_else(|| find_asked(&id, &described, view));
        if is_rejoin && known.is_some_and(|call| is_over(call) || noted(call, ASKED_IN).as_deref() == Some(asked_in)) {
            continue;
        }
        // A call that was denied may be asked about again; its row keeps the refusal.
        let row = known.filter(|call| is_unanswered(call)).map(|call| call.wire_id().clone());
        let (is_new, tool_use_id) = (row.is_none(), Some(id.clone()));
        events.push(CallStart { id: row.unwrap_or_else(|| id.clone()), is_new, tool_use_id, ..described }.into());
        note_call(&id, ASKED_IN, asked_in, events);
        events.push(Event::ApprovalRequest { id: id.clone(), ticket: id.clone(), reason: None });
        if pending.flag("alreadyAllowed") {
            events.push(Event::ApprovalGranted { id });
        }
    }
}

/// The row that a consent is about, when none has its id.
fn find_asked<'a>(id: &IString, described: &CallStart, view: ReplyView<'a>) -> Option<&'a Shared<ToolCall>> {
    let had_the_id = |call: &ToolCall| noted(call, TAKEN_OVER).as_ref() == Some(id);
    // Old servers start calls with no `toolUseId`.
    let is_unnamed = |call: &ToolCall| call.status.is_open() && *call.wire_id() == call.id;
    let is_alike = |call: &ToolCall| Some(&call.name) == described.name.as_ref() && call.input == described.input;
    all_calls(view.reply()?).into_iter().find(|call| had_the_id(call) || is_unnamed(call) && is_alike(call))
}

fn is_unanswered(call: &ToolCall) -> bool {
    call.status.is_open() || call.abort_cause.is_some() && call.decision.is_none()
}

/// Whether the call has run, so that a question about it can only be an old one.
fn is_over(call: &ToolCall) -> bool {
    matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Error)
}

/// Ends the calls whose questions the server no longer waits on.
pub fn drop_questions(view: ReplyView<'_>) -> impl Iterator<Item = Event> {
    let asked = view.open_calls().filter(|call| call.waits_for() == Some(DeferredReason::Approval));
    asked.map(|call| call_end(call.wire_id().clone(), CallOutcome::Aborted, None))
}

/// What names a call: its place in its process, or else the model's id for it.
pub fn key(process_id: &Option<IString>, call_seq: Option<u64>, tool_use_id: &Option<IString>) -> Option<IString> {
    match (process_id, call_seq) {
        (Some(process), Some(sequence)) => Some(format!("{process}-{sequence}").into()),
        _ => tool_use_id.clone(),
    }
}

fn describe(tool: &JsonObject<'_>) -> CallStart {
    CallStart {
        name: tool.string("toolName"),
        toolset_name: tool.string("toolsetName"),
        reason: tool.string("reason"),
        input: tool.json("parameter"),
        runs_on_server: true,
        ..CallStart::default()
    }
}

fn noted(call: &ToolCall, key: &str) -> Option<IString> {
    fields_of(&call.note).string(key)
}

fn note_call(id: &IString, key: &str, value: &str, events: &mut Vec<Event>) {
    note(NoteTarget::Call(id.clone()), ObjectBuilder::new().with(key, value), events);
}
