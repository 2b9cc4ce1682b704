//! The state machine of one socket: initialize, create or load the session, then one turn at a time.

use std::mem::{replace, take};

use super::{
    CONVERSATION_ID_PREFIX, EXTENSION,
    agent_requests::{AgentRequests, ELICITATION_METHOD, PERMISSION_METHOD},
    content::build_prompt,
    controls::{Settings, parse_commands},
    handshake::{AgentInfo, build_initialize_params},
    history::{Difference, History},
    rpc::{self, Outcome, RpcMessage},
    turn::{Turn, decode_turn_end, parse_context_usage},
};
use crate::{
    model::{
        CallOutcome, ChatError, Event, IString, Json, JsonObject, Message, MessageStatus, ObjectBuilder, Paged, Shared,
    },
    protocol::{Config, Context, Intent, Session, SessionOutput},
};

/// The bridge's close code for the exit of the agent. The reason is the exit code or the signal.
const AGENT_EXITED_CLOSE_CODE: u16 = 4000;

type Output = Vec<SessionOutput>;

pub struct AcpSession {
    url: String,
    cwd: IString,
    agent: Option<AgentInfo>,
    session_id: Option<IString>,
    state: State,
    /// The run that waits for the session to open.
    pending_run: Option<PendingRun>,
    settings: Settings,
    /// Settings to send once the session is open.
    pending_settings: Vec<(IString, IString)>,
    requests: Vec<(u64, Request)>,
    request_count: u64,
    agent_requests: AgentRequests,
}

enum State {
    /// No session is open, and none is being opened.
    Closed,
    /// Waiting for the response to `initialize` or `session/new`, with the frames that preceded it.
    Opening(Vec<String>),
    Loading(History),
    /// Between two turns, with the decoder of what the agent adds to the last reply.
    Idle(Turn),
    /// Another client of the session runs a turn.
    Occupied,
    Running {
        turn: Turn,
        is_cancelled: bool,
    },
}

struct PendingRun {
    messages: Paged<Shared<Message>>,
    /// The run sends the last of `messages`. Otherwise it only resumes.
    is_send: bool,
    is_cancelled: bool,
}

/// A request of the client that has no response yet.
enum Request {
    Initialize,
    NewSession,
    LoadSession,
    Prompt,
    SetOption { id: IString, value: IString },
}

impl Session for AcpSession {
    fn url(&self) -> String {
        self.url.clone()
    }

    fn send(&mut self, intent: Intent<'_>, context: &Context<'_>, output: &mut Output) {
        match intent {
            Intent::Send => self.start_run(true, context, output),
            Intent::Resume => self.start_run(false, context, output),
            Intent::Continue => {
                output.extend(self.agent_requests.respond(context).into_iter().map(SessionOutput::Write))
            }
            Intent::Stop { .. } => {
                // After a disconnection, the turn can be cancelled only in a loaded session.
                if matches!(self.state, State::Closed) && context.channel.starts_with(CONVERSATION_ID_PREFIX) {
                    self.start_run(false, context, output);
                }
                self.send(Intent::Continue, context, output);
                self.cancel_turn(output);
            }
            _ => {}
        }
    }

    fn set_config_option(&mut self, id: &IString, value: &IString, output: &mut Output) {
        if !matches!(self.state, State::Idle(_) | State::Occupied | State::Running { .. }) {
            return self.pending_settings.push((id.clone(), value.clone()));
        }
        let (method, params) = self.settings.build_request(id, value, self.build_params());
        self.send_request(Request::SetOption { id: id.clone(), value: value.clone() }, method, params, output);
    }

    fn handle_frame(&mut self, text: &str, output: &mut Output) -> Result<(), String> {
        match RpcMessage::parse(text)? {
            RpcMessage::Response { id, outcome } => self.handle_response(id, outcome, output),
            RpcMessage::Request { id, method, params } => self.handle_request(id, &method, &params, output),
            RpcMessage::Notification { .. } if let State::Opening(frames) = &mut self.state => frames.push(text.into()),
            RpcMessage::Notification { method, params } => self.handle_notification(&method, &params, output),
        }
        Ok(())
    }

    fn classify_close(&self, code: u16, reason: &str) -> Option<ChatError> {
        (code == AGENT_EXITED_CLOSE_CODE).then(|| ChatError::AgentExited { detail: reason.to_owned().into() })
    }
}

impl AcpSession {
    pub fn new(config: &Config) -> Self {
        Self {
            url: config.endpoint.trim().to_owned(),
            // ACP requires an absolute path. An agent rejects `.` or uses its own directory, which is safer than a guess.
            cwd: config.cwd.clone().unwrap_or(".".into()),
            agent: None,
            session_id: None,
            state: State::Closed,
            pending_run: None,
            settings: Settings::default(),
            pending_settings: Vec::new(),
            requests: Vec::new(),
            request_count: 0,
            agent_requests: AgentRequests::default(),
        }
    }

    fn start_run(&mut self, is_send: bool, context: &Context<'_>, output: &mut Output) {
        if is_send && matches!(self.state, State::Running { .. }) {
            return output.push(SessionOutput::Reject(ChatError::AgentBusy));
        }
        self.agent_requests = AgentRequests::new(context.fresh_id.clone());
        self.pending_run =
            Some(PendingRun { messages: context.conversation.messages.clone(), is_send, is_cancelled: false });
        match self.state {
            State::Opening(_) | State::Loading(_) => {}
            State::Closed => {
                self.session_id = context.channel.strip_prefix(CONVERSATION_ID_PREFIX).map(|id| id.to_owned().into());
                self.open_session(output);
            }
            _ => self.continue_run(History::default(), false, output),
        }
    }

    /// Sends the next request of the handshake.
    fn open_session(&mut self, output: &mut Output) {
        let Some(agent) = &self.agent else {
            self.state = State::Opening(Vec::new());
            return self.send_request(Request::Initialize, "initialize", build_initialize_params(), output);
        };
        self.request_session(agent.load_method.filter(|_| self.session_id.is_some()), output);
    }

    /// Loads the session with `load_method`. With none, creates a session.
    fn request_session(&mut self, load_method: Option<&str>, output: &mut Output) {
        let params = ObjectBuilder::new().with("cwd", &self.cwd).with_list("mcpServers", Vec::new());
        match load_method {
            Some(method) => {
                self.state = State::Loading(History::default());
                self.send_request(Request::LoadSession, method, params.with("sessionId", &self.session_id), output);
            }
            None => {
                self.state = State::Opening(Vec::new());
                self.send_request(Request::NewSession, "session/new", params, output);
            }
        }
    }

    fn handle_response(&mut self, id: Option<u64>, outcome: Outcome<'_>, output: &mut Output) {
        let Some(index) = self.requests.iter().position(|(request_id, _)| Some(*request_id) == id) else { return };
        match (self.requests.remove(index).1, outcome) {
            (Request::Initialize, outcome) => match AgentInfo::parse(outcome) {
                Ok(agent) => {
                    self.agent = Some(agent);
                    self.open_session(output);
                }
                Err(error) => self.reject_run(error, output),
            },
            (Request::NewSession, Ok(result)) => self.handle_new_session(&result, output),
            (Request::LoadSession, Ok(result)) => self.handle_open_session(&result, output),
            (Request::LoadSession, Err(error)) if self.may_replace_session(error.code) => {
                self.request_session(None, output);
            }
            (Request::NewSession | Request::LoadSession, Err(error)) => {
                self.reject_run(self.convert_error(error), output)
            }
            (Request::Prompt, outcome) => self.end_turn(outcome, output),
            (Request::SetOption { id, value }, outcome) => {
                match outcome {
                    Ok(result) if self.settings.replace_options(&result) => {}
                    Ok(_) => self.settings.set_value(&id, value),
                    Err(error) => output.push(SessionOutput::Event(Event::Notice(self.convert_error(error)))),
                }
                output.push(SessionOutput::Event(self.settings.to_event()));
            }
        }
    }

    /// Whether to start a new session after a load has failed with `code`. Agents do not store a session that has no
    /// message, and report that with any code. Otherwise an error that may be temporary must not cost the history.
    fn may_replace_session(&self, code: i32) -> bool {
        matches!(code, rpc::RESOURCE_NOT_FOUND | rpc::METHOD_NOT_FOUND)
            || !self.has_delivered_messages() && !matches!(code, rpc::AUTHENTICATION_REQUIRED | rpc::AGENT_EXITED)
    }

    fn has_delivered_messages(&self) -> bool {
        self.pending_run.as_ref().is_some_and(|run| run.messages.iter().any(|it| it.status == MessageStatus::Complete))
    }

    fn handle_new_session(&mut self, result: &JsonObject<'_>, output: &mut Output) {
        let Some(session_id) = result.string("sessionId") else {
            let message = "The response to `session/new` is missing the field `sessionId`".into();
            return self.reject_run(ChatError::Server { message, code: None }, output);
        };
        output.push(SessionOutput::ConversationId([CONVERSATION_ID_PREFIX, &session_id].concat().into()));
        if self.session_id.replace(session_id).is_some() && self.has_delivered_messages() {
            output.push(SessionOutput::Event(Event::Notice(ChatError::SessionLost)));
        }
        self.handle_open_session(result, output);
    }

    fn handle_open_session(&mut self, result: &JsonObject<'_>, output: &mut Output) {
        self.settings = Settings::parse(result);
        output.push(SessionOutput::Event(self.settings.to_event()));
        let history = match replace(&mut self.state, State::Idle(Turn::default())) {
            State::Loading(history) => history,
            State::Opening(frames) => {
                // These frames have been parsed once, so they cannot fail.
                frames.iter().for_each(|frame| _ = self.handle_frame(frame, output));
                History::default()
            }
            _ => History::default(),
        };
        for (id, value) in take(&mut self.pending_settings) {
            self.set_config_option(&id, &value, output);
        }
        self.continue_run(history, result.object("_meta").object(EXTENSION).flag("isRunning"), output);
    }

    /// Performs the pending run on the open session.
    fn continue_run(&mut self, history: History, is_running: bool, output: &mut Output) {
        let Some(run) = self.pending_run.take() else { return };
        if run.is_send && !history.has_last_message(&run.messages) {
            return if is_running {
                // The next intent loads the session again, and so learns whether that turn has ended.
                self.reject_run(ChatError::AgentBusy, output)
            } else {
                self.send_prompt(&run, output)
            };
        }
        let Difference { events, end, turn } = history.subtract(&run.messages, is_running);
        output.push(SessionOutput::Accept);
        output.extend(events.into_iter().map(SessionOutput::Replay));
        if is_running {
            self.state = State::Running { turn, is_cancelled: false };
            if run.is_cancelled {
                self.cancel_turn(output);
            }
        } else {
            self.state = State::Idle(turn.into_ended());
            output.extend(end.into_iter().map(SessionOutput::Replay));
        }
    }

    fn send_prompt(&mut self, run: &PendingRun, output: &mut Output) {
        let (Some(message), Some(agent)) = (run.messages.last(), &self.agent) else { return };
        if run.is_cancelled {
            return output.push(SessionOutput::Event(Event::Cancel));
        }
        match build_prompt(message, agent) {
            Ok(prompt) => {
                let meta = ObjectBuilder::new().with(EXTENSION, &ObjectBuilder::new().with("messageId", &message.id));
                let params = self.build_params().with_list("prompt", prompt).with("_meta", &meta);
                self.send_request(Request::Prompt, "session/prompt", params, output);
                self.state = State::Running { turn: Turn::default(), is_cancelled: false };
                output.push(SessionOutput::Accept);
            }
            Err(error) => output.push(SessionOutput::Reject(error)),
        }
    }

    fn reject_run(&mut self, error: ChatError, output: &mut Output) {
        (self.state, self.pending_run) = (State::Closed, None);
        output.push(SessionOutput::Reject(error));
    }

    fn cancel_turn(&mut self, output: &mut Output) {
        if let Some(run) = &mut self.pending_run {
            run.is_cancelled = true;
            return;
        }
        match &mut self.state {
            State::Running { is_cancelled, .. } => *is_cancelled = true,
            State::Idle(_) => {}
            _ => return,
        }
        output.push(SessionOutput::Write(rpc::format_notification("session/cancel", self.build_params())));
        output.extend(self.agent_requests.cancel_all().into_iter().map(SessionOutput::Write));
    }

    fn end_turn(&mut self, outcome: Outcome<'_>, output: &mut Output) {
        let Some(agent) = &self.agent else { return };
        let end = decode_turn_end(outcome, agent);
        match &mut self.state {
            State::Loading(history) => history.end_turn(end),
            State::Running { turn, .. } => {
                self.state = State::Idle(take(turn).into_ended());
                output.extend(self.agent_requests.cancel_all().into_iter().map(SessionOutput::Write));
                output.extend(end.into_iter().map(SessionOutput::Event));
            }
            _ => {}
        }
    }

    fn handle_request(&mut self, id: Json, method: &str, params: &JsonObject<'_>, output: &mut Output) {
        if ![PERMISSION_METHOD, ELICITATION_METHOD].contains(&method) {
            return output.push(SessionOutput::Write(rpc::format_method_not_found(&id, method)));
        }
        let (turn, is_cancelled) = match &mut self.state {
            State::Running { turn, is_cancelled } => (turn, *is_cancelled),
            State::Idle(turn) => (turn, false),
            // The request is for another client of the session.
            _ => return,
        };
        let mut events = Vec::new();
        output.extend(self.agent_requests.open(id, method, params, turn, &mut events).map(SessionOutput::Write));
        if is_cancelled {
            output.extend(self.agent_requests.cancel_all().into_iter().map(SessionOutput::Write));
        } else {
            self.emit_events(events, output);
        }
    }

    fn handle_notification(&mut self, method: &str, params: &JsonObject<'_>, output: &mut Output) {
        let is_own_session = params.text("sessionId").as_deref() == self.session_id.as_deref();
        match method {
            "session/update" if is_own_session => self.handle_update(&params.object("update"), output),
            "_yew-chatbot/turn_end" if is_own_session => self.end_turn(rpc::parse_outcome(params), output),
            "$/cancel_request" => {
                if let Some((event, frame)) = params.json("requestId").and_then(|id| self.agent_requests.withdraw(&id))
                {
                    output.extend([SessionOutput::Write(frame), SessionOutput::Event(event)]);
                }
            }
            _ => {}
        }
    }

    fn handle_update(&mut self, update: &JsonObject<'_>, output: &mut Output) {
        let mut events = Vec::new();
        match (&*update.text("sessionUpdate").unwrap_or_default(), &mut self.state) {
            ("available_commands_update", _) => events.push(parse_commands(update)),
            ("config_option_update", _) => {
                events.extend(self.settings.replace_options(update).then(|| self.settings.to_event()));
            }
            ("current_mode_update", _) if let Some(mode_id) = update.string("currentModeId") => {
                self.settings.set_value("mode", mode_id);
                events.push(self.settings.to_event());
            }
            ("session_info_update", _) => {
                events.extend(update.nullable("title").map(|_| Event::Title(update.string("title"))))
            }
            (update_type, State::Running { turn, is_cancelled }) => {
                turn.decode_update(update_type, update, &mut events);
                // ACP has no status for a stopped call, so agents report one as failed.
                for event in &mut events {
                    if *is_cancelled && let Event::CallEnd { outcome: outcome @ CallOutcome::Error, .. } = event {
                        *outcome = CallOutcome::Aborted;
                    }
                }
            }
            (update_type, State::Loading(history)) => history.decode_update(update_type, update),
            ("user_message_chunk", State::Idle(_)) => self.state = State::Occupied,
            (update_type, State::Idle(turn)) => turn.decode_update(update_type, update, &mut events),
            ("usage_update", State::Occupied) => events.push(parse_context_usage(update)),
            _ => {}
        }
        self.emit_events(events, output);
    }

    fn emit_events(&self, events: Vec<Event>, output: &mut Output) {
        let wrap = if matches!(self.state, State::Idle(_)) { SessionOutput::Unprompted } else { SessionOutput::Event };
        output.extend(events.into_iter().map(wrap));
    }

    fn send_request(&mut self, request: Request, method: &str, params: ObjectBuilder, output: &mut Output) {
        self.request_count += 1;
        self.requests.push((self.request_count, request));
        output.push(SessionOutput::Write(rpc::format_request(self.request_count, method, params)));
    }

    fn build_params(&self) -> ObjectBuilder {
        ObjectBuilder::new().with("sessionId", &self.session_id)
    }

    fn convert_error(&self, error: rpc::RpcError) -> ChatError {
        self.agent.as_ref().unwrap_or(&AgentInfo::default()).convert_error(error)
    }
}
