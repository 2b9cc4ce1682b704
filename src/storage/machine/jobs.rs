//! Runs jobs in sequence, so that the store has one request at a time.

use std::collections::VecDeque;

use super::{BarrierId, Context, Effect};
use crate::storage::repository::{Flush, Open};

pub enum Job {
    Open,
    /// Reports the role to the chat, without a load.
    Announce,
    /// Merges the conversation that ran in memory into the stored one.
    Merge,
    Flush(Option<BarrierId>),
    HandOver,
    JoinSession(String),
}

/// A job that waits for the store.
pub enum RunningJob {
    Open(Open),
    Flush(Flush, Option<BarrierId>),
    HandOver(Flush),
}

#[derive(Default)]
pub struct JobQueue {
    waiting: VecDeque<Job>,
    running: Option<RunningJob>,
    is_scheduled: bool,
}

impl JobQueue {
    pub fn push(&mut self, job: Job) {
        self.waiting.push_back(job);
    }

    pub fn push_front(&mut self, job: Job) {
        self.waiting.push_front(job);
    }

    pub fn has_open(&self) -> bool {
        self.waiting.iter().any(|job| matches!(job, Job::Open))
    }

    /// Emits `Effect::ScheduleJob` if a job can start.
    pub fn schedule(&mut self, cx: &mut Context<'_>) {
        if self.running.is_none() && !self.waiting.is_empty() && !self.is_scheduled {
            self.is_scheduled = true;
            cx.emit(Effect::ScheduleJob);
        }
    }

    pub fn take_scheduled(&mut self) -> Option<Job> {
        self.is_scheduled = false;
        self.waiting.pop_front()
    }

    pub fn set_running(&mut self, job: RunningJob) {
        self.running = Some(job);
    }

    pub fn take_running(&mut self) -> Option<RunningJob> {
        self.running.take()
    }
}
