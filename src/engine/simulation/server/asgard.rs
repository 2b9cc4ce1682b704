use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    Agent, Config, Frame, Outcome, Prompt, Request, Response, Run, Server, SharedRun, Signal, TOOL_OUTPUT, Timestamp,
    Tool,
    prompt::{PromptCall, as_list, as_text, parse_body},
};
use crate::engine::simulation::script::{Call, find_turns};

const MESSAGE_PATH: &str = "/bot/message/sse";

pub struct Asgard {
    /// Whether a rejoin repeats the transient frames of the active run. The real server's behaviour is unconfirmed.
    repeats_transient_frames: bool,
    /// The channel exists once it has a run.
    runs: Vec<ChannelRun>,
}

struct ChannelRun {
    id: String,
    /// `None` for the greeting.
    turn: Option<usize>,
    /// The `message.user` frame, which only a replay contains, and its cursor.
    user_frame: Option<(usize, Frame)>,
    run: SharedRun,
    /// For each frame of `run`: its cursor, and whether the transcript stores it.
    frame_cursors: Vec<(usize, bool)>,
    consent: Option<Consent>,
    is_aborted: bool,
    has_failed: bool,
}

/// The approval request that ends a run.
#[derive(Clone)]
struct Consent {
    calls: Vec<(String, Call)>,
    frame_index: usize,
    /// The jobs that are handled once the request has its response.
    handled_jobs: HashSet<String>,
}

impl Consent {
    fn is_answered_by(&self, prompt: &Prompt) -> bool {
        let has_response = |id: &String| prompt.calls.iter().any(|response| response.id == *id);
        prompt.calls.len() == self.calls.len() && self.calls.iter().all(|(id, _)| has_response(id))
    }
}

impl Asgard {
    pub fn new(repeats_transient_frames: bool) -> Self {
        Self { repeats_transient_frames, runs: Vec::new() }
    }

    fn find_active_run(&self, now: Timestamp) -> Option<&ChannelRun> {
        self.runs.last().filter(|last| last.run.borrow().is_active(now))
    }

    fn post_message(&mut self, request: &Request, agent: &mut Agent, now: Timestamp) -> Response {
        let prompt = self.parse_prompt(request).unwrap();
        let previous = self.runs.last();
        let consent = previous.and_then(|previous| previous.consent.clone());
        if self.find_active_run(now).is_some() || prompt.calls.is_empty() == consent.is_some() {
            return Response::Plain(409, r#"{"error":"the channel cannot take this turn now"}"#);
        }
        if self.is_stale_response(&prompt) {
            // The real server's response is unconfirmed. Stop may send stale denials, which are harmless.
            assert!(
                prompt.calls.iter().all(|call| call.outcome != Outcome::Approved),
                "invalid request: stale approval"
            );
            return Response::Plain(400, r#"{"error":"these calls are not pending"}"#);
        }
        let turn = if consent.is_some() { previous.unwrap().turn } else { prompt.turn };
        let cursor = previous.map_or(0, ChannelRun::cursor) + usize::from(prompt.turn.is_some());
        let mut run = ChannelRun::new(turn, cursor, agent, now);
        if let Some(consent) = consent {
            run.push_consent_results(&consent, &prompt, agent);
            run.push_steps(consent.handled_jobs, agent);
        } else if let Some(turn) = turn {
            let body = parse_body(request);
            let (id, custom_id) = (format!("user-{}", run.id), &body["customMessageId"]);
            let fact = json!({ "messageId": id, "customMessageId": custom_id, "text": body["text"] });
            run.user_frame = Some((cursor, run.build_frame(cursor, "message.user", "messageUser", fact)));
            agent.start_counts[turn] += 1;
            run.push_steps(self.list_handled_jobs(turn, agent), agent);
        }
        run.push_transient("run.done", "runDone", json!({}));
        self.runs.push_mut(run).run.clone().into()
    }

    /// The model reads the channel: after an aborted run it skips the executed jobs, and otherwise it starts again.
    fn list_handled_jobs(&self, turn: usize, agent: &Agent) -> HashSet<String> {
        let is_unfinished = self.runs.iter().any(|run| run.turn == Some(turn) && run.is_aborted);
        let executed_calls = agent.calls.values().filter(|call| is_unfinished && call.execution_count > 0);
        executed_calls.map(|call| call.job.clone()).collect()
    }

    /// Whether `prompt` responds to an approval request that an earlier run has already consumed.
    fn is_stale_response(&self, prompt: &Prompt) -> bool {
        let mut earlier = self.runs.iter().rev().skip(1).filter_map(|run| run.consent.as_ref());
        earlier.any(|consent| consent.is_answered_by(prompt))
    }

    fn rejoin(&self, cursor: usize, now: Timestamp) -> Response {
        let Some(last) = self.runs.last() else { return Response::Plain(404, "") };
        let active = self.find_active_run(now);
        let mut replayed = vec![last.build_frame(cursor, "run.init", "runInit", json!({}))];
        for run in &self.runs {
            let repeats = self.repeats_transient_frames && active.is_some_and(|active| active.id == run.id);
            replayed.extend(run.user_frame.iter().filter(|(id, _)| *id > cursor).map(|(_, frame)| frame.clone()));
            for (frame, &(id, is_stored)) in run.run.borrow().frames.iter().zip(&run.frame_cursors).skip(1) {
                if frame.at <= now && if is_stored { id > cursor } else { repeats && id >= cursor } {
                    replayed.push(frame.clone());
                }
            }
        }
        let next_index = last.run.borrow().count_due_frames(now);
        // Without a repeated approval request, a client that missed it could never continue.
        if let Some(consent) = last.consent.as_ref().filter(|consent| consent.frame_index < next_index) {
            replayed.push(last.run.borrow().frames[consent.frame_index].clone());
        }
        if active.is_none() {
            replayed.push(last.build_frame(last.cursor(), "run.done", "runDone", json!({})));
        }
        Response::Stream { replayed, run: last.run.clone(), next_index }
    }

    fn suspend(&mut self, url: &str, now: Timestamp) {
        let request_id = url.split_once("request_id=").and_then(|(_, suffix)| suffix.split('&').next());
        if self.find_active_run(now).is_some_and(|run| request_id.is_none_or(|id| id == run.id)) {
            let run = self.runs.last_mut().unwrap();
            run.abort(now);
            run.push_transient("run.done", "runDone", json!({}));
        }
    }

    fn get_metadata(&self, now: Timestamp) -> Response {
        match self.runs.last() {
            None => Response::Plain(404, ""),
            Some(last) if last.has_failed => Response::Plain(200, r#"{"data":{"runState":"ERROR"}}"#),
            Some(last) if last.run.borrow().is_active(now) => {
                Response::Plain(200, r#"{"data":{"runState":"RUNNING"}}"#)
            }
            Some(_) => Response::Plain(200, r#"{"data":{"runState":"IDLE"}}"#),
        }
    }
}

impl Server for Asgard {
    fn config(&self) -> Config {
        Config::asgard("/bot")
    }

    fn tools(&self) -> &'static [Tool] {
        &[Tool::Server, Tool::Server, Tool::Gated, Tool::Denied]
    }

    fn is_resumable(&self) -> bool {
        true
    }

    fn is_stateful(&self) -> bool {
        true
    }

    fn parse_prompt(&self, request: &Request) -> Option<Prompt> {
        let body = (request.method == "POST" && request.url.starts_with(MESSAGE_PATH)).then(|| parse_body(request))?;
        let calls = as_list(&body["toolCallConsents"]).iter().map(|response| PromptCall {
            id: as_text(&response["toolCallId"]).to_owned(),
            outcome: if response["result"] == "DENY_ONCE" { Outcome::Rejected } else { Outcome::Approved },
            is_approval_response: true,
        });
        let turn = find_turns(as_text(&body["text"])).next();
        Some(Prompt { turn, reply_text: String::new(), calls: calls.collect() })
    }

    fn respond(&mut self, request: &Request, agent: &mut Agent, now: Timestamp) -> Response {
        match (request.method, request.url.split('?').next().unwrap()) {
            ("POST", MESSAGE_PATH) => self.post_message(request, agent, now),
            ("GET", MESSAGE_PATH) => {
                self.rejoin(request.header("Last-Event-ID").map_or(0, |id| id.parse().unwrap()), now)
            }
            ("GET", "/bot/channel/metadata") => self.get_metadata(now),
            ("POST", "/bot/message/suspend") => {
                self.suspend(&request.url, now);
                Response::Plain(200, "{}")
            }
            ("DELETE", "/bot/channel") => {
                self.suspend("", now);
                self.runs.clear();
                Response::Plain(204, "")
            }
            route => panic!("invalid request: unknown route {route:?}"),
        }
    }

    fn fail_run(&mut self, _: &SharedRun, now: Timestamp) {
        let Some(run) = self.runs.last_mut() else { return };
        run.abort(now);
        run.has_failed = true;
        run.push_transient("run.error", "runError", json!({ "error": { "message": "overloaded" } }));
    }
}

impl ChannelRun {
    fn new(turn: Option<usize>, cursor: usize, agent: &mut Agent, now: Timestamp) -> Self {
        let (id, run) = (agent.generate_id(), agent.start_run(Run::new(now, false)));
        let mut run = Self {
            id,
            turn,
            user_frame: None,
            run,
            frame_cursors: Vec::new(),
            consent: None,
            is_aborted: false,
            has_failed: false,
        };
        run.push_frame(cursor, false, run.build_frame(cursor, "run.init", "runInit", json!({})));
        run
    }

    fn abort(&mut self, now: Timestamp) {
        let frame_count = self.run.borrow().count_due_frames(now).max(1);
        self.run.borrow_mut().frames.truncate(frame_count);
        self.frame_cursors.truncate(frame_count);
        self.is_aborted = true;
        self.consent.take_if(|consent| consent.frame_index >= frame_count);
    }

    fn push_steps(&mut self, mut handled_jobs: HashSet<String>, agent: &mut Agent) {
        let turn = self.turn.expect("a greeting has no steps");
        for step in agent.list_remaining_steps(turn, |job| handled_jobs.contains(job)) {
            if !step.deltas.is_empty() {
                self.push_message(&agent.generate_id(), &step.deltas);
            }
            handled_jobs.extend(step.calls.iter().map(|call| call.job.clone()));
            let calls: Vec<_> = step.calls.into_iter().map(|call| (agent.issue_call(turn, &call), call)).collect();
            calls.iter().for_each(|(id, call)| self.push_call_start(id, id, call));
            let (gated, ungated): (Vec<_>, Vec<_>) = calls.into_iter().partition(|(_, call)| call.tool != Tool::Server);
            ungated.iter().for_each(|(id, call)| self.push_execution(id, id, call));
            if !gated.is_empty() {
                return self.push_consent(Consent {
                    calls: gated,
                    frame_index: self.frame_cursors.len(),
                    handled_jobs,
                });
            }
        }
    }

    fn push_consent(&mut self, consent: Consent) {
        let pending_calls = consent.calls.iter().map(|(id, call)| {
            let mut pending_call = describe_call(call);
            pending_call["toolCallId"] = id.as_str().into();
            pending_call
        });
        let fact = json!({ "pendingCalls": pending_calls.collect::<Vec<_>>() });
        let mut frame = self.build_frame(self.cursor(), "tool_call.consent", "toolCallConsent", fact);
        for (id, _) in &consent.calls {
            frame.signals.extend([Signal::Start(id.clone()), Signal::ApprovalRequest(id.clone())]);
        }
        self.push_frame(self.cursor(), false, frame);
        self.consent = Some(consent);
    }

    fn push_consent_results(&mut self, consent: &Consent, prompt: &Prompt, agent: &mut Agent) {
        assert!(consent.is_answered_by(prompt), "invalid request: the responses do not match the pending calls");
        for (id, call) in &consent.calls {
            if prompt.calls.iter().any(|response| response.id == *id && response.outcome != Outcome::Approved) {
                self.push_call_end(id, call, None);
            } else if consent.calls.len() == 1 {
                self.push_execution(id, id, call);
            } else {
                // With several pending calls, the server starts each approved one again under a new id.
                let wire_id = format!("{id}~{}", agent.generate_id());
                self.push_call_start(id, &wire_id, call);
                self.push_execution(id, &wire_id, call);
            }
        }
    }

    fn push_message(&mut self, id: &str, deltas: &[String]) {
        let build_fact = |text: &str, index| json!({ "message": { "messageId": id, "text": text, "idx": index } });
        self.push_transient("message.start", "messageStart", build_fact("", None));
        for (index, delta) in deltas.iter().enumerate() {
            self.push_transient("message.delta", "messageDelta", build_fact(delta, Some(index)));
        }
        let (cursor, fact) = (self.cursor() + 1, build_fact(&deltas.concat(), None));
        self.push_frame(cursor, true, self.build_frame(cursor, "message.complete", "messageComplete", fact));
    }

    fn push_call_start(&mut self, id: &str, wire_id: &str, call: &Call) {
        let mut frame =
            self.build_frame(self.cursor(), "tool_call.start", "toolCallStart", identify_call(wire_id, call));
        frame.signals.push(Signal::Start(id.to_owned()));
        self.push_frame(self.cursor(), false, frame);
    }

    fn push_execution(&mut self, id: &str, wire_id: &str, call: &Call) {
        self.run.borrow_mut().push_execution(id);
        self.frame_cursors.push((self.cursor(), false));
        self.push_call_end(wire_id, call, Some(id));
    }

    /// `executed_id` is `None` for a denied call, which the server reports as an error.
    fn push_call_end(&mut self, wire_id: &str, call: &Call, executed_id: Option<&str>) {
        let (cursor, mut fact) = (self.cursor() + 1, identify_call(wire_id, call));
        fact["toolCallResult"] = executed_id.map_or("denied", |_| TOOL_OUTPUT).into();
        fact["isError"] = executed_id.is_none().into();
        let mut frame = self.build_frame(cursor, "tool_call.complete", "toolCallComplete", fact);
        frame.signals.extend(executed_id.iter().flat_map(|&id| [Signal::Start(id.into()), Signal::Output(id.into())]));
        self.push_frame(cursor, true, frame);
    }

    fn push_transient(&mut self, event: &str, key: &str, fact: Value) {
        self.push_frame(self.cursor(), false, self.build_frame(self.cursor(), event, key, fact));
    }

    fn push_frame(&mut self, cursor: usize, is_stored: bool, frame: Frame) {
        self.run.borrow_mut().push_text(frame.text).signals = frame.signals;
        self.frame_cursors.push((cursor, is_stored));
    }

    fn cursor(&self) -> usize {
        self.frame_cursors.last().expect("a run begins with `run.init`").0
    }

    fn build_frame(&self, cursor: usize, event: &str, key: &str, fact: Value) -> Frame {
        let data = json!({ "eventType": format!("asgard.{event}"), "requestId": self.id, "fact": { key: fact } });
        Frame::new(format!("id: {cursor}\ndata: {data}\n\n"))
    }
}

fn identify_call(wire_id: &str, call: &Call) -> Value {
    json!({ "processId": format!("p-{wire_id}"), "callSeq": 0, "toolUseId": wire_id, "toolCall": describe_call(call) })
}

fn describe_call(call: &Call) -> Value {
    json!({ "toolsetName": "set", "toolName": call.tool.name(), "parameter": call.input() })
}
