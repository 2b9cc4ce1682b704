//! Routes what settles a reply's open calls and requests: the policy, the user's responses and client tools.

use crate::{
    engine::{
        Engine, Phase, Question,
        completion::Next,
        input_requests::{ApprovalResponse, Approver, OpenRequest, PendingDecision, find_first_expiry},
        run::{Run, RunKind},
        tools::{ToolFailure, ToolRunner, ToolStep},
    },
    model::{AbortCause, DeferredReason, InputRequest, InputResponse, MessageStatus, ToolCall, ToolCallStatus},
    protocol::Intent,
    transcript::{CallKey, Transcript, Transition},
};

impl Engine {
    pub(super) fn proceed(&mut self, next: Next) {
        match next {
            Next::Idle => {}
            Next::Pause => self.pause(false),
            Next::ResumeDeferred => self.resume_deferred(),
        }
    }

    /// A response has finished. Ends the reply, unless it has left work for the client or the user.
    pub(super) fn pause(&mut self, is_history: bool) {
        let (limit, now) = (self.endpoint.config().max_turns, self.effects.time().unix_ms);
        let turn_limit = (self.turn_count >= limit && !self.endpoint.has_server_history()).then_some(limit);
        match ToolRunner::prepare(&mut self.transcript, self.endpoint.tools(), turn_limit) {
            Ok(None) => self.end_turn().end_reply(MessageStatus::Complete, AbortCause::Interrupted, is_history),
            Err(ToolFailure { error, cause }) => self.end_turn().interrupt(error, cause),
            Ok(Some(undecided)) => {
                // A request that has expired on arrival shows only that this device's clock is fast.
                self.requests.begin_batch(find_first_expiry(&self.transcript, &self.endpoint).filter(|it| *it > now));
                let mut approver = Approver { transcript: &mut self.transcript, tools: self.endpoint.tools(), now };
                undecided.iter().for_each(|key| approver.apply_approval_policy(key));
                self.phase = Phase::Paused(ToolRunner::default());
                self.advance_pause(|_, _| Ok(()));
            }
        }
    }

    /// Continues a reply that was stored or seeded while it waited.
    pub(in crate::engine) fn resume_deferred(&mut self) {
        if !self.phase.is_idle() || !self.transcript.view().has_deferred() {
            return;
        }
        ToolRunner::abort_orphaned_calls(&mut self.transcript, self.endpoint.tools());
        match find_first_expiry(&self.transcript, &self.endpoint) {
            Some(expiry) if expiry <= self.effects.time().unix_ms => self.end_turn().expire_requests(),
            _ => self.pause(false),
        }
    }

    /// Calls `step` on the tool runner. Then starts the next tools, or the next response if everything is settled.
    pub(in crate::engine) fn advance_pause(
        &mut self,
        step: impl FnOnce(&mut ToolRunner, &mut Transcript) -> Result<(), ToolFailure>,
    ) {
        let Phase::Paused(runner) = &mut self.phase else { return };
        let step = step(runner, &mut self.transcript).and_then(|()| {
            if let Some(event) = self.requests.present_next(&self.transcript) {
                self.reporter.notify(&mut self.transcript, event);
            }
            runner.advance(&mut self.transcript, self.endpoint.tools(), &mut self.effects)
        });
        match step {
            Ok(ToolStep::Wait) => {}
            Ok(ToolStep::Done) => {
                self.turn_count += 1;
                self.continue_reply();
            }
            Err(ToolFailure { error, cause }) => self.end_turn().interrupt(error, cause),
        }
    }

    /// Applies the policy to new approval requests inside an open turn, and sends every response at once.
    pub(in crate::engine) fn advance_open_turn(&mut self) {
        let (Phase::Running(run), mut context) = self.split() else { return };
        if !run.accepts_responses(context.endpoint) {
            return;
        }
        let is_new = |call: &ToolCall| {
            call.status == ToolCallStatus::Pending && call.waits_for() == Some(DeferredReason::Approval)
        };
        let undecided: Vec<_> =
            context.transcript.view().held_calls().filter(|it| is_new(it)).map(|it| CallKey::of(it)).collect();
        let now = context.effects.time().unix_ms;
        let mut approver = Approver { transcript: context.transcript, tools: context.endpoint.tools(), now };
        undecided.iter().for_each(|key| approver.apply_approval_policy(key));
        // Looking for responses scans the reply, which every event of a stream must not do.
        if !undecided.is_empty() {
            run.send_responses(&mut context);
        }
        if let Some(event) = self.requests.present_next(&self.transcript) {
            self.reporter.notify(&mut self.transcript, event);
        }
    }

    pub(in crate::engine) fn open_request(&self) -> Option<OpenRequest> {
        let accepts_responses = match &self.phase {
            Phase::Paused(_) => true,
            Phase::Running(run) => run.accepts_responses(&self.endpoint),
            _ => false,
        };
        accepts_responses.then(|| self.requests.find_open(&self.transcript, self.endpoint.tools()))?
    }

    /// Records `response` if the open approval request `is_expected`, so that a second click cannot decide the next.
    pub(in crate::engine) fn decide(
        &mut self,
        is_expected: impl FnOnce(&Question) -> bool,
        response: ApprovalResponse,
    ) {
        let Some(OpenRequest::Approval(question)) = self.open_request() else { return };
        if !is_expected(&question) || !response.is_valid_for(&question, self.endpoint.tools()) {
            return;
        }
        self.reporter.clear_error();
        if let Some(check) = self.check_requests() {
            return check.set_pending_decision(PendingDecision { call: CallKey::of(&question.call), response });
        }
        let now = self.effects.time().unix_ms;
        let approver = Approver { transcript: &mut self.transcript, tools: self.endpoint.tools(), now };
        if let Some(event) = self.requests.decide(&question.call, response, approver) {
            self.reporter.notify(&mut self.transcript, event);
        }
        self.continue_after_response();
    }

    /// Records what `get_response` returns for the open input request. Returns whether there was a response.
    pub(in crate::engine) fn respond(
        &mut self,
        get_response: impl FnOnce(&InputRequest) -> Option<InputResponse>,
    ) -> bool {
        let Some(OpenRequest::Input(request)) = self.open_request() else { return false };
        let Some(response) = get_response(&request) else { return false };
        self.reporter.clear_error();
        let now = self.effects.time().unix_ms;
        let approver = Approver { transcript: &mut self.transcript, tools: self.endpoint.tools(), now };
        self.requests.respond(&request, response, approver);
        self.continue_after_response();
        true
    }

    fn continue_after_response(&mut self) {
        self.turn_count = 0;
        match self.split() {
            (Phase::Running(run), mut context) => run.send_responses(&mut context),
            _ => self.advance_pause(|_, _| Ok(())),
        }
    }

    /// Starts a resync during a pause if the server may have received the decisions already, and so may have moved on.
    pub(super) fn check_requests(&mut self) -> Option<&mut Run> {
        if !matches!(self.phase, Phase::Paused(_)) || !self.sync.needs_resync() {
            return None;
        }
        self.transcript.begin_response();
        self.start_run(RunKind::Check(self.endpoint.network_error()), Intent::Resume)
    }

    /// Requests the next response of the reply, with the decisions, inputs and tool results that it waited for.
    pub(super) fn continue_reply(&mut self) {
        self.transcript.edit_reply().transition_open_calls(&ToolCall::is_owed, &Transition::Start);
        self.transcript.show_input_responses();
        self.transcript.retire_request_id();
        self.transcript.begin_response();
        self.start_run(RunKind::Continue, Intent::Continue);
    }
}
