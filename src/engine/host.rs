//! The host's options, and the events that the host receives.

use std::rc::Rc;

use implicit_clone::ImplicitClone;

use crate::{
    model::{
        ChatError, IString, InputRequest, Json, Message, Rating, Shared, ToolCall, ToolDefinition, Usage, parse_json,
    },
    protocol::Protocol,
};

/// The host's options that may change during a conversation.
#[derive(Clone, Default)]
#[expect(missing_docs, reason = "public only through `internals`")]
pub struct Host {
    pub tools: Vec<ToolDefinition>,
    pub policy: Option<Rc<Policy>>,
    pub payload: Option<Json>,
    pub history: Option<History>,
    /// The endpoint is on the page's origin, so CORS blocks nothing.
    pub is_same_origin: bool,
    /// Offers the model the client tool `ask_user`.
    pub ask_user: bool,
}

pub type Policy = dyn Fn(&Shared<ToolCall>) -> Option<Ruling>;

/// An approval policy's result for a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    /// Run it without approval.
    Allow,
    /// Request the user's approval.
    Ask,
    /// Reject it. The agent reads the reason, if there is one.
    Deny(IString),
}

/// Messages that a conversation starts with when nothing is stored for it and its server has none.
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
pub enum History {
    /// Messages such as [`ChatEvent::Message`] hands over.
    Messages(Vec<Shared<Message>>),
    /// A JSON list of [`Message`]s, or of the protocol's own.
    Json(Json),
}

impl History {
    /// The error says what is wrong with the JSON.
    pub(crate) fn to_messages(&self, protocol: &dyn Protocol) -> Result<Vec<Shared<Message>>, String> {
        let json = match self {
            Self::Messages(messages) => return Ok(messages.clone()),
            Self::Json(json) => json,
        };
        let is_own_format = json.view().list().first().is_none_or(|message| message.object().get("segments").is_some());
        match (!is_own_format).then(|| protocol.read_history(json)).flatten() {
            Some(messages) => Ok(messages?.into_iter().map(Shared::new).collect()),
            None => parse_json(json.as_str()).map_err(|error| error.to_string()),
        }
    }
}

impl Default for History {
    fn default() -> Self {
        Self::Messages(Vec::new())
    }
}

impl From<Vec<Message>> for History {
    fn from(messages: Vec<Message>) -> Self {
        Self::Messages(messages.into_iter().map(Shared::new).collect())
    }
}

impl From<Vec<Shared<Message>>> for History {
    fn from(messages: Vec<Shared<Message>>) -> Self {
        Self::Messages(messages)
    }
}

impl From<Json> for History {
    fn from(messages: Json) -> Self {
        Self::Json(messages)
    }
}

/// An event for the host's `on_event`. History that is replayed or restored emits none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum ChatEvent {
    /// The server has accepted the user's message, or a reply has ended. A reply that is retried ends again.
    Message(Shared<Message>),
    /// A call has its arguments, or a new status.
    ToolCall(Shared<ToolCall>),
    /// The user is shown an approval request.
    ApprovalRequested(Shared<ToolCall>),
    /// The user has decided; see the call's `decision`.
    ApprovalDecided(Shared<ToolCall>),
    /// The user is shown a form.
    InputRequested(Shared<InputRequest>),
    /// The backend has reported usage. `usage` is the total so far of the reply `message_id`.
    Usage { message_id: IString, usage: Shared<Usage> },
    /// Something went wrong, whether or not it is on screen.
    Error(ChatError),
    /// An AI SDK `data-*` part or an AG-UI custom event.
    Data { name: IString, value: Json },
    /// The user pressed a card's button whose action is for the host.
    Emit { name: IString, payload: Json },
    /// The user rated a reply.
    Feedback { message: Shared<Message>, rating: Rating, comment: IString },
    /// The conversation was emptied.
    Reset,
    /// The `id` by which requests name the conversation is first known, or has changed, as it does on a reset.
    Conversation { id: IString },
    /// `event` occurred in a conversation of the list that is not the active one.
    Background { conversation_id: IString, event: Box<ChatEvent> },
}
