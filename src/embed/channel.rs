//! The channel of a user for whom the host names none.

use std::{cell::Cell, rc::Rc};

use yew::AttrValue;

use super::{bridge::Bridge, command::Update, window::window};
use crate::{ChatError, ChatEvent, Json, ObjectBuilder, Persist, Role, StorageError};

/// Names the generated channel of one user in one widget.
#[derive(Clone, PartialEq)]
pub struct ChannelKey(String);

impl ChannelKey {
    pub fn new(storage_scope: &str, user: Option<&str>, instance_id: &str) -> Self {
        Self(Json::of(&[storage_scope, user.unwrap_or_default(), instance_id]).to_string())
    }

    /// Removes the channel from the frame's storage, and returns each id that was there.
    pub fn take_stored_ids(&self) -> Vec<AttrValue> {
        let take_id = |persist: Persist| {
            let value = persist.recall(&self.to_name())?;
            persist.forget(&self.to_name());
            Some(StoredChannel::parse(&value).id.to_owned().into())
        };
        [Persist::Local, Persist::Session].into_iter().filter_map(take_id).collect()
    }

    fn to_name(&self) -> [&str; 2] {
        ["channel", &self.0]
    }
}

/// `{id} {generation} {page id}`. Release 0.1.0 stored the id alone.
struct StoredChannel<'a> {
    id: &'a str,
    generation: &'a str,
    page_id: &'a str,
}

impl<'a> StoredChannel<'a> {
    fn parse(value: &'a str) -> Self {
        let mut fields = value.split(' ');
        let [id, generation, page_id] = [(); 3].map(|()| fields.next().unwrap_or_default());
        Self { id, generation, page_id }
    }

    /// False after `forget()`, and once the page that it is bound to has been left.
    fn is_valid(&self, host: &Update) -> bool {
        // A host that clears its own storage loses the generation.
        (host.generation.is_empty() || self.generation == host.generation)
            && (self.page_id.is_empty() || self.page_id == host.page_id)
    }
}

/// An unguessable channel that lasts as long as the conversation does, and at least as long as the page.
pub struct GeneratedChannel {
    key: ChannelKey,
    persist: Persist,
    pub id: AttrValue,
    /// In the format of [`StoredChannel`].
    value: String,
    /// It should outlast the page, but storage is blocked here, as it often is in a frame from another site.
    pub is_blocked: bool,
    /// The loader that keeps a copy on the host's origin, where the frame's storage is blocked or ephemeral.
    bridge: Option<Rc<Bridge>>,
    has_user_message: Cell<bool>,
    is_cleared: Cell<bool>,
}

impl GeneratedChannel {
    /// The channel under `key`: the frame's, else the loader's copy, else a new one. If only `persist` differs from
    /// `previous`, a conversation that the user has written to moves along.
    ///
    /// `bridge` is given if the server can restore a conversation from its channel.
    pub fn open(
        key: ChannelKey,
        persist: Persist,
        host: &Update,
        bridge: Option<Rc<Bridge>>,
        previous: Option<Rc<Self>>,
    ) -> Rc<Self> {
        let previous =
            previous.filter(|previous| previous.key == key && StoredChannel::parse(&previous.value).is_valid(host));
        if let Some(previous) = previous.clone().filter(|previous| previous.persist == persist) {
            return previous;
        }
        previous.iter().for_each(|previous| previous.remove());
        let has_user_message = previous.as_ref().is_some_and(|previous| previous.has_user_message.get());
        let stored_id = (!has_user_message).then(|| find_stored_id(&key, persist, host, bridge.is_some())).flatten();
        let id =
            stored_id.or(previous.map(|previous| previous.id.clone())).unwrap_or_else(|| generate_random_id().into());
        let page_id = if persist == Persist::Reload { &*host.page_id } else { "" };
        let value = [&id, &*host.generation, page_id].join(" ").trim_end().to_owned();
        persist.remember(&key.to_name(), &value);
        let is_blocked = persist != Persist::None && persist.recall(&key.to_name()).is_none();
        let channel = Self {
            bridge: bridge.filter(|_| is_blocked || persist == Persist::Local),
            has_user_message: has_user_message.into(),
            is_cleared: Cell::default(),
            key,
            persist,
            id,
            value,
            is_blocked,
        };
        channel.post_to_loader(Some(&channel.value), false);
        channel.into()
    }

    /// Keeps the channel stored for exactly as long as its conversation is being saved.
    pub fn handle_event(&self, event: &ChatEvent) {
        match event {
            ChatEvent::Error(ChatError::Storage(StorageError::Cleared)) => {
                self.is_cleared.set(true);
                self.remove();
            }
            ChatEvent::Reset if self.is_cleared.replace(false) => self.store(false),
            // Storage may have been cleared before the first message, or another tab may have stored its own channel.
            ChatEvent::Message(message) if message.role == Role::User && !self.is_cleared.get() => {
                self.store(self.has_user_message.replace(true));
            }
            _ => {}
        }
    }

    fn store(&self, is_renewal: bool) {
        self.persist.remember(&self.key.to_name(), &self.value);
        self.post_to_loader(Some(&self.value), is_renewal);
    }

    fn remove(&self) {
        self.persist.forget(&self.key.to_name());
        self.post_to_loader(None, false);
    }

    /// With `is_renewal`, the loader does not write back a copy that the host has cleared.
    fn post_to_loader(&self, value: Option<&str>, is_renewal: bool) {
        if let Some(bridge) = &self.bridge {
            let area = if self.persist == Persist::Local { "localStorage" } else { "sessionStorage" };
            let detail = ObjectBuilder::new().with("area", area).with("value", &value).with("isRenewal", &is_renewal);
            bridge.emit_for_user("storeChannel", detail.build());
        }
    }
}

fn find_stored_id(key: &ChannelKey, persist: Persist, host: &Update, reads_host: bool) -> Option<AttrValue> {
    let name = key.to_name();
    let mut values = vec![persist.recall(&name)];
    if persist == Persist::Reload {
        // The default of release 0.1.0.
        values.push(Persist::Session.recall(&name));
        Persist::Session.forget(&name);
    }
    if reads_host && persist != Persist::None {
        values.push(if persist == Persist::Local { &host.local_channel } else { &host.session_channel }.clone());
        values.push(
            host.parent_stored_channel
                .as_ref()
                .and_then(|parent_stored_channel| parent_stored_channel.object().text(&key.0))
                .map(String::from),
        );
    }
    let mut channels = values.iter().flatten().map(|value| StoredChannel::parse(value));
    channels.find(|channel| channel.is_valid(host)).map(|channel| channel.id.to_owned().into())
}

/// `crypto.randomUUID` is missing on plain HTTP, and `getRandomValues` is not.
fn generate_random_id() -> String {
    let mut bytes = [0; 16];
    let filled = window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    assert!(filled.is_ok(), "every browser that runs wasm has getRandomValues");
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
