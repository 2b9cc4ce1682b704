//! The agent's cues as AI SDK chunks, for what Asgard cannot carry: page tools, sources and data parts.

use serde_json::{Value, json};

use super::actor::{Action, Answer, Cue, Speech};

pub fn encode(cue: Cue<'_>) -> Vec<Value> {
    match cue {
        Cue::Begin => {
            vec![json!({ "type": "start" }), json!({ "type": "start-step" })]
        }
        Cue::TextStart(speech) => vec![text(speech, "start")],
        Cue::TextDelta { speech, delta, .. } => {
            let mut chunk = text(speech, "delta");
            chunk["delta"] = json!(delta);
            vec![chunk]
        }
        Cue::TextEnd(speech) => vec![text(speech, "end")],
        Cue::CallStart(Action { id, call, .. }) => vec![json!({
            "type": "tool-input-available", "toolCallId": id.to_string(), "toolName": call.tool, "input": call.input,
        })],
        Cue::CallEnd { action: Action { id, call, .. }, .. } if !call.asks => {
            vec![
                json!({ "type": "tool-output-available", "toolCallId": id.to_string(), "output": call.result }),
            ]
        }
        // A call left without an output is the question, and the page ends it.
        Cue::Question(_) | Cue::CallEnd { .. } => vec![],
        Cue::Frame(chunk) => vec![chunk.clone()],
        Cue::End => {
            vec![json!({ "type": "finish-step" }), json!({ "type": "finish" })]
        }
    }
}

/// What became of the page's tool, if the request is not a new message.
pub fn answer(request: &Value) -> Option<Answer> {
    let reply = request["messages"]
        .as_array()?
        .last()
        .filter(|message| message["role"] == "assistant")?;
    let has_output =
        reply["parts"].as_array()?.last()?["state"] == "output-available";
    Some(if has_output { Answer::Yes } else { Answer::No })
}

fn text(speech: Speech<'_>, stage: &str) -> Value {
    let kind = if speech.is_thought { "reasoning" } else { "text" };
    json!({ "type": format!("{kind}-{stage}"), "id": speech.id.to_string() })
}
