//! The tree, and how a new parse is merged into it.

use std::rc::Rc;

use implicit_clone::ImplicitClone;
use pulldown_cmark::{Alignment, BlockQuoteKind};

use crate::model::{IString, Paged};

/// A block or an inline. Comparing two nodes does not read their children.
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
pub struct Node {
    /// What it is.
    pub kind: Kind,
    /// What it holds.
    pub children: Paged<Node>,
}

/// What a [`Node`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Paragraph,
    /// Of level 1 to 6.
    Heading(u8),
    Quote,
    /// A quote that starts with a tag such as `[!NOTE]`.
    Alert(BlockQuoteKind),
    /// The definition of the footnote with this label. Holds blocks.
    Footnote(IString),
    /// Holds items. A numbered list has its first number.
    List(Option<u64>),
    /// Holds blocks, in a tight list too, so that a list that turns loose changes none of its items.
    Item {
        is_checked: Option<bool>,
    },
    /// Holds [`Lines`](Self::Lines). It `is_growing` until its fence closes or the text ends.
    CodeBlock {
        language: IString,
        is_growing: bool,
    },
    /// A few whole lines of code.
    Lines(IString),
    /// What a highlighter makes of [`Lines`](Self::Lines): the same code, and a colour for each of its bytes.
    ColouredLines(IString, Rc<[u8]>),
    /// Holds rows, of which the first is its head.
    Table,
    Row,
    Cell {
        is_head: bool,
        alignment: Alignment,
    },
    Rule,
    /// Text, in which a newline is a line break.
    Text(IString),
    Code(IString),
    Maths {
        tex: IString,
        /// With its delimiters, to show until it is typeset.
        source: IString,
        is_display: bool,
    },
    Strong,
    Emphasis,
    Strikethrough,
    /// An inline HTML element with this tag name. Holds text.
    Element(&'static str),
    /// A reference to the footnote with this label.
    FootnoteReference(IString),
    /// A possible reference to the reply's source with this 1-based `number`. `text` is its Markdown, such as `[1]`.
    Citation {
        number: usize,
        text: IString,
    },
    Link(IString),
    /// Holds its description.
    Image(IString),
    /// The source of something that is nested too deeply to draw.
    TooDeep(IString),
}

impl Kind {
    /// Whether this is a part of a line.
    pub fn is_inline(&self) -> bool {
        use Kind::{Citation, Code, Element, FootnoteReference, Maths, Text};
        self.is_span()
            || matches!(self, Text(_) | Code(_) | Maths { .. } | Element(_) | FootnoteReference(_) | Citation { .. })
    }

    /// Whether this marks up a part of a line and holds other nodes.
    pub(super) fn is_span(&self) -> bool {
        matches!(self, Self::Strong | Self::Emphasis | Self::Strikethrough | Self::Link(_) | Self::Image(_))
    }
}

impl Node {
    /// The characters, without markup.
    pub fn plain_text(&self) -> String {
        match &self.kind {
            Kind::Text(text)
            | Kind::Code(text)
            | Kind::Lines(text)
            | Kind::Maths { tex: text, .. }
            | Kind::Citation { text, .. } => text.to_string(),
            _ => self.children.iter().map(Self::plain_text).collect(),
        }
    }
}

/// A node that has just been parsed, and has no identity yet.
pub(super) struct Draft {
    pub kind: Kind,
    /// Where it starts in the prepared text, if a later parse could start there.
    pub start: Option<usize>,
    pub children: Vec<Draft>,
}

impl Draft {
    pub fn new(kind: Kind, start: Option<usize>) -> Self {
        Self { kind, start, children: Vec::new() }
    }
}

/// Replaces the end of the tree with `drafts`, touching only the nodes that differ.
///
/// `path` leads to the first node to replace. Those on the way to it are continued by the first draft of each level.
pub(super) fn merge(nodes: &mut Paged<Node>, path: &[usize], drafts: &[Draft]) {
    let (&first, mut rest_of_path) = path.split_first().unwrap_or((&0, &[]));
    for (index, draft) in (first..).zip(drafts) {
        let old = nodes.get(index);
        let node = merged(old, std::mem::take(&mut rest_of_path), draft);
        if old != Some(&node) {
            match nodes.get_mut(index) {
                Some(old) => *old = node,
                None => nodes.push(node),
            }
        }
    }
    nodes.truncate(first + drafts.len());
}

fn merged(old: Option<&Node>, path: &[usize], draft: &Draft) -> Node {
    let mut children = old.map(|old| old.children.clone()).unwrap_or_default();
    merge(&mut children, path, &draft.children);
    let kind = match old.map(|old| &old.kind) {
        // A parse that started inside these did not see the first number, the check box or the alert's tag.
        Some(kind @ (Kind::List(_) | Kind::Item { .. } | Kind::Alert(_))) if !path.is_empty() => kind,
        _ => &draft.kind,
    };
    Node { kind: kind.clone(), children }
}
