//! A store and Web Storage in memory.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use futures::FutureExt;

use crate::{
    model::{StorageError, Timestamp},
    storage::{Area, Batch, Database, Environment, Records, SharedStore, Store, StoreFuture, StoreKind},
};

/// What the tabs of one origin share.
#[derive(Default)]
pub struct Origin {
    pub conversations: RefCell<BTreeMap<String, Records>>,
    pub local_storage: RefCell<BTreeMap<String, String>>,
    /// The store rejects a larger batch as `Full`.
    pub max_batch_size: Cell<Option<usize>>,
    pub is_web_storage_full: Cell<bool>,
    pub now_ms: Cell<Timestamp>,
    /// How many records each `load` has returned.
    pub loaded_counts: RefCell<Vec<usize>>,
    /// How many records each `save` has changed.
    pub saved_counts: RefCell<Vec<usize>>,
    id_count: Cell<u64>,
}

impl Origin {
    pub fn open_database(self: &Rc<Self>) -> Database {
        Database::new(SharedStore::new(MemoryStore(self.clone())), StoreKind::Default)
    }
}

struct MemoryStore(Rc<Origin>);

impl Store for MemoryStore {
    fn load<'a>(&'a self, name: &'a str) -> StoreFuture<'a, Records> {
        self.load_part(name, "")
    }

    fn load_part<'a>(&'a self, name: &'a str, start: &'a str) -> StoreFuture<'a, Records> {
        let mut records = self.0.conversations.borrow().get(name).cloned().unwrap_or_default();
        records.retain(|key, _| key.starts_with(start));
        self.0.loaded_counts.borrow_mut().push(records.len());
        async { Ok(records) }.boxed_local()
    }

    fn save<'a>(&'a self, name: &'a str, batch: &'a Batch) -> StoreFuture<'a, bool> {
        Box::pin(async move {
            let mut conversations = self.0.conversations.borrow_mut();
            let records = conversations.entry(name.into()).or_default();
            let is_too_large = self.0.max_batch_size.get().is_some_and(|max_size| batch.size() > max_size);
            if is_too_large && records.get(Batch::HEAD) == batch.follows.as_ref() {
                return Err(StorageError::Full);
            }
            self.0.saved_counts.borrow_mut().push(batch.changes.len());
            Ok(batch.apply(records))
        })
    }

    fn remove<'a>(&'a self, name: &'a str) -> StoreFuture<'a, ()> {
        self.0.conversations.borrow_mut().remove(name);
        async { Ok(()) }.boxed_local()
    }
}

/// One tab. A clone is a duplicated tab.
#[derive(Clone, Default)]
pub struct Tab {
    pub origin: Rc<Origin>,
    pub session_storage: RefCell<BTreeMap<String, String>>,
}

impl Tab {
    fn select_entries(&self, area: Area) -> &RefCell<BTreeMap<String, String>> {
        if area == Area::Local { &self.origin.local_storage } else { &self.session_storage }
    }
}

impl Environment for Tab {
    fn get(&self, area: Area, key: &str) -> Option<String> {
        self.select_entries(area).borrow().get(&format!("{area:?}/{key}")).cloned()
    }

    fn set(&self, area: Area, key: &str, value: &str) -> Result<(), StorageError> {
        if self.origin.is_web_storage_full.get() && self.get(area, key).is_none_or(|old| old.len() < value.len()) {
            return Err(StorageError::Full);
        }
        self.select_entries(area).borrow_mut().insert(format!("{area:?}/{key}"), value.into());
        Ok(())
    }

    fn remove(&self, area: Area, key: &str) {
        self.select_entries(area).borrow_mut().remove(&format!("{area:?}/{key}"));
    }

    fn list_suffixes(&self, area: Area, prefix: &str) -> Vec<String> {
        let prefix = format!("{area:?}/{prefix}");
        self.select_entries(area)
            .borrow()
            .keys()
            .filter_map(|key| key.strip_prefix(&prefix))
            .map(String::from)
            .collect()
    }

    fn is_available(&self, _: Area) -> bool {
        true
    }

    fn generate_id(&self) -> String {
        self.origin.id_count.update(|count| count + 1);
        format!("{:032x}", self.origin.id_count.get())
    }

    fn read_unix_ms(&self) -> Timestamp {
        1_800_000_000_000 + self.origin.now_ms.get()
    }

    fn is_page_hidden(&self) -> bool {
        false
    }
}

/// The result of a future that only waits for a `MemoryStore`.
pub fn resolve<T>(future: impl Future<Output = T>) -> T {
    future.now_or_never().expect("a MemoryStore responds at once")
}
