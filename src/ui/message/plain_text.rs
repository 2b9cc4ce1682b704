//! The text that a message shows while all its groups are collapsed, computed without rendering it.

use super::reasoning;
use crate::{
    lazy::{Lazy, if_loaded, lazy},
    model::{IString, Message, MessageStatus, Paged, Role, Segment, Shared, TextPart, ToolCall},
    presentation::{
        export::{find_status_message_id, message_text},
        i18n::Locale,
        markdown::{Document, Kind, Node},
        tool::{Action, DisplayStatus, Tally, is_question_tool},
    },
    protocol::mcp_apps::McpApp,
    transcript::outline::{Group, Outline, PartContent},
    ui::tools::ToolSettings,
};

/// A longer text cannot be parsed in one task.
const MAX_TEXT_BYTES: usize = 64 << 10;

/// The host's options that affect the text of a message.
#[derive(Clone, Default, PartialEq)]
pub struct TextOptions {
    pub locale: Locale,
    pub tools: Shared<ToolSettings>,
    pub has_template_renderer: bool,
    /// No message may be replaced by its text.
    pub keeps_all_mounted: bool,
    /// From [`check_text_chunks`], so that texts are extracted again once a chunk has loaded.
    pub loaded_chunks: [bool; 2],
}

/// Whether each of the chunks that [`extract_plain_text`] may need has loaded.
pub fn check_text_chunks() -> [bool; 2] {
    static CHUNKS: [Lazy<()>; 2] = [lazy!(tools, (), ()), lazy!(templates, (), ())];
    CHUNKS.each_ref().map(|chunk| chunk.get().is_some())
}

/// One line for each block of `message`. `None` if the message must be rendered, because it is unfinished, shows no
/// text, or has content whose text or state only its component knows, such as that of a host's renderer. Also
/// `None` if it needs a chunk that has not loaded, which rendering it does.
pub fn extract_plain_text(message: &Message, options: &TextOptions) -> Option<IString> {
    let is_unfinished = matches!(message.status, MessageStatus::Streaming | MessageStatus::Failed);
    if options.keeps_all_mounted || is_unfinished || message.role == Role::System {
        return None;
    }
    let (mut outline, mut output, locale) = (Outline::default(), String::new(), &options.locale);
    write_line(message.name.as_deref().unwrap_or_default(), &mut output);
    for part in outline.update(&message.segments, false).iter() {
        match &part.content {
            PartContent::Text(text) if message.role != Role::User => write_markdown(text, options, &mut output)?,
            PartContent::Text(text) | PartContent::Steering(text) => write_line(&text.content.read(), &mut output),
            PartContent::Reasoning(text) => write_line(&reasoning::format_title(text, locale), &mut output),
            PartContent::Group(Group { calls, .. }) => {
                let output = &mut output;
                if_loaded!(tools, |calls: &Paged<Shared<ToolCall>>,
                                   options: &TextOptions,
                                   output: &mut String|
                 -> Option<()> { write_group(calls, options, output) })??;
            }
            PartContent::File(file) => write_line(file.name.as_deref()?, &mut output),
            PartContent::Input(_) => return None,
        }
    }
    for source in outline.sources().iter() {
        write_line(source.title.as_deref().or(source.url.as_deref()).unwrap_or_default(), &mut output);
    }
    write_line(&find_status_message_id(message).map(|id| locale.text(id)).unwrap_or_default(), &mut output);
    output.pop().map(|_| output.into())
}

/// Appends `text`, and ends the current line unless it is empty.
fn write_line(text: &str, output: &mut String) {
    output.push_str(text);
    if !output.is_empty() && !output.ends_with('\n') {
        output.push('\n');
    }
}

fn write_markdown(part: &Shared<TextPart>, options: &TextOptions, output: &mut String) -> Option<()> {
    if part.content.len() > MAX_TEXT_BYTES || (part.template.is_some() && options.has_template_renderer) {
        return None;
    }
    let message = &Message::new(Role::Assistant, [Segment::Text(part.clone())]);
    let markdown = match part.template {
        Some(_) => if_loaded!(templates, |message: &Message| -> String { message_text(message) })?,
        None => message_text(message),
    };
    let mut document = Document::default();
    document.update(&markdown.into(), false);
    document.blocks().iter().for_each(|block| write_node(block, output));
    Some(())
}

fn write_node(node: &Node, output: &mut String) {
    match &node.kind {
        Kind::TooDeep(source) => write_line(source, output),
        _ if node.children.is_empty() => output.push_str(&node.plain_text()),
        _ => node.children.iter().for_each(|child| write_node(child, output)),
    }
    match node.kind {
        Kind::Cell { .. } => output.push('\t'),
        Kind::Paragraph | Kind::Heading(_) | Kind::Row | Kind::CodeBlock { .. } => write_line("", output),
        _ => {}
    }
}

fn write_group(calls: &Paged<Shared<ToolCall>>, options: &TextOptions, output: &mut String) -> Option<()> {
    let TextOptions { locale, tools, .. } = options;
    let has_own_view = |call: &Shared<ToolCall>| {
        tools.renderers.of(call).is_some() || McpApp::find(call).is_some() || is_question_tool(call)
    };
    let mut tally = Tally::default();
    tally.update(calls, &tools.variants);
    if tools.render_group.is_some() || tally.counts().has_open_call() || calls.iter().any(has_own_view) {
        return None;
    }
    write_line(&tally.summary(locale), output);
    if let Some(call) = calls.last().filter(|_| calls.len() == 1) {
        write_line(&tools.labels.label(call, &Action::of(call, &tools.variants), locale), output);
    }
    for status in [DisplayStatus::Error, DisplayStatus::Unknown, DisplayStatus::Rejected, DisplayStatus::Aborted] {
        if let count @ 1.. = tally.counts().of(status) {
            write_line(&locale.count(&["group-", status.as_str()].concat(), count), output);
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use yew::{Callback, Html};

    use super::*;
    use crate::{
        model::{Json, ToolCallStatus},
        ui::tools::ToolRenderers,
    };

    fn build_reply(status: ToolCallStatus) -> Message {
        let mut call = ToolCall::new("1", "lookup", Json::default());
        call.status = status;
        Message::new(Role::Assistant, [call.into(), Segment::text("Done.")])
    }

    #[test]
    fn reply_loses_its_markup_and_user_message_keeps_it() {
        let markdown =
            "# Tea\n\nA **green** [one](https://example.com)\n\n- `a`\n- b\n\n|x|y|\n|-|-|\n|1|2|\n\n```\nlet z;\n```";
        let extract = |message| extract_plain_text(&message, &TextOptions::default()).unwrap();
        assert_eq!(extract(Message::assistant(markdown)), "Tea\nA green one\na\nb\nx\ty\t\n1\t2\t\nlet z;");
        assert_eq!(extract(Message::user(markdown)), markdown);
    }

    #[test]
    fn failed_call_and_stopped_reply_are_reported() {
        let reply = Message { status: MessageStatus::Stopped, ..build_reply(ToolCallStatus::Error) };
        let text = extract_plain_text(&reply, &TextOptions::default());
        assert_eq!(text.unwrap(), "1 step\nlookup\n1 failed\nDone.\nStopped");
    }

    #[test]
    fn host_rendered_hidden_and_unfinished_messages_have_no_plain_text() {
        let with_tools = |tools| TextOptions { tools: Shared::new(tools), ..TextOptions::default() };
        let with_renderer = |name| {
            let renderers = ToolRenderers::new().with(name, |_| Html::default());
            with_tools(ToolSettings { renderers, ..ToolSettings::default() })
        };
        let render_group = Some(Callback::from(|_| Html::default()));
        let reply = build_reply(ToolCallStatus::Completed);
        assert!(extract_plain_text(&reply, &with_renderer("other")).is_some());
        let cases = [
            (reply.clone(), with_renderer("lookup")),
            (reply, with_tools(ToolSettings { render_group, ..ToolSettings::default() })),
            (build_reply(ToolCallStatus::Pending), TextOptions::default()),
            (Message::new(Role::System, [Segment::text("Secret")]), TextOptions::default()),
        ];
        for (index, (message, options)) in cases.iter().enumerate() {
            assert_eq!(extract_plain_text(message, options), None, "case {index}");
        }
    }
}
