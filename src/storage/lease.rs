//! Decides when the records of a session may be swept.
//!
//! No page can distinguish a tab that closed from one that is reloading, or is on another page for a while. So a page
//! that unloads first copies its conversation to `sessionStorage`, which the browser keeps exactly as long as the tab,
//! and then releases its lease. If it could not (the conversation is large, or the tab crashed) the lease expires.

use super::{Area::Local, Environment, owner::RecordsId};
use crate::model::StorageError;

pub const HOUR_MS: u32 = 60 * 60 * 1000;
/// Phones discard a background tab without an event, and restore it days later.
const LIFETIME_HOURS: u64 = 7 * 24;
const RELEASED: &str = "0";
/// Set while a sweep removes the records.
const SWEEPING: &str = "sweeping";
pub const LEASE_PREFIX: &str = "expires:";
/// Marks records of which several tabs have a copy. After a sweep, a tab would restore its stale copy, and could then
/// repeat a call that another tab has run since.
pub const DUPLICATED_PREFIX: &str = "duplicated:";

/// Keeps a conversation's records from being swept. Its entry in `localStorage` is the hour in which they expire.
pub struct Lease {
    key: String,
    duplicated_key: String,
}

impl Lease {
    pub fn new(id: RecordsId<'_>) -> Self {
        Self { key: id.format_key(LEASE_PREFIX), duplicated_key: id.format_key(DUPLICATED_PREFIX) }
    }

    /// Fails if records would never be swept, and so must not be written.
    pub fn renew(&self, env: &dyn Environment) -> Result<(), StorageError> {
        env.set(Local, &self.key, &(read_hour(env) + LIFETIME_HOURS).to_string())
    }

    /// Renews it if there are records.
    pub fn resume(&self, env: &dyn Environment) {
        if env.get(Local, &self.key).is_some() {
            _ = self.renew(env);
        }
    }

    /// Renews it if a duplicate of this tab has released it.
    pub fn reclaim(&self, env: &dyn Environment) {
        if env.get(Local, &self.key).as_deref() == Some(RELEASED) {
            _ = self.renew(env);
            _ = env.set(Local, &self.duplicated_key, "");
        }
    }

    /// Lets the next sweep remove the records, unless another tab has a copy of them.
    pub fn release(&self, env: &dyn Environment) {
        let is_duplicated = env.get(Local, &self.duplicated_key).is_some();
        _ = if is_duplicated { self.renew(env) } else { env.set(Local, &self.key, RELEASED) };
    }

    pub fn mark_sweeping(&self, env: &dyn Environment) {
        _ = env.set(Local, &self.key, SWEEPING);
    }

    pub fn is_active(&self, env: &dyn Environment) -> bool {
        env.get(Local, &self.key).is_some_and(|hour| hour != RELEASED && hour != SWEEPING)
    }

    pub fn is_expired(&self, env: &dyn Environment) -> bool {
        env.get(Local, &self.key).and_then(|hour| hour.parse().ok()) < Some(read_hour(env))
    }

    /// Whether a sweep has removed any records that there were, or is removing them.
    pub fn is_swept(&self, env: &dyn Environment) -> bool {
        env.get(Local, &self.key).is_none_or(|hour| hour == SWEEPING)
    }
}

fn read_hour(env: &dyn Environment) -> u64 {
    env.read_unix_ms() / u64::from(HOUR_MS)
}
