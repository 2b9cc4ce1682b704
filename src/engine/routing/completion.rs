//! Drives the run, and routes its outcome.

use std::ops::ControlFlow::{Break, Continue};

use crate::{
    engine::{
        Engine, Phase,
        completion::{Resolution, SyncChange, classify_ending, classify_failure, get_stored_error},
        connection::SocketMessage,
        input_requests::repeat_unacknowledged_approvals,
        reporter::Retry,
        run::{Run, RunContext, RunKind, RunOutcome, RunStep, is_conversation_event},
    },
    model::{AbortCause, ChatError, MessageStatus},
    protocol::{ApprovalBlocks, SessionOutput},
    transcript::{CallKey, RejectionCause},
};

impl Engine {
    /// Calls `step` on the run, if there is one, and handles its end.
    pub(in crate::engine) fn step_run(&mut self, step: impl FnOnce(&mut Run, &mut RunContext<'_>) -> RunStep) {
        let (Phase::Running(run), mut context) = self.split() else { return };
        if let Break(outcome) = step(run, &mut context)
            && let Phase::Running(run) = std::mem::replace(&mut self.phase, Phase::Idle)
        {
            let resolution = self.classify_outcome(&run, outcome);
            self.resolve(run, resolution);
        }
    }

    /// Routes everything that the socket has received. Returns whether there was anything.
    pub(in crate::engine) fn poll_socket(&mut self) -> bool {
        let mut has_messages = false;
        while let Some(message) = self.endpoint.poll_socket(&mut self.effects) {
            has_messages = true;
            match message {
                SocketMessage::Malformed(detail) => self.split().1.report_malformed_frame(detail),
                SocketMessage::Closed(error) => self.step_run(|run, context| run.handle_socket_close(error, context)),
                SocketMessage::Output(output) => self.route_session_output(output),
            }
        }
        has_messages
    }

    fn route_session_output(&mut self, output: SessionOutput) {
        let is_live = matches!(output, SessionOutput::Event(_));
        match output {
            SessionOutput::Write(_) => {}
            SessionOutput::ConversationId(id) => self.transcript.set_thread(id),
            SessionOutput::Reject(error) => self.step_run(|_, _| Break(RunOutcome::Failed(error.into()))),
            SessionOutput::Accept => self.step_run(|run, context| {
                run.accept(context);
                Continue(())
            }),
            SessionOutput::Unprompted(event) => {
                // A reply that is stopped or interrupted must not end as a complete one.
                let has_complete_reply = self.transcript.reply().is_some_and(|it| it.status == MessageStatus::Complete);
                if self.phase.is_idle() && has_complete_reply && !is_conversation_event(&event) {
                    self.phase = Phase::Running(Run::join_unprompted(&mut self.split().1).into());
                }
                if is_conversation_event(&event) || matches!(&self.phase, Phase::Running(run) if run.is_unprompted()) {
                    self.route_session_output(SessionOutput::Event(event));
                }
            }
            SessionOutput::Event(event) | SessionOutput::Replay(event) if is_conversation_event(&event) => {
                self.split().1.apply_event(event, is_live);
            }
            SessionOutput::Event(event) | SessionOutput::Replay(event) => {
                self.step_run(|run, context| run.receive_socket_event(event, is_live, context));
            }
        }
    }

    /// Records what `outcome` shows about the server, and returns what it means for the turn.
    fn classify_outcome(&mut self, run: &Run, outcome: RunOutcome) -> Resolution {
        let (_, context) = self.split();
        let summary = run.summarize(&context);
        match outcome {
            RunOutcome::Ended(ending) => {
                self.endpoint.set_draining_job(run.stream_job().filter(|_| !summary.has_server_history));
                self.sync.mark_in_sync();
                if summary.is_history {
                    self.transcript.take_changed_calls();
                }
                run.confirm_request(&summary, &mut self.transcript);
                classify_ending(&summary, ending)
            }
            RunOutcome::Failed(failure) => {
                let class = classify_failure(&summary, &failure, run.describe_failure(&failure, &context));
                run.confirm_request(&summary, &mut self.transcript);
                if let Some(cause) = class.rejection {
                    self.transcript.mark_request_answered(false);
                    run.reject_responses(cause, &mut self.transcript);
                    // The approved calls have not started, so Stop must not report their outcome as unknown.
                    if summary.is_stopping && summary.kind == RunKind::Continue {
                        repeat_unacknowledged_approvals(&mut self.transcript, false, false);
                    }
                }
                match class.sync {
                    Some(SyncChange::InSync) => self.sync.mark_in_sync(),
                    Some(SyncChange::NeedsResync) => self.sync.mark_needs_resync(),
                    None => {}
                }
                class.resolution
            }
            RunOutcome::Oversized(error) => {
                self.sync.mark_oversized_frame();
                Resolution::FailReply(error)
            }
            RunOutcome::ReplyTooLarge => {
                self.sync.mark_needs_resync();
                Resolution::FailReply(ChatError::ReplyTooLarge)
            }
            RunOutcome::Probed { has_failed: true } => {
                // The results of the open calls may be among the events that were not read.
                if self.transcript.view().open_calls().next().is_some() {
                    self.sync.mark_needs_resync();
                }
                Resolution::AbandonReply(ChatError::Interrupted)
            }
            RunOutcome::Probed { has_failed: false } => Resolution::Finish,
        }
    }

    fn resolve(&mut self, mut run: Box<Run>, resolution: Resolution) {
        let mut turn = self.end_turn();
        match resolution {
            Resolution::Ignore => {}
            Resolution::Finish => self.finish_response(&mut run),
            Resolution::Probe => {
                self.phase = Phase::Running(run);
                self.step_run(Run::probe_outcome);
            }
            Resolution::Stop { needs_request } => {
                if needs_request {
                    run.request_stop(false, &mut self.split().1);
                }
                self.stop_reply(*run.kind() != RunKind::Withdraw);
            }
            Resolution::Cancel => turn.abort_incomplete_calls(AbortCause::Stopped).stop_reply(),
            Resolution::FailSend(Some(error)) => turn.fail_send(error),
            Resolution::FailSend(None) => turn.fail_send_again(),
            Resolution::FailMount(error) => turn.fail_mount(error),
            Resolution::FailWithdrawal { error, is_rejected } => self.fail_withdrawal(error, is_rejected),
            Resolution::FailContinuation { error, was_sent_offline } => {
                let next = turn.fail_continuation(error, was_sent_offline);
                self.proceed(next);
            }
            Resolution::FailAtStart(error) => {
                run.reject_responses(RejectionCause::Unknown, turn.transcript);
                turn.fail_at_start(error);
            }
            Resolution::FailOnServer(error) => {
                // The run that has failed was started by the decisions, even if their request got no response.
                if turn.endpoint.has_server_history() {
                    turn.transcript.edit_decisions().acknowledge_all();
                }
                turn.abort_incomplete_calls(AbortCause::Interrupted).fail_reply(error);
            }
            Resolution::FailReply(error) => turn.fail_reply(error),
            Resolution::AbandonReply(error) => turn.abandon_reply(error),
            Resolution::Interrupt(error) => turn.interrupt(error, AbortCause::Interrupted),
            Resolution::FinalizeRestored(error) => self.finalize_restored_state(Some(error), run.is_history()),
            Resolution::DiscardStaleReplay => {
                let next = turn.discard_stale_replay();
                self.proceed(next);
            }
        }
    }

    fn finish_response(&mut self, run: &mut Run) {
        self.transcript.commit_replay();
        self.transcript.target_last_reply();
        self.transcript.end_response();
        if self.endpoint.capabilities().unanswered_approval == ApprovalBlocks::OpenTurn {
            // The end of the turn voids its open requests.
            self.end_turn().end_reply(MessageStatus::Complete, AbortCause::Interrupted, run.is_history());
            self.transcript.edit_decisions().acknowledge_all();
            self.transcript.edit_inputs().clear();
        } else {
            run.acknowledge_responses(&self.endpoint, &mut self.transcript);
            // A server that was only read, and still waits, has not received the decisions that were sent.
            if run.kind().is_read_only()
                && repeat_unacknowledged_approvals(&mut self.transcript, false, false)
                && let RunKind::Check(error) = run.kind()
            {
                self.reporter.show_error(&mut self.transcript, error.clone(), None);
            }
            self.pause(run.is_history());
        }
        if let Some(pending) = run.take_pending_decision() {
            self.decide(|question| pending.call == CallKey::of(&question.call), pending.response);
        }
        let is_interrupted = self.transcript.conversation().last_status() == Some(MessageStatus::Interrupted);
        if run.is_history() && self.sync.pending_send().is_none() && is_interrupted {
            let error = get_stored_error(&self.transcript, &self.endpoint);
            self.reporter.show_error(&mut self.transcript, error, Some(Retry::Reply));
        }
    }
}
