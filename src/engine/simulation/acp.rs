//! ACP's schedules. Its requests go both ways on one socket, so it has a network of its own instead of `World`'s. The
//! model server is the bridge of `npm/acp/` with an agent behind it.
//!
//! The invariants: no prompt arrives twice, no call runs without the user's approval, and once the faults have ended
//! the chat becomes idle and shows what the agent did.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};

use super::rng::Rng;
use crate::{
    engine::{Activity, Choice, Command, Host, Input, JobId, SocketEvent, harness::Harness},
    model::{MessageStatus, Role, ToolCallStatus},
    protocol::Config,
};

const STEP_COUNT: usize = 120;
const SETTLE_STEP_COUNT: usize = 4000;

/// One prompt and what the agent did for it.
#[derive(Default)]
struct Turn {
    prompt: String,
    text: String,
    /// The id of each call that ran.
    completed_calls: Vec<String>,
    is_cancelled: bool,
}

#[derive(Default)]
struct Server {
    log: Vec<Value>,
    turns: Vec<Turn>,
    is_running: bool,
    /// The id of the running prompt, while the socket that sent it is open.
    prompt_id: Option<Value>,
    open_request: Option<Value>,
    is_attached: bool,
    /// Frames on their way to the client.
    outbox: VecDeque<Value>,
}

impl Server {
    fn handle_frame(&mut self, frame: &Value) {
        let respond = |result: Value| json!({"id": frame["id"], "result": result});
        match frame["method"].as_str() {
            Some("initialize") => {
                self.outbox
                    .push_back(respond(json!({"protocolVersion": 1, "agentCapabilities": {"loadSession": true}})));
            }
            Some("session/new" | "session/load") => {
                let result = json!({"sessionId": "s1", "_meta": {"yew-chatbot": {"isRunning": self.is_running}}});
                self.outbox.extend(self.log.iter().cloned().chain([respond(result)]).chain(self.open_request.clone()));
                self.is_attached = true;
            }
            Some("session/prompt") => self.start_turn(frame),
            Some("session/cancel") if self.is_running => {
                self.turns.last_mut().unwrap().is_cancelled = true;
                self.open_request = None;
            }
            None => self.handle_response(frame),
            _ => {}
        }
    }

    fn start_turn(&mut self, frame: &Value) {
        let (content, meta) = (&frame["params"]["prompt"][0], &frame["params"]["_meta"]["yew-chatbot"]);
        let prompt = content["text"].as_str().unwrap().to_owned();
        assert!(!self.is_running, "{prompt} was sent during a turn");
        assert!(self.turns.iter().all(|turn| turn.prompt != prompt), "{prompt} was sent twice");
        self.turns.push(Turn { prompt, ..Turn::default() });
        (self.is_running, self.prompt_id) = (true, Some(frame["id"].clone()));
        self.log.push(wrap_update(
            &json!({"sessionUpdate": "user_message_chunk", "messageId": meta["messageId"], "content": content}),
        ));
    }

    fn handle_response(&mut self, frame: &Value) {
        let Some(request) = self.open_request.take_if(|request| request["id"] == frame["id"]) else { return };
        let call_id = request["params"]["toolCall"]["toolCallId"].as_str().unwrap();
        let mut update = json!({"sessionUpdate": "tool_call_update", "toolCallId": call_id, "status": "failed"});
        match frame["result"]["outcome"]["optionId"].as_str() {
            Some("allow_once") => {
                self.turns.last_mut().unwrap().completed_calls.push(call_id.into());
                update["status"] = "completed".into();
            }
            Some(_) => update["_meta"] = json!({"yew-chatbot": {"isRejected": true}}),
            None => return,
        }
        self.publish(wrap_update(&update));
    }

    fn advance_turn(&mut self, rng: &mut Rng) {
        let Some(turn) = self.turns.last_mut().filter(|_| self.is_running && self.open_request.is_none()) else {
            return;
        };
        let id = self.log.len();
        if turn.is_cancelled || !turn.text.is_empty() && rng.one_in(3) {
            let result = json!({"stopReason": if turn.is_cancelled { "cancelled" } else { "end_turn" }});
            let end = json!({"method": "_yew-chatbot/turn_end", "params": {"sessionId": "s1", "result": result}});
            self.is_running = false;
            match self.prompt_id.take() {
                Some(id) => {
                    self.outbox.push_back(json!({"id": id, "result": result}));
                    self.log.push(end);
                }
                None => self.publish(end),
            }
        } else if rng.one_in(3) {
            let call = json!({"sessionUpdate": "tool_call", "toolCallId": format!("c{id}"), "kind": "execute", "title": "make"});
            let options =
                ["allow_once", "reject_once"].map(|kind| json!({"optionId": kind, "name": kind, "kind": kind}));
            let params = json!({"sessionId": "s1", "toolCall": call, "options": options});
            self.publish(wrap_update(&call));
            self.open_request = Some(json!({"id": id, "method": "session/request_permission", "params": params}));
            self.outbox.extend(self.open_request.clone().filter(|_| self.is_attached));
        } else {
            let text = format!("w{id}.");
            turn.text.push_str(&text);
            self.publish(wrap_update(
                &json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}),
            ));
        }
    }

    fn publish(&mut self, notification: Value) {
        self.outbox.extend(self.is_attached.then(|| notification.clone()));
        self.log.push(notification);
    }

    fn disconnect(&mut self) {
        (self.is_attached, self.prompt_id, self.outbox) = Default::default();
    }
}

fn wrap_update(update: &Value) -> Value {
    json!({"method": "session/update", "params": {"sessionId": "s1", "update": update}})
}

#[derive(Clone, Copy, Debug)]
enum Action {
    DeliverToServer,
    DeliverToClient,
    AdvanceTurn,
    Decide,
    Wait,
    Send,
    Stop,
    Retry,
    DropSocket,
    Reload,
}

struct Schedule {
    rng: Rng,
    chat: Harness,
    server: Server,
    socket: Option<JobId>,
    /// Frames on their way to the server.
    inbox: VecDeque<Value>,
    message_count: usize,
    approved_calls: HashSet<String>,
    /// The socket that was opened only to deliver a Stop has dropped too. The next load shows the running turn.
    is_stop_lost: bool,
    is_verbose: bool,
}

pub fn run_schedule(seed: u64, is_verbose: bool) {
    let chat = Harness::new(Config::acp("ws://agent.test/acp"), Host::default());
    let (server, socket, inbox, message_count, approved_calls, is_stop_lost) = Default::default();
    let mut schedule = Schedule {
        rng: Rng::new(seed),
        chat,
        server,
        socket,
        inbox,
        message_count,
        approved_calls,
        is_stop_lost,
        is_verbose,
    };
    for _ in 0..STEP_COUNT {
        schedule.run_step(true);
    }
    if schedule.is_stop_lost {
        schedule.perform(Action::Reload);
    }
    for _ in 0..SETTLE_STEP_COUNT {
        schedule.run_step(false);
        if schedule.is_settled() {
            break;
        }
    }
    schedule.check_final_state();
}

impl Schedule {
    fn run_step(&mut self, has_faults: bool) {
        let action = match self.rng.next_below(if has_faults { 30 } else { 24 }) {
            0..6 => Action::DeliverToServer,
            6..14 => Action::DeliverToClient,
            14..19 => Action::AdvanceTurn,
            19..22 => Action::Decide,
            22..24 => Action::Wait,
            24..26 => Action::Send,
            26 => Action::Stop,
            27 => Action::Retry,
            28 => Action::DropSocket,
            _ => Action::Reload,
        };
        self.collect_effects();
        self.perform(action);
        self.collect_effects();
        if self.is_verbose {
            let state = self.chat.state();
            eprintln!("{action:?} {:?} {:?}: {}", state.activity, state.error, self.chat.format_transcript());
        }
        for call_id in self.server.turns.iter().flat_map(|turn| &turn.completed_calls) {
            assert!(self.approved_calls.contains(call_id), "{call_id} ran without approval");
        }
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::DeliverToServer => self.inbox.pop_front().iter().for_each(|frame| self.server.handle_frame(frame)),
            Action::DeliverToClient => {
                let count = self.server.outbox.len().min(1 << self.rng.next_below(6));
                let frames = self.server.outbox.drain(..count).map(|frame| frame.to_string()).collect();
                self.send_socket_event(SocketEvent::Frames(frames));
            }
            Action::AdvanceTurn => self.server.advance_turn(&mut self.rng),
            Action::Decide => {
                let Some(question) = self.chat.state().question else { return };
                if self.rng.one_in(3) {
                    return self.chat.decide(Choice::Reject("".into()));
                }
                self.approved_calls.insert(question.call.wire_id().to_string());
                self.chat.decide(Choice::Approve);
            }
            Action::Wait => self.chat.advance_clock(500),
            Action::Send => {
                self.message_count += 1;
                self.chat.send_message(&format!("m{}", self.message_count));
            }
            Action::Stop => self.chat.command(Command::Stop),
            Action::Retry => self.chat.command(Command::Retry),
            Action::DropSocket => {
                let last_reply = self.chat.state().messages.iter().rfind(|it| it.role == Role::Assistant).cloned();
                self.is_stop_lost |=
                    self.server.is_running && last_reply.is_some_and(|it| it.status == MessageStatus::Stopped);
                self.send_socket_event(SocketEvent::Closed { code: 1006, reason: String::new() });
                self.disconnect();
            }
            Action::Reload => {
                self.disconnect();
                self.chat = self.chat.reload();
            }
        }
    }

    fn send_socket_event(&mut self, event: SocketEvent) {
        if let Some(job) = self.socket {
            self.chat.input(Input::Socket(job, event));
        }
    }

    fn is_settled(&self) -> bool {
        let is_network_idle = self.inbox.is_empty() && self.server.outbox.is_empty();
        is_network_idle && !self.server.is_running && self.chat.state().activity == Activity::Idle
    }

    fn check_final_state(&self) {
        let state = self.chat.state();
        assert!(self.is_settled(), "the chat is {:?}: {}", state.activity, self.chat.format_transcript());
        let messages: Vec<_> = state.messages.iter().collect();
        for turn in &self.server.turns {
            let is_prompt =
                |index: &usize| messages[*index].role == Role::User && messages[*index].text() == turn.prompt;
            // Retry adds a copy of a prompt that was lost with its socket.
            let Some(index) = (0..messages.len()).rfind(is_prompt) else {
                panic!("{} is not shown: {}", turn.prompt, self.chat.format_transcript());
            };
            for earlier_index in (0..index).filter(is_prompt) {
                assert!(messages[earlier_index + 1].segments.is_empty(), "{} is shown twice", turn.prompt);
            }
            assert_eq!(messages[index].status, MessageStatus::Complete, "{} arrived", turn.prompt);
            let reply = messages.get(index + 1).filter(|reply| reply.role == Role::Assistant);
            // A reply that the user stopped may lack what the agent did until it stopped.
            if reply.is_some_and(|reply| reply.status == MessageStatus::Stopped) {
                continue;
            }
            let completed_calls =
                reply.iter().flat_map(|reply| reply.calls()).filter(|call| call.status == ToolCallStatus::Completed);
            assert_eq!(
                completed_calls.map(|call| call.wire_id().to_string()).collect::<Vec<_>>(),
                turn.completed_calls
            );
            assert_eq!(reply.map(|reply| reply.text().replace('\n', "")).unwrap_or_default(), turn.text);
        }
    }

    /// A new socket replaces the old one, whose undelivered frames are lost.
    fn collect_effects(&mut self) {
        if let Some((job, _)) = std::mem::take(&mut self.chat.sockets).pop() {
            self.disconnect();
            self.socket = Some(job);
        }
        let frames: Vec<Value> =
            self.chat.written_frames.drain(..).map(|frame| serde_json::from_str(&frame).unwrap()).collect();
        let start = frames.iter().rposition(|frame| frame["method"] == "initialize").unwrap_or(0);
        self.inbox.extend(frames.into_iter().skip(start));
    }

    fn disconnect(&mut self) {
        self.server.disconnect();
        (self.socket, self.inbox) = Default::default();
    }
}
