//! Events that the server sent while the client was disconnected, on Asgard. The simulation found each of these.

use super::asgard::*;
use crate::engine::{Activity, Choice, Command, Incoming, Input, harness::Harness};

/// A reply that has started a call, and whose connection has just been lost.
fn disconnect_mid_call() -> Harness {
    let mut chat = start_chat_with_message();
    chat.stream(["id: 7\n", &start(0, "Bash")].concat());
    chat.receive(Incoming::NetworkError);
    chat
}

/// The same, stopped. Two more messages have failed since, and the channel is being read to retry the last.
fn retry_after_two_failures() -> Harness {
    let mut chat = disconnect_mid_call();
    chat.command(Command::Stop);
    for text in ["two", "three"] {
        chat.send_message(text);
        chat.receive(Incoming::NetworkError);
        chat.receive(Incoming::NetworkError);
    }
    chat.command(Command::Retry);
    chat
}

/// Sends "two", loses its connection, and reloads during the delivery check. Also returns its id.
fn reload_during_delivery_check(mut chat: Harness) -> (Harness, String) {
    chat.send_message("two");
    chat.receive(Incoming::NetworkError);
    let id = get_posted_id(&chat);
    chat.stream("");
    let mut chat = chat.reload();
    chat.respond_with_body(200, &channel("IDLE"));
    (chat, id)
}

fn get_posted_id(chat: &Harness) -> String {
    chat.body()["customMessageId"].as_str().unwrap().to_owned()
}

#[test]
fn reload_mid_reply_survives_failed_probe() {
    let mut chat = disconnect_mid_call().reload();
    chat.respond_with_body(503, "");
    chat.stream_and_close(ok(0, "Bash") + &done());
    chat.respond_with_body(200, &channel("IDLE"));
    assert_eq!((chat.format_transcript().as_str(), chat.state().error), ("> hi | [Bash:completed]", None));
}

#[test]
fn interrupted_reply_is_resynced_before_next_post() {
    let mut chat = disconnect_mid_call();
    chat.advance_clock(600_000);
    chat.send_message("next");
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(ok(0, "Bash") + &text("m", "Done") + &done());
    assert_eq!(
        (chat.format_transcript().as_str(), count_posts(&chat)),
        ("> hi | [Bash:completed] Done | > next (sending)", 2)
    );
}

#[test]
fn approval_request_reopens_interrupted_call() {
    let mut chat = disconnect_mid_call();
    chat.advance_clock(600_000);
    chat.command(Command::Retry);
    chat.stream_and_close(consent(&[(0, "Bash")]) + &done());
    assert_eq!(chat.format_transcript(), "> hi | [Bash:awaiting-approval] (streaming)");
}

#[test]
fn missed_approval_request_is_withdrawn_before_next_post() {
    let mut chat = disconnect_mid_call();
    chat.command(Command::Stop);
    chat.send_message("next");
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(consent(&[(0, "Bash")]) + &done());
    assert_eq!(chat.body()["toolCallConsents"][0]["result"], "DENY_ONCE");
    assert_eq!(chat.format_transcript(), "> hi | [Bash:aborted] (stopped)");
}

#[test]
fn message_rejected_by_busy_channel_is_retried_after_resync() {
    let mut chat = start_chat_with_message();
    chat.respond_with_body(409, "");
    chat.command(Command::Retry);
    chat.stream_and_close(user("other", "earlier") + &text("m", "Answer") + &done());
    chat.respond_with_body(200, &channel("IDLE"));
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> earlier | Answer | > hi (sending)", 2));
}

#[test]
fn approval_request_on_deleted_channel_is_not_repeated() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(start(0, "Bash") + &consent(&[(0, "Bash")]) + &done());
    let mut chat = chat.reload();
    chat.respond_with_body(404, "");
    assert_eq!(
        (chat.format_transcript().as_str(), chat.state().activity),
        ("> hi | [Bash:aborted] (interrupted)", Activity::Idle)
    );
}

#[test]
fn missed_events_are_not_attributed_to_failed_message() {
    let mut chat = retry_after_two_failures();
    chat.stream_and_close(text("m", "Late") + &done());
    assert_eq!(chat.format_transcript(), "> hi | [Bash:aborted] Late (stopped) | > two (failed) | > three (sending)");
}

#[test]
fn reload_between_approval_requests_keeps_first_decision() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(consent(&[(0, "A"), (1, "B")]) + &done());
    chat.decide(Choice::Reject("".into()));
    let mut chat = chat.reload();
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(done());
    assert_eq!(chat.format_transcript(), "> hi | [A:rejected] [B:awaiting-approval] (streaming)");
}

#[test]
fn retry_on_deleted_channel_resends_message() {
    let mut chat = disconnect_mid_call();
    chat.advance_clock(600_000);
    chat.command(Command::Retry);
    chat.respond_with_body(404, "");
    chat.command(Command::Retry);
    assert_eq!(
        (chat.format_transcript().as_str(), count_posts(&chat)),
        ("> hi | [Bash:aborted] (interrupted) | > hi (sending)", 2)
    );
}

#[test]
fn withdrawal_output_is_not_attributed_to_failed_message() {
    let mut chat = retry_after_two_failures();
    chat.stream_and_close(consent(&[(0, "Bash")]) + &done());
    chat.stream_and_close(text("m", "Late") + &done());
    assert_eq!(chat.format_transcript(), "> hi | [Bash:aborted] Late (stopped) | > two (failed) | > three (sending)");
}

#[test]
fn message_found_in_replay_has_resumable_reply() {
    let mut chat = start_chat_with_message();
    let id = get_posted_id(&chat);
    chat.receive(Incoming::NetworkError);
    chat.stream(user(&id, "hi"));
    let mut chat = chat.reload();
    chat.advance_clock(600_000);
    assert_eq!((chat.format_transcript().as_str(), chat.state().can_retry), ("> hi | (interrupted)", true));
}

#[test]
fn stale_events_move_to_previous_reply() {
    let mut chat = disconnect_mid_call();
    chat.command(Command::Stop);
    let (mut chat, id) = reload_during_delivery_check(chat);
    chat.stream_and_close([text("m1", "Late"), user(&id, "two"), text("m2", "Two"), done()].concat());
    assert_eq!(chat.format_transcript(), "> hi | [Bash:aborted] Late (stopped) | > two | Two");
}

#[test]
fn replay_inserts_reply_to_message_marked_failed() {
    let mut chat = start_chat_with_message();
    let first = get_posted_id(&chat);
    chat.receive(Incoming::NetworkError);
    chat.receive(Incoming::NetworkError);
    let (mut chat, second) = reload_during_delivery_check(chat);
    chat.stream_and_close(
        [user(&first, "hi"), text("m1", "One"), user(&second, "two"), text("m2", "Two"), done()].concat(),
    );
    assert_eq!(chat.format_transcript(), "> hi | One | > two | Two");
}

#[test]
fn delivered_rejection_is_not_shown_as_error() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(consent(&[(0, "Bash")]) + &done());
    chat.decide(Choice::Reject("".into()));
    chat.receive(Incoming::NetworkError);
    chat.receive(Incoming::NetworkError);
    let mut chat = chat.reload();
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(complete(0, "Bash", serde_json::json!({"isError": true})) + &done());
    assert_eq!(chat.format_transcript(), "> hi | [Bash:rejected]");
}

#[test]
fn output_of_force_stopped_run_does_not_confirm_next_message() {
    let mut chat = start_chat_with_message();
    chat.stream("");
    chat.command(Command::Stop);
    chat.advance_clock(10_000);
    chat.command(Command::Stop);
    chat.respond_with_body(200, "");
    chat.send_message("two");
    chat.receive(Incoming::NetworkError);
    chat.command(Command::Retry);
    chat.stream_and_close(text("m", "Late") + &done());
    assert_eq!(chat.format_transcript(), "> hi | Late (stopped) | > two (sending)");
}

#[test]
fn gateway_error_triggers_resync_before_next_post() {
    let mut chat = start_chat_with_message();
    let id = get_posted_id(&chat);
    chat.respond_with_body(504, "<html>Gateway timeout</html>");
    chat.send_message("two");
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(user(&id, "hi") + &text("m", "One") + &done());
    assert_eq!(chat.format_transcript(), "> hi | One | > two (sending)");
}

#[test]
fn late_result_settles_unknown_outcome_in_previous_reply() {
    let mut chat = start_chat_with_message();
    chat.stream(start(0, "pay"));
    chat.receive(Incoming::NetworkError);
    chat.advance_clock(200);
    chat.respond_with_body(200, &channel("ERROR"));
    chat.send_message("two");
    // The resync fails, so the message is posted with the result unread. The next rejoin replays it.
    chat.receive(Incoming::NetworkError);
    chat.stream(delta("m", 0, "Hel"));
    chat.receive(Incoming::NetworkError);
    chat.advance_clock(200);
    chat.respond_with_body(200, &channel("RUNNING"));
    chat.stream(ok(0, "pay"));
    assert_eq!(chat.format_transcript(), "> hi | [pay:completed] (interrupted) | > two | Hel (streaming)");
}

#[test]
fn late_result_settles_withdrawn_approval_in_previous_reply() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close([start(0, "pay"), consent(&[(0, "pay")]), done()].concat());
    chat.decide(Choice::Approve);
    chat.command(Command::Stop);
    chat.advance_clock(10_000);
    chat.command(Command::Stop);
    chat.respond_with_body(409, "");
    chat.advance_clock(10_000);
    chat.send_message("two");
    chat.respond_with_body(503, "");
    chat.stream(delta("m", 0, "Hel"));
    chat.receive(Incoming::NetworkError);
    chat.advance_clock(200);
    chat.respond_with_body(200, &channel("RUNNING"));
    chat.stream(ok(0, "pay"));
    assert_eq!(chat.format_transcript(), "> hi | [pay:completed] (stopped) | > two | Hel (streaming)");
}

#[test]
fn reload_mid_reply_survives_probe_timeout_while_offline() {
    let mut chat = disconnect_mid_call().reload();
    chat.input(Input::Online(false));
    chat.advance_clock(15_000);
    assert_eq!((chat.format_transcript().as_str(), chat.state().error), ("> hi | [Bash:pending] (streaming)", None));
}

#[test]
fn reload_during_withdrawal_leaves_no_call_pending() {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(consent(&[(0, "pay")]) + &done());
    chat.command(Command::Stop);
    chat.stream(start(1, "Bash"));
    let mut chat = chat.reload();
    chat.receive(Incoming::NetworkError);
    assert_eq!(chat.format_transcript(), "> hi | [pay:aborted] [Bash:aborted] (stopped)");
    assert!(chat.calls()[1].may_have_run);
}
