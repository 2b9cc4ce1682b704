//! Matches replayed user messages with stored ones. A message may have been posted although the events before it could
//! not be read, and a replay then delivers those events late.

use super::{Positions, Transcript, Transition};
use crate::model::{AbortCause, FilePart, IString, Message, MessageStatus, Role, Segment};

impl Transcript {
    pub(super) fn replay_user_message(&mut self, id: IString, text: String, files: Vec<FilePart>) {
        let Some(position) = self.find_user_message(&id) else {
            if self.conversation.messages.last().is_some_and(|last| last.status == MessageStatus::Streaming) {
                self.settle(MessageStatus::Complete, AbortCause::Interrupted);
            }
            // The server has started another turn, so it waits for no decision.
            self.edit_decisions().acknowledge_all();
            let files = files.into_iter().map(|file| Segment::File(file.into()));
            let message = Message::new(Role::User, files.chain([Segment::text(text)]));
            return self.push_message(Message { id, ..message }.into());
        };
        let messages = &mut self.conversation.messages;
        if messages.get(position).is_some_and(|message| message.status != MessageStatus::Complete)
            && let Some(message) = messages.get_mut(position)
        {
            message.make_mut().status = MessageStatus::Complete;
            // It was marked as failed and another message followed, so its reply is missing.
            if messages.get(position + 1).is_some_and(|next| next.role == Role::User) {
                self.insert_reply(position + 1);
                self.user_message_index = None;
            }
        }
        self.reply_state.target_reply_at(&self.conversation.messages, position + 1);
    }

    fn find_user_message(&mut self, id: &str) -> Option<usize> {
        let build_index = || {
            let mut positions = Positions::default();
            let messages = self.conversation.messages.iter().enumerate();
            for (index, message) in messages.filter(|(_, message)| message.role == Role::User) {
                positions.add(message.id.clone(), index);
            }
            positions
        };
        self.user_message_index.get_or_insert_with(build_index).latest(id)
    }

    /// Called when a replay reaches the user message `id`. If that message precedes the last reply, the segments
    /// received so far belong to the previous reply: moves them there. Returns `None` if nothing was moved.
    pub fn move_segments_to_previous_reply(&mut self, id: &IString) -> Option<()> {
        let messages = &mut self.conversation.messages;
        let index =
            messages.len().checked_sub(2).filter(|index| messages.get(*index).is_some_and(|it| it.id == *id))?;
        let late = messages.last().filter(|reply| reply.segments.iter().all(is_finished))?.clone();
        let earlier = messages.get_mut(index.checked_sub(1)?).filter(|it| it.role == Role::Assistant)?.make_mut();
        for segment in late.segments.iter() {
            if segment.as_call().is_none_or(|call| earlier.calls().all(|other| other.id != call.id)) {
                earlier.segments.push(segment.clone());
            }
        }
        self.edit_reply().truncate(0);
        Some(())
    }

    /// Applies `transition` to the call `wire_id` of an earlier reply, if its outcome is unknown and the current reply has
    /// no such call. A stateful server replays a result that the client missed before it posted the next message.
    pub fn transition_earlier_call(&mut self, wire_id: &IString, transition: Transition) -> Option<()> {
        if self.view().call(wire_id).is_some() {
            return None;
        }
        let is_match =
            |segment: &Segment| segment.as_call().is_some_and(|it| it.may_have_run && it.wire_id() == wire_id);
        let messages = &mut self.conversation.messages;
        let message_index = messages.iter().rposition(|message| message.segments.iter().any(is_match))?;
        let segments = &mut messages.get_mut(message_index)?.make_mut().segments;
        let segment_index = segments.iter().rposition(is_match)?;
        let Segment::ToolCall(call) = segments.get_mut(segment_index)? else { return None };
        transition.apply(call.make_mut());
        Some(())
    }

    /// Adds an empty reply between two user messages.
    fn insert_reply(&mut self, position: usize) {
        let reply = Message { id: self.generate_id(), ..Message::new(Role::Assistant, []) };
        let mut messages: Vec<_> = self.conversation.messages.iter().cloned().collect();
        messages.insert(position, reply.into());
        self.conversation.messages = messages.into_iter().collect();
    }
}

fn is_finished(segment: &Segment) -> bool {
    match segment {
        Segment::Text(part) | Segment::Reasoning(part) => !part.is_streaming,
        Segment::ToolCall(call) => !call.status.is_open(),
        _ => true,
    }
}
