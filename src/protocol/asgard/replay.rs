//! Distinguishes the repeated events of a resumed stream from new ones. A server may ignore the cursor, leave out the user's messages or
//! our ids for them, and use an id again in every reply.

use super::calls::{self, Call};
use crate::{
    model::{Conversation, IString, Message, MessageStatus, Paged, Role, Segment, Shared},
    protocol::ReplyView,
    transcript::{Positions, all_calls},
};

#[derive(Default)]
pub struct Replay {
    /// The messages before the last one, until a frame has shown which reply the stream is replaying.
    earlier: Option<Earlier>,
    /// The position after the last of the user's messages that the stream has replayed.
    replayed_count: usize,
}

/// The texts and calls of some messages, which are indexed when first asked about.
#[derive(Default)]
struct Earlier {
    unread: Paged<Shared<Message>>,
    segments: Vec<Segment>,
    by_id: Positions,
}

impl Earlier {
    fn holds(&mut self, id: &str, is_it: &dyn Fn(&Segment) -> bool) -> bool {
        for message in std::mem::take(&mut self.unread).iter() {
            for segment in message.segments.iter() {
                if let Segment::Text(part) | Segment::Reasoning(part) = segment {
                    self.add(part.id.clone(), segment.clone());
                }
            }
            for call in all_calls(message) {
                let key = calls::key(&call.process_id, call.call_seq, &call.tool_use_id);
                self.add(key.unwrap_or_default(), Segment::ToolCall(call.clone()));
            }
        }
        self.by_id.all(id).iter().any(|at| is_it(&self.segments[*at]))
    }

    fn add(&mut self, id: IString, segment: Segment) {
        self.by_id.add(id, self.segments.len());
        self.segments.push(segment);
    }
}

impl Replay {
    pub fn of(conversation: &Conversation) -> Self {
        let mut unread = conversation.messages.clone();
        unread.truncate(unread.len().saturating_sub(1));
        Self { earlier: Some(Earlier { unread, ..Earlier::default() }), replayed_count: 0 }
    }

    /// From here on, frames are about the reply that the transcript is aimed at.
    pub fn arrive(&mut self) {
        self.earlier = None;
    }

    /// Whether an earlier reply holds the text `id`, which says `whole` if that is known.
    pub fn repeats_text(&mut self, id: &str, whole: Option<&str>) -> bool {
        let is_it = |segment: &Segment| match segment {
            Segment::Text(part) | Segment::Reasoning(part) => {
                whole.is_none_or(|whole| whole.starts_with(&*part.content.read()))
            }
            _ => false,
        };
        self.earlier.as_mut().is_some_and(|earlier| earlier.holds(id, &is_it))
    }

    /// Whether an earlier reply holds `call` with an unknown outcome.
    pub fn has_unknown_outcome(&mut self, call: &Call) -> bool {
        let is_match =
            |segment: &Segment| segment.as_call().is_some_and(|known| known.may_have_run && call.repeats(known));
        self.earlier.as_mut().is_some_and(|earlier| earlier.holds(call.key(), &is_match))
    }

    pub fn repeats_call(&mut self, call: &Call) -> bool {
        let is_it = |segment: &Segment| segment.as_call().is_some_and(|known| call.repeats(known));
        self.earlier.as_mut().is_some_and(|earlier| earlier.holds(call.key(), &is_it))
    }

    /// Our id for a message that the server names only by its own: the next one in order, or the one that is waiting
    /// for its reply, if it has the same words.
    pub fn recognise(&mut self, text: &str, view: ReplyView<'_>) -> Option<IString> {
        let messages = view.messages();
        let is_sent = |message: &Shared<Message>| message.role == Role::User && message.status != MessageStatus::Failed;
        let mut remaining = (self.replayed_count..messages.len()).filter(|at| messages.get(*at).is_some_and(is_sent));
        let is_waiting = messages.last().is_some_and(|last| last.status != MessageStatus::Complete);
        let candidates = [remaining.next(), remaining.next_back().filter(|_| is_waiting)];
        let found = candidates.into_iter().flatten().find(|at| messages.get(*at).is_some_and(|it| it.text() == text));
        // One that is not found is added at the end.
        self.replayed_count = found.unwrap_or(messages.len()) + 1;
        Some(messages.get(found?)?.id.clone())
    }
}
