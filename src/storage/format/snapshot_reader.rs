//! Reads a conversation from its records: all of it or none, since saving over a part would lose the rest for good.

use std::mem;

use serde::de::DeserializeOwned;

use super::{
    BRANCH_IDS_KEY, BranchRecord, DRAFT_FILES_KEY, DRAFT_KEY, Extent, FORM_DRAFT_KEY, INPUT_REQUESTS_KEY, NOTE_KEY,
    QUEUE_KEY, Section, SnapshotWriter,
    blobs::{Blobs, map_files},
    edit::apply_edits,
    format_branch_prefix, format_message_prefix,
    head::Head,
};
use crate::{
    model::{Conversation, FilePart, IString, Json, JsonObject, Message, ObjectBuilder, Shared, StorageError},
    storage::{Batch, Records},
};

/// How many bytes one `advance` reads before it returns.
const SLICE_SIZE: usize = 256 << 10;

/// Reads in slices, between which the page can handle events.
#[derive(Default)]
pub struct SnapshotReader {
    /// The records that have not been read.
    records: Records,
    version: u64,
    message_count: usize,
    branch_ids: Vec<IString>,
    snapshot: SnapshotWriter,
}

impl SnapshotWriter {
    /// Reads `records` in one go.
    pub fn read(records: Records) -> Result<Self, StorageError> {
        let mut reader = SnapshotReader::new(records)?;
        loop {
            if let Some(snapshot) = reader.advance()? {
                return Ok(snapshot);
            }
        }
    }
}

impl SnapshotReader {
    pub fn new(mut records: Records) -> Result<Self, StorageError> {
        if records.is_empty() {
            return Ok(Self::default());
        }
        let head_text = records.remove(Batch::HEAD).ok_or(StorageError::Damaged)?;
        let head = Head::parse(&head_text)?;
        let unknown_head_fields = collect_unknown_fields(&head_text, &head);
        let (version, message_count, conversation) = (head.version, head.message_count, head.into_conversation());
        let snapshot =
            SnapshotWriter { conversation, head: Some(head_text), unknown_head_fields, ..Default::default() };
        let branch_ids = take_record(&mut records, BRANCH_IDS_KEY).ok_or(StorageError::Damaged)?;
        Ok(Self { records, version, message_count, branch_ids, snapshot })
    }

    /// Reads the next slice, and returns the result if that was the last.
    pub fn advance(&mut self) -> Result<Option<SnapshotWriter>, StorageError> {
        let (mut byte_count, initial_blob_size) = (0, self.snapshot.blobs.size());
        while byte_count + self.snapshot.blobs.size() < initial_blob_size + SLICE_SIZE {
            let Conversation { messages, branches, .. } = &self.snapshot.conversation;
            let extent = if messages.len() < self.message_count {
                self.read_next_message()
            } else if let Some(id) = self.branch_ids.get(branches.len()) {
                self.read_branch(id.clone())
            } else {
                return self.finish().map(Some).ok_or(StorageError::Damaged);
            };
            byte_count += extent.ok_or(StorageError::Damaged)?.byte_count;
        }
        Ok(None)
    }

    fn read_next_message(&mut self) -> Option<Extent> {
        let SnapshotWriter { conversation, message_extents, blobs, .. } = &mut self.snapshot;
        let (message, extent) = take_message(conversation.messages.len(), &mut self.records, blobs)?;
        conversation.messages.push(message);
        message_extents.push(extent);
        Some(extent)
    }

    fn read_branch(&mut self, id: IString) -> Option<Extent> {
        let (mut extent, section) = (Extent::default(), Section::Branch(id.clone()));
        let text = extent.take_next(&format_branch_prefix(&id), &mut self.records)?;
        let BranchRecord { mut branch, messages } = serde_json::from_str(&text).ok()?;
        let SnapshotWriter { conversation, branch_extents, blobs, .. } = &mut self.snapshot;
        for edits in messages {
            let mut message = Message::default();
            apply_edits(&mut message, edits, &mut |file| blobs.decode_file(file, &section, &mut self.records))?;
            branch.messages.push(message.into());
        }
        let branch = Shared::new(branch);
        conversation.branches.push(branch.clone());
        branch_extents.push((branch, extent));
        Some(extent)
    }

    fn finish(&mut self) -> Option<SnapshotWriter> {
        let (records, mut snapshot) = (&mut self.records, mem::take(&mut self.snapshot));
        let SnapshotWriter { conversation, blobs, .. } = &mut snapshot;
        conversation.draft = take_record(records, DRAFT_KEY)?;
        conversation.input_requests = take_record(records, INPUT_REQUESTS_KEY)?;
        for (key, value) in [(NOTE_KEY, &mut conversation.note), (FORM_DRAFT_KEY, &mut conversation.form_draft)] {
            *value = records.remove(key).map(|text| text.parse()).transpose().ok()?;
        }
        for file in take_record::<Vec<Shared<FilePart>>>(records, DRAFT_FILES_KEY)? {
            conversation.draft_files.push(blobs.decode_file(&file, &Section::DraftFiles, records));
        }
        for message in take_record::<Vec<Message>>(records, QUEUE_KEY)? {
            conversation.queue.push(map_files(&message, &mut |file| blobs.decode_file(file, &Section::Queue, records)));
        }
        blobs.finish_reading();
        // A message record that nothing led to follows one that is missing.
        let is_stray = |key: &String| self.version == 1 || is_message_key(key);
        if blobs.is_damaged() || records.keys().any(is_stray) {
            return None;
        }
        snapshot.has_unknown_records = !records.is_empty();
        Some(snapshot)
    }
}

/// Removes the message `index` from `records`. Returns `None` if it is absent or damaged.
pub(super) fn take_message(
    index: usize,
    records: &mut Records,
    blobs: &mut Blobs,
) -> Option<(Shared<Message>, Extent)> {
    let (section, prefix) = (Section::Message(index), format_message_prefix(index));
    let (mut message, mut extent) = (Message::default(), Extent::default());
    while let Some(text) = extent.take_next(&prefix, records) {
        let edits = serde_json::from_str(&text).ok()?;
        drop(text);
        apply_edits(&mut message, edits, &mut |file| blobs.decode_file(file, &section, records))?;
    }
    (extent.record_count > 0).then(|| (message.into(), extent))
}

/// An absent record is the default value, and a damaged one is `None`.
fn take_record<T: DeserializeOwned + Default>(records: &mut Records, key: &str) -> Option<T> {
    records.remove(key).map_or_else(|| Some(T::default()), |text| serde_json::from_str(&text).ok())
}

fn is_message_key(key: &str) -> bool {
    key.strip_prefix('m').is_some_and(|rest| rest.starts_with(|character: char| character.is_ascii_digit()))
}

fn collect_unknown_fields(head_text: &str, head: &Head) -> Option<Json> {
    let (stored, known) = (JsonObject::parse(head_text).ok()?, Json::of(head));
    let known = known.object();
    let is_unknown = |name: &str| known.fields().iter().all(|(known_name, _)| known_name != name);
    let unknown = stored.fields().iter().filter(|(name, _)| is_unknown(name));
    let fields =
        unknown.fold(ObjectBuilder::new(), |fields, (name, value)| fields.with_json(name, Some(value.to_json())));
    (!fields.is_empty()).then(|| fields.build())
}
