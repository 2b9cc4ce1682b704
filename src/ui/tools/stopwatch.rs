//! The time that a call has taken so far. It ticks only while the call runs, so an idle chat has no timer.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use crate::model::Timestamp;

/// Most calls are over sooner, and starting an animation for one costs more than the rest of its row.
const FIRST_TICK_MS: u64 = 300;

/// The milliseconds from `since` to the last tick: 0 at first, and then anew at each whole second.
#[hook]
pub fn use_stopwatch(since: Option<Timestamp>) -> Option<u64> {
    let last_tick = use_state(|| (None, 0_u64));
    let shown = if last_tick.0 == since { last_tick.1 } else { 0 };
    use_effect(move || {
        let tick = since.map(|start| {
            let elapsed = move || (js_sys::Date::now() as Timestamp).saturating_sub(start);
            let due = if shown == 0 { FIRST_TICK_MS } else { (shown + 1).next_multiple_of(1000) };
            // A row that is mounted late catches up at once.
            let wait = due.saturating_sub(elapsed()).min(1000);
            Timeout::new(wait as u32, move || last_tick.set((since, elapsed().max(FIRST_TICK_MS))))
        });
        move || drop(tick)
    });
    since.map(|_| shown)
}
