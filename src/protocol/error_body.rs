//! Finds the words in the body of a refusal. No two web frameworks put them in the same place.

use crate::model::{IString, JsonRef};

/// The longest error text that is taken from a response.
const MESSAGE_LIMIT: usize = 500;
const MAX_DEPTH: usize = 12;
/// The most telling first: beside a `message`, an `error` only names the status.
const KEYS: [&str; 5] = ["message", "error", "msg", "detail", "errorCode"];

/// What the body of a refusal says, unless it is a web page or JSON with no message.
pub fn error_message(body: &str) -> Option<IString> {
    Some(read_body(body, MAX_DEPTH)?.chars().take(MESSAGE_LIMIT).collect::<String>().into())
}

fn read_body(body: &str, depth: usize) -> Option<String> {
    let body = body.strip_prefix('\u{feff}').unwrap_or(body).trim();
    match JsonRef::parse(body) {
        Ok(json) => read_json(json, depth),
        Err(_) if body.is_empty() || body.starts_with(['<', '{', '[']) || body.contains("</") => None,
        Err(_) => Some(body.to_owned()),
    }
}

fn read_json(value: JsonRef<'_>, depth: usize) -> Option<String> {
    let depth = depth.checked_sub(1)?;
    if let Some(text) = value.text() {
        return (!text.is_empty()).then(|| text.into_owned());
    }
    // Gemini wraps its error in a list, and pydantic lists what failed validation.
    if value.is_list() {
        return read_json(*value.list().first()?, depth);
    }
    let fields = value.object();
    // OpenRouter's own message says only that a provider failed. This is that provider's body.
    let passed_on = fields.object("metadata").text("raw").and_then(|body| read_body(&body, depth));
    passed_on.or_else(|| KEYS.iter().find_map(|key| read_json(fields.get(key)?, depth)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_are_found_in_every_usual_shape() {
        for body in [
            "Slow down\n",
            r#""Slow down""#,
            "\u{feff}{\"error\": \"Slow down\"}",
            r#"{"isSuccess": false, "message": "", "error": "Slow down", "errorCode": "QUOTA"}"#,
            r#"{"error": {"message": "Slow down"}}"#,
            r#"[{"error": {"code": 429, "message": "Slow down"}}]"#,
            r#"{"error": "Too Many Requests", "message": "Slow down"}"#,
            r#"{"detail": [{"loc": ["body"], "msg": "Slow down"}]}"#,
            r#"{"error": {"message": "Provider failed", "metadata": {"raw": "{\"message\": \"Slow down\"}"}}}"#,
            r#"{"error": {"message": "Slow down", "metadata": {"raw": "<html>502</html>"}}}"#,
        ] {
            assert_eq!(error_message(body).as_deref(), Some("Slow down"), "{body}");
        }
    }

    #[test]
    fn markup_and_json_with_no_words_give_nothing() {
        let deep = ["[".repeat(10_000), "]".repeat(10_000)].concat();
        for body in ["<html>Bad gateway</html>", "\u{feff}<!doctype html>", "Oops <b>502</b>", "{}", "null", &deep] {
            assert_eq!(error_message(body), None, "{body}");
        }
    }
}
