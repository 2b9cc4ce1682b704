//! Detects a response that has stalled. A slow tool looks the same, so the user decides whether to wait.

use crate::{
    model::Timestamp,
    transcript::{Progress, Transcript},
};

const STALL_TIMEOUT_MS: u64 = 30_000;

pub struct StallDetector {
    last_frame_at: Timestamp,
    /// The progress of the conversation when the stall was detected.
    stalled_at: Option<Progress>,
    /// A later connection may send frames that repeat what has already arrived.
    may_replay: bool,
}

impl StallDetector {
    pub fn new(now: Timestamp) -> Self {
        Self { last_frame_at: now, stalled_at: None, may_replay: false }
    }

    pub fn is_stalled(&self) -> bool {
        self.stalled_at.is_some()
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.stalled_at.is_none().then_some(self.last_frame_at + STALL_TIMEOUT_MS)
    }

    pub fn handle_timeout(&mut self, now: Timestamp, transcript: &Transcript) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.stalled_at = Some(transcript.progress());
        }
    }

    /// Called after the events of a frame have been applied to `transcript`.
    pub fn record_frame(&mut self, now: Timestamp, transcript: &Transcript) {
        self.last_frame_at = now;
        self.stalled_at.take_if(|progress| !self.may_replay || *progress != transcript.progress());
    }

    pub fn record_reconnection(&mut self) {
        self.may_replay = true;
    }
}
