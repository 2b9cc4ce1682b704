//! Logbook: the stock iframe page and loader, with its own name, colours and way of showing tool calls.

mod timeline;

use yew_chatbot::embed::{self, Brand};

fn main() {
    embed::run(Brand::new().with_props(|props| {
        props.title.get_or_insert("Logbook".into());
        props.avatar.get_or_insert("logo.svg".into());
        props.render_tool_call_group = Some(timeline::render.into());
    }));
}
