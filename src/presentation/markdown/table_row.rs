//! Finds the pipes of a table row that are content and not cell delimiters.
//!
//! GitHub Flavored Markdown (GFM) splits a row at every unescaped pipe, also inside code, and drops the excess cells.

use std::ops::Range;

use super::{maths, prepare::strip_container_markers};

/// The column count of `line` if it is a delimiter row, such as `|---|--:|`.
pub(super) fn parse_delimiter_row(line: &str) -> Option<usize> {
    let row = strip_container_markers(line);
    let is_delimiter_row = row.bytes().all(|byte| b"|:- \t".contains(&byte)) && row.contains('|') && row.contains('-');
    is_delimiter_row.then(|| find_pipes(line, get_inner_range(line)).count() + 1)
}

/// A line of a table.
pub(super) struct TableRow<'a> {
    pub line: &'a str,
    /// The column count of the table's delimiter row.
    pub column_count: usize,
    pub is_header: bool,
    /// False while more text may be appended to `line`.
    pub is_complete: bool,
}

impl TableRow<'_> {
    /// The offsets in `line` of the pipes that must not delimit a cell, in ascending order: those in code or a formula,
    /// and those that would start an excess cell of a body row.
    pub fn find_literal_pipes(&self) -> Vec<usize> {
        let inner_range = get_inner_range(self.line);
        // A row that fits is valid GFM. In `| Price ($) | Tax ($) |`, the dollar signs enclose no formula.
        if self.is_complete && find_pipes(self.line, inner_range.clone()).count() < self.column_count {
            return Vec::new();
        }
        let mut literal_pipes = Vec::new();
        let (mut offset, mut cell_count) = (inner_range.start, 1);
        while offset < inner_range.end {
            if let Some(end) = self.find_span_end(offset) {
                literal_pipes.extend(find_pipes(self.line, offset..end));
                offset = end;
                continue;
            }
            if is_unescaped_pipe(self.line, offset) {
                cell_count += 1;
                literal_pipes.extend((cell_count > self.column_count && !self.is_header).then_some(offset));
            }
            offset += 1;
        }
        literal_pipes
    }

    /// The end of the code span, formula or escape sequence that starts at `offset`.
    fn find_span_end(&self, offset: usize) -> Option<usize> {
        let unclosed_end = (!self.is_complete).then_some(self.line.len());
        match self.line.as_bytes()[offset..] {
            [b'\\', b'`' | b'$' | b'\\', ..] => Some(offset + 2),
            [b'$' | b'\\', ..] => {
                let formula = maths::formula_at(self.line, offset).filter(|formula| formula.is_likely)?;
                formula.end.map(|end| end + formula.delimiters.close.0.len()).or(unclosed_end)
            }
            [b'`', ..] => {
                let mut runs = self.line.as_bytes()[offset..].chunk_by(u8::eq).scan(offset, |end, run| {
                    *end += run.len();
                    Some((run, *end))
                });
                let (opening_run, opening_end) = runs.next()?;
                let closing_end = runs.find_map(|(run, end)| (run == opening_run).then_some(end));
                Some(closing_end.or(unclosed_end).unwrap_or(opening_end))
            }
            _ => None,
        }
    }
}

/// The range of `line` without its container markers and its optional leading and trailing pipes.
fn get_inner_range(line: &str) -> Range<usize> {
    let row = strip_container_markers(line);
    let row = row.strip_prefix('|').unwrap_or(row);
    let start = line.len() - row.len();
    let row = row.trim_ascii_end();
    start..start + row.strip_suffix('|').unwrap_or(row).len()
}

fn find_pipes(line: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    range.filter(|&offset| is_unescaped_pipe(line, offset))
}

fn is_unescaped_pipe(line: &str, offset: usize) -> bool {
    line.as_bytes()[offset] == b'|' && !line[..offset].ends_with('\\')
}
