//! Moves the end of the conversation into a branch, and back.

use super::Transcript;
use crate::model::{Branch, BranchPosition, InputRequest, Message, Paged, Shared};

impl Transcript {
    /// Replaces the messages from `index` on with `message`, as the newest version of the first of them.
    pub fn fork(&mut self, index: usize, mut message: Message) {
        let Some(position) = self.archive_from(index) else { return };
        message.branch = Some(BranchPosition { index: position.count, count: position.count + 1, ..position });
        self.push_message(message.into());
    }

    /// Replaces the last reply with an empty version of it. A reply with no content is reused instead.
    pub fn fork_reply(&mut self) {
        match self.reply_state.index().filter(|_| !self.view().is_blank()).map(|index| index.message_index) {
            Some(index) => self.fork(index, Message::default()),
            None => self.rewind_reply(0),
        }
    }

    /// Activates version `version_index` of the message `message_id`. Returns whether the conversation has changed.
    pub fn select_branch(&mut self, message_id: &str, version_index: usize) -> bool {
        let Some((index, branch_index)) = self.conversation.find_branch(message_id, version_index) else {
            return false;
        };
        let branch = self.conversation.branches.remove(branch_index);
        let position = self.archive_from(index).map(|position| BranchPosition { index: version_index, ..position });
        let conversation = &mut self.conversation;
        branch.messages.iter().for_each(|message| conversation.messages.push(message.clone()));
        if let Some(first) = conversation.messages.get_mut(index) {
            first.make_mut().branch = position;
        }
        conversation.input_requests.extend(branch.input_requests.iter().cloned());
        conversation.note = branch.note.clone();
        conversation.response_start = branch.response_start;
        conversation.error = branch.error.clone();
        // A stateful server may have run another branch since.
        self.edit_decisions().mark_uncertain();
        self.edit_inputs().mark_cancelled_uncertain();
        self.retire_request_id();
        self.target_last_reply();
        true
    }

    /// Moves the messages from `index` on into a new branch, and returns its position.
    fn archive_from(&mut self, index: usize) -> Option<BranchPosition> {
        let position = match self.conversation.messages.get(index)?.branch.clone() {
            Some(position) => position,
            None => BranchPosition { fork_id: self.generate_id(), index: 0, count: 1 },
        };
        self.edit_decisions().withdraw_held_approvals();
        let id = self.generate_id();
        let conversation = &mut self.conversation;
        let mut messages: Paged<_> = conversation.messages.iter_from(index).cloned().collect();
        messages.get_mut(0)?.make_mut().branch = Some(position.clone());
        let is_archived = |request: &mut Shared<InputRequest>| messages.iter().any(|it| it.id == request.reply_id);
        let input_requests = conversation.input_requests.extract_if(.., is_archived).collect();
        let (note, response_start, error) =
            (conversation.note.clone(), conversation.response_start.take(), conversation.error.take());
        conversation.branches.push(Branch { id, messages, note, response_start, error, input_requests }.into());
        conversation.messages.truncate(index);
        self.user_message_index = None;
        Some(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Conversation;

    fn format_path(transcript: &Transcript) -> String {
        let format_message = |message: &Shared<Message>| match &message.branch {
            Some(position) => format!("{}({}/{})", message.text(), position.index + 1, position.count),
            None => message.text(),
        };
        transcript.conversation().messages.iter().map(format_message).collect::<Vec<_>>().join(" ")
    }

    fn select(transcript: &mut Transcript, index: usize, version_index: usize) -> bool {
        let id = transcript.conversation().messages.get(index).unwrap().id.clone();
        transcript.select_branch(&id, version_index)
    }

    #[test]
    fn nested_forks_keep_their_own_selection() {
        let mut transcript = Transcript::new(Conversation::default(), "id".into());
        transcript.push_message(Message::user("a").into());
        transcript.push_message(Message::assistant("b").into());
        transcript.fork(1, Message::assistant("c"));
        transcript.fork(0, Message::user("d"));
        assert_eq!(format_path(&transcript), "d(2/2)");
        assert!(select(&mut transcript, 0, 0));
        assert_eq!(format_path(&transcript), "a(1/2) c(2/2)");
        assert!(select(&mut transcript, 1, 0));
        transcript.fork(0, Message::user("e"));
        assert!(select(&mut transcript, 0, 1));
        assert_eq!(format_path(&transcript), "d(2/3)");
        assert!(select(&mut transcript, 0, 0));
        assert_eq!(format_path(&transcript), "a(1/3) b(1/2)");
        assert!(!select(&mut transcript, 0, 0) && !select(&mut transcript, 0, 3));
    }

    #[test]
    fn position_without_branches_is_dropped_on_load() {
        let mut transcript = Transcript::new(Conversation::default(), "id".into());
        transcript.push_message(Message::user("a").into());
        transcript.fork(0, Message::user("b"));
        transcript.load(Conversation { branches: Vec::new(), ..transcript.snapshot() });
        assert_eq!(format_path(&transcript), "b");
    }
}
