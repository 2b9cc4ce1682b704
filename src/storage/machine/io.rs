//! The inputs and effects of a [`StorageMachine`](super::StorageMachine).

use crate::{
    model::{Conversation, LatestMessages, StorageError},
    storage::{Environment, Owner, Request, StorageKey, StoreKind, client::Response},
};

pub struct MachineOptions {
    pub key: StorageKey,
    pub store_kind: StoreKind,
    pub owner: Owner,
    pub open_mode: OpenMode,
}

/// What a new machine does with the stored conversation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OpenMode {
    /// Loads it for a chat that waits for it.
    Load,
    /// The chat is running already, so it gets `Notice::Restored` only if storage holds something else.
    Continue,
    /// Acquires the lock and deletes it, even if it is unreadable.
    Overwrite,
}

/// A point that a message, a decision or a tool waits at until a reload would find what came before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BarrierId {
    pub(super) sequence_number: u32,
    /// The machine's `epoch` when the barrier was created.
    pub(super) epoch: u32,
}

#[derive(Debug)]
pub enum Input {
    /// Saves the conversation soon, unless a later one comes first.
    Save(Box<Conversation>),
    /// Saves without the usual delay.
    Flush,
    /// Saves now, and emits `Effect::ReleaseBarrier` when that is done, has failed or is slow.
    AwaitBarrier(BarrierId),
    /// Makes this chat the one that may write.
    TakeOver,
    /// Stops writing for good. With `deletes_local`, it also deletes records that outlast the session.
    Discard {
        deletes_local: bool,
    },
    /// The chat is gone. The machine still writes what is unsaved.
    Close,
    PageHide,
    PageShow,
    VisibilityChange,
    /// Another document has changed Web Storage.
    WebStorageChange,
    /// The `Effect::Broadcast` of another machine.
    Broadcast(String),
    Timer(Timer),
    /// Follows `Effect::ScheduleJob`.
    RunJob,
    /// Follows `Effect::Request`, or as `Response::Done`, `Effect::Yield`.
    Response(Result<Response, StorageError>),
}

#[derive(Debug)]
pub enum Effect {
    /// Only `Input::RunJob`, `Input::Response` and `Input::Timer` cause one, so a chat is never re-entered.
    Notify(Notice),
    /// At most one is outstanding.
    Request(Request),
    /// Lets the page handle events before the machine continues.
    Yield,
    /// Send `Input::RunJob` in a microtask.
    ScheduleJob,
    /// Send the message to the other machines with the same `lock_key`.
    Broadcast(String),
    /// Starts or restarts the timer, with a delay in milliseconds.
    SetTimer(Timer, u32),
    CancelTimer(Timer),
    /// Run `sweep::sweep` in the background.
    Sweep {
        open_name: Option<String>,
    },
    /// Unless `may_proceed`, another tab has the conversation, so what was to follow must not happen.
    ReleaseBarrier {
        id: BarrierId,
        may_proceed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Timer {
    Save,
    Load,
    LockPoll,
    LeaseRenewal,
    Barrier(BarrierId),
}

/// What the machine reports to its chat.
#[derive(Debug)]
pub enum Notice {
    /// The newest messages of a long conversation that is still being read.
    PartialRestore(LatestMessages),
    /// The chat is to show this instead of what it has. It comes again when another tab takes over, or closes.
    Restored { conversation: Box<Conversation>, is_read_only: bool },
    /// Nothing has been read, so the chat starts without it.
    Unreadable(StorageError),
    /// Saving has begun to fail, or works again.
    Saving(Result<(), StorageError>),
    /// This storage location is no longer valid, so the chat needs a new machine.
    Invalidated,
}

/// The environment and the effects of one `StorageMachine::handle`.
pub struct Context<'a> {
    pub env: &'a dyn Environment,
    pub(super) effects: Vec<Effect>,
}

impl Context<'_> {
    pub fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }
}
