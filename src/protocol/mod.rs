//! One module per wire format behind one trait: requests out, events in.
//!
//! A protocol holds no history. It builds each request from the transcript and from the notes that its decoder left
//! there, so storage, `history` and regenerating work alike on all of them.

#![cfg_attr(
    not(all(feature = "asgard", feature = "ai-sdk", feature = "ag-ui", feature = "openai")),
    allow(dead_code, unused_imports, irrefutable_let_patterns, reason = "each protocol uses its own part of this")
)]

#[cfg(feature = "acp")]
mod acp;
#[cfg(feature = "ag-ui")]
mod ag_ui;
#[cfg(feature = "ai-sdk")]
mod ai_sdk;
#[cfg(feature = "asgard")]
mod asgard;
mod capabilities;
mod config;
mod custom;
mod directory;
mod duplex;
mod error_body;
mod events;
pub mod mcp_apps;
#[cfg(feature = "openai")]
mod openai;
mod request;
#[cfg(feature = "responses")]
mod responses;
#[cfg(any(feature = "ai-sdk", feature = "ag-ui", feature = "openai", feature = "responses"))]
mod stateless;
#[cfg(all(test, feature = "asgard", feature = "ai-sdk", feature = "ag-ui", feature = "openai", feature = "responses"))]
mod tests;
mod usage;

pub use capabilities::{
    ApprovalBlocks, CancelMode, Capabilities, EditableArguments, FileTransfer, HistoryOwner, ResumeMode, ToolExecutor,
    TransportKind,
};
pub use config::{Config, Credentials};
pub use custom::{Answer, Backend, BackendCommand};
pub use directory::{DirectoryEntry, DirectoryExchange, DirectoryPage, DirectoryQuery, DirectoryStep};
pub use duplex::{Session, SessionOutput};
pub use error_body::error_message;
pub use mcp_apps::McpApps;
pub use request::{Outbound, Request, find_header};

use crate::model::{
    ChatError, Conversation, Event, FilePart, IString, Json, Message, MessageStatus, Rating, Shared, Timestamp,
    ToolCall, ToolDefinition,
};
pub use crate::transcript::ReplyView;

pub trait Protocol {
    fn capabilities(&self) -> Capabilities;

    /// The request for `intent`, or none if this protocol has no such thing.
    fn request(&self, intent: Intent<'_>, context: &Context<'_>) -> Option<Outbound>;

    /// A decoder for the response to `intent`.
    fn decoder(&self, intent: Intent<'_>, context: &Context<'_>) -> Box<dyn Decoder>;

    /// A session for a new socket, on a protocol that uses one instead of `request` and `decoder`.
    fn open_session(&self, _config: &Config) -> Option<Box<dyn Session>> {
        None
    }

    /// The exchange that performs `query`, on a protocol whose server lists its conversations.
    fn query_directory(&self, _config: &Config, _query: DirectoryQuery) -> Option<Box<dyn DirectoryExchange>> {
        None
    }

    /// When the approval request of `call` expires.
    fn expiry(&self, _call: &ToolCall) -> Option<Timestamp> {
        None
    }

    /// Checks that a request can carry `file`, whose content is in its `url`.
    fn validate_file(&self, _file: &FilePart) -> Result<(), ChatError> {
        Ok(())
    }

    /// Parses the response to [`Intent::Probe`].
    fn read_channel(&self, _body: &str) -> Option<Channel> {
        None
    }

    /// Parses the file's id from the response to [`Intent::Upload`].
    fn read_upload(&self, _body: &str) -> Option<IString> {
        None
    }

    /// Reads a list of messages in the protocol's own JSON. The error names the invalid item.
    fn read_history(&self, _messages: &Json) -> Option<Result<Vec<Message>, String>> {
        None
    }
}

/// What a request is for.
#[derive(Clone, Copy, Debug)]
pub enum Intent<'a> {
    /// Requests the metadata of the channel.
    Probe,
    /// Requests the greeting of a new channel.
    Greet,
    /// Sends the last message of the conversation.
    Send,
    /// Continues the last reply with the results, decisions and inputs that it waited for.
    Continue,
    /// Generates a replacement for `reply`, which the context no longer holds.
    Regenerate { reply: &'a Message },
    /// Reads what has been missed. Never starts a run.
    Resume,
    /// Stops the run. Without such a request, closing the connection does.
    Stop { run: Option<&'a IString>, force: bool },
    /// Deletes the server's copy of the conversation.
    Reset,
    /// Uploads a file, in a form with the fields of the request's body.
    Upload,
    /// Fetches a file that the agent produced.
    Download { path: &'a str },
    /// Sends the user's feedback.
    Rate { reply: &'a Message, rating: Rating, comment: &'a str },
}

/// What a request is built from.
pub struct Context<'a> {
    pub config: &'a Config,
    /// Names the conversation.
    pub channel: &'a str,
    /// Never used before: for a run id, or as the stem of ids that the server did not give.
    pub fresh_id: IString,
    /// Identifies the request that starts a run, and stays the same in a retry of one that got no response. For
    /// [`Intent::Stop`] and [`Intent::Resume`] it is that of the latest such request, or empty if unknown.
    pub request_id: IString,
    pub conversation: &'a Conversation,
    pub tools: &'a [ToolDefinition],
    /// Calls whose `decision` the server is waiting for. Those that were withdrawn may go with a new message.
    pub unacknowledged_calls: &'a [Shared<ToolCall>],
    /// What the host attaches to this turn.
    pub payload: Option<&'a Json>,
}

impl Context<'_> {
    /// The messages that the model is to read.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &Shared<Message>> {
        self.conversation.messages.iter().filter(|message| message.status != MessageStatus::Failed)
    }
}

/// One server-sent event.
pub struct Frame<'a> {
    /// `message` unless the server named it.
    pub event: &'a str,
    pub data: &'a str,
    /// The response's `X-Trace-Id`.
    pub trace_id: Option<&'a IString>,
}

/// Turns the frames of one response into events. Each frame's events are applied before the next frame is read.
pub trait Decoder {
    /// Reads one frame. An error says why it was skipped; the run continues.
    fn decode(&mut self, frame: &Frame<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> Result<(), String>;

    /// Emits what the decoder batches. Called once the response is accepted, and after the last frame of each network
    /// chunk. An error says which frame was skipped; the run continues.
    fn flush(&mut self, _view: ReplyView<'_>, _events: &mut Vec<Event>) -> Result<(), String> {
        Ok(())
    }

    /// Converts a successful response's `body`, which is JSON instead of an event stream, to the equivalent stream.
    fn convert_json_body(&self, _body: &str) -> Option<String> {
        None
    }

    /// The connection failed instead of closing cleanly. [`close`](Self::close) follows.
    fn handle_disconnect(&mut self) {}

    /// The connection has ended. Unless this or an earlier frame gave `Finish`, `Cancel` or `Fail`, the response is truncated.
    fn close(&mut self, _view: ReplyView<'_>, _events: &mut Vec<Event>) {}

    /// The response was disconnected, and the server has accepted [`Intent::Resume`]. Returns whether this decoder reads that
    /// stream too, in place of a new one.
    fn prepare_resume(&mut self, _conversation: &Conversation) -> bool {
        false
    }

    /// Whether the response would be complete if nothing more came, so that [`close`](Self::close) would end it.
    fn may_end(&self) -> bool {
        false
    }

    /// Whether the last frame was live. A replayed one gets no timestamps.
    fn is_live(&self) -> bool {
        true
    }

    /// The id of this run in [`Intent::Stop`].
    fn run_id(&self) -> Option<&IString> {
        None
    }
}

/// The metadata of an existing channel.
#[derive(Debug, Default, PartialEq)]
pub struct Channel {
    pub title: Option<IString>,
    pub is_running: bool,
    /// Its last run ended in an error.
    pub has_failed: bool,
}
