//! Schedules the attempts to reconnect.

use crate::transcript::Progress;

const DELAYS_MS: [u64; 7] = [200, 500, 1_000, 2_000, 4_000, 8_000, 15_000];
/// The attempts on an optional route that has not responded yet. A response that CORS blocks, as it often does a 404,
/// looks like a network error.
const UNANSWERED_ATTEMPTS: usize = 4;
/// A longer `Retry-After` is not waited for.
const MAX_DELAY_MS: u64 = 300_000;
/// Coming back online ends this delay early.
const OFFLINE_DELAY_MS: u64 = 30_000;

#[derive(Default)]
pub struct Backoff {
    attempt_count: usize,
    /// An attempt to reconnect has had a response, with any status.
    has_response: bool,
    /// The progress of the conversation at the last disconnection.
    disconnected_at: Option<Progress>,
}

/// Describes the connection that has just failed.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub progress: Progress,
    /// It lasted long enough to have been working, even without new events.
    pub was_healthy: bool,
    pub has_response: bool,
    pub retry_after_ms: u64,
    /// The route exists, and CORS cannot be why it fails.
    pub is_route_known: bool,
    pub is_online: bool,
}

impl Backoff {
    pub fn disconnected_at(&self) -> Option<Progress> {
        self.disconnected_at
    }

    pub fn set_disconnected_at(&mut self, progress: Option<Progress>) {
        self.disconnected_at = progress;
    }

    /// The delay before the next attempt in milliseconds, or `None` if there is to be none.
    pub fn next_delay(&mut self, attempt: Attempt) -> Option<u64> {
        if attempt.was_healthy || Some(attempt.progress) > self.disconnected_at {
            self.attempt_count = 0;
        }
        self.has_response |= self.disconnected_at.replace(attempt.progress).is_some() && attempt.has_response;
        let max_count = if attempt.is_route_known || self.has_response { DELAYS_MS.len() } else { UNANSWERED_ATTEMPTS };
        let delay = if attempt.is_online { *DELAYS_MS[..max_count].get(self.attempt_count)? } else { OFFLINE_DELAY_MS };
        self.attempt_count += usize::from(attempt.is_online);
        Some(delay.max(attempt.retry_after_ms)).filter(|delay| *delay <= MAX_DELAY_MS)
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use super::*;

    const ATTEMPT: Attempt = Attempt {
        progress: (1, (0, 0), Reverse(0)),
        was_healthy: false,
        has_response: false,
        retry_after_ms: 0,
        is_route_known: true,
        is_online: true,
    };

    fn list_delays(backoff: &mut Backoff, attempt: Attempt) -> Vec<u64> {
        std::iter::from_fn(|| backoff.next_delay(attempt)).take(10).collect()
    }

    #[test]
    fn progress_restarts_the_schedule() {
        let mut backoff = Backoff::default();
        assert_eq!(list_delays(&mut backoff, ATTEMPT), DELAYS_MS);
        assert_eq!(backoff.next_delay(Attempt { progress: (1, (1, 0), Reverse(0)), ..ATTEMPT }), Some(200));
    }

    #[test]
    fn optional_route_gets_fewer_attempts_until_it_responds() {
        let count_attempts = |attempt| list_delays(&mut Backoff::default(), attempt).len();
        assert_eq!(count_attempts(Attempt { is_route_known: false, ..ATTEMPT }), UNANSWERED_ATTEMPTS);
        assert_eq!(count_attempts(Attempt { is_route_known: false, has_response: true, ..ATTEMPT }), DELAYS_MS.len());
        assert_eq!(count_attempts(Attempt { is_online: false, ..ATTEMPT }), 10);
    }

    #[test]
    fn retry_after_is_obeyed_up_to_a_limit() {
        let get_delay = |retry_after_ms| Backoff::default().next_delay(Attempt { retry_after_ms, ..ATTEMPT });
        assert_eq!((get_delay(5_000), get_delay(MAX_DELAY_MS + 1)), (Some(5_000), None));
    }
}
