//! A message, or a whole conversation, as Markdown to copy or save.

#[cfg(not(feature = "templates"))]
use self::write_text as write_visible_text;
#[cfg(feature = "templates")]
use super::template::{write_text, write_visible_text};
use super::{fence::Fence, form::Form, i18n::Locale};
use crate::model::{
    IString, InputRequest, InputResponse, Message, MessageStatus, Paged, Role, Segment, Shared, ToolCall,
};
#[cfg(not(feature = "templates"))]
use crate::model::{Text, TextPart};

/// What a message says, cards included.
pub fn message_text(message: &Message) -> String {
    let mut document = Document::default();
    for segment in message.segments.iter() {
        if let Segment::Text(part) = segment {
            write_visible_text(part, &mut document);
        }
    }
    document.0
}

/// Everything that was said, with a line for each tool call, file and source. Reasoning and tool results stay out.
pub fn conversation(
    title: &str,
    messages: &Paged<Shared<Message>>,
    locale: &Locale,
    describe: &dyn Fn(&ToolCall) -> Option<IString>,
) -> String {
    let mut document = Document::default();
    document.block(&["# ", &escape(title)].concat());
    for message in messages.iter().filter(|message| message.role != Role::System) {
        let status = find_status_message_id(message);
        if message.segments.is_empty() && status.is_none() {
            continue;
        }
        let author = locale.text(if message.role == Role::User { "export-user" } else { "export-assistant" });
        document.block(&["## ", &escape(message.name.as_ref().unwrap_or(&author))].concat());
        for segment in message.segments.iter() {
            match segment {
                Segment::Text(part) => write_text(part, &mut document),
                Segment::ToolCall(call) => describe(call).iter().for_each(|line| document.item(line, None)),
                Segment::File(file) => {
                    document.item(file.name.as_ref().unwrap_or(&locale.text("file-unnamed")), file.url.as_ref());
                }
                Segment::Source(source) => document.link(source.title.as_ref(), source.url.as_ref()),
                Segment::Steering(part) => {
                    document.item(&format!("{}: {}", locale.text("export-user"), part.content), None);
                }
                Segment::Input(request) => write_input_response(request, locale, &mut document),
                _ => {}
            }
        }
        if let Some(id) = status {
            document.block(&["*(", &escape(&locale.text(id)), ")*"].concat());
        }
    }
    document.0 + "\n"
}

/// The message of `request`, and an item for each field that the user answered.
fn write_input_response(request: &InputRequest, locale: &Locale, document: &mut Document) {
    request.message.iter().for_each(|message| document.block(&escape(message)));
    if let Some(InputResponse::Accept(json)) = &request.response {
        let form = Form::new(&request.schema);
        for (field, text) in form.format_values(json, locale) {
            document.item(&if form.is_object { format!("{}: {text}", field.label()) } else { text.to_string() }, None);
        }
    }
}

/// The id of the Fluent message that says why `message` is incomplete, if it is.
pub fn find_status_message_id(message: &Message) -> Option<&'static str> {
    match message.status {
        MessageStatus::Failed if message.may_have_arrived => Some("message-unconfirmed"),
        MessageStatus::Failed => Some("message-failed"),
        MessageStatus::Interrupted => Some("message-interrupted"),
        MessageStatus::Stopped => Some("message-stopped"),
        MessageStatus::Streaming => Some("status-working"),
        MessageStatus::Complete | MessageStatus::Sending => message.is_cut_short.then_some("message-cut-short"),
    }
}

/// The text of `part`, or else that of its template.
#[cfg(not(feature = "templates"))]
pub fn plain_text(part: &TextPart) -> Text {
    let of_template =
        part.template.as_ref().filter(|_| part.content.is_blank()).and_then(|template| template.object().text("text"));
    of_template.map_or_else(|| part.content.clone(), |text| text.into_owned().into())
}

#[cfg(not(feature = "templates"))]
fn write_text(part: &TextPart, document: &mut Document) {
    document.block(&plain_text(part).read());
}

/// Markdown, written a block at a time.
#[derive(Default)]
pub(super) struct Document(String);

impl Document {
    /// Adds Markdown as it is, but closes a code fence that it leaves open, which would swallow all that follows.
    pub fn block(&mut self, markdown: &str) {
        let markdown = markdown.trim_end();
        if markdown.is_empty() {
            return;
        }
        if !self.0.is_empty() {
            self.0 += "\n\n";
        }
        self.0 += markdown;
        let mut fence = Fence::default();
        markdown.split('\n').for_each(|line| fence.read_line(line));
        if let Some(closing) = fence.closing() {
            self.0.extend(["\n", closing]);
        }
    }

    /// Adds plain text to the list at the end, or starts one. It links to `url` if that is on the web.
    pub fn item(&mut self, text: &str, url: Option<&IString>) {
        let item = match url.filter(|url| url.starts_with("https://") || url.starts_with("http://")) {
            Some(url) => ["- [", &escape(text), "](<", &escape_only(url, "\\<>"), ">)"].concat(),
            None => ["- ", &escape(text)].concat(),
        };
        match self.0.rsplit('\n').next() {
            Some(line) if line.starts_with("- ") => self.0.extend(["\n", &item]),
            _ => self.block(&item),
        }
    }

    pub fn link(&mut self, title: Option<&IString>, url: Option<&IString>) {
        if let Some(text) = title.or(url) {
            self.item(text, url);
        }
    }
}

/// Plain text as one line of Markdown.
pub(super) fn escape(text: &str) -> String {
    escape_only(text, "\\`*[]<|")
}

fn escape_only(text: &str, signs: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if signs.contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_ascii_control() { ' ' } else { letter });
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{FilePart, Json, Source};

    fn export(messages: impl IntoIterator<Item = Message>) -> String {
        let messages = messages.into_iter().map(Shared::new).collect();
        conversation("Order\n<7>", &messages, &Locale::new("en-US"), &|call| Some(call.name.clone()))
    }

    #[test]
    fn a_conversation_keeps_its_order_and_leaves_out_what_was_never_shown() {
        let photo = FilePart { name: Some("[1].png".into()), url: Some("data:,x".into()), ..FilePart::default() };
        let source = Source { title: Some("Terms".into()), url: Some("https://example.com/a (b)".into()), note: None };
        let call = |name: &'static str| ToolCall::new(name, name, Json::default()).into();
        let markdown = export([
            Message::new(Role::System, [Segment::text("Secret")]),
            Message::new(Role::User, [Segment::File(photo.into()), Segment::text("これは？")]),
            Message::new(
                Role::Assistant,
                [call("Read"), call("Edit"), Segment::text("**Tea**"), Segment::Source(source.into())],
            ),
        ]);
        let expected = "# Order \\<7>\n\n## You\n\n- \\[1\\].png\n\nこれは？\n\n## Assistant\n\n- Read\n- Edit\n\n\
            **Tea**\n\n- [Terms](<https://example.com/a (b)>)\n";
        assert_eq!(markdown, expected);
    }

    #[test]
    fn export_shows_status_of_incomplete_messages() {
        let markdown = export([
            Message { status: MessageStatus::Stopped, ..Message::assistant("Your refund is 1") },
            Message { status: MessageStatus::Failed, ..Message::user("Go on") },
        ]);
        assert!(markdown.ends_with("is 1\n\n*(Stopped)*\n\n## You\n\nGo on\n\n*(Not sent)*\n"), "{markdown}");
    }

    #[test]
    fn a_reply_stopped_inside_code_does_not_swallow_the_next_message() {
        let markdown = export([Message::assistant("~~~~rust\nlet a"), Message::user("Go on")]);
        assert!(markdown.ends_with("let a\n~~~~\n\n## You\n\nGo on\n"), "{markdown}");
    }
}
