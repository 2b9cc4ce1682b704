//! What the user and the network did. Every exemption from an invariant is derived from this log, never from a flag
//! or a constant of the engine.

use std::collections::{HashMap, HashSet};

use super::server::Signal;
use crate::{
    engine::ChatState,
    model::{Timestamp, ToolCallStatus},
};

#[derive(Default)]
pub struct Log {
    /// The turns that the user has sent, in order.
    pub turns: Vec<TurnLog>,
    /// The paths that the user has left, as they were shown then, by the id of their first message.
    pub left_paths: HashMap<String, String>,
    /// The forms that the user has answered, by the id of their call, or by their own if they have none.
    pub answered_forms: HashSet<String>,
    /// By call id.
    pub calls: HashMap<String, CallLog>,
    /// What the network has delivered to the client, less what a crash has lost.
    pub delivered: HashSet<Signal>,
    /// The value of `delivered` at the last save.
    pub saved: HashSet<Signal>,
    /// When the client last received bytes of a stream, sent a prompt, loaded or was given a command.
    pub last_progress_at: Timestamp,
    /// A connection has ended early in a way that the client can observe.
    pub has_broken_connection: bool,
}

#[derive(Default)]
pub struct TurnLog {
    pub account_index: usize,
    /// A request with this message has left the client.
    pub is_posted: bool,
    pub retry_count: usize,
    /// A fault occurred that reconnecting cannot repair, so the client may show an error and need a Retry.
    pub may_fail: bool,
    pub failed_read_count: usize,
    /// The page unloaded before it had saved that the server accepted a request.
    pub is_unconfirmed: bool,
    pub has_server_error: bool,
    pub has_answered_server_form: bool,
    pub is_stopped: bool,
    /// It was in the queue when the user clicked Stop, and the user has not sent the queue since.
    pub is_paused: bool,
    /// After `may_fail` was set, the user sent another message instead of retrying.
    pub is_superseded: bool,
    /// The user reset the conversation, or a crash occurred before the message was saved.
    pub may_be_deleted: bool,
    /// The host called `forget()`.
    pub is_forgotten: bool,
    /// Set while the turn is in an inactive branch.
    pub state_when_left: Option<ChatState>,
}

#[derive(Clone, Default)]
pub struct CallLog {
    /// The user has selected a branch with this call, so the server may have run another branch since it was issued.
    pub is_reselected: bool,
    /// The latest request with its approval response got an error event while `is_reselected` was set.
    pub may_be_discarded: bool,
    /// Whether the user's latest choice was an approval. If `None`, the account's always-approved tools decide.
    pub is_approved: Option<bool>,
    pub was_rejected: bool,
    /// Since the approval was last posted, the user has given it again or the run has failed without consuming it.
    pub is_approval_postable: bool,
    /// How many posted approvals the client has not seen rejected with a status that precedes execution.
    pub posted_approval_count: usize,
    /// How many approvals were rejected in that way since the last save.
    pub unsaved_rejection_count: usize,
    /// The latest final status that the host was notified of.
    pub reported_status: Option<ToolCallStatus>,
}

impl Log {
    pub fn get_call(&self, id: &str) -> CallLog {
        self.calls.get(id).cloned().unwrap_or_default()
    }

    pub fn get_call_mut(&mut self, id: &str) -> &mut CallLog {
        self.calls.entry(id.to_owned()).or_default()
    }

    pub fn is_delivered(&self, signal: fn(String) -> Signal, id: &str) -> bool {
        self.delivered.contains(&signal(id.to_owned()))
    }

    pub fn record_save(&mut self) {
        self.saved.clone_from(&self.delivered);
        self.calls.values_mut().for_each(|call| call.unsaved_rejection_count = 0);
    }

    pub fn record_crash(&mut self) {
        self.delivered.clone_from(&self.saved);
        for call in self.calls.values_mut() {
            call.posted_approval_count += std::mem::take(&mut call.unsaved_rejection_count);
            call.reported_status = None;
        }
    }
}
