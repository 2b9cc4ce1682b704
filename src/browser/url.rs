//! Which host an address leads to, and whether the owner allows it.

use web_sys::Url;

use crate::model::IString;

/// `url` as the page would read it.
pub fn resolve(url: &str) -> Option<Url> {
    let page = web_sys::window()?.document()?.base_uri().ok()??;
    Url::new_with_base(url, &page).ok()
}

/// Whether `url` is on the page's own origin.
pub fn is_same_origin(url: &str) -> bool {
    resolve(url).zip(web_sys::window()).is_some_and(|(url, window)| url.origin() == window.origin())
}

/// The host that the browser would ask for `url`, if that is an `http` or `https` address.
///
/// Only the browser's own parser can tell: `https://good.example@bad.example\` has fooled many others.
pub fn host_of(url: &str) -> Option<IString> {
    let url = resolve(url)?;
    matches!(url.protocol().as_str(), "https:" | "http:").then(|| url.hostname().into())
}

/// Whether `host`, from [`host_of`], is one of `allowed`. Subdomains are other hosts.
pub fn is_allowed_host(host: &str, allowed: &[IString]) -> bool {
    // Read as an address, an entry in capitals or in Unicode gets the same spelling as `host`.
    allowed.iter().any(|entry| host_of(&format!("https://{entry}")).is_some_and(|entry| entry == host))
}
