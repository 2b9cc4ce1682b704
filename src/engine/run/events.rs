//! Decodes what arrives for a run, and applies its events.

use std::ops::ControlFlow::{Break, Continue};

use super::{HistoryReplay, Probe, Rewind, Run, RunContext, RunKind, RunOutcome, RunStep};
use crate::{
    engine::{
        ChatEvent, Incoming, JobId,
        completion::Ending,
        connection::{ConnectionEvent, Exchange, Failure, LONG_LINE},
    },
    model::{CallOutcome, ChatError, DeferredReason, Event, IString, MessageStatus, NoteTarget, ToolCall},
    protocol::Frame,
    transcript::{CallKey, Transition},
};

/// Whether `event` concerns the conversation or the agent, and so needs no open run.
pub fn is_conversation_event(event: &Event) -> bool {
    matches!(
        event,
        Event::Title(_)
            | Event::Usage(_)
            | Event::Commands(_)
            | Event::ConfigOptions(_)
            | Event::Suggestion(_)
            | Event::Data { .. }
            | Event::Notice(_)
            | Event::Note { target: NoteTarget::Conversation, .. }
    )
}

impl RunContext<'_> {
    pub fn notify(&mut self, event: ChatEvent) {
        self.reporter.notify(self.transcript, event);
    }

    pub fn report_malformed_frame(&mut self, detail: String) {
        self.notify(ChatEvent::Error(ChatError::MalformedFrame { detail: detail.into() }));
    }

    /// Routes an event that does not change the state of a run.
    pub fn apply_event(&mut self, event: Event, is_live: bool) {
        match self.agent.apply(event) {
            None => {}
            Some(Event::Data { name, value }) => self.notify(ChatEvent::Data { name, value }),
            Some(Event::Notice(notice)) => {
                self.reporter.show_reply_notice(self.transcript, notice.clone());
                self.transcript.apply(Event::Notice(notice));
            }
            Some(event @ Event::Usage(_)) if is_live => {
                self.transcript.apply(event);
                let total = self.transcript.reply().and_then(|reply| Some((reply.id.clone(), reply.usage.clone()?)));
                if let Some((message_id, usage)) = total {
                    self.notify(ChatEvent::Usage { message_id, usage });
                }
            }
            Some(event) => self.transcript.apply(event),
        }
    }

    /// The server has the last message.
    pub fn acknowledge_message(&mut self) {
        if let Some(message) = self.transcript.set_last_status(MessageStatus::Complete, false) {
            self.notify(ChatEvent::Message(message));
        }
    }

    /// Applies the replayed user message `id`. If it is an unacknowledged one, the server did receive it.
    fn replay_user_message(&mut self, id: &IString, event: Event) {
        let queued = self.outbox.remove_queued(id);
        if self.transcript.conversation().is_sending()
            && self.transcript.conversation().last_message().is_some_and(|last| last.id == *id)
        {
            self.acknowledge_message();
            self.await_reply();
        }
        self.transcript.apply(event);
        // A replay has neither the payload nor the contents of the files.
        if let Some(message) = queued
            && self.transcript.replace_last_message(&message)
        {
            self.acknowledge_message();
            self.await_reply();
        }
    }

    /// The last message has started a run, so a disconnection from now on leaves a reply to resume.
    fn await_reply(&mut self) {
        self.transcript.target_last_reply();
        self.transcript.edit_reply().open();
        self.transcript.begin_response();
    }

    fn move_cursor(&mut self, id: Option<&str>) {
        if id.is_some_and(|id| self.transcript.move_cursor(id)) {
            self.sync.mark_cursor_moved();
        }
    }
}

impl Run {
    pub fn receive(&mut self, job: JobId, incoming: Incoming, context: &mut RunContext<'_>) -> RunStep {
        let Some(event) = self.connection.receive(job, incoming, context.effects.now()) else { return Continue(()) };
        match event {
            ConnectionEvent::StreamOpened => {
                self.accept(context);
                self.flush_decoder(context)
            }
            ConnectionEvent::Bytes(bytes) => bytes.chunks(LONG_LINE).try_for_each(|it| self.read_frames(it, context)),
            ConnectionEvent::Events(events) => {
                self.accept(context);
                self.apply_frame(events, true, context)
            }
            ConnectionEvent::BodyEnded => {
                let tail = self.connection.exchange().zip(self.decoder.as_deref());
                let tail = tail.map(|(exchange, decoder)| exchange.finish_body(decoder)).unwrap_or_default();
                self.read_frames(tail.as_bytes(), context)?;
                self.close(true, context)
            }
            ConnectionEvent::Disconnected => self.close(false, context),
            ConnectionEvent::Unsent(error) => Break(RunOutcome::Failed(error.into())),
            ConnectionEvent::Probed(response) => self.handle_probe(response, context),
            ConnectionEvent::StandbyOpened => {
                self.probe = Probe::Needed;
                self.prepare_resume(context);
                Continue(())
            }
            // Where the run does not depend on the first connection, closing that risks nothing.
            ConnectionEvent::StandbyFailed if context.endpoint.has_server_history() => {
                self.recover(Failure::Network, context)
            }
            ConnectionEvent::StandbyFailed => Continue(()),
        }
    }

    /// Handles an event of the reply from the socket.
    pub fn receive_socket_event(&mut self, event: Event, is_live: bool, context: &mut RunContext<'_>) -> RunStep {
        match event {
            Event::Fail(error) if !self.connection.is_socket_accepted() => Break(RunOutcome::Failed(error.into())),
            event => {
                self.accept(context);
                // The end of a history is no sign of a run in progress.
                let is_live = is_live && !(self.is_history() && event == Event::Finish);
                // A turn may still be running although its reply was stored as stopped.
                let is_terminal = matches!(event, Event::Finish | Event::Cancel | Event::Fail(_));
                if is_live
                    && !is_terminal
                    && context.transcript.reply().is_some()
                    && !context.transcript.conversation().is_reply_open()
                {
                    context.transcript.edit_reply().open();
                }
                self.restart_silence_timer(context.effects.now());
                self.apply_frame(vec![event], is_live, context)
            }
        }
    }

    /// The server has begun to respond, on the first connection or a later one.
    pub fn accept(&mut self, context: &mut RunContext<'_>) {
        if context.endpoint.is_duplex() && !self.connection.is_socket_accepted() {
            // A ticket is valid only on its socket. The agent repeats the requests that are still open.
            let is_requested = |call: &ToolCall| call.waits_for() == Some(DeferredReason::Approval);
            context.transcript.edit_reply().transition_open_calls(&is_requested, &Transition::Start);
            context.transcript.edit_decisions().acknowledge_all();
            context.transcript.edit_inputs().clear();
        }
        self.connection.mark_accepted();
        if std::mem::replace(&mut self.is_accepted, true) {
            return;
        }
        let has_server_history = context.endpoint.has_server_history();
        // A stateless server that streams a response has received the message.
        if matches!(self.kind, RunKind::Check(_)) && !has_server_history {
            self.kind = RunKind::Send;
        }
        if self.kind.is_read_only() {
            return;
        }
        // A stream route may be replaying the previous response, which shows only at its end.
        if !self.is_request_unconfirmed() {
            context.transcript.mark_request_answered(true);
        }
        // A stateless response may still begin with an error, so only a result or its end acknowledges them.
        if has_server_history {
            context.transcript.edit_decisions().acknowledge_all();
        }
        match (&self.kind, self.request.rewind) {
            (RunKind::Withdraw, _) => return,
            (RunKind::Send, _) => context.acknowledge_message(),
            (_, Some(Rewind::Truncate(segment_count))) => context.transcript.rewind_reply(segment_count),
            (_, Some(Rewind::Fork)) => context.transcript.fork_reply(),
            (_, None) => {}
        }
        context.transcript.edit_reply().open();
        context.transcript.begin_response();
    }

    /// The connection has ended.
    pub(super) fn close(&mut self, is_clean: bool, context: &mut RunContext<'_>) -> RunStep {
        let (Some(exchange), Some(decoder)) = (self.connection.exchange(), &mut self.decoder) else {
            context.endpoint.close_socket();
            return self.recover(Failure::Network, context);
        };
        if !exchange.is_stream() {
            return self.recover(exchange.failure(), context);
        }
        let mut events = Vec::from_iter(exchange.json_error().map(Event::Fail));
        if !is_clean {
            decoder.handle_disconnect();
        }
        decoder.close(context.transcript.view(), &mut events);
        // A relay may send no terminal event after the history, which is complete once resuming adds nothing to it.
        if is_clean && self.is_history() && self.connection.was_disconnected_at(context.transcript.progress()) {
            events.push(Event::Finish);
        }
        self.apply_events(events, self.is_decoder_live(), context)?;
        self.recover(Failure::Network, context)
    }

    fn read_frames(&mut self, mut bytes: &[u8], context: &mut RunContext<'_>) -> RunStep {
        while let Some(exchange) = self.connection.exchange_mut() {
            let frame = match exchange.next_frame(&mut bytes) {
                Ok(Some(frame)) => frame,
                Ok(None) if self.is_accepted => return self.flush_decoder(context),
                Ok(None) => break,
                Err(error) => {
                    context.move_cursor(exchange.unfinished_frame_id().as_deref());
                    self.accept(context);
                    return Break(RunOutcome::Oversized(error));
                }
            };
            self.accept(context);
            let Some(decoder) = &mut self.decoder else { break };
            let trace_id = self.connection.exchange().and_then(Exchange::head).and_then(|head| head.trace_id.as_ref());
            let mut events = Vec::new();
            let input = Frame { event: &frame.event, data: &frame.data, trace_id };
            match decoder.decode(&input, context.transcript.view(), &mut events) {
                Ok(()) => context.move_cursor(frame.last_event_id.as_deref()),
                Err(detail) => context.report_malformed_frame(detail),
            }
            self.size_limit.record_frame(frame.data.len());
            drop(frame);
            if self.stopping.is_some() {
                self.request_stop(false, context);
            }
            self.apply_frame(events, self.is_decoder_live(), context)?;
        }
        Continue(())
    }

    fn flush_decoder(&mut self, context: &mut RunContext<'_>) -> RunStep {
        let mut events = Vec::new();
        if let Some(Err(detail)) = self.decoder.as_mut().map(|it| it.flush(context.transcript.view(), &mut events)) {
            context.report_malformed_frame(detail);
        }
        if events.is_empty() { Continue(()) } else { self.apply_events(events, self.is_decoder_live(), context) }
    }

    fn is_decoder_live(&self) -> bool {
        self.decoder.as_ref().is_none_or(|decoder| decoder.is_live())
    }

    fn apply_frame(&mut self, events: Vec<Event>, is_live: bool, context: &mut RunContext<'_>) -> RunStep {
        self.apply_events(events, is_live, context)?;
        self.stall.record_frame(context.effects.now(), context.transcript);
        // A history has an end, and may hold a reply that was stopped at the limit.
        if is_live && self.size_limit.is_exceeded(context.transcript.view()) {
            self.request_stop(false, context);
            return Break(RunOutcome::ReplyTooLarge);
        }
        Continue(())
    }

    fn apply_events(&mut self, events: Vec<Event>, is_live: bool, context: &mut RunContext<'_>) -> RunStep {
        if is_live {
            self.history = HistoryReplay::None;
        }
        context.transcript.set_time(is_live.then_some(context.effects.time().unix_ms));
        for event in events {
            self.size_limit.record_event(&event, context.transcript.view());
            match event {
                Event::Finish => return Break(RunOutcome::Ended(Ending::Finish)),
                Event::Cancel => return Break(RunOutcome::Ended(Ending::Cancel)),
                Event::Fail(error) => return Break(RunOutcome::Ended(Ending::Fail(error))),
                Event::UserMessage { ref id, .. } => {
                    let id = id.clone();
                    if std::mem::take(&mut self.may_receive_stale_events) {
                        context.transcript.move_segments_to_previous_reply(&id);
                    }
                    context.replay_user_message(&id, event);
                }
                event => {
                    self.infer_delivery(&event, context);
                    context.apply_event(event, is_live);
                }
            }
        }
        if self.history != HistoryReplay::None {
            context.transcript.take_changed_calls();
        } else if is_live && self.kind.is_read_only() {
            context.transcript.join_response();
        }
        Continue(())
    }

    /// Output of the agent shows that the server has received what it responds to, even if a replay omits that.
    fn infer_delivery(&mut self, event: &Event, context: &mut RunContext<'_>) {
        let is_output = matches!(event, Event::TextDelta { .. } | Event::TextEnd { .. } | Event::CallStart(_));
        let transcript = &mut *context.transcript;
        if (is_output || matches!(event, Event::CallEnd { .. })) && !self.request.inputs.is_empty() {
            transcript.edit_inputs().acknowledge(&std::mem::take(&mut self.request.inputs));
        }
        // The server has received the decision, so this is a new request even if it has the same ticket.
        if let Event::ApprovalRequest { id, .. } = event
            && !context.endpoint.has_server_history()
            && !self.is_request_unconfirmed()
            && let Some(call) =
                transcript.view().call(id).filter(|call| call.status.is_open() && call.is_owed()).cloned()
        {
            transcript.edit_decisions().acknowledge(&[call]);
        }
        // A stateless server may report the client's own rejection as a successful result.
        if let Event::CallEnd { id, outcome, result, structured_result } = event
            && context.endpoint.has_server_history()
        {
            if *outcome == CallOutcome::Completed {
                match transcript.view().call(id).map(|call| CallKey::of(call)) {
                    Some(key) => transcript.edit_reply().transition(&key, Transition::RestoreApproval),
                    None => _ = transcript.transition_earlier_call(id, Transition::RestoreApproval),
                }
            }
            let (result, structured_result) = (result.clone(), structured_result.clone());
            transcript.transition_earlier_call(id, Transition::End { outcome: *outcome, result, structured_result });
        }
        let is_check = matches!(self.kind, RunKind::Check(_));
        if is_output && is_check && transcript.conversation().is_sending() && transcript.awaits_new_reply() {
            context.acknowledge_message();
        }
    }
}
