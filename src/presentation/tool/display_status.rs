//! The status that a row displays, which is more specific than `ToolCallStatus`.

use crate::model::{ToolCall, ToolCallStatus};

/// A `ToolCallStatus`, refined by the call's other fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DisplayStatus {
    Running,
    /// `Pending`, but suspended until another call is resolved.
    Waiting,
    /// As `Waiting`, and the user has approved the call.
    Approved,
    AwaitingApproval,
    Completed,
    Error,
    Rejected,
    Aborted,
    /// `Aborted` with `may_have_run` set.
    Unknown,
}

impl DisplayStatus {
    pub const COUNT: usize = Self::Unknown as usize + 1;

    pub fn from_call(call: &ToolCall) -> Self {
        let is_suspended = call.deferred.is_some();
        let is_approved = call.decision.as_ref().is_some_and(|decision| decision.verdict.is_approval());
        match call.status {
            ToolCallStatus::Pending if is_suspended && is_approved => Self::Approved,
            ToolCallStatus::Pending if is_suspended => Self::Waiting,
            ToolCallStatus::Aborted if call.may_have_run => Self::Unknown,
            status => status.into(),
        }
    }

    /// The `data-tone` value, and the suffix of the `tool-status-*` and `group-*` message ids.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Running => "pending",
            Self::Waiting => "waiting",
            Self::Approved => "approved",
            Self::AwaitingApproval => "awaiting-approval",
            Self::Completed => "completed",
            Self::Error => "error",
            Self::Rejected => "rejected",
            Self::Aborted => "aborted",
            Self::Unknown => "unknown",
        }
    }

    /// Whether the status can still change.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Running | Self::Waiting | Self::Approved | Self::AwaitingApproval)
    }
}

impl From<ToolCallStatus> for DisplayStatus {
    fn from(status: ToolCallStatus) -> Self {
        match status {
            ToolCallStatus::Pending => Self::Running,
            ToolCallStatus::AwaitingApproval => Self::AwaitingApproval,
            ToolCallStatus::Completed => Self::Completed,
            ToolCallStatus::Error => Self::Error,
            ToolCallStatus::Rejected => Self::Rejected,
            ToolCallStatus::Aborted => Self::Aborted,
        }
    }
}
