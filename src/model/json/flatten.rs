//! Reads three levels of an object in one pass, where reading a level at a time would scan the innermost four times.

use std::fmt;

use serde::{
    Deserializer,
    de::{DeserializeSeed, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{JsonObject, JsonRef};

impl<'a> JsonObject<'a> {
    /// The fields of the object `text`, together with those of `text[list][0]` and of `text[list][0][object]`.
    pub(crate) fn parse_flat(text: &'a str, list: &str, object: &str) -> serde_json::Result<Self> {
        let mut fields = Self(Vec::with_capacity(16));
        let mut deserializer = serde_json::Deserializer::from_str(text);
        Level { into: &mut fields, path: &[list, object], is_list: false }.visit_some(&mut deserializer)?;
        deserializer.end().map(|()| fields)
    }
}

struct Level<'r, 'a> {
    into: &'r mut JsonObject<'a>,
    /// The keys still to enter. That of a list is never the last.
    path: &'r [&'r str],
    is_list: bool,
}

impl<'a> DeserializeSeed<'a> for Level<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_option(self)
    }
}

impl<'a> Visitor<'a> for Level<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.is_list { "a list" } else { "an object" })
    }

    fn visit_none<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.is_list { deserializer.deserialize_seq(self) } else { deserializer.deserialize_map(self) }
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        items.next_element_seed(Level { is_list: false, ..self })?;
        while items.next_element::<&RawValue>()?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key()? {
            let key = JsonRef(key).text().unwrap_or_default();
            match self.path {
                [next, path @ ..] if *next == key => {
                    map.next_value_seed(Level { into: self.into, path, is_list: !path.is_empty() })?;
                }
                _ => self.into.0.push((key, JsonRef(map.next_value()?))),
            }
        }
        Ok(())
    }
}
