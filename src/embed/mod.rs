//! The iframe page: `config.json`, the query string, and the bridge to `embed.js`. It needs the Cargo feature `embed`,
//! and is built on the crate's public API, apart from the calls that load chunks.
//!
//! This is a whole `main.rs`. `examples/branded` has the `index.html` and `Trunk.toml` to go with it.
//!
//! ```no_run
//! use yew::prelude::*;
//! use yew_chatbot::embed::{self, Brand};
//!
//! embed::run(Brand::new().with_props(|props| {
//!     props.title.get_or_insert("Acme".into());
//!     props.above_composer = html! { <small>{ "Answers can be wrong." }</small> };
//! }));
//! ```

mod appearance;
mod assets;
mod backend;
mod boot;
mod bridge;
mod channel;
mod command;
mod conversation_source;
mod events;
mod forget;
mod host_functions;
mod methods;
mod options;
mod page;
mod script_renderer;
mod view;
mod warm_up;
mod window;

use crate::{ChatOptions, ChatbotProps};

/// A team's own changes to the page. They are made after the options are read, and again whenever those change.
pub struct Brand {
    props: Box<dyn Fn(&mut ChatbotProps)>,
    chat: Box<dyn Fn(&mut ChatOptions)>,
}

impl Brand {
    /// No changes.
    pub fn new() -> Self {
        Self { props: Box::new(|_| {}), chat: Box::new(|_| {}) }
    }

    /// Changes what is rendered: renderers, slots, text and colours. A prop that an option has set is already filled in,
    /// so `get_or_insert` gives a default that a site can still override.
    #[must_use]
    pub fn with_props(self, change: impl Fn(&mut ChatbotProps) + 'static) -> Self {
        Self { props: Box::new(change), ..self }
    }

    /// Changes how the conversation runs, such as by adding tools or an approval policy.
    #[must_use]
    pub fn with_chat(self, change: impl Fn(&mut ChatOptions) + 'static) -> Self {
        Self { chat: Box::new(change), ..self }
    }
}

impl Default for Brand {
    fn default() -> Self {
        Self::new()
    }
}

/// Takes over the document's body and shows the chat. Call it once, from `main`.
pub fn run(brand: Brand) {
    yew::set_custom_panic_hook(Box::new(|panic| {
        gloo::console::error!(panic.to_string());
        boot::crash();
    }));
    wasm_bindgen_futures::spawn_local(page::run(brand));
}
