//! Multiple-choice questions as a form, and the message that answers them.

use serde_json::json;

use super::{objects, words};
use crate::{
    model::{Json, JsonObject, ObjectBuilder},
    presentation::{
        form::{FieldValue, Form},
        i18n::Locale,
    },
};

/// The JSON Schema of a template's questions, with one optional property for each. `None` if there are none.
pub(super) fn build_question_schema(template: &JsonObject) -> Option<Json> {
    let questions = objects(template, "questions").filter_map(|question| build_property(&question));
    let properties =
        questions.enumerate().fold(ObjectBuilder::new(), |object, (index, it)| object.with(&index.to_string(), &it));
    (!properties.is_empty()).then(|| ObjectBuilder::new().with("properties", &properties.build()).build())
}

fn build_property(question: &JsonObject) -> Option<Json> {
    // The answer quotes it verbatim, so it is not trimmed.
    let title = words(question, "question").and(question.string("question"))?;
    let options = objects(question, "options").filter_map(|option| {
        Some(json!({"const": words(&option, "label")?, "description": words(&option, "description")}))
    });
    let choice = json!({"anyOf": options.chain([json!({"type": "string"})]).collect::<Vec<_>>()});
    let has_options = choice["anyOf"].get(1).is_some();
    let schema =
        if question.flag("multiSelect") && has_options { json!({"type": "array", "items": choice}) } else { choice };
    let labels = ObjectBuilder::new().with("title", &title).with("description", &words(question, "header"));
    Some(labels.with_all(Some(&schema.into())).build())
}

/// The message that the agent expects. It numbers the answered questions only, and is empty if there are none.
pub fn compose_answers(form: &Form, values: &[FieldValue], locale: &Locale) -> String {
    let json = form.encode_values(values).unwrap_or_default();
    let answers = form.format_values(&json, locale);
    let blocks = (1..).zip(answers).map(|(number, (field, answer))| format!("{number}. {}\n\n{answer}", field.label()));
    blocks.collect::<Vec<_>>().join("\n\n---\n\n")
}
