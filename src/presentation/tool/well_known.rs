//! The tools of Claude Code, Codex, Gemini CLI, OpenCode and the MCP filesystem server, and the `kind`s of the AI SDK's
//! `canonicalTool`. A call matches only if both its name and its arguments do.

use super::{
    ToolArgument::{self, *},
    ToolVariant,
    arguments::Arguments,
    variant::{Mapping, is_spelling_of},
};
use crate::model::{Json, ToolCall};

struct Signature {
    variant: ToolVariant,
    /// Space-separated. Case, `_` and `-` do not matter.
    names: &'static str,
    required: &'static [ToolArgument],
}

#[rustfmt::skip]
const SIGNATURES: [Signature; 13] = [
    Signature { variant: ToolVariant::Bash, required: &[Command], names: "bash powershell shell shell_command exec_command local_shell command_execution run_shell_command run_command execute_command" },
    Signature { variant: ToolVariant::Read, required: &[FilePath], names: "read read_file read_text_file read_media_file read_multiple_files view_image" },
    Signature { variant: ToolVariant::Write, required: &[FilePath, Content], names: "write write_file" },
    Signature { variant: ToolVariant::Edit, required: &[FilePath, OldString, NewString], names: "edit edit_file replace" },
    Signature { variant: ToolVariant::MultiEdit, required: &[FilePath, Edits], names: "multi_edit edit_file" },
    Signature { variant: ToolVariant::Patch, required: &[Patch], names: "apply_patch file_change apply_diff replace_in_file" },
    Signature { variant: ToolVariant::Move, required: &[Source, Destination], names: "move_file" },
    Signature { variant: ToolVariant::List, required: &[FilePath], names: "ls list list_dir list_directory list_directory_with_sizes directory_tree" },
    Signature { variant: ToolVariant::Glob, required: &[Pattern], names: "glob search_files" },
    Signature { variant: ToolVariant::Grep, required: &[Pattern], names: "grep grep_search search_file_content" },
    Signature { variant: ToolVariant::Skill, required: &[Skill], names: "skill activate_skill" },
    Signature { variant: ToolVariant::WebFetch, required: &[Url], names: "web_fetch fetch" },
    Signature { variant: ToolVariant::WebSearch, required: &[Query], names: "web_search google_web_search" },
];

/// Arguments that do not affect what a call writes. With any other, such as `append`, a diff could be false.
const NEUTRAL_ARGUMENTS: &str = "description instruction explanation reason kind status id type dryRun dry_run";

/// The names that well-known tools have for `argument`, after its default one.
pub fn list_aliases<'a>(argument: ToolArgument) -> impl Iterator<Item = &'a str> {
    let aliases = match argument {
        Command => "cmd",
        FilePath => "filePath path absolute_path dir_path paths",
        OldString => "oldString oldText",
        NewString => "newString newText",
        ReplaceAll => "replaceAll allow_multiple",
        Patch => "patchText input diff changes operation",
        Skill => "name",
        _ => "",
    };
    [argument.as_str()].into_iter().chain(aliases.split_terminator(' '))
}

/// The variant of `call`, and the JSON that holds its arguments.
pub fn recognize_tool(call: &ToolCall, canonical_tool: Option<&Json>) -> (ToolVariant, Option<Json>) {
    let by_name = || Some((match_signature(strip_namespace(&call.name), call.input.as_ref()?)?, call.input.clone()));
    let by_kind =
        || Some((match_signature(&canonical_tool?.object().text("kind")?, canonical_tool?)?, canonical_tool.cloned()));
    match find_built_in(&call.name) {
        Some(ToolVariant::Write) if call.input.as_ref().is_some_and(is_append) => {
            (ToolVariant::Generic, call.input.clone())
        }
        // An Asgard toolset's own `Read` is not the built-in one.
        Some(variant) if call.toolset_name.is_empty() => (variant, call.input.clone()),
        Some(_) => (ToolVariant::Generic, call.input.clone()),
        None => by_name().or_else(by_kind).unwrap_or((ToolVariant::Generic, call.input.clone())),
    }
}

/// The `toolMetadata.canonicalTool` that the AI SDK's decoder keeps in `call.note`.
pub fn find_canonical_tool(call: &ToolCall) -> Option<Json> {
    let note = call.note.as_ref().filter(|note| note.as_str().contains("canonicalTool"))?;
    note.object().object("toolMetadata").json("canonicalTool")
}

/// Asgard's built-in tools have their variant before their input has arrived.
fn find_built_in(name: &str) -> Option<ToolVariant> {
    Some(match name {
        "Bash" => ToolVariant::Bash,
        "Read" => ToolVariant::Read,
        "Write" => ToolVariant::Write,
        "Edit" => ToolVariant::Edit,
        "Skill" => ToolVariant::Skill,
        "WebFetch" => ToolVariant::WebFetch,
        "WebSearch" => ToolVariant::WebSearch,
        _ => return None,
    })
}

fn is_append(input: &Json) -> bool {
    let fields = input.object();
    fields.flag("append") || fields.text("mode").is_some_and(|mode| matches!(&*mode, "append" | "a"))
}

/// Whether `input` describes an HTTP request that does more than fetch a page.
fn is_mutating_request(input: &Json) -> bool {
    input.object().text("method").is_some_and(|method| !method.eq_ignore_ascii_case("GET"))
}

/// MCP clients prefix a tool with its server: `mcp__filesystem__read_file`, `filesystem.read_file`.
fn strip_namespace(name: &str) -> &str {
    let name = ["__", "filesystem_"].iter().fold(name, |name, separator| name.rsplit(separator).next().unwrap_or(name));
    name.rsplit(['.', '/', ':']).next().unwrap_or(name)
}

fn match_signature(name: &str, input: &Json) -> Option<ToolVariant> {
    let is_match = |signature: &&Signature| {
        let mapping = Mapping::from(signature.variant);
        let arguments = Arguments::new(input.view(), &mapping);
        let is_known = |key: &str| {
            let aliases = signature.variant.arguments().iter().flat_map(|&argument| list_aliases(argument));
            aliases.chain(NEUTRAL_ARGUMENTS.split(' ')).any(|known| known == key)
        };
        signature.required.iter().all(|&argument| arguments.has_valid(argument))
            && (!signature.variant.changes_files() || arguments.keys().all(is_known))
            && !(signature.variant == ToolVariant::WebFetch && is_mutating_request(input))
    };
    let mut candidates =
        SIGNATURES.iter().filter(|signature| signature.names.split(' ').any(|known| is_spelling_of(name, known)));
    candidates.find(is_match).map(|signature| signature.variant)
}
