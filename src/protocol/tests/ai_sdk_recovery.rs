//! Where an AI SDK response ends, and what the request after an interruption or a failed call carries.

use serde_json::{Value, json};

use super::{ai_sdk::chat, next_history, sse};
use crate::{
    engine::{Command, Incoming, harness::Harness},
    model::ChatError,
};

fn build_text(id: &str, delta: &str) -> [Value; 3] {
    ["start", "delta", "end"].map(|phase| json!({"type": format!("text-{phase}"), "id": id, "delta": delta}))
}

fn get_request_id(chat: &Harness) -> String {
    chat.request().header("accept").unwrap().split_once("request-id=").unwrap().1.to_owned()
}

#[test]
fn merged_stream_after_a_finish_is_read() {
    let mut chat = chat();
    let build_stream = |id, text| {
        let [start, delta, end] = build_text(id, text);
        sse(&json!([{"type": "start"}, start, delta, end, {"type": "finish"}]))
    };
    chat.stream(build_stream("a", "One."));
    chat.advance_clock(20_000);
    chat.receive(Incoming::Bytes((build_stream("b", "Two.") + "data: [DONE]\n\n").into()));
    assert_eq!(chat.format_transcript(), "> hi | One. Two.");
}

#[test]
fn disconnect_is_an_interruption_if_another_merged_stream_may_follow() {
    let ([start, delta, end], finish) = (build_text("a", "One"), json!({"type": "finish"}));
    for (frames, last, expected) in [
        (json!([start, delta, end, finish]), Incoming::End, "> hi | One"),
        (json!([start, delta, end, finish, "[DONE]"]), Incoming::NetworkError, "> hi | One"),
        (json!([start, delta, end, finish]), Incoming::NetworkError, "> hi | One (interrupted)"),
        (json!([start, delta, finish]), Incoming::NetworkError, "> hi | One (interrupted)"),
        (json!([finish, start, delta]), Incoming::End, "> hi | One (interrupted)"),
    ] {
        let mut chat = chat();
        chat.stream(sse(&frames));
        chat.receive(last);
        chat.advance_clock(1_000);
        if chat.sent_requests.len() > 1 {
            chat.respond_with_body(204, "");
        }
        assert_eq!(chat.format_transcript(), expected, "{frames}");
    }
}

#[test]
fn resumed_stream_without_the_rest_of_the_reply_is_an_interruption() {
    let data = json!({"type": "data-appendMessage", "data": "{}", "transient": true});
    let [start, delta, end] = build_text("t", "Half a");
    let rest = json!({"type": "text-delta", "id": "t", "delta": " loaf"});
    for (frames, expected) in [
        (json!([data, "[DONE]"]), "Half a (interrupted)"),
        (json!(["[DONE]"]), "Half a (interrupted)"),
        (json!([data, {"type": "finish"}, "[DONE]"]), "Half a (interrupted)"),
        (json!([{"type": "start"}, data, {"type": "finish"}, "[DONE]"]), "Half a (interrupted)"),
        (json!([rest, "[DONE]"]), "Half a loaf (interrupted)"),
        (json!([rest, end, "[DONE]"]), "Half a loaf"),
        (json!([{"type": "start"}, start, delta, rest, end, "[DONE]"]), "Half a loaf"),
    ] {
        let mut chat = chat();
        chat.stream(sse(&json!([{"type": "start"}, start, delta])));
        let mut chat = chat.reload();
        chat.stream_and_close(sse(&frames));
        assert_eq!(chat.format_transcript(), format!("> hi | {expected}"), "{frames}");
        assert_eq!(chat.state().can_retry, expected.ends_with("(interrupted)"));
    }
}

#[test]
fn replay_of_an_earlier_turn_is_not_the_reply() {
    let mut chat = chat();
    let [start, delta, end] = build_text("t", "Old");
    let old_run = sse(&json!([{"type": "start", "messageId": "m1"}, start, delta, end, "[DONE]"]));
    chat.stream_and_close(&old_run);
    chat.send_message("again");
    chat.stream("");
    let mut chat = chat.reload();
    chat.stream_and_close(&old_run);
    assert_eq!(chat.format_transcript(), "> hi | Old | > again | (interrupted)");
}

#[test]
fn resume_and_stop_name_the_request_that_started_the_run() {
    let mut chat = chat();
    let request_id = get_request_id(&chat);
    chat.stream(sse(&json!(build_text("t", "Hi")[..2])));
    let mut chat = chat.reload();
    assert_eq!((&*chat.request().url, get_request_id(&chat)), ("/chat/c1/stream?v=1", request_id.clone()));
    chat.command(Command::Stop);
    assert_eq!((chat.request().method, &*chat.request().url), ("POST", "/chat/c1/stop?v=1"));
    assert_eq!(get_request_id(&chat), request_id);
    chat.respond_with_body(404, "");
    assert_eq!((&*chat.format_transcript(), chat.state().error), ("> hi | Hi (stopped)", None));
    chat.send_message("next");
    assert_ne!(get_request_id(&chat), request_id);
}

#[test]
fn failed_call_is_dynamic_unless_the_server_validated_its_input() {
    let build_chunk = |phase: &str| json!({"type": format!("tool-{phase}"), "toolCallId": "c", "toolName": "pay", "input": {"n": "x"}, "errorText": "No"});
    for (frames, expected_type) in [
        (json!([build_chunk("input-error"), build_chunk("output-error")]), "dynamic-tool"),
        (json!([{"type": "tool-input-start", "toolCallId": "c", "toolName": "pay"}]), "dynamic-tool"),
        (json!([build_chunk("input-available"), build_chunk("output-error")]), "tool-pay"),
    ] {
        let mut chat = chat();
        chat.stream(sse(&frames));
        chat.command(Command::Stop);
        let part = next_history(&mut chat.reload())[1]["parts"][0].take();
        assert_eq!([&part["type"], &part["state"]], [expected_type, "output-error"]);
    }
}

#[test]
fn server_call_without_a_result_before_the_answer_is_no_error() {
    let call = json!({"type": "tool-input-available", "toolCallId": "c", "toolName": "search", "input": {}});
    let [start, delta, end] = build_text("t", "Found.");
    for (frames, expected_error) in [
        (json!([call, start, delta, end, "[DONE]"]), None),
        (json!([start, delta, end, call, "[DONE]"]), Some(ChatError::UnknownTool { name: "search".into() })),
    ] {
        let mut chat = chat();
        chat.stream_and_close(sse(&frames));
        assert_eq!(chat.state().error, expected_error);
    }
}

#[test]
fn interrupted_provider_call_is_sent_as_an_ordinary_call_with_an_unknown_outcome() {
    let mut chat = chat();
    let call = json!({"type": "tool-input-available", "toolCallId": "c", "toolName": "mcp", "input": {}, "providerExecuted": true});
    chat.stream(sse(&json!([call])));
    chat.command(Command::Stop);
    let part = next_history(&mut chat)[1]["parts"][0].take();
    assert_eq!((&part["type"], part.get("providerExecuted")), (&json!("dynamic-tool"), None));
    assert!(part["errorText"].as_str().unwrap().contains("unknown"), "{part}");
}

#[test]
fn retry_that_continues_a_reply_does_not_reuse_the_request_id_of_regenerate() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([
        {"type": "tool-input-available", "toolCallId": "c", "toolName": "search", "input": {}},
        {"type": "tool-output-available", "toolCallId": "c", "output": "ok"},
        {"type": "error", "errorText": "Overloaded"},
    ])));
    chat.command(Command::Regenerate);
    let request_id = get_request_id(&chat);
    let reloaded = chat.reload();
    chat.receive(Incoming::NetworkError);
    for mut chat in [chat, reloaded] {
        chat.command(Command::Retry);
        assert_eq!(chat.body()["messages"][1]["role"], "assistant");
        assert_ne!(get_request_id(&chat), request_id);
    }
}
