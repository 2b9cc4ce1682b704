//! Finds what two sequences of lines, or of words, have in common.
//!
//! Only Myers' search is taken from `similar`, for one item type: its general entry points would put every algorithm
//! that it has into the download.

use std::{convert::Infallible, time::Duration};

use similar::{
    Instant,
    algorithms::{DiffHook, myers},
};

const SEARCH_TIME: Duration = Duration::from_millis(12);
/// A search among this many items is over in well under a millisecond, so it needs no clock.
pub const QUICK_SEARCH: usize = 300;

/// The time that the searches for one call share. It starts with the first that is large.
#[derive(Default)]
pub struct Budget {
    deadline: Option<Instant>,
}

pub struct Common {
    /// The indices of equal items, rising on both sides.
    pub pairs: Vec<(usize, usize)>,
    /// The search was cut short, so there may be more.
    pub is_coarse: bool,
}

impl Budget {
    /// No time at all, so that a test need not wait for it to run out.
    #[cfg(test)]
    pub fn spent() -> Self {
        Self { deadline: Some(Instant::now() - Duration::from_millis(1)) }
    }
}

/// The lengths of the equal beginnings, and of the equal ends in what is left.
pub fn equal_ends(old: &[&str], new: &[&str]) -> (usize, usize) {
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let head = old.iter().zip(new).take_while(is_same).count();
    (head, old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count())
}

pub fn common_within(old: &[&str], new: &[&str], budget: &mut Budget) -> Common {
    let (head, tail) = equal_ends(old, new);
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let (old_hashes, new_hashes) = (hashes(&old[head..old_end]), hashes(&new[head..new_end]));
    // What only one side has cannot match. Without it, a rewrite leaves next to nothing to search.
    let (old_indices, old_shared) = also_in(&old_hashes, &new_hashes);
    let (new_indices, new_shared) = also_in(&new_hashes, &old_hashes);

    let is_large = old_shared.len() + new_shared.len() > QUICK_SEARCH;
    let deadline = is_large.then(|| *budget.deadline.get_or_insert_with(|| Instant::now() + SEARCH_TIME));
    let mut found = Pairs(Vec::new());
    let (old_range, new_range) = (0..old_shared.len(), 0..new_shared.len());
    let Ok(()) = myers::diff_deadline_raw(&mut found, &old_shared[..], old_range, &new_shared[..], new_range, deadline);

    let middle = found.0.into_iter().map(|(old, new)| (head + old_indices[old], head + new_indices[new]));
    let mut pairs: Vec<_> = (0..head).map(|index| (index, index)).collect();
    // Two lines with one hash must not hide a change.
    pairs.extend(middle.filter(|&(old_index, new_index)| old[old_index] == new[new_index]));
    pairs.extend((old_end..old.len()).zip(new_end..));
    Common { pairs, is_coarse: deadline.is_some_and(|deadline| Instant::now() > deadline) }
}

/// FNV-1a.
fn hashes(items: &[&str]) -> Vec<u32> {
    let hash = |item: &&str| {
        item.bytes().fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    };
    items.iter().map(hash).collect()
}

/// The indices and values of `hashes` that `others` may hold too, going by a bit set that errs once in 64 times.
fn also_in(hashes: &[u32], others: &[u32]) -> (Vec<usize>, Vec<u32>) {
    let mut seen = vec![0_u64; others.len() + 1];
    let place = |hash: u32| ((hash >> 6) as usize % (others.len() + 1), 1 << (hash & 63));
    for (word, bit) in others.iter().map(|&hash| place(hash)) {
        seen[word] |= bit;
    }
    let is_seen = |&(_, hash): &(usize, u32)| {
        let (word, bit) = place(hash);
        seen[word] & bit != 0
    };
    hashes.iter().copied().enumerate().filter(is_seen).unzip()
}

struct Pairs(Vec<(usize, usize)>);

impl DiffHook for Pairs {
    type Error = Infallible;

    fn equal(&mut self, old: usize, new: usize, len: usize) -> Result<(), Infallible> {
        self.0.extend((old..old + len).zip(new..));
        Ok(())
    }
}
