use std::rc::Rc;

use futures::future::LocalBoxFuture;
use implicit_clone::ImplicitClone;

use super::{Batch, Records, owner::RecordsId};
use crate::model::StorageError;

/// What a [`Store`] returns: `Box::pin(async move { … })`.
pub type StoreFuture<'a, T> = LocalBoxFuture<'a, Result<T, StorageError>>;

/// Where conversations are kept. [`IndexedDb`](crate::IndexedDb) is the default; `docs/storage.md` shows another.
///
/// `conversation` is a short opaque name. A chat waits for one response before its next request about its
/// conversation. If the store fails, or takes over 4 s to load or 30 s to save, the chat continues in memory until the
/// store responds.
pub trait Store {
    /// All of the conversation's records; none if it is unknown.
    fn load<'a>(&'a self, conversation: &'a str) -> StoreFuture<'a, Records>;

    /// Only those whose keys begin with `start`. A store that has this lets a long conversation show its newest messages
    /// while it loads.
    fn load_part<'a>(&'a self, _conversation: &'a str, _start: &'a str) -> StoreFuture<'a, Records> {
        Box::pin(async { Ok(Records::new()) })
    }

    /// Does what [`Batch::apply`] does, atomically, and returns the same result.
    fn save<'a>(&'a self, conversation: &'a str, batch: &'a Batch) -> StoreFuture<'a, bool>;

    /// Deletes all of the conversation's records.
    fn remove<'a>(&'a self, conversation: &'a str) -> StoreFuture<'a, ()>;
}

/// A [`Store`] as a prop. It equals only its own clones, so make it once, as with `use_memo`.
#[derive(Clone, ImplicitClone)]
pub struct SharedStore(Rc<dyn Store>);

impl SharedStore {
    /// Wraps `store`.
    pub fn new(store: impl Store + 'static) -> Self {
        Self(Rc::new(store))
    }
}

impl PartialEq for SharedStore {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// Each kind of store has its own entries in Web Storage, and sweeps only those.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StoreKind {
    Default,
    /// The host's store, which other devices may share.
    Custom,
}

/// A store and its kind.
#[derive(Clone)]
pub struct Database {
    store: SharedStore,
    pub kind: StoreKind,
}

impl Database {
    pub fn new(store: SharedStore, kind: StoreKind) -> Self {
        Self { store, kind }
    }

    pub fn store(&self) -> &dyn Store {
        &*self.store.0
    }

    pub(super) fn identify_records<'a>(&self, name: &'a str) -> RecordsId<'a> {
        RecordsId { kind: self.kind, name }
    }
}
