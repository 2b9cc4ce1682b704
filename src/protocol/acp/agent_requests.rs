//! The agent's permission requests and elicitations, which wait for the user inside an open turn.

use super::{rpc::format_response, turn::Turn};
use crate::{
    model::{
        ApprovalOptions, Event, IString, InputRequest, InputResponse, Json, JsonObject, JsonRef, ObjectBuilder,
        PermissionKind::{self, AllowAlways, AllowOnce, RejectAlways, RejectOnce},
        PermissionOption, ToolCall, Verdict,
    },
    protocol::Context,
};

pub const PERMISSION_METHOD: &str = "session/request_permission";
pub const ELICITATION_METHOD: &str = "elicitation/create";

#[derive(Default)]
pub struct AgentRequests {
    open: Vec<AgentRequest>,
    /// Starts each ticket. JSON-RPC ids recur after the agent has restarted, and a stored response must not match.
    ticket_prefix: IString,
}

struct AgentRequest {
    id: Json,
    ticket: IString,
    kind: RequestKind,
}

enum RequestKind {
    Permission(Vec<PermissionOption>),
    Elicitation,
}

impl AgentRequests {
    pub fn new(ticket_prefix: IString) -> Self {
        Self { open: Vec::new(), ticket_prefix }
    }

    /// Emits the request for the user. Returns the frame that cancels it if it is malformed or not a form.
    pub fn open(
        &mut self,
        id: Json,
        method: &str,
        params: &JsonObject<'_>,
        turn: &mut Turn,
        events: &mut Vec<Event>,
    ) -> Option<String> {
        let ticket = IString::from(format!("{}/{id}", self.ticket_prefix));
        let kind = if method == PERMISSION_METHOD {
            let call = params.object("toolCall");
            let Some(call_id) = call.string("toolCallId") else { return Some(format_permission_response(&id, None)) };
            let permissions: Vec<_> = params.list("options").into_iter().filter_map(parse_option).collect();
            turn.decode_requested_call(&call_id, &call, events);
            let options = ApprovalOptions { permissions: permissions.clone(), ..ApprovalOptions::default() };
            events.push(Event::ApprovalOptions { id: call_id.clone(), options });
            events.push(Event::ApprovalRequest { id: call_id, ticket: ticket.clone(), reason: None });
            RequestKind::Permission(permissions)
        } else {
            let Some(schema) = params.json("requestedSchema") else {
                return Some(format_elicitation_response(&id, &InputResponse::Decline));
            };
            let (call_id, message) = (params.string("toolCallId"), params.string("message"));
            turn.end_text(events);
            events.push(Event::InputRequest(
                InputRequest { call_id, message, ..InputRequest::new(ticket.clone(), schema) }.into(),
            ));
            RequestKind::Elicitation
        };
        self.open.push(AgentRequest { id, ticket, kind });
        None
    }

    /// The frames for the decisions and the responses in `context`. Each request is answered once.
    pub fn respond(&mut self, context: &Context<'_>) -> Vec<String> {
        let mut frames = Vec::new();
        self.open.retain(|request| {
            let frame = request.format_response(context);
            let is_open = frame.is_none();
            frames.extend(frame);
            is_open
        });
        frames
    }

    /// The frames that cancel every open request.
    pub fn cancel_all(&mut self) -> Vec<String> {
        self.open.drain(..).map(|request| request.format_cancellation()).collect()
    }

    /// Handles `$/cancel_request`: the agent no longer waits for the request `id`, or another client has answered it.
    pub fn withdraw(&mut self, id: &Json) -> Option<(Event, String)> {
        let request = self.open.remove(self.open.iter().position(|request| request.id == *id)?);
        Some((Event::RequestWithdrawn { ticket: request.ticket.clone() }, request.format_cancellation()))
    }
}

impl AgentRequest {
    fn format_response(&self, context: &Context<'_>) -> Option<String> {
        match &self.kind {
            RequestKind::Permission(options) => {
                let has_ticket =
                    |call: &ToolCall| call.decision.as_ref().is_some_and(|it| it.ticket.as_ref() == Some(&self.ticket));
                let call = context.unacknowledged_calls.iter().find(|call| has_ticket(call))?;
                Some(format_permission_response(&self.id, select_option(call, options)))
            }
            RequestKind::Elicitation => {
                let request = context.conversation.input_requests.iter().find(|request| request.id == self.ticket)?;
                Some(format_elicitation_response(&self.id, request.response.as_ref()?))
            }
        }
    }

    fn format_cancellation(&self) -> String {
        match self.kind {
            RequestKind::Permission(_) => format_permission_response(&self.id, None),
            RequestKind::Elicitation => format_elicitation_response(&self.id, &InputResponse::Cancel),
        }
    }
}

/// The option that the user selected, else the one for the verdict. It never allows more than the verdict does.
fn select_option<'a>(call: &ToolCall, options: &'a [PermissionOption]) -> Option<&'a PermissionOption> {
    let kinds: &[PermissionKind] = match call.decision.as_ref()?.verdict {
        Verdict::Withdrawn => return None,
        Verdict::Approved => &[AllowOnce],
        Verdict::ApprovedAlways => &[AllowAlways, AllowOnce],
        Verdict::Rejected | Verdict::RejectedByPolicy | Verdict::RejectedAfterRefusal => &[RejectOnce],
    };
    match call.approval_options.as_ref().and_then(|options| options.selected_id.as_ref()) {
        Some(selected_id) => options.iter().find(|option| option.id == *selected_id),
        None => kinds.iter().find_map(|kind| options.iter().find(|option| option.kind == *kind)),
    }
}

fn parse_option(option: JsonRef<'_>) -> Option<PermissionOption> {
    let fields = option.object();
    let kind = match &*fields.text("kind")? {
        "allow_once" => AllowOnce,
        "allow_always" => AllowAlways,
        "reject_once" => RejectOnce,
        "reject_always" => RejectAlways,
        _ => return None,
    };
    let id = fields.string("optionId")?;
    Some(PermissionOption { name: fields.string("name").unwrap_or_else(|| id.clone()), id, kind })
}

fn format_permission_response(id: &Json, option: Option<&PermissionOption>) -> String {
    let outcome = match option {
        Some(option) => ObjectBuilder::new().with("outcome", "selected").with("optionId", &option.id),
        None => ObjectBuilder::new().with("outcome", "cancelled"),
    };
    format_response(id, ObjectBuilder::new().with("outcome", &outcome))
}

fn format_elicitation_response(id: &Json, response: &InputResponse) -> String {
    let result = ObjectBuilder::new();
    format_response(
        id,
        match response {
            InputResponse::Accept(content) => result.with("action", "accept").with("content", content),
            InputResponse::Decline => result.with("action", "decline"),
            InputResponse::Cancel => result.with("action", "cancel"),
        },
    )
}
