use serde_json::{Value, json};

use super::{create_chat_with_message, list_data_events, next_history, send_files, sse, with_tools};
use crate::{
    engine::{Choice, Command, Host, harness::Harness},
    model::{ChatError, Segment, SubagentStatus},
    protocol::Config,
};

fn chat() -> Harness {
    create_chat_with_message(Config::ag_ui("/agent"), Host::default())
}

pub fn call(id: &str, name: &str, agent: Option<&str>) -> Value {
    json!({"type": "TOOL_CALL_CHUNK", "toolCallId": id, "toolCallName": name, "subagentRunId": agent})
}

pub fn result(id: &str, content: impl Into<Value>) -> Value {
    json!({"type": "TOOL_CALL_RESULT", "messageId": format!("r-{id}"), "toolCallId": id, "content": content.into()})
}

pub fn text(id: &str, delta: &str) -> Value {
    json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": id, "delta": delta})
}

pub fn finished() -> Value {
    json!({"type": "RUN_FINISHED"})
}

pub fn interrupted(interrupt: Value) -> Value {
    json!({"type": "RUN_FINISHED", "outcome": {"type": "interrupt", "interrupts": [interrupt]}})
}

#[test]
fn interleaved_subagents_keep_their_own_calls_and_their_text_out_of_the_thread() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([
        call("a", "task", None),
        call("b", "task", None),
        {"type": "SUBAGENT_STARTED", "subagentRunId": "A", "name": "scout", "parentToolCallId": "a"},
        {"type": "SUBAGENT_STARTED", "subagentRunId": "B", "name": "scout", "parentToolCallId": "b"},
        call("b1", "grep", Some("B")),
        call("a1", "read", Some("A")),
        {"type": "TOOL_CALL_CHUNK", "subagentRunId": "B", "delta": r#"{"for": "x"}"#},
        {"type": "TEXT_MESSAGE_CHUNK", "subagentRunId": "A", "messageId": "s", "delta": "secret"},
        {"type": "TEXT_MESSAGE_CHUNK", "delta": " too"},
        result("a1", "ok"),
        {"type": "SUBAGENT_FINISHED", "subagentRunId": "A"},
        {"type": "SUBAGENT_ERROR", "subagentRunId": "B", "message": "lost"},
        result("a", "found"),
        result("b", "none"),
        text("t", "Found."),
        finished(),
    ])));
    assert_eq!(
        chat.format_transcript(),
        "> hi | [task:completed [read:completed]] [task:completed [grep:aborted]] Found."
    );
    let failed = chat.calls()[1].subagent.clone().unwrap();
    assert_eq!(
        (failed.status, failed.calls.get(0).unwrap().argument("for").unwrap().as_str()),
        (SubagentStatus::Failed, "x")
    );
}

#[test]
fn a_subagent_can_wait_for_an_approval() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([
        call("a", "task", None),
        {"type": "SUBAGENT_STARTED", "subagentRunId": "A", "name": "cleaner", "parentToolCallId": "a"},
        call("a1", "rm", Some("A")),
        {"type": "SUBAGENT_FINISHED", "subagentRunId": "A", "outcome": {"type": "suspended"}},
        interrupted(json!({"id": "i", "toolCallId": "a1", "message": "Remove the logs?"})),
    ])));
    assert_eq!(chat.state().question.unwrap().call.reason.as_deref(), Some("Remove the logs?"));
    chat.decide(Choice::Approve);
    let body = chat.body();
    assert_eq!((&body["resume"][0]["interruptId"], &body["messages"][2]["subagentRunId"]), (&json!("i"), &json!("A")));
    chat.stream_and_close(sse(&json!([result("a1", "gone"), result("a", "clean"), finished()])));
    assert_eq!(chat.format_transcript(), "> hi | [task:completed [rm:completed]]");
}

#[test]
fn a_stopped_question_is_cancelled_once_and_only_then_gets_a_result() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([call("c", "rm", None), interrupted(json!({"id": "i", "toolCallId": "c"}))])));
    chat.command(Command::Stop);
    assert_eq!(next_history(&mut chat).as_array().unwrap().len(), 2);
    assert_eq!(chat.body()["resume"], json!([{"interruptId": "i", "status": "cancelled"}]));
    chat.stream_and_close(sse(&json!([result("c", "Cancelled by user."), text("t", "Fine"), finished()])));
    assert_eq!(chat.format_transcript(), "> hi | [rm:aborted] (stopped) | > next | Fine");
    assert_eq!(next_history(&mut chat)[2]["role"], "tool");
    assert_eq!(chat.body().get("resume"), None);
}

#[test]
fn the_state_is_patched_told_to_the_host_and_sent_back() {
    let mut chat = create_chat_with_message(Config::ag_ui("/agent").body(json!({"state": {"n": 0}})), Host::default());
    chat.stream_and_close(sse(&json!([
        {"type": "STATE_DELTA", "delta": [{"op": "replace", "path": "/n", "value": 1}]},
        {"type": "STATE_DELTA", "delta": [{"op": "remove", "path": "/missing"}]},
        {"type": "CUSTOM", "name": "confetti", "value": true},
        finished(),
    ])));
    assert_eq!(list_data_events(&chat), [r#"STATE_SNAPSHOT={"n":1}"#, "confetti=true"]);
    let mut chat = chat.reload();
    chat.send_message("again");
    assert_eq!(chat.body()["state"], json!({"n": 1}));
}

#[test]
fn a_snapshot_corrects_the_reply_and_doubles_nothing() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([
        text("kept", "Draft"),
        text("streamed", "Same"),
        text("dropped", "Oops"),
        {"type": "MESSAGES_SNAPSHOT", "messages": [
            {"id": "u", "role": "user", "content": "hi"},
            {"id": "kept", "role": "assistant", "content": "Final"},
            {"id": "stored", "role": "assistant", "content": "Same"},
            {"id": "new", "role": "assistant", "toolCalls": [{"id": "c", "function": {"name": "ls", "arguments": ""}}]},
            {"id": "r", "role": "tool", "toolCallId": "c", "content": "a.rs"},
        ]},
        finished(),
    ])));
    assert_eq!(chat.state().messages.last().unwrap().text(), "Final\n\nSame");
    let history = next_history(&mut chat);
    let ids: Vec<_> = history.as_array().unwrap()[1..].iter().map(|message| &message["id"]).collect();
    assert_eq!(ids, ["kept", "stored", "new", "r"]);

    // One from before the new message says nothing of its reply.
    chat.stream_and_close(sse(
        &json!([{"type": "MESSAGES_SNAPSHOT", "messages": history}, text("t", "More"), finished()]),
    ));
    assert!(chat.format_transcript().ends_with("> next | More"));
}

#[test]
fn encrypted_values_and_the_parts_of_a_result_go_back() {
    let mut chat = chat();
    let encrypted = |subtype: &str, id: &str| json!({"type": "REASONING_ENCRYPTED_VALUE", "subtype": subtype, "entityId": id, "encryptedValue": id});
    let parts = json!([{"type": "text", "text": "A chart"}, {"type": "image", "source": {"type": "data", "value": "AAAA", "mimeType": "image/png"}}]);
    chat.stream_and_close(sse(&json!([
        {"type": "REASONING_MESSAGE_CHUNK", "messageId": "why", "delta": "Hm"},
        encrypted("message", "why"),
        call("c", "plot", None),
        encrypted("tool-call", "c"),
        result("c", parts.clone()),
        encrypted("message", "r-c"),
        finished(),
    ])));
    let Some(Segment::File(file)) = chat.state().messages.last().unwrap().segments.last().cloned() else { panic!() };
    assert_eq!(file.url.as_deref(), Some("data:image/png;base64,AAAA"));
    let history = next_history(&mut chat);
    assert_eq!(history[1], json!({"id": "why", "role": "reasoning", "content": "Hm", "encryptedValue": "why"}));
    assert_eq!(history[2]["toolCalls"][0]["encryptedValue"], "c");
    assert_eq!(
        history[3],
        json!({"id": "r-c", "role": "tool", "toolCallId": "c", "content": parts, "encryptedValue": "r-c"})
    );
}

#[test]
fn arguments_cut_inside_a_character_are_joined_and_bad_ones_never_run() {
    let pieces = [r#""{\"sky\": \"\ud83c""#, r#""\udf24\"}""#];
    for (count, input) in [(2, Some("🌤")), (1, None)] {
        let mut chat = create_chat_with_message(Config::ag_ui("/agent"), with_tools(&["paint"]));
        let deltas =
            pieces[..count].iter().map(|piece| json!(format!(r#"{{"type":"TOOL_CALL_CHUNK","delta":{piece}}}"#)));
        chat.stream_and_close(sse(&[call("c", "paint", None)].into_iter().chain(deltas).chain([finished()]).collect()));
        assert_eq!(chat.started_tools.first().and_then(|(_, call)| call.argument("sky")).as_deref(), input);
        assert_eq!(chat.started_tools.len(), count - 1);
    }
}

#[test]
fn files_are_content_parts_and_a_payload_is_forwarded() {
    let config = Config::ag_ui("/agent").body(json!({"forwardedProps": {"tenant": 7}}));
    let mut chat = Harness::new(config, Host::default());
    send_files(&mut chat, &[("a.pdf", "application/pdf", "AAAA")]);
    assert_eq!(chat.body()["forwardedProps"], json!({"tenant": 7, "page": "/cart"}));
    let source = json!({"type": "data", "value": "AAAA", "mimeType": "application/pdf"});
    let file = json!({"type": "document", "source": source, "metadata": {"filename": "a.pdf"}});
    assert_eq!(chat.body()["messages"][0]["content"], json!([file, {"type": "text", "text": "look"}]));
}

#[test]
fn a_subagent_that_no_call_started_gets_a_row_that_is_never_sent() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([
        {"type": "SUBAGENT_STARTED", "subagentRunId": "A", "name": "planner"},
        call("a1", "read", Some("A")),
        result("a1", "ok"),
        {"type": "SUBAGENT_FINISHED", "subagentRunId": "A"},
        finished(),
    ])));
    assert_eq!(chat.format_transcript(), "> hi | [:completed [read:completed]]");
    assert_eq!(chat.calls()[0].title.as_deref(), Some("planner"));
    let history = next_history(&mut chat);
    assert_eq!((history.as_array().unwrap().len(), &history[1]["toolCalls"][0]["id"]), (3, &json!("a1")));
}

/// Two questions that expire a minute after the harness's clock began.
fn at_expiring_questions(fast_by: u64) -> Harness {
    let mut chat = chat();
    chat.now += fast_by;
    let interrupts = ["a", "b"].map(|id| json!({"id": id, "toolCallId": id, "expiresAt": "1970-01-01T00:01:00Z"}));
    let end = json!({"type": "RUN_FINISHED", "outcome": {"type": "interrupt", "interrupts": interrupts}});
    chat.stream_and_close(sse(&json!([call("a", "rm", None), call("b", "rm", None), end])));
    chat
}

#[test]
fn a_fast_clock_does_not_close_a_question_as_it_arrives() {
    let chat = at_expiring_questions(600_000);
    assert_eq!((chat.state().question.is_some(), chat.state().error), (true, None));
}

#[test]
fn a_question_that_expires_says_so_and_can_only_be_cancelled() {
    for is_reloaded in [false, true] {
        let mut chat = at_expiring_questions(0);
        chat.decide(Choice::Reject("No".into()));
        if is_reloaded {
            chat.now += 60_000;
            chat = chat.reload();
        } else {
            chat.advance_clock(60_000);
        }
        assert_eq!(chat.format_transcript(), "> hi | [rm:rejected] [rm:aborted] (interrupted)");
        assert_eq!((chat.state().question, chat.state().error), (None, Some(ChatError::ApprovalExpired)));
        chat.command(Command::Retry);
        assert_eq!(
            chat.body()["resume"],
            json!(["a", "b"].map(|id| json!({"interruptId": id, "status": "cancelled"})))
        );
    }
}

#[test]
fn a_question_that_was_answered_in_time_does_not_expire() {
    let mut chat = at_expiring_questions(0);
    chat.decide(Choice::ApproveAlways);
    chat.stream(sse(&json!([result("a", "gone")])));
    chat.advance_clock(90_000);
    assert_eq!(
        (&*chat.format_transcript(), chat.state().error),
        ("> hi | [rm:completed] [rm:pending] (streaming)", None)
    );
}

#[test]
fn the_input_that_a_run_echoes_adds_only_what_we_did_not_send() {
    for id_prefix in ["", "db-"] {
        let mut chat = create_chat_with_message(Config::ag_ui("/agent"), with_tools(&["pick"]));
        chat.stream_and_close(sse(&json!([text("t", "Which?"), call("c", "pick", None), finished()])));
        chat.end_tool(0, Ok("blue"));
        let mut input = chat.body();
        for message in input["messages"].as_array_mut().unwrap() {
            message["id"] = format!("{id_prefix}{}", message["id"].as_str().unwrap()).into();
        }
        input["messages"].as_array_mut().unwrap().push(json!({"id": "n", "role": "assistant", "content": "Noted."}));
        chat.stream_and_close(sse(&json!([{"type": "RUN_STARTED", "input": input}, text("u", "Blue."), finished()])));
        assert_eq!(chat.format_transcript(), "> hi | Which? [pick:completed] Noted. Blue.");
    }
}

#[test]
fn one_response_may_hold_several_runs() {
    let mut chat = chat();
    let second = [json!({"type": "RUN_STARTED"}), result("c", "a.rs"), text("t", "One file."), finished()];
    chat.stream(sse(&json!([call("c", "ls", None), finished()])));
    chat.advance_clock(20_000);
    chat.stream_and_close(sse(&json!(second)));
    assert_eq!((&*chat.format_transcript(), chat.state().error), ("> hi | [ls:completed] One file.", None));
}

#[test]
fn a_snapshot_doubles_neither_a_message_that_a_call_interrupted_nor_reasoning_under_a_new_id() {
    for stored_id in ["t", "stored"] {
        let mut chat = chat();
        let asked = chat.body()["messages"][0].take();
        chat.stream_and_close(sse(&json!([
            {"type": "REASONING_MESSAGE_CHUNK", "messageId": "streamed", "delta": "Hm"},
            text("t", "Looking."),
            call("c", "ls", None),
            result("c", "a.rs"),
            text("t", "Found."),
            {"type": "MESSAGES_SNAPSHOT", "messages": [
                asked,
                {"id": "why", "role": "reasoning", "content": "Hmm"},
                {"id": stored_id, "role": "assistant", "content": "Looking.Found."},
                {"id": "nudge", "role": "user", "content": "A line that the server added."},
            ]},
            finished(),
        ])));
        assert_eq!(chat.format_transcript(), "> hi | ~Hmm~ Looking. [ls:completed] Found.");
    }
}

#[test]
fn a_snapshot_corrects_all_of_a_message_that_a_call_interrupted() {
    for (id, content) in [("t", "Card ****. Declined."), ("stored", "Card ****. Declined."), ("t", "Card 4111.")] {
        let mut chat = chat();
        let messages = json!([chat.body()["messages"][0], {"id": id, "role": "assistant", "content": content}]);
        let snapshot = json!({"type": "MESSAGES_SNAPSHOT", "messages": messages});
        chat.stream_and_close(sse(&json!([
            text("t", "Card 4111."),
            call("c", "pay", None),
            result("c", "ok"),
            text("t", " Done."),
            snapshot,
            snapshot,
            finished(),
        ])));
        assert_eq!(chat.state().messages.last().unwrap().text(), content);
        let history = next_history(&mut chat).to_string();
        assert_eq!((history.matches("Card").count(), history.contains(content)), (1, true), "{history}");
    }
}

fn content(delta: &str) -> Value {
    json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "t", "delta": delta})
}

fn snapshot_of(content: &str) -> Value {
    json!({"type": "MESSAGES_SNAPSHOT", "messages": [{"id": "t", "role": "assistant", "content": content}]})
}

#[test]
fn a_text_that_is_still_streaming_goes_on_from_a_snapshot_unless_that_lags_behind() {
    for (listed, shown) in
        [("Card ****", "Card ****"), ("Card 4111 1111", "Card 4111 1111"), ("Card", "Card 4111"), ("", "Card 4111")]
    {
        let mut chat = chat();
        chat.stream_and_close(sse(&json!([
            content("Card 4111"),
            call("c", "pay", None),
            result("c", "ok"),
            snapshot_of(listed),
            content(" is fine."),
            finished(),
        ])));
        assert_eq!(chat.reload().format_transcript(), format!("> hi | {shown} is fine. [pay:completed]"));
    }
}

#[test]
fn a_snapshot_that_trims_a_streaming_text_takes_nothing_from_it() {
    for listed in ["Hello", "Hello brave", "Hello brave\n"] {
        let mut chat = chat();
        chat.stream_and_close(sse(&json!([
            content("\nHello brave "),
            snapshot_of(listed),
            content("world."),
            finished()
        ])));
        assert_eq!(chat.state().messages.last().unwrap().text().trim(), "Hello brave world.", "{listed}");
    }
}

#[test]
fn a_snapshot_corrects_all_of_a_message_that_streams_on_after_a_call() {
    for (listed, shown) in [
        ("Card 4111. Sent", "Card 4111.\n\n Sent today."),
        ("Card ****. Paid", "Card ****. Paid today."),
        ("Card", "Card 4111.\n\n Paid today."),
    ] {
        let mut chat = chat();
        chat.stream_and_close(sse(&json!([
            text("t", "Card 4111."),
            call("c", "pay", None),
            result("c", "ok"),
            content(" Paid"),
            snapshot_of(listed),
            content(" today."),
            finished(),
        ])));
        assert_eq!(chat.state().messages.last().unwrap().text(), shown);
    }
}

#[test]
fn the_fields_of_a_message_add_up_even_if_it_only_makes_calls() {
    let mut chat = chat();
    chat.stream_and_close(sse(&json!([
        {"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "ls", "parentMessageId": "m", "metadata": {"a": 1}},
        {"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": r#"{"in":"src"}"#, "metadata": {"b": 2}},
        {"type": "REASONING_ENCRYPTED_VALUE", "subtype": "message", "entityId": "m", "encryptedValue": "x"},
        result("c", "a.rs"),
        finished(),
    ])));
    let message = next_history(&mut chat)[1].take();
    let call = &message["toolCalls"][0];
    assert_eq!((&message["encryptedValue"], &call["metadata"]), (&json!("x"), &json!({"a": 1, "b": 2})));
    assert_eq!(call["function"]["arguments"], r#"{"in":"src"}"#, "the result came before the arguments had ended");
}
