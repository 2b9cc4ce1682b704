//! The iframe page, as `dist/` ships it.

use yew_chatbot::embed::{self, Brand};

/// Smaller and faster than the standard library's allocator.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    embed::run(Brand::new());
}
