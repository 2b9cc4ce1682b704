//! The requests of MCP Apps. They use the chat's headers and transport, and are no part of the conversation.

use super::Chat;
use crate::{
    browser::random::random_id,
    engine::Ruling,
    model::{ChatError, Json, Shared, ToolCall},
    protocol::{
        Config, Request,
        mcp_apps::{McpApp, RunIds, is_hidden_from_apps},
    },
};

impl Chat {
    pub(crate) async fn read_app_resource(&self, app: &McpApp) -> Result<Json, ChatError> {
        self.send_app_request(app, "resource_url", |config, ids| app.build_resource_request(config, ids)).await
    }

    pub(crate) async fn call_app_tool(&self, app: &McpApp, call: &ToolCall) -> Result<Json, ChatError> {
        self.send_app_request(app, "tool_call_url", |config, ids| app.build_tool_request(call, config, ids)).await
    }

    /// Applies the approval policy to a `call` that an app makes. An app is untrusted, so the default is to ask.
    pub(crate) fn evaluate_app_call(&self, call: &Shared<ToolCall>) -> Ruling {
        let messages = self.messages();
        let mut known_calls = messages.iter().flat_map(|message| message.calls());
        if known_calls.any(|known| known.name == call.name && is_hidden_from_apps(known)) {
            return Ruling::Deny(format!("The tool `{}` is not visible to apps.", call.name).into());
        }
        self.options().approval_policy.as_ref().and_then(|policy| policy.emit(call.clone())).unwrap_or(Ruling::Ask)
    }

    async fn send_app_request(
        &self,
        app: &McpApp,
        route_option: &str,
        build_request: impl FnOnce(&Config, &RunIds) -> Option<Request>,
    ) -> Result<Json, ChatError> {
        let ids = RunIds { thread_id: self.state().conversation_id.clone(), run_id: random_id().into() };
        let request = build_request(&self.options().config, &ids).ok_or_else(|| ChatError::Server {
            message: format!("The MCP Apps option `{route_option}` is not set.").into(),
            code: None,
        })?;
        app.parse_response(&String::from_utf8_lossy(&self.driver().call(request, None).await?))
    }
}
