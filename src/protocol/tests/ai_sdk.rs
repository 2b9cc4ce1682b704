use serde_json::json;

use super::{create_chat_with_message, list_data_events, next_history, send_files, sse, with_history, with_tools};
use crate::{
    engine::{Choice, Command, Host, harness::Harness},
    model::ChatError,
    protocol::Config,
};

pub fn chat() -> Harness {
    create_chat_with_message(Config::ai_sdk("/chat?v=1"), Host::default())
}

fn at_approval() -> Harness {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([
        {"type": "start", "messageId": "m"},
        {"type": "start-step"},
        {"type": "tool-input-available", "toolCallId": "c", "toolName": "rm", "input": {}},
        {"type": "tool-approval-request", "toolCallId": "c", "approvalId": "a", "signature": "s"},
        {"type": "finish"},
    ])));
    chat
}

#[test]
fn what_is_not_shown_goes_back_as_it_came() {
    let mut chat = chat();
    let (signed, source) =
        (json!({"p": {"sig": "x"}}), json!({"type": "source-url", "sourceId": "s", "url": "https://a.test"}));
    let file = json!({"type": "file", "mediaType": "image/png", "url": "data:,", "providerMetadata": signed});
    chat.stream_and_close(sse(&json!([
        {"type": "start", "messageId": "m", "messageMetadata": {"usage": {"in": 1}}},
        {"type": "start-step"},
        {"type": "reasoning-start", "id": "r"},
        {"type": "reasoning-end", "id": "r", "providerMetadata": signed},
        {"type": "data-card", "id": "k", "data": 1},
        {"type": "data-card", "id": "k", "data": 2},
        {"type": "data-ping", "data": null, "transient": true},
        source,
        file,
        {"type": "tool-input-available", "toolCallId": "c", "toolName": "mcp", "input": {}, "dynamic": true, "title": null, "providerMetadata": signed},
        {"type": "tool-output-available", "toolCallId": "c", "output": null},
        {"type": "finish-step", "lateToolCallIds": ["z"]},
        {"type": "finish", "messageMetadata": {"usage": {"out": 2}}},
        "[DONE]",
    ])));
    assert_eq!(list_data_events(&chat), ["data-card=1", "data-card=2", "data-ping=null"]);
    let history = next_history(&mut chat);
    assert_eq!(
        history[1],
        json!({"id": "m", "role": "assistant", "metadata": {"usage": {"in": 1, "out": 2}}, "parts": [
            {"type": "step-start", "lateToolCallIds": ["z"]},
            {"type": "reasoning", "id": "r", "text": "", "state": "done", "providerMetadata": signed},
            {"type": "data-card", "id": "k", "data": 2},
            source,
            file,
            {"type": "dynamic-tool", "toolName": "mcp", "toolCallId": "c", "state": "output-available", "input": {}, "output": null, "callProviderMetadata": signed},
        ]})
    );
    assert_eq!(next_history(&mut Harness::new(Config::ai_sdk("/chat"), with_history(&history))), history);
}

#[test]
fn a_call_id_that_recurs_in_a_later_step_is_another_call() {
    let mut chat = chat();
    let step = |name: &str| {
        sse(&json!([
            {"type": "start-step"},
            {"type": "tool-input-start", "toolCallId": "0", "toolName": name},
            {"type": "tool-input-available", "toolCallId": "0", "toolName": name, "input": {}},
            {"type": "tool-output-available", "toolCallId": "0", "output": name},
        ]))
    };
    chat.stream_and_close(step("read") + &step("read") + &step("edit") + "data: [DONE]");
    assert_eq!(chat.format_transcript(), "> hi | [read:completed] [read:completed] [edit:completed]");
}

#[test]
fn a_cut_continuation_is_replayed_without_losing_what_came_before_it() {
    let mut chat = at_approval();
    chat.decide(Choice::Approve);
    let start = sse(&json!([
        {"type": "start", "messageId": "m"},
        {"type": "tool-output-available", "toolCallId": "c", "output": "gone"},
        {"type": "start-step"},
        {"type": "text-delta", "id": "t", "delta": "It is "},
    ]));
    chat.stream_and_close(&start);
    chat.advance_clock(1_000);
    assert_eq!((chat.request().method, &*chat.request().url), ("GET", "/chat/c1/stream?v=1"));
    chat.stream_and_close(
        start + &sse(&json!([{"type": "text-delta", "id": "t", "delta": "gone."}, {"type": "finish"}])),
    );
    assert_eq!(chat.format_transcript(), "> hi | [rm:completed] It is gone.");
}

#[test]
fn done_ends_a_stream_with_no_finish_unless_something_is_half_said() {
    let text = [json!({"type": "text-start", "id": "t"}), json!({"type": "text-delta", "id": "t", "delta": "Hi"})];
    for (last, error) in [
        (json!({"type": "text-end", "id": "t"}), None),
        (json!({"type": "finish-step"}), Some(ChatError::Interrupted)),
        (json!({"type": "finish", "finishReason": "interrupted"}), Some(ChatError::Interrupted)),
    ] {
        let mut chat = chat();
        chat.stream_and_close(sse(&json!([text[0], text[1], last, "[DONE]"])));
        assert_eq!(chat.state().error, error);
    }
}

#[test]
fn a_stopped_question_goes_back_without_its_approval() {
    let mut chat = at_approval();
    chat.command(Command::Stop);
    let part = &next_history(&mut chat)[1]["parts"][1];
    assert_eq!((&part["state"], part.get("approval")), (&json!("output-error"), None));
}

#[test]
fn a_question_in_a_history_can_be_answered() {
    let part = json!({"type": "tool-rm", "toolCallId": "c", "state": "approval-requested", "input": {}, "approval": {"id": "a", "signature": "s"}});
    let history = json!([{"id": "m", "role": "assistant", "parts": [part]}]);
    let mut chat = Harness::new(Config::ai_sdk("/chat"), with_history(&history));
    chat.decide(Choice::Approve);
    assert_eq!(
        chat.body()["messages"][0]["parts"][0]["approval"],
        json!({"id": "a", "signature": "s", "approved": true})
    );
}

#[test]
fn regenerating_names_the_reply_as_the_server_did() {
    let mut chat = at_approval();
    chat.command(Command::Stop);
    chat.command(Command::Regenerate);
    assert_eq!((&chat.body()["trigger"], &chat.body()["messageId"]), (&json!("regenerate-message"), &json!("m")));
}

#[test]
fn files_are_parts_and_a_payload_is_fields_of_the_body() {
    let config = Config::ai_sdk("/chat").api_key("k").body(json!({"page": "/", "tone": "dry", "id": "mine"}));
    let mut chat = Harness::new(config, Host::default());
    send_files(&mut chat, &[("a.png", "image/png", "AAAA")]);
    let body = chat.body();
    assert_eq!([&body["page"], &body["tone"], &body["id"]], ["/cart", "dry", "c1"]);
    let file =
        json!({"type": "file", "mediaType": "image/png", "filename": "a.png", "url": "data:image/png;base64,AAAA"});
    assert_eq!(body["messages"][0]["parts"], json!([file, {"type": "text", "text": "look"}]));
    assert_eq!(chat.request().header("authorization"), Some("Bearer k"));
}

#[test]
fn a_reply_that_was_cut_short_or_is_empty_says_so() {
    for (reason, notice) in [
        ("length", ChatError::TokenLimit),
        ("content-filter", ChatError::ContentFiltered),
        ("stop", ChatError::EmptyReply),
    ] {
        let mut chat = chat();
        chat.stream_and_close(sse(
            &json!([{"type": "start-step"}, {"type": "finish", "finishReason": reason}, "[DONE]"]),
        ));
        let is_cut_short = notice != ChatError::EmptyReply;
        assert_eq!((chat.state().notice, chat.state().error), (Some(notice), None));
        assert_eq!(chat.reload().state().messages.last().unwrap().is_cut_short, is_cut_short);
    }
}

#[test]
fn a_text_that_starts_twice_needs_one_end() {
    let (mut chat, start) = (chat(), json!({"type": "text-start", "id": "t"}));
    let delta = json!({"type": "text-delta", "id": "t", "delta": "Hi"});
    chat.stream_and_close(sse(&json!([start, start, delta, {"type": "text-end", "id": "t"}, "[DONE]"])));
    assert_eq!(chat.format_transcript(), "> hi | Hi");
}

#[test]
fn the_failure_of_an_mcp_tool_shows_as_one_and_goes_back_as_its_output() {
    let (mut chat, output) = (chat(), json!({"isError": true, "content": [{"type": "text", "text": "All good"}]}));
    chat.stream_and_close(sse(&json!([
        {"type": "tool-input-available", "toolCallId": "c", "toolName": "mcp"},
        {"type": "tool-output-available", "toolCallId": "c", "output": output},
        "[DONE]",
    ])));
    assert_eq!(chat.format_transcript(), "> hi | [mcp:error]");
    let part =
        json!({"type": "tool-mcp", "toolCallId": "c", "state": "output-available", "input": {}, "output": output});
    assert_eq!(next_history(&mut chat)[1]["parts"], json!([part]));
}

#[test]
fn a_data_part_that_a_continuation_updates_goes_back_once() {
    let card = |data| json!({"type": "data-card", "id": "k", "data": data});
    let mut chat = create_chat_with_message(Config::ai_sdk("/chat"), with_tools(&["pick"]));
    chat.stream_and_close(sse(
        &json!([card(1), {"type": "tool-input-available", "toolCallId": "c", "toolName": "pick"}, "[DONE]"]),
    ));
    chat.end_tool(0, Ok("blue"));
    chat.stream_and_close(sse(&json!([card(2), "[DONE]"])));
    let parts = next_history(&mut chat)[1]["parts"].take();
    assert_eq!((&parts[0], parts.as_array().unwrap().len()), (&card(2), 2));
}
