//! The jobs that bring the chat's changes to the store.

use super::{BarrierId, Context, Effect, Job, Mode, RunningJob, StorageMachine, Timer};
use crate::{
    model::{Conversation, StorageError},
    storage::{
        client::Response,
        merge::is_idle,
        repository::{Flush, FlushOutcome},
    },
};

/// How long a message, a decision or a tool waits for a slow store.
const BARRIER_TIMEOUT_MS: u32 = 1000;

impl StorageMachine {
    pub(super) fn save(&mut self, cx: &mut Context<'_>, conversation: Conversation) {
        if let Some(unmerged) = &mut self.unmerged {
            if self.mode == Mode::Merging && is_idle(&conversation) {
                self.jobs.push(Job::Merge);
            }
            *unmerged = conversation;
        } else if self.is_writer() {
            self.save_schedule.handle_change(cx, &conversation, self.error.is_some());
            self.repository.set(conversation);
        }
    }

    pub(super) fn await_barrier(&mut self, cx: &mut Context<'_>, id: BarrierId) {
        if self.is_writer() && self.repository.commit(cx.env) {
            self.jobs.push(Job::Flush(Some(id)));
            // The first message need not wait while the browser creates a database.
            if !(self.repository.starts_from_empty() && self.repository.write_stash(cx.env)) {
                self.waiting_barriers.push(id);
                return cx.emit(Effect::SetTimer(Timer::Barrier(id), BARRIER_TIMEOUT_MS));
            }
        }
        self.emit_release(cx, id);
    }

    /// The flush that `id` waits for has ended, or is slow.
    pub(super) fn release_barrier(&mut self, cx: &mut Context<'_>, id: BarrierId) {
        if self.waiting_barriers.extract_if(.., |waiting| *waiting == id).next().is_some() {
            cx.emit(Effect::CancelTimer(Timer::Barrier(id)));
            if self.is_writer() {
                self.repository.write_stash(cx.env);
            }
            self.emit_release(cx, id);
        }
    }

    pub(super) fn start_flush(&mut self, cx: &mut Context<'_>, barrier: Option<BarrierId>) {
        self.save_schedule.cancel(cx);
        if !self.is_writer() {
            return barrier.into_iter().for_each(|id| self.release_barrier(cx, id));
        }
        if let Some(error) = self.error {
            self.repository.compact(cx.env, error);
        }
        self.advance_flush(cx, Flush::default(), barrier, None);
    }

    pub(super) fn advance_flush(
        &mut self,
        cx: &mut Context<'_>,
        mut flush: Flush,
        barrier: Option<BarrierId>,
        response: Option<Result<Response, StorageError>>,
    ) {
        match flush.advance(&mut self.repository, cx, response, self.lock.is_held()) {
            None => return self.jobs.set_running(RunningJob::Flush(flush, barrier)),
            Some(Ok(FlushOutcome::Conflict)) => {
                self.invalidate(Mode::Opening);
                self.jobs.push_front(Job::Open);
            }
            Some(Err(StorageError::Cleared)) => self.handle_cleared(cx),
            Some(Err(error)) => self.report(cx, Err(error)),
            Some(Ok(FlushOutcome::Written)) => self.report(cx, Ok(())),
        }
        barrier.into_iter().for_each(|id| self.release_barrier(cx, id));
    }

    pub(super) fn start_hand_over(&mut self, cx: &mut Context<'_>) {
        if self.is_writer() {
            self.repository.commit(cx.env);
            // The other tab acquires the lock anyway if the flush is slow or fails.
            self.repository.write_stash(cx.env);
            self.restore_chat(cx, Mode::Reader);
            self.advance_hand_over(cx, Flush::default(), None);
        } else if self.lock.is_held() {
            self.lock.hand_over(cx);
        }
    }

    pub(super) fn advance_hand_over(
        &mut self,
        cx: &mut Context<'_>,
        mut flush: Flush,
        response: Option<Result<Response, StorageError>>,
    ) {
        if flush.advance(&mut self.repository, cx, response, self.lock.is_held()).is_none() {
            self.jobs.set_running(RunningJob::HandOver(flush));
        } else if self.lock.is_held() {
            self.lock.hand_over(cx);
        }
    }

    fn emit_release(&self, cx: &mut Context<'_>, id: BarrierId) {
        // While the conversation is reopened nothing is saved, and `Notice::Restored` is about to replace it.
        let may_proceed = id.epoch == self.epoch && (self.is_writer() || self.is_in_memory());
        cx.emit(Effect::ReleaseBarrier { id, may_proceed });
    }
}
