//! Model servers. Each follows its protocol's rules, and panics on a request that a real server would fail on.

mod ag_ui;
mod ai_sdk;
mod asgard;
mod openai;
mod prompt;
mod responses;
mod run;

pub use self::{
    ag_ui::AgUi,
    ai_sdk::AiSdk,
    asgard::Asgard,
    openai::OpenAi,
    prompt::{Outcome, Prompt, TOOL_OUTPUT},
    responses::Responses,
    run::{Frame, Run, SharedRun, Signal},
};
use super::{agent::Agent, script::Tool};
use crate::{
    model::Timestamp,
    protocol::{Config, Request},
};

/// `Tool::Server` is listed twice, so that many responses have several steps.
const ALL_TOOLS: &[Tool] =
    &[Tool::Server, Tool::Server, Tool::Gated, Tool::Denied, Tool::Client, Tool::ClientGated, Tool::Question];

pub trait Server {
    fn config(&self) -> Config;

    /// The tools that the model may call on this protocol.
    fn tools(&self) -> &'static [Tool];

    /// Whether a client can reconnect to a run.
    fn is_resumable(&self) -> bool {
        false
    }

    /// Whether the server stores the conversation. It then identifies frames, so a proxy may duplicate them.
    fn is_stateful(&self) -> bool {
        false
    }

    /// The ids of the calls whose approval request the next request must respond to.
    fn pending_approval_ids(&self) -> &[String] {
        &[]
    }

    /// Parses `request` if it starts a run.
    fn parse_prompt(&self, request: &Request) -> Option<Prompt>;

    fn respond(&mut self, request: &Request, agent: &mut Agent, now: Timestamp) -> Response;

    /// Ends `run`, which is active, with the protocol's error event.
    fn fail_run(&mut self, run: &SharedRun, now: Timestamp);
}

pub enum Response {
    /// A status and a body that is not a stream.
    Plain(u16, &'static str),
    /// The `replayed` frames at once, then the frames of `run` from `next_index` on, each at its time.
    Stream { replayed: Vec<Frame>, run: SharedRun, next_index: usize },
}

impl From<SharedRun> for Response {
    fn from(run: SharedRun) -> Self {
        Self::Stream { replayed: Vec::new(), run, next_index: 0 }
    }
}
