//! Stores input requests until the server has acknowledged their responses.

use super::{Transcript, Transition};
use crate::model::{Delivery, IString, InputRequest, InputResponse, MessageStatus, Segment, Shared, ToolCall};

/// Why the server has not used a request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RejectionCause {
    /// Not the content of the request, as with a 401 or a 503.
    Unrelated,
    /// The run failed before it had any output.
    Unknown,
    /// The content of the request.
    Invalid,
}

/// Edits the responses to input requests, and their delivery.
pub struct InputEditor<'a> {
    requests: &'a mut Vec<Shared<InputRequest>>,
}

impl<'a> InputEditor<'a> {
    pub(super) fn new(requests: &'a mut Vec<Shared<InputRequest>>) -> Self {
        Self { requests }
    }

    pub fn respond(&mut self, id: &str, response: InputResponse) {
        if let Some(request) = self.requests.iter_mut().find(|request| request.id == id) {
            request.make_mut().response = Some(response);
        }
    }

    /// Called when a request leaves with every response. Returns them as they were before.
    pub fn mark_sent(&mut self) -> Vec<Shared<InputRequest>> {
        let mut sent = Vec::new();
        for request in self.requests.iter_mut().filter(|request| request.response.is_some()) {
            sent.push(request.clone());
            if request.delivery != Delivery::Omitted {
                request.make_mut().delivery = Delivery::Uncertain;
            }
        }
        sent
    }

    /// Removes those of `sent` that the server has not requested again.
    pub fn acknowledge(&mut self, sent: &[Shared<InputRequest>]) {
        let was_sent = |request: &InputRequest| request.response.is_some() && sent.iter().any(|it| it.id == request.id);
        self.requests.retain(|request| !was_sent(request));
    }

    /// The server has not used the request that carried `sent`.
    ///
    /// The server may or may not still wait for a response, and a stateful one rejects every request that assumes the
    /// wrong case. Where that can be the `cause`, this switches to the other case.
    pub fn reject(&mut self, sent: &[Shared<InputRequest>], cause: RejectionCause) {
        for request in self.requests.iter_mut().filter(|request| request.response.is_some()) {
            let Some(before) = sent.iter().find(|sent| sent.id == request.id) else { continue };
            let is_cancelled = request.response == Some(InputResponse::Cancel);
            request.make_mut().delivery = match (before.delivery, cause) {
                (Delivery::Unsent, RejectionCause::Invalid) if is_cancelled => Delivery::Omitted,
                (Delivery::Rejected, RejectionCause::Invalid) => Delivery::Omitted,
                (Delivery::Unsent | Delivery::Rejected, _) => Delivery::Rejected,
                (delivery, RejectionCause::Unrelated) => delivery,
                (Delivery::Uncertain, _) => Delivery::Omitted,
                (Delivery::Omitted, _) => Delivery::Uncertain,
            };
        }
    }

    /// The server may have discarded the requests whose cancellation it has not acknowledged.
    pub(super) fn mark_cancelled_uncertain(&mut self) {
        for request in self.requests.iter_mut() {
            if request.response == Some(InputResponse::Cancel) && request.delivery != Delivery::Omitted {
                request.make_mut().delivery = Delivery::Uncertain;
            }
        }
    }

    /// Removes the form that stands for `call`, a call of a question tool.
    pub fn remove_question_form(&mut self, call: &ToolCall) {
        self.requests.retain(|it| !it.is_question_tool || it.call_id.as_ref() != Some(&call.id));
    }

    pub fn clear(&mut self) {
        self.requests.clear();
    }

    /// Called when the reply ends with `status`. Cancels every request whose response was never sent, or would run a
    /// tool whose call is aborted now. After Stop, also one whose response was rejected.
    pub(super) fn cancel_unsent(&mut self, status: MessageStatus) {
        let requests = &mut *self.requests;
        requests.retain(|request| !request.is_question_tool);
        for request in requests {
            if request.delivery == Delivery::Unsent
                || request.runs_tool()
                || request.delivery == Delivery::Rejected && status == MessageStatus::Stopped
            {
                request.make_mut().response = Some(InputResponse::Cancel);
            }
        }
    }
}

/// The changes that also concern the reply.
impl Transcript {
    /// Handles `Event::InputRequest`.
    pub(super) fn receive_input_request(&mut self, request: InputRequest) {
        let call_id = request.call_id.as_ref().and_then(|id| Some(self.view().call(id)?.id.clone()));
        self.add_input_request(InputRequest { call_id, response: None, is_question_tool: false, ..request });
    }

    /// Adds `request` to the reply. Its `call_id` is a call's own id.
    pub fn add_input_request(&mut self, request: InputRequest) {
        let Some(reply_id) = self.edit_reply().message_mut().map(|reply| reply.id.clone()) else { return };
        let requests = &mut self.conversation.input_requests;
        requests.retain(|other| other.id != request.id);
        requests.push(InputRequest { reply_id, delivery: Delivery::Unsent, ..request }.into());
    }

    /// Adds the responses that are about to be sent for the first time to the reply, where the user sees them.
    pub fn show_input_responses(&mut self) {
        let is_new = |request: &&Shared<InputRequest>| {
            request.delivery == Delivery::Unsent
                && request.response.as_ref().is_some_and(|it| *it != InputResponse::Cancel)
        };
        for request in self.conversation.input_requests.iter().filter(is_new).cloned().collect::<Vec<_>>() {
            self.edit_reply().push_segment(Segment::Input(request));
        }
    }

    /// Makes the user respond again to the requests of the reply whose responses the server has rejected: to all if they
    /// `may_be_invalid`, and otherwise if one runs a tool, which a retry would report as stopped.
    pub fn reopen_rejected_inputs(&mut self, may_be_invalid: bool) {
        let Some(reply) = self.reply().cloned() else { return };
        let is_rejected =
            |request: &InputRequest| request.delivery == Delivery::Rejected && request.reply_id == reply.id;
        if !may_be_invalid && !self.conversation.input_requests.iter().any(|it| is_rejected(it) && it.runs_tool()) {
            return;
        }
        let mut segment_count = reply.segments.len();
        for request in self.conversation.input_requests.iter_mut().filter(|request| is_rejected(request)) {
            let request = request.make_mut();
            (request.response, request.delivery) = (None, Delivery::Unsent);
            let last = segment_count.checked_sub(1).and_then(|index| reply.segments.get(index));
            segment_count -= usize::from(matches!(last, Some(Segment::Input(_))));
        }
        if segment_count < reply.segments.len() {
            self.edit_reply().truncate(segment_count);
        }
    }

    /// Handles `Event::RequestWithdrawn`.
    pub(super) fn withdraw_request(&mut self, ticket: &IString) {
        self.conversation.input_requests.retain(|request| request.id != *ticket);
        let has_ticket = |call: &ToolCall| call.deferred.as_ref().is_some_and(|it| it.ticket.as_ref() == Some(ticket));
        self.edit_reply().transition_open_calls(&has_ticket, &Transition::Start);
    }
}
