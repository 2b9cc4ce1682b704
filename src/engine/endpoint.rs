//! Turns intents into HTTP requests or socket frames, and owns the jobs that outlive a run.

use std::rc::Rc;

use super::{
    Effect, Host, Incoming, JobId, SocketEvent,
    connection::{Exchange, Failure, Link, Socket, SocketMessage},
    effects::Effects,
    tools::ToolCatalog,
};
use crate::{
    model::{ChatError, Conversation, Delivery, IString, Json, Role, Timestamp},
    protocol::{Capabilities, Config, Context, Decoder, Intent, Outbound, Protocol, TransportKind},
    transcript::Transcript,
};

/// How long a message waits for the response to a stop request that has no run id.
const STOP_RESPONSE_TIMEOUT_MS: u64 = 10_000;

pub struct Endpoint {
    config: Config,
    protocol: Rc<dyn Protocol>,
    channel: IString,
    tools: ToolCatalog,
    payload: Option<Json>,
    is_same_origin: bool,
    is_online: bool,
    socket: Option<Socket>,
    /// The request to stop a run, whose response may arrive after that run has ended.
    stop_request: Option<Exchange>,
    /// `stop_request` has no run id, so it stops whichever run the channel has when it arrives.
    is_stop_unscoped: bool,
    /// A connection whose output is no longer needed. Closing it could abort what its server does afterwards.
    draining_job: Option<JobId>,
}

impl Endpoint {
    pub fn new(config: Config, channel: IString, host: &Host) -> Self {
        let protocol = config.protocol();
        Self {
            tools: ToolCatalog::new(protocol.capabilities(), host),
            payload: host.payload.clone(),
            is_same_origin: host.is_same_origin,
            config,
            protocol,
            channel,
            is_online: true,
            socket: None,
            stop_request: None,
            is_stop_unscoped: false,
            draining_job: None,
        }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn protocol(&self) -> &dyn Protocol {
        &*self.protocol
    }

    pub fn capabilities(&self) -> Capabilities {
        self.protocol.capabilities()
    }

    pub fn has_server_history(&self) -> bool {
        self.capabilities().has_server_history()
    }

    pub fn is_duplex(&self) -> bool {
        self.capabilities().transport == TransportKind::Duplex
    }

    pub fn tools(&self) -> &ToolCatalog {
        &self.tools
    }

    pub fn is_same_origin(&self) -> bool {
        self.is_same_origin
    }

    pub fn is_online(&self) -> bool {
        self.is_online
    }

    pub fn conversation_id<'a>(&'a self, conversation: &'a Conversation) -> &'a IString {
        conversation.thread.as_ref().unwrap_or(&self.channel)
    }

    pub fn set_config(&mut self, config: Config) {
        self.config = config;
    }

    pub fn set_host(&mut self, host: &Host) {
        self.tools = ToolCatalog::new(self.capabilities(), host);
        (self.payload, self.is_same_origin) = (host.payload.clone(), host.is_same_origin);
    }

    /// Returns whether the browser has just come back online.
    pub fn set_online(&mut self, is_online: bool) -> bool {
        !std::mem::replace(&mut self.is_online, is_online) && is_online
    }

    pub fn network_error(&self) -> ChatError {
        if self.is_online { ChatError::Network { host: self.config.host() } } else { ChatError::Offline }
    }

    pub fn timeout_error(&self) -> ChatError {
        if self.is_online { ChatError::Timeout } else { ChatError::Offline }
    }

    pub fn describe_failure(&self, failure: &Failure) -> ChatError {
        match failure {
            Failure::Network => self.network_error(),
            Failure::Rejected(error) => error.clone(),
        }
    }

    /// The HTTP request for `intent`, if the protocol has one.
    pub fn build_request(&self, intent: Intent<'_>, transcript: &mut Transcript) -> Option<Outbound> {
        let conversation = transcript.conversation().clone();
        self.with_context(conversation, transcript, |context| self.protocol.request(intent, context))
    }

    /// Sends the HTTP request for `intent`, if the protocol has one.
    pub fn send_request(
        &self,
        intent: Intent<'_>,
        transcript: &mut Transcript,
        effects: &mut Effects,
    ) -> Option<Exchange> {
        self.build_request(intent, transcript).map(|request| start_exchange(request, effects))
    }

    /// Starts the response to `intent`, on either transport. The request is built from `conversation`.
    pub fn open_link(
        &mut self,
        intent: Intent<'_>,
        conversation: Conversation,
        transcript: &mut Transcript,
        effects: &mut Effects,
    ) -> Option<(Link, Option<Box<dyn Decoder>>)> {
        if self.is_duplex() {
            self.send_on_socket(intent, transcript, effects);
            return Some((Link::Socket, None));
        }
        let (request, decoder) = self.with_context(conversation, transcript, |context| {
            Some((self.protocol.request(intent, context)?, self.protocol.decoder(intent, context)))
        })?;
        Some((Link::Http(start_exchange(request, effects)), Some(decoder)))
    }

    /// Sends [`Intent::Resume`] for a response that is already open, on either transport.
    pub fn reopen_link(&mut self, transcript: &mut Transcript, effects: &mut Effects) -> Option<Link> {
        if !self.is_duplex() {
            return self.send_request(Intent::Resume, transcript, effects).map(Link::Http);
        }
        self.send_on_socket(Intent::Resume, transcript, effects);
        Some(Link::Socket)
    }

    pub fn create_resume_decoder(&self, transcript: &mut Transcript) -> Box<dyn Decoder> {
        let conversation = transcript.conversation().clone();
        self.with_context(conversation, transcript, |context| self.protocol.decoder(Intent::Resume, context))
    }

    pub fn send_stop(
        &mut self,
        run: Option<&IString>,
        force: bool,
        transcript: &mut Transcript,
        effects: &mut Effects,
    ) {
        let intent = Intent::Stop { run, force };
        if self.is_duplex() {
            self.send_on_socket(intent, transcript, effects);
        } else {
            self.stop_request = self.send_request(intent, transcript, effects);
            self.is_stop_unscoped = run.is_none() && self.has_server_history();
        }
    }

    /// Handles `incoming`, which belongs to the stop request. Returns the failure if the server has not accepted it.
    pub fn receive_stop_response(&mut self, incoming: Incoming) -> Option<Failure> {
        let response = self.stop_request.as_mut()?.collect(incoming)?;
        self.stop_request = None;
        // 404: no run was left to stop.
        response.err().filter(|failure| failure.status() != Some(404))
    }

    /// Set while a stop request could still stop the next run: when to stop waiting for its response.
    pub fn unscoped_stop_deadline(&self) -> Option<Timestamp> {
        let request = self.stop_request.as_ref().filter(|_| self.is_stop_unscoped)?;
        Some(request.opened_at() + STOP_RESPONSE_TIMEOUT_MS)
    }

    pub fn cancel_stop_request(&mut self) {
        self.stop_request = None;
    }

    pub fn is_stop_request(&self, job: JobId) -> bool {
        self.stop_request.as_ref().is_some_and(|exchange| exchange.job() == job)
    }

    /// Opens the socket if need be. [`Intent::Resume`] always gets a new one, so that no output of an abandoned run can
    /// be taken for the replay.
    pub fn send_on_socket(&mut self, intent: Intent<'_>, transcript: &mut Transcript, effects: &mut Effects) {
        let open_socket = self.socket.take().filter(|_| !matches!(intent, Intent::Resume));
        let connect = || self.protocol.open_session(&self.config).map(|session| Socket::open(session, effects));
        let Some(mut socket) = open_socket.or_else(connect) else { return };
        self.with_context(transcript.conversation().clone(), transcript, |context| {
            socket.send(intent, context, effects)
        });
        self.socket = Some(socket);
    }

    pub fn has_socket(&self) -> bool {
        self.socket.is_some()
    }

    pub fn set_config_option(&mut self, id: &IString, value: &IString, effects: &mut Effects) {
        if let Some(socket) = &mut self.socket {
            socket.set_config_option(id, value, effects);
        }
    }

    pub fn receive_socket_event(&mut self, job: JobId, event: SocketEvent) {
        if let Some(socket) = self.socket.as_mut().filter(|socket| socket.job() == job) {
            socket.receive(event);
        }
    }

    pub fn poll_socket(&mut self, effects: &mut Effects) -> Option<SocketMessage> {
        let message = self.socket.as_mut()?.poll(effects)?;
        if matches!(message, SocketMessage::Closed(_)) {
            self.close_socket();
        }
        Some(message)
    }

    pub fn close_socket(&mut self) {
        self.socket = None;
    }

    /// Stops using the socket, and leaves it open so that its last frames are delivered.
    pub fn drain_socket(&mut self) {
        self.draining_job = self.socket.take().map(|socket| socket.job()).or(self.draining_job);
    }

    /// Leaves `job` open, and lets the job that was draining before be cancelled.
    pub fn set_draining_job(&mut self, job: Option<JobId>) {
        self.draining_job = job;
    }

    pub fn has_job(&self, job: JobId) -> bool {
        self.is_stop_request(job) || [self.draining_job, self.socket.as_ref().map(Socket::job)].contains(&Some(job))
    }

    fn with_context<T>(
        &self,
        mut conversation: Conversation,
        transcript: &mut Transcript,
        build: impl FnOnce(&Context<'_>) -> T,
    ) -> T {
        conversation
            .input_requests
            .retain(|request| !request.is_question_tool && request.delivery != Delivery::Omitted);
        let user_message = conversation.messages.iter().rfind(|message| message.role == Role::User);
        build(&Context {
            request_id: transcript.conversation().request_id.clone().unwrap_or_default(),
            fresh_id: transcript.generate_id(),
            config: &self.config,
            channel: self.conversation_id(&conversation),
            conversation: &conversation,
            tools: self.tools.definitions(),
            unacknowledged_calls: &conversation.list_unacknowledged_calls(),
            payload: user_message.and_then(|message| message.payload.as_ref()).or(self.payload.as_ref()),
        })
    }
}

fn start_exchange(request: Outbound, effects: &mut Effects) -> Exchange {
    Exchange::new(effects.start_job(|job| Effect::Send(job, request)), effects.now())
}
