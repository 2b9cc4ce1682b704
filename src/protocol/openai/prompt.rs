//! The person's messages and their files, as chat messages.

use crate::{
    model::{FilePart, Json, Message, ObjectBuilder},
    protocol::stateless::{base64_of, files, format_text_file, share_url, text_part},
};

pub fn message(role: &str, content: Json) -> Json {
    ObjectBuilder::new().with("role", role).with_json("content", Some(content)).build()
}

/// `{"type": kind, kind: fields}`, the shape of most things here.
pub fn typed(kind: &str, fields: ObjectBuilder) -> Json {
    ObjectBuilder::new().with("type", kind).with_json(kind, Some(fields.build())).build()
}

/// One message for all that was `asked`.
pub fn user_message(asked: &[&Message]) -> Json {
    let mut texts = Vec::new();
    let mut media = Vec::new();
    for message in asked {
        for (file, url) in files(message) {
            match format_text_file(file, url) {
                Some(text) => texts.push(text),
                None => media.push(file_part(file, url)),
            }
        }
        texts.extend(Some(message.text()).filter(|text| !text.is_empty()));
    }
    let text = texts.join("\n\n");
    // A model that reads only text may refuse a list.
    if media.is_empty() {
        return message("user", Json::of(text.as_str()));
    }
    media.extend((!text.is_empty()).then(|| text_part(&text)));
    message("user", Json::of_list(&media))
}

fn file_part(file: &FilePart, url: &str) -> Json {
    let fields = ObjectBuilder::new();
    match (file.media_type.split_once('/'), base64_of(url)) {
        (Some(("image", _)), _) => typed("image_url", fields.with_json("url", share_url(file, url))),
        (Some(("video", _)), _) => typed("video_url", fields.with_json("url", share_url(file, url))),
        (Some(("audio", format)), Some(data)) => {
            let format = if format == "mpeg" { "mp3" } else { format.trim_start_matches("x-") };
            typed("input_audio", fields.with_json("data", share_url(file, data)).with("format", format))
        }
        _ => typed(
            "file",
            fields
                .with("filename", file.name.as_deref().unwrap_or("file"))
                .with_json("file_data", share_url(file, url)),
        ),
    }
}
