//! Derives the entries from the machine's state. The source outranks the index for as long as it responds.

use std::collections::{HashMap, HashSet};

use super::{
    ConversationEntry, ConversationListAction, ConversationListError, ConversationListState, ConversationStatus,
    ListMachine, SourceConversation, get_public_id, title::normalize_title,
};
use crate::{
    model::{ChatError, IString, StorageError},
    storage::ConversationSummary,
};

impl ListMachine {
    pub fn state(&self) -> ConversationListState {
        let all_entries = self.merge_entries(&[], self.pages.is_available(), self.count_visible() + 1);
        let needs_attention =
            |entry: &&ConversationEntry| !entry.is_active && (entry.is_unread || entry.status.is_waiting());
        let attention_count = all_entries.iter().filter(needs_attention).count();
        let is_active_undeletable = all_entries.iter().any(|entry| entry.is_active && !entry.can_delete);
        let mut entries = if self.search.query.is_empty() { all_entries } else { self.list_entries() };
        let has_more = entries.len() > self.count_visible() || self.pages.has_next_page();
        entries.truncate(self.count_visible());
        ConversationListState {
            entries,
            query: self.search.text.clone(),
            has_more,
            is_loading: self.is_reading() || self.search.is_pending,
            attention_count,
            is_active_undeletable,
            error: self.find_error(),
        }
    }

    /// Whether the first read of the index, or a listing of the source, is pending.
    pub fn is_reading(&self) -> bool {
        !self.stored.is_loaded() || self.pages.is_pending()
    }

    /// Every loaded entry, whatever the query.
    pub fn list_all_entries(&self) -> Vec<ConversationEntry> {
        self.merge_entries(&[], self.pages.is_available(), usize::MAX)
    }

    /// Every loaded entry that matches the query.
    pub(super) fn list_entries(&self) -> Vec<ConversationEntry> {
        let search = &self.search;
        if search.query.is_empty() {
            return self.list_all_entries();
        }
        let source_ids: HashSet<_> = search.source_matches.iter().map(|listed| &listed.id).collect();
        // A stored match may be on a page of the source that is not loaded.
        let mut entries = self.merge_entries(&search.source_matches, self.pages.is_complete(), usize::MAX);
        entries.retain(|entry| {
            entry.excerpt.is_some() || source_ids.contains(&entry.id) || search.query.matches_title(&entry.title)
        });
        entries
    }

    /// With `hides_unlisted`, a stored conversation that the source had earlier is omitted unless it is listed now.
    /// Of the conversations that only storage has, it returns the newest `limit`, and those that need attention.
    fn merge_entries(
        &self,
        extra: &[SourceConversation],
        hides_unlisted: bool,
        limit: usize,
    ) -> Vec<ConversationEntry> {
        let mut listed_summaries = HashMap::new();
        let listed = self.pages.conversations().iter().chain(extra);
        let listed: Vec<_> = listed.filter(|listed| listed_summaries.insert(&listed.id, None).is_none()).collect();
        let mut unlisted = Vec::new();
        for summary in self.stored.iter() {
            let id = get_public_id(summary);
            match listed_summaries.get_mut(id) {
                Some(listed_summary) => *listed_summary = Some(summary),
                None if (hides_unlisted && summary.is_on_server) || self.operations.is_deleting(id) => {}
                None if unlisted.len() < limit || summary.is_unread || summary.is_waiting => {
                    unlisted.push(self.build_entry(id, Some(summary), None));
                }
                None => {}
            }
        }
        let listed = listed.into_iter().filter(|listed| !self.operations.is_deleting(&listed.id));
        let listed = listed.map(|listed| self.build_entry(&listed.id, listed_summaries[&listed.id], Some(listed)));
        // Both parts are newest first already. The insertion is stable, so undated entries keep the source's order.
        let mut entries = Vec::<ConversationEntry>::new();
        for entry in listed.chain(unlisted) {
            entries.insert(entries.partition_point(|other| other.updated_at >= entry.updated_at), entry);
        }
        entries
    }

    fn build_entry(
        &self,
        id: &IString,
        summary: Option<&ConversationSummary>,
        listed: Option<&SourceConversation>,
    ) -> ConversationEntry {
        let key = summary.map_or(id, |summary| &summary.id);
        let observation = self.observations.get(key).filter(|observation| observation.id == *id);
        let is_active = *key == self.active_key
            && (summary.is_some() || self.observations.get(key).is_none_or(|observation| observation.id == *id));
        let stored_date = summary.map(|summary| summary.updated_at).filter(|date| *date > 0);
        ConversationEntry {
            id: id.clone(),
            title: self
                .operations
                .find_pending_title(id)
                .cloned()
                .unwrap_or_else(|| self.choose_title(summary, listed)),
            updated_at: stored_date.max(listed.and_then(|listed| listed.updated_at)),
            status: observation.map(|observation| observation.status).or(summary.map(read_status)).unwrap_or_default(),
            is_unread: !is_active && summary.is_some_and(|summary| summary.is_unread),
            has_failed: summary.is_some_and(|summary| summary.has_failed),
            is_active,
            can_delete: listed
                .is_none_or(|listed| !listed.is_undeletable && self.source.is_some_and(|source| source.can_delete)),
            excerpt: self.search.excerpts.get(key).cloned(),
        }
    }

    /// The source's title, unless it has none, or it cannot store the one that the user chose.
    pub(super) fn choose_title(
        &self,
        summary: Option<&ConversationSummary>,
        listed: Option<&SourceConversation>,
    ) -> IString {
        let has_local_title =
            summary.is_some_and(|summary| summary.is_renamed) && !self.source.is_some_and(|source| source.can_rename);
        let listed_title = listed.and_then(|listed| listed.title.as_deref()).map(normalize_title);
        let listed_title = listed_title.filter(|title| !title.is_empty() && !has_local_title);
        listed_title.or_else(|| summary.map(|summary| summary.title.clone())).unwrap_or_default()
    }

    fn find_error(&self) -> Option<ConversationListError> {
        // The chat's own notice reports blocked storage, and a retry cannot help.
        let wrap =
            |error: Option<StorageError>| error.filter(|it| *it != StorageError::Unavailable).map(ChatError::Storage);
        let causes = [
            (ConversationListAction::List, self.pages.error().cloned()),
            (ConversationListAction::List, wrap(self.stored.read_error())),
            (ConversationListAction::Search, self.search.error.clone()),
            (ConversationListAction::Save, wrap(self.stored.write_error())),
        ];
        let build_error = |(action, cause): (_, Option<_>)| Some(ConversationListError { action, cause: cause? });
        self.operations.error().or_else(|| causes.into_iter().find_map(build_error))
    }
}

fn read_status(summary: &ConversationSummary) -> ConversationStatus {
    match summary {
        ConversationSummary { is_running: true, .. } => ConversationStatus::Running,
        ConversationSummary { is_awaiting_input: true, .. } => ConversationStatus::AwaitingInput,
        ConversationSummary { is_waiting: true, .. } => ConversationStatus::AwaitingApproval,
        _ => ConversationStatus::Idle,
    }
}
