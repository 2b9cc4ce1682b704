//! Who is speaking. The events of subagents are mixed into the run's own, each tagged with its agent.

use super::SUBAGENT_ID;
use crate::{
    model::{CallOutcome, CallStart, Event, IString, JsonObject, SubagentStatus},
    protocol::{events::call_end, stateless::required},
};

/// What an event streams.
#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Text,
    Reasoning,
    Call,
}

/// The stream that an agent's `*_CHUNK` events continue when they name none.
#[derive(Clone, PartialEq)]
pub struct Chunked {
    /// None for the run's own agent.
    pub agent: Option<IString>,
    pub stream: Stream,
    pub id: IString,
}

#[derive(Default)]
pub struct Agents {
    /// Each subagent's id, and that of the call which holds it.
    holders: Vec<(IString, IString)>,
    /// At most one for each agent.
    chunked: Vec<Chunked>,
}

impl Agents {
    /// The call that holds a subagent. One that no call started has a row under its own id.
    pub fn holder(&self, agent: &IString) -> IString {
        self.holders.iter().rfind(|(id, _)| id == agent).map_or(agent, |(_, call)| call).clone()
    }

    pub fn start(&mut self, event: &JsonObject<'_>, events: &mut Vec<Event>) -> Result<(), String> {
        let (agent, name) = (required(event, SUBAGENT_ID)?, event.string("name"));
        let call = event.string("parentToolCallId");
        let parent = call.clone().unwrap_or_else(|| agent.clone());
        let outer = event.string("parentSubagentRunId").map(|outer| self.holder(&outer));
        let title = name.clone().filter(|_| call.is_none());
        // The call stays open while its subagent waits for an approval, and is not the page's to run.
        let start = CallStart { id: parent.clone(), title, parent_tool_use_id: outer, ..CallStart::default() };
        events.push(CallStart { runs_on_server: true, ..start }.into());
        events.push(Event::SubagentStart { parent: parent.clone(), name, description: event.string("description") });
        self.holders.push((agent, parent));
        Ok(())
    }

    pub fn end(&self, event: &JsonObject<'_>, has_failed: bool, events: &mut Vec<Event>) -> Result<(), String> {
        let agent = required(event, SUBAGENT_ID)?;
        if event.object("outcome").text("type").as_deref() == Some("suspended") {
            return Ok(());
        }
        let (status, outcome, key) = match has_failed {
            true => (SubagentStatus::Failed, CallOutcome::Error, "message"),
            false => (SubagentStatus::Completed, CallOutcome::Completed, "result"),
        };
        let parent = self.holder(&agent);
        let is_own_row = parent == agent;
        events.push(Event::SubagentEnd { parent, status, summary: event.string(key) });
        events.extend(is_own_row.then(|| call_end(agent, outcome, None)));
        Ok(())
    }

    /// The open stream that a chunk continues. An untagged chunk is the run's own if that has such a stream open.
    pub fn continued(&self, stream: Stream, agent: &Option<IString>, id: &Option<IString>) -> Option<Chunked> {
        let mut fitting =
            self.chunked.iter().filter(|open| open.stream == stream && id.as_ref().is_none_or(|id| open.id == *id));
        let own = fitting.clone().find(|open| open.agent == *agent);
        own.or_else(|| fitting.next().filter(|_| agent.is_none())).cloned()
    }

    pub fn open(&mut self, chunked: Chunked) {
        self.chunked.push(chunked);
    }

    /// Takes the stream that `agent` has open.
    pub fn close(&mut self, agent: &Option<IString>) -> Option<Chunked> {
        Some(self.chunked.swap_remove(self.chunked.iter().position(|open| open.agent == *agent)?))
    }

    pub fn close_all(&mut self) -> Vec<Chunked> {
        std::mem::take(&mut self.chunked)
    }
}
