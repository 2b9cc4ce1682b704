//! One conversation in a store and in Web Storage: reads it, and writes what changed, in order.

mod flush;
mod open;

pub use flush::{Flush, FlushOutcome};
pub use open::{Open, OpenOutcome, OpenProgress};

use super::{
    Area, Environment, ObservedGeneration, Owner, StorageKey, StoreKind,
    lease::Lease,
    owner::RecordsId,
    stash::{MAX_OVERFLOW_SIZE, MAX_STASH_SIZE, Stash},
    write_buffer::WriteBuffer,
};
use crate::model::{Conversation, StorageError};

pub struct Repository {
    key: StorageKey,
    store_kind: StoreKind,
    buffer: WriteBuffer,
    stash: Stash,
    generation: ObservedGeneration,
    /// `None` under `Area::Local`.
    lease: Option<Lease>,
    /// `buffer` is based on the stored records and the stash, so it may replace the latter.
    is_loaded: bool,
    /// A sweep has deleted the session's records, so writing them again undoes nothing that the host did.
    is_swept: bool,
    has_saved_user_message: bool,
    is_stashed: bool,
    is_suspended: bool,
    is_discarded: bool,
}

impl Repository {
    pub fn new(env: &dyn Environment, key: StorageKey, store_kind: StoreKind, owner: Owner) -> Self {
        let id = RecordsId { kind: store_kind, name: &key.name };
        let is_session = key.area != Area::Local;

        Self {
            stash: Stash::new(&key),
            generation: ObservedGeneration::new(env, owner),
            lease: is_session.then(|| Lease::new(id)),
            is_loaded: key.is_new,
            key,
            store_kind,
            buffer: WriteBuffer::default(),
            is_swept: false,
            has_saved_user_message: false,
            is_stashed: false,
            is_suspended: false,
            is_discarded: false,
        }
    }

    pub fn key(&self) -> &StorageKey {
        &self.key
    }

    /// The conversation as it was last loaded or committed.
    pub fn conversation(&self) -> &Conversation {
        self.buffer.snapshot().conversation()
    }

    pub fn has_saved_user_message(&self) -> bool {
        self.has_saved_user_message
    }

    pub fn is_discarded(&self) -> bool {
        self.is_discarded
    }

    /// Whether nothing may be written any more, because the user was forgotten or Web Storage was cleared.
    pub fn is_revoked(&self, env: &dyn Environment) -> bool {
        self.is_discarded
            || self.generation.is_forgotten(env)
            || (self.requires_registration() && self.generation.is_cleared(env))
            || self.key.is_session_lost(env)
    }

    /// Whether the unwritten changes begin with an empty conversation.
    pub fn starts_from_empty(&self) -> bool {
        self.buffer.log().starts_from_empty()
    }

    /// Whether the unwritten changes exceed what a stash can pass to the next chat.
    pub fn exceeds_stash(&self) -> bool {
        self.buffer.log().size() + self.buffer.snapshot().pending_blob_size() > MAX_STASH_SIZE
    }

    pub fn set(&mut self, conversation: Conversation) {
        self.buffer.set(conversation);
    }

    /// Appends what has changed to the write-ahead log, and returns whether anything is unwritten.
    pub fn commit(&mut self, env: &dyn Environment) -> bool {
        self.buffer.commit(env)
    }

    /// Call it before retrying a flush that failed with `error`.
    pub fn compact(&mut self, env: &dyn Environment, error: StorageError) {
        self.buffer.compact(env, error);
    }

    /// Deletes what is stored, even if it is unreadable.
    pub fn clear(&mut self, env: &dyn Environment) {
        self.buffer = WriteBuffer::with_removal();
        (self.is_loaded, self.has_saved_user_message) = (true, false);
        self.write_stash(env);
    }

    /// Stops all writing. A session's records, and with `deletes_local` any others, are marked as deleted.
    pub fn discard(&mut self, env: &dyn Environment, deletes_local: bool) {
        self.is_discarded = true;
        self.buffer.clear_log();
        self.key.discard_session(env);
        if deletes_local || self.lease.is_some() {
            self.records_id().mark_deleted(env);
        }
    }

    /// Makes the committed changes survive a reload, and returns whether all of them do.
    pub fn write_stash(&mut self, env: &dyn Environment) -> bool {
        if !self.is_loaded || self.is_suspended || self.is_revoked(env) {
            return false;
        }
        self.buffer.commit_blobs(env, MAX_STASH_SIZE);
        self.is_stashed = !self.buffer.log().is_empty();
        // `forget` finds a stash in `localStorage` through the `owner:` entry.
        let has_batches = self.buffer.log().list_batches().next().is_some();
        if self.lease.is_none() && has_batches && self.register(env).is_err() {
            return false;
        }
        self.stash.write(env, self.buffer.log(), self.conversation()) && self.buffer.snapshot().pending_blob_size() == 0
    }

    /// The page is unloading or the chat is gone, so nothing asynchronous is sure to happen. `is_writer` is `None` if
    /// the records have not been read.
    pub fn suspend(&mut self, env: &dyn Environment, is_writer: Option<bool>) {
        self.buffer.commit(env);
        match (&self.lease, is_writer) {
            _ if self.is_discarded => {}
            (Some(_), _) if self.is_revoked(env) => self.discard(env, false),
            (_, Some(true)) => self.write_final_stash(env, true),
            // The writer may be another widget in this tab, whose stash is newer.
            (Some(lease), Some(false))
                if lease.is_active(env) && self.stash.read(env).is_empty() && self.stash.read_copy(env).is_empty() =>
            {
                self.write_final_stash(env, false);
            }
            _ => {}
        }
        self.is_suspended = true;
    }

    /// The page has loaded, or is back from the back-forward cache.
    pub fn resume(&mut self, env: &dyn Environment) {
        self.is_suspended = false;
        self.detect_sweep(env);
        self.lease.iter().for_each(|lease| lease.resume(env));
    }

    /// Keeps the records of a session that a duplicate of this tab has released.
    pub fn reclaim_lease(&self, env: &dyn Environment) {
        self.lease.iter().filter(|_| !self.is_suspended).for_each(|lease| lease.reclaim(env));
    }

    fn write_final_stash(&mut self, env: &dyn Environment, is_writer: bool) {
        if !self.is_loaded || self.is_suspended || self.is_revoked(env) {
            return;
        }
        self.buffer.commit_blobs(env, MAX_OVERFLOW_SIZE);
        let is_complete = self.write_stash(env);
        if !is_complete {
            self.stash.write_overflow(env, self.buffer.log());
        }
        if self.lease.is_some() && is_writer && self.is_stashed && self.register(env).is_ok() {
            self.stash.share(env);
        }
        let Some(lease) = &self.lease else { return };
        let is_copied = self.buffer.create_copy(env).is_some_and(|copy| self.stash.write_copy(env, &copy));
        // After a sweep, a new lease would make the next page take the missing records for cleared ones.
        let creates_records = self.is_stashed && self.starts_from_empty();
        if creates_records || !lease.is_swept(env) {
            if is_complete && is_copied { lease.release(env) } else { _ = lease.renew(env) }
        }
    }

    fn records_id(&self) -> RecordsId<'_> {
        RecordsId { kind: self.store_kind, name: &self.key.name }
    }

    /// A custom store under `Area::Local` may be shared between devices, so it works without `localStorage`.
    fn requires_registration(&self) -> bool {
        self.store_kind == StoreKind::Default || self.lease.is_some()
    }

    fn register(&mut self, env: &dyn Environment) -> Result<(), StorageError> {
        let result = self.generation.register(env, RecordsId { kind: self.store_kind, name: &self.key.name });
        if self.requires_registration() { result } else { Ok(()) }
    }

    fn detect_sweep(&mut self, env: &dyn Environment) {
        self.is_swept |= self.lease.as_ref().is_some_and(|lease| lease.is_swept(env)) && self.generation.exists();
    }
}
