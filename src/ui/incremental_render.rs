//! Spreads a large render over several tasks, so that its beginning is painted at once and the page never blocks.

use std::cell::Cell;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

/// A timer with no delay would run before the browser has painted.
pub const FRAME_MS: u32 = 20;

/// Renders the component again in a later task while `has_more`. The component goes one step further with each render.
#[hook]
pub fn use_next_step(has_more: bool) {
    let (update, is_in_progress) = (use_force_update(), use_memo((), |()| Cell::new(false)));
    let delay_ms = if is_in_progress.replace(has_more) { 0 } else { FRAME_MS };
    use_effect(move || {
        let next_step = has_more.then(|| Timeout::new(delay_ms, move || update.force_update()));
        move || drop(next_step)
    });
}
