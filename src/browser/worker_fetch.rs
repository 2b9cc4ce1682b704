//! A transport that receives streams in a worker, where a network chunk costs the page no task.

use std::{
    cell::{Cell, OnceCell},
    rc::Rc,
};

use futures::{StreamExt, future::LocalBoxFuture};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::RequestInit;

use super::{Fetch, NetworkError, Response, Transport, Upload, extras, fetch::fetch, url};
use crate::{model::IString, protocol::Request};

/// The worker starts once a stream has taken this many reads, so a chat that streams nothing never loads it.
const READS_BEFORE_START: usize = 8;

// See `static/extras/fetch.js`.
#[wasm_bindgen]
extern "C" {
    type FetchScript;
    #[wasm_bindgen(method, js_name = startFetchWorker)]
    fn start_fetch_worker(this: &FetchScript) -> Promise;

    pub(super) type FetchWorker;
    #[wasm_bindgen(method)]
    pub(super) fn fetch(this: &FetchWorker, url: &str, init: &RequestInit) -> Promise;

    pub(super) type WorkerResponse;
    #[wasm_bindgen(method, getter, js_name = workerBody)]
    pub(super) fn worker_body(this: &WorkerResponse) -> Option<WorkerBody>;

    pub type WorkerBody;
    #[wasm_bindgen(method)]
    pub(super) fn read(this: &WorkerBody, pause_ms: u32, byte_limit: usize) -> Promise;
}

/// [`Fetch`], with about a quarter less main-thread time in a fast stream. The iframe page uses it.
///
/// Once an origin has streamed a response, later requests to it are sent from a worker. The page sends them itself if
/// the worker cannot start or has another Content Security Policy, or if the global `fetch` has been wrapped.
///
/// ```
/// use yew_chatbot::{SharedTransport, WorkerFetch};
///
/// let transport = SharedTransport::new(WorkerFetch::new("/extras"));
/// ```
pub struct WorkerFetch(Rc<State>);

struct State {
    extras_url: IString,
    has_started: Cell<bool>,
    /// With the one origin that it serves. The page's own policy and permissions are known to allow that one.
    worker: OnceCell<(FetchWorker, String)>,
}

impl WorkerFetch {
    /// `extras_url` is the directory that the prop of that name takes. It must be on the page's origin.
    pub fn new(extras_url: impl Into<IString>) -> Self {
        Self(Rc::new(State { extras_url: extras_url.into(), has_started: Cell::default(), worker: OnceCell::new() }))
    }
}

impl Transport for WorkerFetch {
    fn fetch(&self, request: Request) -> LocalBoxFuture<'static, Result<Response, NetworkError>> {
        let state = self.0.clone();
        Box::pin(async move {
            let origin = url::resolve(&request.url).ok_or(NetworkError)?.origin();
            let worker = state.worker.get().and_then(|(worker, served)| (*served == origin).then_some(worker));
            let response = fetch(request, None, worker).await.map_err(|_| NetworkError)?;
            if !response.header("content-type").is_some_and(|media_type| media_type.contains("stream")) {
                return Ok(response);
            }
            let mut read_count = 0;
            let body = response.body.inspect(move |_| {
                read_count += 1;
                if read_count == READS_BEFORE_START && !state.has_started.replace(true) {
                    spawn_local(start_worker(state.clone(), origin.clone()));
                }
            });
            Ok(Response { body: body.boxed_local(), ..response })
        })
    }

    fn upload(&self, request: Request, file: Upload) -> LocalBoxFuture<'static, Result<Response, NetworkError>> {
        Fetch.upload(request, file)
    }
}

async fn start_worker(state: Rc<State>, origin: String) {
    if let Some(script) = extras::load(&state.extras_url, "fetch.js").await
        && let Ok(worker) = JsFuture::from(script.unchecked_ref::<FetchScript>().start_fetch_worker()).await
    {
        _ = state.worker.set((worker.unchecked_into(), origin));
    }
}
