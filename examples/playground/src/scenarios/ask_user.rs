use yew::prelude::*;
use yew_chatbot::Chatbot;

use super::Demo;

/// Registers the client tool `ask_user`. A server's own
/// questions get the same form with no set-up.
#[component]
pub fn AskUser(demo: &Demo) -> Html {
    html! { <Chatbot ask_user=true ..demo.chatbot() /> }
}
