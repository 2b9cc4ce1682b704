//! The driver: performs the engine's effects, advances the clock, and saves and loads the conversation.

use std::rc::Rc;

use super::{
    agent::Agent,
    invariants::Exemption,
    log::Log,
    network::Connection,
    rng::Rng,
    script::Tool,
    server::{Server, Signal, TOOL_OUTPUT},
    view::{find_open_request, format_transcript, get_call_id},
};
use crate::{
    engine::{Activity, ChatEvent, Effect, Engine, Host, Input, JobId, Ruling, Time},
    model::{Conversation, Json, Shared, Timestamp, ToolCall, ToolDefinition},
    protocol::Outbound,
    storage::{Records, SnapshotWriter},
};

const MAX_TURN_COUNT: usize = 3;
const MAX_FAULT_COUNT: usize = 6;
/// With `MAX_TURN_COUNT`, this keeps the number of a turn at one digit.
const MAX_BRANCH_CHANGE_COUNT: usize = 5;
/// One schedule in this many has an approval policy.
const POLICY_SEED_INTERVAL: u64 = 8;
const TICK_MS: Timestamp = 50;
/// Far more ticks than any schedule needs.
const MAX_TICK_COUNT: usize = 4000;

pub type CreateServer = fn(&mut Rng) -> Box<dyn Server>;

pub struct World {
    pub engine: Engine,
    pub agent: Agent,
    pub rng: Rng,
    pub log: Log,
    /// The monotonic clock.
    pub now: Timestamp,
    /// The system clock, minus `now`.
    pub clock_offset_ms: Timestamp,
    pub last_command_at: Timestamp,
    pub accounts: [Account; 2],
    /// The account that is signed in.
    pub account_index: usize,
    pub connections: Vec<Connection>,
    pub offline_until: Option<Timestamp>,
    pub create_server: CreateServer,
    pub snapshot: SnapshotWriter,
    pub running_tools: Vec<RunningTool>,
    pub remaining_branch_change_count: usize,
    /// The user has opened another conversation, which is shown once this one needs no more simulating.
    pub is_in_background: bool,
    /// The tool that the host's approval policy allows.
    pub allowed_tool: Option<Tool>,
    remaining_fault_count: usize,
    unsaved: Option<Conversation>,
    has_unsaved_tool_output: bool,
    is_traced: bool,
}

/// The storage and channel of one conversation.
pub struct Account {
    pub server: Box<dyn Server>,
    pub records: Records,
    pub always_approved_tools: Vec<Tool>,
    /// A request has failed or a Stop was forced, so the server may have a run that the client could not know of.
    pub may_be_out_of_sync: bool,
    /// The request that was waiting for the user when the conversation was unloaded.
    pub open_request: Option<String>,
}

pub struct RunningTool {
    job: JobId,
    call_id: String,
    /// `None` if the handler hangs.
    ends_at: Option<Timestamp>,
}

impl Account {
    pub fn new(server: Box<dyn Server>) -> Self {
        Self {
            server,
            records: Records::new(),
            always_approved_tools: Vec::new(),
            may_be_out_of_sync: false,
            open_request: None,
        }
    }
}

impl World {
    pub fn new(create_server: CreateServer, seed: u64, is_traced: bool) -> Self {
        let mut rng = Rng::new(seed);
        let allowed_tool = seed.is_multiple_of(POLICY_SEED_INTERVAL).then_some(Tool::Gated);
        let accounts = [(); 2].map(|()| Account::new(create_server(&mut rng)));
        let mut agent = Agent::new(1 + rng.next_below(MAX_TURN_COUNT), accounts[0].server.tools(), &mut rng);
        Self {
            engine: create_engine(&*accounts[0].server, 0, allowed_tool, &mut agent),
            allowed_tool,
            remaining_fault_count: rng.next_below(MAX_FAULT_COUNT + 1),
            remaining_branch_change_count: if rng.one_in(2) { 1 + rng.next_below(MAX_BRANCH_CHANGE_COUNT) } else { 0 },
            is_in_background: false,
            agent,
            rng,
            log: Log::default(),
            now: 0,
            clock_offset_ms: 1_800_000_000_000,
            last_command_at: 0,
            accounts,
            account_index: 0,
            connections: Vec::new(),
            offline_until: None,
            create_server,
            running_tools: Vec::new(),
            unsaved: None,
            has_unsaved_tool_output: false,
            snapshot: SnapshotWriter::default(),
            is_traced,
        }
    }

    /// Runs the schedule and checks every invariant. Returns the exemption of each turn.
    pub fn run_schedule(mut self) -> Vec<Option<Exemption>> {
        self.handle(Input::Restored { conversation: None, is_read_only: false });
        self.run_until_idle();
        (self.remaining_fault_count, self.remaining_branch_change_count) = (0, 0);
        let mut exemptions = Vec::new();
        // Each user signs in once more, so the final checks read what storage and the server have kept.
        for _ in 0..self.accounts.len() {
            self.switch_user();
            self.run_until_idle();
            self.trace(|| format_transcript(&self.engine.state().messages));
            exemptions.extend(self.check_turns());
        }
        self.check_side_effects();
        exemptions
    }

    fn run_until_idle(&mut self) {
        for _ in 0..MAX_TICK_COUNT {
            self.now += TICK_MS;
            for id in self.agent.advance_runs(self.now) {
                self.trace(|| format!("the server executes {id}"));
            }
            self.advance_network();
            self.finish_due_tools();
            if self.engine.deadline().is_some_and(|deadline| deadline <= self.now) {
                self.trace(|| "timer".into());
                self.handle(Input::Timer);
            }
            if self.rng.one_in(8) {
                self.save();
            }
            self.check_state();
            let has_pending_action = self.act_as_user();
            if self.is_quiescent() {
                match self.engine.deadline() {
                    Some(deadline) => self.now = self.now.max(deadline.saturating_sub(2 * TICK_MS)),
                    None if !has_pending_action && self.engine.state().activity == Activity::Idle => return,
                    None => {}
                }
            }
        }
        panic!("no progress: the activity is {:?} after {MAX_TICK_COUNT} ticks", self.engine.state().activity);
    }

    /// Returns true with a probability of `1 / denominator`, until the schedule has used all of its faults.
    pub fn should_inject_fault(&mut self, denominator: usize) -> bool {
        let should_inject = self.remaining_fault_count > 0 && self.rng.one_in(denominator);
        self.remaining_fault_count -= usize::from(should_inject);
        should_inject
    }

    pub fn account_mut(&mut self) -> &mut Account {
        &mut self.accounts[self.account_index]
    }

    pub fn server(&self) -> &dyn Server {
        &*self.accounts[self.account_index].server
    }

    pub fn handle(&mut self, input: Input) {
        let time = Time { monotonic_ms: self.now, unix_ms: self.now + self.clock_offset_ms };
        for effect in self.engine.handle(input, time) {
            match effect {
                Effect::Save(conversation) => self.unsaved = Some(conversation),
                Effect::Send(job, Outbound::Http(request)) => {
                    self.trace(|| {
                        let cursor = request.header("Last-Event-ID");
                        format!("{job:?} {} {} {cursor:?} {:?}", request.method, request.url, request.body)
                    });
                    if request.method != "GET" {
                        self.save();
                    }
                    self.check_request(&request);
                    self.open_connection(job, request);
                }
                Effect::Send(_, Outbound::Custom(_)) | Effect::OpenSocket(..) | Effect::WriteSocket(..) => {
                    unreachable!("every model server uses HTTP")
                }
                Effect::RunTool(job, call) => self.start_tool(job, get_call_id(&call)),
                Effect::Cancel(job) => {
                    self.running_tools.retain(|tool| tool.job != job);
                    self.close_connections(|other| other == job);
                }
                Effect::Notify(ChatEvent::ToolCall(call)) => {
                    self.trace(|| format!("call {} is {:?}", call.id, call.status));
                    self.check_reported_status(&call);
                }
                Effect::Notify(ChatEvent::Error(error)) => {
                    self.trace(|| format!("error {error:?}"));
                    self.check_reported_error(&error);
                }
                Effect::Notify(_) => {}
            }
        }
    }

    pub fn reload(&mut self) {
        self.unload_page();
        self.load_page();
    }

    /// Like a reload, but the changes since the last save are lost.
    pub fn crash(&mut self) {
        let has_lost_changes = self.unsaved.take().is_some();
        let has_lost_output = self.has_unsaved_tool_output;
        self.log.record_crash();
        self.unload_page();
        self.account_mut().open_request.take_if(|_| has_lost_changes);
        self.load_page();
        if has_lost_output || has_lost_changes && !self.server().is_resumable() {
            self.record_unrecoverable_fault();
        } else if has_lost_changes {
            self.record_unconfirmed_request();
        }
    }

    pub fn switch_user(&mut self) {
        self.unload_page();
        self.account_index = (self.account_index + 1) % self.accounts.len();
        self.trace(|| format!("user {} signs in", self.account_index));
        self.load_page();
    }

    fn unload_page(&mut self) {
        self.save();
        self.check_records();
        self.account_mut().open_request = find_open_request(&self.engine.state());
        if !self.running_tools.is_empty() || !self.connections.is_empty() && !self.server().is_resumable() {
            self.record_unrecoverable_fault();
        }
        self.running_tools.clear();
        self.close_connections(|_| true);
    }

    /// Creates a new engine, which gets nothing from the previous one but the serialised records.
    fn load_page(&mut self) {
        let account = &self.accounts[self.account_index];
        self.snapshot = SnapshotWriter::read(account.records.clone()).expect("the saved records are readable");
        self.engine = create_engine(&*account.server, self.account_index, self.allowed_tool, &mut self.agent);
        self.log.last_progress_at = self.now;
        self.handle(Input::Online(self.offline_until.is_none()));
        self.handle(Input::Restored { conversation: Some(self.snapshot.conversation().clone()), is_read_only: false });
        self.check_restored_request();
    }

    pub fn save(&mut self) {
        self.has_unsaved_tool_output = false;
        self.log.record_save();
        let Some(conversation) = self.unsaved.take() else { return };
        if let Some(batch) = self.snapshot.write(&conversation, self.agent.generate_id().into()) {
            assert!(batch.apply(&mut self.account_mut().records), "storage: a batch does not follow the stored head");
        }
    }

    pub fn trace(&self, format_line: impl FnOnce() -> String) {
        if self.is_traced {
            eprintln!("{:>6} {}", self.now, format_line());
        }
    }

    fn start_tool(&mut self, job: JobId, call_id: String) {
        self.trace(|| format!("{job:?} the client executes {call_id}"));
        self.save();
        self.check_client_execution(&call_id);
        self.agent.execute_call(&call_id);
        let ends_at = (!self.should_inject_fault(30)).then(|| self.now + TICK_MS * self.rng.next_below(4) as u64);
        if ends_at.is_none() {
            self.record_unrecoverable_fault();
        }
        self.running_tools.push(RunningTool { job, call_id, ends_at });
    }

    fn finish_due_tools(&mut self) {
        let now = self.now;
        while let Some(index) = self.running_tools.iter().position(|tool| tool.ends_at.is_some_and(|end| end < now)) {
            let RunningTool { job, call_id, .. } = self.running_tools.remove(index);
            self.has_unsaved_tool_output = true;
            self.log.delivered.insert(Signal::Output(call_id));
            self.handle(Input::ToolEnded(job, Ok(TOOL_OUTPUT.into())));
        }
    }

    /// Whether only a timer or the user can change the state of the client.
    pub fn is_quiescent(&self) -> bool {
        self.running_tools.iter().all(|tool| tool.ends_at.is_none())
            && self.offline_until.is_none()
            && self.connections.iter().all(Connection::is_stalled)
    }
}

fn create_engine(server: &dyn Server, account_index: usize, allowed_tool: Option<Tool>, agent: &mut Agent) -> Engine {
    let tools = server.tools().iter().filter(|tool| matches!(tool, Tool::Client | Tool::ClientGated)).map(|&tool| {
        ToolDefinition {
            needs_approval: tool == Tool::ClientGated,
            parallel: tool == Tool::Client,
            ..ToolDefinition::new(tool.name(), "", Json::default())
        }
    });
    let policy = move |call: &Shared<ToolCall>| (call.name == allowed_tool?.name()).then_some(Ruling::Allow);
    let host = Host {
        tools: tools.collect(),
        policy: Some(Rc::new(policy)),
        ask_user: server.tools().contains(&Tool::Question),
        ..Host::default()
    };
    Engine::new(server.config(), format!("channel{account_index}").into(), host, agent.generate_id().into())
}
