//! The widget's CSS. Adopting it needs no set-up from the host, passes a strict CSP and works in a shadow root.

use std::cell::OnceCell;

use js_sys::{Array, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CssStyleSheet, Node, ShadowRoot};

use crate::browser::appearance;

/// The stylesheets in `static/styles/`, which `build.rs` joins and minifies.
const CSS: &str = include_str!(concat!(env!("OUT_DIR"), "/widget.css"));

thread_local! {
    static SHEET: OnceCell<Option<CssStyleSheet>> = const { OnceCell::new() };
}

/// The one sheet, which the first caller's `css` fills.
fn sheet(css: &str) -> Option<CssStyleSheet> {
    let parse = || CssStyleSheet::new().ok().filter(|sheet| sheet.replace_sync(css).is_ok());
    SHEET.with(|sheet| sheet.get_or_init(parse).clone())
}

/// Puts the widget's CSS in the cascade layer `name`, so that any rule of the page outranks it, a CSS reset too.
/// Call it in the browser, before the first widget is drawn.
pub fn layer_styles(name: &str) {
    sheet(&["@layer ", name, "{", CSS, "}"].concat());
}

/// Styles the document before a widget is in it, when it cannot yet be known whether it will be in a shadow root.
pub fn adopt_in_advance() {
    if let Some(document) = appearance::window().and_then(|window| window.document()) {
        set_adopted(&document, true);
    }
}

/// Adds the stylesheet to the shadow root that holds `node`, if any. A document with no widget of its own gives it up.
pub fn adopt(node: &Node) {
    let root = node.get_root_node();
    let is_in_shadow = root.has_type::<ShadowRoot>();
    if is_in_shadow {
        set_adopted(&root, true);
    }
    if let Some(document) = node.owner_document() {
        set_adopted(&document, !is_in_shadow || matches!(document.query_selector(".ycb"), Ok(Some(_))));
    }
}

fn set_adopted(root: &Node, is_adopted: bool) {
    let Some(sheet) = sheet(CSS).map(JsValue::from) else { return };
    let property = JsValue::from_str("adoptedStyleSheets");
    let Ok(sheets) = Reflect::get(root, &property).and_then(JsCast::dyn_into::<Array>) else { return };
    if sheets.includes(&sheet, 0) != is_adopted {
        // First, so that the host's own adopted sheets win a tie. Only another window's document refuses it.
        let ours = is_adopted.then(|| sheet.clone());
        let all: Array = ours.into_iter().chain(sheets.iter().filter(|other| *other != sheet)).collect();
        _ = Reflect::set(root, &property, &all);
    }
}
