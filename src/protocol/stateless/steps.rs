//! A model step in the shape that AG-UI and OpenAI share: an assistant message with its calls, then their answers.

use crate::{
    model::{Json, ObjectBuilder, ToolCall, ToolDefinition},
    protocol::events::fields_of,
};

/// In a call's note: the arguments to send back, where the server has revised those that the call ran with.
pub const REVISED_INPUT: &str = "revisedInput";

#[derive(Default)]
pub struct Step<'a> {
    pub text: String,
    pub calls: Vec<&'a ToolCall>,
    /// Further fields of the assistant message.
    pub fields: ObjectBuilder,
}

impl Step<'_> {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.text.trim().is_empty()
    }

    /// The calls, if there are any, each with those `kept` fields that its note has.
    pub fn function_calls(&self, kept: &[&str]) -> Option<Json> {
        let calls = self.calls.iter().map(|call| {
            let function = ObjectBuilder::new().with("name", &call.name).with("arguments", input_of(call).as_str());
            let fields = super::pick(&fields_of(&call.note), kept);
            fields.with("id", call.wire_id()).with("type", "function").with("function", &function.build()).build()
        });
        (!self.calls.is_empty()).then(|| Json::of(&calls.collect::<Vec<_>>()))
    }
}

/// The arguments to send back. Those that never became JSON go as `{}`: servers parse them, and would refuse this
/// request and every later one.
pub fn input_of(call: &ToolCall) -> Json {
    fields_of(&call.note)
        .json(REVISED_INPUT)
        .or_else(|| call.input.clone())
        .unwrap_or_else(|| ObjectBuilder::new().build())
}

/// What the model is told of a tool.
pub fn function_of(tool: &ToolDefinition) -> ObjectBuilder {
    let named = ObjectBuilder::new().with("name", &tool.name).with("description", &tool.description);
    named.with("parameters", &tool.input_schema)
}
