//! One page load: a chat, and the adapter that performs its machine's effects.

use std::{collections::VecDeque, fmt};

use super::fakes::{Tab, resolve};
use crate::{
    model::{Conversation, StorageError, Timestamp},
    storage::{
        Area, BarrierId, ConversationKey, Effect, Input, MachineOptions, Notice, ObservedGeneration, OpenMode, Owner,
        Request, Response, StorageKey, StorageMachine, StoreClient, StoreKind, Timer, sweep,
    },
};

pub const CONVERSATION: ConversationKey<'static> =
    ConversationKey { endpoint: "/chat", channel: "c1", user: "ann", scope: "", is_on_server: false };

pub fn create_owner() -> Owner {
    Owner::new(CONVERSATION.user, CONVERSATION.scope)
}

/// How far the outstanding request has come.
pub enum Exchange {
    Sent(Request),
    Performed(Result<Response, StorageError>),
}

impl fmt::Display for Exchange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sent(Request::Save(batch)) => {
                write!(formatter, "Save {:?}", batch.changes.iter().map(|(key, _)| key).collect::<Vec<_>>())
            }
            Self::Sent(request) => write!(formatter, "{request:?}"),
            Self::Performed(Ok(Response::Loaded(records))) => write!(formatter, "-> {} records", records.len()),
            Self::Performed(response) => write!(formatter, "-> {response:?}"),
        }
    }
}

/// What a page does that concerns the world.
pub enum Output {
    Broadcast(String),
    Notice(Notice),
    /// The message with this token is posted to the server.
    Post(String),
}

pub struct Page {
    machine: StorageMachine,
    pub client: StoreClient,
    pub generation: ObservedGeneration,
    pub conversation: Conversation,
    /// `None` until the conversation is restored.
    pub is_read_only: Option<bool>,
    /// The chat was told that it started without the stored conversation, or that saving has ended.
    pub is_detached: bool,
    /// The chat runs already, and what is stored may yet replace its conversation.
    pub is_loading: bool,
    pub exchange: Option<Exchange>,
    /// Events from the other tab.
    pub inbox: VecDeque<Input>,
    pub outputs: VecDeque<Output>,
    timers: Vec<(Timestamp, Timer)>,
    sweeps: Vec<Option<String>>,
    barriers: Vec<(BarrierId, String)>,
}

impl Page {
    pub fn open(tab: &Tab, area: Area, open_mode: OpenMode) -> Self {
        let key = StorageKey::resolve(tab, CONVERSATION, area, &create_owner()).expect("sessionStorage has room");
        let client = StoreClient::new(tab.origin.open_database(), &key);
        let options = MachineOptions { key, store_kind: StoreKind::Default, owner: create_owner(), open_mode };
        let (machine, effects) = StorageMachine::new(tab, options);
        let mut page = Self {
            machine,
            client,
            generation: ObservedGeneration::new(tab, create_owner()),
            conversation: Conversation::default(),
            is_read_only: (open_mode != OpenMode::Load).then_some(false),
            is_detached: false,
            is_loading: open_mode == OpenMode::Continue,
            exchange: None,
            inbox: VecDeque::new(),
            outputs: VecDeque::new(),
            timers: Vec::new(),
            sweeps: Vec::new(),
            barriers: Vec::new(),
        };
        page.perform_all(tab, effects);
        page
    }

    pub fn handle(&mut self, tab: &Tab, input: Input) {
        let effects = self.machine.handle(tab, input);
        self.perform_all(tab, effects);
    }

    pub fn save(&mut self, tab: &Tab) {
        self.handle(tab, Input::Save(self.conversation.clone().into()));
    }

    /// Posts the message `token` once the machine allows it.
    pub fn post(&mut self, tab: &Tab, token: String) {
        let id = self.machine.create_barrier();
        self.barriers.push((id, token));
        self.handle(tab, Input::AwaitBarrier(id));
    }

    pub fn is_writing(&self) -> bool {
        matches!(self.exchange, Some(Exchange::Sent(Request::Save(_) | Request::Remove)))
    }

    /// Performs the outstanding request, or delivers its response.
    pub fn advance_exchange(&mut self, tab: &Tab) {
        match self.exchange.take() {
            Some(Exchange::Sent(request)) => {
                self.is_loading &= !matches!(request, Request::Save(_));
                self.exchange = Some(Exchange::Performed(resolve(self.client.perform(tab, request))));
            }
            Some(Exchange::Performed(response)) => self.handle(tab, Input::Response(response)),
            None => {}
        }
    }

    /// Fires the earliest timer that is due.
    pub fn fire_timer(&mut self, tab: &Tab) {
        self.timers.sort_by_key(|(due_ms, _)| *due_ms);
        if self.timers.first().is_some_and(|(due_ms, _)| *due_ms <= tab.origin.now_ms.get()) {
            let (_, timer) = self.timers.remove(0);
            self.handle(tab, Input::Timer(timer));
        }
    }

    pub fn run_sweep(&mut self, tab: &Tab) {
        if let Some(open_name) = self.sweeps.pop() {
            let list_names = async || Ok(tab.origin.conversations.borrow().keys().cloned().collect());
            resolve(sweep::sweep(tab, &tab.origin.open_database(), open_name.as_deref(), list_names));
        }
    }

    fn perform_all(&mut self, tab: &Tab, effects: Vec<Effect>) {
        let mut is_job_scheduled = false;
        for effect in effects {
            match effect {
                Effect::Notify(notice) => self.outputs.push_back(Output::Notice(notice)),
                Effect::Broadcast(message) => self.outputs.push_back(Output::Broadcast(message)),
                Effect::Request(request) => self.start_exchange(Exchange::Sent(request)),
                Effect::Yield => self.start_exchange(Exchange::Performed(Ok(Response::Done))),
                Effect::ScheduleJob => is_job_scheduled = true,
                Effect::SetTimer(timer, delay_ms) => {
                    self.timers.retain(|(_, other)| *other != timer);
                    self.timers.push((tab.origin.now_ms.get() + u64::from(delay_ms), timer));
                }
                Effect::CancelTimer(timer) => self.timers.retain(|(_, other)| *other != timer),
                Effect::Sweep { open_name } => self.sweeps.push(open_name),
                Effect::ReleaseBarrier { id, may_proceed } => {
                    let index = self.barriers.iter().position(|(other, _)| *other == id);
                    let (_, token) = self.barriers.remove(index.expect("a barrier is released once"));
                    self.outputs.extend(may_proceed.then_some(Output::Post(token)));
                }
            }
        }
        if is_job_scheduled {
            self.handle(tab, Input::RunJob);
        }
    }

    fn start_exchange(&mut self, exchange: Exchange) {
        assert!(self.exchange.replace(exchange).is_none(), "two requests are outstanding");
    }
}
