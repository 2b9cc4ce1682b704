//! The text direction of a block.
//!
//! `dir="auto"` cannot be nested: the browser ignores descendants that have their own `dir`, so a list or a quote would
//! have no text to take its direction from.

use super::{Kind, Node};
use crate::presentation::unicode::{Direction, get_direction};

/// How many characters and nodes at the start of a block are examined.
const SAMPLE_LEN: usize = 100;

impl Node {
    /// Whether the first letter, or most letters at the start, are of a right-to-left script. Code is ignored.
    pub fn is_right_to_left(&self) -> bool {
        let mut sample = Sample { remaining_len: SAMPLE_LEN, ..Sample::default() };
        sample.add_node(self);
        sample.starts_right_to_left || sample.right_to_left_count > sample.left_to_right_count
    }
}

#[derive(Default)]
struct Sample {
    remaining_len: usize,
    starts_right_to_left: bool,
    right_to_left_count: usize,
    left_to_right_count: usize,
}

impl Sample {
    fn add_node(&mut self, node: &Node) {
        if let Kind::Text(text) = &node.kind {
            text.chars().take(self.remaining_len).for_each(|character| self.add_character(character));
        }
        for child in node.children.iter() {
            let Some(remaining_len) = self.remaining_len.checked_sub(1) else { return };
            self.remaining_len = remaining_len;
            self.add_node(child);
        }
    }

    fn add_character(&mut self, character: char) {
        self.remaining_len -= 1;
        match get_direction(character) {
            Some(Direction::RightToLeft) => {
                self.starts_right_to_left |= self.left_to_right_count == 0;
                self.right_to_left_count += 1;
            }
            Some(Direction::LeftToRight) => self.left_to_right_count += 1,
            None => {}
        }
    }
}
