//! Token counts, in the spelling of any protocol.

use crate::model::{JsonObject, Usage};

/// Returns `None` if `report` has no count.
pub fn parse_usage(report: &JsonObject<'_>) -> Option<Usage> {
    let find_count = |paths: &[&str]| {
        paths.iter().find_map(|path| match path.split_once('.') {
            Some((parent, key)) => report.object(parent).count(key),
            None => report.count(path),
        })
    };
    let usage = Usage {
        input_tokens: find_count(&["inputTokens", "input_tokens", "prompt_tokens"]),
        output_tokens: find_count(&["outputTokens", "output_tokens", "completion_tokens"]),
        cached_input_tokens: find_count(&[
            "cachedInputTokens",
            "inputTokenDetails.cacheReadTokens",
            "input_tokens_details.cached_tokens",
            "prompt_tokens_details.cached_tokens",
        ]),
        reasoning_tokens: find_count(&[
            "reasoningTokens",
            "outputTokenDetails.reasoningTokens",
            "output_tokens_details.reasoning_tokens",
            "completion_tokens_details.reasoning_tokens",
        ]),
        ..Usage::default()
    };
    (usage != Usage::default()).then_some(usage)
}
