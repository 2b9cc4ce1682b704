//! The conversation list as a state machine. It merges the stored index, the open conversations and the host's source.
//!
//! A conversation has a *key*, which is the channel under which it is stored, and an *id*, by which requests and the
//! source name it. They differ after a reset, and where the server assigns ids.

mod entries;
mod history_merge;
mod operations;
mod search;
mod source_pages;
mod state;
mod stored;
mod summaries;
#[cfg(test)]
mod tests;
mod title;

use std::collections::HashMap;

pub use history_merge::{merge_before_send, merge_history};
pub use operations::Operation;
use operations::Operations;
use search::Search;
pub use search::{Excerpt, Query};
pub use source_pages::{ConversationPage, SourceConversation};
use source_pages::{Progress, SourcePages};
pub use state::{
    ConversationEntry, ConversationListAction, ConversationListError, ConversationListState, ConversationStatus,
};
use stored::{StoredSummaries, get_public_id};
pub use summaries::Observation;

use crate::{
    model::{ChatError, IString, StorageError, Timestamp},
    storage::{ConversationSummary, IndexEdit},
};

/// How many entries the list starts with, and how many each `load_more` adds.
const PAGE_SIZE: usize = 30;

/// The optional methods that the host's source has.
#[derive(Clone, Copy, Default)]
pub struct SourceCapabilities {
    pub can_rename: bool,
    pub can_delete: bool,
}

pub enum ListEffect {
    /// Reported to [`ListMachine::finish_index_read`].
    ReadIndex { revision: u64 },
    /// Edits a summary of the index. Reported to [`ListMachine::finish_index_write`].
    WriteSummary { key: IString, edit: IndexEdit },
    /// Cancels the previous request for a page. Reported to [`ListMachine::receive_page`].
    ListSource { cursor: Option<IString> },
    /// Cancels the previous search. `candidates` are keys and titles, and are empty if `text` is blank. Reported to
    /// [`ListMachine::add_matches`] and [`ListMachine::finish_search`].
    Search { text: IString, candidates: Vec<(IString, IString)> },
    /// Reported to [`ListMachine::finish_operation`].
    Perform(Operation),
    /// Opens a conversation in the background, because a page load interrupted its reply.
    Resume { key: IString },
    /// Stops and closes a conversation that another tab has deleted.
    Close { key: IString },
    /// Loads the active conversation again, because another device has changed it.
    ReloadActive,
}

#[derive(Default)]
pub struct ListMachine {
    stored: StoredSummaries,
    source: Option<SourceCapabilities>,
    pages: SourcePages,
    /// The pending refresh looks for changes by others, as opposed to this tab's own.
    expects_external_changes: bool,
    search: Search,
    operations: Operations,
    /// The conversations that this tab has open and may write to, by key.
    observations: HashMap<IString, Observation>,
    active_key: IString,
    /// How many times the user has requested more entries.
    extra_page_count: usize,
    effects: Vec<ListEffect>,
}

impl ListMachine {
    pub fn take_effects(&mut self) -> Vec<ListEffect> {
        std::mem::take(&mut self.effects)
    }

    pub fn set_source(&mut self, source: Option<SourceCapabilities>) {
        let is_added = std::mem::replace(&mut self.source, source).is_none();
        if source.is_none() {
            self.pages = SourcePages::default();
        } else if is_added && self.stored.is_loaded() {
            self.refresh_source();
        }
    }

    /// Reads the index and the source again.
    pub fn refresh(&mut self) {
        self.effects.push(self.stored.start_read());
        self.expects_external_changes = true;
        self.refresh_source();
    }

    /// Reads the index alone.
    pub fn refresh_index(&mut self) {
        self.effects.push(self.stored.start_read());
    }

    pub fn finish_index_read(&mut self, revision: u64, result: Result<Vec<ConversationSummary>, StorageError>) {
        let was_loaded = self.stored.is_loaded();
        let Some(deleted_keys) = self.stored.finish_read(revision, result) else { return self.refresh_index() };
        self.effects.extend(deleted_keys.into_iter().map(|key| ListEffect::Close { key }));
        if !was_loaded {
            let interrupted = self.stored.iter().filter(|summary| summary.is_running && summary.id != self.active_key);
            self.effects.extend(interrupted.map(|summary| ListEffect::Resume { key: summary.id.clone() }));
            self.activate(self.active_key.clone());
            self.copy_source_to_index();
            self.restart_search();
        }
    }

    pub fn finish_index_write(&mut self, key: IString, result: Result<(), StorageError>) {
        self.stored.finish_write(key, result);
    }

    pub fn receive_page(&mut self, result: Result<ConversationPage, ChatError>) {
        let previous_version = self.find_active_version();
        match self.pages.receive_page(result) {
            Progress::Continue(cursor) => self.effects.push(ListEffect::ListSource { cursor: Some(cursor) }),
            Progress::Failed => {}
            Progress::Complete => {
                self.copy_source_to_index();
                let has_changed = previous_version.zip(self.find_active_version()).is_some_and(|(old, new)| old != new);
                if std::mem::take(&mut self.expects_external_changes) && has_changed {
                    self.effects.push(ListEffect::ReloadActive);
                }
            }
        }
    }

    pub fn load_more(&mut self) {
        if self.list_entries().len() > self.count_visible() {
            self.extra_page_count += 1;
        } else if let Some(cursor) = self.pages.start_next_page() {
            self.extra_page_count += 1;
            self.effects.push(ListEffect::ListSource { cursor: Some(cursor) });
        }
    }

    /// Repeats whatever has failed.
    pub fn retry(&mut self) {
        let writes = self.stored.retry_writes();
        self.effects.extend(writes);
        if let Some(operation) = self.operations.take_failed() {
            self.start_operation(operation);
        }
        if self.search.error.is_some() {
            self.restart_search();
        }
        self.refresh();
    }

    pub fn search(&mut self, text: IString) {
        if std::mem::replace(&mut self.search.text, text.clone()).trim() != text.trim() {
            self.extra_page_count = 0;
            self.search.query = Query::parse(&text);
            self.restart_search();
        }
    }

    pub fn add_matches(&mut self, excerpts_by_key: Vec<(IString, Excerpt)>) {
        self.search.excerpts.extend(excerpts_by_key);
    }

    /// `result` is that of the source's `search`, or empty without one.
    pub fn finish_search(&mut self, result: Result<Vec<SourceConversation>, ChatError>) {
        self.search.is_pending = false;
        self.search.error = result.map(|matches| self.search.source_matches = matches).err();
    }

    /// Returns the key under which the conversation `id` is stored, or is to be stored.
    pub fn resolve_key(&self, id: &IString) -> IString {
        let stored = self.stored.iter().find(|summary| get_public_id(summary) == id).map(|summary| &summary.id);
        let open = || self.observations.iter().find(|(_, observation)| observation.id == *id).map(|(key, _)| key);
        // After a reset, the key `id` holds a conversation with another id.
        let is_key_taken = self.stored.get(id).is_some() || self.observations.contains_key(id);
        match stored.or_else(open) {
            Some(key) => key.clone(),
            None if is_key_taken && self.is_listed_by_source(id) => format!("source:{id}").into(),
            None => id.clone(),
        }
    }

    pub fn is_listed_by_source(&self, id: &str) -> bool {
        self.find_on_source(id).is_some()
    }

    pub fn has_summary(&self, key: &str) -> bool {
        self.stored.get(key).is_some()
    }

    fn refresh_source(&mut self) {
        if self.source.is_some() {
            self.pages.start_refresh();
            self.effects.push(ListEffect::ListSource { cursor: None });
        }
    }

    fn restart_search(&mut self) {
        let Search { text, query, .. } = std::mem::take(&mut self.search);
        let summaries = self.stored.iter().take_while(|_| !query.is_empty());
        let candidates = summaries.map(|summary| (summary.id.clone(), summary.title.clone())).collect();
        self.effects.push(ListEffect::Search { text: text.clone(), candidates });
        self.search = Search { is_pending: !query.is_empty(), text, query, ..Search::default() };
    }

    fn find_on_source(&self, id: &str) -> Option<&SourceConversation> {
        self.pages.find(id).or_else(|| self.search.source_matches.iter().find(|listed| listed.id == id))
    }

    fn find_active_version(&self) -> Option<Timestamp> {
        self.pages.find(&self.observations.get(&self.active_key)?.id)?.updated_at
    }

    /// Whether the conversation `id` has an entry.
    pub fn is_known(&self, id: &IString) -> bool {
        self.is_listed_by_source(id) || self.stored.iter().any(|summary| get_public_id(summary) == id)
    }

    fn count_visible(&self) -> usize {
        (self.extra_page_count + 1) * PAGE_SIZE
    }
}
