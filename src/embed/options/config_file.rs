//! Parses the server's response for `config.json`.

use super::{Diagnostic, Severity};
use crate::{Json, JsonObject};

/// An HTTP response.
pub struct Download {
    pub status: u16,
    pub bytes: Vec<u8>,
}

/// The file's object; none if there is no such file. A file that may exist but cannot be read is a fatal diagnostic,
/// because it may hold an `allowedParents`.
pub fn read_config_file(download: Option<&Download>) -> Result<Option<Json>, Diagnostic> {
    let fatal = |message, variables: &[(&'static str, &str)]| Diagnostic::new(Severity::Fatal, message, variables);
    let Download { status, bytes } = download.ok_or_else(|| fatal("embed-config-unreachable", &[]).retryable())?;
    match status {
        200..300 => {}
        // Object stores respond with 403 for a file that they do not have.
        403 | 404 | 410 => return Ok(None),
        _ => return Err(fatal("embed-config-status", &[("status", &status.to_string())]).retryable()),
    }
    let decoded = String::from_utf8_lossy(bytes);
    let text = decoded.trim_start_matches('\u{feff}');
    // The host of a single-page app responds to every unknown path with its own page.
    if text.trim_start().starts_with('<') {
        return Ok(None);
    }
    if str::from_utf8(bytes).is_err() || text.contains('\0') {
        return Err(fatal("embed-file-encoding", &[("file", "config.json")]));
    }
    let text = if text.trim().is_empty() { "{}" } else { text };
    let json: Json = text.parse().map_err(|error: serde_json::Error| {
        let excerpt = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default().trim();
        let (line, column) = (error.line().to_string(), error.column().to_string());
        fatal("embed-config-syntax", &[("line", &line), ("column", &column), ("excerpt", excerpt)])
    })?;
    JsonObject::parse(json.as_str()).map_err(|_| fatal("embed-config-not-object", &[]))?;
    Ok(Some(json))
}
