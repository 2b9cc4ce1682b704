use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Json, JsonObject, rope::Rope};

/// From this size on an object is written into a buffer that fits it, at the price of one more scan.
const LARGE: usize = 256 << 10;

/// Builds a JSON object around values that are already JSON, without parsing them again.
#[derive(Clone, Debug, Default)]
pub struct ObjectBuilder(Vec<(String, Value)>);

/// A list is joined only with its object, which spares a conversation one copy of itself.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Value {
    One(Json),
    List(Vec<Json>),
}

impl ObjectBuilder {
    /// An empty object.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a field, unless `value` is null: strict servers refuse null where a field is optional.
    pub fn with<T: Serialize + ?Sized>(self, key: &str, value: &T) -> Self {
        self.with_json(key, Some(Json::of(value)).filter(|value| !value.view().is_null()))
    }

    /// Sets a field if there is a value, even a null one.
    pub fn with_json(self, key: &str, value: Option<Json>) -> Self {
        if let Some(value) = value { self.set(key, Value::One(value)) } else { self }
    }

    /// Sets a field to a list.
    pub fn with_list(self, key: &str, items: Vec<Json>) -> Self {
        self.set(key, Value::List(items))
    }

    /// Sets every field of `object`.
    pub fn with_all(self, object: Option<&Json>) -> Self {
        self.with_fields(&object.map(Json::object).unwrap_or_default())
    }

    pub(crate) fn with_fields(self, object: &JsonObject<'_>) -> Self {
        object.fields().iter().fold(self, |built, (key, value)| built.with_json(key, Some(value.to_json())))
    }

    /// Sets those fields of `object` that are not set yet.
    pub fn or_all(self, object: Option<&Json>) -> Self {
        let defaults = Self::new().with_all(object);
        self.0.into_iter().fold(defaults, |built, (key, value)| built.set(&key, value))
    }

    /// Whether no field is set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The object.
    pub fn build(self) -> Json {
        if self.0.iter().any(|(_, value)| value.has_rope()) {
            return self.build_rope();
        }
        let size = self.estimate_size();
        if size < LARGE {
            return Json::of(&self);
        }
        Json::with_size_hint(&self, size)
    }

    /// Like `build`, but a large object refers to its values. Reading it other than by `list_fragments` copies them.
    pub(crate) fn build_unjoined(self) -> Json {
        if self.0.iter().any(|(_, value)| value.has_rope()) || self.estimate_size() >= LARGE {
            self.build_rope()
        } else {
            Json::of(&self)
        }
    }

    fn estimate_size(&self) -> usize {
        self.0.iter().map(|(key, value)| key.len() + value.size() + 6).sum()
    }

    fn build_rope(self) -> Json {
        let mut rope = Rope::default();
        for (index, (key, value)) in self.0.into_iter().enumerate() {
            rope.push_str(if index == 0 { "{" } else { "," });
            rope.push_json(&Json::of(&key));
            rope.push_str(":");
            match value {
                Value::One(value) => rope.push_json(&value),
                Value::List(items) => rope.push_list(&items),
            }
        }
        rope.push_str("}");
        rope.into_json()
    }

    fn set(mut self, key: &str, value: Value) -> Self {
        match self.0.iter_mut().find(|(name, _)| name == key) {
            Some(field) => field.1 = value,
            None => self.0.push((key.to_owned(), value)),
        }
        self
    }
}

impl Json {
    /// Serializes `value` into a buffer of `size` bytes.
    pub(crate) fn with_size_hint(value: &impl Serialize, size: usize) -> Self {
        Self::from_raw(RawValue::from_string(write_sized(value, size)).unwrap_or_default())
    }

    /// The fields of `base`, overridden and extended by those of `self`. Each value is copied only into the result.
    pub(crate) fn merge_into(&self, base: Option<&Self>) -> Self {
        let mut merged = base.map(Self::object).unwrap_or_default();
        for (key, value) in self.object().0 {
            match merged.0.iter_mut().rfind(|(name, _)| *name == key) {
                Some(field) => field.1 = value,
                None => merged.0.push((key, value)),
            }
        }
        let size = merged.0.iter().map(|(key, value)| key.len() + value.as_str().len() + 4).sum::<usize>() + 1;
        Self::with_size_hint(&BorrowedObject(merged), size)
    }
}

struct BorrowedObject<'a>(JsonObject<'a>);

impl Serialize for BorrowedObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.fields().iter().map(|(key, value)| (key, value)))
    }
}

impl Value {
    fn has_rope(&self) -> bool {
        match self {
            Self::One(value) => value.is_rope(),
            Self::List(items) => items.iter().any(Json::is_rope),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::One(value) => value.as_str().len(),
            Self::List(items) => items.iter().map(|item| item.as_str().len() + 1).sum(),
        }
    }
}

/// The JSON of `value`, which takes about `size` bytes. A buffer that is left to double takes up to three times what
/// it holds, and WebAssembly never gives memory back.
pub fn write_sized(value: &impl Serialize, size: usize) -> String {
    let mut text = Vec::with_capacity(size);
    serde_json::to_writer(&mut text, value).expect("every key is a string, and memory does not fail");
    String::from_utf8(text).expect("JSON is UTF-8")
}

impl Serialize for ObjectBuilder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_in_a_small_object_and_a_large_one() {
        for text in [String::new(), "x".repeat(LARGE)] {
            let built = ObjectBuilder::new().with_list("a\"", vec![Json::of(&text), Json::default()]).build();
            assert_eq!(built.as_str(), format!(r#"{{"a\"":["{text}",null]}}"#));
        }
    }

    #[test]
    fn later_fields_win_nulls_are_left_out_and_raw_values_are_untouched() {
        let extra = r#"{"b": 12345678901234567890123, "c": null}"#.parse().unwrap();
        let built = ObjectBuilder::new().with("a", &None::<u8>).with("b", &1).with_all(Some(&extra)).build();
        assert_eq!(built.as_str(), r#"{"b":12345678901234567890123,"c":null}"#);
    }
}
