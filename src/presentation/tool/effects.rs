//! Finds tool calls whose effects outlast their message.

use crate::model::{Message, ToolCall, ToolCallStatus};

/// Whether a tool ran, or may have, in `message`. Replacing the message does not undo that.
pub fn has_tool_effects(message: &Message) -> bool {
    message.calls().any(|call| {
        let has_run = matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Error);
        call.may_have_run || (has_run && call.malformed_input.is_none() && !is_question_tool(call))
    })
}

/// Whether `call` only asks the user something.
pub fn is_question_tool(call: &ToolCall) -> bool {
    matches!(&*call.name, "ask_user" | "AskUserQuestion")
}
