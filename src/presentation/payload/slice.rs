//! Owned handles to parts of a `Json`. A result of many megabytes is neither copied nor decoded beyond what is rendered.

use std::{iter, ops::Range};

use super::{
    BLOCK_BYTES,
    json::{string_part, unescape},
};
use crate::model::{Json, JsonObject, JsonRef};

/// A value inside a `Json`.
#[derive(Clone, Debug, PartialEq)]
pub struct JsonSlice {
    json: Json,
    range: Range<usize>,
}

/// The members of an object, or the items of an array under their indices.
pub type Members = Vec<(String, JsonSlice)>;

impl From<Json> for JsonSlice {
    fn from(json: Json) -> Self {
        Self { range: 0..json.as_str().len(), json }
    }
}

impl JsonSlice {
    /// The JSON text.
    pub fn as_str(&self) -> &str {
        &self.json.as_str()[self.range.clone()]
    }

    pub fn is_list(&self) -> bool {
        self.as_str().starts_with('[')
    }

    pub fn is_object(&self) -> bool {
        self.as_str().starts_with('{')
    }

    /// Empty unless this is an object or an array. Scans the whole value.
    pub fn parse_members(&self) -> Members {
        if self.is_list() {
            return self.parse_items().into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect();
        }
        let object = self.is_object().then(|| JsonObject::parse(self.as_str()).ok()).flatten().unwrap_or_default();
        object.fields().iter().map(|(name, value)| (name.to_string(), self.slice(value.as_str()))).collect()
    }

    /// Empty unless this is an array. Scans the whole value.
    pub fn parse_items(&self) -> Vec<Self> {
        let items: Option<Vec<JsonRef>> = self.is_list().then(|| serde_json::from_str(self.as_str()).ok()).flatten();
        items.into_iter().flatten().map(|item| self.slice(item.as_str())).collect()
    }

    /// `None` unless this is a string.
    pub fn to_text(&self) -> Option<EscapedText> {
        Some(EscapedText(self.slice(self.as_str().strip_prefix('"')?.strip_suffix('"')?)))
    }

    pub fn to_json(&self) -> Json {
        let is_whole = self.range.len() == self.json.as_str().len();
        if is_whole { self.json.clone() } else { self.as_str().parse().unwrap_or_default() }
    }

    /// `part` must be a substring of `self.json`.
    fn slice(&self, part: &str) -> Self {
        let start = part.as_ptr().addr() - self.json.as_str().as_ptr().addr();
        Self { json: self.json.clone(), range: start..start + part.len() }
    }
}

/// The contents of a JSON string, still escaped. Lengths are in escaped bytes, and patterns are escaped too: `r"\n"`.
#[derive(Clone, Debug, PartialEq)]
pub struct EscapedText(JsonSlice);

impl From<&str> for EscapedText {
    fn from(text: &str) -> Self {
        JsonSlice::from(Json::of(text)).to_text().expect("a `str` serializes to a JSON string")
    }
}

impl EscapedText {
    pub fn as_escaped(&self) -> &str {
        self.0.as_str()
    }

    pub fn is_empty(&self) -> bool {
        self.0.range.is_empty()
    }

    pub fn decode(&self) -> String {
        unescape(self.as_escaped())
    }

    /// Decodes `BLOCK_BYTES` at a time.
    pub fn decode_chunks(&self) -> impl Iterator<Item = String> + use<> {
        let mut rest = self.clone();
        iter::from_fn(move || {
            let chunk = Some(rest.head(BLOCK_BYTES)).filter(|chunk| !chunk.is_empty())?;
            rest.0.range.start = chunk.0.range.end;
            Some(chunk.decode())
        })
    }

    /// Decodes a line at a time, without its terminator. A line longer than `BLOCK_BYTES` is yielded in several parts.
    pub fn decode_lines(&self) -> impl Iterator<Item = TextLine> + use<> {
        let (mut chunks, mut buffer, mut is_continuation) = (self.decode_chunks(), String::new(), false);
        iter::from_fn(move || {
            while !buffer.contains('\n') && buffer.len() < BLOCK_BYTES {
                let Some(chunk) = chunks.next() else { break };
                buffer.push_str(&chunk);
            }
            let part = buffer.split_inclusive('\n').next()?;
            let line = TextLine { text: part.trim_end_matches(['\r', '\n']).to_owned(), is_continuation };
            is_continuation = !part.ends_with('\n');
            buffer.drain(..part.len());
            Some(line)
        })
    }

    /// About the first `byte_count` bytes.
    pub fn head(&self, byte_count: usize) -> Self {
        self.slice(string_part(self.as_escaped(), byte_count).0)
    }

    /// About the last `byte_count` bytes.
    pub fn tail(&self, byte_count: usize) -> Self {
        const MAX_ESCAPE_BYTES: usize = r"\u0000".len();
        let text = self.as_escaped();
        let start = text.floor_char_boundary(text.len().saturating_sub(byte_count));
        // `start` may be inside an escape sequence. The first of consecutive backslashes always starts one.
        let backslash = (start.saturating_sub(MAX_ESCAPE_BYTES)..start).rfind(|&index| text.as_bytes()[index] == b'\\');
        self.slice(&text[backslash.map_or(start, |index| text[..index].trim_end_matches('\\').len())..])
    }

    pub fn strip_prefix(&self, pattern: &str) -> Option<Self> {
        Some(self.slice(self.as_escaped().strip_prefix(pattern)?))
    }

    pub fn strip_suffix(&self, pattern: &str) -> Option<Self> {
        Some(self.slice(self.as_escaped().strip_suffix(pattern).filter(|text| ends_outside_escape(text))?))
    }

    /// Splits at the first `pattern` in the first `max_bytes`.
    pub fn split_once(&self, pattern: &str, max_bytes: usize) -> Option<(Self, Self)> {
        let text = self.as_escaped();
        let mut matches = text[..text.floor_char_boundary(max_bytes)].match_indices(pattern);
        let (index, _) = matches.find(|(index, _)| ends_outside_escape(&text[..*index]))?;
        Some((self.slice(&text[..index]), self.slice(&text[index + pattern.len()..])))
    }

    /// Splits at the last `pattern`, if that is in the last `max_bytes`.
    pub fn rsplit_once(&self, pattern: &str, max_bytes: usize) -> Option<(Self, Self)> {
        let text = self.as_escaped();
        let start = text.floor_char_boundary(text.len().saturating_sub(max_bytes));
        let index = start + text[start..].rfind(pattern)?;
        ends_outside_escape(&text[..index])
            .then(|| (self.slice(&text[..index]), self.slice(&text[index + pattern.len()..])))
    }

    /// The object or array that this string holds as JSON.
    pub fn parse_json(&self) -> Option<JsonSlice> {
        // A log that starts with `[INFO]` is not decoded.
        let text = self.as_escaped().trim_end_matches(r"\n");
        let is_bracketed = matches!(text.as_bytes(), [b'{', .., b'}'] | [b'[', .., b']']);
        let json: Json = is_bracketed.then(|| self.decode().parse().ok())??;
        Some(json.into())
    }

    fn slice(&self, part: &str) -> Self {
        Self(self.0.slice(part))
    }
}

#[derive(Debug, PartialEq)]
pub struct TextLine {
    pub text: String,
    /// `text` continues the previous line.
    pub is_continuation: bool,
}

/// False if `text` ends with a backslash that escapes the next character.
fn ends_outside_escape(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()).is_multiple_of(2)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn long_line_is_split_into_continuations() {
        let long_line = "台".repeat(BLOCK_BYTES);
        let lines: Vec<_> = EscapedText::from(&*format!("a\r\n\n{long_line}\nb")).decode_lines().collect();
        let joined: String =
            lines.iter().flat_map(|line| [if line.is_continuation { "" } else { "|" }, &line.text]).collect();
        assert_eq!(joined, format!("|a||{long_line}|b"));
        assert!(lines.iter().all(|line| line.text.len() <= 2 * BLOCK_BYTES + 8));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn slices_never_split_an_escape_sequence(text in "[n台\"\\\\\n\u{1b}]{0,24}", byte_count in 1..40_usize) {
            let escaped = EscapedText::from(&*text);
            let (head, tail) = (escaped.head(byte_count).decode(), escaped.tail(byte_count).decode());
            prop_assert!(text.starts_with(&head) && text.ends_with(&tail));
            prop_assert_eq!([head.is_empty(), tail.is_empty()], [text.is_empty(); 2]);
            let halves = escaped.split_once(r"\n", usize::MAX).map(|(before, after)| (before.decode(), after.decode()));
            prop_assert_eq!(halves, text.split_once('\n').map(|(before, after)| (before.into(), after.into())));
        }
    }
}
