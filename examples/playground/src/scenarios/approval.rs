use yew::prelude::*;
use yew_chatbot::{Chatbot, Ruling, Shared, ToolCall};

use super::Demo;

/// The panel needs no set-up. A policy is optional,
/// and may decide before the person is asked.
#[component]
pub fn Approval(demo: &Demo) -> Html {
    let policy = use_callback((), |call: Shared<ToolCall>, ()| {
        let path = call.argument("file_path")?;
        let refusal = Ruling::Deny("Secrets are off limits.".into());
        path.ends_with(".env").then_some(refusal)
    });
    html! { <Chatbot approval_policy={policy} ..demo.chatbot() /> }
}
