//! Replies are not append-only: a step may be retried, and a truncated response may be replayed.

use std::cmp::Reverse;

use super::{CallKey, Transcript, Transition};
use crate::model::{Message, Paged, Segment, Shared};

/// The number of messages, the extent of the last one, and how many of its calls are still open.
pub type Progress = (usize, (usize, usize), Reverse<usize>);

impl Transcript {
    pub(super) fn restart_response(&mut self) {
        self.target_last_reply();
        self.before_replay = self.reply().map(|_| self.visible_messages().clone());
        let response_start = self.view().response_start();
        self.edit_reply().truncate(response_start);
    }

    /// Keeps the first `segment_count` segments of the last reply, whose rest is being generated again.
    pub fn rewind_reply(&mut self, segment_count: usize) {
        self.conversation.input_requests = self.conversation.preview_rewind(segment_count).input_requests;
        self.edit_reply().truncate(segment_count);
        if let Some(reply) = self.edit_reply().message_mut() {
            (reply.rating, reply.is_cut_short) = (None, false);
        }
    }

    /// Reopens the reply and the calls with a held approval, so that the approvals are sent again.
    pub fn reopen_held_approvals(&mut self) {
        let calls = self.conversation.list_unacknowledged_calls();
        let segment_count = self.view().count_finished_segments();
        self.edit_reply().truncate(segment_count);
        self.edit_reply().open();
        calls.iter().for_each(|call| self.edit_reply().transition(&CallKey::of(call), Transition::ResendApproval));
    }

    /// Removes the latest response. Returns whether that was the whole reply.
    pub fn discard_response(&mut self) -> bool {
        self.commit_replay();
        self.take_changed_calls();
        self.target_last_reply();
        let response_start = self.conversation.response_start.take().unwrap_or(0);
        if response_start == 0 {
            self.pop_message();
        } else {
            self.edit_reply().truncate(response_start);
        }
        response_start == 0
    }

    /// Ends a replay early. If it is still behind the messages that are shown, those are restored.
    pub fn abort_replay(&mut self) {
        self.conversation = self.snapshot();
        self.before_replay = None;
        self.target_last_reply();
    }

    /// Keeps a replay that has finished, even if it is shorter than the messages before it.
    pub fn commit_replay(&mut self) {
        self.before_replay = None;
    }

    /// The progress of the visible conversation. Replayed events do not increase it.
    pub fn progress(&self) -> Progress {
        let last = self.visible_messages().last();
        let open = last.map_or(0, |reply| reply.calls().filter(|call| call.status.is_open()).count());
        (self.visible_messages().len(), last.map(|reply| measure_extent(reply)).unwrap_or_default(), Reverse(open))
    }

    /// The messages to render and to save. A replay that is still behind them leaves them identical.
    pub(super) fn visible_messages(&self) -> &Paged<Shared<Message>> {
        let is_ahead = |before: &&Paged<Shared<Message>>| {
            self.reply()
                .zip(before.last())
                .is_some_and(|(reply, before)| measure_extent(reply) < measure_extent(before))
        };
        self.before_replay.as_ref().filter(is_ahead).unwrap_or(&self.conversation.messages)
    }
}

fn measure_extent(reply: &Message) -> (usize, usize) {
    let within_last = match reply.segments.last() {
        Some(Segment::Text(part) | Segment::Reasoning(part)) => part.content.len(),
        Some(Segment::ToolCall(call)) => {
            let stages =
                [call.input.is_some(), call.deferred.is_some() || !call.status.is_open(), !call.status.is_open()];
            stages.into_iter().map(usize::from).sum()
        }
        _ => 0,
    };
    (reply.segments.len(), within_last)
}
