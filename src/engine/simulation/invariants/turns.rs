//! No message is lost or starts two runs, and every reply ends as its script does.

use super::calls::get_shown_outcome;
use crate::{
    engine::{
        ChatState,
        simulation::{
            script::find_turns,
            server::Outcome,
            view::{ShownTurn, find_turn, format_transcript, get_call_id, get_turn},
            world::World,
        },
    },
    model::{Message, MessageStatus, Segment, ToolCall},
};

/// Why a turn is not fully checked. All other invariants still apply to it.
///
/// A fully checked turn ends with a complete reply that equals its script, and executes no job twice in a generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exemption {
    /// A reset, `forget()` or a crash removed it.
    Deleted,
    Stopped,
    /// After a fault, the user sent another message instead of retrying.
    Superseded,
    /// The run was aborted on a stateful server, where Retry sends the message again and the reply is split in two.
    Resent,
    /// The server executed a call that the network never delivered, and so executed its job again.
    UndeliveredCall,
}

impl World {
    /// Runs while the chat is idle. A fault that reconnecting can repair must not need the user.
    pub(super) fn check_message_statuses(&self, state: &ChatState) {
        let mut turn_index = None;
        for message in state.messages.iter() {
            turn_index = get_turn(message).or(turn_index);
            // The greeting belongs to no turn.
            let Some(turn) = turn_index.map(|index| &self.log.turns[index]) else { continue };
            let is_justified = match message.status {
                MessageStatus::Complete => true,
                MessageStatus::Sending | MessageStatus::Streaming => false,
                MessageStatus::Stopped => turn.is_stopped || turn.may_be_deleted,
                MessageStatus::Failed | MessageStatus::Interrupted => {
                    turn.may_fail || turn.is_stopped || turn.may_be_deleted
                }
            };
            let status = message.status;
            assert!(is_justified, "unjustified status: {status:?} in{}", format_transcript(&state.messages));
        }
    }

    /// `action` says what the client does with `text`.
    pub(super) fn check_path(&self, text: &str, action: &str) {
        for index in find_turns(text) {
            let is_active = self.log.turns[index].state_when_left.is_none();
            assert!(is_active, "wrong branch: message-{index} of an inactive branch is {action}");
        }
    }

    /// Runs at the end of a schedule, on the turns of the open conversation. A turn in an inactive branch is checked as
    /// the user last saw it.
    pub fn check_turns(&self) -> Vec<Option<Exemption>> {
        let state = self.engine.state();
        let is_own = |index: &usize| self.log.turns[*index].account_index == self.account_index;
        let get_state = |index: usize| self.log.turns[index].state_when_left.as_ref().unwrap_or(&state);
        (0..self.log.turns.len()).filter(is_own).map(|index| self.check_turn(index, get_state(index))).collect()
    }

    fn check_turn(&self, index: usize, state: &ChatState) -> Option<Exemption> {
        let (turn, transcript) = (&self.log.turns[index], format_transcript(&state.messages));
        let start_count = self.agent.start_counts[index];
        let max_start_count = 1 + turn.retry_count + self.agent.generations[index];
        assert!(start_count <= max_start_count, "duplicate run: message-{index} started {start_count} runs");
        let copy_count = state.messages.iter().filter(|message| get_turn(message) == Some(index)).count();
        let is_resendable =
            self.server().is_stateful() && (turn.has_server_error || turn.is_stopped || turn.may_be_deleted);
        let max_copy_count = if is_resendable { 1 + turn.retry_count } else { 1 };
        assert!(copy_count <= max_copy_count, "duplicate message: message-{index} in{transcript}");

        let Some(ShownTurn { message, reply }) = find_turn(state, index) else {
            assert!(turn.may_be_deleted, "lost message: message-{index} is not in{transcript}");
            return Some(Exemption::Deleted);
        };
        let is_complete = reply.is_some_and(|reply| reply.status == MessageStatus::Complete);
        // A stateful server ends a run that was stopped or deleted with the same event as a complete one.
        let is_stateful = self.server().is_stateful();
        let exemption = if is_stateful && turn.may_be_deleted {
            Exemption::Deleted
        } else if turn.is_stopped && (is_stateful || !is_complete) {
            Exemption::Stopped
        } else if copy_count > 1 {
            Exemption::Resent
        } else if let Some(reply) = reply.filter(|_| is_complete) {
            return self.check_reply(index, reply, &transcript);
        } else {
            assert!(turn.is_superseded, "incomplete reply: message-{index} in{transcript}");
            Exemption::Superseded
        };
        let is_marked = reply.is_some() || message.status == MessageStatus::Failed;
        assert!(is_marked || turn.is_stopped || turn.may_be_deleted, "lost reply: message-{index} in{transcript}");
        Some(exemption)
    }

    fn check_reply(&self, index: usize, reply: &Message, transcript: &str) -> Option<Exemption> {
        let may_fail = self.log.turns[index].may_fail;
        // `check_shown_calls` has shown that each status is true. Only a fault may leave a call without a result, and the
        // model issues it again if it did not run.
        let format_call = |job: &str, outcome| match outcome {
            Outcome::NotRun if may_fail => String::new(),
            Outcome::NotRun | Outcome::Unknown if !may_fail => format!("[{job} {outcome:?}]"),
            _ => format!("[{job}]"),
        };
        let mut expected = String::new();
        for step in &self.agent.scripts[index] {
            expected.extend(step.deltas.iter().cloned());
            expected.extend(step.calls.iter().map(|call| format_call(&call.job, Outcome::Completed)));
        }

        // A call that was interrupted may lack its input.
        let get_job = |call: &ToolCall| &self.agent.calls[&get_call_id(call)].job;
        // A replay may omit when a call started, so adjacent calls may be in any order.
        let is_shown = |segment: &&Segment| match segment {
            Segment::Text(part) => !part.content.is_empty(),
            segment => segment.as_call().is_some(),
        };
        let mut segments: Vec<_> = reply.segments.iter().filter(is_shown).collect();
        for calls in segments.chunk_by_mut(|left, right| left.as_call().and(right.as_call()).is_some()) {
            calls.sort_by_key(|call| call.as_call().map(|call| get_job(call)));
        }
        let format_segment = |segment: &Segment| match segment {
            Segment::ToolCall(call) => format_call(get_job(call), get_shown_outcome(call).unwrap()),
            Segment::Text(part) => part.content.to_string(),
            _ => unreachable!("other segments are filtered out"),
        };
        let actual: String = segments.into_iter().map(format_segment).collect();
        assert!(actual == expected, "wrong reply: expected {expected} for message-{index} in{transcript}");

        let mut calls = self.agent.calls.iter().filter(|(_, call)| call.turn == index);
        calls.any(|(id, _)| self.is_executed_again(id)).then_some(Exemption::UndeliveredCall)
    }
}
