//! Which user each stored conversation belongs to, so that `forget` reaches all of them. All of it is in `localStorage`.
//!
//! | Entry | Value |
//! |---|---|
//! | `generation:{owner}` | `0`, or a random id that each `forget` replaces. A missing one means that storage was cleared |
//! | `owner:{kind}:{name}` | The owner. It registers the conversation, and is written before its first record |
//! | `deleted:{kind}:{name}` | Empty. The records must not be read, and wait for removal |

use super::{
    Area::{self, Local},
    Environment, StoreKind, compute_digest, lease, stash,
};
use crate::model::StorageError;

const INITIAL_GENERATION: &str = "0";
const OWNER_PREFIX: &str = "owner:";
pub const DELETED_PREFIX: &str = "deleted:";

/// The digest of a user and the scope in which that user's id is unique.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner(pub(super) String);

impl Owner {
    pub fn new(user: &str, scope: &str) -> Self {
        Self(compute_digest(&["owner", user, scope]))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Changes with each `forget`.
    pub(super) fn read_generation(&self, env: &dyn Environment) -> String {
        self.read_generation_entry(env).unwrap_or_else(|| INITIAL_GENERATION.into())
    }

    pub(super) fn was_forgotten(&self, env: &dyn Environment) -> bool {
        self.read_generation(env) != INITIAL_GENERATION
    }

    /// Marks every registered conversation as deleted, and starts a new generation.
    pub(super) fn revoke_conversations(&self, env: &dyn Environment) -> Result<(), StorageError> {
        for kind in [StoreKind::Default, StoreKind::Custom] {
            for name in &list_names(env, OWNER_PREFIX, kind) {
                let id = RecordsId { kind, name };
                if env.get(Local, &id.format_key(OWNER_PREFIX)).as_ref() == Some(&self.0) {
                    id.mark_deleted(env);
                }
            }
        }
        // If there is no room for a new generation, a missing one still stops other tabs from saving.
        let key = self.format_generation_key();
        env.set(Local, &key, &env.generate_id()).inspect_err(|_| env.remove(Local, &key))
    }

    fn read_generation_entry(&self, env: &dyn Environment) -> Option<String> {
        env.get(Local, &self.format_generation_key())
    }

    fn format_generation_key(&self) -> String {
        ["generation:", &self.0].concat()
    }
}

/// Identifies one conversation's records.
#[derive(Clone, Copy)]
pub struct RecordsId<'a> {
    pub kind: StoreKind,
    pub name: &'a str,
}

impl RecordsId<'_> {
    pub fn format_key(self, prefix: &str) -> String {
        let kind = if self.kind == StoreKind::Custom { "custom" } else { "default" };
        [prefix, kind, ":", self.name].concat()
    }

    pub fn is_registered(self, env: &dyn Environment) -> bool {
        env.get(Local, &self.format_key(OWNER_PREFIX)).is_some()
    }

    pub fn is_marked_deleted(self, env: &dyn Environment) -> bool {
        env.get(Local, &self.format_key(DELETED_PREFIX)).is_some()
    }

    /// Makes the records unreadable at once. A sweep, or the next chat that opens them, removes them.
    pub fn mark_deleted(self, env: &dyn Environment) {
        self.remove_entries(env);
        stash::discard(env, &Area::TAB, self.name);
        _ = env.set(Local, &self.format_key(DELETED_PREFIX), "");
    }

    pub fn unmark_deleted(self, env: &dyn Environment) {
        env.remove(Local, &self.format_key(DELETED_PREFIX));
    }

    /// Removes the conversation's entries from `localStorage`: its owner, its lease and its unsaved changes.
    pub fn remove_entries(self, env: &dyn Environment) {
        for prefix in [OWNER_PREFIX, lease::LEASE_PREFIX, lease::DUPLICATED_PREFIX] {
            env.remove(Local, &self.format_key(prefix));
        }
        stash::discard(env, &[Local], self.name);
    }
}

/// The names of the conversations in the store `kind` that have an entry with `prefix`.
pub fn list_names(env: &dyn Environment, prefix: &str, kind: StoreKind) -> Vec<String> {
    env.list_suffixes(Local, &RecordsId { kind, name: "" }.format_key(prefix))
}

/// The generation of an owner as one chat last read it.
pub struct ObservedGeneration {
    owner: Owner,
    generation: Option<String>,
}

impl ObservedGeneration {
    pub fn new(env: &dyn Environment, owner: Owner) -> Self {
        Self { generation: owner.read_generation_entry(env), owner }
    }

    pub(super) fn owner(&self) -> &Owner {
        &self.owner
    }

    /// Whether `forget` has been called for the owner since.
    pub fn is_forgotten(&self, env: &dyn Environment) -> bool {
        self.owner.was_forgotten(env) && self.owner.read_generation_entry(env) != self.generation
    }

    /// Whether `localStorage` has been cleared since.
    pub fn is_cleared(&self, env: &dyn Environment) -> bool {
        self.generation.is_some() && self.owner.read_generation_entry(env) != self.generation
    }

    /// Whether anything has been stored for the owner since `localStorage` was last cleared.
    pub fn exists(&self) -> bool {
        self.generation.is_some()
    }

    /// Reads the generation again, and returns whether the owner had been forgotten.
    pub fn refresh(&mut self, env: &dyn Environment) -> bool {
        let is_forgotten = self.is_forgotten(env);
        self.generation = self.owner.read_generation_entry(env);
        is_forgotten
    }

    /// Records that the conversation `id` belongs to the owner.
    pub(super) fn register(&mut self, env: &dyn Environment, id: RecordsId<'_>) -> Result<(), StorageError> {
        if self.owner.read_generation_entry(env).is_none() {
            env.set(Local, &self.owner.format_generation_key(), INITIAL_GENERATION)?;
        }
        self.generation.get_or_insert_with(|| INITIAL_GENERATION.into());
        if id.is_registered(env) { Ok(()) } else { env.set(Local, &id.format_key(OWNER_PREFIX), &self.owner.0) }
    }
}
