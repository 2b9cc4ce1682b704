//! The host's tools and approval policy, as far as the protocol can use them.

use std::rc::Rc;

use crate::{
    engine::{Host, Ruling, host::Policy, input_requests::question_tool},
    model::{DeferredReason, Json, Shared, ToolCall, ToolDefinition},
    protocol::{Capabilities, EditableArguments, ToolExecutor},
    transcript::{CallKey, Transcript, Transition},
};

pub struct ToolCatalog {
    capabilities: Capabilities,
    /// The built-in `ask_user` comes first, if it is registered.
    definitions: Vec<ToolDefinition>,
    has_ask_user: bool,
    policy: Option<Rc<Policy>>,
}

impl ToolCatalog {
    pub fn new(capabilities: Capabilities, host: &Host) -> Self {
        let has_ask_user = host.ask_user && host.tools.iter().all(|tool| tool.name != question_tool::ASK_USER);
        let definitions = has_ask_user.then(question_tool::define_ask_user).into_iter().chain(host.tools.clone());
        Self { capabilities, definitions: definitions.collect(), has_ask_user, policy: host.policy.clone() }
    }

    /// The tools to offer the model.
    pub fn definitions(&self) -> &[ToolDefinition] {
        if self.capabilities.has_client_tools() { &self.definitions } else { &[] }
    }

    pub fn has_unsupported_tools(&self) -> bool {
        self.definitions.len() > self.definitions().len()
    }

    pub fn find(&self, call: &ToolCall) -> Option<&ToolDefinition> {
        self.definitions.iter().rfind(|tool| tool.name == call.name)
    }

    pub fn apply_policy(&self, call: &Shared<ToolCall>) -> Option<Ruling> {
        self.policy.as_ref().and_then(|policy| policy(call))
    }

    /// Whether the user answers `call` in a form, because it is a question tool that the host has no handler for.
    pub fn is_question(&self, call: &ToolCall) -> bool {
        match self.find(call) {
            Some(tool) => self.has_ask_user && tool.name == question_tool::ASK_USER,
            None => question_tool::is_server_question(call),
        }
    }

    /// Whether only the client could settle this open call.
    pub fn is_client_call(&self, call: &ToolCall) -> bool {
        self.capabilities.has_client_tools() && !call.runs_on_server && !has_ticket(call) && call.subagent.is_none()
    }

    /// Whether `call` could be for a server tool that waits behind an approval request.
    pub fn may_be_server_call(&self, call: &ToolCall) -> bool {
        self.capabilities.tools != ToolExecutor::Client && self.find(call).is_none() && !self.is_question(call)
    }

    /// Whether the user may edit the arguments of `call`, which awaits approval.
    pub fn can_edit(&self, call: &ToolCall) -> bool {
        if has_ticket(call) {
            call.approval_options.as_ref().is_some_and(|options| options.can_edit)
        } else {
            self.capabilities.editable_arguments != EditableArguments::None && self.find(call).is_some()
        }
    }

    pub fn input_schema(&self, call: &ToolCall) -> Option<Json> {
        let from_server = call.approval_options.as_ref().and_then(|options| options.input_schema.clone());
        from_server.or_else(|| self.find(call).filter(|_| !call.runs_on_server).map(|tool| tool.input_schema.clone()))
    }

    /// Marks the open calls that may have run, when their reply ends. The user, the host and the model are then told
    /// that the outcome is unknown, because "stopped" would invite a second run.
    ///
    /// Must be called while `Conversation::response_start` still says whether a response was in progress.
    pub fn mark_unknown_outcomes(&self, transcript: &mut Transcript) {
        transcript.abort_replay();
        for call in transcript.view().list_open_calls(&|call| self.may_have_started(call, transcript)) {
            transcript.edit_reply().transition(&CallKey::of(&call), Transition::SetMayHaveRun(true));
        }
    }

    fn may_have_started(&self, call: &ToolCall, transcript: &Transcript) -> bool {
        let response_start = transcript.conversation().response_start;
        match call.waits_for() {
            // A replay has repeated the request while its approval may be in flight.
            Some(DeferredReason::Approval) => call.has_unacknowledged_approval(),
            Some(DeferredReason::External) => false,
            // The server runs it on receiving the approval responses that it waited behind.
            Some(DeferredReason::Queued) => transcript.view().segment_index(call) < response_start,
            // A client tool starts only between two responses.
            None if self.is_client_call(call) && !self.may_be_server_call(call) => response_start.is_none(),
            // A server that outlives the connection completes the arguments and runs the tool.
            None => call.malformed_input.is_none() || call.subagent.is_some(),
        }
    }
}

/// Whether the server has requested approval for `call`, and has not acknowledged a decision.
pub fn has_ticket(call: &ToolCall) -> bool {
    call.is_owed() || call.deferred.as_ref().is_some_and(|deferred| deferred.ticket.is_some())
}
