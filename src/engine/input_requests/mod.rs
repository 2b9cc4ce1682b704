//! Presents approval requests and forms to the user, one at a time.
//!
//! The requests are in the transcript, so they survive a reload. This machine works the same between two responses and
//! inside an open turn.

mod approval;
pub mod question_tool;
mod typed_answer;

pub use approval::{ApprovalResponse, Approver, has_awaiting_approval, repeat_unacknowledged_approvals};
pub use typed_answer::{accepts_text, parse_typed_answer};

use super::{
    ChatEvent, Question, Time,
    endpoint::Endpoint,
    tools::{ToolCatalog, has_ticket},
};
use crate::{
    model::{IString, InputRequest, InputResponse, Shared, Timestamp, ToolCall, ToolCallStatus},
    transcript::{CallKey, Transcript},
};

#[derive(Default)]
pub struct InputRequests {
    /// Increases with every approval request that is presented.
    question_id: u64,
    /// How many approval requests of the current batch have a decision.
    decided_count: usize,
    presented: Option<Subject>,
    /// When the first request of the batch expires, on the system clock.
    expires_at: Option<Timestamp>,
}

#[derive(PartialEq)]
enum Subject {
    Approval(CallKey),
    Input(Shared<InputRequest>),
}

/// The request that the user is shown.
pub enum OpenRequest {
    Approval(Question),
    Input(Shared<InputRequest>),
}

/// A response that waits until a resync has shown that the server still requests approval for the call.
pub struct PendingDecision {
    pub call: CallKey,
    pub response: ApprovalResponse,
}

impl InputRequests {
    /// Starts the batch of a new pause.
    pub fn begin_batch(&mut self, expires_at: Option<Timestamp>) {
        *self = Self { question_id: self.question_id, expires_at, ..Self::default() };
    }

    /// Approval requests precede forms.
    pub fn find_open(&self, transcript: &Transcript, tools: &ToolCatalog) -> Option<OpenRequest> {
        let mut calls = list_awaiting_calls(transcript);
        let Some(call) = calls.next().cloned() else {
            return transcript.conversation().unanswered_inputs().next().cloned().map(OpenRequest::Input);
        };
        let position = self.decided_count + 1;
        Some(OpenRequest::Approval(Question {
            id: self.question_id,
            position,
            count: position + calls.count(),
            can_edit: tools.can_edit(&call),
            input_schema: tools.input_schema(&call),
            call,
        }))
    }

    /// Presents the first open request. Returns the event for the host, unless that request is presented already.
    pub fn present_next(&mut self, transcript: &Transcript) -> Option<ChatEvent> {
        let next = match (list_awaiting_calls(transcript).next(), transcript.conversation().unanswered_inputs().next())
        {
            (Some(call), _) => (Subject::Approval(CallKey::of(call)), ChatEvent::ApprovalRequested(call.clone())),
            (None, Some(request)) => (Subject::Input(request.clone()), ChatEvent::InputRequested(request.clone())),
            (None, None) => {
                (self.presented, self.decided_count) = (None, 0);
                return None;
            }
        };
        let (subject, event) = Some(next).filter(|(subject, _)| self.presented.as_ref() != Some(subject))?;
        self.presented = Some(subject);
        self.question_id += 1;
        Some(event)
    }

    /// Records the user's `response` about `call`, and returns the event for the host.
    pub fn decide(
        &mut self,
        call: &Shared<ToolCall>,
        response: ApprovalResponse,
        mut approver: Approver<'_>,
    ) -> Option<ChatEvent> {
        let awaiting_count = list_awaiting_calls(approver.transcript).count();
        approver.record_response(call, response);
        self.decided_count += awaiting_count.saturating_sub(list_awaiting_calls(approver.transcript).count());
        self.presented = None;
        approver.transcript.view().call_by_key(&CallKey::of(call)).cloned().map(ChatEvent::ApprovalDecided)
    }

    /// Records the user's `response` to `request`, which is valid.
    pub fn respond(&mut self, request: &InputRequest, response: InputResponse, mut approver: Approver<'_>) {
        self.presented = None;
        let is_requester = |call: &&Shared<ToolCall>| request.call_id.as_ref() == Some(&call.id);
        let call = approver.transcript.view().open_calls().find(is_requester).cloned();
        match call.filter(|_| request.is_question_tool) {
            Some(call) => question_tool::answer_call(&call, &response, &mut approver),
            None => approver.transcript.edit_inputs().respond(&request.id, response),
        }
    }

    /// When the batch expires, on the monotonic clock.
    pub fn deadline(&self, now: Time) -> Option<Timestamp> {
        self.expires_at.map(|expiry| now.monotonic_ms.saturating_add(expiry.saturating_sub(now.unix_ms)))
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= now.unix_ms)
    }
}

/// When the first of the server's open requests expires, on the system clock.
pub fn find_first_expiry(transcript: &Transcript, endpoint: &Endpoint) -> Option<Timestamp> {
    let approvals = transcript.view().open_calls().filter(|call| has_ticket(call));
    let inputs = transcript.conversation().unanswered_inputs().filter_map(|request| request.expires_at);
    approvals.filter_map(|call| endpoint.protocol().expiry(call)).chain(inputs).min()
}

/// The calls that await approval, without those that a form stands for.
fn list_awaiting_calls(transcript: &Transcript) -> impl Iterator<Item = &Shared<ToolCall>> {
    let has_form = |id: &IString| {
        transcript
            .conversation()
            .unanswered_inputs()
            .any(|request| request.is_question_tool && request.call_id.as_ref() == Some(id))
    };
    transcript
        .view()
        .held_calls()
        .filter(move |call| call.status == ToolCallStatus::AwaitingApproval && !has_form(&call.id))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        engine::{Choice, Host},
        model::{Conversation, Event},
        protocol::Capabilities,
    };

    #[test]
    fn requests_are_presented_once_each_with_approvals_first() {
        let tools = ToolCatalog::new(Capabilities::STATELESS, &Host::default());
        let mut transcript = Transcript::new(Conversation::default(), "id".into());
        transcript.apply(Event::InputRequest(InputRequest::new("form", json!({})).into()));
        for id in ["a", "b"] {
            transcript.apply(Event::call(id, "pay", json!({})));
            transcript.apply(Event::ApprovalRequest { id: id.into(), ticket: id.into(), reason: None });
            let key = CallKey::of(transcript.view().call(id).unwrap());
            Approver { transcript: &mut transcript, tools: &tools, now: 0 }.apply_approval_policy(&key);
        }
        let (mut requests, mut presented) = (InputRequests::default(), Vec::new());
        while requests.present_next(&transcript).is_some() {
            assert!(requests.present_next(&transcript).is_none());
            let open = requests.find_open(&transcript, &tools).unwrap();
            let approver = Approver { transcript: &mut transcript, tools: &tools, now: 0 };
            match open {
                OpenRequest::Approval(Question { id, call, position, count, .. }) => {
                    presented.push(format!("#{id} {} {position}/{count}", call.id));
                    requests.decide(&call, ApprovalResponse::Choice(Choice::Approve), approver);
                }
                OpenRequest::Input(request) => {
                    presented.push(request.id.to_string());
                    requests.respond(&request, InputResponse::Decline, approver);
                }
            }
        }
        assert_eq!(presented, ["#1 a 1/2", "#2 b 2/2", "form"]);
    }

    #[test]
    fn expiry_is_converted_to_the_monotonic_clock() {
        let mut requests = InputRequests::default();
        requests.begin_batch(Some(5_000));
        let now = Time { monotonic_ms: 10, unix_ms: 4_000 };
        assert_eq!((requests.deadline(now), requests.has_expired(now)), (Some(1_010), false));
    }
}
