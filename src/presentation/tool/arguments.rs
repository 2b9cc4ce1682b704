//! Reads a call's arguments under the names that its tool has for them.

use super::{ToolArgument, ToolVariant, shorten, variant::Mapping};
use crate::{
    model::{IString, JsonObject, JsonRef},
    presentation::diff::{Budget, FileChange, Hunk, read_patch},
};

/// Names that usually hold what a call acts on, in order of precedence.
const SUBJECT_NAMES: &str = "query q command cmd file_path filePath path file filename url uri pattern title name subject description prompt message";
/// An argument whose name contains one of these is never displayed on a closed row.
const SECRET_NAMES: &str = "key token secret passw auth credential cookie";

pub struct Arguments<'a> {
    input: JsonRef<'a>,
    fields: JsonObject<'a>,
    mapping: &'a Mapping,
}

/// One replacement. Its texts are still JSON, since most are never looked at.
pub struct Edit<'a> {
    pub path: Option<IString>,
    pub old: Option<JsonRef<'a>>,
    pub new: Option<JsonRef<'a>>,
    pub replaces_all: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(input: JsonRef<'a>, mapping: &'a Mapping) -> Self {
        Self { input, fields: input.object(), mapping }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.fields().iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| &**name)
    }

    fn get(&self, argument: ToolArgument) -> Option<JsonRef<'a>> {
        self.mapping.list_names(argument).find_map(|name| self.fields.get(name))
    }

    /// Whether `argument` is present with the type that its variant reads.
    pub fn has_valid(&self, argument: ToolArgument) -> bool {
        match argument {
            ToolArgument::Command => self.command().is_some(),
            ToolArgument::FilePath => !self.file_paths().is_empty(),
            ToolArgument::Patch => !self.parse_patch().is_empty(),
            ToolArgument::Edits => {
                let edits = self.edits();
                let item_count = self.get(argument).map_or(0, |items| items.list().len());
                item_count > 0 && edits.iter().filter(|edit| edit.old.and(edit.new).is_some()).count() == item_count
            }
            _ => self.get(argument).is_some_and(is_string),
        }
    }

    pub fn text(&self, argument: ToolArgument) -> Option<String> {
        Some(self.get(argument)?.text()?.into_owned())
    }

    /// `None` for a blank string.
    pub fn string(&self, argument: ToolArgument) -> Option<IString> {
        self.text(argument).filter(|text| !text.trim().is_empty()).map(IString::from)
    }

    pub fn is_dry_run(&self) -> bool {
        self.fields.flag("dryRun") || self.fields.flag("dry_run")
    }

    /// `FilePath`, which may be a list.
    pub fn file_paths(&self) -> Vec<IString> {
        let items = self.get(ToolArgument::FilePath).map(JsonRef::list).unwrap_or_default();
        let listed = items.into_iter().filter_map(|item| Some(item.text()?.into_owned().into()));
        listed.chain(self.string(ToolArgument::FilePath)).collect()
    }

    /// `Command` as a shell would be given it. Codex sends an argv, usually `["bash", "-lc", script]`.
    pub fn command(&self) -> Option<IString> {
        let Some(argv) = self.get(ToolArgument::Command).filter(|value| value.is_list()) else {
            return self.string(ToolArgument::Command);
        };
        let argv: Vec<_> = argv.list().into_iter().map(JsonRef::text).collect::<Option<_>>()?;
        let command = match &argv[..] {
            [shell, option, script] if shell.ends_with("sh") && matches!(&**option, "-c" | "-lc") => script.to_string(),
            _ => argv.iter().map(|word| quote_shell_word(word)).collect::<Vec<_>>().join(" "),
        };
        (!command.is_empty()).then(|| command.into())
    }

    pub fn edits(&self) -> Vec<Edit<'a>> {
        let path = self.string(ToolArgument::FilePath);
        if self.mapping.variant != ToolVariant::MultiEdit {
            return Vec::from_iter(self.edit(path));
        }
        let items = self.get(ToolArgument::Edits).map(JsonRef::list).unwrap_or_default();
        let edits = items.into_iter().filter_map(|item| {
            let item = Arguments::new(item, self.mapping);
            item.edit(item.string(ToolArgument::FilePath).or(path.clone()))
        });
        edits.collect()
    }

    fn edit(&self, path: Option<IString>) -> Option<Edit<'a>> {
        let text = |argument| self.get(argument).filter(|&value| is_string(value));
        let (old, new) = match self.mapping.variant {
            ToolVariant::Write => (None, text(ToolArgument::Content)),
            _ => (text(ToolArgument::OldString), text(ToolArgument::NewString)),
        };
        let replaces_all = self.get(ToolArgument::ReplaceAll).is_some_and(JsonRef::is_truthy);
        old.or(new).map(|_| Edit { path, old, new, replaces_all })
    }

    /// `content` after the edits. `None` if there are none, or if one has no exact match.
    pub fn apply_edits(&self, content: &str) -> Option<String> {
        let edits = Some(self.edits()).filter(|edits| !edits.is_empty())?;
        edits.into_iter().try_fold(content.to_owned(), |content, edit| {
            let old = edit.old?.text().filter(|old| !old.is_empty() && content.contains(&**old))?;
            Some(content.replacen(&*old, &edit.new?.text()?, if edit.replaces_all { usize::MAX } else { 1 }))
        })
    }

    /// The hunks of `Patch`: a text, or Codex's structured changes.
    pub fn parse_patch(&self) -> Vec<Hunk> {
        let patch = self.get(ToolArgument::Patch).unwrap_or(self.input);
        if let Some(text) = patch.text() {
            return read_patch(&text, self.string(ToolArgument::FilePath));
        }
        let changes = if patch.is_list() { patch.list() } else { Vec::from_iter(self.fields.get("operation")) };
        let files: Option<Vec<_>> = changes.into_iter().map(|change| parse_file_change(&change.object())).collect();
        files.into_iter().flatten().flatten().collect()
    }

    /// The argument that best identifies a call of an unknown tool.
    pub fn find_primary_argument(&self) -> Option<IString> {
        let is_secret = |name: &str| SECRET_NAMES.split(' ').any(|part| name.to_ascii_lowercase().contains(part));
        let public = self.fields.fields().iter().filter(|(name, _)| !is_secret(name)).map(|(_, value)| *value);
        let preferred = SUBJECT_NAMES.split(' ').filter_map(|name| self.fields.get(name));
        let texts = preferred.chain(public.clone()).filter_map(|value| Some(shorten(&value.text()?)));
        let numbers = public.filter(|value| value.number().is_some()).map(|value| value.as_str().to_owned());
        texts.chain(numbers).find(|text| !text.is_empty()).map(IString::from)
    }
}

fn is_string(value: JsonRef) -> bool {
    value.as_str().starts_with('"')
}

fn quote_shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./:=,@%+".contains(it));
    if is_plain { word.to_owned() } else { ["'", &word.replace('\'', r"'\''"), "'"].concat() }
}

/// An item of a Codex `file_change`, or the `operation` of OpenAI's `apply_patch` tool.
fn parse_file_change(fields: &JsonObject) -> Option<Vec<Hunk>> {
    let path = fields.string("path")?;
    if fields.get("kind").is_some_and(JsonRef::is_object) {
        return parse_app_server_change(path, &fields.object("kind"), &fields.text("diff")?);
    }
    let (change, header) = match &*fields.text("kind").or(fields.text("type"))? {
        "add" | "create_file" => (FileChange::Created, "*** Add File: "),
        "delete" | "delete_file" => (FileChange::Deleted, "*** Delete File: "),
        "update" | "update_file" => (FileChange::Modified, "*** Update File: "),
        _ => return None,
    };
    Some(match fields.text("diff") {
        Some(diff) => {
            Some(read_patch(&[header, &path, "\n", &diff].concat(), None)).filter(|hunks| !hunks.is_empty())?
        }
        None => vec![Hunk::without_lines(path, change)],
    })
}

/// An item of a `fileChange` of Codex's app server. The `diff` of an added or a deleted file is its content.
fn parse_app_server_change(path: IString, kind: &JsonObject, diff: &str) -> Option<Vec<Hunk>> {
    let (change, old, new) = match &*kind.text("type")? {
        "add" => (FileChange::Created, "", diff),
        "delete" => (FileChange::Deleted, diff, ""),
        "update" => {
            let move_line = kind.text("move_path").map(|path| format!("*** Move to: {path}\n")).unwrap_or_default();
            let diff = diff.rsplit_once("\n\nMoved to: ").map_or(diff, |(diff, _)| diff);
            let patch = ["*** Update File: ", &path, "\n", &move_line, diff.trim_end_matches('\n')].concat();
            return Some(read_patch(&patch, None)).filter(|hunks| !hunks.is_empty());
        }
        _ => return None,
    };
    let mut hunk = Hunk::between(old, new, &mut Budget::default());
    (hunk.path, hunk.change, hunk.first_numbers) = (Some(path), change, Some([1, 1]));
    Some(vec![hunk])
}
