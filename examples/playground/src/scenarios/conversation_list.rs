use yew::prelude::*;
use yew_chatbot::{Chatbot, Persist};

use super::Demo;

/// The list is a sidebar in a wide chat,
/// and a drawer in a narrow one.
#[component]
pub fn PastConversations(demo: &Demo) -> Html {
    html! {
        <Chatbot conversations=true
                 custom_channel_id="playground"
                 persist={Persist::Session}
                 ..demo.chatbot() />
    }
}
