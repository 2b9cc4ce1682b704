use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::{ChatError, IString, InputRequest, Json, Message, Paged, Shared};

/// An inactive path of a conversation, from an edited or regenerated message to its end.
///
/// A branch is immutable. Selecting it removes it, and the path that it replaces becomes a branch with a new `id`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Branch {
    pub id: IString,
    /// The first has a [`BranchPosition`], whose `count` may be outdated.
    pub messages: Paged<Shared<Message>>,
    /// This field and the following ones are those of `Conversation` when the path was last active.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ChatError>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input_requests: Vec<Shared<InputRequest>>,
}

/// Which of the versions of an edited or regenerated [`Message`] this one is.
#[derive(Clone, Debug, PartialEq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BranchPosition {
    /// The same for every version.
    pub fork_id: IString,
    /// Counts from 0, oldest first.
    pub index: usize,
    /// The number of versions.
    pub count: usize,
}

impl Branch {
    /// Which version of its first message this is.
    pub(crate) fn position(&self) -> Option<&BranchPosition> {
        self.messages.get(0)?.branch.as_ref()
    }
}
