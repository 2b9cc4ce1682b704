//! Joins a stored conversation that loaded late with the one that the chat has run in memory meanwhile.

use crate::model::{Conversation, Message, MessageStatus, Role, Shared};

pub fn has_user_message(conversation: &Conversation) -> bool {
    conversation.messages.iter().any(|message| message.role == Role::User)
}

/// Whether no request or approval is pending, so replacing `conversation` interrupts nothing.
pub fn is_idle(conversation: &Conversation) -> bool {
    let last_status = conversation.messages.last().map(|message| message.status);
    !matches!(last_status, Some(MessageStatus::Sending | MessageStatus::Streaming))
}

/// Appends to `stored` the messages of `current` that it lacks. With `is_on_server` those are only the failed ones,
/// since the server replays the others from the stored cursor.
pub fn merge(mut stored: Conversation, current: &Conversation, is_on_server: bool) -> Conversation {
    // Both may begin with the host's `history`, under different ids.
    let is_same =
        |(left, right): &(&Shared<Message>, &Shared<Message>)| (left.role, left.text()) == (right.role, right.text());
    let common_count = stored.messages.iter().zip(&current.messages).take_while(is_same).count();
    let is_missing = |message: &&Shared<Message>| !is_on_server || message.status == MessageStatus::Failed;
    for message in current.messages.iter().skip(common_count).filter(is_missing) {
        if !is_idle(&stored)
            && let Some(last) = stored.messages.last_mut()
        {
            let last = last.make_mut();
            last.status = if last.role == Role::User { MessageStatus::Failed } else { MessageStatus::Interrupted };
        }
        stored.response_start = current.response_start;
        stored.messages.push(message.clone());
    }
    stored.queue.extend_from_slice(&current.queue);
    stored.branches.extend_from_slice(&current.branches);
    stored
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_conversation(messages: impl IntoIterator<Item = Message>) -> Conversation {
        Conversation { messages: messages.into_iter().map(Shared::new).collect(), ..Conversation::default() }
    }

    fn list_texts(conversation: &Conversation) -> Vec<String> {
        conversation.messages.iter().map(|message| message.text()).collect()
    }

    #[test]
    fn new_messages_follow_the_stored_ones_and_the_shared_history_appears_once() {
        let partial = Message { status: MessageStatus::Streaming, ..Message::assistant("Half") };
        let stored = build_conversation([Message::assistant("Welcome"), Message::user("plum"), partial]);
        let current = build_conversation([Message::assistant("Welcome"), Message::user("fig")]);
        let merged = merge(stored, &current, false);
        assert_eq!(list_texts(&merged), ["Welcome", "plum", "Half", "fig"]);
        assert_eq!(merged.messages.get(2).unwrap().status, MessageStatus::Interrupted);
    }

    #[test]
    fn only_failed_messages_are_appended_when_the_server_has_the_conversation() {
        let failed = Message { status: MessageStatus::Failed, ..Message::user("pear") };
        let current = build_conversation([Message::user("plum"), Message::user("fig"), failed]);
        assert_eq!(list_texts(&merge(build_conversation([Message::user("plum")]), &current, true)), ["plum", "pear"]);
    }
}
