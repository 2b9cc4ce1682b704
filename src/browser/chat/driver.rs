//! Runs one conversation: feeds the engine one input at a time, performs its effects, and publishes its state about
//! sixteen times a second.
//!
//! Timers, listeners and jobs hold the driver weakly, so dropping it ends them all.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::VecDeque,
    rc::{Rc, Weak},
};

use futures::{FutureExt, channel::oneshot};
use gloo::{events::EventListener, timers::callback::Timeout};

use super::{ChatOptions, jobs::Job, saving::StorageState, socket_job::SocketJob, source_sync::SourceSync};
use crate::{
    browser::{
        body::PACE_MS,
        clock::{read_monotonic_ms, read_time},
        random::random_id,
    },
    engine::{Activity, ChatEvent, ChatState, Command, Effect, Engine, Incoming, Input, JobId, SocketEvent},
    model::{IString, Role, Shared, Timestamp},
    protocol::{Intent, Outbound},
};

/// The minimum interval between two published states of a stream.
const MIN_PUBLISH_INTERVAL_MS: u64 = PACE_MS as u64 - 8;
/// What arrives within that interval is published this long after the previous state. That is a little over the pace at
/// which `Fetch` reads, so that in a steady stream the next read comes first and this timer never fires.
const MAX_PUBLISH_DELAY_MS: u64 = PACE_MS as u64 + 12;
/// An input that takes this long to handle is large, and will be slow to render too.
const SLOW_INPUT_MS: u64 = 5;

pub enum DriverEvent {
    StateChanged,
    /// The state has changed, and `StateChanged` follows in a later task.
    RenderDeferred,
    /// Storage has responded, or has failed to.
    StorageRead,
    Chat(ChatEvent),
}

pub type Observer = Box<dyn Fn(&Driver, DriverEvent)>;

pub struct Driver {
    pub this: Weak<Self>,
    options: RefCell<Rc<ChatOptions>>,
    observer: Observer,
    pub engine: OnceCell<RefCell<Engine>>,
    pub storage: OnceCell<StorageState>,
    pub source_sync: SourceSync,
    pub jobs: RefCell<Vec<(JobId, Job)>>,
    pub socket: RefCell<Option<SocketJob>>,
    /// The state that was published last.
    pub state: RefCell<Shared<ChatState>>,
    pub draft: RefCell<IString>,
    /// Added to `epoch` and `draft_revision`, so that both change when the chat switches to this driver.
    revision_offset: Cell<u64>,
    is_forgotten: Cell<bool>,
    /// The host's callbacks may call back into the chat. Their inputs wait here.
    inbox: RefCell<VecDeque<Input>>,
    is_busy: Cell<bool>,
    /// If the host responds to one event with a command, the events of that command follow the remaining ones.
    pending_events: RefCell<VecDeque<ChatEvent>>,
    /// Dropped once the driver is idle.
    idle_waiters: RefCell<Vec<oneshot::Sender<()>>>,
    wake_timer: RefCell<Option<(Timestamp, Timeout)>>,
    publish_timer: RefCell<Option<Timeout>>,
    /// Set while rendering waits for a task of its own, so that it and a slow input do not block the page together.
    render_timer: RefCell<Option<Timeout>>,
    stream_published_at: Cell<Timestamp>,
    page_events: OnceCell<[EventListener; 2]>,
}

impl Driver {
    pub fn new(options: ChatOptions, observer: Observer) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            options: RefCell::new(options.into()),
            observer,
            engine: OnceCell::new(),
            storage: OnceCell::new(),
            source_sync: SourceSync::default(),
            jobs: RefCell::default(),
            socket: RefCell::default(),
            state: RefCell::default(),
            draft: RefCell::default(),
            revision_offset: Cell::default(),
            is_forgotten: Cell::default(),
            inbox: RefCell::default(),
            is_busy: Cell::default(),
            pending_events: RefCell::default(),
            idle_waiters: RefCell::default(),
            wake_timer: RefCell::default(),
            publish_timer: RefCell::default(),
            render_timer: RefCell::default(),
            stream_published_at: Cell::default(),
            page_events: OnceCell::new(),
        })
    }

    pub fn options(&self) -> Rc<ChatOptions> {
        self.options.borrow().clone()
    }

    /// The channel under which the conversation is stored.
    pub fn key(&self) -> IString {
        self.options.borrow().channel.clone().unwrap_or_default()
    }

    pub fn is_started(&self) -> bool {
        self.engine.get().is_some()
    }

    pub fn is_forgotten(&self) -> bool {
        self.is_forgotten.get()
    }

    /// Whether dropping the driver would interrupt nothing.
    pub fn is_idle(&self) -> bool {
        let is_inactive = matches!(self.state.borrow().activity, Activity::Idle | Activity::ReadOnly);
        (is_inactive || self.source_sync.is_blocked()) && self.jobs.borrow().is_empty()
    }

    /// Whether the conversation has been loaded and has no user message.
    pub fn is_empty(&self) -> bool {
        let state = self.state.borrow();
        state.activity == Activity::Idle
            && state.queue.is_empty()
            && state.messages.iter().all(|message| message.role != Role::User)
            && self.source_sync.error().is_none()
    }

    pub fn has_draft(&self) -> bool {
        !self.draft.borrow().is_empty() || self.engine.get().is_some_and(|it| !it.borrow().draft_files().is_empty())
    }

    /// Also resolves when the driver is dropped.
    pub fn wait_until_idle(&self) -> impl Future<Output = ()> + use<> {
        let (sender, receiver) = oneshot::channel();
        self.idle_waiters.borrow_mut().extend((!self.is_idle()).then_some(sender));
        receiver.map(drop)
    }

    /// Starts the driver if it has not started, and applies `options`.
    pub fn run_with(&self, options: ChatOptions) {
        let options = Rc::new(options);
        let previous = self.options.replace(options.clone());
        if !self.is_started() {
            return self.start();
        }
        self.handle(Input::Config(options.config.clone().into()));
        self.handle(Input::Host(options.host()));
        if previous.resolve_persist() != options.resolve_persist() {
            self.move_storage();
        }
    }

    pub fn start(&self) {
        let Some(window) = web_sys::window().filter(|_| !self.is_started()) else { return };
        let options = self.options();
        let channel = Some(self.key()).filter(|key| !key.is_empty()).unwrap_or_else(|| random_id().into());
        let stem = random_id().split_off(16).into();
        self.engine.get_or_init(|| Engine::new(options.config.clone(), channel, options.host(), stem).into());

        let listen = |event, is_online| {
            let this = self.this.clone();
            EventListener::new(&window, event, move |_| deliver(&this, Input::Online(is_online)))
        };
        self.page_events.get_or_init(|| [listen("online", true), listen("offline", false)]);
        self.handle(Input::Online(window.navigator().on_line()));
        self.restore(&options);
    }

    pub fn handle(&self, input: Input) {
        match input {
            Input::Restored { conversation, is_read_only } => {
                self.run_engine(self.intercept_restore(conversation, is_read_only));
                (self.observer)(self, DriverEvent::StorageRead);
            }
            Input::Command(Command::Retry) if self.has_source_error() => {
                self.load_from_source();
                self.publish_state();
            }
            _ => {
                match input {
                    Input::Command(Command::Forget) => self.is_forgotten.set(true),
                    Input::Command(Command::Send(_) | Command::Reset) => self.source_sync.dismiss_error(),
                    _ => {}
                }
                self.run_engine(input);
            }
        }
    }

    fn run_engine(&self, input: Input) {
        self.inbox.borrow_mut().push_back(input);
        let Some(engine) = self.engine.get().filter(|_| !self.is_busy.replace(true)) else { return };
        let time = read_time();
        let (now, mut is_urgent) = (time.monotonic_ms, false);
        while let Some(input) = pop(&self.inbox) {
            is_urgent |= !matches!(
                input,
                Input::Incoming(_, Incoming::Bytes(_) | Incoming::Events(_)) | Input::Socket(_, SocketEvent::Frames(_))
            );
            let effects = engine.borrow_mut().handle(input, time);
            for effect in effects {
                self.perform(effect);
            }
        }
        self.is_busy.set(false);
        self.draft.replace(engine.borrow().draft());
        self.set_wake_timer(engine.borrow().deadline(), now);
        if read_monotonic_ms() as Timestamp >= now + SLOW_INPUT_MS {
            self.render_timer.replace(Some(self.set_timeout(0, Self::render)));
        }
        // A host that receives a finished message may read the state, which must have it by then.
        let is_frequent = |event: &ChatEvent| matches!(event, ChatEvent::ToolCall(_) | ChatEvent::Data { .. });
        if is_urgent || !self.pending_events.borrow().iter().all(is_frequent) {
            self.publish_state();
        } else {
            self.throttle_publish(now);
        }
        while let Some(event) = pop(&self.pending_events) {
            self.notify(event);
        }
    }

    fn perform(&self, effect: Effect) {
        match effect {
            Effect::Save(conversation) => self.save(conversation),
            Effect::Send(job, request) => self.send_verified(job, request),
            Effect::RunTool(job, call) => self.run_tool(job, call),
            Effect::OpenSocket(job, url) => self.open_socket(job, &url),
            Effect::WriteSocket(job, frame) => self.write_socket(job, frame),
            Effect::Cancel(job) => {
                self.source_sync.cancel_request(job);
                self.cancel(job);
            }
            Effect::Notify(event) => self.pending_events.borrow_mut().push_back(event),
        }
    }

    pub fn notify(&self, event: ChatEvent) {
        if matches!(event, ChatEvent::Reset) {
            self.source_sync.mark_verified();
            self.save_reset();
        }
        (self.observer)(self, DriverEvent::Chat(event));
    }

    pub fn request(&self, intent: Intent<'_>) -> Option<Outbound> {
        self.engine.get()?.borrow_mut().request(intent)
    }

    pub fn set_revision_offset(&self, offset: u64) {
        self.revision_offset.set(offset);
        self.state.replace(self.compute_state().into());
    }

    /// Whether the error that the chat shows is the source's.
    fn has_source_error(&self) -> bool {
        self.source_sync.error().is_some_and(|error| self.state.borrow().error == Some(error))
    }

    /// A stream moves the deadline with every chunk, so a timer that is early is left to fire and be set again.
    fn set_wake_timer(&self, deadline: Option<Timestamp>, now: Timestamp) {
        let mut timer = self.wake_timer.borrow_mut();
        let Some(deadline) = deadline else { return *timer = None };
        if timer.as_ref().is_none_or(|(due, _)| *due > deadline) {
            let wake = self.set_timeout(deadline.saturating_sub(now), |driver| {
                driver.wake_timer.take();
                driver.handle(Input::Timer);
            });
            *timer = Some((deadline, wake));
        }
    }

    fn throttle_publish(&self, now: Timestamp) {
        let elapsed_ms = now.abs_diff(self.stream_published_at.get());
        if elapsed_ms >= MIN_PUBLISH_INTERVAL_MS {
            self.publish_stream();
        } else {
            self.publish_timer
                .borrow_mut()
                .get_or_insert_with(|| self.set_timeout(MAX_PUBLISH_DELAY_MS - elapsed_ms, Self::publish_stream));
        }
    }

    fn publish_stream(&self) {
        self.stream_published_at.set(read_monotonic_ms() as Timestamp);
        self.publish_state();
    }

    pub fn publish_state(&self) {
        self.publish_timer.take();
        let state = self.compute_state();
        if state != **self.state.borrow() {
            self.state.replace(state.into());
            if self.render_timer.borrow().is_none() {
                self.render();
            } else {
                (self.observer)(self, DriverEvent::RenderDeferred);
            }
        }
        if self.is_idle() {
            self.idle_waiters.take();
        }
    }

    fn compute_state(&self) -> ChatState {
        let mut state = self.engine.get().map(|engine| engine.borrow().state()).unwrap_or_default();
        state.epoch += self.revision_offset.get();
        state.draft_revision += self.revision_offset.get();
        if let (None, Some(error)) = (&state.error, self.source_sync.error()) {
            (state.error, state.can_retry) = (Some(error), true);
        }
        state
    }

    fn render(&self) {
        self.render_timer.take();
        (self.observer)(self, DriverEvent::StateChanged);
    }

    fn set_timeout(&self, delay_ms: u64, callback: fn(&Self)) -> Timeout {
        let this = self.this.clone();
        // A longer delay would overflow `setTimeout`, which then fires at once.
        let delay = delay_ms.min(i32::MAX as u64) as u32;
        Timeout::new(delay, move || {
            if let Some(driver) = this.upgrade() {
                callback(&driver);
            }
        })
    }
}

/// Takes the first item and ends the borrow, which a `while let` would hold through its body.
fn pop<T>(queue: &RefCell<VecDeque<T>>) -> Option<T> {
    queue.borrow_mut().pop_front()
}

/// Passes `input` to the driver, unless that has been dropped.
pub fn deliver(driver: &Weak<Driver>, input: Input) {
    if let Some(driver) = driver.upgrade() {
        driver.handle(input);
    }
}
