//! One vocabulary for every protocol. Everything here is cheap to clone and cheap to prove unchanged.

mod agent;
mod approval;
mod branch;
mod conversation;
mod deserialize;
mod error;
mod event;
mod input_request;
mod json;
mod memo;
mod message;
mod paged;
mod plan;
mod schema;
mod segment;
mod shared;
mod text;
mod tool_call;
mod tool_definition;
mod tool_id;
mod usage;

pub use agent::{AgentCommand, ConfigChoice, ConfigOption};
pub use approval::{ApprovalOptions, PermissionKind, PermissionOption};
pub use branch::{Branch, BranchPosition};
pub use conversation::{Conversation, LatestMessages};
use deserialize::default_on_null;
pub use deserialize::parse_json;
pub use error::{ChatError, StorageError};
pub use event::{CallOutcome, CallStart, Event, NoteTarget, TextKind};
pub use implicit_clone::unsync::{IArray, IString};
pub use input_request::{DECLINED_ANSWER, Delivery, InputRequest, InputResponse};
pub use json::{Json, JsonFragment, JsonObject, JsonRef, ObjectBuilder, escape_chunks, write_sized};
pub use message::{Message, MessageStatus, Rating, Role};
pub use paged::{PAGE, Page, PageGroup, Paged};
pub use plan::{Plan, PlanEntry, TaskStatus};
pub use schema::{Violation, ViolationKind, list_violations, resolve_reference, validate as validate_json};
pub use segment::{FilePart, Segment, Source, TextPart};
pub use shared::Shared;
pub use text::Text;
pub use tool_call::{
    AbortCause, Decision, Deferred, DeferredReason, Subagent, SubagentStatus, ToolCall, ToolCallStatus, Verdict,
};
#[cfg(feature = "schemars")]
pub(crate) use tool_definition::InputParser;
pub use tool_definition::{ToolDefinition, ToolOutput};
pub use tool_id::ToolId;
pub use usage::Usage;

/// Milliseconds since the Unix epoch.
pub type Timestamp = u64;

/// Lets serde leave a field out while it has its default value.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
