use yew::prelude::*;
use yew_chatbot::{ChatEvent, Chatbot};

use super::Demo;

/// Sources and files are drawn for you.
/// Data parts are for the page.
#[component]
pub fn Sources(demo: &Demo) -> Html {
    let data = use_state(|| None);
    let on_event = use_callback(data.setter(), |event, data| {
        if let ChatEvent::Data { name, value } = event {
            data.set(Some(format!("{name} {value}")));
        }
    });
    html! {
        <>
            <Chatbot {on_event} ..demo.chatbot() />
            { demo.received(data.as_deref()) }
        </>
    }
}
