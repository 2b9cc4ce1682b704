use yew::prelude::*;
use yew_chatbot::Chatbot;

use super::Demo;

/// A hidden group's approvals are still asked.
#[component]
pub fn HiddenGroups(demo: &Demo) -> Html {
    let hide = use_callback((), |_, ()| Html::default());
    html! {
        <Chatbot render_tool_call_group={hide}
                 ..demo.chatbot() />
    }
}
