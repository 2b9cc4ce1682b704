//! What goes into the engine, and what comes out.

use super::{ChatEvent, Host};
use crate::{
    model::{
        ChatError, Conversation, Event, FilePart, IString, InputResponse, Json, LatestMessages, Message, MessageStatus,
        Rating, Role, Segment, Shared, StorageError, Timestamp, ToolCall, ToolOutput,
    },
    protocol::{Config, Outbound},
};

/// Names a request or a run of a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobId(pub(super) u64);

/// A reading of both clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Time {
    /// Milliseconds on a clock that never goes back. Deadlines use it.
    pub monotonic_ms: u64,
    /// The system clock, for timestamps and for the expiry dates that a server sets.
    pub unix_ms: Timestamp,
}

/// Simulated time, on which both clocks agree.
impl From<u64> for Time {
    fn from(milliseconds: u64) -> Self {
        Self { monotonic_ms: milliseconds, unix_ms: milliseconds }
    }
}

#[expect(missing_docs, reason = "public only through `internals`")]
#[expect(clippy::large_enum_variant, reason = "an input is consumed at once, and never stored")]
pub enum Input {
    Command(Command),
    /// The host's options have changed.
    Host(Host),
    /// Applies to the next request. It is ignored unless it has the same protocol and endpoint.
    Config(Box<Config>),
    /// The newest of the stored messages, to show until [`Restored`](Self::Restored).
    PartialRestore(LatestMessages),
    /// What was stored, if anything. It starts the chat, and comes again when the conversation passes between tabs.
    Restored {
        conversation: Option<Conversation>,
        is_read_only: bool,
    },
    /// Saving has begun to fail, or works again.
    Storage(Result<(), StorageError>),
    Incoming(JobId, Incoming),
    /// From the socket of [`Effect::OpenSocket`].
    Socket(JobId, SocketEvent),
    /// A handler's output, or its error in one line.
    ToolEnded(JobId, Result<ToolOutput, IString>),
    Online(bool),
    Timer,
}

/// What the user or the host requests.
#[expect(missing_docs, reason = "public only through `internals`")]
pub enum Command {
    Send(Outgoing),
    /// Text that `is_typed` is in the composer already.
    SetDraft {
        text: IString,
        is_typed: bool,
    },
    /// The attachments that wait in the composer.
    SetDraftFiles(Vec<Shared<FilePart>>),
    /// What the user has entered in the open form.
    SetFormDraft(Option<Json>),
    /// Takes a message out of the queue.
    Withdraw(IString),
    /// Sends the queued messages that Stop or an error has paused.
    SendQueue,
    /// Removes an attachment from the user message with the id `message`.
    RemoveFile {
        message: IString,
        file: Shared<FilePart>,
    },
    /// Repeats the operation that the current error is about.
    Retry,
    /// Sends a message that failed again.
    Resend(IString),
    Regenerate,
    Stop,
    /// Has the id of its approval request, so that a second click cannot decide the next one.
    Decide {
        question: u64,
        choice: Choice,
    },
    /// Like [`Choice::ApproveAlways`], for a tool that the host has declared to be a shell.
    ApproveCommand {
        question: u64,
    },
    /// Approves the call with `input` as its arguments. Ignored unless `Question::validate_input` accepts them.
    ApproveEdited {
        question: u64,
        input: Json,
    },
    /// Selects one of `Question::permissions`.
    SelectPermission {
        question: u64,
        id: IString,
    },
    /// Responds to the input request `id`. Ignored if that is not the open one, or if the value violates its schema.
    Respond {
        id: IString,
        response: InputResponse,
    },
    /// Sends `message` instead of the user message `id`, which becomes a branch with all that follows it.
    EditMessage {
        id: IString,
        message: Outgoing,
    },
    /// Activates version `index` of the message `message_id`.
    SelectBranch {
        message_id: IString,
        index: usize,
    },
    SetConfigOption {
        id: IString,
        value: IString,
    },
    ResumeDeferred,
    /// Feedback that the server has accepted, or that only the host receives.
    Rated {
        message: IString,
        rating: Rating,
        comment: IString,
    },
    Reset,
    /// Empties the conversation here and leaves the server's copy alone.
    Forget,
}

/// One step in the response to a request.
#[expect(missing_docs, reason = "public only through `internals`")]
pub enum Incoming {
    Head(Head),
    Bytes(Vec<u8>),
    /// From a custom backend, in place of a head and bytes.
    Events(Vec<Event>),
    /// The body is complete.
    End,
    /// The network failed, before or after the head.
    NetworkError,
    /// The request could not be made, so it was not sent.
    Unsent(ChatError),
}

#[expect(missing_docs, reason = "public only through `internals`")]
pub enum SocketEvent {
    /// Text frames, in order.
    Frames(Vec<String>),
    /// The socket has closed, or could not be opened.
    Closed { code: u16, reason: String },
}

#[derive(Default)]
#[expect(missing_docs, reason = "public only through `internals`")]
pub struct Head {
    pub status: u16,
    pub is_event_stream: bool,
    /// From `Retry-After`, in milliseconds.
    pub retry_after: Option<u64>,
    pub trace_id: Option<IString>,
}

#[expect(missing_docs, reason = "public only through `internals`")]
#[expect(clippy::large_enum_variant, reason = "the large variant is the most frequent one")]
pub enum Effect {
    /// Stores the conversation. Until that is done, no tool may start and no request but a GET may leave.
    Save(Conversation),
    Send(JobId, Outbound),
    RunTool(JobId, Shared<ToolCall>),
    /// Opens a WebSocket to this URL.
    OpenSocket(JobId, String),
    /// Sends a text frame once the socket is open. Like a POST, it must wait for the preceding `Save`.
    WriteSocket(JobId, String),
    /// Aborts a request or a tool, or closes a socket, unless it has ended.
    Cancel(JobId),
    Notify(ChatEvent),
}

/// A message to send.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outgoing {
    /// What the user wrote. White space around it is dropped.
    pub text: String,
    /// Attachments.
    pub files: Vec<FilePart>,
    /// Goes with this message in place of the host's usual payload.
    pub payload: Option<Json>,
}

impl Outgoing {
    /// Returns `None` if there is neither text nor a file.
    pub(super) fn into_message(self, id: IString) -> Option<Message> {
        let text = Some(self.text.trim()).filter(|text| !text.is_empty()).map(Segment::text);
        let message =
            Message::new(Role::User, self.files.into_iter().map(|file| Segment::File(file.into())).chain(text));
        let message = Message { id, payload: self.payload, status: MessageStatus::Sending, ..message };
        (!message.segments.is_empty()).then_some(message)
    }
}

/// The user's response to a [`Question`](crate::Question).
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// Run this call.
    Approve,
    /// Run it, and every later call of this tool in this conversation. On a shell tool, only those with this command.
    ApproveAlways,
    /// Do not run it. The agent reads the reason, if there is one.
    Reject(IString),
}
