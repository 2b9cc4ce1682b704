use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{IString, Json, schema};

/// A client tool: its description for the model, and how it is run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolDefinition {
    /// The name that the model calls.
    pub name: IString,
    /// Tells the model when to use it.
    pub description: IString,
    /// A JSON Schema for the arguments. It is sent unchanged, and each call is validated against it.
    pub input_schema: Json,
    /// Requests the user's approval before each run.
    pub needs_approval: bool,
    /// May run beside neighbouring calls whose tools also allow it.
    pub parallel: bool,
    /// How long the handler may take. The wait for approval does not count.
    #[serde(skip)]
    pub timeout: Duration,
    #[serde(skip)]
    pub(crate) input_parser: Option<InputParser>,
}

/// Checks that arguments deserialize into a typed tool's input, which can be stricter than its schema.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InputParser(pub fn(&Json) -> serde_json::Result<()>);

impl PartialEq for InputParser {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.0, other.0)
    }
}

impl ToolDefinition {
    /// A tool that needs no approval, runs alone, and has five minutes.
    pub fn new(name: impl Into<IString>, description: impl Into<IString>, input_schema: impl Into<Json>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            input_schema: input_schema.into(),
            needs_approval: false,
            parallel: false,
            timeout: Duration::from_secs(5 * 60),
            input_parser: None,
        }
    }

    /// The error is for the model, and names each argument that is invalid.
    pub(crate) fn validate_input(&self, input: &Json) -> Result<(), String> {
        schema::validate(&self.input_schema, input)?;
        self.input_parser.map_or(Ok(()), |InputParser(parse)| parse(input)).map_err(|error| error.to_string())
    }
}

/// What a handler returns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolOutput {
    /// What the model reads.
    pub content: String,
    /// Becomes the call's `structured_result`, for renderers and the host.
    pub structured_content: Option<Json>,
}

impl From<String> for ToolOutput {
    fn from(content: String) -> Self {
        Self { content, structured_content: None }
    }
}

impl From<&str> for ToolOutput {
    fn from(content: &str) -> Self {
        content.to_owned().into()
    }
}
