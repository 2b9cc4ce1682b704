//! Assembles drafts from a sequence of openings, text and closings.

use std::{mem, ops::Range};

use super::{
    inline::{self, MAX_MARKUP_LEN},
    node::{Draft, Kind},
    prepare::{Prepared, restore},
};
use crate::model::IString;
use crate::presentation::unicode::is_cjk;

/// Code and long paragraphs come in pieces, so that only the last is parsed and laid out again.
const LINES_PER_PIECE: usize = 8;
const BYTES_PER_PIECE: usize = 512;

struct Frame {
    draft: Draft,
    /// Nothing will close it: it is the paragraph of a tight item, or a span whose closing mark has yet to come.
    is_implied: bool,
}

pub(super) struct Writer<'a> {
    prepared: &'a Prepared,
    current: Frame,
    ancestors: Vec<Frame>,
    /// Text that is not yet in a draft, and where it starts if it is a piece of its own.
    text: String,
    text_start: Option<usize>,
    lines_in_piece: usize,
    next_piece_from: usize,
}

impl<'a> Writer<'a> {
    pub fn new(prepared: &'a Prepared) -> Self {
        Self {
            prepared,
            // The root is never drawn, so any holder of blocks will do.
            current: Frame { draft: Draft::new(Kind::Quote, None), is_implied: false },
            ancestors: Vec::new(),
            text: String::new(),
            text_start: None,
            lines_in_piece: 0,
            next_piece_from: 0,
        }
    }

    pub fn finish(self) -> Vec<Draft> {
        self.current.draft.children
    }

    /// The innermost open draft.
    pub fn current(&self) -> &Draft {
        &self.current.draft
    }

    pub fn kind(&self) -> &Kind {
        &self.current.draft.kind
    }

    pub fn depth(&self) -> usize {
        self.ancestors.len()
    }

    pub fn is_inside(&self, is_wanted: fn(&Kind) -> bool) -> bool {
        is_wanted(self.kind()) || self.ancestors.iter().any(|frame| is_wanted(&frame.draft.kind))
    }

    pub fn open(&mut self, draft: Draft) {
        self.flush();
        if let Some(start) = draft.start {
            self.next_piece_from = start.max(self.prepared.context_len) + BYTES_PER_PIECE;
        }
        self.ancestors.push(mem::replace(&mut self.current, Frame { draft, is_implied: false }));
    }

    /// Opens a draft that lasts as long as the one around it.
    pub fn imply(&mut self, draft: Draft) {
        self.open(draft);
        self.current.is_implied = true;
    }

    /// Closes the innermost draft and hands it over, unless it is a paragraph of which nothing shows yet.
    pub fn take(&mut self) -> Option<Draft> {
        self.flush();
        let Frame { draft, .. } =
            mem::replace(&mut self.current, self.ancestors.pop().expect("only what was opened is closed"));
        (draft.kind != Kind::Paragraph || !draft.children.is_empty()).then_some(draft)
    }

    fn close(&mut self) {
        let draft = self.take();
        self.current.draft.children.extend(draft);
    }

    pub fn close_span(&mut self) {
        while self.current.is_implied {
            self.close();
        }
        self.close();
    }

    /// Makes sure that inline content has a block to go into.
    pub fn enter_line(&mut self, offset: usize) {
        if matches!(self.kind(), Kind::Item { .. }) {
            self.imply(Draft::new(Kind::Paragraph, Some(offset)));
        }
    }

    pub fn leave_line(&mut self) {
        while self.current.is_implied || self.kind().is_span() {
            self.close();
        }
    }

    pub fn add(&mut self, draft: Draft) {
        self.flush();
        self.current.draft.children.push(draft);
    }

    pub fn inline(&mut self, kind: Kind, offset: usize) {
        self.enter_line(offset);
        self.add(Draft::new(kind, None));
    }

    pub fn check_box(&mut self, checked: bool) {
        // In a loose list it comes inside the item's first paragraph.
        let parent = self.ancestors.last_mut().filter(|_| self.current.draft.kind == Kind::Paragraph);
        parent.unwrap_or(&mut self.current).draft.kind = Kind::Item { is_checked: Some(checked) };
    }

    pub fn text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn line_break(&mut self, offset: usize) {
        self.enter_line(offset);
        let previous = self.current.draft.children.last().filter(|_| self.text.is_empty());
        // A displayed formula has a line to itself already.
        if !matches!(previous, Some(Draft { kind: Kind::Maths { is_display: true, .. }, .. })) {
            self.text.push('\n');
        }
    }

    /// Adds a paragraph's own text, starting a new piece at the first word that is far enough from the last one.
    pub fn prose(&mut self, mut range: Range<usize>) {
        let source = &self.prepared.text;
        while let Some(next) = (self.next_piece_from.max(range.start)..range.end)
            .find(|&at| starts_word(source, at) && !is_inside_markup(source, at))
        {
            self.text.push_str(&source[range.start..next]);
            self.flush();
            (range.start, self.text_start, self.next_piece_from) = (next, Some(next), next + BYTES_PER_PIECE);
        }
        self.text.push_str(&source[range]);
    }

    pub fn code_lines(&mut self, code: &str, mut offset: usize) {
        for line in code.split_inclusive('\n') {
            self.text_start.get_or_insert(offset);
            self.text.push_str(line);
            offset += line.len();
            self.lines_in_piece += usize::from(line.ends_with('\n'));
            if self.lines_in_piece == LINES_PER_PIECE {
                self.flush();
            }
        }
    }

    /// Turns the waiting text into drafts.
    fn flush(&mut self) {
        let mut start = self.text_start.take();
        self.lines_in_piece = 0;
        if self.text.is_empty() {
            return;
        }
        let mut text = restore(&self.text);
        // A table has no other way to break a line.
        if text.as_bytes().contains(&b'<') && self.is_inside(|kind| *kind == Kind::Row) {
            text = ["<br>", "<br/>", "<br />"].into_iter().fold(text, |text, tag| text.replace(tag, "\n").into());
        }
        let is_code = matches!(self.kind(), Kind::CodeBlock { .. });
        let is_literal = is_code || self.is_inside(|kind| matches!(kind, Kind::Link(_) | Kind::Image(_)));
        let children = &mut self.current.draft.children;
        let mut rest = &*text;
        while !rest.is_empty() {
            let found = if is_literal { None } else { inline::find_match(rest, self.prepared.is_streaming) };
            let (plain_text, after) = rest.split_at(found.as_ref().map_or(rest.len(), |(offset, _)| *offset));
            if !plain_text.is_empty() {
                let kind = if is_code { Kind::Lines } else { Kind::Text };
                children.push(Draft::new(kind(IString::Rc(plain_text.into())), start.take()));
            }
            let Some((_, found)) = found else { break };
            children.extend(found.drafts.into_iter().map(|draft| Draft { start: start.take(), ..draft }));
            rest = &after[found.len..];
        }
        self.text.clear();
    }
}

/// Whether `offset` is inside markup that `inline` recognises only within one text node.
fn is_inside_markup(text: &str, offset: usize) -> bool {
    let window_start = text.ceil_char_boundary(offset.saturating_sub(MAX_MARKUP_LEN));
    text[window_start..offset].match_indices(['[', '<']).any(|(index, _)| {
        let start = window_start + index;
        let markup = restore(&text[start..text.floor_char_boundary(offset + MAX_MARKUP_LEN)]);
        inline::match_markup(&markup, 0, true).is_some_and(|found| found.len > restore(&text[start..offset]).len())
    })
}

/// Whether `text` can be cut at `offset` without changing what either side means.
fn starts_word(text: &str, offset: usize) -> bool {
    text.split_at_checked(offset).is_some_and(|(before, after)| {
        before.ends_with(|c| matches!(c, ' ' | '\n') || is_cjk(c))
            && after.starts_with(|c: char| c.is_alphanumeric() || is_cjk(c))
    })
}
