//! An index by id. Each further type of map adds to the bundle size, so this one serves wherever a list is searched.

use std::collections::HashMap;

use crate::model::IString;

/// Where in a list each id occurs.
#[derive(Default)]
pub struct Positions(HashMap<IString, Vec<usize>>);

impl Positions {
    pub fn add(&mut self, id: IString, position: usize) {
        if let Some(known) = self.0.get_mut(id.as_str()) {
            known.push(position);
        } else {
            self.0.insert(id, vec![position]);
        }
    }

    /// In the order in which they were added.
    pub fn all(&self, id: &str) -> &[usize] {
        self.0.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn latest(&self, id: &str) -> Option<usize> {
        self.all(id).last().copied()
    }

    #[cfg(any(feature = "ag-ui", feature = "openai"))]
    pub fn contains(&self, id: &str) -> bool {
        self.latest(id).is_some()
    }
}
