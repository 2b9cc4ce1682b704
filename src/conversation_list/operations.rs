//! Renames and deletions that are in progress. The list shows their outcome at once, and reverts it if they fail.

use super::{
    ConversationListAction, ConversationListError, ConversationStatus, ListEffect, ListMachine, title::normalize_title,
};
use crate::model::{ChatError, IString, Timestamp};

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// Renames the conversation `id` on the source.
    Rename { id: IString, title: IString },
    /// Stops the conversation that is stored under `key`, deletes it on the server, and then deletes it from storage.
    /// Without a `key`, only the source's copy is deleted.
    Delete { id: IString, key: Option<IString>, uses_source: bool },
}

impl ListMachine {
    /// A blank `title` is ignored.
    pub fn rename(&mut self, id: IString, title: &str, now: Timestamp) {
        let title = normalize_title(title);
        if title.is_empty() || !self.is_known(&id) {
            return;
        }
        if self.source.is_some_and(|source| source.can_rename) && self.may_be_on_source(&id) {
            self.start_operation(Operation::Rename { id, title });
        } else {
            self.store_title(&id, title, now);
        }
    }

    pub fn delete(&mut self, id: IString) {
        let uses_source = self.source.is_some_and(|source| source.can_delete) && self.may_be_on_source(&id);
        self.start_operation(Operation::Delete { key: Some(self.resolve_key(&id)), id, uses_source });
    }

    pub fn finish_operation(&mut self, operation: Operation, result: Result<(), ChatError>, now: Timestamp) {
        if !self.operations.finish(&operation, result) {
            return;
        }
        for conversations in [self.pages.conversations_mut(), &mut self.search.source_matches] {
            match &operation {
                Operation::Rename { id, title } => conversations
                    .iter_mut()
                    .filter(|conversation| conversation.id == *id)
                    .for_each(|conversation| conversation.title = Some(title.clone())),
                Operation::Delete { id, .. } => conversations.retain(|conversation| conversation.id != *id),
            }
        }
        match operation {
            Operation::Rename { id, title } => self.store_title(&id, title, now),
            Operation::Delete { key, .. } => key.iter().for_each(|key| self.stored.remove(key)),
        }
        // A listing that is pending may predate the operation.
        self.refresh_source();
    }

    pub(super) fn start_operation(&mut self, operation: Operation) {
        if self.operations.start(&operation) {
            self.effects.push(ListEffect::Perform(operation));
        }
    }

    /// False only if the source has listed all that it has, and no reply can have added `id` since.
    fn may_be_on_source(&self, id: &IString) -> bool {
        let is_idle = self.observations.values().all(|open| open.id != *id || open.status == ConversationStatus::Idle);
        self.is_listed_by_source(id) || !self.pages.is_complete() || self.pages.is_pending() || !is_idle
    }
}

#[derive(Default)]
pub struct Operations {
    pending: Vec<Operation>,
    failed: Option<(Operation, ChatError)>,
}

impl Operations {
    /// Returns false if `operation` is pending already.
    pub fn start(&mut self, operation: &Operation) -> bool {
        self.failed = None;
        (!self.pending.contains(operation)).then(|| self.pending.push(operation.clone())).is_some()
    }

    /// Returns true if `operation` was pending and has succeeded.
    pub fn finish(&mut self, operation: &Operation, result: Result<(), ChatError>) -> bool {
        let Some(operation) = self.pending.extract_if(.., |pending| pending == operation).next() else { return false };
        result.map_err(|error| self.failed = Some((operation, error))).is_ok()
    }

    pub fn take_failed(&mut self) -> Option<Operation> {
        self.failed.take().map(|(operation, _)| operation)
    }

    pub fn find_pending_title(&self, conversation_id: &IString) -> Option<&IString> {
        self.pending.iter().rev().find_map(|operation| match operation {
            Operation::Rename { id, title } if id == conversation_id => Some(title),
            _ => None,
        })
    }

    pub fn is_deleting(&self, conversation_id: &IString) -> bool {
        self.pending.iter().any(|operation| matches!(operation, Operation::Delete { id, .. } if id == conversation_id))
    }

    pub fn error(&self) -> Option<ConversationListError> {
        let (operation, cause) = self.failed.clone()?;
        let action = match operation {
            Operation::Rename { .. } => ConversationListAction::Rename,
            Operation::Delete { .. } => ConversationListAction::Delete,
        };
        Some(ConversationListError { action, cause })
    }
}
