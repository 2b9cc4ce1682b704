use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::{IString, Json, Timestamp, ToolCall, ToolCallStatus, is_default, schema};

/// The result of a question tool whose form was declined. The model reads it, so it is not translated.
pub const DECLINED_ANSWER: &str = "The user declined to answer.";

/// A request from the agent for input from the user, which is rendered as a form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct InputRequest {
    /// The id under which the backend expects the response.
    pub id: IString,
    /// The tool call that made the request. In an [`Event`](super::Event), its wire id; afterwards, its
    /// [`id`](ToolCall::id).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<IString>,
    /// The text to show above the form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<IString>,
    /// The JSON Schema of an accepted value.
    pub schema: Json,
    /// `None` until the user has responded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<InputResponse>,
    /// When the backend stops accepting a response.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    /// The request stands for the call `call_id` of a question tool, and is answered through that call.
    #[serde(skip_serializing_if = "is_default")]
    pub is_question_tool: bool,
    /// Opaque fields that the protocol must send back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Json>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) reply_id: IString,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) delivery: Delivery,
}

/// What is known about the delivery of a response that the server has not acknowledged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    #[default]
    Unsent,
    /// It was sent, and the server has not used it.
    Rejected,
    /// It may have arrived.
    Uncertain,
    /// The server has rejected a request with it, and may no longer wait for it. Requests now leave it out.
    Omitted,
}

impl InputRequest {
    /// An unanswered request with no call and no message.
    pub fn new(id: impl Into<IString>, schema: impl Into<Json>) -> Self {
        Self { id: id.into(), schema: schema.into(), ..Self::default() }
    }

    /// Checks `value` against the schema. The error lists the violations in English, each with its path.
    pub fn validate(&self, value: &Json) -> Result<(), String> {
        schema::validate(&self.schema, value)
    }

    /// Whether the server runs the call `call_id` on receiving the response.
    pub(crate) fn runs_tool(&self) -> bool {
        self.call_id.is_some() && matches!(self.response, Some(InputResponse::Accept(_)))
    }

    /// Whether the server still expects a response now that `call`, which made the request, has ended.
    pub(crate) fn outlives(&self, call: &ToolCall) -> bool {
        !self.is_question_tool && (self.response.is_some() || call.status == ToolCallStatus::Aborted)
    }
}

/// The user's response to an [`InputRequest`].
#[derive(Clone, Debug, PartialEq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum InputResponse {
    /// The submitted value.
    Accept(Json),
    /// The user chose not to answer.
    Decline,
    /// The request was dropped unanswered, as by Stop.
    Cancel,
}
