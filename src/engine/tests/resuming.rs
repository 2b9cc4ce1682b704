//! Connections that fail, and reloads, on Asgard.

use super::asgard::*;
use crate::{
    engine::{Activity, Command, Head, Incoming, Input, harness::Harness},
    model::ChatError,
};

/// A reply that has streamed `ab` and started a call, at cursor 7.
fn start_streaming_chat() -> Harness {
    let mut chat = start_chat_with_message();
    chat.stream(["id: 7\n", &start(0, "Bash"), &delta("m", 0, "a"), &delta("m", 1, "b")].concat());
    chat
}

fn reconnect(chat: &mut Harness) {
    chat.receive(Incoming::NetworkError);
    assert_eq!(chat.state().activity, Activity::Reconnecting);
    chat.advance_clock(200);
    chat.respond_with_body(200, &channel("RUNNING"));
}

#[test]
fn truncated_stream_resumes_by_get_without_duplicates() {
    let mut chat = start_streaming_chat();
    reconnect(&mut chat);
    assert_eq!((chat.request().method, chat.request().header("Last-Event-ID")), ("GET", Some("7")));
    chat.stream([start(0, "Bash"), delta("m", 1, "b"), delta("m", 2, "c")].concat());
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi | [Bash:pending] abc (streaming)", 1));
    assert_eq!(chat.state().activity, Activity::Running);
}

#[test]
fn full_replay_leaves_earlier_replies_unchanged() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(ok(0, "A") + &text("m1", "One") + &done());
    chat.send_message("two");
    chat.stream(delta("m2", 0, "Tw"));
    reconnect(&mut chat);
    let ids: Vec<_> = chat.state().messages.iter().map(|message| message.id.clone()).collect();
    let replay =
        [user(&ids[0], "hi"), ok(0, "A"), text("m1", "One"), done(), user(&ids[2], "two"), text("m2", "Two"), done()];
    chat.stream_and_close(replay.concat());
    assert_eq!(chat.format_transcript(), "> hi | [A:completed] One | > two | Two");
}

#[test]
fn a_close_with_no_terminal_on_a_failed_channel_is_an_error() {
    let mut chat = start_streaming_chat();
    chat.receive(Incoming::End);
    chat.advance_clock(200);
    chat.respond_with_body(200, &channel("ERROR"));
    assert_eq!(
        (chat.format_transcript().as_str(), chat.state().can_retry),
        ("> hi | [Bash:aborted] ab (interrupted)", true)
    );
}

#[test]
fn retry_after_is_honoured() {
    let mut chat = start_streaming_chat();
    reconnect(&mut chat);
    chat.respond(Head { status: 503, retry_after: Some(20_000), ..Head::default() }, [Incoming::End]);
    let sent = chat.sent_requests.len();
    chat.advance_clock(19_999);
    assert_eq!(chat.sent_requests.len(), sent);
    chat.advance_clock(1);
    assert_eq!(chat.sent_requests.len(), sent + 1);
}

#[test]
fn retry_after_exhausted_backoff_resumes_without_post() {
    let mut chat = start_streaming_chat();
    chat.receive(Incoming::NetworkError);
    chat.advance_clock(600_000);
    assert_eq!(chat.state().error, Some(ChatError::Interrupted));
    chat.command(Command::Retry);
    chat.stream_and_close([delta("m", 0, "a"), delta("m", 1, "b"), delta("m", 2, "c"), ok(0, "Bash"), done()].concat());
    chat.respond_with_body(200, &channel("IDLE"));
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi | [Bash:completed] abc", 1));
}

#[test]
fn reconnect_waits_until_online() {
    let mut chat = start_streaming_chat();
    chat.input(Input::Online(false));
    chat.receive(Incoming::NetworkError);
    chat.advance_clock(3_600_000);
    let sent = chat.sent_requests.len();
    chat.input(Input::Online(true));
    assert_eq!((chat.state().activity, chat.sent_requests.len()), (Activity::Reconnecting, sent + 1));
}

#[test]
fn idle_connection_is_replaced_only_by_responding_standby() {
    let mut chat = start_streaming_chat();
    let first = chat.job();
    chat.advance_clock(30_000);
    chat.respond_with_body(404, "");
    assert!(!chat.cancelled.contains(&first));
    chat.advance_clock(30_000);
    chat.stream_and_close(ok(0, "Bash") + &done());
    chat.respond_with_body(200, &channel("IDLE"));
    assert_eq!(
        (chat.format_transcript().as_str(), chat.cancelled.contains(&first)),
        ("> hi | [Bash:completed] ab", true)
    );
}

#[test]
fn post_without_response_is_verified_and_not_repeated() {
    let mut chat = start_chat_with_message();
    let id = chat.state().messages.last().unwrap().id.clone();
    chat.receive(Incoming::NetworkError);
    chat.stream_and_close(user(&id, "hi") + &text("m", "Hello") + &done());
    chat.respond_with_body(200, &channel("IDLE"));
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat), chat.state().error), ("> hi | Hello", 1, None));
}

#[test]
fn undelivered_post_offers_retry() {
    let mut chat = start_chat_with_message();
    chat.receive(Incoming::NetworkError);
    chat.stream_and_close(done());
    assert_eq!(chat.state().error, Some(ChatError::Network { host: "bot.test".into() }));
    chat.command(Command::Retry);
    chat.stream_and_close(done());
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi (sending)", 2));
}

#[test]
fn reload_mid_reply_resumes_stream() {
    let mut chat = start_streaming_chat().reload();
    assert_eq!(chat.format_transcript(), "> hi | [Bash:pending] ab (streaming)");
    chat.respond_with_body(200, &channel("RUNNING"));
    chat.stream_and_close([delta("m", 0, "a"), delta("m", 1, "b"), delta("m", 2, "c"), ok(0, "Bash"), done()].concat());
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi | [Bash:completed] abc", 0));
}

#[test]
#[cfg(feature = "openai")]
fn silence_within_call_arguments_times_out() {
    let mut chat = Harness::new(crate::Config::openai("/v1", "model"), Default::default());
    chat.send_message("hi");
    chat.stream(
        "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"id\":\"a\",\"function\":{\"name\":\"f\"}}]}}]}\n\n",
    );
    chat.advance_clock(700_000);
    assert_eq!(chat.format_transcript(), "> hi | [f:aborted] (interrupted)");
}

#[test]
fn heartbeats_after_the_terminal_do_not_hold_a_rejoin_open() {
    let mut chat = start_streaming_chat();
    reconnect(&mut chat);
    chat.stream(ok(0, "Bash") + &done());
    for _ in 0..3 {
        chat.advance_clock(500);
        chat.receive(Incoming::Bytes(": ping\n\n".into()));
    }
    assert_eq!(chat.format_transcript(), "> hi | [Bash:completed] ab");
}

#[test]
fn synthetic_run_done_keeps_truncated_reply_interrupted() {
    let mut reconnected = start_streaming_chat();
    reconnect(&mut reconnected);
    let mut reloaded = start_streaming_chat().reload();
    reloaded.respond_with_body(200, &channel("IDLE"));
    for mut chat in [reconnected, reloaded] {
        chat.stream_and_close(done());
        assert_eq!(
            (chat.format_transcript().as_str(), chat.state().can_retry),
            ("> hi | [Bash:aborted] ab (interrupted)", true)
        );
    }
}

#[test]
fn replayed_reply_confirms_post_without_response() {
    let mut chat = start_chat_with_message();
    chat.receive(Incoming::NetworkError);
    chat.stream_and_close(text("m", "Hello") + &done());
    chat.respond_with_body(200, &channel("IDLE"));
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat), chat.state().error), ("> hi | Hello", 1, None));
}

#[test]
fn a_reply_that_failed_can_still_be_retried_after_a_reload() {
    let mut chat = start_chat_with_message();
    chat.stream(text("m", "Half") + &frame("run.error", "runError", serde_json::json!({})));
    let mut chat = chat.reload();
    chat.respond_with_body(200, &channel("ERROR"));
    chat.stream_and_close(done());
    assert_eq!((chat.format_transcript().as_str(), chat.state().can_retry), ("> hi | Half (interrupted)", true));
}

#[test]
#[cfg(feature = "ai-sdk")]
fn cross_origin_stream_route_gets_fewer_attempts() {
    for (first_answer, is_same_origin, activity) in [
        (None, false, Activity::Idle),
        (Some(503), false, Activity::Reconnecting),
        (None, true, Activity::Reconnecting),
    ] {
        let host = crate::engine::Host { is_same_origin, ..Default::default() };
        let mut chat = Harness::new(crate::Config::ai_sdk("https://bot.test/chat"), host);
        chat.send_message("hi");
        chat.stream("data: {\"type\":\"start\"}\n\n");
        chat.receive(Incoming::NetworkError);
        for wait in [200, 500, 1_000, 2_000] {
            chat.advance_clock(wait);
            match first_answer.filter(|_| wait == 200) {
                Some(status) => chat.respond_with_body(status, ""),
                None => chat.receive(Incoming::NetworkError),
            }
        }
        assert_eq!(chat.state().activity, activity);
    }
}

#[test]
fn unreadable_storage_keeps_visible_messages() {
    let mut chat = start_streaming_chat();
    chat.input(Input::Restored { conversation: None, is_read_only: false });
    assert_eq!(chat.format_transcript(), "> hi | [Bash:pending] ab (streaming)");
}

#[test]
fn message_that_lost_write_race_returns_to_draft() {
    let mut chat = start_chat_with_message();
    chat.input(Input::Restored { conversation: Some(Default::default()), is_read_only: true });
    assert_eq!((chat.engine.draft().as_str(), chat.state().draft_revision), ("hi", 1));
}

#[test]
fn read_only_tab_without_storage_does_not_send_other_tabs_queue() {
    let mut chat = start_streaming_chat();
    chat.send_message("queued");
    chat.input(Input::Restored { conversation: Some(chat.engine.conversation()), is_read_only: true });
    assert_eq!(chat.state().queue.len(), 1);
    chat.input(Input::Restored { conversation: None, is_read_only: false });
    assert_eq!((chat.format_transcript().as_str(), chat.state().queue.len()), ("", 0));
}

#[test]
fn rejoin_without_a_probe_does_not_hide_a_failed_run() {
    let mut chat = start_chat_with_message();
    chat.stream(text("m", "First step"));
    chat.advance_clock(30_000);
    chat.stream_and_close(done());
    chat.respond_with_body(200, &channel("ERROR"));
    assert_eq!((chat.state().error, chat.state().can_retry), (Some(ChatError::Interrupted), true));
}

#[test]
fn probe_timeout_after_a_reload_still_resumes_the_reply() {
    let mut chat = start_streaming_chat().reload();
    chat.advance_clock(15_000);
    assert_eq!((chat.state().error, list_requests(&chat).last().unwrap().as_str()), (None, "GET /message/sse"));
}

#[test]
fn stop_request_waits_for_the_run_id() {
    let mut chat = start_chat_with_message();
    let job = chat.stream("");
    chat.command(Command::Stop);
    assert_eq!(chat.job(), job);
    chat.receive(Incoming::Bytes(delta("m", 0, "a").into()));
    assert!(chat.request().url.ends_with("request_id=r1"));
}
