//! Renames and deletes conversations.

use futures::{FutureExt, future::LocalBoxFuture};
use wasm_bindgen_futures::spawn_local;

use super::{ListDriver, report};
use crate::{
    browser::{
        chat::controller::Controller,
        conversation_source::{TIMEOUT_MS, with_timeout},
        random::random_id,
    },
    conversation_list::Operation,
    engine::{Activity, Command, Engine, Input},
    model::{ChatError, IString, StorageError},
    protocol::{Intent, Outbound},
};

impl ListDriver {
    pub(super) fn start_operation(&self, operation: Operation, controller: &Controller) {
        self.preload.take();
        let work = match operation.clone() {
            Operation::Rename { id, title } => {
                let rename = self.find_source().and_then(|source| source.rename);
                async move {
                    let Some(rename) = rename else { return Ok(()) };
                    rename.call((id.to_string(), title.to_string())).await
                }
                .boxed_local()
            }
            Operation::Delete { id, key, uses_source } => self.delete(id, key, uses_source, controller),
        };
        let this = self.this.clone();
        spawn_local(work.map(move |result| report(&this, |it, now| it.finish_operation(operation, result, now))));
    }

    /// Storage is deleted last, so that a failure loses nothing.
    fn delete(
        &self,
        id: IString,
        key: Option<IString>,
        uses_source: bool,
        controller: &Controller,
    ) -> LocalBoxFuture<'static, Result<(), ChatError>> {
        let stopped = key.as_ref().map(|key| self.stop(key, controller));
        let delete_on_source = self.find_source().and_then(|source| source.delete).filter(|_| uses_source);
        let delete_on_backend = delete_on_backend(&id, controller).filter(|_| key.is_some());
        let (index, controller) = (self.index.clone(), self.controller.clone());
        Box::pin(async move {
            if let Some(stopped) = stopped {
                stopped.await;
            }
            if let Some(delete) = delete_on_source {
                delete.call(id.to_string()).await?;
            }
            if let Some(deletion) = delete_on_backend {
                deletion.await?;
            }
            let Some(key) = key else { return Ok(()) };
            controller.upgrade().iter().for_each(|controller| discard(&key, controller));
            index.delete(key).await.or_else(|error| match error {
                // Nothing was stored.
                StorageError::Unavailable => Ok(()),
                error => Err(ChatError::Storage(error)),
            })
        })
    }

    /// Another tab has deleted the conversation `key`.
    pub(super) fn close_deleted(&self, key: IString, controller: &Controller) {
        let Some(driver) = controller.find_driver(&key) else { return };
        driver.discard_storage();
        let (stopped, controller) = (self.stop(&key, controller), self.controller.clone());
        spawn_local(stopped.map(move |()| controller.upgrade().iter().for_each(|it| discard(&key, it))));
    }

    /// Leaves the conversation `key` and stops its reply. The future waits until the server has been told.
    fn stop(&self, key: &IString, controller: &Controller) -> impl Future<Output = ()> + use<> {
        let idle = controller.find_driver(key).map(|driver| {
            if controller.is_active(&driver) {
                controller.switch_to_new();
            }
            driver.handle(Input::Command(Command::Stop));
            let is_loaded = driver.state.borrow().activity != Activity::Loading;
            is_loaded.then(|| driver.wait_until_idle())
        });
        async move {
            if let Some(idle) = idle.flatten() {
                with_timeout(idle, TIMEOUT_MS).await;
            }
        }
    }
}

fn discard(key: &IString, controller: &Controller) {
    if let Some(driver) = controller.find_driver(key) {
        if controller.is_active(&driver) {
            controller.switch_to_new();
        }
        driver.discard_storage();
        controller.close(key);
    }
}

/// The request by which `reset` would delete the conversation `id`, on a backend that keeps the history.
fn delete_on_backend(id: &IString, controller: &Controller) -> Option<LocalBoxFuture<'static, Result<(), ChatError>>> {
    let options = controller.options();
    let mut engine = Engine::new(options.config.clone(), id.clone(), options.host(), random_id().into());
    let Outbound::Http(request) = engine.request(Intent::Reset)? else { return None };
    let deletion = controller.active().call(request, None).map(|result| match result {
        Ok(_) | Err(ChatError::Http { status: 404, .. }) => Ok(()),
        Err(error) => Err(error),
    });
    Some(deletion.boxed_local())
}
