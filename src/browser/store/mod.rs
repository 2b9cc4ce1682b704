//! Performs the effects of `crate::storage` in the browser.

mod environment;
mod forget;
mod index;
mod indexed_db;
mod page;
mod persist;
mod persistence;
mod scheduling;

use std::pin::pin;

pub use forget::{Revocation, RevocationListener, forget};
use futures::future::{Either, select};
use gloo::timers::future::TimeoutFuture;
pub use index::ConversationIndex;
pub use indexed_db::IndexedDb;
pub use page::{MountGuard, clear_entries as clear_page_entries};
pub use persist::Persist;
pub use persistence::{Persistence, PersistenceOptions};
pub use scheduling::{wait_for_paint, yield_to_event_loop};

pub use crate::storage::{Batch, Owner, Records, SharedStore, Store, StoreFuture};
use crate::{
    model::StorageError,
    storage::{Database, StoreKind},
};

/// A store that takes longer than this has hung. A write may be tens of megabytes.
const STORE_TIMEOUT_MS: u32 = 30_000;

/// `custom_store`, or else IndexedDB.
pub fn open_database(custom_store: Option<SharedStore>) -> Database {
    match custom_store {
        Some(store) => Database::new(store, StoreKind::Custom),
        None => Database::new(SharedStore::new(IndexedDb::default()), StoreKind::Default),
    }
}

/// Drops `operation` if it takes over `STORE_TIMEOUT_MS`.
async fn with_timeout<T>(operation: impl Future<Output = Result<T, StorageError>>) -> Result<T, StorageError> {
    match select(pin!(operation), TimeoutFuture::new(STORE_TIMEOUT_MS)).await {
        Either::Left((result, _)) => result,
        Either::Right(_) => Err(StorageError::Timeout),
    }
}
