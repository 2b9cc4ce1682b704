//! Resynchronizes with a stateful server before the next POST. A POST advances `Conversation::cursor` past unread
//! events, and an unread approval request makes the server reject every new message.

use crate::model::IString;

pub struct ServerSync {
    /// Without it, the state is always `InSync`.
    has_server_history: bool,
    state: SyncState,
    pending_send: Option<PendingSend>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum SyncState {
    InSync,
    /// The client did not wait for the end of the last run, which a replay may still deliver.
    AfterForcedStop,
    /// The stream stopped at a frame over the size limit, which resuming would fetch again.
    AtOversizedFrame,
    /// The server may have events that the client has not read.
    Behind {
        is_at_oversized_frame: bool,
    },
}

/// What is to be sent after the current resync.
#[derive(Clone, Debug, PartialEq)]
pub enum PendingSend {
    /// The next queued message, which gets its own attempt even if the resync fails.
    Next,
    /// The message with this id, if the resync shows that the server lacks it.
    Retry(IString),
}

/// What to do about the next queued message.
#[derive(Debug, PartialEq)]
pub enum SendStep {
    /// Clear the error, if there is one, and send it.
    Send {
        clears_error: bool,
    },
    Resync,
    /// An error waits for the user.
    Wait,
}

impl ServerSync {
    pub fn new(has_server_history: bool, is_at_oversized_frame: bool) -> Self {
        let mut sync = Self { has_server_history, state: SyncState::InSync, pending_send: None };
        if is_at_oversized_frame {
            sync.mark_oversized_frame();
        }
        sync
    }

    pub fn needs_resync(&self) -> bool {
        matches!(self.state, SyncState::Behind { .. })
    }

    pub fn is_at_oversized_frame(&self) -> bool {
        matches!(self.state, SyncState::AtOversizedFrame | SyncState::Behind { is_at_oversized_frame: true })
    }

    /// Whether any event in a replay must belong to the reply to the latest message.
    pub fn can_verify_delivery(&self) -> bool {
        matches!(self.state, SyncState::InSync | SyncState::AtOversizedFrame)
    }

    pub fn pending_send(&self) -> Option<&PendingSend> {
        self.pending_send.as_ref()
    }

    pub fn mark_needs_resync(&mut self) {
        self.enter(SyncState::Behind { is_at_oversized_frame: self.is_at_oversized_frame() });
    }

    pub fn mark_in_sync(&mut self) {
        self.enter(if self.is_at_oversized_frame() { SyncState::AtOversizedFrame } else { SyncState::InSync });
    }

    pub fn mark_forced_stop(&mut self) {
        if self.state == SyncState::InSync {
            self.enter(SyncState::AfterForcedStop);
        }
    }

    pub fn mark_oversized_frame(&mut self) {
        self.enter(SyncState::AtOversizedFrame);
    }

    pub fn mark_cursor_moved(&mut self) {
        match self.state {
            SyncState::AtOversizedFrame => self.enter(SyncState::InSync),
            SyncState::Behind { .. } => self.enter(SyncState::Behind { is_at_oversized_frame: false }),
            SyncState::InSync | SyncState::AfterForcedStop => {}
        }
    }

    pub fn set_pending_send(&mut self, pending_send: Option<PendingSend>) {
        self.pending_send = pending_send;
    }

    /// The messages that the current resync was for are paused, so a later one gets a resync of its own.
    pub fn cancel_next_send(&mut self) {
        self.pending_send.take_if(|pending_send| *pending_send == PendingSend::Next);
    }

    /// The id of the message to send again, if the resync has succeeded.
    pub fn retried_id(&self) -> Option<&IString> {
        if let (Some(PendingSend::Retry(id)), false) = (&self.pending_send, self.needs_resync()) {
            Some(id)
        } else {
            None
        }
    }

    /// Called while the chat is idle. Ends the current resync, and begins another if the next message needs one.
    pub fn advance_resync(&mut self, has_next_message: bool, has_retry: bool) -> SendStep {
        match self.pending_send.take() {
            _ if !has_next_message => SendStep::Wait,
            Some(PendingSend::Next) => SendStep::Send { clears_error: true },
            _ if has_retry => SendStep::Wait,
            _ if self.needs_resync() => {
                self.pending_send = Some(PendingSend::Next);
                SendStep::Resync
            }
            _ => SendStep::Send { clears_error: false },
        }
    }

    fn enter(&mut self, state: SyncState) {
        if self.has_server_history {
            self.state = state;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn message_is_sent_after_one_resync_even_if_that_fails() {
        let mut sync = ServerSync::new(true, false);
        sync.mark_needs_resync();
        assert_eq!(sync.advance_resync(true, true), SendStep::Wait);
        assert_eq!(sync.advance_resync(true, false), SendStep::Resync);
        assert_eq!(sync.advance_resync(true, true), SendStep::Send { clears_error: true });
    }

    #[test]
    fn retried_message_needs_a_successful_resync() {
        let mut sync = ServerSync::new(true, false);
        sync.mark_needs_resync();
        sync.set_pending_send(Some(PendingSend::Retry("m".into())));
        assert_eq!(sync.retried_id(), None);
        sync.mark_in_sync();
        assert_eq!(sync.retried_id(), Some(&"m".into()));
    }

    #[test]
    fn oversized_frame_is_remembered_until_the_cursor_moves() {
        let mut sync = ServerSync::new(true, true);
        sync.mark_needs_resync();
        sync.mark_in_sync();
        assert!(sync.is_at_oversized_frame());
        sync.mark_cursor_moved();
        assert!(!sync.is_at_oversized_frame());
    }

    #[test]
    fn stateless_server_never_needs_a_resync() {
        let mut sync = ServerSync::new(false, false);
        sync.mark_needs_resync();
        assert_eq!(sync.advance_resync(true, false), SendStep::Send { clears_error: false });
    }
}
