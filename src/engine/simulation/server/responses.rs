use serde_json::{Value, json};

use super::{
    Agent, Config, Outcome, Prompt, Request, Response, Run, Server, SharedRun, Signal, TOOL_OUTPUT, Timestamp, Tool,
    prompt::{PromptCall, as_list, as_text, parse_body},
};
use crate::engine::simulation::script::Step;

/// A Responses server with hosted MCP tools, some of which need approval. It stores nothing.
pub struct Responses;

impl Server for Responses {
    fn config(&self) -> Config {
        Config::responses("/v1", "model")
    }

    fn tools(&self) -> &'static [Tool] {
        &[Tool::Server, Tool::Gated, Tool::Client, Tool::ClientGated]
    }

    fn parse_prompt(&self, request: &Request) -> Option<Prompt> {
        let body = parse_body(request);
        let items = as_list(&body["input"]);
        let find_item = |kind: &str, key: &str, id: &Value| {
            let mut matches = items.iter().filter(|item| item["type"] == kind && item[key] == *id);
            let item = matches.next();
            assert!(matches.next().is_none(), "invalid request: {id} has two {kind} items");
            item
        };
        for (index, _) in items.iter().enumerate().filter(|(_, item)| item["type"] == "reasoning") {
            let is_followed = items.get(index + 1).is_some_and(|next| next["role"] != "user");
            assert!(is_followed, "invalid request: the reasoning item at {index} lacks its following item");
        }
        let calls = items.iter().filter_map(|item| {
            let (id, outcome, is_approval_response) = match as_text(&item["type"]) {
                "function_call" => {
                    let output = find_item("function_call_output", "call_id", &item["call_id"]);
                    (&item["call_id"], Outcome::parse(output.expect("a function call has an output"), None), false)
                }
                "mcp_call" if item["approval_request_id"].is_null() => (&item["id"], Outcome::parse(item, None), false),
                "mcp_approval_request" => {
                    let response = find_item("mcp_approval_response", "approval_request_id", &item["id"]);
                    let response = response.expect("an approval request has a response");
                    match find_item("mcp_call", "approval_request_id", &item["id"]) {
                        Some(call) => (&item["id"], Outcome::parse(call, None), false),
                        // The model reads the reason, which tells a rejection from a call that was stopped.
                        None => {
                            let is_approved = response["approve"] == true;
                            (&item["id"], Outcome::parse(response, is_approved.then_some(true)), is_approved)
                        }
                    }
                }
                _ => return None,
            };
            Some(PromptCall { id: as_text(id).to_owned(), outcome, is_approval_response })
        });
        Some(Prompt::new(items, calls.collect()))
    }

    fn respond(&mut self, request: &Request, agent: &mut Agent, now: Timestamp) -> Response {
        let prompt = self.parse_prompt(request).unwrap();
        let mut writer = ItemWriter { run: Run::new(now, true), output_index: 0 };
        writer.run.push_event(json!({ "type": "response.created" }));
        for call in prompt.calls.iter().filter(|call| call.outcome == Outcome::Approved) {
            let name = agent.calls[&call.id].tool.name();
            let item =
                json!({ "type": "mcp_call", "id": agent.generate_id(), "name": name, "approval_request_id": call.id });
            writer.push_event("added", &item, None);
            writer.push_execution(&call.id, item);
        }
        for step in agent.plan_response(&prompt) {
            writer.push_step(prompt.turn.unwrap(), &step, agent);
        }
        writer.run.push_event(json!({ "type": "response.completed", "response": {} }));
        writer.run.push_done();
        agent.start_run(writer.run).into()
    }

    fn fail_run(&mut self, run: &SharedRun, now: Timestamp) {
        let mut run = run.borrow_mut();
        run.abort(now);
        run.push_event(json!({ "type": "response.failed", "response": { "error": { "message": "overloaded" } } }));
    }
}

struct ItemWriter {
    run: Run,
    output_index: usize,
}

impl ItemWriter {
    fn push_event(&mut self, phase: &str, item: &Value, signal: Option<Signal>) {
        let kind = format!("response.output_item.{phase}");
        let event = json!({ "type": kind, "output_index": self.output_index, "item": item });
        self.run.push_event(event).signals.extend(signal);
        self.output_index += usize::from(phase == "done");
    }

    fn push_execution(&mut self, call_id: &str, mut item: Value) {
        self.run.push_execution(call_id);
        item["output"] = TOOL_OUTPUT.into();
        self.push_event("done", &item, Some(Signal::Output(call_id.to_owned())));
    }

    fn push_step(&mut self, turn: usize, step: &Step, agent: &mut Agent) {
        self.push_event("done", &json!({ "type": "reasoning", "id": agent.generate_id(), "summary": [] }), None);
        for delta in &step.deltas {
            let event =
                json!({ "type": "response.output_text.delta", "output_index": self.output_index, "delta": delta });
            self.run.push_event(event);
        }
        let content = json!([{ "type": "output_text", "text": step.deltas.concat() }]);
        self.push_event("done", &json!({ "type": "message", "id": agent.generate_id(), "content": content }), None);
        for call in &step.calls {
            let id = agent.issue_call(turn, call);
            let (kind, id_key) = match call.tool {
                Tool::Server => ("mcp_call", "id"),
                Tool::Gated => ("mcp_approval_request", "id"),
                _ => ("function_call", "call_id"),
            };
            let item = json!({ "type": kind, id_key: id, "name": call.tool.name(), "arguments": call.input_fragments().concat() });
            self.push_event("added", &item, Some(Signal::Start(id.clone())));
            match call.tool {
                Tool::Server => self.push_execution(&id, item),
                tool => self.push_event("done", &item, (tool == Tool::Gated).then_some(Signal::ApprovalRequest(id))),
            }
        }
    }
}
