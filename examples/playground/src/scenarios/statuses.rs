use serde_json::json;
use yew::prelude::*;
use yew_chatbot::{MessageView, Segment, ToolCall, ToolCallStatus::*};

use super::Demo;

#[component]
pub fn Statuses(demo: &Demo) -> Html {
    let calls = [
        (Pending, "search_docs", json!({ "query": "refunds" }), None),
        (
            AwaitingApproval,
            "run_command",
            json!({ "cmd": "cargo publish" }),
            None,
        ),
        (Completed, "read_file", json!({ "path": "VERSION" }), Some("2.4.0")),
        (
            Rejected,
            "delete_file",
            json!({ "path": "old.rs" }),
            Some("Keep it."),
        ),
        (Aborted, "fetch_page", json!({ "url": "https://example.com" }), None),
        (
            Error,
            "write_file",
            json!({ "path": "/etc/motd" }),
            Some("Read-only"),
        ),
    ];
    let segments = calls.map(|(status, name, input, result)| {
        let mut call = ToolCall::new(name, name, input);
        call.status = status;
        call.result = result.map(|text| json!(text).into());
        Segment::from(call)
    });
    html! {
        <MessageView segments={segments.to_vec()} class="sheet"
                     locale={&demo.locale} theme={demo.theme} />
    }
}
