//! Edits whole messages for the engine: their delivery status, rating and attachments.

use super::Transcript;
use crate::model::{FilePart, Message, MessageStatus, Rating, Role, Segment, Shared};

impl Transcript {
    /// Sets the delivery status of the last message, and returns the message.
    pub fn set_last_status(&mut self, status: MessageStatus, may_have_arrived: bool) -> Option<Shared<Message>> {
        let message = self.conversation.messages.last_mut()?;
        message.make_mut().status = status;
        message.make_mut().may_have_arrived = may_have_arrived;
        Some(message.clone())
    }

    /// Replaces the last message with `message` if they have the same id. Returns whether they do.
    pub fn replace_last_message(&mut self, message: &Shared<Message>) -> bool {
        let last = self.conversation.messages.last_mut().filter(|last| last.id == message.id);
        last.map(|last| *last = message.clone()).is_some()
    }

    pub fn pop_message(&mut self) -> Option<Shared<Message>> {
        self.remove_message(self.conversation.messages.len().checked_sub(1)?)
    }

    pub fn remove_message(&mut self, index: usize) -> Option<Shared<Message>> {
        let messages = self.conversation.messages.clone();
        let removed = messages.get(index)?.clone();
        self.conversation.messages.truncate(index);
        messages.iter_from(index + 1).for_each(|message| self.conversation.messages.push(message.clone()));
        (self.before_replay, self.user_message_index) = (None, None);
        self.target_last_reply();
        Some(removed)
    }

    /// Returns the rated message.
    pub fn rate_message(&mut self, id: &str, rating: Rating) -> Option<Shared<Message>> {
        let message = self.conversation.messages.get_mut(self.conversation.find_message(id)?)?;
        message.make_mut().rating = Some(rating);
        Some(message.clone())
    }

    /// Removes `file` from the user message `message_id`.
    pub fn remove_file(&mut self, message_id: &str, file: &Shared<FilePart>) {
        let messages = &mut self.conversation.messages;
        let index = messages.iter().rposition(|message| message.role == Role::User && message.id == message_id);
        let Some(message) = index.and_then(|index| messages.get_mut(index)).map(Shared::make_mut) else { return };
        let is_kept = |segment: &&Segment| !matches!(segment, Segment::File(other) if other == file);
        message.segments = message.segments.iter().filter(is_kept).cloned().collect();
        // Servers reject an empty message.
        if message.segments.is_empty() {
            message.segments.push(Segment::text(format!("[{}]", file.name.as_ref().unwrap_or(&file.media_type))));
        }
        self.retire_request_id();
    }
}
