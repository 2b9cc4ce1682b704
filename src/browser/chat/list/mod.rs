//! Performs the effects of the conversation list's state machine, and feeds it what the drivers report.

mod operations;
mod preload;
mod search;

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use futures::{FutureExt, channel::oneshot};
use gloo::events::EventListener;
use preload::Preload;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use super::{ChatOptions, controller::Controller, driver::Driver};
use crate::{
    browser::{
        ConversationSource, Task,
        appearance::is_hidden,
        clock::read_time,
        store::{ConversationIndex, Persist, wait_for_paint},
    },
    conversation_list::{ConversationListState, ListEffect, ListMachine, Observation},
    engine::{Activity, ChatEvent},
    model::{IString, Message, MessageStatus, Paged, Role, Shared, Timestamp},
};

pub struct ListDriver {
    this: Weak<Self>,
    controller: Weak<Controller>,
    index: ConversationIndex,
    machine: RefCell<ListMachine>,
    state: RefCell<Shared<ConversationListState>>,
    is_started: Cell<bool>,
    page_task: Cell<Option<Task>>,
    search_task: Cell<Option<Task>>,
    preload: RefCell<Option<Preload>>,
    /// Dropped once no read is pending.
    read_waiters: RefCell<Vec<oneshot::Sender<()>>>,
    _visibility_listener: Option<EventListener>,
}

impl ListDriver {
    /// Reads nothing until it is started.
    pub fn new(controller: Weak<Controller>, options: &ChatOptions) -> Rc<Self> {
        let list = Rc::new_cyclic(|this: &Weak<Self>| {
            let weak = this.clone();
            let refresh = Callback::from(move |()| {
                if let Some(list) = weak.upgrade() {
                    list.preload.take();
                    list.refresh();
                }
            });
            let on_visibility_change = refresh.clone();
            Self {
                this: this.clone(),
                controller,
                index: options.open_index(refresh),
                machine: RefCell::default(),
                state: RefCell::default(),
                is_started: Cell::default(),
                page_task: Cell::default(),
                search_task: Cell::default(),
                preload: RefCell::default(),
                read_waiters: RefCell::default(),
                _visibility_listener: web_sys::window().map(|window| {
                    EventListener::new(&window, "visibilitychange", move |_| on_visibility_change.emit(()))
                }),
            }
        });
        list.machine.borrow_mut().set_source(options.resolve_source().map(|source| source.capabilities()));
        list
    }

    pub fn state(&self) -> Shared<ConversationListState> {
        self.state.borrow().clone()
    }

    pub fn read<T>(&self, read: impl FnOnce(&ListMachine) -> T) -> T {
        read(&self.machine.borrow())
    }

    /// Applies `change` to the machine, with the current time, performs the effects and publishes the state.
    pub fn update(&self, change: impl FnOnce(&mut ListMachine, Timestamp)) {
        change(&mut self.machine.borrow_mut(), read_time().unix_ms);
        self.flush();
    }

    /// Reads the list once the active conversation has been painted.
    pub fn start(&self) {
        if !self.is_started.replace(true) {
            self.refresh_after_paint(Self::import_channel);
        }
    }

    /// Calls `refresh` after the next paint, and then `on_refresh`.
    pub fn refresh_after_paint(&self, on_refresh: fn(&Self)) {
        let this = self.this.clone();
        spawn_local(async move {
            wait_for_paint().await;
            if let Some(list) = this.upgrade() {
                list.refresh();
                on_refresh(&list);
            }
        });
    }

    pub fn start_without_source(&self) {
        self.is_started.set(true);
        self.update(|machine, _| machine.refresh_index());
    }

    pub fn refresh(&self) {
        // A hidden tab lists the source when it is shown again.
        let is_deferred = is_hidden() && !self.read(ListMachine::is_reading);
        if self.is_started.get() {
            self.update(|machine, _| if is_deferred { machine.refresh_index() } else { machine.refresh() });
        }
    }

    pub fn wait_until_read(&self) -> impl Future<Output = ()> + use<> {
        let (sender, receiver) = oneshot::channel();
        self.read_waiters.borrow_mut().extend(self.read(ListMachine::is_reading).then_some(sender));
        receiver.map(drop)
    }

    pub fn update_source(&self) {
        let capabilities = self.find_source().map(|source| source.capabilities());
        self.machine.borrow_mut().set_source(capabilities);
        self.flush();
    }

    pub fn find_stored_active_key(&self) -> Option<IString> {
        self.index.active_id()
    }

    pub fn activate(&self, key: IString) {
        self.index.set_active_id(&key);
        self.update(|machine, _| machine.activate(key));
    }

    pub fn has_entry(&self, driver: &Driver) -> bool {
        let id = driver.state.borrow().conversation_id.clone();
        self.read(|machine| machine.is_known(&id))
    }

    pub fn can_load_from_source(&self, id: &str) -> bool {
        self.find_source().is_some_and(|source| source.load.is_some()) && self.read(|it| it.is_listed_by_source(id))
    }

    /// Runs on each state of a stream, so it does nothing unless the observation has changed.
    pub fn observe(&self, driver: &Driver) {
        let (key, state) = (driver.key(), driver.state.borrow().clone());
        let is_writable = !matches!(state.activity, Activity::Loading | Activity::ReadOnly) && !driver.is_forgotten();
        let observation = is_writable.then(|| Observation {
            id: state.conversation_id.clone(),
            status: (&*state).into(),
            has_failed: state.error.is_some()
                && (state.messages.last())
                    .is_some_and(|last| matches!(last.status, MessageStatus::Failed | MessageStatus::Interrupted)),
            first_user_message: find_first_user_message(&state.messages),
            server_title: state.title.clone(),
        });
        if self.read(|machine| machine.is_new_observation(&key, observation.as_ref())) {
            self.update(|machine, now| machine.observe(&key, observation, now));
        }
    }

    /// Lists a new conversation before it is saved, even if rendering is deferred.
    pub fn observe_if_unlisted(&self, driver: &Driver) {
        if !self.read(|machine| machine.has_summary(&driver.key())) {
            self.observe(driver);
        }
    }

    pub fn record_event(&self, driver: &Driver, event: &ChatEvent) {
        let key = driver.key();
        match event {
            ChatEvent::Message(message) => {
                self.observe(driver);
                self.update(|machine, now| machine.record_message(&key, message.role != Role::User, now));
            }
            ChatEvent::Reset => {
                self.observe(driver);
                self.update(|machine, now| machine.record_reset(&key, now));
            }
            _ => {}
        }
    }

    pub fn record_close(&self, key: &IString) {
        self.update(|machine, now| machine.observe(key, None, now));
    }

    /// Lists the conversation of the host's `channel` if it was stored while the list was off, and is not open.
    fn import_channel(&self) {
        let Some(controller) = self.controller.upgrade() else { return };
        let options = controller.options();
        let is_unlisted = |key: &IString| controller.find_driver(key).is_none() && !self.read(|it| it.has_summary(key));
        let Some(key) = options.channel.clone().filter(|key| !key.is_empty() && is_unlisted(key)) else { return };
        if options.resolve_persist() == Persist::None {
            return;
        }
        let (this, index, read) = (self.this.clone(), self.index.clone(), self.wait_until_read());
        spawn_local(async move {
            read.await;
            if this.upgrade().is_some_and(|list| !list.read(|machine| machine.has_summary(&key)))
                && let Ok(conversation) = index.read(key.clone()).await
            {
                let observation = Observation {
                    id: conversation.thread.unwrap_or_else(|| key.clone()),
                    first_user_message: find_first_user_message(&conversation.messages),
                    server_title: conversation.title,
                    ..Observation::default()
                };
                report(&this, |machine, now| machine.summarize(&key, &observation, now));
            }
        });
    }

    fn find_source(&self) -> Option<ConversationSource> {
        self.controller.upgrade()?.options().resolve_source()
    }

    fn flush(&self) {
        let Some(controller) = self.controller.upgrade() else { return };
        let effects = self.machine.borrow_mut().take_effects();
        for effect in effects {
            self.perform(effect, &controller);
        }
        if !self.read(ListMachine::is_reading) {
            self.read_waiters.take();
        }
        let state = self.read(ListMachine::state);
        if state != *self.state() {
            self.state.replace(state.into());
            controller.notify_listeners();
        }
    }

    fn perform(&self, effect: ListEffect, controller: &Controller) {
        let this = self.this.clone();
        match effect {
            ListEffect::ReadIndex { revision } => spawn_local(
                self.index.list().map(move |result| report(&this, |it, _| it.finish_index_read(revision, result))),
            ),
            ListEffect::WriteSummary { key, edit } => {
                let write = self.index.edit(key.clone(), edit);
                spawn_local(write.map(move |result| report(&this, |it, _| it.finish_index_write(key, result))));
            }
            ListEffect::ListSource { cursor } => {
                let Some(source) = self.find_source() else { return };
                let request = async move {
                    let result = source.list.call(cursor.as_deref().map(str::to_owned)).await;
                    report(&this, |machine, _| machine.receive_page(result));
                };
                self.page_task.set(Some(Task::spawn(request.boxed_local())));
            }
            ListEffect::Search { text, candidates } => self.search_task.set(self.spawn_search(text, candidates)),
            ListEffect::Perform(operation) => self.start_operation(operation, controller),
            ListEffect::Resume { key } => controller.open_in_background(key),
            ListEffect::Close { key } => self.close_deleted(key, controller),
            ListEffect::ReloadActive => controller.active().load_from_source(),
        }
    }
}

fn find_first_user_message(messages: &Paged<Shared<Message>>) -> Option<Shared<Message>> {
    messages.iter().find(|message| message.role == Role::User).cloned()
}

/// Applies `change` to the machine of `list`, unless that has been dropped.
fn report(list: &Weak<ListDriver>, change: impl FnOnce(&mut ListMachine, Timestamp)) {
    if let Some(list) = list.upgrade() {
        list.update(change);
    }
}
