//! How a response ends, by the reason that the model gives for stopping.

use crate::{
    model::{CallStart, ChatError, Event, IString, Json, Segment},
    protocol::{Frame, ReplyView, events::server_error},
};

/// The normalized finish reasons of a model that ended by itself. Gateways pass on each provider's own spelling.
const SUCCESS_REASONS: &[&str] = &[
    "",
    "stop",
    "stop_sequence",
    "end",
    "end_turn",
    "eos",
    "eos_token",
    "complete",
    "completed",
    "finished",
    "tool_call",
    "tool_calls",
    "tool_use",
    "function_call",
];

/// Whether this is the line with which many servers end a stream.
pub fn is_done(frame: &Frame<'_>) -> bool {
    frame.data.trim() == "[DONE]"
}

/// Lowercases `reason`, with `_` between its words, and drops the details that Gemini adds after a colon.
fn normalize_reason(reason: &str) -> String {
    reason.split(':').next().unwrap_or_default().trim().to_ascii_lowercase().replace('-', "_")
}

/// Whether the finish reason `reason` says that the model's output is complete.
pub fn is_success_reason(reason: &str) -> bool {
    SUCCESS_REASONS.contains(&&*normalize_reason(reason))
}

/// Ends the response. A reply that was cut short, or is empty, must not pass for a whole one.
pub fn finish(reason: &str, view: ReplyView<'_>, events: &mut Vec<Event>) {
    let notice = match &*normalize_reason(reason) {
        "error" => return events.push(server_error(None, None)),
        "interrupted" => return events.push(Event::Fail(ChatError::Interrupted)),
        // DeepSeek and vLLM have given up.
        "insufficient_system_resource" | "aborted" | "abort" => {
            return events.push(server_error(None, Some(Json::of(reason))));
        }
        "length" | "model_length" | "max_tokens" | "max_output_tokens" | "model_context_window_exceeded" => {
            Some(ChatError::TokenLimit)
        }
        "content_filter"
        | "content_filtered"
        | "safety"
        | "prohibited_content"
        | "blocklist"
        | "spii"
        | "sensitive"
        | "recitation"
        | "refusal"
        | "guardrail_intervened" => Some(ChatError::ContentFiltered),
        _ if is_success_reason(reason) => has_said_nothing(view, events).then_some(ChatError::EmptyReply),
        _ => Some(ChatError::Truncated { reason: reason.chars().take(100).collect::<String>().into() }),
    };
    events.extend(notice.map(Event::Notice));
    events.push(Event::Finish);
}

/// Whether a model was asked, and gave neither a word nor a call. Some servers answer a prompt that is too long so.
fn has_said_nothing(view: ReplyView<'_>, pending_events: &[Event]) -> bool {
    let is_silent = |segment: &Segment| match segment {
        Segment::Text(part) => part.content.is_blank(),
        other => matches!(other, Segment::Step | Segment::Reasoning(_)),
    };
    let adds_text = |event: &Event| matches!(event, Event::TextDelta { delta, .. } if !delta.trim().is_empty());
    view.reply().is_some_and(|reply| !reply.segments.is_empty() && reply.segments.iter().all(is_silent))
        && !pending_events.iter().any(adds_text)
}

/// The index of the reply's last text segment that is not blank.
pub fn find_last_text_index(view: ReplyView<'_>) -> Option<usize> {
    let is_text = |segment: &Segment| matches!(segment, Segment::Text(part) if !part.content.is_blank());
    view.reply()?.segments.iter().rposition(is_text)
}

/// Marks the open calls before the segment `end_index` as the server's, unless they name one of `client_tools` or
/// await approval. A server may run a tool and omit its result, which is no missing handler.
pub fn mark_server_calls(end_index: usize, client_tools: &[IString], view: ReplyView<'_>, events: &mut Vec<Event>) {
    for call in view.open_calls() {
        if view.segment_index(call) < Some(end_index) && call.deferred.is_none() && !client_tools.contains(&call.name) {
            events.push(CallStart { id: call.wire_id().clone(), runs_on_server: true, ..CallStart::default() }.into());
        }
    }
}
