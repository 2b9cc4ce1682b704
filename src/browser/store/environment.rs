//! Web Storage, randomness and the clock of this tab.

use gloo::events::EventListener;
use js_sys::{Date, Object};
use wasm_bindgen::JsCast;
use web_sys::{BroadcastChannel, MessageEvent, Storage};

use crate::{
    browser::{appearance::is_hidden, random::random_id},
    model::{StorageError, Timestamp},
    storage::{Area, Environment},
};

pub struct Browser;

impl Environment for Browser {
    fn get(&self, area: Area, key: &str) -> Option<String> {
        open_area(area)?.get_item(&format_key(area, key)).ok()?
    }

    fn set(&self, area: Area, key: &str, value: &str) -> Result<(), StorageError> {
        let storage = open_area(area).ok_or(StorageError::Unavailable)?;
        storage.set_item(&format_key(area, key), value).map_err(|_| StorageError::Full)
    }

    fn remove(&self, area: Area, key: &str) {
        if let Some(storage) = open_area(area) {
            _ = storage.remove_item(&format_key(area, key));
        }
    }

    fn list_suffixes(&self, area: Area, prefix: &str) -> Vec<String> {
        let Some(storage) = open_area(area) else { return Vec::new() };
        // One string crosses into wasm, since there is a key for each of possibly thousands of conversations.
        let (keys, prefix) = (Object::keys(storage.unchecked_ref::<Object>()).join("\0"), format_key(area, prefix));
        String::from(keys).split('\0').filter_map(|key| key.strip_prefix(&prefix)).map(String::from).collect()
    }

    fn is_available(&self, area: Area) -> bool {
        open_area(area).is_some()
    }

    fn generate_id(&self) -> String {
        random_id()
    }

    fn read_unix_ms(&self) -> Timestamp {
        Date::now() as Timestamp
    }

    fn is_page_hidden(&self) -> bool {
        is_hidden()
    }
}

fn format_key(area: Area, key: &str) -> String {
    [if area == Area::Reload { "yew-chatbot:reload:" } else { "yew-chatbot:" }, key].concat()
}

/// In a frame whose storage is blocked, merely reading the property throws.
fn open_area(area: Area) -> Option<Storage> {
    let window = web_sys::window()?;
    if area == Area::Local { window.local_storage() } else { window.session_storage() }.ok()?
}

/// A `BroadcastChannel` of text messages, which is closed when it is dropped.
pub struct Channel {
    channel: BroadcastChannel,
    _listener: EventListener,
}

impl Channel {
    pub fn open(name: &str, on_message: impl Fn(String) + 'static) -> Option<Self> {
        let channel = BroadcastChannel::new(name).ok()?;
        let listener = EventListener::new(&channel, "message", move |event| {
            on_message(event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default());
        });
        Some(Self { channel, _listener: listener })
    }

    pub fn post(&self, message: &str) {
        _ = self.channel.post_message(&message.into());
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.channel.close();
    }
}
