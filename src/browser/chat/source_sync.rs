//! Loads a driver's conversation from the host's source.
//!
//! The stored messages show at once, but `Input::Restored` is held back until the source has responded. Until then the
//! engine queues what the user sends, so no request carries a stale history.
//!
//! If the load fails, the engine gets the stored copy, which may be stale. So may a conversation that another device
//! has changed. A request that carries such a copy is held back until a load succeeds, and fails if the load does.

use std::cell::RefCell;

use futures::FutureExt;

use super::driver::Driver;
use crate::{
    browser::Task,
    conversation_list::{merge_before_send, merge_history},
    engine::{Activity, ChatEvent, Command, History, Incoming, Input, JobId},
    lazy::if_loaded,
    model::{ChatError, Conversation, IString, LatestMessages, Message, Shared},
    protocol::Outbound,
};

#[derive(Default)]
pub struct SourceSync(RefCell<SyncState>);

#[derive(Default)]
struct SyncState {
    stage: Stage,
    /// The id under which the source lists the conversation, if it is known to.
    listed_id: Option<IString>,
    error: Option<ChatError>,
    task: Option<Task>,
    /// The source may have newer messages than the engine.
    is_unverified: bool,
    held_requests: Vec<(JobId, Outbound)>,
}

#[derive(Default)]
enum Stage {
    /// The engine has the conversation, or there is nothing to load.
    #[default]
    Released,
    AwaitingStorage,
    /// The stored conversation, which the engine has not received.
    AwaitingSource(Box<Conversation>),
}

impl SourceSync {
    /// Call it before the driver starts.
    pub fn enable(&self, listed_id: Option<IString>) {
        self.0.replace(SyncState { stage: Stage::AwaitingStorage, listed_id, ..SyncState::default() });
    }

    /// Why the latest load failed.
    pub fn error(&self) -> Option<ChatError> {
        self.0.borrow().error.clone()
    }

    /// Whether the chat cannot start until a retry succeeds.
    pub fn is_blocked(&self) -> bool {
        let state = self.0.borrow();
        state.error.is_some() && matches!(state.stage, Stage::AwaitingSource(_))
    }

    /// The conversation has been reset, so the source has nothing newer.
    pub fn mark_verified(&self) {
        self.0.borrow_mut().is_unverified = false;
    }

    pub fn cancel_request(&self, job: JobId) {
        self.0.borrow_mut().held_requests.retain(|(held_job, _)| *held_job != job);
    }

    /// The user has sent a message, whose request reports the error if it recurs.
    pub fn dismiss_error(&self) {
        if !self.is_blocked() {
            self.0.borrow_mut().error = None;
        }
    }
}

impl Driver {
    /// Returns what the engine gets in place of `Input::Restored`.
    pub(super) fn intercept_restore(&self, conversation: Option<Conversation>, is_read_only: bool) -> Input {
        let mut state = self.source_sync.0.borrow_mut();
        if matches!(state.stage, Stage::Released) {
            return Input::Restored { conversation, is_read_only };
        }
        if is_read_only {
            (state.stage, state.task, state.error) = (Stage::AwaitingStorage, None, None);
            return Input::Restored { conversation, is_read_only };
        }
        let mut stored = conversation.unwrap_or_default();
        if let Some(id) = state.listed_id.as_ref().filter(|id| **id != self.key()) {
            stored.thread = Some(id.clone());
        }
        let messages = stored.messages.clone();
        state.stage = Stage::AwaitingSource(stored.into());
        drop(state);
        self.load_from_source();
        Input::PartialRestore(LatestMessages { first_index: 0, messages })
    }

    /// Sends `request`, after a load if it could replace newer messages on the server.
    pub(super) fn send_verified(&self, job: JobId, request: Outbound) {
        let is_unverified = self.source_sync.0.borrow().is_unverified;
        if !(is_unverified && self.carries_history(&request)) {
            return self.send(job, request);
        }
        self.source_sync.0.borrow_mut().held_requests.push((job, request));
        self.load_from_source();
    }

    fn carries_history(&self, request: &Outbound) -> bool {
        let is_read = matches!(request, Outbound::Http(request) if request.method == "GET");
        let activity = self.engine.get().map(|engine| engine.borrow().state().activity);
        !is_read && activity == Some(Activity::Running) && !self.options().config.has_server_history()
    }

    /// Starts a load, in place of any pending one.
    pub fn load_from_source(&self) {
        // Only a chat with a list has a source.
        let driver = self;
        if_loaded!(conversations, |driver: &Driver| { driver.start_load() });
    }

    fn start_load(&self) {
        let load = self.options().resolve_source().and_then(|source| source.load);
        let mut state = self.source_sync.0.borrow_mut();
        let (id, previous) = match &state.stage {
            Stage::AwaitingSource(stored) => (stored.thread.clone().unwrap_or_else(|| self.key()), None),
            Stage::Released if load.is_some() || state.is_unverified => {
                let current = self.state.borrow();
                // The server cannot change while a request is held, although the engine has its message.
                (current.conversation_id.clone(), state.held_requests.is_empty().then(|| current.messages.clone()))
            }
            _ => return,
        };
        let this = self.this.clone();
        let work = async move {
            let result = match load {
                Some(load) => load.call(id.to_string()).await,
                None => Ok(None),
            };
            // The response is stale if the conversation has changed since the request.
            let is_current = |driver: &Driver| previous.is_none_or(|it| it == driver.state.borrow().messages);
            if let Some(driver) = this.upgrade().filter(|driver| is_current(driver)) {
                driver.finish_load(result.and_then(|history| driver.parse_history(&history.unwrap_or_default())));
            }
        };
        (state.task, state.error) = (Some(Task::spawn(work.boxed_local())), None);
        state.is_unverified = true;
    }

    fn finish_load(&self, result: Result<Vec<Shared<Message>>, ChatError>) {
        let mut state = self.source_sync.0.borrow_mut();
        if !state.held_requests.is_empty() {
            drop(state);
            return self.release_requests(result);
        }
        state.error = result.as_ref().err().cloned();
        // A message sent to an empty copy would replace the server's history.
        let is_blocked = result.is_err()
            && state.listed_id.is_some()
            && matches!(&state.stage, Stage::AwaitingSource(stored) if stored.messages.is_empty());
        let stage = if is_blocked { None } else { Some(std::mem::take(&mut state.stage)) };
        drop(state);
        let messages = result.as_deref().unwrap_or_default();
        let is_first_load = matches!(stage, Some(Stage::AwaitingSource(_)));
        let current = match stage {
            Some(Stage::AwaitingSource(stored)) => Some(*stored),
            Some(_) => self.find_replaceable_conversation(),
            None => None,
        };
        if let Some(current) = current {
            self.source_sync.0.borrow_mut().is_unverified = result.is_err();
            if let Some(next) = merge_history(&current, messages).or(is_first_load.then_some(current)) {
                self.replace_conversation(next);
            }
        }
        self.publish_state();
        result.err().into_iter().for_each(|error| self.notify(ChatEvent::Error(error)));
    }

    /// Sends the held requests, unless the load has failed or has found newer messages.
    fn release_requests(&self, result: Result<Vec<Shared<Message>>, ChatError>) {
        let requests = {
            let mut state = self.source_sync.0.borrow_mut();
            state.is_unverified = result.is_err();
            std::mem::take(&mut state.held_requests)
        };
        let Some(current) = self.engine.get().map(|engine| engine.borrow().conversation()) else { return };
        match result.map(|messages| merge_before_send(current, &messages)) {
            Ok(None) => requests.into_iter().for_each(|(job, request)| self.send(job, request)),
            Ok(Some(merged)) => {
                // The engine would also copy the message that it was sending into the draft.
                let text = merged.draft.clone();
                self.replace_conversation(merged);
                self.handle(Input::Command(Command::SetDraft { text, is_typed: false }));
            }
            Err(error) => {
                for (job, _) in requests {
                    self.handle(Input::Incoming(job, Incoming::Unsent(error.clone())));
                }
            }
        }
    }

    fn replace_conversation(&self, conversation: Conversation) {
        // The engine does not save what it is restored with.
        self.save(conversation.clone());
        self.handle(Input::Restored { conversation: Some(conversation), is_read_only: false });
    }

    fn find_replaceable_conversation(&self) -> Option<Conversation> {
        let engine = self.engine.get()?.borrow();
        matches!(engine.state().activity, Activity::Idle | Activity::AwaitingApproval | Activity::AwaitingInput)
            .then(|| engine.conversation())
    }

    fn parse_history(&self, history: &History) -> Result<Vec<Shared<Message>>, ChatError> {
        let messages = history.to_messages(&*self.options().config.protocol());
        messages.map_err(|detail| ChatError::ConversationSource { message: detail.into() })
    }
}
