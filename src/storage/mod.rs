//! Decides what is stored, and when. Nothing here touches the DOM or does I/O: `browser::store` performs the effects
//! of a [`StorageMachine`], and implements [`Store`] and [`Environment`].
//!
//! A [`Store`] is asynchronous, and a page that is closing cannot wait. So whatever must be known at that moment or at
//! once (who may write, what is not saved yet, when a session expires) is kept in Web Storage.

mod batch;
mod client;
mod encryption;
mod environment;
mod format;
mod index;
mod lease;
mod lock;
mod machine;
mod merge;
mod owner;
mod repository;
#[cfg(test)]
mod simulation;
mod stash;
mod storage_key;
mod store;
pub mod sweep;
mod write_ahead_log;
mod write_buffer;

pub use batch::{Batch, Records};
pub use client::{Request, Response, StoreClient};
pub use environment::{Area, Environment};
pub use format::{BLOB_KEY_PREFIX, CHUNK_SIZE, SnapshotReader, SnapshotWriter};
pub use index::{ConversationSummary, IndexEdit, IndexOptions, IndexRepository};
pub use machine::{BarrierId, Effect, Input, MachineOptions, Notice, OpenMode, StorageMachine, Timer};
pub use merge::has_user_message;
pub use owner::{ObservedGeneration, Owner};
pub use storage_key::{ConversationKey, StorageKey, compute_digest};
pub use store::{Database, SharedStore, Store, StoreFuture, StoreKind};
