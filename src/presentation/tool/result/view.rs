//! Chooses the blocks that display a result.

use super::{
    CommandOutput, Link, Listing, Media, Outcome, Table,
    changes::reports_failure,
    content::Content,
    listing::{Numbering, is_tree},
    output::{Output, ToolResultField},
    records::parse_hits,
};
use crate::{
    model::{IString, Json, Shared, ToolCall, ToolCallStatus},
    presentation::{
        payload::{EscapedText, JsonSlice},
        tool::{Action, DisplayStatus, ToolArgument, ToolVariant},
    },
};

/// Larger text is displayed as it is, without being parsed as JSON.
const MAX_UNPACKED_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Terminal {
        command: Option<IString>,
        output: CommandOutput,
    },
    /// `title` is the path of a file or a directory, and `pattern` what a search looked for.
    Listing {
        title: Option<IString>,
        pattern: Option<IString>,
        listing: Listing,
    },
    Hits(Shared<Vec<Link>>),
    Link(Link),
    Media {
        media: Media,
        name: Option<IString>,
    },
    Table(Shared<Table>),
    Text(EscapedText),
    Json(Json),
    /// The tool returned only the start of the listing before this.
    Truncated,
}

/// The blocks that follow the diff, if `call` has one. With neither, the row shows the raw input and result.
pub fn build_view(call: &ToolCall, outcome: &Outcome) -> Vec<Block> {
    let action = &*outcome.action;
    let command =
        action.read_arguments(|arguments| arguments.command()).filter(|_| action.variant() == ToolVariant::Bash);
    let build_terminal = |output| Block::Terminal { command: command.clone(), output };
    // The result of a rejected call is the reason for the rejection.
    if let Some(output) = outcome.command_output().filter(|_| call.status != ToolCallStatus::Rejected) {
        return vec![build_terminal(output.clone())];
    }
    if action.variant() == ToolVariant::Generic && call.result.as_ref().is_some_and(is_large_without_content) {
        return Vec::new();
    }
    let (output, has_diff) = (outcome.output(), outcome.diff(call).is_some());
    match outcome.status(call) {
        _ if !outcome.has_result() => command.iter().map(|_| build_terminal(CommandOutput::default())).collect(),
        DisplayStatus::Completed if has_diff => Vec::new(),
        DisplayStatus::Error | DisplayStatus::Rejected if has_diff || command.is_some() => {
            let terminal = command.iter().map(|_| build_terminal(CommandOutput::default()));
            let reason = build_content(output).or_else(|| Some(vec![build_text(output.text.as_ref()?)]));
            let as_json = || call.result.iter().cloned().map(Block::Json).collect();
            terminal.chain(reason.unwrap_or_else(as_json)).collect()
        }
        // On a protocol with no error flag, an MCP error must not be displayed as the content of a file.
        _ if reports_failure(output) => build_content(output).unwrap_or_default(),
        DisplayStatus::Completed | DisplayStatus::Running => build_for_variant(call, action, output)
            .or_else(|| build_content(output))
            .or_else(|| Some(vec![Block::Table(Table::parse(output.value.as_ref()?)?.into())]))
            .unwrap_or_default(),
        _ => build_content(output).unwrap_or_default(),
    }
}

/// Whether `result` is too large for a table and does not start like content blocks, so that parsing it would find no view.
fn is_large_without_content(result: &Json) -> bool {
    const PROBE_BYTES: usize = 200;
    let text = result.as_str();
    let head = &text[..text.floor_char_boundary(PROBE_BYTES)];
    text.len() > MAX_UNPACKED_BYTES
        && !["\"content", "\"structuredContent", "\"type"].iter().any(|key| head.contains(key))
}

/// `None` if `output` does not have the shape that the variant expects.
fn build_for_variant(call: &ToolCall, action: &Action, output: &Output) -> Option<Vec<Block>> {
    let read_string = |argument| action.read_arguments(|arguments| arguments.string(argument));
    let find_text = || {
        output.find_text(ToolResultField::Content).or_else(|| output.text.clone().filter(|_| output.value.is_none()))
    };
    let find_tree =
        || output.find_all(ToolResultField::Content).chain(output.value.clone()).find(is_tree).map(Listing::Tree);
    let listing = match action.variant() {
        ToolVariant::Read => return build_files(call, action, output),
        ToolVariant::WebSearch => return parse_hits(output),
        ToolVariant::Generic if !action.is_configured() && call.name.to_ascii_lowercase().contains("search") => {
            return parse_hits(output);
        }
        ToolVariant::WebFetch => {
            let link = Link { url: read_string(ToolArgument::Url)?, ..Link::default() };
            return Some(vec![Block::Link(link), build_text(&output.find_text_or_plain(ToolResultField::Content)?)]);
        }
        ToolVariant::Grep => find_text().map(Listing::Matches).or_else(find_tree)?,
        ToolVariant::List | ToolVariant::Glob => find_tree().or_else(|| find_text().map(Listing::Paths))?,
        _ => return None,
    };
    let block = Block::Listing {
        title: read_string(ToolArgument::FilePath).filter(|path| Some(path) != action.subject.as_ref()),
        pattern: read_string(ToolArgument::Pattern),
        listing,
    };
    Some([block].into_iter().chain(output.has_value("truncated", "true").then_some(Block::Truncated)).collect())
}

fn build_files(call: &ToolCall, action: &Action, output: &Output) -> Option<Vec<Block>> {
    let build_file = |path: &IString, listing| Block::Listing { title: Some(path.clone()), pattern: None, listing };
    let path = action.paths.first()?;
    // Claude Code's result for an image.
    if output.has_value("type", "\"image\"") {
        let media = Media::parse(&output.resolve_path("file").first()?.parse_members(), None)?;
        return Some(vec![Block::Media { media, name: Some(path.clone()) }]);
    }
    let text = output.find_text_or_plain(ToolResultField::Content)?;
    let arguments = call.input.as_ref().map(Json::object).unwrap_or_default();
    if arguments.get("paths").is_some() {
        let paths = action.read_arguments(|arguments| arguments.file_paths());
        return split_files(text, &paths).map(|files| {
            let blocks = paths.iter().zip(files).map(|(path, file)| match file.strip_prefix(r"\n") {
                Some(text) => build_file(path, Listing::File(text, Numbering::From(Some(1)))),
                None => Block::Text(format!("{path}:{}", file.decode()).as_str().into()),
            });
            blocks.collect()
        });
    }
    let reported_start = output.resolve_path("file.startLine").first().and_then(|number| number.as_str().parse().ok());
    // Tools disagree on whether `offset` counts from 0 or from 1.
    let is_start_unknown = ["offset", "tail"].iter().any(|name| arguments.count(name).is_some_and(|count| count > 0));
    let requested_start = ["start_line", "startLine"].iter().find_map(|name| arguments.count(name));
    let first_number = reported_start.or(requested_start).or((!is_start_unknown).then_some(1));
    let is_numbering_tool = reported_start.is_none() && call.name.eq_ignore_ascii_case("read");
    Some(vec![build_file(path, Listing::from_file(text, first_number, is_numbering_tool))])
}

/// Splits the result of the MCP filesystem server's `read_multiple_files`. Each part is what follows `path:`, which is
/// a line feed and the file, or an error.
fn split_files(text: EscapedText, paths: &[IString]) -> Option<Vec<EscapedText>> {
    let escape_heading = |path: &IString| [EscapedText::from(path.as_str()).as_escaped(), ":"].concat();
    let (mut rest, mut files) = (text.strip_prefix(&escape_heading(paths.first()?))?, Vec::new());
    for path in &paths[1..] {
        let (file, after) = rest.split_once(&[r"\n---\n", &escape_heading(path)].concat(), usize::MAX)?;
        files.push(file);
        rest = after;
    }
    files.push(rest);
    Some(files.into_iter().map(|file| file.strip_suffix(r"\n").unwrap_or(file)).collect())
}

/// `None` unless `output` has content blocks.
fn build_content(output: &Output) -> Option<Vec<Block>> {
    let (content, mut blocks) = (output.content.as_ref()?, Vec::new());
    for block in content {
        push_content(block, None, &mut blocks);
    }
    blocks.extend(output.structured.as_ref().filter(|value| !repeats_content(value, content)).map(build_json));
    Some(blocks)
}

fn push_content(content: &Content, name: Option<IString>, blocks: &mut Vec<Block>) {
    match content {
        Content::Text(text) => blocks.push(build_text(text)),
        Content::Media(media) => blocks.push(Block::Media { media: media.clone(), name }),
        Content::Other(value) => blocks.push(Block::Json(value.to_json())),
        Content::Resource { link, body } => {
            blocks.push(Block::Link(link.clone()));
            body.iter().for_each(|body| push_content(body, Some(link.url.clone()), blocks));
        }
    }
}

/// MCP servers send `structuredContent` a second time as content, either whole or without its single key.
fn repeats_content(structured: &JsonSlice, content: &[Content]) -> bool {
    let only_member = match &structured.parse_members()[..] {
        [(_, value)] => Some(value.clone()),
        _ => None,
    };
    let strip_whitespace = |text: &str| -> String { text.split_ascii_whitespace().collect() };
    let is_repeated = |value: &JsonSlice| {
        let json = strip_whitespace(&value.to_text().map_or_else(|| value.as_str().to_owned(), |text| text.decode()));
        content.iter().any(|block| matches!(block, Content::Text(text) if strip_whitespace(&text.decode()) == json))
    };
    let is_block_list =
        |value: &JsonSlice| Content::parse_blocks(value, &value.parse_members()).as_deref() == Some(content);
    only_member.is_some_and(|value| is_block_list(&value) || is_repeated(&value)) || is_repeated(structured)
}

fn build_text(text: &EscapedText) -> Block {
    let value = (text.as_escaped().len() <= MAX_UNPACKED_BYTES).then(|| text.parse_json()).flatten();
    value.as_ref().map_or_else(|| Block::Text(text.clone()), build_json)
}

fn build_json(value: &JsonSlice) -> Block {
    Table::parse(value).map_or_else(|| Block::Json(value.to_json()), |table| Block::Table(table.into()))
}
