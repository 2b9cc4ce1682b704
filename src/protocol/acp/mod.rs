//! Version 1 of the Agent Client Protocol: JSON-RPC over a WebSocket, with requests in both directions.
//!
//! The names with [`EXTENSION`] in them are those of the bridge in `npm/acp/`, which lets a client rejoin a running
//! turn. Nothing depends on them with any other server.

mod agent_requests;
mod calls;
mod content;
mod controls;
mod directory;
mod handshake;
mod history;
mod rpc;
mod session;
#[cfg(test)]
mod tests;
mod turn;

use super::{
    ApprovalBlocks, CancelMode, Capabilities, Config, Context, Decoder, DirectoryExchange, DirectoryQuery,
    EditableArguments, HistoryOwner, Intent, Outbound, Protocol, ResumeMode, Session, ToolExecutor, TransportKind,
    custom::NoFrames,
};

/// The bridge's key in `_meta`.
const EXTENSION: &str = "yew-chatbot";
/// Precedes a session id in a conversation id. A conversation whose id lacks it has no session yet.
const CONVERSATION_ID_PREFIX: &str = "acp:";

pub struct Acp;

impl Protocol for Acp {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            transport: TransportKind::Duplex,
            history: HistoryOwner::Server,
            resume: ResumeMode::FromCursor,
            cancel: CancelMode::RequestAndDrain,
            unanswered_approval: ApprovalBlocks::OpenTurn,
            tools: ToolExecutor::Server,
            editable_arguments: EditableArguments::None,
            can_regenerate: false,
            ..Capabilities::STATELESS
        }
    }

    fn request(&self, _: Intent<'_>, _: &Context<'_>) -> Option<Outbound> {
        None
    }

    fn decoder(&self, _: Intent<'_>, _: &Context<'_>) -> Box<dyn Decoder> {
        Box::new(NoFrames)
    }

    fn open_session(&self, config: &Config) -> Option<Box<dyn Session>> {
        Some(Box::new(session::AcpSession::new(config)))
    }

    fn query_directory(&self, config: &Config, query: DirectoryQuery) -> Option<Box<dyn DirectoryExchange>> {
        Some(Box::new(directory::AcpDirectory::new(config, query)))
    }
}
