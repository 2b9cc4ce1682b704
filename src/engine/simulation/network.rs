//! Transfers requests and responses. It drops, delays, rejects, truncates, duplicates and stalls them, and logs which
//! frames were delivered.

use std::collections::VecDeque;

use super::{
    server::{Frame, Response, SharedRun, Signal},
    world::World,
};
use crate::{
    engine::{Head, Incoming, Input, JobId},
    model::Timestamp,
    protocol::Request,
};

pub struct Connection {
    job: JobId,
    request: Request,
    state: State,
}

enum State {
    InTransit {
        arrives_at: Timestamp,
    },
    Open(Body),
    /// Broken, and neither end is notified.
    Stalled,
}

#[derive(Default)]
struct Body {
    status: u16,
    /// Written by the server and not yet delivered.
    buffer: Vec<u8>,
    delivered_length: usize,
    /// The signals in `buffer`, each with the offset in the body at which its frame ends.
    signals: VecDeque<(usize, Signal)>,
    /// The run that the response streams, and the index of its next frame.
    source: Option<(SharedRun, usize)>,
}

impl Body {
    fn write_frame(&mut self, frame: &Frame) {
        self.buffer.extend(frame.text.bytes());
        let end_offset = self.delivered_length + self.buffer.len();
        self.signals.extend(frame.signals.iter().map(|signal| (end_offset, signal.clone())));
    }

    fn disconnect(&self, now: Timestamp) {
        if let Some((run, _)) = self.source.as_ref().filter(|(run, _)| run.borrow().aborts_on_disconnect) {
            run.borrow_mut().abort(now);
        }
    }
}

impl Connection {
    pub fn is_stalled(&self) -> bool {
        matches!(self.state, State::Stalled)
    }
}

impl World {
    pub fn open_connection(&mut self, job: JobId, request: Request) {
        let latency_ms = if self.should_inject_fault(20) { self.rng.next_below(600) as u64 } else { 0 };
        self.connections.push(Connection {
            job,
            request,
            state: State::InTransit { arrives_at: self.now + latency_ms },
        });
    }

    /// Advances every connection by one tick.
    pub fn advance_network(&mut self) {
        if self.offline_until.take_if(|until| *until <= self.now).is_some() {
            self.trace(|| "online".into());
            self.handle(Input::Online(true));
        } else if self.offline_until.is_none() && self.should_inject_fault(300) {
            self.trace(|| "offline".into());
            self.offline_until = Some(self.now + self.rng.next_below(1000) as u64);
            self.handle(Input::Online(false));
        }
        for job in self.connections.iter().map(|connection| connection.job).collect::<Vec<_>>() {
            let Some(index) = self.connections.iter().position(|connection| connection.job == job) else { continue };
            let Connection { request, state, .. } = self.connections.remove(index);
            let (state, arrivals) = match state {
                State::InTransit { arrives_at } if arrives_at <= self.now => self.deliver_request(&request),
                State::Open(body) => self.deliver_bytes(&request, body),
                state => (Some(state), Vec::new()),
            };
            self.connections.extend(state.map(|state| Connection { job, request, state }));
            for incoming in arrivals {
                self.trace(|| format!("{job:?} {}", describe_incoming(&incoming)));
                self.handle(Input::Incoming(job, incoming));
            }
        }
    }

    /// Closes connections from the client's side. A request in transit may still reach the server.
    pub fn close_connections(&mut self, should_close: impl Fn(JobId) -> bool) {
        for Connection { job, request, state } in
            self.connections.extract_if(.., |connection| should_close(connection.job)).collect::<Vec<_>>()
        {
            match state {
                State::InTransit { .. } if self.offline_until.is_none() && self.rng.one_in(2) => {
                    self.trace(|| format!("{job:?} is aborted, but reaches the server"));
                    self.call_server(&request).disconnect(self.now);
                    if request.method != "GET" {
                        self.record_unconfirmed_request();
                    }
                }
                State::InTransit { .. } if request.method != "GET" => self.record_unrecoverable_fault(),
                State::Open(body) => body.disconnect(self.now),
                _ => {}
            }
        }
    }

    fn call_server(&mut self, request: &Request) -> Body {
        let account = &mut self.accounts[self.account_index];
        let body = match account.server.respond(request, &mut self.agent, self.now) {
            Response::Plain(status, text) => Body { status, buffer: text.into(), ..Body::default() },
            Response::Stream { replayed, run, next_index } => {
                let mut body = Body { status: 200, source: Some((run, next_index)), ..Body::default() };
                replayed.iter().for_each(|frame| body.write_frame(frame));
                body
            }
        };
        let is_unrecoverable = match body.status {
            // The run has expired.
            204 => request.method == "GET",
            // The channel has a run that the client could not read or stop.
            409 => account.may_be_out_of_sync,
            // The client guessed wrongly. `check_prompt_calls` has shown that it could not know.
            422 => true,
            _ => false,
        };
        if is_unrecoverable {
            self.record_unrecoverable_fault();
        }
        body
    }

    fn deliver_request(&mut self, request: &Request) -> (Option<State>, Vec<Incoming>) {
        let is_offline = self.offline_until.is_some();
        let status = if is_offline || self.should_inject_fault(25) {
            self.rng.choose(&[None, None, Some(429), Some(503)]).filter(|_| !is_offline)
        } else {
            let body = self.call_server(request);
            if !self.should_inject_fault(25) {
                self.inject_server_error(request, &body, 20);
                return open_body(body);
            }
            self.trace(|| "the request reaches the server, and its response is lost".into());
            body.disconnect(self.now);
            self.rng.choose(&[None, None, Some(504)])
        };
        if request.method == "GET" {
            self.record_failed_read();
        } else {
            self.record_unrecoverable_fault();
        }
        self.account_mut().may_be_out_of_sync = true;
        match status {
            Some(status) => open_body(Body { status, buffer: "<html>Try later</html>".into(), ..Body::default() }),
            None if !is_offline && self.rng.one_in(4) => self.stall(Vec::new()),
            None => {
                self.log.has_broken_connection = true;
                (None, vec![Incoming::NetworkError])
            }
        }
    }

    fn deliver_bytes(&mut self, request: &Request, mut body: Body) -> (Option<State>, Vec<Incoming>) {
        self.inject_server_error(request, &body, 80);
        let is_fully_written = self.write_due_frames(&mut body);
        let is_broken = body.source.is_some() && (self.offline_until.is_some() || self.should_inject_fault(30));
        let available = body.buffer.len();
        let length = if is_broken || self.rng.one_in(3) { self.rng.next_below(available + 1) } else { available };
        let mut arrivals = Vec::from_iter((length > 0).then(|| Incoming::Bytes(body.buffer.drain(..length).collect())));
        body.delivered_length += length;
        if body.source.is_some() && length > 0 {
            self.log.last_progress_at = self.now;
        }

        let is_stalled = is_broken && self.rng.one_in(6);
        // A proxy may close a truncated response cleanly.
        let is_clean_end =
            if is_broken { !is_stalled && self.rng.one_in(3) } else { is_fully_written && length == available };
        // At a clean end, the last frame counts as delivered without its two line feeds.
        let offset = body.delivered_length + if is_clean_end { 2 } else { 0 };
        while let Some((_, signal)) = body.signals.pop_front_if(|(end_offset, _)| *end_offset <= offset) {
            self.log.delivered.insert(signal);
        }
        if is_broken {
            body.disconnect(self.now);
            self.record_disconnect(request);
        } else if is_clean_end && matches!(body.status, 429 | 503) {
            self.record_rejected_approvals(request);
        }
        if is_stalled {
            return self.stall(arrivals);
        }
        if is_clean_end || is_broken {
            self.log.has_broken_connection |= is_broken;
            arrivals.push(if is_clean_end { Incoming::End } else { Incoming::NetworkError });
            return (None, arrivals);
        }
        (Some(State::Open(body)), arrivals)
    }

    fn stall(&self, arrivals: Vec<Incoming>) -> (Option<State>, Vec<Incoming>) {
        self.trace(|| "the connection stalls".into());
        (Some(State::Stalled), arrivals)
    }

    /// Returns whether the server has written all of `body`.
    fn write_due_frames(&mut self, body: &mut Body) -> bool {
        let Some((run, next_index)) = body.source.clone() else { return true };
        let due_count = run.borrow().count_due_frames(self.now).max(next_index);
        for frame in run.borrow().frames.get(next_index..due_count).unwrap_or_default() {
            body.write_frame(frame);
            if self.server().is_stateful() && self.should_inject_fault(120) {
                body.write_frame(frame);
            }
        }
        body.source = Some((run.clone(), due_count));
        due_count >= run.borrow().frames.len()
    }

    fn inject_server_error(&mut self, request: &Request, body: &Body, denominator: usize) {
        let Some((run, _)) = &body.source else { return };
        // Real servers send the result of a started tool before they report an error of their own.
        let can_fail = run.borrow().is_generating(self.now) && !run.borrow().has_pending_output(self.now);
        if can_fail && self.should_inject_fault(denominator) {
            self.trace(|| "the run fails on the server".into());
            // An approval that the run has not consumed is safe to send again.
            for id in run.borrow().list_pending_executions() {
                self.log.get_call_mut(&id).is_approval_postable = true;
            }
            let calls = self.server().parse_prompt(request).into_iter().flat_map(|prompt| prompt.calls);
            for call in calls.filter(|call| call.is_approval_response) {
                let call = self.log.get_call_mut(&call.id);
                call.may_be_discarded = call.is_reselected;
            }
            self.accounts[self.account_index].server.fail_run(run, self.now);
            self.record_unrecoverable_fault();
            self.update_active_turns(|turn| turn.has_server_error = true);
        }
    }
}

fn open_body(body: Body) -> (Option<State>, Vec<Incoming>) {
    let head = Head { status: body.status, is_event_stream: body.source.is_some(), ..Head::default() };
    (Some(State::Open(body)), vec![Incoming::Head(head)])
}

fn describe_incoming(incoming: &Incoming) -> String {
    match incoming {
        Incoming::Head(head) => head.status.to_string(),
        Incoming::Bytes(bytes) => String::from_utf8_lossy(bytes).replace('\n', " "),
        Incoming::End => "ends".into(),
        _ => "network error".into(),
    }
}
