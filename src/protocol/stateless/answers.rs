//! What the model reads as the answer to a call. These lines are for the model, so they are not translated.

use crate::model::{AbortCause, Json, ToolCall, ToolCallStatus, Verdict};

const UNKNOWN_OUTCOME: &str = "This call was interrupted, and its outcome is unknown: the tool may have run. \
    Check whether it did, or ask the user, before you call it again.";

/// The call's result, or a line that says why it has none. Only a refusal reads as one, and only the person's own
/// refusal is laid at their door.
pub fn answer(call: &ToolCall) -> String {
    let outcome = describe_outcome(call);
    match &call.input {
        // A server that stores the conversation keeps the model's arguments, and reads only the result.
        Some(input) if is_edited_client_call(call) => {
            format!("{outcome}\n\nThe user edited the arguments of this call to: {}", input.as_str())
        }
        _ => outcome,
    }
}

pub fn is_edited_client_call(call: &ToolCall) -> bool {
    call.original_input.is_some() && call.decision.as_ref().is_none_or(|decision| decision.ticket.is_none())
}

fn describe_outcome(call: &ToolCall) -> String {
    let result = result_text(call);
    match call.status {
        ToolCallStatus::Completed => result.unwrap_or_else(|| "The tool ran and gave no output.".into()),
        ToolCallStatus::Error => result.unwrap_or_else(|| failure(call).into()),
        ToolCallStatus::Rejected => match (verdict(call), refusal_reason(call)) {
            (Some(Verdict::Rejected), Some(words)) => format!("The user refused this call, and said: {words}"),
            (Some(Verdict::Rejected), None) => "The user refused this call.".into(),
            (_, reason) => reason.unwrap_or_else(|| "This call was refused.".into()),
        },
        ToolCallStatus::Aborted | ToolCallStatus::Pending | ToolCallStatus::AwaitingApproval => stop(call).into(),
    }
}

/// The reason to give beside a refusal, on a protocol that has a field for it.
pub fn refusal_reason(call: &ToolCall) -> Option<String> {
    let reason = result_text(call).or_else(|| match verdict(call)? {
        Verdict::RejectedByPolicy => Some("A policy blocked this call.".into()),
        Verdict::RejectedAfterRefusal => Some("This call did not run, because an earlier one was refused.".into()),
        _ => None,
    });
    // An earlier approval of this call got no response.
    let warning = call.may_have_run.then(|| UNKNOWN_OUTCOME.to_owned());
    reason.into_iter().chain(warning).reduce(|reason, warning| [reason, warning].join("\n"))
}

fn result_text(call: &ToolCall) -> Option<String> {
    call.result.as_ref().map(Json::to_string).filter(|text| !text.trim().is_empty())
}

fn verdict(call: &ToolCall) -> Option<Verdict> {
    Some(call.decision.as_ref()?.verdict)
}

fn failure(call: &ToolCall) -> &'static str {
    match call.malformed_input {
        Some(_) => "This call did not run, because its arguments were not valid JSON.",
        None => "The tool failed.",
    }
}

fn stop(call: &ToolCall) -> &'static str {
    match call.abort_cause {
        Some(AbortCause::Timeout) if call.may_have_run => {
            "This call took too long, and its outcome is unknown: the tool may have run."
        }
        Some(AbortCause::Stopped) if call.may_have_run => {
            "The user stopped the reply during this call, so its outcome is unknown: the tool may have run. \
            Check whether it did, or ask the user, before you call it again."
        }
        _ if call.may_have_run => UNKNOWN_OUTCOME,
        Some(AbortCause::Timeout) => "This call was stopped, because it took too long.",
        Some(AbortCause::NoHandler) => "This call was stopped, because no tool of that name is available.",
        _ => "This call was stopped before it finished.",
    }
}
