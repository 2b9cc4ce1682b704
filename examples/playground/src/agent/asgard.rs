//! The agent's cues as Asgard frames.

use serde_json::{Value, json};

use super::actor::{Action, Answer, Cue, Speech};

pub fn encode(cue: Cue<'_>) -> Vec<Value> {
    match cue {
        Cue::Begin => vec![frame("run.init", &json!({}))],
        Cue::TextStart(speech) => {
            vec![message(speech, "start", json!({ "text": "" }))]
        }
        Cue::TextDelta { speech, index, delta } => vec![message(
            speech,
            "delta",
            json!({ "text": delta, "idx": index }),
        )],
        Cue::TextEnd(speech) => {
            vec![message(
                speech,
                "complete",
                json!({ "text": speech.text, "template": speech.template }),
            )]
        }
        Cue::CallStart(action) => {
            let start = frame("tool_call.start", &call(action));
            [start].into_iter().chain(subagent(action, "start")).collect()
        }
        Cue::Question(Action { id, call, .. }) => {
            let pending = json!({
                "toolCallId": call_id(id), "toolsetName": "", "toolName": call.tool,
                "parameter": call.input, "reason": call.reason, "alreadyAllowed": false,
            });
            vec![frame(
                "tool_call.consent",
                &json!({ "processId": "demo", "pendingCalls": [pending] }),
            )]
        }
        Cue::CallEnd { action, is_refused } => {
            let mut fact = call(action);
            fact["toolCallResult"] = if is_refused {
                json!("The user denied this call.")
            } else {
                action.call.result.clone()
            };
            fact["isError"] = json!(is_refused || action.call.fails);
            fact["toolUseResultSidecar"] = json!(action.call.sidecar);
            subagent(action, "complete")
                .into_iter()
                .chain([frame("tool_call.complete", &fact)])
                .collect()
        }
        Cue::Frame(fact) => {
            vec![frame(fact["type"].as_str().unwrap_or_default(), fact)]
        }
        Cue::End => vec![frame("run.done", &json!({}))],
    }
}

/// The consent that a request carries, if it is not a new message.
pub fn answer(request: &Value) -> Option<Answer> {
    Some(match request["toolCallConsents"][0]["result"].as_str()? {
        "ALLOW_ONCE" => Answer::Yes,
        "ALLOW_ALWAYS" => Answer::Always,
        _ => Answer::No,
    })
}

/// The fact of `tool_call.start` travels under the key `toolCallStart`.
fn frame(event: &str, fact: &Value) -> Value {
    let mut words = event.split(['.', '_']);
    let first = words.next().unwrap_or_default().to_owned();
    let key = words
        .fold(first, |key, word| key + &word[..1].to_uppercase() + &word[1..]);
    json!({ "eventType": format!("asgard.{event}"), "requestId": "demo", "fact": { key: fact } })
}

fn message(speech: Speech<'_>, stage: &str, mut message: Value) -> Value {
    message["messageId"] = json!(format!("message-{}", speech.id));
    message["parentToolUseId"] = json!(speech.parent.map(call_id));
    let kind = if speech.is_thought { "message.thinking" } else { "message" };
    frame(&format!("{kind}.{stage}"), &json!({ "message": message }))
}

fn call(Action { id, parent, call }: Action<'_>) -> Value {
    json!({
        "processId": "demo", "callSeq": id, "toolUseId": call_id(id), "parentToolUseId": parent.map(call_id),
        "toolCall": { "toolsetName": "", "toolName": call.tool, "parameter": call.input, "reason": call.reason },
    })
}

fn subagent(Action { id, call, .. }: Action<'_>, stage: &str) -> Option<Value> {
    if call.subagent.is_empty() {
        return None;
    }
    let mut fact = json!({
        "agentId": format!("agent-{id}"), "parentToolUseId": call_id(id),
        "subagentType": call.input["subagent_type"], "description": call.input["description"],
    });
    if stage == "complete" {
        fact["status"] = json!("completed");
        fact["summary"] = call.result.clone();
    }
    Some(frame(&format!("subagent.{stage}"), &fact))
}

fn call_id(id: u32) -> String {
    format!("call-{id}")
}
