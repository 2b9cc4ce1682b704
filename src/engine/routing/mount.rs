//! Starts a conversation from storage, from the server or from the host's history. Mounting never deletes anything.

use crate::{
    engine::{
        Engine, Phase,
        completion::get_stored_error,
        connection::Failure,
        run::{HistoryReplay, RunKind},
        server_sync::ServerSync,
    },
    model::{ChatError, Conversation, Event, MessageStatus},
    protocol::Intent,
};

impl Engine {
    pub(in crate::engine) fn restore(&mut self, stored: Option<Conversation>, is_read_only: bool) {
        let previous = std::mem::replace(&mut self.phase, Phase::ReadOnly);
        // Storage that fails later, as on the way back from another page, removes nothing from the screen. But a
        // read-only tab shows another tab's conversation, whose queue and decisions it must not send too.
        let mut conversation = stored.or_else(|| previous.may_write().then(|| self.conversation())).unwrap_or_default();
        self.saved = conversation.clone();
        // Another tab wrote at the same instant, so this message was neither stored nor posted.
        let unsaved = self.transcript.conversation().last_message().filter(|last| {
            previous.may_write()
                && self.transcript.conversation().is_sending()
                && conversation.messages.iter().all(|it| it.id != last.id)
        });
        if matches!(previous, Phase::Restoring { .. }) && !is_read_only {
            self.outbox.prepend_stored_draft(&conversation.draft);
        }
        self.outbox.load(&mut conversation, unsaved.map(|message| &**message), is_read_only);
        self.sync = ServerSync::new(self.endpoint.has_server_history(), conversation.is_at_oversized);
        self.transcript.load(conversation);
        self.endpoint.close_socket();
        self.reporter.clear_error();
        self.reporter.report_tool_support(&mut self.transcript, self.endpoint.tools().has_unsupported_tools());
        if matches!(previous, Phase::Restoring { .. }) {
            self.reporter.report_unsupported_options(&self.endpoint.config().list_unsupported_options(), &[]);
        }
        if is_read_only {
            return;
        }
        let held = self.outbox.take_held();
        self.phase = Phase::Idle;
        if matches!(previous, Phase::Restoring { is_reset_requested: true, .. }) {
            self.reset();
        } else if self.sync.is_at_oversized_frame() {
            let is_interrupted = self.transcript.conversation().last_status() == Some(MessageStatus::Interrupted);
            self.finalize_restored_state(is_interrupted.then_some(ChatError::FrameTooLarge), false);
        } else {
            self.mount();
        }
        self.outbox.extend_queue(held);
    }

    /// Brings the conversation up to date with the server, as far as the protocol can.
    pub(in crate::engine) fn mount(&mut self) {
        self.phase = Phase::Idle;
        if self.endpoint.has_server_history() {
            let probe = self.endpoint.send_request(Intent::Probe, &mut self.transcript, &mut self.effects);
            self.outbox.requeue_unacknowledged(&mut self.transcript);
            self.sync.mark_needs_resync();
            match probe {
                Some(probe) => self.phase = Phase::Probing(probe),
                None => self.rejoin(false, !self.is_mid_turn()),
            }
        } else if self.transcript.conversation().last_message().is_none() {
            self.seed_history();
        } else {
            let is_resuming = if self.transcript.conversation().is_reply_open() {
                self.transcript.conversation().has_open_response() && self.resume_reply(false)
            } else {
                // The page was closed while the last message was being sent. The stream route may have its response, or
                // an earlier one, which can be recognized only if that was read to its end.
                let kind = RunKind::Check(get_stored_error(&self.transcript, &self.endpoint));
                self.transcript.conversation().is_sending()
                    && !self.transcript.conversation().may_have_unread_run
                    && self
                        .transcript
                        .conversation()
                        .list_previous_replies()
                        .all(|reply| reply.status == MessageStatus::Complete)
                    && self.start_run(kind, Intent::Resume).is_some()
            };
            if !is_resuming {
                self.finalize_restored_state(None, false);
            }
        }
    }

    /// Handles the response to the probe of `mount`.
    pub(in crate::engine) fn join(&mut self, response: Result<String, Failure>) {
        self.phase = Phase::Idle;
        let read_channel =
            |body: String| self.endpoint.protocol().read_channel(&body).ok_or(ChatError::NotAStream.into());
        match response.and_then(read_channel) {
            Ok(channel) => {
                self.transcript.apply(Event::Title(channel.title));
                self.rejoin(channel.has_failed, !channel.is_running && !self.is_mid_turn());
                if let Phase::Running(run) = &mut self.phase {
                    run.mark_probed();
                }
            }
            Err(failure) if failure.status() == Some(404) => {
                self.sync.mark_in_sync();
                self.transcript.clear_cursor();
                if self.transcript.conversation().is_reply_open() {
                    self.end_turn().abandon_reply(ChatError::Interrupted);
                } else if self.transcript.conversation().last_message().is_some() || self.outbox.has_unacknowledged() {
                    self.finalize_restored_state(None, false);
                } else {
                    self.seed_history();
                    if self.sync.pending_send().is_none() {
                        self.greet();
                    }
                }
            }
            // The reload interrupted a turn and the probe error is retryable: reconnect with the normal backoff.
            Err(failure) if failure.is_retryable() && self.is_mid_turn() && self.sync.pending_send().is_none() => {
                self.rejoin(false, false);
            }
            Err(failure) => {
                if !self.outbox.has_unacknowledged() {
                    self.seed_history();
                }
                self.finalize_restored_state(Some(self.endpoint.describe_failure(&failure)), false);
            }
        }
    }

    /// Reads what the client has missed. `has_failed` is the probe's report on the last run.
    pub(super) fn rejoin(&mut self, has_failed: bool, is_history: bool) {
        let history = match self.transcript.conversation().last_message() {
            _ if is_history => HistoryReplay::Whole,
            None if !self.outbox.has_unacknowledged() => HistoryReplay::Prefix,
            _ => HistoryReplay::None,
        };
        let is_resuming = self.transcript.conversation().is_response_truncated() && self.resume_reply(has_failed);
        if !is_resuming && let Some(run) = self.start_run(RunKind::Rejoin { has_failed }, Intent::Resume) {
            run.set_history(history);
        }
    }

    /// Reads the rest of a reply that was interrupted. Returns whether the protocol can.
    pub(super) fn resume_reply(&mut self, has_failed: bool) -> bool {
        self.start_run(RunKind::Rejoin { has_failed }, Intent::Resume);
        let Phase::Running(run) = &mut self.phase else { return false };
        run.mark_resumed(&self.transcript);
        if self.transcript.conversation().last_status() == Some(MessageStatus::Interrupted) {
            self.transcript.edit_reply().open();
            self.transcript.edit_reply().reopen_last_text();
            if self.endpoint.has_server_history() {
                self.transcript.edit_reply().reopen_interrupted_calls();
            }
        }
        true
    }

    pub(super) fn greet(&mut self) {
        if self.endpoint.capabilities().has_greeting && self.endpoint.config().greeting {
            // The greeting is a message of its own, even after a seeded one.
            self.transcript.target_new_reply();
            self.start_run(RunKind::Greet, Intent::Greet);
        }
    }

    pub(in crate::engine) fn seed_history(&mut self) {
        let is_after_reset = self.transcript.conversation().thread.is_some() || self.epoch > 0;
        let history = self.history.clone();
        let next = self.end_turn().seed_history(history.as_ref(), is_after_reset);
        self.proceed(next);
    }

    pub(super) fn finalize_restored_state(&mut self, error: Option<ChatError>, is_history: bool) {
        let next = self.end_turn().finalize_restored_state(error, is_history);
        self.proceed(next);
    }

    fn is_mid_turn(&self) -> bool {
        self.outbox.has_unacknowledged() || self.transcript.conversation().is_reply_open()
    }
}
