//! Indents and colours JSON token by token. Nothing is parsed into a tree, so depth costs no stack, and numbers and
//! the order of keys stay as they were sent.

use super::{BLOCK_BYTES, Span, Tone};
use crate::model::{Json, JsonRef};

/// What is nested deeper than this stays on one line, or indentation alone would grow with the square of the input.
const DEEPEST_INDENT: usize = 24;

pub struct Tokens {
    json: Json,
    /// Strings are decoded for reading. Otherwise the output is still JSON.
    is_for_reading: bool,
    offset: usize,
    depth: usize,
    due: Due,
}

#[derive(Clone, Copy)]
enum Due {
    Indent,
    Token,
    Colon,
    /// More of a string that is too long to decode at once.
    RestOfString(Tone),
    /// What follows a value. One drawn as a block of lines needs no comma and has ended its line.
    Separator {
        follows_block: bool,
    },
}

impl Tokens {
    pub fn for_reading(json: Json) -> Self {
        Self { json, is_for_reading: true, offset: 0, depth: 0, due: Due::Token }
    }

    /// The characters of `json`, which must be a string.
    pub fn of_string(json: Json) -> Self {
        Self { offset: 1, due: Due::RestOfString(Tone::Plain), ..Self::for_reading(json) }
    }

    pub fn for_copying(json: Json) -> Self {
        Self { is_for_reading: false, ..Self::for_reading(json) }
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.json.as_str().as_bytes();
        while bytes.get(self.offset)?.is_ascii_whitespace() {
            self.offset += 1;
        }
        Some(bytes[self.offset])
    }

    fn take(&mut self, expected: &[u8]) -> Option<char> {
        let byte = self.peek().filter(|byte| expected.contains(byte))?;
        self.offset += 1;
        Some(byte.into())
    }

    /// Ends the line, if lines are broken at this depth.
    fn break_line(&mut self, mut text: String) -> Span {
        let is_indented = self.depth <= DEEPEST_INDENT;
        self.due = if is_indented { Due::Indent } else { Due::Token };
        text.extend(is_indented.then_some('\n'));
        Span { tone: Tone::Plain, text }
    }

    fn token(&mut self) -> Span {
        self.due = Due::Separator { follows_block: false };
        if let Some(opening) = self.take(b"{[") {
            if let Some(closing) = self.take(b"}]") {
                return Span { tone: Tone::Plain, text: String::from_iter([opening, closing]) };
            }
            self.depth += 1;
            self.break_line(opening.into())
        } else if let Some(closing) = self.take(b"}]") {
            self.depth -= 1;
            Span { tone: Tone::Plain, text: closing.into() }
        } else {
            self.scalar()
        }
    }

    fn scalar(&mut self) -> Span {
        let json = self.json.clone();
        let rest = &json.as_str()[self.offset..];
        let Some(inside) = rest.strip_prefix('"') else {
            let is_end = |byte: u8| b",]}".contains(&byte) || byte.is_ascii_whitespace();
            let literal = &rest[..rest.bytes().position(is_end).unwrap_or(rest.len())];
            self.offset += literal.len();
            return Span { tone: Tone::Literal, text: literal.into() };
        };
        let (part, is_whole) = string_part(inside, if self.is_for_reading { BLOCK_BYTES } else { usize::MAX });
        if !is_whole {
            self.offset += 1;
            return self.rest_of_string(Tone::Lines);
        }
        let raw = &rest[..part.len() + 2];
        self.offset += raw.len();
        let is_key = self.take(b":").is_some();
        if is_key {
            self.due = Due::Colon;
        }
        let tone = if is_key { Tone::Key } else { Tone::String };
        match (self.is_for_reading && part.contains('\\')).then(|| unescape(part)) {
            Some(text) if !is_key && text.trim_end().contains('\n') => {
                self.due = Due::Separator { follows_block: true };
                Span { tone: Tone::Lines, text }
            }
            // Written again, it keeps the escapes that JSON needs and loses the others, such as `\u53f0`.
            Some(text) => Span { tone, text: Json::of(&*text).as_str().into() },
            None => Span { tone, text: raw.into() },
        }
    }

    fn rest_of_string(&mut self, tone: Tone) -> Span {
        let (part, is_whole) = string_part(&self.json.as_str()[self.offset..], BLOCK_BYTES);
        let text = unescape(part);
        self.offset += part.len() + usize::from(is_whole);
        self.due = match is_whole {
            false => Due::RestOfString(tone),
            true if self.take(b":").is_some() => Due::Colon,
            true => Due::Separator { follows_block: true },
        };
        Span { tone, text }
    }
}

impl Iterator for Tokens {
    type Item = Span;

    fn next(&mut self) -> Option<Span> {
        // Within a string, white space counts.
        if !matches!(self.due, Due::RestOfString(_)) {
            self.peek()?;
        }
        Some(match std::mem::replace(&mut self.due, Due::Token) {
            Due::Token => self.token(),
            Due::Colon => Span { tone: Tone::Plain, text: ": ".into() },
            Due::RestOfString(tone) => self.rest_of_string(tone),
            Due::Indent => {
                let depth = self.depth - usize::from(matches!(self.peek(), Some(b'}' | b']')));
                Span { tone: Tone::Plain, text: "  ".repeat(depth) }
            }
            Due::Separator { follows_block } => {
                let comma = self.take(b",");
                let separator = self.break_line(String::from_iter(comma));
                if follows_block { Span { text: String::new(), ..separator } } else { separator }
            }
        })
    }
}

/// About `bytes` of the string that `json` is inside, cut between characters, and whether that reaches its end.
pub fn string_part(json: &str, bytes: usize) -> (&str, bool) {
    let mut end = 0;
    loop {
        end += match json.as_bytes()[end..] {
            [b'"', ..] | [] => return (&json[..end], true),
            // The second half of a surrogate pair stays with the first.
            [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] => 6,
            _ if end >= bytes && json.is_char_boundary(end) => return (&json[..end], false),
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
}

pub fn unescape(part: &str) -> String {
    let quoted = ["\"", part, "\""].concat();
    JsonRef::parse(&quoted).ok().and_then(JsonRef::text).unwrap_or_default().into_owned()
}
