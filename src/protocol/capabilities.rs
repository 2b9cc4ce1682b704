//! What a backend can do. The rest of the crate reads this, and never tests which protocol it is.

/// The capabilities of one protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub transport: TransportKind,
    pub history: HistoryOwner,
    pub resume: ResumeMode,
    pub cancel: CancelMode,
    pub unanswered_approval: ApprovalBlocks,
    pub tools: ToolExecutor,
    pub editable_arguments: EditableArguments,
    pub files: FileTransfer,
    /// The client may discard the end of the conversation, to regenerate a reply or to edit a message.
    pub can_regenerate: bool,
    /// There is a request for [`Intent::Greet`](super::Intent::Greet).
    pub has_greeting: bool,
    /// Requests carry [`Config::system_prompt`](super::Config::system_prompt).
    pub has_system_prompt: bool,
    /// Requests carry [`Config::user_identity_hint`](super::Config::user_identity_hint).
    pub has_identity_hint: bool,
    /// A call may name an MCP App.
    pub has_mcp_apps: bool,
}

impl Capabilities {
    /// A server that receives the whole conversation in each request, and whose run ends with its connection.
    pub const STATELESS: Self = Self {
        transport: TransportKind::Sse,
        history: HistoryOwner::Client,
        resume: ResumeMode::Unsupported,
        cancel: CancelMode::Disconnect,
        unanswered_approval: ApprovalBlocks::Nothing,
        tools: ToolExecutor::Both,
        editable_arguments: EditableArguments::ClientTools,
        files: FileTransfer::Inline,
        can_regenerate: true,
        has_greeting: false,
        has_system_prompt: false,
        has_identity_hint: false,
        has_mcp_apps: false,
    };

    pub fn has_server_history(self) -> bool {
        self.history == HistoryOwner::Server
    }

    pub fn has_client_tools(self) -> bool {
        self.tools != ToolExecutor::Server
    }
}

/// How requests and events travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransportKind {
    /// One HTTP request for each response, which is an event stream.
    Sse,
    /// One WebSocket, with requests in both directions.
    Duplex,
    /// Calls to a [`Backend`](super::Backend).
    InProcess,
}

/// Who holds the authoritative copy of the conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HistoryOwner {
    /// Each request carries the whole conversation.
    Client,
    /// A request carries only the new message, and the server can replay the rest.
    Server,
}

/// What [`Intent::Resume`](super::Intent::Resume) reads after a disconnection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    /// Nothing: there is no such request.
    Unsupported,
    /// The latest response. The route is optional, so the server may lack it.
    LatestResponse,
    /// Every event after `Conversation::cursor`, or the whole conversation without a cursor.
    FromCursor,
}

/// How a run is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CancelMode {
    /// Close the connection, and send [`Intent::Stop`](super::Intent::Stop) if the protocol has that request.
    Disconnect,
    /// Send [`Intent::Stop`](super::Intent::Stop) and read on until the run ends. The run outlives its connection.
    RequestAndDrain,
}

/// What the server holds up while an approval request has no response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApprovalBlocks {
    /// The response has ended, and a withdrawal may go with the next message.
    Nothing,
    /// The response has ended, and the server rejects every new message.
    NextMessage,
    /// The response stays open.
    OpenTurn,
}

/// Who runs tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolExecutor {
    Server,
    /// A response is one step of the model, and every call is the client's.
    Client,
    Both,
}

/// The calls whose arguments the user may edit before approving them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditableArguments {
    None,
    ClientTools,
    /// Also a server's call, if its `ApprovalOptions` allow that.
    ClientAndServerTools,
}

/// How an attachment reaches the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileTransfer {
    /// As a `data:` URL in the message.
    Inline,
    /// Through [`Intent::Upload`](super::Intent::Upload), before the message is sent.
    Upload,
}
