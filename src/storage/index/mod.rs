//! The conversation index of one endpoint, user and scope.
//!
//! Under `Area::Local` it is in the store, registered like a conversation. A session's index is in `sessionStorage`,
//! beside the keys of its conversations.
//!
//! Edits are queued, and one flush writes all of them. The store is asynchronous, so a queued edit is also journaled in
//! `localStorage`, from where any page that lists the index replays it.

mod entries;
mod patch;
mod snapshot;
mod summary;
#[cfg(test)]
mod tests;

use std::{cell::RefCell, rc::Rc};

use entries::Entries;
pub use entries::discard_revoked_entries;
use patch::{apply_patch, extend_patch};
use snapshot::{IndexSnapshot, Updates};
pub use summary::ConversationSummary;

use super::{
    Area, Batch, ConversationKey, Database, Environment, ObservedGeneration, Owner, Records, StorageKey, StoreClient,
    StoreKind, compute_digest, environment::generate_revision, format::latest, stash::Stash, storage_key, sweep,
};
use crate::model::{IString, Json, LatestMessages, StorageError};

/// Follows the index's name in the entry of a session's record.
const RECORD_INFIX: &str = "/";
/// Follows the index's name in the entry of a journaled patch.
const JOURNAL_INFIX: &str = "+";

/// Maps a summary to its replacement. `None` is an absent one.
pub type IndexEdit = Rc<dyn Fn(Option<ConversationSummary>) -> Option<ConversationSummary>>;

pub struct IndexOptions {
    pub endpoint: IString,
    /// The host's channel. Each one has its own active conversation.
    pub channel: IString,
    pub user: IString,
    pub scope: IString,
    pub owner: Owner,
    /// `None` keeps the index in memory.
    pub area: Option<Area>,
    pub database: Database,
}

pub struct IndexRepository {
    options: IndexOptions,
    name: String,
    snapshot: RefCell<IndexSnapshot>,
    /// The owner's generation when `snapshot` was loaded. Without an `area`, the snapshot is the only copy.
    snapshot_generation: RefCell<String>,
    queue: RefCell<Vec<QueuedEdit>>,
}

struct QueuedEdit {
    id: IString,
    /// `None` replays the patch that the journal has when the edit is applied.
    edit: Option<IndexEdit>,
    generation: ObservedGeneration,
}

impl IndexRepository {
    pub fn new(options: IndexOptions) -> Self {
        let name = compute_digest(&["index", &options.endpoint, &options.user, &options.scope]);
        Self {
            options,
            name,
            snapshot: RefCell::default(),
            snapshot_generation: RefCell::default(),
            queue: RefCell::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn database(&self) -> &Database {
        &self.options.database
    }

    pub fn has_queued_edits(&self) -> bool {
        !self.queue.borrow().is_empty()
    }

    /// Returns every summary, in no particular order, and queues the journaled edits of other pages.
    pub async fn list(&self, env: &dyn Environment) -> Result<Vec<ConversationSummary>, StorageError> {
        self.load(env).await?;
        for id in self.open_journal(env).iter().flat_map(Entries::list_suffixes) {
            self.queue_replay(env, id.into());
        }
        Ok(self.snapshot.borrow().list_summaries(&self.apply_edits(env, &self.queue.borrow())))
    }

    /// Queues `edit` of the summary `id`. It is dropped if the owner is forgotten before the `flush`.
    pub fn queue_edit(&self, env: &dyn Environment, id: IString, edit: IndexEdit) {
        if let Some(journal) = self.open_journal(env) {
            let (patch, mut previous) = (self.read_patch(env, &id), self.snapshot.borrow().get(&id).cloned());
            if let Some(patch) = &patch {
                self.queue_replay(env, id.clone());
                previous = apply_patch(patch, previous);
            }
            let next = edit(previous.clone());
            // Without `previous`, a patch of changed fields belongs to a stored summary that has not been read yet.
            let would_replace_patch = previous.is_none() && patch.as_ref().is_some_and(|it| it.view().is_object());
            if next != previous && !would_replace_patch {
                // If `localStorage` is full, the flush still writes the edit.
                _ = journal.set(&id, extend_patch(patch.as_ref(), previous.as_ref(), next.as_ref()).as_str());
            }
        }
        self.push_edit(env, id, Some(edit));
    }

    /// Writes the queued edits in one batch, and returns whether they changed anything. After an error they are gone
    /// from the queue, and remain in the journal.
    pub async fn flush(&self, env: &dyn Environment) -> Result<bool, StorageError> {
        let edits = self.queue.take();
        let patches: Vec<_> = edits.iter().map(|edit| self.read_patch(env, &edit.id)).collect();
        let has_changed = loop {
            self.load(env).await?;
            let updates = self.apply_edits(env, &edits);
            let Some(batch) = self.snapshot.borrow().build_batch(&updates, &generate_revision(env)) else {
                break false;
            };
            if self.save(env, &batch).await? {
                self.snapshot.borrow_mut().commit(&batch, updates);
                break true;
            }
        };
        for (edit, patch) in edits.iter().zip(patches) {
            // A patch that has been extended since has an edit that is not written yet.
            if patch.is_some() && patch == self.read_patch(env, &edit.id) {
                self.open_journal(env).iter().for_each(|journal| journal.remove(&edit.id));
            }
        }
        Ok(has_changed)
    }

    /// Makes the conversation `id` unreadable. `sweep::remove_deleted` then removes its records.
    pub fn mark_deleted(&self, env: &dyn Environment, id: &str) {
        let conversation = self.to_conversation_key(id);
        let local_name = (self.options.area == Some(Area::Local)).then(|| conversation.digest());
        for name in storage_key::take_session_names(env, conversation).into_iter().chain(local_name) {
            self.options.database.identify_records(&name).mark_deleted(env);
        }
    }

    /// Loads the records of the conversation `id`, with its stashed changes. It needs no lock.
    pub async fn load_conversation(&self, env: &dyn Environment, id: &str) -> Result<Records, StorageError> {
        self.load_records(env, id, async |client| client.load().await).await
    }

    /// Reads the newest messages of the conversation `id`. `None` if it is short or unreadable.
    pub async fn read_latest_messages(&self, env: &dyn Environment, id: &str) -> Option<LatestMessages> {
        let records = self.load_records(env, id, async |client| client.load_latest(latest::MIN_COUNT).await).await;
        latest::read_messages(records.ok()?, latest::MIN_COUNT)
    }

    /// The conversation that this tab had open last, or else any tab.
    pub fn read_active_id(&self, env: &dyn Environment) -> Option<String> {
        self.list_active_entries(env).find_map(|entry| entry.get(""))
    }

    pub fn write_active_id(&self, env: &dyn Environment, id: &str) {
        self.list_active_entries(env).for_each(|entry| _ = entry.set("", id));
    }

    async fn load_records(
        &self,
        env: &dyn Environment,
        id: &str,
        load: impl AsyncFnOnce(StoreClient) -> Result<Records, StorageError>,
    ) -> Result<Records, StorageError> {
        let IndexOptions { area, database, .. } = &self.options;
        let key = area.and_then(|area| StorageKey::find(env, self.to_conversation_key(id), area));
        let Some(key) = key.filter(|key| !database.identify_records(&key.name).is_marked_deleted(env)) else {
            return Ok(Records::new());
        };
        let (mut records, stash) = (load(StoreClient::new(database.clone(), &key)).await?, Stash::new(&key));
        for mut log in [stash.read(env), stash.read_copy(env)] {
            log.replay(&mut records);
        }
        Ok(records)
    }

    fn queue_replay(&self, env: &dyn Environment, id: IString) {
        if !self.queue.borrow().iter().rev().any(|edit| edit.id == id) {
            self.push_edit(env, id, None);
        }
    }

    fn push_edit(&self, env: &dyn Environment, id: IString, edit: Option<IndexEdit>) {
        let generation = ObservedGeneration::new(env, self.options.owner.clone());
        self.queue.borrow_mut().push(QueuedEdit { id, edit, generation });
    }

    /// Returns the summaries that result from `edits` of the snapshot.
    fn apply_edits(&self, env: &dyn Environment, edits: &[QueuedEdit]) -> Updates {
        let mut updates = Updates::new();
        for QueuedEdit { id, edit, .. } in edits.iter().filter(|edit| !edit.generation.is_forgotten(env)) {
            let previous = updates.remove(id).unwrap_or_else(|| self.snapshot.borrow().get(id).cloned());
            let next = match edit {
                Some(edit) => edit(previous),
                None if let Some(patch) = self.read_patch(env, id) => apply_patch(&patch, previous),
                None => previous,
            };
            updates.insert(id.clone(), next);
        }
        updates
    }

    /// Brings the snapshot up to date. It reads only the head, unless another tab or widget has written.
    async fn load(&self, env: &dyn Environment) -> Result<(), StorageError> {
        let IndexOptions { owner, area, database, .. } = &self.options;
        let is_current = |head: Option<&String>| head.is_some() && head == self.snapshot.borrow().head();
        let records = match *area {
            None => {
                let generation = owner.read_generation(env);
                (self.snapshot_generation.replace(generation.clone()) != generation).then(Records::new)
            }
            Some(Area::Local) => {
                sweep::purge(env, database, &self.name, false).await?;
                match is_current(database.store().load_part(&self.name, Batch::HEAD).await?.get(Batch::HEAD)) {
                    true => None,
                    false => Some(database.store().load(&self.name).await?),
                }
            }
            Some(area) if is_current(self.open_entries(env, area, RECORD_INFIX).get(Batch::HEAD).as_ref()) => None,
            Some(area) => Some(self.read_session_records(env, area)?),
        };
        if let Some(records) = records.filter(|records| !is_current(records.get(Batch::HEAD))) {
            self.snapshot.replace(IndexSnapshot::parse(records)?);
        }
        Ok(())
    }

    /// Returns false if another tab has written since the snapshot was loaded.
    async fn save(&self, env: &dyn Environment, batch: &Batch) -> Result<bool, StorageError> {
        let IndexOptions { owner, area, database, .. } = &self.options;
        match *area {
            None => Ok(true),
            Some(Area::Local) => {
                // A custom store works without `localStorage`.
                let registration =
                    ObservedGeneration::new(env, owner.clone()).register(env, database.identify_records(&self.name));
                if database.kind == StoreKind::Default {
                    registration?;
                }
                database.store().save(&self.name, batch).await
            }
            Some(area) => self.write_session_records(env, area, batch).map(|()| true),
        }
    }

    fn read_session_records(&self, env: &dyn Environment, area: Area) -> Result<Records, StorageError> {
        // Version 2 had all records in one entry.
        let mut records = match self.open_entries(env, area, "").get("") {
            Some(text) => serde_json::from_str(&text).map_err(|_| StorageError::Damaged)?,
            None => Records::new(),
        };
        let entries = self.open_entries(env, area, RECORD_INFIX);
        for key in entries.list_suffixes() {
            records.extend(entries.get(&key).map(|value| (key, value)));
        }
        Ok(records)
    }

    fn write_session_records(&self, env: &dyn Environment, area: Area, batch: &Batch) -> Result<(), StorageError> {
        let entries = self.open_entries(env, area, RECORD_INFIX);
        for (key, value) in &batch.changes {
            match value {
                Some(value) => entries.set(key, value)?,
                None => entries.remove(key),
            }
        }
        self.open_entries(env, area, "").remove("");
        Ok(())
    }

    fn read_patch(&self, env: &dyn Environment, id: &str) -> Option<Json> {
        self.open_journal(env)?.get(id)?.parse().ok()
    }

    /// Any other area is written synchronously, and needs no journal.
    fn open_journal<'a>(&self, env: &'a dyn Environment) -> Option<Entries<'a>> {
        (self.options.area == Some(Area::Local)).then(|| self.open_entries(env, Area::Local, JOURNAL_INFIX))
    }

    fn open_entries<'a>(&self, env: &'a dyn Environment, area: Area, infix: &str) -> Entries<'a> {
        Entries::new(env, area, &self.options.owner, &[&self.name, infix])
    }

    fn to_conversation_key<'a>(&'a self, channel: &'a str) -> ConversationKey<'a> {
        let IndexOptions { endpoint, user, scope, .. } = &self.options;
        ConversationKey { endpoint, channel, user, scope, is_on_server: false }
    }

    fn list_active_entries<'a>(&'a self, env: &'a dyn Environment) -> impl Iterator<Item = Entries<'a>> {
        let IndexOptions { channel, owner, area, .. } = &self.options;
        let name = self.to_conversation_key(channel).digest();
        let areas = (*area == Some(Area::Local)).then_some(Area::Session).into_iter().chain(*area);
        areas.map(move |area| Entries::new(env, area, owner, &[&name]))
    }
}
