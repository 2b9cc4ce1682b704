//! Uploads a file to a server, as a form.

use futures::{StreamExt, stream};
use gloo::events::EventListener;
use js_sys::Promise;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, EventTarget, FormData, ProgressEvent, XmlHttpRequest};
use yew::Callback;

use super::{Response, abort::AbortOnDrop};
use crate::{
    model::IString,
    protocol::{Credentials, Request},
};

/// A file on its way to the server, for [`Transport::upload`](super::Transport::upload).
#[derive(Clone)]
#[non_exhaustive]
pub struct Upload {
    /// The file's name.
    pub name: IString,
    /// Its content and media type.
    pub content: Blob,
    /// Takes how much has been sent, from 0 to 100.
    pub on_progress: Callback<u8>,
}

impl Upload {
    /// The multipart body: the fields of the request's own, then the file.
    pub(super) fn form(&self, request: &Request) -> Result<FormData, JsValue> {
        let form = FormData::new()?;
        for (name, value) in request.body.as_ref().map(|body| body.object()).unwrap_or_default().fields() {
            form.append_with_str(name, &value.text().unwrap_or_default())?;
        }
        form.append_with_blob_and_filename("file", &self.content, &self.name)?;
        Ok(form)
    }

    /// Sends it with `XMLHttpRequest`, since `fetch` tells nothing of an upload's progress.
    pub(super) async fn send(&self, request: &Request) -> Result<Response, JsValue> {
        let xhr = AbortOnDrop(XmlHttpRequest::new()?, |xhr| _ = xhr.abort());
        xhr.0.open(request.method, &request.url)?;
        xhr.0.set_with_credentials(request.credentials == Credentials::Include);
        request.headers.iter().try_for_each(|(name, value)| xhr.0.set_request_header(name, value))?;
        let on_progress = self.on_progress.clone();
        let _progress = EventListener::new(&*xhr.0.upload()?, "progress", move |event| {
            let event: &ProgressEvent = event.unchecked_ref();
            on_progress.emit((event.loaded() * 100.0 / event.total()) as u8);
        });
        xhr.0.send_with_opt_form_data(Some(&self.form(request)?))?;
        load_end(&xhr.0).await;
        let status = xhr.0.status().ok().filter(|status| *status != 0).ok_or(JsValue::NULL)?;
        let body = xhr.0.response_text()?.unwrap_or_default().into_bytes();
        Ok(Response { status, headers: Vec::new(), body: stream::iter([Ok(body)]).boxed_local() })
    }
}

async fn load_end(target: &EventTarget) {
    let end = Promise::new(&mut |resolve, _| _ = target.add_event_listener_with_callback("loadend", &resolve));
    _ = JsFuture::from(end).await;
}
