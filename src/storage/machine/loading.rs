//! The jobs that bring the stored conversation to the chat.

use super::{Context, Effect, Job, Mode, Notice, RunningJob, StorageMachine, Timer};
use crate::{
    model::{Conversation, StorageError},
    storage::{
        client::Response,
        merge::{is_idle, merge},
        repository::{Open, OpenOutcome, OpenProgress},
    },
};

/// After this the chat runs in memory until the load finishes. Safari's IndexedDB is known to hang.
const LOAD_TIMEOUT_MS: u32 = 4000;

impl StorageMachine {
    /// Loads again, because the lock has changed hands.
    pub(super) fn reopen(&mut self) {
        // The requests of a chat that runs in memory do not depend on the lock.
        if self.unmerged.is_some() {
            self.mode = Mode::Opening
        } else {
            self.invalidate(Mode::Opening)
        }
        self.jobs.push(Job::Open);
    }

    pub(super) fn start_open(&mut self, cx: &mut Context<'_>) {
        if self.is_closed || self.mode == Mode::Disabled {
            return;
        }
        match Open::start(&self.repository, cx, self.lock.is_held(), self.is_first_load()) {
            Ok(open) => {
                self.jobs.set_running(RunningJob::Open(open));
                cx.emit(Effect::SetTimer(Timer::Load, LOAD_TIMEOUT_MS));
            }
            Err(error) => self.finish_open(cx, Err(error)),
        }
    }

    pub(super) fn advance_open(
        &mut self,
        cx: &mut Context<'_>,
        mut open: Open,
        response: Result<Response, StorageError>,
    ) {
        match response.and_then(|response| open.advance(&mut self.repository, cx, response, self.lock.is_held())) {
            Ok(OpenProgress::Done(outcome)) => return self.finish_open(cx, Ok(outcome)),
            Err(error) => return self.finish_open(cx, Err(error)),
            Ok(OpenProgress::Partial(messages)) if self.is_first_load() => {
                self.notify(cx, Notice::PartialRestore(messages));
            }
            Ok(_) => {}
        }
        self.jobs.set_running(RunningJob::Open(open));
    }

    pub(super) fn handle_load_timeout(&mut self, cx: &mut Context<'_>) {
        if self.is_first_load() {
            self.error = Some(StorageError::Timeout);
            self.unmerged = Some(Conversation::default());
            self.notify(cx, Notice::Unreadable(StorageError::Timeout));
        } else {
            self.report(cx, Err(StorageError::Timeout));
        }
    }

    /// Resumes saving after a load timeout, unless that would interrupt a reply or drop the chat's new messages.
    pub(super) fn merge_unmerged(&mut self, cx: &mut Context<'_>) {
        let Some(current) = self.unmerged.clone().filter(|_| self.mode == Mode::Merging) else { return };
        let (stored, is_writer) = (self.repository.conversation(), self.lock.is_held());
        if is_writer && *stored == Conversation::default() {
            (self.unmerged, self.mode) = (None, Mode::Writer);
            self.repository.set(current);
            return self.jobs.push_front(Job::Flush(None));
        }
        let merged = is_idle(&current).then(|| merge(stored.clone(), &current, self.repository.key().is_on_server));
        if let Some(merged) = merged.filter(|merged| is_writer || merged == stored) {
            self.unmerged = None;
            self.repository.set(merged);
            self.repository.commit(cx.env);
            self.report(cx, Ok(()));
            self.announce(cx, true);
        }
    }

    /// Takes the role that the lock gives, and restores the chat if the role or the conversation has changed.
    pub(super) fn announce(&mut self, cx: &mut Context<'_>, has_changed: bool) {
        let mode = if self.lock.is_held() { Mode::Writer } else { Mode::Reader };
        if self.mode != mode || has_changed {
            self.restore_chat(cx, mode);
        }
        self.jobs.push_front(Job::Flush(None));
    }

    fn finish_open(&mut self, cx: &mut Context<'_>, result: Result<OpenOutcome, StorageError>) {
        cx.emit(Effect::CancelTimer(Timer::Load));
        match result {
            Ok(OpenOutcome { has_changed, is_incomplete }) => {
                if self.mode == Mode::Opening && self.jobs.has_open() {
                    // The lock may have changed hands during this load, and the next one has the current records.
                } else if self.unmerged.is_some() {
                    self.mode = Mode::Merging;
                    self.jobs.push_front(Job::Merge);
                } else {
                    self.announce(cx, has_changed);
                }
                if self.mode == Mode::Reader {
                    self.report(cx, Ok(()));
                }
                if is_incomplete {
                    self.notify(cx, Notice::Saving(Err(StorageError::Incomplete)));
                }
            }
            Err(StorageError::Cleared) => self.handle_cleared(cx),
            Err(error) => {
                let is_running = self.is_writer() || self.unmerged.take().is_some();
                self.mode = Mode::Disabled;
                self.lock.release(cx);
                self.notify(cx, if is_running { Notice::Saving(Err(error)) } else { Notice::Unreadable(error) });
            }
        }
    }

    fn is_first_load(&self) -> bool {
        self.epoch == 0 && self.mode == Mode::Opening && self.unmerged.is_none()
    }
}
