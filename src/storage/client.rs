//! Performs a machine's requests on a store. It encrypts and decrypts the records of a session.

use std::cell::RefCell;

use super::{Batch, Database, Environment, Records, StorageKey, encryption::Cipher, format::latest, sweep};
use crate::model::{Shared, StorageError};

/// An operation on one conversation's records.
#[derive(Clone, Debug)]
pub enum Request {
    /// Removes the records if they must not be read.
    Purge {
        removes_unregistered: bool,
    },
    /// Loads the head, and the newest messages if the conversation is long.
    LoadLatest,
    Load,
    /// Loads the records after a rejected `Save`.
    Reload,
    Save(Shared<Batch>),
    Remove,
}

impl Request {
    /// The requests that open a conversation have no timeout: the machine waits for them in the background.
    pub fn has_timeout(&self) -> bool {
        matches!(self, Self::Reload | Self::Save(_) | Self::Remove)
    }
}

#[derive(Debug)]
pub enum Response {
    Done,
    Loaded(Records),
    /// The batch does not follow the stored head.
    Rejected,
}

pub struct StoreClient {
    database: Database,
    name: String,
    cipher: Option<Cipher>,
    /// The plaintext and the ciphertext of the head last read or written, since `Batch::follows` must name the latter.
    head: RefCell<Option<(String, String)>>,
}

impl StoreClient {
    pub fn new(database: Database, key: &StorageKey) -> Self {
        Self { database, name: key.name.clone(), cipher: key.create_cipher(), head: RefCell::default() }
    }

    pub async fn perform(&self, env: &dyn Environment, request: Request) -> Result<Response, StorageError> {
        match request {
            Request::Purge { removes_unregistered } => {
                sweep::purge(env, &self.database, &self.name, removes_unregistered).await.map(|()| Response::Done)
            }
            Request::LoadLatest => self.load_latest(latest::MIN_COUNT_TO_OPEN).await.map(Response::Loaded),
            Request::Load | Request::Reload => self.load().await.map(Response::Loaded),
            Request::Save(batch) => Ok(if self.save(env, &batch).await? { Response::Done } else { Response::Rejected }),
            Request::Remove => self.database.store().remove(&self.name).await.map(|()| Response::Done),
        }
    }

    pub(super) async fn load(&self) -> Result<Records, StorageError> {
        self.decrypt_records(self.database.store().load(&self.name).await?)
    }

    /// Loads the head, and the newest messages if there are at least `min_count`.
    pub(super) async fn load_latest(&self, min_count: usize) -> Result<Records, StorageError> {
        let load_part =
            async |prefix: &str| self.decrypt_records(self.database.store().load_part(&self.name, prefix).await?);
        let mut records = load_part(Batch::HEAD).await?;
        for prefix in latest::list_key_prefixes(&records, min_count) {
            records.extend(load_part(&prefix).await?);
        }
        Ok(records)
    }

    async fn save(&self, env: &dyn Environment, batch: &Batch) -> Result<bool, StorageError> {
        let Some(cipher) = &self.cipher else { return self.database.store().save(&self.name, batch).await };
        let follows = match &*self.head.borrow() {
            Some((plaintext, ciphertext)) if batch.follows.as_ref() == Some(plaintext) => Some(ciphertext.clone()),
            // Plaintext matches no stored head, so the store rejects the batch.
            _ => batch.follows.clone(),
        };
        let encrypt = |value: &Option<String>| value.as_deref().map(|value| cipher.encrypt(env, value));
        let changes = batch.changes.iter().map(|(key, value)| (key.clone(), encrypt(value))).collect();
        let encrypted = Batch { follows, changes };
        let is_applied = self.database.store().save(&self.name, &encrypted).await?;
        if let Some(head) = batch.head().cloned().zip(encrypted.head().cloned()).filter(|_| is_applied) {
            self.head.replace(Some(head));
        }
        Ok(is_applied)
    }

    fn decrypt_records(&self, mut records: Records) -> Result<Records, StorageError> {
        let Some(cipher) = &self.cipher else { return Ok(records) };
        for (key, value) in &mut records {
            let plaintext = cipher.decrypt(value).ok_or(StorageError::Damaged)?;
            if key == Batch::HEAD {
                self.head.replace(Some((plaintext.clone(), value.clone())));
            }
            // Reusing the buffer keeps the chunks of a file adjacent, so that the joined file fits in their memory.
            value.clone_from(&plaintext);
        }
        Ok(records)
    }
}
