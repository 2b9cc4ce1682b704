//! Markdown as a tree that follows a growing text.
//!
//! A delta costs the same however long the text is: only what follows the [`Bookmark`] is parsed again, and a node
//! that comes out as it was keeps its identity, so that it is not drawn again either.

mod autolink;
mod bookmark;
mod code_like;
mod consistency;
mod direction;
mod inline;
mod maths;
mod nested_fence;
mod node;
mod parse;
mod prepare;
mod table_row;
#[cfg(test)]
mod tests;
mod unfinished;
mod writer;

pub use self::node::{Kind, Node};
use self::{bookmark::Bookmark, prepare::Prepared};
use crate::model::{Paged, Text};

/// The bytes of one step towards a long text, unless that would take more steps than the second.
const STEP: usize = 16 << 10;
const MOST_STEPS: usize = 64;

/// A Markdown text and its tree.
#[derive(Default)]
pub struct Document {
    text: Text,
    is_streaming: bool,
    blocks: Paged<Node>,
    bookmark: Bookmark,
}

impl Document {
    /// The top-level blocks.
    pub fn blocks(&self) -> &Paged<Node> {
        &self.blocks
    }

    /// Like [`update`](Self::update), but takes in no more than can be drawn in one task. Returns whether there is more.
    pub fn step_towards(&mut self, text: &Text, is_streaming: bool) -> bool {
        let part = text.prefix(self.text.len() + STEP.max(text.len() / MOST_STEPS));
        let has_more = part.len() < text.len();
        self.update(&part, is_streaming || has_more);
        has_more
    }

    /// Brings the tree up to date with `text`. While it `is_streaming`, half-written syntax at its end is kept back.
    pub fn update(&mut self, text: &Text, is_streaming: bool) {
        if is_streaming == self.is_streaming && *text == self.text {
            return;
        }
        // A finished text is read whole, since a link definition at its end can change its start.
        if !is_streaming || !text.extends(&self.text) || self.bookmark.is_in_table_header(&text.read()) {
            self.bookmark = Bookmark::default();
        }
        self.text = text.clone();
        self.is_streaming = is_streaming;

        let source = text.read();
        let tail = &source[self.bookmark.offset..];
        let tail = if is_streaming { unfinished::without_trailing_marks(tail) } else { tail };
        let prepared = Prepared::new(&self.bookmark, &source[..self.bookmark.offset + tail.len()], is_streaming);
        let drafts = parse::parse(&prepared);
        node::merge(&mut self.blocks, &self.bookmark.path, &drafts);
        if is_streaming {
            self.bookmark.advance(&prepared, &drafts);
        }
    }
}
