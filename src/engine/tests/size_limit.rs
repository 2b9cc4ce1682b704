//! A reply that never ends.

use super::asgard::*;
use crate::{
    engine::{Host, Incoming, harness::Harness},
    model::{ChatError, Event, MessageStatus},
    protocol::Config,
};

#[test]
fn endless_text_is_stopped_and_kept() {
    let mut chat = start_chat_with_message();
    let (job, mebibyte) = (chat.stream(""), "x".repeat(1 << 20));
    (0..8).for_each(|index| chat.receive(Incoming::Bytes(delta("m", index, &mebibyte).into())));
    assert_eq!(chat.state().error, None);
    chat.receive(Incoming::Bytes(delta("m", 8, "!").into()));
    assert_eq!(list_requests(&chat).last().unwrap(), "POST /message/suspend");
    assert!(chat.cancelled.contains(&job));

    let mut reloaded = chat.reload();
    reloaded.respond_with_body(200, &channel("IDLE"));
    reloaded.stream_and_close(done());
    for state in [chat.state(), reloaded.state()] {
        let reply = state.messages.last().unwrap();
        assert_eq!((reply.status, reply.text().len()), (MessageStatus::Interrupted, (8 << 20) + 1));
        assert_eq!(state.error, Some(ChatError::ReplyTooLarge));
    }
}

#[test]
fn endless_parts_are_stopped_and_the_chat_continues() {
    let mut chat = Harness::new(Config::ai_sdk("/chat"), Host::default());
    chat.send_message("hi");
    chat.emit_events(vec![Event::StepStart; 50_000]);
    assert_eq!(chat.state().error, None);
    chat.emit_events([Event::text("t", "Last")]);
    assert_eq!(chat.state().error, Some(ChatError::ReplyTooLarge));
    chat.send_message("next");
    assert_eq!(chat.format_transcript(), "> hi | Last (interrupted) | > next (sending)");
}
