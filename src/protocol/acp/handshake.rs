//! The `initialize` request, and what its response says about the agent.

use super::rpc::{self, Outcome, RpcError};
use crate::model::{ChatError, IString, JsonObject, ObjectBuilder};

const PROTOCOL_VERSION: u64 = 1;

/// Declares no `fs` and no `terminal`: the agent uses its own machine. The bridge declares the same.
pub fn build_initialize_params() -> ObjectBuilder {
    let capabilities = ObjectBuilder::new()
        .with("elicitation", &ObjectBuilder::new().with("form", &ObjectBuilder::new()))
        .with("_meta", &ObjectBuilder::new().with("terminal_output", &true));
    ObjectBuilder::new().with("protocolVersion", &PROTOCOL_VERSION).with("clientCapabilities", &capabilities)
}

#[derive(Default)]
pub struct AgentInfo {
    /// `session/load`, else `session/resume`, which replays nothing.
    pub load_method: Option<&'static str>,
    pub can_list: bool,
    pub can_delete: bool,
    pub accepts_images: bool,
    pub accepts_audio: bool,
    pub accepts_resources: bool,
    /// How to sign in, if the agent has only one way.
    login_hint: Option<IString>,
}

impl AgentInfo {
    pub fn parse(outcome: Outcome<'_>) -> Result<Self, ChatError> {
        let result = outcome.map_err(|error| Self::default().convert_error(error))?;
        if result.count("protocolVersion") != Some(PROTOCOL_VERSION) {
            let version = result.json("protocolVersion").unwrap_or_default().to_string().into();
            return Err(ChatError::ProtocolVersion { version });
        }
        let capabilities = result.object("agentCapabilities");
        let (prompt, session) = (capabilities.object("promptCapabilities"), capabilities.object("sessionCapabilities"));
        let load_method = capabilities.flag("loadSession").then_some("session/load");
        Ok(Self {
            load_method: load_method.or(session.get("resume").map(|_| "session/resume")),
            can_list: session.get("list").is_some(),
            can_delete: session.get("delete").is_some(),
            accepts_images: prompt.flag("image"),
            accepts_audio: prompt.flag("audio"),
            accepts_resources: prompt.flag("embeddedContext"),
            login_hint: parse_login_hint(&result),
        })
    }

    pub fn convert_error(&self, RpcError { code, message }: RpcError) -> ChatError {
        match code {
            rpc::AUTHENTICATION_REQUIRED => {
                let lines: Vec<_> = [Some(&*message), self.login_hint.as_deref()].into_iter().flatten().collect();
                ChatError::LoginRequired { detail: lines.join("\n").into() }
            }
            rpc::AGENT_EXITED => ChatError::AgentExited { detail: message },
            _ => ChatError::Server { message, code: Some(code.to_string().into()) },
        }
    }
}

fn parse_login_hint(result: &JsonObject<'_>) -> Option<IString> {
    let [method] = result.list("authMethods")[..] else { return None };
    method.object().string("description")
}
