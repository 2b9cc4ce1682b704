//! The Vercel AI SDK's UI message stream. The server runs the loop; approvals and page tools end a response, and
//! their answers go back on the tool parts of the same assistant message.

mod decoder;
mod history;
mod parts;
mod request;

use super::{
    Capabilities, Context, Decoder, Intent, Outbound, Protocol, Request, ResumeMode,
    request::escape,
    stateless::{History, list_tool_names, payload_fields, post},
};
use crate::model::{Json, Message, ObjectBuilder};

pub struct AiSdk;

impl Protocol for AiSdk {
    fn capabilities(&self) -> Capabilities {
        Capabilities { resume: ResumeMode::LatestResponse, has_mcp_apps: true, ..Capabilities::STATELESS }
    }

    fn request(&self, intent: Intent<'_>, context: &Context<'_>) -> Option<Outbound> {
        let (trigger, message_id) = match intent {
            Intent::Send => ("submit-message", None),
            Intent::Continue => ("submit-message", context.history().next_back().map(|reply| request::id_of(reply))),
            Intent::Regenerate { reply } => ("regenerate-message", request::server_id(reply)),
            Intent::Resume => return resume(context).map(Outbound::from),
            Intent::Stop { .. } => return stop(context).map(Outbound::from),
            _ => return None,
        };
        let fields = ObjectBuilder::new()
            .with_all(payload_fields(context).as_ref())
            .with("id", context.channel)
            .with_list("messages", request::messages(context))
            .with("trigger", trigger)
            .with_json("messageId", message_id.as_ref().map(Json::of));
        Some(with_request_id(post(context.config.endpoint.to_string(), context, fields), context).into())
    }

    fn decoder(&self, intent: Intent<'_>, context: &Context<'_>) -> Box<dyn Decoder> {
        Box::new(decoder::AiSdkDecoder::new(matches!(intent, Intent::Resume), list_tool_names(context)))
    }

    fn read_history(&self, messages: &Json) -> Option<Result<Vec<Message>, String>> {
        Some(History::read(messages, history::read_message))
    }
}

fn resume(context: &Context<'_>) -> Option<Request> {
    let request = Request::new("GET", build_chat_url("stream", context)?, context.config);
    Some(with_request_id(request.accepting_events().with_bearer(context.config), context))
}

/// The stop route of the SDK's guide to resumable streams. Its optional `activeStreamId` is not known to a client.
fn stop(context: &Context<'_>) -> Option<Request> {
    Some(with_request_id(post(build_chat_url("stop", context)?, context, ObjectBuilder::new()), context))
}

fn build_chat_url(action: &str, context: &Context<'_>) -> Option<String> {
    // No escaping keeps a URL parser from taking these for steps in the path.
    let is_dot_segment = matches!(context.channel, "." | "..");
    (!is_dot_segment).then(|| context.config.url(&format!("/{}/{action}", escape(context.channel))))
}

/// Names the run in `Accept`, which CORS safelists and the SDK's own client leaves to the browser. A server may reject
/// an unknown header in its preflight, an unknown body field in its schema, or a query in its router.
fn with_request_id(request: Request, context: &Context<'_>) -> Request {
    match &*context.request_id {
        "" => request,
        id => request.with_header("Accept", &format!("text/event-stream, */*; request-id={}", escape(id))),
    }
}
