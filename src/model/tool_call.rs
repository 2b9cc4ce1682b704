use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::{ApprovalOptions, IString, Json, Paged, Shared, Timestamp, default_on_null, is_default, memo::Memo};

/// One use of a tool by the agent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolCall {
    /// Unique within its reply: an id that the wire repeats becomes `id#2`.
    #[serde(deserialize_with = "default_on_null")]
    pub id: IString,
    /// The tool's name on the wire.
    #[serde(deserialize_with = "default_on_null")]
    pub name: IString,
    /// The Asgard toolset; empty for built-in tools and on the open protocols.
    #[serde(deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub toolset_name: IString,
    /// Why the agent made the call, in its own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<IString>,
    /// The tool's display name, if the protocol has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<IString>,
    /// The protocol's category for the tool, such as `read`, `edit` or `execute`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<IString>,
    /// How far the call has come.
    #[serde(deserialize_with = "default_on_null")]
    pub status: ToolCallStatus,
    /// The arguments, once all of them have arrived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Json>,
    /// The model's arguments, if the user edited them before approving. `input` is then what ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_input: Option<Json>,
    /// Arguments that never became JSON. Such a call is never run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub malformed_input: Option<IString>,
    /// The output, a failure's error, or the reason for a rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    /// The value behind the prose of `result`, which the model does not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured_result: Option<Json>,
    /// The Asgard process that made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process_id: Option<IString>,
    /// The call's number within that process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_seq: Option<u64>,
    /// The id that the model gave the call, unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<IString>,
    /// The call that started the subagent which made this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_tool_use_id: Option<IString>,
    /// Identifies the request in the server's logs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<IString>,
    /// Set while a run is suspended on this call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deferred: Option<Deferred>,
    /// The further responses that the backend accepts to its approval request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_options: Option<Shared<ApprovalOptions>>,
    /// The response to its approval request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// The outcome is unknown: the tool may have started, and no result arrived. It is set on an
    /// [`Aborted`](ToolCallStatus::Aborted) call, and on one whose earlier approval got no response.
    #[serde(deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub may_have_run: bool,
    /// An earlier rejection of this call got no response, so an error from the server may be its result.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) may_have_been_rejected: bool,
    /// Why the call is [`Aborted`](ToolCallStatus::Aborted).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abort_cause: Option<AbortCause>,
    /// The server runs this call, even if the client has a tool of that name.
    #[serde(deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub runs_on_server: bool,
    /// Unknown in a replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// Unknown in a replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
    /// The subagent that this call started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<Subagent>,
    /// Opaque fields that the protocol must send back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Json>,
    /// Caches its diff, which several views read.
    #[serde(skip)]
    pub(crate) memo: Memo,
}

impl ToolCall {
    /// A pending call.
    pub fn new(id: impl Into<IString>, name: impl Into<IString>, input: impl Into<Json>) -> Self {
        Self { id: id.into(), name: name.into(), input: Some(input.into()), ..Self::default() }
    }

    /// The id by which the server knows this call.
    pub fn wire_id(&self) -> &IString {
        self.tool_use_id.as_ref().unwrap_or(&self.id)
    }

    /// A string argument.
    pub fn argument(&self, name: &str) -> Option<IString> {
        self.input.as_ref()?.object().string(name)
    }

    pub(crate) fn waits_for(&self) -> Option<DeferredReason> {
        self.deferred.as_ref().map(|deferred| deferred.reason)
    }

    pub(crate) fn is_owed(&self) -> bool {
        self.decision.as_ref().is_some_and(|decision| decision.is_owed)
    }

    /// Whether the call was approved, and the server has not acknowledged that.
    pub(crate) fn has_unacknowledged_approval(&self) -> bool {
        self.decision.as_ref().is_some_and(|decision| decision.is_owed && decision.verdict.is_approval())
    }
}

/// How far a call has come. Each call reaches exactly one of the last four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolCallStatus {
    /// Running, or about to.
    #[default]
    Pending,
    /// The user must decide.
    AwaitingApproval,
    /// The tool returned a result.
    #[serde(alias = "resolved")]
    Completed,
    /// The tool failed.
    #[serde(alias = "failed")]
    Error,
    /// The user or a policy rejected it.
    Rejected,
    /// It was stopped, ran out of time, or nothing could run it.
    Aborted,
}

impl ToolCallStatus {
    /// Whether the status can still change.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::AwaitingApproval)
    }

    /// The spelling in `data-status`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::AwaitingApproval => "awaiting-approval",
            Self::Completed => "completed",
            Self::Error => "error",
            Self::Rejected => "rejected",
            Self::Aborted => "aborted",
        }
    }
}

/// Marks a call on which a run is suspended. It is saved, so the call can be answered after a reload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deferred {
    /// What the call waits for.
    pub reason: DeferredReason,
    /// Whatever the protocol needs to continue; none when the client itself is waiting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<IString>,
}

/// What a [`Deferred`] call waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeferredReason {
    /// The user's decision.
    Approval,
    /// A client tool.
    External,
    /// Its turn.
    Queued,
}

/// The response to an approval request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    /// What was decided. The reason for a rejection is the call's `result`.
    pub verdict: Verdict,
    /// The [`Deferred::ticket`] that it responds to, if the server made the request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<IString>,
    /// The server made the request, and has not acknowledged this response.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_owed: bool,
    /// The server may have discarded the request, so `is_owed` is an assumption.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_uncertain: bool,
}

/// What was decided about a call, and by whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Run it.
    Approved,
    /// Run it, and later calls of this tool in this conversation.
    ApprovedAlways,
    /// The user rejected it.
    Rejected,
    /// A policy rejected it, in the client or on the server.
    RejectedByPolicy,
    /// An earlier call of the same step was rejected.
    RejectedAfterRefusal,
    /// The request was dropped without a decision, as by Stop. Never a rejection.
    Withdrawn,
}

impl Verdict {
    /// Whether the call may run.
    pub fn is_approval(self) -> bool {
        matches!(self, Self::Approved | Self::ApprovedAlways)
    }
}

/// Why a call ended with no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AbortCause {
    /// The user pressed Stop, or the server cancelled the run.
    Stopped,
    /// The handler took too long.
    Timeout,
    /// The reply reached its turn limit.
    TurnLimit,
    /// The client has no tool of that name.
    NoHandler,
    /// The run ended, failed or was disconnected first.
    Interrupted,
}

/// An agent that works inside a call. Its text is never shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Subagent {
    /// Its kind or name.
    pub name: Option<IString>,
    /// Its task.
    pub description: Option<IString>,
    /// It may outlive the call that started it.
    #[serde(deserialize_with = "default_on_null")]
    pub status: SubagentStatus,
    /// What it reported at the end.
    pub summary: Option<IString>,
    /// Its own calls, in the order in which they started.
    #[serde(deserialize_with = "default_on_null")]
    pub calls: Paged<Shared<ToolCall>>,
}

/// How far a [`Subagent`] has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SubagentStatus {
    /// Still working.
    #[default]
    Running,
    /// Finished.
    Completed,
    /// Ended in an error.
    Failed,
    /// Stopped before it finished.
    Cancelled,
}
