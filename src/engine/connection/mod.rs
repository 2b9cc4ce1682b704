//! The link that carries one response: its state, timeouts, backoff and framing. It knows nothing of messages.

mod backoff;
mod exchange;
mod frames;
mod socket;

use backoff::{Attempt, Backoff};
pub use exchange::{BODY_LIMIT, Exchange, Failure, create_http_error, may_have_arrived};
pub use frames::LONG_LINE;
pub use socket::{Socket, SocketMessage};

use super::{Incoming, JobId};
use crate::{
    model::{ChatError, Event, Timestamp},
    transcript::Progress,
};

/// A connection that lasted this long was working, even if a slow tool left it without events.
const HEALTHY_DURATION_MS: u64 = 10_000;
/// After this long without bytes, a standby connection is opened.
const IDLE_TIMEOUT_MS: u64 = 30_000;
/// After this long without bytes and with no tool running, the connection counts as failed.
const DEAD_TIMEOUT_MS: u64 = 600_000;
/// How long a stream that may be complete is given to continue.
const LINGER_MS: u64 = 1_000;
/// How long a socket may take to start a replay, which may include starting the agent.
const HANDSHAKE_TIMEOUT_MS: u64 = 120_000;

pub struct Connection {
    state: ConnectionState,
    /// Replaces an idle connection only once the server responds to it, so that a slow tool is never interrupted.
    standby: Option<Exchange>,
    backoff: Backoff,
    idle_since: Timestamp,
    is_reconnecting: bool,
    /// The last working connection was closed for its silence, and did not fail.
    has_timed_out: bool,
}

#[expect(clippy::large_enum_variant, reason = "a link is consumed at once, and never stored")]
pub enum Link {
    Http(Exchange),
    /// The endpoint's [`Socket`].
    Socket,
}

enum ConnectionState {
    Http(Exchange),
    Socket {
        opened_at: Timestamp,
        is_accepted: bool,
    },
    Waiting {
        until: Timestamp,
    },
    /// Requesting the status of the run before resuming its stream.
    Probing(Exchange),
}

pub enum ConnectionEvent {
    /// The head of an event stream has arrived.
    StreamOpened,
    /// Part of a successful body, for [`Exchange::next_frame`].
    Bytes(Vec<u8>),
    /// From a custom backend.
    Events(Vec<Event>),
    /// A successful body is complete.
    BodyEnded,
    /// The network has failed, or an unsuccessful body is complete.
    Disconnected,
    Unsent(ChatError),
    Probed(Result<String, Failure>),
    /// The standby connection has replaced the idle one.
    StandbyOpened,
    StandbyFailed,
}

/// What the run expects of the connection, which selects its timeout.
#[derive(Clone, Copy, Default)]
pub struct Expectation {
    /// The response would be complete if nothing more arrived.
    pub may_end: bool,
    /// The request starts nothing on the server.
    pub is_reading: bool,
}

#[derive(Debug, PartialEq)]
pub enum Timeout {
    /// The backoff delay is over.
    Reconnect,
    ProbeFailed,
    Close,
    OpenStandby,
}

impl ConnectionState {
    fn open(link: Link, now: Timestamp) -> Self {
        match link {
            Link::Http(exchange) => Self::Http(exchange),
            Link::Socket => Self::Socket { opened_at: now, is_accepted: false },
        }
    }
}

impl Connection {
    pub fn new(link: Link, now: Timestamp) -> Self {
        Self {
            state: ConnectionState::open(link, now),
            standby: None,
            backoff: Backoff::default(),
            idle_since: now,
            is_reconnecting: false,
            has_timed_out: false,
        }
    }

    /// The HTTP request that carries the response.
    pub fn exchange(&self) -> Option<&Exchange> {
        if let ConnectionState::Http(exchange) = &self.state { Some(exchange) } else { None }
    }

    pub fn exchange_mut(&mut self) -> Option<&mut Exchange> {
        if let ConnectionState::Http(exchange) = &mut self.state { Some(exchange) } else { None }
    }

    pub fn has_job(&self, job: JobId) -> bool {
        self.latest_request().into_iter().chain(&self.standby).any(|exchange| exchange.job() == job)
    }

    pub fn is_connected(&self) -> bool {
        matches!(self.state, ConnectionState::Http(_) | ConnectionState::Socket { .. }) && !self.is_reconnecting
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.state, ConnectionState::Waiting { .. })
    }

    pub fn is_socket_accepted(&self) -> bool {
        matches!(self.state, ConnectionState::Socket { is_accepted: true, .. })
    }

    pub fn is_reconnecting(&self) -> bool {
        self.is_reconnecting
    }

    pub fn has_timed_out(&self) -> bool {
        self.has_timed_out
    }

    /// Whether the conversation had this `progress` at the last disconnection.
    pub fn was_disconnected_at(&self, progress: Progress) -> bool {
        self.backoff.disconnected_at() == Some(progress)
    }

    pub fn set_disconnected_at(&mut self, progress: Option<Progress>) {
        self.backoff.set_disconnected_at(progress);
    }

    /// The server has begun to respond on the current link.
    pub fn mark_accepted(&mut self) {
        (self.is_reconnecting, self.has_timed_out) = (false, false);
        if let ConnectionState::Socket { is_accepted, .. } = &mut self.state {
            *is_accepted = true;
        }
    }

    pub fn mark_timed_out(&mut self) {
        self.has_timed_out = true;
    }

    pub fn switch_to(&mut self, link: Link, now: Timestamp) {
        (self.state, self.standby, self.idle_since) = (ConnectionState::open(link, now), None, now);
    }

    pub fn start_probe(&mut self, probe: Exchange) {
        self.state = ConnectionState::Probing(probe);
    }

    /// Restarts the idle timeout. `send_request` is called only if there is an HTTP stream to stand by for.
    pub fn open_standby(&mut self, now: Timestamp, send_request: impl FnOnce() -> Option<Exchange>) {
        self.idle_since = now;
        if self.exchange().is_some() {
            self.standby = send_request();
        }
    }

    pub fn receive(&mut self, job: JobId, incoming: Incoming, now: Timestamp) -> Option<ConnectionEvent> {
        if let Some(standby) = self.standby.take_if(|standby| standby.job() == job) {
            return self.receive_on_standby(standby, incoming, now);
        }
        let exchange = match &mut self.state {
            ConnectionState::Http(exchange) if exchange.job() == job => exchange,
            ConnectionState::Probing(probe) if probe.job() == job => {
                return probe.collect(incoming).map(ConnectionEvent::Probed);
            }
            _ => return None,
        };
        (self.standby, self.idle_since) = (None, now);
        exchange.record_activity(&incoming, now);
        match incoming {
            Incoming::Head(head) => {
                exchange.set_head(head);
                exchange.is_stream().then_some(ConnectionEvent::StreamOpened)
            }
            Incoming::Bytes(bytes) => {
                exchange.buffer_body(&bytes);
                exchange.is_success().then_some(ConnectionEvent::Bytes(bytes))
            }
            Incoming::Events(events) => Some(ConnectionEvent::Events(events)),
            Incoming::End if exchange.is_success() => Some(ConnectionEvent::BodyEnded),
            Incoming::End | Incoming::NetworkError => Some(ConnectionEvent::Disconnected),
            Incoming::Unsent(error) => Some(ConnectionEvent::Unsent(error)),
        }
    }

    pub fn deadline(&self, expectation: Expectation) -> Option<Timestamp> {
        match &self.state {
            ConnectionState::Http(exchange) if expectation.may_end => Some(exchange.last_data_at() + LINGER_MS),
            ConnectionState::Http(exchange) if expectation.is_reading && !exchange.has_response() => {
                Some(exchange.deadline())
            }
            ConnectionState::Http(_) => Some(self.idle_since + IDLE_TIMEOUT_MS),
            ConnectionState::Socket { opened_at, is_accepted } => {
                (expectation.is_reading && !is_accepted).then_some(opened_at + HANDSHAKE_TIMEOUT_MS)
            }
            ConnectionState::Waiting { until } => Some(*until),
            ConnectionState::Probing(probe) => Some(probe.deadline()),
        }
    }

    pub fn handle_timeout(&mut self, now: Timestamp, expectation: Expectation, may_run_tool: bool) -> Option<Timeout> {
        self.deadline(expectation).filter(|deadline| *deadline <= now)?;
        let timeout = match &self.state {
            ConnectionState::Waiting { .. } => return Some(Timeout::Reconnect),
            ConnectionState::Probing(_) => Timeout::ProbeFailed,
            ConnectionState::Socket { .. } => Timeout::Close,
            ConnectionState::Http(exchange) => {
                let is_unanswered = expectation.is_reading && !exchange.has_response();
                let is_dead = now >= exchange.last_bytes_at() + DEAD_TIMEOUT_MS && !may_run_tool;
                if !(expectation.may_end || is_unanswered || is_dead) {
                    return Some(Timeout::OpenStandby);
                }
                Timeout::Close
            }
        };
        self.has_timed_out |= !self.is_reconnecting;
        Some(timeout)
    }

    /// Drops the link and starts the backoff delay. Returns false if no attempt is left.
    pub fn schedule_reconnect(
        &mut self,
        now: Timestamp,
        progress: Progress,
        is_route_known: bool,
        is_online: bool,
    ) -> bool {
        let request = self.latest_request();
        let streaming_since = match &self.state {
            ConnectionState::Socket { opened_at, is_accepted: true } => Some(*opened_at),
            _ => request.filter(|exchange| exchange.is_stream()).map(Exchange::opened_at),
        };
        let attempt = Attempt {
            progress,
            was_healthy: streaming_since.is_some_and(|since| now >= since + HEALTHY_DURATION_MS),
            has_response: request.is_some_and(|exchange| exchange.head().is_some()),
            retry_after_ms: request.and_then(|exchange| exchange.head()?.retry_after).unwrap_or(0),
            is_route_known,
            is_online,
        };
        let Some(delay) = self.backoff.next_delay(attempt) else { return false };
        (self.state, self.standby, self.is_reconnecting) =
            (ConnectionState::Waiting { until: now + delay }, None, true);
        true
    }

    fn latest_request(&self) -> Option<&Exchange> {
        if let ConnectionState::Probing(probe) = &self.state { Some(probe) } else { self.exchange() }
    }

    fn receive_on_standby(
        &mut self,
        mut standby: Exchange,
        incoming: Incoming,
        now: Timestamp,
    ) -> Option<ConnectionEvent> {
        match incoming {
            Incoming::Head(head) if head.status == 200 && head.is_event_stream => {
                standby.set_head(head);
                self.switch_to(Link::Http(standby), now);
                Some(ConnectionEvent::StandbyOpened)
            }
            Incoming::NetworkError => Some(ConnectionEvent::StandbyFailed),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Head;

    const READING: Expectation = Expectation { may_end: false, is_reading: true };

    fn create_head(status: u16) -> Incoming {
        Incoming::Head(Head { status, is_event_stream: true, ..Head::default() })
    }

    fn open_stream() -> Connection {
        let mut connection = Connection::new(Link::Http(Exchange::new(JobId(1), 0)), 0);
        assert!(matches!(connection.receive(JobId(1), create_head(200), 0), Some(ConnectionEvent::StreamOpened)));
        connection
    }

    #[test]
    fn standby_replaces_an_idle_stream_only_if_the_server_accepts_it() {
        for (status, expected_job) in [(404, JobId(1)), (200, JobId(2))] {
            let mut connection = open_stream();
            assert_eq!(connection.handle_timeout(IDLE_TIMEOUT_MS, READING, false), Some(Timeout::OpenStandby));
            connection.open_standby(IDLE_TIMEOUT_MS, || Some(Exchange::new(JobId(2), IDLE_TIMEOUT_MS)));
            connection.receive(JobId(2), create_head(status), IDLE_TIMEOUT_MS);
            let jobs: Vec<_> = [JobId(1), JobId(2)].into_iter().filter(|job| connection.has_job(*job)).collect();
            assert_eq!(jobs, [expected_job]);
        }
    }

    #[test]
    fn silent_stream_is_closed_unless_a_tool_may_be_running() {
        let mut connection = open_stream();
        assert_eq!(connection.handle_timeout(DEAD_TIMEOUT_MS, READING, true), Some(Timeout::OpenStandby));
        assert_eq!(connection.handle_timeout(DEAD_TIMEOUT_MS, READING, false), Some(Timeout::Close));
        assert!(connection.has_timed_out());
    }

    #[test]
    fn reconnecting_drops_the_link_and_ignores_its_input() {
        let mut connection = open_stream();
        assert!(connection.schedule_reconnect(0, Progress::default(), true, true));
        assert!(!connection.has_job(JobId(1)) && connection.receive(JobId(1), Incoming::End, 0).is_none());
        assert_eq!(connection.handle_timeout(199, READING, false), None);
        assert_eq!(connection.handle_timeout(200, READING, false), Some(Timeout::Reconnect));
    }

    #[test]
    fn accepted_socket_has_no_timeout() {
        let mut connection = Connection::new(Link::Socket, 0);
        assert_eq!(connection.deadline(READING), Some(HANDSHAKE_TIMEOUT_MS));
        connection.mark_accepted();
        assert_eq!(connection.deadline(READING), None);
    }
}
