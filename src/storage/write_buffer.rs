//! The changes of one conversation on their way to the store: the latest snapshot, and the write-ahead log.

use std::mem;

use super::{
    Batch, Environment, Records, SnapshotWriter,
    environment::generate_revision,
    format::measure_blob_bytes,
    stash::MAX_STASH_SIZE,
    write_ahead_log::{Entry, PendingBatch, WriteAheadLog},
};
use crate::model::{Conversation, IString, StorageError};

#[derive(Default)]
pub struct WriteBuffer {
    /// Accounts for the store's records with `log` applied.
    snapshot: SnapshotWriter,
    log: WriteAheadLog,
    /// Newer than `snapshot`. Only the last one is ever compared with it.
    uncommitted: Option<Conversation>,
    /// The heads of batches that were rolled back after an error, which the store may have committed regardless.
    unconfirmed_heads: Vec<String>,
}

impl WriteBuffer {
    /// A buffer whose only entry removes the stored records.
    pub fn with_removal() -> Self {
        Self { log: WriteAheadLog { entries: vec![Entry::Remove] }, ..Self::default() }
    }

    pub fn snapshot(&self) -> &SnapshotWriter {
        &self.snapshot
    }

    pub fn log(&self) -> &WriteAheadLog {
        &self.log
    }

    pub fn set(&mut self, conversation: Conversation) {
        self.uncommitted = Some(conversation);
    }

    /// Adopts what was loaded. `snapshot` is `None` if the records are the ones that this buffer accounts for.
    pub fn restore(&mut self, log: WriteAheadLog, snapshot: Option<SnapshotWriter>) {
        self.log = log;
        if let Some(snapshot) = snapshot {
            (self.snapshot, self.uncommitted) = (snapshot, None);
        }
    }

    pub fn clear_log(&mut self) {
        self.log = WriteAheadLog::default();
    }

    /// Returns whether any file is lost.
    pub fn abandon_incomplete_blobs(&mut self) -> bool {
        self.snapshot.abandon_incomplete_blobs()
    }

    /// Appends what has changed to the log, and returns whether anything is unwritten.
    pub fn commit(&mut self, env: &dyn Environment) -> bool {
        if let Some(conversation) = self.uncommitted.take() {
            self.append(env, |snapshot, revision| snapshot.write(&conversation, revision));
        }
        !self.log.is_empty() || self.snapshot.pending_blob_size() > 0
    }

    /// Appends the unwritten content of files to the log, unless there are over `max_size` bytes of it.
    pub fn commit_blobs(&mut self, env: &dyn Environment, max_size: usize) {
        while (1..=max_size).contains(&self.snapshot.pending_blob_size()) {
            self.append(env, SnapshotWriter::write_blobs);
        }
    }

    /// The entry to write next. The content of files enters the log one batch at a time, after all other changes.
    pub fn prepare_next_entry(&mut self, env: &dyn Environment) -> Option<Entry> {
        if self.log.is_empty() && self.snapshot.pending_blob_size() > 0 {
            self.commit(env);
            self.append(env, SnapshotWriter::write_blobs);
        }
        self.log.entries.first().cloned()
    }

    pub fn acknowledge(&mut self, entry: &Entry) {
        self.log.entries.retain(|other| other != entry);
        self.unconfirmed_heads.clear();
    }

    /// After a failed write, replaces a large log with one diff: a later batch may delete what made an earlier one too
    /// large to save, and messages must not wait behind a file.
    pub fn compact(&mut self, env: &dyn Environment, error: StorageError) {
        self.commit(env);
        let may_lack_room_for_blob =
            error == StorageError::Full && self.log.list_batches().any(|batch| measure_blob_bytes(batch) > 0);
        if (may_lack_room_for_blob || self.log.size() > MAX_STASH_SIZE)
            && let Some((base, head)) = self.log.roll_back()
        {
            self.unconfirmed_heads.extend(head);
            self.rebase(env, base);
        }
    }

    /// Applies the log to `records`, which the store holds, and drops the entries that do not apply.
    pub fn replay(&mut self, env: &dyn Environment, records: &mut Records) {
        self.commit(env);
        self.log.replay(records);
    }

    /// Appends the batch that turns `records` into the current conversation.
    pub fn rebase_onto(&mut self, env: &dyn Environment, records: Records) -> Result<(), StorageError> {
        self.rebase(env, SnapshotWriter::read(records)?);
        Ok(())
    }

    pub fn accounts_for(&self, records: &Records) -> bool {
        records.get(Batch::HEAD) == self.snapshot.head()
    }

    /// Whether `records` end with a batch that this buffer rolled back.
    pub fn has_rolled_back(&self, records: &Records) -> bool {
        records.get(Batch::HEAD).is_some_and(|head| self.unconfirmed_heads.contains(head))
    }

    /// A log that rebuilds the conversation from no records, or `None` if it would be too large or incomplete.
    pub fn create_copy(&self, env: &dyn Environment) -> Option<WriteAheadLog> {
        (self.snapshot.size() <= MAX_STASH_SIZE && !self.snapshot.has_unknown_data()).then(|| {
            let mut copy = Self { uncommitted: Some(self.snapshot.conversation().clone()), ..Self::default() };
            copy.commit(env);
            copy.commit_blobs(env, usize::MAX);
            copy.log
        })
    }

    fn rebase(&mut self, env: &dyn Environment, base: SnapshotWriter) {
        self.uncommitted = Some(mem::replace(&mut self.snapshot, base).conversation().clone());
        self.commit(env);
    }

    fn append(&mut self, env: &dyn Environment, write: impl FnOnce(&mut SnapshotWriter, IString) -> Option<Batch>) {
        let base = Some(self.snapshot.clone().into());
        if let Some(batch) = write(&mut self.snapshot, generate_revision(env)) {
            self.log.entries.push(Entry::Save(PendingBatch { batch: batch.into(), base }));
        }
    }
}
