//! Empties the conversation. Where the server has a request for that, nothing changes here until it has succeeded.

use crate::{
    engine::{ChatEvent, Engine, Phase, connection::Failure, server_sync::ServerSync},
    model::{Conversation, IString},
    protocol::Intent,
};

/// Deleting a channel can take a minute. After this long the request counts as failed.
pub const RESET_TIMEOUT_MS: u64 = 180_000;

impl Engine {
    pub(in crate::engine) fn reset(&mut self) {
        match &mut self.phase {
            Phase::Restoring { is_reset_requested, .. } => {
                *is_reset_requested = true;
                self.outbox.take_held();
                return;
            }
            Phase::ReadOnly | Phase::Resetting(_) => return,
            _ => self.reporter.clear_error(),
        }
        if let Some(request) = self.endpoint.send_request(Intent::Reset, &mut self.transcript, &mut self.effects) {
            self.outbox.hold_queue();
            self.phase = Phase::Resetting(request);
            return;
        }
        // A resumable server would keep running tools for a conversation that is gone.
        if let (Phase::Running(run), mut context) = self.split() {
            run.request_stop(false, &mut context);
            context.endpoint.drain_socket();
        }
        self.clear();
        if self.endpoint.is_duplex() {
            self.mount();
        }
    }

    pub(in crate::engine) fn finish_reset(&mut self, response: Result<String, Failure>) {
        self.phase = Phase::Idle;
        if let Err(failure) = response {
            self.outbox.release_held();
            if self.transcript.conversation().is_sending() || self.transcript.conversation().is_reply_open() {
                self.mount();
            }
            return self.reporter.show_error(&mut self.transcript, self.endpoint.describe_failure(&failure), None);
        }
        let queued_meanwhile = self.outbox.take_queue();
        self.outbox.take_held();
        self.clear();
        self.outbox.extend_queue(queued_meanwhile);
        self.greet();
    }

    /// Empties the conversation and the draft, and sends nothing.
    pub(in crate::engine) fn forget(&mut self) {
        self.outbox.take_held();
        self.outbox.set_draft(IString::default(), false);
        self.reporter.report_storage(&mut self.transcript, Ok(()));
        self.clear();
    }

    fn clear(&mut self) {
        let has_server_history = self.endpoint.has_server_history();
        // A server that has not deleted the conversation may remember it by its id.
        let needs_new_id = !has_server_history || self.endpoint.is_duplex();
        let thread = needs_new_id.then(|| self.transcript.generate_id());
        self.transcript.load(Conversation { thread, ..Conversation::default() });
        self.endpoint.close_socket();
        self.sync = ServerSync::new(has_server_history, false);
        self.outbox.clear();
        self.agent.clear_suggestion();
        self.reporter.begin_turn(&mut self.transcript);
        self.epoch += 1;
        self.seed_history();
        self.reporter.notify(&mut self.transcript, ChatEvent::Reset);
    }
}
