//! The browser's text selection.

use wasm_bindgen::prelude::*;
use web_sys::Node;

#[wasm_bindgen]
extern "C" {
    type SelectionRoot;
    #[wasm_bindgen(method, catch, js_name = getSelection)]
    fn selection(this: &SelectionRoot) -> Result<Option<Selection>, JsValue>;

    pub type Selection;
    #[wasm_bindgen(method, getter, js_name = anchorNode)]
    pub fn anchor_node(this: &Selection) -> Option<Node>;
    #[wasm_bindgen(method, getter, js_name = focusNode)]
    pub fn focus_node(this: &Selection) -> Option<Node>;
    #[wasm_bindgen(method, getter, js_name = isCollapsed)]
    pub fn is_collapsed(this: &Selection) -> bool;
}

/// The selection of the tree that contains `node`. Only Chromium gives a shadow root a selection of its own.
pub fn read_selection(node: &Node) -> Option<Selection> {
    let read = |root: Node| root.unchecked_into::<SelectionRoot>().selection().ok()?;
    read(node.get_root_node()).or_else(|| read(node.owner_document()?.into()))
}
