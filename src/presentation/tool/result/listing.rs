//! Files, directory listings and grep matches as lists of lines, which are parsed as they are rendered.

use std::iter;

use super::output::{find_member, find_string};
use crate::presentation::payload::{EscapedText, JsonSlice, TextLine};

/// A directory tree is cut off below this depth, since each level scans its subtree again.
const MAX_TREE_DEPTH: usize = 24;
/// The maximum size of the header before a file's first line.
const MAX_HEADER_BYTES: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Line {
    /// A line of a file. `is_context` marks one that surrounds a grep match.
    Code {
        number: Option<u64>,
        text: String,
        is_context: bool,
    },
    Path {
        path: String,
        is_directory: bool,
        depth: usize,
        size: Option<String>,
    },
    /// A remark by the tool, such as `(Results truncated)`.
    Note(String),
}

impl Line {
    fn code(number: Option<u64>, text: &str) -> Self {
        Self::Code { number, text: text.to_owned(), is_context: false }
    }

    fn path(path: &str) -> Self {
        Self::Path { path: path.to_owned(), is_directory: path.ends_with('/'), depth: 0, size: None }
    }

    /// `None` for a blank line, a separator or an XML-like wrapper.
    fn note(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_markup = text.trim_matches('-').is_empty() || (text.starts_with('<') && text.ends_with('>'));
        (!is_markup).then(|| Self::Note(text.to_owned()))
    }
}

pub type Lines = Box<dyn Iterator<Item = Line>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Listing {
    File(EscapedText, Numbering),
    /// A line of text for each entry of a directory, or for each match of a glob.
    Paths(EscapedText),
    /// An array of paths, or of objects with `name`, `type` and `children`.
    Tree(JsonSlice),
    Matches(EscapedText),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbering {
    /// The number of the first line, if it is known.
    From(Option<u64>),
    /// Each line starts with its number and this separator.
    Inline(&'static str),
}

impl Listing {
    /// `first_number` applies unless `text` has its own line numbers. `is_numbering_tool` says that the tool adds them,
    /// without which a number and a tab could be a row of a TSV file.
    pub fn from_file(text: EscapedText, first_number: Option<u64>, is_numbering_tool: bool) -> Self {
        let head = text.head(MAX_HEADER_BYTES).decode();
        // Gemini CLI.
        if let Some((_, range)) = head.split_once("truncated.\nStatus: Showing lines ")
            && let Some((_, body)) = text.split_once(r"--- FILE CONTENT (truncated) ---\n", MAX_HEADER_BYTES)
        {
            return Self::File(body, Numbering::From(split_number(range).map(|(number, _)| number)));
        }
        // OpenCode.
        if head.starts_with("<path>") && head.contains("</type>\n") {
            let is_directory = head.contains("<type>directory</type>");
            return if is_directory { Self::Paths(text) } else { Self::File(text, Numbering::Inline(": ")) };
        }
        let has_separator = |separator: &&str| {
            let mut numbers =
                head.lines().take(2).map(|line| split_numbered_line(line, separator).map(|(number, _)| number));
            let Some(Some(first)) = numbers.next() else { return false };
            let is_consecutive = numbers.next().flatten().is_none_or(|second| second.checked_sub(1) == Some(first));
            is_consecutive && (is_numbering_tool || *separator == "→" || head.starts_with("  "))
        };
        Self::File(
            text,
            ["→", "\t"].into_iter().find(has_separator).map_or(Numbering::From(first_number), Numbering::Inline),
        )
    }

    pub fn parse_lines(&self) -> Lines {
        match self.clone() {
            Self::File(text, mut numbering) => {
                map_lines(&text, move |line| parse_file_line(line, &mut numbering).into_iter().collect())
            }
            Self::Paths(text) => map_lines(&text, |line| parse_path_line(line).into_iter().collect()),
            Self::Matches(text) => {
                let mut current_path = String::new();
                map_lines(&text, move |line| parse_match_line(line, &mut current_path))
            }
            Self::Tree(entries) => flatten_tree(&entries),
        }
    }
}

fn map_lines(text: &EscapedText, mut parse: impl FnMut(&str) -> Vec<Line> + 'static) -> Lines {
    let parse = move |TextLine { text, is_continuation }| {
        if is_continuation { vec![Line::code(None, &text)] } else { parse(&text) }
    };
    Box::new(text.decode_lines().flat_map(Box::new(parse) as Box<dyn FnMut(TextLine) -> Vec<Line>>))
}

fn split_number(text: &str) -> Option<(u64, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

fn split_numbered_line<'a>(line: &'a str, separator: &str) -> Option<(u64, &'a str)> {
    let (number, rest) = split_number(line.trim_start_matches(' '))?;
    Some((number, rest.strip_prefix(separator).or((rest == separator.trim_end()).then_some(""))?))
}

fn parse_file_line(line: &str, numbering: &mut Numbering) -> Option<Line> {
    match numbering {
        Numbering::From(next) => {
            Some(Line::code(std::mem::replace(next, next.and_then(|number| number.checked_add(1))), line))
        }
        Numbering::Inline(separator) => match split_numbered_line(line, separator) {
            Some((number, text)) => Some(Line::code(Some(number), text)),
            None => Line::note(line),
        },
    }
}

/// The sentences with which well-known tools introduce or end a list of paths.
fn is_remark(line: &str) -> bool {
    ["Found ", "No files ", "No matches ", "Directory listing for ", "Total: ", "Combined size: "]
        .iter()
        .any(|start| line.starts_with(start))
        || (line.starts_with('(') && line.ends_with(')'))
        || line.ends_with(" is empty.")
}

fn parse_path_line(line: &str) -> Option<Line> {
    let note = Line::note(line)?;
    if is_remark(line) {
        return Some(note);
    }
    let directory = line.strip_prefix("[DIR] ");
    let entry = directory.or(line.strip_prefix("[FILE] ")).unwrap_or(line).trim_end();
    // The MCP filesystem server pads a name before its size, and Gemini CLI puts the size in parentheses.
    let padded = entry.rsplit_once("  ").filter(|(_, size)| size.ends_with('B'));
    let parenthesized =
        entry.strip_suffix(')').and_then(|entry| entry.rsplit_once(" (")).filter(|(_, size)| size.ends_with(" bytes"));
    let (path, size) =
        padded.or(parenthesized).map_or((entry, None), |(path, size)| (path.trim_end(), Some(size.to_owned())));
    Some(Line::Path { path: path.to_owned(), is_directory: directory.is_some() || path.ends_with('/'), depth: 0, size })
}

/// Reads the formats of ripgrep, Gemini CLI and OpenCode. Emits a `Line::Path` whenever `current_path` changes.
fn parse_match_line(line: &str, current_path: &mut String) -> Vec<Line> {
    // `12:text` is a match, and `12-text` its context.
    let parse_numbered = |text: &str| {
        let (number, rest) = split_number(text)?;
        let text = rest.strip_prefix([':', '-'])?.to_owned();
        Some(Line::Code { number: Some(number), text, is_context: rest.starts_with('-') })
    };
    let parse_after = |separator: char| {
        line.match_indices(separator).find_map(|(index, _)| Some((&line[..index], parse_numbered(&line[index + 1..])?)))
    };
    let labeled = line.strip_prefix("  Line ").or(line.strip_prefix('L')).and_then(parse_numbered);
    if let Some(Line::Code { number, text, is_context }) = labeled {
        return vec![Line::Code { number, text: text.strip_prefix(' ').unwrap_or(&text).to_owned(), is_context }];
    }
    let in_current_path = line.strip_prefix(&**current_path).and_then(|rest| rest.strip_prefix([':', '-']));
    if let Some(code) =
        in_current_path.and_then(parse_numbered).or_else(|| parse_numbered(line).filter(|_| current_path.is_empty()))
    {
        return vec![code];
    }
    if is_remark(line) || Line::note(line).is_none() {
        return Line::note(line).into_iter().collect();
    }
    let heading = line.strip_prefix("File: ").map(|path| (path, None));
    // A hyphen also occurs in file names, so a context line must be indented or contain a space.
    let numbered =
        parse_after(':').or_else(|| parse_after('-').filter(|_| line.contains([' ', '\t']) || line.ends_with('-')));
    let unnumbered = || match line.split_once(':').filter(|(path, _)| path.len() > 1) {
        Some((path, text)) => (path, (!text.is_empty()).then(|| Line::code(None, text))),
        None => (line.trim_end_matches(':'), None),
    };
    let (path, code) = heading.or(numbered.map(|(path, code)| (path, Some(code)))).unwrap_or_else(unnumbered);
    let heading = (path != current_path).then(|| Line::path(path));
    path.clone_into(current_path);
    heading.into_iter().chain(code).collect()
}

/// Whether `entries` is an array that `Listing::Tree` can display.
pub fn is_tree(entries: &JsonSlice) -> bool {
    let is_entry =
        |entry: &JsonSlice| entry.to_text().is_some() || find_string(&entry.parse_members(), "name").is_some();
    entries.is_list() && entries.parse_items().iter().all(is_entry)
}

fn flatten_tree(entries: &JsonSlice) -> Lines {
    let mut stack = vec![entries.parse_items().into_iter()];
    Box::new(iter::from_fn(move || {
        let entry = loop {
            match stack.last_mut()?.next() {
                Some(entry) => break entry,
                None => stack.pop(),
            };
        };
        if let Some(path) = entry.to_text() {
            return Some(Line::path(&path.decode()));
        }
        let (members, depth) = (entry.parse_members(), stack.len() - 1);
        let children = find_member(&members, "children").filter(|_| depth < MAX_TREE_DEPTH);
        stack.extend(children.map(|children| children.parse_items().into_iter()));
        let is_directory = find_string(&members, "type").is_some_and(|kind| kind.starts_with("dir"));
        Some(Line::Path { path: find_string(&members, "name").unwrap_or_default(), is_directory, depth, size: None })
    }))
}
