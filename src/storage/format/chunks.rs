//! A long value is stored as several records. A browser copies a record three times on its way to disk, so a store
//! that writes them in sequence needs far less memory.

use super::{Changes, Extent};
use crate::storage::Records;

/// The maximum length of a chunk in bytes, without its suffix.
pub const CHUNK_SIZE: usize = 512 << 10;
/// Ends every chunk but the last. No JSON ends with it.
pub const CONTINUATION_SUFFIX: char = '+';

impl Extent {
    /// Appends the JSON `value` to the records whose keys begin with `prefix`.
    pub(super) fn append(&mut self, prefix: &str, value: String, changes: &mut Changes) {
        for chunk in split_chunks(value) {
            self.byte_count += chunk.len();
            changes.push((format!("{prefix}{}", self.record_count), Some(chunk)));
            self.record_count += 1;
        }
    }

    /// Deletes the records from `start_index` on, and resets the extent. The caller overwrites those before it.
    pub(super) fn clear(&mut self, prefix: &str, start_index: usize, changes: &mut Changes) {
        changes.extend((start_index..self.record_count).map(|index| (format!("{prefix}{index}"), None)));
        *self = Self::default();
    }

    /// Removes the next value from `records`. A value whose last chunk is missing is returned incomplete, so it is
    /// not valid JSON.
    pub(super) fn take_next(&mut self, prefix: &str, records: &mut Records) -> Option<String> {
        let mut chunks = Vec::new();
        while let Some(mut chunk) = records.remove(&format!("{prefix}{}", self.record_count)) {
            self.record_count += 1;
            self.byte_count += chunk.len();
            let is_last = !chunk.ends_with(CONTINUATION_SUFFIX);
            if !is_last {
                chunk.pop();
            }
            chunks.push(chunk);
            if is_last {
                break;
            }
        }
        if chunks.len() > 1 { Some(chunks.concat()) } else { chunks.pop() }
    }
}

/// Splits from the end of `value`, so that each chunk can reuse the memory that the previous one freed.
fn split_chunks(mut value: String) -> impl Iterator<Item = String> {
    let mut chunks = Vec::new();
    while value.len() > CHUNK_SIZE {
        chunks.push(value.split_off(value.ceil_char_boundary(value.len() - CHUNK_SIZE)));
        value.push(CONTINUATION_SUFFIX);
        value.shrink_to_fit();
    }
    chunks.push(value);
    chunks.into_iter().rev()
}
