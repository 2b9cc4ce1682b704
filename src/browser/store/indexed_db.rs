use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use gloo::events::EventListener;
use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomException, Event, IdbDatabase, IdbKeyRange, IdbObjectStore, IdbRequest, IdbTransactionMode};

use super::{Batch, Records, Store, StoreFuture};
use crate::{
    browser::abort::AbortOnDrop,
    model::StorageError,
    storage::{BLOB_KEY_PREFIX, CHUNK_SIZE},
};

const DATABASE: &str = "yew-chatbot";
const TABLE: &str = "records";
/// Sorts after every character of a key.
const MAX_CHAR: &str = "\u{ffff}";

thread_local! {
    /// Every [`IndexedDb`] of the page shares it, so that switching conversations does not wait for a new one.
    static SHARED_CONNECTION: RefCell<Weak<RefCell<Option<Connection>>>> = const { RefCell::new(Weak::new()) };
}

/// The default [`Store`]: the browser's IndexedDB database `yew-chatbot`.
pub struct IndexedDb {
    connection: Rc<RefCell<Option<Connection>>>,
}

impl Default for IndexedDb {
    fn default() -> Self {
        let connection = SHARED_CONNECTION.with_borrow(Weak::upgrade).unwrap_or_default();
        SHARED_CONNECTION.set(Rc::downgrade(&connection));
        Self { connection }
    }
}

impl Store for IndexedDb {
    fn load<'a>(&'a self, conversation: &'a str) -> StoreFuture<'a, Records> {
        self.load_part(conversation, "")
    }

    fn load_part<'a>(&'a self, conversation: &'a str, start: &'a str) -> StoreFuture<'a, Records> {
        Box::pin(
            async move { self.read(conversation, start).await.map_err(classify_error)?.ok_or(StorageError::Damaged) },
        )
    }

    fn save<'a>(&'a self, conversation: &'a str, batch: &'a Batch) -> StoreFuture<'a, bool> {
        Box::pin(async move {
            let result = self.write(conversation, batch).await.map_err(|error| match classify_error(error) {
                // Chromium has no distinct error for a value that is too large to store.
                StorageError::Unavailable if batch.size() > CHUNK_SIZE && self.connection.borrow().is_some() => {
                    StorageError::Full
                }
                error => error,
            });
            if result == Err(StorageError::Full) {
                // In a private window Chromium counts an aborted write against the quota until the next commit. A
                // deletion needs no quota, and no conversation has an empty name.
                self.delete("").await.ok();
            }
            result
        })
    }

    fn remove<'a>(&'a self, conversation: &'a str) -> StoreFuture<'a, ()> {
        Box::pin(async move { self.delete(conversation).await.map_err(classify_error) })
    }
}

impl IndexedDb {
    /// The name of every stored conversation.
    pub(super) async fn list_names(&self) -> Result<Vec<String>, StorageError> {
        let read_keys =
            async { await_request(&self.begin_transaction(IdbTransactionMode::Readonly).await?.get_all_keys()?).await };
        let keys: Array = read_keys.await.map_err(classify_error)?.unchecked_into();
        let parse_name = |key: JsValue| Some(key.as_string()?.strip_suffix(Batch::HEAD)?.strip_suffix('/')?.to_owned());
        Ok(keys.iter().filter_map(parse_name).collect())
    }

    /// Returns `None` if a record is not text.
    async fn read(&self, conversation: &str, start: &str) -> Result<Option<Records>, JsValue> {
        let table = self.begin_transaction(IdbTransactionMode::Readonly).await?;
        let range = create_range(conversation, start, start)?;
        let keys = table.get_all_keys_with_key(&range)?;
        // The chunks of files are read one at a time, since the browser makes several copies of each result.
        let skips_files = start.is_empty();
        let values: Array = if skips_files {
            let before_files =
                IdbKeyRange::bound(&format_key(conversation, ""), &format_key(conversation, BLOB_KEY_PREFIX))?;
            let before = table.get_all_with_key(&before_files)?;
            let after_files = create_range(conversation, &[BLOB_KEY_PREFIX, MAX_CHAR].concat(), "")?;
            let after = await_request(&table.get_all_with_key(&after_files)?).await?;
            before.result()?.unchecked_into::<Array>().concat(after.unchecked_ref::<Array>())
        } else {
            await_request(&table.get_all_with_key(&range)?).await?.unchecked_into()
        };
        // Keys allocated between the chunks of a file would fragment the memory that the joined file can reuse.
        let parse_key = |key: JsValue| Some(key.as_string()?.get(conversation.len() + 1..)?.to_owned());
        let keys: Vec<_> = keys.result()?.unchecked_into::<Array>().iter().map(parse_key).collect();
        let (mut records, mut values) = (Records::with_capacity(keys.len()), values.into_iter());
        for key in keys {
            let value = match &key {
                Some(key) if skips_files && key.starts_with(BLOB_KEY_PREFIX) => {
                    await_request(&table.get(&format_key(conversation, key))?).await?
                }
                _ => values.next().unwrap_or_default(),
            };
            let Some((key, value)) = key.zip(value.as_string()) else { return Ok(None) };
            records.insert(key, value);
        }
        Ok(Some(records))
    }

    async fn write(&self, conversation: &str, batch: &Batch) -> Result<bool, JsValue> {
        let table = self.begin_transaction(IdbTransactionMode::Readwrite).await?;
        // This resumes in a microtask of the success event, while the transaction is still active.
        if await_request(&table.get(&format_key(conversation, Batch::HEAD))?).await?.as_string() != batch.follows {
            return Ok(false);
        }
        // Left alone, a transaction that failed or was dropped half-way would commit that half.
        let unfinished = AbortOnDrop(table.transaction(), |transaction| _ = transaction.abort());
        for (name, value) in &batch.changes {
            let request = match value {
                Some(value) => table.put_with_key(&value.into(), &format_key(conversation, name)),
                None => table.delete(&format_key(conversation, name)),
            }?;
            // The browser holds copies of a value until it is written.
            if value.as_ref().is_some_and(|value| value.len() > CHUNK_SIZE / 2) {
                await_request(&request).await?;
            }
        }
        unfinished.release();
        await_commit(&table).await.map(|()| true)
    }

    async fn delete(&self, conversation: &str) -> Result<(), JsValue> {
        let table = self.begin_transaction(IdbTransactionMode::Readwrite).await?;
        table.delete(&create_range(conversation, "", "")?)?;
        await_commit(&table).await
    }

    async fn begin_transaction(&self, mode: IdbTransactionMode) -> Result<IdbObjectStore, JsValue> {
        let begin = |connection: &Connection| connection.database.transaction_with_str_and_mode(TABLE, mode);
        // The browser closes a connection when site data is cleared, and Safari also in the background.
        let begun = self.connection.borrow().as_ref().map(begin);
        if let Some(Ok(transaction)) = begun {
            return transaction.object_store(TABLE);
        }
        let connection = Connection::open().await?;
        let transaction = begin(&connection)?;
        self.connection.replace(Some(connection));
        transaction.object_store(TABLE)
    }
}

struct Connection {
    database: IdbDatabase,
    _version_change_listener: EventListener,
}

impl Connection {
    async fn open() -> Result<Self, JsValue> {
        let factory = web_sys::window().ok_or(JsValue::NULL)?.indexed_db()?.ok_or(JsValue::NULL)?;
        let request = factory.open_with_u32(DATABASE, 1)?;
        let opening = request.clone();
        // Unlike a listener it outlives this future, so an abandoned open cannot leave a database with no table.
        let create_table = Closure::once_into_js(move || {
            opening
                .result()
                .and_then(|database| IdbDatabase::unchecked_from_js(database).create_object_store(TABLE))
                .ok();
        });
        request.set_onupgradeneeded(Some(create_table.unchecked_ref()));
        let database: IdbDatabase = await_request(&request).await?.unchecked_into();
        let closing = database.clone();
        Ok(Self {
            _version_change_listener: EventListener::new(&database, "versionchange", move |_| closing.close()),
            database,
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.database.close();
    }
}

fn format_key(conversation: &str, name: &str) -> JsValue {
    [conversation, "/", name].concat().into()
}

/// The keys from `start` to the last one that begins with `end_prefix`.
fn create_range(conversation: &str, start: &str, end_prefix: &str) -> Result<JsValue, JsValue> {
    IdbKeyRange::bound(&format_key(conversation, start), &format_key(conversation, &[end_prefix, MAX_CHAR].concat()))
        .map(JsValue::from)
}

async fn await_request(request: &IdbRequest) -> Result<JsValue, JsValue> {
    let settled = await_event(&mut |handler| {
        request.set_onsuccess(handler);
        request.set_onerror(handler);
    });
    settled.await?;
    request.error()?.map_or_else(|| request.result(), |error| Err(error.into()))
}

async fn await_commit(table: &IdbObjectStore) -> Result<(), JsValue> {
    let transaction = table.transaction();
    let ended = await_event(&mut |handler| {
        transaction.set_oncomplete(handler);
        transaction.set_onabort(handler);
    });
    let is_complete = ended.await?.unchecked_into::<Event>().type_() == "complete";
    if is_complete { Ok(()) } else { Err(transaction.error().into()) }
}

fn await_event(listen: &mut dyn FnMut(Option<&Function>)) -> JsFuture {
    Promise::new(&mut |resolve, _| listen(Some(&resolve))).into()
}

fn classify_error(error: JsValue) -> StorageError {
    match error.dyn_ref().map(DomException::name).as_deref() {
        Some("QuotaExceededError") => StorageError::Full,
        Some("VersionError") => StorageError::NewerVersion,
        _ => StorageError::Unavailable,
    }
}
