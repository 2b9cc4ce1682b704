//! What a call does, read from its arguments once and kept with the call.

use std::{cell::LazyCell, fmt, rc::Rc};

use implicit_clone::ImplicitClone;

use super::{
    Outcome, PathIndex, ToolArgument, ToolResultField, ToolVariant, ToolVariants,
    arguments::Arguments,
    paths::{normalize_path, split_path},
    shorten,
    variant::Mapping,
    well_known::{find_canonical_tool, recognize_tool},
};
use crate::{
    model::{IString, Json, JsonRef, Shared, ToolCall},
    presentation::{
        diff::{Budget, DiffLine, FileChange, Hunk},
        invisible::escape_controls,
        link::site_of,
    },
};

/// A call as its variant sees it.
pub struct Action {
    key: CacheKey,
    mapping: Mapping,
    /// The call's input, or its `canonicalTool`.
    arguments: Json,
    /// What it acts on, for its label: a file's name, a host, a query or a command.
    pub subject: Option<IString>,
    /// The argument that identifies a call with no `subject`.
    pub primary_argument: Option<IString>,
    /// The normalized paths of the files that it reads or changes.
    pub paths: Vec<IString>,
    /// What a patch or a move does, if it does the same to every file.
    pub uniform_change: Option<FileChange>,
    pub is_dry_run: bool,
    diff: Option<ToolDiff>,
}

/// Everything that an `Action` is derived from.
#[derive(PartialEq)]
struct CacheKey {
    name: IString,
    toolset_name: IString,
    input: Option<Json>,
    canonical_tool: Option<Json>,
    configured: Option<Mapping>,
}

impl Outcome {
    /// Every later state of `call` with the same input and result gets the same outcome, and so the same diff.
    pub fn of(call: &ToolCall, variants: &ToolVariants) -> Rc<Self> {
        let key = CacheKey {
            name: call.name.clone(),
            toolset_name: call.toolset_name.clone(),
            input: call.input.clone(),
            canonical_tool: find_canonical_tool(call),
            configured: variants.find_mapping(call),
        };
        match call.memo.get::<Self>().filter(|cached| cached.action.key == key) {
            Some(cached) if cached.is_current(call) => cached,
            Some(cached) => call.memo.set(Self::new(cached.action.clone(), call)),
            None => call.memo.set(Self::new(Action::parse(call, key).into(), call)),
        }
    }
}

impl Action {
    /// Every later state of `call` with the same input gets the same action.
    pub fn of(call: &ToolCall, variants: &ToolVariants) -> Rc<Self> {
        Outcome::of(call, variants).action.clone()
    }

    pub fn variant(&self) -> ToolVariant {
        self.mapping.variant
    }

    /// Whether the host's `ToolVariants` names the tool.
    pub fn is_configured(&self) -> bool {
        self.key.configured.is_some()
    }

    /// The change that the arguments ask for.
    pub fn diff(&self) -> Option<ToolDiff> {
        self.diff.clone()
    }

    /// Whether the diff is made from the argument `name`.
    pub fn diff_shows(&self, name: &str) -> bool {
        use ToolArgument::*;
        self.diff.is_some()
            && [Content, OldString, NewString, Edits, Patch].into_iter().any(|it| self.is_argument(it, name))
    }

    /// Whether `name` is a name of `argument`, which the variant reads.
    pub fn is_argument(&self, argument: ToolArgument, name: &str) -> bool {
        self.variant().arguments().contains(&argument) && self.mapping.list_names(argument).any(|known| known == name)
    }

    /// The subject with more of each path, if a file name is ambiguous in `index`.
    pub fn disambiguate_subject(&self, index: &PathIndex) -> Option<IString> {
        let is_ambiguous = self.paths.iter().any(|path| index.count_distinct_components(path) > 1);
        is_ambiguous.then(|| self.format_paths(index)).flatten()
    }

    pub(super) fn read_arguments<T>(&self, read: impl FnOnce(&Arguments) -> T) -> T {
        read(&Arguments::new(self.arguments.view(), &self.mapping))
    }

    pub(super) fn result_paths(&self) -> Vec<(ToolResultField, String)> {
        self.mapping.result_paths.iter().map(|(field, path)| (*field, path.to_string())).collect()
    }

    fn parse(call: &ToolCall, key: CacheKey) -> Self {
        use ToolArgument::*;
        let (mapping, json) = match key.configured.clone() {
            Some(mapping) => (mapping, call.input.clone()),
            None => {
                let (variant, json) = recognize_tool(call, key.canonical_tool.as_ref());
                (variant.into(), json)
            }
        };
        let json = json.unwrap_or_default();
        let arguments = Arguments::new(json.view(), &mapping);
        let (mut subject, mut paths, mut diff, mut hunks) = (None, Vec::new(), None, Vec::new());
        match mapping.variant {
            ToolVariant::Generic => {}
            ToolVariant::Bash => subject = arguments.string(Description).or_else(|| arguments.command()),
            ToolVariant::Skill => subject = arguments.string(Skill),
            ToolVariant::WebFetch => {
                subject = arguments.string(Url).map(|url| site_of(&url).map_or(url.clone(), IString::from))
            }
            ToolVariant::WebSearch => subject = arguments.string(Query),
            ToolVariant::Glob | ToolVariant::Grep => subject = arguments.string(Pattern),
            ToolVariant::List => {
                subject =
                    arguments.string(FilePath).map(|path| split_path(&normalize_path(&path), 1).1.to_owned().into());
            }
            ToolVariant::Read => paths = arguments.file_paths(),
            ToolVariant::Write | ToolVariant::Edit | ToolVariant::MultiEdit => {
                let edits = arguments.edits();
                paths.extend(edits.iter().filter_map(|edit| edit.path.clone()));
                // A tool that only shares a built-in name may not write to a file at all.
                if !paths.is_empty() || (key.configured.is_some() && !edits.is_empty()) {
                    let (json, mapping) = (json.clone(), mapping.clone());
                    diff = Some(ToolDiff::new(Box::new(move || compare_edits(&json, &mapping))));
                }
            }
            // Its files are named inside it, and reading it takes no search.
            ToolVariant::Patch => hunks = arguments.parse_patch(),
            ToolVariant::Move => {
                let pair = arguments.string(Source).zip(arguments.string(Destination));
                hunks.extend(
                    pair.map(|(source, destination)| Hunk::without_lines(destination, FileChange::Moved(source))),
                );
            }
        }
        paths.extend(hunks.iter().filter_map(|hunk| hunk.path.clone()));
        if paths.is_empty() && mapping.variant.changes_files() {
            paths.extend(arguments.string(FilePath));
        }
        let mut paths: Vec<_> = paths.iter().map(|path| normalize_path(path)).collect();
        paths.dedup();
        let uniform_change = hunks
            .first()
            .map(|hunk| hunk.change.clone())
            .filter(|first| hunks.iter().all(|hunk| hunk.change == *first));
        let diff = diff.or((!hunks.is_empty()).then(|| hunks.into()));
        let primary_argument =
            (subject.is_none() && paths.is_empty()).then(|| arguments.find_primary_argument()).flatten();
        let is_dry_run = mapping.variant.changes_files() && arguments.is_dry_run();
        let mut action = Self {
            key,
            mapping,
            arguments: json,
            subject: None,
            primary_argument,
            paths,
            uniform_change,
            is_dry_run,
            diff,
        };
        action.subject = subject
            .map(|subject| escape_controls(&shorten(&subject)).into())
            .or_else(|| action.format_paths(&PathIndex::default()));
        action
    }

    /// The file names, each with as many directories as distinguish it from the others and from those in `index`.
    fn format_paths(&self, index: &PathIndex) -> Option<IString> {
        let source = if let Some(FileChange::Moved(source)) = &self.uniform_change {
            Some(normalize_path(source))
        } else {
            None
        };
        let (paths, mut own_index) = (source.iter().chain(&self.paths), PathIndex::default());
        paths.clone().for_each(|path| own_index.insert(path));
        let names = paths.map(|path| {
            split_path(path, own_index.count_distinct_components(path).max(index.count_distinct_components(path))).1
        });
        let names = names.collect::<Vec<_>>().join(if source.is_some() { " → " } else { ", " });
        (!names.is_empty()).then(|| escape_controls(&shorten(&names)).into())
    }
}

fn compare_edits(input: &Json, mapping: &Mapping) -> Vec<Shared<Hunk>> {
    let mut budget = Budget::default();
    let hunks = Arguments::new(input.view(), mapping).edits().into_iter().map(|edit| {
        let [old, new] = [edit.old, edit.new].map(|text| text.and_then(JsonRef::text).unwrap_or_default());
        let mut hunk = Hunk::between(&old, &new, &mut budget);
        (hunk.path, hunk.replaces_all) = (edit.path, edit.replaces_all);
        if mapping.variant == ToolVariant::Write {
            (hunk.change, hunk.first_numbers) = (FileChange::Overwritten, Some([1, 1]));
        }
        hunk.into()
    });
    hunks.collect()
}

type ComputeHunks = Box<dyn FnOnce() -> Vec<Shared<Hunk>>>;

/// What a call changes in files: a cheap handle, worked out once, when first read.
///
/// It is the diff that the result reports, if there is one, and otherwise the diff that the arguments ask for.
#[derive(Clone, ImplicitClone)]
pub struct ToolDiff(Rc<LazyCell<Vec<Shared<Hunk>>, ComputeHunks>>);

impl ToolDiff {
    fn new(compute: ComputeHunks) -> Self {
        Self(Rc::new(LazyCell::new(compute)))
    }

    /// The line diff from `old` to `new`.
    pub fn between(old: impl Into<String>, new: impl Into<String>) -> Self {
        let (old, new) = (old.into(), new.into());
        Self::new(Box::new(move || vec![Hunk::between(&old, &new, &mut Budget::default()).into()]))
    }

    /// The number of lines added.
    pub fn added(&self) -> usize {
        self.hunks().iter().map(|hunk| hunk.added).sum()
    }

    /// The number of lines removed. A write removes none unless its result has the old content.
    pub fn removed(&self) -> usize {
        self.hunks().iter().map(|hunk| hunk.removed).sum()
    }

    /// Every line in order, unchanged ones too.
    pub fn lines(&self) -> impl Iterator<Item = DiffLine<'_>> {
        self.hunks().iter().flat_map(|hunk| hunk.lines())
    }

    /// Whether the comparison ran out of time, so that some unchanged lines count as removed and added.
    pub fn is_coarse(&self) -> bool {
        self.hunks().iter().any(|hunk| hunk.is_coarse)
    }

    pub(crate) fn hunks(&self) -> &[Shared<Hunk>] {
        &self.0
    }
}

#[doc(hidden)]
impl From<Vec<Hunk>> for ToolDiff {
    fn from(hunks: Vec<Hunk>) -> Self {
        Self::new(Box::new(|| hunks.into_iter().map(Shared::new).collect()))
    }
}

impl PartialEq for ToolDiff {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for ToolDiff {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "+{} −{}", self.added(), self.removed())
    }
}
