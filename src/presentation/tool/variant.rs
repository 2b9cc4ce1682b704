//! The kinds of call that have an icon, a label and perhaps a diff, and how a host's own tools map onto them.

use implicit_clone::ImplicitClone;

use super::{ToolOptionError, ToolResultField, well_known::list_aliases};
use crate::model::{IArray, IString, JsonRef, ToolCall};

const OPTION: &str = "toolVariants";

/// A kind of call that the widget knows how to show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone)]
#[non_exhaustive]
pub enum ToolVariant {
    /// Any other tool.
    #[default]
    Generic,
    /// Runs a `command`, which a `description` may explain.
    Bash,
    /// Reads the file at `file_path`.
    Read,
    /// Writes `content` to `file_path`.
    Write,
    /// Replaces `old_string` with `new_string` in `file_path`, everywhere if `replace_all` is set.
    Edit,
    /// Makes a list of `edits`, each with the arguments of an [`Edit`](Self::Edit). `file_path` may stand outside it.
    MultiEdit,
    /// Applies a `patch`: a unified diff, or SEARCH/REPLACE blocks. `file_path` names the file if the patch does not.
    Patch,
    /// Runs a `skill`.
    Skill,
    /// Fetches a `url`.
    WebFetch,
    /// Searches the web for a `query`.
    WebSearch,
    /// Moves a file from `source` to `destination`.
    Move,
    /// Lists the directory at `file_path`.
    List,
    /// Finds the files whose paths match a `pattern`, under `file_path`.
    Glob,
    /// Finds the lines that match a `pattern`, under `file_path`.
    Grep,
}

impl ToolVariant {
    const ALL: [Self; 14] = {
        use ToolVariant::*;
        [Bash, Read, Write, Edit, MultiEdit, Patch, Move, List, Glob, Grep, Skill, WebFetch, WebSearch, Generic]
    };

    /// The spelling in `data-variant`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Generic => "generic",
            Self::Bash => "bash",
            Self::Read => "read",
            Self::Write => "write",
            Self::Edit => "edit",
            Self::MultiEdit => "multiedit",
            Self::Patch => "patch",
            Self::Skill => "skill",
            Self::WebFetch => "webfetch",
            Self::WebSearch => "websearch",
            Self::Move => "move",
            Self::List => "list",
            Self::Glob => "glob",
            Self::Grep => "grep",
        }
    }

    pub(crate) fn changes_files(self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::MultiEdit | Self::Patch | Self::Move)
    }

    pub(super) fn arguments(self) -> &'static [ToolArgument] {
        use ToolArgument::*;
        match self {
            Self::Generic => &[],
            Self::Bash => &[Command, Description],
            Self::Read => &[FilePath],
            Self::Write => &[FilePath, Content],
            Self::Edit => &[FilePath, OldString, NewString, ReplaceAll],
            Self::MultiEdit => &[FilePath, Edits, OldString, NewString, ReplaceAll],
            Self::Patch => &[FilePath, Patch],
            Self::Skill => &[Skill],
            Self::WebFetch => &[Url],
            Self::WebSearch => &[Query],
            Self::Move => &[Source, Destination],
            Self::List => &[FilePath],
            Self::Glob | Self::Grep => &[Pattern, FilePath],
        }
    }
}

/// An argument that a [`ToolVariant`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ImplicitClone)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`ToolVariant` explains each")]
pub enum ToolArgument {
    Command,
    Description,
    FilePath,
    Content,
    OldString,
    NewString,
    ReplaceAll,
    Edits,
    Patch,
    Skill,
    Url,
    Query,
    Pattern,
    Source,
    Destination,
}

impl ToolArgument {
    /// Its name in a call, unless [`ToolVariants`] gives another.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Description => "description",
            Self::FilePath => "file_path",
            Self::Content => "content",
            Self::OldString => "old_string",
            Self::NewString => "new_string",
            Self::ReplaceAll => "replace_all",
            Self::Edits => "edits",
            Self::Patch => "patch",
            Self::Skill => "skill",
            Self::Url => "url",
            Self::Query => "query",
            Self::Pattern => "pattern",
            Self::Source => "source",
            Self::Destination => "destination",
        }
    }
}

/// A variant, the names that one tool has for its arguments, and the paths to the fields of its result.
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone)]
pub(super) struct Mapping {
    pub variant: ToolVariant,
    names: IArray<(ToolArgument, IString)>,
    /// Not an `IArray`, whose default differs from an empty one that was collected.
    pub result_paths: std::rc::Rc<[(ToolResultField, IString)]>,
}

impl Mapping {
    /// The host's name for `argument`, else those of the well-known tools.
    pub fn list_names(&self, argument: ToolArgument) -> impl Iterator<Item = &str> {
        let renamed =
            self.names.as_slice().iter().rfind(|(known, _)| *known == argument).map(|(_, name)| name.as_str());
        renamed.into_iter().chain(list_aliases(argument).filter(move |_| renamed.is_none()))
    }
}

impl From<ToolVariant> for Mapping {
    fn from(variant: ToolVariant) -> Self {
        Self { variant, ..Self::default() }
    }
}

/// Gives one's own tools the icon, label and diff of a built-in. It is plain data: an equal one changes nothing.
///
/// ```
/// use yew_chatbot::{JsonRef, ToolArgument::*, ToolVariant, ToolVariants};
///
/// let variants =
///     ToolVariants::new().with("edit_file", ToolVariant::Edit, &[(FilePath, "path"), (OldString, "old"), (NewString, "new")]);
/// let json = r#"{"edit_file": {"variant": "edit", "arguments": {"file_path": "path", "old_string": "old", "new_string": "new"}}}"#;
/// assert_eq!(ToolVariants::from_json(JsonRef::parse(json)?), Ok(variants));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone)]
pub struct ToolVariants(IArray<(IString, Mapping)>);

impl ToolVariants {
    /// The well-known tools alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows calls of `tool` as `variant`. `arguments` gives the tool's own names, where they differ.
    #[must_use]
    pub fn with(self, tool: impl Into<IString>, variant: ToolVariant, arguments: &[(ToolArgument, &str)]) -> Self {
        let names = arguments.iter().map(|&(argument, name)| (argument, name.to_owned().into())).collect();
        Self(self.0.iter().cloned().chain([(tool.into(), Mapping { names, ..variant.into() })]).collect())
    }

    /// Sets where the result of `tool`, which [`with`](Self::with) has added, holds each field. A path reads like
    /// `data.lines[0].text`.
    #[must_use]
    pub fn with_result(self, tool: &str, paths: &[(ToolResultField, &str)]) -> Self {
        let mut entries = self.0.to_vec();
        for (_, mapping) in entries.iter_mut().filter(|(name, _)| name == tool) {
            mapping.result_paths = paths.iter().map(|&(field, path)| (field, path.to_owned().into())).collect();
        }
        Self(entries.into())
    }

    /// Reads the `toolVariants` option. A tool maps to the name of a variant, or to an object with a `variant` and the
    /// tool's own argument names, either under `arguments` or beside it, and paths under `result`.
    /// Case, `_` and `-` do not matter in our names.
    pub fn from_json(json: JsonRef) -> Result<Self, ToolOptionError> {
        if !json.is_object() {
            return Err(ToolOptionError::new("tool-option-not-an-object", &[OPTION], json.as_str()));
        }
        let tools = json.object();
        let mappings =
            tools.fields().iter().map(|(tool, entry)| Ok((tool.to_string().into(), read_mapping(tool, *entry)?)));
        mappings.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn find_mapping(&self, call: &ToolCall) -> Option<Mapping> {
        self.0.as_slice().iter().rfind(|(tool, _)| *tool == call.name).map(|(_, mapping)| mapping.clone())
    }
}

fn read_mapping(tool: &str, entry: JsonRef) -> Result<Mapping, ToolOptionError> {
    let fields = entry.object();
    let named = fields.get("variant").unwrap_or(entry);
    let is_named = |variant: &ToolVariant| named.text().is_some_and(|name| is_spelling_of(&name, variant.as_str()));
    let Some(variant) = ToolVariant::ALL.into_iter().find(is_named) else {
        let error = ToolOptionError::new("tool-option-variant", &[OPTION, tool], named.as_str());
        return Err(error.with_choices(&ToolVariant::ALL.map(ToolVariant::as_str)));
    };
    let (mut names, mut result_paths) = (Vec::new(), Vec::new());
    for (key, value) in fields.fields() {
        match key.as_ref() {
            "variant" => {}
            "arguments" | "args" if value.is_object() => {
                for (key, value) in value.object().fields() {
                    names.push(read_name(tool, variant, key, *value)?);
                }
            }
            "result" if value.is_object() => {
                for (key, value) in value.object().fields() {
                    result_paths.push(read_result_path(tool, key, *value)?);
                }
            }
            "arguments" | "args" | "result" => {
                return Err(ToolOptionError::new("tool-option-not-an-object", &[OPTION, tool, key], value.as_str()));
            }
            _ => names.push(read_name(tool, variant, key, *value)?),
        }
    }
    Ok(Mapping { variant, names: names.into(), result_paths: result_paths.into() })
}

/// Reads `"file_path": "path"`, or the same the other way round.
fn read_name(
    tool: &str,
    variant: ToolVariant,
    key: &str,
    value: JsonRef,
) -> Result<(ToolArgument, IString), ToolOptionError> {
    let Some(value) = value.text() else {
        return Err(ToolOptionError::new("tool-option-not-a-name", &[OPTION, tool, key], value.as_str()));
    };
    let pair = |ours: &str, theirs: &str| {
        let argument = variant.arguments().iter().find(|argument| is_spelling_of(ours, argument.as_str()))?;
        Some((*argument, theirs.to_owned().into()))
    };
    pair(key, &value).or_else(|| pair(&value, key)).ok_or_else(|| {
        let choices: Vec<_> = variant.arguments().iter().map(|argument| argument.as_str()).collect();
        ToolOptionError::new("tool-option-argument", &[OPTION, tool], key).with_choices(&choices)
    })
}

/// Reads `"stdout": "data.log"`.
fn read_result_path(tool: &str, key: &str, value: JsonRef) -> Result<(ToolResultField, IString), ToolOptionError> {
    let Some(field) = ToolResultField::ALL.into_iter().find(|field| is_spelling_of(key, field.as_str())) else {
        let error = ToolOptionError::new("tool-option-result-field", &[OPTION, tool, "result"], key);
        return Err(error.with_choices(&ToolResultField::ALL.map(ToolResultField::as_str)));
    };
    let error = || ToolOptionError::new("tool-option-not-a-path", &[OPTION, tool, "result", key], value.as_str());
    Ok((field, value.text().ok_or_else(error)?.into_owned().into()))
}

pub(super) fn is_spelling_of(written: &str, name: &str) -> bool {
    fn list_letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    list_letters(written).eq(list_letters(name))
}
