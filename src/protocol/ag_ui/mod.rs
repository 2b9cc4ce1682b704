//! AG-UI. The server runs the loop; a run ends on an interrupt or on a page tool's call, and the next one answers it.

mod agents;
mod calls;
mod decoder;
mod expiry;
mod interrupts;
mod json_patch;
mod messages;
mod request;
mod server_history;
mod snapshot;
mod state;
mod subagent_answers;

use super::{
    Capabilities, Context, Decoder, EditableArguments, Intent, Outbound, Protocol, events::fields_of, stateless::post,
};
use crate::model::{Json, Message, Timestamp, ToolCall};

/// In a call's note: the id of the assistant message that made it.
const PARENT_ID: &str = "parentMessageId";
/// In a call's note: the id of the tool message that answered it.
const RESULT_ID: &str = "resultId";
/// In a call's note: further fields of that tool message.
const RESULT_FIELDS: &str = "result";
/// In an interrupt, and in the note of the call that it asks about.
const EXPIRES_AT: &str = "expiresAt";
/// In an event, and in the note of a call that a subagent made.
const SUBAGENT_ID: &str = "subagentRunId";
/// The fields of a message or a call that go back as they came.
const KEPT_FIELDS: &[&str] = &["encryptedValue", "metadata", "name"];

pub struct AgUi;

impl Protocol for AgUi {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            editable_arguments: EditableArguments::ClientAndServerTools,
            has_mcp_apps: true,
            ..Capabilities::STATELESS
        }
    }

    fn request(&self, intent: Intent<'_>, context: &Context<'_>) -> Option<Outbound> {
        matches!(intent, Intent::Send | Intent::Continue | Intent::Regenerate { .. })
            .then(|| post(context.config.endpoint.to_string(), context, request::run_input(intent, context)).into())
    }

    fn decoder(&self, intent: Intent<'_>, context: &Context<'_>) -> Box<dyn Decoder> {
        Box::new(decoder::AgUiDecoder::new(intent, context))
    }

    fn expiry(&self, call: &ToolCall) -> Option<Timestamp> {
        expiry::parse(&fields_of(&call.note).text(EXPIRES_AT)?)
    }

    fn read_history(&self, list: &Json) -> Option<Result<Vec<Message>, String>> {
        Some(messages::read_history(list))
    }
}
