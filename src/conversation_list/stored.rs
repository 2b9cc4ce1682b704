//! The in-memory copy of the conversation index. An edit applies here at once, and to the index as an effect.

use std::{cmp::Reverse, collections::HashSet, rc::Rc};

use super::ListEffect;
use crate::{
    model::{IString, StorageError, Timestamp},
    storage::ConversationSummary,
};

#[derive(Default)]
pub struct StoredSummaries {
    /// Newest first, so a search for a conversation that is in use ends early.
    summaries: Vec<ConversationSummary>,
    /// The index lacks these summaries, or has an older version: the first write is pending, or a write has failed.
    unsaved_keys: HashSet<IString>,
    failed_keys: HashSet<IString>,
    /// Counts the edits. A read that started before an edit is stale.
    revision: u64,
    is_loaded: bool,
    read_error: Option<StorageError>,
    write_error: Option<StorageError>,
}

impl StoredSummaries {
    pub fn get(&self, key: &str) -> Option<&ConversationSummary> {
        self.summaries.iter().find(|summary| summary.id == key)
    }

    /// The summaries of the conversations that have a user message, newest first. A reset leaves one with no
    /// `created_at`.
    pub fn iter(&self) -> impl Iterator<Item = &ConversationSummary> {
        self.summaries.iter().filter(|summary| self.is_loaded && summary.created_at > 0)
    }

    pub fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    pub fn read_error(&self) -> Option<StorageError> {
        self.read_error
    }

    pub fn write_error(&self) -> Option<StorageError> {
        self.write_error
    }

    pub fn start_read(&self) -> ListEffect {
        ListEffect::ReadIndex { revision: self.revision }
    }

    /// Returns the keys that have left the index, or `None` if the read is stale and must be repeated.
    pub fn finish_read(
        &mut self,
        revision: u64,
        result: Result<Vec<ConversationSummary>, StorageError>,
    ) -> Option<Vec<IString>> {
        if revision != self.revision && result.is_ok() {
            return None;
        }
        (self.is_loaded, self.read_error) = (true, result.as_ref().err().copied());
        let Ok(mut summaries) = result else { return Some(Vec::new()) };
        summaries.retain(|summary| !self.unsaved_keys.contains(&summary.id));
        summaries.extend(self.summaries.extract_if(.., |summary| self.unsaved_keys.contains(&summary.id)));
        summaries.sort_unstable_by(|left, right| get_sort_key(left).cmp(&get_sort_key(right)));
        let keys: HashSet<_> = summaries.iter().map(|summary| summary.id.clone()).collect();
        let previous = std::mem::replace(&mut self.summaries, summaries);
        Some(previous.into_iter().map(|summary| summary.id).filter(|key| !keys.contains(key)).collect())
    }

    /// Edits the summary `key`, which is created if it is absent. Returns the write, unless nothing has changed.
    ///
    /// `edit` must change only the fields that it is about, so that another tab's changes to the others survive.
    pub fn edit(&mut self, key: &IString, edit: Rc<dyn Fn(&mut ConversationSummary)>) -> Option<ListEffect> {
        let blank = ConversationSummary { id: key.clone(), ..Default::default() };
        let previous = self.get(key);
        let mut next = previous.unwrap_or(&blank).clone();
        edit(&mut next);
        if previous == Some(&next) {
            return None;
        }
        let is_new = previous.is_none();
        self.remove(key);
        let index = self.summaries.partition_point(|summary| get_sort_key(summary) < get_sort_key(&next));
        self.summaries.insert(index, next);
        if is_new {
            self.unsaved_keys.insert(key.clone());
        }
        // A summary that another tab has deleted stays absent.
        let edit = move |stored: Option<_>| {
            let mut summary = stored.or_else(|| is_new.then(|| blank.clone()))?;
            edit(&mut summary);
            Some(summary)
        };
        self.rewrite(key).or_else(|| Some(ListEffect::WriteSummary { key: key.clone(), edit: Rc::new(edit) }))
    }

    pub fn finish_write(&mut self, key: IString, result: Result<(), StorageError>) {
        match result {
            Err(error) => {
                self.write_error = Some(error);
                self.unsaved_keys.insert(key.clone());
                self.failed_keys.insert(key);
            }
            Ok(()) if !self.failed_keys.contains(&key) => {
                self.unsaved_keys.remove(&key);
                self.write_error.take_if(|_| self.failed_keys.is_empty());
            }
            Ok(()) => {}
        }
    }

    pub fn retry_writes(&mut self) -> Vec<ListEffect> {
        self.write_error = None;
        self.failed_keys.clone().iter().filter_map(|key| self.rewrite(key)).collect()
    }

    pub fn remove(&mut self, key: &IString) {
        self.summaries.extract_if(.., |summary| summary.id == *key).next();
        self.revision += 1;
    }

    /// Writes the whole summary `key`, if a write of it has failed.
    fn rewrite(&mut self, key: &IString) -> Option<ListEffect> {
        let key = self.failed_keys.take(key)?;
        let summary = self.get(&key)?.clone();
        Some(ListEffect::WriteSummary { key, edit: Rc::new(move |_| Some(summary.clone())) })
    }
}

fn get_sort_key(summary: &ConversationSummary) -> (Reverse<Timestamp>, &str) {
    (Reverse(summary.updated_at), get_public_id(summary))
}

/// The id by which requests, the source and the list name the conversation.
pub fn get_public_id(summary: &ConversationSummary) -> &IString {
    summary.server_id.as_ref().unwrap_or(&summary.id)
}
