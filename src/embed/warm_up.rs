//! Renders a reply outside the document, so that the browser has compiled that code before the first real one arrives.
//!
//! Chromium compiles each wasm function at its first call, on the main thread.

use gloo::timers::future::TimeoutFuture;
use yew::{AttrValue, Renderer, props};

use super::window::document;
use crate::{MessageView, MessageViewProps, Segment};

/// The first render, and a message from the shell, have priority.
const DELAY_MS: u32 = 500;
/// It has no code block, formula or image, which would start a download.
const SAMPLE: &str = "Text, **bold** and `code`.\n\n- An item\n";

/// Does nothing if the page shows a reply after `DELAY_MS`.
pub async fn render_sample_reply(locale: AttrValue) {
    TimeoutFuture::new(DELAY_MS).await;
    let has_reply = matches!(document().query_selector("[data-role=assistant] [data-part=text]"), Ok(Some(_)));
    let Some(root) = document().create_element("div").ok().filter(|_| !has_reply) else { return };
    let props = props!(MessageViewProps { segments: vec![Segment::text(SAMPLE)], locale });
    let app = Renderer::<MessageView>::with_root_and_props(root, props).render();
    TimeoutFuture::new(0).await;
    app.destroy();
}
