//! Rejoins that replay more, or less, than what was missed, on Asgard.

use serde_json::json;

use super::asgard::*;
use crate::engine::{Choice, Incoming, harness::Harness};

/// A chat whose second reply was disconnected after `so_far`, and which is resuming.
fn start_resumed_chat(first: &str, so_far: &str) -> Harness {
    let mut chat = start_chat_with_message();
    chat.stream_and_close(first.to_owned() + &done());
    chat.send_message("two");
    chat.stream(so_far);
    chat.receive(Incoming::NetworkError);
    chat.advance_clock(200);
    chat.respond_with_body(200, &channel("RUNNING"));
    chat
}

#[test]
fn ids_of_an_earlier_reply_may_recur_in_the_one_that_is_resumed() {
    let mut chat = start_resumed_chat(&(ok(0, "A") + &text("m", "One")), &(start(0, "A") + &delta("m", 0, "Tw")));
    chat.stream_and_close([ok(0, "A"), text("m", "Two"), done()].concat());
    assert_eq!(chat.format_transcript(), "> hi | [A:completed] One | > two | [A:completed] Two");

    let mut chat = start_resumed_chat(&(ok(0, "A") + &text("m", "One")), "");
    chat.stream_and_close([ok(0, "B"), text("m", "Two"), done()].concat());
    assert_eq!(chat.format_transcript(), "> hi | [A:completed] One | > two | [B:completed] Two");
}

#[test]
fn a_relay_that_repeats_every_frame_adds_nothing_twice() {
    let child = complete(1, "Read", json!({"parentToolUseId": "t0"}));
    let first = [start(0, "Agent"), child, ok(0, "Agent"), delta("m1", 0, "One"), text("m1", "One")].concat();
    let mut chat = start_resumed_chat(&first, &delta("m2", 0, "Tw"));
    chat.stream_and_close(
        [first, done(), delta("m2", 0, "Tw"), delta("m2", 1, "o"), text("m2", "Two"), done()].concat(),
    );
    assert_eq!(chat.format_transcript(), "> hi | [Agent:completed [Read:completed]] One | > two | Two");
}

#[test]
fn messages_replayed_without_client_ids_match_by_text() {
    let unnamed = |id, text| frame("message.user", "messageUser", json!({"messageId": id, "text": text}));
    let mut chat = start_resumed_chat(&text("m1", "One"), &delta("m2", 0, "Tw"));
    let again = [unnamed("s1", "hi"), text("m1", "One"), unnamed("s2", "two"), text("m2", "Two")];
    chat.stream_and_close([again.concat(), unnamed("s3", "hi"), text("m3", "Three"), done()].concat());
    assert_eq!(chat.format_transcript(), "> hi | One | > two | Two | > hi | Three");
}

/// A chat with one approval request, and the frames that delivered it.
fn start_chat_awaiting_approval() -> (Harness, String) {
    let (mut chat, frames) = (start_chat_with_message(), start(0, "Write") + &consent(&[(0, "Write")]) + &done());
    chat.stream_and_close(&frames);
    (chat, frames)
}

#[test]
fn approval_request_decided_elsewhere_is_not_shown() {
    for (rest, row) in [(ok(5, "Write"), "[Write:completed]"), (String::new(), "[Write:aborted]")] {
        let mut chat = start_chat_awaiting_approval().0.reload();
        chat.respond_with_body(200, &channel("IDLE"));
        chat.stream_and_close(rest + &text("m", "Done") + &done());
        assert_eq!((chat.format_transcript(), chat.state().question), (format!("> hi | {row} Done"), None));
    }
}

#[test]
fn replay_does_not_repeat_decided_approval_request() {
    for rest in [ok(0, "Write"), start(5, "Write") + &ok(5, "Write")] {
        let (mut chat, frames) = start_chat_awaiting_approval();
        chat.decide(Choice::Approve);
        chat.stream_and_close(rest.clone() + &done());
        let mut chat = chat.reload();
        chat.respond_with_body(200, &channel("IDLE"));
        chat.stream_and_close(frames.replace("r1", "r9") + &rest + &done());
        assert_eq!(chat.format_transcript(), "> hi | [Write:completed]");
    }
}
