//! Logs what each fault permits the client to do.

use super::{
    log::TurnLog,
    server::Outcome,
    view::{find_turn, get_last_turn},
    world::World,
};
use crate::{model::MessageStatus, protocol::Request};

/// A client must survive this many failed attempts to reconnect in one turn. After more it may show an error.
const MAX_SURVIVED_READ_FAILURES: usize = 2;

impl World {
    /// Updates the turns of this user that are posted or about to be, and whose reply is not shown as complete.
    pub fn update_active_turns(&mut self, update: impl Fn(&mut TurnLog)) {
        let state = self.engine.state();
        for (index, turn) in self.log.turns.iter_mut().enumerate() {
            let reply = find_turn(&state, index).and_then(|turn| turn.reply);
            // A complete reply stays on screen until its regeneration begins.
            let is_complete = self.agent.generations[index] == 0
                && reply.is_some_and(|reply| reply.status == MessageStatus::Complete);
            let has_started = turn.is_posted || get_last_turn(&state) == Some(index);
            if turn.account_index == self.account_index && has_started && !is_complete && turn.state_when_left.is_none()
            {
                update(turn);
            }
        }
    }

    pub fn record_disconnect(&mut self, request: &Request) {
        if !self.server().is_resumable() {
            self.record_unrecoverable_fault();
        } else if request.method == "GET" {
            self.record_failed_read();
        }
    }

    pub fn record_failed_read(&mut self) {
        self.account_mut().may_be_out_of_sync = true;
        self.update_active_turns(|turn| {
            turn.failed_read_count += 1;
            turn.may_fail |= turn.is_unconfirmed || turn.failed_read_count > MAX_SURVIVED_READ_FAILURES;
        });
    }

    /// The client has received a status which proves that `request` did not reach the agent.
    pub fn record_rejected_approvals(&mut self, request: &Request) {
        let calls = self.server().parse_prompt(request).into_iter().flat_map(|prompt| prompt.calls);
        for call in calls.filter(|call| call.outcome == Outcome::Approved) {
            let call = self.log.get_call_mut(&call.id);
            call.posted_approval_count -= 1;
            call.unsaved_rejection_count += 1;
        }
    }

    /// The page has unloaded without having saved that the server accepted its request.
    pub fn record_unconfirmed_request(&mut self) {
        // A stream route may serve an earlier run, which the client cannot recognize unless it has read all of it.
        let is_unread = |turn: &TurnLog| turn.account_index == self.account_index && (turn.is_stopped || turn.may_fail);
        let is_ambiguous = !self.server().is_stateful() && self.log.turns.iter().any(is_unread);
        self.update_active_turns(|turn| {
            turn.is_unconfirmed = true;
            turn.may_fail |= is_ambiguous;
        });
    }

    /// Reconnecting cannot repair this fault, so the active turns may need a Retry.
    pub fn record_unrecoverable_fault(&mut self) {
        self.update_active_turns(|turn| turn.may_fail = true);
    }
}
