//! Token usage, options and steering messages.

use serde_json::{Value, json};

use super::{create_chat_with_message, next_history, sse, with_history};
use crate::{
    engine::{Host, harness::Harness},
    model::Segment,
    protocol::Config,
};

#[test]
fn usage_is_counted_once_on_every_protocol() {
    let chat_chunk = |count: u64, choices: Value| {
        let usage =
            json!({"prompt_tokens": 10, "completion_tokens": count, "prompt_tokens_details": {"cached_tokens": 4}});
        json!({"choices": choices, "usage": usage})
    };
    let asgard_usage = json!({"eventType": "asgard.completion_model.usage", "eventId": "e",
        "fact": {"completionModelUsage": {"inputTokens": 10, "outputTokens": 5, "cachedInputTokens": 4}}});
    let total = json!({"inputTokens": 10, "outputTokens": 5, "inputTokenDetails": {"cacheReadTokens": 4}});
    let cases = [
        (
            Config::openai("/v1", "m"),
            json!([chat_chunk(1, json!([{"delta": {"content": "a"}}])), chat_chunk(5, json!([])), "[DONE]"]),
        ),
        (
            Config::responses("/v1", "m"),
            json!([
                {"type": "response.output_text.delta", "delta": "a"},
                {"type": "response.completed", "response": {"usage": {"input_tokens": 10, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 4}}}},
            ]),
        ),
        (
            Config::ai_sdk("/chat"),
            json!([
                {"type": "text-delta", "id": "t", "delta": "a"},
                {"type": "message-metadata", "messageMetadata": {"usage": {"outputTokens": 1}}},
                {"type": "finish", "messageMetadata": {"totalUsage": total}},
                "[DONE]",
            ]),
        ),
        (
            Config::ag_ui("/agent"),
            json!([
                {"type": "TEXT_MESSAGE_CHUNK", "messageId": "t", "delta": "a"},
                {"type": "RUN_FINISHED", "usage": [{"inputTokens": 7, "outputTokens": 5}, {"inputTokens": 3, "cachedInputTokens": 4}]},
            ]),
        ),
        (
            Config::asgard("/bot").greeting(false),
            json!([
                {"eventType": "asgard.message.complete", "fact": {"messageComplete": {"message": {"messageId": "t", "text": "a"}}}},
                asgard_usage,
                asgard_usage,
                {"eventType": "asgard.run.done"},
            ]),
        ),
    ];
    for (config, frames) in cases {
        let mut chat = Harness::new(config, Host::default());
        if !chat.sent_requests.is_empty() {
            chat.respond_with_body(404, "");
        }
        chat.send_message("hi");
        chat.stream_and_close(sse(&frames));
        let usage = chat.state().messages.last().unwrap().usage.clone().unwrap_or_default();
        assert_eq!(
            (usage.input_tokens, usage.output_tokens, usage.cached_input_tokens),
            (Some(10), Some(5), Some(4)),
            "{frames}"
        );
    }
}

#[test]
fn options_that_a_protocol_cannot_use_are_listed() {
    let list = |config: Config| {
        config.system_prompt("a").user_identity_hint("b").greeting(true).max_turns(3).list_unsupported_options()
    };
    assert_eq!(list(Config::asgard("/")), ["system_prompt", "max_turns"]);
    assert_eq!(list(Config::ag_ui("/")), ["user_identity_hint", "system_prompt", "greeting"]);
    assert_eq!(list(Config::responses("/", "m")), ["user_identity_hint", "greeting"]);
    assert!(Config::ai_sdk("/").greeting(false).list_unsupported_options().is_empty());
}

#[test]
fn steering_message_is_a_segment_and_is_sent_back_unchanged() {
    let steering = json!({"type": "steering-message", "id": "s", "parts": [{"type": "text", "text": "In Kyoto"}]});
    let mut chat = create_chat_with_message(Config::ai_sdk("/chat"), Host::default());
    chat.stream_and_close(sse(&json!([steering, {"type": "text-delta", "id": "t", "delta": "Yes"}, "[DONE]"])));
    let history = next_history(&mut chat);
    assert_eq!(history[1]["parts"][0], steering);
    for chat in [chat, Harness::new(Config::ai_sdk("/chat"), with_history(&history))] {
        let reply = chat.state().messages.get(1).unwrap().clone();
        assert!(matches!(reply.segments.get(0), Some(Segment::Steering(part)) if *part.content.read() == *"In Kyoto"));
    }
}
