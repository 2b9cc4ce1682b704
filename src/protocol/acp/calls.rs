//! The state of one tool call. An update holds only the fields that changed.
//!
//! Agents fill in different fields. Claude names its tools and sends their input and output. OpenCode sends no name.
//! Gemini CLI sends only a `kind`, a title, locations and content, and Codex mixes all of these.

use super::{EXTENSION, turn::parse_plan};
use crate::model::{CallOutcome, CallStart, Event, IString, Json, JsonObject, JsonRef, NoteTarget, ObjectBuilder};

/// A running command shows this much of the end of its output, which bounds the cost of each update.
const LIVE_OUTPUT_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Pending,
    InProgress,
    Ended(CallOutcome),
}

/// The fields that say what the call does.
#[derive(Clone, Default, PartialEq)]
struct Description {
    name: Option<IString>,
    kind: Option<IString>,
    title: Option<IString>,
    parent_id: Option<IString>,
    input: Option<Json>,
    paths: Vec<IString>,
    diffs: Vec<Json>,
    /// The text of the content that preceded the start of the call.
    details: Option<IString>,
}

#[derive(Default)]
pub struct Call {
    description: Description,
    /// The description that the transcript has.
    emitted: Option<Description>,
    status: Status,
    is_rejected: bool,
    /// The content blocks of the output.
    blocks: Vec<Json>,
    raw_output: Option<Json>,
    /// Claude's structured result.
    tool_response: Option<Json>,
    terminal_output: String,
    exit_code: Option<Json>,
}

impl Call {
    pub fn has_ended(&self) -> bool {
        matches!(self.status, Status::Ended(_))
    }

    /// Applies `update`, and emits what it changes.
    pub fn apply_update(&mut self, id: &IString, update: &JsonObject<'_>, events: &mut Vec<Event>) {
        let meta = update.object("_meta");
        self.is_rejected |= meta.object(EXTENSION).flag("isRejected");
        self.status = match update.text("status").as_deref() {
            _ if self.is_rejected => Status::Ended(CallOutcome::Rejected),
            Some("completed") => Status::Ended(CallOutcome::Completed),
            Some("failed") => Status::Ended(CallOutcome::Error),
            Some("in_progress") if !self.has_ended() => Status::InProgress,
            _ => self.status,
        };
        self.merge_description(update, &meta);
        let has_new_output = self.merge_output(update, &meta);
        self.emit_description(id, events);
        match self.status {
            Status::Ended(outcome) => self.emit_end(id, outcome, events),
            _ if has_new_output => {
                events.extend(self.build_live_result().map(|result| Event::CallProgress { id: id.clone(), result }));
            }
            _ => {}
        }
    }

    /// Applies the `toolCall` of a permission request, whose content describes the call and is never its output.
    pub fn apply_permission_request(&mut self, id: &IString, fields: &JsonObject<'_>, events: &mut Vec<Event>) {
        let input = self.description.input.clone();
        self.status = Status::Pending;
        self.merge_description(fields, &fields.object("_meta"));
        // OpenCode replaces the arguments of an edit with the text of the diff.
        if input.is_some() && !self.description.diffs.is_empty() {
            self.description.input = input;
        }
        self.emit_description(id, events);
    }

    fn merge_description(&mut self, update: &JsonObject<'_>, meta: &JsonObject<'_>) {
        let (description, claude) = (&mut self.description, meta.object("claudeCode"));
        replace_if_some(&mut description.name, update.string("name").or_else(|| claude.string("toolName")));
        replace_if_some(&mut description.kind, update.string("kind"));
        replace_if_some(&mut description.title, update.string("title"));
        replace_if_some(&mut description.parent_id, claude.string("parentToolUseId"));
        // `{}` stands for input that the model is still writing.
        replace_if_some(&mut description.input, update.json("rawInput").filter(|input| input.as_str() != "{}"));
        let paths: Vec<_> = update.list("locations").into_iter().filter_map(|it| it.object().string("path")).collect();
        if !paths.is_empty() {
            description.paths = paths;
        }
        let diffs: Vec<_> = list_content(update, "diff").map(JsonRef::to_json).collect();
        if !diffs.is_empty() {
            description.diffs = diffs;
        }
        if self.status == Status::Pending {
            replace_if_some(&mut description.details, join_text(&list_blocks(update)).map(IString::from));
        }
    }

    /// Returns whether `update` has output.
    fn merge_output(&mut self, update: &JsonObject<'_>, meta: &JsonObject<'_>) -> bool {
        replace_if_some(&mut self.raw_output, update.json("rawOutput"));
        replace_if_some(&mut self.tool_response, meta.object("claudeCode").json("toolResponse"));
        replace_if_some(&mut self.exit_code, meta.object("terminal_exit").json("exit_code"));
        let delta = meta.object("terminal_output").text("data");
        self.terminal_output.extend(delta.as_deref());
        let has_content = self.status != Status::Pending && update.get("content").is_some();
        if has_content {
            self.blocks = list_blocks(update);
        }
        has_content || delta.is_some()
    }

    fn emit_description(&mut self, id: &IString, events: &mut Vec<Event>) {
        if self.emitted.as_ref() == Some(&self.description) {
            return;
        }
        let is_new = self.emitted.replace(self.description.clone()).is_none();
        let Description { name, kind, title, parent_id, input, details, .. } = self.description.clone();
        let canonical = self.description.build_canonical_tool();
        let derive_input = || {
            let arguments = canonical.as_ref().map(|(_, arguments)| arguments.clone()).unwrap_or_default();
            arguments.with("details", &details).build()
        };
        events.push(Event::from(CallStart {
            id: id.clone(),
            is_new,
            name: name.or(kind.clone()).or(Some("other".into())),
            title,
            input: Some(input.unwrap_or_else(derive_input)),
            parent_tool_use_id: parent_id,
            runs_on_server: true,
            ..CallStart::default()
        }));
        events.extend(kind.map(|kind| Event::CallKind { id: id.clone(), kind }));
        if let Some((tool, arguments)) = canonical {
            let metadata = ObjectBuilder::new().with("canonicalTool", &arguments.with("kind", tool));
            let fields = ObjectBuilder::new().with("toolMetadata", &metadata).build();
            events.push(Event::Note { target: NoteTarget::Call(id.clone()), fields });
        }
    }

    fn emit_end(&self, id: &IString, outcome: CallOutcome, events: &mut Vec<Event>) {
        let structured_output = self.raw_output.clone().filter(|output| output.view().is_object());
        let (result, structured_result) = if outcome == CallOutcome::Rejected {
            (None, None)
        } else if let Some(stdout) = self.find_command_output() {
            (Some(self.build_command_result(&stdout)), structured_output)
        } else if self.blocks.is_empty() || self.raw_output.is_some() && structured_output.is_none() {
            (self.raw_output.clone(), self.tool_response.clone())
        } else {
            (Some(Json::of(&self.blocks)), self.tool_response.clone().or(structured_output))
        };
        events.push(Event::CallEnd { id: id.clone(), outcome, result, structured_result });
        // OpenCode reports its checklist only as the input of a tool.
        let todos = self.description.input.as_ref().and_then(|input| input.object().get("todos"));
        events.extend(todos.filter(|todos| outcome == CallOutcome::Completed && todos.is_list()).map(parse_plan));
    }

    fn build_live_result(&self) -> Option<Json> {
        match self.find_command_output() {
            Some(stdout) => {
                let start = stdout.ceil_char_boundary(stdout.len().saturating_sub(LIVE_OUTPUT_BYTES));
                Some(self.build_command_result(&stdout[start..]))
            }
            None => (!self.blocks.is_empty()).then(|| Json::of(&self.blocks)),
        }
    }

    /// Content takes precedence: Codex's terminal updates can lack the first lines, which its last update has.
    fn find_command_output(&self) -> Option<std::borrow::Cow<'_, str>> {
        let is_command = self.description.kind.as_deref() == Some("execute");
        let has_terminal = !self.terminal_output.is_empty() || self.exit_code.is_some();
        let content = is_command.then(|| join_text(&self.blocks)).flatten();
        content.map(Into::into).or_else(|| has_terminal.then(|| self.terminal_output.as_str().into()))
    }

    fn build_command_result(&self, stdout: &str) -> Json {
        ObjectBuilder::new().with("stdout", stdout).with("exit_code", &self.exit_code).build()
    }
}

impl Description {
    /// The name and the arguments of the well-known tool that does the same. They select the row's variant when the
    /// agent's own name and input do not.
    fn build_canonical_tool(&self) -> Option<(&'static str, ObjectBuilder)> {
        let input = self.input.as_ref().map(Json::object).unwrap_or_default();
        let copy = |tool, key| Some((tool, ObjectBuilder::new().with(key, &input.get(key)?.to_json())));
        let arguments = ObjectBuilder::new();
        match (self.kind.as_deref().unwrap_or_default(), &self.paths[..], &self.diffs[..]) {
            ("delete", paths @ [_, ..], _) => {
                let changes =
                    paths.iter().map(|path| ObjectBuilder::new().with("path", path).with("kind", "delete").build());
                Some(("file_change", arguments.with_list("changes", changes.collect())))
            }
            (_, _, [diff]) => {
                Some((if diff.object().get("oldText").is_some() { "edit" } else { "write" }, convert_diff(diff, true)))
            }
            (_, _, diffs @ [first, ..]) => {
                let edits = diffs.iter().map(|diff| convert_diff(diff, false).build()).collect();
                Some((
                    "multi_edit",
                    arguments.with("file_path", &first.object().json("path")).with_list("edits", edits),
                ))
            }
            ("read", [path], _) => Some(("read", arguments.with("file_path", path))),
            ("move", [source, destination], _) => {
                Some(("move_file", arguments.with("source", source).with("destination", destination)))
            }
            ("execute", ..) if self.input.is_some() => {
                copy("bash", "command").map(|(tool, it)| (tool, it.with("description", &input.json("description"))))
            }
            // A call that has a name and no input yet has a placeholder for a title.
            ("execute", ..) if self.name.is_none() => Some(("bash", arguments.with("command", self.title.as_ref()?))),
            ("search" | "fetch", ..) if input.get("url").is_some() => copy("web_fetch", "url"),
            ("search", ..) => copy("grep", "pattern"),
            ("fetch", ..) => copy("web_search", "query"),
            _ => None,
        }
    }
}

/// The arguments of an edit. With `may_write`, those of a write if `diff` has no old text.
fn convert_diff(diff: &Json, may_write: bool) -> ObjectBuilder {
    let fields = diff.object();
    let arguments = ObjectBuilder::new().with("file_path", &fields.json("path"));
    match fields.json("oldText") {
        None if may_write => arguments.with("content", &fields.json("newText")),
        old => arguments.with("old_string", &old.unwrap_or(Json::of(""))).with("new_string", &fields.json("newText")),
    }
}

fn list_content<'a>(update: &JsonObject<'a>, item_type: &str) -> impl Iterator<Item = JsonRef<'a>> {
    update.list("content").into_iter().filter(move |item| item.object().text("type").as_deref() == Some(item_type))
}

fn list_blocks(update: &JsonObject<'_>) -> Vec<Json> {
    list_content(update, "content").filter_map(|item| item.object().json("content")).collect()
}

/// `None` if no block is text.
fn join_text(blocks: &[Json]) -> Option<String> {
    let texts: Vec<_> = blocks.iter().filter_map(|block| block.object().text("text")).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

fn replace_if_some<T>(field: &mut Option<T>, value: Option<T>) {
    *field = value.or(field.take());
}
