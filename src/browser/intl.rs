//! What the browser knows of the reader's languages.

use js_sys::{Array, Function, JSON, Reflect};
use wasm_bindgen::{JsCast, JsValue};

/// The `format` function of an `Intl.NumberFormat` or an `Intl.DateTimeFormat`.
pub struct Formatter(Function);

impl Formatter {
    /// `None` if `Intl` rejects the `language` tag or the JSON object `options`.
    pub fn new(class_name: &str, language: &str, options: &str) -> Option<Self> {
        // `Reflect` catches the exception.
        let get = |object: &JsValue, name: &str| Reflect::get(object, &name.into()).ok();
        let constructor: Function = get(&get(&js_sys::global(), "Intl")?, class_name)?.unchecked_into();
        let arguments = Array::of2(&language.into(), &JSON::parse(options).ok()?);
        Some(Self(get(&Reflect::construct(&constructor, &arguments).ok()?, "format")?.unchecked_into()))
    }

    pub fn format(&self, value: &JsValue) -> Option<String> {
        self.0.call1(&JsValue::NULL, value).ok()?.as_string()
    }
}

/// The reader's languages, the preferred one first.
pub fn languages() -> Vec<String> {
    let languages = super::appearance::window().map(|window| window.navigator().languages());
    languages.iter().flat_map(|languages| languages.iter()).filter_map(|tag| tag.as_string()).collect()
}
