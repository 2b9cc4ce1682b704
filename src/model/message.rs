use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::{BranchPosition, IString, Json, Paged, Segment, Shared, ToolCall, Usage, default_on_null, is_default};

/// What the user wrote, or the agent's whole reply to it, however many requests that took.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Message {
    /// Identifies it within the conversation.
    #[serde(default, deserialize_with = "default_on_null")]
    pub id: IString,
    /// Who wrote it.
    pub role: Role,
    /// The author's name, if it should show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<IString>,
    /// Its parts, in order.
    pub segments: Paged<Segment>,
    /// Whether all of it went out, or came in.
    #[serde(default, deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub status: MessageStatus,
    /// The token limit or a content filter ended the reply before the model had finished.
    #[serde(default, deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub is_cut_short: bool,
    /// The message [`Failed`](MessageStatus::Failed) with no response, so the server may have received it.
    #[serde(default, deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub may_have_arrived: bool,
    /// The user's feedback on a reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<Rating>,
    /// What a reply consumed, if the backend reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Shared<Usage>>,
    /// Set if the message has other versions, because it was edited or regenerated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<BranchPosition>,
    /// What the host attached to a send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload: Option<Json>,
    /// Opaque fields that the protocol must send back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Json>,
}

impl Message {
    /// A finished message.
    pub fn new(role: Role, segments: impl IntoIterator<Item = Segment>) -> Self {
        Self { role, segments: segments.into_iter().collect(), ..Self::default() }
    }

    /// A message from the user.
    pub fn user(text: &str) -> Self {
        Self::new(Role::User, [Segment::text(text)])
    }

    /// A reply that is only text.
    pub fn assistant(text: &str) -> Self {
        Self::new(Role::Assistant, [Segment::text(text)])
    }

    /// Its text segments, with a blank line between them.
    pub fn text(&self) -> String {
        let texts = self.segments.iter().filter_map(|segment| match segment {
            Segment::Text(part) if !part.content.is_blank() => Some(part.content.to_string()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    /// Its tool calls, without those of subagents.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Shared<ToolCall>> {
        self.segments.iter().filter_map(Segment::as_call)
    }
}

/// Who wrote a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The user.
    User,
    /// The agent.
    #[default]
    Assistant,
    /// Instructions in a `history`, which are sent and never rendered.
    System,
}

impl Role {
    /// The spelling in `data-role`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::System => "system",
        }
    }
}

/// Whether all of a message went out, or came in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MessageStatus {
    /// It did.
    #[default]
    Complete,
    /// The user's message is on its way.
    Sending,
    /// The server did not accept the user's message, or did not acknowledge it.
    Failed,
    /// The reply is being written, or waits for an approval or a tool.
    Streaming,
    /// The user stopped the reply.
    Stopped,
    /// An error or a lost connection ended the reply early.
    Interrupted,
}

/// The user's feedback on a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rating {
    /// Thumbs up.
    Good,
    /// Thumbs down.
    Bad,
}
