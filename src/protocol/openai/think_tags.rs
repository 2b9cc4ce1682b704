//! Separates the reasoning that a model without a reasoning parser writes at the start of its content.

use crate::model::TextKind;

const OPEN_TAG: &str = "<think>";
const CLOSE_TAG: &str = "</think>";

/// Splits streamed content at the tags, wherever its deltas divide them. A tag after any other text stays text.
#[derive(Default)]
pub struct ThinkSplitter {
    state: State,
    /// Content that may be the start of the next tag.
    buffer: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    BeforeOpenTag,
    Reasoning,
    /// Skipping the line breaks after `CLOSE_TAG`.
    AfterCloseTag,
    Text,
}

impl ThinkSplitter {
    /// Adds `delta`. Returns the reasoning and the text that are now certain; either may be empty.
    pub fn push(&mut self, delta: String) -> [(TextKind, String); 2] {
        let (mut reasoning, mut rest) = (String::new(), delta);
        if !self.buffer.is_empty() {
            rest = std::mem::take(&mut self.buffer) + &rest;
        }
        if self.state == State::BeforeOpenTag {
            match rest.trim_start().strip_prefix(OPEN_TAG) {
                Some(inner) => (self.state, rest) = (State::Reasoning, inner.to_owned()),
                None if OPEN_TAG.starts_with(rest.trim_start()) => self.buffer = std::mem::take(&mut rest),
                None => self.state = State::Text,
            }
        }
        if self.state == State::Reasoning {
            reasoning = std::mem::take(&mut rest);
            if let Some(index) = reasoning.find(CLOSE_TAG) {
                (self.state, rest) = (State::AfterCloseTag, reasoning[index + CLOSE_TAG.len()..].to_owned());
                reasoning.truncate(index);
            } else if let Some(index) = reasoning.rfind('<').filter(|index| CLOSE_TAG.starts_with(&reasoning[*index..]))
            {
                self.buffer = reasoning.split_off(index);
            }
        }
        if self.state == State::AfterCloseTag {
            rest = rest.trim_start_matches(['\r', '\n']).to_owned();
            if !rest.is_empty() {
                self.state = State::Text;
            }
        }
        [(TextKind::Reasoning, reasoning), (TextKind::Text, rest)]
    }

    /// Takes the buffered content, which no tag will complete.
    pub fn take_buffer(&mut self) -> (TextKind, String) {
        let kind = if self.state == State::Reasoning { TextKind::Reasoning } else { TextKind::Text };
        (kind, std::mem::take(&mut self.buffer))
    }
}

/// Splits the whole `content` of a message into its reasoning and its text.
pub fn split_content(content: String) -> (String, String) {
    let mut splitter = ThinkSplitter::default();
    let [(_, reasoning), (_, text)] = splitter.push(content);
    match splitter.take_buffer() {
        (TextKind::Reasoning, rest) => (reasoning + &rest, text),
        (TextKind::Text, rest) => (reasoning, text + &rest),
    }
}

/// The inverse of [`split_content`].
pub fn join_content(reasoning: &str, text: &str) -> String {
    [OPEN_TAG, reasoning, CLOSE_TAG, "\n\n", text].concat()
}
