//! The highlighter, the typesetter and the diagram renderer: scripts from `static/extras/` that are fetched when first needed.

use js_sys::{Map, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

use super::url;

#[wasm_bindgen]
extern "C" {
    fn import(url: &str) -> Promise;

    pub(super) type Script;
    #[wasm_bindgen(method, catch)]
    fn highlight(this: &Script, code: &str, language: &str) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn typeset(this: &Script, tex: &str, is_display: bool, target: &Element) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch, js_name = renderDiagram)]
    fn render_diagram(this: &Script, source: &str, target: &Element) -> Result<Promise, JsValue>;
}

thread_local! {
    /// Importing a script again would take a task, and so a frame, or repeat a request that failed.
    static SCRIPTS: Map = Map::new();
}

pub(super) async fn load(folder: &str, name: &str) -> Option<Script> {
    let url = url::resolve(&[folder.trim_end_matches('/'), "/", name].concat())?.href();
    let key = JsValue::from_str(&url);
    let script = SCRIPTS.with(|scripts| {
        if !scripts.has(&key) {
            scripts.set(&key, &import(&url));
        }
        scripts.get(&key).unchecked_into::<Promise>()
    });
    JsFuture::from(script).await.ok().map(JsCast::unchecked_into)
}

/// A colour for each byte of `code`, 0 being none, unless the language is unknown or the script cannot be had.
pub async fn highlight(folder: &str, code: &str, language: &str) -> Option<Vec<u8>> {
    let colours = load(folder, "highlight.js").await?.highlight(code, language).ok()?;
    Some(JsFuture::from(colours).await.ok()?.dyn_into::<Uint8Array>().ok()?.to_vec())
}

/// Puts `tex` into `target` as MathML, unless it is not valid or the script cannot be had.
pub async fn typeset(folder: &str, tex: &str, is_display: bool, target: &Element) -> Option<()> {
    let done = load(folder, "maths.js").await?.typeset(tex, is_display, target).ok()?;
    JsFuture::from(done).await.ok().map(drop)
}

/// Renders the Mermaid `source` into `target` and returns the diagram's description, which may be empty. Returns `None`
/// if `source` is invalid or the script fails to load from `base_url`.
pub async fn render_diagram(base_url: &str, source: &str, target: &Element) -> Option<String> {
    let description = load(base_url, "diagram.js").await?.render_diagram(source, target).ok()?;
    JsFuture::from(description).await.ok()?.as_string()
}
