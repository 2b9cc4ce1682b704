//! A call's input or result as readable text, produced a block at a time, so that megabytes cost only what is drawn.

mod json;
mod slice;

use std::fmt;

use implicit_clone::ImplicitClone;
use json::Tokens;
pub use slice::{EscapedText, JsonSlice, Members, TextLine};

use crate::model::Json;

const BLOCK_LINES: usize = 25;
/// A block ends here even within a line.
const BLOCK_BYTES: usize = 4096;
/// JSON inside a string must be read whole to be recognised. Past this size, that would hold up the first lines.
const LARGEST_UNPACKED: usize = 1 << 20;

/// A call's input or result: a cheap handle, formatted only when read.
///
/// It displays a string as its characters, and any other value as indented JSON.
///
/// ```
/// use yew_chatbot::{Json, ToolPayload};
///
/// let payload = ToolPayload::from(r#"{"city":"Lille"}"#.parse::<Json>()?);
/// assert_eq!(payload.to_string(), "{\n  \"city\": \"Lille\"\n}");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone)]
pub struct ToolPayload(Json);

/// A stretch of one colour.
#[derive(Debug, PartialEq)]
pub struct Span {
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Key,
    String,
    /// A number, `true`, `false` or `null`.
    Literal,
    /// A string of several lines within JSON, unquoted and set apart.
    Lines,
}

impl ToolPayload {
    /// The value as it was sent.
    pub fn json(&self) -> &Json {
        &self.0
    }

    /// Whether this is `null` or `{}`.
    pub(crate) fn is_nothing(&self) -> bool {
        let inside = self.0.as_str().strip_prefix('{').map(str::trim_ascii_start);
        self.0.view().is_null() || inside == Some("}")
    }

    pub(crate) fn is_empty_text(&self) -> bool {
        self.0.as_str() == r#""""#
    }

    /// For reading. Tools often return JSON inside a string, which is indented too unless it has lines of its own.
    pub(crate) fn blocks(&self) -> Blocks {
        let raw = self.0.as_str();
        let may_be_packed = raw.len() <= LARGEST_UNPACKED && matches!(raw.as_bytes(), [b'"', b'{' | b'[', ..]);
        let text = may_be_packed.then(|| self.0.view().text()).flatten();
        let packed = text.filter(|text| !text.trim_end().contains('\n')).and_then(|text| text.parse().ok());
        packed.map_or_else(|| self.exact_blocks(), |json| Self(json).exact_blocks())
    }

    /// For judging: a string is shown character for character.
    pub(crate) fn exact_blocks(&self) -> Blocks {
        let is_text = self.0.as_str().starts_with('"') && !self.is_empty_text();
        let tokens = if is_text { Tokens::of_string } else { Tokens::for_reading };
        Blocks { tokens: tokens(self.0.clone()), span: Span { tone: Tone::Plain, text: String::new() }, taken: 0 }
    }
}

impl From<Json> for ToolPayload {
    fn from(json: Json) -> Self {
        Self(json)
    }
}

impl fmt::Display for ToolPayload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.view().text() {
            Some(text) => formatter.write_str(&text),
            None => Tokens::for_copying(self.0.clone()).try_for_each(|span| formatter.write_str(&span.text)),
        }
    }
}

/// Yields a payload in blocks of a few lines.
pub struct Blocks {
    tokens: Tokens,
    /// The span being handed out, and how many of its bytes have been.
    span: Span,
    taken: usize,
}

impl Blocks {
    /// The rest of the current span's line, or about `room` bytes of it.
    fn next_piece(&mut self, room: usize) -> Option<(Tone, &str)> {
        while self.taken == self.span.text.len() {
            (self.span, self.taken) = (self.tokens.next()?, 0);
        }
        let piece = prefix(&self.span.text[self.taken..], room).split_inclusive('\n').next()?;
        self.taken += piece.len();
        Some((self.span.tone, piece))
    }
}

impl Iterator for Blocks {
    type Item = Vec<Span>;

    fn next(&mut self) -> Option<Vec<Span>> {
        let (mut block, mut lines, mut bytes, mut line_bytes) = (Vec::<Span>::new(), 0, 0, 0);
        while let Some((tone, piece)) = self.next_piece(BLOCK_BYTES - line_bytes) {
            match block.last_mut() {
                Some(last) if last.tone == tone => last.text.push_str(piece),
                _ => block.push(Span { tone, text: piece.into() }),
            }
            bytes += piece.len();
            line_bytes += piece.len();
            if piece.ends_with('\n') {
                (lines, line_bytes) = (lines + 1, 0);
            }
            if line_bytes >= BLOCK_BYTES || (line_bytes == 0 && (lines == BLOCK_LINES || bytes >= BLOCK_BYTES)) {
                break;
            }
        }
        (!block.is_empty()).then_some(block)
    }
}

/// The shortest beginning of `text` that has at least `bytes` bytes and ends between characters, or all of it.
pub fn prefix(text: &str, bytes: usize) -> &str {
    (bytes..text.len()).find_map(|end| text.get(..end)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn payload(json: &str) -> ToolPayload {
        ToolPayload(json.parse().unwrap())
    }

    /// A block of lines is shown in angle brackets.
    fn read(json: &str) -> String {
        let spans = payload(json).blocks().flatten();
        spans.map(|Span { tone, text }| if tone == Tone::Lines { format!("<{text}>\n") } else { text }).collect()
    }

    #[test]
    fn a_copy_is_the_json_that_serde_would_print() {
        let value = json!({"a": [1, -2.5e30, true, null, {}, []], "b": {"c": "x\n\"y\"\\", "d": ["台,]}"]}, "e": ""});
        let expected = serde_json::to_string_pretty(&value).unwrap();
        assert_eq!(payload(&value.to_string()).to_string(), expected);
        assert_eq!(payload(&expected.replace("{}", "{ }")).to_string(), expected);
    }

    #[test]
    fn key_order_and_large_numbers_survive() {
        assert_eq!(
            read(r#"{"z":12345678901234567890123,"a":1.10}"#),
            "{\n  \"z\": 12345678901234567890123,\n  \"a\": 1.10\n}"
        );
    }

    #[test]
    fn strings_read_as_real_text() {
        assert_eq!(read(r#""\u53f0\u5357\n<b>""#), "台南\n<b>");
        assert_eq!(read(r#"{"out":"a\nb","city":"\u53f0\u5357"}"#), "{\n  \"out\": <a\nb>\n  \"city\": \"台南\"\n}");
        assert_eq!([read("0"), read("false"), read(r#""\ud83c""#).replace('\u{fffd}', "")], ["0", "false", ""]);
    }

    #[test]
    fn json_packed_in_a_string_is_indented_for_reading_alone() {
        let packed = r#""{\"a\":1}""#;
        assert_eq!((read(packed), payload(packed).to_string()), ("{\n  \"a\": 1\n}".into(), r#"{"a":1}"#.into()));
        assert_eq!(payload(packed).exact_blocks().flatten().next().unwrap().text, r#"{"a":1}"#);
        assert_eq!(read(r#""[INFO] ready""#), "[INFO] ready");
    }

    #[test]
    fn deep_nesting_costs_neither_stack_nor_indentation() {
        let deep = format!("{}1,2{}", "[".repeat(50_000), "]".repeat(50_000));
        let text = read(&deep);
        assert!(text.len() < deep.len() + 2000);
        assert_eq!(text.replace([' ', '\n'], ""), deep);
    }

    #[test]
    fn a_long_string_reads_the_same_wherever_it_is_cut_for_decoding() {
        for shift in 0..32 {
            let padding = " ".repeat(BLOCK_BYTES - shift);
            let raw = format!(r#""{padding}\ud83c\udf24\u53f0南\\u\"\r\n {padding}.""#);
            let text = format!("{padding}🌤台南\\u\"\r\n {padding}.");
            assert_eq!(read(&raw), text);
            let nested = payload(&format!("{{{raw}:[{raw},1]}}"));
            let shown: String = nested.blocks().flatten().map(|span| span.text).collect();
            assert_eq!(shown, format!("{{\n  {text}: [\n    {text}    1\n  ]\n}}"));
            assert_eq!(nested.to_string(), format!("{{\n  {raw}: [\n    {raw},\n    1\n  ]\n}}"));
        }
    }

    #[test]
    fn blocks_are_small_and_lose_nothing() {
        for text in ["台🌤".repeat(20_000), "line\n".repeat(5000)] {
            let blocks: Vec<_> =
                payload(&Value::from(&*text).to_string()).blocks().flatten().map(|it| it.text).collect();
            assert!(blocks.iter().all(|block| block.len() < 2 * BLOCK_BYTES && block.lines().count() <= BLOCK_LINES));
            assert_eq!(blocks.concat(), text);
        }
    }
}
