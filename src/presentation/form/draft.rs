//! What the user has entered in the form of an input request, as the conversation stores it.

use super::{Control, FieldValue, Form, TextFormat};
use crate::{
    model::{InputRequest, Json, JsonRef, ObjectBuilder},
    storage::compute_digest,
};

impl Form {
    /// The form of `request`. It starts with the values in `draft`, if that was encoded for the same request.
    pub fn with_draft(request: &InputRequest, draft: Option<&Json>) -> Self {
        let (mut form, draft) = (Self::new(&request.schema), draft.map(Json::object).unwrap_or_default());
        if draft.text("request").is_some_and(|digest| digest == compute_request_digest(request)) {
            for (field, value) in form.fields.iter_mut().zip(draft.list("values").into_iter().map(JsonRef::object)) {
                let Some(text) = value.text("text") else { continue };
                let selected = value.list("selected").into_iter().filter_map(|index| Some(index.number()? as usize));
                field.restore_value(&FieldValue {
                    text: text.into(),
                    selected: selected.collect(),
                    is_malformed: false,
                });
            }
        }
        form
    }

    /// Encodes `values`, one for each field, except those of passwords.
    pub fn encode_draft(&self, request: &InputRequest, values: &[FieldValue]) -> Json {
        let values = self.fields.iter().zip(values).map(|(field, value)| match field.control {
            Control::Text(TextFormat::Password) => Json::default(),
            _ => ObjectBuilder::new().with("text", &value.text).with("selected", &value.selected).build(),
        });
        ObjectBuilder::new()
            .with("request", &compute_request_digest(request))
            .with_list("values", values.collect())
            .build()
    }
}

/// Servers repeat the ids of requests.
fn compute_request_digest(request: &InputRequest) -> String {
    compute_digest(&[&request.id, &request.reply_id, request.schema.as_str()])
}
