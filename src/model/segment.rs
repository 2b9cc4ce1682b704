use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize, Serializer};

use super::{
    IString, InputRequest, Json, ObjectBuilder, Plan, Shared, Text, Timestamp, ToolCall, default_on_null, is_default,
};

/// One part of a message, in the order in which the agent wrote it.
///
/// In JSON it is an object with a `type`. aparte's `text`, `thinking` and `tool_call` segments are read too.
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
#[non_exhaustive]
pub enum Segment {
    /// Markdown from the agent, or plain text from the user.
    Text(Shared<TextPart>),
    /// The model's thinking.
    Reasoning(Shared<TextPart>),
    /// A use of a tool.
    ToolCall(Shared<ToolCall>),
    /// An attachment, or a file that the agent made.
    File(Shared<FilePart>),
    /// A source that the reply cites.
    Source(Shared<Source>),
    /// A user message that the server inserted between two steps of the reply.
    Steering(Shared<TextPart>),
    /// An input request from the server, with the user's response.
    Input(Shared<InputRequest>),
    /// The agent's checklist as of this point. The latest one is rendered outside the thread.
    Plan(Shared<Plan>),
    /// Where a request to the model began. Never rendered.
    Step,
    /// A part that only its protocol understands, kept to be sent back. Never rendered.
    Opaque(Json),
}

impl Segment {
    /// A finished text.
    pub fn text(content: impl Into<Text>) -> Self {
        Self::Text(TextPart { content: content.into(), ..TextPart::default() }.into())
    }

    /// The call, if this is one.
    pub fn as_call(&self) -> Option<&Shared<ToolCall>> {
        match self {
            Self::ToolCall(call) => Some(call),
            _ => None,
        }
    }
}

impl From<ToolCall> for Segment {
    fn from(call: ToolCall) -> Self {
        Self::ToolCall(call.into())
    }
}

/// A run of text or of reasoning.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct TextPart {
    /// Its id on the wire, which need not be unique.
    #[serde(deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub id: IString,
    /// What has arrived.
    #[serde(deserialize_with = "default_on_null")]
    pub content: Text,
    /// More may arrive.
    #[serde(deserialize_with = "default_on_null", skip_serializing_if = "is_default")]
    pub is_streaming: bool,
    /// A card to render, in the shape of an Asgard message template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<Json>,
    /// Unknown in a replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// Unknown in a replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
    /// Opaque fields that the protocol must send back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Json>,
}

/// A file in a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FilePart {
    /// The file's name.
    pub name: Option<IString>,
    /// Such as `image/png`.
    #[serde(deserialize_with = "default_on_null")]
    pub media_type: IString,
    /// In bytes.
    pub size: Option<u64>,
    /// Where the content is; a `data:` URL for a file that travels in the request.
    pub url: Option<IString>,
    /// The id under which the server holds an uploaded file.
    pub blob_id: Option<IString>,
}

/// A page or document that a reply cites.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// What to call it.
    pub title: Option<IString>,
    /// Where it is.
    pub url: Option<IString>,
    /// Opaque fields that the protocol must send back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Json>,
}

// By hand, because raw JSON cannot pass through the buffer of serde's internally tagged enums.
impl Serialize for Segment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (tag, fields) = match self {
            Self::Text(part) => ("text", Some(Json::of(part))),
            Self::Reasoning(part) => ("reasoning", Some(Json::of(part))),
            Self::ToolCall(call) => ("tool_call", Some(Json::of(call))),
            Self::File(file) => ("file", Some(Json::of(file))),
            Self::Source(source) => ("source", Some(Json::of(source))),
            Self::Steering(part) => ("steering", Some(Json::of(part))),
            Self::Input(request) => ("input", Some(Json::of(request))),
            Self::Plan(plan) => ("plan", Some(Json::of(plan))),
            Self::Step => ("step", None),
            Self::Opaque(value) => ("opaque", Some(ObjectBuilder::new().with("value", value).build())),
        };
        ObjectBuilder::new().with("type", tag).with_all(fields.as_ref()).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ToolCallStatus;

    #[test]
    fn an_aparte_call_is_read_and_survives_a_round_trip() {
        let aparte = r#"{"id": "s1", "type": "tool_call", "status": "resolved", "result": "Cloudy",
            "toolCall": {"id": "t1", "name": "get_weather", "input": {"city": "Lille"}}}"#;
        let read: Segment = serde_json::from_str(aparte).unwrap();
        let again: Segment = Json::of(&read).deserialize().unwrap();
        let call = again.as_call().unwrap();
        assert_eq!((&*call.id, &*call.name, call.status), ("t1", "get_weather", ToolCallStatus::Completed));
        assert_eq!(call.argument("city").unwrap(), "Lille");
        assert_eq!(call.result.as_ref().unwrap().to_string(), "Cloudy");
    }

    #[test]
    fn an_unknown_type_is_named() {
        let error = serde_json::from_str::<Segment>(r#"{"type": "hologram"}"#).unwrap_err();
        assert!(error.to_string().contains("hologram"));
    }
}
