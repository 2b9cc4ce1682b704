use yew::prelude::*;
use yew_chatbot::{ChatEvent, Chatbot};

use super::Demo;

/// A card's button sends a message, opens a link,
/// or emits an event for the page.
#[component]
pub fn Cards(demo: &Demo) -> Html {
    let last = use_state(|| None);
    let on_event = use_callback(last.setter(), |event, last| {
        if let ChatEvent::Emit { name, payload } = event {
            last.set(Some(format!("{name} {payload}")));
        }
    });
    html! {
        <>
            <Chatbot {on_event} ..demo.chatbot() />
            { demo.received(last.as_deref()) }
        </>
    }
}
