//! The stored format, version 2: a conversation as keyed text records. `docs/storage.md` describes it.
//!
//! Version 2 only adds to version 1, so the migration is the new head that the next batch writes anyway.

mod blobs;
mod chunks;
mod edit;
mod head;
pub mod latest;
mod snapshot_reader;
mod snapshot_writer;
#[cfg(test)]
mod tests;

pub use blobs::{BLOB_KEY_PREFIX, measure_blob_bytes};
pub use chunks::CHUNK_SIZE;
pub use head::check_version;
use serde::{Deserialize, Serialize};
pub use snapshot_reader::SnapshotReader;
pub use snapshot_writer::SnapshotWriter;

use crate::model::{Branch, IString};

// The parts that can be large, or that change by themselves, each have a record of their own.
const DRAFT_KEY: &str = "draft";
const DRAFT_FILES_KEY: &str = "draftFiles";
const FORM_DRAFT_KEY: &str = "formDraft";
const QUEUE_KEY: &str = "queue";
const NOTE_KEY: &str = "note";
const INPUT_REQUESTS_KEY: &str = "inputRequests";
const BRANCH_IDS_KEY: &str = "branches";

type Changes = Vec<(String, Option<String>)>;

/// A part of a conversation that may refer to blobs.
#[derive(Clone, Debug, PartialEq)]
enum Section {
    Message(usize),
    Branch(IString),
    Queue,
    DraftFiles,
}

/// The records that one message or branch takes.
#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    record_count: usize,
    byte_count: usize,
}

#[derive(Serialize, Deserialize)]
struct BranchRecord {
    /// Without its messages.
    branch: Branch,
    messages: Vec<Vec<edit::Edit>>,
}

/// The key of one record of a message or a branch is this prefix and the record's index.
fn format_message_prefix(message_index: usize) -> String {
    format!("m{message_index}.")
}

fn format_branch_prefix(branch_id: &str) -> String {
    format!("branch.{branch_id}.")
}
