//! The files that a reply changed.

use super::{
    Outcome, ToolVariants,
    paths::{make_relative, normalize_path},
};
use crate::{
    model::{IString, Paged, Segment, Shared},
    presentation::diff::{FileChange, Hunk},
};

pub struct ChangedFile {
    /// Normalized. For a file that was moved, its last path.
    pub path: IString,
    /// What each call did to it, in order.
    pub hunks: Vec<Shared<Hunk>>,
}

impl ChangedFile {
    /// The net effect of `hunks`.
    pub fn net_change(&self) -> &FileChange {
        let mut changes = self.hunks.iter().map(|hunk| &hunk.change);
        match (changes.clone().next(), changes.clone().next_back()) {
            (_, Some(last @ FileChange::Deleted)) => last,
            (Some(first @ FileChange::Created), _) => first,
            _ => changes.find(|change| matches!(change, FileChange::Moved(_))).unwrap_or(&FileChange::Modified),
        }
    }
}

/// What the calls that succeeded did, those of subagents too, in the order of the paths.
pub fn changed_files(segments: &Paged<Segment>, variants: &ToolVariants) -> Vec<ChangedFile> {
    let mut applied = Vec::new();
    let mut to_visit: Vec<_> = segments.iter().rev().filter_map(Segment::as_call).collect();
    while let Some(call) = to_visit.pop() {
        to_visit.extend(call.subagent.iter().flat_map(|subagent| subagent.calls.iter().rev()));
        let outcome = Outcome::of(call, variants);
        applied.extend(outcome.diff(call).filter(|_| outcome.is_applied(call)).map(|diff| (diff, outcome)));
    }
    let working_directory = applied.iter().find_map(|(_, outcome)| outcome.find_working_directory());
    let resolve_path = |path: &str| make_relative(&normalize_path(path), working_directory.as_ref());
    let mut files: Vec<ChangedFile> = Vec::new();
    for (diff, _) in &applied {
        for hunk in diff.hunks() {
            let Some(path) = hunk.path.as_ref().filter(|_| !hunk.changes_nothing()) else { continue };
            let mut hunks = Vec::new();
            if let FileChange::Moved(source) = &hunk.change
                && let Ok(index) = files.binary_search_by_key(&&resolve_path(source), |file| &file.path)
            {
                hunks = files.remove(index).hunks;
            }
            hunks.push(hunk.clone());
            let path = resolve_path(path);
            match files.binary_search_by_key(&&path, |file| &file.path) {
                Ok(index) => files[index].hunks.append(&mut hunks),
                Err(index) => files.insert(index, ChangedFile { path, hunks }),
            }
        }
    }
    files
}
