use serde_json::{Value, json};

use super::{create_chat_with_message, next_history, send_files, sse, with_history, with_tools};
use crate::{
    engine::{Command, Host, harness::Harness},
    model::{ChatError, Segment},
    protocol::Config,
};

pub fn chat() -> Harness {
    create_chat_with_message(Config::openai("/v1", "m"), with_tools(&["ls"]))
}

pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn call(id: Option<&str>, index: Option<u32>, arguments: &str) -> Value {
    delta(json!({"tool_calls": [{"id": id, "index": index, "function": {"name": "ls", "arguments": arguments}}]}))
}

pub fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

#[test]
fn the_first_request_has_only_what_every_provider_takes() {
    for endpoint in ["/v1/?api-version=1", "/v1/chat/completions?api-version=1"] {
        let chat = create_chat_with_message(Config::openai(endpoint, "m").system_prompt("Be brief."), Host::default());
        assert_eq!(chat.request().url, "/v1/chat/completions?api-version=1");
        let messages = json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "hi"}]);
        assert_eq!(chat.body(), json!({"model": "m", "stream": true, "messages": messages}));
    }
}

#[test]
fn a_step_goes_back_with_its_signatures_and_an_answer_for_each_call() {
    let mut chat = chat();
    let signed = json!({"google": {"thought_signature": "g"}});
    chat.stream_and_close(sse(&json!([
        delta(json!({"reasoning_content": "Lo", "reasoning_details": [{"type": "reasoning.text", "text": "Lo", "signature": ""}]})),
        delta(json!({"reasoning_content": "ok", "reasoning_details": [{"type": "reasoning.text", "text": "ok", "signature": "s"}]})),
        delta(json!({"tool_calls": [{"id": "c", "function": {"name": "ls", "arguments": {}}, "extra_content": signed}]})),
        delta(json!({"content": "Listing."})),
        finish("stop"),
    ])));
    chat.end_tool(0, Ok(""));
    assert_eq!(
        chat.body()["messages"],
        json!([
            {"role": "user", "content": "hi"},
            {
                "role": "assistant", "content": "Listing.", "reasoning_content": "Look",
                "reasoning_details": [{"type": "reasoning.text", "text": "Look", "signature": "s"}],
                "tool_calls": [{"id": "c", "type": "function", "function": {"name": "ls", "arguments": "{}"}, "extra_content": signed}],
            },
            {"role": "tool", "tool_call_id": "c", "content": "The tool ran and gave no output."},
        ])
    );
}

#[test]
fn two_calls_never_share_a_row_or_an_id() {
    for [first, second] in
        [[(None, None); 2], [(None, Some(0)); 2], [(Some("c"), None); 2], [(Some("c"), Some(0)), (Some("c"), Some(1))]]
    {
        let mut chat = chat();
        chat.stream_and_close(sse(&json!([
            call(first.0, first.1, r#"{"in":"a"}"#),
            call(second.0, second.1, r#"{"in":"b"}"#),
            "[DONE]"
        ])));
        let calls = chat.calls();
        assert_eq!(calls.iter().map(|call| call.argument("in").unwrap()).collect::<Vec<_>>(), ["a", "b"]);
        assert_ne!(calls[0].wire_id(), calls[1].wire_id());
    }
}

#[test]
fn a_call_that_is_told_again_runs_once_with_its_real_arguments() {
    let told = |arguments| call(Some("c"), Some(0), arguments);
    let piece = |arguments| delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": arguments}}]}));
    for frames in [
        json!([told(""), piece(r#"{"in": "a"}"#), told(r#"{"in":"a"}"#), "[DONE]"]),
        json!([told("{}"), told(r#"{"in":"a"}"#), "[DONE]"]),
        json!([told("{}"), told(r#"{"in":"#), piece(r#""a"}"#), "[DONE]"]),
        json!([told(r#"{"in":"a"}"#), told("{}"), "[DONE]"]),
        json!([told(r#"{"in":"a"}"#), told(" { }\n"), "[DONE]"]),
    ] {
        let mut chat = chat();
        chat.stream_and_close(sse(&frames));
        assert_eq!(chat.started_tools[0].1.argument("in").as_deref(), Some("a"), "{frames}");
        chat.end_tool(0, Ok("a.rs"));
        assert_eq!((chat.calls().len(), chat.started_tools.len()), (1, 1), "{frames}");
    }
}

#[test]
fn a_call_with_no_index_is_known_again_by_what_its_arguments_mean() {
    for (again, count) in [
        (r#"{"in":"a b","id":7}"#, 1),
        (" {\n  \"id\": 7,\n  \"in\": \"\\u0061 b\"\n}", 1),
        (r#"{"in": "ab", "id": 7}"#, 2),
    ] {
        let mut chat = chat();
        let frames = [r#"{"in": "a b", "id": 7}"#, again].map(|arguments| call(Some("c"), None, arguments));
        chat.stream_and_close(sse(&json!([frames[0], frames[1], "[DONE]"])));
        chat.end_tool(0, Ok("a.rs"));
        assert_eq!((chat.calls().len(), chat.started_tools.len()), (count, count), "{again}");
    }
}

#[test]
fn calls_that_differ_only_in_the_last_digit_of_a_long_number_stay_apart() {
    let mut chat = chat();
    let told = |id: u64| call(Some("c"), None, &json!({"id": id}).to_string());
    chat.stream_and_close(sse(&json!([told(1 << 53), told((1 << 53) + 1), "[DONE]"])));
    assert_eq!(chat.calls().len(), 2);
}

#[test]
fn a_call_that_the_token_limit_cut_off_never_runs_and_spoils_no_later_request() {
    for arguments in ["", r#"{"in": "#] {
        let mut chat = chat();
        chat.stream_and_close(sse(&json!([call(Some("c"), Some(0), arguments), finish("length"), "[DONE]"])));
        assert_eq!(
            (chat.format_transcript().as_str(), chat.started_tools.len()),
            ("> hi | [ls:error] (interrupted)", 0)
        );
        let history = next_history(&mut chat);
        assert_eq!(history[1]["tool_calls"][0]["function"]["arguments"], "{}");
        assert!(history[2]["content"].as_str().unwrap().contains("not valid JSON"));
    }
}

#[test]
fn an_error_after_the_finish_reason_still_fails_the_reply() {
    let mut chat = chat();
    chat.stream_and_close(sse(
        &json!([call(Some("c"), None, "{}"), finish("tool_calls"), {"error": {"message": "Quota", "code": 429}}]),
    ));
    assert_eq!(chat.state().error, Some(ChatError::Server { message: "Quota".into(), code: Some("429".into()) }));
    assert!(chat.started_tools.is_empty());
}

#[test]
fn messages_around_a_reply_that_said_nothing_are_joined() {
    let mut chat = chat();
    chat.stream(sse(&json!([delta(json!({"reasoning": "Hm"}))])));
    chat.command(Command::Stop);
    chat.send_message("hello?");
    assert_eq!(chat.body()["messages"], json!([{"role": "user", "content": "hi\n\nhello?"}]));
}

#[test]
fn a_reply_with_no_step_marks_is_split_after_its_calls() {
    let call =
        json!({"type": "tool_call", "id": "c", "name": "ls", "input": {}, "status": "completed", "result": "a.rs"});
    let segments = json!([{"type": "text", "content": "One moment."}, call, {"type": "text", "content": "One file."}]);
    let history = json!([{"role": "assistant", "segments": segments}]);
    let sent = next_history(&mut Harness::new(Config::openai("/v1", "m"), with_history(&history)));
    let contents: Vec<_> = sent.as_array().unwrap().iter().map(|message| &message["content"]).collect();
    assert_eq!(contents, ["One moment.", "a.rs", "One file."]);
}

#[test]
fn each_kind_of_file_gets_the_part_that_takes_it() {
    let mut chat = Harness::new(Config::openai("/v1", "m"), Host::default());
    let files = [
        ("a.png", "image/png", "AAAA"),
        ("a.mp3", "audio/mpeg", "AAAA"),
        ("a.pdf", "application/pdf", "AAAA"),
        ("a.csv", "text/csv", "5Y+w5YyXID8/Pw=="),
    ];
    send_files(&mut chat, &files);
    assert_eq!(
        chat.body()["messages"][0]["content"],
        json!([
            {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
            {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "mp3"}},
            {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64,AAAA"}},
            {"type": "text", "text": "Attached file a.csv:\n台北 ???\n\nlook"},
        ])
    );
}

#[test]
fn a_reply_that_was_cut_short_or_is_empty_says_so_until_the_next_message() {
    let text = delta(json!({"content": "Your refund is"}));
    for (frames, notice) in [
        (json!([text, finish("length"), "[DONE]"]), Some(ChatError::TokenLimit)),
        (json!([text, finish("stop"), finish("content_filter"), "[DONE]"]), Some(ChatError::ContentFiltered)),
        (json!([finish("content_filter: OTHER")]), Some(ChatError::ContentFiltered)),
        (json!([delta(json!({"content": "\n"})), finish("stop")]), Some(ChatError::EmptyReply)),
        (json!(["[DONE]"]), Some(ChatError::EmptyReply)),
        (json!([text, finish("stop")]), None),
    ] {
        let mut chat = chat();
        chat.stream_and_close(sse(&frames));
        assert_eq!((chat.state().notice, chat.state().error), (notice, None), "{frames}");
        chat.send_message("go on");
        assert_eq!(chat.state().notice, None);
    }
}

#[test]
fn a_provider_that_gives_up_fails_the_reply() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([call(Some("c"), None, "{}"), finish("insufficient_system_resource"), "[DONE]"])));
    assert_eq!((&*chat.format_transcript(), chat.state().can_retry), ("> hi | [ls:aborted] (interrupted)", true));
}

#[test]
fn reasoning_goes_back_in_its_own_field_where_that_is_wanted() {
    for (field, first, expected) in [
        ("reasoning_content", "Look", json!(["Look", "", "Found"])),
        ("reasoning_content", "", json!(["", "", "Found"])),
        ("reasoning", "Look", json!(["Look", null, null])),
    ] {
        let mut chat = chat();
        chat.stream_and_close(sse(&json!([delta(json!({field: first})), call(Some("a"), None, "{}"), "[DONE]"])));
        chat.end_tool(0, Ok("a.rs"));
        chat.stream_and_close(sse(&json!([call(Some("b"), None, "{}"), "[DONE]"])));
        chat.end_tool(1, Ok("b.rs"));
        chat.stream_and_close(sse(&json!([
            delta(json!({field: "Found"})),
            delta(json!({"content": "Two."})),
            "[DONE]"
        ])));
        let history = next_history(&mut chat);
        assert_eq!(json!([1, 3, 5].map(|at| &history[at][field])), expected);
        assert_eq!(next_history(&mut Harness::new(Config::openai("/v1", "m"), with_history(&history))), history);
    }
}

#[test]
fn after_stop_only_mistral_gets_a_line_between_the_answer_and_the_next_message() {
    for (model, last_role) in [("Devstral-Small", "assistant"), ("m", "tool")] {
        let mut chat = create_chat_with_message(Config::openai("/v1", model), with_tools(&["ls"]));
        chat.stream_and_close(sse(&json!([delta(json!({"content": "\n\n"})), call(Some("c"), None, "{}"), "[DONE]"])));
        chat.command(Command::Stop);
        let history = next_history(&mut chat);
        assert_eq!(history.as_array().unwrap().last().unwrap()["role"], last_role);
        assert_eq!(history[1]["content"], Value::Null, "a blank text is no text");
    }
}

#[test]
fn an_image_that_the_model_drew_is_a_file_of_the_reply() {
    let mut chat = chat();
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    chat.stream_and_close(sse(&json!([delta(json!({"images": [image]})), "[DONE]"])));
    let state = chat.state();
    let last = state.messages.last().unwrap().segments.last();
    assert!(matches!(last, Some(Segment::File(file)) if file.media_type == "image/png") && state.notice.is_none());
}
