//! The engine with an ACP session. The updates have the shapes that the named agents send.

use serde_json::{Value, json};

use super::Acp;
use crate::{
    engine::{ChatEvent, Choice, Command, Host, Input, Outgoing, SocketEvent, harness::Harness},
    model::{ChatError, FilePart, InputResponse},
    presentation::tool::{Outcome, ToolVariants},
    protocol::{Config, DirectoryQuery, DirectoryStep, Protocol},
    transcript::tasks::Checklist,
};

/// Plays the agent on the latest socket.
impl Harness {
    fn receive_frame(&mut self, frame: &Value) {
        self.input(Input::Socket(self.sockets.last().unwrap().0, SocketEvent::Frames(vec![frame.to_string()])));
    }

    fn close_socket(&mut self, code: u16, reason: &str) {
        self.input(Input::Socket(self.sockets.last().unwrap().0, SocketEvent::Closed { code, reason: reason.into() }));
    }

    fn list_frames(&self) -> impl DoubleEndedIterator<Item = Value> {
        self.written_frames.iter().map(|frame| serde_json::from_str(frame).unwrap())
    }

    fn last_frame(&self) -> Value {
        self.list_frames().next_back().unwrap()
    }

    fn count_prompts(&self) -> usize {
        self.list_frames().filter(|frame| frame["method"] == "session/prompt").count()
    }

    fn respond_to(&mut self, method: &str, mut response: Value) {
        response["id"] = self.list_frames().rfind(|frame| frame["method"] == method).expect(method)["id"].clone();
        self.receive_frame(&response);
    }

    fn initialize(&mut self) {
        let capabilities = json!({"loadSession": true, "promptCapabilities": {"embeddedContext": true}});
        self.respond_to("initialize", json!({"result": {"protocolVersion": 1, "agentCapabilities": capabilities}}));
    }

    fn send_updates(&mut self, updates: impl IntoIterator<Item = Value>) {
        for update in updates {
            self.receive_frame(&json!({"method": "session/update", "params": {"sessionId": "s1", "update": update}}));
        }
    }

    fn load_session(&mut self, history: impl IntoIterator<Item = Value>, is_running: bool) {
        self.initialize();
        self.send_updates(history);
        self.respond_to("session/load", json!({"result": {"_meta": {"yew-chatbot": {"isRunning": is_running}}}}));
    }

    fn end_turn(&mut self, stop_reason: &str) {
        self.respond_to("session/prompt", json!({"result": {"stopReason": stop_reason}}));
    }

    fn request_permission(&mut self, id: u32, call: &Value, kinds: &[&str]) {
        let options: Vec<_> = kinds.iter().map(|kind| json!({"optionId": kind, "name": kind, "kind": kind})).collect();
        let params = json!({"sessionId": "s1", "toolCall": call, "options": options});
        self.receive_frame(&json!({"id": id, "method": "session/request_permission", "params": params}));
    }
}

const PERMISSION_KINDS: [&str; 3] = ["allow_always", "allow_once", "reject_once"];

fn connect() -> Harness {
    let mut chat = Harness::new(Config::acp("ws://agent.test/acp").cwd("/shop"), Host::default());
    chat.initialize();
    chat
}

fn open_session(mut result: Value) -> Harness {
    let mut chat = connect();
    result["sessionId"] = "s1".into();
    chat.respond_to("session/new", json!({"result": result}));
    chat
}

fn start_turn() -> Harness {
    let mut chat = open_session(json!({}));
    chat.send_message("Go");
    chat
}

fn chunk(author: &str, text: &str) -> Value {
    json!({"sessionUpdate": format!("{author}_chunk"), "content": {"type": "text", "text": text}})
}

fn user(text: &str) -> Value {
    chunk("user_message", text)
}

fn agent(text: &str) -> Value {
    chunk("agent_message", text)
}

fn call_update(mut fields: Value) -> Value {
    fields["sessionUpdate"] = if fields["kind"].is_null() { "tool_call_update" } else { "tool_call" }.into();
    fields["toolCallId"] = "c1".into();
    fields
}

fn text_content(text: &str) -> Value {
    json!([{"type": "content", "content": {"type": "text", "text": text}}])
}

fn command_call() -> Value {
    call_update(json!({"kind": "execute", "title": "make"}))
}

/// The variant, the subject and the diff of the call that `updates` describe.
fn describe_call<const COUNT: usize>(updates: [Value; COUNT]) -> String {
    let mut chat = start_turn();
    chat.send_updates(updates.map(call_update));
    let call = &chat.calls()[0];
    let outcome = Outcome::of(call, &ToolVariants::new());
    let subject = outcome.action.subject.clone().or(call.title.clone()).unwrap_or_default();
    let diff = outcome.diff(call).map(|diff| format!(" {diff:?}")).unwrap_or_default();
    format!("{} {subject}{diff}", outcome.action.variant().as_str())
}

#[test]
fn turn_has_text_thoughts_plan_and_usage() {
    let mut chat = start_turn();
    let plan = json!({"sessionUpdate": "plan", "entries": [{"content": "Fix", "status": "in_progress"}]});
    let usage = json!({"sessionUpdate": "usage_update", "used": 5, "size": 10});
    let mut second_message = agent("Next");
    second_message["messageId"] = "m2".into();
    chat.send_updates([chunk("agent_thought", "Hm"), plan, agent("Hel"), agent("lo"), second_message, usage]);
    let tokens = json!({"inputTokens": 3, "cachedReadTokens": 4, "outputTokens": 2});
    chat.respond_to("session/prompt", json!({"result": {"stopReason": "end_turn", "usage": tokens}}));

    assert_eq!(chat.format_transcript(), "> Go | ~Hm~ Hello Next");
    let state = chat.state();
    assert_eq!(state.conversation_id, "acp:s1");
    assert_eq!(Checklist::default().update(&state.messages)[0].subject, "Fix");
    let usage = state.messages.last().unwrap().usage.clone().unwrap();
    assert_eq!([usage.input_tokens, usage.output_tokens, usage.context_used], [7, 2, 5].map(Some));
}

#[test]
fn kind_and_content_select_the_variant() {
    let diff = |path: &str, old: Value| json!({"type": "diff", "path": path, "oldText": old, "newText": "a\nc\n"});
    let locations = json!([{"path": "/shop/a.js"}]);
    // Gemini CLI.
    assert_eq!(describe_call([json!({"kind": "read", "title": "x", "locations": locations})]), "read a.js");
    assert_eq!(describe_call([json!({"kind": "execute", "title": "node a.js"})]), "bash node a.js");
    assert_eq!(
        describe_call([json!({"kind": "edit", "content": [diff("/a.js", "a\nb\n".into())]})]),
        "edit a.js +1 −1"
    );
    assert_eq!(describe_call([json!({"kind": "edit", "content": [diff("/a.js", Value::Null)]})]), "write a.js +2 −0");
    // Codex.
    assert_eq!(describe_call([json!({"kind": "read", "name": "exec_command", "locations": locations})]), "read a.js");
    let two_files = json!({"kind": "edit", "content": [diff("/a.js", "a\n".into()), diff("/b.js", Value::Null)]});
    assert_eq!(describe_call([two_files]), "multiedit a.js, b.js +3 −0");
    // Claude, whose input follows the call.
    let start = json!({"kind": "execute", "name": "Bash", "title": "Terminal", "rawInput": {}});
    assert_eq!(describe_call([start, json!({"rawInput": {"command": "ls"}})]), "bash ls");
    // OpenCode.
    assert_eq!(describe_call([json!({"kind": "search", "rawInput": {"pattern": "total"}})]), "grep total");
    assert_eq!(describe_call([json!({"kind": "fetch", "rawInput": {"url": "https://a.test/b"}})]), "webfetch a.test");
    assert_eq!(describe_call([json!({"kind": "delete", "locations": locations})]), "patch a.js +0 −0");
    assert_eq!(describe_call([json!({"kind": "think", "title": "Consider"})]), "generic Consider");
}

#[test]
fn live_terminal_output_is_bounded_and_the_result_is_whole() {
    let mut chat = start_turn();
    let output = call_update(json!({"_meta": {"terminal_output": {"data": "語".repeat(2000)}}}));
    let get_stdout_length =
        |chat: &Harness| chat.calls()[0].result.as_ref().unwrap().object().text("stdout").unwrap().len();
    chat.send_updates([command_call(), output.clone(), output]);
    assert_eq!(get_stdout_length(&chat), 8190);
    chat.send_updates([call_update(json!({"status": "completed", "_meta": {"terminal_exit": {"exit_code": 2}}}))]);
    assert_eq!(get_stdout_length(&chat), 12_000);
    assert_eq!(Outcome::of(&chat.calls()[0], &ToolVariants::new()).failure_code(&chat.calls()[0]), Some(2));
}

#[test]
fn content_of_a_pending_call_is_not_its_output() {
    let mut chat = start_turn();
    let pending = json!({"kind": "execute", "title": "make", "content": text_content("[in /shop]")});
    chat.send_updates([pending, json!({"status": "completed"})].map(call_update));
    let call = &chat.calls()[0];
    assert_eq!((call.argument("details").unwrap().as_str(), &call.result), ("[in /shop]", &None));
}

#[test]
fn decision_selects_an_option_inside_the_open_turn() {
    let decide = |choice, kinds: &[&str]| {
        let mut chat = start_turn();
        chat.request_permission(0, &command_call(), kinds);
        chat.send_updates([agent("Waiting")]);
        assert_eq!(chat.format_transcript(), "> Go | [execute:awaiting-approval] Waiting (streaming)");
        chat.decide(choice);
        chat.last_frame()["result"]["outcome"].clone()
    };
    assert_eq!(decide(Choice::Approve, &PERMISSION_KINDS)["optionId"], "allow_once");
    // The widget remembers one command, which is less than the agent's option may cover.
    assert_eq!(decide(Choice::ApproveAlways, &PERMISSION_KINDS)["optionId"], "allow_once");
    assert_eq!(decide(Choice::Reject("".into()), &PERMISSION_KINDS)["optionId"], "reject_once");
    assert_eq!(decide(Choice::Approve, &["allow_always"]), json!({"outcome": "cancelled"}));
}

#[test]
fn rejected_call_stays_rejected_when_the_agent_reports_a_failure() {
    let mut chat = start_turn();
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    chat.command(Command::SelectPermission { question: chat.state().question.unwrap().id, id: "reject_once".into() });
    chat.send_updates([call_update(json!({"status": "failed"}))]);
    chat.end_turn("end_turn");
    assert_eq!(chat.format_transcript(), "> Go | [execute:rejected]");
}

#[test]
fn stop_cancels_the_turn_and_its_requests_and_reads_on() {
    let mut chat = start_turn();
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    chat.command(Command::Stop);
    chat.request_permission(1, &json!({"toolCallId": "c2"}), &PERMISSION_KINDS);
    let cancelled = chat.list_frames().filter(|frame| frame["result"]["outcome"]["outcome"] == "cancelled");
    assert_eq!(cancelled.map(|frame| frame["id"].clone()).collect::<Vec<_>>(), [0, 1]);
    assert!(chat.list_frames().any(|frame| frame["method"] == "session/cancel"));
    chat.send_updates([call_update(json!({"status": "failed"}))]);
    chat.end_turn("cancelled");
    assert_eq!(chat.format_transcript(), "> Go | [execute:aborted] (stopped)");
    assert!(!chat.calls()[0].may_have_run);

    let mut chat = chat.reload();
    chat.load_session([user("Go"), command_call(), user("[Request interrupted by user for tool use]")], false);
    assert_eq!(chat.format_transcript(), "> Go | [execute:aborted] (stopped)");
}

#[test]
fn stop_while_disconnected_reaches_the_agent() {
    let mut chat = start_turn();
    chat.close_socket(1006, "");
    chat.command(Command::Stop);
    chat.load_session([user("Go")], true);
    assert_eq!(chat.last_frame()["method"], "session/cancel");
}

#[test]
fn message_waits_for_a_rejoined_turn_whose_stop_was_lost() {
    let mut chat = start_turn();
    chat.close_socket(1006, "");
    chat.command(Command::Stop);
    chat.send_message("Paused");
    chat.load_session([user("Go")], true);
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    chat.command(Command::Stop);
    chat.send_message("Next");
    chat.close_socket(1006, "");
    chat.load_session([user("Go"), command_call()], true);
    assert_eq!((chat.state().error, chat.state().queue.len()), (None, 2));
    chat.receive_frame(&json!({"method": "_yew-chatbot/turn_end", "params": {"sessionId": "s1", "result": {}}}));
    assert_eq!(chat.last_frame()["params"]["prompt"][0]["text"], "Next");
}

#[test]
fn output_between_turns_extends_the_last_reply() {
    let mut chat = start_turn();
    chat.send_updates([command_call(), agent("Started.")]);
    chat.end_turn("end_turn");
    chat.send_updates([call_update(json!({"status": "completed"})), agent("It "), agent("passed.")]);
    chat.send_message("Next");
    assert_eq!(chat.format_transcript(), "> Go | [execute:completed] Started. It passed. (streaming)");
    chat.advance_clock(2_000);
    assert_eq!(chat.format_transcript(), "> Go | [execute:completed] Started. It passed. | > Next | (streaming)");
    assert_eq!(chat.count_prompts(), 2);
}

fn request_permission_between_turns() -> Harness {
    let mut chat = start_turn();
    chat.send_updates([agent("Started.")]);
    chat.end_turn("end_turn");
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    chat.advance_clock(60_000);
    chat
}

#[test]
fn permission_request_between_turns_waits_for_the_user() {
    let mut chat = request_permission_between_turns();
    chat.decide(Choice::Approve);
    assert_eq!(chat.last_frame()["result"]["outcome"]["optionId"], "allow_once");
    chat.advance_clock(5_000);
    chat.send_updates([call_update(json!({"status": "completed"}))]);
    chat.advance_clock(2_000);
    assert_eq!(chat.format_transcript(), "> Go | Started. [execute:completed]");

    let mut chat = request_permission_between_turns();
    chat.command(Command::Stop);
    assert!(chat.list_frames().any(|frame| frame["result"]["outcome"]["outcome"] == "cancelled"));
    assert!(chat.list_frames().any(|frame| frame["method"] == "session/cancel"));
    chat.send_updates([agent("Late")]);
    assert_eq!(chat.format_transcript(), "> Go | Started. [execute:aborted] (stopped)");
}

#[test]
fn permission_request_between_turns_survives_a_reload() {
    let mut chat = request_permission_between_turns().reload();
    chat.initialize();
    chat.send_updates([user("Go"), agent("Started.")]);
    chat.receive_frame(&json!({"method": "_yew-chatbot/turn_end", "params": {"sessionId": "s1", "result": {}}}));
    chat.respond_to("session/load", json!({"result": {}}));
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    assert_eq!(chat.format_transcript(), "> Go | Started. [execute:awaiting-approval] (streaming)");
    chat.decide(Choice::Approve);
    assert_eq!(chat.last_frame()["result"]["outcome"]["optionId"], "allow_once");
}

#[test]
fn turn_of_another_client_is_not_added_to_the_last_reply() {
    let mut chat = start_turn();
    chat.send_updates([agent("Mine")]);
    chat.end_turn("end_turn");
    chat.send_updates([user("Other"), agent("Theirs")]);
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    assert_eq!((chat.format_transcript().as_str(), chat.state().question), ("> Go | Mine", None));
}

#[test]
fn elicitation_is_a_form_and_a_withdrawn_one_closes() {
    let mut chat = start_turn();
    let params = json!({"sessionId": "s1", "mode": "form", "message": "Which?", "requestedSchema": {"type": "object"}});
    chat.receive_frame(&json!({"id": "a", "method": "elicitation/create", "params": params}));
    let response = InputResponse::Accept(json!({"branch": "main"}).into());
    chat.command(Command::Respond { id: chat.state().input_request.unwrap().id.clone(), response });
    assert_eq!(chat.last_frame()["result"], json!({"action": "accept", "content": {"branch": "main"}}));

    chat.receive_frame(&json!({"id": "b", "method": "elicitation/create", "params": params}));
    assert!(chat.state().input_request.is_some());
    chat.receive_frame(&json!({"method": "$/cancel_request", "params": {"requestId": "b"}}));
    assert!(chat.state().input_request.is_none());
}

#[test]
fn unknown_and_malformed_frames_leave_the_turn_running() {
    let mut chat = start_turn();
    chat.send_updates([json!({"sessionUpdate": "hologram"}), json!({"sessionUpdate": "tool_call"}), json!(7)]);
    chat.receive_frame(&json!({"method": "session/update", "params": {"sessionId": "other", "update": agent("No")}}));
    chat.receive_frame(&json!({"id": 99, "result": null}));
    chat.receive_frame(&json!([]));
    chat.receive_frame(&json!({"id": "x", "method": "fs/write_text_file", "params": {}}));
    assert_eq!((&chat.last_frame()["id"], &chat.last_frame()["error"]["code"]), (&json!("x"), &json!(-32601)));
    chat.send_updates([agent("Yes")]);
    assert_eq!(chat.format_transcript(), "> Go | Yes (streaming)");
    assert!(chat.host_events.iter().any(|event| matches!(event, ChatEvent::Error(ChatError::MalformedFrame { .. }))));
}

#[test]
fn reload_rejoins_a_running_turn_and_its_approval() {
    let mut chat = start_turn();
    chat.send_updates([agent("So"), command_call()]);
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    let mut chat = chat.reload();
    chat.load_session([user("Go"), agent("So"), command_call()], true);
    chat.request_permission(0, &command_call(), &PERMISSION_KINDS);
    chat.decide(Choice::Approve);
    assert_eq!(chat.last_frame()["result"]["outcome"]["optionId"], "allow_once");
    chat.send_updates([call_update(json!({"status": "completed"}))]);
    chat.receive_frame(&json!({"method": "_yew-chatbot/turn_end", "params": {"sessionId": "s1", "result": {}}}));
    assert_eq!((chat.format_transcript().as_str(), chat.count_prompts()), ("> Go | So [execute:completed]", 0));
}

#[test]
fn replay_adds_only_the_turns_that_the_stored_copy_lacks() {
    let mut chat = start_turn();
    chat.send_updates([agent("Stored")]);
    chat.end_turn("end_turn");
    let mut chat = chat.reload();
    let gemini_context = user("<session_context>\nToday is Monday");
    let tool_result = user("[Function Response: read_file]");
    chat.load_session(
        [gemini_context, user("Go"), agent("Replayed"), user("Go"), agent("A"), tool_result, agent("B")],
        false,
    );
    assert_eq!(chat.format_transcript(), "> Go | Stored | > Go | AB");

    let mut chat = chat.reload();
    chat.load_session([user("A summary after compaction"), agent("Fine")], false);
    assert_eq!(chat.format_transcript(), "> Go | Stored | > Go | AB");
}

#[test]
fn dropped_socket_interrupts_a_turn_that_cannot_be_rejoined() {
    let mut chat = start_turn();
    chat.send_updates([agent("Hal")]);
    chat.close_socket(1006, "");
    chat.advance_clock(1000);
    chat.load_session([user("Go"), agent("Half")], false);
    assert_eq!((chat.format_transcript().as_str(), chat.count_prompts()), ("> Go | Half (interrupted)", 1));
    assert_eq!(chat.state().error, Some(ChatError::Interrupted));
}

#[test]
fn exit_is_named_and_a_lost_session_is_replaced() {
    let mut chat = start_turn();
    chat.send_updates([agent("Bye")]);
    chat.close_socket(4000, "SIGKILL");
    assert_eq!(chat.state().error, Some(ChatError::AgentExited { detail: "SIGKILL".into() }));
    chat.send_message("Again");
    chat.initialize();
    chat.respond_to("session/load", json!({"error": {"code": -32002, "message": "Not found"}}));
    chat.respond_to("session/new", json!({"result": {"sessionId": "s2"}}));
    assert_eq!(chat.last_frame()["params"]["prompt"], json!([{"type": "text", "text": "Again"}]));
    assert_eq!((chat.state().notice, &*chat.state().conversation_id), (Some(ChatError::SessionLost), "acp:s2"));
}

#[test]
fn other_load_error_keeps_the_session_of_a_conversation_with_messages() {
    let mut chat = start_turn();
    chat.end_turn("end_turn");
    let mut chat = chat.reload();
    chat.initialize();
    chat.respond_to(
        "session/load",
        json!({"error": {"code": -32603, "message": "Internal", "data": {"details": "locked"}}}),
    );
    assert!(matches!(chat.state().error, Some(ChatError::Server { message, .. }) if message == "Internal: locked"));
    assert_eq!((&chat.last_frame()["method"], &*chat.state().conversation_id), (&json!("session/load"), "acp:s1"));
}

#[test]
fn needed_login_and_other_version_are_named() {
    let mut chat = connect();
    chat.respond_to("session/new", json!({"error": {"code": -32000, "message": "No key"}}));
    assert_eq!(chat.state().error, Some(ChatError::LoginRequired { detail: "No key".into() }));

    let mut chat = Harness::new(Config::acp("/acp"), Host::default());
    chat.respond_to("initialize", json!({"result": {"protocolVersion": 2}}));
    assert_eq!(chat.state().error, Some(ChatError::ProtocolVersion { version: "2".into() }));
}

#[test]
fn text_file_is_embedded_and_an_unsupported_one_is_named() {
    let file = FilePart {
        name: Some("a b.txt".into()),
        media_type: "text/plain".into(),
        url: Some("data:text/plain;base64,SGk=".into()),
        ..FilePart::default()
    };
    let send_file = || Command::Send(Outgoing { text: "Read".into(), files: vec![file.clone()], payload: None });
    let mut chat = open_session(json!({}));
    chat.command(send_file());
    let expected = json!({"uri": "attachment:///a%20b.txt", "mimeType": "text/plain", "text": "Hi"});
    assert_eq!(chat.last_frame()["params"]["prompt"][1]["resource"], expected);

    let mut chat = Harness::new(Config::acp("/acp"), Host::default());
    chat.respond_to("initialize", json!({"result": {"protocolVersion": 1}}));
    chat.respond_to("session/new", json!({"result": {"sessionId": "s1"}}));
    chat.command(send_file());
    assert_eq!(
        (chat.state().error, chat.count_prompts()),
        (Some(ChatError::FileUnsupported { name: "a b.txt".into() }), 0)
    );
}

#[test]
fn grouped_options_and_legacy_modes_are_settings() {
    let groups = json!([{"group": "g", "name": "Local", "options": [{"value": "small", "name": "Small"}]}]);
    let options =
        json!([{"id": "model", "currentValue": "small", "options": groups}, {"id": "fast", "currentValue": true}]);
    let chat = open_session(json!({"configOptions": options}));
    let [model] = chat.state().config_options.to_vec().try_into().unwrap();
    assert_eq!(model.choices[0].group.as_deref(), Some("Local"));

    let mut chat =
        open_session(json!({"modes": {"currentModeId": "ask", "availableModes": [{"id": "ask"}, {"id": "plan"}]}}));
    chat.command(Command::SetConfigOption { id: "mode".into(), value: "plan".into() });
    assert_eq!(chat.last_frame()["params"], json!({"sessionId": "s1", "modeId": "plan"}));
    assert_eq!(chat.state().config_options.as_slice()[0].value, "ask");
    chat.respond_to("session/set_mode", json!({"result": {}}));
    assert_eq!(chat.state().config_options.as_slice()[0].value, "plan");
}

#[test]
fn directory_uses_only_the_declared_methods() {
    let start_list = |capabilities: Value| {
        let mut exchange = Acp.query_directory(&Config::acp("/acp"), DirectoryQuery::List { cursor: None }).unwrap();
        let result = json!({"protocolVersion": 1, "agentCapabilities": {"sessionCapabilities": capabilities}});
        (exchange.handle_frame(&json!({"id": 1, "result": result}).to_string()), exchange)
    };
    assert!(matches!(start_list(json!({})).0, DirectoryStep::Finish(Ok(page)) if page.entries.is_empty()));

    let (step, mut exchange) = start_list(json!({"list": {}}));
    assert!(matches!(step, DirectoryStep::Write(frame) if frame.contains("session/list")));
    let response = json!({"id": 2, "result": {"sessions": [{"sessionId": "s1"}, {}], "nextCursor": "2"}});
    let DirectoryStep::Finish(Ok(page)) = exchange.handle_frame(&response.to_string()) else { panic!("no page") };
    assert_eq!((page.entries.len(), &*page.entries[0].conversation_id), (1, "acp:s1"));
    assert_eq!((page.next_cursor.as_deref(), page.is_undeletable), (Some("2"), true));
}
