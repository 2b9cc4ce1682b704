//! The Web Storage entries of a conversation index. Each key is `index:{owner}:{generation}:{name}`, so `forget`
//! makes all of an owner's entries unreachable at once.

use crate::{
    model::StorageError,
    storage::{Area, Environment, Owner},
};

const ENTRY_PREFIX: &str = "index:";

/// The entries of one owner's current generation whose names share a prefix.
pub struct Entries<'a> {
    env: &'a dyn Environment,
    area: Area,
    prefix: String,
}

impl<'a> Entries<'a> {
    pub fn new(env: &'a dyn Environment, area: Area, owner: &Owner, name_parts: &[&str]) -> Self {
        let prefix = [ENTRY_PREFIX, owner.as_str(), ":", &owner.read_generation(env), ":", &name_parts.concat()];
        Self { env, area, prefix: prefix.concat() }
    }

    pub fn list_suffixes(&self) -> Vec<String> {
        self.env.list_suffixes(self.area, &self.prefix)
    }

    pub fn get(&self, suffix: &str) -> Option<String> {
        self.env.get(self.area, &self.format_key(suffix))
    }

    pub fn set(&self, suffix: &str, value: &str) -> Result<(), StorageError> {
        self.env.set(self.area, &self.format_key(suffix), value)
    }

    pub fn remove(&self, suffix: &str) {
        self.env.remove(self.area, &self.format_key(suffix));
    }

    fn format_key(&self, suffix: &str) -> String {
        [&self.prefix, suffix].concat()
    }
}

/// Removes the entries whose owner has been forgotten since they were written.
pub fn discard_revoked_entries(env: &dyn Environment) {
    for area in Area::ALL {
        for suffix in env.list_suffixes(area, ENTRY_PREFIX) {
            if let [owner, generation, _, ..] = suffix.split(':').collect::<Vec<_>>()[..]
                && Owner(owner.into()).read_generation(env) != generation
            {
                env.remove(area, &[ENTRY_PREFIX, &suffix].concat());
            }
        }
    }
}
