//! Reads the response of a gateway that ignores `stream`.

use crate::model::{JsonObject, JsonRef};

/// Converts `body` to an event stream, if it is a chat completion or a JSON sequence or array of chunks.
pub fn convert_to_stream(body: &str) -> Option<String> {
    let mut chunks = Vec::new();
    for value in serde_json::Deserializer::from_str(body).into_iter::<JsonRef<'_>>() {
        let value = value.ok()?;
        if value.is_list() { chunks.extend(value.list()) } else { chunks.push(value) }
    }
    let first_choice = chunks.iter().find_map(|chunk| chunk.object().list("choices").first().copied())?;
    let first_choice: JsonObject<'_> = first_choice.object();
    // A completion needs no `finish_reason` to be whole. A sequence of deltas does.
    let terminator = match (first_choice.get("delta"), first_choice.get("message")) {
        (Some(_), _) => None,
        (None, Some(_)) => Some("[DONE]"),
        (None, None) => return None,
    };
    let frames = chunks.into_iter().map(JsonRef::as_str).chain(terminator);
    // In JSON text a line break is always white space between tokens.
    Some(frames.map(|data| format!("data: {}\n\n", data.replace(['\r', '\n'], " "))).collect())
}
