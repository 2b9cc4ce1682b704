//! Deletes every conversation of a user, and notifies the chats that have one open, in any tab.

use std::{cell::RefCell, rc::Rc};

use gloo::events::EventListener;
use web_sys::Event;
use yew::Callback;

use super::{environment::Browser, open_database, page, with_timeout};
use crate::{
    model::StorageError,
    storage::{Area, ConversationKey, Environment, ObservedGeneration, Owner, SharedStore, StoreKind, sweep},
};

/// Makes the conversations of `owner` unreadable before it returns. The future removes their records.
///
/// `conversation` adds one that may be unregistered, because an earlier release or another device stored it.
pub fn forget(
    owner: &Owner,
    conversation: Option<ConversationKey<'_>>,
    custom_store: Option<SharedStore>,
) -> impl Future<Output = Result<(), StorageError>> + use<> {
    let (database, local_name) = (open_database(custom_store), conversation.map(ConversationKey::digest));
    let revocation = sweep::revoke(&Browser, owner, database.kind, conversation);
    if let (Some(window), Ok(event)) = (web_sys::window(), Event::new(&format_event_type(owner))) {
        window.dispatch_event(&event).ok();
    }
    async move {
        let is_custom = database.kind == StoreKind::Custom;
        if !Browser.is_available(Area::Local) {
            // Without `localStorage`, only a custom store can have records.
            let Some(name) = local_name.filter(|_| is_custom) else { return Ok(()) };
            return database.store().remove(&name).await;
        }
        if is_custom {
            with_timeout(sweep::remove_deleted(&Browser, &open_database(None), None)).await?;
        }
        with_timeout(sweep::remove_deleted(&Browser, &database, None)).await?;
        revocation
    }
}

fn format_event_type(owner: &Owner) -> String {
    ["yew-chatbot:forget:", owner.as_str()].concat()
}

/// Why a chat must drop its conversation.
#[derive(Clone, Copy, PartialEq)]
pub enum Revocation {
    /// `forget` was called in this document.
    ForgottenHere,
    /// `forget` was called in another tab or frame.
    ForgottenElsewhere,
    /// The page is back from the back-forward cache, which `Persist::Reload` does not survive.
    PageRestored,
}

/// Emits a [`Revocation`] for one owner, until it is dropped.
pub struct RevocationListener {
    generation: Rc<RefCell<ObservedGeneration>>,
    _listeners: [EventListener; 4],
}

impl RevocationListener {
    pub fn new(owner: Owner, on_revocation: Callback<Revocation>) -> Option<Self> {
        let (window, event_type) = (web_sys::window()?, format_event_type(&owner));
        let generation = Rc::new(RefCell::new(ObservedGeneration::new(&Browser, owner)));
        let listen = |event_type: String, default: fn(&Event) -> Option<Revocation>| {
            let (generation, on_revocation) = (generation.clone(), on_revocation.clone());
            EventListener::new(&window, event_type, move |event| {
                let is_forgotten = generation.borrow_mut().refresh(&Browser);
                let revocation = match default(event) {
                    Some(Revocation::ForgottenHere) => Some(Revocation::ForgottenHere),
                    _ if is_forgotten => Some(Revocation::ForgottenElsewhere),
                    other => other,
                };
                revocation.into_iter().for_each(|revocation| on_revocation.emit(revocation));
            })
        };
        // A frozen or cached page misses `storage` events.
        let listeners = [
            listen(event_type, |_| Some(Revocation::ForgottenHere)),
            listen("storage".into(), |_| None),
            listen("visibilitychange".into(), |_| None),
            listen("pageshow".into(), |event| page::is_restored_from_cache(event).then_some(Revocation::PageRestored)),
        ];
        Some(Self { generation, _listeners: listeners })
    }

    /// Returns true, once, if the owner was forgotten and the `storage` event has not been dispatched yet.
    pub fn take_pending(&self) -> bool {
        self.generation.borrow_mut().refresh(&Browser)
    }
}
