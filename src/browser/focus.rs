//! Moves the focus without moving the page around the widget.

use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::Node;

#[wasm_bindgen]
extern "C" {
    type Focusable;

    #[wasm_bindgen(method)]
    fn focus(this: &Focusable, options: &Object);
}

/// Focuses `element`. A plain `focus()` would also scroll every ancestor, the host page included.
pub fn focus(element: &Node) {
    let options = Object::new();
    _ = Reflect::set(&options, &"preventScroll".into(), &JsValue::TRUE);
    element.unchecked_ref::<Focusable>().focus(&options);
}
