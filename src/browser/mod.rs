//! Performs effects in the browser.

mod abort;
mod agent_source;
pub mod appearance;
mod body;
#[cfg(feature = "templates")]
pub mod cell_format;
mod chat;
pub mod clipboard;
pub mod clock;
mod conversation_source;
pub mod extras;
mod fetch;
pub mod file_content;
pub mod focus;
mod headers;
pub mod intl;
pub mod mcp_app;
pub mod random;
pub mod save;
mod socket;
pub mod store;
mod task;
mod tool;
mod transport;
mod upload;
pub mod url;
mod worker_fetch;

pub use chat::{Chat, ChatOptions};
pub use conversation_source::ConversationSource;
pub use fetch::Fetch;
pub use headers::Headers;
pub use task::Task;
pub use tool::{Tool, ToolResult};
pub use transport::{NetworkError, Response, SharedTransport, Transport};
pub use upload::Upload;
pub use worker_fetch::WorkerFetch;
