//! The user is never left waiting without a notice.

use crate::{
    engine::{
        Activity, ChatState,
        simulation::{network::Connection, world::World},
    },
    model::{ChatError, Timestamp},
};

/// The manual promises a notice after 30 seconds. One more second allows for the resolution of the simulated clock.
const MAX_SILENCE_MS: Timestamp = 31_000;
/// Longer than any documented timeout, and shorter than a jump of the system clock.
const MAX_TIMER_MS: Timestamp = 20 * 60 * 1000;

impl World {
    /// A timeout must not be reported as a network error, whose text suggests a wrong URL or CORS.
    pub fn check_reported_error(&self, error: &ChatError) {
        let is_network_error = matches!(error, ChatError::Network { .. });
        assert!(!is_network_error || self.log.has_broken_connection, "false error: {error:?}, but no connection broke");
    }

    pub(super) fn check_timeouts(&self, state: &ChatState) {
        let delay_ms = self.engine.deadline().map_or(0, |deadline| deadline.saturating_sub(self.now));
        assert!(delay_ms <= MAX_TIMER_MS, "late timer: the next deadline is in {delay_ms} ms");

        let silence_ms = self.now - self.log.last_progress_at;
        let is_waiting = state.activity == Activity::Running
            && self.running_tools.is_empty()
            && self.connections.iter().any(Connection::is_stalled);
        assert!(
            !is_waiting || silence_ms <= MAX_SILENCE_MS || state.is_stalled,
            "missing notice: nothing has arrived for {silence_ms} ms"
        );
    }
}
