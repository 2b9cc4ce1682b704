//! One run of the agent, as a timeline of frames and tool executions.

use std::{cell::RefCell, rc::Rc};

use serde_json::Value;

use crate::model::Timestamp;

const FRAME_INTERVAL_MS: Timestamp = 40;

pub type SharedRun = Rc<RefCell<Run>>;

/// The whole timeline is generated when the run starts. Aborting it removes the future part.
pub struct Run {
    pub frames: Vec<Frame>,
    pub aborts_on_disconnect: bool,
    started_at: Timestamp,
}

#[derive(Clone, Default)]
pub struct Frame {
    pub at: Timestamp,
    /// Empty for a tool execution, which sends nothing.
    pub text: String,
    pub signals: Vec<Signal>,
    /// The id of the call that the server executes at this time.
    execution: Option<String>,
}

/// What a client learns about the call with this id when a frame is delivered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Signal {
    /// The call exists. Its input may still be incomplete.
    Start(String),
    ApprovalRequest(String),
    Output(String),
}

impl Frame {
    pub fn new(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Run {
    pub fn new(now: Timestamp, aborts_on_disconnect: bool) -> Self {
        Self { frames: Vec::new(), aborts_on_disconnect, started_at: now }
    }

    pub fn ends_at(&self) -> Timestamp {
        self.frames.last().map_or(self.started_at, |frame| frame.at)
    }

    pub fn is_active(&self, now: Timestamp) -> bool {
        self.ends_at() > now
    }

    /// Whether the run has more to send than its last two frames, which only report its end.
    pub fn is_generating(&self, now: Timestamp) -> bool {
        self.count_due_frames(now) + 2 < self.frames.len()
    }

    /// Whether a tool has executed and its output is not written yet.
    pub fn has_pending_output(&self, now: Timestamp) -> bool {
        self.frames[..self.count_due_frames(now)].last().is_some_and(|frame| frame.text.is_empty())
    }

    pub fn count_due_frames(&self, now: Timestamp) -> usize {
        self.frames.partition_point(|frame| frame.at <= now)
    }

    pub fn push_text(&mut self, text: String) -> &mut Frame {
        let at = self.ends_at() + FRAME_INTERVAL_MS;
        self.frames.push_mut(Frame { at, ..Frame::new(text) })
    }

    pub fn push_event(&mut self, event: Value) -> &mut Frame {
        self.push_text(format!("data: {event}\n\n"))
    }

    pub fn push_done(&mut self) {
        self.push_text("data: [DONE]\n\n".into());
    }

    pub fn push_execution(&mut self, call_id: &str) {
        self.push_text(String::new()).execution = Some(call_id.to_owned());
    }

    pub fn list_pending_executions(&self) -> Vec<String> {
        self.frames.iter().filter_map(|frame| frame.execution.clone()).collect()
    }

    pub fn take_due_executions(&mut self, now: Timestamp) -> Vec<String> {
        self.frames.iter_mut().take_while(|frame| frame.at <= now).filter_map(|frame| frame.execution.take()).collect()
    }

    pub fn abort(&mut self, now: Timestamp) {
        self.frames.truncate(self.count_due_frames(now));
    }
}
