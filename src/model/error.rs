use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::IString;

/// Something that went wrong, as data. [`Locale::error`](crate::Locale::error) puts it in words.
#[derive(Clone, Debug, PartialEq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum ChatError {
    /// The browser is offline.
    Offline,
    /// `host` gave no answer that the page may read: it is down, the address is wrong, or CORS refused.
    Network { host: IString },
    /// The server sent nothing for too long.
    Timeout,
    /// The page was closed or reloaded before the server responded to a message, which it may have received.
    Unconfirmed,
    /// The server refused. `message` is its own explanation, unless that was a web page.
    Http { status: u16, message: Option<IString> },
    /// The endpoint answered with something other than an event stream.
    NotAStream,
    /// A header that cannot be sent.
    Header { name: IString },
    /// The `headers` callback failed, with this `message`.
    HeadersFailed { message: IString },
    /// The run failed, with the server's own `message` (which may be empty) and `code`.
    Server { message: IString, code: Option<IString> },
    /// The stream ended before the reply did.
    Interrupted,
    /// The model ran out of tokens before it had finished.
    TokenLimit,
    /// The provider's content filter ended the reply.
    ContentFiltered,
    /// The model stopped before it had finished, with this finish `reason`.
    Truncated { reason: IString },
    /// The model finished without a word or a call.
    EmptyReply,
    /// The time that the server allowed for an approval ran out.
    ApprovalExpired,
    /// A frame was over the size limit.
    FrameTooLarge,
    /// The reply was over a size limit, and was stopped. What had arrived is kept.
    ReplyTooLarge,
    /// A frame could not be read and was skipped. Reported to the host only.
    MalformedFrame { detail: IString },
    /// The model was still calling tools after `limit` requests.
    TurnLimit { limit: u32 },
    /// The handler of the tool `name` failed.
    ToolFailed { name: IString, message: IString },
    /// The handler of the tool `name` took too long.
    ToolTimeout { name: IString },
    /// The model's arguments for the tool `name` were not JSON.
    ToolInput { name: IString },
    /// The model called `name`, which the page does not have.
    UnknownTool { name: IString },
    /// Tools were registered on a backend that cannot carry them.
    ToolsUnsupported,
    /// The `Config` option `name` is set, and the protocol cannot use it. Reported to the host only.
    OptionUnsupported { name: IString },
    /// A file that the person attached has gone, or may not be read.
    FileUnreadable,
    /// A text file that the user attached is not UTF-8, which the backend requires.
    FileEncoding,
    /// The agent does not accept attachments of the type of the file `name`.
    FileUnsupported { name: IString },
    /// The agent's process has exited. `detail` is its exit code or signal.
    AgentExited { detail: IString },
    /// The user must sign in to the agent. `detail` is the agent's own explanation.
    LoginRequired { detail: IString },
    /// The agent is still running an earlier turn, so the message was not sent.
    AgentBusy,
    /// The agent cannot restore the conversation, and has started a new session.
    SessionLost,
    /// The agent speaks this `version` of its protocol, which is not supported.
    ProtocolVersion { version: IString },
    /// The `history` could not be read.
    History { detail: IString },
    /// A method of the `conversation_source` failed, with this `message`.
    ConversationSource { message: IString },
    /// The conversation is not being saved.
    Storage(StorageError),
}

/// Why a conversation cannot be restored or saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StorageError {
    /// The browser blocks storage.
    Unavailable,
    /// There is no room left.
    Full,
    /// A newer version stored it. It is left untouched.
    NewerVersion,
    /// A record cannot be read. It is left untouched.
    Damaged,
    /// The store has not finished loading. Saving starts when it does.
    Timeout,
    /// The browser's storage was cleared during the chat. Saving starts again after a reset.
    Cleared,
    /// The previous page closed before its last changes were saved.
    Incomplete,
}
