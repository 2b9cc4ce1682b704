//! Client tools, on a custom backend.

use serde_json::json;

use super::custom::create_config;
use crate::{
    engine::{Activity, ChatEvent, Choice, Command, History, Host, Incoming, harness::Harness},
    model::{AbortCause, ChatError, Event, Json, ToolDefinition},
    protocol::Config,
};

/// A chat whose model has just called `names`. `ask` needs approval, and `both` may run in parallel.
fn start_chat_with_calls(names: &[&'static str]) -> Harness {
    let tool = |name| ToolDefinition::new(name, "", json!({}));
    let tools = vec![
        tool("plain"),
        ToolDefinition { needs_approval: true, ..tool("ask") },
        ToolDefinition { parallel: true, ..tool("both") },
    ];
    let mut chat = Harness::new(create_config().max_turns(3), Host { tools, ..Host::default() });
    chat.send_message("hi");
    call(&mut chat, names);
    chat
}

fn call(chat: &mut Harness, names: &[&'static str]) {
    let step = chat.sent_requests.len();
    let calls = names.iter().enumerate().map(|(n, name)| Event::call(format!("c{step}-{n}"), *name, json!({})));
    chat.emit_events(calls.chain([Event::Finish]));
}

#[test]
fn calls_run_sequentially_and_reply_continues_in_same_message() {
    let mut chat = start_chat_with_calls(&["plain", "plain"]);
    assert_eq!(chat.started_tools.len(), 1);
    chat.end_tool(0, Ok("a"));
    chat.end_tool(1, Ok("b"));
    chat.emit_events([Event::text("t", "Done"), Event::Finish]);
    assert_eq!(chat.format_transcript(), "> hi | [plain:completed] [plain:completed] Done");
    assert_eq!(chat.host_events.iter().filter(|event| matches!(event, ChatEvent::Message(_))).count(), 2);
}

#[test]
fn only_adjacent_parallel_tools_overlap() {
    let mut chat = start_chat_with_calls(&["both", "both", "plain", "both"]);
    assert_eq!(chat.started_tools.len(), 2);
    chat.end_tool(1, Ok(""));
    assert_eq!(chat.started_tools.len(), 2);
    chat.end_tool(0, Ok(""));
    assert_eq!(chat.started_tools.len(), 3);
}

#[test]
fn rejection_skips_rest_of_step_and_is_sent_to_model() {
    let mut chat = start_chat_with_calls(&["plain", "ask", "plain"]);
    chat.decide(Choice::Reject("not that".into()));
    chat.end_tool(0, Ok(""));
    assert_eq!(chat.format_transcript(), "> hi | [plain:completed] [ask:rejected] [plain:rejected] (streaming)");
    assert_eq!(
        (chat.started_tools.len(), chat.sent_requests.len(), chat.calls()[1].result.clone()),
        (1, 2, Some(Json::of("not that")))
    );
}

#[test]
fn approve_always_lasts_until_reset() {
    let mut chat = start_chat_with_calls(&["ask"]);
    chat.decide(Choice::ApproveAlways);
    chat.end_tool(0, Ok(""));
    call(&mut chat, &["ask"]);
    assert_eq!((chat.state().question, chat.started_tools.len()), (None, 2));
    chat.command(Command::Reset);
    chat.send_message("hi");
    call(&mut chat, &["ask"]);
    assert_eq!(chat.state().activity, Activity::AwaitingApproval);
}

#[test]
fn stop_aborts_without_rejecting() {
    let mut chat = start_chat_with_calls(&["plain", "ask"]);
    chat.command(Command::Stop);
    chat.end_tool(0, Ok("late"));
    assert_eq!(
        (chat.format_transcript().as_str(), chat.state().error),
        ("> hi | [plain:aborted] [ask:aborted] (stopped)", None)
    );
    assert!(chat.cancelled.contains(&chat.started_tools[0].0));
}

#[test]
fn each_tool_failure_has_its_own_status() {
    let unknown = start_chat_with_calls(&["nope"]);
    assert_eq!(unknown.calls()[0].abort_cause, Some(AbortCause::NoHandler));

    let mut failed = start_chat_with_calls(&["plain", "plain"]);
    failed.end_tool(0, Err("disk full"));
    assert_eq!(failed.format_transcript(), "> hi | [plain:error] [plain:aborted] (interrupted)");

    let mut hung = start_chat_with_calls(&["ask"]);
    hung.advance_clock(3_600_000);
    hung.decide(Choice::Approve);
    hung.advance_clock(299_999);
    assert_eq!(hung.state().activity, Activity::Running);
    hung.advance_clock(1);
    assert_eq!(hung.calls()[0].abort_cause, Some(AbortCause::Timeout));
}

#[test]
fn arguments_that_are_not_json_never_reach_a_handler() {
    let mut chat = start_chat_with_calls(&["plain"]);
    chat.end_tool(0, Ok(""));
    let malformed = Event::CallInputMalformed { id: "x".into(), text: "{\"a\":".into() };
    chat.emit_events([Event::call("x", "plain", json!({})), malformed, Event::Finish]);
    assert_eq!(
        (chat.format_transcript().as_str(), chat.started_tools.len()),
        ("> hi | [plain:completed] [plain:error] (interrupted)", 1)
    );
}

#[test]
fn endless_calls_reach_turn_limit() {
    let mut chat = start_chat_with_calls(&["plain"]);
    for nth in 0..2 {
        chat.end_tool(nth, Ok(""));
        call(&mut chat, &["plain"]);
    }
    assert_eq!((chat.sent_requests.len(), chat.state().error), (3, Some(ChatError::TurnLimit { limit: 3 })));
}

#[test]
fn reload_aborts_started_tool_and_keeps_approval_request() {
    let mut chat = start_chat_with_calls(&["plain", "ask"]).reload();
    chat.decide(Choice::Approve);
    chat.end_tool(0, Ok(""));
    assert_eq!(chat.format_transcript(), "> hi | [plain:aborted] [ask:completed] (streaming)");
    assert_eq!((chat.started_tools.len(), chat.sent_requests.len()), (1, 1));
}

#[test]
fn retry_keeps_finished_calls_and_truncates_only_when_accepted() {
    let mut chat = start_chat_with_calls(&["plain"]);
    chat.end_tool(0, Ok(""));
    chat.emit_events([Event::text("t", "Your refund is 12")]);
    chat.receive(Incoming::NetworkError);
    chat.command(Command::Retry);
    chat.receive(Incoming::NetworkError);
    assert_eq!(chat.format_transcript(), "> hi | [plain:completed] Your refund is 12 (interrupted)");
    chat.command(Command::Retry);
    chat.emit_events([Event::text("t", "Your refund is 120"), Event::Finish]);
    assert_eq!(
        (chat.format_transcript().as_str(), chat.started_tools.len()),
        ("> hi | [plain:completed] Your refund is 120", 1)
    );
}

#[test]
fn finished_messages_seed_another_chat() {
    let mut chat = start_chat_with_calls(&["plain"]);
    chat.end_tool(0, Ok("a"));
    chat.emit_events([Event::text("t", "Done"), Event::Finish]);
    let handed =
        chat.host_events.iter().filter_map(|event| if let ChatEvent::Message(it) = event { Some(it) } else { None });
    let history = Some(History::Json(Json::of(&handed.collect::<Vec<_>>())));
    let seeded = Harness::new(create_config(), Host { history, ..Host::default() });
    assert_eq!((seeded.format_transcript(), seeded.host_events), (chat.format_transcript(), vec![]));
}

#[test]
#[cfg(feature = "openai")]
fn stored_approval_request_survives_until_tool_is_registered() {
    let mut before = Harness::new(Config::openai("/v1", "model"), start_chat_with_calls(&[]).host);
    before.send_message("hi");
    call(&mut before, &["ask"]);
    let mut chat = before.reload_after(|chat| chat.input(crate::engine::Input::Host(Host::default())));
    chat.input(crate::engine::Input::Host(before.host.clone()));
    chat.decide(Choice::Approve);
    assert_eq!(chat.started_tools.len(), 1);
}

#[test]
fn state_stays_equal_during_replay() {
    let mut chat = start_chat_with_calls(&[]);
    chat.send_message("more");
    chat.emit_events([Event::text("t", "Your refund")]);
    let before = chat.state();
    chat.emit_events([Event::ResponseRestart, Event::text("t", "Your")]);
    assert_eq!(chat.state(), before);
}

#[test]
fn invalid_arguments_go_back_to_the_model_without_an_approval_request() {
    let schema = json!({"type": "object", "properties": {"quantity": {"type": "integer"}}});
    let tools = vec![ToolDefinition { needs_approval: true, ..ToolDefinition::new("add", "", schema) }];
    let mut chat = Harness::new(create_config(), Host { tools, ..Host::default() });
    chat.send_message("hi");
    chat.emit_events([Event::call("1", "add", json!({"quantity": "two"})), Event::Finish]);
    assert_eq!((chat.format_transcript().as_str(), chat.sent_requests.len()), ("> hi | [add:error] (streaming)", 2));
    assert!(
        chat.calls()[0]
            .result
            .as_ref()
            .unwrap()
            .to_string()
            .ends_with("`quantity` must be of type integer, not string")
    );
    chat.emit_events([Event::call("2", "add", json!({"quantity": 2})), Event::Finish]);
    assert_eq!((chat.state().activity, chat.started_tools.len()), (Activity::AwaitingApproval, 0));
}

#[test]
fn only_a_client_tool_that_started_has_an_unknown_outcome() {
    let mut chat = start_chat_with_calls(&["plain", "plain"]);
    chat.command(Command::Stop);
    assert_eq!(chat.calls().iter().map(|call| call.may_have_run).collect::<Vec<_>>(), [true, false]);
    assert!(start_chat_with_calls(&["plain", "nope"]).calls().iter().all(|call| !call.may_have_run));
}
