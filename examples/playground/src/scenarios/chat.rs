use yew::prelude::*;
use yew_chatbot::Chatbot;

use super::Demo;

/// Nothing here needs setting up. In your own app:
///
/// `<Chatbot config={Config::asgard("/bot")} />`
#[component]
pub fn Chat(demo: &Demo) -> Html {
    // `demo` adds the locale, the theme and a
    // `transport` that reaches the scripted agent.
    html! { <Chatbot ..demo.chatbot() /> }
}
