use serde_json::{Value, json};

use super::{
    ALL_TOOLS, Agent, Config, Outcome, Prompt, Request, Response, Run, Server, SharedRun, Signal, TOOL_OUTPUT,
    Timestamp, Tool,
    prompt::{PromptCall, as_list, as_text, parse_body},
};
use crate::engine::simulation::{rng::Rng, script::Step};

const ENDPOINT: &str = "/api/chat";

pub struct AiSdk {
    /// How long the stream route replays a finished run, or `None` if the server has no stream route.
    retention_ms: Option<Timestamp>,
    /// Whether it replays, stops and deduplicates runs by request id, as the example server does.
    reads_request_id: bool,
    aborts_on_disconnect: bool,
    runs: Vec<ChatRun>,
}

struct ChatRun {
    chat_id: String,
    request_id: Option<String>,
    run: SharedRun,
}

impl AiSdk {
    pub fn new(rng: &mut Rng) -> Self {
        let retention_ms = rng.choose(&[None, Some(0), Some(60_000)]);
        Self {
            retention_ms,
            reads_request_id: retention_ms == Some(60_000) && rng.one_in(2),
            aborts_on_disconnect: retention_ms.is_none() && rng.one_in(2),
            runs: Vec::new(),
        }
    }

    fn get_request_id(&self, request: &Request) -> Option<String> {
        let (_, id) = request.header("Accept").filter(|_| self.reads_request_id)?.split_once("request-id=")?;
        Some(id.to_owned())
    }

    fn find_run(&self, chat_id: &str, request_id: &Option<String>) -> Option<SharedRun> {
        let is_match =
            |run: &&ChatRun| run.chat_id == chat_id && (request_id.is_none() || run.request_id == *request_id);
        self.runs.iter().rfind(is_match).map(|run| run.run.clone())
    }

    fn post_message(&mut self, request: &Request, prompt: &Prompt, agent: &mut Agent, now: Timestamp) -> SharedRun {
        let body = parse_body(request);
        let (chat_id, request_id) = (as_text(&body["id"]).to_owned(), self.get_request_id(request));
        if let Some(run) = self.find_run(&chat_id, &request_id).filter(|_| request_id.is_some()) {
            return run;
        }
        for previous in self.runs.iter().filter(|run| self.is_resumable() && run.chat_id == chat_id) {
            stop_run(&previous.run, now);
        }
        let run = self.generate_run(&body, prompt, agent, now);
        self.runs.push_mut(ChatRun { chat_id, request_id, run: agent.start_run(run) }).run.clone()
    }

    fn generate_run(&self, body: &Value, prompt: &Prompt, agent: &mut Agent, now: Timestamp) -> Run {
        let last_message = as_list(&body["messages"]).last().unwrap();
        let is_continuation = last_message["role"] == "assistant";
        let message_id = if is_continuation { last_message["id"].clone() } else { agent.generate_id().into() };
        let mut run = Run::new(now, self.aborts_on_disconnect);
        run.push_event(json!({ "type": "start", "messageId": message_id }));
        for call in prompt.calls.iter().filter(|call| call.is_approval_response) {
            if call.outcome == Outcome::Approved {
                push_execution(&mut run, &call.id);
            } else {
                run.push_event(json!({ "type": "tool-output-denied", "toolCallId": call.id }));
            }
        }
        for step in agent.plan_response(prompt) {
            push_step(&mut run, prompt.turn.unwrap(), &step, agent);
        }
        run.push_event(json!({ "type": "finish" }));
        run.push_done();
        run
    }
}

impl Server for AiSdk {
    fn config(&self) -> Config {
        Config::ai_sdk(ENDPOINT)
    }

    fn tools(&self) -> &'static [Tool] {
        ALL_TOOLS
    }

    fn is_resumable(&self) -> bool {
        self.retention_ms.is_some()
    }

    fn parse_prompt(&self, request: &Request) -> Option<Prompt> {
        let body = (request.url == ENDPOINT).then(|| parse_body(request))?;
        let messages = as_list(&body["messages"]);
        let parts = messages.iter().flat_map(|message| as_list(&message["parts"]));
        Some(Prompt::new(messages, parts.filter(|part| part["toolCallId"].is_string()).map(parse_tool_part).collect()))
    }

    fn respond(&mut self, request: &Request, agent: &mut Agent, now: Timestamp) -> Response {
        if let Some(prompt) = self.parse_prompt(request) {
            return self.post_message(request, &prompt, agent, now).into();
        }
        let Some(retention_ms) = self.retention_ms else { return Response::Plain(404, "Not found") };
        let (chat_id, route) = request.url[ENDPOINT.len() + 1..].split_once('/').expect("the URL has a chat id");
        match (request.method, route, self.find_run(chat_id, &self.get_request_id(request))) {
            ("GET", "stream", Some(run)) if now < run.borrow().ends_at() + retention_ms => return run.into(),
            ("POST", "stop", _) if !self.reads_request_id => return Response::Plain(404, "Not found"),
            ("POST", "stop", Some(run)) => stop_run(&run, now),
            _ => {}
        }
        Response::Plain(204, "")
    }

    fn fail_run(&mut self, run: &SharedRun, now: Timestamp) {
        end_run(run, json!({ "type": "error", "errorText": "overloaded" }), now);
    }
}

fn parse_tool_part(part: &Value) -> PromptCall {
    let state = as_text(&part["state"]);
    let outcome = match state {
        "approval-responded" => Outcome::parse(&part["approval"], part["approval"]["approved"].as_bool()),
        "output-denied" => Outcome::parse(&part["approval"], Some(false)),
        "output-available" => Outcome::parse(&part["output"], None),
        "output-error" => Outcome::parse(&part["errorText"], None),
        _ => panic!("invalid request: a tool part has no result: {part}"),
    };
    let id = as_text(&part["toolCallId"]).to_owned();
    PromptCall { id, outcome, is_approval_response: state == "approval-responded" }
}

fn push_step(run: &mut Run, turn: usize, step: &Step, agent: &mut Agent) {
    run.push_event(json!({ "type": "start-step" }));
    if !step.deltas.is_empty() {
        // Real servers use the same text id in every step.
        run.push_event(json!({ "type": "text-start", "id": "0" }));
        for delta in &step.deltas {
            run.push_event(json!({ "type": "text-delta", "id": "0", "delta": delta }));
        }
        run.push_event(json!({ "type": "text-end", "id": "0" }));
    }
    for call in &step.calls {
        let (id, name) = (agent.issue_call(turn, call), call.tool.name());
        let start = json!({ "type": "tool-input-start", "toolCallId": id, "toolName": name });
        run.push_event(start).signals.push(Signal::Start(id.clone()));
        let input =
            json!({ "type": "tool-input-available", "toolCallId": id, "toolName": name, "input": call.input() });
        run.push_event(input);
        if call.tool == Tool::Server {
            push_execution(run, &id);
        } else if call.tool.has_server_approval() {
            let approval_id = format!("approval-{id}");
            let request = json!({ "type": "tool-approval-request", "toolCallId": id, "approvalId": approval_id });
            run.push_event(request).signals.push(Signal::ApprovalRequest(id));
        }
    }
    run.push_event(json!({ "type": "finish-step" }));
}

fn push_execution(run: &mut Run, id: &str) {
    run.push_execution(id);
    let output = json!({ "type": "tool-output-available", "toolCallId": id, "output": TOOL_OUTPUT });
    run.push_event(output).signals.push(Signal::Output(id.to_owned()));
}

fn stop_run(run: &SharedRun, now: Timestamp) {
    if run.borrow().is_generating(now) {
        end_run(run, json!({ "type": "abort" }), now);
    }
}

fn end_run(run: &SharedRun, last_event: Value, now: Timestamp) {
    let mut run = run.borrow_mut();
    run.abort(now);
    run.push_event(last_event);
    run.push_done();
}
