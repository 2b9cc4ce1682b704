//! The events about tool calls and subagents.

use super::ReplyEditor;
use crate::{
    model::{
        AbortCause, CallOutcome, CallStart, IString, Json, MessageStatus, Segment, Shared, SubagentStatus, Timestamp,
        ToolCall, ToolCallStatus,
    },
    transcript::{
        CallKey, Transition,
        ids::WireCallId,
        reply::{MAX_DEPTH, Path, all_calls, call_at, call_at_mut, is_held},
    },
};

impl ReplyEditor<'_> {
    /// `is_replay` says that the current response is being replayed.
    pub(in crate::transcript) fn start_call(&mut self, start: CallStart, is_replay: bool) {
        let is_known = self
            .view()
            .call(&start.id)
            .is_some_and(|known| !start.is_new || is_replay && self.is_earlier_call(known, &start));
        if !is_known {
            self.add_call(&start.id, start.parent_tool_use_id.as_ref());
        }
        if let (Some(alias), Some((_, index))) = (&start.tool_use_id, self.reply_mut())
            && let Some(path) = index.by_wire_id.get(&start.id).cloned()
        {
            index.by_wire_id.insert(alias.clone(), path);
        }
        let is_unnamed = self.view().call(&start.id).is_some_and(|call| call.name.is_empty());
        let id = start.id.clone();
        self.edit_wire_call(WireCallId(&id), |call| {
            // A call that has ended is final, except for the placeholder of an unknown parent.
            if call.status.is_open() || is_unnamed {
                merge_start(call, start);
            }
        });
    }

    /// Whether `start` repeats a call of an earlier response, which must not be run a second time.
    fn is_earlier_call(&self, known: &ToolCall, start: &CallStart) -> bool {
        self.view().segment_index(known) < self.conversation.response_start
            && start.name.as_ref() == Some(&known.name)
            && (start.input.is_none() || start.input == known.input)
    }

    fn add_call(&mut self, id: &IString, parent: Option<&IString>) {
        let parent = parent.filter(|parent| *parent != id).and_then(|parent| self.ensure_parent(WireCallId(parent)));
        let started_at = self.state.now;
        let Some((reply, index)) = self.reply_mut() else { return };
        let call =
            ToolCall { id: index.make_unique(id), tool_use_id: Some(id.clone()), started_at, ..ToolCall::default() };
        let call = Shared::new(call);
        let path = match parent {
            Some(mut path) => {
                path.truncate(MAX_DEPTH);
                let Some(parent) = call_at_mut(reply, &path) else { return };
                let subagent = parent.subagent.get_or_insert_default();
                subagent.status = SubagentStatus::Running;
                subagent.summary = None;
                path.push(subagent.calls.len());
                subagent.calls.push(call.clone());
                path
            }
            None => {
                reply.segments.push(Segment::ToolCall(call.clone()));
                vec![reply.segments.len() - 1]
            }
        };
        index.add_call(&call, path);
    }

    /// Returns the path of the call `parent`, and adds a nameless placeholder if it is unknown. A replay lists the calls
    /// of a subagent before their parent, and a subagent of an earlier reply may be resumed in this one.
    fn ensure_parent(&mut self, parent: WireCallId<'_>) -> Option<Path> {
        if self.view().call(parent.0).is_none() {
            self.add_call(parent.0, None);
        }
        self.state.index()?.by_wire_id.get(parent.0).cloned()
    }

    pub(in crate::transcript) fn request_approval(
        &mut self,
        id: WireCallId<'_>,
        ticket: IString,
        reason: Option<IString>,
    ) {
        self.edit_open_call(id, |call| call.reason = call.reason.take().or(reason));
        self.edit_wire_call(id, |call| Transition::RequestApproval { ticket }.apply(call));
    }

    pub(in crate::transcript) fn end_call(&mut self, id: WireCallId<'_>, end: Transition) {
        let is_replay = self.state.now.is_none();
        self.edit_wire_call(id, |call| {
            end.apply(call);
            // A replay has no end event for a subagent.
            if let Some(subagent) = call.subagent.as_mut().filter(|_| is_replay) {
                subagent.status = infer_final_status(subagent.status, call.status);
            }
        });
    }

    pub(in crate::transcript) fn start_subagent(
        &mut self,
        parent: WireCallId<'_>,
        name: Option<IString>,
        description: Option<IString>,
    ) {
        self.ensure_parent(parent);
        self.edit_wire_call(parent, |call| {
            let subagent = call.subagent.get_or_insert_default();
            subagent.name = name.or(subagent.name.take());
            subagent.description = description.or(subagent.description.take());
            subagent.status = SubagentStatus::Running;
            subagent.summary = None;
        });
    }

    pub(in crate::transcript) fn end_subagent(
        &mut self,
        parent: WireCallId<'_>,
        status: SubagentStatus,
        summary: Option<IString>,
    ) {
        let children = self.view().call(parent.0).and_then(|call| Some(call.subagent.as_ref()?.calls.clone()));
        let cause = if status == SubagentStatus::Cancelled { AbortCause::Stopped } else { AbortCause::Interrupted };
        let is_running = |call: &&Shared<ToolCall>| call.status.is_open() && call.deferred.is_none();
        for child in children.unwrap_or_default().iter().filter(is_running) {
            self.transition(
                &CallKey::of(child),
                Transition::SetMayHaveRun(child.may_have_run || child.input.is_some()),
            );
            self.transition(&CallKey::of(child), Transition::Abort(cause));
        }
        self.edit_wire_call(parent, |call| {
            let subagent = call.subagent.get_or_insert_default();
            subagent.status = status;
            subagent.summary = summary;
        });
    }

    /// Reopens the calls that an interruption aborted, because the run has continued on the server.
    pub fn reopen_interrupted_calls(&mut self) {
        let Some(reply) = self.view().reply().cloned() else { return };
        for call in all_calls(&reply).into_iter().filter(|call| call.abort_cause == Some(AbortCause::Interrupted)) {
            self.transition(&CallKey::of(call), Transition::Resume);
        }
    }

    /// Ends every open call and running subagent, because the reply has ended with `status`.
    pub(in crate::transcript) fn settle_calls(&mut self, status: MessageStatus, cause: AbortCause) {
        let Some(reply) = self.view().reply().cloned() else { return };
        for call in all_calls(&reply) {
            let has_subagent = call.subagent.as_ref().is_some_and(|agent| agent.status == SubagentStatus::Running);
            if call.status.is_open() || has_subagent {
                self.edit_call(&CallKey::of(call), |call| settle(call, status, cause));
            }
        }
    }

    pub fn transition(&mut self, key: &CallKey, transition: Transition) {
        self.edit_call(key, |call| transition.apply(call));
    }

    /// Applies `transition` to each open call that matches `is_match`.
    pub fn transition_open_calls(&mut self, is_match: &dyn Fn(&ToolCall) -> bool, transition: &Transition) {
        for call in self.view().list_open_calls(is_match) {
            self.transition(&CallKey::of(&call), transition.clone());
        }
    }

    /// Restarts the duration of the call, which excludes the wait for a decision or for another tool.
    pub fn set_start_time(&mut self, key: &CallKey, now: Timestamp) {
        self.edit_call(key, |call| call.started_at = Some(now));
    }

    /// Replaces the arguments of the call with the user's.
    pub fn edit_input(&mut self, key: &CallKey, input: Json) {
        self.edit_call(key, |call| {
            let previous = call.input.replace(input);
            call.original_input = call.original_input.take().or(previous).filter(|it| Some(it) != call.input.as_ref());
        });
    }

    pub fn select_permission(&mut self, key: &CallKey, id: IString) {
        self.edit_call(key, |call| call.approval_options.get_or_insert_default().make_mut().selected_id = Some(id));
    }

    fn edit_call(&mut self, key: &CallKey, edit: impl FnOnce(&mut ToolCall)) {
        self.edit_at(self.state.index().and_then(|index| index.by_key.get(key)).cloned(), Box::new(edit));
    }

    pub(in crate::transcript) fn edit_wire_call(&mut self, id: WireCallId<'_>, edit: impl FnOnce(&mut ToolCall)) {
        self.edit_at(self.state.index().and_then(|index| index.by_wire_id.get(id.0)).cloned(), Box::new(edit));
    }

    pub(in crate::transcript) fn edit_open_call(&mut self, id: WireCallId<'_>, edit: impl FnOnce(&mut ToolCall)) {
        if self.view().call(id.0).is_some_and(|call| call.status.is_open()) {
            self.edit_wire_call(id, edit);
        }
    }

    /// Makes every change to a call, and updates its end time, the open list, its input request and `changed`.
    fn edit_at(&mut self, path: Option<Path>, edit: Box<dyn FnOnce(&mut ToolCall) + '_>) -> Option<()> {
        let (path, now) = (path?, self.state.now);
        let (reply, index) = self.reply_mut()?;
        let call = call_at_mut(reply, &path)?;
        let before = (call.status, call.input.is_some());
        edit(call);
        index.has_held_call |= is_held(call);
        let is_open = call.status.is_open();
        if is_open != before.0.is_open() {
            call.ended_at = now.filter(|_| !is_open && call.started_at.is_some());
            index.set_open(&path, is_open);
        }
        if before != (call.status, call.input.is_some()) {
            let call = call_at(reply, &path)?.clone();
            if !is_open {
                let requests = &mut self.conversation.input_requests;
                requests.retain(|request| request.call_id.as_ref() != Some(&call.id) || request.outlives(&call));
            }
            self.state.changed.push(call);
        }
        Some(())
    }
}

fn merge_start(call: &mut ToolCall, start: CallStart) {
    fn update<T>(field: &mut Option<T>, value: Option<T>) {
        *field = value.or(field.take());
    }
    if let Some(name) = start.name {
        call.name = name;
    }
    if let Some(toolset) = start.toolset_name {
        call.toolset_name = toolset;
    }
    if start.input.is_some() {
        call.malformed_input = None;
    }
    update(&mut call.reason, start.reason);
    update(&mut call.title, start.title);
    // A snapshot repeats the arguments that the user has replaced.
    update(&mut call.input, start.input.filter(|_| call.original_input.is_none()));
    update(&mut call.process_id, start.process_id);
    update(&mut call.call_seq, start.call_seq);
    update(&mut call.tool_use_id, start.tool_use_id);
    update(&mut call.parent_tool_use_id, start.parent_tool_use_id);
    update(&mut call.trace_id, start.trace_id);
    call.runs_on_server |= start.runs_on_server;
}

/// Ends a call, and its subagent, because their reply has ended with `status`.
fn settle(call: &mut ToolCall, status: MessageStatus, cause: AbortCause) {
    let is_placeholder = call.name.is_empty() && call.subagent.is_some();
    if is_placeholder && status == MessageStatus::Complete {
        Transition::End { outcome: CallOutcome::Completed, result: None, structured_result: None }.apply(call);
    } else {
        Transition::Abort(cause).apply(call);
    }
    if let Some(subagent) = &mut call.subagent {
        let ending = if status == MessageStatus::Complete { call.status } else { ToolCallStatus::Aborted };
        subagent.status = infer_final_status(subagent.status, ending);
    }
}

/// The status of a subagent that has reported no end, given the status of its `call`.
fn infer_final_status(status: SubagentStatus, call: ToolCallStatus) -> SubagentStatus {
    match (status, call) {
        (SubagentStatus::Running, ToolCallStatus::Completed) => SubagentStatus::Completed,
        (SubagentStatus::Running, ToolCallStatus::Error) => SubagentStatus::Failed,
        (SubagentStatus::Running, _) => SubagentStatus::Cancelled,
        _ => status,
    }
}
