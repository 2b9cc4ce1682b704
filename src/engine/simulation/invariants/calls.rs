//! No side effect happens twice or without approval, and the user and the model are told the truth about each call.

use crate::{
    engine::{
        ChatState,
        simulation::{
            agent::IssuedCall,
            script::Tool,
            server::{Outcome, Prompt, Signal},
            view::{format_transcript, get_call_id},
            world::World,
        },
    },
    model::{ToolCall, ToolCallStatus},
};

impl World {
    /// Runs at the end of a schedule. Within one generation, a job may execute again only if the network never
    /// delivered the call that executed it before.
    pub fn check_side_effects(&self) {
        for (id, call) in self.agent.calls.iter().filter(|(id, _)| self.is_executed_again(id)) {
            assert!(
                !self.log.is_delivered(Signal::Start, id),
                "duplicate side effect: {} executed again, although the client had received its call {id}",
                call.job
            );
        }
    }

    /// Whether the call `id` and a later call for the same job and generation were both executed.
    pub(super) fn is_executed_again(&self, id: &str) -> bool {
        let call = &self.agent.calls[id];
        let is_repetition = |other: &IssuedCall| {
            other.execution_count > 0 && (&other.job, other.generation) == (&call.job, call.generation)
        };
        let mut later_calls = self.agent.calls.iter().filter(|(other_id, _)| other_id.as_str() > id);
        call.execution_count > 0 && later_calls.any(|(_, other)| is_repetition(other))
    }

    /// Whether a client that has received what the network delivered must assume that the call `id` may have executed.
    fn is_execution_possible(&self, id: &str) -> bool {
        let call = &self.agent.calls[id];
        if call.tool.runs_in_client() {
            call.execution_count > 0
        } else if self.log.is_delivered(Signal::ApprovalRequest, id) {
            self.log.get_call(id).posted_approval_count > 0
        } else {
            self.log.is_delivered(Signal::Start, id)
        }
    }

    /// Describes how it is false to report the call `id` with `outcome`, if it is.
    fn find_false_report(&self, id: &str, outcome: Outcome) -> Option<&'static str> {
        let has_executed = self.agent.calls[id].execution_count > 0;
        match outcome {
            Outcome::Completed => (!has_executed).then_some("never executed"),
            _ if self.log.is_delivered(Signal::Output, id) => Some("its output was delivered"),
            Outcome::Unknown => (!self.is_execution_possible(id)).then_some("cannot have executed"),
            _ if has_executed => Some("has executed"),
            Outcome::Rejected => (!self.log.get_call(id).was_rejected).then_some("the user never rejected it"),
            _ => None,
        }
    }

    pub(super) fn check_shown_calls(&self, state: &ChatState) {
        for call in state.messages.iter().flat_map(|message| message.calls()) {
            let id = get_call_id(call);
            let outcome = get_shown_outcome(call);
            let reason = outcome
                .map_or(Some("no tool fails, and the chat is idle"), |outcome| self.find_false_report(&id, outcome));
            if let Some(reason) = reason {
                let transcript = format_transcript(&state.messages);
                panic!("false status: {id} is shown as {:?} ({outcome:?}), but {reason}{transcript}", call.status);
            }
        }
    }

    pub(super) fn check_approval_request(&self, call: &ToolCall) {
        let id = get_call_id(call);
        let outcome = if call.may_have_run { Outcome::Unknown } else { Outcome::NotRun };
        if let Some(reason) = self.find_false_report(&id, outcome) {
            panic!("false approval request: {id} is shown as {outcome:?}, but {reason}");
        }
    }

    pub(super) fn check_prompt_calls(&mut self, prompt: &Prompt) {
        for call in &prompt.calls {
            let (id, outcome) = (&call.id, call.outcome);
            if outcome == Outcome::Approved {
                self.check_posted_approval(id);
            } else if let Some(reason) = self.find_false_report(id, outcome).filter(|_| !self.server().is_stateful()) {
                panic!("false prompt: {id} is sent to the model as {outcome:?}, but {reason}");
            }
            // Once an approval may have arrived, the client cannot know whether the server still awaits a response. Nor
            // can it after a branch switch and an error event, which is how AG-UI rejects an unknown interrupt.
            let is_pending = self.server().pending_approval_ids().contains(id)
                && self.log.is_delivered(Signal::ApprovalRequest, id)
                && !self.is_execution_possible(id)
                && !self.log.get_call(id).may_be_discarded;
            assert!(call.is_approval_response || !is_pending, "missing approval response: the server awaits {id}");
            self.log.get_call_mut(id).may_be_discarded &= !call.is_approval_response;
        }
    }

    fn check_posted_approval(&mut self, id: &str) {
        assert!(self.is_approved(id), "unapproved execution: an approval of {id} is posted");
        // A stateful server rejects a second approval, and a stateless one executes the call again.
        let is_stateful = self.server().is_stateful();
        let call = self.log.get_call_mut(id);
        let is_postable = std::mem::take(&mut call.is_approval_postable);
        assert!(
            is_stateful || is_postable || call.posted_approval_count == 0,
            "duplicate approval: {id} is approved again without the user"
        );
        call.posted_approval_count += 1;
    }

    pub fn check_client_execution(&self, id: &str) {
        let call = &self.agent.calls[id];
        assert!(
            matches!(call.tool, Tool::Client | Tool::Question) || self.is_approved(id),
            "unapproved execution: the client executes {id}"
        );
        assert!(call.execution_count == 0, "duplicate side effect: the client executes {id} again");
    }

    fn is_approved(&self, id: &str) -> bool {
        let always_approved_tools = &self.accounts[self.account_index].always_approved_tools;
        let tool = self.agent.calls[id].tool;
        self.log
            .get_call(id)
            .is_approved
            .unwrap_or(self.allowed_tool == Some(tool) || always_approved_tools.contains(&tool))
    }

    /// Runs on every notification to the host. A final status may change only after a fault or a Stop, when the client
    /// learns more, and `Completed` never does.
    pub fn check_reported_status(&mut self, call: &ToolCall) {
        if call.status.is_open() {
            return;
        }
        let id = get_call_id(call);
        let Some(previous) = self.log.get_call_mut(&id).reported_status.replace(call.status) else { return };
        let turn = &self.log.turns[self.agent.calls[&id].turn];
        let may_change =
            previous != ToolCallStatus::Completed && (turn.may_fail || turn.is_stopped || turn.may_be_deleted);
        assert!(
            may_change || previous == call.status,
            "two final statuses: {id} was {previous:?}, is {:?}",
            call.status
        );
    }
}

/// What the user concludes from the row of `call`. No simulated tool fails, so `Error` has no true reading.
pub(super) fn get_shown_outcome(call: &ToolCall) -> Option<Outcome> {
    match call.status {
        ToolCallStatus::Completed => Some(Outcome::Completed),
        ToolCallStatus::Aborted | ToolCallStatus::Rejected if call.may_have_run => Some(Outcome::Unknown),
        ToolCallStatus::Aborted => Some(Outcome::NotRun),
        ToolCallStatus::Rejected => Some(Outcome::Rejected),
        ToolCallStatus::Pending | ToolCallStatus::AwaitingApproval | ToolCallStatus::Error => None,
    }
}
