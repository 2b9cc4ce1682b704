//! Handles a connection that fails or times out. Only a request that starts nothing is ever repeated.

use std::ops::ControlFlow::{Break, Continue};

use super::{Probe, Run, RunContext, RunKind, RunOutcome, RunStep, StallDetector, Stopping, Unprompted};
use crate::{
    engine::connection::{Expectation, Failure, Timeout},
    model::{ChatError, Event, Timestamp},
    protocol::{Intent, ResumeMode, ToolExecutor},
};

impl Run {
    pub fn deadline(&self) -> Option<Timestamp> {
        let stop = self.stopping.as_ref().and_then(Stopping::deadline);
        let silence = self.unprompted.as_ref().and_then(Unprompted::deadline);
        [stop, silence, self.stall.deadline(), self.connection.deadline(self.expectation())].into_iter().flatten().min()
    }

    pub fn handle_timeout(&mut self, context: &mut RunContext<'_>) -> RunStep {
        self.handle_silence_timeout(context)?;
        let now = context.effects.now();
        if let Some(stopping) = &mut self.stopping {
            stopping.handle_timeout(now);
        }
        self.stall.handle_timeout(now, context.transcript);
        let may_run_tool = context.endpoint.capabilities().tools != ToolExecutor::Client
            && context.transcript.view().open_calls().any(|call| call.input.is_some());
        match self.connection.handle_timeout(now, self.expectation(), may_run_tool) {
            None => Continue(()),
            Some(Timeout::Reconnect) => self.reconnect(context),
            Some(Timeout::ProbeFailed) => self.recover(Failure::Network, context),
            Some(Timeout::Close) => self.close(false, context),
            Some(Timeout::OpenStandby) => self.open_standby(context),
        }
    }

    pub fn handle_online(&mut self, context: &mut RunContext<'_>) -> RunStep {
        // A connection seldom survives a change of network, and often fails silently.
        if self.connection.is_waiting() { self.reconnect(context) } else { self.open_standby(context) }
    }

    /// `error` is set if reconnecting cannot help.
    pub fn handle_socket_close(&mut self, error: Option<ChatError>, context: &mut RunContext<'_>) -> RunStep {
        match error {
            Some(error) => self.receive_socket_event(Event::Fail(error), true, context),
            None => self.recover(Failure::Network, context),
        }
    }

    /// Stops waiting for a response that has stalled.
    pub fn abandon_stalled_connection(&mut self, context: &mut RunContext<'_>) -> RunStep {
        if context.endpoint.has_server_history() && self.is_reading() {
            self.stall = StallDetector::new(context.effects.now());
            return self.reconnect(context);
        }
        // An unanswered request is repeated under its id, so it must be left running.
        if self.is_accepted {
            self.request_stop(false, context);
        }
        self.connection.mark_timed_out();
        Break(RunOutcome::Failed(Failure::Network))
    }

    /// The stream has ended, and a probe must show whether the run has failed.
    pub fn probe_outcome(&mut self, context: &mut RunContext<'_>) -> RunStep {
        self.probe = Probe::Final;
        self.reconnect(context)
    }

    /// The error to show for `failure`.
    pub fn describe_failure(&self, failure: &Failure, context: &RunContext<'_>) -> ChatError {
        match failure {
            Failure::Network if self.connection.has_timed_out() => context.endpoint.timeout_error(),
            failure => context.endpoint.describe_failure(failure),
        }
    }

    /// The connection has failed or was rejected before the response said how it ends.
    pub(super) fn recover(&mut self, failure: Failure, context: &mut RunContext<'_>) -> RunStep {
        // The replay on the next socket says how it ends.
        self.unprompted = None;
        if self.should_verify_delivery(&failure, context) {
            let kind = RunKind::Check(self.describe_failure(&failure, context));
            if let Some(check) = Self::open(kind, Intent::Resume, context.transcript.conversation().clone(), context) {
                *self = Self { stopping: self.stopping.take(), ..check };
                return Continue(());
            }
        }
        let RunContext { endpoint, transcript, sync, effects, .. } = context;
        // A message or a decision waits for this run, and gets its own attempt sooner than a backoff would end.
        let is_blocking =
            (matches!(self.kind, RunKind::Check(_)) || sync.pending_send().is_some()) && !self.is_accepted;
        let is_route_known = endpoint.has_server_history() || endpoint.is_same_origin();
        let can_resume = endpoint.capabilities().resume != ResumeMode::Unsupported
            && self.is_reading()
            && !transcript.conversation().is_sending()
            && !is_blocking
            && failure.is_retryable()
            && self.stopping.is_none();
        let (now, progress) = (effects.now(), transcript.progress());
        if can_resume && self.connection.schedule_reconnect(now, progress, is_route_known, endpoint.is_online()) {
            Continue(())
        } else {
            Break(RunOutcome::Failed(failure))
        }
    }

    pub(super) fn handle_probe(&mut self, response: Result<String, Failure>, context: &mut RunContext<'_>) -> RunStep {
        let has_failed = |body: &str| context.endpoint.protocol().read_channel(body).is_some_and(|it| it.has_failed);
        match response {
            Ok(body) if !self.is_history() && has_failed(&body) => Break(RunOutcome::Probed { has_failed: true }),
            Err(failure) if failure.is_retryable() => self.recover(failure, context),
            _ if self.probe == Probe::Final => Break(RunOutcome::Probed { has_failed: false }),
            // Older servers stream, but have no route to probe.
            _ => self.resume_stream(context),
        }
    }

    /// Called when the connection has switched to a link that resumes the response.
    pub(super) fn prepare_resume(&mut self, context: &mut RunContext<'_>) {
        if let Some(decoder) = &mut self.decoder
            && !decoder.prepare_resume(context.transcript.conversation())
        {
            *decoder = context.endpoint.create_resume_decoder(context.transcript);
        }
        self.may_receive_stale_events = context.transcript.view().is_blank();
        self.stall.record_reconnection();
    }

    /// Whether a replay can show that the request arrived although its response did not. A socket that closes before
    /// it accepts a request has not written it.
    fn should_verify_delivery(&self, failure: &Failure, context: &RunContext<'_>) -> bool {
        let endpoint = &context.endpoint;
        let is_verifiable = match self.kind {
            RunKind::Send => context.sync.can_verify_delivery(),
            RunKind::Continue => true,
            _ => false,
        };
        is_verifiable
            && !self.is_accepted
            && matches!(failure, Failure::Network)
            && endpoint.has_server_history()
            && endpoint.is_online()
            && !endpoint.is_duplex()
    }

    fn expectation(&self) -> Expectation {
        Expectation { may_end: self.decoder.as_ref().is_some_and(|it| it.may_end()), is_reading: self.is_reading() }
    }

    fn reconnect(&mut self, context: &mut RunContext<'_>) -> RunStep {
        // A relay may end a failed run by just closing, and a replay would then show it as finished.
        let Some(probe) = context.endpoint.send_request(Intent::Probe, context.transcript, context.effects) else {
            return self.resume_stream(context);
        };
        self.connection.start_probe(probe);
        if self.probe == Probe::Needed {
            self.mark_probed();
        }
        Continue(())
    }

    fn resume_stream(&mut self, context: &mut RunContext<'_>) -> RunStep {
        let Some(link) = context.endpoint.reopen_link(context.transcript, context.effects) else {
            return Break(RunOutcome::Failed(ChatError::NotAStream.into()));
        };
        self.connection.switch_to(link, context.effects.now());
        self.prepare_resume(context);
        Continue(())
    }

    fn open_standby(&mut self, context: &mut RunContext<'_>) -> RunStep {
        let RunContext { endpoint, transcript, effects, .. } = context;
        self.connection.open_standby(effects.now(), || {
            self.is_accepted.then(|| endpoint.send_request(Intent::Resume, transcript, effects))?
        });
        Continue(())
    }
}
