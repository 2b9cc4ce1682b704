//! Checks a schema's `pattern` with the browser's `RegExp`, whose dialect JSON Schema specifies.

use js_sys::RegExp;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Unlike `RegExp::new`, it catches the `SyntaxError`.
    #[wasm_bindgen(catch, js_name = RegExp)]
    fn compile_pattern(pattern: &str, flags: &str) -> Result<RegExp, JsValue>;
}

/// Whether `pattern` matches anywhere in `text`. One that does not compile is left to the server.
pub fn matches_pattern(pattern: &str, text: &str) -> bool {
    // Unicode mode rejects needless escapes such as `\-`, which other dialects allow.
    let expression = compile_pattern(pattern, "u").or_else(|_| compile_pattern(pattern, ""));
    expression.ok().is_none_or(|expression| expression.test(text))
}
