//! Rebuilds chat messages from the transcript.

use super::{
    calls::KEPT_FIELDS,
    prompt::{message, typed, user_message},
    reasoning,
    think_tags::join_content,
};
use crate::{
    model::{Json, Message, ObjectBuilder, Role, Segment, ToolDefinition},
    protocol::{
        Context,
        stateless::{Step, answer, function_of},
    },
};

/// The page's tools. Some providers refuse an empty list.
pub fn tools(tools: &[ToolDefinition]) -> Option<Json> {
    let functions = tools.iter().map(|tool| typed("function", function_of(tool)));
    (!tools.is_empty()).then(|| Json::of(&functions.collect::<Vec<_>>()))
}

pub fn messages(context: &Context<'_>) -> Vec<Json> {
    let model = context.config.model.to_ascii_lowercase();
    let mut writer = Writer { is_mistral: model.contains("stral") || model.contains("xtral"), ..Writer::default() };
    if let Some(prompt) = &context.config.system_prompt {
        writer.push(message("system", Json::of(prompt)));
    }
    for next in context.history() {
        match next.role {
            Role::User => writer.asked.push(next),
            Role::System => writer.push(message("system", Json::of(next.text().as_str()))),
            Role::Assistant => writer.write_reply(next),
        }
    }
    writer.write_asked();
    writer.messages
}

#[derive(Default)]
struct Writer<'a> {
    messages: Vec<Json>,
    /// The person's messages since the last that was written. They go as one: strict chat templates refuse two in a
    /// row, which a reply that said nothing would leave.
    asked: Vec<&'a Message>,
    step: Step<'a>,
    /// The step's reasoning, and the field that it came in.
    reasoning: Option<(&'static str, String)>,
    has_sent_reasoning_content: bool,
    ends_with_answer: bool,
    /// Mistral's models refuse a message of the person's right after a tool's answer, which is what Stop leaves.
    is_mistral: bool,
}

impl<'a> Writer<'a> {
    fn push(&mut self, message: Json) {
        self.write_asked();
        self.messages.push(message);
    }

    fn write_asked(&mut self) {
        let follows_answer = std::mem::take(&mut self.ends_with_answer);
        if self.asked.is_empty() {
            return;
        }
        if follows_answer && self.is_mistral {
            self.messages.push(message("assistant", Json::of("(The reply ended here.)")));
        }
        self.messages.push(user_message(&std::mem::take(&mut self.asked)));
    }

    /// One assistant message for each step, and after it an answer to every one of its calls.
    fn write_reply(&mut self, reply: &'a Message) {
        let mut marks_steps = false;
        for segment in reply.segments.iter() {
            // A reply from a `history` may not say where its steps began. Text after a call then starts one.
            let follows_call = !marks_steps && !self.step.calls.is_empty() && matches!(segment, Segment::Text(_));
            if follows_call || *segment == Segment::Step {
                self.write_step();
            }
            match segment {
                Segment::Step => marks_steps = true,
                Segment::Text(part) => self.step.text += &part.content.read(),
                Segment::ToolCall(call) if !call.name.is_empty() => self.step.calls.push(call),
                Segment::Reasoning(part) => {
                    if let Some(field) = reasoning::field_of(part) {
                        self.reasoning.get_or_insert((field, String::new())).1 += &part.content.read();
                    }
                }
                Segment::Opaque(kept) => {
                    let details = kept.object().json(reasoning::DETAILS);
                    self.step.fields = std::mem::take(&mut self.step.fields).with_json(reasoning::DETAILS, details);
                }
                _ => {}
            }
        }
        self.write_step();
    }

    fn write_step(&mut self) {
        let (step, reasoning) = (std::mem::take(&mut self.step), self.reasoning.take());
        if step.is_empty() {
            return;
        }
        let calls = step.function_calls(KEPT_FIELDS);
        // DeepSeek refuses a request that leaves out any `reasoning_content`, or has none beside a call. The other
        // forms are wanted only beside calls.
        let stand_in = self.has_sent_reasoning_content.then(|| (reasoning::CONTENT, String::new()));
        let is_wanted =
            |(field, text): &(&str, String)| calls.is_some() || *field == reasoning::CONTENT && !text.is_empty();
        let mut fields = if calls.is_some() { step.fields } else { ObjectBuilder::new() };
        let mut content = if step.text.trim().is_empty() { Json::default() } else { Json::of(step.text.as_str()) };
        match reasoning.or(stand_in).filter(is_wanted) {
            Some((reasoning::TAGGED_FIELD, text)) => content = Json::of(join_content(&text, &step.text).as_str()),
            Some((field, text)) => {
                self.has_sent_reasoning_content |= field == reasoning::CONTENT;
                fields = fields.with(field, text.as_str());
            }
            None => {}
        }
        self.push(
            fields.with("role", "assistant").with_json("content", Some(content)).with_json("tool_calls", calls).build(),
        );
        for call in step.calls {
            let fields = ObjectBuilder::new().with("role", "tool").with("tool_call_id", call.wire_id());
            self.messages.push(fields.with("content", answer(call).as_str()).build());
            self.ends_with_answer = true;
        }
    }
}
