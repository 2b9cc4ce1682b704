//! The Responses protocol. The items have the shapes of the types in OpenAI's Python package.

use serde_json::{Value, json};

use super::{create_chat_with_message, send_files, sse, with_history, with_tools};
use crate::{
    engine::{Choice, Command, harness::Harness},
    model::{ChatError, Json, Segment},
    protocol::Config,
};

fn build_config() -> Config {
    Config::responses("/v1", "model")
}

fn start_chat() -> Harness {
    create_chat_with_message(build_config(), with_tools(&["pick"]))
}

/// A response that adds and finishes each of `items`, without its terminal event.
fn encode_items(items: &Value) -> String {
    let frames = items.as_array().unwrap().iter().enumerate().flat_map(|(index, item)| {
        let mut added = item.clone();
        added.as_object_mut().unwrap().retain(|key, _| !matches!(&**key, "arguments" | "action" | "content"));
        [("added", added), ("done", item.clone())].map(|(phase, item)| {
            json!({"type": format!("response.output_item.{phase}"), "output_index": index, "item": item})
        })
    });
    sse(&frames.collect())
}

fn respond(chat: &mut Harness, items: &Value) {
    chat.stream_and_close(encode_items(items) + &sse(&json!([{"type": "response.completed", "response": {}}])));
}

fn build_message(text: &str, annotations: Value) -> Value {
    let content = json!([{"type": "output_text", "text": text, "annotations": annotations}]);
    json!({"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": content})
}

fn build_call(id: &str) -> Value {
    json!({"type": "function_call", "id": format!("fc-{id}"), "call_id": id, "name": "pick", "arguments": "{}"})
}

fn build_output(id: &str, output: &str) -> Value {
    json!({"type": "function_call_output", "call_id": id, "output": output})
}

fn build_reasoning(summary: Value) -> Value {
    json!({"type": "reasoning", "id": "rs", "summary": summary, "encrypted_content": "secret"})
}

/// The `input` of the latest request, without its user messages.
fn get_reply_items(chat: &Harness) -> Value {
    chat.body()["input"].as_array().unwrap().iter().filter(|item| item["role"] != "user").cloned().collect()
}

#[test]
fn request_is_stateless_and_adds_client_tools_to_hosted_tools() {
    let hosted = json!([{"type": "web_search"}, {"type": "apply_patch"}]);
    let config = build_config().system_prompt("Be brief.").body(json!({"tools": hosted, "store": true}));
    let mut chat = Harness::new(config, with_tools(&["pick", "apply_patch"]));
    send_files(
        &mut chat,
        &[("a.png", "image/png", "AA=="), ("a.txt", "text/plain", "aGk="), ("a.pdf", "application/pdf", "AA==")],
    );
    let pick = json!({"type": "function", "name": "pick", "description": "A tool.", "parameters": {"type": "object"}, "strict": false});
    let content = json!([
        {"type": "input_image", "image_url": "data:image/png;base64,AA==", "detail": "auto"},
        {"type": "input_text", "text": "Attached file a.txt:\nhi"},
        {"type": "input_file", "filename": "a.pdf", "file_data": "data:application/pdf;base64,AA=="},
        {"type": "input_text", "text": "look"},
    ]);
    let expected = json!({
        "model": "model", "instructions": "Be brief.", "store": false, "stream": true, "page": "/cart",
        "tools": [hosted[0], hosted[1], pick], "input": [{"type": "message", "role": "user", "content": content}],
    });
    assert_eq!((&*chat.request().url, chat.body()), ("/v1/responses", expected));
}

#[test]
fn every_item_is_sent_back_in_order_before_the_outputs() {
    let mut message = build_message("Picking.", json!([]));
    message["phase"] = "commentary".into();
    let unknown = json!({"type": "acme:memo", "id": "m", "memo": [1]});
    let items = json!([build_reasoning(json!([])), message, build_call("a"), unknown, build_call("b")]);
    let mut chat = start_chat();
    respond(&mut chat, &items);
    chat.end_tool(0, Ok("red"));
    chat.end_tool(1, Ok("blue"));
    let expected = [items.as_array().unwrap(), &[build_output("a", "red"), build_output("b", "blue")][..]].concat();
    assert_eq!(get_reply_items(&chat), json!(expected));

    let mut seeded = Harness::new(build_config(), with_history(&chat.body()["input"]));
    assert_eq!(seeded.format_transcript(), "> hi | ~~ Picking. [pick:completed] [pick:completed]");
    seeded.send_message("next");
    assert_eq!(get_reply_items(&seeded).as_array().unwrap().len(), expected.len());
}

#[test]
fn deltas_stream_and_a_stream_without_a_terminal_event_is_interrupted() {
    let mut chat = start_chat();
    let reasoning =
        build_reasoning(json!([{"type": "summary_text", "text": "A"}, {"type": "summary_text", "text": "B"}]));
    chat.stream(sse(&json!([
        {"type": "response.reasoning_summary_text.delta", "output_index": 0, "item_id": "x", "delta": "A"},
        {"type": "response.reasoning_summary_part.added", "output_index": 0, "summary_index": 1},
        {"type": "response.reasoning_summary_text.delta", "output_index": 0, "item_id": "y", "delta": "B"},
    ])));
    assert_eq!(chat.format_transcript(), "> hi | ~A\n\nB~ (streaming)");
    chat.stream_and_close(sse(
        &json!([{"type": "response.output_item.done", "output_index": 0, "item": reasoning}, "[DONE]"]),
    ));
    assert_eq!(chat.format_transcript(), "> hi | ~A\n\nB~ (interrupted)");
    chat.send_message("next");
    assert_eq!(get_reply_items(&chat), json!([]), "a reasoning item that nothing follows is rejected by the server");
}

#[test]
fn citation_markers_follow_the_cited_code_points() {
    let cite = |start: u64, end: u64, url: &str| json!({"type": "url_citation", "start_index": start, "end_index": end, "url": url, "title": url});
    let text = "👩‍👩‍👧𠮷野家は安い。東京は晴れ(予報) ([b](https://b))";
    let annotations = json!([
        cite(12, 17, "https://b"),
        cite(5, 12, "https://a"),
        cite(22, 38, "https://b"),
        {"type": "file_citation", "index": 999, "file_id": "f", "filename": "memo.pdf"},
    ]);
    let mut chat = start_chat();
    respond(&mut chat, &json!([build_message(text, annotations), build_call("a")]));
    chat.end_tool(0, Ok("ok"));
    assert_eq!(get_reply_items(&chat)[0]["content"][0]["text"], text);
    respond(&mut chat, &json!([build_message("Yes.", json!([cite(0, 4, "https://c"), cite(0, 4, "https://a")]))]));
    let reply = chat.state().messages.last().unwrap().clone();
    assert_eq!(reply.text(), "👩‍👩‍👧𠮷野家は安い。[1]東京は晴れ[2]\\(予報) [2][3]\n\nYes.[4][1]");
    let titles = reply
        .segments
        .iter()
        .filter_map(|segment| if let Segment::Source(source) = segment { source.title.as_deref() } else { None });
    assert_eq!(titles.collect::<Vec<_>>(), ["https://a", "https://b", "memo.pdf", "https://c"]);
}

#[test]
fn hosted_tools_end_without_a_second_request() {
    let shell_output = json!([
        {"stdout": "a\n", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}},
        {"stdout": "", "stderr": "no\n", "outcome": {"type": "exit", "exit_code": 2}},
    ]);
    let container = json!({"type": "container_reference", "container_id": "c"});
    let items = json!([
        {"type": "web_search_call", "id": "w", "status": "completed", "action": {"type": "search", "queries": ["tea"]}},
        {"type": "web_search_call", "id": "o", "status": "failed", "action": {"type": "open_page", "url": "https://a"}},
        {"type": "code_interpreter_call", "id": "c", "code": "1+1", "outputs": [{"type": "logs", "logs": "2"}]},
        {"type": "shell_call", "id": "s", "call_id": "sh", "action": {"commands": ["ls", "cat"]}, "environment": container},
        {"type": "shell_call_output", "id": "so", "call_id": "sh", "output": shell_output},
        {"type": "mcp_call", "id": "m", "server_label": "crm", "name": "pick", "arguments": "{}", "error": "Denied"},
        {"type": "image_generation_call", "id": "i", "status": "completed", "result": "AA==", "output_format": "webp"},
    ]);
    let mut chat = start_chat();
    respond(&mut chat, &items);
    let format = |json: &Option<Json>| json.as_ref().map_or("-", Json::as_str).to_owned();
    let rows = chat
        .calls()
        .into_iter()
        .map(|call| format!("{} {} {} {}", call.name, call.status.as_str(), format(&call.input), format(&call.result)));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            r#"web_search completed {"query":"tea"} -"#,
            r#"web_fetch error {"url":"https://a"} -"#,
            r#"code_interpreter completed {"code":"1+1"} "2""#,
            r#"shell completed {"command":"ls\ncat"} {"exit_code":2,"stdout":"a\n","stderr":"no\n"}"#,
            r#"pick error {} "Denied""#,
            "image_generation completed {} -",
        ]
    );
    let reply = chat.state().messages.last().unwrap().clone();
    assert!(
        matches!(reply.segments.last(), Some(Segment::File(file)) if file.url.as_deref() == Some("data:image/webp;base64,AA=="))
    );
    assert_eq!((chat.sent_requests.len(), chat.started_tools.len()), (1, 0));
    chat.send_message("next");
    assert_eq!(get_reply_items(&chat), items);
}

#[test]
fn patch_is_run_by_the_client_tool_of_that_name() {
    let operation = json!({"type": "update_file", "path": "a.rs", "diff": "@@\n-a\n+b\n"});
    let item = json!({"type": "apply_patch_call", "id": "p", "call_id": "c", "operation": operation});
    let mut chat = create_chat_with_message(build_config(), with_tools(&["apply_patch"]));
    respond(&mut chat, &json!([item]));
    assert_eq!(
        chat.started_tools[0].1.input.as_ref().unwrap().deserialize::<Value>().unwrap(),
        json!({"operation": operation})
    );
    chat.end_tool(0, Ok("Patched"));
    let output = json!({"type": "apply_patch_call_output", "call_id": "c", "status": "completed", "output": "Patched"});
    assert_eq!(get_reply_items(&chat), json!([item, output]));
}

fn start_at_approval() -> (Harness, Value) {
    let request =
        json!({"type": "mcp_approval_request", "id": "ar", "server_label": "crm", "name": "pay", "arguments": "{}"});
    let mut chat = start_chat();
    respond(&mut chat, &json!([request]));
    (chat.reload(), request)
}

#[test]
fn approved_mcp_call_continues_the_row_of_its_request() {
    let (mut chat, request) = start_at_approval();
    chat.decide(Choice::Approve);
    let response = json!({"type": "mcp_approval_response", "approval_request_id": "ar", "approve": true});
    assert_eq!(get_reply_items(&chat), json!([request, response]));
    let call = json!({"type": "mcp_call", "id": "m", "approval_request_id": "ar", "name": "pay", "arguments": "{}", "output": "Paid"});
    respond(&mut chat, &json!([call]));
    assert_eq!(chat.format_transcript(), "> hi | [pay:completed]");
    chat.send_message("next");
    assert_eq!(get_reply_items(&chat), json!([request, response, call]));
}

#[test]
fn rejected_stopped_or_interrupted_mcp_call_is_not_approved_again() {
    type Action = fn(&mut Harness);
    let cases: [(Action, &str); 3] = [
        (|chat| chat.decide(Choice::Reject("Too much".into())), "said: Too much"),
        (
            |chat| {
                chat.command(Command::Stop);
                chat.send_message("next");
            },
            "stopped",
        ),
        (
            |chat| {
                chat.decide(Choice::Approve);
                chat.stream_and_close("");
                chat.send_message("next");
            },
            "outcome is unknown",
        ),
    ];
    for (act, expected_reason) in cases {
        let (mut chat, _) = start_at_approval();
        act(&mut chat);
        let response = &get_reply_items(&chat)[1];
        assert_eq!(response["approve"], false);
        assert!(response["reason"].as_str().unwrap().contains(expected_reason), "{response}");
    }
}

#[test]
fn failures_and_truncation_are_reported() {
    let server_error = ChatError::Server { message: "Busy".into(), code: Some("overloaded".into()) };
    let error = json!({"message": "Busy", "code": "overloaded"});
    for frame in [
        json!({"type": "error", "message": "Busy", "code": "overloaded"}),
        json!({"type": "error", "error": error}),
        json!({"type": "response.failed", "response": {"error": error}}),
    ] {
        let mut chat = start_chat();
        chat.stream_and_close(sse(&json!([frame])));
        assert_eq!(chat.state().error.as_ref(), Some(&server_error));
    }
    let mut chat = start_chat();
    let response = json!({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": [build_message("Half", json!([]))]});
    chat.respond_with_body(200, &format!("{response:#}"));
    assert_eq!(chat.format_transcript(), "> hi | Half");
    assert!(chat.state().messages.last().unwrap().is_cut_short);
}
