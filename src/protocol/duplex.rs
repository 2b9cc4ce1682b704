//! The interface of a protocol that runs over one long-lived socket instead of one HTTP request for each intent.

use super::{Context, Intent};
use crate::model::{ChatError, Event, IString};

/// The protocol's state for one socket. The engine opens the socket with the first intent, and starts a new session
/// with the first intent after it has closed. At most one run is open at a time, and all output belongs to it.
pub trait Session {
    /// The `ws:` or `wss:` URL.
    fn url(&self) -> String;

    /// Performs `intent`, after the handshake if that is not complete.
    ///
    /// | Intent | Opens a run | Meaning |
    /// |---|---|---|
    /// | `Resume` | Yes | Emit what `context.conversation` lacks, then `Finish` once no turn is running |
    /// | `Send` | Yes | Send the last message |
    /// | `Continue` | No | Send the decisions in `context.unacknowledged_calls` and the responses in `conversation.input_requests` |
    /// | `Stop` | No | The same, then cancel the turn |
    fn send(&mut self, intent: Intent<'_>, context: &Context<'_>, output: &mut Vec<SessionOutput>);

    fn set_config_option(&mut self, id: &IString, value: &IString, output: &mut Vec<SessionOutput>);

    /// Handles one text frame, whose output is applied before the next. An error says why the frame was skipped.
    fn handle_frame(&mut self, text: &str, output: &mut Vec<SessionOutput>) -> Result<(), String>;

    /// The error for a close that reconnecting cannot fix, such as the exit of the agent.
    fn classify_close(&self, code: u16, reason: &str) -> Option<ChatError>;
}

pub enum SessionOutput {
    /// A text frame to send. It is buffered until the socket is open.
    Write(String),
    /// The agent has accepted the intent that opened the run. An event of the reply implies it.
    Accept,
    /// The agent has rejected the intent that opened the run, so a message was not delivered.
    Reject(ChatError),
    /// With no open run, only events about the conversation are applied: its title, note, usage, commands and options.
    Event(Event),
    /// An event between two turns, such as the result of a background task. It opens a run on the last reply.
    Unprompted(Event),
    /// An event of the history, which gets no timestamp and is not reported to the host.
    Replay(Event),
    /// The agent's id for the conversation, which later contexts have as their `channel`.
    ConversationId(IString),
}
