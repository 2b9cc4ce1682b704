//! Lets one tab at a time write a conversation. Web Locks would do, but plain HTTP does not have them.
//!
//! The holder's id is in `localStorage`, so a free lock is acquired at once. A waiting tab polls the holder, which also
//! frees the lock of a tab that crashed. Two tabs can both acquire it in the same instant; then the store rejects the
//! later one's batch.

use super::{Area::Local, Effect, Environment, Timer, machine::Context};

const POLL_INTERVAL_MS: u32 = 1000;
/// Long enough for a holder that is reloading to come back first.
const MAX_UNANSWERED_POLLS: u32 = 2;

// Tabs of release 0.1.0 send and receive the same messages.
const POLL_MESSAGE: &str = "ask";
const HELD_MESSAGE: &str = "here";
const TAKE_OVER_MESSAGE: &str = "wanted";
const HAND_OVER_MESSAGE: &str = "free";
/// Followed by the holder's `session_description`.
const SESSION_PREFIX: &str = "session ";

/// What other tabs did to the lock.
pub enum LockEvent {
    /// This tab has acquired it after waiting.
    Acquired,
    /// Another tab is taking over. Finish writing, then call [`Lock::hand_over`].
    Requested,
    /// The holder stores the conversation in the session of this description.
    HolderSession(String),
}

pub struct Lock {
    key: String,
    id: String,
    /// Sent to the tabs that wait, which may not share this tab's session.
    session_description: Option<String>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Released,
    Waiting { unanswered_polls: u32, is_taking_over: bool },
    Held,
}

impl Lock {
    pub fn new(env: &dyn Environment, name: &str, session_description: Option<String>) -> Self {
        Self { key: ["lock:", name].concat(), id: env.generate_id(), session_description, state: State::Released }
    }

    /// The key in `localStorage`, and the name of the `BroadcastChannel`.
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn is_held(&self) -> bool {
        self.state == State::Held
    }

    /// Acquires the lock if it is free, and waits for it otherwise.
    pub fn request(&mut self, cx: &mut Context<'_>) {
        if self.has_other_holder(cx.env) { self.wait(cx) } else { self.force_acquire(cx) }
    }

    pub fn force_acquire(&mut self, cx: &mut Context<'_>) {
        self.state = State::Held;
        cx.emit(Effect::CancelTimer(Timer::LockPoll));
        _ = cx.env.set(Local, &self.key, &self.id);
        cx.emit(Effect::Broadcast(HELD_MESSAGE.into()));
    }

    /// Requests the lock from its holder, and acquires it anyway if there is no response.
    pub fn take_over(&mut self, cx: &mut Context<'_>) {
        if let State::Waiting { is_taking_over, .. } = &mut self.state {
            *is_taking_over = true;
            cx.emit(Effect::Broadcast(TAKE_OVER_MESSAGE.into()));
        }
    }

    /// Passes the lock to the tab that requested it, and waits to have it back.
    pub fn hand_over(&mut self, cx: &mut Context<'_>) {
        self.wait(cx);
        cx.emit(Effect::Broadcast(HAND_OVER_MESSAGE.into()));
    }

    /// Neither holds nor waits any longer.
    pub fn release(&mut self, cx: &mut Context<'_>) {
        cx.emit(Effect::CancelTimer(Timer::LockPoll));
        if self.is_held() && !self.has_other_holder(cx.env) {
            cx.env.remove(Local, &self.key);
        }
        self.state = State::Released;
    }

    /// Re-reads `localStorage`, and returns true if another tab has taken the lock, as happens to a frozen tab.
    pub fn detect_loss(&mut self, cx: &mut Context<'_>) -> bool {
        let is_lost = self.is_held() && self.has_other_holder(cx.env);
        if is_lost {
            self.wait(cx);
        }
        is_lost
    }

    /// Handles `Timer::LockPoll`.
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Option<LockEvent> {
        let State::Waiting { unanswered_polls, .. } = &mut self.state else { return None };
        // A hidden tab would take the conversation from one whose user has only followed a link.
        if *unanswered_polls >= MAX_UNANSWERED_POLLS && !cx.env.is_page_hidden() {
            self.force_acquire(cx);
            return Some(LockEvent::Acquired);
        }
        *unanswered_polls += 1;
        cx.emit(Effect::Broadcast(POLL_MESSAGE.into()));
        cx.emit(Effect::SetTimer(Timer::LockPoll, POLL_INTERVAL_MS));
        None
    }

    pub fn handle_message(&mut self, cx: &mut Context<'_>, message: &str) -> Option<LockEvent> {
        match (message, &mut self.state) {
            (POLL_MESSAGE, State::Held) => {
                cx.emit(Effect::Broadcast(HELD_MESSAGE.into()));
                let description = self.session_description.as_ref()?;
                cx.emit(Effect::Broadcast([SESSION_PREFIX, description].concat()));
                None
            }
            (TAKE_OVER_MESSAGE, State::Held) => Some(LockEvent::Requested),
            (HELD_MESSAGE, State::Waiting { unanswered_polls, is_taking_over: false }) => {
                *unanswered_polls = 0;
                None
            }
            (HAND_OVER_MESSAGE, State::Waiting { is_taking_over: true, .. }) => {
                self.force_acquire(cx);
                Some(LockEvent::Acquired)
            }
            (_, State::Waiting { is_taking_over: false, .. }) => {
                message.strip_prefix(SESSION_PREFIX).map(|description| LockEvent::HolderSession(description.into()))
            }
            _ => None,
        }
    }

    fn has_other_holder(&self, env: &dyn Environment) -> bool {
        env.get(Local, &self.key).is_some_and(|holder| holder != self.id)
    }

    fn wait(&mut self, cx: &mut Context<'_>) {
        self.release(cx);
        self.state = State::Waiting { unanswered_polls: 0, is_taking_over: false };
        self.poll(cx);
    }
}
