//! Tracks which approval responses the server has acknowledged.

use super::{
    CallKey, RejectionCause,
    reply::{ReplyIndex, all_calls, call_at_mut},
};
use crate::model::{Conversation, Decision, MessageStatus, Role, Shared, ToolCall, ToolId, Verdict};

impl Conversation {
    /// The calls whose decision the server is waiting for.
    pub(crate) fn list_unacknowledged_calls(&self) -> Vec<Shared<ToolCall>> {
        list_unsettled_calls(self).filter(|call| call.is_owed()).cloned().collect()
    }

    /// Whether a request has failed before its run used the approvals that it carried.
    pub(crate) fn has_held_approvals(&self) -> bool {
        self.list_unacknowledged_calls().iter().any(|call| call.has_unacknowledged_approval())
    }
}

fn list_unsettled_calls(conversation: &Conversation) -> impl Iterator<Item = &Shared<ToolCall>> {
    let replies = find_unsettled_replies(conversation).into_iter().filter_map(|index| conversation.messages.get(index));
    replies.flat_map(|reply| all_calls(reply))
}

/// The indexes of the last reply and of the incomplete replies just before it. A complete response acknowledges every
/// earlier decision, so no other reply has one that is unacknowledged.
fn find_unsettled_replies(conversation: &Conversation) -> Vec<usize> {
    let mut indexes = Vec::new();
    for (message, index) in conversation.messages.iter().rev().zip((0..conversation.messages.len()).rev()) {
        if message.role == Role::Assistant {
            if message.status == MessageStatus::Complete && !indexes.is_empty() {
                break;
            }
            indexes.push(index);
        }
    }
    indexes.reverse();
    indexes
}

fn is_withdrawn(call: &ToolCall) -> bool {
    call.decision.as_ref().is_some_and(|decision| decision.verdict == Verdict::Withdrawn)
}

/// Whether requests omit the decision on `call` on the assumption that the server does not wait for it.
fn is_omitted(call: &ToolCall) -> bool {
    call.decision.as_ref().is_some_and(|decision| decision.is_uncertain && !decision.is_owed)
}

fn acknowledge_decision(decision: &mut Decision) {
    (decision.is_owed, decision.is_uncertain) = (false, false);
}

/// Edits the decisions on calls, and the standing approvals.
pub struct DecisionEditor<'a> {
    conversation: &'a mut Conversation,
}

impl<'a> DecisionEditor<'a> {
    pub(super) fn new(conversation: &'a mut Conversation) -> Self {
        Self { conversation }
    }

    pub fn acknowledge_all(&mut self) {
        self.edit(&|call| call.is_owed() || is_omitted(call), acknowledge_decision);
    }

    /// Acknowledges the decisions on those of `calls` that have had no new approval request since.
    pub fn acknowledge(&mut self, calls: &[Shared<ToolCall>]) {
        let was_sent = |call: &ToolCall| call.is_owed() && calls.iter().any(|sent| sent.decision == call.decision);
        self.edit(&|call| was_sent(call) || is_omitted(call), acknowledge_decision);
    }

    /// Keeps an approval that was held for a retry from going out with another message.
    pub fn withdraw_held_approvals(&mut self) {
        let is_held = |call: &ToolCall| call.has_unacknowledged_approval() && !call.status.is_open();
        self.edit(&is_held, |decision| decision.verdict = Verdict::Withdrawn);
    }

    /// Withdraws every unacknowledged decision.
    pub fn withdraw_all(&mut self) {
        self.edit(&ToolCall::is_owed, |decision| decision.verdict = Verdict::Withdrawn);
    }

    /// The server may have discarded the approval requests whose withdrawal or rejection it has not acknowledged. While
    /// the reply is open a rejection is exempt, because its approval request is repeated instead.
    pub(super) fn mark_uncertain(&mut self) {
        let is_reply_open = self.conversation.is_reply_open();
        let is_selected = |call: &ToolCall| {
            call.is_owed() && (is_withdrawn(call) || !is_reply_open && !call.has_unacknowledged_approval())
        };
        self.edit(&is_selected, |decision| decision.is_uncertain = true);
    }

    /// After an interrupted approval or an uncertain decision, the server may or may not still wait for the response,
    /// and a stateful one rejects every request that assumes the wrong case. Called when a request is rejected for
    /// `cause`, this switches to the other case. All such decisions switch together, so that both cases recur.
    pub fn reject(&mut self, cause: RejectionCause) {
        if cause == RejectionCause::Unrelated {
            return;
        }
        if list_unsettled_calls(self.conversation).any(|call| is_omitted(call)) {
            return self.edit(&is_omitted, |decision| decision.is_owed = true);
        }
        if cause == RejectionCause::Invalid {
            self.mark_uncertain();
        }
        let is_uncertain = |call: &ToolCall| {
            is_withdrawn(call) && call.may_have_run || call.decision.as_ref().is_some_and(|it| it.is_uncertain)
        };
        self.edit(&|call| call.is_owed() && is_uncertain(call), |decision| {
            (decision.is_owed, decision.is_uncertain) = (false, true)
        });
    }

    pub fn approve_always(&mut self, scope: ToolId) {
        self.conversation.always_approved.push(scope);
    }

    /// Removes every "Always approve" that covers `call`.
    pub fn revoke_always_approved(&mut self, call: &ToolCall) {
        self.conversation.always_approved.retain(|scope| !scope.covers(call));
    }

    fn edit(&mut self, is_selected: &dyn Fn(&ToolCall) -> bool, edit: fn(&mut Decision)) {
        for index in find_unsettled_replies(self.conversation) {
            let messages = &mut self.conversation.messages;
            let calls = messages.get(index).into_iter().flat_map(|reply| all_calls(reply));
            let keys: Vec<_> = calls.filter(|call| is_selected(call)).map(|call| CallKey::of(call)).collect();
            if keys.is_empty() {
                continue;
            }
            let Some(reply) = messages.get_mut(index).map(Shared::make_mut) else { continue };
            let paths = ReplyIndex::of(0, reply).by_key;
            for path in keys.iter().filter_map(|key| paths.get(key)) {
                call_at_mut(reply, path).and_then(|call| call.decision.as_mut()).into_iter().for_each(edit);
            }
        }
    }
}
