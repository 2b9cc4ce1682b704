//! What OpenAI-compatible gateways send beyond the standard.

use serde_json::{Value, json};

use super::{
    next_history,
    openai::{chat, delta, finish},
    sse, with_history,
};
use crate::{
    engine::{Head, Incoming, harness::Harness},
    model::{ChatError, FilePart, Segment},
    protocol::Config,
};

fn build_content(text: &str) -> Value {
    delta(json!({"content": text}))
}

fn list_sources(chat: &Harness) -> Vec<String> {
    let state = chat.state();
    let sources = state.messages.last().unwrap().segments.iter().filter_map(|segment| match segment {
        Segment::Source(source) => {
            Some(format!("{}={}", source.url.as_ref()?, source.title.clone().unwrap_or_default()))
        }
        _ => None,
    });
    sources.collect()
}

#[test]
fn finish_reason_on_every_chunk_ends_nothing() {
    let build_chunk = |text| json!({"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]});
    for (end, expected) in [(Incoming::End, "> hi | One two"), (Incoming::NetworkError, "> hi | One two (interrupted)")]
    {
        let mut chat = chat();
        chat.stream(sse(&json!([build_chunk("One ")])));
        chat.advance_clock(60_000);
        chat.receive(Incoming::Bytes(sse(&json!([build_chunk("two")])).into()));
        chat.receive(end);
        assert_eq!(chat.format_transcript(), expected);
    }
}

#[test]
fn only_a_listed_finish_reason_is_a_whole_reply() {
    for (reasons, expected) in [
        (&["STOP"][..], None),
        (&["null", "end_turn"], None),
        (&["MAX_TOKENS"], Some(ChatError::TokenLimit)),
        (&["length", "stop"], Some(ChatError::TokenLimit)),
        (&["SAFETY"], Some(ChatError::ContentFiltered)),
        (&["repetition"], Some(ChatError::Truncated { reason: "repetition".into() })),
    ] {
        let mut chat = chat();
        let frames = [build_content("Hi")].into_iter().chain(reasons.iter().map(|reason| finish(reason)));
        chat.stream_and_close(sse(&frames.collect()));
        assert_eq!(chat.state().messages.last().unwrap().is_cut_short, expected.is_some(), "{reasons:?}");
        assert_eq!(chat.state().notice, expected);
    }
}

#[test]
fn unambiguous_arguments_run_the_tool_once() {
    let (whole, nested) = (r#"{"in":"a"}"#, r#"{"in":{"in":1}}"#);
    for (deltas, expected) in [
        (json!(["{", r#"{"in""#, whole, whole]), Some(whole)),
        (json!([r#"{"in":"#, r#""a"}"#, whole]), Some(whole)),
        (json!(["{}", r#"{"in":"#, r#""a"}"#]), Some(whole)),
        (json!([whole, "{}"]), Some(whole)),
        (json!([whole.repeat(2)]), Some(whole)),
        (json!([json!(whole).to_string()]), Some(whole)),
        (json!([{}, {"in": "a"}]), Some(whole)),
        (json!(["null"]), Some("{}")),
        (json!([r#"{"in":"#, r#"{"in":1}}"#]), Some(nested)),
        (json!([whole, r#"{"in":"b"}"#]), None),
        (json!(["{", r#"{"in""#]), None),
    ] {
        let mut chat = chat();
        let start = delta(json!({"tool_calls": [{"index": 0, "id": "c", "function": {"name": "ls"}}]}));
        let build_chunk =
            |arguments| delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": arguments}}]}));
        let chunks = deltas.as_array().unwrap().iter().map(build_chunk);
        chat.stream_and_close(sse(&[start].into_iter().chain(chunks).chain([finish("tool_calls")]).collect()));
        let inputs: Vec<_> = chat.started_tools.iter().map(|(_, call)| call.input.as_ref().unwrap().as_str()).collect();
        assert_eq!((inputs, chat.calls().len()), (Vec::from_iter(expected), 1), "{deltas}");
    }
}

#[test]
fn deprecated_function_call_runs_the_tool() {
    let mut chat = chat();
    let chunks = [json!({"name": "ls", "arguments": ""}), json!({"arguments": r#"{"in":"a"}"#})];
    let chunks = chunks.map(|function| delta(json!({"function_call": function})));
    chat.stream_and_close(sse(&json!([chunks[0], chunks[1], finish("function_call")])));
    assert_eq!(chat.started_tools[0].1.argument("in").as_deref(), Some("a"));
}

#[test]
fn body_that_is_not_a_stream_gives_the_answer() {
    let text = "台北\n".repeat(100_000);
    let completion = json!({"choices": [{"message": {"role": "assistant", "content": text}}]});
    for body in [
        format!("\u{feff}{completion:#}"),
        json!([build_content(&text), finish("stop")]).to_string(),
        format!("{}\n{}\n", build_content(&text), finish("stop")),
        sse(&json!([completion, "[DONE]"])),
        sse(&json!([build_content(&text), completion, "[DONE]"])),
    ] {
        for is_event_stream in [false, true] {
            let mut chat = chat();
            let chunks = body.as_bytes().chunks(50_000).map(|bytes| Incoming::Bytes(bytes.into()));
            chat.respond(Head { status: 200, is_event_stream, ..Head::default() }, chunks.chain([Incoming::End]));
            assert!(chat.format_transcript() == format!("> hi | {text}"), "{:?}", chat.state().error);
        }
    }
}

#[test]
fn completion_has_its_reasoning_calls_and_finish_reason() {
    let mut chat = chat();
    let call = json!({"function": {"name": "ls", "arguments": ""}});
    let message = json!({"content": null, "reasoning_content": "Hm", "tool_calls": [call, call]});
    chat.respond_with_body(200, &json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]}).to_string());
    chat.end_tool(0, Ok("a"));
    chat.end_tool(1, Ok("b"));
    chat.respond_with_body(200, r#"{"choices": [{"message": {"content": "Two"}, "finish_reason": "length"}]}"#);
    assert_eq!(chat.format_transcript(), "> hi | ~Hm~ [ls:completed] [ls:completed] Two");
    assert_eq!(chat.state().notice, Some(ChatError::TokenLimit));
}

#[test]
fn leading_think_tags_are_reasoning_at_any_chunk_size() {
    for (content, expected) in [
        ("\n<think>1 < 2 </t 台</think>\n\nYes.", "~1 < 2 </t 台~ Yes."),
        ("<think></think>Use <think> tags.", "Use <think> tags."),
        ("<think>Unfinished </thi", "~Unfinished </thi~"),
        ("<thin ice", "<thin ice"),
        ("<", "<"),
    ] {
        let characters: Vec<char> = content.chars().collect();
        for size in 1..=characters.len() {
            let mut chat = chat();
            let chunks = characters.chunks(size).map(|chunk| build_content(&String::from_iter(chunk)));
            chat.stream_and_close(sse(&chunks.chain([finish("stop")]).collect()));
            assert_eq!(chat.format_transcript(), format!("> hi | {expected}"), "size {size}");
        }
    }
}

#[test]
fn think_tags_go_back_only_beside_calls() {
    let mut chat = chat();
    let call = delta(json!({"tool_calls": [{"id": "c", "function": {"name": "ls"}}]}));
    chat.stream_and_close(sse(&json!([build_content("<think>Look</think>"), call, "[DONE]"])));
    chat.end_tool(0, Ok("a.rs"));
    chat.stream_and_close(sse(&json!([build_content("<think>Found</think>One."), "[DONE]"])));
    let history = next_history(&mut chat);
    assert_eq!([&history[1]["content"], &history[3]["content"]], ["<think>Look</think>\n\n", "One."]);
    let mut seeded = Harness::new(Config::openai("/v1", "m"), with_history(&history));
    assert_eq!(seeded.format_transcript(), "> hi | ~Look~ [ls:completed] One.");
    assert_eq!(next_history(&mut seeded), history);
}

#[test]
fn nth_citation_is_the_nth_source_and_annotations_follow() {
    let mut chat = chat();
    let annotate = |url| json!({"type": "url_citation", "url_citation": {"url": url, "title": "Note"}});
    let build_chunk = |text, citations: &[&str]| json!({"citations": citations, "search_results": [{"url": "a", "title": "First"}], "choices": [{"delta": {"content": text}}]});
    chat.stream_and_close(sse(&json!([
        delta(json!({"annotations": [annotate("c"), annotate("b"), annotate("c")]})),
        build_chunk("", &["a", "a"]),
        build_chunk("See [1]", &["a", "a"]),
        build_chunk(" and [3].", &["a", "a", "b"]),
        "[DONE]",
    ])));
    assert_eq!(list_sources(&chat), ["a=First", "a=", "b=", "c=Note"]);
    assert!(matches!(chat.state().messages.last().unwrap().segments.get(1), Some(Segment::Text(_))));
}

#[test]
fn text_file_that_is_not_utf8_is_rejected() {
    for (media_type, base64, is_accepted) in [
        ("text/csv", "5Y+w5YyX", true),
        ("text/csv", "kYSWaw==", false),
        ("text/csv", "//5hAA==", false),
        ("text/plain", "YQAsAA==", false),
        ("application/pdf", "kYSWaw==", true),
    ] {
        let url = Some(format!("data:{media_type};base64,{base64}").into());
        let file = FilePart { media_type: media_type.into(), url, ..FilePart::default() };
        let expected = if is_accepted { Ok(()) } else { Err(ChatError::FileEncoding) };
        assert_eq!(Config::openai("/v1", "m").protocol().validate_file(&file), expected, "{base64}");
    }
}
