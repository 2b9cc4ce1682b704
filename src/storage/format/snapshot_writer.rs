//! Turns each snapshot of a conversation into a batch of only what has changed since the previous one.

use std::mem;

use serde::Serialize;

use super::{
    BRANCH_IDS_KEY, BranchRecord, Changes, DRAFT_FILES_KEY, DRAFT_KEY, Extent, FORM_DRAFT_KEY, INPUT_REQUESTS_KEY,
    NOTE_KEY, QUEUE_KEY, Section,
    blobs::{Blobs, map_files},
    edit::{diff_message, serialize_edits},
    format_branch_prefix, format_message_prefix,
    head::Head,
};
use crate::{
    model::{Branch, Conversation, FilePart, IString, Json, Message, MessageStatus, Paged, Shared, write_sized},
    storage::Batch,
};

/// A finished message up to this size is compacted into one record, which is quicker to read. A larger one would block
/// the page, and its records are few for its size anyway.
const MAX_COMPACTION_SIZE: usize = 1 << 20;

/// What a conversation's records hold, once every batch that it has returned has been applied.
#[derive(Clone, Debug, Default)]
pub struct SnapshotWriter {
    pub(super) conversation: Conversation,
    pub(super) head: Option<String>,
    pub(super) message_extents: Vec<Extent>,
    pub(super) branch_extents: Vec<(Shared<Branch>, Extent)>,
    pub(super) blobs: Blobs,
    /// An object of the head's fields that this version does not know.
    pub(super) unknown_head_fields: Option<Json>,
    pub(super) has_unknown_records: bool,
}

impl SnapshotWriter {
    /// The conversation as it was last read or written.
    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    /// The head record, unless nothing is stored.
    pub fn head(&self) -> Option<&String> {
        self.head.as_ref()
    }

    /// The size of the messages, branches and files, in bytes.
    pub fn size(&self) -> usize {
        let extents = self.message_extents.iter().chain(self.branch_extents.iter().map(|(_, extent)| extent));
        extents.map(|extent| extent.byte_count).sum::<usize>() + self.blobs.size()
    }

    /// The number of bytes that `write_blobs` has yet to write.
    pub fn pending_blob_size(&self) -> usize {
        self.blobs.pending_size()
    }

    /// Whether the records hold something that `conversation` does not, so that they cannot be rebuilt from it.
    pub fn has_unknown_data(&self) -> bool {
        self.has_unknown_records || self.unknown_head_fields.is_some()
    }

    /// Marks the files whose content was never completely written as lost, and returns whether there were any.
    pub fn abandon_incomplete_blobs(&mut self) -> bool {
        self.blobs.abandon_incomplete()
    }

    /// Returns the batch that updates the records to `conversation`, or `None` if they are up to date. The content of
    /// new files follows through `write_blobs`. `revision` must be unique.
    pub fn write(&mut self, conversation: &Conversation, revision: IString) -> Option<Batch> {
        if *conversation == self.conversation {
            return None;
        }
        let previous = mem::replace(&mut self.conversation, conversation.clone());
        let Conversation { messages, branches, input_requests, queue, draft, draft_files, form_draft, note, .. } =
            conversation;
        let mut changes = Changes::new();

        self.message_extents.resize(messages.len().max(previous.messages.len()), Extent::default());
        for index in messages.changes(&previous.messages) {
            self.write_message(index, messages.get(index), previous.messages.get(index), &revision, &mut changes);
        }
        self.message_extents.truncate(messages.len());
        if *branches != previous.branches {
            self.write_branches(branches, &revision, &mut changes);
        }
        if *draft_files != previous.draft_files {
            self.blobs.release(&Section::DraftFiles);
            let files = draft_files.iter().map(|file| self.blobs.encode_file(file, &Section::DraftFiles, &revision));
            changes.push(encode_list(DRAFT_FILES_KEY, &files.collect::<Vec<_>>()));
        }
        if *queue != previous.queue {
            self.blobs.release(&Section::Queue);
            let mut encode_file = |file: &Shared<FilePart>| self.blobs.encode_file(file, &Section::Queue, &revision);
            let queue: Vec<_> = queue.iter().map(|message| map_files(message, &mut encode_file)).collect();
            changes.push(encode_list(QUEUE_KEY, &queue));
        }
        if *input_requests != previous.input_requests {
            changes.push(encode_list(INPUT_REQUESTS_KEY, input_requests));
        }
        if *draft != previous.draft {
            changes.push((DRAFT_KEY.into(), (!draft.is_empty()).then(|| write_sized(draft, draft.len() + 2))));
        }
        for (key, value, previous) in
            [(NOTE_KEY, note, previous.note), (FORM_DRAFT_KEY, form_draft, previous.form_draft)]
        {
            if *value != previous {
                changes.push((key.into(), value.as_ref().map(|value| value.as_str().into())));
            }
        }
        self.blobs.finish_batch(&mut changes);
        Some(self.finish_batch(changes, revision))
    }

    /// Returns a batch with the next part of the files' content, or `None` if all of it is written.
    pub fn write_blobs(&mut self, revision: IString) -> Option<Batch> {
        let mut changes = Changes::new();
        self.blobs.write_chunks(&mut changes);
        (!changes.is_empty()).then(|| self.finish_batch(changes, revision))
    }

    fn write_message(
        &mut self,
        index: usize,
        message: Option<&Shared<Message>>,
        previous: Option<&Shared<Message>>,
        revision: &str,
        changes: &mut Changes,
    ) {
        let (section, prefix) = (Section::Message(index), format_message_prefix(index));
        let extent = &mut self.message_extents[index];
        let is_appendable = |previous: &&Shared<Message>| {
            message.is_some_and(|message| {
                message.id == previous.id
                    && (message.status == MessageStatus::Streaming || extent.byte_count > MAX_COMPACTION_SIZE)
            })
        };
        let base = previous.filter(is_appendable);
        if base.is_none() {
            extent.clear(&prefix, usize::from(message.is_some()), changes);
            self.blobs.release(&section);
        }
        if let Some(message) = message {
            let base = base.cloned().unwrap_or_default();
            let edits = diff_message(message, &base, &mut |file| self.blobs.encode_file(file, &section, revision));
            extent.append(&prefix, serialize_edits(&edits), changes);
        }
    }

    /// A branch is immutable, so it is written once.
    fn write_branches(&mut self, branches: &[Shared<Branch>], revision: &str, changes: &mut Changes) {
        let is_stored = |branch: &&Shared<Branch>| self.branch_extents.iter().any(|(stored, _)| stored == *branch);
        let added: Vec<_> = branches.iter().filter(|branch| !is_stored(branch)).collect();
        for (removed, mut extent) in self.branch_extents.extract_if(.., |(stored, _)| !branches.contains(stored)) {
            let id = removed.id.clone();
            let is_overwritten = added.iter().any(|branch| branch.id == id);
            extent.clear(&format_branch_prefix(&id), usize::from(is_overwritten), changes);
            self.blobs.release(&Section::Branch(id));
        }
        for branch in added {
            let section = Section::Branch(branch.id.clone());
            let mut encode_file = |file: &Shared<FilePart>| self.blobs.encode_file(file, &section, revision);
            let empty = Message::default();
            let messages = branch.messages.iter().map(|message| diff_message(message, &empty, &mut encode_file));
            let shell = Branch { messages: Paged::default(), ..Branch::clone(branch) };
            let record = BranchRecord { branch: shell, messages: messages.collect() };
            let mut extent = Extent::default();
            extent.append(&format_branch_prefix(&branch.id), write_sized(&record, 0), changes);
            self.branch_extents.push((branch.clone(), extent));
        }
        changes.push(encode_list(BRANCH_IDS_KEY, &branches.iter().map(|branch| &branch.id).collect::<Vec<_>>()));
    }

    fn finish_batch(&mut self, mut changes: Changes, revision: IString) -> Batch {
        let mut head = Json::of(&Head::new(&self.conversation, revision));
        if self.unknown_head_fields.is_some() {
            head = head.merge_into(self.unknown_head_fields.as_ref());
        }
        changes.push((Batch::HEAD.into(), Some(head.as_str().into())));
        Batch { follows: self.head.replace(head.as_str().into()), changes }
    }
}

/// An empty list is stored as no record.
fn encode_list<T: Serialize>(key: &str, items: &[T]) -> (String, Option<String>) {
    (key.into(), (!items.is_empty()).then(|| write_sized(&items, 0)))
}
