//! The page id, which a reload preserves and any other navigation replaces. `Persist::Reload` entries belong to one id.
//!
//! `static/loader/page-id.js` maintains the same `sessionStorage` entry for the host page.

use std::cell::Cell;

use gloo::events::EventListener;
use js_sys::{Date, Reflect, Symbol};
use web_sys::{Event, Window};

use super::environment::Browser;
use crate::{
    browser::random::random_id,
    model::{Json, JsonObject, ObjectBuilder},
    storage::{Area, Environment},
};

/// In the `Session` area, `{ id, hiddenAt, historyLength, hasOpener }`. In the `Reload` area, the id that its entries
/// belong to.
const ENTRY: &str = "page";
/// The key of the symbol under which the top window holds the id.
const MARKER_KEY: &str = "yew-chatbot:page";
/// Covers the coarsening of `Date.now()` and `performance.timeOrigin`.
const CLOCK_TOLERANCE_MS: f64 = 100.0;
/// How long a reloading parent may take to create its frame again.
const FRAME_RELOAD_TIMEOUT_MS: f64 = 10_000.0;
/// Browsers cap `history.length`, so from here on a navigation may leave it unchanged.
const MAX_HISTORY_LENGTH: u64 = 50;

thread_local! {
    static HAS_ID: Cell<bool> = const { Cell::new(false) };
    static MOUNT_COUNT: Cell<usize> = const { Cell::new(0) };
}

/// Deletes the `Reload` entries unless they belong to `id`.
pub fn set_id(id: &str) {
    HAS_ID.set(true);
    if Browser.get(Area::Reload, ENTRY).is_none_or(|previous_id| previous_id != id) {
        clear_entries();
        _ = Browser.set(Area::Reload, ENTRY, id);
    }
}

/// Determines the id from this document's own navigation, unless it has one.
pub fn detect_id_once() {
    let Some(window) = web_sys::window().filter(|_| !HAS_ID.get()) else { return };
    let entry: Json = Browser.get(Area::Session, ENTRY).and_then(|entry| entry.parse().ok()).unwrap_or_default();
    let entry = entry.object();
    let id = entry.text("id").filter(|_| is_same_page(&window, &entry)).map_or_else(random_id, String::from);
    if let Ok(Some(top)) = window.top() {
        Reflect::set(&top, &Symbol::for_(MARKER_KEY), &id.as_str().into()).ok();
    }
    set_id(&id);
    write_entry(&id, None);
    let hidden_id = id.clone();
    EventListener::new(&window, "pagehide", move |_| write_entry(&hidden_id, Some(Date::now() as u64))).forget();
    let on_page_show = move |event: &Event| {
        if is_restored_from_cache(event) {
            clear_entries();
            set_id(&id);
            write_entry(&id, None);
        }
    };
    EventListener::new(&window, "pageshow", on_page_show).forget();
}

fn write_entry(id: &str, hidden_at: Option<u64>) {
    let entry =
        ObjectBuilder::new().with("id", id).with("hiddenAt", &hidden_at).with("historyLength", &read_history_length());
    _ = Browser.set(Area::Session, ENTRY, entry.with("hasOpener", &has_opener()).build().as_str());
}

/// Whether another tab opened this one, which then started with a copy of that tab's `sessionStorage`.
fn has_opener() -> bool {
    web_sys::window().and_then(|window| window.top().ok()??.opener().ok()).is_some_and(|opener| opener.is_truthy())
}

fn read_history_length() -> Option<u64> {
    let history = Reflect::get(&*web_sys::window()?, &"history".into()).ok()?;
    Some(Reflect::get(&history, &"length".into()).ok()?.as_f64()? as u64)
}

/// Whether `entry` was written by this page, or by the one that it is a reload of.
///
/// An entry without `hiddenAt` is from a sibling frame, from a crashed or discarded page, or from the tab that opened
/// this one.
fn is_same_page(window: &Window, entry: &JsonObject<'_>) -> bool {
    let hidden_at = entry.number("hiddenAt");
    if is_reload_since(window, hidden_at) {
        return true;
    }
    let Ok(Some(top)) = window.top() else { return false };
    // Reading the marker fails if the top window has another origin.
    match (Reflect::get(&top, &Symbol::for_(MARKER_KEY)).map(|id| id.as_string()), hidden_at) {
        (Ok(Some(id)), _) => hidden_at.is_none() && entry.text("id").is_some_and(|entry_id| *entry_id == *id),
        (Ok(None), _) => is_reload_since(&top, hidden_at),
        (Err(_), None) => entry.flag("hasOpener") == has_opener(),
        // A frame reports `navigate` when its parent reloads. Unlike a link, a reload adds no history entry.
        (Err(_), Some(hidden_at)) => {
            let history_length = entry.count("historyLength");
            read_navigation(window).is_some_and(|(navigation_type, started_at)| {
                navigation_type == "navigate" && started_at - hidden_at < FRAME_RELOAD_TIMEOUT_MS
            }) && history_length.is_some_and(|length| length < MAX_HISTORY_LENGTH)
                && history_length == read_history_length()
        }
    }
}

/// Whether the document of `window` is a reload of the one that was hidden at `hidden_at`, or that was never hidden.
fn is_reload_since(window: &Window, hidden_at: Option<f64>) -> bool {
    let was_discarded = window
        .document()
        .is_some_and(|document| Reflect::get(&document, &"wasDiscarded".into()).is_ok_and(|flag| flag.is_truthy()));
    read_navigation(window).is_some_and(|(navigation_type, started_at)| match hidden_at {
        // A navigation starts before the previous document is hidden.
        Some(hidden_at) => navigation_type == "reload" && started_at - hidden_at < CLOCK_TOLERANCE_MS,
        None => navigation_type == "reload" || was_discarded,
    })
}

/// The type of the navigation that loaded the document of `window`, and its start time.
fn read_navigation(window: &Window) -> Option<(String, f64)> {
    let performance = window.performance()?;
    let navigation_type = Reflect::get(&performance.get_entries_by_type("navigation").get(0), &"type".into());
    Some((navigation_type.ok()?.as_string()?, performance.time_origin()))
}

/// Whether the `pageshow` event restores the page from the back-forward cache.
pub fn is_restored_from_cache(event: &Event) -> bool {
    Reflect::get(event, &"persisted".into()).is_ok_and(|is_persisted| is_persisted.is_truthy())
}

/// Deletes what is kept under `Persist::Reload`.
pub fn clear_entries() {
    for name in Browser.list_suffixes(Area::Reload, "").iter().filter(|name| *name != ENTRY) {
        Browser.remove(Area::Reload, name);
    }
}

/// Counts a mounted chat. A single-page app signs users in without navigating, so dropping the last guard deletes the
/// `Reload` entries.
pub struct MountGuard(());

impl MountGuard {
    pub fn acquire() -> Self {
        MOUNT_COUNT.set(MOUNT_COUNT.get() + 1);
        Self(())
    }
}

impl Drop for MountGuard {
    fn drop(&mut self) {
        MOUNT_COUNT.set(MOUNT_COUNT.get() - 1);
        if MOUNT_COUNT.get() == 0 && HAS_ID.get() {
            clear_entries();
        }
    }
}
