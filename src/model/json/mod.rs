//! JSON that stays the text that was sent. Key order and large numbers survive, megabytes cost one copy, and
//! no value is deep enough to overflow the stack.

#[cfg(any(feature = "ai-sdk", feature = "ag-ui", feature = "openai", feature = "responses"))]
mod compare;
#[cfg(feature = "openai")]
mod flatten;
mod read;
mod rope;
mod write;

use std::{fmt, rc::Rc, str::FromStr};

use implicit_clone::ImplicitClone;
pub use read::{JsonObject, JsonRef};
pub use rope::{JsonFragment, escape_chunks};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
pub use write::{ObjectBuilder, write_sized};

/// A JSON value, such as a tool's input or result.
///
/// ```
/// use yew_chatbot::Json;
///
/// let input: Json = r#"{"city": "Lille"}"#.parse()?;
/// assert_eq!(input.object().text("city").as_deref(), Some("Lille"));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, ImplicitClone)]
pub struct Json(Rc<Representation>);

enum Representation {
    Text(Box<RawValue>),
    Rope(Box<rope::Rope>),
}

impl Json {
    /// Serialises `value`. One that JSON cannot hold, such as a map with tuples for keys, becomes `null`.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        Self::from_raw(serde_json::value::to_raw_value(value).unwrap_or_default())
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        self.as_raw().get()
    }

    /// Reads the value as a type of one's own.
    pub fn deserialize<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_str(self.as_str())
    }

    /// Looks inside without a type.
    pub fn view(&self) -> JsonRef<'_> {
        JsonRef(self.as_raw())
    }

    /// The fields; none unless this is an object.
    pub fn object(&self) -> JsonObject<'_> {
        self.view().object()
    }

    fn from_raw(raw: Box<RawValue>) -> Self {
        Self(Rc::new(Representation::Text(raw)))
    }

    fn as_raw(&self) -> &RawValue {
        match &*self.0 {
            Representation::Text(raw) => raw,
            Representation::Rope(rope) => rope.join(),
        }
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_raw().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::deserialize(deserializer).map(Self::from_raw)
    }
}

impl Default for Json {
    fn default() -> Self {
        JsonRef(RawValue::NULL).to_json()
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.as_str() == other.as_str()
    }
}

impl FromStr for Json {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> serde_json::Result<Self> {
        JsonRef::parse(text).map(JsonRef::to_json)
    }
}

impl From<serde_json::Value> for Json {
    fn from(value: serde_json::Value) -> Self {
        Self::of(&value)
    }
}

/// A string shows its characters, and any other value its JSON.
impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.view().text().as_deref().unwrap_or(self.as_str()))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
