use yew::prelude::*;
use yew_chatbot::{Chatbot, ToolCallGroupContext};

use super::Demo;

#[component]
pub fn GroupTitle(demo: &Demo) -> Html {
    let retitle = use_callback(
        demo.words.clone(),
        |group: ToolCallGroupContext, words| {
            let is_busy = group.items.iter().any(|item| item.status.is_open());
            let title = if is_busy { &words.working } else { &words.checked };
            group.render_default_content_with_title(title.clone())
        },
    );
    html! {
        <Chatbot render_tool_call_group={retitle}
                 ..demo.chatbot() />
    }
}
