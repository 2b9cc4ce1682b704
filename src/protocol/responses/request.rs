//! Builds the `input` items and the `tools` of a request.

use super::{
    APPROVAL_ITEM, ITEM, ORIGINAL_TEXT, OUTPUT_ITEM,
    calls::{CLIENT_CALL_TYPES, UNSUPPORTED_CALL_TYPES},
};
use crate::{
    model::{FilePart, Json, JsonObject, Message, ObjectBuilder, Role, Segment, TextPart, ToolCall, ToolCallStatus},
    protocol::{
        Context,
        events::fields_of,
        stateless::{answer, files, format_text_file, function_of, input_of, payload_fields, pick, share_url},
    },
};

/// The tools of `body` or the payload, then the client's. A client tool that one of those names is only its handler.
pub fn build_tools(context: &Context<'_>) -> Option<Json> {
    let payload = payload_fields(context);
    let configured = fields_of(&payload).get("tools").or_else(|| fields_of(&context.config.body).get("tools"));
    let configured = configured.map(|tools| tools.list()).unwrap_or_default();
    let names: Vec<_> = configured
        .iter()
        .filter_map(|tool| tool.object().text("name").or_else(|| tool.object().text("type")))
        .collect();
    let functions = context.tools.iter().filter(|tool| !names.iter().any(|name| *name == *tool.name));
    // With `strict`, the server rejects a schema that has an optional property.
    let functions = functions.map(|tool| function_of(tool).with("type", "function").with("strict", &false).build());
    let tools: Vec<Json> = configured.iter().map(|tool| tool.to_json()).chain(functions).collect();
    (!tools.is_empty()).then(|| Json::of(&tools))
}

pub fn build_input(context: &Context<'_>) -> Vec<Json> {
    let mut items = Vec::new();
    for message in context.history() {
        match message.role {
            Role::Assistant => write_reply(message, &mut items),
            Role::User | Role::System => items.push(build_prompt(message)),
        }
    }
    items
}

fn start_item(kind: &str) -> ObjectBuilder {
    ObjectBuilder::new().with("type", kind)
}

fn build_prompt(message: &Message) -> Json {
    let mut parts: Vec<_> = files(message).into_iter().map(|(file, url)| build_file_part(file, url)).collect();
    let text = message.text();
    parts.extend((!text.is_empty()).then(|| start_item("input_text").with("text", &text).build()));
    start_item("message").with("role", message.role.as_str()).with_list("content", parts).build()
}

fn build_file_part(file: &FilePart, url: &str) -> Json {
    let part = match format_text_file(file, url) {
        Some(text) => start_item("input_text").with("text", &text),
        None if file.media_type.starts_with("image/") => {
            start_item("input_image").with_json("image_url", share_url(file, url)).with("detail", "auto")
        }
        None if url.starts_with("data:") => start_item("input_file")
            .with("filename", file.name.as_deref().unwrap_or("file"))
            .with_json("file_data", share_url(file, url)),
        None => start_item("input_file").with("file_url", url),
    };
    part.build()
}

/// Collects the items of one reply.
struct ReplyWriter<'a> {
    items: &'a mut Vec<Json>,
    /// Reasoning items wait for the item that they precede. The server rejects one that nothing follows.
    reasoning: Vec<Json>,
    /// The client's outputs, which follow every item of their response.
    outputs: Vec<Json>,
}

fn write_reply(reply: &Message, items: &mut Vec<Json>) {
    let mut writer = ReplyWriter { items, reasoning: Vec::new(), outputs: Vec::new() };
    let mut has_steps = false;
    for segment in reply.segments.iter() {
        has_steps |= *segment == Segment::Step;
        // A reply from a `history` may not mark its steps. Text after a call then starts one.
        if *segment == Segment::Step || !has_steps && matches!(segment, Segment::Text(_)) && !writer.outputs.is_empty()
        {
            writer.end_step();
        }
        match segment {
            Segment::Text(part) if !part.content.is_blank() => writer.push(build_message(part)),
            Segment::Reasoning(part) => writer.reasoning.extend(fields_of(&part.note).json(ITEM)),
            Segment::ToolCall(call) if !call.name.is_empty() => writer.write_call(call),
            Segment::Opaque(value) => value.object().json(ITEM).into_iter().for_each(|item| writer.push(item)),
            _ => {}
        }
    }
    writer.end_step();
}

impl ReplyWriter<'_> {
    fn push(&mut self, item: Json) {
        self.items.append(&mut self.reasoning);
        self.items.push(item);
    }

    fn end_step(&mut self) {
        self.reasoning.clear();
        self.items.append(&mut self.outputs);
    }

    fn write_call(&mut self, call: &ToolCall) {
        let note = fields_of(&call.note);
        let item = note.get(ITEM);
        if let Some(request) = note.get(APPROVAL_ITEM) {
            self.push(request.to_json());
            let response = build_approval_response(call, &request.object(), item.is_some());
            return match item {
                Some(item) => self.items.extend([response, item.to_json()]),
                None => self.outputs.push(response),
            };
        }
        let Some(item) = item else {
            // The model must learn of a hosted call that may have run, and only a function call can say so.
            if !call.runs_on_server || call.may_have_run || call.status != ToolCallStatus::Aborted {
                self.reasoning.clear();
                let item = start_item("function_call").with("call_id", call.wire_id()).with("name", &call.name);
                self.push(item.with("arguments", input_of(call).as_str()).build());
                self.outputs.push(build_output("function_call", call));
            }
            return;
        };
        let kind = item.object().text("type").unwrap_or_default();
        if UNSUPPORTED_CALL_TYPES.contains(&&*kind) {
            return self.reasoning.clear();
        }
        self.push(revise_input(&kind, &item.object(), call));
        match note.json(OUTPUT_ITEM) {
            Some(output) => self.items.push(output),
            None if CLIENT_CALL_TYPES.contains(&&*kind) => self.outputs.push(build_output(&kind, call)),
            None => {}
        }
    }
}

fn build_message(part: &TextPart) -> Json {
    let note = fields_of(&part.note);
    let text = note.json(ORIGINAL_TEXT).unwrap_or_else(|| Json::of(&*part.content.read()));
    let message = start_item("message").with("role", "assistant").with_all(note.json(ITEM).as_ref());
    // An output message needs its `id`, which a text that was interrupted does not have.
    if note.object(ITEM).get("id").is_none() {
        return message.with("content", &text).build();
    }
    let content = start_item("output_text").with("text", &text).with_list("annotations", Vec::new());
    message.with_list("content", vec![content.build()]).build()
}

/// `item` with the arguments that ran.
fn revise_input(kind: &str, item: &JsonObject<'_>, call: &ToolCall) -> Json {
    let (revised, input) = (ObjectBuilder::new().with_fields(item), input_of(call));
    let revised = match kind {
        "function_call" => revised.with("arguments", input.as_str()),
        _ if call.original_input.is_none() => revised,
        "shell_call" => {
            let action = ObjectBuilder::new().with_fields(&item.object("action"));
            revised.with("action", &action.with("commands", &[input.object().text("command")]).build())
        }
        _ => revised.with_all(Some(&pick(&input.object(), &["operation", "input"]).build())),
    };
    revised.build()
}

fn build_output(call_type: &str, call: &ToolCall) -> Json {
    let item = start_item(&format!("{call_type}_output")).with("call_id", call.wire_id());
    let (text, is_success) = (answer(call), call.status == ToolCallStatus::Completed);
    let item = match call_type {
        "apply_patch_call" => {
            item.with("status", if is_success { "completed" } else { "failed" }).with("output", &text)
        }
        "shell_call" => {
            let (stdout, stderr) = if is_success { (&*text, "") } else { ("", &*text) };
            let outcome = start_item("exit").with("exit_code", &u8::from(!is_success)).build();
            let output = ObjectBuilder::new().with("stdout", stdout).with("stderr", stderr).with("outcome", &outcome);
            item.with_list("output", vec![output.build()])
        }
        _ => item.with("output", &text),
    };
    item.build()
}

/// An approval with no `mcp_call` after it runs the tool, so that of an interrupted call is sent as a rejection.
fn build_approval_response(call: &ToolCall, request: &JsonObject<'_>, has_run: bool) -> Json {
    let is_approved = call.decision.as_ref().is_some_and(|decision| decision.verdict.is_approval());
    let approve = has_run || is_approved && call.status == ToolCallStatus::Pending;
    let response = start_item("mcp_approval_response").with_json("approval_request_id", request.json("id"));
    response.with("approve", &approve).with("reason", &(!approve).then(|| answer(call))).build()
}
