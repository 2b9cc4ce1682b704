//! JSON that refers to long values in place of copying them. A request with attachments would otherwise hold a copy
//! of each for every level of nesting, and WebAssembly never returns memory.

use std::{cell::OnceCell, iter, rc::Rc};

use serde_json::value::RawValue;

use super::{Json, Representation, write_sized};
use crate::model::IString;

/// A shorter string is copied.
const MIN_SHARED_LENGTH: usize = 256 << 10;

/// A shorter JSON value is copied into a rope.
const MIN_SHARED_VALUE_LENGTH: usize = 1 << 10;

const ESCAPED_CHUNK_SIZE: usize = 256 << 10;

/// A part of the text of a [`Json`].
#[derive(Clone)]
pub enum JsonFragment {
    Source(String),
    /// A whole value, which is in one piece.
    Value(Json),
    /// The content of a JSON string: this text from this index on. It is escaped only when it is written, so building
    /// a request does not read its attachments.
    Unescaped(IString, usize),
}

#[derive(Default)]
pub struct Rope {
    fragments: Vec<JsonFragment>,
    /// The whole text, once something has needed it in one piece.
    joined: OnceCell<Box<RawValue>>,
}

impl Rope {
    pub fn push_str(&mut self, text: &str) {
        match self.fragments.last_mut() {
            Some(JsonFragment::Source(source)) => source.push_str(text),
            _ => self.fragments.push(JsonFragment::Source(text.into())),
        }
    }

    pub fn push_json(&mut self, json: &Json) {
        let fragments = match json.list_fragments() {
            Some(fragments) => fragments,
            None if json.as_str().len() < MIN_SHARED_VALUE_LENGTH => return self.push_str(json.as_str()),
            None => &[JsonFragment::Value(json.clone())],
        };
        for fragment in fragments {
            match fragment {
                JsonFragment::Source(source) => self.push_str(source),
                shared => self.fragments.push(shared.clone()),
            }
        }
    }

    pub fn push_list(&mut self, items: &[Json]) {
        self.push_str("[");
        for (index, item) in items.iter().enumerate() {
            self.push_str(if index == 0 { "" } else { "," });
            self.push_json(item);
        }
        self.push_str("]");
    }

    pub fn into_json(self) -> Json {
        Json(Rc::new(Representation::Rope(self.into())))
    }

    pub fn join(&self) -> &RawValue {
        self.joined.get_or_init(|| {
            let measure = |fragment: &JsonFragment| match fragment {
                JsonFragment::Source(source) => source.len(),
                JsonFragment::Value(value) => value.as_str().len(),
                JsonFragment::Unescaped(text, start) => text.len() - start,
            };
            let mut joined = String::with_capacity(self.fragments.iter().map(measure).sum());
            for fragment in &self.fragments {
                match fragment {
                    JsonFragment::Source(source) => joined.push_str(source),
                    JsonFragment::Value(value) => joined.push_str(value.as_str()),
                    JsonFragment::Unescaped(text, start) => joined.extend(escape_chunks(&text[*start..])),
                }
            }
            RawValue::from_string(joined).unwrap_or_default()
        })
    }
}

/// The content of the JSON string of `text`, in chunks.
pub fn escape_chunks(mut text: &str) -> impl Iterator<Item = String> {
    iter::from_fn(move || {
        let chunk;
        (chunk, text) = text.split_at(text.floor_char_boundary(ESCAPED_CHUNK_SIZE));
        let quoted = write_sized(&chunk, chunk.len() + 2);
        (!chunk.is_empty()).then(|| quoted[1..quoted.len() - 1].to_owned())
    })
}

impl Json {
    /// The JSON string of `text[start..]`. It stays uncopied through `with_json`, `with_list` and `of_list`.
    #[cfg_attr(
        not(any(feature = "ai-sdk", feature = "ag-ui", feature = "openai", feature = "responses")),
        expect(dead_code, reason = "only the stateless protocols send files inline")
    )]
    pub(crate) fn share_text(text: &IString, start: usize) -> Self {
        let content = &text[start..];
        if content.len() < MIN_SHARED_LENGTH {
            return Self::of(content);
        }
        let mut rope = Rope::default();
        rope.push_str("\"");
        rope.fragments.push(JsonFragment::Unescaped(text.clone(), start));
        rope.push_str("\"");
        rope.into_json()
    }

    /// The same value. A long one stays uncopied, like the result of `share_text`.
    #[cfg(any(test, feature = "ai-sdk"))]
    pub(crate) fn into_shared(self) -> Self {
        if self.is_rope() || self.as_str().len() < MIN_SHARED_VALUE_LENGTH {
            return self;
        }
        Rope { fragments: vec![JsonFragment::Value(self)], ..Rope::default() }.into_json()
    }

    #[cfg(any(test, feature = "ag-ui", feature = "openai"))]
    pub(crate) fn of_list(items: &[Self]) -> Self {
        if !items.iter().any(Self::is_rope) {
            return Self::of(items);
        }
        let mut rope = Rope::default();
        rope.push_list(items);
        rope.into_json()
    }

    /// The parts of `as_str`, or `None` if it is in one piece.
    pub(crate) fn list_fragments(&self) -> Option<&[JsonFragment]> {
        match &*self.0 {
            Representation::Text(_) => None,
            Representation::Rope(rope) => Some(&rope.fragments),
        }
    }

    pub(super) fn is_rope(&self) -> bool {
        matches!(*self.0, Representation::Rope(_))
    }
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use super::*;
    use crate::model::ObjectBuilder;

    fn nest(leaf: Json) -> Json {
        let part = ObjectBuilder::new().with("a\"", &1).with_json("url", Some(leaf)).build();
        let list = Json::of_list(&[Json::default(), part.clone()]);
        ObjectBuilder::new().with_list("parts", vec![part, list]).with_list("empty", Vec::new()).build()
    }

    #[test]
    fn large_request_body_shares_its_messages_and_joins_to_the_same_json() {
        let message = Json::of(&"x".repeat(MIN_SHARED_VALUE_LENGTH));
        let fields =
            ObjectBuilder::new().with_list("tools", Vec::new()).with_list("messages", vec![message.clone(); 300]);
        let body = fields.clone().build_unjoined();
        let is_shared =
            |fragment: &&_| matches!(fragment, JsonFragment::Value(value) if Rc::ptr_eq(&value.0, &message.0));
        assert_eq!(body.list_fragments().unwrap().iter().filter(is_shared).count(), 300);
        assert!(body == fields.build());
    }

    #[test]
    fn nested_shared_text_is_not_copied_and_joins_to_the_same_json() {
        let text = IString::from("晴".repeat(MIN_SHARED_LENGTH));
        let body = nest(Json::share_text(&text, 3));
        let is_shared =
            |fragment: &&_| matches!(fragment, JsonFragment::Unescaped(shared, 3) if ptr::eq(&**shared, &*text));
        assert_eq!(body.list_fragments().unwrap().iter().filter(is_shared).count(), 2);
        assert!(body == nest(Json::of(&text[3..])));
    }

    #[test]
    fn nested_shared_value_is_not_copied_and_joins_to_the_same_json() {
        let value = Json::of(&["x".repeat(MIN_SHARED_VALUE_LENGTH)]);
        let body = nest(value.clone().into_shared());
        let is_shared = |fragment: &&_| matches!(fragment, JsonFragment::Value(it) if Rc::ptr_eq(&it.0, &value.0));
        assert_eq!(body.list_fragments().unwrap().iter().filter(is_shared).count(), 2);
        assert!(body == nest(value));
    }

    #[test]
    fn text_that_needs_escaping_is_escaped() {
        for special in ["\"", "\\", "\n"] {
            let text = IString::from("x".repeat(MIN_SHARED_LENGTH) + special);
            assert!(Json::share_text(&text, 0) == Json::of(&text));
        }
    }
}
