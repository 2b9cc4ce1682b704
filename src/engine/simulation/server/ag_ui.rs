use serde_json::{Value, json};

use super::{
    ALL_TOOLS, Agent, Config, Outcome, Prompt, Request, Response, Run, Server, SharedRun, Signal, TOOL_OUTPUT,
    Timestamp, Tool,
    prompt::{PromptCall, as_list, as_text, parse_body, parse_tool_messages},
};
use crate::engine::simulation::script::Step;

pub struct AgUi {
    aborts_on_disconnect: bool,
    /// The calls with an interrupt that no run has consumed a `resume` entry for.
    pending_ids: Vec<String>,
    /// The calls that the latest request had a `resume` entry for.
    resumed_ids: Vec<String>,
    /// Those of `pending_ids` whose `resume` entry a failed run left unconsumed.
    unconsumed_ids: Vec<String>,
    /// The calls whose interrupt was discarded when another branch ran. Only a server with `forms` does that.
    discarded_ids: Vec<String>,
    /// Set if every turn starts with a form.
    forms: Option<Forms>,
    forms_before_run: Option<Forms>,
}

/// The server remembers only its latest form, and rejects a response to any other.
#[derive(Clone, Default)]
struct Forms {
    /// The id of that form, and its turn.
    pending: Option<(String, usize)>,
    answered_turns: Vec<usize>,
}

impl Forms {
    /// Consumes the responses in `request`. Returns whether they are valid.
    fn consume_responses(&mut self, request: &Request) -> bool {
        let body = parse_body(request);
        let entries: Vec<_> = as_list(&body["resume"]).iter().filter(|entry| is_form_response(entry)).collect();
        if entries.iter().any(|entry| self.pending.as_ref().is_none_or(|(id, _)| entry["interruptId"] != *id)) {
            return false;
        }
        if let Some((_, turn)) = self.pending.take()
            && let Some(entry) = entries.iter().find(|entry| entry["status"] == "resolved")
        {
            assert!(entry["payload"] == TOOL_OUTPUT, "invalid request: {entry} is not the user's answer");
            self.answered_turns.push(turn);
        }
        true
    }
}

fn is_form_response(entry: &Value) -> bool {
    as_text(&entry["interruptId"]).starts_with("form-")
}

impl AgUi {
    pub fn new(aborts_on_disconnect: bool, has_forms: bool) -> Self {
        Self {
            aborts_on_disconnect,
            pending_ids: Vec::new(),
            resumed_ids: Vec::new(),
            unconsumed_ids: Vec::new(),
            discarded_ids: Vec::new(),
            forms: has_forms.then(Forms::default),
            forms_before_run: None,
        }
    }
}

impl Server for AgUi {
    fn config(&self) -> Config {
        Config::ag_ui("/agent")
    }

    fn tools(&self) -> &'static [Tool] {
        ALL_TOOLS
    }

    fn pending_approval_ids(&self) -> &[String] {
        &self.pending_ids
    }

    fn parse_prompt(&self, request: &Request) -> Option<Prompt> {
        let body = parse_body(request);
        let responses =
            as_list(&body["resume"]).iter().filter(|entry| !is_form_response(entry)).map(|entry| PromptCall {
                id: as_text(&entry["interruptId"]).replace("interrupt-", ""),
                outcome: match as_text(&entry["status"]) {
                    "resolved" => Outcome::parse(&entry["payload"], entry["payload"]["approved"].as_bool()),
                    _ => Outcome::NotRun,
                },
                is_approval_response: true,
            });
        Some(parse_tool_messages(as_list(&body["messages"]), ["toolCalls", "toolCallId"], responses.collect()))
    }

    fn respond(&mut self, request: &Request, agent: &mut Agent, now: Timestamp) -> Response {
        let prompt = self.parse_prompt(request).unwrap();
        if prompt.calls.iter().any(|call| !call.is_approval_response && self.unconsumed_ids.contains(&call.id)) {
            return Response::Plain(422, r#"{"error":"an interrupt has no resume entry"}"#);
        }
        let forms_before_run = self.forms.clone();
        if prompt.calls.iter().any(|call| call.is_approval_response && self.discarded_ids.contains(&call.id))
            || self.forms.as_mut().is_some_and(|forms| !forms.consume_responses(request))
        {
            return Response::Plain(422, r#"{"error":"no such interrupt is pending"}"#);
        }
        self.forms_before_run = forms_before_run;
        self.unconsumed_ids.clear();
        if self.forms.is_some() {
            let is_absent = |id: &mut String| prompt.calls.iter().all(|call| call.id != *id);
            self.discarded_ids.extend(self.pending_ids.extract_if(.., is_absent));
        }
        let mut run = Run::new(now, self.aborts_on_disconnect);
        run.push_event(json!({ "type": "RUN_STARTED" }));
        self.resumed_ids.clear();
        for call in prompt.calls.iter().filter(|call| call.is_approval_response) {
            self.resumed_ids.extend(self.pending_ids.extract_if(.., |id| *id == call.id));
            match call.outcome {
                Outcome::Approved => push_execution(&mut run, &call.id),
                // As in pydantic-ai, the result of a denied call is the reason that the client gave.
                Outcome::Unknown => drop(run.push_event(build_result(&call.id, "The outcome is unknown."))),
                Outcome::Rejected => drop(run.push_event(build_result(&call.id, "The call was denied."))),
                _ => drop(run.push_event(build_result(&call.id, "Cancelled by user."))),
            }
        }

        let turn = prompt.turn.unwrap();
        if let Some(forms) = self.forms.as_mut().filter(|forms| !forms.answered_turns.contains(&turn)) {
            let id = format!("form-{}", agent.generate_id());
            let interrupt = json!({ "id": id, "reason": "input_required", "responseSchema": { "type": "string" } });
            run.push_event(
                json!({ "type": "RUN_FINISHED", "outcome": { "type": "interrupt", "interrupts": [interrupt] } }),
            );
            forms.pending = Some((id, turn));
            return agent.start_run(run).into();
        }
        let steps = agent.plan_response(&prompt);
        let gated_ids: Vec<_> = steps.iter().flat_map(|step| push_step(&mut run, turn, step, agent)).collect();
        let mut finish = json!({ "type": "RUN_FINISHED" });
        if !gated_ids.is_empty() {
            let build_interrupt =
                |id| json!({ "id": format!("interrupt-{id}"), "reason": "tool_call", "toolCallId": id });
            let interrupts: Vec<_> = gated_ids.iter().map(build_interrupt).collect();
            finish["outcome"] = json!({ "type": "interrupt", "interrupts": interrupts });
        }
        run.push_event(finish).signals.extend(gated_ids.iter().cloned().map(Signal::ApprovalRequest));
        self.pending_ids.extend(gated_ids);
        agent.start_run(run).into()
    }

    fn fail_run(&mut self, run: &SharedRun, now: Timestamp) {
        let mut run = run.borrow_mut();
        run.abort(now);
        // A run that fails right after `RUN_STARTED` has not consumed its `resume` entries.
        if run.frames.len() <= 1 {
            self.unconsumed_ids.clone_from(&self.resumed_ids);
            self.pending_ids.append(&mut self.resumed_ids);
            self.forms.clone_from(&self.forms_before_run);
        }
        run.push_event(json!({ "type": "RUN_ERROR", "message": "overloaded" }));
    }
}

/// Returns the ids of the calls that need approval.
fn push_step(run: &mut Run, turn: usize, step: &Step, agent: &mut Agent) -> Vec<String> {
    let message_id = agent.generate_id();
    run.push_event(json!({ "type": "TEXT_MESSAGE_START", "messageId": message_id }));
    for delta in &step.deltas {
        run.push_event(json!({ "type": "TEXT_MESSAGE_CONTENT", "messageId": message_id, "delta": delta }));
    }
    run.push_event(json!({ "type": "TEXT_MESSAGE_END", "messageId": message_id }));
    let calls: Vec<_> = step.calls.iter().map(|call| (agent.issue_call(turn, call), call)).collect();
    for (id, call) in &calls {
        let name = call.tool.name();
        run.push_event(
            json!({ "type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name, "parentMessageId": message_id }),
        )
        .signals
        .push(Signal::Start(id.clone()));
        for delta in call.input_fragments() {
            run.push_event(json!({ "type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": delta }));
        }
        run.push_event(json!({ "type": "TOOL_CALL_END", "toolCallId": id }));
    }
    // As in pydantic-ai, tools run after the whole step has been generated.
    calls.iter().filter(|(_, call)| call.tool == Tool::Server).for_each(|(id, _)| push_execution(run, id));
    calls.into_iter().filter(|(_, call)| call.tool.has_server_approval()).map(|(id, _)| id).collect()
}

fn push_execution(run: &mut Run, id: &str) {
    run.push_execution(id);
    run.push_event(build_result(id, TOOL_OUTPUT)).signals.push(Signal::Output(id.to_owned()));
}

fn build_result(id: &str, content: &str) -> Value {
    json!({ "type": "TOOL_CALL_RESULT", "messageId": format!("result-{id}"), "toolCallId": id, "content": content })
}
