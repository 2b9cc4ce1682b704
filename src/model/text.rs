use std::{
    cell::{Ref, RefCell},
    fmt,
    ops::Deref,
    rc::Rc,
};

use implicit_clone::ImplicitClone;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::Json;

/// Text that grows while it streams. Clones share one buffer and each sees the length that it was made with, so
/// neither appending nor taking a snapshot copies what came before.
#[derive(Clone, Default, ImplicitClone)]
pub struct Text {
    buffer: Rc<RefCell<String>>,
    len: usize,
}

impl Text {
    /// The characters.
    pub fn read(&self) -> impl Deref<Target = str> + '_ {
        Ref::map(self.buffer.borrow(), |buffer| &buffer[..self.len])
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no characters.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether there is nothing but white space.
    pub fn is_blank(&self) -> bool {
        self.read().trim_start().is_empty()
    }

    /// Whether this is `earlier` with zero or more characters appended. Reads neither.
    pub(crate) fn extends(&self, earlier: &Self) -> bool {
        Rc::ptr_eq(&self.buffer, &earlier.buffer) && self.len >= earlier.len
    }

    /// The snapshot that was, or could have been, taken at `len` bytes or just before them.
    pub(crate) fn prefix(&self, len: usize) -> Self {
        let text = self.read();
        let len = (0..=len.min(self.len)).rfind(|&len| text.is_char_boundary(len)).unwrap_or(0);
        Self { buffer: self.buffer.clone(), len }
    }

    /// Appends `delta`.
    pub fn push(&mut self, delta: &str) {
        if let Ok(mut buffer) = self.buffer.try_borrow_mut()
            && buffer.len() == self.len
        {
            buffer.push_str(delta);
            self.len = buffer.len();
            return;
        }
        // Another clone has grown past this one, or is being read.
        let branch = [&*self.read(), delta].concat();
        *self = branch.into();
    }

    /// Replaces the text. If `whole` only adds to it, it still [`extends`](Self::extends) its clones.
    pub(crate) fn replace(&mut self, whole: &str) {
        let rest = whole.strip_prefix(&*self.read());
        match rest {
            Some(rest) => self.push(rest),
            None => *self = whole.into(),
        }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && (self.extends(other) || *self.read() == *other.read())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { len: text.len(), buffer: Rc::new(RefCell::new(text)) }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.read())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&*self.read(), formatter)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.read())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Read as raw JSON, because `String` rejects the lone surrogate of a text that JavaScript has truncated.
        let json = <Json as Deserialize>::deserialize(deserializer)?;
        json.view()
            .text()
            .map(|text| Self::from(text.into_owned()))
            .ok_or_else(|| D::Error::custom("expected a string"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_keeps_its_text_while_the_stream_goes_on() {
        let mut text = Text::from("台北");
        let snapshot = text.clone();
        text.push("は晴れ");
        assert_eq!((snapshot.to_string(), text.to_string()), ("台北".into(), "台北は晴れ".into()));
        assert!(text.extends(&snapshot) && !snapshot.extends(&text));
    }

    #[test]
    fn two_clones_grow_apart() {
        let mut left = Text::from("a");
        let mut right = left.clone();
        left.push("b");
        right.push("c");
        assert_eq!((left.to_string(), right.to_string()), ("ab".into(), "ac".into()));
    }

    #[test]
    fn only_a_replacement_that_adds_extends() {
        let mut text = Text::from("Hel");
        let snapshot = text.clone();
        text.replace("Hello");
        assert!(text.extends(&snapshot));
        text.replace("Goodbye");
        assert!(!text.extends(&snapshot));
    }
}
