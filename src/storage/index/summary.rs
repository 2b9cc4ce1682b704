use serde::{Deserialize, Serialize};

use crate::model::{IString, Timestamp};

/// One entry of the conversation list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConversationSummary {
    /// The conversation's channel.
    pub id: IString,
    /// Empty if it has none.
    pub title: IString,
    /// The user chose `title`, so a generated title does not replace it.
    pub is_renamed: bool,
    /// In milliseconds since the Unix epoch.
    pub created_at: Timestamp,
    /// In milliseconds since the Unix epoch. The list is sorted by it.
    pub updated_at: Timestamp,
    /// A reply has finished since the user last had the conversation open.
    pub is_unread: bool,
    /// An approval request or an input request is open.
    pub is_waiting: bool,
    /// With `is_waiting`, the request is an input request.
    pub is_awaiting_input: bool,
    /// A reply was in progress in some tab.
    pub is_running: bool,
    /// The last message was not sent, or an error ended its reply.
    pub has_failed: bool,
    /// The id under which the server lists it, if that is not `id`.
    pub server_id: Option<IString>,
    /// The conversation source has listed it since its last message.
    pub is_on_server: bool,
}
