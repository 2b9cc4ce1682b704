//! Reads a message from the composer as the value of a form with one field.

use crate::model::{InputRequest, Json, JsonObject, JsonRef, ObjectBuilder};

const YES: [&str; 7] = ["yes", "y", "true", "はい", "是", "好", "是的"];
const NO: [&str; 7] = ["no", "n", "false", "いいえ", "否", "不", "不是"];

/// The value that `text` stands for, or `None` if it is no valid response to `request`.
pub fn parse_typed_answer(request: &InputRequest, text: &str) -> Option<Json> {
    let (text, schema) = (text.trim(), request.schema.object());
    let (name, field) = find_only_field(&schema)?;
    let wrap =
        |value: Json| name.as_ref().map_or(value.clone(), |name| ObjectBuilder::new().with(name, &value).build());
    let lowercase = text.to_lowercase();
    let word = lowercase.trim_end_matches(['.', '!', '。', '！']);
    let boolean = (YES.contains(&word) || NO.contains(&word)).then(|| Json::of(&YES.contains(&word)));
    let number = text.parse::<Json>().ok().filter(|value| value.view().number().is_some());
    let candidates = [find_option(&field, &lowercase), Some(Json::of(text)), boolean, number];
    let valid = candidates.into_iter().flatten().map(wrap).find(|value| request.validate(value).is_ok());
    // The model reads the answer to a question tool, and so can use one that is none of its options.
    valid.or_else(|| request.is_question_tool.then(|| wrap(Json::of(text)))).filter(|_| !text.is_empty())
}

/// Whether `request` has one field, and a text can stand for its value.
pub fn accepts_text(request: &InputRequest) -> bool {
    find_only_field(&request.schema.object()).is_some_and(|(_, field)| {
        request.is_question_tool || !matches!(field.text("type").as_deref(), Some("object" | "array"))
    })
}

/// The name and schema of the only property, or `schema` itself with no name if it describes no object. A field
/// with a `pattern` does not count, because only its form can check that.
fn find_only_field<'a>(schema: &JsonObject<'a>) -> Option<(Option<String>, JsonObject<'a>)> {
    let (name, field) = match schema.object("properties").fields() {
        [] => (None, schema.clone()),
        [(name, field)] => (Some(name.to_string()), field.object()),
        _ => return None,
    };
    let mut variants = field.list("anyOf").into_iter().map(JsonRef::object).chain([field.clone()]);
    variants.all(|variant| variant.get("pattern").is_none()).then_some((name, field))
}

/// The option of `field` whose value or title equals `lowercase_text`, ignoring case.
fn find_option(field: &JsonObject<'_>, lowercase_text: &str) -> Option<Json> {
    let is_match = |value: JsonRef<'_>| value.text().is_some_and(|text| text.to_lowercase() == lowercase_text);
    let alternatives = ["oneOf", "anyOf"].into_iter().flat_map(|keyword| field.list(keyword)).map(JsonRef::object);
    let titled = alternatives.filter(|it| ["const", "title"].into_iter().filter_map(|key| it.get(key)).any(is_match));
    let plain = field.list("enum").into_iter().filter(|value| is_match(*value));
    plain.chain(titled.filter_map(|alternative| alternative.get("const"))).next().map(JsonRef::to_json)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn text_is_converted_to_the_type_of_the_only_field() {
        let with_field = |field: Value| json!({"type": "object", "properties": {"a": field}});
        let cases = [
            (json!({"type": "boolean"}), "Yes!", Some("true")),
            (json!({"type": "boolean"}), "いいえ", Some("false")),
            (json!({"type": "boolean"}), "maybe", None),
            (json!({"type": "string"}), " no ", Some(r#""no""#)),
            (with_field(json!({"type": "integer", "maximum": 5})), "3", Some(r#"{"a":3}"#)),
            (with_field(json!({"type": "integer", "maximum": 5})), "7", None),
            (with_field(json!({"enum": ["Red", "Blue"]})), "blue", Some(r#"{"a":"Blue"}"#)),
            (with_field(json!({"oneOf": [{"const": 1, "title": "Small"}]})), "small", Some(r#"{"a":1}"#)),
            (json!({"properties": {"a": {}, "b": {}}}), "text", None),
            (json!({"type": "object"}), "text", None),
        ];
        for (schema, text, expected) in cases {
            let value = parse_typed_answer(&InputRequest::new("id", schema.clone()), text);
            assert_eq!(value.as_ref().map(Json::as_str), expected, "{text:?} for {schema}");
        }
    }
}
