//! What a request tells the model, in the same form for every protocol. It is parsed with `serde_json`, and so
//! independently of the code that wrote it.

use serde_json::Value;

use crate::{engine::simulation::script::find_turns, protocol::Request};

/// The output of every tool.
pub const TOOL_OUTPUT: &str = "tool-succeeded";

pub struct Prompt {
    /// The turn of the last user message, if the request has one.
    pub turn: Option<usize>,
    /// The JSON text of the messages that follow that user message.
    pub reply_text: String,
    pub calls: Vec<PromptCall>,
}

pub struct PromptCall {
    pub id: String,
    pub outcome: Outcome,
    /// Whether the request responds to the approval request of this call.
    pub is_approval_response: bool,
}

/// What the model concludes about a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The server is to execute it now.
    Approved,
    Rejected,
    Completed,
    Unknown,
    NotRun,
}

impl Prompt {
    pub(super) fn new(messages: &[Value], calls: Vec<PromptCall>) -> Self {
        let index = messages.iter().rposition(|message| message["role"] == "user").expect("a user message");
        let reply_text = messages[index + 1..].iter().map(Value::to_string).collect();
        Self { turn: find_turns(&messages[index].to_string()).last(), reply_text, calls }
    }
}

impl Outcome {
    /// Classifies a tool result or an approval response. `approved` is the field of the latter.
    pub(super) fn parse(result: &Value, approved: Option<bool>) -> Self {
        let text = result.to_string();
        match approved {
            Some(true) => Self::Approved,
            _ if text.contains(TOOL_OUTPUT) => Self::Completed,
            _ if text.contains("outcome is unknown") => Self::Unknown,
            Some(false) => Self::Rejected,
            None if text.contains("refused") || text.contains("denied") => Self::Rejected,
            None => Self::NotRun,
        }
    }
}

pub(super) fn parse_body(request: &Request) -> Value {
    request.body.as_ref().expect("a POST has a body").deserialize().expect("the body is JSON")
}

pub(super) fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn as_text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("invalid request: expected a string, found {value}"))
}

/// Parses messages in the form that AG-UI and OpenAI share. Each call must have exactly one tool message or one entry
/// in `approval_responses`.
pub(super) fn parse_tool_messages(
    messages: &[Value],
    [calls_key, call_id_key]: [&str; 2],
    approval_responses: Vec<PromptCall>,
) -> Prompt {
    let results = messages.iter().filter(|message| message["role"] == "tool").map(|message| PromptCall {
        id: as_text(&message[call_id_key]).to_owned(),
        outcome: Outcome::parse(&message["content"], None),
        is_approval_response: false,
    });
    let calls: Vec<_> = results.chain(approval_responses).collect();
    let issued_calls = messages.iter().flat_map(|message| as_list(&message[calls_key]));
    let mut issued_ids: Vec<_> = issued_calls.map(|call| as_text(&call["id"])).collect();
    let mut answered_ids: Vec<_> = calls.iter().map(|call| call.id.as_str()).collect();
    issued_ids.sort_unstable();
    answered_ids.sort_unstable();
    assert!(issued_ids == answered_ids, "invalid request: calls {issued_ids:?} have results for {answered_ids:?}");
    Prompt::new(messages, calls)
}
