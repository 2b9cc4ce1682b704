//! Line diffs with changed words, from two texts or from a patch. The work for one call is bounded.

mod line_ends;
mod matching;
mod patch;
mod search_replace;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use line_ends::lines_of;
pub use matching::Budget;
pub use patch::read_patch;
pub use words::LONGEST_MARKED_LINE;

use crate::model::IString;

/// Folding fewer lines than this would save no space.
const SHORTEST_FOLD: usize = 3;
/// In a change of more lines than this on either side, lines are paired in order and not by likeness.
const MOST_LINES_TO_PAIR: usize = 8;

/// What a change does to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffLineKind {
    /// The line is new.
    Add,
    /// The line is gone.
    Remove,
    /// The line stays.
    Context,
}

impl DiffLineKind {
    /// The spelling in `data-kind`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Remove => "remove",
            Self::Context => "context",
        }
    }
}

/// One line of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiffLine<'a> {
    /// What happens to it.
    pub kind: DiffLineKind,
    /// Its characters, without the line end.
    pub text: &'a str,
    /// The file that it is in, if the call says.
    pub path: Option<&'a str>,
}

/// What happens to a file as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FileChange {
    #[default]
    Modified,
    Created,
    Deleted,
    /// From this path.
    Moved(IString),
    /// Created or replaced. The old content, if there was any, is unknown.
    Overwritten,
}

/// One stretch of one file: a write, an edit, or a hunk of a patch.
#[derive(Default)]
pub struct Hunk {
    /// The file, if the call names it.
    pub path: Option<IString>,
    /// What happens to the file.
    pub change: FileChange,
    /// A patch's own `@@` line.
    pub heading: Option<IString>,
    /// The number of the first line in the old file and in the new one, if they are known.
    pub first_numbers: Option<[usize; 2]>,
    /// The call changes lines that it does not list, as in a binary file.
    pub has_unlisted_lines: bool,
    /// The number of lines added.
    pub added: usize,
    /// The number of lines removed.
    pub removed: usize,
    /// The edit applies to every occurrence, of which the lines show one.
    pub replaces_all: bool,
    /// Lines are compared without their ends, so this change does not show in them.
    pub line_ends_differ: bool,
    /// Time ran out, so some unchanged lines may show as removed and added.
    pub is_coarse: bool,
    /// Every line in turn: one allocation, however many lines there are.
    text: String,
    lines: Vec<Line>,
}

struct Line {
    kind: DiffLineKind,
    /// Where it ends in `text`.
    end: usize,
    /// How many lines of the old text, and of the new one, precede it in the hunk.
    offsets: [u32; 2],
    /// The line on the other side that this one became, or came from.
    partner: Option<usize>,
}

/// Consecutive lines of a [`Hunk`].
#[derive(Clone, Debug, PartialEq)]
pub enum Run {
    Shown(Range<usize>),
    /// Unchanged, and far from any change.
    Folded(Range<usize>),
}

impl Hunk {
    /// Compares two texts line by line.
    pub fn between(old: &str, new: &str, budget: &mut Budget) -> Self {
        let (old_lines, new_lines) = (lines_of(old), lines_of(new));
        let common = matching::common_within(&old_lines, &new_lines, budget);
        let text = String::with_capacity(old.len() + new.len());
        let mut hunk = Self { text, is_coarse: common.is_coarse, ..Self::default() };
        let (mut next_old, mut next_new) = (0, 0);
        for (old_index, new_index) in common.pairs {
            hunk.push_change(&old_lines[next_old..old_index], &new_lines[next_new..new_index]);
            hunk.push(DiffLineKind::Context, new_lines[new_index]);
            (next_old, next_new) = (old_index + 1, new_index + 1);
        }
        hunk.push_change(&old_lines[next_old..], &new_lines[next_new..]);
        hunk.line_ends_differ = if hunk.has_changed_lines() { line_ends::differ(old, new) } else { old != new };
        hunk
    }

    /// A change to `path` whose lines are not given.
    pub fn without_lines(path: IString, change: FileChange) -> Self {
        let has_unlisted_lines = !matches!(change, FileChange::Moved(_));
        Self { path: Some(path), change, has_unlisted_lines, ..Self::default() }
    }

    /// The numbers of the line at `index` in the old file and in the new one, where it is in them.
    pub fn line_numbers(&self, index: usize) -> [Option<usize>; 2] {
        let Line { kind, offsets, .. } = self.lines[index];
        [(0, DiffLineKind::Add), (1, DiffLineKind::Remove)].map(|(side, absent_kind)| {
            self.first_numbers.filter(|_| kind != absent_kind)?[side].checked_add(offsets[side] as usize)
        })
    }

    /// The end of the consecutive changed lines from `index` on.
    pub fn find_change_end(&self, index: usize) -> usize {
        index + self.lines[index..].iter().take_while(|line| line.kind != DiffLineKind::Context).count()
    }

    /// Whether any line is added or removed.
    pub fn has_changed_lines(&self) -> bool {
        self.added + self.removed > 0
    }

    /// Whether a text is replaced with itself. A hunk with no lines still creates, renames or deletes a file.
    pub fn changes_nothing(&self) -> bool {
        !(self.has_changed_lines()
            || self.line_ends_differ
            || self.lines.is_empty()
            || self.change != FileChange::Modified)
    }

    /// Every line in order, unchanged ones too.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = DiffLine<'_>> {
        (0..self.lines.len()).map(|index| self.line(index))
    }

    /// The line at `index`, which must exist.
    pub fn line(&self, index: usize) -> DiffLine<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.lines[before].end);
        let Line { kind, end, .. } = self.lines[index];
        DiffLine { kind, text: &self.text[start..end], path: self.path.as_deref() }
    }

    /// The changed words of a line, as byte ranges in order. Worked out only for the lines that are drawn.
    pub fn marks(&self, index: usize) -> Vec<Range<usize>> {
        let Some(partner) = self.lines[index].partner else { return Vec::new() };
        // The removed line always comes first.
        let [old, new] = words::changed(self.line(index.min(partner)).text, self.line(index.max(partner)).text);
        if index < partner { old } else { new }
    }

    /// All the lines, with long unchanged stretches set apart. `context` lines stay on each side of a change.
    pub fn runs(&self, context: usize) -> Vec<Run> {
        let (mut runs, mut shown_from, mut start) = (Vec::new(), 0, 0);
        for stretch in self.lines.chunk_by(|line, next| line.kind == next.kind) {
            let end = start + stretch.len();
            let from = if start == 0 { 0 } else { start + context };
            let to = if end == self.lines.len() { end } else { end.saturating_sub(context) };
            if stretch[0].kind == DiffLineKind::Context && from + SHORTEST_FOLD <= to {
                runs.extend([Run::Shown(shown_from..from), Run::Folded(from..to)]);
                shown_from = to;
            }
            start = end;
        }
        runs.push(Run::Shown(shown_from..self.lines.len()));
        runs
    }

    /// The text before the change, or after it: every line but those of the kind `without`.
    pub fn side(&self, without: DiffLineKind) -> String {
        self.lines().filter(|line| line.kind != without).flat_map(|line| [line.text, "\n"]).collect()
    }

    fn push(&mut self, kind: DiffLineKind, text: &str) {
        self.text.push_str(text);
        let offsets = self.lines.last().map_or([0, 0], |&Line { kind, offsets: [old, new], .. }| {
            [old + u32::from(kind != DiffLineKind::Add), new + u32::from(kind != DiffLineKind::Remove)]
        });
        self.lines.push(Line { kind, end: self.text.len(), offsets, partner: None });
    }

    fn push_change(&mut self, removed: &[&str], added: &[&str]) {
        let (first_removed, first_added) = (self.lines.len(), self.lines.len() + removed.len());
        removed.iter().for_each(|line| self.push(DiffLineKind::Remove, line));
        added.iter().for_each(|line| self.push(DiffLineKind::Add, line));
        self.removed += removed.len();
        self.added += added.len();
        for (old, new) in pair_up(removed, added) {
            self.lines[first_removed + old].partner = Some(first_added + new);
            self.lines[first_added + new].partner = Some(first_removed + old);
        }
    }
}

/// Decides which added line each removed line became, keeping their order.
fn pair_up(removed: &[&str], added: &[&str]) -> Vec<(usize, usize)> {
    if removed.len() == added.len() || removed.len().max(added.len()) > MOST_LINES_TO_PAIR {
        return (0..removed.len().min(added.len())).map(|index| (index, index)).collect();
    }
    if removed.len() > added.len() {
        return pair_up(added, removed).into_iter().map(|(new, old)| (old, new)).collect();
    }
    let mut next = 0;
    let pairs = removed.iter().enumerate().map(|(old, line)| {
        // Leaves a line for each of those still to come.
        let candidates = next..=added.len() - removed.len() + old;
        let new = candidates.rev().max_by_key(|&new| likeness(line, added[new])).unwrap_or(next);
        next = new + 1;
        (old, new)
    });
    pairs.collect()
}

fn likeness(old: &str, new: &str) -> usize {
    let (old, new) = (old.trim_ascii().as_bytes(), new.trim_ascii().as_bytes());
    let is_same = |(old, new): &(&u8, &u8)| old == new;
    old.iter().zip(new).take_while(is_same).count() + old.iter().rev().zip(new.iter().rev()).take_while(is_same).count()
}
