//! Turns the parser's events into drafts.

use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{
    maths,
    node::{Draft, Kind},
    prepare::{Prepared, is_margin, restore, restore_shared, starts_line},
    unfinished::{self, Guess},
    writer::Writer,
};
use crate::model::IString;

/// How deeply quotes, lists and emphasis may nest. A list and its item count as two.
const MAX_DEPTH: usize = 64;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_MATH);

/// The top-level blocks of `prepared`.
pub(super) fn parse(prepared: &Prepared) -> Vec<Draft> {
    let mut reader = Reader::new(prepared);
    let mut events = Parser::new_ext(&prepared.text, OPTIONS).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if !reader.is_too_deep(&event) {
            reader.handle(event, range);
            continue;
        }
        reader.too_deep(range);
        let mut depth = 1;
        while depth > 0
            && let Some((event, _)) = events.next()
        {
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        }
    }
    reader.tree.finish()
}

/// Whether `prepared` defines a link label, which can change inline nodes at any distance from the definition.
pub(super) fn has_link_definitions(prepared: &Prepared) -> bool {
    Parser::new_ext(&prepared.text, OPTIONS).reference_definitions().iter().next().is_some()
}

struct Reader<'a> {
    prepared: &'a Prepared,
    tree: Writer<'a>,
    alignments: Vec<Alignment>,
    is_in_head: bool,
    unfinished_from: usize,
    is_hiding_rest: bool,
}

impl<'a> Reader<'a> {
    fn new(prepared: &'a Prepared) -> Self {
        Self {
            prepared,
            tree: Writer::new(prepared),
            alignments: Vec::new(),
            is_in_head: false,
            unfinished_from: unfinished::start(prepared),
            is_hiding_rest: false,
        }
    }

    fn handle(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image) => {
                if !self.is_hiding_rest {
                    self.tree.close_span();
                }
            }
            Event::End(tag) => self.end_block(tag),
            Event::Rule => {
                self.leave_line();
                self.tree.add(Draft::new(Kind::Rule, Some(range.start)));
            }
            _ if self.is_hiding_rest => {}
            Event::Text(code) if matches!(self.tree.kind(), Kind::CodeBlock { .. }) => {
                self.tree.code_lines(&code, range.start)
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.literal(&text, range),
            Event::SoftBreak | Event::HardBreak => self.tree.line_break(range.start),
            Event::Code(code) => self.tree.inline(Kind::Code(restore_shared(&code)), range.start),
            Event::InlineMath(tex) => self.formula(&tex, false, range),
            Event::DisplayMath(tex) => self.formula(&tex, true, range),
            Event::TaskListMarker(is_checked) => self.tree.check_box(is_checked),
            // The parser sees only the definitions after the bookmark, so `inline` recognises references in mid-stream.
            Event::FootnoteReference(_) if self.prepared.is_streaming => {
                self.tree.enter_line(range.start);
                self.tree.text(self.prepared.text.get(range).unwrap_or_default());
            }
            Event::FootnoteReference(label) => {
                self.tree.inline(Kind::FootnoteReference(restore_shared(&label)), range.start)
            }
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let kind = self.kind_of(tag, range.end);
        if !kind.is_span() {
            self.leave_line();
            // An item's range may take in its margin, and after a tab even the newline before that.
            let margin = match (&kind, self.prepared.text.get(range.clone())) {
                (Kind::List(_) | Kind::Item { .. }, Some(item)) => item.find(|c| c != '\n' && !is_margin(c)),
                _ => None,
            };
            let start = self.is_resumable(&kind, range.start).then_some(range.start + margin.unwrap_or(0));
            self.tree.open(Draft::new(kind, start));
        } else if !self.is_hiding_rest {
            self.tree.enter_line(range.start);
            self.tree.open(Draft::new(kind, None));
        }
    }

    /// Whether a later parse may start at the line of the block at `offset`.
    fn is_resumable(&self, kind: &Kind, offset: usize) -> bool {
        let text = &self.prepared.text;
        match kind {
            // In `[^a]: [^b]: text` the definitions are siblings, so parsing their line again would repeat the first.
            Kind::Footnote(_) => text.get(..offset).is_some_and(starts_line),
            // Until the line ends, a backtick in the info string can turn the fence into text.
            Kind::CodeBlock { .. } => text.get(offset..).is_some_and(|block| block.contains('\n')),
            _ => true,
        }
    }

    fn kind_of(&mut self, tag: Tag, end: usize) -> Kind {
        match tag {
            Tag::Heading { level, .. } => Kind::Heading(level as u8),
            Tag::BlockQuote(alert) => alert.map_or(Kind::Quote, Kind::Alert),
            Tag::FootnoteDefinition(label) => Kind::Footnote(restore_shared(&label)),
            Tag::List(first) => Kind::List(first),
            Tag::Item => Kind::Item { is_checked: None },
            Tag::CodeBlock(block) => Kind::CodeBlock {
                language: language(&block),
                is_growing: self.prepared.is_streaming && end == self.prepared.text.len(),
            },
            Tag::Table(alignments) => {
                self.alignments = alignments;
                Kind::Table
            }
            Tag::TableHead | Tag::TableRow => {
                self.is_in_head = matches!(tag, Tag::TableHead);
                Kind::Row
            }
            Tag::TableCell => {
                let alignment = self.alignments.get(self.tree.current().children.len());
                Kind::Cell { is_head: self.is_in_head, alignment: alignment.copied().unwrap_or(Alignment::None) }
            }
            Tag::Emphasis => Kind::Emphasis,
            Tag::Strong => Kind::Strong,
            Tag::Strikethrough => Kind::Strikethrough,
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                Kind::Link(destination(&["mailto:", &dest_url].concat()))
            }
            Tag::Link { dest_url, .. } => Kind::Link(destination(&dest_url)),
            Tag::Image { dest_url, .. } => Kind::Image(destination(&dest_url)),
            _ => Kind::Paragraph,
        }
    }

    fn end_block(&mut self, tag: TagEnd) {
        self.leave_line();
        let Some(block) = self.tree.take() else { return };
        // A bookmark's context is there to open blocks, and adds nothing to them.
        let is_context = block.start.is_some_and(|start| start < self.prepared.context_len)
            && (tag == TagEnd::TableHead || matches!(tag, TagEnd::Heading(_)) && block.children.is_empty());
        if !is_context {
            self.tree.add(block);
        }
    }

    fn leave_line(&mut self) {
        self.is_hiding_rest = false;
        self.tree.leave_line();
    }

    fn literal(&mut self, text: &str, range: Range<usize>) {
        self.tree.enter_line(range.start);
        match self.guess(range.start) {
            Some(Guess::Hide) => {}
            Some(Guess::HideRest) => self.is_hiding_rest = true,
            Some(Guess::Open(kind)) => self.tree.imply(Draft::new(kind, None)),
            Some(Guess::Code(code)) => {
                self.tree.inline(Kind::Code(restore_shared(code)), range.start);
                self.is_hiding_rest = true;
            }
            None if *self.tree.kind() == Kind::Paragraph && self.prepared.text.get(range.clone()) == Some(text) => {
                self.tree.prose(range);
            }
            None => self.tree.text(text),
        }
    }

    fn guess(&self, offset: usize) -> Option<Guess<'a>> {
        if self.prepared.unfinished_formula == Some(offset) {
            return Some(Guess::HideRest);
        }
        if offset < self.unfinished_from || self.tree.depth() >= MAX_DEPTH {
            return None;
        }
        unfinished::guess(&self.prepared.text, offset, self.tree.is_inside(|kind| *kind == Kind::Row))
    }

    fn is_too_deep(&self, event: &Event) -> bool {
        use Tag::{BlockQuote, Emphasis, FootnoteDefinition, Image, List, Strikethrough, Strong};
        self.tree.depth() >= MAX_DEPTH
            && matches!(
                event,
                Event::Start(
                    BlockQuote(_) | FootnoteDefinition(_) | List(_) | Emphasis | Strong | Strikethrough | Image { .. }
                )
            )
    }

    fn too_deep(&mut self, range: Range<usize>) {
        self.tree.inline(Kind::TooDeep(self.prepared.source(&range)), range.start);
    }

    fn formula(&mut self, tex: &str, is_display: bool, range: Range<usize>) {
        let tex = restore(maths::without_delimiters(tex)).trim().to_owned().into();
        self.tree.inline(Kind::Maths { tex, source: self.prepared.source(&range), is_display }, range.start);
    }
}

fn language(block: &CodeBlockKind) -> IString {
    let CodeBlockKind::Fenced(info) = block else { return IString::default() };
    restore_shared(info.split([' ', ',', ':', '{']).next().unwrap_or_default())
}

fn destination(url: &str) -> IString {
    // Escaped parentheses were hidden from the parser, as a formula's would be.
    restore(url).replace(r"\(", "(").replace(r"\)", ")").into()
}
