//! Decides when one chat loads and saves, from what the chat, the page and other tabs do.

mod io;
mod jobs;
mod loading;
mod save_schedule;
mod saving;

use std::mem;

pub use io::{BarrierId, Context, Effect, Input, MachineOptions, Notice, OpenMode, Timer};
use jobs::{Job, JobQueue, RunningJob};
use save_schedule::SaveSchedule;

use super::{
    Area, Environment,
    client::Response,
    lease::HOUR_MS,
    lock::{Lock, LockEvent},
    merge::is_idle,
    repository::Repository,
};
use crate::model::{Conversation, StorageError};

/// Composes a [`Lock`], a [`Repository`] and a [`JobQueue`] for one chat's conversation.
pub struct StorageMachine {
    repository: Repository,
    lock: Lock,
    jobs: JobQueue,
    save_schedule: SaveSchedule,
    mode: Mode,
    /// Counts the times that the chat's conversation was revoked or replaced.
    epoch: u32,
    /// The chat's conversation from a load timeout until it is merged with the stored one.
    unmerged: Option<Conversation>,
    barrier_count: u32,
    waiting_barriers: Vec<BarrierId>,
    /// Why the last save or load failed.
    error: Option<StorageError>,
    is_closed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The chat's conversation may be outdated until a load ends.
    Opening,
    /// The records are loaded, and `unmerged` waits for the lock or for the end of its reply.
    Merging,
    Writer,
    Reader,
    /// The records are unreadable or were cleared, so nothing is written.
    Disabled,
}

impl StorageMachine {
    /// Requests the lock and begins to load.
    pub fn new(env: &dyn Environment, options: MachineOptions) -> (Self, Vec<Effect>) {
        let MachineOptions { key, store_kind, owner, open_mode } = options;
        let mut cx = Context { env, effects: Vec::new() };
        let mut machine = Self {
            lock: Lock::new(env, &key.lock_name, key.describe_session().filter(|_| key.is_on_server)),
            repository: Repository::new(env, key, store_kind, owner),
            jobs: JobQueue::default(),
            save_schedule: SaveSchedule::default(),
            mode: Mode::Opening,
            epoch: 0,
            unmerged: None,
            barrier_count: 0,
            waiting_barriers: Vec::new(),
            error: None,
            is_closed: false,
        };
        machine.start(&mut cx, open_mode);
        (machine, cx.effects)
    }

    pub fn handle(&mut self, env: &dyn Environment, input: Input) -> Vec<Effect> {
        let mut context = Context { env, effects: Vec::new() };
        let cx = &mut context;
        // `Save` comes with every delta, so it reads no Web Storage.
        if !matches!(input, Input::Save(_)) && self.lock.detect_loss(cx) {
            self.reopen();
        }
        match input {
            Input::Save(conversation) => self.save(cx, *conversation),
            Input::Flush | Input::Timer(Timer::Save) => self.jobs.push(Job::Flush(None)),
            Input::AwaitBarrier(id) => self.await_barrier(cx, id),
            Input::TakeOver if self.mode == Mode::Reader => self.lock.take_over(cx),
            Input::TakeOver => {}
            Input::Discard { deletes_local } => self.discard(cx, deletes_local),
            Input::Close => {
                self.is_closed = true;
                self.suspend(cx);
            }
            Input::PageHide => self.suspend(cx),
            Input::PageShow => self.resume(cx),
            Input::VisibilityChange => self.handle_visibility_change(cx),
            Input::WebStorageChange => self.handle_web_storage_change(cx),
            Input::Broadcast(message) => {
                let event = self.lock.handle_message(cx, &message);
                self.handle_lock_event(event);
            }
            Input::Timer(Timer::LockPoll) => {
                let event = self.lock.poll(cx);
                self.handle_lock_event(event);
            }
            Input::Timer(Timer::Load) => self.handle_load_timeout(cx),
            Input::Timer(Timer::LeaseRenewal) => self.sweep(cx),
            Input::Timer(Timer::Barrier(id)) => self.release_barrier(cx, id),
            Input::RunJob => self.run_job(cx),
            Input::Response(response) => self.handle_response(cx, response),
        }
        self.jobs.schedule(cx);
        context.effects
    }

    /// Creates the argument of `Input::AwaitBarrier`, which is about the conversation that the chat has now.
    pub fn create_barrier(&mut self) -> BarrierId {
        self.barrier_count += 1;
        BarrierId { sequence_number: self.barrier_count, epoch: self.epoch }
    }

    /// Machines with the same key receive each other's `Effect::Broadcast`.
    pub fn lock_key(&self) -> &str {
        self.lock.key()
    }

    pub fn is_writer(&self) -> bool {
        self.mode == Mode::Writer
    }

    /// Whether changes are not being saved, so that saving an empty conversation would not delete the stored one.
    pub fn is_in_memory(&self) -> bool {
        self.mode == Mode::Disabled || self.unmerged.is_some()
    }

    /// Whether a new machine for this conversation should wait for this one's writes, which no stash holds.
    pub fn has_unstashable_changes(&self) -> bool {
        self.is_writer() && self.repository.exceeds_stash()
    }

    fn start(&mut self, cx: &mut Context<'_>, open_mode: OpenMode) {
        self.repository.resume(cx.env);
        if open_mode == OpenMode::Overwrite {
            self.lock.force_acquire(cx);
            // A new session has no records.
            if !self.repository.key().is_new {
                self.repository.clear(cx.env);
            }
        } else {
            self.lock.request(cx);
        }
        if open_mode != OpenMode::Load && self.lock.is_held() {
            self.mode = Mode::Writer;
        }
        // Records that are about to be overwritten are not loaded, since they may be unreadable.
        let skips_load = self.repository.key().is_new || open_mode == OpenMode::Overwrite;
        self.jobs.push(if skips_load { Job::Announce } else { Job::Open });
        self.jobs.schedule(cx);
        self.sweep(cx);
    }

    fn run_job(&mut self, cx: &mut Context<'_>) {
        match self.jobs.take_scheduled() {
            Some(Job::Open) => self.start_open(cx),
            Some(Job::Announce) => self.announce(cx, false),
            Some(Job::Merge) => self.merge_unmerged(cx),
            Some(Job::Flush(barrier)) => self.start_flush(cx, barrier),
            Some(Job::HandOver) => self.start_hand_over(cx),
            Some(Job::JoinSession(description)) => self.join_session(cx, &description),
            None => {}
        }
    }

    fn handle_response(&mut self, cx: &mut Context<'_>, response: Result<Response, StorageError>) {
        match self.jobs.take_running() {
            Some(RunningJob::Open(open)) => self.advance_open(cx, open, response),
            Some(RunningJob::Flush(flush, barrier)) => self.advance_flush(cx, flush, barrier, Some(response)),
            Some(RunningJob::HandOver(flush)) => self.advance_hand_over(cx, flush, Some(response)),
            None => {}
        }
    }

    fn handle_lock_event(&mut self, event: Option<LockEvent>) {
        match event {
            Some(LockEvent::Acquired) => self.reopen(),
            Some(LockEvent::Requested) => self.jobs.push(Job::HandOver),
            Some(LockEvent::HolderSession(description)) => self.jobs.push(Job::JoinSession(description)),
            None => {}
        }
    }

    /// A hidden page may be discarded without another event, and a reader has missed what was written meanwhile.
    fn handle_visibility_change(&mut self, cx: &mut Context<'_>) {
        if self.is_writer() && self.repository.commit(cx.env) {
            self.repository.write_stash(cx.env);
            self.jobs.push(Job::Flush(None));
        } else if self.mode == Mode::Reader {
            self.jobs.push(Job::Open);
        }
    }

    fn handle_web_storage_change(&mut self, cx: &mut Context<'_>) {
        self.repository.reclaim_lease(cx.env);
        if self.repository.is_revoked(cx.env) {
            self.jobs.push(Job::Open);
        }
    }

    fn suspend(&mut self, cx: &mut Context<'_>) {
        let is_writer = matches!(self.mode, Mode::Writer | Mode::Reader).then_some(self.is_writer());
        self.repository.suspend(cx.env, is_writer);
        self.lock.release(cx);
        self.jobs.push(Job::Flush(None));
    }

    /// The page may be back from the back-forward cache.
    fn resume(&mut self, cx: &mut Context<'_>) {
        if self.mode == Mode::Disabled || self.lock.is_held() {
            return;
        }
        self.repository.resume(cx.env);
        self.lock.request(cx);
        if self.is_writer() && !self.lock.is_held() { self.reopen() } else { self.jobs.push(Job::Open) }
    }

    /// Saving again would write back what the host cleared, so it restarts only if no user message was stored.
    fn handle_cleared(&mut self, cx: &mut Context<'_>) {
        self.discard(cx, false);
        if self.is_writer() && self.repository.has_saved_user_message() {
            self.mode = Mode::Disabled;
            self.lock.release(cx);
            self.notify(cx, Notice::Saving(Err(StorageError::Cleared)));
        } else {
            self.notify(cx, Notice::Invalidated);
        }
    }

    /// Shares the lock holder's session, so that this tab has its approval requests, which a server may not replay.
    fn join_session(&mut self, cx: &mut Context<'_>, description: &str) {
        // This tab's own session may hold the only copy of an approval request.
        let is_replaceable = self.mode == Mode::Reader && is_idle(self.repository.conversation());
        if is_replaceable && !self.is_closed && self.repository.key().join_session(cx.env, description) {
            self.discard(cx, false);
            self.notify(cx, Notice::Invalidated);
        }
    }

    fn discard(&mut self, cx: &mut Context<'_>, deletes_local: bool) {
        if !self.repository.is_discarded() {
            self.repository.discard(cx.env, deletes_local);
            self.sweep(cx);
        }
    }

    /// A sweep also renews the leases of this tab's sessions.
    fn sweep(&self, cx: &mut Context<'_>) {
        let key = self.repository.key();
        cx.emit(Effect::Sweep { open_name: (!self.repository.is_discarded()).then(|| key.name.clone()) });
        if key.area != Area::Local {
            cx.emit(Effect::SetTimer(Timer::LeaseRenewal, HOUR_MS));
        }
    }

    /// Reports `result` if saving has just begun to fail, or has just recovered.
    fn report(&mut self, cx: &mut Context<'_>, result: Result<(), StorageError>) {
        if mem::replace(&mut self.error, result.err()).is_some() != result.is_err() {
            self.notify(cx, Notice::Saving(result));
        }
    }

    /// Makes the chat show what is stored.
    fn restore_chat(&mut self, cx: &mut Context<'_>, mode: Mode) {
        self.invalidate(mode);
        let conversation = self.repository.conversation().clone().into();
        self.notify(cx, Notice::Restored { conversation, is_read_only: mode == Mode::Reader });
    }

    /// Cancels what waits at a barrier.
    fn invalidate(&mut self, mode: Mode) {
        self.mode = mode;
        self.epoch += 1;
    }

    fn notify(&self, cx: &mut Context<'_>, notice: Notice) {
        if !self.is_closed {
            cx.emit(Effect::Notify(notice));
        }
    }
}
