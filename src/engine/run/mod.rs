//! One response, from its request to its end, over as many connections as that takes.

mod events;
mod recovery;
mod size_limit;
mod stall;
mod stop;
mod unprompted;

use std::ops::ControlFlow;

pub use events::is_conversation_event;
use size_limit::SizeLimit;
use stall::StallDetector;
use stop::Stopping;
use unprompted::Unprompted;

use super::{
    Activity, JobId,
    agent_state::AgentState,
    completion::{Ending, RunSummary},
    connection::{Connection, Exchange, Failure, Link},
    effects::Effects,
    endpoint::Endpoint,
    input_requests::{PendingDecision, repeat_unacknowledged_approvals},
    outbox::Outbox,
    reporter::Reporter,
    server_sync::{PendingSend, ServerSync},
};
use crate::{
    model::{ChatError, Conversation, DeferredReason, InputRequest, Shared, ToolCall},
    protocol::{ApprovalBlocks, Decoder, Intent},
    transcript::{RejectionCause, Transcript, Transition},
};

pub struct Run {
    kind: RunKind,
    connection: Connection,
    /// `None` on a socket, whose session decodes.
    decoder: Option<Box<dyn Decoder>>,
    request: SentRequest,
    /// The server has begun to respond.
    is_accepted: bool,
    history: HistoryReplay,
    /// The reply was empty when this connection opened, and no replay has reached its user message since.
    may_receive_stale_events: bool,
    probe: Probe,
    size_limit: SizeLimit,
    stall: StallDetector,
    stopping: Option<Stopping>,
    /// Set if the agent has started the run, between two turns.
    unprompted: Option<Unprompted>,
    /// Waits until this run has shown that the server still requests the approval.
    pending_decision: Option<PendingDecision>,
}

/// The machines that a run reads and updates.
pub struct RunContext<'a> {
    pub endpoint: &'a mut Endpoint,
    pub transcript: &'a mut Transcript,
    pub outbox: &'a mut Outbox,
    pub sync: &'a mut ServerSync,
    pub agent: &'a mut AgentState,
    pub reporter: &'a mut Reporter,
    pub effects: &'a mut Effects,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum RunKind {
    Greet,
    #[default]
    Send,
    Continue,
    /// Sends the withdrawal of approval requests.
    Withdraw,
    /// Reads what the server has. `has_failed` says that a probe has reported the last run as failed.
    Rejoin {
        has_failed: bool,
    },
    /// Looks for the effect of a request that got no response, before that is reported with this error.
    Check(ChatError),
}

impl RunKind {
    /// Whether its request starts nothing on the server.
    pub fn is_read_only(&self) -> bool {
        matches!(self, Self::Rejoin { .. } | Self::Check(_))
    }
}

/// What to remove from the last reply once the server accepts the request, so that a rejected one loses nothing.
#[derive(Clone, Copy)]
pub enum Rewind {
    /// Everything after this many segments.
    Truncate(usize),
    /// All of it, into a branch.
    Fork,
}

/// Which replayed events are history, and so are not reported to the host. The first live event ends it.
#[derive(Clone, Copy, PartialEq)]
pub enum HistoryReplay {
    None,
    /// Those before the events of a run that is in progress.
    Prefix,
    Whole,
}

/// A replay need not contain the error of a failed run, so only a probe can tell it from one that finished.
#[derive(Clone, Copy, PartialEq)]
enum Probe {
    NotNeeded,
    /// No probe preceded the current connection, which is a replay.
    Needed,
    /// The stream has ended, and only the probe is left.
    Final,
}

struct SentRequest {
    /// The calls whose decisions it carried.
    decisions: Vec<Shared<ToolCall>>,
    /// The input responses that it carried, until they are acknowledged.
    inputs: Vec<Shared<InputRequest>>,
    rewind: Option<Rewind>,
    was_offline: bool,
    /// Set if the run reads the response to a request that may never have arrived: the number of open calls before.
    unconfirmed_open_call_count: Option<usize>,
}

/// Why a run is over.
pub enum RunOutcome {
    /// The response has said how it ends.
    Ended(Ending),
    /// Reconnecting is impossible, or has failed too often.
    Failed(Failure),
    /// A frame exceeds the size limit.
    Oversized(ChatError),
    /// The reply exceeds a size limit, and the server has been asked to stop.
    ReplyTooLarge,
    /// A probe has reported whether the run `has_failed` on the server.
    Probed { has_failed: bool },
}

pub type RunStep = ControlFlow<RunOutcome>;

impl Run {
    /// Sends the request for `intent`, built from `conversation`. Returns `None` if the protocol has no such request.
    pub fn open(
        kind: RunKind,
        intent: Intent<'_>,
        conversation: Conversation,
        context: &mut RunContext<'_>,
    ) -> Option<Self> {
        let RunContext { endpoint, transcript, effects, .. } = context;
        if !kind.is_read_only() {
            transcript.assign_request_id();
        }
        let decisions = conversation.list_unacknowledged_calls();
        let (link, decoder) = endpoint.open_link(intent, conversation, transcript, effects)?;
        Some(Self::new(kind, link, decoder, decisions, context))
    }

    fn new(
        kind: RunKind,
        link: Link,
        decoder: Option<Box<dyn Decoder>>,
        decisions: Vec<Shared<ToolCall>>,
        context: &mut RunContext<'_>,
    ) -> Self {
        let RunContext { endpoint, transcript, effects, .. } = context;
        let is_unconfirmed =
            kind.is_read_only() && transcript.conversation().is_request_unanswered && !endpoint.has_server_history();
        Self {
            connection: Connection::new(link, effects.now()),
            decoder,
            request: SentRequest {
                decisions,
                inputs: transcript.edit_inputs().mark_sent(),
                rewind: None,
                was_offline: !endpoint.is_online(),
                unconfirmed_open_call_count: is_unconfirmed.then(|| transcript.view().open_calls().count()),
            },
            is_accepted: false,
            history: HistoryReplay::None,
            may_receive_stale_events: transcript.view().is_blank(),
            probe: if kind.is_read_only() { Probe::Needed } else { Probe::NotNeeded },
            size_limit: SizeLimit::default(),
            stall: StallDetector::new(effects.now()),
            stopping: (kind == RunKind::Withdraw).then(|| Stopping::new(effects.now())),
            pending_decision: None,
            unprompted: None,
            kind,
        }
    }

    pub fn set_rewind(&mut self, rewind: Rewind) {
        self.request.rewind = Some(rewind);
    }

    pub fn set_history(&mut self, history: HistoryReplay) {
        self.history = history;
    }

    /// A probe has just preceded this run.
    pub fn mark_probed(&mut self) {
        self.probe = Probe::NotNeeded;
    }

    /// The run continues a response that was disconnected at the current progress of `transcript`.
    pub fn mark_resumed(&mut self, transcript: &Transcript) {
        self.connection.set_disconnected_at(transcript.conversation().is_reply_open().then(|| transcript.progress()));
    }

    pub fn set_pending_decision(&mut self, decision: PendingDecision) {
        self.pending_decision = Some(decision);
    }

    pub fn take_pending_decision(&mut self) -> Option<PendingDecision> {
        self.pending_decision.take()
    }

    pub fn kind(&self) -> &RunKind {
        &self.kind
    }

    pub fn is_history(&self) -> bool {
        self.history == HistoryReplay::Whole
    }

    pub fn has_job(&self, job: JobId) -> bool {
        self.connection.has_job(job)
    }

    pub fn is_stalled(&self) -> bool {
        self.stall.is_stalled() && self.activity() == Activity::Running
    }

    pub fn activity(&self) -> Activity {
        match &self.stopping {
            Some(stopping) => stopping.activity(),
            None if self.is_history() => Activity::Loading,
            None if self.connection.is_reconnecting() => Activity::Reconnecting,
            None => Activity::Running,
        }
    }

    /// Whether the user can respond to an approval or input request now, inside the open turn.
    pub fn accepts_responses(&self, endpoint: &Endpoint) -> bool {
        endpoint.capabilities().unanswered_approval == ApprovalBlocks::OpenTurn
            && self.connection.is_socket_accepted()
            && self.activity() == Activity::Running
    }

    /// Sends the unacknowledged decisions and input responses inside the open turn, if there are any.
    pub fn send_responses(&mut self, context: &mut RunContext<'_>) {
        let RunContext { endpoint, transcript, effects, .. } = context;
        transcript.show_input_responses();
        let inputs = transcript.edit_inputs().mark_sent();
        if inputs.is_empty() && transcript.conversation().list_unacknowledged_calls().is_empty() {
            return;
        }
        transcript.edit_reply().transition_open_calls(&ToolCall::is_owed, &Transition::Start);
        endpoint.send_on_socket(Intent::Continue, transcript, effects);
        transcript.edit_decisions().acknowledge_all();
        transcript.edit_inputs().acknowledge(&inputs);
        self.stall = StallDetector::new(effects.now());
        self.restart_silence_timer(effects.now());
    }

    /// Describes the run, which is over, for the pure functions that classify its end.
    pub fn summarize(&self, context: &RunContext<'_>) -> RunSummary {
        let RunContext { endpoint, transcript, sync, .. } = context;
        RunSummary {
            kind: self.kind.clone(),
            is_accepted: self.is_accepted,
            is_history: self.is_history(),
            is_stopping: self.stopping.is_some(),
            has_pending_decision: self.pending_decision.is_some(),
            was_opened_offline: self.request.was_offline,
            timeout: self.connection.has_timed_out().then(|| endpoint.timeout_error()),
            needs_probe: self.probe == Probe::Needed,
            is_stale_replay: self.is_stale_replay(transcript),
            is_still_truncated: self.connection.was_disconnected_at(transcript.progress())
                && transcript.view().ends_mid_segment(),
            has_server_history: endpoint.has_server_history(),
            is_duplex: endpoint.is_duplex(),
            needs_resync: sync.needs_resync(),
            is_retrying_message: matches!(sync.pending_send(), Some(PendingSend::Retry(_))),
            is_sending: transcript.conversation().is_sending(),
            is_reply_open: transcript.conversation().is_reply_open(),
            has_open_response: transcript.conversation().has_open_response(),
            has_deferred: transcript.view().has_deferred(),
            has_output: !transcript.view().is_response_empty()
                || transcript.view().open_calls().any(|call| call.result.is_some()),
        }
    }

    /// Marks the latest request as answered if this run has read its response from the stream route.
    pub fn confirm_request(&self, summary: &RunSummary, transcript: &mut Transcript) {
        if self.is_accepted && self.is_request_unconfirmed() && !summary.is_stale_replay {
            transcript.mark_request_answered(true);
        }
    }

    /// The server has not used the decisions and input responses that the request carried.
    pub fn reject_responses(&self, cause: RejectionCause, transcript: &mut Transcript) {
        transcript.edit_inputs().reject(&self.request.inputs, cause);
        transcript.edit_decisions().reject(cause);
    }

    /// The response has finished, which acknowledges the responses that its request carried.
    pub fn acknowledge_responses(&self, endpoint: &Endpoint, transcript: &mut Transcript) {
        transcript.edit_inputs().acknowledge(&self.request.inputs);
        let is_requested_again = |call: &ToolCall| call.is_owed() && call.waits_for() == Some(DeferredReason::Approval);
        if self.is_request_unconfirmed() && transcript.view().held_calls().any(|call| is_requested_again(call)) {
            // The response may be an earlier one, with the decisions still in flight.
            repeat_unacknowledged_approvals(transcript, true, false);
        } else if !endpoint.has_server_history() {
            transcript.edit_decisions().acknowledge(&self.request.decisions);
        } else if self.kind.is_read_only() && self.is_accepted {
            // The replay has shown that the open calls have not run.
            transcript.edit_reply().transition_open_calls(&|call| call.may_have_run, &Transition::SetMayHaveRun(false));
        }
    }

    /// The job of the response's stream, on HTTP.
    pub fn stream_job(&self) -> Option<JobId> {
        self.connection.exchange().map(Exchange::job)
    }

    /// Whether any further request of this run starts nothing on the server.
    fn is_reading(&self) -> bool {
        self.is_accepted || self.kind.is_read_only()
    }

    /// Whether the run reads the stream route for the response to a request that may never have arrived.
    fn is_request_unconfirmed(&self) -> bool {
        self.request.unconfirmed_open_call_count.is_some()
    }

    /// A stream route that keeps finished runs replays the previous response if the latest request never arrived.
    fn is_stale_replay(&self, transcript: &Transcript) -> bool {
        let is_first_response = transcript.conversation().response_start == Some(0);
        self.request.unconfirmed_open_call_count.is_some_and(|open_call_count| {
            (is_first_response || open_call_count == transcript.view().open_calls().count())
                && transcript.view().is_response_duplicate()
        })
    }
}
