use serde_json::json;
use yew::prelude::*;
use yew_chatbot::{
    ApprovalContext, Chatbot, Tool, ToolApprovals, ToolDefinition, ToolLabels,
};

use super::Demo;
use crate::language::RefundWords;

/// The schema's titles name the fields of the approval,
/// and its constraints validate the user's changes.
fn build_refund_tool(words: &RefundWords) -> Tool {
    let schema = json!({
        "type": "object",
        "properties": {
            "amount": {
                "title": words.amount, "type": "number",
                "exclusiveMinimum": 0, "maximum": 48,
            },
            "notify": { "title": words.notify, "type": "boolean" },
            "order_id": { "title": words.order, "type": "string" },
        },
        "required": ["amount", "order_id"],
    });
    let definition = ToolDefinition::new("refund", "Refunds an order.", schema);
    let tool = Tool::new(definition, async |call, _abort| {
        let input = call.input.as_ref().ok_or("no arguments")?;
        Ok(format!("Refunded {}", input.as_str()).into())
    });
    tool.needs_approval()
}

#[component]
pub fn Refund(demo: &Demo) -> Html {
    let words = &demo.words.refund;
    let tool = use_memo(words.clone(), build_refund_tool);
    let tool_labels = ToolLabels::new().with("refund", &words.label);
    let tool_approvals =
        ToolApprovals::new().with_always_approve("refund", false);
    let render_approval = use_callback(
        words.terms.clone(),
        |it: ApprovalContext, terms| {
            html! { <>{ it.render_default_content() }<small>{ terms }</small></> }
        },
    );
    html! {
        <Chatbot tools={vec![(*tool).clone()]} {tool_labels}
                 {tool_approvals} {render_approval} ..demo.chatbot() />
    }
}
