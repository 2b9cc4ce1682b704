//! Reads one level at a time, and takes a missing, null or wrongly typed field for an absent one. Servers send all
//! three, and a derived `Deserialize` for each wire type would cost more download than the protocols themselves.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::Json;
use crate::model::IString;

/// A borrowed [`Json`] value.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JsonRef<'a>(#[serde(borrow)] pub(super) &'a RawValue);

impl<'a> JsonRef<'a> {
    /// Checks that `text` is JSON.
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }

    /// The JSON text.
    pub fn as_str(self) -> &'a str {
        self.0.get()
    }

    /// An owned copy.
    pub fn to_json(self) -> Json {
        Json::from_raw(self.0.to_owned())
    }

    /// Whether this is `null`.
    pub fn is_null(self) -> bool {
        self.as_str() == "null"
    }

    /// Whether this is an object.
    pub fn is_object(self) -> bool {
        self.as_str().starts_with('{')
    }

    /// Whether this is an array.
    pub fn is_list(self) -> bool {
        self.as_str().starts_with('[')
    }

    /// Whether JavaScript would take this for true.
    pub fn is_truthy(self) -> bool {
        !matches!(self.as_str(), "null" | "false" | "\"\"") && self.number() != Some(0.0)
    }

    /// The characters of a string. Half a surrogate pair becomes replacement characters.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let quoted = self.as_str().strip_prefix('"')?.strip_suffix('"')?;
        if !quoted.contains('\\') {
            return Some(quoted.into());
        }
        let text = String::from_utf8(self.wtf8()?);
        Some(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()).into())
    }

    /// The bytes of a string, in which half a surrogate pair keeps its three-byte form.
    pub(crate) fn wtf8(self) -> Option<Vec<u8>> {
        serde_json::Deserializer::from_str(self.as_str()).deserialize_bytes(BytesVisitor).ok()
    }

    /// The value of a number.
    pub fn number(self) -> Option<f64> {
        self.as_str().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The value of `true` or `false`.
    pub fn boolean(self) -> Option<bool> {
        self.as_str().parse().ok()
    }

    /// The items; none unless this is an array.
    pub fn list(self) -> Vec<Self> {
        let items: Vec<&RawValue> = serde_json::from_str(self.unless_string()).unwrap_or_default();
        items.into_iter().map(Self).collect()
    }

    /// The fields; none unless this is an object.
    pub fn object(self) -> JsonObject<'a> {
        JsonObject::parse(self.unless_string()).unwrap_or_default()
    }

    /// The JSON text, or nothing for a string: serde's error for one in the wrong place quotes all of it.
    fn unless_string(self) -> &'a str {
        if self.as_str().starts_with('"') { "" } else { self.as_str() }
    }
}

/// The fields of a JSON object, in order. A field that is `null` or of another type reads as absent.
#[derive(Clone, Debug, Default)]
pub struct JsonObject<'a>(pub(super) Vec<(Cow<'a, str>, JsonRef<'a>)>);

impl<'a> JsonObject<'a> {
    /// Reads `text`, which must be one JSON object.
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Every field, null ones too.
    pub fn fields(&self) -> &[(Cow<'a, str>, JsonRef<'a>)] {
        &self.0
    }

    /// A field, even a null one. Of two with one name the last counts, as in JavaScript.
    pub fn nullable(&self, key: &str) -> Option<JsonRef<'a>> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, value)| *value)
    }

    /// A field of any type.
    pub fn get(&self, key: &str) -> Option<JsonRef<'a>> {
        self.nullable(key).filter(|value| !value.is_null())
    }

    /// An owned copy of a field of any type.
    pub fn json(&self, key: &str) -> Option<Json> {
        self.get(key).map(JsonRef::to_json)
    }

    /// A string field.
    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.text()
    }

    /// An owned copy of a string field, unless it is empty.
    pub fn string(&self, key: &str) -> Option<IString> {
        self.text(key).filter(|text| !text.is_empty()).map(|text| IString::Rc(text.as_ref().into()))
    }

    /// A number field.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.number()
    }

    /// A field that holds a whole number, zero or more.
    pub fn count(&self, key: &str) -> Option<u64> {
        self.get(key)?.as_str().parse().ok()
    }

    /// Whether a field is `true`.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key).and_then(JsonRef::boolean) == Some(true)
    }

    /// The items of an array field.
    pub fn list(&self, key: &str) -> Vec<JsonRef<'a>> {
        self.get(key).map(JsonRef::list).unwrap_or_default()
    }

    /// The fields of an object field.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).map(JsonRef::object).unwrap_or_default()
    }
}

impl<'a> Deserialize<'a> for JsonObject<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

struct ObjectVisitor;

impl<'a> Visitor<'a> for ObjectVisitor {
    type Value = JsonObject<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::with_capacity(8);
        while let Some((key, value)) = map.next_entry()? {
            fields.push((JsonRef(key).text().unwrap_or_default(), JsonRef(value)));
        }
        Ok(JsonObject(fields))
    }
}

struct BytesVisitor;

impl Visitor<'_> for BytesVisitor {
    type Value = Vec<u8>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(bytes.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn null_and_wrongly_typed_fields_are_absent() {
        let object = JsonObject::parse(r#"{"a": null, "b": 3, "c": "x", "\u53f0": "\u5357\n"}"#).unwrap();
        assert_eq!((object.text("a"), object.text("b"), object.count("c")), (None, None, None));
        assert!(object.list("c").is_empty() && object.object("b").fields().is_empty());
        assert_eq!(object.text("台").as_deref(), Some("南\n"));
    }

    #[test]
    fn half_a_surrogate_pair_spoils_nothing_else() {
        let object = JsonObject::parse(r#"{"delta": "a\ud83c"}"#).unwrap();
        assert!(object.text("delta").unwrap().starts_with("a\u{fffd}"));
    }

    #[test]
    fn deep_nesting_does_not_use_the_stack() {
        let text = format!(r#"{{"deep": {}{}}}"#, "[".repeat(200_000), "]".repeat(200_000));
        assert_eq!(JsonObject::parse(&text).unwrap().list("deep").len(), 1);
    }
}
