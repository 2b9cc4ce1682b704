//! The chat as a state machine: commands, bytes and the time go in, effects come out.
//!
//! A driver calls [`Engine::handle`], performs the effects in order, and sends [`Input::Timer`] once
//! [`Engine::deadline`] has passed. Input for a job that the engine has cancelled is ignored, so the driver never has to
//! win a race.
//!
//! [`Engine`] only composes the machines in these modules. `docs/architecture.md` describes them.

mod agent_state;
mod attachments;
mod completion;
mod connection;
mod effects;
mod endpoint;
#[cfg(test)]
pub mod harness;
mod host;
mod input_requests;
mod io;
mod outbox;
mod reporter;
mod routing;
mod run;
mod server_sync;
#[cfg(all(test, feature = "asgard", feature = "ai-sdk", feature = "ag-ui", feature = "openai", feature = "responses"))]
mod simulation;
mod state;
#[cfg(test)]
mod tests;
mod tools;

use agent_state::AgentState;
use completion::Finalizer;
use connection::Exchange;
pub use connection::{BODY_LIMIT, create_http_error};
use effects::Effects;
use endpoint::Endpoint;
pub use host::{ChatEvent, History, Host, Ruling};
use input_requests::{ApprovalResponse, InputRequests};
pub use io::{Choice, Command, Effect, Head, Incoming, Input, JobId, Outgoing, SocketEvent, Time};
use outbox::Outbox;
use reporter::Reporter;
use run::{Run, RunContext, RunKind};
use server_sync::ServerSync;
pub use state::{Activity, ChatState, Question};
use tools::ToolRunner;

use crate::{
    model::{ChatError, Conversation, IString, InputResponse, LatestMessages, Timestamp},
    protocol::{Config, Intent, Outbound},
    transcript::Transcript,
};

/// One conversation with one backend.
pub struct Engine {
    phase: Phase,
    transcript: Transcript,
    endpoint: Endpoint,
    outbox: Outbox,
    sync: ServerSync,
    requests: InputRequests,
    agent: AgentState,
    reporter: Reporter,
    effects: Effects,
    history: Option<History>,
    /// How many requests the reply has made since the user last acted.
    turn_count: u32,
    /// How often the conversation has been emptied.
    epoch: u64,
    /// The conversation of the last `Effect::Save`.
    saved: Conversation,
}

enum Phase {
    /// Waiting for [`Input::Restored`].
    Restoring {
        latest: LatestMessages,
        is_reset_requested: bool,
    },
    /// Another tab has the conversation.
    ReadOnly,
    /// Requesting whether the channel exists.
    Probing(Exchange),
    Idle,
    Running(Box<Run>),
    /// Between two responses of one reply, while the user responds or the client runs tools.
    Paused(ToolRunner),
    Resetting(Exchange),
}

impl Phase {
    /// Whether the conversation belongs to this tab.
    fn may_write(&self) -> bool {
        !matches!(self, Self::Restoring { .. } | Self::ReadOnly)
    }

    fn is_idle(&self) -> bool {
        matches!(self, Self::Idle)
    }

    fn has_job(&self, job: JobId) -> bool {
        match self {
            Self::Probing(exchange) | Self::Resetting(exchange) => exchange.job() == job,
            Self::Running(run) => run.has_job(job),
            Self::Paused(runner) => runner.has_job(job),
            Self::Restoring { .. } | Self::ReadOnly | Self::Idle => false,
        }
    }
}

impl Engine {
    /// `id_stem` must be random: it starts every id that the engine generates.
    pub fn new(config: Config, channel: IString, host: Host, id_stem: IString) -> Self {
        let endpoint = Endpoint::new(config, channel, &host);
        Self {
            phase: Phase::Restoring { latest: LatestMessages::default(), is_reset_requested: false },
            transcript: Transcript::new(Conversation::default(), id_stem),
            sync: ServerSync::new(endpoint.has_server_history(), false),
            endpoint,
            outbox: Outbox::default(),
            requests: InputRequests::default(),
            agent: AgentState::default(),
            reporter: Reporter::default(),
            effects: Effects::default(),
            history: host.history,
            turn_count: 0,
            epoch: 0,
            saved: Conversation::default(),
        }
    }

    /// Handles one input, and returns the effects to perform.
    pub fn handle(&mut self, input: Input, now: impl Into<Time>) -> Vec<Effect> {
        self.effects.set_time(now.into());
        self.transcript.set_time(Some(self.effects.time().unix_ms));
        self.route_input(input);
        // Sending on the socket can produce output at once, which can end the run that it opened.
        self.poll_socket();
        loop {
            self.advance_open_turn();
            if !matches!(self.phase, Phase::Restoring { .. }) {
                let id = self.endpoint.conversation_id(self.transcript.conversation()).clone();
                self.reporter.report_conversation_id(&mut self.transcript, id);
            }
            self.send_next();
            if !self.poll_socket() {
                return self.take_effects();
            }
        }
    }

    /// When [`Input::Timer`] is next due, on the monotonic clock.
    pub fn deadline(&self) -> Option<Timestamp> {
        match &self.phase {
            Phase::Probing(exchange) => Some(exchange.deadline()),
            Phase::Resetting(exchange) => Some(exchange.opened_at() + routing::RESET_TIMEOUT_MS),
            Phase::Running(run) => run.deadline(),
            Phase::Paused(runner) => {
                runner.deadline().into_iter().chain(self.requests.deadline(self.effects.time())).min()
            }
            Phase::Idle => self.endpoint.unscoped_stop_deadline(),
            Phase::Restoring { .. } | Phase::ReadOnly => None,
        }
    }

    /// The request for `intent`. The driver uses it for what it does on its own, such as an upload.
    pub fn request(&mut self, intent: Intent<'_>) -> Option<Outbound> {
        self.endpoint.build_request(intent, &mut self.transcript)
    }

    /// The error for a request that got no response.
    pub fn network_error(&self) -> ChatError {
        self.endpoint.network_error()
    }

    fn route_input(&mut self, input: Input) {
        match input {
            Input::Command(command) => self.handle_command(command),
            Input::Host(host) => {
                self.endpoint.set_host(&host);
                self.reporter.report_tool_support(&mut self.transcript, self.endpoint.tools().has_unsupported_tools());
                // A host often fetches the history after it has mounted the chat.
                if std::mem::replace(&mut self.history, host.history) != self.history && self.phase.is_idle() {
                    self.seed_history();
                }
            }
            Input::Config(config) if config.is_same_backend(self.endpoint.config()) => {
                let reported = self.endpoint.config().list_unsupported_options();
                self.reporter.report_unsupported_options(&config.list_unsupported_options(), &reported);
                self.endpoint.set_config(*config);
            }
            Input::Config(_) => {}
            Input::PartialRestore(messages) => {
                if let Phase::Restoring { latest, .. } = &mut self.phase {
                    *latest = messages;
                }
            }
            Input::Restored { conversation, is_read_only } => self.restore(conversation, is_read_only),
            Input::Storage(outcome) => self.reporter.report_storage(&mut self.transcript, outcome),
            Input::Incoming(job, incoming) => self.receive(job, incoming),
            Input::Socket(job, event) => self.endpoint.receive_socket_event(job, event),
            Input::ToolEnded(job, output) => {
                self.advance_pause(|runner, transcript| runner.finish_tool(job, output, transcript));
            }
            Input::Online(is_online) => {
                if self.endpoint.set_online(is_online) {
                    self.step_run(Run::handle_online);
                }
            }
            Input::Timer => self.handle_timeout(),
        }
    }

    fn handle_command(&mut self, command: Command) {
        let is_question = |id: u64| move |question: &Question| question.id == id;
        match command {
            Command::Send(outgoing) => self.send(outgoing),
            Command::SetDraft { text, is_typed } => self.outbox.set_draft(text, is_typed),
            Command::SetDraftFiles(files) => self.outbox.set_draft_files(files),
            Command::Withdraw(id) => self.outbox.withdraw(&id, matches!(self.phase, Phase::ReadOnly)),
            Command::Forget => self.forget(),
            Command::Reset => self.reset(),
            _ if !self.phase.may_write() => {}
            Command::SetFormDraft(draft) => self.outbox.set_form_draft(draft),
            Command::SendQueue => {
                self.outbox.unpause();
                if self.phase.is_idle() && self.outbox.has_next() {
                    self.reporter.clear_error();
                }
            }
            Command::RemoveFile { message, file } if self.phase.is_idle() => {
                self.transcript.remove_file(&message, &file)
            }
            Command::Retry => self.retry(),
            Command::Resend(id) => self.resend(&id),
            Command::Regenerate if self.can_regenerate() => self.regenerate(),
            Command::RemoveFile { .. } | Command::Regenerate => {}
            Command::EditMessage { id, message } => self.edit_message(&id, message),
            Command::SelectBranch { message_id, index } => self.select_branch(&message_id, index),
            Command::Stop => self.stop(),
            Command::Decide { question, choice } => {
                self.decide(is_question(question), ApprovalResponse::Choice(choice))
            }
            Command::ApproveCommand { question } => {
                self.decide(is_question(question), ApprovalResponse::ApproveCommand)
            }
            Command::ApproveEdited { question, input } => {
                self.decide(is_question(question), ApprovalResponse::ApproveEdited(input));
            }
            Command::SelectPermission { question, id } => {
                self.decide(is_question(question), ApprovalResponse::Permission(id));
            }
            Command::Respond { id, response } => {
                self.respond(|request| {
                    let is_invalid =
                        matches!(&response, InputResponse::Accept(value) if request.validate(value).is_err());
                    (request.id == id && !is_invalid).then_some(response)
                });
            }
            Command::SetConfigOption { id, value } => {
                if self.endpoint.is_duplex() && !self.endpoint.has_socket() && self.phase.is_idle() {
                    self.mount();
                }
                self.endpoint.set_config_option(&id, &value, &mut self.effects);
            }
            Command::ResumeDeferred => self.resume_deferred(),
            Command::Rated { message, rating, comment } => {
                if let Some(message) = self.transcript.rate_message(&message, rating) {
                    self.reporter.notify(&mut self.transcript, ChatEvent::Feedback { message, rating, comment });
                }
            }
        }
    }

    fn receive(&mut self, job: JobId, incoming: Incoming) {
        match &mut self.phase {
            _ if self.endpoint.is_stop_request(job) => self.receive_stop_response(incoming),
            Phase::Probing(exchange) if exchange.job() == job => {
                if let Some(response) = exchange.collect(incoming) {
                    self.join(response);
                }
            }
            Phase::Resetting(exchange) if exchange.job() == job => {
                if let Some(response) = exchange.collect(incoming) {
                    self.finish_reset(response);
                }
            }
            _ => self.step_run(|run, context| run.receive(job, incoming, context)),
        }
    }

    fn handle_timeout(&mut self) {
        let time = self.effects.time();
        match self.phase {
            _ if self.deadline().is_none_or(|deadline| deadline > time.monotonic_ms) => {}
            Phase::Idle => self.endpoint.cancel_stop_request(),
            Phase::Probing(_) => self.join(Err(self.endpoint.timeout_error().into())),
            Phase::Resetting(_) => self.finish_reset(Err(self.endpoint.timeout_error().into())),
            Phase::Paused(_) if self.requests.has_expired(time) => self.end_turn().expire_requests(),
            Phase::Paused(_) => {
                self.advance_pause(|runner, transcript| runner.handle_timeout(time.monotonic_ms, transcript))
            }
            _ => self.step_run(Run::handle_timeout),
        }
    }

    /// A job lives as long as the phase or the endpoint refers to it.
    fn take_effects(&mut self) -> Vec<Effect> {
        let conversation = Some(self.conversation()).filter(|it| self.phase.may_write() && *it != self.saved);
        let save = conversation.inspect(|conversation| self.saved = conversation.clone()).map(Effect::Save);
        let jobs = self.effects.flush(|job| self.phase.has_job(job) || self.endpoint.has_job(job));
        let events = self.reporter.take_events(&mut self.transcript).into_iter().map(Effect::Notify);
        save.into_iter().chain(jobs).chain(events).collect()
    }

    /// Opens a run on the current conversation, if the protocol has a request for `intent`.
    fn start_run(&mut self, kind: RunKind, intent: Intent<'_>) -> Option<&mut Run> {
        let conversation = self.transcript.conversation().clone();
        self.phase = Phase::Running(Run::open(kind, intent, conversation, &mut self.split().1)?.into());
        if let Phase::Running(run) = &mut self.phase { Some(run) } else { None }
    }

    /// Borrows the phase and, separately, the machines that a run uses.
    fn split(&mut self) -> (&mut Phase, RunContext<'_>) {
        let Self { phase, endpoint, transcript, outbox, sync, agent, reporter, effects, .. } = self;
        (phase, RunContext { endpoint, transcript, outbox, sync, agent, reporter, effects })
    }

    /// Goes idle, which cancels the run or the tools, and returns what ends the turn.
    fn end_turn(&mut self) -> Finalizer<'_> {
        self.phase = Phase::Idle;
        let Self { endpoint, outbox, transcript, reporter, .. } = self;
        Finalizer { endpoint, outbox, transcript, reporter }
    }
}
