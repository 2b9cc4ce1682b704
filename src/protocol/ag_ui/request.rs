//! Builds a `RunAgentInput` from the transcript.

use super::{
    KEPT_FIELDS, PARENT_ID, RESULT_FIELDS, RESULT_ID, SUBAGENT_ID, interrupts, server_history, state::select_state,
};
use crate::{
    model::{
        FilePart, IString, Json, Message, ObjectBuilder, Role, Segment, Shared, TextPart, ToolCall, ToolCallStatus,
    },
    protocol::{
        Context, Intent,
        events::fields_of,
        stateless::{
            Step, answer, base64_of, files, function_of, payload_fields, pick, pick_into, share_url, text_part,
        },
    },
    transcript::Positions,
};

pub fn run_input(intent: Intent<'_>, context: &Context<'_>) -> ObjectBuilder {
    let configured = fields_of(&context.config.body);
    let forwarded = ObjectBuilder::new().with_all(configured.json("forwardedProps").as_ref());
    let tools: Vec<Json> = context.tools.iter().map(|tool| function_of(tool).build()).collect();
    let resume = interrupts::build_resume(intent, context);
    let messages = server_history::substitute(
        write_messages(context.history(), &interrupts::list_resumed_calls(context)),
        context.conversation,
    );
    ObjectBuilder::new()
        .with("threadId", context.channel)
        .with("runId", &context.request_id)
        .with("protocolVersion", "1.0")
        .with_json("state", Some(select_state(context)))
        .with_list("messages", messages)
        .with("tools", &tools)
        .with("context", &configured.json("context").unwrap_or_else(|| Json::of(&Vec::<Json>::new())))
        .with("forwardedProps", &forwarded.with_all(payload_fields(context).as_ref()).build())
        .with_json("resume", (!resume.is_empty()).then(|| Json::of(&resume)))
}

/// The wire messages of `history`, without the results of the calls that are `resumed`.
pub fn write_messages<'a>(
    history: impl Iterator<Item = &'a Shared<Message>>,
    resumed: &[Shared<ToolCall>],
) -> Vec<Json> {
    let mut messages = Vec::new();
    for message in history {
        match message.role {
            Role::Assistant => write_reply(message, resumed, &mut messages),
            Role::User | Role::System => messages.push(prompt(message)),
        }
    }
    messages
}

fn prompt(message: &Message) -> Json {
    let text = message.text();
    let mut parts: Vec<Json> = files(message).into_iter().map(|(file, url)| file_part(file, url)).collect();
    let content = if parts.is_empty() {
        Json::of(text.as_str())
    } else {
        parts.extend((!text.is_empty()).then(|| text_part(&text)));
        Json::of_list(&parts)
    };
    ObjectBuilder::new()
        .with("id", &message.id)
        .with("role", message.role.as_str())
        .with_json("content", Some(content))
        .build()
}

fn file_part(file: &FilePart, url: &str) -> Json {
    let kind = ["image", "audio", "video"].into_iter().find(|kind| file.media_type.starts_with(kind));
    let (source_kind, value) = base64_of(url).map_or(("url", url), |data| ("data", data));
    let source = ObjectBuilder::new()
        .with("type", source_kind)
        .with_json("value", share_url(file, value))
        .with("mimeType", &file.media_type);
    let metadata = file.name.as_ref().map(|name| ObjectBuilder::new().with("filename", name).build());
    let part = ObjectBuilder::new().with("type", kind.unwrap_or("document"));
    part.with_json("source", Some(source.build())).with_json("metadata", metadata).build()
}

/// The messages of one reply as they are gathered, under their ids.
#[derive(Default)]
struct Steps<'a> {
    reply_id: &'a str,
    list: Vec<(IString, &'static str, Step<'a>)>,
    by_id: Positions,
}

/// Writes the messages of `reply`, but for the results of the calls that are `resumed`.
pub fn write_reply(reply: &Message, resumed: &[Shared<ToolCall>], messages: &mut Vec<Json>) {
    let mut steps = Steps { reply_id: &reply.id, ..Steps::default() };
    for segment in reply.segments.iter() {
        match segment {
            Segment::Text(part) => steps.add_text("assistant", part),
            // Servers from before version 1.0 gave their thinking no id, and do not know the role.
            Segment::Reasoning(part) if !part.id.is_empty() => steps.add_text("reasoning", part),
            Segment::ToolCall(call) => steps.add_call(call),
            _ => {}
        }
    }
    for (id, role, step) in steps.list {
        if step.is_empty() && role == "assistant" {
            continue;
        }
        let calls = step.function_calls(KEPT_FIELDS);
        let fields = step.fields.with("id", &id).with("role", role).with("content", step.text.as_str());
        messages.push(fields.with_json("toolCalls", calls).build());
        let is_resumed = |call: &ToolCall| resumed.iter().any(|other| std::ptr::eq(&**other, call));
        let answered = step.calls.iter().filter(|call| !call.status.is_open() && !is_resumed(call));
        messages.extend(answered.map(|call| tool_message(call, &reply.id)));
    }
}

impl<'a> Steps<'a> {
    fn add_text(&mut self, role: &'static str, part: &TextPart) {
        let note = fields_of(&part.note);
        let step = self.message(note.string("id").or_else(|| Some(part.id.clone()).filter(|id| !id.is_empty())), role);
        step.text += &part.content.read();
        step.fields = pick_into(std::mem::take(&mut step.fields), &note, KEPT_FIELDS)
            .with_json(SUBAGENT_ID, note.json(SUBAGENT_ID));
    }

    fn add_call(&mut self, call: &'a ToolCall) {
        // A row with no name only holds a subagent that no call started.
        if !call.name.is_empty() {
            let note = fields_of(&call.note);
            // A call from a `history` of our own messages goes with the text before it.
            let latest = self.list.last().filter(|(_, role, _)| *role == "assistant").map(|(id, ..)| id.clone());
            let step = self.message(note.string(PARENT_ID).or(latest), "assistant");
            step.calls.push(call);
            step.fields = std::mem::take(&mut step.fields).with_json(SUBAGENT_ID, note.json(SUBAGENT_ID));
        }
        let nested = call.subagent.iter().flat_map(|subagent| subagent.calls.iter());
        nested.filter(|call| call.note.is_some() || call.name.is_empty()).for_each(|call| self.add_call(call));
    }

    /// The message `id`, which is added if need be.
    fn message(&mut self, id: Option<IString>, role: &'static str) -> &mut Step<'a> {
        let id = id.unwrap_or_else(|| format!("{}-{}", self.reply_id, self.list.len()).into());
        let known = self.by_id.all(&id).iter().copied().find(|at| self.list[*at].1 == role);
        let at = known.unwrap_or_else(|| {
            self.by_id.add(id.clone(), self.list.len());
            self.list.push((id, role, Step::default()));
            self.list.len() - 1
        });
        &mut self.list[at].2
    }
}

fn tool_message(call: &ToolCall, reply_id: &str) -> Json {
    let note = fields_of(&call.note);
    let id = note.string(RESULT_ID).unwrap_or_else(|| format!("{reply_id}-{}-result", call.id).into());
    let content = Json::of(answer(call).as_str());
    pick(&note, &[SUBAGENT_ID])
        .with("id", &id)
        .with("role", "tool")
        .with("toolCallId", call.wire_id())
        .with("content", &content)
        .with_json("error", (call.status == ToolCallStatus::Error).then_some(content))
        .with_all(note.json(RESULT_FIELDS).as_ref())
        .build()
}
