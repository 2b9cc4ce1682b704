//! Edits the reply that events apply to, and keeps its index current.

mod calls;
mod texts;

use super::{ReplyView, ids::IdGenerator, reply::ReplyIndex};
use crate::model::{
    Conversation, IString, Json, Message, MessageStatus, Paged, Role, Segment, Shared, Timestamp, ToolCall, Usage,
};

/// What the transcript keeps about that reply beside its message.
#[derive(Default)]
pub(super) struct ReplyState {
    target: Target,
    /// The timestamp for changes. `None` in a replay.
    now: Option<Timestamp>,
    /// The calls whose status changed, or whose arguments arrived, since they were last taken.
    changed: Vec<Shared<ToolCall>>,
}

#[derive(Default)]
enum Target {
    /// The first event adds it.
    #[default]
    NewReply,
    Reply(Box<ReplyIndex>),
    /// Events are dropped: a replay has reached a reply that is missing between two stored user messages.
    Discard,
}

impl ReplyState {
    pub fn index(&self) -> Option<&ReplyIndex> {
        if let Target::Reply(index) = &self.target { Some(index) } else { None }
    }

    pub fn awaits_new_reply(&self) -> bool {
        matches!(self.target, Target::NewReply)
    }

    /// Targets the reply at `index` in `messages`, or a new one if they end before it.
    pub fn target_reply_at(&mut self, messages: &Paged<Shared<Message>>, index: usize) {
        self.target = match messages.get(index) {
            Some(reply) if reply.role == Role::Assistant => Target::Reply(ReplyIndex::of(index, reply).into()),
            Some(_) => Target::Discard,
            None => Target::NewReply,
        };
    }

    pub fn target_last_reply(&mut self, messages: &Paged<Shared<Message>>) {
        let ends_with_reply = messages.last().is_some_and(|last| last.role == Role::Assistant);
        self.target_reply_at(messages, messages.len() - usize::from(ends_with_reply));
    }

    pub fn set_time(&mut self, now: Option<Timestamp>) {
        self.now = now;
    }

    pub fn take_changed_calls(&mut self) -> Vec<Shared<ToolCall>> {
        std::mem::take(&mut self.changed)
    }
}

/// Adds the reply when it first gets content.
pub struct ReplyEditor<'a> {
    conversation: &'a mut Conversation,
    state: &'a mut ReplyState,
    ids: &'a mut IdGenerator,
}

impl<'a> ReplyEditor<'a> {
    pub(super) fn new(conversation: &'a mut Conversation, state: &'a mut ReplyState, ids: &'a mut IdGenerator) -> Self {
        Self { conversation, state, ids }
    }

    /// Marks the reply as being written, adding it if there is none.
    pub fn open(&mut self) {
        if let Some(reply) = self.message_mut() {
            reply.status = MessageStatus::Streaming;
        }
    }

    pub(super) fn mark_truncated(&mut self) {
        if let Some(reply) = self.message_mut() {
            reply.is_cut_short = true;
        }
    }

    /// A report outside a run adds no reply.
    pub(super) fn add_usage(&mut self, report: &Usage) {
        if self.view().reply().is_some()
            && let Some(reply) = self.message_mut()
        {
            reply.usage = Some(reply.usage.take().unwrap_or_default().merge(report).into());
        }
    }

    pub(super) fn push_segment(&mut self, segment: Segment) {
        if let Some(reply) = self.message_mut() {
            reply.segments.push(segment);
        }
    }

    pub(super) fn store_opaque(&mut self, id: Option<IString>, value: Json) {
        let Some((reply, index)) = self.reply_mut() else { return };
        let earlier = id.as_ref().and_then(|id| index.opaques.latest(id));
        if let Some(segment) = earlier.and_then(|index| reply.segments.get_mut(index)) {
            *segment = Segment::Opaque(value);
        } else {
            if let Some(id) = id {
                index.opaques.add(id, reply.segments.len());
            }
            reply.segments.push(Segment::Opaque(value));
        }
    }

    pub(super) fn reset_step(&mut self) {
        let step =
            self.view().reply().and_then(|reply| reply.segments.iter().rposition(|segment| *segment == Segment::Step));
        self.truncate(step.map_or(0, |index| index + 1));
    }

    /// Keeps the first `len` segments of the last reply.
    pub fn truncate(&mut self, len: usize) {
        if self.view().reply().is_some()
            && let Some(reply) = self.message_mut()
        {
            reply.segments.truncate(len);
            self.state.target_last_reply(&self.conversation.messages);
        }
    }

    /// The reply to edit, which is added if there is none yet.
    pub(super) fn message_mut(&mut self) -> Option<&mut Message> {
        Some(self.reply_mut()?.0)
    }

    fn reply_mut(&mut self) -> Option<(&mut Message, &mut ReplyIndex)> {
        let messages = &mut self.conversation.messages;
        if self.state.awaits_new_reply() {
            messages.push(
                Message { id: self.ids.generate(), status: MessageStatus::Streaming, ..Message::default() }.into(),
            );
            self.state.target_last_reply(messages);
        }
        let Target::Reply(index) = &mut self.state.target else { return None };
        Some((messages.get_mut(index.message_index)?.make_mut(), index))
    }

    fn view(&self) -> ReplyView<'_> {
        ReplyView::new(self.conversation, self.state.index())
    }
}
