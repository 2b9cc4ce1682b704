//! The user's messages that are not in the transcript: the draft and the queue.
//!
//! The queue starts with the *unacknowledged* messages, if there are any. They have the status `Failed`, and wait there
//! while a resync shows whether the server has them.

use crate::{
    model::{Conversation, FilePart, IArray, IString, Json, Message, MessageStatus, Shared},
    transcript::Transcript,
};

#[derive(Default)]
pub struct Outbox {
    draft: IString,
    draft_files: Vec<Shared<FilePart>>,
    draft_revision: u64,
    form_draft: Option<Json>,
    queue: Vec<Shared<Message>>,
    /// Queued messages may depend on the reply before them, so stopping that reply pauses them.
    paused_ids: Vec<IString>,
    /// Messages that are not stored, because this tab cannot write yet or the conversation is being reset.
    held: Vec<Shared<Message>>,
}

impl Outbox {
    /// Moves the draft and the queue out of `stored`. This tab's draft outranks the stored one, and a read-only tab
    /// shows no other. `unsaved` is a message that was neither stored nor posted, whose text becomes the draft.
    pub fn load(&mut self, stored: &mut Conversation, unsaved: Option<&Message>, is_read_only: bool) {
        let (mut draft, mut files) = (std::mem::take(&mut stored.draft), std::mem::take(&mut stored.draft_files));
        if let Some(message) = unsaved.filter(|_| self.draft.is_empty()) {
            draft = message.text().into();
        } else if !self.draft.is_empty() || is_read_only {
            draft = self.draft.clone();
        }
        if !self.draft_files.is_empty() || is_read_only {
            files = self.draft_files.clone();
        }
        self.draft_revision += u64::from(draft != self.draft || files != self.draft_files);
        (self.draft, self.draft_files) = (draft, files);
        self.form_draft = stored.form_draft.take();
        self.queue = std::mem::take(&mut stored.queue);
        self.paused_ids = std::mem::take(&mut stored.paused_message_ids);
    }

    /// Keeps `stored` as well if the user has typed before it was loaded. A draft that the host has set replaces it.
    pub fn prepend_stored_draft(&mut self, stored: &str) {
        if self.draft_revision == 0 && !stored.is_empty() && !self.draft.is_empty() && self.draft != stored {
            self.set_draft([stored, &self.draft].join("\n").into(), false);
        }
    }

    /// The inverse of [`load`](Self::load).
    pub fn add_to(&self, conversation: Conversation) -> Conversation {
        let has_open_form = conversation.input_requests.iter().any(|request| request.response.is_none());
        Conversation {
            form_draft: self.form_draft.clone().filter(|_| has_open_form),
            draft: self.draft.clone(),
            draft_files: self.draft_files.clone(),
            queue: self.queue.clone(),
            paused_message_ids: self.paused_ids.clone(),
            ..conversation
        }
    }

    pub fn draft(&self) -> &IString {
        &self.draft
    }

    pub fn draft_files(&self) -> &[Shared<FilePart>] {
        &self.draft_files
    }

    pub fn draft_revision(&self) -> u64 {
        self.draft_revision
    }

    pub fn set_draft(&mut self, text: IString, is_typed: bool) {
        self.draft = text;
        self.draft_revision += u64::from(!is_typed);
    }

    pub fn set_draft_files(&mut self, files: Vec<Shared<FilePart>>) {
        self.draft_files = files;
    }

    pub fn set_form_draft(&mut self, draft: Option<Json>) {
        self.form_draft = draft;
    }

    /// The queued and the held messages.
    pub fn list_messages(&self) -> IArray<Shared<Message>> {
        self.queue.iter().chain(&self.held).cloned().collect()
    }

    pub fn push(&mut self, message: Shared<Message>, may_write: bool) {
        if may_write { &mut self.queue } else { &mut self.held }.push(message);
    }

    pub fn push_front(&mut self, message: Shared<Message>) {
        self.queue.insert(0, message);
    }

    /// Whether any queued message is not paused.
    pub fn has_next(&self) -> bool {
        self.find_next().is_some()
    }

    pub fn pop_next(&mut self) -> Option<Shared<Message>> {
        self.find_next().map(|index| self.queue.remove(index))
    }

    pub fn remove_queued(&mut self, id: &str) -> Option<Shared<Message>> {
        self.queue.iter().position(|message| message.id == id).map(|index| self.queue.remove(index))
    }

    /// The queue of a read-only tab belongs to another tab, so only a held message can be withdrawn there.
    pub fn withdraw(&mut self, id: &str, is_read_only: bool) {
        self.held.retain(|message| message.id != id);
        self.queue.retain(|message| is_read_only || message.id != id);
    }

    pub fn pause(&mut self) {
        self.paused_ids = self.queue.iter().map(|message| message.id.clone()).collect();
    }

    pub fn unpause(&mut self) {
        self.paused_ids.clear();
    }

    /// While the chat `is_idle`, only an error keeps an unpaused message in the queue.
    pub fn is_paused(&self, is_idle: bool) -> bool {
        self.queue.iter().any(|message| is_idle || self.paused_ids.contains(&message.id))
    }

    /// Holds the queue while the server resets the conversation that it belongs to.
    pub fn hold_queue(&mut self) {
        self.held = std::mem::take(&mut self.queue);
    }

    /// Puts the held messages back at the front of the queue.
    pub fn release_held(&mut self) {
        self.queue.splice(..0, std::mem::take(&mut self.held));
    }

    pub fn take_held(&mut self) -> Vec<Shared<Message>> {
        std::mem::take(&mut self.held)
    }

    pub fn take_queue(&mut self) -> Vec<Shared<Message>> {
        std::mem::take(&mut self.queue)
    }

    pub fn extend_queue(&mut self, messages: Vec<Shared<Message>>) {
        self.queue.extend(messages);
    }

    /// Keeps only the text of the draft and the held messages.
    pub fn clear(&mut self) {
        (self.queue, self.paused_ids, self.draft_files, self.form_draft) = Default::default();
    }

    /// Moves the unacknowledged messages at the end of `transcript` into the queue, because replayed events precede them.
    pub fn requeue_unacknowledged(&mut self, transcript: &mut Transcript) {
        while matches!(transcript.conversation().last_status(), Some(MessageStatus::Sending | MessageStatus::Failed))
            && let Some(mut message) = transcript.pop_message()
        {
            message.make_mut().status = MessageStatus::Failed;
            self.push_front(message);
        }
        transcript.target_last_reply();
    }

    pub fn has_unacknowledged(&self) -> bool {
        self.queue.first().is_some_and(|message| message.status == MessageStatus::Failed)
    }

    /// Moves the unacknowledged messages back into `transcript`, up to the message `retried_id`. Returns whether that
    /// was among them: it is then the next to be sent.
    pub fn restore_unacknowledged(&mut self, transcript: &mut Transcript, retried_id: Option<&IString>) -> bool {
        while self.has_unacknowledged() {
            if retried_id == Some(&self.queue[0].id) {
                self.queue[0].make_mut().status = MessageStatus::Sending;
                return true;
            }
            transcript.push_message(self.queue.remove(0));
        }
        false
    }

    fn find_next(&self) -> Option<usize> {
        self.queue.iter().position(|message| !self.paused_ids.contains(&message.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_message(id: &'static str, status: MessageStatus) -> Shared<Message> {
        Message { id: id.into(), status, ..Message::user(id) }.into()
    }

    fn drain_ids(outbox: &mut Outbox) -> Vec<IString> {
        std::iter::from_fn(|| outbox.pop_next()).map(|message| message.id.clone()).collect()
    }

    #[test]
    fn later_message_overtakes_paused_ones() {
        let mut outbox = Outbox::default();
        outbox.push(create_message("a", MessageStatus::Sending), true);
        outbox.pause();
        outbox.push(create_message("b", MessageStatus::Sending), true);
        assert_eq!((drain_ids(&mut outbox), outbox.is_paused(false)), (vec!["b".into()], true));
        outbox.unpause();
        assert_eq!(drain_ids(&mut outbox), ["a"]);
    }

    #[test]
    fn held_messages_are_listed_but_not_stored() {
        let mut outbox = Outbox::default();
        outbox.push(create_message("a", MessageStatus::Sending), false);
        assert_eq!((outbox.list_messages().len(), outbox.add_to(Conversation::default()).queue.len()), (1, 0));
    }

    #[test]
    fn local_draft_outranks_stored_draft() {
        let unsaved = Message::user("unsaved");
        let cases = [
            ("", None, false, "stored"),
            ("typed", None, false, "typed"),
            ("", None, true, ""),
            ("", Some(&unsaved), false, "unsaved"),
            ("typed", Some(&unsaved), false, "typed"),
        ];
        for (typed, unsaved, is_read_only, expected) in cases {
            let mut outbox = Outbox::default();
            outbox.set_draft(typed.into(), true);
            outbox.load(&mut Conversation { draft: "stored".into(), ..Conversation::default() }, unsaved, is_read_only);
            assert_eq!((outbox.draft().as_str(), outbox.draft_revision()), (expected, u64::from(typed != expected)));
        }
    }

    #[test]
    fn only_the_retried_message_stays_queued_after_a_resync() {
        let (mut outbox, mut transcript) = (Outbox::default(), Transcript::new(Conversation::default(), "id".into()));
        transcript.push_message(create_message("a", MessageStatus::Failed));
        transcript.push_message(create_message("b", MessageStatus::Sending));
        outbox.requeue_unacknowledged(&mut transcript);
        assert!(outbox.has_unacknowledged() && transcript.conversation().last_message().is_none());
        assert!(outbox.restore_unacknowledged(&mut transcript, Some(&"b".into())));
        assert_eq!(transcript.conversation().last_status(), Some(MessageStatus::Failed));
        assert_eq!(drain_ids(&mut outbox), ["b"]);
    }
}
