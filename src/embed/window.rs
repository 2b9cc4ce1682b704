//! Reads the browsing context: the URL, the parent window and the languages.

use gloo::events::EventListener;
use js_sys::Reflect;
use wasm_bindgen::prelude::*;
use web_sys::{Document, HtmlElement, Url, Window};

use super::options::{Browser, ParsedUrl};
use crate::Json;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = CSS, js_name = supports)]
    fn css_supports(property: &str, value: &str) -> bool;

    #[wasm_bindgen(js_namespace = Object, js_name = fromEntries)]
    fn object_from_entries(entries: &JsValue) -> JsValue;
}

pub fn window() -> Window {
    web_sys::window().expect("the iframe page runs in a window")
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

pub struct WebBrowser;

impl Browser for WebBrowser {
    fn parse_url(&self, url: &str) -> Option<ParsedUrl> {
        let url = Url::new_with_base(url, &window().location().href().ok()?).ok()?;
        matches!(&*url.protocol(), "http:" | "https:" | "ws:" | "wss:").then(|| ParsedUrl {
            href: url.href(),
            origin: url.origin().strip_prefix("ws").map_or_else(|| url.origin(), |rest| format!("http{rest}")),
            hostname: url.hostname(),
        })
    }

    fn is_colour(&self, colour: &str) -> bool {
        css_supports("color", colour)
    }
}

/// The query string, as an object of strings.
pub fn read_query() -> Json {
    let read = || {
        let parameters = Url::new(&window().location().href().ok()?).ok()?.search_params();
        js_sys::JSON::stringify(&object_from_entries(&parameters)).ok()?.as_string()?.parse().ok()
    };
    read().unwrap_or_default()
}

/// The window that frames this one.
pub fn find_parent() -> Option<Window> {
    window().parent().ok().flatten().filter(|parent| *parent != window())
}

/// The origin that the loader claims for its page. Only a response to a message sent to that origin proves it.
pub fn read_loader_origin() -> Option<String> {
    let fragment = window().location().hash().ok()?;
    let claim = fragment.strip_prefix("#loader=")?.split('&').next()?;
    // In any other spelling, such as `*`, a response would prove nothing.
    Some(WebBrowser.parse_url(claim).map(|url| url.origin).filter(|origin| origin == claim).unwrap_or("null".into()))
}

/// The origin of `parent`; `null` if it has none or hides it.
pub fn detect_origin(parent: &Window) -> String {
    let same_origin = || parent.location().origin().ok();
    let ancestor = || {
        let ancestors = Reflect::get(&window().location(), &"ancestorOrigins".into()).ok()?;
        Reflect::get_u32(&ancestors, 0).ok()?.as_string()
    };
    // Firefox lists no ancestors. A referrer from our own origin is an earlier page in this frame, not the parent.
    let referrer = || {
        let origin = Url::new(&document().referrer()).ok()?.origin();
        (origin != window().origin()).then_some(origin)
    };
    same_origin().or_else(ancestor).or_else(referrer).unwrap_or("null".into())
}

/// The user's languages, the preferred one first.
pub fn read_languages() -> Vec<String> {
    window().navigator().languages().iter().filter_map(|tag| tag.as_string()).collect()
}

/// Reloads this page when it returns from the back-forward cache.
pub fn reload_when_restored() {
    let listener = EventListener::new(&window(), "pageshow", |event| {
        if Reflect::get(event, &"persisted".into()).is_ok_and(|is_persisted| is_persisted.is_truthy()) {
            _ = window().location().reload();
        }
    });
    listener.forget();
}

pub fn focus_composer() {
    if let Ok(Some(composer)) = document().query_selector("[data-part=composer]") {
        _ = composer.unchecked_into::<HtmlElement>().focus();
    }
}
