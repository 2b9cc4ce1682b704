//! Stops a run. One that outlives its connection is asked to stop and read to its end. Any other is disconnected.

use super::{Run, RunContext};
use crate::{engine::Activity, model::Timestamp, protocol::CancelMode};

/// How long the server has to stop before the user is offered to force it.
const STOP_TIMEOUT_MS: u64 = 10_000;

pub struct Stopping {
    is_requested: bool,
    /// `None` once it has passed.
    deadline: Option<Timestamp>,
}

impl Stopping {
    pub fn new(now: Timestamp) -> Self {
        Self { is_requested: false, deadline: Some(now + STOP_TIMEOUT_MS) }
    }

    pub fn activity(&self) -> Activity {
        if self.deadline.is_some() { Activity::Stopping } else { Activity::StopIgnored }
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.deadline
    }

    pub fn handle_timeout(&mut self, now: Timestamp) {
        self.deadline.take_if(|deadline| *deadline <= now);
    }
}

impl Run {
    /// Handles the user's Stop. Returns whether the run is over now.
    pub fn stop(&mut self, context: &mut RunContext<'_>) -> bool {
        let is_forced = self.activity() == Activity::StopIgnored;
        if self.is_history() || self.stopping.is_some() && !is_forced {
            return false;
        }
        context.reporter.clear_error();
        let should_drain =
            context.endpoint.capabilities().cancel == CancelMode::RequestAndDrain && !self.is_unprompted();
        if should_drain && self.connection.is_connected() && !is_forced {
            self.stopping = Some(Stopping::new(context.effects.now()));
            // Over HTTP, a request without the id of the run could overtake its POST, or stop the next run.
            if self.decoder.as_ref().is_none_or(|decoder| self.is_accepted && decoder.run_id().is_some()) {
                self.request_stop(false, context);
            }
            return false;
        }
        // The output of the abandoned run would reach the next one on the same socket, which a resync replaces.
        if is_forced && !context.endpoint.is_duplex() {
            context.sync.mark_forced_stop();
        } else {
            context.sync.mark_needs_resync();
        }
        self.request_stop(is_forced, context);
        true
    }

    /// Sends the stop request, only once unless `force` is set.
    pub fn request_stop(&mut self, force: bool, context: &mut RunContext<'_>) {
        let was_requested = self.stopping.as_mut().is_some_and(|it| std::mem::replace(&mut it.is_requested, true));
        // A request that was written to a socket that has since closed may not have arrived.
        let may_be_lost = context.endpoint.is_duplex() && !context.endpoint.has_socket();
        if force || !was_requested || may_be_lost {
            let run_id = self.decoder.as_ref().and_then(|decoder| decoder.run_id());
            context.endpoint.send_stop(run_id, force, context.transcript, context.effects);
        }
    }

    /// The stop request has failed, so the run goes on. Returns whether it was stopping.
    pub fn cancel_stop(&mut self) -> bool {
        self.stopping.take().is_some()
    }
}
