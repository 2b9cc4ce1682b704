use yew::prelude::*;
use yew_chatbot::{Chatbot, ToolCallGroupContext, ToolCallStatus::Completed};

use super::Demo;

#[component]
pub fn CustomGroup(demo: &Demo) -> Html {
    let progress = use_callback(
        demo.words.clone(),
        |group: ToolCallGroupContext, words| {
            let all = group.items.len();
            let done = group
                .items
                .iter()
                .filter(|item| item.status == Completed)
                .count();
            html! {
                <label class="progress">
                    <progress value={done.to_string()} max={all.to_string()} />
                    { format!("{done} / {all} {}", words.steps_done) }
                </label>
            }
        },
    );
    html! {
        <Chatbot render_tool_call_group={progress}
                 ..demo.chatbot() />
    }
}
