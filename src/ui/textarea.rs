//! What the composer and the message editor share.

use gloo::timers::callback::Timeout;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::keys;
use crate::browser::appearance;

/// Whether this key sends the text, and does not add a line.
pub fn is_submit_key(event: &KeyboardEvent) -> bool {
    keys::is_submit(event) && (!is_touch_only() || event.ctrl_key() || event.meta_key())
}

/// An on-screen keyboard has no Shift+Enter, so there Enter adds a line and the button sends.
pub fn is_touch_only() -> bool {
    appearance::media("(hover: none) and (pointer: coarse)").is_some_and(|query| query.matches())
}

pub fn set_text(field: &HtmlTextAreaElement, text: &str) {
    if field.value() != text {
        field.set_value(text);
        fit_height(field);
    }
}

/// The `paste` handler of a field with `dir="auto"`. Chromium would search the text for its first letter again after
/// each pasted line, which takes quadratic time in a text of numbers.
pub fn suspend_auto_direction(event: Event) {
    let field: HtmlTextAreaElement = event.target_unchecked_into();
    field.set_dir(if field.matches(":dir(rtl)") == Ok(true) { "rtl" } else { "ltr" });
    Timeout::new(0, move || field.set_dir("auto")).forget();
}

/// Sizes the field to its text, in browsers where CSS cannot.
pub fn fit_height(field: &HtmlTextAreaElement) {
    thread_local!(static FITS_ITSELF: bool = appearance::supports("field-sizing: content"));
    if FITS_ITSELF.with(bool::clone) {
        return;
    }
    let style = field.style();
    // A margin reserves the field's height while it is measured, or the thread would grow and lose its scroll position.
    _ = style.set_property("margin-top", &style.remove_property("height").unwrap_or_default());
    if field.text_length() > 0 {
        _ = style.set_property("height", &format!("{}px", field.scroll_height()));
    }
    _ = style.remove_property("margin-top");
}
