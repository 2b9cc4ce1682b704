//! What a chunk of the stream and a part of a stored message spell alike.

use crate::{
    model::{CallOutcome, CallStart, Event, FilePart, IString, Json, JsonObject, NoteTarget, ObjectBuilder, Source},
    protocol::{
        events::{call_end, note},
        stateless::{pick, pick_into},
    },
};

/// Marks an opaque segment that is no part of its own: its `fields` belong to the latest part of the type it names.
pub const AMENDS: &str = "amends";
/// Notes that a call's failure came as its output, and goes back as that.
pub const IS_OUTPUT: &str = "isOutput";
/// Notes that the server has checked a call's input against the schema of its tool.
pub const IS_VALIDATED: &str = "isValidated";

pub const TEXT_FIELDS: &[&str] = &["providerMetadata", "citations"];
const SOURCE_FIELDS: &[&str] = &["type", "sourceId", "url", "title", "mediaType", "filename", "providerMetadata"];
const OPAQUE_FIELDS: &[&str] = &["type", "id", "kind", "parts", "url", "mediaType", "providerMetadata"];

/// Reads a part that is neither text nor a call, and ignores one of an unknown type.
pub fn read_other(kind: &str, part: &JsonObject<'_>, events: &mut Vec<Event>) {
    match kind {
        "file" => {
            events.push(Event::File(file(part)));
            amend("file", pick(part, &["providerMetadata", "providerReference"]), events);
        }
        "source-url" | "source-document" => events.push(Event::Source(Source {
            title: part.string("title").or_else(|| part.string("filename")),
            url: part.string("url"),
            note: Some(pick(part, SOURCE_FIELDS).build()),
        })),
        "steering-message" => {
            let parts = part.list("parts").into_iter().map(|part| part.object());
            let texts: Vec<_> = parts.filter_map(|part| part.text("text").or_else(|| part.text("filename"))).collect();
            let (id, note) = (part.string("id").unwrap_or_default(), Some(pick(part, OPAQUE_FIELDS).build()));
            events.push(Event::Steering { id, text: texts.join("\n\n"), note });
        }
        "reasoning-file" | "custom" => {
            events.push(Event::Opaque { id: None, value: pick(part, OPAQUE_FIELDS).build() });
        }
        _ if kind.starts_with("data-") && !part.flag("transient") => events.push(Event::Opaque {
            id: data_key(part),
            value: pick(part, &["type", "id"]).with_json("data", Some(value_of(part, "data"))).build(),
        }),
        _ => {}
    }
}

pub fn file(part: &JsonObject<'_>) -> FilePart {
    let media_type = part.string("mediaType").unwrap_or_default();
    FilePart { name: part.string("filename"), media_type, url: part.string("url"), ..FilePart::default() }
}

/// What a step says of tools that run on past its end.
pub fn amend_step(step: &JsonObject<'_>, events: &mut Vec<Event>) {
    amend("step-start", pick(step, &["runningToolResults", "lateToolCallIds"]), events);
}

fn amend(kind: &str, fields: ObjectBuilder, events: &mut Vec<Event>) {
    if !fields.is_empty() {
        let value = ObjectBuilder::new().with(AMENDS, kind).with("fields", &fields.build()).build();
        events.push(Event::Opaque { id: None, value });
    }
}

/// What names a data part that has an id. A later part of that name replaces it.
pub fn data_key(part: &JsonObject<'_>) -> Option<IString> {
    let kind = part.text("type").filter(|kind| kind.starts_with("data-"))?;
    Some([&*kind, " ", &part.text("id")?].concat().into())
}

/// A field in which null is a value like any other.
pub fn value_of(part: &JsonObject<'_>, key: &str) -> Json {
    part.json(key).unwrap_or_default()
}

/// Starts the call or fills it in. A call that has failed may hold arguments that are not JSON, as a string.
pub fn read_input(start: CallStart, part: &JsonObject<'_>, has_failed: bool, events: &mut Vec<Event>) {
    let id = start.id.clone();
    let malformed = part.string("input").filter(|_| has_failed);
    let input = part.nullable("input").filter(|_| malformed.is_none()).map(|input| input.to_json());
    let input = input.or(start.input);
    let (title, runs_on_server) = (part.string("title"), part.flag("providerExecuted"));
    events.push(CallStart { title, input, runs_on_server, ..start }.into());
    events.extend(malformed.map(|text| Event::CallInputMalformed { id, text }));
}

pub fn read_output(id: &IString, part: &JsonObject<'_>, events: &mut Vec<Event>) {
    let result = value_of(part, "output");
    if part.flag("preliminary") {
        return events.push(Event::CallProgress { id: id.clone(), result });
    }
    // The SDK passes the failure of an MCP tool on as its output.
    let fields = result.object();
    let has_failed = fields.flag("isError") && fields.get("content").is_some();
    if has_failed {
        note(NoteTarget::Call(id.clone()), ObjectBuilder::new().with(IS_OUTPUT, &true), events);
    }
    let outcome = if has_failed { CallOutcome::Error } else { CallOutcome::Completed };
    events.push(call_end(id.clone(), outcome, Some(result)));
}

/// Keeps the fields of a tool part that we do not show.
pub fn note_call(id: &IString, part: &JsonObject<'_>, more: ObjectBuilder, events: &mut Vec<Event>) {
    note(NoteTarget::Call(id.clone()), pick_into(more, part, &["toolMetadata", "providerExecuted", "dynamic"]), events);
}
