use serde_json::json;
use yew::prelude::*;
use yew_chatbot::{
    MessageView, Segment, ToolCall, ToolCallStatus, ToolSummaries,
};

use super::Demo;

#[component]
pub fn Summaries(demo: &Demo) -> Html {
    let summaries = use_memo((), |()| {
        ToolSummaries::new()
            .with("read_file", |call| call.argument("path"))
            .with("search_docs", |call| {
                Some(format!("“{}”", call.argument("query")?))
            })
    });
    let segments = vec![
        completed("search_docs", json!({ "query": "refunds" }), "3 pages"),
        completed(
            "read_file",
            json!({ "path": "help/refunds.md" }),
            "# Refunds",
        ),
    ];
    html! {
        <MessageView {segments} class="sheet"
                     tool_summaries={(*summaries).clone()}
                     locale={&demo.locale} theme={demo.theme} />
    }
}

fn completed(
    name: &'static str,
    input: serde_json::Value,
    result: &str,
) -> Segment {
    let mut call = ToolCall::new(name, name, input);
    call.status = ToolCallStatus::Completed;
    call.result = Some(json!(result).into());
    call.into()
}
