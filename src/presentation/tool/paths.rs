//! File paths: when two are the same, and how much of one a label needs.

use std::{cell::RefCell, cmp::Ordering};

use crate::model::{IString, Shared};

/// `path` with `/` as its separator, and without redundant components: `./src//a/../b.rs` is `src/b.rs`.
pub fn normalize_path(path: &str) -> IString {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']).filter(|component| !matches!(*component, "" | ".")) {
        if component != ".." || components.pop_if(|parent| *parent != "..").is_none() {
            components.push(component);
        }
    }
    let root = if path.starts_with(['/', '\\']) {
        "/"
    } else if components.is_empty() {
        "."
    } else {
        ""
    };
    [root, &components.join("/")].concat().into()
}

/// The normalized `path` relative to `working_directory`, which ends in `/`, if it is inside that.
pub fn make_relative(path: &IString, working_directory: Option<&IString>) -> IString {
    let relative_path = working_directory.and_then(|directory| path.strip_prefix(directory.as_str()));
    relative_path.map_or_else(|| path.clone(), |path| path.to_owned().into())
}

/// Splits a normalized `path` before its last `component_count` components.
pub fn split_path(path: &str, component_count: usize) -> (&str, &str) {
    let separator = path.rmatch_indices('/').nth(component_count - 1).filter(|_| path != "/");
    path.split_at(separator.map_or(0, |(index, _)| index + 1))
}

/// The normalized paths that a list of rows names. Clones share them, and are equal until two file names collide.
#[derive(Clone, Default, PartialEq)]
pub struct PathIndex {
    /// Sorted from the last component, so the most similar paths are adjacent.
    paths: Shared<RefCell<Vec<IString>>>,
    collision_count: usize,
}

impl PathIndex {
    pub fn insert(&mut self, path: &IString) {
        let search = self.paths.borrow().binary_search_by(|known| compare_reversed(known, path));
        if let Err(index) = search {
            self.paths.borrow_mut().insert(index, path.clone());
            self.collision_count += usize::from(self.count_distinct_components(path) > 1);
        }
    }

    /// How many trailing components distinguish `path` from every other.
    pub fn count_distinct_components(&self, path: &str) -> usize {
        let paths = self.paths.borrow();
        let index = paths.partition_point(|known| compare_reversed(known, path).is_lt());
        let neighbors = paths.iter().skip(index.saturating_sub(1)).take(3).filter(|known| **known != path);
        let count_common =
            |other: &IString| other.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
        neighbors.map(count_common).max().unwrap_or(0) + 1
    }
}

fn compare_reversed(left: &str, right: &str) -> Ordering {
    left.rsplit('/').cmp(right.rsplit('/'))
}
