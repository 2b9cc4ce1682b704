//! Opens a conversation: loads its records, replays what an earlier page left unwritten, and decodes them.

use std::mem;

use super::Repository;
use crate::{
    model::{LatestMessages, StorageError},
    storage::{
        Effect, Environment, Records, Request, SnapshotReader, SnapshotWriter,
        client::Response,
        format::latest::{self, MIN_COUNT_TO_OPEN},
        has_user_message,
        machine::Context,
        write_ahead_log::{Entry, WriteAheadLog},
    },
};

/// An open in progress. It has one `Effect::Request` or `Effect::Yield` outstanding.
pub struct Open {
    stage: Stage,
    /// The lock has been held since before the records were loaded.
    is_writer: bool,
}

enum Stage {
    Purging { loads_latest: bool },
    LoadingLatest,
    Loading,
    Decoding(Box<SnapshotReader>, WriteAheadLog),
}

pub enum OpenProgress {
    Pending,
    /// The newest messages of a long conversation. The open continues.
    Partial(LatestMessages),
    Done(OpenOutcome),
}

pub struct OpenOutcome {
    /// If false, the conversation has kept its identity.
    pub has_changed: bool,
    /// The previous page closed with changes that were too large to stash.
    pub is_incomplete: bool,
}

impl Open {
    pub fn start(
        repository: &Repository,
        cx: &mut Context<'_>,
        is_writer: bool,
        loads_latest: bool,
    ) -> Result<Self, StorageError> {
        if repository.is_revoked(cx.env) {
            return Err(StorageError::Cleared);
        }
        // `forget` cannot find records that release 0.1.0 wrote, since they are not registered.
        let removes_unregistered = repository.lease.is_none() && repository.generation.owner().was_forgotten(cx.env);
        cx.emit(Effect::Request(Request::Purge { removes_unregistered }));
        Ok(Self { stage: Stage::Purging { loads_latest }, is_writer })
    }

    /// Takes the response to the outstanding effect. `is_writer` is whether the lock is held now.
    pub fn advance(
        &mut self,
        repository: &mut Repository,
        cx: &mut Context<'_>,
        response: Response,
        is_writer: bool,
    ) -> Result<OpenProgress, StorageError> {
        if repository.is_revoked(cx.env) {
            return Err(StorageError::Cleared);
        }
        self.is_writer &= is_writer;
        let mut records = if let Response::Loaded(records) = response { records } else { Records::new() };
        match mem::replace(&mut self.stage, Stage::Loading) {
            Stage::Purging { loads_latest: true } => {
                self.stage = Stage::LoadingLatest;
                cx.emit(Effect::Request(Request::LoadLatest));
                Ok(OpenProgress::Pending)
            }
            Stage::Purging { loads_latest: false } => {
                cx.emit(Effect::Request(Request::Load));
                Ok(OpenProgress::Pending)
            }
            Stage::LoadingLatest => {
                cx.emit(Effect::Request(Request::Load));
                if !latest::list_key_prefixes(&records, MIN_COUNT_TO_OPEN).is_empty() {
                    repository.stash.read(cx.env).replay(&mut records);
                }
                Ok(latest::read_messages(records, MIN_COUNT_TO_OPEN)
                    .map_or(OpenProgress::Pending, OpenProgress::Partial))
            }
            Stage::Loading => {
                let mut log = self.collect_log(repository, cx.env);
                log.replay(&mut records);
                if !records.is_empty() && repository.buffer.accounts_for(&records) {
                    return Ok(self.finish(repository, cx.env, log, None));
                }
                self.decode(repository, cx, SnapshotReader::new(records)?.into(), log)
            }
            Stage::Decoding(reader, log) => self.decode(repository, cx, reader, log),
        }
    }

    /// Every entry that the store may lack: stashed ones, this page's own, and the copy of a swept session.
    fn collect_log(&self, repository: &mut Repository, env: &dyn Environment) -> WriteAheadLog {
        let mut log = repository.stash.read(env);
        if repository.buffer.commit(env) {
            // This page still has the batch that a partial one substitutes for.
            log.entries.retain(|entry| !entry.is_partial());
        }
        log.entries.extend_from_slice(&repository.buffer.log().entries);
        if !self.is_writer && log.has_removal() {
            // It would delete whatever the writer has saved since.
            log.entries.clear();
        }
        // Release 0.1.0 sweeps without leaving a trace, and its sessions have no key.
        if repository.is_swept || !repository.stash.is_encrypted() {
            log.entries.extend(repository.stash.read_copy(env).entries);
        }
        log
    }

    fn decode(
        &mut self,
        repository: &mut Repository,
        cx: &mut Context<'_>,
        mut reader: Box<SnapshotReader>,
        log: WriteAheadLog,
    ) -> Result<OpenProgress, StorageError> {
        if let Some(snapshot) = reader.advance()? {
            return Ok(self.finish(repository, cx.env, log, Some(snapshot)));
        }
        self.stage = Stage::Decoding(reader, log);
        cx.emit(Effect::Yield);
        Ok(OpenProgress::Pending)
    }

    fn finish(
        &self,
        repository: &mut Repository,
        env: &dyn Environment,
        log: WriteAheadLog,
        snapshot: Option<SnapshotWriter>,
    ) -> OpenProgress {
        let has_changed =
            snapshot.as_ref().is_some_and(|snapshot| snapshot.conversation() != repository.conversation());
        let has_partial_entry = log.entries.iter().any(Entry::is_partial);
        repository.buffer.restore(log, snapshot);
        repository.is_loaded = true;
        let is_incomplete = self.is_writer && (repository.buffer.abandon_incomplete_blobs() || has_partial_entry);
        repository.has_saved_user_message = has_user_message(repository.conversation());
        if repository.buffer.snapshot().head().is_some() {
            // The first save reports a failure.
            _ = repository.register(env);
        }
        // Under `Area::Local` the stash is shared, and belongs to the writer.
        if self.is_writer || repository.lease.is_some() {
            repository.write_stash(env);
        }
        if self.is_writer {
            repository.stash.unshare(env);
        }
        OpenProgress::Done(OpenOutcome { has_changed, is_incomplete })
    }
}
