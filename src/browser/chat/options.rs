use std::rc::Rc;

use yew::{AttrValue, Callback};

use crate::{
    browser::{
        ConversationSource, Headers, SharedTransport, Tool,
        agent_source::create_agent_source,
        store::{self, Owner, Persist, SharedStore},
        url,
    },
    engine::{ChatEvent, History, Host, Ruling},
    model::{IArray, Json, Role, Shared, StorageError, ToolCall},
    protocol::{Config, Credentials},
    storage::ConversationKey,
};

/// What [`use_chat`](crate::use_chat) needs. Another endpoint or protocol in `config`, or another `channel`, `user` or
/// scope, switches to another conversation; the rest may change freely.
#[derive(Clone, PartialEq)]
pub struct ChatOptions {
    /// The backend.
    pub config: Config,
    /// Names the conversation. Without one, each mount starts a new conversation and nothing is stored.
    pub channel: Option<AttrValue>,
    /// Who is chatting, so that one visitor's stored chat never opens for another.
    pub user: Option<AttrValue>,
    /// Keeps stored chats apart that are otherwise alike. The iframe page gives its parent's origin.
    pub scope: Option<AttrValue>,
    /// The scope in which `user` is unique, if it is wider than `scope`. `forget` covers all of it.
    pub user_scope: Option<AttrValue>,
    /// How long the conversation is kept in the browser.
    pub persist: Persist,
    /// Where it is kept, if not in IndexedDB. Read when a conversation is opened.
    pub store: Option<SharedStore>,
    /// Keeps a list of the user's conversations. `channel` then names only the first one, and `persist` applies even
    /// without a `channel`.
    pub conversations: bool,
    /// Keeps the list on the host's server. It implies `conversations`.
    pub conversation_source: Option<ConversationSource>,
    /// Messages to start with. Once they have come with one `user`, they are withheld from any other.
    pub history: Option<History>,
    /// Asked before each request.
    pub headers: Option<Headers>,
    /// Goes with each turn: as `payload` to Asgard, and in the protocol's own place for such data to the others.
    pub payload: Option<Json>,
    /// Tools that the page runs.
    pub tools: IArray<Tool>,
    /// Offers the model the client tool `ask_user`, whose question the user answers in a form.
    pub ask_user: bool,
    /// Asked first about each call that the page is to run or that the server wants approved. `None` leaves it to the
    /// tool's `needs_approval`, or to the server.
    pub approval_policy: Option<Callback<Shared<ToolCall>, Option<Ruling>>>,
    /// Hears of messages, calls, approvals and errors.
    pub on_event: Option<Callback<ChatEvent>>,
    /// Performs HTTP requests, if not `fetch`.
    pub transport: Option<SharedTransport>,
}

impl ChatOptions {
    /// The defaults for a backend.
    pub fn new(config: Config) -> Self {
        Self {
            config,
            channel: None,
            user: None,
            scope: None,
            user_scope: None,
            persist: Persist::default(),
            store: None,
            conversations: false,
            conversation_source: None,
            history: None,
            headers: None,
            payload: None,
            tools: IArray::default(),
            ask_user: false,
            approval_policy: None,
            on_event: None,
            transport: None,
        }
    }

    /// Deletes every conversation that this browser has stored for `user` in its scope, and empties that user's chats
    /// in every tab. It needs no running chat. The server is not told.
    ///
    /// The conversations are unreadable as soon as this returns. The future removes their records; if it fails or is
    /// dropped, the next chat to start does.
    pub fn forget_user(&self) -> impl Future<Output = Result<(), StorageError>> + use<> {
        store::forget(&self.to_owner(), self.to_conversation_key(), self.store.clone())
    }

    pub(crate) fn is_same_conversation(&self, other: &Self) -> bool {
        self.config.is_same_backend(&other.config)
            && self.has_conversation_list() == other.has_conversation_list()
            && self.implicit_user() == other.implicit_user()
            && (&self.channel, &self.user, &self.scope, &self.user_scope)
                == (&other.channel, &other.user, &other.scope, &other.user_scope)
    }

    pub(crate) fn has_conversation_list(&self) -> bool {
        self.conversations || self.conversation_source.is_some()
    }

    pub(super) fn resolve_source(&self) -> Option<ConversationSource> {
        self.conversation_source.clone().or_else(|| self.conversations.then(|| create_agent_source(&self.config))?)
    }

    /// The part of `history` that every conversation of a list starts with: all of a greeting, which has no user
    /// message, or else the system messages.
    pub(super) fn filter_preamble(&self) -> Option<History> {
        let mut messages = self.history.as_ref()?.to_messages(&*self.config.protocol()).ok()?;
        if messages.iter().any(|message| message.role == Role::User) {
            messages.retain(|message| message.role == Role::System);
        }
        Some(messages.into())
    }

    /// The identity hint, if nothing else tells one user of an unstored conversation from the next.
    pub(crate) fn implicit_user(&self) -> Option<&AttrValue> {
        let has_user = self.user.as_ref().is_some_and(|user| !user.is_empty());
        self.config.user_identity_hint.as_ref().filter(|_| !has_user && self.resolve_persist() == Persist::None)
    }

    /// `persist`, never `Auto`.
    pub(super) fn resolve_persist(&self) -> Persist {
        let Config { credentials, user_identity_hint, endpoint, .. } = &self.config;
        match (self.persist, credentials) {
            (Persist::Auto, _) if self.user.as_ref().is_some_and(|user| !user.is_empty()) => Persist::Session,
            (Persist::Auto, _) if self.headers.is_some() || user_identity_hint.is_some() => Persist::None,
            (Persist::Auto, Credentials::Include) => Persist::None,
            (Persist::Auto, Credentials::SameOrigin)
                if self.config.backend().is_none() && url::is_same_origin(endpoint) =>
            {
                Persist::Reload
            }
            (Persist::Auto, _) => Persist::Session,
            (explicit, _) => explicit,
        }
    }

    /// Whether other chats may have the same conversation or the same user.
    pub(super) fn shares_storage(&self) -> bool {
        self.user.is_some() || self.has_conversation_list() || self.to_conversation_key().is_some()
    }

    pub(super) fn to_owner(&self) -> Owner {
        let scope = self.user_scope.as_deref().or(self.scope.as_deref());
        Owner::new(self.user.as_deref().unwrap_or_default(), scope.unwrap_or_default())
    }

    /// `None` without a channel.
    pub(super) fn to_conversation_key(&self) -> Option<ConversationKey<'_>> {
        Some(ConversationKey {
            endpoint: &self.config.endpoint,
            channel: self.channel.as_deref().filter(|channel| !channel.is_empty())?,
            user: self.user.as_deref().unwrap_or_default(),
            scope: self.scope.as_deref().unwrap_or_default(),
            is_on_server: self.config.has_server_history(),
        })
    }

    pub(super) fn host(&self) -> Host {
        Host {
            tools: self.tools.iter().map(|tool| tool.definition.clone()).collect(),
            policy: self
                .approval_policy
                .clone()
                .map(|policy| Rc::new(move |call: &Shared<ToolCall>| policy.emit(call.clone())) as _),
            payload: self.payload.clone(),
            history: self.history.clone(),
            is_same_origin: url::is_same_origin(&self.config.endpoint),
            ask_user: self.ask_user,
        }
    }
}

impl From<Config> for ChatOptions {
    fn from(config: Config) -> Self {
        Self::new(config)
    }
}
