//! What `static/boot.js` does for the page, and the declaration that carries it into every build.

use js_sys::{Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Element, MessagePort};

use super::options::Download;

// Nothing is imported from it. The declaration makes wasm-bindgen write the file out, also for a crate that only
// depends on this one. The hook in `Trunk.toml` moves it beside the page, where `scripts/bundle-boot.js` completes it.
#[wasm_bindgen(module = "/static/boot.js")]
extern "C" {
    type BootScript;
}

#[wasm_bindgen(js_namespace = yewChatbotBoot)]
extern "C" {
    #[wasm_bindgen(catch, js_name = config)]
    async fn await_config() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = download)]
    async fn fetch(url: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = importModule)]
    pub async fn import_module(url: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = loadImage)]
    pub async fn load_image(url: &str) -> Result<JsValue, JsValue>;

    /// The element to render into. The shell yields to what appears there.
    #[wasm_bindgen(js_name = createContainer)]
    pub fn create_container() -> Element;

    /// Removes and returns the messages that the user has sent from the shell, unless they were written in another
    /// `epoch` of the loader. The shell then moves its draft into the composer.
    #[wasm_bindgen(js_name = takeEarlyMessages)]
    pub fn take_early_messages(epoch: f64) -> Vec<JsValue>;

    /// Registers the text for a crash, and the `report` to post on `port`, since no Rust runs after one.
    #[wasm_bindgen(js_name = prepareForCrash)]
    pub fn prepare_for_crash(title: &str, detail: &str, reload: &str, port: Option<&MessagePort>, report: &str);

    /// Shows the registered text.
    pub fn crash();
}

/// `config.json`, which was requested while the wasm module was downloading.
pub async fn fetch_config() -> Option<Download> {
    parse_download(&await_config().await.ok()?)
}

pub async fn download(url: &str) -> Option<Download> {
    parse_download(&fetch(url).await.ok()?)
}

fn parse_download(response: &JsValue) -> Option<Download> {
    let field = |name: &str| Reflect::get(response, &name.into()).ok();
    let status = field("status")?.as_f64()? as u16;
    Some(Download { status, bytes: field("bytes")?.unchecked_into::<Uint8Array>().to_vec() })
}
