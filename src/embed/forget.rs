//! Carries out the loader's `forget()`, which may have been called on an earlier page or for an earlier user.

use std::rc::Rc;

use futures::future::{LocalBoxFuture, try_join_all};
use wasm_bindgen_futures::spawn_local;

use super::{
    Brand, backend,
    bridge::Bridge,
    channel::ChannelKey,
    command::{ForgetRequest, Update},
    options::{Options, Sources},
    window::WebBrowser,
};
use crate::{ChatOptions, Locale, ObjectBuilder, Persist};

const STARTED_STAGE: &str = "forget started";
const COMPLETED_STAGE: &str = "forget completed";

/// Why a request was not carried out.
#[derive(Clone, Copy, PartialEq)]
enum ForgetError {
    /// The parent may not send commands, so a retry would fail too.
    Forbidden,
    Failed,
}

/// Starts each call of `forget()` once.
#[derive(Default)]
pub struct ForgetTracker {
    started_ids: Vec<String>,
}

impl ForgetTracker {
    /// Starts the requests that are new in `current`. Call it before anything is rendered.
    pub fn start_deletions(
        &mut self,
        previous: &Update,
        current: &Update,
        sources: &Sources,
        brand: &Brand,
    ) -> Vec<Deletion> {
        let Update { user, generation, instance_id, forget_requests, .. } = current;
        // A call in another tab arrives as a new generation.
        let is_notified = previous.options.is_some() && previous.user == *user && previous.generation != *generation;
        let notification = is_notified.then(|| ForgetRequest { id: generation.clone(), user: user.clone() });
        let requests = forget_requests.iter().map(|request| (request, false));
        let mut deletions = Vec::new();
        for (request, is_notification) in requests.chain(notification.iter().map(|request| (request, true))) {
            if !self.started_ids.contains(&request.id) {
                self.started_ids.push(request.id.clone());
                let result = forget_user(request, is_notification, sources, instance_id, brand);
                deletions.push(Deletion { request_id: request.id.clone(), result });
            }
        }
        deletions
    }
}

pub struct Deletion {
    request_id: String,
    result: LocalBoxFuture<'static, Result<(), ForgetError>>,
}

impl Deletion {
    /// Completes the deletion, and then sends its result to the loader.
    pub fn acknowledge(self, bridge: &Rc<Bridge>, sources: &Sources, locale: &Locale) {
        let (bridge, locale, origin) = (Rc::clone(bridge), locale.clone(), sources.parent.clone().unwrap_or_default());
        spawn_local(async move {
            let error = self.result.await.err();
            let message = error.map(|error| match error {
                ForgetError::Forbidden => locale.format("embed-no-bridge", &[("origin", origin.into())]),
                ForgetError::Failed => locale.text("embed-forget-failed"),
            });
            let detail = ObjectBuilder::new().with("id", self.request_id.as_str()).with("error", &message);
            bridge.emit("forgotten", Some(detail.with("isRetryable", &(error == Some(ForgetError::Failed))).build()));
        });
    }
}

/// The id of the last request for `user` that this storage has seen, or an empty string.
pub fn recall_generation(sources: &Sources, user: &str) -> String {
    Persist::Local.recall(&[STARTED_STAGE, sources.parent.as_deref().unwrap_or_default(), user]).unwrap_or_default()
}

/// Makes the conversations of `request.user` unreadable before it returns. The future removes their records.
///
/// It does nothing if this storage has completed `request` already. With `is_notification`, another tab is responsible
/// for `request`, so it is enough that it has been started.
fn forget_user(
    request: &ForgetRequest,
    is_notification: bool,
    sources: &Sources,
    instance_id: &str,
    brand: &Brand,
) -> LocalBoxFuture<'static, Result<(), ForgetError>> {
    let loader = ObjectBuilder::new().with("user", request.user.as_str()).or_all(sources.loader.as_ref()).build();
    let mut options = Options::resolve(&Sources { loader: Some(loader), ..sources.clone() }, &WebBrowser);
    let Some(mut chat_options) =
        backend::build_chat_options(&mut options, &Locale::default()).filter(|_| options.is_trusted)
    else {
        let is_forbidden = !options.is_trusted && sources.file.is_ok();
        return Box::pin(async move { Err(if is_forbidden { ForgetError::Forbidden } else { ForgetError::Failed }) });
    };
    let key = ChannelKey::new(&options.storage_scope, chat_options.user.as_deref(), instance_id);
    (brand.chat)(&mut chat_options);

    let (id, parent, user) = (request.id.clone(), sources.parent.clone().unwrap_or_default(), request.user.clone());
    let has_reached = |stage| Persist::Local.recall(&[stage, &parent, &user]).as_ref() == Some(&id);
    if has_reached(if is_notification { STARTED_STAGE } else { COMPLETED_STAGE }) {
        return Box::pin(async { Ok(()) });
    }
    // Release 0.1.0 kept no index, so its conversations are found only through their channels.
    let mut channels = key.take_stored_ids();
    channels.extend(chat_options.channel.clone());
    let deletions: Vec<_> = match &channels[..] {
        [] => vec![chat_options.forget_user()],
        channels => {
            let with_channel = |channel| ChatOptions { channel: Some(channel), ..chat_options.clone() };
            channels.iter().cloned().map(|channel| with_channel(channel).forget_user()).collect()
        }
    };
    Persist::Local.remember(&[STARTED_STAGE, &parent, &user], &id);
    Box::pin(async move {
        try_join_all(deletions).await.map_err(|_| ForgetError::Failed)?;
        Persist::Local.remember(&[COMPLETED_STAGE, &parent, &user], &id);
        Ok(())
    })
}
