//! The reply that the model gives to each user message when no fault occurs, on any protocol.

use serde_json::{Value, json};

use super::rng::Rng;

const MAX_STEP_COUNT: usize = 4;

/// One inference of the model. Only the last step of a script has no calls.
#[derive(Clone)]
pub struct Step {
    pub deltas: Vec<String>,
    pub calls: Vec<Call>,
}

#[derive(Clone)]
pub struct Call {
    pub tool: Tool,
    /// The argument `job-{turn}-{step}-{call}`. It identifies the side effect, whatever id the call gets.
    pub job: String,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub enum Tool {
    /// Runs on the server without approval.
    Server,
    /// Runs on the server after approval.
    Gated,
    /// Like `Gated`, but the user always rejects it.
    Denied,
    /// Runs in the client without approval.
    Client,
    /// Runs in the client after approval.
    ClientGated,
    /// The built-in `ask_user`. The user executes it by answering.
    Question,
}

impl Tool {
    pub fn name(self) -> &'static str {
        ["server", "gated", "denied", "client", "client_gated", "ask_user"][self as usize]
    }

    pub fn runs_in_client(self) -> bool {
        matches!(self, Self::Client | Self::ClientGated | Self::Question)
    }

    pub fn has_server_approval(self) -> bool {
        matches!(self, Self::Gated | Self::Denied)
    }
}

impl Step {
    /// Whether the server can go on to the next step in the same response.
    pub fn is_server_only(&self) -> bool {
        self.calls.iter().all(|call| call.tool == Tool::Server)
    }
}

impl Call {
    pub fn input(&self) -> Value {
        match self.tool {
            Tool::Question => json!({ "job": self.job, "question": "Which?" }),
            _ => json!({ "job": self.job }),
        }
    }

    /// The JSON text of the input, split inside its key.
    pub fn input_fragments(&self) -> [String; 2] {
        let mut first = self.input().to_string();
        let second = first.split_off(4);
        [first, second]
    }
}

pub fn generate_script(turn: usize, tools: &[Tool], rng: &mut Rng) -> Vec<Step> {
    let last_step = rng.next_below(MAX_STEP_COUNT);
    let generate_step = |step| {
        let delta_count = rng.next_below(3) + usize::from(step == last_step);
        let deltas = (0..delta_count).map(|delta| format!("台北🌤{turn}{step}{delta}。")).collect();
        let call_count = if step == last_step { 0 } else { 1 + rng.next_below(2) };
        let mut tools: Vec<_> = (0..call_count).map(|_| rng.choose(tools)).collect();
        // A replay lists calls in order of completion, so those that need no approval come first.
        tools.sort();
        let calls = tools.into_iter().enumerate();
        let calls = calls.map(|(index, tool)| Call { tool, job: format!("job-{turn}-{step}-{index}") });
        Step { deltas, calls: calls.collect() }
    };
    (0..=last_step).map(generate_step).collect()
}

/// The text of the user message that starts `turn`.
pub fn format_message(turn: usize) -> String {
    format!("message-{turn}")
}

/// The turns of all user messages that occur in `text`, in order.
pub fn find_turns(text: &str) -> impl Iterator<Item = usize> {
    text.split("message-").skip(1).filter_map(|suffix| suffix.get(..1)?.parse().ok())
}
