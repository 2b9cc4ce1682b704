//! The lines of a diff, with their changed words marked.

use std::{iter, ops::Range};

use yew::prelude::*;

use super::colours::Colours;
use crate::{
    model::Shared,
    presentation::{
        diff::{DiffLine, Hunk, LONGEST_MARKED_LINE},
        payload::prefix,
    },
    ui::tools::{
        excerpt::{Piece, Pieces},
        payload::render_highlighted,
    },
};

/// One piece a line. A line too long to have marks, such as minified code, goes on in further pieces.
pub fn pieces(hunk: Shared<Hunk>, colours: Colours, mut lines: Range<usize>) -> Pieces {
    let mut offset = 0;
    Box::new(iter::from_fn(move || {
        let index = lines.clone().next()?;
        let DiffLine { kind, text: whole, .. } = hunk.line(index);
        let text = prefix(&whole[offset..], LONGEST_MARKED_LINE);
        let colours = colours.get(index).and_then(|line| line.get(offset..)).unwrap_or_default();
        let marks = hunk.marks(index);
        let (class, part) =
            if offset == 0 { ("ycb-diff-line", Some("diff-line")) } else { ("ycb-diff-line ycb-continued", None) };
        let [old_number, new_number] = hunk.line_numbers(index);
        let number = new_number.or(old_number).filter(|_| offset == 0).map(|number| number.to_string());
        let html = html! {
            <div {class} data-part={part} data-kind={kind.as_str()} data-line={number} translate="no">
                { marked(text, &marks, colours) }
            </div>
        };
        offset += text.len();
        if offset == whole.len() {
            (lines.start, offset) = (index + 1, 0);
        }
        // Colours are left out of the weight, so that as many lines are drawn once they arrive.
        Some(Piece::new(html, text.len(), 1 + marks.len()))
    }))
}

fn marked(text: &str, marks: &[Range<usize>], colours: &[u8]) -> Html {
    let draw = |range: Range<usize>| render_highlighted(&text[range.clone()], colours.get(range).unwrap_or_default());
    let (mut parts, mut start) = (Vec::new(), 0);
    for mark in marks {
        parts.extend([draw(start..mark.start), html! { <mark class="ycb-changed">{ draw(mark.clone()) }</mark> }]);
        start = mark.end;
    }
    parts.push(draw(start..text.len()));
    parts.into_iter().collect()
}
