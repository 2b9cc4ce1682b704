//! Content blocks, to and from the text and the files of a message.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::handshake::AgentInfo;
use crate::{
    model::{ChatError, FilePart, IString, Json, JsonObject, Message, ObjectBuilder, Segment},
    protocol::request::escape,
};

const BINARY_TYPE: &str = "application/octet-stream";

/// The text comes first, since agents look for a slash command in the first block.
pub fn build_prompt(message: &Message, agent: &AgentInfo) -> Result<Vec<Json>, ChatError> {
    let text = message.text();
    let text_block = (!text.is_empty()).then(|| Ok(create_block("text").with("text", &text).build()));
    let file_blocks = message.segments.iter().filter_map(|segment| match segment {
        Segment::File(file) => Some(build_file_block(file, agent)),
        _ => None,
    });
    text_block.into_iter().chain(file_blocks).collect()
}

fn build_file_block(file: &FilePart, agent: &AgentInfo) -> Result<Json, ChatError> {
    let name = file.name.clone().unwrap_or_else(|| file.media_type.clone());
    let url = file.url.as_deref().ok_or(ChatError::FileUnreadable)?;
    let Some((_, data)) = url.strip_prefix("data:").and_then(|url| url.split_once(";base64,")) else {
        return Ok(create_block("resource_link").with("uri", url).with("name", &name).build());
    };
    let block = match file.media_type.split('/').next() {
        Some("image") if agent.accepts_images => create_block("image"),
        Some("audio") if agent.accepts_audio => create_block("audio"),
        _ if agent.accepts_resources => {
            let uri = ["attachment:///", &escape(&name)].concat();
            let resource = ObjectBuilder::new().with("uri", &uri).with("mimeType", &file.media_type);
            let resource = match STANDARD.decode(data).ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
                Some(text) => resource.with("text", &text),
                None => resource.with("blob", data),
            };
            return Ok(create_block("resource").with("resource", &resource).build());
        }
        _ => return Err(ChatError::FileUnsupported { name }),
    };
    Ok(block.with("mimeType", &file.media_type).with("data", data).build())
}

fn create_block(block_type: &str) -> ObjectBuilder {
    ObjectBuilder::new().with("type", block_type)
}

/// The file in a block that is not text.
pub fn parse_file(block: &JsonObject<'_>) -> Option<FilePart> {
    let resource = block.object("resource");
    let fields = if block.get("resource").is_some() { &resource } else { block };
    let media_type = fields.string("mimeType").unwrap_or(BINARY_TYPE.into());
    let data =
        fields.text("data").or(fields.text("blob")).or_else(|| Some(STANDARD.encode(&*fields.text("text")?).into()));
    let uri = fields.string("uri");
    let name_in_uri = uri
        .as_ref()
        .and_then(|uri| uri.rsplit('/').next())
        .map(|name| IString::from(percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned()));
    Some(FilePart {
        name: fields.string("name").or(name_in_uri),
        url: Some(data.map(|data| format!("data:{media_type};base64,{data}").into()).or(uri)?),
        media_type,
        ..FilePart::default()
    })
}
