//! What an AG-UI request carries after a retry, a regeneration or a snapshot: its state, `resume` and messages.

use serde_json::{Value, json};

use super::{
    ag_ui::{call, finished, interrupted, result, text},
    create_chat_with_message, list_data_events, next_history, sse, with_history, with_tools,
};
use crate::{
    engine::{ChatEvent, Choice, Command, Host, Incoming, harness::Harness},
    model::ChatError,
    protocol::Config,
};

fn start_chat() -> Harness {
    create_chat_with_message(Config::ag_ui("/agent").body(json!({"state": {"cart": []}})), with_tools(&["pick"]))
}

/// A chat whose state is larger than its patches, which are therefore stored uncompacted.
fn start_chat_with_catalog() -> Harness {
    create_chat_with_message(
        Config::ag_ui("/agent").body(json!({"state": {"cart": [], "catalog": "x".repeat(1_000)}})),
        with_tools(&["pick"]),
    )
}

fn add_item(item: &str) -> Value {
    json!({"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/cart/-", "value": item}]})
}

fn run_error() -> Value {
    json!({"type": "RUN_ERROR", "message": "Overloaded"})
}

fn get_cart(chat: &Harness) -> Value {
    chat.body()["state"]["cart"].take()
}

fn build_snapshot(messages: &Value) -> Value {
    json!({"type": "MESSAGES_SNAPSHOT", "messages": messages})
}

#[test]
fn regenerate_restores_the_state_from_before_the_reply() {
    for is_reloaded in [false, true] {
        let mut chat = start_chat();
        chat.stream_and_close(sse(&json!([add_item("milk"), text("a", "Milk."), finished()])));
        chat.send_message("tea");
        for _ in 0..2 {
            chat.stream_and_close(sse(&json!([add_item("tea"), text("b", "Tea."), finished()])));
            chat = if is_reloaded { chat.reload() } else { chat };
            chat.command(Command::Regenerate);
            assert_eq!(get_cart(&chat), json!(["milk"]));
        }
        chat.stream_and_close(sse(&json!([text("b", "No tea."), finished()])));
        assert_eq!(list_data_events(&chat).last().unwrap(), r#"STATE_SNAPSHOT={"cart":["milk"]}"#);
        chat.send_message("next");
        assert_eq!(get_cart(&chat), json!(["milk"]));
    }
}

#[test]
fn state_follows_the_reply_that_remains_after_a_failed_regenerate() {
    for (is_accepted, expected) in [(false, json!(["tea"])), (true, json!([]))] {
        let mut chat = start_chat();
        chat.stream_and_close(sse(&json!([add_item("tea"), text("a", "Tea."), finished()])));
        chat.command(Command::Regenerate);
        if is_accepted {
            chat.stream_and_close("")
        } else {
            chat.respond_with_body(500, "")
        }
        chat.send_message("next");
        assert_eq!(get_cart(&chat), expected);
    }
}

#[test]
fn regenerate_keeps_the_state_if_the_reply_did_not_change_it() {
    let mut chat = start_chat();
    chat.stream_and_close(sse(&json!([add_item("tea"), text("a", "Tea."), finished()])));
    chat.send_message("thanks");
    chat.stream_and_close(sse(&json!([text("b", "Welcome."), finished()])));
    chat.command(Command::Regenerate);
    assert_eq!(get_cart(&chat), json!(["tea"]));
}

#[test]
fn retry_carries_the_state_of_the_steps_that_it_keeps() {
    let step = [call("c", "add", None), result("c", "ok"), add_item("tea")];
    let unfinished_step = [text("t", "And "), add_item("cake"), text("t", "a"), add_item("jam")];
    let second_step = [call("d", "add", None), result("d", "ok")];
    for (frames, expected_cart, expected_message_count) in [
        ([&step[..], &[text("t", "Done")]].concat(), json!(["tea"]), 3),
        ([&step[..], &unfinished_step].concat(), json!(["tea"]), 3),
        ([&[add_item("tea")][..], &unfinished_step].concat(), json!([]), 1),
        ([&step[..], &unfinished_step, &second_step].concat(), json!(["tea", "cake", "jam"]), 6),
        (
            [&step[..], &unfinished_step, &second_step, &[text("v", "Or"), add_item("pie")]].concat(),
            json!(["tea", "cake", "jam"]),
            6,
        ),
        (
            [
                &step[..],
                &[json!({"type": "TOOL_CALL_START", "toolCallId": "d", "toolCallName": "pick"}), add_item("pie")],
            ]
            .concat(),
            json!(["tea"]),
            3,
        ),
    ] {
        for (is_reloaded, has_catalog) in [(false, false), (true, false), (false, true), (true, true)] {
            let mut chat = if has_catalog { start_chat_with_catalog() } else { start_chat() };
            chat.stream_and_close(sse(&json!(frames)));
            chat = if is_reloaded { chat.reload() } else { chat };
            chat.command(Command::Retry);
            assert_eq!(get_cart(&chat), expected_cart);
            assert_eq!(chat.body()["messages"].as_array().unwrap().len(), expected_message_count);

            chat.stream_and_close(sse(&json!([add_item("bun"), text("u", "Done."), finished()])));
            let mut next_turn = chat.reload();
            next_turn.send_message("next");
            assert_eq!(get_cart(&next_turn), json!([&expected_cart.as_array().unwrap()[..], &[json!("bun")]].concat()));
            chat.command(Command::Regenerate);
            assert_eq!(get_cart(&chat), json!([]));
        }
    }
}

#[test]
fn changes_to_a_large_state_in_one_chunk_are_emitted_once() {
    let mut chat = start_chat();
    let snapshot = json!({"type": "STATE_SNAPSHOT", "snapshot": {"cart": [], "catalog": "x".repeat(1 << 20)}});
    chat.stream(sse(&json!([snapshot])));
    chat.host_events.clear();
    let items: Vec<_> = (0..300).map(|index| index.to_string()).collect();
    let invalid =
        json!({"type": "STATE_DELTA", "delta": [{"op": "remove", "path": "/cart"}, {"op": "remove", "path": "/none"}]});
    chat.stream_and_close(sse(&[invalid]
        .into_iter()
        .chain(items.iter().map(|item| add_item(item)))
        .chain([finished()])
        .collect()));
    assert_eq!(list_data_events(&chat).len(), 1);
    let detail = "`delta[1]` of a STATE_DELTA does not apply to the state".into();
    assert!(chat.host_events.contains(&ChatEvent::Error(ChatError::MalformedFrame { detail })));
    chat.send_message("next");
    assert_eq!(get_cart(&chat), json!(items));
}

#[test]
fn each_change_to_a_small_state_is_emitted() {
    let mut chat = start_chat();
    chat.stream(sse(&json!([add_item("a"), add_item("b")])));
    assert_eq!(list_data_events(&chat), [r#"STATE_SNAPSHOT={"cart":["a"]}"#, r#"STATE_SNAPSHOT={"cart":["a","b"]}"#]);
}

fn start_at_stopped_form() -> Harness {
    let mut chat = start_chat();
    chat.stream_and_close(sse(&json!([interrupted(json!({"id": "i", "message": "Which year?"}))])));
    chat.command(Command::Stop);
    chat
}

#[test]
fn interrupt_without_a_call_is_cancelled_again_after_an_immediate_run_error() {
    let mut chat = start_at_stopped_form();
    chat.send_message("2024");
    chat.stream_and_close(sse(&json!([{"type": "RUN_STARTED"}, run_error()])));
    let mut chat = chat.reload();
    chat.command(Command::Retry);
    assert_eq!(chat.body()["resume"], json!([{"interruptId": "i", "status": "cancelled"}]));
    chat.stream_and_close(sse(&json!([{"type": "RUN_STARTED"}, text("t", "In 2024"), run_error()])));
    chat.send_message("next");
    assert_eq!(chat.body().get("resume"), None);
}

#[test]
fn retries_return_to_sending_every_uncertain_decision() {
    let mut chat = start_chat();
    let interrupts = ["a", "b"].map(|id| json!({"id": id, "reason": "tool_call", "toolCallId": id}));
    let end = json!({"type": "RUN_FINISHED", "outcome": {"type": "interrupt", "interrupts": interrupts}});
    chat.stream_and_close(sse(&json!([call("a", "pay", None), call("b", "pay", None), end])));
    chat.decide(Choice::Approve);
    chat.decide(Choice::Reject("".into()));
    chat.receive(Incoming::NetworkError);
    chat.command(Command::Retry);
    chat.stream_and_close(sse(&json!([run_error()])));
    let response_counts = [(); 4].map(|()| {
        chat.command(Command::Retry);
        chat.respond_with_body(422, "");
        chat.body()["resume"].as_array().map_or(0, Vec::len)
    });
    assert_eq!(response_counts, [1, 2, 0, 2]);
}

#[test]
fn regenerate_omits_the_interrupts_of_the_replaced_reply() {
    let mut chat = start_at_stopped_form();
    chat.command(Command::Regenerate);
    assert_eq!(chat.body().get("resume"), None);
    chat.respond_with_body(500, "");
    let mut unchanged = chat.reload();
    unchanged.send_message("2024");
    assert_eq!(unchanged.body()["resume"][0]["interruptId"], "i");

    chat.command(Command::Retry);
    chat.stream_and_close(sse(&json!([run_error()])));
    chat.send_message("next");
    assert_eq!(chat.body().get("resume"), None);
}

/// A chat whose first turn has a card number in each kind of message, and whose second request is open.
fn start_with_card_number() -> Harness {
    let mut chat = Harness::new(Config::ag_ui("/agent"), Host::default());
    chat.send_message("Use 4111");
    chat.stream_and_close(sse(&json!([
        {"type": "REASONING_MESSAGE_CHUNK", "messageId": "why", "delta": "Hm"},
        call("c", "pay", None),
        {"type": "TOOL_CALL_CHUNK", "delta": r#"{"card": "4111"}"#},
        result("c", "Charged 4111"),
        text("t", "Paid with 4111."),
        finished(),
    ])));
    chat.send_message("Save 4111");
    chat
}

fn redact(messages: &Value) -> Value {
    // No id has this number: the harness counts from 1000.
    serde_json::from_str(&messages.to_string().replace("4111", "****")).unwrap()
}

#[test]
fn requests_carry_the_snapshot_version_of_earlier_turns() {
    let edits: [fn(&mut Vec<Value>); 4] = [
        |_| {},
        |messages| messages.iter_mut().for_each(|message| message["id"] = format!("db-{}", message["id"]).into()),
        |messages| _ = messages.splice(..5, [json!({"id": "summary", "role": "system", "content": "A payment."})]),
        |messages| messages.insert(1, json!({"id": "policy", "role": "developer", "content": "Be brief."})),
    ];
    for edit in edits {
        let mut chat = start_with_card_number();
        let mut expected = redact(&chat.body()["messages"]);
        edit(expected.as_array_mut().unwrap());
        chat.stream_and_close(sse(&json!([build_snapshot(&expected), text("u", "Saved."), finished()])));
        assert!(
            chat.format_transcript().ends_with("Paid with 4111. | > Save 4111 | Saved."),
            "{}",
            chat.format_transcript()
        );

        let mut regenerated = chat.reload();
        regenerated.command(Command::Regenerate);
        assert_eq!(regenerated.body()["messages"], expected);
        expected.as_array_mut().unwrap().push(json!({"id": "u", "role": "assistant", "content": "Saved."}));
        assert_eq!(next_history(&mut chat), expected);
    }
}

#[test]
fn snapshot_from_before_the_latest_message_revises_only_what_it_lists() {
    let mut chat = start_with_card_number();
    let mut expected = chat.body()["messages"].take();
    let listed = redact(&json!([expected[0], expected[2]]));
    (expected[0], expected[2]) = (listed[0].clone(), listed[1].clone());
    chat.stream_and_close(sse(&json!([build_snapshot(&listed), finished()])));
    assert_eq!(next_history(&mut chat), expected);
}

#[test]
fn snapshot_that_changes_nothing_stores_nothing() {
    let mut chat = start_with_card_number();
    chat.stream_and_close(sse(&json!([build_snapshot(&chat.body()["messages"]), finished()])));
    assert_eq!(chat.saved.unwrap().note, None);
}

#[test]
fn requests_carry_the_snapshot_version_of_the_current_reply_calls() {
    let mut chat = start_chat();
    let function = json!({"name": "pay", "arguments": r#"{"card":"****"}"#});
    let listed = json!([
        chat.body()["messages"][0],
        {"id": "c", "role": "assistant", "content": "", "toolCalls": [{"id": "c", "type": "function", "function": function}]},
        {"id": "r-c", "role": "tool", "toolCallId": "c", "content": "Charged ****"},
    ]);
    chat.stream_and_close(sse(&json!([
        call("c", "pay", None),
        {"type": "TOOL_CALL_CHUNK", "delta": r#"{"card": "4111"}"#},
        result("c", "Charged 4111"),
        build_snapshot(&listed),
        finished(),
    ])));
    assert_eq!(next_history(&mut chat), listed);
}

#[test]
fn subagent_message_is_the_answer_unless_the_parent_adds_one() {
    let subagent_text = |id: &str, delta: &str| json!({"type": "TEXT_MESSAGE_CHUNK", "subagentRunId": "A", "messageId": id, "delta": delta});
    for (closing_text, expected) in [("", "It ships today."), ("Today.", "Today.")] {
        let mut chat = start_chat();
        chat.stream_and_close(sse(&json!([
            text("intro", "Asking."),
            {"type": "SUBAGENT_STARTED", "subagentRunId": "A", "name": "orders"},
            subagent_text("s1", "Let me look."),
            call("a1", "lookup", Some("A")),
            result("a1", "ok"),
            subagent_text("s2", "It ships "),
            subagent_text("s2", "today."),
            {"type": "SUBAGENT_FINISHED", "subagentRunId": "A"},
            text("closing", closing_text),
            finished(),
        ])));
        let expected = format!("Asking.\n\n{expected}");
        assert_eq!(chat.state().messages.last().unwrap().text(), expected);
        let seeded = Harness::new(Config::ag_ui("/agent"), with_history(&next_history(&mut chat)));
        assert_eq!(seeded.state().messages.last().unwrap().text(), expected);
    }
}

#[test]
fn server_call_without_a_result_is_an_error_only_if_there_is_no_answer() {
    let (search, answer) = (call("c", "search", None), text("t", "Found it."));
    for (frames, expected_error) in [
        (json!([search, answer, finished()]), None),
        (json!([answer, search, finished()]), None),
        (json!([search, finished()]), Some(ChatError::UnknownTool { name: "search".into() })),
    ] {
        let mut chat = start_chat();
        chat.stream_and_close(sse(&frames));
        assert_eq!((chat.state().error, chat.sent_requests.len()), (expected_error, 1), "{frames}");
    }
}
