//! The content of files. A long `FilePart::url` is stored once, as a blob, and deleted when no record refers to it.
//!
//! A blob is written after its first reference, a few chunks in each batch. So no batch holds a copy of a whole file,
//! and a file that cannot be saved does not keep the messages from being saved.

use std::{ptr, rc::Rc};

use super::{
    Changes, Section,
    chunks::{CHUNK_SIZE, CONTINUATION_SUFFIX},
};
use crate::{
    model::{FilePart, IString, Message, Segment, Shared},
    storage::{Batch, Records},
};

pub const BLOB_KEY_PREFIX: &str = "file.";
/// Followed by a blob's id, it replaces the `url` of a stored file.
const REFERENCE_PREFIX: &str = "stored-file:";
const MAX_INLINE_URL_LENGTH: usize = 4096;
/// Ends the last chunk, whose content may end with `CONTINUATION_SUFFIX`.
const END_SUFFIX: char = '.';
/// The only record of a blob that was never completed, once that has been reported.
const TOMBSTONE: &str = "-";
const CHUNKS_PER_BATCH: usize = 4;

/// Converts a file to its stored form, or back.
pub type FileMapper<'a> = &'a mut dyn FnMut(&Shared<FilePart>) -> Shared<FilePart>;

#[derive(Clone, Debug, Default)]
pub struct Blobs {
    blobs: Vec<Blob>,
    /// The long URLs that version 1 stored inside other records.
    inline_urls: Vec<IString>,
    /// Joins the chunks of each blob in turn while records are read. WebAssembly never returns memory.
    join_buffer: String,
}

#[derive(Clone, Debug)]
struct Blob {
    id: String,
    /// `None` if the content was lost.
    url: Option<IString>,
    state: State,
    chunk_count: usize,
    referrers: Vec<Section>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Pending {
        written_length: usize,
    },
    Stored,
    /// Its last chunk is absent: another tab is writing it, or closed before it had finished.
    Incomplete,
    Damaged,
}

impl Blobs {
    /// Returns `file` as `referrer` stores it. A new blob takes its id from `revision`.
    pub fn encode_file(&mut self, file: &Shared<FilePart>, referrer: &Section, revision: &str) -> Shared<FilePart> {
        // A URL that looks like a reference is stored as a blob too, so that it is never resolved.
        let needs_blob = |url: &&IString| url.len() > MAX_INLINE_URL_LENGTH || url.starts_with(REFERENCE_PREFIX);
        let Some(url) = file.url.as_ref().filter(needs_blob) else { return file.clone() };
        let index = self.blobs.iter().position(|blob| blob.url.as_ref().is_some_and(|other| is_same_url(other, url)));
        let index = index.unwrap_or_else(|| {
            let (id, state) = (format!("{revision}-{}", self.blobs.len()), State::Pending { written_length: 0 });
            self.blobs.push(Blob { id, url: Some(url.clone()), state, chunk_count: 0, referrers: Vec::new() });
            self.blobs.len() - 1
        });
        let blob = self.add_referrer(index, referrer);
        FilePart { url: Some([REFERENCE_PREFIX, &blob.id].concat().into()), ..FilePart::clone(file) }.into()
    }

    /// The inverse of `encode_file`. It removes the blob's chunks from `records`.
    pub fn decode_file(
        &mut self,
        file: &Shared<FilePart>,
        referrer: &Section,
        records: &mut Records,
    ) -> Shared<FilePart> {
        let Some(id) = file.url.as_ref().and_then(|url| url.strip_prefix(REFERENCE_PREFIX)) else {
            self.inline_urls.extend(file.url.clone().filter(|url| url.len() > MAX_INLINE_URL_LENGTH));
            return file.clone();
        };
        let index = self.blobs.iter().position(|blob| blob.id == id).unwrap_or_else(|| {
            self.blobs.push(Blob::read(id, records, &mut self.join_buffer));
            self.blobs.len() - 1
        });
        FilePart { url: self.add_referrer(index, referrer).url.clone(), ..FilePart::clone(file) }.into()
    }

    /// Call it after the last `decode_file`.
    pub fn finish_reading(&mut self) {
        self.join_buffer = String::new();
    }

    /// Call it when the records of `referrer` are deleted or replaced.
    pub fn release(&mut self, referrer: &Section) {
        self.blobs.iter_mut().for_each(|blob| blob.referrers.retain(|other| other != referrer));
    }

    /// Ends a batch that has encoded or released files: deletes the unreferenced blobs.
    pub fn finish_batch(&mut self, changes: &mut Changes) {
        for blob in self.blobs.extract_if(.., |blob| blob.referrers.is_empty()) {
            blob.delete_chunks(0, changes);
        }
        // This batch may delete the inline copy, so the blob must be complete in it.
        for blob in self.blobs.iter_mut().filter(|blob| blob.is_pending()) {
            let is_moved = |url: &IString| blob.url.as_ref().is_some_and(|other| is_same_url(other, url));
            if self.inline_urls.iter().any(is_moved) {
                while blob.is_pending() {
                    blob.write_chunk(changes);
                }
            }
        }
    }

    /// Writes the next chunks of the pending blobs.
    pub fn write_chunks(&mut self, changes: &mut Changes) {
        for _ in 0..CHUNKS_PER_BATCH {
            if let Some(blob) = self.blobs.iter_mut().find(|blob| blob.is_pending()) {
                blob.write_chunk(changes);
            }
        }
    }

    /// Schedules a tombstone for each incomplete blob, and returns whether there was any.
    pub fn abandon_incomplete(&mut self) -> bool {
        let incomplete = self.blobs.iter_mut().filter(|blob| blob.state == State::Incomplete);
        incomplete.map(|blob| blob.state = State::Pending { written_length: 0 }).count() > 0
    }

    pub fn is_damaged(&self) -> bool {
        self.blobs.iter().any(|blob| blob.state == State::Damaged)
    }

    /// The number of bytes that are not written yet.
    pub fn pending_size(&self) -> usize {
        let measure = |blob: &Blob| match blob.state {
            State::Pending { written_length } => blob.url.as_deref().unwrap_or(TOMBSTONE).len() - written_length,
            _ => 0,
        };
        self.blobs.iter().map(measure).sum()
    }

    /// The length of all content, in bytes.
    pub fn size(&self) -> usize {
        self.blobs.iter().filter_map(|blob| blob.url.as_ref()).map(|url| url.len()).sum()
    }

    fn add_referrer(&mut self, index: usize, referrer: &Section) -> &Blob {
        let blob = &mut self.blobs[index];
        if !blob.referrers.contains(referrer) {
            blob.referrers.push(referrer.clone());
        }
        blob
    }
}

impl Blob {
    fn read(id: &str, records: &mut Records, join_buffer: &mut String) -> Self {
        let mut blob =
            Self { id: id.into(), url: None, state: State::Incomplete, chunk_count: 0, referrers: Vec::new() };
        let mut chunks = Vec::new();
        while blob.state == State::Incomplete
            && let Some(mut chunk) = records.remove(&blob.format_key(blob.chunk_count))
        {
            blob.chunk_count += 1;
            let is_tombstone = chunk == TOMBSTONE;
            let suffix = chunk.pop();
            chunks.push(chunk);
            match suffix {
                Some(CONTINUATION_SUFFIX) => {}
                Some(END_SUFFIX) => {
                    join_buffer.clear();
                    join_buffer.reserve_exact(chunks.iter().map(String::len).sum());
                    // The chunks are freed first, so that the copy below can reuse their memory.
                    join_buffer.extend(chunks.drain(..));
                    (blob.url, blob.state) = (Some(Rc::<str>::from(join_buffer.as_str()).into()), State::Stored);
                }
                _ => blob.state = if is_tombstone { State::Stored } else { State::Damaged },
            }
        }
        blob
    }

    fn is_pending(&self) -> bool {
        matches!(self.state, State::Pending { .. })
    }

    fn write_chunk(&mut self, changes: &mut Changes) {
        let State::Pending { written_length } = self.state else { return };
        let Some(url) = &self.url else {
            self.delete_chunks(1, changes);
            changes.push((self.format_key(0), Some(TOMBSTONE.into())));
            (self.state, self.chunk_count) = (State::Stored, 1);
            return;
        };
        let end = url.floor_char_boundary(written_length + CHUNK_SIZE);
        let mut chunk = String::with_capacity(end - written_length + 1);
        chunk.push_str(&url[written_length..end]);
        chunk.push(if end == url.len() { END_SUFFIX } else { CONTINUATION_SUFFIX });
        changes.push((self.format_key(self.chunk_count), Some(chunk)));
        self.state = if end == url.len() { State::Stored } else { State::Pending { written_length: end } };
        self.chunk_count += 1;
    }

    fn delete_chunks(&self, start_index: usize, changes: &mut Changes) {
        changes.extend((start_index..self.chunk_count).map(|index| (self.format_key(index), None)));
    }

    fn format_key(&self, chunk_index: usize) -> String {
        format!("{BLOB_KEY_PREFIX}{}.{chunk_index}", self.id)
    }
}

/// Returns `message` with `map_file` applied to each of its files.
pub fn map_files(message: &Message, map_file: FileMapper<'_>) -> Shared<Message> {
    let map_segment = |segment: &Segment| match segment {
        Segment::File(file) => Segment::File(map_file(file)),
        other => other.clone(),
    };
    Message { segments: message.segments.iter().map(map_segment).collect(), ..message.clone() }.into()
}

/// Clones share their content, so the megabytes are rarely compared.
fn is_same_url(left: &str, right: &str) -> bool {
    ptr::eq(left, right) || left == right
}

/// How many bytes of `batch` are the content of files.
pub fn measure_blob_bytes(batch: &Batch) -> usize {
    let chunks = batch.changes.iter().filter(|(key, _)| key.starts_with(BLOB_KEY_PREFIX));
    chunks.filter_map(|(_, chunk)| chunk.as_ref()).map(String::len).sum()
}
