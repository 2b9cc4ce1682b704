//! Starts turns: by sending, retrying, regenerating or editing. A retry never drops a call that may have run. Regenerating
//! and editing move it into a branch.

use crate::{
    engine::{
        Engine, Outgoing, Phase,
        input_requests::parse_typed_answer,
        reporter::Retry,
        run::{Rewind, Run, RunKind},
        server_sync::{PendingSend, SendStep},
    },
    model::{ChatError, IString, InputResponse, Message, MessageStatus, Role, Shared},
    protocol::Intent,
};

impl Engine {
    /// Answers the open form with `outgoing` if that takes text, and queues `outgoing` otherwise.
    pub(in crate::engine) fn send(&mut self, outgoing: Outgoing) {
        let is_answer = outgoing.files.is_empty()
            && self.respond(|request| parse_typed_answer(request, &outgoing.text).map(InputResponse::Accept));
        if !is_answer && let Some(message) = outgoing.into_message(self.transcript.generate_id()) {
            self.enqueue(message.into());
        }
    }

    fn enqueue(&mut self, message: Shared<Message>) {
        self.outbox.push(message, self.phase.may_write());
        if self.phase.is_idle() {
            self.reporter.clear_error();
        }
    }

    /// Sends the next queued message if the chat is idle. After an error the queue waits for the user.
    pub(in crate::engine) fn send_next(&mut self) {
        if !self.phase.is_idle() {
            return;
        }
        if self.outbox.has_unacknowledged() {
            if self.outbox.restore_unacknowledged(&mut self.transcript, self.sync.retried_id()) {
                self.reporter.clear_error();
            } else if self.reporter.error().is_some() {
                self.reporter.set_retry(Retry::Send);
            } else {
                self.end_turn().fail_send_again();
            }
        }
        if self.endpoint.unscoped_stop_deadline().is_some() {
            return;
        }
        match self.sync.advance_resync(self.outbox.has_next(), self.reporter.retry().is_some()) {
            SendStep::Wait => return,
            SendStep::Resync => return self.mount(),
            SendStep::Send { clears_error: true } => self.reporter.clear_error(),
            SendStep::Send { clears_error: false } => {}
        }
        if !self.withdraw_approval_requests()
            && let Some(message) = self.outbox.pop_next()
        {
            self.transcript.edit_decisions().withdraw_held_approvals();
            self.transcript.push_message(message);
            self.transcript.retire_request_id();
            self.post_last_message();
        }
    }

    fn post_last_message(&mut self) {
        self.begin_turn();
        self.transcript.end_response();
        self.start_run(RunKind::Send, Intent::Send);
    }

    fn begin_turn(&mut self) {
        self.reporter.begin_turn(&mut self.transcript);
        self.agent.clear_suggestion();
        self.turn_count = 1;
    }

    pub(in crate::engine) fn retry(&mut self) {
        if self.is_stalled() {
            self.step_run(Run::abandon_stalled_connection);
        }
        let Some(retry) = self.reporter.retry().filter(|_| self.phase.is_idle()) else { return };
        let was_rejected = matches!(
            self.reporter.error(),
            Some(ChatError::Http { status: ..500, .. } | ChatError::Header { .. } | ChatError::HeadersFailed { .. })
        );
        self.reporter.clear_error();
        match retry {
            Retry::Mount => self.mount(),
            // Unless the server rejected it, the first attempt may have arrived.
            Retry::Send if self.endpoint.has_server_history() && !was_rejected || self.sync.needs_resync() => {
                self.sync.set_pending_send(
                    self.transcript.conversation().last_message().map(|it| PendingSend::Retry(it.id.clone())),
                );
                self.outbox.requeue_unacknowledged(&mut self.transcript);
                self.rejoin(false, false);
            }
            Retry::Send => {
                self.transcript.set_last_status(MessageStatus::Sending, false);
                self.post_last_message();
            }
            Retry::Reply => self.retry_reply(),
            Retry::Regenerate if self.can_regenerate() => self.request_reply_again(Rewind::Fork),
            Retry::Regenerate | Retry::Queue => {}
        }
    }

    /// Sends the failed message `id` again.
    pub(in crate::engine) fn resend(&mut self, id: &str) {
        let messages = &self.transcript.conversation().messages;
        let index = messages.iter().rposition(|message| message.id == id && message.status == MessageStatus::Failed);
        let Some((index, message)) = index.and_then(|index| Some((index, messages.get(index)?.clone()))) else {
            return;
        };
        if self.reporter.retry() == Some(Retry::Send) && index + 1 == messages.len() {
            self.retry();
        } else if self.phase.is_idle() {
            // A message with other versions stays, because they are reached through it.
            let id = match message.branch {
                Some(_) => self.transcript.generate_id(),
                None => self.transcript.remove_message(index).map_or_default(|removed| removed.id.clone()),
            };
            self.enqueue(copy_for_sending(&message, id));
        }
    }

    fn retry_reply(&mut self) {
        if self.endpoint.has_server_history() {
            if self.transcript.conversation().has_open_response() && self.resume_reply(false) {
                return;
            }
            // The server keeps the failed turn, so the message is sent again as a new one.
            let message = self.transcript.conversation().messages.iter().rfind(|it| it.role == Role::User).cloned();
            match message {
                Some(message) => self.outbox.push_front(copy_for_sending(&message, self.transcript.generate_id())),
                None if self.endpoint.capabilities().has_greeting => _ = self.start_run(RunKind::Greet, Intent::Greet),
                None => self.mount(),
            }
        } else if self.transcript.conversation().has_held_approvals() {
            self.begin_turn();
            self.transcript.reopen_held_approvals();
            self.continue_reply();
        } else {
            self.request_reply_again(Rewind::Truncate(self.transcript.view().count_finished_segments()));
        }
    }

    pub(in crate::engine) fn can_branch(&self) -> bool {
        self.endpoint.capabilities().can_regenerate && self.phase.is_idle()
    }

    pub(in crate::engine) fn can_regenerate(&self) -> bool {
        let mut roles = self.transcript.conversation().messages.iter().rev().map(|message| message.role);
        self.can_branch() && (roles.next(), roles.next()) == (Some(Role::Assistant), Some(Role::User))
    }

    pub(in crate::engine) fn regenerate(&mut self) {
        // If the request fails, Retry continues an interrupted reply. That request has another body.
        let is_retry_different = self.transcript.conversation().last_status() == Some(MessageStatus::Interrupted)
            && (self.transcript.view().count_finished_segments() > 0
                || self.transcript.conversation().has_held_approvals());
        self.transcript.retire_request_id();
        self.request_reply_again(Rewind::Fork);
        if is_retry_different {
            self.transcript.retire_request_id();
        }
    }

    /// Requests the part of the last reply that `rewind` removes.
    fn request_reply_again(&mut self, rewind: Rewind) {
        let Some(reply) = self.transcript.reply().cloned() else { return };
        let (segment_count, intent) = match rewind {
            Rewind::Truncate(segment_count @ 1..) => (segment_count, Intent::Continue),
            Rewind::Truncate(0) | Rewind::Fork => (0, Intent::Regenerate { reply: &reply }),
        };
        let conversation = self.transcript.conversation().preview_rewind(segment_count);
        self.begin_turn();
        if let Some(mut run) = Run::open(RunKind::Continue, intent, conversation, &mut self.split().1) {
            run.set_rewind(rewind);
            self.phase = Phase::Running(run.into());
        }
    }

    pub(in crate::engine) fn edit_message(&mut self, id: &str, outgoing: Outgoing) {
        let Some(index) = self.transcript.conversation().find_message(id) else { return };
        let state = self.state();
        let Some(original) = state.messages.get(index).filter(|message| state.can_edit(message)) else { return };
        let outgoing = Outgoing { payload: outgoing.payload.or_else(|| original.payload.clone()), ..outgoing };
        let Some(message) = outgoing.into_message(self.transcript.generate_id()) else { return };
        if state.can_branch {
            self.transcript.fork(index, message);
            self.transcript.retire_request_id();
            self.post_last_message();
        } else {
            // If the failed message did arrive, the resync before this one is sent adds it again.
            self.transcript.remove_message(index);
            self.outbox.push_front(message.into());
            self.reporter.clear_error();
        }
    }

    pub(in crate::engine) fn select_branch(&mut self, message_id: &str, index: usize) {
        if self.can_branch() && self.transcript.select_branch(message_id, index) {
            // The queued messages were written for the other path.
            self.outbox.pause();
            self.agent.clear_suggestion();
            self.reporter.clear_error();
            self.finalize_restored_state(None, false);
        }
    }
}

fn copy_for_sending(message: &Message, id: IString) -> Shared<Message> {
    Message { id, status: MessageStatus::Sending, branch: None, ..message.clone() }.into()
}
