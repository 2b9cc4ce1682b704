//! The lifecycle of a tool call. `status`, `deferred` and `abort_cause` are the projection of one [`CallState`], and
//! only a [`Transition`] changes them.

use crate::model::{
    AbortCause, CallOutcome, Decision, Deferred, DeferredReason, IString, Json, ToolCall, ToolCallStatus, Verdict,
};

/// Where a ticket is `None`, the client requires the approval, not the server.
#[derive(Clone, Debug, PartialEq)]
enum CallState {
    /// The tool is running, or its arguments are still arriving.
    Running,
    /// The approval policy has not been applied yet.
    ApprovalRequested {
        ticket: Option<IString>,
    },
    AwaitingApproval {
        ticket: Option<IString>,
    },
    /// A client tool that has not started.
    WaitingForClient {
        ticket: Option<IString>,
    },
    /// A server tool that cannot start until the next request is sent.
    Queued {
        ticket: Option<IString>,
    },
    Completed,
    Failed,
    Rejected,
    Aborted(Option<AbortCause>),
}

/// A change of a call's state. One that does not apply to the current state is ignored.
#[derive(Clone, Debug)]
pub enum Transition {
    /// The server requires approval. An unacknowledged decision on the same `ticket` is kept: it may be in flight, and
    /// the request a replay.
    RequestApproval {
        ticket: IString,
    },
    /// The server no longer requires the approval that it requested.
    GrantApproval,
    /// The policy leaves the decision to the user.
    AwaitApproval,
    Decide {
        verdict: Verdict,
        reason: IString,
    },
    /// The server has not acknowledged the decision, so the user decides again.
    RepeatApproval {
        may_have_run: bool,
        may_have_been_rejected: bool,
    },
    /// The server failed before it used the approval. Aborts the call, and keeps the approval for a retry.
    HoldApproval,
    /// Reverts `HoldApproval`. The outcome of the first attempt stays unknown until a result arrives.
    ResendApproval,
    WaitForClient,
    Queue,
    Start,
    /// The client has settled the call.
    Complete {
        result: Json,
        structured_result: Option<Json>,
    },
    Fail {
        result: Option<Json>,
    },
    /// The server has settled the call. It may report the true outcome of a call that the client aborted.
    End {
        outcome: CallOutcome,
        result: Option<Json>,
        structured_result: Option<Json>,
    },
    /// An approval request from the server is withdrawn, and the next request says so.
    Abort(AbortCause),
    /// The call has run, so an approval that was withdrawn after it had been posted did reach the server.
    RestoreApproval,
    /// Reverts an abort by an interruption, because the run has continued on the server.
    Resume,
    SetMayHaveRun(bool),
}

impl CallState {
    fn read(call: &ToolCall) -> Self {
        let ticket = call.deferred.as_ref().and_then(|deferred| deferred.ticket.clone());
        match (call.status, call.waits_for()) {
            (ToolCallStatus::Pending, None) => Self::Running,
            (ToolCallStatus::Pending, Some(DeferredReason::Approval)) => Self::ApprovalRequested { ticket },
            (ToolCallStatus::Pending, Some(DeferredReason::External)) => Self::WaitingForClient { ticket },
            (ToolCallStatus::Pending, Some(DeferredReason::Queued)) => Self::Queued { ticket },
            (ToolCallStatus::AwaitingApproval, _) => Self::AwaitingApproval { ticket },
            (ToolCallStatus::Completed, _) => Self::Completed,
            (ToolCallStatus::Error, _) => Self::Failed,
            (ToolCallStatus::Rejected, _) => Self::Rejected,
            (ToolCallStatus::Aborted, _) => Self::Aborted(call.abort_cause),
        }
    }

    fn project(self, call: &mut ToolCall) {
        use DeferredReason::{Approval, External, Queued};
        let defer = |reason, ticket| Some(Deferred { reason, ticket });
        (call.status, call.deferred, call.abort_cause) = match self {
            Self::Running => (ToolCallStatus::Pending, None, None),
            Self::ApprovalRequested { ticket } => (ToolCallStatus::Pending, defer(Approval, ticket), None),
            Self::AwaitingApproval { ticket } => (ToolCallStatus::AwaitingApproval, defer(Approval, ticket), None),
            Self::WaitingForClient { ticket } => (ToolCallStatus::Pending, defer(External, ticket), None),
            Self::Queued { ticket } => (ToolCallStatus::Pending, defer(Queued, ticket), None),
            Self::Completed => (ToolCallStatus::Completed, None, None),
            Self::Failed => (ToolCallStatus::Error, None, None),
            Self::Rejected => (ToolCallStatus::Rejected, None, None),
            Self::Aborted(cause) => (ToolCallStatus::Aborted, None, cause),
        };
    }

    fn ticket(&self) -> Option<IString> {
        match self {
            Self::ApprovalRequested { ticket }
            | Self::AwaitingApproval { ticket }
            | Self::WaitingForClient { ticket }
            | Self::Queued { ticket } => ticket.clone(),
            Self::Running | Self::Completed | Self::Failed | Self::Rejected | Self::Aborted(_) => None,
        }
    }
}

impl Transition {
    pub(super) fn apply(self, call: &mut ToolCall) {
        let state = CallState::read(call);
        let next = if call.status.is_open() { self.leave_open(state, call) } else { self.leave_final(state, call) };
        next.project(call);
    }

    fn leave_open(self, state: CallState, call: &mut ToolCall) -> CallState {
        let ticket = state.ticket();
        match self {
            Self::RequestApproval { ticket } => {
                call.decision.take_if(|decision| !decision.is_owed || decision.ticket.as_ref() != Some(&ticket));
                match state {
                    CallState::AwaitingApproval { .. } => CallState::AwaitingApproval { ticket: Some(ticket) },
                    _ => CallState::ApprovalRequested { ticket: Some(ticket) },
                }
            }
            Self::GrantApproval if state != CallState::Running => {
                call.decision = Some(create_decision(Verdict::Approved, ticket));
                CallState::Running
            }
            Self::AwaitApproval => {
                (call.result, call.decision) = (None, None);
                CallState::AwaitingApproval { ticket }
            }
            Self::Decide { verdict, reason } => decide(call, verdict, &reason, ticket),
            Self::HoldApproval => CallState::Aborted(Some(AbortCause::Interrupted)),
            Self::WaitForClient => CallState::WaitingForClient { ticket: None },
            Self::Queue => CallState::Queued { ticket: None },
            Self::Start => CallState::Running,
            Self::Complete { result, structured_result } => {
                (call.result, call.structured_result) = (Some(result), structured_result);
                CallState::Completed
            }
            Self::Fail { result } => {
                call.result = result.or(call.result.take());
                CallState::Failed
            }
            Self::Abort(cause) => {
                let unacknowledged = call.decision.as_ref().filter(|it| it.is_owed).and_then(|it| it.ticket.clone());
                if let Some(ticket) = ticket.or(unacknowledged) {
                    call.decision = Some(create_decision(Verdict::Withdrawn, Some(ticket)));
                }
                CallState::Aborted(Some(cause))
            }
            other => other.leave_any(state, call),
        }
    }

    fn leave_final(self, state: CallState, call: &mut ToolCall) -> CallState {
        let is_withdrawn = call.decision.as_ref().is_some_and(|decision| decision.verdict == Verdict::Withdrawn);
        match (self, &state) {
            // Stop preceded the request, and the server waits for a response all the same.
            (Self::RequestApproval { ticket }, CallState::Aborted(_)) if call.decision.is_none() => {
                (call.decision, call.may_have_run) = (Some(create_decision(Verdict::Withdrawn, Some(ticket))), false);
                state
            }
            // The server reports the client's own decision back as a result.
            (Self::End { .. }, CallState::Rejected) => state,
            (Self::End { .. }, CallState::Aborted(_)) if is_withdrawn => state,
            (Self::RestoreApproval, CallState::Aborted(_)) if call.may_have_run => {
                call.decision.iter_mut().for_each(|decision| decision.verdict = Verdict::Approved);
                state
            }
            (Self::Resume, CallState::Aborted(Some(AbortCause::Interrupted))) => {
                let unanswered = call.decision.take_if(|decision| decision.is_owed && is_withdrawn);
                call.may_have_run &= unanswered.is_some();
                unanswered.map_or(CallState::Running, |it| CallState::ApprovalRequested { ticket: it.ticket })
            }
            (other, _) => other.leave_any(state, call),
        }
    }

    fn leave_any(self, state: CallState, call: &mut ToolCall) -> CallState {
        match self {
            Self::RepeatApproval { may_have_run, may_have_been_rejected } => {
                let Some(Decision { ticket, .. }) = call.decision.take() else { return state };
                call.result = None;
                call.may_have_run |= may_have_run;
                call.may_have_been_rejected |= may_have_been_rejected;
                CallState::AwaitingApproval { ticket }
            }
            Self::ResendApproval if call.has_unacknowledged_approval() => CallState::Running,
            Self::End { outcome, result, structured_result } => {
                call.result = result.or(call.result.take());
                call.structured_result = structured_result.or(call.structured_result.take());
                end(call, outcome)
            }
            Self::SetMayHaveRun(may_have_run) => {
                call.may_have_run = may_have_run;
                state
            }
            _ => state,
        }
    }
}

fn create_decision(verdict: Verdict, ticket: Option<IString>) -> Decision {
    Decision { verdict, is_owed: ticket.is_some(), is_uncertain: false, ticket }
}

fn decide(call: &mut ToolCall, verdict: Verdict, reason: &str, ticket: Option<IString>) -> CallState {
    let is_server_call = ticket.is_some();
    call.decision = Some(create_decision(verdict, ticket));
    if !verdict.is_approval() {
        call.result = Some(reason.trim()).filter(|reason| !reason.is_empty()).map(Json::of);
        CallState::Rejected
    } else if is_server_call {
        CallState::Queued { ticket: None }
    } else {
        CallState::WaitingForClient { ticket: None }
    }
}

fn end(call: &mut ToolCall, outcome: CallOutcome) -> CallState {
    // A late result makes the outcome known. A tool that the server cancelled had started.
    call.may_have_run &= outcome != CallOutcome::Completed && call.status != ToolCallStatus::Aborted;
    call.may_have_run |= outcome == CallOutcome::Aborted && call.input.is_some() && call.deferred.is_none();
    // The server reports a rejection as an error.
    let is_rejection = call.may_have_been_rejected && call.decision.is_none() && !call.may_have_run;
    match outcome {
        CallOutcome::Completed => CallState::Completed,
        CallOutcome::Error if !is_rejection => CallState::Failed,
        CallOutcome::Error | CallOutcome::Rejected => CallState::Rejected,
        CallOutcome::Aborted => CallState::Aborted(Some(AbortCause::Stopped)),
    }
}

#[cfg(test)]
mod tests {
    use super::{Transition::*, *};

    fn apply_all(transitions: impl IntoIterator<Item = Transition>) -> ToolCall {
        let mut call = ToolCall::new("1", "pay", Json::default());
        transitions.into_iter().for_each(|transition| transition.apply(&mut call));
        call
    }

    fn request_approval() -> Transition {
        RequestApproval { ticket: "t".into() }
    }

    fn decide(verdict: Verdict) -> Transition {
        Decide { verdict, reason: IString::default() }
    }

    fn end(outcome: CallOutcome) -> Transition {
        End { outcome, result: None, structured_result: None }
    }

    #[test]
    fn transitions_reach_the_expected_state() {
        let (ticket, interrupt) = (|| Some("t".into()), || Abort(AbortCause::Interrupted));
        let aborted = || CallState::Aborted(Some(AbortCause::Interrupted));
        let repeat = RepeatApproval { may_have_run: false, may_have_been_rejected: true };
        let cases = [
            (vec![request_approval(), AwaitApproval], CallState::AwaitingApproval { ticket: ticket() }),
            (vec![request_approval(), decide(Verdict::Approved)], CallState::Queued { ticket: None }),
            (vec![AwaitApproval, decide(Verdict::Approved)], CallState::WaitingForClient { ticket: None }),
            (vec![request_approval(), GrantApproval], CallState::Running),
            (vec![decide(Verdict::Rejected), end(CallOutcome::Completed)], CallState::Rejected),
            (vec![interrupt(), end(CallOutcome::Completed)], CallState::Completed),
            (vec![request_approval(), interrupt(), end(CallOutcome::Error)], aborted()),
            (vec![request_approval(), interrupt(), Resume], CallState::ApprovalRequested { ticket: ticket() }),
            (vec![request_approval(), decide(Verdict::Approved), HoldApproval, ResendApproval], CallState::Running),
            (vec![request_approval(), decide(Verdict::Rejected), repeat, end(CallOutcome::Error)], CallState::Rejected),
            (vec![end(CallOutcome::Completed), interrupt(), Start, AwaitApproval], CallState::Completed),
        ];
        for (transitions, expected) in cases {
            assert_eq!(CallState::read(&apply_all(transitions.clone())), expected, "after {transitions:?}");
        }
    }

    #[test]
    fn abort_withdraws_an_unacknowledged_approval() {
        let call = apply_all([request_approval(), decide(Verdict::Approved), Abort(AbortCause::Stopped)]);
        assert_eq!(call.decision, Some(create_decision(Verdict::Withdrawn, Some("t".into()))));
    }
}
