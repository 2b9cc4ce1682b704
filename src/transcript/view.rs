//! Reads the reply that events apply to. It is all that a decoder sees of the conversation.

use super::{
    CallKey,
    reply::{ReplyIndex, call_at, is_held},
};
use crate::model::{Conversation, Json, Message, Paged, Segment, Shared, TextKind, TextPart, ToolCall, ToolCallStatus};

/// A read-only view of the reply that is being written. Wire ids match only within that reply.
#[derive(Clone, Copy)]
pub struct ReplyView<'a> {
    conversation: &'a Conversation,
    index: Option<&'a ReplyIndex>,
}

#[cfg_attr(not(feature = "ag-ui"), allow(dead_code, reason = "each protocol uses its own part of this"))]
impl<'a> ReplyView<'a> {
    pub(super) fn new(conversation: &'a Conversation, index: Option<&'a ReplyIndex>) -> Self {
        Self { conversation, index }
    }

    /// Every message of the active branch, to match a replay or a snapshot against.
    pub fn messages(self) -> &'a Paged<Shared<Message>> {
        &self.conversation.messages
    }

    /// The protocol's own note on the conversation.
    pub fn conversation_note(self) -> &'a Option<Json> {
        &self.conversation.note
    }

    /// The index of the first segment of the current response.
    pub fn response_start(self) -> usize {
        self.conversation.response_start.unwrap_or(0)
    }

    /// The reply, once an event has started it.
    pub fn reply(self) -> Option<&'a Shared<Message>> {
        self.conversation.messages.get(self.index?.message_index)
    }

    /// The latest call of the reply with this wire id.
    pub fn call(self, id: &str) -> Option<&'a Shared<ToolCall>> {
        call_at(self.reply()?, self.index?.by_wire_id.get(id)?)
    }

    pub fn call_by_key(self, key: &CallKey) -> Option<&'a Shared<ToolCall>> {
        call_at(self.reply()?, self.index?.by_key.get(key)?)
    }

    /// The index of the segment that is, or contains, `call`.
    pub fn segment_index(self, call: &ToolCall) -> Option<usize> {
        self.index?.by_key.get(&CallKey::of(call))?.first().copied()
    }

    /// The reply's open calls, those of subagents too, in the order in which they are shown.
    pub fn open_calls(self) -> impl Iterator<Item = &'a Shared<ToolCall>> {
        let paths = self.index.into_iter().flat_map(|index| &index.open);
        paths.filter_map(move |path| call_at(self.reply()?, path))
    }

    /// The open calls that match `is_match`.
    pub fn list_open_calls(self, is_match: &dyn Fn(&ToolCall) -> bool) -> Vec<Shared<ToolCall>> {
        self.open_calls().filter(|call| is_match(call)).cloned().collect()
    }

    /// Whether the reply waits for an approval, a client tool or an input.
    pub fn has_deferred(self) -> bool {
        self.open_calls().any(|call| call.deferred.is_some()) || self.conversation.unanswered_inputs().next().is_some()
    }

    /// Those of the open calls that are deferred, or have been decided on.
    pub fn held_calls(self) -> impl Iterator<Item = &'a Shared<ToolCall>> {
        let has_any = self.index.is_some_and(|index| index.has_held_call);
        self.open_calls().take_while(move |_| has_any).filter(|call| is_held(call))
    }

    /// The latest text of the reply with this wire id.
    pub fn text(self, kind: TextKind, id: &str) -> Option<&'a TextPart> {
        self.text_at(*self.index?.texts(kind, id).last()?)
    }

    /// The joined content of the earlier texts with that id.
    pub fn earlier_text(self, kind: TextKind, id: &str) -> String {
        let positions = self.index.and_then(|index| index.texts(kind, id).split_last());
        let mut text = String::new();
        for part in
            positions.map_or(&[][..], |(_, earlier)| earlier).iter().filter_map(|position| self.text_at(*position))
        {
            text += &part.content.read();
        }
        text
    }

    /// The number of the reply's segments, or of its calls with those of subagents if that is greater.
    pub fn count_parts(self) -> usize {
        self.reply().map_or(0, |reply| reply.segments.len()).max(self.index.map_or(0, |index| index.by_key.len()))
    }

    /// Whether the reply to the last message has nothing in it yet.
    pub fn is_blank(self) -> bool {
        self.reply().is_none_or(|reply| reply.segments.is_empty())
    }

    /// How many segments of the last reply a retry keeps: those of earlier responses, and every step with a call that
    /// ran, may have run or was rejected. Dropping such a call would make the model call it again.
    pub fn count_finished_segments(self) -> usize {
        let Some(reply) = self.reply() else { return 0 };
        let is_streaming_input = |call: &ToolCall| call.status.is_open() && call.input.is_none();
        let is_finished = |call: &Shared<ToolCall>| {
            call.may_have_run || call.status != ToolCallStatus::Aborted && !is_streaming_input(call)
        };
        let last_call = reply.segments.iter().rposition(|segment| segment.as_call().is_some_and(is_finished));
        let step_end = last_call.map_or(0, |index| {
            let is_by_product =
                |segment: &&Segment| matches!(segment, Segment::File(_) | Segment::Source(_) | Segment::Opaque(_));
            index + 1 + reply.segments.iter().skip(index + 1).take_while(is_by_product).count()
        });
        self.conversation.response_start.map_or(reply.segments.len(), |start| start.max(step_end))
    }

    /// Whether the latest response has no text or call of its own yet.
    pub fn is_response_empty(self) -> bool {
        let start = self.response_start();
        self.reply()
            .is_none_or(|reply| reply.segments.iter().skip(start).all(|segment| identify_content(segment).is_none()))
    }

    /// Whether the latest response only repeats the end of the response before it.
    pub fn is_response_duplicate(self) -> bool {
        let Some(reply) = self.reply() else { return false };
        let start = self.response_start();
        let latest: Vec<_> = reply.segments.iter().skip(start).filter_map(identify_content).collect();
        let ends_with_latest = |segments: &mut dyn Iterator<Item = &'a Segment>| {
            segments.filter_map(identify_content).collect::<Vec<_>>().ends_with(&latest)
        };
        if start > 0 {
            // A repeated call updates its existing segment, so only the texts appear twice.
            return ends_with_latest(&mut reply.segments.iter().take(start).filter(|it| it.as_call().is_none()));
        }
        !latest.is_empty()
            && self.conversation.list_previous_replies().any(|reply| ends_with_latest(&mut reply.segments.iter()))
    }

    /// Whether the reply stops in the middle of a text or of a call, and no approval request explains it.
    pub fn ends_mid_segment(self) -> bool {
        let is_incomplete = match self.reply().and_then(|reply| reply.segments.last()) {
            Some(Segment::Text(part) | Segment::Reasoning(part)) => part.is_streaming,
            Some(Segment::ToolCall(call)) => call.status.is_open(),
            _ => false,
        };
        is_incomplete && self.held_calls().next().is_none()
    }

    fn text_at(self, position: usize) -> Option<&'a TextPart> {
        match self.reply()?.segments.get(position)? {
            Segment::Text(part) | Segment::Reasoning(part) => Some(part),
            _ => None,
        }
    }
}

/// The content of a text or the wire id of a call. `None` for every other segment.
fn identify_content(segment: &Segment) -> Option<String> {
    match segment {
        Segment::Text(part) | Segment::Reasoning(part) if !part.content.is_blank() => Some(part.content.to_string()),
        Segment::ToolCall(call) => Some(call.wire_id().to_string()),
        _ => None,
    }
}
