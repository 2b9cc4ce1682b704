//! Where the next parse starts.

use super::{
    node::{Draft, Kind},
    prepare::{FILLER, LineState, Prepared, line_start},
    table_row::parse_delimiter_row,
    unfinished,
};

/// How many bytes of a line that is still being written stay unsettled. Inline syntax that spans more than this
/// is put right when the text is finished.
pub(super) const LAG: usize = 2 * unfinished::REACH;

/// A place before which the tree is settled. It may be deep inside a list, quote, table, fence or paragraph.
#[derive(Default)]
pub(super) struct Bookmark {
    /// Its offset in the source.
    pub offset: usize,
    /// Markdown that opens the blocks around it again, to be read before the source.
    pub context: String,
    /// The indices that lead to the node that starts there.
    pub path: Vec<usize>,
    /// The state of the preprocessor at `offset`.
    pub line_state: LineState,
}

impl Bookmark {
    /// Whether this is inside a paragraph line of `source` that a delimiter row has since followed. Only a parse from
    /// the start of the paragraph can tell if that line is a table header.
    pub fn is_in_table_header(&self, source: &str) -> bool {
        self.context.ends_with(FILLER) && source[self.offset..].lines().nth(1).and_then(parse_delimiter_row).is_some()
    }

    /// Moves as far on as is safe, given the `drafts` that were parsed from here.
    pub fn advance(&mut self, prepared: &Prepared, mut drafts: &[Draft]) {
        let text = &prepared.text;
        let behind_lag = text.len().saturating_sub(LAG);
        // What a block is can be told once its first line is complete.
        let mut limit = line_start(text, text.len()).max(behind_lag);
        let mut is_in_paragraph = false;
        let mut settled = self.path.as_slice();
        let mut path = Vec::new();
        let mut context = Context::default();
        let mut furthest = None;

        while let Some((index, draft, start)) = last_before(drafts, limit) {
            path.push(index + settled.first().unwrap_or(&0));
            settled = settled.get(1..).filter(|_| index == 0).unwrap_or_default();
            let resume_at = if is_in_paragraph { start } else { line_start(text, start) };
            if index > 0
                && let Some((offset, line_state)) = prepared.get_resume_state(resume_at)
            {
                furthest = Some(Self { offset, context: context.text.clone(), path: path.clone(), line_state });
            }
            if context.enter(&draft.kind, text, start).is_none() {
                break;
            }
            if draft.kind == Kind::Paragraph {
                (is_in_paragraph, limit) = (true, behind_lag);
            }
            drafts = &draft.children;
        }
        if let Some(furthest) = furthest {
            *self = furthest;
        }
    }
}

fn last_before(drafts: &[Draft], limit: usize) -> Option<(usize, &Draft, usize)> {
    let mut from_end = drafts.iter().enumerate().rev();
    from_end.find_map(|(index, draft)| Some((index, draft, draft.start.filter(|&start| start < limit)?)))
}

/// Builds a bookmark's context from the first line of each block around it.
#[derive(Default)]
struct Context {
    text: String,
    /// Where the last line that was added starts, in the prepared text and in this one.
    last_line: Option<(usize, usize)>,
    /// Whether the last block that was entered is an alert.
    is_in_alert: bool,
}

impl Context {
    /// Adds what opens the block at `start`, unless a parse cannot start inside it.
    ///
    /// A container's own content gives way to an empty heading, which no later line can continue, and which the
    /// parser drops.
    fn enter(&mut self, kind: &Kind, text: &str, start: usize) -> Option<()> {
        let block = text.get(start..)?;
        let is_in_alert = std::mem::replace(&mut self.is_in_alert, matches!(kind, Kind::Alert(_)));
        let lines = |count| block.split_inclusive('\n').take(count).map(str::len).sum();
        let (len, ending) = match kind {
            // Its next item opens it.
            Kind::List(_) => return Some(()),
            Kind::Item { .. } => (item_marker_len(block)?, "#\n"),
            Kind::Quote | Kind::Alert(_) => (1, " #\n"),
            Kind::Footnote(_) => (block.find("]:")? + 2, " #\n"),
            Kind::Table => (lines(2), ""),
            Kind::CodeBlock { .. } if block.starts_with("```") || block.starts_with("~~~") => (lines(1), ""),
            Kind::Paragraph => (0, FILLER),
            _ => return None,
        };
        let line = line_start(text, start);
        match self.last_line {
            // A line that opens several blocks is needed only once.
            Some((last_line, len)) if last_line == line => self.text.truncate(len),
            // The line after an alert's tag needs no quote marker, which the line after a heading does.
            Some((last_line, len)) if is_in_alert && line_start(text, line - 1) == last_line => {
                self.text.truncate(len);
                self.text.push_str(&text[last_line..line]);
            }
            _ => {}
        }
        self.last_line = Some((line, self.text.len()));
        // In a tight list, a paragraph that begins with an escape is said to start after the backslash.
        self.text.push_str(text.get(line..start + len)?.trim_end_matches('\\'));
        self.text.push_str(ending);
        Some(())
    }
}

/// The length of an item's marker and the gap after it, which together set its indentation.
fn item_marker_len(item: &str) -> Option<usize> {
    let after_marker = item.trim_start_matches(|c: char| c.is_ascii_digit()).get(1..)?;
    let content = after_marker.trim_start_matches([' ', '\t']);
    let gap = &after_marker[..after_marker.len() - content.len()];
    let sets_indentation = matches!(gap, " " | "  " | "   " | "    " | "\t") && !content.starts_with('\n');
    sets_indentation.then_some(item.len() - content.len())
}
