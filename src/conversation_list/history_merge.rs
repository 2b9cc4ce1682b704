//! Reconciles a stored conversation with the messages that its source has.

use crate::model::{Conversation, Message, MessageStatus, Role, Shared};

/// Returns `stored` with the `source` messages in place of those that differ, or `None` if it has them all already.
///
/// Matching messages are kept, because they have what the source lacks, such as ratings and branches. So are messages
/// after the source's last one, which it may not have saved yet.
pub fn merge_history(stored: &Conversation, source: &[Shared<Message>]) -> Option<Conversation> {
    let first_role = source.first()?.role;
    // A source need not keep the host's instructions.
    let is_omitted = |message: &&Shared<Message>| message.role == Role::System && first_role != Role::System;
    let offset = stored.messages.iter().take_while(is_omitted).count();
    let common_count =
        stored.messages.iter_from(offset).zip(source).take_while(|(stored, source)| includes(stored, source)).count();
    // Selecting a branch sends no request, so the source still ends with the path that was posted last.
    let is_inactive_branch = stored.branches.iter().any(|branch| {
        branch.messages.len() >= source.len() - common_count
            && branch.messages.iter().rev().zip(source.iter().rev()).all(|(stored, source)| includes(stored, source))
    });
    if common_count == source.len() || is_inactive_branch {
        return None;
    }
    let mut merged = Conversation {
        input_requests: Vec::new(),
        cursor: None,
        is_at_oversized: false,
        response_start: None,
        is_request_unanswered: false,
        error: None,
        ..stored.clone()
    };
    if let Some(unsent) = stored.messages.iter_from(offset + common_count).next_back().filter(is_unsent) {
        merged.draft = [&*unsent.text(), &stored.draft].join("\n\n").trim().to_owned().into();
    }
    merged.messages.truncate(offset + common_count);
    source[common_count..].iter().for_each(|message| merged.messages.push(message.clone()));
    // The engine resumes the deferred calls of an open reply, and aborts its other open calls.
    if let Some(reply) = merged.messages.last_mut().filter(|reply| reply.calls().any(|call| call.status.is_open())) {
        reply.make_mut().status = MessageStatus::Streaming;
    }
    Some(merged)
}

/// Like [`merge_history`], for a conversation whose request has not left. Its unsent messages move to the queue, so that
/// they follow the `source` messages.
pub fn merge_before_send(mut current: Conversation, source: &[Shared<Message>]) -> Option<Conversation> {
    let unsent: Vec<_> = current.messages.iter().rev().take_while(is_unsent).cloned().collect();
    // The source has an unacknowledged message if its request did arrive.
    for message in unsent.iter().take_while(|unsent| source.iter().all(|message| message.id != unsent.id)) {
        current.messages.truncate(current.messages.len() - 1);
        let message = Message { status: MessageStatus::Sending, branch: None, ..Message::clone(message) };
        current.queue.insert(0, message.into());
    }
    merge_history(&current, source)
}

fn is_unsent(message: &&Shared<Message>) -> bool {
    matches!(message.status, MessageStatus::Sending | MessageStatus::Failed)
}

/// Whether `stored` equals `source`, or continues it after a tool call.
fn includes(stored: &Message, source: &Message) -> bool {
    let mut stored_calls = stored.calls();
    let has_calls = source.calls().all(|call| {
        stored_calls.next().is_some_and(|own| own.name == call.name && (call.status.is_open() || !own.status.is_open()))
    });
    let (stored_text, source_text) = (stored.text(), source.text());
    let remainder = stored_text.trim().strip_prefix(source_text.trim());
    stored.role == source.role
        && has_calls
        && remainder.is_some_and(|remainder| remainder.is_empty() || source.calls().next().is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Branch, Json, Rating, Segment, ToolCall, ToolCallStatus};

    /// Alternates between the user and the assistant.
    fn build_messages(texts: &str) -> Vec<Shared<Message>> {
        let constructors = [Message::user, Message::assistant].into_iter().cycle();
        texts.split_whitespace().zip(constructors).map(|(text, construct)| construct(text).into()).collect()
    }

    fn build_conversation(messages: Vec<Shared<Message>>) -> Conversation {
        Conversation { messages: messages.into_iter().collect(), ..Conversation::default() }
    }

    fn format_merge(stored: &Conversation, source: &str) -> Option<String> {
        let merged = merge_history(stored, &build_messages(source))?;
        Some(merged.messages.iter().map(|message| message.text()).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn source_replaces_what_differs_and_keeps_what_it_has_not_saved() {
        let stored = build_conversation(build_messages("q1 a1 q2 a2"));
        let cases = [
            ("", None),
            ("q1 a1 q2", None),
            ("q1 a1 q2 a2", None),
            ("q1 a1 q2 a2 q3 a3", Some("q1 a1 q2 a2 q3 a3")),
            ("q1 a1 edited", Some("q1 a1 edited")),
            ("q1 a", Some("q1 a")),
        ];
        for (source, expected) in cases {
            assert_eq!(format_merge(&stored, source).as_deref(), expected, "{source}");
        }
    }

    #[test]
    fn ratings_instructions_and_an_unsent_message_survive() {
        let instructions = Message { role: Role::System, ..Message::user("rules") };
        let reply = Message { rating: Some(Rating::Good), ..Message::assistant("a1") };
        let unsent = Message { status: MessageStatus::Failed, ..Message::user("unsent") };
        let stored = build_conversation([instructions, Message::user("q1"), reply, unsent].map(Shared::new).into());
        let merged = merge_history(&stored, &build_messages("q1 a1 q2 a2")).unwrap();
        assert_eq!(format_merge(&stored, "q1 a1 q2 a2").unwrap(), "rules q1 a1 q2 a2");
        assert_eq!((merged.messages.get(2).unwrap().rating, &*merged.draft), (Some(Rating::Good), "unsent"));
    }

    #[test]
    fn unsent_messages_are_queued_behind_the_sources_newer_ones() {
        let mut messages = build_messages("q1 a1");
        for (id, status) in [("failed", MessageStatus::Failed), ("sending", MessageStatus::Sending)] {
            messages.push(Message { id: id.into(), status, ..Message::user(id) }.into());
        }
        let current = build_conversation(messages);
        assert_eq!(merge_before_send(current.clone(), &build_messages("q1 a1")), None);
        let merged = merge_before_send(current, &build_messages("q1 a1 q2 a2")).unwrap();
        let queue: Vec<_> = merged.queue.iter().map(|message| message.text()).collect();
        assert_eq!((merged.messages.len(), &*queue.join(" "), &*merged.draft), (4, "failed sending", ""));
    }

    #[test]
    fn selected_branch_stays_while_the_source_has_the_other_one() {
        let branch = Branch { messages: build_messages("edited a3").into_iter().collect(), ..Branch::default() };
        let stored =
            Conversation { branches: vec![branch.into()], ..build_conversation(build_messages("q1 a1 q2 a2")) };
        assert_eq!(format_merge(&stored, "q1 a1 edited a3"), None);
        assert_eq!(format_merge(&stored, "q1 a1 edited a3 q4 a4").unwrap(), "q1 a1 edited a3 q4 a4");
    }

    #[test]
    fn finished_call_is_never_reopened_and_an_open_one_can_finish() {
        let build_turn = |status| {
            let call = ToolCall { status, ..ToolCall::new("1", "pay", Json::default()) };
            vec![Message::user("q1").into(), Message::new(Role::Assistant, [Segment::from(call)]).into()]
        };
        let (open, finished) = (build_turn(ToolCallStatus::AwaitingApproval), build_turn(ToolCallStatus::Completed));
        assert_eq!(merge_history(&build_conversation(finished.clone()), &open), None);
        assert!(merge_history(&build_conversation(open.clone()), &finished).is_some());
        let merged = merge_history(&Conversation::default(), &open).unwrap();
        assert_eq!(merged.messages.last().unwrap().status, MessageStatus::Streaming);
    }
}
