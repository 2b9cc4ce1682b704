//! The records of a conversation index: a head, and one record for each summary, so that a write costs what changed.

use std::collections::HashMap;

use super::ConversationSummary;
use crate::{
    model::{IString, Json, JsonRef, ObjectBuilder, StorageError},
    storage::{Batch, Records, compute_digest, format::check_version},
};

/// Version 2 had the summaries in the lists `s0` to `s15`.
const VERSION: u64 = 3;
const SHARD_PREFIX: char = 's';
const SUMMARY_PREFIX: &str = "c.";

/// The new summary of each id. `None` deletes it.
pub type Updates = HashMap<IString, Option<ConversationSummary>>;

/// An index as it was last read or written.
#[derive(Default)]
pub struct IndexSnapshot {
    /// In the current version. A summary's record may have unknown fields.
    records: Records,
    summaries: Updates,
    /// The changes that convert the stored records from version 2. The next batch includes them.
    migration: Vec<(String, Option<String>)>,
}

impl IndexSnapshot {
    pub fn parse(records: Records) -> Result<Self, StorageError> {
        records.get(Batch::HEAD).map_or(Ok(()), |head| check_version(head, VERSION))?;
        let mut snapshot = Self { records, ..Self::default() };
        let shards: Vec<_> = snapshot.records.extract_if(|key, _| key.starts_with(SHARD_PREFIX)).collect();
        for (shard_key, shard) in shards {
            for entry in JsonRef::parse(&shard).map_err(|_| StorageError::Damaged)?.list() {
                let key = format_summary_key(&entry.object().text("id").ok_or(StorageError::Damaged)?);
                // Web Storage has no transactions, so an interrupted migration may have written a newer record.
                let value = snapshot.records.entry(key.clone()).or_insert_with(|| entry.as_str().into());
                snapshot.migration.push((key, Some(value.clone())));
            }
            snapshot.migration.push((shard_key, None));
        }
        for (_, text) in snapshot.records.iter().filter(|(key, _)| key.starts_with(SUMMARY_PREFIX)) {
            let summary: ConversationSummary = serde_json::from_str(text).map_err(|_| StorageError::Damaged)?;
            snapshot.summaries.insert(summary.id.clone(), Some(summary));
        }
        Ok(snapshot)
    }

    pub fn head(&self) -> Option<&String> {
        self.records.get(Batch::HEAD)
    }

    pub fn get(&self, id: &str) -> Option<&ConversationSummary> {
        self.summaries.get(id)?.as_ref()
    }

    /// Returns every summary as it is after `updates`, in no particular order.
    pub fn list_summaries(&self, updates: &Updates) -> Vec<ConversationSummary> {
        let unchanged = self.summaries.iter().filter(|(id, _)| !updates.contains_key(*id));
        unchanged.chain(updates).filter_map(|(_, summary)| summary.clone()).collect()
    }

    /// Returns the batch that writes `updates`, or `None` if they change nothing.
    pub fn build_batch(&self, updates: &Updates, revision: &str) -> Option<Batch> {
        let mut changes = self.migration.clone();
        for (id, summary) in updates.iter().filter(|(id, summary)| self.get(id) != summary.as_ref()) {
            let key = format_summary_key(id);
            let stored = self.records.get(&key).and_then(|text| text.parse().ok());
            let value = summary.as_ref().map(|summary| Json::of(summary).merge_into(stored.as_ref()).as_str().into());
            changes.push((key, value));
        }
        if changes.len() == self.migration.len() {
            return None;
        }
        let head = ObjectBuilder::new().with("version", &VERSION).with("revision", revision).build();
        changes.push((Batch::HEAD.into(), Some(head.as_str().into())));
        Some(Batch { follows: self.head().cloned(), changes })
    }

    /// Records that `batch`, which was built from `updates`, has been saved.
    pub fn commit(&mut self, batch: &Batch, updates: Updates) {
        batch.apply(&mut self.records);
        self.summaries.extend(updates);
        self.migration = Vec::new();
    }
}

fn format_summary_key(id: &str) -> String {
    [SUMMARY_PREFIX, &compute_digest(&[id])].concat()
}
