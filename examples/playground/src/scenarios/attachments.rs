use yew::prelude::*;
use yew_chatbot::Chatbot;

use super::Demo;

/// Files go to Asgard as blobs, and inside the
/// request on the other protocols.
#[component]
pub fn Attachments(demo: &Demo) -> Html {
    html! { <Chatbot uploads=true ..demo.chatbot() /> }
}
