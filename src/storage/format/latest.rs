//! The newest messages of a long conversation, to render while all of it is read. Their files have no content.

use super::{blobs::Blobs, head::Head, snapshot_reader::take_message};
use crate::{
    model::LatestMessages,
    storage::{Batch, Records},
};

/// An open reads a conversation of fewer messages whole about as soon.
pub const MIN_COUNT_TO_OPEN: usize = 200;
/// The keys of the first ten messages have no common prefix.
pub const MIN_COUNT: usize = 2 * LATEST_COUNT;
/// About a screenful of short messages.
const LATEST_COUNT: usize = 10;

/// The key prefixes of the last `LATEST_COUNT` messages, if the head in `records` has `min_count` messages or more.
pub fn list_key_prefixes(records: &Records, min_count: usize) -> Vec<String> {
    let Some(count) = count_messages(records, min_count) else { return Vec::new() };
    ((count - LATEST_COUNT) / 10..=(count - 1) / 10).map(|tens| format!("m{tens}")).collect()
}

/// The last `LATEST_COUNT` messages, as far back as `records` hold them.
pub fn read_messages(mut records: Records, min_count: usize) -> Option<LatestMessages> {
    let (count, mut blobs) = (count_messages(&records, min_count)?, Blobs::default());
    let indexes = (count - LATEST_COUNT..count).rev();
    let newest_first: Vec<_> =
        indexes.map_while(|index| Some(take_message(index, &mut records, &mut blobs)?.0)).collect();
    let first_index = count - newest_first.len();
    (first_index < count).then(|| LatestMessages { first_index, messages: newest_first.into_iter().rev().collect() })
}

fn count_messages(records: &Records, min_count: usize) -> Option<usize> {
    Some(Head::parse(records.get(Batch::HEAD)?).ok()?.message_count).filter(|count| *count >= min_count)
}
