//! Adjusts a source so that `pulldown-cmark` reads it as a chat message is meant.
//!
//! Every adjustment is spelt with a Unicode noncharacter, and [`restore`] undoes it in whatever the parser returns.
//! So this pass need not know what is code, and code comes out as it was written.

use std::{borrow::Cow, ops::Range};

use super::{
    bookmark::Bookmark,
    code_like,
    maths::{self, Delimiters, Formula},
    nested_fence::MarkdownFence,
    table_row::{TableRow, parse_delimiter_row},
};
use crate::presentation::unicode::is_cjk;
use crate::{model::IString, presentation::link::is_safe_link};

/// Counts as a letter and stands for nothing.
pub(super) const FILLER: &str = "\u{FDD0}";
/// Counts as punctuation from both sides and stands for nothing.
pub(super) const PADDING: &str = ",\u{FDD1},";
/// A dollar sign that is no delimiter.
const DOLLAR: &str = "\u{FDD2}";
/// An asterisk that multiplies.
const TIMES: &str = "\u{FDD7}";
/// An underscore that is part of a name.
const UNDERSCORE: &str = "\u{FDD8}";
/// A pipe that is the content of a table cell.
const PIPE: &str = "\u{FDD9}";

/// The first byte of each of those in UTF-8. Looking for it is much quicker than decoding the text.
const RESERVED_LEAD: u8 = FILLER.as_bytes()[0];

fn is_reserved(c: char) -> bool {
    matches!(c, '\u{FDD0}'..='\u{FDD9}')
}

/// `text`, a part of a prepared text, as it was written.
pub(super) fn restore(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    if text.as_bytes().contains(&RESERVED_LEAD) && text.contains(is_reserved) {
        let spellings = maths::DELIMITERS.iter().flat_map(|pair| [pair.open, pair.close]);
        for (written, prepared) in
            spellings.chain([("", FILLER), ("", PADDING), ("$", DOLLAR), ("*", TIMES), ("_", UNDERSCORE), ("|", PIPE)])
        {
            text = text.replace(prepared, written).into();
        }
    }
    text
}

/// Like [`restore`], with a result that a node can own.
pub(super) fn restore_shared(text: &str) -> IString {
    IString::Rc(restore(text).into())
}

/// Where the line that holds `offset` starts.
pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1)
}

/// Whether `c` is indentation or a quote's mark.
pub(super) fn is_margin(c: char) -> bool {
    matches!(c, ' ' | '\t' | '>')
}

/// Whether what follows `before` is the first thing on its line.
pub(super) fn starts_line(before: &str) -> bool {
    before.trim_end_matches(is_margin).chars().next_back().is_none_or(|c| matches!(c, '\n' | '\r'))
}

/// `line` without its indentation, its quote markers and one list marker.
pub(super) fn strip_container_markers(line: &str) -> &str {
    let content = line.trim_start_matches(is_margin);
    let after_digits = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if after_digits.len() < content.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let item = after_digits.strip_prefix(markers).filter(|item| item.starts_with([' ', '\t']));
    item.map_or(content, |item| item.trim_start_matches(is_margin))
}

/// The first line of `text`, and the text after its line ending if it has one.
fn split_line(text: &str) -> (&str, Option<&str>) {
    let (line, after) = text.split_once('\n').map_or((text, None), |(line, after)| (line, Some(after)));
    (line.strip_suffix('\r').unwrap_or(line), after)
}

/// The state that the preprocessor carries from one line to the next.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct LineState {
    fence: Option<MarkdownFence>,
    /// Set in the body of a table.
    column_count: Option<usize>,
}

/// What the parser reads.
pub(super) struct Prepared {
    pub text: String,
    /// The length of the bookmark's context, with which the text starts.
    pub context_len: usize,
    pub is_streaming: bool,
    /// Where a formula starts whose end is still to come.
    pub unfinished_formula: Option<usize>,
    /// For each adjustment, where it ends in the text and in the source.
    adjustments: Vec<(usize, usize)>,
    /// Each change of the line state, with the first source offset at which it applies.
    line_states: Vec<(usize, LineState)>,
    /// The source ranges inside display formulas, including one that may yet be closed. They can span several blocks.
    formula_ranges: Vec<Range<usize>>,
}

impl Prepared {
    /// Preprocesses `source` from `bookmark.offset` on.
    pub fn new(bookmark: &Bookmark, source: &str, is_streaming: bool) -> Self {
        let &Bookmark { offset, ref context, line_state, .. } = bookmark;
        let mut text = String::with_capacity(context.len() + source.len() - offset);
        text.push_str(context);
        let prepared = Self {
            text,
            context_len: context.len(),
            is_streaming,
            unfinished_formula: None,
            adjustments: vec![(context.len(), offset)],
            line_states: vec![(offset, line_state)],
            formula_ranges: Vec::new(),
        };
        Preparer { source, at: offset, formula: None, line_state, literal_pipes: Vec::new(), prepared }.run()
    }

    /// A `range` of the text, as it was written.
    pub fn source(&self, range: &Range<usize>) -> IString {
        restore_shared(self.text.get(range.clone()).unwrap_or_default())
    }

    /// The source offset and the line state with which preprocessing resumes at `text_offset`. Returns `None` inside
    /// the context or a formula.
    pub fn get_resume_state(&self, text_offset: usize) -> Option<(usize, LineState)> {
        let (in_text, in_source) = self.adjustments.iter().rfind(|(end, _)| *end <= text_offset)?;
        let offset = in_source + (text_offset - in_text);
        let &(_, line_state) = self.line_states.iter().rfind(|(start, _)| *start <= offset)?;
        (!self.formula_ranges.iter().any(|range| range.contains(&offset))).then_some((offset, line_state))
    }
}

struct Preparer<'a> {
    source: &'a str,
    at: usize,
    /// The delimiters of the formula that we are in, and where it closes.
    formula: Option<(&'static Delimiters, usize)>,
    line_state: LineState,
    /// The source offsets of the pipes on this line that delimit no cell, in ascending order.
    literal_pipes: Vec<usize>,
    prepared: Prepared,
}

impl<'a> Preparer<'a> {
    fn run(mut self) -> Prepared {
        if self.before().is_empty() || self.before().ends_with('\n') {
            self.start_line();
        }
        while let Some(c) = self.rest().chars().next() {
            if let Some((delimiters, _)) = self.formula.take_if(|(_, end)| *end == self.at) {
                self.respell(delimiters.close);
                continue;
            }
            match c {
                '*' | '~' => self.emphasis_marks(c),
                '_' => self.underscores(),
                '\\' if self.formula.is_none() && code_like::is_path_separator(self.before(), self.rest()) => {
                    self.keep_apart()
                }
                '$' | '\\' => self.dollar_or_backslash(),
                '<' => self.angle_bracket(),
                ']' => self.closing_bracket(),
                '|' if self.literal_pipes.binary_search(&self.at).is_ok() => self.replace(1, PIPE),
                '\r' | '\n' => self.line_end(),
                _ if is_reserved(c) => self.replace(c.len_utf8(), "\u{FFFD}"),
                _ => self.plain_text(c.len_utf8()),
            }
        }
        self.prepared
    }

    /// Copies the first `len` bytes, and on up to the next that may need adjusting.
    fn plain_text(&mut self, mut len: usize) {
        let next_pipe = self.literal_pipes.get(self.literal_pipes.partition_point(|&offset| offset <= self.at));
        let bytes = &self.source.as_bytes()[self.at..next_pipe.copied().unwrap_or(self.source.len())];
        while !matches!(
            bytes.get(len),
            None | Some(b'*' | b'_' | b'~' | b'$' | b'\\' | b'<' | b']' | b'\r' | b'\n' | &RESERVED_LEAD)
        ) {
            len += 1;
        }
        self.copy(len);
    }

    /// CommonMark lets a run of marks that has punctuation on its inner side act only if there is punctuation or a
    /// space on its outer side, which leaves `請按**「儲存」**按鈕` plain. The CJK-friendly amendment drops that condition
    /// where either neighbour is CJK. Punctuation on both sides has the same effect.
    fn emphasis_marks(&mut self, mark: char) {
        let after = self.rest().trim_start_matches(mark);
        let len = self.rest().len() - after.len();
        let before = self.before();
        // The mark of a quote and the wall of a table cell are not part of the text.
        let neighbours = [before.chars().next_back().filter(|_| !starts_line(before)), after.chars().next()];
        let is_inside_words = neighbours.iter().all(|c| c.is_some_and(|c| !c.is_whitespace() && c != '|'));
        let is_between_digits = neighbours.iter().all(|c| c.is_some_and(|c| c.is_ascii_digit()));
        let wrapping = match (mark, len) {
            // As emphasis, `5*3*2` would read 532.
            ('*', 1) if is_between_digits => return self.replace(1, TIMES),
            // Between letters, a lone tilde strikes nothing out.
            ('~', 1) => FILLER,
            _ if is_inside_words && neighbours.into_iter().flatten().any(is_cjk) => PADDING,
            _ => return self.copy(len),
        };
        self.replace(0, wrapping);
        self.copy(len);
        self.replace(0, wrapping);
    }

    fn underscores(&mut self) {
        let len = self.rest().len() - self.rest().trim_start_matches('_').len();
        if code_like::starts_name(self.before(), self.rest()) {
            self.replace(len, &UNDERSCORE.repeat(len));
        } else {
            self.copy(len);
        }
    }

    /// Copies a mark so that it cannot combine with what follows.
    fn keep_apart(&mut self) {
        self.copy(1);
        self.replace(0, FILLER);
    }

    fn dollar_or_backslash(&mut self) {
        let formula = if self.formula.is_none() { maths::formula_at(self.source, self.at) } else { None };
        if let Some(Formula { delimiters: Delimiters { is_display: true, .. }, end, .. }) = formula {
            self.prepared.formula_ranges.push(self.at + 1..end.map_or(usize::MAX, |end| end + 1));
        }
        match (formula, self.rest().as_bytes()) {
            (Some(Formula { delimiters, end, is_likely: true }), _) if end.is_some() || self.prepared.is_streaming => {
                if end.is_none() {
                    self.prepared.unfinished_formula = Some(self.prepared.text.len());
                }
                self.formula = Some((delimiters, end.unwrap_or(usize::MAX)));
                self.respell(delimiters.open);
            }
            (_, [b'$', ..]) => self.replace(1, DOLLAR),
            (_, [_, escaped, ..]) if escaped.is_ascii_punctuation() => self.copy(2),
            _ => self.copy(1),
        }
    }

    /// HTML is text like any other. Left to the parser, a tag would switch Markdown off for the lines after it, and
    /// `Vec<std::path::Path>` would be a link.
    fn angle_bracket(&mut self) {
        self.copy(1);
        let word = self.rest().split([' ', '\n', '<', '>']).next().unwrap_or_default();
        let is_address = self.rest()[word.len()..].starts_with('>') && word.contains('@') && !word.contains(':');
        let may_be_tag = word.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '!' | '?'));
        if may_be_tag && !is_address && !is_safe_link(word) {
            self.replace(0, FILLER);
        }
    }

    /// `[注意]: 請先備份` has the form of a link definition and `handlers[0](event)` that of a link. Both would lose text.
    fn closing_bracket(&mut self) {
        let is_text = match self.rest()[1..].split_at_checked(1) {
            Some((":", url)) => {
                !is_safe_link(url.trim_start_matches([' ', '<'])) && !code_like::is_in_footnote_label(self.before())
            }
            Some(("(", url)) => !is_safe_link(url) && code_like::is_in_index(self.before()),
            _ => false,
        };
        if is_text { self.keep_apart() } else { self.copy(1) }
    }

    fn line_end(&mut self) {
        match self.rest().as_bytes() {
            [b'\r', b'\n', ..] => self.replace(2, "\n"),
            [b'\r', ..] => self.replace(1, "\n"),
            _ => self.copy(1),
        }
        if self.before().ends_with('\n') {
            self.start_line();
        }
        // In a formula, a line that starts with `-` or `=` makes no list or heading.
        if self.formula.is_some() {
            self.copy(self.rest().len() - self.rest().trim_start_matches(is_margin).len());
            self.replace(0, FILLER);
        }
    }

    /// Updates the line state for the line at `self.at`, and masks its fence or selects its literal pipes.
    fn start_line(&mut self) {
        let (line_offset, previous_state) = (self.at, self.line_state);
        let (line, after) = split_line(self.rest());
        self.update_table_state(line, after);
        self.line_state.fence = match previous_state.fence {
            Some(fence) => fence.advance(self.before(), line, after.unwrap_or_default()),
            None => MarkdownFence::open(line),
        };
        if self.line_state == previous_state {
            return;
        }
        self.prepared.line_states.push((line_offset + 1, self.line_state));
        if previous_state.fence.zip(self.line_state.fence).is_some_and(|(previous, current)| previous != current) {
            self.copy(line.len() - strip_container_markers(line).len());
            self.replace(0, FILLER);
        }
    }

    fn update_table_state(&mut self, line: &str, after: Option<&str>) {
        self.literal_pipes.clear();
        let is_header = self.line_state.column_count.is_none();
        let column_count = if !line.contains('|') {
            self.line_state.column_count = None;
            None
        } else if !is_header {
            self.line_state.column_count
        } else if let Some(column_count) = parse_delimiter_row(line) {
            self.line_state.column_count = Some(column_count);
            None
        } else {
            after.and_then(|after| parse_delimiter_row(split_line(after).0))
        };
        if let Some(column_count) = column_count {
            let is_complete = after.is_some() || !self.prepared.is_streaming;
            let offsets = TableRow { line, column_count, is_header, is_complete }.find_literal_pipes();
            self.literal_pipes.extend(offsets.into_iter().map(|offset| self.at + offset));
        }
    }

    fn before(&self) -> &'a str {
        &self.source[..self.at]
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn copy(&mut self, len: usize) {
        self.prepared.text.push_str(&self.rest()[..len]);
        self.at += len;
    }

    fn respell(&mut self, (written, prepared): (&str, &str)) {
        self.replace(written.len(), prepared);
    }

    fn replace(&mut self, len: usize, replacement: &str) {
        self.prepared.text.push_str(replacement);
        self.at += len;
        self.prepared.adjustments.push((self.prepared.text.len(), self.at));
    }
}
