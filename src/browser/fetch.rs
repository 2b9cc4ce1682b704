//! The default transport.

use futures::{FutureExt, StreamExt, future::LocalBoxFuture, stream};
use js_sys::Reflect;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, Headers, RequestCredentials, RequestInit};

use super::{
    NetworkError, Response, Transport, Upload,
    abort::AbortOnDrop,
    body::{Body, PageBody, Source},
    file_content::encode_body,
    worker_fetch::{FetchWorker, WorkerResponse},
};
use crate::{
    model::IString,
    protocol::{Credentials, Request},
};

/// The response headers that the chat reads.
const HEADERS: [&str; 3] = ["content-type", "retry-after", "x-trace-id"];

/// The browser's `fetch`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fetch;

impl Transport for Fetch {
    fn fetch(&self, request: Request) -> LocalBoxFuture<'static, Result<Response, NetworkError>> {
        fetch(request, None, None).map(|response| response.map_err(|_| NetworkError)).boxed_local()
    }

    fn upload(&self, mut request: Request, file: Upload) -> LocalBoxFuture<'static, Result<Response, NetworkError>> {
        // Only the browser knows the form's boundary.
        request.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
        Box::pin(async move {
            // `XMLHttpRequest` cannot keep cookies from its own origin, so then there is no progress to show.
            let response = match request.credentials {
                Credentials::Omit => fetch(request, Some(file), None).await,
                _ => file.send(&request).await,
            };
            response.map_err(|_| NetworkError)
        })
    }
}

/// Sends `request` from `worker`, or from the page if that is `None`.
pub(super) async fn fetch(
    request: Request,
    file: Option<Upload>,
    worker: Option<&FetchWorker>,
) -> Result<Response, JsValue> {
    let abort = AbortOnDrop(AbortController::new()?, AbortController::abort);
    let (init, headers) = (RequestInit::new(), Headers::new()?);
    request.headers.iter().try_for_each(|(name, value)| headers.set(name, value))?;
    init.set_method(request.method);
    init.set_headers(&headers);
    // After Back, a browser may answer a rejoin from its cache however stale that is.
    Reflect::set(&init, &"cache".into(), &"no-store".into())?;
    init.set_signal(Some(&abort.0.signal()));
    init.set_credentials(match request.credentials {
        Credentials::Omit => RequestCredentials::Omit,
        Credentials::SameOrigin => RequestCredentials::SameOrigin,
        Credentials::Include => RequestCredentials::Include,
    });
    if let Some(file) = file {
        init.set_body(&file.form(&request)?.into());
    } else if let Some(body) = &request.body {
        init.set_body(&encode_body(body).await?);
    }
    let response = match worker {
        Some(worker) => worker.fetch(&request.url, &init),
        None => web_sys::window().ok_or(JsValue::NULL)?.fetch_with_str_and_init(&request.url, &init),
    };
    let response: web_sys::Response = JsFuture::from(response).await?.unchecked_into();

    let header = |name: &'static str| Some((name.into(), response.headers().get(name).ok()??.into()));
    let is_stream = header("content-type").is_some_and(|(_, kind): (_, IString)| kind.contains("stream"));
    let source = match response.unchecked_ref::<WorkerResponse>().worker_body() {
        Some(body) => Some(Source::Worker(body)),
        None => response.body().map(|stream| Source::Page(PageBody::new(&stream))),
    };
    let body = source.map(|source| Body::new(source, is_stream, abort));
    Ok(Response {
        status: response.status(),
        headers: HEADERS.into_iter().filter_map(header).collect(),
        body: stream::unfold(body, async |mut body| Some((body.as_mut()?.read().await.transpose()?, body)))
            .boxed_local(),
    })
}
