//! Feeds a [`StorageMachine`] the page's events, and performs its effects.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use gloo::{events::EventListener, timers::callback::Timeout};
use wasm_bindgen_futures::spawn_local;
use yew::{Callback, platform::pinned::oneshot};

use super::{
    IndexedDb,
    environment::{Browser, Channel},
    wait_for_paint, with_timeout, yield_to_event_loop,
};
use crate::{
    browser::clock::read_monotonic_ms,
    model::{Conversation, StorageError},
    storage::{
        Area, BarrierId, ConversationKey, Database, Effect, Input, MachineOptions, Notice, OpenMode, Owner, Request,
        Response, StorageKey, StorageMachine, StoreClient, StoreKind, Timer, sweep,
    },
};

/// A sweep reads an entry of every stored conversation, which would slow down each switch between them.
const MIN_SWEEP_INTERVAL_MS: f64 = 60_000.0;

thread_local! {
    /// When a chat's start last caused a sweep, and of which store.
    static LAST_SWEEP: Cell<Option<(f64, StoreKind)>> = const { Cell::new(None) };
    /// The closed chats that are still writing files, by the name of their records. A receiver resolves at the end.
    static CLOSING: RefCell<Vec<(String, oneshot::Receiver<()>)>> = const { RefCell::new(Vec::new()) };
}

pub struct PersistenceOptions<'a> {
    pub conversation: ConversationKey<'a>,
    pub area: Area,
    pub owner: Owner,
    pub database: Database,
    pub open_mode: OpenMode,
}

/// Stores one chat's conversation, until it is dropped. It never emits a notice from within one of its methods.
pub struct Persistence {
    inner: Rc<Inner>,
    _page_events: [EventListener; 4],
}

/// Outlives its `Persistence` for as long as the machine has work.
struct Inner {
    name: String,
    machine: RefCell<StorageMachine>,
    client: StoreClient,
    database: Database,
    on_notice: RefCell<Option<Callback<Notice>>>,
    channel: Option<Channel>,
    timers: RefCell<Vec<(Timer, Timeout)>>,
    barriers: RefCell<Vec<(BarrierId, oneshot::Sender<bool>)>>,
    /// Dropping it resolves the entry in `CLOSING`.
    closing_sender: Cell<Option<oneshot::Sender<()>>>,
    /// The entry in `CLOSING` that the first request waits for.
    predecessor: Cell<Option<oneshot::Receiver<()>>>,
    /// The newest messages have been rendered, and the load of the rest must not delay their paint.
    has_unpainted_messages: Cell<bool>,
}

impl Persistence {
    /// Begins to load. Fails if Web Storage is blocked or full.
    pub fn new(options: PersistenceOptions<'_>, on_notice: Callback<Notice>) -> Result<Self, StorageError> {
        let PersistenceOptions { conversation, area, owner, database, open_mode } = options;
        let window = web_sys::window().ok_or(StorageError::Unavailable)?;
        let key = StorageKey::resolve(&Browser, conversation, area, &owner)?;
        let (name, client) = (key.name.clone(), StoreClient::new(database.clone(), &key));
        let (machine, effects) =
            StorageMachine::new(&Browser, MachineOptions { key, store_kind: database.kind, owner, open_mode });
        let inner = Rc::new_cyclic(|this: &Weak<Inner>| {
            let this = this.clone();
            Inner {
                channel: Channel::open(machine.lock_key(), move |message| deliver(&this, Input::Broadcast(message))),
                predecessor: CLOSING.with_borrow_mut(|closing| remove_entry(closing, &name)).into(),
                name,
                machine: machine.into(),
                client,
                database,
                on_notice: Some(on_notice).into(),
                timers: RefCell::default(),
                barriers: RefCell::default(),
                closing_sender: Cell::default(),
                has_unpainted_messages: Cell::default(),
            }
        });
        let listen = |event: &'static str, create_input: fn() -> Input| {
            let inner = inner.clone();
            EventListener::new(&window, event, move |_| inner.handle(create_input()))
        };
        let page_events = [
            listen("pagehide", || Input::PageHide),
            listen("pageshow", || Input::PageShow),
            listen("visibilitychange", || Input::VisibilityChange),
            listen("storage", || Input::WebStorageChange),
        ];
        inner.perform_all(effects);
        Ok(Self { inner, _page_events: page_events })
    }

    /// Saves `conversation` soon, unless a later one comes first. It costs next to nothing to call.
    pub fn save(&self, conversation: Conversation) {
        self.inner.handle(Input::Save(conversation.into()));
    }

    /// Saves without the usual delay.
    pub fn save_now(&self) {
        self.inner.handle(Input::Flush);
    }

    /// Saves now, and waits until a reload would find it, or the store has failed or is slow. False means that
    /// another tab has the conversation, so what was to follow must not happen.
    pub fn wait_until_saved(&self) -> impl Future<Output = bool> + use<> {
        let inner = self.inner.clone();
        let id = inner.machine.borrow_mut().create_barrier();
        async move {
            let (sender, receiver) = oneshot::channel();
            inner.barriers.borrow_mut().push((id, sender));
            inner.handle(Input::AwaitBarrier(id));
            receiver.await.unwrap_or(false)
        }
    }

    /// Stops writing for good. With `deletes_local`, it also deletes records that outlast the session.
    pub fn discard(&self, deletes_local: bool) {
        self.inner.handle(Input::Discard { deletes_local });
    }

    /// Makes this chat the one that may write.
    pub fn take_over(&self) {
        self.inner.handle(Input::TakeOver);
    }

    pub fn is_in_memory(&self) -> bool {
        self.inner.machine.borrow().is_in_memory()
    }

    pub fn is_writer(&self) -> bool {
        self.inner.machine.borrow().is_writer()
    }
}

impl Drop for Persistence {
    fn drop(&mut self) {
        let inner = &self.inner;
        inner.on_notice.take();
        inner.handle(Input::Close);
        if inner.machine.borrow().has_unstashable_changes() {
            let (sender, receiver) = oneshot::channel();
            inner.closing_sender.set(Some(sender));
            CLOSING.with_borrow_mut(|closing| {
                remove_entry(closing, &inner.name);
                closing.push((inner.name.clone(), receiver));
            });
        }
    }
}

impl Inner {
    fn handle(self: &Rc<Self>, input: Input) {
        let effects = self.machine.borrow_mut().handle(&Browser, input);
        self.perform_all(effects);
    }

    fn perform_all(self: &Rc<Self>, mut effects: Vec<Effect>) {
        // The chat may respond to a notice with another input, whose effects must come after these.
        let notices: Vec<_> = effects.extract_if(.., |effect| matches!(effect, Effect::Notify(_))).collect();
        effects.into_iter().chain(notices).for_each(|effect| self.perform(effect));
    }

    fn perform(self: &Rc<Self>, effect: Effect) {
        let this = self.clone();
        match effect {
            Effect::Notify(notice) => {
                self.has_unpainted_messages.set(matches!(notice, Notice::PartialRestore(_)));
                let on_notice = self.on_notice.borrow().clone();
                if let Some(on_notice) = on_notice {
                    on_notice.emit(notice);
                }
            }
            Effect::Request(request) => spawn_local(async move {
                let response = this.send_request(request).await;
                this.handle(Input::Response(response));
            }),
            Effect::Yield => spawn_local(async move {
                yield_to_event_loop().await;
                this.handle(Input::Response(Ok(Response::Done)));
            }),
            Effect::ScheduleJob => spawn_local(async move { this.handle(Input::RunJob) }),
            Effect::Broadcast(message) => self.channel.iter().for_each(|channel| channel.post(&message)),
            Effect::SetTimer(timer, delay_ms) => {
                let (this, mut timers) = (Rc::downgrade(self), self.timers.borrow_mut());
                remove_entry(&mut timers, &timer);
                timers.push((timer, Timeout::new(delay_ms, move || deliver(&this, Input::Timer(timer)))));
            }
            Effect::CancelTimer(timer) => drop(remove_entry(&mut self.timers.borrow_mut(), &timer)),
            Effect::Sweep { open_name: Some(_) } if !claim_sweep(self.database.kind) => {}
            Effect::Sweep { open_name } => {
                let database = self.database.clone();
                let list_names = async || IndexedDb::default().list_names().await;
                spawn_local(async move { sweep::sweep(&Browser, &database, open_name.as_deref(), list_names).await });
            }
            Effect::ReleaseBarrier { id, may_proceed } => {
                if let Some(sender) = remove_entry(&mut self.barriers.borrow_mut(), &id) {
                    _ = sender.send(may_proceed);
                }
            }
        }
    }

    async fn send_request(&self, request: Request) -> Result<Response, StorageError> {
        if let Some(predecessor) = self.predecessor.take() {
            _ = predecessor.await;
        }
        if self.has_unpainted_messages.take() {
            wait_for_paint().await;
        }
        let has_timeout = request.has_timeout();
        let response = self.client.perform(&Browser, request);
        if has_timeout { with_timeout(response).await } else { response.await }
    }
}

/// Records a sweep of the store `kind` and returns true, unless there was one within `MIN_SWEEP_INTERVAL_MS`.
fn claim_sweep(kind: StoreKind) -> bool {
    let now_ms = read_monotonic_ms();
    let is_due = LAST_SWEEP
        .get()
        .is_none_or(|(last_ms, last_kind)| last_kind != kind || now_ms - last_ms >= MIN_SWEEP_INTERVAL_MS);
    if is_due {
        LAST_SWEEP.set(Some((now_ms, kind)));
    }
    is_due
}

/// These lists have a few entries, for which a `HashMap` would add kilobytes of code.
fn remove_entry<K: PartialEq, V>(entries: &mut Vec<(K, V)>, key: &K) -> Option<V> {
    let index = entries.iter().position(|(other, _)| other == key)?;
    Some(entries.swap_remove(index).1)
}

fn deliver(inner: &Weak<Inner>, input: Input) {
    if let Some(inner) = inner.upgrade() {
        inner.handle(input);
    }
}
