//! Joins the pieces of a streamed string. A server that counts in UTF-16 may cut between the halves of a surrogate
//! pair, and neither half is a character on its own.

use crate::model::{CallStart, Event, IString, Json, JsonRef, ObjectBuilder, TextKind};

/// A string so far, in WTF-8: UTF-8 that also allows half a surrogate pair.
#[derive(Default)]
pub struct Fragments(Vec<u8>);

impl Fragments {
    /// Appends a string. Any other value is appended as its JSON, since some servers send arguments unquoted.
    pub fn push(&mut self, piece: JsonRef<'_>) {
        let is_string = piece.as_str().starts_with('"');
        let bytes = is_string.then(|| piece.wtf8()).flatten().unwrap_or_else(|| piece.as_str().into());
        let mut rest = &bytes[..];
        if let ([.., 0xED, high @ 0xA0..=0xAF, high_tail], [0xED, low @ 0xB0..=0xBF, low_tail, after @ ..]) =
            (&self.0[..], rest)
        {
            let ten_bits = |head: u8, tail: u8| u32::from(head & 0x0F) << 6 | u32::from(tail & 0x3F);
            let code = 0x1_0000 + (ten_bits(*high, *high_tail) << 10 | ten_bits(*low, *low_tail));
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            self.0.truncate(self.0.len() - 3);
            self.0.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
            rest = after;
        }
        if self.0.is_empty() { self.0 = bytes } else { self.0.extend(rest) }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    /// Whether this is a whole JSON object, to which nothing can be added.
    pub fn is_whole_object(&self) -> bool {
        self.0.trim_ascii_end().ends_with(b"}") && JsonRef::parse(&self.text()).is_ok()
    }

    /// Takes all but a first half that waits for its second.
    fn take_characters(&mut self) -> String {
        let waiting = if matches!(self.0[..], [.., 0xED, 0xA0..=0xAF, _]) { 3 } else { 0 };
        let half = self.0.split_off(self.0.len() - waiting);
        String::from_utf8(std::mem::replace(&mut self.0, half))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

/// The event for a call's complete arguments.
pub fn arguments_event(id: IString, text: &str) -> Event {
    match parse_arguments(text) {
        Some(input) => CallStart { id, input: Some(input), ..CallStart::default() }.into(),
        None => Event::CallInputMalformed { id, text: text.to_owned().into() },
    }
}

/// Parses arguments, including the unambiguous faults of gateways: blank or `null` for `{}`, an object that is encoded
/// twice, one that is repeated, and `{}` as a placeholder beside it.
pub fn parse_arguments(text: &str) -> Option<Json> {
    let is_placeholder = |value: &JsonRef<'_>| {
        let members = value.as_str().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        value.is_null() || members.is_some_and(|members| members.trim_ascii().is_empty())
    };
    let values: Result<Vec<JsonRef<'_>>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut values = values.ok()?.into_iter().filter(|value| !is_placeholder(value));
    let Some(value) = values.next() else { return Some(ObjectBuilder::new().build()) };
    let decoded = value.text().and_then(|inner| inner.parse::<Json>().ok()).filter(|inner| inner.view().is_object());
    values.all(|other| value.is_object() && other.means_same(value)).then(|| decoded.unwrap_or_else(|| value.to_json()))
}

/// Turns pieces of text into events, holding half a character back until the next piece of the same text.
#[derive(Default)]
pub struct TextDeltas {
    halves: Vec<(TextKind, IString, Fragments)>,
}

impl TextDeltas {
    /// The event for `piece`, unless it adds nothing.
    pub fn event(&mut self, kind: TextKind, id: IString, piece: Option<JsonRef<'_>>) -> Option<Event> {
        let piece = piece.filter(|piece| piece.as_str().starts_with('"'))?;
        let held = self.halves.iter().position(|half| half.0 == kind && half.1 == id);
        let mut fragments = held.map(|at| self.halves.swap_remove(at).2).unwrap_or_default();
        fragments.push(piece);
        let delta = fragments.take_characters();
        if !fragments.is_empty() {
            self.halves.push((kind, id.clone(), fragments));
        }
        (!delta.is_empty()).then_some(Event::TextDelta { kind, id, delta })
    }
}
