//! What the conversation list shows.

use implicit_clone::ImplicitClone;
use serde::Serialize;

use super::Excerpt;
use crate::{
    engine::ChatState,
    model::{ChatError, IString, Timestamp},
};

/// The conversation list at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConversationListState {
    /// The loaded conversations that match `query`, newest first. One without a user message is not listed.
    pub entries: Vec<ConversationEntry>,
    /// The argument of [`search_conversations`](crate::Chat::search_conversations).
    pub query: IString,
    /// Whether [`load_more_conversations`](crate::Chat::load_more_conversations) would add entries.
    pub has_more: bool,
    /// Storage or the source is being read or searched, so `entries` may be incomplete.
    pub is_loading: bool,
    /// How many inactive conversations are unread or wait for the user, whether or not they are in `entries`.
    pub attention_count: usize,
    /// The source lists the active conversation and cannot delete it, whether or not it is in `entries`.
    pub is_active_undeletable: bool,
    /// The failure that [`retry_conversations`](crate::Chat::retry_conversations) would retry.
    pub error: Option<ConversationListError>,
}

/// One conversation of the list.
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConversationEntry {
    /// The id by which requests and the source name it.
    pub id: IString,
    /// The user's title, else the server's, else the start of the first message. It may be empty.
    pub title: IString,
    /// The time of its last message, in milliseconds since the Unix epoch.
    pub updated_at: Option<Timestamp>,
    /// Whether it is running or waits for the user.
    #[serde(rename = "state")]
    pub status: ConversationStatus,
    /// A reply has ended, or a message has failed, since the user last had it open.
    pub is_unread: bool,
    /// Its last message was not sent, or an error ended its reply.
    pub has_failed: bool,
    /// It is the one that the chat shows.
    pub is_active: bool,
    /// False if the source lists it and has no `delete`.
    #[serde(skip)]
    pub can_delete: bool,
    /// The part of a message that matches the query.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// What a listed conversation is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ConversationStatus {
    /// Nothing.
    #[default]
    Idle,
    /// A reply is in progress.
    Running,
    /// An approval request is open.
    AwaitingApproval,
    /// An input request is open.
    AwaitingInput,
}

impl ConversationStatus {
    /// The spelling in `data-state`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Running => "running",
            Self::AwaitingApproval => "awaiting-approval",
            Self::AwaitingInput => "awaiting-input",
        }
    }

    /// Whether the reply continues only after the user has responded.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::AwaitingApproval | Self::AwaitingInput)
    }
}

impl From<&ChatState> for ConversationStatus {
    fn from(state: &ChatState) -> Self {
        let statuses = [Self::Running, Self::AwaitingApproval, Self::AwaitingInput];
        statuses.into_iter().find(|status| status.as_str() == state.phase()).unwrap_or_default()
    }
}

/// An action on the list that has failed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConversationListError {
    /// What was attempted.
    pub action: ConversationListAction,
    /// Why it failed.
    pub cause: ChatError,
}

/// The action of a [`ConversationListError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConversationListAction {
    /// Reading the list from storage or from the source.
    List,
    /// Writing the list to storage.
    Save,
    /// Searching the messages.
    Search,
    /// Renaming a conversation on the source.
    Rename,
    /// Deleting a conversation.
    Delete,
}
