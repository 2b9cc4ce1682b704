//! Decides whether a call runs: by the host's policy, an earlier "Always approve", or the user's choice.

use super::question_tool;
use crate::{
    engine::{Choice, Question, Ruling, tools::ToolCatalog},
    model::{
        DeferredReason, IString, Json, PermissionKind, Shared, Timestamp, ToolCall, ToolCallStatus, ToolId, Verdict,
    },
    transcript::{CallKey, Transcript, Transition},
};

/// The user's response to an approval request.
#[derive(Clone)]
pub enum ApprovalResponse {
    Choice(Choice),
    /// "Always approve" for this command only.
    ApproveCommand,
    ApproveEdited(Json),
    /// The id of one of the server's own options.
    Permission(IString),
}

impl ApprovalResponse {
    pub fn is_valid_for(&self, question: &Question, tools: &ToolCatalog) -> bool {
        match self {
            Self::Choice(_) | Self::ApproveCommand => true,
            Self::ApproveEdited(input) => {
                let tool = tools.find(&question.call).filter(|_| tools.is_client_call(&question.call));
                question.can_edit
                    && tool.map_or_else(|| question.validate_input(input), |tool| tool.validate_input(input)).is_ok()
            }
            Self::Permission(id) => question.permissions().iter().any(|option| option.id == *id),
        }
    }
}

/// Records decisions in the transcript.
pub struct Approver<'a> {
    pub transcript: &'a mut Transcript,
    pub tools: &'a ToolCatalog,
    /// The system clock.
    pub now: Timestamp,
}

impl Approver<'_> {
    /// Rules on a call that the server requests approval for, or that the client is to run.
    pub fn apply_approval_policy(&mut self, key: &CallKey) {
        // The rejection of an earlier call may have settled it.
        let call = self.transcript.view().call_by_key(key).filter(|call| call.status == ToolCallStatus::Pending);
        let Some(call) = call.cloned() else { return };
        let needs_approval = call.waits_for() == Some(DeferredReason::Approval)
            || self.tools.find(&call).is_some_and(|tool| tool.needs_approval);
        let scope = self.transcript.conversation().always_approved.iter().find(|scope| scope.covers(&call));
        let standing_verdict = scope.map(get_scope_verdict);
        match self.tools.apply_policy(&call).unwrap_or(if needs_approval { Ruling::Ask } else { Ruling::Allow }) {
            Ruling::Deny(reason) => self.record_verdict(&call, Verdict::RejectedByPolicy, reason),
            // The server takes the answers as edited arguments, so approving without them answers nothing.
            _ if self.tools.is_question(&call) && self.tools.can_edit(&call) => {
                self.transcript.edit_reply().transition(key, Transition::AwaitApproval);
                question_tool::request_input(&call, self.transcript);
            }
            Ruling::Ask if let Some(verdict) = standing_verdict => self.approve(&call, verdict),
            Ruling::Ask => self.transcript.edit_reply().transition(key, Transition::AwaitApproval),
            Ruling::Allow if self.tools.is_client_call(&call) => {
                self.transcript.edit_reply().transition(key, Transition::WaitForClient);
            }
            Ruling::Allow => self.approve(&call, Verdict::Approved),
        }
    }

    pub(super) fn record_response(&mut self, call: &Shared<ToolCall>, response: ApprovalResponse) {
        match response {
            ApprovalResponse::Choice(Choice::Approve) => self.approve(call, Verdict::Approved),
            ApprovalResponse::Choice(Choice::Reject(reason)) => self.record_verdict(call, Verdict::Rejected, reason),
            ApprovalResponse::Choice(Choice::ApproveAlways) => self.approve_always(call, ToolId::of(call)),
            ApprovalResponse::ApproveCommand => self.approve_always(call, ToolId::of_command(call)),
            ApprovalResponse::ApproveEdited(input) => self.approve_edited(call, input),
            ApprovalResponse::Permission(id) => self.select_permission(call, id),
        }
    }

    fn approve(&mut self, call: &ToolCall, verdict: Verdict) {
        self.record_verdict(call, verdict, IString::default());
    }

    /// Another call that may have run keeps its own approval request, so that the user sees its warning.
    fn approve_always(&mut self, presented: &ToolCall, scope: ToolId) {
        let is_covered = |call: &ToolCall| {
            call.status == ToolCallStatus::AwaitingApproval
                && scope.covers(call)
                && (!call.may_have_run || call.id == presented.id)
        };
        for call in self.transcript.view().list_open_calls(&is_covered) {
            self.approve(&call, get_scope_verdict(&scope));
        }
        self.transcript.edit_decisions().approve_always(scope);
    }

    /// The policy has ruled only on the original arguments, and may deny the edited ones.
    fn approve_edited(&mut self, call: &ToolCall, input: Json) {
        let key = CallKey::of(call);
        self.transcript.edit_reply().edit_input(&key, input);
        match self.transcript.view().call_by_key(&key).and_then(|edited| self.tools.apply_policy(edited)) {
            Some(Ruling::Deny(reason)) => self.record_verdict(call, Verdict::RejectedByPolicy, reason),
            _ => self.approve(call, Verdict::Approved),
        }
    }

    fn select_permission(&mut self, call: &ToolCall, id: IString) {
        let option = call.approval_options.iter().flat_map(|options| &options.permissions).find(|it| it.id == id);
        let verdict = match option.map(|option| option.kind) {
            Some(PermissionKind::AllowOnce) => Verdict::Approved,
            Some(PermissionKind::AllowAlways) => Verdict::ApprovedAlways,
            Some(PermissionKind::RejectOnce | PermissionKind::RejectAlways) | None => Verdict::Rejected,
        };
        self.transcript.edit_reply().select_permission(&CallKey::of(call), id);
        self.record_verdict(call, verdict, IString::default());
    }

    fn record_verdict(&mut self, call: &ToolCall, verdict: Verdict, reason: IString) {
        // The model planned the rest of the step on a call that the client now rejects.
        let ends_step = !verdict.is_approval() && self.tools.is_client_call(call);
        let step = self.transcript.view().list_open_calls(&|other| ends_step && self.tools.is_client_call(other));
        self.transcript.edit_reply().set_start_time(&CallKey::of(call), self.now);
        self.transcript.edit_reply().transition(&CallKey::of(call), Transition::Decide { verdict, reason });
        for later in step.iter().skip_while(|other| other.id != call.id).skip(1) {
            let reject = Transition::Decide { verdict: Verdict::RejectedAfterRefusal, reason: IString::default() };
            self.transcript.edit_reply().transition(&CallKey::of(later), reject);
        }
    }
}

pub fn has_awaiting_approval(transcript: &Transcript) -> bool {
    transcript.view().open_calls().any(|call| call.status == ToolCallStatus::AwaitingApproval)
}

/// Reopens the approval requests whose decisions the server has not acknowledged. Returns whether there were any.
pub fn repeat_unacknowledged_approvals(
    transcript: &mut Transcript,
    may_have_arrived: bool,
    has_server_history: bool,
) -> bool {
    // Decisions are sent together, so while one is missing none has been lost.
    if has_awaiting_approval(transcript) {
        return false;
    }
    let mut is_repeated = false;
    for call in transcript.conversation().list_unacknowledged_calls() {
        let is_approval = call.has_unacknowledged_approval();
        if is_approval || call.decision.as_ref().is_some_and(|decision| decision.verdict == Verdict::Rejected) {
            let repeat = Transition::RepeatApproval {
                may_have_run: may_have_arrived && is_approval,
                may_have_been_rejected: may_have_arrived && has_server_history && !is_approval,
            };
            transcript.edit_decisions().revoke_always_approved(&call);
            transcript.edit_reply().transition(&CallKey::of(&call), repeat);
            is_repeated = true;
        }
    }
    is_repeated
}

/// A server takes `ApprovedAlways` to cover the whole tool, so an approval of one command is sent as a single one.
fn get_scope_verdict(scope: &ToolId) -> Verdict {
    if scope.arguments.is_some() { Verdict::Approved } else { Verdict::ApprovedAlways }
}
