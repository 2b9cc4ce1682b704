use serde_json::{Value, json};

use super::{
    Agent, Config, Prompt, Request, Response, Run, Server, SharedRun, Signal, Timestamp, Tool,
    prompt::{as_list, parse_body, parse_tool_messages},
};

pub struct OpenAi;

impl Server for OpenAi {
    fn config(&self) -> Config {
        Config::openai("/v1", "model")
    }

    fn tools(&self) -> &'static [Tool] {
        &[Tool::Client, Tool::ClientGated, Tool::Question]
    }

    fn parse_prompt(&self, request: &Request) -> Option<Prompt> {
        let body = parse_body(request);
        Some(parse_tool_messages(as_list(&body["messages"]), ["tool_calls", "tool_call_id"], Vec::new()))
    }

    fn respond(&mut self, request: &Request, agent: &mut Agent, now: Timestamp) -> Response {
        let prompt = self.parse_prompt(request).unwrap();
        let step = agent.plan_response(&prompt).remove(0);
        let mut run = Run::new(now, true);
        for delta in &step.deltas {
            run.push_event(build_chunk(json!({ "content": delta })));
        }
        for (index, call) in step.calls.iter().enumerate() {
            let id = agent.issue_call(prompt.turn.unwrap(), call);
            let [first, second] = call.input_fragments();
            let function = json!({ "name": call.tool.name(), "arguments": first });
            let start = json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] });
            run.push_event(build_chunk(start)).signals.push(Signal::Start(id));
            let rest = json!({ "tool_calls": [{ "index": index, "function": { "arguments": second } }] });
            run.push_event(build_chunk(rest));
        }
        let reason = if step.calls.is_empty() { "stop" } else { "tool_calls" };
        run.push_event(json!({ "choices": [{ "finish_reason": reason }] }));
        run.push_done();
        agent.start_run(run).into()
    }

    fn fail_run(&mut self, run: &SharedRun, now: Timestamp) {
        let mut run = run.borrow_mut();
        run.abort(now);
        run.push_event(json!({ "error": { "message": "overloaded" } }));
    }
}

fn build_chunk(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }] })
}
