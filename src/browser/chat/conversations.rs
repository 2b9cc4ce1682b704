//! The methods of the conversation list.

use std::rc::Rc;

use yew::AttrValue;

use super::{Chat, ChatOptions, controller::Origin, list::ListDriver};
use crate::{
    conversation_list::{ConversationEntry, ConversationListState, ListMachine},
    engine::Input,
    model::{ChatError, Shared, Timestamp},
};

/// These need [`ChatOptions::conversations`] or a [`ChatOptions::conversation_source`]. An `id` is that of a
/// [`ConversationEntry`], which equals the conversation's [`conversation_id`](crate::ChatState::conversation_id).
impl Chat {
    /// The conversation list, or `None` if it is off or the chat has not started.
    pub fn conversations(&self) -> Option<Shared<ConversationListState>> {
        self.0.list().map(|list| list.state())
    }

    /// Reads the list again, and returns every stored conversation and the source's loaded pages, newest first. It
    /// fails only if an error leaves nothing to return.
    pub async fn list_conversations(&self) -> Result<Vec<ConversationEntry>, ChatError> {
        let Some(list) = self.require_list() else { return Ok(Vec::new()) };
        list.refresh();
        list.wait_until_read().await;
        let entries = list.read(ListMachine::list_all_entries);
        match &list.state().error {
            Some(error) if entries.is_empty() => Err(error.cause.clone()),
            _ => Ok(entries),
        }
    }

    /// Switches to an empty conversation, unless the active one is empty. Nothing is deleted, and a reply continues.
    pub fn new_conversation(&self) {
        if self.require_list().is_some() && !self.0.is_blank(&self.driver()) {
            self.0.switch_to_new();
        }
    }

    /// Switches to the conversation `id`. An unknown `id` starts a conversation under that id.
    pub fn open_conversation(&self, id: impl Into<AttrValue>) {
        let id = id.into();
        if let Some(list) = self.require_list().filter(|_| !id.is_empty()) {
            let (key, is_listed) = list.read(|machine| (machine.resolve_key(&id), machine.is_listed_by_source(&id)));
            let preloaded = list.take_preloaded(&key).filter(|_| self.0.find_driver(&key).is_none());
            self.0.switch_to(key.clone(), Origin::Existing { listed_id: is_listed.then_some(id) });
            // The host may have switched again in response to the event.
            if let Some((driver, messages)) = self.0.find_driver(&key).zip(preloaded) {
                driver.handle(Input::PartialRestore(messages));
            }
        }
    }

    /// Reads the newest messages of the conversation `id`, so that [`open_conversation`](Self::open_conversation)
    /// shows them at once. Call it when the pointer or the focus reaches its row.
    pub fn preload_conversation(&self, id: impl Into<AttrValue>) {
        if let Some(list) = self.require_list() {
            let key = list.read(|machine| machine.resolve_key(&id.into()));
            if self.0.find_driver(&key).is_none() {
                list.preload(key);
            }
        }
    }

    /// Sets the title of the conversation `id`. A blank `title` is ignored.
    pub fn rename_conversation(&self, id: impl Into<AttrValue>, title: &str) {
        self.update_list(|machine, now| machine.rename(id.into(), title, now));
    }

    /// Stops the conversation `id`, and deletes it from the server and from storage, without confirmation.
    pub fn delete_conversation(&self, id: impl Into<AttrValue>) {
        self.update_list(|machine, _| machine.delete(id.into()));
    }

    /// Limits the list to the conversations whose title or messages have every word of `query`.
    pub fn search_conversations(&self, query: impl Into<AttrValue>) {
        self.update_list(|machine, _| machine.search(query.into()));
    }

    /// Adds the next page of entries, if [`ConversationListState::has_more`].
    pub fn load_more_conversations(&self) {
        self.update_list(|machine, _| machine.load_more());
    }

    /// Reads the list again from storage and the source, as happens when the tab becomes visible.
    pub fn refresh_conversations(&self) {
        self.require_list().iter().for_each(|list| list.refresh_after_paint(|_| {}));
    }

    /// Repeats the action of [`ConversationListState::error`].
    pub fn retry_conversations(&self) {
        self.update_list(|machine, _| machine.retry());
    }

    fn update_list(&self, change: impl FnOnce(&mut ListMachine, Timestamp)) {
        if let Some(list) = self.require_list() {
            list.update(change);
        }
    }

    fn require_list(&self) -> Option<Rc<ListDriver>> {
        // A child's effect runs before the effect of `use_chat` that starts the chat.
        if !self.driver().is_started() {
            self.0.run_with(ChatOptions::clone(&self.options()));
        }
        if self.0.list().is_none() {
            gloo::console::warn!("yew-chatbot:", "the conversation list is off; set the option `conversations`");
        }
        self.0.list()
    }
}
