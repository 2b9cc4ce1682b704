//! Deserializes messages from the JSON that they serialize to: a host's `history`, and stored records.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, de::Error};

use super::{Json, ObjectBuilder, Segment};

/// How much of the JSON before an error is quoted, in bytes.
const EXCERPT_LEN: usize = 40;
const EXCERPT_PREFIX: &str = ", after `";

/// Deserializes `text`. An error quotes the JSON that precedes its position, which holds the invalid field.
pub fn parse_json<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    serde_json::from_str(text).map_err(|error| append_excerpt(error, text))
}

fn append_excerpt(error: serde_json::Error, text: &str) -> serde_json::Error {
    // A segment is parsed on its own, so its error has the more precise excerpt already.
    if error.to_string().contains(EXCERPT_PREFIX) {
        return error;
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let end = line.floor_char_boundary(error.column());
    let excerpt = &line[line.floor_char_boundary(end.saturating_sub(EXCERPT_LEN))..end];
    serde_json::Error::custom(format_args!("{error}{EXCERPT_PREFIX}{excerpt}`"))
}

/// Reads `null` as an absent field, because many servers write one for the other.
pub(super) fn default_on_null<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

// Not derived, because raw JSON cannot pass through the buffer of serde's internally tagged enums.
impl<'de> Deserialize<'de> for Segment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_segment(&<Json as Deserialize>::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn parse_segment(json: &Json) -> serde_json::Result<Segment> {
    let (text, fields) = (json.as_str(), json.object());
    let tag: Cow<'_, str> = fields.text("type").ok_or_else(|| serde_json::Error::missing_field("type"))?;
    Ok(match &*tag {
        "text" => Segment::Text(parse_json(text)?),
        "reasoning" | "thinking" => Segment::Reasoning(parse_json(text)?),
        "tool_call" => Segment::ToolCall(match fields.get("toolCall") {
            // aparte nests the id, name and input.
            Some(nested) => {
                let merged = ObjectBuilder::new().with_fields(&fields).with_all(Some(&nested.to_json())).build();
                parse_json(merged.as_str())?
            }
            None => parse_json(text)?,
        }),
        "file" => Segment::File(parse_json(text)?),
        "source" => Segment::Source(parse_json(text)?),
        "steering" => Segment::Steering(parse_json(text)?),
        "input" => Segment::Input(parse_json(text)?),
        "plan" => Segment::Plan(parse_json(text)?),
        "step" => Segment::Step,
        "opaque" => Segment::Opaque(fields.get("value").map(|value| value.to_json()).unwrap_or_default()),
        other => return Err(serde_json::Error::custom(format_args!("unknown segment type `{other}`"))),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::{Message, ToolCall};

    fn get_error(message: &Value) -> String {
        parse_json::<Message>(&message.to_string()).unwrap_err().to_string()
    }

    #[test]
    fn every_field_that_is_written_is_read() {
        let call = json!({
            "type": "tool_call", "id": "a", "name": "b", "toolsetName": "c", "reason": "d", "title": "e",
            "status": "awaiting-approval", "input": [1], "malformedInput": "{", "result": 2, "structuredResult": 3,
            "processId": "f", "callSeq": 4, "toolUseId": "g", "parentToolUseId": "h", "traceId": "i",
            "deferred": {"reason": "queued", "ticket": "j"},
            "decision": {"verdict": "approved-always", "ticket": "k", "isOwed": true}, "mayHaveRun": true,
            "abortCause": "turn-limit", "runsOnServer": true, "startedAt": 5, "endedAt": 6, "note": 7,
            "subagent": {"name": "l", "description": "m", "status": "failed", "summary": "n",
                "calls": [{"id": "o", "name": "p", "status": "error"}]},
        });
        let message = json!({
            "id": "m", "role": "user", "name": "Ada", "status": "failed", "rating": "bad", "payload": 1, "note": 2,
            "mayHaveArrived": true,
            "segments": [
                {"type": "reasoning", "id": "t", "content": "Hm", "isStreaming": true, "template": {}, "startedAt": 1,
                    "endedAt": 2, "note": 3},
                {"type": "file", "name": "a.png", "mediaType": "image/png", "size": 9, "url": "/a", "blobId": "b"},
                {"type": "source", "title": "A", "url": "/a", "note": 1},
                {"type": "step"},
                {"type": "opaque", "value": [1]},
                call,
            ],
        });
        let read: Message = serde_json::from_value(message.clone()).unwrap();
        assert_eq!(serde_json::to_value(&read).unwrap(), message);
    }

    #[test]
    fn error_names_the_invalid_field() {
        assert!(get_error(&json!({"segments": []})).starts_with("missing field `role`"));
        assert!(get_error(&json!({"role": "robot", "segments": []})).contains(r#"after `{"role":"robot"`"#));
        let error = get_error(&json!({"role": "user", "segments": [{"type": "text", "id": 1}]}));
        assert!(error.contains("expected a string") && error.contains(r#"after `{"id":1`"#), "{error}");
    }

    #[test]
    fn null_fields_are_absent_and_lone_surrogates_are_replaced() {
        let text = r#"{"id": null, "role": "user", "status": null, "segments": [
            {"type": "text", "id": null, "content": "a\ud83d"}, {"type": "tool_call", "name": "b", "status": null}]}"#;
        assert!(parse_json::<Message>(text).unwrap().text().starts_with("a\u{fffd}"));
    }

    #[test]
    fn unbounded_subagent_nesting_is_rejected() {
        let nested = (0..50).fold(json!({}), |call, _| json!({"subagent": {"calls": [call]}}));
        assert!(parse_json::<ToolCall>(&nested.to_string()).unwrap_err().to_string().contains("recursion limit"));
    }
}
