//! The invariant of incremental parsing, shared by the property tests and the fuzz target.

use std::fmt::Write;

use super::{
    Document, Kind, Node,
    bookmark::{Bookmark, LAG},
    parse,
    prepare::Prepared,
};
use crate::model::{Paged, Text};

impl Document {
    /// Streams `source` in deltas of `delta_char_count` characters. After every delta, and after the end, compares the
    /// tree with a fresh parse of the same text.
    ///
    /// In mid-stream, inline nodes are left out of the comparison in the two cases that only the final parse resolves:
    /// the text has a link definition, or it is longer than `LAG` bytes and `has_short_spans` is false.
    /// `has_short_spans` states that no inline syntax of `source` spans more than `LAG` bytes.
    ///
    /// # Panics
    ///
    /// If the trees differ.
    pub fn assert_stream_consistency(source: &str, delta_char_count: usize, has_short_spans: bool) {
        let (mut streamed, mut text) = (Self::default(), Text::default());
        let mut compares_inlines = true;
        for delta in source.chars().collect::<Vec<_>>().chunks(delta_char_count) {
            text.push(&String::from_iter(delta));
            streamed.update(&text, true);
            compares_inlines &= (has_short_spans || text.len() <= LAG)
                && !parse::has_link_definitions(&Prepared::new(&Bookmark::default(), &text.read(), true));
            streamed.assert_equals_fresh_parse(compares_inlines);
        }
        streamed.update(&text, false);
        streamed.assert_equals_fresh_parse(true);
    }

    fn assert_equals_fresh_parse(&self, compares_inlines: bool) {
        let mut fresh = Self::default();
        fresh.update(&self.text, self.is_streaming);
        let [actual, expected] = [self, &fresh].map(|document| format_tree(&document.blocks, compares_inlines));
        assert_eq!(actual, expected, "is_streaming: {}, text: {:?}", self.is_streaming, &*self.text.read());
    }
}

/// Formats every field of `nodes`. Adjacent text nodes are concatenated, because their boundaries are not rendered.
fn format_tree(nodes: &Paged<Node>, includes_inlines: bool) -> String {
    let mut output = String::new();
    for Node { kind, children } in nodes {
        match kind {
            Kind::Lines(code) => output.push_str(code),
            Kind::Text(text) => output.push_str(text),
            Kind::Paragraph | Kind::Heading(_) | Kind::Cell { .. } if !includes_inlines => {
                _ = write!(output, "‹{kind:?}›");
            }
            _ => _ = write!(output, "‹{kind:?} {}›", format_tree(children, includes_inlines)),
        }
    }
    output
}
