//! Mounting, sending, streaming, stopping and resetting on Asgard.

use serde_json::json;

use super::asgard::*;
use crate::{
    engine::{Activity, ChatEvent, Choice, Command, Host, Incoming, Input, harness::Harness},
    model::{ChatError, SubagentStatus, ToolDefinition},
    protocol::Config,
};

fn mount_chat() -> Harness {
    Harness::new(Config::asgard("https://bot.test/b"), Host::default())
}

#[test]
fn new_channel_requests_greeting() {
    let mut chat = mount_chat();
    chat.respond_with_body(404, "");
    assert_eq!((&chat.body()["action"], &chat.body()["text"]), (&json!("NONE"), &json!("")));
    chat.stream_and_close(text("m1", "Welcome") + &done());
    assert_eq!((chat.format_transcript().as_str(), chat.state().activity), ("Welcome", Activity::Idle));
}

#[test]
fn existing_channel_is_rejoined_without_history_events() {
    let mut chat = mount_chat();
    chat.respond_with_body(200, &channel("IDLE"));
    chat.send_message("more");
    let history = [text("m0", "Welcome"), done(), user("u1", "hi"), ok(0, "Read"), text("m1", "Done"), done()];
    chat.stream_and_close(history.concat());
    assert_eq!(chat.format_transcript(), "Welcome | > hi | [Read:completed] Done | > more (sending)");
    assert_eq!(list_requests(&chat), ["GET /channel/metadata", "GET /message/sse", "POST /message/sse"]);
    assert_eq!((chat.state().title.unwrap(), &chat.host_events), ("Orders".into(), &vec![]));
    assert_eq!(chat.state().messages.get(2).unwrap().calls().next().unwrap().started_at, None);
}

#[test]
fn failed_probe_neither_greets_nor_resets() {
    let mut chat = mount_chat();
    chat.respond_with_body(500, "<html>oops</html>");
    assert_eq!(chat.state().error, Some(ChatError::Http { status: 500, message: None }));
    chat.send_message("hi");
    chat.respond_with_body(500, "<html>oops</html>");
    assert_eq!((list_requests(&chat).len(), &chat.body()["text"], chat.state().error), (3, &json!("hi"), None));
}

#[test]
fn key_and_hint_override_custom_headers_and_channel_is_escaped() {
    let config = Config::asgard("/b?v=2").header("x-api-key", "old").api_key("new").user_identity_hint("林\r\n");
    let chat = Harness::new(config, Host::default());
    assert_eq!(chat.request().url, "/b/channel/metadata?custom_channel_id=c1&v=2");
    assert_eq!(chat.request().header("X-API-KEY"), Some("new"));
    assert_eq!(chat.request().header("X-ASGARD-USER-IDENTITY-HINT"), Some("%E6%9E%97%0D%0A"));
}

#[test]
fn transcript_is_independent_of_chunking() {
    let frames =
        [delta("m1", 0, "台北は"), ": hi\n\n".into(), delta("m1", 1, "晴れ🌤"), start(0, "Read"), ok(0, "Read"), done()];
    for line_end in ["\n", "\r\n", "\r"] {
        let mut chat = start_chat_with_message();
        let job = chat.stream("");
        for byte in frames.concat().replace("data: ", "data:").replace('\n', line_end).bytes() {
            chat.input(Input::Incoming(job, Incoming::Bytes(vec![byte])));
        }
        assert_eq!(chat.format_transcript(), "> hi | 台北は晴れ🌤 [Read:completed]");
    }
}

#[test]
fn only_the_flag_or_a_truthy_error_fails_a_call() {
    let mut chat = start_chat_with_message();
    let results = [
        json!({"isError": true, "toolCallResult": "All good"}),
        json!({"toolCallResult": {"error": "denied"}}),
        json!({"toolCallResult": {"error": null}, "isError": null}),
        json!({"toolCallResult": "0 errors found"}),
        json!({}),
    ];
    chat.stream_and_close((0..).zip(results).map(|(n, result)| complete(n, "T", result)).collect::<String>() + &done());
    assert_eq!(chat.format_transcript(), "> hi | [T:error] [T:error] [T:completed] [T:completed] [T:completed]");
}

#[test]
fn unknown_frames_are_skipped_and_malformed_frames_are_reported() {
    let mut chat = start_chat_with_message();
    let odd = [frame("new.thing", "x", json!(1)), "data: {oops\n\n".into(), start(0, "A"), start(0, "A"), ok(0, "A")];
    chat.stream_and_close(odd.concat() + &start(0, "A") + &text("m", "Fine") + &delta("m", 9, "late") + &done());
    assert_eq!((chat.format_transcript().as_str(), chat.state().error), ("> hi | [A:completed] Fine", None));
    assert_eq!(
        chat.host_events.iter().filter(|it| matches!(it, ChatEvent::Error(ChatError::MalformedFrame { .. }))).count(),
        1
    );
}

#[test]
fn an_id_matches_only_within_its_reply() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(ok(0, "A") + &text("m", "One") + &done());
    chat.send_message("again");
    chat.stream_and_close(ok(0, "B") + &text("m", "Two") + &done());
    assert_eq!(chat.format_transcript(), "> hi | [A:completed] One | > again | [B:completed] Two");
}

#[test]
fn subagent_calls_are_nested_and_its_text_is_hidden() {
    let child = |sequence, name, parent| complete(sequence, name, json!({"parentToolUseId": parent}));
    let aside = json!({"message": {"messageId": "x", "text": "secret", "parentToolUseId": "t0"}});
    let mut chat = start_chat_with_message();
    chat.stream([start(0, "Agent"), start(1, "Agent"), child(2, "B", "t1"), child(3, "A", "t0")].concat());
    chat.receive(Incoming::Bytes((frame("message.complete", "messageComplete", aside) + &ok(0, "Agent")).into()));
    assert_eq!(
        chat.format_transcript(),
        "> hi | [Agent:completed [A:completed]] [Agent:pending [B:completed]] (streaming)"
    );
    assert_eq!(chat.calls()[0].subagent.as_ref().unwrap().status, SubagentStatus::Running);
}

#[test]
fn child_replayed_before_its_parent_is_nested() {
    let mut chat = mount_chat();
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(
        [user("u", "hi"), complete(1, "Read", json!({"parentToolUseId": "t0"})), ok(0, "Agent"), done()].concat(),
    );
    assert_eq!(chat.format_transcript(), "> hi | [Agent:completed [Read:completed]]");
    assert_eq!(chat.calls()[0].subagent.as_ref().unwrap().status, SubagentStatus::Completed);
}

#[test]
fn stop_suspends_and_drains_run_before_queue_continues() {
    let mut chat = start_chat_with_message();
    let run = chat.stream(delta("m", 0, "Work") + &start(0, "Bash"));
    chat.command(Command::Stop);
    chat.command(Command::Stop);
    assert!(chat.request().url.ends_with("/message/suspend?custom_channel_id=c1&request_id=r1"));
    chat.send_message("instead");
    assert_eq!((chat.state().activity, chat.sent_requests.len(), chat.state().queue.len()), (Activity::Stopping, 3, 1));
    chat.input(Input::Incoming(run, Incoming::Bytes(done().into())));
    assert_eq!(chat.format_transcript(), "> hi | Work [Bash:aborted] (stopped) | > instead (sending)");
}

#[test]
fn ignored_stop_can_be_forced() {
    let mut chat = start_chat_with_message();
    chat.stream(start(0, "Bash"));
    chat.command(Command::Stop);
    chat.advance_clock(10_000);
    assert_eq!(chat.state().activity, Activity::StopIgnored);
    chat.command(Command::Stop);
    assert!(chat.request().url.ends_with("&force=true"));
    assert_eq!(chat.format_transcript(), "> hi | [Bash:aborted] (stopped)");
}

#[test]
fn message_waits_for_a_stop_request_without_a_run_id() {
    let endings: [fn(&mut Harness); 2] = [|chat| chat.respond_with_body(200, ""), |chat| chat.advance_clock(10_000)];
    for end_stop_request in endings {
        let mut chat = start_chat_with_message();
        chat.command(Command::Stop);
        chat.advance_clock(10_000);
        chat.command(Command::Stop);
        chat.send_message("next");
        assert_eq!((count_posts(&chat), chat.state().queue.len()), (1, 1));
        end_stop_request(&mut chat);
        assert_eq!((count_posts(&chat), chat.state().queue.len()), (2, 0));
    }
}

#[test]
fn call_has_not_run_if_its_approval_is_rejected_during_stop() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(start(0, "pay") + &consent(&[(0, "pay")]) + &done());
    chat.decide(Choice::Approve);
    chat.command(Command::Stop);
    chat.respond_with_body(429, "");
    assert_eq!(chat.format_transcript(), "> hi | [pay:aborted] (stopped)");
    assert!(!chat.calls()[0].may_have_run);
}

#[test]
fn replayed_run_error_acknowledges_the_decisions_that_started_the_run() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(start(0, "pay") + &consent(&[(0, "pay")]) + &done());
    chat.decide(Choice::Reject("no".into()));
    chat.receive(Incoming::NetworkError);
    chat.stream_and_close(frame("run.error", "runError", json!({"error": {"message": "Overloaded"}})));
    chat.command(Command::Retry);
    assert_eq!((chat.body()["text"].as_str(), chat.body().get("toolCallConsents")), (Some("hi"), None));
}

#[test]
fn run_error_shows_its_message_and_ends_open_calls() {
    let mut chat = start_chat_with_message();
    chat.stream(
        start(0, "Bash") + &frame("run.error", "runError", json!({"error": {"message": "Quota", "code": "Q"}})),
    );
    assert_eq!(chat.format_transcript(), "> hi | [Bash:aborted] (interrupted)");
    assert_eq!(chat.state().error, Some(ChatError::Server { message: "Quota".into(), code: Some("Q".into()) }));
}

#[test]
fn rejected_message_is_resent_only_on_retry() {
    let mut chat = start_chat_with_message();
    chat.respond_with_body(429, r#"{"error": "slow down"}"#);
    chat.advance_clock(600_000);
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi (failed)", 1));
    chat.command(Command::Retry);
    chat.command(Command::Retry);
    chat.stream_and_close(text("m", "Hello") + &done());
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat), chat.state().error), ("> hi | Hello", 2, None));
}

#[test]
fn html_response_reports_not_a_stream() {
    let mut chat = start_chat_with_message();
    chat.respond_with_body(200, "<!doctype html><title>Home</title>");
    assert_eq!((chat.format_transcript().as_str(), chat.state().error), ("> hi (failed)", Some(ChatError::NotAStream)));
}

#[test]
fn a_queued_message_can_be_withdrawn() {
    let mut chat = start_chat_with_message();
    chat.stream("");
    chat.send_message("never mind");
    chat.command(Command::Withdraw(chat.state().queue[0].id.clone()));
    chat.receive(Incoming::Bytes((text("m", "Hello") + &done()).into()));
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi | Hello", 1));
}

#[test]
fn reset_deletes_once_and_clears_only_on_success() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(text("m", "Hello") + &done());
    chat.command(Command::Reset);
    chat.respond_with_body(500, "");
    assert_eq!((chat.format_transcript().as_str(), chat.state().error.is_some()), ("> hi | Hello", true));
    chat.command(Command::Reset);
    chat.command(Command::Reset);
    chat.respond_with_body(204, "");
    assert_eq!((chat.format_transcript().as_str(), chat.state().error), ("", None));
    assert_eq!(list_requests(&chat)[2..], ["DELETE /channel", "DELETE /channel"]);
}

#[test]
fn client_tool_is_reported_as_unsupported() {
    let chat = start_chat_with_host(Host { tools: vec![ToolDefinition::new("t", "", json!({}))], ..Host::default() });
    assert_eq!(chat.state().notice, Some(ChatError::ToolsUnsupported));
}

#[test]
fn unsupported_option_is_reported_to_the_host_once() {
    let create_event = |name: &'static str| ChatEvent::Error(ChatError::OptionUnsupported { name: name.into() });
    assert_eq!(mount_chat().host_events, []);

    let config = Config::asgard("https://bot.test/b").system_prompt("Be brief.");
    let mut chat = Harness::new(config.clone(), Host::default());
    assert_eq!(chat.host_events, [create_event("system_prompt")]);
    chat.input(Input::Config(config.max_turns(3).into()));
    assert_eq!(chat.host_events, [create_event("system_prompt"), create_event("max_turns")]);
    assert_eq!((chat.state().error, chat.state().notice), (None, None));
}

#[test]
fn oversized_frame_ends_reply_and_is_not_fetched_again() {
    let mut chat = start_chat_with_message();
    chat.stream(text("m", "Before") + "data: ");
    chat.receive(Incoming::Bytes(vec![b'x'; 65 << 20]));
    chat.advance_clock(600_000);
    assert_eq!((chat.state().error, chat.sent_requests.len()), (Some(ChatError::FrameTooLarge), 2));
    assert_eq!(chat.format_transcript(), "> hi | Before (interrupted)");

    let mut chat = chat.reload();
    assert_eq!((chat.state().error, chat.sent_requests.len()), (Some(ChatError::FrameTooLarge), 0));
    chat.send_message("less");
    chat.stream_and_close(["id: 9\n", &text("m2", "Short"), &done()].concat());
    assert_eq!(list_requests(&chat.reload()), ["GET /channel/metadata"]);
}

#[test]
fn required_resync_starts_after_oversized_frame() {
    let mut chat = start_chat_with_message();
    chat.stream("id: 8\ndata: ");
    chat.receive(Incoming::Bytes(vec![b'x'; 65 << 20]));
    chat.send_message("less");
    chat.respond_with_body(409, "");
    chat.command(Command::Retry);
    assert_eq!(chat.request().header("Last-Event-ID"), Some("8"));
}

#[test]
fn reset_times_out() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(text("m", "Hello") + &done());
    chat.command(Command::Reset);
    chat.advance_clock(90_000);
    assert_eq!(chat.state().activity, Activity::Resetting);
    chat.advance_clock(90_000);
    assert_eq!((chat.format_transcript().as_str(), chat.state().activity), ("> hi | Hello", Activity::Idle));
}

#[test]
fn reset_during_restore_is_deferred() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(text("m", "Hello") + &done());
    let mut chat = chat.reload_after(|chat| {
        chat.command(Command::Reset);
        chat.send_message("anew");
    });
    chat.respond_with_body(204, "");
    assert_eq!(
        (chat.format_transcript().as_str(), list_requests(&chat)[0].as_str()),
        ("> anew (sending)", "DELETE /channel")
    );
}

#[test]
fn oversized_frame_in_rejoin_triggers_no_resync() {
    let mut chat = mount_chat();
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream([&b"data: "[..], &vec![b'x'; 65 << 20]].concat());
    chat.send_message("hi");
    assert_eq!(list_requests(&chat)[2..], ["POST /message/sse"]);
}

#[test]
fn the_frames_after_a_large_one_are_read() {
    let mut chat = start_chat_with_message();
    let frames = [complete(0, "Read", json!({"toolCallResult": "x".repeat(2 << 20)})), text("m", "Done"), done()];
    chat.stream(frames.concat().replace('\n', "\r\n"));
    assert_eq!(chat.format_transcript(), "> hi | [Read:completed] Done");
}

#[test]
fn history_without_terminal_completes_when_resume_adds_nothing() {
    let mut chat = mount_chat();
    for _ in 0..2 {
        chat.respond_with_body(200, &channel("IDLE"));
        chat.stream_and_close(user("u", "hi") + &text("m", "Hello"));
        chat.advance_clock(200);
    }
    let state = chat.state();
    assert_eq!(
        (chat.format_transcript().as_str(), state.activity, state.error),
        ("> hi | Hello", Activity::Idle, None)
    );
}

#[test]
fn retry_succeeds_through_relay_without_rejoin() {
    for status in [204, 404, 405] {
        let mut chat = start_chat_with_message();
        chat.respond_with_body(502, "");
        chat.command(Command::Retry);
        chat.respond_with_body(status, "");
        assert_eq!(
            (chat.format_transcript().as_str(), count_posts(&chat), chat.host_events.len()),
            ("> hi (sending)", 2, 1)
        );
    }
}

#[test]
fn running_channel_emits_only_live_events_and_stop_has_run_id() {
    let mut chat = mount_chat();
    chat.respond_with_body(200, &channel("RUNNING"));
    let history = [user("u1", "hi"), ok(0, "Read"), user("u2", "more")].concat().replace("r1", "r0");
    chat.stream(history + &start(0, "Bash"));
    assert!(matches!(&chat.host_events[..], [ChatEvent::ToolCall(call)] if call.name == "Bash"));
    chat.command(Command::Stop);
    assert!(chat.request().url.ends_with("request_id=r1"));
}

#[test]
fn error_body_labelled_as_stream_yields_its_message() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(r#"{"isSuccess": false, "error": "Quota"}"#);
    assert_eq!(chat.state().error, Some(ChatError::Server { message: "Quota".into(), code: None }));
}

#[test]
fn a_failed_probe_still_shows_the_history_of_the_host() {
    let history = Some(vec![crate::Message::assistant("Ask away")].into());
    let mut chat = Harness::new(Config::asgard("/b"), Host { history, ..Host::default() });
    chat.respond_with_body(500, "");
    assert_eq!((chat.format_transcript().as_str(), chat.state().can_retry), ("Ask away", true));
}

#[test]
fn reset_reemits_tool_call_events_for_greeting() {
    let mut chat = mount_chat();
    chat.respond_with_body(404, "");
    chat.stream_and_close(ok(0, "Read") + &done());
    chat.command(Command::Reset);
    chat.respond_with_body(204, "");
    chat.host_events.clear();
    chat.stream(start(0, "Read"));
    assert!(matches!(chat.host_events[..], [ChatEvent::ToolCall(_)]));
}
