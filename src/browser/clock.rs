//! The browser's two clocks.

use wasm_bindgen::prelude::wasm_bindgen;

use crate::engine::Time;

#[wasm_bindgen]
extern "C" {
    /// Milliseconds since the page began to load. Unlike the system clock, it never goes back.
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn read_monotonic_ms() -> f64;
}

pub fn read_time() -> Time {
    Time { monotonic_ms: read_monotonic_ms() as u64, unix_ms: js_sys::Date::now() as u64 }
}

/// How many calendar days before today `unix_ms` is, in the user's time zone. A future time is 0.
pub fn count_days_ago(unix_ms: u64) -> u32 {
    let to_day =
        |date: js_sys::Date| ((date.get_time() / 60_000.0 - date.get_timezone_offset()) / (24.0 * 60.0)).floor();
    (to_day(js_sys::Date::new_0()) - to_day(js_sys::Date::new(&(unix_ms as f64).into()))) as u32
}
