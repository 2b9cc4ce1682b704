//! Routes Stop, and withdraws the approval requests that a stopped reply leaves on the server.

use crate::{
    engine::{Activity, Engine, Incoming, Phase, reporter::Retry, run::RunKind, server_sync::PendingSend},
    model::{ChatError, MessageStatus},
    protocol::{ApprovalBlocks, Intent},
};

impl Engine {
    pub(in crate::engine) fn stop(&mut self) {
        use Activity::{AwaitingApproval, AwaitingInput, Reconnecting, Running};
        if matches!(self.activity(), Running | Reconnecting | AwaitingApproval | AwaitingInput) {
            self.outbox.pause();
            self.sync.cancel_next_send();
        }
        self.check_requests();
        match self.split() {
            (Phase::Paused(_), context) => {
                context.reporter.clear_error();
                self.stop_reply(true);
            }
            (Phase::Running(run), mut context) => {
                let should_withdraw = *run.kind() != RunKind::Withdraw;
                if run.stop(&mut context) {
                    self.stop_reply(should_withdraw);
                }
            }
            _ => {}
        }
    }

    pub(in crate::engine) fn receive_stop_response(&mut self, incoming: Incoming) {
        if let Some(failure) = self.endpoint.receive_stop_response(incoming)
            && let Phase::Running(run) = &mut self.phase
            && run.cancel_stop()
        {
            self.reporter.show_error(&mut self.transcript, self.endpoint.describe_failure(&failure), None);
        }
    }

    pub(super) fn stop_reply(&mut self, should_withdraw: bool) {
        self.end_turn().stop_reply();
        if should_withdraw {
            self.withdraw_approval_requests();
        }
    }

    /// Responds to the approval requests of a server that accepts no message until then. The response restarts the
    /// agent, so that run is stopped too. Returns whether there were any.
    pub(super) fn withdraw_approval_requests(&mut self) -> bool {
        let blocks_messages = self.endpoint.capabilities().unanswered_approval == ApprovalBlocks::NextMessage;
        if !blocks_messages || self.transcript.conversation().list_unacknowledged_calls().is_empty() {
            return false;
        }
        // The agent's output belongs to its reply, and not to a later message that failed.
        if self.transcript.conversation().last_status() == Some(MessageStatus::Failed) {
            self.outbox.requeue_unacknowledged(&mut self.transcript);
            self.sync.set_pending_send(Some(PendingSend::Next));
        }
        self.start_run(RunKind::Withdraw, Intent::Continue).is_some()
    }

    pub(super) fn fail_withdrawal(&mut self, error: ChatError, is_rejected: bool) {
        if is_rejected {
            // The server does not wait for these decisions after all.
            self.transcript.edit_decisions().acknowledge_all();
        } else if self.outbox.has_next() {
            self.sync.set_pending_send(None);
            self.reporter.show_error(&mut self.transcript, error, Some(Retry::Queue));
        }
    }
}
