//! What a result reports about the change that a call made.

use super::output::{Output, ToolResultField, find_member};
use crate::{
    model::IString,
    presentation::{
        diff::{Hunk, read_patch},
        payload::JsonSlice,
        tool::paths::normalize_path,
    },
};

/// The starts of the messages with which Claude Code and Gemini CLI report a new file.
const CREATION_MESSAGES: [&str; 3] =
    ["File created successfully", "Created new file: ", "Successfully created and wrote to new file"];

/// The hunks of the diff in `output`, if it has one. `path` replaces the file's name in a diff of a single file.
pub fn parse_result_diff(output: &Output, path: Option<&IString>) -> Option<Vec<Hunk>> {
    let in_text = || {
        let text = output.text.as_ref()?;
        let start = text.as_escaped().trim_start_matches('`');
        ["diff", "--- ", "Index: ", "@@ "].iter().any(|marker| start.starts_with(marker)).then(|| text.decode())
    };
    let patch = (output.find_text(ToolResultField::Diff).map(|text| text.decode()))
        .or_else(|| output.resolve_path("structuredPatch").first().and_then(format_structured_patch))
        .or_else(in_text)?;
    let mut hunks = read_patch(&patch, path.cloned());
    let first_path = hunks.first()?.path.clone();
    if path.is_some() && hunks.iter().all(|hunk| hunk.path == first_path) {
        hunks.iter_mut().for_each(|hunk| hunk.path = path.cloned());
    }
    Some(hunks)
}

/// The absolute path that `output` gives for the normalized `relative_path`, without that suffix.
pub fn find_working_directory(output: &Output, relative_path: &str) -> Option<IString> {
    const MAX_HEADER_BYTES: usize = 1000;
    let in_field = ["filePath", "metadata.filepath", "returnDisplay.filePath"]
        .iter()
        .find_map(|path| Some(output.resolve_path(path).first()?.to_text()?.decode()));
    let in_diff_header = || {
        let (_, rest) = output.find_text_or_plain(ToolResultField::Diff)?.split_once("Index: ", MAX_HEADER_BYTES)?;
        Some(rest.split_once(r"\n", MAX_HEADER_BYTES)?.0.decode())
    };
    let path = normalize_path(&in_field.or_else(in_diff_header)?);
    let directory = path.strip_suffix(relative_path).filter(|directory| directory.ends_with('/'))?;
    Some(directory.to_owned().into())
}

/// Converts the hunks of the `diff` npm package, which Claude Code returns, to a unified diff.
fn format_structured_patch(hunks: &JsonSlice) -> Option<String> {
    let mut patch = String::new();
    for hunk in hunks.parse_items() {
        let members = hunk.parse_members();
        for (prefix, name) in [("@@ -", "oldStart"), (",", "oldLines"), (" +", "newStart"), (",", "newLines")] {
            patch.extend([prefix, find_member(&members, name)?.as_str()]);
        }
        patch.push_str(" @@\n");
        for line in find_member(&members, "lines")?.parse_items() {
            patch.extend([&line.to_text()?.decode(), "\n"]);
        }
    }
    (!patch.is_empty()).then_some(patch)
}

/// Whether `output` says that the file did not exist before.
pub fn reports_creation(output: &Output) -> bool {
    let flags = [
        ("type", "\"create\""),
        ("isNewFile", "true"),
        ("returnDisplay.isNewFile", "true"),
        ("metadata.exists", "false"),
    ];
    let message = output.find_text_or_plain(ToolResultField::Content).filter(|_| output.structured.is_none());
    flags.iter().any(|(path, value)| output.has_value(path, value))
        || message.is_some_and(|text| CREATION_MESSAGES.iter().any(|start| text.as_escaped().starts_with(start)))
}

/// Whether `output` reports a failure that the protocol did not.
pub fn reports_failure(output: &Output) -> bool {
    output.has_value("isError", "true") || output.has_value("success", "false")
}
