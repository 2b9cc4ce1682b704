//! What a page has changed in one summary and not yet written to the store, as JSON: an object of the changed fields,
//! or `null` for a deletion. Only the patch of a new summary has the field `id`.

use super::ConversationSummary;
use crate::model::{Json, ObjectBuilder};

/// Returns `patch` extended by the change from `previous` to `next`.
pub fn extend_patch(
    patch: Option<&Json>,
    previous: Option<&ConversationSummary>,
    next: Option<&ConversationSummary>,
) -> Json {
    let Some(next) = next.map(Json::of) else { return Json::default() };
    let Some(previous) = previous.map(Json::of) else { return next };
    let (previous, mut fields) = (previous.object(), ObjectBuilder::new().with_all(patch));
    for (name, value) in next.object().fields() {
        if previous.nullable(name).is_none_or(|previous| previous.as_str() != value.as_str()) {
            fields = fields.with_json(name, Some(value.to_json()));
        }
    }
    fields.build()
}

/// Returns `stored` with `patch` applied. Applying it again changes nothing.
pub fn apply_patch(patch: &Json, stored: Option<ConversationSummary>) -> Option<ConversationSummary> {
    if patch.view().is_null() {
        return None;
    }
    let fields = patch.object();
    let is_applicable = match (&stored, fields.get("id")) {
        (None, id) => id.is_some(),
        (Some(_), None) => true,
        // A page that has not read the index yet creates a summary for a conversation that already has one.
        (Some(stored), Some(_)) => stored.created_at == 0 || fields.count("createdAt") == Some(stored.created_at),
    };
    if !is_applicable {
        return stored;
    }
    patch.merge_into(stored.as_ref().map(Json::of).as_ref()).deserialize().ok().or(stored)
}
