//! The side-by-side layout. It wraps the lines of the unified layout, and a container query arranges the wrappers, so
//! the order for reading and copying is the same at every width.

use std::{iter, ops::Range};

use yew::prelude::*;

use super::{colours::Colours, lines};
use crate::{
    model::Shared,
    presentation::diff::{DiffLineKind, Hunk},
    ui::tools::excerpt::{Piece, Pieces},
};

/// A block of changed lines is rendered in one step.
const MAX_BLOCK_LINES: usize = 80;
/// Longer lines wrap too often in half the width.
const MAX_LINE_BYTES: usize = 100;

/// Whether `hunks` replace lines, and are easier to read side by side.
pub fn is_splittable(hunks: &[Shared<Hunk>]) -> bool {
    let is_compact = |hunk: &Shared<Hunk>| {
        let mut block_line_count = 0;
        hunk.lines().all(|line| {
            block_line_count = if line.kind == DiffLineKind::Context { 0 } else { block_line_count + 1 };
            block_line_count == 0 || (block_line_count <= MAX_BLOCK_LINES && line.text.len() <= MAX_LINE_BYTES)
        })
    };
    hunks.iter().any(|hunk| hunk.added > 0 && hunk.removed > 0) && hunks.iter().all(is_compact)
}

/// One piece for each unchanged line in `range`, and one for each block of changed lines.
pub fn render_pieces(hunk: Shared<Hunk>, colours: Colours, mut range: Range<usize>) -> Pieces {
    Box::new(iter::from_fn(move || {
        let start = range.clone().next()?;
        let line = hunk.line(start);
        range.start = hunk.find_change_end(start).max(start + 1);
        let pieces = lines::pieces(hunk.clone(), colours.clone(), start..range.start);
        // CSS displays these attributes as the old side of an unchanged line.
        let (text, number) = match line.kind {
            DiffLineKind::Context => {
                (Some(line.text.to_owned()), hunk.line_numbers(start)[0].map(|number| number.to_string()))
            }
            _ => (None, None),
        };
        Some(Piece::wrap(
            pieces,
            |lines| html! { <div class="ycb-diff-pair" data-old-text={text} data-old-line={number}>{ lines }</div> },
        ))
    }))
}
