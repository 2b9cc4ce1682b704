//! Reads a unified patch, SEARCH/REPLACE blocks, or the `*** Update File:` form that OpenAI's models write.
//!
//! Models get the counts in `@@` lines wrong, so a line is judged by its first character alone.

use std::mem::{replace, take};

use super::{
    DiffLineKind, FileChange, Hunk,
    line_ends::{self, Kinds},
    search_replace::parse_search_replace,
};
use crate::model::IString;

const FILE_MARKERS: [(&str, FileChange); 3] = [
    ("*** Update File: ", FileChange::Modified),
    ("*** Add File: ", FileChange::Created),
    ("*** Delete File: ", FileChange::Deleted),
];

/// The hunks of `patch`. `path` names the file until the patch does. A file with no lines, such as a renamed or a binary
/// one, gets an empty hunk. A text in another format, or with changed lines outside any hunk, has none.
pub fn read_patch(patch: &str, path: Option<IString>) -> Vec<Hunk> {
    if let Some(hunks) = parse_search_replace(patch, path.as_ref()) {
        return hunks;
    }
    let mut reader = Reader { hunk: Hunk { path, ..Hunk::default() }, ..Reader::default() };
    let lines: Vec<_> = line_ends::split(patch.trim_start_matches('\u{feff}')).collect();
    let blank_at_end = lines.iter().rev().take_while(|line| line_ends::strip(line).is_empty()).count();
    let mut rest = &lines[..lines.len() - blank_at_end];
    while let [line, after @ ..] = rest {
        rest = after;
        match (line.strip_prefix("--- "), after.first().and_then(|next| next.strip_prefix("+++ "))) {
            // Within a hunk, these could also be a removed `-- comment` and an added `++ counter`.
            (Some(old), Some(new))
                if reader.is_between_hunks() || after.get(1).is_some_and(|it| it.starts_with("@@")) =>
            {
                let path = if new.starts_with("/dev/null") { header_path(old, "a/") } else { header_path(new, "b/") };
                reader.start_file(path);
                if old.starts_with("/dev/null") {
                    reader.hunk.change = FileChange::Created;
                } else if new.starts_with("/dev/null") {
                    reader.hunk.change = FileChange::Deleted;
                }
                rest = &after[1..];
            }
            _ => reader.read(line),
        }
    }
    reader.end_hunk();
    if reader.is_malformed { Vec::new() } else { reader.hunks }
}

#[derive(Default)]
struct Reader<'a> {
    hunks: Vec<Hunk>,
    hunk: Hunk,
    /// The patch has named the file of `hunk`, and no hunk of that file has ended yet.
    is_new_file: bool,
    is_in_hunk: bool,
    /// A line that is not patch syntax has ended the hunk, so any changed line before the next header would be lost.
    is_interrupted: bool,
    is_malformed: bool,
    removed: Vec<&'a str>,
    added: Vec<&'a str>,
    /// Of the lines that `hunk` removes, and of those that it adds.
    removed_ends: Kinds,
    added_ends: Kinds,
}

impl<'a> Reader<'a> {
    fn read(&mut self, with_end: &'a str) {
        let line = line_ends::strip(with_end);
        if line.starts_with("@@") {
            if !self.is_empty() {
                self.end_hunk();
            }
            self.hunk.heading = (line.trim() != "@@").then(|| line.to_owned().into());
            self.hunk.first_numbers = parse_first_numbers(line);
            // A combined diff has a column of signs for each parent.
            self.is_malformed |= line.starts_with("@@@");
            (self.is_in_hunk, self.is_interrupted) = (true, false);
        } else if let Some(paths) = line.strip_prefix("diff --git ") {
            let second = paths.rfind(" b/").or(paths.rfind(" \"b/")).or(paths.rfind(' ')).map_or(0, |space| space + 1);
            self.start_file(header_path(&paths[second..], "b/"));
            self.is_in_hunk = false;
        } else if let Some((marker, change)) = FILE_MARKERS.iter().find(|(marker, _)| line.starts_with(marker)) {
            self.start_file(line[marker.len()..].trim().to_owned().into());
            self.hunk.change = change.clone();
        } else if let Some(path) = line.strip_prefix("*** Move to: ") {
            let source = self.hunk.path.replace(path.trim().to_owned().into());
            self.hunk.change = source.map_or(FileChange::Modified, FileChange::Moved);
        } else if self.is_in_hunk {
            self.read_content(with_end);
        } else if self.is_interrupted {
            self.is_malformed |= line.starts_with(['+', '-']);
        } else if self.is_new_file {
            self.read_git_header(line);
        }
    }

    fn read_git_header(&mut self, line: &str) {
        if let Some(source) = line.strip_prefix("rename from ") {
            self.hunk.change = FileChange::Moved(header_path(source, ""));
        } else if line.starts_with("new file mode") || line.starts_with("copy from ") {
            self.hunk.change = FileChange::Created;
        } else if line.starts_with("deleted file mode") {
            self.hunk.change = FileChange::Deleted;
        }
        self.hunk.has_unlisted_lines |=
            ["Binary files ", "GIT binary patch", "copy from "].iter().any(|start| line.starts_with(start));
    }

    fn read_content(&mut self, with_end: &'a str) {
        let line = line_ends::strip(with_end);
        match line.split_at_checked(1) {
            Some(("-", text)) => {
                self.removed.push(text);
                self.removed_ends.add(with_end);
            }
            Some(("+", text)) => {
                self.added.push(text);
                self.added_ends.add(with_end);
            }
            Some((" ", text)) => self.push_context(text),
            // Editors strip the space from a blank line of context.
            None if line.is_empty() && !self.is_empty() => self.push_context(""),
            None if line.is_empty() => {}
            // "No newline at end of file", which is no change when both sides say it.
            Some(("\\", _)) if !(self.removed.is_empty() || self.added.is_empty()) => {
                self.hunk.line_ends_differ ^= true
            }
            Some(("\\", _)) => self.hunk.line_ends_differ = !self.removed.is_empty(),
            _ => {
                (self.is_in_hunk, self.is_interrupted) = (false, !(line.starts_with("```") || line == "*** End Patch"))
            }
        }
    }

    fn push_context(&mut self, text: &str) {
        self.end_change();
        self.hunk.push(DiffLineKind::Context, text);
    }

    fn start_file(&mut self, path: IString) {
        // Git names each file twice.
        if !self.is_empty() || self.hunk.path.as_ref() != Some(&path) {
            self.end_hunk();
            self.hunk.change = FileChange::Modified;
        }
        (self.hunk.path, self.is_new_file, self.is_in_hunk) = (Some(path), true, true);
        self.is_interrupted = false;
    }

    fn is_empty(&self) -> bool {
        self.hunk.lines.is_empty() && self.removed.is_empty() && self.added.is_empty()
    }

    fn is_between_hunks(&self) -> bool {
        !self.is_in_hunk || (self.is_empty() && self.hunk.heading.is_none())
    }

    fn end_change(&mut self) {
        self.hunk.push_change(&self.removed, &self.added);
        self.removed.clear();
        self.added.clear();
    }

    fn end_hunk(&mut self) {
        self.end_change();
        let next = Hunk { path: self.hunk.path.clone(), change: self.hunk.change.clone(), ..Hunk::default() };
        let mut hunk = replace(&mut self.hunk, next);
        match hunk.change {
            FileChange::Created => hunk.first_numbers = Some([1, 1]),
            FileChange::Deleted => hunk.has_unlisted_lines |= hunk.removed == 0,
            _ => {}
        }
        hunk.line_ends_differ &= hunk.added > 0;
        hunk.line_ends_differ |= take(&mut self.removed_ends).differ_from(take(&mut self.added_ends));
        if take(&mut self.is_new_file) || hunk.has_changed_lines() {
            self.hunks.push(hunk);
        }
    }
}

/// The two starts in `@@ -7,3 +9,4 @@`.
fn parse_first_numbers(heading: &str) -> Option<[usize; 2]> {
    let (old, new) = heading.strip_prefix("@@ -")?.split_once(" +")?;
    let parse_start = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    Some([parse_start(old)?, parse_start(new)?])
}

/// The path in a header, without its time stamp, git's `prefix` or git's quoting.
fn header_path(header: &str, prefix: &str) -> IString {
    let path = header.split('\t').next().unwrap_or_default().trim();
    let path = path.strip_prefix('"').and_then(|path| path.strip_suffix('"')).map_or_else(|| path.to_owned(), unescape);
    path.strip_prefix(prefix).unwrap_or(&path).to_owned().into()
}

/// Git writes each byte of a name outside ASCII in octal.
fn unescape(quoted: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', after @ ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, after)
            }
            [b'\\', byte @ (b'\\' | b'"'), after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}
