//! The writes that the store has not acknowledged yet.

use serde::{Deserialize, Serialize};

use super::{Batch, Records, SnapshotWriter, format::measure_blob_bytes};
use crate::model::{Conversation, IString, Shared};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    Save(PendingBatch),
    /// Substitutes for a batch that was too large to stash. If it applies, that batch was lost.
    PartialSave(PendingBatch),
    Remove,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PendingBatch {
    pub batch: Shared<Batch>,
    /// The snapshot before the batch. Unknown for a batch of an earlier page.
    #[serde(skip)]
    pub base: Option<Shared<SnapshotWriter>>,
}

impl From<Batch> for PendingBatch {
    fn from(batch: Batch) -> Self {
        Self { batch: batch.into(), base: None }
    }
}

impl Entry {
    pub fn batch(&self) -> Option<&Shared<Batch>> {
        match self {
            Self::Save(pending) | Self::PartialSave(pending) => Some(&pending.batch),
            Self::Remove => None,
        }
    }

    pub fn is_partial(&self) -> bool {
        matches!(self, Self::PartialSave(_))
    }

    fn size(&self) -> usize {
        self.batch().map_or(0, |batch| batch.size())
    }

    fn base(&self) -> Option<&SnapshotWriter> {
        if let Self::Save(pending) = self { pending.base.as_deref() } else { None }
    }
}

/// Entries in the order in which the store must apply them. It may have applied some of them already.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WriteAheadLog {
    pub entries: Vec<Entry>,
}

impl WriteAheadLog {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn has_removal(&self) -> bool {
        self.entries.contains(&Entry::Remove)
    }

    pub fn size(&self) -> usize {
        self.entries.iter().map(Entry::size).sum()
    }

    pub fn list_batches(&self) -> impl Iterator<Item = &Shared<Batch>> {
        self.entries.iter().filter_map(Entry::batch)
    }

    /// Whether it begins with an empty conversation, in which another tab has nothing to act on.
    pub fn starts_from_empty(&self) -> bool {
        self.entries.first().and_then(Entry::batch).is_none_or(|batch| batch.follows.is_none())
    }

    /// Applies the entries to `records`, and drops those that were applied already or have been superseded.
    pub fn replay(&mut self, records: &mut Records) {
        self.entries.retain(|entry| match entry.batch() {
            Some(batch) => batch.apply(records),
            None => {
                records.clear();
                true
            }
        });
    }

    /// Removes the trailing batches, so that one diff can replace them. Returns the snapshot before them and the head
    /// of the first, or `None` if there are fewer than two.
    pub fn roll_back(&mut self) -> Option<(SnapshotWriter, Option<String>)> {
        let start_index = self.entries.iter().rposition(|entry| entry.base().is_none()).map_or(0, |index| index + 1);
        if self.entries.len() < start_index + 2 {
            return None;
        }
        let first = self.entries.drain(start_index..).next()?;
        Some((first.base()?.clone(), first.batch()?.head().cloned()))
    }

    /// The entries that fit in `capacity` bytes, with a `PartialSave` towards `latest` in place of each one that does
    /// not. The entries after such a one apply only if the store committed it before the page closed.
    pub fn shrink(&self, mut capacity: usize, latest: &Conversation, generate_revision: impl Fn() -> IString) -> Self {
        let mut entries = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let entry = match entry.batch().filter(|batch| batch.size() > capacity) {
                None => entry.clone(),
                Some(batch) => {
                    let later_batches = self.entries[index..].iter().filter_map(Entry::batch);
                    let text_size: usize = later_batches.map(|batch| batch.size() - measure_blob_bytes(batch)).sum();
                    let partial = entry.base().and_then(|base| {
                        let rest = if text_size <= capacity { latest } else { base.conversation() }.clone();
                        let (draft, draft_files) = (latest.draft.clone(), latest.draft_files.clone());
                        base.clone().write(&Conversation { draft, draft_files, ..rest }, generate_revision())
                    });
                    let marker = || Batch { follows: batch.follows.clone(), changes: Vec::new() };
                    Entry::PartialSave(
                        partial.filter(|partial| partial.size() <= capacity).unwrap_or_else(marker).into(),
                    )
                }
            };
            capacity -= entry.size();
            entries.push(entry);
        }
        Self { entries }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{FilePart, Json, Message};

    const CAPACITY: usize = 10_000;

    /// A conversation whose every change is appended to a log.
    #[derive(Default)]
    struct Writer {
        snapshot: SnapshotWriter,
        log: WriteAheadLog,
    }

    impl Writer {
        fn edit(&mut self, edit: impl FnOnce(&mut Conversation)) {
            let mut conversation = self.snapshot.conversation().clone();
            edit(&mut conversation);
            self.append(|snapshot, revision| snapshot.write(&conversation, revision));
        }

        fn append(&mut self, write: impl FnOnce(&mut SnapshotWriter, IString) -> Option<Batch>) {
            let base = Some(self.snapshot.clone().into());
            let batch = write(&mut self.snapshot, self.log.entries.len().to_string().into()).unwrap().into();
            self.log.entries.push(Entry::Save(PendingBatch { batch, base }));
        }

        /// What the next page reads if the store has committed `committed_count` entries, and whether it reports a loss.
        fn reload(&self, committed_count: usize) -> (Conversation, bool) {
            let mut records = Records::new();
            WriteAheadLog { entries: self.log.entries[..committed_count].to_vec() }.replay(&mut records);
            let shrunk = self.log.shrink(CAPACITY, self.snapshot.conversation(), || "partial".into());
            let mut stashed: WriteAheadLog = Json::of(&shrunk).deserialize().unwrap();
            stashed.replay(&mut records);
            (
                SnapshotWriter::read(records).unwrap().conversation().clone(),
                stashed.entries.iter().any(Entry::is_partial),
            )
        }
    }

    fn write_large_attachment() -> Writer {
        let file =
            FilePart { name: Some("a.png".into()), url: Some("x".repeat(CAPACITY).into()), ..FilePart::default() };
        let mut writer = Writer::default();
        writer.edit(|conversation| conversation.draft_files.push(file.into()));
        writer.append(SnapshotWriter::write_blobs);
        writer.edit(|conversation| conversation.messages.push(Message::user("plum").into()));
        writer.edit(|conversation| conversation.draft = "fig".into());
        writer
    }

    #[test]
    fn text_survives_whether_or_not_the_store_committed_a_large_attachment() {
        for committed_count in 0..=4 {
            let (conversation, is_partial) = write_large_attachment().reload(committed_count);
            let file = &conversation.draft_files[0];
            assert_eq!(
                (conversation.messages.len(), &*conversation.draft, file.name.as_deref()),
                (1, "fig", Some("a.png"))
            );
            assert_eq!((file.url.is_some(), is_partial), (committed_count >= 2, committed_count < 2));
        }
    }

    #[test]
    fn loss_of_a_large_message_is_reported_and_keeps_the_draft() {
        let mut writer = Writer::default();
        writer.edit(|conversation| conversation.messages.push(Message::user(&"x".repeat(CAPACITY)).into()));
        writer.edit(|conversation| conversation.draft = "fig".into());
        let (conversation, is_partial) = writer.reload(0);
        assert_eq!((conversation.messages.len(), &*conversation.draft, is_partial), (0, "fig", true));
    }

    #[test]
    fn roll_back_drops_an_attachment_that_was_removed() {
        let mut writer = write_large_attachment();
        writer.edit(|conversation| conversation.draft_files.clear());
        let (mut base, _) = writer.log.roll_back().unwrap();
        assert!(writer.log.is_empty());
        assert!(base.write(writer.snapshot.conversation(), "next".into()).unwrap().size() < 1000);
        assert_eq!(base.pending_blob_size(), 0);
    }
}
