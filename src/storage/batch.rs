use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// One stored conversation: opaque text by key.
pub type Records = HashMap<String, String>;

/// Changes to one conversation's [`Records`], to be made all together or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Batch {
    /// What the record [`Batch::HEAD`] must hold, or `None` if it must be absent. Anything else means that another
    /// tab has written since this one read, and the batch must be rejected.
    pub follows: Option<String>,
    /// The new value of each key; `None` deletes it.
    pub changes: Vec<(String, Option<String>)>,
}

impl Batch {
    /// The key of the record that every batch writes.
    pub const HEAD: &str = "head";

    /// Makes the changes in `records`. Returns false, and changes nothing, if the batch does not follow them.
    pub fn apply(&self, records: &mut Records) -> bool {
        if records.get(Self::HEAD) != self.follows.as_ref() {
            return false;
        }
        for (key, value) in &self.changes {
            match value {
                Some(value) => records.insert(key.clone(), value.clone()),
                None => records.remove(key),
            };
        }
        true
    }

    /// The length of the values that it writes, in bytes.
    pub fn size(&self) -> usize {
        self.changes.iter().filter_map(|(_, value)| value.as_ref()).map(String::len).sum()
    }

    /// The head that it writes.
    pub(crate) fn head(&self) -> Option<&String> {
        self.changes.iter().rfind(|(key, _)| key == Self::HEAD)?.1.as_ref()
    }
}
