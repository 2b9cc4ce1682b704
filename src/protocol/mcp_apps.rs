//! MCP Apps: finds the app of a call, and builds the requests that it makes through the chat's backend.

use implicit_clone::ImplicitClone;

use super::{Config, Request, error_message, events::fields_of};
use crate::model::{ChatError, IString, Json, JsonObject, JsonRef, ObjectBuilder, ToolCall, ToolCallStatus};

/// In a call's note: the `content` of AG-UI's `mcp-apps` activity.
pub const ACTIVITY: &str = "mcpApp";

/// Where MCP Apps run, and how they reach their server. Pass it to [`Config::mcp_apps`].
///
/// ```
/// use yew_chatbot::{Config, McpApps};
///
/// let apps = McpApps::new("https://sandbox.example.net/extras/mcp-sandbox.html")
///     .resource_url("/api/mcp/resource")
///     .tool_call_url("/api/mcp/tool");
/// let config = Config::ai_sdk("/api/chat").mcp_apps(apps);
/// ```
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
pub struct McpApps {
    pub(crate) sandbox_url: IString,
    resource_url: Option<IString>,
    tool_call_url: Option<IString>,
}

impl McpApps {
    /// `sandbox_url` is that of `extras/mcp-sandbox.html`, on another origin than the chat. AG-UI needs nothing else.
    pub fn new(sandbox_url: impl Into<IString>) -> Self {
        Self { sandbox_url: sandbox_url.into(), resource_url: None, tool_call_url: None }
    }

    /// The AI SDK route that takes `{ uri }` and responds with the result of `readMCPAppResource`.
    #[must_use]
    pub fn resource_url(self, url: impl Into<IString>) -> Self {
        Self { resource_url: Some(url.into()), ..self }
    }

    /// The AI SDK route that takes `{ name, arguments }` and responds with the result of `callTool`.
    #[must_use]
    pub fn tool_call_url(self, url: impl Into<IString>) -> Self {
        Self { tool_call_url: Some(url.into()), ..self }
    }
}

/// The app that renders a call.
#[derive(Clone, Debug, PartialEq)]
pub struct McpApp {
    resource_uri: IString,
    /// The fields that name the MCP server to AG-UI's middleware. `None` on the AI SDK.
    proxied_server: Option<Json>,
}

impl McpApp {
    pub fn find(call: &ToolCall) -> Option<Self> {
        let note = fields_of(&call.note);
        let (fields, proxied_server) = match note.get(ACTIVITY).map(JsonRef::object) {
            Some(activity) => {
                let server = ObjectBuilder::new().with_json("serverHash", activity.json("serverHash"));
                let server = server.with_json("serverId", activity.json("serverId")).build();
                (activity, Some(server))
            }
            None => (note.object("toolMetadata").object("app"), None),
        };
        let resource_uri = fields.string("resourceUri").filter(|uri| uri.starts_with("ui://"))?;
        Some(Self { resource_uri, proxied_server })
    }

    /// The request for the app's HTML. `None` if `config` has no route for it.
    pub fn build_resource_request(&self, config: &Config, ids: &RunIds) -> Option<Request> {
        let params = ObjectBuilder::new().with("uri", &self.resource_uri);
        self.build_request("resources/read", params, &config.mcp_apps.as_ref()?.resource_url, config, ids)
    }

    /// The request for a `call` that the app makes. `None` if `config` has no route for it.
    pub fn build_tool_request(&self, call: &ToolCall, config: &Config, ids: &RunIds) -> Option<Request> {
        let params = ObjectBuilder::new().with("name", &call.name).with_json("arguments", call.input.clone());
        self.build_request("tools/call", params, &config.mcp_apps.as_ref()?.tool_call_url, config, ids)
    }

    fn build_request(
        &self,
        method: &str,
        params: ObjectBuilder,
        route: &Option<IString>,
        config: &Config,
        ids: &RunIds,
    ) -> Option<Request> {
        let Some(server) = &self.proxied_server else {
            return Some(Request::post(route.as_ref()?.to_string(), config, params).with_bearer(config));
        };
        let proxied =
            ObjectBuilder::new().with_all(Some(server)).with("method", method).with("params", &params.build());
        let forwarded = ObjectBuilder::new().with_all(fields_of(&config.body).json("forwardedProps").as_ref());
        let run_input = ObjectBuilder::new()
            .with("threadId", &ids.thread_id)
            .with("runId", &ids.run_id)
            .with("state", &ObjectBuilder::new().build())
            .with_list("messages", Vec::new())
            .with_list("tools", Vec::new())
            .with_list("context", Vec::new())
            .with("forwardedProps", &forwarded.with("__proxiedMCPRequest", &proxied.build()).build());
        Some(Request::post(config.endpoint.to_string(), config, run_input).accepting_events().with_bearer(config))
    }

    /// Extracts the MCP result from the `body` of a successful response to either request.
    pub fn parse_response(&self, body: &str) -> Result<Json, ChatError> {
        let result = match self.proxied_server {
            None => JsonRef::parse(body).ok(),
            Some(_) => {
                let mut events =
                    body.lines().rev().filter_map(|line| JsonObject::parse(line.strip_prefix("data:")?).ok());
                let last_event = events.next().unwrap_or_default();
                if last_event.text("type").as_deref() == Some("RUN_ERROR") {
                    return Err(ChatError::Server {
                        message: last_event.string("message").unwrap_or_default(),
                        code: None,
                    });
                }
                last_event.get("result")
            }
        };
        let result = result.filter(|result| result.is_object()).ok_or(ChatError::Interrupted)?;
        match result.object().get("error") {
            Some(error) => {
                Err(ChatError::Server { message: error_message(error.as_str()).unwrap_or_default(), code: None })
            }
            None => Ok(result.to_json()),
        }
    }
}

/// The ids of the AG-UI run that carries a request. That run is no part of the conversation.
pub struct RunIds {
    pub thread_id: IString,
    pub run_id: IString,
}

/// The MCP result of `call` for its app. `None` unless the call has completed or failed.
pub fn build_tool_result(call: &ToolCall) -> Option<Json> {
    if !matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Error) {
        return None;
    }
    let result = fields_of(&call.note).object(ACTIVITY).json("result").or_else(|| call.result.clone())?;
    if result.object().get("content").is_some() {
        return Some(result);
    }
    // A tool with an `outputSchema` on the client side has only its structured content as its output.
    let text = ObjectBuilder::new().with("type", "text").with("text", &result.to_string()).build();
    let fields = ObjectBuilder::new().with_list("content", vec![text]);
    let fields = fields.with("structuredContent", &result.view().is_object().then_some(&result));
    Some(fields.with("isError", &(call.status == ToolCallStatus::Error)).build())
}

/// Whether the metadata of `call` says that apps may not call its tool. Only the server knows that of every tool.
pub fn is_hidden_from_apps(call: &ToolCall) -> bool {
    let visibility = fields_of(&call.note).object("toolMetadata").object("app").get("visibility");
    visibility.is_some_and(|list| list.list().iter().all(|item| item.text().as_deref() != Some("app")))
}

#[cfg(all(test, feature = "ag-ui", feature = "ai-sdk"))]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn build_call(note: Value) -> ToolCall {
        ToolCall { note: Some(note.into()), ..ToolCall::new("c", "map", json!({})) }
    }

    #[test]
    fn app_needs_a_ui_uri_and_on_the_ai_sdk_a_route() {
        let find = |uri| McpApp::find(&build_call(json!({"toolMetadata": {"app": {"resourceUri": uri}}})));
        assert_eq!(find("https://example.com/app.html"), None);
        let ids = RunIds { thread_id: "t".into(), run_id: "r".into() };
        let build = |apps| find("ui://map").unwrap().build_resource_request(&Config::ai_sdk("/").mcp_apps(apps), &ids);
        assert_eq!(build(McpApps::new("/s")), None);
        assert_eq!(
            build(McpApps::new("/s").resource_url("/r")).unwrap().body.unwrap().as_str(),
            r#"{"uri":"ui://map"}"#
        );
    }

    #[test]
    fn proxied_errors_are_not_results() {
        let app = McpApp::find(&build_call(json!({ACTIVITY: {"resourceUri": "ui://map", "serverHash": "h"}}))).unwrap();
        let parse =
            |event: Value| app.parse_response(&format!("data: {{\"type\":\"RUN_STARTED\"}}\n\ndata: {event}\n\n"));
        let expected = Err(ChatError::Server { message: "Down".into(), code: None });
        assert_eq!(parse(json!({"type": "RUN_FINISHED", "result": {"error": "Down"}})), expected);
        assert_eq!(parse(json!({"type": "RUN_ERROR", "message": "Down"})), expected);
        assert_eq!(parse(json!({"type": "RUN_FINISHED"})), Err(ChatError::Interrupted));
    }

    #[test]
    fn visibility_without_app_hides_a_tool() {
        let is_hidden = |app: Value| is_hidden_from_apps(&build_call(json!({"toolMetadata": {"app": app}})));
        assert!(is_hidden(json!({"visibility": ["model"]})));
        assert!(!is_hidden(json!({"visibility": ["model", "app"]})) && !is_hidden(json!({})));
    }
}
