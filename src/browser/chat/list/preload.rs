//! Reads the newest messages of the conversation that the user is about to open, so that its first frame has them.

use futures::{FutureExt, future::RemoteHandle};
use wasm_bindgen_futures::spawn_local;

use super::ListDriver;
use crate::model::{IString, LatestMessages};

/// Dropping it cancels the read. A deletion or another tab's change drops it.
pub struct Preload {
    key: IString,
    messages: RemoteHandle<Option<LatestMessages>>,
}

impl ListDriver {
    /// Starts to read the conversation `key`, in place of any other.
    pub fn preload(&self, key: IString) {
        if self.preload.borrow().as_ref().is_some_and(|preload| preload.key == key) {
            return;
        }
        let (index, id) = (self.index.clone(), key.clone());
        let (read, messages) = async move { index.read_latest(&id).await }.remote_handle();
        spawn_local(read);
        self.preload.replace(Some(Preload { key, messages }));
    }

    /// Ends the preload, and returns its messages if they are those of `key` and have been read.
    pub fn take_preloaded(&self, key: &str) -> Option<LatestMessages> {
        self.preload.take().filter(|preload| preload.key == key)?.messages.now_or_never()?
    }
}
