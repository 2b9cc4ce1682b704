//! Reads a list of input and output items. The items between two prompts are one reply.

use super::items::ItemReader;
use crate::{
    model::{CallOutcome, Event, FilePart, JsonObject, ObjectBuilder, Segment},
    protocol::{
        events::call_end,
        stateless::{History, media_part, required, text_of},
    },
};

pub fn read_item(history: &mut History, item: &JsonObject<'_>) -> Result<(), String> {
    match (item.text("type").as_deref().unwrap_or("message"), item.text("role").as_deref()) {
        ("message", Some("assistant")) => read_output_item(history, item),
        ("message", _) => {
            let files = item.list("content").into_iter().filter_map(|part| parse_file(&part.object()));
            let segments =
                files.map(|file| Segment::File(file.into())).chain([Segment::text(text_of(item.get("content")))]);
            history.start(History::prompt_role(&required(item, "role")?)?, item.string("id"), segments.collect());
        }
        ("mcp_approval_response", _) => {
            let id = required(item, "approval_request_id")?;
            history.apply_events(vec![if item.flag("approve") {
                Event::ApprovalGranted { id }
            } else {
                call_end(id, CallOutcome::Rejected, item.json("reason"))
            }]);
        }
        _ => read_output_item(history, item),
    }
    Ok(())
}

fn read_output_item(history: &mut History, item: &JsonObject<'_>) {
    let (json, mut events) = (ObjectBuilder::new().with_fields(item).build(), Vec::new());
    let text_id = history.0.generate_id();
    let id = ItemReader::start_item(item, text_id, history.0.view(), &mut events);
    ItemReader::default().finish_item(json.view(), id, history.0.view(), &mut events);
    history.apply_events(events);
}

/// Converts an `input_image` or `input_file` part to the shape that chat completions use, and parses that.
fn parse_file(part: &JsonObject<'_>) -> Option<FilePart> {
    let kind = if part.get("image_url").is_some() { "image_url" } else { "file" };
    let url = ["image_url", "file_data", "file_url"].into_iter().find_map(|key| part.get(key))?;
    let inner = ObjectBuilder::new().with("url", &url).with_json("filename", part.json("filename")).build();
    media_part(&ObjectBuilder::new().with("type", kind).with(kind, &inner).build().object())
}
