//! The output and the exit code of a command.

use super::output::{Output, ToolResultField};
use crate::presentation::payload::EscapedText;

/// The maximum size of the header or trailer that a tool adds to a command's output.
const MAX_METADATA_BYTES: usize = 400;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandOutput {
    pub stdout: Option<EscapedText>,
    pub stderr: Option<EscapedText>,
    pub exit_code: Option<i64>,
}

impl CommandOutput {
    /// `None` if `output` has an unexpected shape.
    pub fn parse(output: &Output) -> Option<Self> {
        let exit_code =
            output.find_all(ToolResultField::ExitCode).find_map(|code| code.as_str().trim_matches('"').parse().ok());
        let stderr = output.find_text(ToolResultField::Stderr);
        let has_fields = exit_code.is_some() || stderr.is_some();
        // Text that holds JSON with other fields is what the command printed.
        let plain_text = output.text.clone().filter(|_| !has_fields || output.value.is_none());
        let stdout = output
            .find_text(ToolResultField::Stdout)
            .filter(|_| has_fields || !output.is_printed_json())
            .or(plain_text);
        match stdout {
            Some(text) if !has_fields => Some(Self::parse_text(text)),
            None if stderr.is_none() && !Self::has_only_exit_code(output, exit_code) => None,
            stdout => Some(Self { stdout, stderr, exit_code }),
        }
    }

    fn has_only_exit_code(output: &Output, exit_code: Option<i64>) -> bool {
        exit_code.is_some() && output.value.as_ref().is_some_and(|value| value.parse_members().len() == 1)
    }

    fn parse_text(text: EscapedText) -> Self {
        let parsers = [split_claude_header, split_codex_header, split_gemini_trailer];
        let (stdout, exit_code) = parsers.iter().find_map(|parse| parse(&text)).unwrap_or((text, None));
        Self { stdout: Some(stdout), stderr: None, exit_code }
    }
}

type OutputAndCode = (EscapedText, Option<i64>);

/// Claude Code starts the output of a failed command with `Exit code 1`.
fn split_claude_header(text: &EscapedText) -> Option<OutputAndCode> {
    let rest = text.strip_prefix("Exit code ").or_else(|| text.strip_prefix("Error: Exit code "))?;
    let (code, stdout) = rest.split_once(r"\n", MAX_METADATA_BYTES).unwrap_or((rest, "".into()));
    Some((stdout, Some(code.as_escaped().parse().ok()?)))
}

/// Codex starts with lines such as `Wall time: 0.2 seconds` and `Exit code: 1`, and then `Output:`.
fn split_codex_header(text: &EscapedText) -> Option<OutputAndCode> {
    let (header, stdout) = text.split_once(r"\nOutput:", MAX_METADATA_BYTES)?;
    let header = Some(header.decode()).filter(|header| header.contains("Wall time: "))?;
    let exit_code = header.lines().find_map(|line| {
        line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code "))?.parse().ok()
    });
    // Only the header says that the process is still running.
    exit_code.map(|code| (stdout.strip_prefix(r"\n").unwrap_or(stdout), Some(code)))
}

/// Gemini CLI writes `Output: …`, then `Exit Code: 1` unless that is 0, then `Process Group PGID: 7`.
fn split_gemini_trailer(text: &EscapedText) -> Option<OutputAndCode> {
    let unwrapped =
        text.strip_prefix(r"<untrusted_context>\n").and_then(|text| text.strip_suffix(r"\n</untrusted_context>"));
    let body = unwrapped.as_ref().unwrap_or(text).strip_prefix("Output: ")?;
    let without_pgid = body.rsplit_once(r"\nProcess Group PGID: ", MAX_METADATA_BYTES).map(|(before, _)| before);
    let body = without_pgid.as_ref().unwrap_or(&body);
    let with_code = body.rsplit_once(r"\nExit Code: ", MAX_METADATA_BYTES);
    let with_code = with_code.and_then(|(stdout, code)| Some((stdout, Some(code.as_escaped().parse().ok()?))));
    with_code.or_else(|| (unwrapped.is_some() || without_pgid.is_some()).then(|| (body.clone(), None)))
}
