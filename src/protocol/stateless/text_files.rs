//! Attachments that are sent to the model as text.

use base64::{Engine as _, engine::general_purpose::STANDARD};

use super::base64_of;
use crate::model::{ChatError, FilePart};

/// Rejects a text file that is not UTF-8. It has no content part that a model could read.
pub fn validate_text_file(file: &FilePart) -> Result<(), ChatError> {
    let is_text =
        file.media_type.starts_with("text/") || matches!(&*file.media_type, "application/json" | "application/xml");
    match &file.url {
        Some(url) if is_text && decode_text(url).is_none() => Err(ChatError::FileEncoding),
        _ => Ok(()),
    }
}

/// Decodes the `data:` URL `url` as UTF-8. No text holds NUL, although UTF-16 with no byte order mark decodes to that.
fn decode_text(url: &str) -> Option<String> {
    String::from_utf8(STANDARD.decode(base64_of(url)?).ok()?).ok().filter(|text| !text.contains('\0'))
}

/// The name and content of `file`, if it is text. The protocols' file parts take only PDFs.
pub fn format_text_file(file: &FilePart, url: &str) -> Option<String> {
    if ["image/", "audio/", "video/", "application/pdf"].iter().any(|kind| file.media_type.starts_with(kind)) {
        return None;
    }
    let text = decode_text(url)?;
    let text = text.trim_start_matches('\u{feff}');
    Some(format!("Attached file {}:\n{text}", file.name.as_deref().unwrap_or(&file.media_type)))
}
