//! Editing, regenerating and switching between versions.

use serde_json::json;

use super::custom::{create_config, get_last_command};
use crate::{
    engine::{ChatEvent, Command, Host, Incoming, Outgoing, harness::Harness},
    model::{CallOutcome, ChatError, Event, FilePart, IString, Json, NoteTarget, Rating, Segment, Usage},
};

fn stream_reply(chat: &mut Harness, text: &str) {
    let note = Event::Note { target: NoteTarget::Conversation, fields: json!({ "after": text }).into() };
    chat.emit_events([Event::text("t", text), note, Event::Finish]);
}

/// `> one | [pay:completed] 1 | > two | 2`
fn start_chat() -> Harness {
    let mut chat = Harness::new(create_config(), Host::default());
    chat.send_message("one");
    chat.emit_events([Event::call("c", "pay", json!({})), Event::result("c", CallOutcome::Completed, json!("paid"))]);
    stream_reply(&mut chat, "1");
    chat.send_message("two");
    stream_reply(&mut chat, "2");
    chat
}

fn get_id(chat: &Harness, index: usize) -> IString {
    chat.state().messages.get(index).unwrap().id.clone()
}

fn edit_message(chat: &mut Harness, index: usize, text: &str) {
    let message = Outgoing { text: text.into(), ..Outgoing::default() };
    chat.command(Command::EditMessage { id: get_id(chat, index), message });
}

fn select_version(chat: &mut Harness, index: usize, version: usize) {
    chat.command(Command::SelectBranch { message_id: get_id(chat, index), index: version });
}

#[test]
fn edit_keeps_the_old_path_with_its_calls_and_protocol_state_across_a_reload() {
    let mut chat = start_chat();
    edit_message(&mut chat, 0, "uno");
    assert_eq!(get_last_command(&chat).messages.iter().map(|it| it.text()).collect::<Vec<_>>(), ["uno"]);
    stream_reply(&mut chat, "I");

    let mut chat = chat.reload();
    assert_eq!(chat.format_transcript(), "> uno | I");
    select_version(&mut chat, 0, 0);
    assert_eq!(chat.format_transcript(), "> one | [pay:completed] 1 | > two | 2");
    assert_eq!(chat.engine.conversation().note, Some(json!({"after": "2"}).into()));
    assert!(chat.sent_requests.is_empty());
}

#[test]
fn regenerate_forks_only_once_the_server_accepts_and_leaves_the_rating_behind() {
    let mut chat = start_chat();
    chat.command(Command::Rated { message: get_id(&chat, 3), rating: Rating::Bad, comment: "".into() });
    chat.command(Command::Regenerate);
    chat.receive(Incoming::Unsent(ChatError::Offline));
    assert!(chat.engine.conversation().branches.is_empty());
    chat.command(Command::Retry);
    stream_reply(&mut chat, "II");
    let describe_reply = |chat: &Harness| {
        let reply = chat.state().messages.last().unwrap().clone();
        (reply.text(), reply.rating, reply.branch.as_ref().map(|it| (it.index, it.count)))
    };
    assert_eq!(describe_reply(&chat), ("II".into(), None, Some((1, 2))));
    select_version(&mut chat, 3, 0);
    assert_eq!(describe_reply(&chat), ("2".into(), Some(Rating::Bad), Some((0, 2))));
}

#[test]
fn failed_message_is_edited_without_its_file_and_keeps_its_error_in_its_branch() {
    let mut chat = start_chat();
    let (files, payload) = (vec![FilePart::default()], Some(Json::of("context")));
    chat.command(Command::Send(Outgoing { text: "read".into(), files, payload: payload.clone() }));
    let error = ChatError::Http { status: 413, message: None };
    chat.receive(Incoming::Unsent(error.clone()));
    edit_message(&mut chat, 4, "read");
    let command = get_last_command(&chat);
    assert!(command.messages.iter().flat_map(|it| it.segments.iter()).all(|it| !matches!(it, Segment::File(_))));
    assert_eq!((&command.payload, chat.state().error), (&payload, None));
    stream_reply(&mut chat, "3");
    select_version(&mut chat, 4, 0);
    assert_eq!((chat.state().error, chat.state().can_retry), (Some(error), true));
}

#[test]
fn edit_is_ignored_if_empty_or_of_a_reply_or_during_a_run() {
    let mut chat = start_chat();
    edit_message(&mut chat, 0, " ");
    edit_message(&mut chat, 1, "forged");
    chat.send_message("three");
    edit_message(&mut chat, 0, "uno");
    assert_eq!((chat.sent_requests.len(), chat.engine.conversation().branches.len()), (3, 0));
}

#[test]
fn usage_adds_up_over_a_reply_and_reaches_the_host() {
    let mut chat = Harness::new(create_config(), Host::default());
    chat.send_message("hi");
    let report =
        |tokens| Event::Usage(Usage { output_tokens: Some(tokens), context_used: Some(tokens), ..Usage::default() });
    chat.emit_events([Event::text("t", "Hello"), report(5), report(7), Event::Finish]);
    let usage = chat.state().messages.last().unwrap().usage.clone().unwrap();
    assert_eq!((usage.output_tokens, usage.context_used), (Some(12), Some(7)));
    assert!(chat.host_events.contains(&ChatEvent::Usage { message_id: get_id(&chat, 1), usage }));
}
