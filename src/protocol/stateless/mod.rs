//! What the protocols share in which the client holds the conversation and sends all of it in each request.

mod answers;
mod content;
mod finish;
mod fragments;
mod history;
#[cfg(any(feature = "openai", feature = "responses"))]
mod model_api;
mod steps;
mod text_files;

pub use answers::{answer, is_edited_client_call, refusal_reason};
pub use content::{base64_of, files, media_part, share_url, text_of, text_part};
pub use finish::{find_last_text_index, finish, is_done, is_success_reason, mark_server_calls};
pub use fragments::{Fragments, TextDeltas, arguments_event, parse_arguments};
pub use history::{History, function_call_events, whole_text};
#[cfg(any(feature = "openai", feature = "responses"))]
pub use model_api::ModelApi;
pub use steps::{REVISED_INPUT, Step, function_of, input_of};
pub use text_files::{format_text_file, validate_text_file};

use super::{Context, Frame, Request};
use crate::model::{IString, Json, JsonObject, ObjectBuilder};

/// A JSON POST that is answered with events.
pub fn post(url: String, context: &Context<'_>, fields: ObjectBuilder) -> Request {
    Request::post(url, context.config, fields).accepting_events().with_bearer(context.config)
}

/// The host's payload as the fields of an object: its own, or else one that is called `payload`.
pub fn payload_fields(context: &Context<'_>) -> Option<Json> {
    let payload = context.payload?;
    Some(if payload.view().is_object() {
        payload.clone()
    } else {
        ObjectBuilder::new().with("payload", payload).build()
    })
}

/// The names of the tools that the client runs.
pub fn list_tool_names(context: &Context<'_>) -> Vec<IString> {
    context.tools.iter().map(|tool| tool.name.clone()).collect()
}

/// The JSON object in a frame.
pub fn read_frame<'a>(frame: &Frame<'a>) -> Result<JsonObject<'a>, String> {
    JsonObject::parse(frame.data).map_err(|error| error.to_string())
}

/// A field without which an event means nothing.
pub fn required(fields: &JsonObject<'_>, key: &str) -> Result<IString, String> {
    fields.string(key).ok_or_else(|| format!("{} has no `{key}`", fields.text("type").unwrap_or("an item".into())))
}

/// Those of `keys` that `fields` has. Strict servers refuse both null and a field that they do not know.
pub fn pick(fields: &JsonObject<'_>, keys: &[&str]) -> ObjectBuilder {
    pick_into(ObjectBuilder::new(), fields, keys)
}

pub fn pick_into(picked: ObjectBuilder, fields: &JsonObject<'_>, keys: &[&str]) -> ObjectBuilder {
    keys.iter().fold(picked, |picked, key| picked.with_json(key, fields.json(key)))
}
