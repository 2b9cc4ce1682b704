use futures::{
    FutureExt,
    future::{AbortHandle, LocalBoxFuture, abortable},
};

/// Work that goes on in the background until it ends or this is dropped.
pub struct Task(AbortHandle);

impl Task {
    pub fn spawn(work: LocalBoxFuture<'static, ()>) -> Self {
        let (work, handle) = abortable(work);
        wasm_bindgen_futures::spawn_local(work.map(drop));
        Self(handle)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
