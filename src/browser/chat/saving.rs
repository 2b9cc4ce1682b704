//! Joins the engine to storage.

use std::{cell::RefCell, rc::Rc};

use futures::future::OptionFuture;
use yew::Callback;

use super::{ChatOptions, driver::Driver};
use crate::{
    browser::store::{
        ConversationIndex, Persist, Persistence, PersistenceOptions, Revocation, RevocationListener,
        clear_page_entries, open_database,
    },
    engine::{Command, Input},
    model::Conversation,
    storage::{IndexOptions, Notice, OpenMode, has_user_message},
};

/// The storage state of one chat.
pub struct StorageState {
    /// `None` while nothing is stored. It is replaced when the conversation moves, or storage is cleared.
    persistence: RefCell<Option<Rc<Persistence>>>,
    /// `None` for a chat with neither a user nor a channel, which shares nothing with other chats.
    revocations: Option<RevocationListener>,
}

impl ChatOptions {
    /// `on_change` is emitted after another tab or widget has changed the index.
    pub(crate) fn open_index(&self, on_change: Callback<()>) -> ConversationIndex {
        let [channel, user, scope] = [&self.channel, &self.user, &self.scope].map(|it| it.clone().unwrap_or_default());
        let (endpoint, database) = (self.config.endpoint.clone(), open_database(self.store.clone()));
        let (owner, area) = (self.to_owner(), self.resolve_persist().open_area());
        ConversationIndex::new(IndexOptions { endpoint, channel, user, scope, owner, area, database }, on_change)
    }
}

impl Driver {
    /// Stops saving, and deletes the stored conversation.
    pub fn discard_storage(&self) {
        if let Some(persistence) = self.take_persistence() {
            persistence.discard(true);
        }
    }

    pub fn restore(&self, options: &ChatOptions) {
        let owner = options.shares_storage().then(|| options.to_owner());
        let revocations = owner.and_then(|owner| RevocationListener::new(owner, self.bind(Self::on_revocation)));
        self.storage.get_or_init(|| StorageState { persistence: None.into(), revocations });
        self.open_storage(OpenMode::Load);
    }

    /// Moves the conversation after `persist` has changed.
    pub fn move_storage(&self) {
        let mode = self.choose_reopen_mode();
        if let Some(previous) = self.take_persistence().filter(|previous| previous.is_writer()) {
            previous.discard(true);
        }
        self.reopen_storage(mode);
    }

    pub fn save(&self, conversation: Conversation) {
        if let Some(persistence) = self.persistence() {
            persistence.save(conversation);
        }
    }

    /// Waits until a reload would find what has happened so far. False if another tab has the conversation now.
    pub fn saved(&self) -> impl Future<Output = bool> + use<> {
        let saving = OptionFuture::from(self.persistence().map(|persistence| persistence.wait_until_saved()));
        async { saving.await.unwrap_or(true) }
    }

    /// A reset deletes at once. It also restarts saving after unreadable data or cleared storage.
    pub fn save_reset(&self) {
        match self.persistence() {
            Some(persistence) if !persistence.is_in_memory() => persistence.save_now(),
            Some(persistence) => {
                drop(persistence);
                self.reopen_storage(OpenMode::Overwrite);
            }
            None => {}
        }
    }

    pub fn take_over(&self) {
        if let Some(persistence) = self.persistence() {
            persistence.take_over();
        }
    }

    /// Whether `ChatOptions::forget_user` empties this chat.
    pub fn listens_for_revocation(&self) -> bool {
        self.storage.get().is_some_and(|storage| storage.revocations.is_some())
    }

    fn on_revocation(&self, revocation: Revocation) {
        if revocation == Revocation::PageRestored {
            if self.options().resolve_persist() != Persist::Reload {
                return;
            }
            clear_page_entries();
        }
        if let Some(previous) = self.take_persistence() {
            previous.discard(false);
        }
        self.handle(Input::Command(Command::Forget));
        // Another tab may have started a new conversation since it called `forget`.
        self.open_storage(if revocation == Revocation::ForgottenHere {
            OpenMode::Overwrite
        } else {
            OpenMode::Continue
        });
        // The host may have sent a message in response to `ChatEvent::Reset`.
        self.current_conversation().filter(has_user_message).into_iter().for_each(|current| self.save(current));
    }

    fn on_notice(&self, notice: Notice) {
        if self
            .storage
            .get()
            .and_then(|storage| storage.revocations.as_ref())
            .is_some_and(RevocationListener::take_pending)
        {
            return self.on_revocation(Revocation::ForgottenElsewhere);
        }
        match notice {
            Notice::PartialRestore(messages) => self.handle(Input::PartialRestore(messages)),
            Notice::Restored { conversation, is_read_only } => {
                self.handle(Input::Restored { conversation: Some(*conversation), is_read_only });
            }
            Notice::Unreadable(error) => {
                self.handle(Input::Restored { conversation: None, is_read_only: false });
                self.handle(Input::Storage(Err(error)));
            }
            Notice::Saving(result) => self.handle(Input::Storage(result)),
            Notice::Invalidated => self.reopen_storage(self.choose_reopen_mode()),
        }
    }

    fn choose_reopen_mode(&self) -> OpenMode {
        let is_waiting = self.persistence().is_some_and(|previous| !previous.is_writer() && !previous.is_in_memory());
        match self.current_conversation() {
            Some(current) if !is_waiting && has_user_message(&current) => OpenMode::Overwrite,
            Some(_) if !is_waiting => OpenMode::Continue,
            _ => OpenMode::Load,
        }
    }

    fn reopen_storage(&self, mode: OpenMode) {
        self.take_persistence();
        self.handle(Input::Storage(Ok(())));
        self.open_storage(mode);
        if let Some((persistence, current)) = self.persistence().zip(self.current_conversation()) {
            persistence.save(current);
            persistence.save_now();
        }
    }

    fn open_storage(&self, mode: OpenMode) {
        let (options, is_chat_running) = (self.options(), mode != OpenMode::Load);
        let location =
            options.to_conversation_key().and_then(|key| Some((key, options.resolve_persist().open_area()?)));
        let Some((conversation, area)) = location else {
            if !is_chat_running {
                self.handle(Input::Restored { conversation: None, is_read_only: false });
            }
            return;
        };
        let (owner, database) = (options.to_owner(), open_database(options.store.clone()));
        let options = PersistenceOptions { conversation, area, owner, database, open_mode: mode };
        match Persistence::new(options, self.bind(Self::on_notice)) {
            Ok(persistence) => {
                self.storage.get().map(|storage| storage.persistence.replace(Some(persistence.into())));
            }
            Err(error) if is_chat_running => self.on_notice(Notice::Saving(Err(error))),
            Err(error) => self.on_notice(Notice::Unreadable(error)),
        }
    }

    fn persistence(&self) -> Option<Rc<Persistence>> {
        self.storage.get()?.persistence.borrow().clone()
    }

    fn take_persistence(&self) -> Option<Rc<Persistence>> {
        self.storage.get()?.persistence.take()
    }

    fn current_conversation(&self) -> Option<Conversation> {
        Some(self.engine.get()?.borrow().conversation())
    }

    /// A callback that calls `method` for as long as the driver lives.
    fn bind<T: 'static>(&self, method: fn(&Self, T)) -> Callback<T> {
        let this = self.this.clone();
        Callback::from(move |argument| {
            if let Some(driver) = this.upgrade() {
                method(&driver, argument);
            }
        })
    }
}
