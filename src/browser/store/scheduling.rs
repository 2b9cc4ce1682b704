//! Lets the page handle events, or paint, between two pieces of storage work.

use js_sys::Promise;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

use crate::browser::appearance::is_hidden;

/// A frame that is out of view gets no animation frames.
const PAINT_TIMEOUT_MS: i32 = 200;

/// Resumes in a new task. A timer would be throttled in a hidden tab.
pub async fn yield_to_event_loop() {
    let Ok(channel) = MessageChannel::new() else { return };
    let delivery = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    if channel.port2().post_message(&JsValue::NULL).is_ok() {
        _ = JsFuture::from(delivery).await;
    }
    channel.port1().close();
}

/// Resumes in a task after the next frame, so that what has just been rendered does not wait for the work that follows.
pub async fn wait_for_paint() {
    if let Some(window) = web_sys::window().filter(|_| !is_hidden()) {
        let frame = Promise::new(&mut |resolve, _| {
            _ = window.request_animation_frame(&resolve);
            _ = window.set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, PAINT_TIMEOUT_MS);
        });
        _ = JsFuture::from(frame).await;
    }
    yield_to_event_loop().await;
}
