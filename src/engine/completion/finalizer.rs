//! Gives the last message or reply its final status, and reports that.

use crate::{
    engine::{
        ChatEvent, History,
        connection::may_have_arrived,
        endpoint::Endpoint,
        input_requests::{has_awaiting_approval, repeat_unacknowledged_approvals},
        outbox::Outbox,
        reporter::{Reporter, Retry},
    },
    model::{AbortCause, ChatError, MessageStatus, Role, ToolCall},
    transcript::{CallKey, Transcript, Transition},
};

/// Exists only while no run and no tool is in progress.
pub struct Finalizer<'a> {
    pub endpoint: &'a Endpoint,
    pub outbox: &'a Outbox,
    pub transcript: &'a mut Transcript,
    pub reporter: &'a mut Reporter,
}

/// What is left to do.
#[must_use]
#[derive(PartialEq)]
pub enum Next {
    Idle,
    /// The reply is still open, and waits for the user or for client tools.
    Pause,
    /// The same, for a reply that was stored or seeded while it waited.
    ResumeDeferred,
}

impl Finalizer<'_> {
    /// Ends the reply with `status`, unless it has ended before, and aborts its open calls with `cause`.
    pub fn end_reply(&mut self, status: MessageStatus, cause: AbortCause, is_history: bool) {
        self.mark_unknown_outcomes();
        let transcript = &mut *self.transcript;
        // Stopping a retry leaves the reply interrupted, and the next retry must still drop its unfinished step.
        if status == MessageStatus::Stopped
            && transcript.conversation().last_status() != Some(MessageStatus::Interrupted)
        {
            transcript.end_response();
        }
        let Some(previous_status) = transcript.reply().map(|reply| reply.status) else { return };
        let was_open = previous_status == MessageStatus::Streaming;
        if was_open {
            transcript.set_error(None);
        }
        // Aborting calls changes what a retry sends, so the server must not deduplicate it.
        if transcript.view().open_calls().next().is_some() {
            transcript.retire_request_id();
        }
        transcript.settle(if was_open { status } else { previous_status }, cause);
        if is_history {
            transcript.take_changed_calls();
        } else if let Some(reply) = transcript.reply().filter(|reply| was_open && !reply.segments.is_empty()).cloned() {
            self.reporter.notify(transcript, ChatEvent::Message(reply));
        }
    }

    /// Ends the reply early, keeps its content, and offers a retry.
    pub fn interrupt(&mut self, error: ChatError, cause: AbortCause) {
        self.transcript.target_last_reply();
        self.transcript.edit_reply().open();
        self.end_reply(MessageStatus::Interrupted, cause, false);
        self.show_error(error, Some(Retry::Reply));
    }

    pub fn stop_reply(&mut self) {
        if self.transcript.conversation().is_sending()
            && let Some(message) = self.transcript.set_last_status(MessageStatus::Complete, false)
        {
            self.reporter.notify(self.transcript, ChatEvent::Message(message));
            self.transcript.target_last_reply();
            self.transcript.edit_reply().open();
        }
        self.end_reply(MessageStatus::Stopped, AbortCause::Stopped, false);
    }

    /// The server has ended its run, so a call whose arguments are incomplete has not run and never will.
    pub fn abort_incomplete_calls(&mut self, cause: AbortCause) -> &mut Self {
        self.transcript.abort_replay();
        let is_incomplete = |call: &ToolCall| call.input.is_none() && call.subagent.is_none();
        self.transcript.edit_reply().transition_open_calls(&is_incomplete, &Transition::Abort(cause));
        self
    }

    /// The run has failed on the server, so there is nothing to resume.
    pub fn fail_reply(&mut self, error: ChatError) {
        if self.endpoint.has_server_history() {
            self.mark_unknown_outcomes();
            self.transcript.end_response();
        }
        self.interrupt(error, AbortCause::Interrupted);
    }

    /// The server no longer knows the reply, so it waits for no decision.
    pub fn abandon_reply(&mut self, error: ChatError) {
        self.fail_reply(error);
        self.transcript.edit_decisions().acknowledge_all();
    }

    /// The server has not used the approvals of the request, so they are held for a retry.
    pub fn fail_at_start(&mut self, error: ChatError) {
        let approved_calls = self.transcript.view().list_open_calls(&ToolCall::has_unacknowledged_approval);
        self.mark_unknown_outcomes();
        for call in approved_calls {
            self.transcript.edit_reply().transition(&CallKey::of(&call), Transition::HoldApproval);
        }
        self.fail_reply(error);
    }

    /// Responses are sent together, so when one request expires all are withdrawn.
    pub fn expire_requests(&mut self) {
        self.transcript.edit_decisions().withdraw_all();
        self.interrupt(ChatError::ApprovalExpired, AbortCause::Interrupted);
    }

    pub fn fail_send(&mut self, error: ChatError) {
        // A server that holds the history is resynchronized with instead.
        let is_unconfirmed =
            may_have_arrived(&error) && error != ChatError::Offline && !self.endpoint.has_server_history();
        self.transcript.set_last_status(MessageStatus::Failed, is_unconfirmed);
        self.transcript.target_last_reply();
        self.show_error(error, Some(Retry::Send));
    }

    /// Joining the channel has failed. A queued message gets its own attempt, and its own error.
    pub fn fail_mount(&mut self, error: ChatError) {
        self.show_error(error, (!self.outbox.has_next()).then_some(Retry::Mount));
    }

    /// The request for the next response of the reply was not accepted.
    pub fn fail_continuation(&mut self, error: ChatError, was_sent_offline: bool) -> Next {
        self.transcript.target_last_reply();
        if !self.transcript.conversation().is_reply_open() {
            let is_interrupted = self.transcript.conversation().last_status() == Some(MessageStatus::Interrupted);
            self.show_error(error, Some(if is_interrupted { Retry::Reply } else { Retry::Regenerate }));
            return Next::Idle;
        }
        let (may_have_arrived, has_server_history) = (may_have_arrived(&error), self.endpoint.has_server_history());
        // A stateless server cannot report whether the tool ran, and would run it again on a second approval.
        let is_outcome_unknown = may_have_arrived
            && !(was_sent_offline && error == ChatError::Offline)
            && !has_server_history
            && (self.transcript.view().open_calls().any(|call| call.has_unacknowledged_approval())
                || self.transcript.conversation().has_uncertain_tool_input());
        if !is_outcome_unknown {
            self.transcript.end_response();
            repeat_unacknowledged_approvals(self.transcript, may_have_arrived, has_server_history);
            // The server may enforce more than the client can validate, such as a `pattern`.
            self.transcript.reopen_rejected_inputs(matches!(error, ChatError::Http { status: 400 | 422, .. }));
            if has_awaiting_approval(self.transcript)
                || self.transcript.conversation().unanswered_inputs().next().is_some()
            {
                self.show_error(error, None);
                return Next::Pause;
            }
        }
        self.interrupt(error, AbortCause::Interrupted);
        Next::Idle
    }

    pub fn discard_stale_replay(&mut self) -> Next {
        if self.transcript.discard_response() {
            self.fail_send(ChatError::Unconfirmed);
        } else if self.transcript.view().has_deferred() {
            // The request with the decisions may still be in flight.
            repeat_unacknowledged_approvals(self.transcript, true, false);
            return Next::Pause;
        } else {
            self.interrupt(ChatError::Interrupted, AbortCause::Interrupted);
        }
        Next::Idle
    }

    /// Finalizes the restored conversation when no stream can be resumed. `error` is the connection failure, if any.
    /// With `is_history`, a streaming reply is marked `Complete` instead of `Interrupted`.
    pub fn finalize_restored_state(&mut self, error: Option<ChatError>, is_history: bool) -> Next {
        self.transcript.target_last_reply();
        // The run that withdraws approval requests adds its calls to a reply that has already ended.
        if let Some(status @ (MessageStatus::Stopped | MessageStatus::Interrupted)) =
            self.transcript.conversation().last_status()
            && self.transcript.view().open_calls().next().is_some()
        {
            self.end_reply(status, AbortCause::Stopped, false);
        }
        let cause = error.clone().unwrap_or_else(|| get_stored_error(self.transcript, self.endpoint));
        match self.transcript.conversation().last_status() {
            Some(MessageStatus::Sending | MessageStatus::Failed) => self.fail_send(cause),
            Some(MessageStatus::Streaming) if is_history => {
                self.end_reply(MessageStatus::Complete, AbortCause::Interrupted, true);
                self.fail_mount(cause);
            }
            Some(MessageStatus::Streaming)
                if !self.transcript.conversation().has_open_response() && self.transcript.view().has_deferred() =>
            {
                return Next::ResumeDeferred;
            }
            Some(MessageStatus::Streaming) => self.interrupt(cause, AbortCause::Interrupted),
            Some(MessageStatus::Interrupted) => self.show_error(cause, Some(Retry::Reply)),
            _ if error.is_some() => self.fail_mount(cause),
            _ => {}
        }
        Next::Idle
    }

    /// Adds `history` to an empty conversation. After a reset, only its system messages are added.
    pub fn seed_history(&mut self, history: Option<&History>, is_after_reset: bool) -> Next {
        let Some(history) = history.filter(|_| self.transcript.conversation().last_message().is_none()) else {
            return Next::Idle;
        };
        let messages = match history.to_messages(self.endpoint.protocol()) {
            Ok(messages) => messages,
            Err(detail) => {
                self.reporter.show_notice(self.transcript, ChatError::History { detail: detail.into() });
                return Next::Idle;
            }
        };
        for message in messages.into_iter().filter(|message| !is_after_reset || message.role == Role::System) {
            self.settle_seeded_reply();
            self.transcript.push_message(message);
        }
        if self.transcript.view().has_deferred() {
            return Next::ResumeDeferred;
        }
        self.settle_seeded_reply();
        Next::Idle
    }

    /// Fails the last message with the error that it had before.
    pub fn fail_send_again(&mut self) {
        self.fail_send(get_stored_error(self.transcript, self.endpoint));
    }

    fn show_error(&mut self, error: ChatError, retry: Option<Retry>) {
        self.reporter.show_error(self.transcript, error, retry);
    }

    /// Nothing in a history is running.
    fn settle_seeded_reply(&mut self) {
        if self.transcript.conversation().is_reply_open() || self.transcript.view().open_calls().next().is_some() {
            self.mark_unknown_outcomes();
            self.transcript.settle(MessageStatus::Complete, AbortCause::Interrupted);
            self.transcript.take_changed_calls();
        }
    }

    fn mark_unknown_outcomes(&mut self) {
        self.endpoint.tools().mark_unknown_outcomes(self.transcript);
    }
}

/// Why the last message failed or the last reply was interrupted, also if that was before a reload.
pub fn get_stored_error(transcript: &Transcript, endpoint: &Endpoint) -> ChatError {
    let conversation = transcript.conversation();
    // A server that holds the history has been read, so its copy is the confirmation.
    let is_unconfirmed =
        conversation.is_request_unanswered && transcript.conversation().is_sending() && !endpoint.has_server_history();
    conversation.error.clone().unwrap_or(if is_unconfirmed { ChatError::Unconfirmed } else { ChatError::Interrupted })
}
