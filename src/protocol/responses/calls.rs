//! Maps call items to tool calls, with the names and arguments that the rows recognize.

use super::{APPROVAL_ITEM, ITEM, OUTPUT_ITEM};
use crate::{
    model::{CallOutcome, CallStart, Event, FilePart, IString, Json, JsonObject, JsonRef, NoteTarget, ObjectBuilder},
    protocol::{
        ReplyView, error_message,
        events::{call_end, note},
        stateless::{arguments_event, pick, text_of},
    },
};

/// The item types whose output the client sends, each in an item of that type plus `_output`.
pub const CLIENT_CALL_TYPES: [&str; 4] = ["function_call", "custom_tool_call", "apply_patch_call", "shell_call"];
/// The item types that need an output which a client tool cannot give. Such a call is shown, and not sent back.
pub const UNSUPPORTED_CALL_TYPES: [&str; 2] = ["computer_call", "local_shell_call"];

/// Includes the extension items of other servers, such as `pydantic_ai:function_call`.
pub fn is_call(item: &JsonObject<'_>) -> bool {
    item.text("type").is_some_and(|kind| kind.ends_with("_call") || kind == "mcp_approval_request")
}

/// Starts the call of `item`, and returns its wire id.
pub fn start_call(item: &JsonObject<'_>, default_id: IString, view: ReplyView<'_>, events: &mut Vec<Event>) -> IString {
    // An approved MCP call has an id of its own, and continues the row of its approval request.
    if let Some(id) = item.string("approval_request_id").filter(|id| view.call(id).is_some()) {
        return id;
    }
    let id = item.string("call_id").or_else(|| item.string("id")).unwrap_or(default_id);
    events.push(CallStart { is_new: true, ..describe_call(item, &id) }.into());
    // A hosted tool whose arguments are complete may already be running.
    let has_input = !is_client_call(item) && item.text("arguments").is_some_and(|text| JsonRef::parse(&text).is_ok());
    events.extend(has_input.then(|| read_input(item, &id)));
    id
}

pub fn finish_call(item: JsonRef<'_>, id: IString, events: &mut Vec<Event>) {
    let fields = item.object();
    let kind = fields.text("type").unwrap_or_default();
    events.push(describe_call(&fields, &id).into());
    // Truncated arguments may be blank, which would otherwise read as `{}`.
    if is_client_call(&fields) && fields.text("status").as_deref() == Some("incomplete") {
        events.push(Event::CallInputMalformed { id: id.clone(), text: fields.string("arguments").unwrap_or_default() });
    } else {
        events.push(read_input(&fields, &id));
    }
    let key = if kind == "mcp_approval_request" { APPROVAL_ITEM } else { ITEM };
    note(NoteTarget::Call(id.clone()), ObjectBuilder::new().with(key, &item), events);
    if key == APPROVAL_ITEM {
        events.push(Event::ApprovalRequest { ticket: fields.string("id").unwrap_or(id.clone()), id, reason: None });
    } else if !is_client_call(&fields) && kind != "shell_call" {
        events.push(read_hosted_result(&fields, id));
        events.extend(list_images(&fields).map(Event::File));
    }
}

/// Ends the call that the output `item` names. Returns whether the reply has that call.
pub fn read_output(item: JsonRef<'_>, view: ReplyView<'_>, events: &mut Vec<Event>) -> bool {
    let fields = item.object();
    let is_started =
        |id: &IString| events.iter().any(|event| matches!(event, Event::CallStart(start) if start.id == *id));
    let Some(id) = fields.string("call_id").filter(|id| view.call(id).is_some() || is_started(id)) else {
        return false;
    };
    let result = match fields.text("type").as_deref() {
        Some("shell_call_output") => join_shell_output(&fields.list("output")),
        _ => Json::of(&text_of(fields.get("output"))),
    };
    events.push(call_end(id.clone(), parse_outcome(&fields), Some(result)));
    note(NoteTarget::Call(id), ObjectBuilder::new().with(OUTPUT_ITEM, &item), events);
    true
}

fn is_client_call(item: &JsonObject<'_>) -> bool {
    let kind = item.text("type").unwrap_or_default();
    let is_in_container = item.object("environment").get("container_id").is_some();
    !is_in_container && (CLIENT_CALL_TYPES.contains(&&*kind) || UNSUPPORTED_CALL_TYPES.contains(&&*kind))
}

fn describe_call(item: &JsonObject<'_>, id: &IString) -> CallStart {
    let name = match item.object("action").text("type").as_deref() {
        Some("open_page") => Some("web_fetch".into()),
        Some("find_in_page") => Some("find_in_page".into()),
        _ => item.string("name").or_else(|| Some(item.text("type")?.strip_suffix("_call")?.to_owned().into())),
    };
    let (toolset_name, runs_on_server) = (item.string("server_label"), !is_client_call(item));
    CallStart { id: id.clone(), name, toolset_name, runs_on_server, ..CallStart::default() }
}

fn read_input(item: &JsonObject<'_>, id: &IString) -> Event {
    let action = item.object("action");
    let join = |list: Vec<JsonRef<'_>>, separator| {
        Some(list.into_iter().filter_map(JsonRef::text).collect::<Vec<_>>().join(separator)).filter(|it| !it.is_empty())
    };
    let input = match item.text("type").as_deref().unwrap_or_default() {
        "shell_call" => pick(&action, &["timeout_ms"]).with("command", &join(action.list("commands"), "\n")),
        "web_search_call" => ObjectBuilder::new()
            .with("query", &join(action.list("queries"), ", "))
            .or_all(Some(&pick(&action, &["query", "url", "pattern"]).build())),
        _ if item.get("arguments").is_some() => return arguments_event(id.clone(), &text_of(item.get("arguments"))),
        _ => pick(item, &["operation", "input", "queries", "code", "revised_prompt", "action"]),
    };
    CallStart { id: id.clone(), input: Some(input.build()), ..CallStart::default() }.into()
}

fn read_hosted_result(item: &JsonObject<'_>, id: IString) -> Event {
    if let Some(error) = item.get("error").filter(|error| error.is_truthy()) {
        let message = error_message(error.as_str()).filter(|_| error.is_object());
        return call_end(id, CallOutcome::Error, Some(message.map_or(error.to_json(), |text| Json::of(&text))));
    }
    let logs: Vec<_> = item.list("outputs").into_iter().filter_map(|output| output.object().text("logs")).collect();
    let result = item.json("output").or_else(|| item.json("results")).or_else(|| item.object("action").json("sources"));
    call_end(id, parse_outcome(item), result.or_else(|| (!logs.is_empty()).then(|| Json::of(&logs.join("\n")))))
}

fn parse_outcome(item: &JsonObject<'_>) -> CallOutcome {
    match item.text("status").as_deref() {
        Some("failed") => CallOutcome::Error,
        Some("incomplete") => CallOutcome::Aborted,
        _ => CallOutcome::Completed,
    }
}

/// The images of a code interpreter call or an image generation call.
fn list_images(item: &JsonObject<'_>) -> impl Iterator<Item = FilePart> {
    let is_generation = item.text("type").as_deref() == Some("image_generation_call");
    let generated = item.text("result").filter(|_| is_generation).map(|data| {
        let format = item.text("output_format").unwrap_or("png".into());
        let media_type = if format == "svg" { "image/svg+xml".into() } else { format!("image/{format}") };
        (format!("data:{media_type};base64,{data}").into(), media_type.into())
    });
    let outputs = item.list("outputs").into_iter().filter_map(|output| output.object().string("url"));
    let images = outputs.map(|url| (url, IString::from("image/*"))).chain(generated);
    images.map(|(url, media_type)| FilePart { url: Some(url), media_type, ..FilePart::default() })
}

/// One result for all the commands of a call. Its exit code is the first that is not 0.
fn join_shell_output(outputs: &[JsonRef<'_>]) -> Json {
    let outputs: Vec<_> = outputs.iter().map(|output| output.object()).collect();
    let join = |key| outputs.iter().filter_map(|output| output.text(key)).collect::<String>();
    let outcomes: Vec<_> = outputs.iter().map(|output| output.object("outcome")).collect();
    let outcome = outcomes.iter().find(|outcome| outcome.count("exit_code") != Some(0)).or(outcomes.last());
    let fields = outcome.map(|outcome| pick(outcome, &["exit_code"])).unwrap_or_default();
    let has_timed_out = outcome.is_some_and(|outcome| outcome.text("type").as_deref() == Some("timeout"));
    fields
        .with("stdout", &join("stdout"))
        .with("stderr", &join("stderr"))
        .with("timed_out", &has_timed_out.then_some(true))
        .build()
}
