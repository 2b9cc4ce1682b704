//! JSON-RPC 2.0 messages, one to a frame.

use crate::model::{IString, Json, JsonObject, JsonRef, ObjectBuilder};

pub const METHOD_NOT_FOUND: i32 = -32601;
pub const AUTHENTICATION_REQUIRED: i32 = -32000;
pub const RESOURCE_NOT_FOUND: i32 = -32002;
pub const REQUEST_CANCELLED: i32 = -32800;
/// The bridge's own code.
pub const AGENT_EXITED: i32 = -32099;

/// The result or the error of a response.
pub type Outcome<'a> = Result<JsonObject<'a>, RpcError>;

pub enum RpcMessage<'a> {
    /// `id` is a number or a string, and is sent back unchanged.
    Request {
        id: Json,
        method: IString,
        params: JsonObject<'a>,
    },
    Notification {
        method: std::borrow::Cow<'a, str>,
        params: JsonObject<'a>,
    },
    Response {
        id: Option<u64>,
        outcome: Outcome<'a>,
    },
}

#[derive(Clone)]
pub struct RpcError {
    pub code: i32,
    pub message: IString,
}

impl<'a> RpcMessage<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let fields = JsonObject::parse(text).map_err(|error| format!("ACP frame is not a JSON object: {error}"))?;
        match (fields.text("method"), fields.get("id")) {
            (Some(method), None) => Ok(Self::Notification { method, params: fields.object("params") }),
            (Some(method), Some(id)) => Ok(Self::Request {
                id: id.to_json(),
                method: method.into_owned().into(),
                params: fields.object("params"),
            }),
            (None, Some(_)) => Ok(Self::Response { id: fields.count("id"), outcome: parse_outcome(&fields) }),
            (None, None) => Err(match parse_outcome(&fields) {
                Err(error) => format!("ACP server rejected a frame: {}", error.message),
                Ok(_) => "ACP frame has neither `method` nor `id`".into(),
            }),
        }
    }
}

/// Reads the `result` or the `error` in `fields`.
pub fn parse_outcome<'a>(fields: &JsonObject<'a>) -> Outcome<'a> {
    let Some(error) = fields.get("error").map(JsonRef::object) else { return Ok(fields.object("result")) };
    // The SDK reports an exception as "Internal error", with its message in `data`.
    let data = error.object("data");
    let detail = error.text("data").or_else(|| data.text("details")).or_else(|| data.text("message"));
    let message: Vec<_> = error.text("message").into_iter().chain(detail).collect();
    Err(RpcError { code: error.number("code").unwrap_or_default() as i32, message: message.join(": ").into() })
}

pub fn format_request(id: u64, method: &str, params: ObjectBuilder) -> String {
    format_message(ObjectBuilder::new().with("id", &id).with("method", method).with("params", &params))
}

pub fn format_notification(method: &str, params: ObjectBuilder) -> String {
    format_message(ObjectBuilder::new().with("method", method).with("params", &params))
}

pub fn format_response(id: &Json, result: ObjectBuilder) -> String {
    format_message(ObjectBuilder::new().with("id", id).with("result", &result))
}

pub fn format_method_not_found(id: &Json, method: &str) -> String {
    let message = format!("Method not found: {method}");
    let error = ObjectBuilder::new().with("code", &METHOD_NOT_FOUND).with("message", &message);
    format_message(ObjectBuilder::new().with("id", id).with("error", &error))
}

fn format_message(fields: ObjectBuilder) -> String {
    fields.with("jsonrpc", "2.0").build().as_str().to_owned()
}
