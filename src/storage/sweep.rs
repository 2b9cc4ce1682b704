//! Removes records that nothing may read any more: deleted ones, expired sessions and orphans.

use super::{
    Area::Local,
    Batch, ConversationKey, Database, Environment, Owner, StoreKind,
    encryption::CIPHERTEXT_PREFIX,
    environment::REGISTERED_REVISION_PREFIX,
    lease::{LEASE_PREFIX, Lease},
    owner::{DELETED_PREFIX, RecordsId, list_names},
    storage_key,
};
use crate::model::{JsonObject, StorageError};

/// Clearing `localStorage` removes this entry along with the `owner:` entries.
const ORPHAN_SWEEP_KEY: &str = "swept";

/// Makes the conversations of `owner` unreadable. `remove_deleted` then removes their records.
///
/// `conversation` adds one that may be unregistered, because an earlier release or another device stored it.
pub fn revoke(
    env: &dyn Environment,
    owner: &Owner,
    kind: StoreKind,
    conversation: Option<ConversationKey<'_>>,
) -> Result<(), StorageError> {
    if let Some(conversation) = conversation {
        for name in storage_key::take_session_names(env, conversation).iter().chain([&conversation.digest()]) {
            RecordsId { kind, name }.mark_deleted(env);
        }
    }
    let result = owner.revoke_conversations(env);
    storage_key::discard_revoked_sessions(env);
    result
}

/// Sweeps `database`. It skips `open_name`, which its own chat purges. `list_stored_names` lists the default store.
pub async fn sweep(
    env: &dyn Environment,
    database: &Database,
    open_name: Option<&str>,
    list_stored_names: impl AsyncFnOnce() -> Result<Vec<String>, StorageError>,
) {
    remove_expired(env, database).await;
    if database.kind == StoreKind::Default && env.is_available(Local) && env.get(Local, ORPHAN_SWEEP_KEY).is_none() {
        let remove_orphans = async {
            for name in list_stored_names().await?.iter().filter(|name| Some(name.as_str()) != open_name) {
                remove_if_orphan(env, database, name).await?;
            }
            env.set(Local, ORPHAN_SWEEP_KEY, "")
        };
        _ = remove_orphans.await;
    }
    // A failure leaves the mark, so the next sweep retries.
    _ = remove_deleted(env, database, open_name).await;
}

/// Removes the records that are marked as deleted, except those of `open_name`.
pub async fn remove_deleted(
    env: &dyn Environment,
    database: &Database,
    open_name: Option<&str>,
) -> Result<(), StorageError> {
    for name in list_names(env, DELETED_PREFIX, database.kind).iter().filter(|name| Some(name.as_str()) != open_name) {
        remove_if_deleted(env, database, name).await?;
    }
    Ok(())
}

/// Removes the records of `name` if they must not be read, because they were deleted or their owner is unknown.
/// With `removes_unregistered`, that includes records that never had an owner.
pub(super) async fn purge(
    env: &dyn Environment,
    database: &Database,
    name: &str,
    removes_unregistered: bool,
) -> Result<(), StorageError> {
    remove_if_deleted(env, database, name).await?;
    let id = database.identify_records(name);
    match database.kind {
        StoreKind::Custom => Ok(()),
        StoreKind::Default if removes_unregistered && !id.is_registered(env) => {
            id.remove_entries(env);
            database.store().remove(name).await
        }
        StoreKind::Default => remove_if_orphan(env, database, name).await,
    }
}

async fn remove_expired(env: &dyn Environment, database: &Database) {
    // This tab may have conversations that are too large to copy, and that no chat has open.
    for name in storage_key::list_session_names(env) {
        let lease = Lease::new(database.identify_records(&name));
        if lease.is_active(env) {
            _ = lease.renew(env);
        }
    }
    for name in list_names(env, LEASE_PREFIX, database.kind) {
        let id = database.identify_records(&name);
        let lease = Lease::new(id);
        if lease.is_expired(env) {
            lease.mark_sweeping(env);
            if database.store().remove(&name).await.is_ok() && lease.is_expired(env) {
                id.remove_entries(env);
            }
        }
    }
}

async fn remove_if_deleted(env: &dyn Environment, database: &Database, name: &str) -> Result<(), StorageError> {
    let id = database.identify_records(name);
    if id.is_marked_deleted(env) {
        database.store().remove(name).await?;
        id.unmark_deleted(env);
    }
    Ok(())
}

/// Removes the records of `name` if its `owner:` entry was cleared.
async fn remove_if_orphan(env: &dyn Environment, database: &Database, name: &str) -> Result<(), StorageError> {
    let id = database.identify_records(name);
    if id.is_registered(env) {
        return Ok(());
    }
    let was_registered = database.store().load_part(name, Batch::HEAD).await?.get(Batch::HEAD).is_some_and(|head| {
        let revision = JsonObject::parse(head).ok().and_then(|head| head.string("revision")).unwrap_or_default();
        head.starts_with(CIPHERTEXT_PREFIX) || revision.starts_with(REGISTERED_REVISION_PREFIX)
    });
    // Another tab may have saved its first batch during the read.
    if was_registered && !id.is_registered(env) { database.store().remove(name).await } else { Ok(()) }
}
