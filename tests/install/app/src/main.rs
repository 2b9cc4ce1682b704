//! A newcomer's first app. tests/browser/install.spec.js builds it outside the checkout.

use yew::prelude::*;
use yew_chatbot::{Chatbot, Config, ToolCallGroupContext, ToolCallStatus};

#[component]
fn App() -> Html {
    let progress = use_callback((), |group: ToolCallGroupContext, _| {
        let done = group.items.iter().filter(|item| item.status == ToolCallStatus::Completed).count();
        html! { <p>{ format!("{done} / {} steps completed", group.items.len()) }</p> }
    });
    html! {
        <Chatbot config={Config::asgard("/bot")} custom_channel_id="my-channel" locale="zh-TW"
                 render_tool_call_group={progress} />
    }
}

fn main() {
    let window = web_sys::window().unwrap();
    let in_shadow_root = window.location().search().unwrap().contains("shadow");
    let renderer = if in_shadow_root {
        let host = window.document().unwrap().get_element_by_id("host").unwrap();
        yew::Renderer::<App>::with_root(host.shadow_root().unwrap().first_element_child().unwrap())
    } else {
        yew::Renderer::<App>::new()
    };
    renderer.render();
}
