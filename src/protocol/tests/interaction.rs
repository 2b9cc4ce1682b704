//! What requests carry after a form, edited arguments, an edited message or a branch switch.

use serde_json::{Value, json};

use super::{
    ag_ui::{call, finished, interrupted, result, text},
    create_chat_with_message, sse, with_tools,
};
use crate::{
    engine::{Choice, Command, Host, Incoming, Input, Outgoing, harness::Harness},
    model::{Event, InputRequest, InputResponse},
    protocol::{Config, Outbound},
};

fn start_ag_ui() -> Harness {
    create_chat_with_message(Config::ag_ui("/agent").body(json!({"state": {"cart": []}})), Host::default())
}

fn respond(chat: &mut Harness, response: InputResponse) {
    let id = chat.state().input_request.expect("a form is open").id.clone();
    chat.command(Command::Respond { id, response });
}

fn approve_edited(chat: &mut Harness, input: Value) {
    let question = chat.state().question.expect("an approval request is open").id;
    chat.command(Command::ApproveEdited { question, input: input.into() });
}

fn edit_message(chat: &mut Harness, index: usize, text: &str) {
    let id = chat.state().messages.get(index).unwrap().id.clone();
    chat.command(Command::EditMessage { id, message: Outgoing { text: text.into(), ..Outgoing::default() } });
}

fn list_roles(chat: &Harness) -> Vec<Value> {
    chat.body()["messages"].as_array().unwrap().iter().map(|message| message["role"].clone()).collect()
}

#[test]
fn typed_text_answers_an_interrupt_once() {
    for (mut interrupt, text, expected) in [
        (json!({"responseSchema": {"type": "boolean"}}), "yes", json!(true)),
        (json!({"reason": "confirmation"}), "no", json!(false)),
        (json!({"message": "Which year?"}), "2024", json!("2024")),
    ] {
        interrupt["id"] = "i".into();
        let mut chat = start_ag_ui();
        chat.stream_and_close(sse(&json!([interrupted(interrupt)])));
        let mut chat = chat.reload();
        chat.send_message(text);
        assert_eq!(chat.body()["resume"], json!([{"interruptId": "i", "status": "resolved", "payload": expected}]));
        assert_eq!(list_roles(&chat), ["user"]);
        chat.stream_and_close(sse(&json!([self::text("t", "Done"), finished()])));
        chat.send_message("thanks");
        assert_eq!(chat.body().get("resume"), None);
    }
}

#[test]
fn form_on_a_call_is_answered_through_resume_alone() {
    let schema = json!({"type": "object", "properties": {"approved": {"type": "boolean"}, "pin": {"type": "string"}}, "required": ["approved", "pin"]});
    let start = || {
        let mut chat = start_ag_ui();
        chat.stream_and_close(sse(&json!([
            call("c", "pay", None),
            interrupted(json!({"id": "i", "toolCallId": "c", "responseSchema": schema}))
        ])));
        assert_eq!((chat.state().question, chat.state().error), (None, None));
        chat
    };
    let (mut chat, value) = (start(), json!({"approved": true, "pin": "1"}));
    respond(&mut chat, InputResponse::Accept(value.clone().into()));
    assert_eq!(chat.body()["resume"][0]["payload"], value);
    chat.stream_and_close(sse(&json!([result("c", "Paid"), finished()])));
    assert_eq!(chat.format_transcript(), "> hi | [pay:completed]");

    let cancelled = json!([{"interruptId": "i", "status": "cancelled"}]);
    let mut chat = start();
    respond(&mut chat, InputResponse::Decline);
    assert_eq!(chat.body()["resume"], cancelled);

    let mut chat = start();
    chat.command(Command::Stop);
    chat.send_message("next");
    assert_eq!(
        (chat.body()["resume"].take(), list_roles(&chat)),
        (cancelled, ["user", "assistant", "user"].map(Value::from).to_vec())
    );
}

#[test]
fn interrupts_of_stored_format_1_are_cancelled_once() {
    let mut chat = start_ag_ui();
    chat.stream_and_close(sse(&json!([text("t", "Which year?"), finished()])));
    chat.saved.as_mut().unwrap().note = Some(json!({"questions": ["i"], "state": {"cart": ["tea"]}}).into());
    let mut chat = chat.reload();
    chat.send_message("2024");
    assert_eq!(
        (&chat.body()["resume"][0]["status"], &chat.body()["state"]["cart"]),
        (&json!("cancelled"), &json!(["tea"]))
    );
    chat.stream_and_close(sse(&json!([finished()])));
    chat.send_message("next");
    assert_eq!(chat.body().get("resume"), None);
}

#[test]
fn edited_args_are_sent_and_survive_the_servers_copy_of_the_call() {
    let arguments = json!({"type": "TOOL_CALL_CHUNK", "delta": r#"{"amount":9}"#});
    for (properties, can_edit) in [(json!({"approved": {}}), false), (json!({"approved": {}, "editedArgs": {}}), true)]
    {
        let interrupt = json!({"id": "i", "toolCallId": "c", "responseSchema": {"properties": properties}});
        let mut chat = start_ag_ui();
        let user_message = chat.body()["messages"][0].take();
        chat.stream_and_close(sse(&json!([call("c", "pay", None), arguments, interrupted(interrupt)])));
        assert_eq!(chat.state().question.unwrap().can_edit, can_edit);
        if !can_edit {
            continue;
        }
        approve_edited(&mut chat, json!({"amount": 5}));
        assert_eq!(chat.body()["resume"][0]["payload"], json!({"approved": true, "editedArgs": {"amount": 5}}));
        let stored_call = json!({"id": "c", "function": {"name": "pay", "arguments": r#"{"amount":9}"#}});
        let snapshot = json!({"type": "MESSAGES_SNAPSHOT", "messages": [user_message, {"id": "c", "role": "assistant", "toolCalls": [stored_call]}]});
        chat.stream_and_close(sse(&json!([
            call("c", "pay", None),
            arguments,
            result("c", "Paid"),
            snapshot,
            finished()
        ])));
        chat.send_message("next");
        assert_eq!(chat.body()["messages"][1]["toolCalls"][0]["function"]["arguments"], r#"{"amount":5}"#);
    }
}

#[test]
fn edited_client_call_reaches_the_model_on_every_protocol() {
    let arguments = r#"{"amount":"nine"}"#;
    let function = json!({"name": "pay", "arguments": arguments});
    let item = json!({"type": "function_call", "call_id": "c", "name": "pay", "arguments": arguments});
    for (config, frames) in [
        (
            Config::ai_sdk("/"),
            json!([{"type": "tool-input-available", "toolCallId": "c", "toolName": "pay", "input": {"amount": "nine"}}, "[DONE]"]),
        ),
        (
            Config::ag_ui("/"),
            json!([call("c", "pay", None), {"type": "TOOL_CALL_CHUNK", "delta": arguments}, finished()]),
        ),
        (
            Config::openai("/", "m"),
            json!([{"choices": [{"delta": {"tool_calls": [{"id": "c", "function": function}]}}]}, "[DONE]"]),
        ),
        (Config::responses("/", "m"), json!([{"type": "response.completed", "response": {"output": [item]}}])),
    ] {
        let mut host = with_tools(&["pay"]);
        host.tools[0].needs_approval = true;
        let mut chat = create_chat_with_message(config, host);
        chat.stream_and_close(sse(&frames));
        approve_edited(&mut chat, json!({"amount": "five"}));
        chat.end_tool(0, Ok("Paid"));
        // Once as the call's arguments, and once in its result.
        let body = chat.body().to_string();
        assert_eq!((body.matches("five").count(), body.matches("nine").count()), (2, 0), "{body}");
    }
}

#[test]
fn edit_and_branch_switch_send_the_state_of_their_own_path() {
    let add_item =
        |item: &str| json!({"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/cart/-", "value": item}]});
    let mut chat = start_ag_ui();
    for item in ["milk", "tea", "jam"] {
        chat.stream_and_close(sse(&json!([add_item(item), text("t", item), finished()])));
        chat.send_message("more");
    }
    chat.stream_and_close(sse(&json!([text("t", "Enough"), finished()])));
    edit_message(&mut chat, 2, "cake");
    assert_eq!((chat.body()["state"].take(), list_roles(&chat).len()), (json!({"cart": ["milk"]}), 3));
    chat.stream_and_close(sse(&json!([add_item("cake"), text("t", "cake"), finished()])));

    for (index, expected) in [(0, json!(["milk", "tea", "jam"])), (1, json!(["milk", "cake"]))] {
        let mut chat = chat.reload();
        let message_id = chat.state().messages.get(2).unwrap().id.clone();
        chat.command(Command::SelectBranch { message_id, index });
        chat.send_message("next");
        assert_eq!(chat.body()["state"]["cart"], expected);
    }
}

#[test]
fn edit_keeps_the_servers_redaction_of_the_turns_before_it() {
    for id_prefix in ["", "db-"] {
        let mut chat = Harness::new(Config::ag_ui("/agent"), Host::default());
        chat.send_message("Use 4111");
        chat.stream_and_close(sse(&json!([text("a", "Saved"), finished()])));
        chat.send_message("Discarded");
        let mut listed = chat.body()["messages"].take();
        listed[0]["content"] = "Use ****".into();
        for message in listed.as_array_mut().unwrap() {
            message["id"] = format!("{id_prefix}{}", message["id"].as_str().unwrap()).into();
        }
        chat.stream_and_close(sse(
            &json!([{"type": "MESSAGES_SNAPSHOT", "messages": listed}, text("b", "Yes"), finished()]),
        ));
        edit_message(&mut chat, 2, "Edited");
        chat.stream_and_close(sse(&json!([text("c", "No"), finished()])));
        chat.send_message("next");
        let contents: Vec<_> =
            chat.body()["messages"].as_array().unwrap().iter().map(|it| it["content"].clone()).collect();
        assert_eq!(contents, ["Use ****", "Saved", "Edited", "No", "next"]);
    }
}

#[test]
fn edit_omits_the_approval_request_of_the_discarded_reply() {
    let mut chat = start_ag_ui();
    chat.stream_and_close(sse(&json!([call("c", "rm", None), interrupted(json!({"id": "i", "toolCallId": "c"}))])));
    chat.command(Command::Stop);
    edit_message(&mut chat, 0, "Edited");
    assert_eq!((chat.body().get("resume"), list_roles(&chat)), (None, vec![json!("user")]));
    chat.stream_and_close(sse(&json!([call("c", "rm", None), interrupted(json!({"id": "j", "toolCallId": "c"}))])));
    chat.decide(Choice::Approve);
    assert_eq!(
        chat.body()["resume"],
        json!([{"interruptId": "j", "status": "resolved", "payload": {"approved": true}}])
    );
}

#[test]
fn custom_backend_receives_input_responses() {
    #[derive(PartialEq)]
    struct Silent;
    impl crate::Backend for Silent {
        fn run(&self, _: crate::BackendCommand) -> futures::stream::LocalBoxStream<'static, Event> {
            Box::pin(futures::stream::empty())
        }
    }
    let mut chat = create_chat_with_message(Config::custom(Silent), Host::default());
    chat.emit_events([
        Event::InputRequest(InputRequest::new("year", json!({"type": "integer"})).into()),
        Event::Finish,
    ]);
    let response = InputResponse::Accept(json!(2024).into());
    respond(&mut chat, response.clone());
    let Some((_, Outbound::Custom(command))) = chat.sent_requests.last() else { panic!("the backend got no command") };
    assert_eq!(command.input_requests[0].response, Some(response));
}

/// A chat that was stopped at the interrupt `i`, which is an approval request or a form.
fn start_at_stopped_interrupt(is_approval: bool) -> Harness {
    let mut chat = start_ag_ui();
    chat.stream_and_close(sse(&match is_approval {
        true => json!([call("c", "pay", None), interrupted(json!({"id": "i", "toolCallId": "c"}))]),
        false => json!([text("t", "Which year?"), interrupted(json!({"id": "i"}))]),
    }));
    chat.command(Command::Stop);
    chat
}

/// Completes a turn in a new branch, and selects the first branch again.
fn run_other_branch(chat: &mut Harness) {
    edit_message(chat, 0, "edited");
    chat.stream_and_close(sse(&json!([text("e", "Hello"), finished()])));
    let message_id = chat.state().messages.get(0).unwrap().id.clone();
    chat.command(Command::SelectBranch { message_id, index: 0 });
}

/// Sends a message and retries it three times. Only every second request may carry the cancellation.
fn assert_cancellation_alternates(mut chat: Harness, reject_request: fn(&mut Harness)) {
    chat.send_message("next");
    for is_cancellation_expected in [true, false, true] {
        let expected = is_cancellation_expected.then(|| json!([{"interruptId": "i", "status": "cancelled"}]));
        assert_eq!(chat.body().get("resume"), expected.as_ref());
        reject_request(&mut chat);
        chat = chat.reload();
        chat.command(Command::Retry);
    }
    chat.stream_and_close(sse(&json!([text("u", "Done"), finished()])));
    chat.send_message("thanks");
    reject_request(&mut chat);
    chat.command(Command::Retry);
    assert_eq!(chat.body().get("resume"), None);
}

#[test]
fn cancellation_in_a_reselected_branch_alternates_until_the_server_accepts_the_request() {
    let rejections: [fn(&mut Harness); 2] = [
        |chat| chat.respond_with_body(422, ""),
        |chat| chat.stream_and_close(sse(&json!([{"type": "RUN_ERROR", "message": "Unknown interrupt"}]))),
    ];
    for reject_request in rejections {
        for is_approval in [true, false] {
            let mut chat = start_at_stopped_interrupt(is_approval);
            run_other_branch(&mut chat);
            assert_cancellation_alternates(chat, reject_request);
        }
    }
}

#[test]
fn cancellation_that_is_rejected_as_invalid_alternates_until_the_server_accepts_the_request() {
    for is_approval in [true, false] {
        assert_cancellation_alternates(start_at_stopped_interrupt(is_approval), |chat| chat.respond_with_body(422, ""));
    }
}

#[test]
fn rejection_in_a_reselected_branch_is_omitted_after_the_server_rejects_it() {
    let mut chat = start_ag_ui();
    chat.stream_and_close(sse(&json!([call("c", "pay", None), interrupted(json!({"id": "i", "toolCallId": "c"}))])));
    chat.decide(Choice::Reject("no".into()));
    chat.stream_and_close(sse(&json!([{"type": "RUN_ERROR", "message": "Overloaded"}])));
    run_other_branch(&mut chat);
    chat.command(Command::Retry);
    assert_eq!(chat.body()["resume"][0]["payload"]["approved"], false);
    chat.respond_with_body(422, "");
    chat.command(Command::Retry);
    assert_eq!(chat.body().get("resume"), None);
    assert_eq!(list_roles(&chat), ["user", "assistant", "tool"]);
}

#[test]
fn always_approve_does_not_cover_another_call_that_may_have_run() {
    let mut chat = start_ag_ui();
    let interrupts = ["a", "b"].map(|id| json!({"id": id, "toolCallId": id}));
    let finish = json!({"type": "RUN_FINISHED", "outcome": {"type": "interrupt", "interrupts": interrupts}});
    chat.stream_and_close(sse(&json!([call("a", "pay", None), call("b", "pay", None), finish])));
    chat.input(Input::Online(false));
    chat.decide(Choice::Approve);
    chat.decide(Choice::Approve);
    chat.receive(Incoming::NetworkError);
    chat.decide(Choice::ApproveAlways);
    let call = chat.state().question.expect("an approval request is open").call;
    assert_eq!((call.wire_id().as_str(), call.may_have_run), ("b", true));
}
