//! `session/list` and `session/delete`.

use super::{
    CONVERSATION_ID_PREFIX,
    handshake::{AgentInfo, build_initialize_params},
    rpc::{self, Outcome, RpcMessage},
};
use crate::{
    model::{JsonObject, JsonRef, ObjectBuilder},
    protocol::{Config, DirectoryEntry, DirectoryExchange, DirectoryPage, DirectoryQuery, DirectoryStep},
};

const INITIALIZE_ID: u64 = 1;
const QUERY_ID: u64 = 2;

pub struct AcpDirectory {
    config: Config,
    query: DirectoryQuery,
    agent: AgentInfo,
}

impl DirectoryExchange for AcpDirectory {
    fn url(&self) -> String {
        self.config.endpoint.trim().to_owned()
    }

    fn format_first_frame(&self) -> String {
        rpc::format_request(INITIALIZE_ID, "initialize", build_initialize_params())
    }

    fn handle_frame(&mut self, text: &str) -> DirectoryStep {
        match RpcMessage::parse(text) {
            Ok(RpcMessage::Response { id: Some(INITIALIZE_ID), outcome }) => self.send_query(outcome),
            Ok(RpcMessage::Response { id: Some(QUERY_ID), outcome }) => DirectoryStep::Finish(match outcome {
                Ok(result) => Ok(self.parse_page(&result)),
                Err(error) if error.code == rpc::RESOURCE_NOT_FOUND => Ok(DirectoryPage::default()),
                Err(error) => Err(self.agent.convert_error(error)),
            }),
            Ok(RpcMessage::Request { id, method, .. }) => {
                DirectoryStep::Write(rpc::format_method_not_found(&id, &method))
            }
            _ => DirectoryStep::Wait,
        }
    }
}

impl AcpDirectory {
    pub fn new(config: &Config, query: DirectoryQuery) -> Self {
        Self { config: config.clone(), query, agent: AgentInfo::default() }
    }

    fn send_query(&mut self, initialize_outcome: Outcome<'_>) -> DirectoryStep {
        self.agent = match AgentInfo::parse(initialize_outcome) {
            Ok(agent) => agent,
            Err(error) => return DirectoryStep::Finish(Err(error)),
        };
        let params = ObjectBuilder::new();
        let (method, params) = match &self.query {
            DirectoryQuery::List { cursor } if self.agent.can_list => {
                ("session/list", params.with("cwd", &self.config.cwd).with("cursor", cursor))
            }
            DirectoryQuery::Delete { conversation_id }
                if self.agent.can_delete
                    && let Some(session_id) = conversation_id.strip_prefix(CONVERSATION_ID_PREFIX) =>
            {
                ("session/delete", params.with("sessionId", session_id))
            }
            _ => return DirectoryStep::Finish(Ok(DirectoryPage::default())),
        };
        DirectoryStep::Write(rpc::format_request(QUERY_ID, method, params))
    }

    fn parse_page(&self, result: &JsonObject<'_>) -> DirectoryPage {
        let entries = result.list("sessions").into_iter().map(JsonRef::object).filter_map(|session| {
            Some(DirectoryEntry {
                conversation_id: [CONVERSATION_ID_PREFIX, &session.text("sessionId")?].concat().into(),
                title: session.string("title"),
                updated_at: session.string("updatedAt"),
            })
        });
        DirectoryPage {
            entries: entries.collect(),
            next_cursor: result.string("nextCursor"),
            is_undeletable: !self.agent.can_delete,
        }
    }
}
