//! The host page's functions that the chat calls: client tools and `headers`.

use std::{pin::pin, rc::Rc, time::Duration};

use futures::future::{Either, select};
use js_sys::Promise;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::AbortSignal;

use super::{
    bridge::Bridge,
    command::Update,
    options::{Options, to_string_pairs},
};
use crate::{
    ChatOptions, Headers, Json, JsonObject, ObjectBuilder, Shared, Tool, ToolCall, ToolDefinition, ToolOutput,
    ToolResult,
};

pub fn connect(chat: &mut ChatOptions, bridge: &Rc<Bridge>, host: &Update, options: &Options) {
    chat.tools = host.tools.iter().filter_map(|definition| build_tool(&definition.object(), bridge)).collect();

    // Even fixed headers stay out of the `Config`, so that a refreshed token applies to the running conversation.
    if host.has_headers_function || !options.loader_headers.is_empty() {
        let (bridge, fixed) = (host.has_headers_function.then(|| Rc::clone(bridge)), options.loader_headers.clone());
        chat.headers = Some(Headers::new(move || resolve_headers(bridge.clone(), fixed.clone())));
    }
}

async fn resolve_headers(
    bridge: Option<Rc<Bridge>>,
    fixed: Vec<(String, String)>,
) -> Result<Vec<(String, String)>, String> {
    match bridge {
        Some(bridge) => Ok(to_string_pairs(bridge.call_host(None).await?.view())),
        None => Ok(fixed),
    }
}

fn build_tool(fields: &JsonObject, bridge: &Rc<Bridge>) -> Option<Tool> {
    let empty_schema = || r#"{"type":"object","properties":{}}"#.parse().unwrap_or_default();
    let schema = fields.json("inputSchema").unwrap_or_else(empty_schema);
    let mut definition =
        ToolDefinition::new(fields.string("name")?, fields.string("description").unwrap_or_default(), schema);
    definition.needs_approval = fields.get("needsApproval").is_some_and(|value| value.is_truthy());
    definition.parallel = fields.flag("parallel");
    definition.timeout = fields.count("timeoutMs").map_or(definition.timeout, Duration::from_millis);
    let bridge = Rc::clone(bridge);
    Some(Tool::new(definition, move |call, signal| run_tool(Rc::clone(&bridge), call, signal)))
}

async fn run_tool(bridge: Rc<Bridge>, call: Shared<ToolCall>, signal: AbortSignal) -> ToolResult {
    if signal.aborted() {
        return Err("aborted".into());
    }
    let aborted = JsFuture::from(Promise::new(&mut |resolve, _| signal.set_onabort(Some(resolve.unchecked_ref()))));
    let detail = ObjectBuilder::new().with("id", call.id.as_str()).with("name", call.name.as_str());
    let detail = detail.with_json("input", call.input.clone()).build();
    match select(pin!(bridge.call_host(Some(detail))), aborted).await {
        Either::Left((result, _)) => Ok(parse_tool_output(&result?)),
        Either::Right(_) => Err("aborted".into()),
    }
}

/// A handler should return text or `{content, structuredContent}`. Any other `value` becomes the content, as JSON.
fn parse_tool_output(value: &Json) -> ToolOutput {
    let fields = value.object();
    let structured_content = fields.json("structuredContent");
    let content = fields.json("content").or(structured_content.clone()).unwrap_or(value.clone());
    ToolOutput {
        content: if content.view().is_null() { String::new() } else { content.to_string() },
        structured_content,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_handler_result_becomes_tool_output() {
        let parse_content = |value: &str| parse_tool_output(&value.parse().unwrap()).content;
        assert_eq!(parse_content(r#""Done""#), "Done");
        assert_eq!(parse_content(r#"{"content":"Done","structuredContent":{"n":1}}"#), "Done");
        assert_eq!(parse_content(r#"{"structuredContent":{"n":1}}"#), r#"{"n":1}"#);
        assert_eq!(parse_content(r#"{"total":3}"#), r#"{"total":3}"#);
        assert_eq!(parse_content("null"), "");
    }
}
