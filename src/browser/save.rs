//! Hands a file to the reader.

use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsCast;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

/// Safari reads the address only once the reader has confirmed the download.
const URL_LIFETIME_MS: u32 = 60_000;

/// Saves `bytes` as a download called `name`.
pub fn save(name: &str, media_type: &str, bytes: &[u8]) -> Option<()> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(bytes)), &options).ok()?;
    let url = Url::create_object_url_with_blob(&blob).ok()?;
    save_url(name, &url);
    Timeout::new(URL_LIFETIME_MS, move || _ = Url::revoke_object_url(&url)).forget();
    Some(())
}

/// Saves the content of a `data:` or `blob:` address, which is never opened as a page.
pub fn save_url(name: &str, url: &str) -> Option<()> {
    let link: HtmlAnchorElement = web_sys::window()?.document()?.create_element("a").ok()?.unchecked_into();
    link.set_href(url);
    link.set_download(name);
    link.click();
    Some(())
}
