//! The binding of `static/extras/mcp-app.js`, which runs an MCP App in its sandbox.

use futures::future::{FutureExt, LocalBoxFuture};
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Element;

use super::extras;
use crate::model::Json;

#[wasm_bindgen]
extern "C" {
    type Script;
    #[wasm_bindgen(method, catch, js_name = mountApp)]
    fn mount_app(this: &Script, container: &Element, sandbox_url: &str, backend: &Function) -> Result<Host, JsValue>;

    type Host;
    #[wasm_bindgen(method)]
    fn update(this: &Host, state: &str);
    #[wasm_bindgen(method)]
    fn destroy(this: &Host);
}

/// Performs a method with its parameters. The error is a message for the app.
pub type Handler = dyn Fn(&str, Json) -> LocalBoxFuture<'static, Result<Json, String>>;

/// A mounted app. Dropping it removes the frame.
pub struct AppFrame {
    host: Host,
    _backend: Closure<dyn Fn(String, String) -> Promise>,
}

impl AppFrame {
    /// Returns `None` if the script does not load from `extras_url`, or rejects `sandbox_url`.
    pub async fn mount(
        extras_url: &str,
        container: &Element,
        sandbox_url: &str,
        handler: Box<Handler>,
    ) -> Option<Self> {
        let script: Script = extras::load(extras_url, "mcp-app.js").await?.unchecked_into();
        let backend = Closure::<dyn Fn(String, String) -> Promise>::new(move |method: String, params: String| {
            let result = handler(&method, params.parse().unwrap_or_default());
            future_to_promise(result.map(|result| result.map(|json| json.as_str().into()).map_err(JsValue::from)))
        });
        let host = script.mount_app(container, sandbox_url, backend.as_ref().unchecked_ref());
        let host = host
            .inspect_err(|error| {
                gloo::console::error!(error);
            })
            .ok()?;
        Some(Self { host, _backend: backend })
    }

    /// `state` is an `AppState` of the script.
    pub fn update(&self, state: &Json) {
        self.host.update(state.as_str());
    }
}

impl Drop for AppFrame {
    fn drop(&mut self) {
        self.host.destroy();
    }
}
