//! Owns a chat's drivers: the active one, and those whose replies continue in the background.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use super::{
    ChatOptions,
    driver::{Driver, DriverEvent},
    list::ListDriver,
};
use crate::{
    browser::{random::random_id, store::Persist},
    engine::{ChatEvent, ChatState},
    lazy::if_loaded,
    model::{ChatError, IString, Shared},
};

/// Receives the active conversation's state after each change of it or of the list.
pub type Listener = Callback<Shared<ChatState>>;

pub struct Controller {
    this: Weak<Self>,
    options: RefCell<Rc<ChatOptions>>,
    active: RefCell<Rc<Driver>>,
    background: RefCell<Vec<Rc<Driver>>>,
    switch_count: Cell<u64>,
    listeners: RefCell<Vec<Weak<Listener>>>,
    /// `None` until the chat has started, and without `ChatOptions::conversations`.
    list: RefCell<Option<Rc<ListDriver>>>,
    /// The key of the conversation that the host's `history` belongs to.
    history_key: RefCell<IString>,
}

/// How a conversation that has no driver is opened.
pub enum Origin {
    /// Its key was generated just now.
    New,
    /// Storage or the source may have it. `listed_id` is set if the source is known to.
    Existing { listed_id: Option<IString> },
}

impl Controller {
    pub fn new(options: ChatOptions) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            active: create_driver(this, options.clone()).into(),
            options: RefCell::new(options.into()),
            background: RefCell::default(),
            switch_count: Cell::default(),
            listeners: RefCell::default(),
            list: RefCell::default(),
            history_key: RefCell::default(),
        })
    }

    pub fn options(&self) -> Rc<ChatOptions> {
        self.options.borrow().clone()
    }

    pub fn active(&self) -> Rc<Driver> {
        self.active.borrow().clone()
    }

    pub fn list(&self) -> Option<Rc<ListDriver>> {
        self.list.borrow().clone()
    }

    pub fn list_drivers(&self) -> Vec<Rc<Driver>> {
        [self.active()].into_iter().chain(self.background.borrow().iter().cloned()).collect()
    }

    pub fn find_driver(&self, key: &str) -> Option<Rc<Driver>> {
        self.list_drivers().into_iter().find(|driver| driver.key() == key)
    }

    pub fn is_active(&self, driver: &Driver) -> bool {
        std::ptr::eq(&**self.active.borrow(), driver)
    }

    /// Starts the chat if it has not started, and applies the host's latest options.
    pub fn run_with(&self, options: ChatOptions) {
        if self.active().is_started() && *self.options() == options {
            return;
        }
        let options = Rc::new(options);
        let previous = self.options.replace(options.clone());
        if !options.has_conversation_list() {
            return self.active().run_with(ChatOptions::clone(&options));
        }
        let (this, options, previous) = (self, &*options, &*previous);
        if_loaded!(conversations, |this: &Controller, options: &ChatOptions, previous: &ChatOptions| {
            if this.active().is_started() { this.update_list(options, previous) } else { this.start_with_list(options) }
        });
    }

    fn update_list(&self, options: &ChatOptions, previous: &ChatOptions) {
        for driver in self.list_drivers() {
            driver.run_with(self.build_driver_options(driver.key()));
        }
        if previous.resolve_persist() != options.resolve_persist() {
            let list = self.replace_list();
            list.activate(self.active().key());
            self.list_drivers().iter().for_each(|driver| list.observe(driver));
            list.start();
        } else if let Some(list) = self.list() {
            list.update_source();
        }
    }

    fn start_with_list(&self, options: &ChatOptions) {
        let list = self.replace_list();
        let channel = options.channel.clone().filter(|channel| !channel.is_empty());
        self.history_key.replace(channel.clone().unwrap_or_else(|| random_id().into()));
        let (driver, stored_key) = (self.active(), list.find_stored_active_key());
        if stored_key.is_some() || channel.is_some() {
            self.prepare_driver(&driver, Origin::Existing { listed_id: None });
        }
        let key = stored_key.unwrap_or_else(|| self.history_key.borrow().clone());
        list.activate(key.clone());
        driver.run_with(self.build_driver_options(key));
    }

    fn replace_list(&self) -> Rc<ListDriver> {
        let list = ListDriver::new(self.this.clone(), &self.options());
        self.list.replace(Some(list.clone()));
        list
    }

    /// Makes the conversation `key` the active one.
    pub fn switch_to(&self, key: IString, origin: Origin) {
        if self.active().key() == key {
            return;
        }
        let next = self.find_driver(&key).unwrap_or_else(|| self.build_driver(key.clone(), origin));
        let previous = self.active.replace(next.clone());
        self.background.borrow_mut().retain(|driver| !Rc::ptr_eq(driver, &next));
        self.background.borrow_mut().push(previous.clone());
        self.switch_count.update(|count| count + 1);
        let conversation_id = next.state.borrow().conversation_id.clone();
        next.set_revision_offset(self.switch_count.get() << 32);
        self.list().iter().for_each(|list| list.activate(key.clone()));
        next.start();
        self.notify_listeners();
        // A driver that has just started reports its id itself.
        if !conversation_id.is_empty() {
            self.emit_event(ChatEvent::Conversation { id: conversation_id });
        }
        self.evict_when_idle(&previous);
    }

    /// Switches to an empty conversation. One that the user left with a draft is reused.
    pub fn switch_to_new(&self) {
        let blank = self.background.borrow().iter().find(|driver| self.is_blank(driver)).map(|driver| driver.key());
        self.switch_to(blank.unwrap_or_else(|| random_id().into()), Origin::New);
    }

    /// Whether the conversation has no user message, and no entry in the list.
    pub fn is_blank(&self, driver: &Driver) -> bool {
        driver.is_empty() && self.list().is_none_or(|list| !list.has_entry(driver))
    }

    pub fn open_in_background(&self, key: IString) {
        if self.find_driver(&key).is_none() {
            let driver = self.build_driver(key, Origin::Existing { listed_id: None });
            self.background.borrow_mut().push(driver.clone());
            driver.start();
            self.evict_when_idle(&driver);
        }
    }

    /// Drops the driver `key`, unless it is the active one.
    pub fn close(&self, key: &IString) {
        let closed: Vec<_> = self.background.borrow_mut().extract_if(.., |driver| driver.key() == *key).collect();
        if let Some(list) = self.list().filter(|_| !closed.is_empty()) {
            list.record_close(key);
        }
    }

    fn build_driver(&self, key: IString, origin: Origin) -> Rc<Driver> {
        let driver = create_driver(&self.this, self.build_driver_options(key));
        self.prepare_driver(&driver, origin);
        driver
    }

    fn prepare_driver(&self, driver: &Driver, origin: Origin) {
        if let Origin::Existing { listed_id } = origin
            && self.options().resolve_source().is_some_and(|source| source.load.is_some())
        {
            driver.source_sync.enable(listed_id);
        }
    }

    fn build_driver_options(&self, key: IString) -> ChatOptions {
        let options = self.options();
        let history =
            if key == *self.history_key.borrow() { options.history.clone() } else { options.filter_preamble() };
        ChatOptions { channel: Some(key), history, ..ChatOptions::clone(&options) }
    }

    fn evict_when_idle(&self, driver: &Driver) {
        let (this, weak_driver, idle) = (self.this.clone(), driver.this.clone(), driver.wait_until_idle());
        spawn_local(async move {
            idle.await;
            let Some(saved) = weak_driver.upgrade().map(|driver| driver.saved()) else { return };
            saved.await;
            if let Some((controller, driver)) = this.upgrade().zip(weak_driver.upgrade()) {
                controller.evict(&driver);
            }
        });
    }

    /// Drops an idle background driver, unless it holds the only copy of something.
    fn evict(&self, driver: &Driver) {
        if self.is_active(driver) {
            return;
        }
        if !driver.is_idle() {
            return self.evict_when_idle(driver);
        }
        let (options, state) = (self.options(), driver.state.borrow().clone());
        let is_stored =
            options.resolve_persist() != Persist::None && !matches!(state.notice, Some(ChatError::Storage(_)));
        let has_unsent_input = driver.has_draft() || !state.queue.is_empty();
        let is_on_server = options.config.has_server_history()
            || self.list().is_some_and(|list| list.can_load_from_source(&state.conversation_id));
        let is_blank = self.is_blank(driver);
        let can_close = match is_blank || driver.source_sync.is_blocked() {
            true => !has_unsent_input,
            false => is_stored || (is_on_server && !has_unsent_input && state.error.is_none()),
        };
        if can_close {
            // The host's channel keeps its record, which says whether it has been reset.
            if is_blank && is_stored && driver.key() != *self.history_key.borrow() {
                driver.discard_storage();
            }
            self.close(&driver.key());
        }
    }

    fn handle_driver_event(&self, driver: &Driver, event: DriverEvent) {
        let list = self.list().filter(|_| self.list_drivers().iter().any(|owned| std::ptr::eq(&**owned, driver)));
        let is_consumed = list.is_some_and(|list| {
            let (this, event) = (self, &event);
            let result = if_loaded!(conversations, |this: &Controller,
                                                    list: Rc<ListDriver>,
                                                    driver: &Driver,
                                                    event: &DriverEvent|
             -> bool { this.report_to_list(&list, driver, event) });
            result.unwrap_or(false)
        });
        match event {
            DriverEvent::StateChanged if self.is_active(driver) => self.notify_listeners(),
            DriverEvent::Chat(event) if !is_consumed && self.is_active(driver) => self.emit_event(event),
            DriverEvent::Chat(ChatEvent::Conversation { .. }) => {}
            DriverEvent::Chat(event) if !is_consumed && !driver.is_forgotten() => {
                let conversation_id = driver.state.borrow().conversation_id.clone();
                self.emit_event(ChatEvent::Background { conversation_id, event: event.into() });
            }
            _ => {}
        }
    }

    /// Returns `true` if the host must not receive `event`.
    fn report_to_list(&self, list: &ListDriver, driver: &Driver, event: &DriverEvent) -> bool {
        match event {
            DriverEvent::StateChanged => list.observe(driver),
            DriverEvent::RenderDeferred => list.observe_if_unlisted(driver),
            DriverEvent::StorageRead => list.start(),
            DriverEvent::Chat(ChatEvent::Reset) if driver.is_forgotten() => {
                self.handle_forget(driver);
                return true;
            }
            DriverEvent::Chat(event) => list.record_event(driver, event),
        }
        false
    }

    /// Each driver is notified of `forget` separately. The active one's notification clears them all.
    fn handle_forget(&self, driver: &Driver) {
        if !self.is_active(driver) {
            return;
        }
        // The source is not listed again: the host may not have signed the user out yet.
        self.replace_list().start_without_source();
        self.switch_to(random_id().into(), Origin::New);
        self.background.take().iter().for_each(|forgotten| forgotten.discard_storage());
        self.emit_event(ChatEvent::Reset);
    }

    pub fn emit_event(&self, event: ChatEvent) {
        if let Some(on_event) = &self.options().on_event {
            on_event.emit(event);
        }
    }

    pub fn notify_listeners(&self) {
        let listeners: Vec<_> = self.listeners.borrow().iter().filter_map(Weak::upgrade).collect();
        let state = self.active().state.borrow().clone();
        for listener in listeners {
            listener.emit(state.clone());
        }
    }

    pub fn subscribe(&self, listener: Listener) -> Rc<Listener> {
        let (listener, mut listeners) = (Rc::new(listener), self.listeners.borrow_mut());
        listeners.retain(|other| other.strong_count() > 0);
        listeners.push(Rc::downgrade(&listener));
        listener
    }
}

fn create_driver(controller: &Weak<Controller>, options: ChatOptions) -> Rc<Driver> {
    let controller = controller.clone();
    let observe = move |driver: &Driver, event| {
        if let Some(controller) = controller.upgrade() {
            controller.handle_driver_event(driver, event);
        }
    };
    Driver::new(options, Box::new(observe))
}
