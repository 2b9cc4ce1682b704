//! Finds the lines on which the agent says that it waits for the person. Each byte of a stream is read once.

use crate::{model::Text, presentation::fence::Fence};

/// Each marker, and the signs that may follow it.
const MARKERS: [(&str, &[char]); 2] = [("[needs_input]", &[':', '：']), ("needs input", &[':', '：', '-', '–', '—'])];
const SPACES: [char; 2] = [' ', '\t'];

/// A text cut into ordinary passages and requests for input. The first passage is always an ordinary one.
#[derive(Default)]
pub struct Passages {
    source: Text,
    passages: Vec<Passage>,
    fence: Fence,
    line_start: usize,
    /// Where the text that is in no passage yet begins. Past `line_start`, the line's passage is decided.
    placed: usize,
}

#[derive(Default)]
pub struct Passage {
    /// Without its marker.
    pub text: Text,
    pub needs_input: bool,
}

enum Opening {
    /// With the length of the marker.
    Marker(usize),
    /// More characters could make it a marker.
    Undecided,
    Ordinary,
}

impl Passages {
    /// The passages of `text`. While it streams, a last line that may become a marker is held back.
    pub fn update(&mut self, text: &Text, is_streaming: bool) -> &[Passage] {
        if !text.extends(&self.source) {
            *self = Self { passages: vec![Passage::default()], ..Self::default() };
        }
        self.source = text.clone();
        let source = text.read();
        for piece in source[self.placed..].split_inclusive('\n') {
            let end = self.placed + piece.len();
            if self.placed == self.line_start {
                match self.fence.closing().map_or_else(|| opening_of(piece), |_| Opening::Ordinary) {
                    Opening::Undecided if is_streaming => break,
                    Opening::Marker(length) => {
                        self.placed += length;
                        self.enter(true);
                    }
                    _ if piece.trim().is_empty() => {}
                    _ => self.enter(false),
                }
            }
            match self.passages.as_mut_slice() {
                // Nearly every text is one passage, which then costs no copy.
                [only] => only.text = text.prefix(end),
                [.., last] => last.text.push(&source[self.placed..end]),
                [] => {}
            }
            self.placed = end;
            if piece.ends_with('\n') {
                self.fence.read_line(&source[self.line_start..end]);
                self.line_start = end;
            }
        }
        &self.passages
    }

    fn enter(&mut self, needs_input: bool) {
        match self.passages.last_mut().filter(|last| last.needs_input == needs_input) {
            // Each request is a paragraph of its own.
            Some(last) if needs_input => last.text.push("\n"),
            Some(_) => {}
            None => self.passages.push(Passage { needs_input, ..Passage::default() }),
        }
    }
}

fn opening_of(line: &str) -> Opening {
    let words = line.trim_start_matches(SPACES);
    for (marker, signs) in MARKERS {
        if !words.bytes().zip(marker.bytes()).all(|(said, expected)| said.eq_ignore_ascii_case(&expected)) {
            continue;
        }
        let after = words.get(marker.len()..).unwrap_or_default().trim_start_matches(SPACES);
        return match after.strip_prefix(signs) {
            Some(request) => Opening::Marker(line.len() - request.len()),
            None if after.is_empty() => Opening::Undecided,
            None => Opening::Ordinary,
        };
    }
    Opening::Ordinary
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(passages: &[Passage]) -> String {
        let passages = passages.iter().map(|passage| match passage.needs_input {
            true => format!("<{}>", passage.text),
            false => passage.text.to_string(),
        });
        passages.collect()
    }

    const CASES: [(&str, &str); 6] = [
        ("Done.\n[NEEDS_INPUT]: Which one?\nThanks", "Done.\n< Which one?\n>Thanks"),
        ("  Needs Input — 何色？\n\n[needs_input]：大きさ？", "< 何色？\n\n\n大きさ？>"),
        (
            "[NEEDS_INPUT] - no\nIt needs input: no\nneeds inputs: no\n需要",
            "[NEEDS_INPUT] - no\nIt needs input: no\nneeds inputs: no\n需要",
        ),
        ("````\n```\nneeds input: a\n````\nneeds input: b", "````\n```\nneeds input: a\n````\n< b>"),
        ("```a```\nneeds input:", "```a```\n<>"),
        ("All you\nneed", "All you\nneed"),
    ];

    #[test]
    fn markers_count_at_the_start_of_a_line_outside_code() {
        for (text, expected) in CASES {
            assert_eq!(outline(Passages::default().update(&text.into(), false)), expected);
        }
    }

    #[test]
    fn a_stream_only_ever_adds_to_what_it_shows_and_ends_the_same() {
        for (whole, expected) in CASES {
            let (mut passages, mut text) = (Passages::default(), Text::default());
            for letter in whole.chars() {
                text.push(&letter.to_string());
                let shown = outline(passages.update(&text, true));
                assert!(expected.starts_with(shown.trim_end_matches('>')), "{shown:?} of {whole:?}");
            }
            assert_eq!(outline(passages.update(&text, false)), expected);
        }
    }

    #[test]
    fn a_replaced_text_is_read_again() {
        let mut passages = Passages::default();
        passages.update(&"needs input: a".into(), true);
        assert_eq!(outline(passages.update(&"b".into(), true)), "b");
    }
}
