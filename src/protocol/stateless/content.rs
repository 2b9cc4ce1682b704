//! The text and the files of a message, as content parts.

use crate::model::{FilePart, Json, JsonObject, JsonRef, Message, ObjectBuilder, Segment};

/// The files of a message that can travel in a request, each with its URL.
pub fn files(message: &Message) -> Vec<(&FilePart, &str)> {
    let files = message.segments.iter().filter_map(|segment| match segment {
        Segment::File(file) => Some((&**file, file.url.as_deref()?)),
        _ => None,
    });
    files.collect()
}

/// The JSON string of `suffix`, with which the URL of `file` ends. It shares the URL's memory.
pub fn share_url(file: &FilePart, suffix: &str) -> Option<Json> {
    file.url.as_ref().map(|url| Json::share_text(url, url.len() - suffix.len()))
}

/// The content of a base64 `data:` URL.
pub fn base64_of(url: &str) -> Option<&str> {
    let (header, content) = url.strip_prefix("data:")?.split_once(',')?;
    header.ends_with(";base64").then_some(content)
}

pub fn text_part(text: &str) -> Json {
    ObjectBuilder::new().with("type", "text").with("text", text).build()
}

/// The text of a `content`, which is a string or a list of parts.
pub fn text_of(content: Option<JsonRef<'_>>) -> String {
    let Some(content) = content else { return String::new() };
    if !content.is_list() {
        return content.text().unwrap_or(content.as_str().into()).into_owned();
    }
    let texts: Vec<_> = content.list().into_iter().filter_map(|part| part.object().text("text")).collect();
    texts.join("\n\n")
}

/// The file in a content part of AG-UI's or OpenAI's, if it holds one.
pub fn media_part(part: &JsonObject<'_>) -> Option<FilePart> {
    let kind = part.text("type")?;
    let inner = part.object(if part.get("source").is_some() { "source" } else { &kind });
    let audio_type = || Some(format!("audio/{}", inner.text("format")?).into());
    let declared_type = inner.string("mimeType").or_else(audio_type);
    let value = ["value", "url", "file_data", "data"].into_iter().find_map(|key| inner.string(key))?;
    let url = match &declared_type {
        Some(media_type) if kind == "input_audio" || inner.text("type").as_deref() == Some("data") => {
            format!("data:{media_type};base64,{value}").into()
        }
        _ => value,
    };
    let type_in_url = || Some(url.strip_prefix("data:")?.split([';', ',']).next()?.to_owned().into());
    let general_type = if kind.starts_with("image") { "image/*" } else { "application/octet-stream" };
    Some(FilePart {
        name: inner.string("filename").or_else(|| part.object("metadata").string("filename")),
        media_type: declared_type.or_else(type_in_url).unwrap_or(general_type.into()),
        url: Some(url),
        ..FilePart::default()
    })
}
