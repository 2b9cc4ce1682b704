//! What a closed row needs from a call's result: its exit code and its diff. The result is parsed at most once.

use std::{cell::OnceCell, rc::Rc};

use super::{
    CommandOutput,
    changes::{find_working_directory, parse_result_diff, reports_creation},
    output::{Output, ToolResultField},
    status::{may_report_status, parse_command_status, parse_common_status, parse_file_change_status},
};
use crate::{
    model::{IString, Json, ToolCall, ToolCallStatus},
    presentation::{
        diff::{Budget, FileChange, Hunk},
        tool::{Action, DisplayStatus, ToolArgument, ToolDiff, ToolVariant, split_path},
    },
};

/// An unknown tool is displayed as a command if one of `COMMAND_KEYS` is in this many leading bytes of its result.
const PROBE_BYTES: usize = 40;
const COMMAND_KEYS: [&str; 3] = ["\"stdout", "\"exit_code", "\"exitCode"];
/// The start of a result of Codex's `write_stdin`, which has the exit code of a command that outlived its own call.
const CODEX_CHUNK_PREFIX: &str = "\"Chunk ID: ";

pub struct Outcome {
    pub action: Rc<Action>,
    /// The call's `result` and `structured_result`.
    results: [Option<Json>; 2],
    output: OnceCell<Output>,
    command_output: OnceCell<Option<CommandOutput>>,
    applied_diff: OnceCell<Option<ToolDiff>>,
    reported_status: OnceCell<Option<DisplayStatus>>,
}

impl Outcome {
    pub fn new(action: Rc<Action>, call: &ToolCall) -> Self {
        let results = [call.result.clone(), call.structured_result.clone()];
        Self {
            action,
            results,
            output: OnceCell::new(),
            command_output: OnceCell::new(),
            applied_diff: OnceCell::new(),
            reported_status: OnceCell::new(),
        }
    }

    /// Whether this was created from the results that `call` has now.
    pub fn is_current(&self, call: &ToolCall) -> bool {
        self.results[0] == call.result && self.results[1] == call.structured_result
    }

    /// `DisplayStatus::from_call`, unless the result of a completed call reports another status.
    pub fn status(&self, call: &ToolCall) -> DisplayStatus {
        let is_completed = call.status == ToolCallStatus::Completed;
        let reported = is_completed.then(|| *self.reported_status.get_or_init(|| self.parse_status()));
        reported.flatten().unwrap_or_else(|| DisplayStatus::from_call(call))
    }

    /// The directory that relative paths are resolved against, if the result of a file change reveals it.
    pub fn find_working_directory(&self) -> Option<IString> {
        let [path] = &self.action.paths[..] else { return None };
        let is_relative_change = self.action.variant().changes_files() && !path.starts_with('/');
        is_relative_change.then(|| find_working_directory(self.output(), path))?
    }

    /// The exit code of a command that has ended, unless it is 0.
    pub fn failure_code(&self, call: &ToolCall) -> Option<i64> {
        let has_ended = matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Error);
        has_ended.then(|| self.command_output()?.exit_code)?.filter(|&code| code != 0)
    }

    /// Whether the call did what its arguments ask for.
    pub fn is_applied(&self, call: &ToolCall) -> bool {
        self.status(call) == DisplayStatus::Completed && !self.action.is_dry_run
    }

    /// The diff that the result of a completed call reports, else the one that the arguments ask for.
    pub fn diff(&self, call: &ToolCall) -> Option<ToolDiff> {
        let is_reported = self.action.variant().changes_files() && self.status(call) == DisplayStatus::Completed;
        let reported = is_reported.then(|| self.applied_diff.get_or_init(|| self.parse_applied_diff()).clone());
        reported.flatten().or_else(|| self.action.diff())
    }

    pub(super) fn has_result(&self) -> bool {
        self.results.iter().flatten().any(|result| !result.view().is_null())
    }

    pub(super) fn output(&self) -> &Output {
        self.output.get_or_init(|| {
            let (action, paths) = (&self.action, self.action.result_paths());
            let is_json_file =
                action.variant() == ToolVariant::Read && action.paths.iter().any(|path| is_json_path(path));
            let is_text_literal = is_json_file && paths.is_empty();
            Output::parse(&self.results, paths, is_text_literal)
        })
    }

    /// `None` unless the call is a command, and its result has the expected shape.
    pub(super) fn command_output(&self) -> Option<&CommandOutput> {
        let starts_like_command = |result: &Json| {
            let head = &result.as_str()[..result.as_str().floor_char_boundary(PROBE_BYTES)];
            COMMAND_KEYS.iter().any(|key| head.contains(key))
        };
        let is_codex_chunk = |result: &Json| result.as_str().starts_with(CODEX_CHUNK_PREFIX);
        let parse = || match self.action.variant() {
            ToolVariant::Bash => CommandOutput::parse(self.output()),
            ToolVariant::Generic
                if !self.action.is_configured() && self.results.iter().flatten().any(is_codex_chunk) =>
            {
                CommandOutput::parse(self.output())
            }
            ToolVariant::Generic
                if !self.action.is_configured() && self.results.iter().flatten().any(starts_like_command) =>
            {
                self.output().find_text(ToolResultField::Stdout).and_then(|_| CommandOutput::parse(self.output()))
            }
            _ => None,
        };
        self.command_output.get_or_init(parse).as_ref()
    }

    fn parse_status(&self) -> Option<DisplayStatus> {
        match self.command_output().and_then(|output| output.exit_code) {
            Some(code) => (code != 0).then_some(DisplayStatus::Error),
            None if self.action.variant() == ToolVariant::Bash => parse_command_status(self.output()),
            None if self.action.diff().is_some() => parse_file_change_status(self.output()),
            None => self.results.iter().flatten().any(may_report_status).then(|| parse_common_status(self.output()))?,
        }
    }

    fn parse_applied_diff(&self) -> Option<ToolDiff> {
        let (action, output) = (&self.action, self.output());
        let path = if let [path] = &action.paths[..] { Some(path) } else { None };
        let is_created = matches!(action.variant(), ToolVariant::Write | ToolVariant::Edit) && reports_creation(output);
        // A patch's own markers for created, deleted and moved files are more precise than a diff of its effect.
        let has_markers = action.variant() == ToolVariant::Patch && action.uniform_change != Some(FileChange::Modified);
        if !(is_created || has_markers && action.diff().is_some())
            && let Some(hunks) = parse_result_diff(output, path)
        {
            return Some(hunks.into());
        }
        let old_content = output.find_text(ToolResultField::OldContent).filter(|_| !is_created);
        if old_content.is_none() && !is_created {
            return None;
        }
        let old_content = old_content.map(|text| text.decode()).unwrap_or_default();
        let new_content = match action.variant() {
            // Claude Code's user can edit the content while approving it.
            ToolVariant::Write if output.has_value("userModified", "true") => {
                output.find_text(ToolResultField::Content)?.decode()
            }
            ToolVariant::Edit if is_created => {
                action.read_arguments(|arguments| arguments.text(ToolArgument::NewString))?
            }
            ToolVariant::Write => action.read_arguments(|arguments| arguments.text(ToolArgument::Content))?,
            _ => action.read_arguments(|arguments| arguments.apply_edits(&old_content))?,
        };
        let mut hunk = Hunk::between(&old_content, &new_content, &mut Budget::default());
        (hunk.path, hunk.first_numbers) = (path.cloned(), Some([1, 1]));
        hunk.change = if is_created { FileChange::Created } else { FileChange::Modified };
        Some(vec![hunk].into())
    }
}

fn is_json_path(path: &str) -> bool {
    let is_dotfile = split_path(path, 1).1.starts_with('.');
    let suffixes = [".geojson", ".har", ".ipynb", ".lock", ".map", ".webmanifest"];
    path.contains(".json")
        || (is_dotfile && path.ends_with("rc"))
        || suffixes.iter().any(|suffix| path.ends_with(suffix))
}
