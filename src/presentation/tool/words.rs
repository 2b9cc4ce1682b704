//! The words for a call's status, its outcome and its duration.

use super::DisplayStatus;
use crate::{
    model::{AbortCause, IString, ToolCall, ToolCallStatus, Verdict},
    presentation::i18n::Locale,
};

impl Locale {
    /// The message `id`, whose one variable is `$count`.
    pub(crate) fn count(&self, id: &str, count: usize) -> IString {
        self.format(id, &[("count", count.into())])
    }

    pub(crate) fn call_status(&self, status: impl Into<DisplayStatus>) -> IString {
        self.text(&["tool-status-", status.into().as_str()].concat())
    }

    pub(crate) fn exit_code(&self, code: i64) -> IString {
        self.format("terminal-exit-code", &[("code", code.to_string().into())])
    }

    /// Why a call was refused or stopped, where the status alone does not say.
    pub(crate) fn call_outcome(&self, call: &ToolCall) -> Option<IString> {
        let verdict = call.decision.as_ref().map(|decision| decision.verdict);
        Some(self.text(match (call.status, verdict, call.abort_cause) {
            _ if call.malformed_input.is_some() => "tool-malformed-input",
            (ToolCallStatus::Aborted, ..) if call.may_have_run => "tool-outcome-unknown",
            (ToolCallStatus::Rejected, ..) if call.may_have_run => "approval-may-have-run",
            (ToolCallStatus::Rejected, Some(Verdict::Rejected), _) => "tool-rejected-by-person",
            (ToolCallStatus::Rejected, Some(Verdict::RejectedByPolicy), _) => "tool-rejected-by-policy",
            (ToolCallStatus::Rejected, Some(Verdict::RejectedAfterRefusal), _) => "tool-rejected-after-refusal",
            (ToolCallStatus::Aborted, _, Some(AbortCause::Timeout)) => "tool-aborted-timeout",
            (ToolCallStatus::Aborted, _, Some(AbortCause::TurnLimit)) => "tool-aborted-turn-limit",
            (ToolCallStatus::Aborted, _, Some(AbortCause::NoHandler)) => "tool-aborted-no-handler",
            (ToolCallStatus::Aborted, _, Some(AbortCause::Interrupted)) => "tool-aborted-interrupted",
            _ => return None,
        }))
    }

    /// A finished call's duration, to a tenth of a second while that is short.
    pub(crate) fn call_duration(&self, milliseconds: u64) -> IString {
        match milliseconds.div_ceil(100).max(1) {
            tenths @ ..100 => {
                self.format("elapsed-tenths", &[("seconds", (tenths / 10).into()), ("tenths", (tenths % 10).into())])
            }
            tenths => self.elapsed(tenths / 10),
        }
    }

    pub(crate) fn elapsed(&self, seconds: u64) -> IString {
        let id = match seconds {
            ..60 => "elapsed-seconds",
            60..3600 => "elapsed-minutes",
            3600.. => "elapsed-hours",
        };
        let parts = [("hours", seconds / 3600), ("minutes", seconds / 60 % 60), ("seconds", seconds % 60)];
        self.format(id, &parts.map(|(name, value)| (name, value.into())))
    }
}
