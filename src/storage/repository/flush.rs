//! Writes the entries of the write-ahead log to the store, one at a time.

use super::Repository;
use crate::{
    model::StorageError,
    storage::{
        Effect, Environment, Records, Request, client::Response, has_user_message, machine::Context,
        write_ahead_log::Entry,
    },
};

/// A flush in progress. It has one `Effect::Request` outstanding, about `entry`.
#[derive(Default)]
pub struct Flush {
    entry: Option<Entry>,
    is_lock_held: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FlushOutcome {
    Written,
    /// Another tab has written first, or has taken the lock.
    Conflict,
}

impl Flush {
    /// Starts the flush if `response` is `None`, and otherwise takes the response to the outstanding request.
    /// Returns `None` while it continues.
    pub fn advance(
        &mut self,
        repository: &mut Repository,
        cx: &mut Context<'_>,
        response: Option<Result<Response, StorageError>>,
        is_lock_held: bool,
    ) -> Option<Result<FlushOutcome, StorageError>> {
        self.is_lock_held = is_lock_held;
        let result = match self.entry.clone().zip(response) {
            None => {
                repository.buffer.commit(cx.env);
                self.write_next(repository, cx)
            }
            Some((entry, response)) => {
                response.and_then(|response| self.handle_response(repository, cx, &entry, response))
            }
        };
        result.transpose().inspect(|result| {
            if *result != Err(StorageError::Cleared) {
                repository.has_saved_user_message = has_user_message(repository.conversation());
            }
        })
    }

    fn handle_response(
        &mut self,
        repository: &mut Repository,
        cx: &mut Context<'_>,
        entry: &Entry,
        response: Response,
    ) -> Result<Option<FlushOutcome>, StorageError> {
        match response {
            Response::Done => {
                repository.buffer.acknowledge(entry);
                repository.is_swept = false;
                if *entry == Entry::Remove {
                    repository.records_id().unmark_deleted(cx.env);
                    // Replayed after a crash, it would delete what is written from here on.
                    self.trim_stash(repository, cx.env);
                }
            }
            Response::Rejected => {
                cx.emit(Effect::Request(Request::Reload));
                return Ok(None);
            }
            Response::Loaded(records) => {
                if !recover(repository, cx.env, entry, records)? {
                    return Ok(Some(FlushOutcome::Conflict));
                }
            }
        }
        self.write_next(repository, cx)
    }

    fn write_next(
        &mut self,
        repository: &mut Repository,
        cx: &mut Context<'_>,
    ) -> Result<Option<FlushOutcome>, StorageError> {
        if repository.is_revoked(cx.env) {
            return Err(StorageError::Cleared);
        }
        // A page that has unloaded has released the lock, and writes for as long as it can.
        if !self.is_lock_held && !repository.is_suspended {
            return Ok(Some(FlushOutcome::Conflict));
        }
        self.entry = repository.buffer.prepare_next_entry(cx.env);
        let Some(entry) = &self.entry else {
            self.trim_stash(repository, cx.env);
            return Ok(Some(FlushOutcome::Written));
        };
        if entry.batch().is_some() {
            if !repository.is_suspended {
                repository.detect_sweep(cx.env);
                repository.lease.iter().try_for_each(|lease| lease.renew(cx.env))?;
            }
            repository.register(cx.env)?;
        }
        cx.emit(Effect::Request(entry.batch().cloned().map_or(Request::Remove, Request::Save)));
        Ok(None)
    }

    /// Removes the written entries from the stash, which belongs to the lock's holder.
    fn trim_stash(&self, repository: &mut Repository, env: &dyn Environment) {
        if repository.is_stashed && self.is_lock_held {
            repository.write_stash(env);
        }
    }
}

/// Handles a failed compare-and-swap of `rejected`, given the stored `records`. Returns `Ok(true)` if writing can
/// continue, `Ok(false)` if another tab has written, and `Err(Cleared)` if something other than a sweep deleted the
/// user's messages.
fn recover(
    repository: &mut Repository,
    env: &dyn Environment,
    rejected: &Entry,
    mut records: Records,
) -> Result<bool, StorageError> {
    let buffer = &mut repository.buffer;
    buffer.replay(env, &mut records);
    if buffer.log().entries.first() == Some(rejected) {
        return Err(StorageError::Unavailable);
    }
    if repository.is_suspended || !(records.is_empty() || buffer.has_rolled_back(&records)) {
        return Ok(buffer.accounts_for(&records));
    }
    if records.is_empty() && repository.has_saved_user_message && !repository.is_swept {
        return Err(StorageError::Cleared);
    }
    buffer.rebase_onto(env, records).map(|()| true)
}
