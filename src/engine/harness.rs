//! An engine on simulated time, for tests that read as short conversations.

use super::{ChatEvent, ChatState, Choice, Command, Effect, Engine, Head, Host, Incoming, Input, JobId, Outgoing};
use crate::{
    model::{
        Conversation, Event, IString, Json, Message, MessageStatus, Role, Segment, Shared, Timestamp, ToolCall,
        ToolOutput,
    },
    protocol::{Config, Outbound, Request},
};

pub struct Harness {
    pub engine: Engine,
    pub config: Config,
    /// The latest options that the engine was given.
    pub host: Host,
    pub now: Timestamp,
    /// Every request so far. The methods that respond use the latest.
    pub sent_requests: Vec<(JobId, Outbound)>,
    pub started_tools: Vec<(JobId, Shared<ToolCall>)>,
    /// Every socket that was opened, with its URL.
    pub sockets: Vec<(JobId, String)>,
    pub written_frames: Vec<String>,
    pub cancelled: Vec<JobId>,
    pub host_events: Vec<ChatEvent>,
    pub conversation_ids: Vec<IString>,
    pub saved: Option<Conversation>,
}

impl Harness {
    pub fn new(config: Config, host: Host) -> Self {
        Self::restore(config, host, None, 1_000, |_| {})
    }

    /// A new engine that restores the conversation that this one saved.
    pub fn reload(&self) -> Self {
        self.reload_after(|_| {})
    }

    /// Like [`reload`](Self::reload), but calls `before_restore` before storage has responded.
    pub fn reload_after(&self, before_restore: fn(&mut Self)) -> Self {
        Self::restore(self.config.clone(), self.host.clone(), self.saved.clone(), self.now + 1, before_restore)
    }

    fn restore(
        config: Config,
        host: Host,
        saved: Option<Conversation>,
        now: Timestamp,
        before_restore: fn(&mut Self),
    ) -> Self {
        let engine = Engine::new(config.clone(), "c1".into(), host.clone(), format!("id{now}").into());
        let (sent_requests, started_tools, sockets, written_frames, cancelled, host_events, conversation_ids) =
            Default::default();
        let mut harness = Self {
            engine,
            config,
            host,
            now,
            sent_requests,
            started_tools,
            sockets,
            written_frames,
            cancelled,
            host_events,
            conversation_ids,
            saved: saved.clone(),
        };
        before_restore(&mut harness);
        harness.input(Input::Restored { conversation: saved, is_read_only: false });
        harness
    }

    pub fn input(&mut self, input: Input) {
        match &input {
            Input::Host(host) => self.host = host.clone(),
            Input::Config(config) => self.config = Config::clone(config),
            _ => {}
        }
        for effect in self.engine.handle(input, self.now) {
            match effect {
                Effect::Save(conversation) => self.saved = Some(conversation),
                Effect::Send(job, request) => self.sent_requests.push((job, request)),
                Effect::RunTool(job, call) => self.started_tools.push((job, call)),
                Effect::OpenSocket(job, url) => self.sockets.push((job, url)),
                Effect::WriteSocket(_, frame) => self.written_frames.push(frame),
                Effect::Cancel(job) => self.cancelled.push(job),
                Effect::Notify(ChatEvent::Conversation { id }) => self.conversation_ids.push(id),
                Effect::Notify(event) => self.host_events.push(event),
            }
        }
    }

    pub fn command(&mut self, command: Command) {
        self.input(Input::Command(command));
    }

    pub fn send_message(&mut self, text: &str) {
        self.command(Command::Send(Outgoing { text: text.into(), ..Outgoing::default() }));
    }

    pub fn decide(&mut self, choice: Choice) {
        let question = self.state().question.expect("an approval request is open").id;
        self.command(Command::Decide { question, choice });
    }

    /// Finishes the tool that is at `index` in `started_tools`.
    pub fn end_tool(&mut self, index: usize, output: Result<&str, &'static str>) {
        self.input(Input::ToolEnded(self.started_tools[index].0, output.map(ToolOutput::from).map_err(Into::into)));
    }

    pub fn advance_clock(&mut self, duration_ms: u64) {
        let end_ms = self.now + duration_ms;
        while let Some(deadline) = self.engine.deadline().filter(|deadline| *deadline <= end_ms) {
            self.now = self.now.max(deadline);
            self.input(Input::Timer);
        }
        self.now = end_ms;
    }

    pub fn job(&self) -> JobId {
        self.sent_requests.last().expect("a request was sent").0
    }

    pub fn request(&self) -> &Request {
        match &self.sent_requests.last().expect("a request was sent").1 {
            Outbound::Http(request) => request,
            Outbound::Custom(_) => panic!("the last request was not HTTP"),
        }
    }

    pub fn body(&self) -> serde_json::Value {
        self.request().body.as_ref().expect("the request has a body").deserialize().unwrap()
    }

    pub fn receive(&mut self, incoming: Incoming) {
        self.input(Input::Incoming(self.job(), incoming));
    }

    /// Responds with a plain body.
    pub fn respond_with_body(&mut self, status: u16, body: &str) {
        self.respond(Head { status, ..Head::default() }, [Incoming::Bytes(body.into()), Incoming::End]);
    }

    /// Responds with an event stream, and leaves it open.
    pub fn stream(&mut self, bytes: impl AsRef<[u8]>) -> JobId {
        self.respond(
            Head { status: 200, is_event_stream: true, ..Head::default() },
            [Incoming::Bytes(bytes.as_ref().into())],
        )
    }

    /// Responds with an event stream, and closes it.
    pub fn stream_and_close(&mut self, bytes: impl AsRef<[u8]>) {
        let job = self.stream(bytes);
        self.input(Input::Incoming(job, Incoming::End));
    }

    pub fn respond(&mut self, head: Head, body: impl IntoIterator<Item = Incoming>) -> JobId {
        let job = self.job();
        [Incoming::Head(head)].into_iter().chain(body).for_each(|incoming| self.input(Input::Incoming(job, incoming)));
        job
    }

    /// Responds as a custom backend.
    pub fn emit_events(&mut self, events: impl IntoIterator<Item = Event>) {
        self.receive(Incoming::Events(events.into_iter().collect()));
    }

    pub fn state(&self) -> ChatState {
        self.engine.state()
    }

    /// The conversation on one line: `> hi | Hello [Read:completed] (stopped)`.
    pub fn format_transcript(&self) -> String {
        self.state().messages.iter().map(|message| format_message(message)).collect::<Vec<_>>().join(" | ")
    }

    /// The last reply's calls.
    pub fn calls(&self) -> Vec<Shared<ToolCall>> {
        self.state().messages.last().map(|reply| reply.calls().cloned().collect()).unwrap_or_default()
    }
}

/// A response body with one frame for each item. A string is sent as it is.
#[cfg(all(feature = "ai-sdk", feature = "ag-ui"))]
pub fn encode_frames(frames: &serde_json::Value) -> String {
    let data = frames.as_array().unwrap().iter().map(|frame| frame.as_str().map_or(frame.to_string(), str::to_owned));
    data.map(|data| format!("data: {data}\n\n")).collect()
}

fn format_message(message: &Message) -> String {
    let parts = message.segments.iter().filter_map(|segment| match segment {
        Segment::Text(part) => Some(part.content.to_string()),
        Segment::Reasoning(part) => Some(format!("~{}~", part.content)),
        Segment::ToolCall(call) => Some(format_call(call)),
        _ => None,
    });
    let role_marker = (message.role == Role::User).then(|| ">".to_owned());
    let status = (message.status != MessageStatus::Complete).then(|| format!("({})", Json::of(&message.status)));
    role_marker.into_iter().chain(parts).chain(status).collect::<Vec<_>>().join(" ")
}

fn format_call(call: &ToolCall) -> String {
    let children = call.subagent.iter().flat_map(|subagent| subagent.calls.iter());
    let children: String = children.map(|child| [" ", &format_call(child)].concat()).collect();
    format!("[{}:{}{children}]", call.name, call.status.as_str())
}
