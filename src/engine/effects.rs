//! Collects the effects of one input, and tracks the jobs that they start.

use super::{Effect, JobId, Time};
use crate::model::Timestamp;

#[derive(Default)]
pub struct Effects {
    /// When the current input arrived.
    time: Time,
    pending: Vec<Effect>,
    /// The jobs that have been started and not cancelled.
    jobs: Vec<JobId>,
    job_count: u64,
}

impl Effects {
    pub fn set_time(&mut self, time: Time) {
        self.time = time;
    }

    pub fn time(&self) -> Time {
        self.time
    }

    /// The monotonic clock.
    pub fn now(&self) -> Timestamp {
        self.time.monotonic_ms
    }

    pub fn push(&mut self, effect: Effect) {
        self.pending.push(effect);
    }

    pub fn start_job(&mut self, create_effect: impl FnOnce(JobId) -> Effect) -> JobId {
        self.job_count += 1;
        let job = JobId(self.job_count);
        self.jobs.push(job);
        self.pending.push(create_effect(job));
        job
    }

    /// Returns the effects, and cancels every job that is not `is_referenced`. No transition has to cancel its own.
    pub fn flush(&mut self, is_referenced: impl Fn(JobId) -> bool) -> Vec<Effect> {
        self.pending.extend(self.jobs.extract_if(.., |job| !is_referenced(*job)).map(Effect::Cancel));
        std::mem::take(&mut self.pending)
    }
}
