use yew::prelude::*;
use yew_chatbot::Chatbot;

use super::Demo;

/// Asgard takes the ratings itself. On the other
/// protocols, read them from `on_event`.
#[component]
pub fn Actions(demo: &Demo) -> Html {
    html! { <Chatbot feedback=true ..demo.chatbot() /> }
}
