//! Copies text, also where the Clipboard API is missing (plain HTTP) or refused (a frame without the permission).

use std::{cell::Cell, rc::Rc};

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ClipboardEvent, HtmlDocument};

/// Puts `text` on the clipboard and says whether that worked. Browsers allow it only just after a click or a key.
pub async fn copy(text: &str) -> bool {
    let Some(window) = web_sys::window() else { return false };
    let clipboard = window.navigator().clipboard();
    if !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok() {
        return true;
    }
    window.document().is_some_and(|document| copy_by_command(document.unchecked_ref(), text))
}

/// Answers the `copy` event itself, so that neither the focus nor the selection has to move.
fn copy_by_command(document: &HtmlDocument, text: &str) -> bool {
    let is_written = Rc::new(Cell::new(false));
    let write = {
        let (is_written, text) = (is_written.clone(), text.to_owned());
        move |event: &web_sys::Event| {
            let data = event.unchecked_ref::<ClipboardEvent>().clipboard_data();
            is_written.set(data.is_some_and(|data| data.set_data("text/plain", &text).is_ok()));
            event.prevent_default();
        }
    };
    let options = EventListenerOptions::enable_prevent_default();
    let _write = EventListener::new_with_options(document, "copy", options, write);
    // WebKit disables the command while nothing is selected, unless this event is cancelled.
    let _enable = EventListener::new_with_options(document, "beforecopy", options, web_sys::Event::prevent_default);
    document.exec_command("copy").unwrap_or(false) && is_written.get()
}
