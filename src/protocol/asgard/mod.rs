//! The Asgard bot-provider protocol. The server holds the conversation, and a run outlives its connection.

mod calls;
mod decoder;
mod replay;

use percent_encoding::{CONTROLS, utf8_percent_encode};

use super::{
    Answer, ApprovalBlocks, CancelMode, Capabilities, Channel, Context, Decoder, EditableArguments, FileTransfer,
    HistoryOwner, Intent, Outbound, Protocol, Request, ResumeMode, ToolExecutor, TransportKind, events::fields_of,
    request::escape,
};
use crate::model::{IString, Json, JsonObject, Message, ObjectBuilder, Rating, Role, Segment, Verdict};

pub const STREAM_PATH: &str = "/message/sse";
const HINT_LIMIT: usize = 128;

pub struct Asgard;

impl Protocol for Asgard {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            transport: TransportKind::Sse,
            history: HistoryOwner::Server,
            resume: ResumeMode::FromCursor,
            cancel: CancelMode::RequestAndDrain,
            unanswered_approval: ApprovalBlocks::NextMessage,
            tools: ToolExecutor::Server,
            editable_arguments: EditableArguments::None,
            files: FileTransfer::Upload,
            can_regenerate: false,
            has_greeting: true,
            has_system_prompt: false,
            has_identity_hint: true,
            has_mcp_apps: false,
        }
    }

    fn request(&self, intent: Intent<'_>, context: &Context<'_>) -> Option<Outbound> {
        let config = context.config;
        let on_channel = |method, path: &str, query: &str| {
            let channel = escape(context.channel);
            Request::new(method, config.url(&format!("{path}?custom_channel_id={channel}{query}")), config)
        };
        let mut request = match intent {
            Intent::Probe => on_channel("GET", "/channel/metadata", ""),
            Intent::Greet => turn(context, "NONE", &context.fresh_id, "", ObjectBuilder::new()),
            Intent::Send => send(context, context.conversation.messages.last()?),
            Intent::Continue => consent(context),
            Intent::Regenerate { .. } => return None,
            Intent::Resume => {
                let request = on_channel("GET", STREAM_PATH, "").accepting_events();
                match &context.conversation.cursor {
                    Some(cursor) => request.with_header("Last-Event-ID", cursor),
                    None => request,
                }
            }
            Intent::Stop { run, force } => {
                let run = run.map(|id| format!("&request_id={}", escape(id))).unwrap_or_default();
                on_channel("POST", "/message/suspend", &(run + if force { "&force=true" } else { "" }))
            }
            Intent::Reset => on_channel("DELETE", "/channel", ""),
            Intent::Upload => Request {
                body: Some(ObjectBuilder::new().with("customChannelId", context.channel).build()),
                ..Request::new("POST", config.url("/blob"), config)
            },
            Intent::Download { path } => {
                on_channel("GET", "/channel-home/download", &format!("&relative_path={}", escape(path)))
            }
            Intent::Rate { reply, rating, comment } => feedback(context, reply, rating, comment)?,
        };
        if let Some(key) = &config.api_key {
            request = request.with_header("X-API-KEY", key);
        }
        if let Some(hint) = &config.user_identity_hint {
            request = request.with_header("X-ASGARD-USER-IDENTITY-HINT", &identity_hint(hint));
        }
        Some(request.into())
    }

    fn decoder(&self, intent: Intent<'_>, context: &Context<'_>) -> Box<dyn Decoder> {
        Box::new(match intent {
            Intent::Resume => decoder::AsgardDecoder::for_resume(context.conversation),
            _ => decoder::AsgardDecoder::default(),
        })
    }

    fn read_upload(&self, body: &str) -> Option<IString> {
        JsonObject::parse(body).ok()?.list("data").first()?.object().string("blobId")
    }

    fn read_channel(&self, body: &str) -> Option<Channel> {
        let answer = JsonObject::parse(body).ok()?;
        if answer.get("isSuccess").is_some() && !answer.flag("isSuccess") {
            return None;
        }
        let data = if answer.get("data").is_some() { answer.object("data") } else { answer };
        let state = data.text("runState").unwrap_or_default();
        Some(Channel { title: data.string("title"), is_running: state == "RUNNING", has_failed: state == "ERROR" })
    }
}

/// As much of `hint` as the server takes, in whole characters. A header holds only ASCII, and a name often has more.
fn identity_hint(hint: &str) -> String {
    let mut escaped = String::new();
    for letter in hint.chars() {
        let next: String = utf8_percent_encode(letter.encode_utf8(&mut [0; 4]), CONTROLS).collect();
        if escaped.len() + next.len() > HINT_LIMIT {
            break;
        }
        escaped += &next;
    }
    escaped
}

fn turn(context: &Context<'_>, action: &str, id: &str, text: &str, more: ObjectBuilder) -> Request {
    let fields = more
        .with("customChannelId", context.channel)
        .with("customMessageId", id)
        .with("text", text)
        .with("action", action)
        .with_json("payload", context.payload.cloned());
    Request::post(context.config.url(STREAM_PATH), context.config, fields).accepting_events()
}

fn send(context: &Context<'_>, message: &Message) -> Request {
    let blobs = message.segments.iter().filter_map(|segment| match segment {
        Segment::File(file) => file.blob_id.as_ref().map(Json::of),
        _ => None,
    });
    let blobs: Vec<Json> = blobs.collect();
    let more = ObjectBuilder::new().with_json("blobIds", (!blobs.is_empty()).then(|| Json::of(&blobs)));
    turn(context, "NONE", &message.id, &message.text(), more)
}

fn consent(context: &Context<'_>) -> Request {
    let answers = context.unacknowledged_calls.iter().filter_map(Answer::of).map(|Answer { ticket, verdict, call }| {
        let words = || call.result.as_ref().map(Json::to_string);
        let (result, reason) = match verdict {
            Verdict::Approved => ("ALLOW_ONCE", None),
            Verdict::ApprovedAlways => ("ALLOW_ALWAYS", None),
            Verdict::Rejected | Verdict::RejectedAfterRefusal => ("DENY_ONCE", words()),
            Verdict::RejectedByPolicy => ("DENY_ONCE", words().or_else(|| Some("A policy blocked this call.".into()))),
            // The protocol has no other way to drop a question, so the reason says what really happened.
            Verdict::Withdrawn => ("DENY_ONCE", Some("The run was stopped before anyone answered.".into())),
        };
        let answer = ObjectBuilder::new().with("toolCallId", &ticket).with("result", result);
        answer.with("denyReason", reason.unwrap_or_default().as_str()).build()
    });
    let asked = context.history().rfind(|message| message.role == Role::User);
    let more = ObjectBuilder::new().with("toolCallConsents", &answers.collect::<Vec<_>>());
    turn(context, "RESPONSE_TOOL_CALL_CONSENT", asked.map_or("", |message| &message.id), "", more)
}

fn feedback(context: &Context<'_>, reply: &Message, rating: Rating, comment: &str) -> Option<Request> {
    // The server rates only what came as a message, which a canvas did not.
    let is_canvas = |template| fields_of(template).text("type").as_deref() == Some("CANVAS");
    let id: &IString = reply.segments.iter().rev().find_map(|segment| match segment {
        Segment::Text(part) if !part.id.is_empty() && !is_canvas(&part.template) => Some(&part.id),
        _ => None,
    })?;
    let fields = ObjectBuilder::new()
        .with("customChannelId", context.channel)
        .with("messageId", id)
        .with("verdict", if rating == Rating::Good { "GOOD" } else { "BAD" })
        .with_json("comment", (!comment.is_empty()).then(|| Json::of(comment)));
    Some(Request::post(context.config.url("/message/feedback"), context.config, fields))
}
