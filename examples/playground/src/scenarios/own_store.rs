use gloo::utils::window;
use web_sys::Storage;
use yew::prelude::*;
use yew_chatbot::{
    Batch, Chatbot, Persist, Records, SharedStore, StorageError, Store,
    StoreFuture,
};

use super::Demo;

/// Keeps each conversation as one entry of
/// `sessionStorage`. Yours might call a server.
struct Shelf;

fn storage() -> Result<Storage, StorageError> {
    let storage = window().session_storage().ok().flatten();
    storage.ok_or(StorageError::Unavailable)
}

fn read(name: &str) -> Result<Records, StorageError> {
    let json = storage()?.get_item(name).ok().flatten();
    serde_json::from_str(json.as_deref().unwrap_or("{}"))
        .or(Err(StorageError::Damaged))
}

impl Store for Shelf {
    fn load<'a>(&'a self, name: &'a str) -> StoreFuture<'a, Records> {
        Box::pin(async { read(name) })
    }

    fn save<'a>(
        &'a self,
        name: &'a str,
        batch: &'a Batch,
    ) -> StoreFuture<'a, bool> {
        Box::pin(async {
            let mut records = read(name)?;
            let is_applied = batch.apply(&mut records);
            let json = serde_json::json!(records).to_string();
            storage()?.set_item(name, &json).or(Err(StorageError::Full))?;
            Ok(is_applied)
        })
    }

    fn remove<'a>(&'a self, name: &'a str) -> StoreFuture<'a, ()> {
        Box::pin(async {
            storage()?.remove_item(name).or(Err(StorageError::Unavailable))
        })
    }
}

#[component]
pub fn OwnStore(demo: &Demo) -> Html {
    let store = use_memo((), |()| SharedStore::new(Shelf));
    html! {
        <Chatbot store={(*store).clone()} persist={Persist::Local}
                 custom_channel_id="notes" ..demo.chatbot() />
    }
}
