//! Keeps the summaries in step with the open conversations and with the source.

use std::{collections::HashMap, rc::Rc};

use super::{
    ConversationStatus, ListMachine, Operation, get_public_id,
    title::{derive_title, normalize_title},
};
use crate::{
    model::{IString, Message, Shared, Timestamp},
    storage::ConversationSummary,
};

/// What the list needs to know of an open conversation. Comparing two does not depend on its length.
#[derive(Clone, Default, PartialEq)]
pub struct Observation {
    pub id: IString,
    pub status: ConversationStatus,
    pub has_failed: bool,
    pub first_user_message: Option<Shared<Message>>,
    pub server_title: Option<IString>,
}

impl ListMachine {
    pub fn activate(&mut self, key: IString) {
        if self.stored.get(&key).is_some() {
            self.edit_summary(&key, |summary| summary.is_unread = false);
        }
        self.active_key = key;
    }

    /// Whether `observation` differs from the previous one of the conversation `key`.
    pub fn is_new_observation(&self, key: &str, observation: Option<&Observation>) -> bool {
        self.observations.get(key) != observation
    }

    /// `observation` is `None` once the conversation `key` is closed, loading, or open in another tab.
    pub fn observe(&mut self, key: &IString, observation: Option<Observation>, now: Timestamp) {
        let previous = self.observations.remove(key);
        let Some(observation) = observation else { return };
        let has_finished = |previous: &Observation| {
            previous.status == ConversationStatus::Running && observation.status != ConversationStatus::Running
        };
        if previous.is_some_and(|previous| has_finished(&previous) || previous.server_title != observation.server_title)
        {
            self.refresh_source();
        }
        self.summarize(key, &observation, now);
        self.observations.insert(key.clone(), observation);
    }

    /// Writes the summary of the conversation `key`, and creates it if the conversation has a user message.
    pub fn summarize(&mut self, key: &IString, observation: &Observation, now: Timestamp) {
        let Some(first_message) = &observation.first_user_message else {
            if self.stored.get(key).is_some() {
                let status = observation.status;
                self.edit_summary(key, move |summary| write_status(summary, status));
            }
            return;
        };
        let server_title = observation.server_title.as_deref().map(normalize_title).filter(|title| !title.is_empty());
        let title = server_title.unwrap_or_else(|| derive_title(first_message));
        let (create, status) = (self.build_creation(key, &observation.id, now), observation.status);
        let (has_failed, is_active) = (observation.has_failed, *key == self.active_key);
        self.edit_summary(key, move |summary| {
            create(summary);
            summary.is_unread |= has_failed && !summary.has_failed && !is_active;
            summary.has_failed = has_failed;
            if summary.title.is_empty() || !(summary.is_renamed || summary.is_on_server) {
                summary.title = title.clone();
            }
            write_status(summary, status);
        });
    }

    /// The conversation `key` has a new message, or its reply has ended.
    pub fn record_message(&mut self, key: &IString, is_reply: bool, now: Timestamp) {
        if self.stored.get(key).is_some_and(|summary| summary.created_at > 0) {
            let is_unread = is_reply && *key != self.active_key;
            self.edit_summary(key, move |summary| {
                (summary.updated_at, summary.is_on_server) = (now, false);
                summary.is_unread |= is_unread;
            });
        }
    }

    /// The user has reset the conversation `key`, which removes its previous content from the list and the source.
    pub fn record_reset(&mut self, key: &IString, now: Timestamp) {
        let Some(id) = self.stored.get(key).filter(|summary| summary.created_at > 0).map(get_public_id).cloned() else {
            return;
        };
        self.edit_summary(key, |summary| {
            *summary = ConversationSummary { id: summary.id.clone(), ..Default::default() }
        });
        if let Some(observation) = self.observations.get(key).cloned() {
            self.summarize(key, &observation, now);
        }
        if self.source.is_some_and(|source| source.can_delete) {
            self.start_operation(Operation::Delete { id, key: None, uses_source: true });
        }
    }

    pub(super) fn store_title(&mut self, id: &IString, title: IString, now: Timestamp) {
        let key = self.resolve_key(id);
        let create = self.build_creation(&key, id, now);
        self.edit_summary(&key, move |summary| {
            create(summary);
            (summary.title, summary.is_renamed) = (title.clone(), true);
        });
    }

    /// Keeps the source's titles and dates for when it is unavailable, and records which conversations it has.
    pub(super) fn copy_source_to_index(&mut self) {
        let listed: HashMap<_, _> = self.pages.conversations().iter().map(|listed| (&listed.id, listed)).collect();
        let updates: Vec<_> = (self.stored.iter())
            .filter_map(|summary| {
                let listed = listed.get(get_public_id(summary))?;
                Some((summary.id.clone(), self.choose_title(Some(summary), Some(listed)), listed.updated_at))
            })
            .collect();
        for (key, title, updated_at) in updates {
            self.edit_summary(&key, move |summary| {
                (summary.title, summary.is_on_server) = (title.clone(), true);
                summary.updated_at = summary.updated_at.max(updated_at.unwrap_or_default());
            });
        }
    }

    /// Returns the edit that gives a summary its id, and a new one its dates, from the source if that lists `id`.
    fn build_creation(&self, key: &IString, id: &IString, now: Timestamp) -> impl Fn(&mut ConversationSummary) + use<> {
        let (listed, server_id) = (self.find_on_source(id).cloned(), Some(id.clone()).filter(|id| id != key));
        move |summary| {
            summary.server_id = server_id.clone();
            if summary.created_at == 0 {
                summary.created_at = now;
                summary.updated_at = listed.as_ref().map_or(now, |listed| listed.updated_at.unwrap_or_default());
                summary.title = listed.as_ref().and_then(|listed| listed.title.clone()).unwrap_or_default();
                summary.is_on_server = listed.is_some();
            }
        }
    }

    fn edit_summary(&mut self, key: &IString, edit: impl Fn(&mut ConversationSummary) + 'static) {
        let write = self.stored.edit(key, Rc::new(edit));
        self.effects.extend(write);
    }
}

fn write_status(summary: &mut ConversationSummary, status: ConversationStatus) {
    summary.is_running = status == ConversationStatus::Running;
    summary.is_waiting = status.is_waiting();
    summary.is_awaiting_input = status == ConversationStatus::AwaitingInput;
}
