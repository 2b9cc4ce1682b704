//! The status that a completed call's result reports. On AG-UI and OpenAI a result is a string with no error flag.

use super::{
    CommandOutput,
    changes::reports_failure,
    output::{Output, ToolResultField},
};
use crate::{
    model::Json,
    presentation::tool::DisplayStatus::{self, Aborted, Error, Rejected},
};

/// The start of a message, and the status that it reports.
type Prefix = (&'static str, DisplayStatus);

/// A larger result is not parsed for its status, unless it is that of a command or of a file change.
const MAX_ERROR_BYTES: usize = 4096;

/// Claude Code's, for any tool.
const COMMON_PREFIXES: [Prefix; 2] =
    [("<tool_use_error>", Error), ("The user doesn't want to proceed with this tool use", Rejected)];

/// Those of Codex and Gemini CLI.
const COMMAND_PREFIXES: [Prefix; 4] = [
    ("exec command rejected by user", Rejected),
    ("aborted by user after ", Aborted),
    ("Command was cancelled by user", Aborted),
    ("Command was automatically cancelled", Aborted),
];

/// The result of a file change is a message and never a file's content, so a general prefix is unambiguous.
const FILE_CHANGE_PREFIXES: [Prefix; 8] = [
    ("patch rejected", Rejected),
    ("aborted by user after ", Aborted),
    ("apply_patch verification failed", Error),
    ("failed to ", Error),
    ("could not ", Error),
    ("error:", Error),
    ("error ", Error),
    ("MCP error ", Error),
];

/// A path, its JSON value, and the status. Claude Code leaves the file of a `staged` change as it was.
const FLAGS: [(&str, &str, DisplayStatus); 4] = [
    ("status", "\"failed\"", Error),
    ("status", "\"declined\"", Rejected),
    ("interrupted", "true", Aborted),
    ("staged", "true", Error),
];

/// Whether `parse_common_status` can find a status in `result`. It does not parse `result`.
pub fn may_report_status(result: &Json) -> bool {
    let text = result.as_str();
    text.len() <= MAX_ERROR_BYTES
        && (text.contains("isError") || COMMON_PREFIXES.iter().any(|(prefix, _)| text.contains(prefix)))
}

pub fn parse_common_status(output: &Output) -> Option<DisplayStatus> {
    let is_mcp_error = output.content.is_some() && output.has_value("isError", "true");
    match_prefix(output, &COMMON_PREFIXES).or(is_mcp_error.then_some(Error))
}

/// For a command with no exit code.
pub fn parse_command_status(output: &Output) -> Option<DisplayStatus> {
    // JSON with no output field is what the command printed, and its flags are not the command's.
    let has_fields = output.find_all(ToolResultField::Stdout).next().is_some();
    let is_aborted = output.text.as_ref().is_some_and(|text| {
        text.as_escaped().starts_with("Wall time: ") && text.as_escaped().ends_with(r" seconds\naborted by user")
    });
    (match_prefix(output, &COMMAND_PREFIXES).or(is_aborted.then_some(Aborted)))
        .or_else(|| match_flag(output).filter(|_| has_fields))
        .or_else(|| parse_common_status(output))
}

pub fn parse_file_change_status(output: &Output) -> Option<DisplayStatus> {
    let has_error =
        output.resolve_path("error").iter().any(|error| !matches!(error.as_str(), "null" | "false" | "\"\""));
    // Codex reports a patch as it does a command.
    let exit_code = CommandOutput::parse(output).and_then(|command| command.exit_code);
    let has_failed = has_error || reports_failure(output) || exit_code.is_some_and(|code| code != 0);
    (match_prefix(output, &COMMON_PREFIXES).or_else(|| match_prefix(output, &FILE_CHANGE_PREFIXES)))
        .or_else(|| match_flag(output))
        .or(has_failed.then_some(Error))
}

fn match_prefix(output: &Output, prefixes: &[Prefix]) -> Option<DisplayStatus> {
    let text = output.text.as_ref()?.as_escaped();
    let is_match = |prefix: &str| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    prefixes.iter().find(|(prefix, _)| is_match(prefix)).map(|&(_, status)| status)
}

fn match_flag(output: &Output) -> Option<DisplayStatus> {
    FLAGS.iter().find(|(path, value, _)| output.has_value(path, value)).map(|&(.., status)| status)
}
