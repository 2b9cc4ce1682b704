//! Serializes access to an [`IndexRepository`], and notifies other tabs of its changes.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{FutureExt, channel::oneshot, future::OptionFuture};
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use super::{
    environment::{Browser, Channel},
    with_timeout, yield_to_event_loop,
};
use crate::{
    model::{Conversation, IString, LatestMessages, StorageError},
    storage::{ConversationSummary, IndexEdit, IndexOptions, IndexRepository, SnapshotReader, sweep},
};

/// Reads and flushes run one at a time. The edits that are made during one share the next flush.
#[derive(Clone)]
pub struct ConversationIndex(Rc<Inner>);

struct Inner {
    repository: IndexRepository,
    /// Resolves when the access that was queued last has ended.
    last_access: Cell<Option<oneshot::Receiver<()>>>,
    /// Receive the result of the flush that has not started yet.
    flush_waiters: RefCell<Vec<oneshot::Sender<Result<(), StorageError>>>>,
    channel: Option<Channel>,
}

impl Inner {
    /// Waits for every earlier access. `futures::lock::Mutex` is not FIFO, so a read could starve.
    async fn lock(&self) -> oneshot::Sender<()> {
        let (guard, end) = oneshot::channel();
        OptionFuture::from(self.last_access.replace(Some(end))).await;
        guard
    }

    /// Schedules a flush, unless one is waiting to start. Dropping the future does not cancel it.
    fn request_flush(self: &Rc<Self>) -> impl Future<Output = Result<(), StorageError>> + use<> {
        let (sender, receiver) = oneshot::channel();
        if self.flush_waiters.borrow().is_empty() {
            spawn_local(self.clone().flush());
        }
        self.flush_waiters.borrow_mut().push(sender);
        receiver.map(|result| result.unwrap_or(Err(StorageError::Unavailable)))
    }

    async fn flush(self: Rc<Self>) {
        let _guard = self.lock().await;
        let waiters = self.flush_waiters.take();
        let result = with_timeout(self.repository.flush(&Browser)).await;
        if result == Ok(true) {
            self.channel.iter().for_each(|channel| channel.post(""));
        }
        waiters.into_iter().for_each(|waiter| _ = waiter.send(result.map(drop)));
    }
}

impl ConversationIndex {
    /// `on_change` is emitted after another tab or widget has changed the index.
    pub fn new(options: IndexOptions, on_change: Callback<()>) -> Self {
        let repository = IndexRepository::new(options);
        let channel = Channel::open(&["index:", repository.name()].concat(), move |_| on_change.emit(()));
        Self(Rc::new(Inner { repository, last_access: Cell::default(), flush_waiters: RefCell::default(), channel }))
    }

    /// Returns every summary, in no particular order.
    pub fn list(&self) -> impl Future<Output = Result<Vec<ConversationSummary>, StorageError>> + use<> {
        let inner = self.0.clone();
        async move {
            let _guard = inner.lock().await;
            let summaries = with_timeout(inner.repository.list(&Browser)).await;
            if inner.repository.has_queued_edits() {
                drop(inner.request_flush());
            }
            summaries
        }
    }

    /// Applies `edit` to the summary `id`. The edit survives a reload from when this returns, and the future resolves
    /// when the store has it.
    pub fn edit(&self, id: IString, edit: IndexEdit) -> impl Future<Output = Result<(), StorageError>> + use<> {
        self.0.repository.queue_edit(&Browser, id, edit);
        self.0.request_flush()
    }

    /// Makes the conversation `id` unreadable before it returns. The future removes its summary and its records.
    pub fn delete(&self, id: IString) -> impl Future<Output = Result<(), StorageError>> + use<> {
        self.0.repository.mark_deleted(&Browser, &id);
        let (removal, database) = (self.edit(id, Rc::new(|_| None)), self.0.repository.database().clone());
        async move {
            removal.await?;
            with_timeout(sweep::remove_deleted(&Browser, &database, None)).await
        }
    }

    /// Reads the conversation `id` without taking its lock. An unknown one is empty.
    pub fn read(&self, id: IString) -> impl Future<Output = Result<Conversation, StorageError>> + use<> {
        let inner = self.0.clone();
        async move {
            let mut reader =
                SnapshotReader::new(with_timeout(inner.repository.load_conversation(&Browser, &id)).await?)?;
            loop {
                match reader.advance()? {
                    Some(snapshot) => return Ok(snapshot.conversation().clone()),
                    None => yield_to_event_loop().await,
                }
            }
        }
    }

    /// Like [`read`](Self::read), for a screenful of the newest messages. `None` if it is short or unreadable.
    pub async fn read_latest(&self, id: &str) -> Option<LatestMessages> {
        self.0.repository.read_latest_messages(&Browser, id).await
    }

    /// The conversation that this tab had open last, or else any tab.
    pub fn active_id(&self) -> Option<IString> {
        self.0.repository.read_active_id(&Browser).map(IString::from)
    }

    pub fn set_active_id(&self, id: &str) {
        self.0.repository.write_active_id(&Browser, id);
    }
}
