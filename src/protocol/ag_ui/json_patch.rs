//! JSON Patch (RFC 6902) on a tree that borrows JSON text, and parses only the containers that an operation enters. The
//! crates for it need `serde_json::Value`, which takes many times the text's memory and loses large numbers.

use std::{borrow::Cow, rc::Rc};

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::model::{Json, JsonObject, JsonRef};

/// The maximum depth of parsed containers, which bounds the recursion.
const MAX_DEPTH: usize = 64;
/// The maximum size of a patched document in bytes. Each `copy` operation can double it.
const MAX_SIZE: usize = 64 << 20;

/// A document that is being patched. A clone shares its nodes.
#[derive(Clone)]
pub struct Document<'a> {
    root: Node<'a>,
    /// An estimate of the serialized size in bytes, which removals do not lower.
    size: usize,
}

#[derive(Clone)]
enum Node<'a> {
    Unparsed(JsonRef<'a>),
    Array(Rc<Vec<Self>>),
    Object(Rc<IndexMap<Cow<'a, str>, Self>>),
}

impl<'a> Document<'a> {
    pub fn new(value: JsonRef<'a>) -> Self {
        Self { root: Node::Unparsed(value), size: value.as_str().len() }
    }

    /// Applies `patches` in order. One that fails is skipped whole, and its result is the index of its failed operation.
    pub fn apply_all(&mut self, patches: &[JsonRef<'a>]) -> Vec<Result<(), usize>> {
        // Being able to undo a patch costs a copy of each container that it enters, so they are first tried together.
        if self.apply_together(patches).is_ok() {
            return vec![Ok(()); patches.len()];
        }
        patches.iter().map(|patch| self.apply_together(&[*patch])).collect()
    }

    /// If an operation fails, returns its index in its patch and leaves the document unchanged.
    fn apply_together(&mut self, patches: &[JsonRef<'a>]) -> Result<(), usize> {
        let mut patched = self.clone();
        for patch in patches {
            patched.size += patch.as_str().len();
            for (index, operation) in patch.list().into_iter().enumerate() {
                patched.apply_operation(&operation.object()).ok_or(index)?;
            }
        }
        *self = patched;
        Ok(())
    }

    pub fn to_json(&self) -> Json {
        Json::with_size_hint(&self.root, self.size)
    }

    fn apply_operation(&mut self, operation: &JsonObject<'a>) -> Option<()> {
        let path = parse_pointer(&operation.text("path")?)?;
        let value = operation.nullable("value");
        match &*operation.text("op")? {
            "add" => self.root.insert(&path, Node::Unparsed(value?))?,
            "replace" => *self.root.find(&path)? = Node::Unparsed(value?),
            "remove" => _ = self.root.remove(&path)?,
            "test" => Json::of(self.root.find(&path)?).view().means_same(value?).then_some(())?,
            kind @ ("copy" | "move") => {
                let from = parse_pointer(&operation.text("from")?)?;
                let node = if kind == "copy" { self.root.find(&from)?.clone() } else { self.root.remove(&from)? };
                let (size, depth) = node.measure();
                self.size += if kind == "copy" { size } else { 0 };
                (self.size <= MAX_SIZE && path.len() + depth <= MAX_DEPTH).then_some(())?;
                self.root.insert(&path, node)?;
            }
            _ => return None,
        }
        Some(())
    }
}

impl Node<'_> {
    fn parse_container(&mut self) -> &mut Self {
        match *self {
            Self::Unparsed(value) if value.is_list() => {
                *self = Self::Array(Rc::new(value.list().into_iter().map(Self::Unparsed).collect()));
            }
            Self::Unparsed(value) if value.is_object() => {
                let object = value.object();
                let members = object.fields().iter().map(|(key, value)| (key.clone(), Self::Unparsed(*value)));
                *self = Self::Object(Rc::new(members.collect()));
            }
            _ => {}
        }
        self
    }

    fn find(&mut self, path: &[String]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, key| match node.parse_container() {
            Self::Array(items) => Rc::make_mut(items).get_mut(key.parse::<usize>().ok()?),
            Self::Object(members) => Rc::make_mut(members).get_mut(key.as_str()),
            Self::Unparsed(_) => None,
        })
    }

    fn insert(&mut self, path: &[String], node: Self) -> Option<()> {
        let Some((key, parent_path)) = path.split_last() else {
            *self = node;
            return Some(());
        };
        match self.find(parent_path)?.parse_container() {
            Self::Array(items) => {
                let index =
                    if key == "-" { items.len() } else { key.parse().ok().filter(|index| *index <= items.len())? };
                Rc::make_mut(items).insert(index, node);
            }
            Self::Object(members) => _ = Rc::make_mut(members).insert(key.clone().into(), node),
            Self::Unparsed(_) => return None,
        }
        Some(())
    }

    fn remove(&mut self, path: &[String]) -> Option<Self> {
        let Some((key, parent_path)) = path.split_last() else {
            return Some(std::mem::replace(self, Self::Unparsed(JsonRef::parse("null").ok()?)));
        };
        match self.find(parent_path)?.parse_container() {
            Self::Array(items) => {
                let index = key.parse().ok().filter(|index| *index < items.len())?;
                Some(Rc::make_mut(items).remove(index))
            }
            Self::Object(members) => Rc::make_mut(members).shift_remove(key.as_str()),
            Self::Unparsed(_) => None,
        }
    }

    /// Returns the approximate serialized size in bytes, and the depth of parsed containers.
    fn measure(&self) -> (usize, usize) {
        let add_child = |(size, depth): (usize, usize), key_size: usize, child: &Self| {
            let (child_size, child_depth) = child.measure();
            (size + key_size + child_size + 1, depth.max(child_depth + 1))
        };
        match self {
            Self::Unparsed(value) => (value.as_str().len(), 0),
            Self::Array(items) => items.iter().fold((2, 1), |total, item| add_child(total, 0, item)),
            Self::Object(members) => {
                members.iter().fold((2, 1), |total, (key, value)| add_child(total, key.len() + 3, value))
            }
        }
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unparsed(value) => value.serialize(serializer),
            Self::Array(items) => serializer.collect_seq(items.iter()),
            Self::Object(members) => serializer.collect_map(members.iter()),
        }
    }
}

fn parse_pointer(text: &str) -> Option<Vec<String>> {
    let mut keys = text.split('/');
    keys.next().filter(|before_first| before_first.is_empty())?;
    let keys: Vec<_> = keys.map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
    (keys.len() <= MAX_DEPTH).then_some(keys)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(operations: &str) -> Option<String> {
        let mut document = Document::new(JsonRef::parse(r#"{"a/b":{"n":1.0},"list":[1,2]}"#).unwrap());
        let original = document.to_json();
        if document.apply_all(&[JsonRef::parse(operations).unwrap()])[0].is_err() {
            assert_eq!(document.to_json(), original);
            return None;
        }
        Some(document.to_json().as_str().replace(' ', ""))
    }

    #[test]
    fn each_operation_does_what_the_rfc_says() {
        let operations = r#"[
            {"op": "test", "path": "/a~1b", "value": {"n": 1}},
            {"op": "add", "path": "/list/1", "value": null},
            {"op": "add", "path": "/list/-", "value": "end"},
            {"op": "remove", "path": "/list/0"},
            {"op": "copy", "from": "/a~1b", "path": "/copy"},
            {"op": "replace", "path": "/copy/n", "value": [true]},
            {"op": "move", "from": "/a~1b/n", "path": "/n"}
        ]"#;
        assert_eq!(patched(operations).unwrap(), r#"{"a/b":{},"list":[null,2,"end"],"copy":{"n":[true]},"n":1.0}"#);
        assert_eq!(patched(r#"[{"op": "replace", "path": "", "value": 3}]"#).unwrap(), "3");
    }

    #[test]
    fn one_failing_operation_fails_the_patch() {
        for failing in [
            r#"{"op": "replace", "path": "/missing", "value": 1}"#,
            r#"{"op": "remove", "path": "/list/2"}"#,
            r#"{"op": "add", "path": "/list/3", "value": 1}"#,
            r#"{"op": "add", "path": "/list/0/deeper", "value": 1}"#,
            r#"{"op": "test", "path": "/list", "value": [2, 1]}"#,
            r#"{"op": "add", "path": "no-slash", "value": 1}"#,
        ] {
            assert_eq!(
                patched(&format!(r#"[{{"op": "add", "path": "/x", "value": 1}}, {failing}]"#)),
                None,
                "{failing}"
            );
        }
    }

    #[test]
    fn failing_patch_is_skipped_among_others() {
        let patches = JsonRef::parse(
            r#"[[{"op": "add", "path": "/-", "value": 1}],
                [{"op": "add", "path": "/-", "value": 2}, {"op": "remove", "path": "/9"}],
                [{"op": "add", "path": "/-", "value": 3}]]"#,
        );
        let mut document = Document::new(JsonRef::parse("[]").unwrap());
        assert_eq!(document.apply_all(&patches.unwrap().list()), [Ok(()), Err(1), Ok(())]);
        assert_eq!(document.to_json().as_str(), "[1,3]");
    }

    #[test]
    fn repeated_copies_fail_at_the_size_and_depth_limits() {
        let repeat = |operations: &str| format!("[{}]", vec![operations; 100].join(","));
        let large = format!(r#"{{"op": "add", "path": "/big", "value": "{}"}}"#, "x".repeat(10_000));
        let doubling = r#"{"op": "copy", "from": "", "path": "/list/-"}"#;
        let nesting = r#"{"op": "add", "path": "/outer", "value": []}, {"op": "move", "from": "/list", "path": "/outer/-"},
            {"op": "move", "from": "/outer", "path": "/list"}"#;
        assert_eq!(patched(&repeat(&[&large, doubling].join(","))), None);
        assert_eq!(patched(&repeat(nesting)), None);
    }
}
