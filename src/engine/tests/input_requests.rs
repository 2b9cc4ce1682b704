//! Forms and edited arguments.

use std::rc::Rc;

use serde_json::{Value, json};

use super::custom::{create_config, get_last_command};
use crate::{
    engine::{Activity, Command, Head, Host, Incoming, Ruling, harness::Harness},
    model::{
        ApprovalOptions, ChatError, Delivery, Event, InputRequest, InputResponse, Json, Segment, Shared, ToolCall,
        ToolCallStatus, ToolDefinition,
    },
};

/// A chat whose first response consists of `events`.
fn start_chat(host: Host, events: impl IntoIterator<Item = Event>) -> Harness {
    let mut chat = Harness::new(create_config(), host);
    chat.send_message("hi");
    chat.emit_events(events.into_iter().chain([Event::Finish]));
    chat
}

fn ask_user(input: Value) -> Harness {
    start_chat(Host { ask_user: true, ..Host::default() }, [Event::call("q", "ask_user", input)])
}

fn create_request(call_id: Option<&'static str>) -> Event {
    let request = InputRequest::new("i1", json!({"type": "boolean"}));
    Event::InputRequest(InputRequest { call_id: call_id.map(Into::into), ..request }.into())
}

fn request_confirmation() -> Harness {
    start_chat(Host::default(), [Event::text("t", "Sure?"), create_request(None)])
}

fn respond(chat: &mut Harness, response: InputResponse) {
    let id = chat.state().input_request.expect("a form is open").id.clone();
    chat.command(Command::Respond { id, response });
}

fn accept(value: Value) -> InputResponse {
    InputResponse::Accept(value.into())
}

fn get_result(chat: &Harness) -> String {
    chat.calls()[0].result.as_ref().unwrap().to_string()
}

/// The responses that a request would carry now.
fn list_responses(chat: &Harness) -> Vec<InputResponse> {
    let requests = chat.engine.conversation().input_requests;
    requests.iter().filter(|it| it.delivery != Delivery::Omitted).filter_map(|it| it.response.clone()).collect()
}

fn reject_request(chat: &mut Harness, status: u16) {
    chat.respond(Head { status, ..Head::default() }, [Incoming::End]);
}

#[test]
fn question_survives_a_reload_and_takes_one_valid_response() {
    let mut chat = ask_user(json!({"question": "Which?", "options": ["Red", "Blue"], "multiple": true})).reload();
    assert_eq!((chat.state().phase(), chat.state().question), ("awaiting-input", None));
    let id = chat.state().input_request.unwrap().id.clone();
    for answer in [json!(["Green"]), json!([]), json!(["Red", "Blue"]), json!(["Red"])] {
        chat.command(Command::Respond { id: id.clone(), response: accept(json!({ "answer": answer })) });
    }
    assert_eq!((get_result(&chat).as_str(), chat.sent_requests.len()), (r#"["Red","Blue"]"#, 1));
    assert_eq!(chat.reload().state().input_request, None);
}

#[test]
fn typed_text_answers_a_question_and_is_no_message() {
    let mut chat = ask_user(json!({"question": "Which?", "options": ["Red", "Blue"]}));
    assert!(chat.state().accepts_text_response());
    chat.send_message("neither");
    assert_eq!((get_result(&chat).as_str(), chat.state().messages.len(), chat.state().queue.len()), ("neither", 2, 0));
}

#[test]
fn question_can_be_declined_or_stopped() {
    let mut declined = ask_user(json!({"question": "Name?"}));
    respond(&mut declined, InputResponse::Decline);
    assert_eq!(get_result(&declined), "The user declined to answer.");

    let mut stopped = ask_user(json!({"question": "Name?"}));
    stopped.command(Command::Stop);
    assert_eq!(stopped.format_transcript(), "> hi | [ask_user:aborted] (stopped)");
    assert!(stopped.engine.conversation().input_requests.is_empty() && !stopped.calls()[0].may_have_run);
}

#[test]
fn question_without_text_is_returned_to_the_model() {
    let chat = ask_user(json!({"options": ["Red"]}));
    assert_eq!((chat.calls()[0].status, chat.sent_requests.len()), (ToolCallStatus::Error, 2));
}

#[test]
fn server_question_is_answered_as_a_result_or_as_edited_arguments() {
    let questions = json!([
        {"question": "Size?", "options": [{"label": "S", "description": "Small"}]},
        {"question": "Extras?", "options": [{"label": "Milk"}], "multiSelect": true},
    ]);
    let call = Event::call("q", "AskUserQuestion", json!({ "questions": questions }));
    let (value, answers) =
        (json!({"answer1": "S", "answer2": ["Milk", "Ice"]}), json!({"Size?": "S", "Extras?": "Milk, Ice"}));

    let mut chat = start_chat(Host::default(), [call.clone()]);
    assert!(!chat.state().accepts_text_response());
    respond(&mut chat, accept(value.clone()));
    assert_eq!(get_result(&chat).parse::<Value>().unwrap(), json!({ "answers": answers }));

    let options = ApprovalOptions { can_edit: true, ..ApprovalOptions::default() };
    let approval = Event::ApprovalRequest { id: "q".into(), ticket: "t".into(), reason: None };
    let mut chat =
        start_chat(Host::default(), [call, Event::ApprovalOptions { id: "q".into(), options }, approval]).reload();
    respond(&mut chat, accept(value));
    let answer = &get_last_command(&chat).answers[0];
    assert!(answer.verdict.is_approval());
    assert_eq!(answer.call.input.as_ref().unwrap().deserialize::<Value>().unwrap()["answers"], answers);
}

#[test]
fn typed_yes_answers_a_boolean_request_and_other_text_is_queued() {
    let mut chat = request_confirmation().reload();
    chat.send_message("what is this?");
    assert_eq!((chat.state().activity, chat.state().queue.len()), (Activity::AwaitingInput, 1));
    chat.send_message("yes");
    assert_eq!(list_responses(&chat), [accept(json!(true))]);
    assert!(matches!(chat.state().messages.last().unwrap().segments.last(), Some(Segment::Input(_))));
    chat.emit_events([Event::text("u", "Done")]);
    assert_eq!(list_responses(&chat), []);
}

#[test]
fn stop_cancels_a_request_until_the_next_response_acknowledges_that() {
    let mut chat = request_confirmation();
    chat.command(Command::Stop);
    chat.send_message("never mind");
    assert_eq!(list_responses(&chat), [InputResponse::Cancel]);
    chat.emit_events([Event::Finish]);
    assert_eq!(list_responses(&chat), []);
}

#[test]
fn cancellation_that_the_server_rejects_does_not_block_the_chat() {
    let mut chat = request_confirmation();
    chat.command(Command::Stop);
    chat.send_message("never mind");
    reject_request(&mut chat, 409);
    chat.command(Command::Retry);
    assert_eq!((list_responses(&chat), chat.sent_requests.len()), (vec![], 3));
}

#[test]
fn response_is_kept_for_a_retry_unless_the_server_finds_it_invalid() {
    let mut chat = request_confirmation();
    respond(&mut chat, accept(json!(true)));
    reject_request(&mut chat, 422);
    assert_eq!(chat.state().messages.last().unwrap().segments.len(), 1);
    respond(&mut chat, accept(json!(false)));
    reject_request(&mut chat, 503);
    let mut chat = chat.reload();
    chat.command(Command::Retry);
    assert_eq!((list_responses(&chat), chat.state().input_request), (vec![accept(json!(false))], None));
}

#[test]
fn uncertain_response_is_sent_both_ways_until_the_server_accepts_one() {
    let mut chat = request_confirmation();
    respond(&mut chat, accept(json!(true)));
    chat.receive(Incoming::NetworkError);
    for expected_count in [1, 0, 1] {
        chat.command(Command::Retry);
        assert_eq!(list_responses(&chat).len(), expected_count);
        reject_request(&mut chat, 409);
    }
}

#[test]
fn response_that_runs_a_tool_is_never_sent_twice() {
    let mut chat = start_chat(Host::default(), [Event::call("c", "pay", json!({})), create_request(Some("c"))]);
    respond(&mut chat, accept(json!(true)));
    reject_request(&mut chat, 503);
    respond(&mut chat, accept(json!(true)));
    chat.receive(Incoming::NetworkError);
    assert!(chat.calls()[0].may_have_run);
    assert_eq!(list_responses(&chat), [InputResponse::Cancel]);
}

#[test]
fn request_expires() {
    let request = InputRequest { expires_at: Some(5_000), ..InputRequest::new("i1", json!({})) };
    let mut chat = start_chat(Host::default(), [Event::InputRequest(request.into())]);
    chat.advance_clock(5_000);
    assert_eq!((chat.state().error, chat.state().input_request), (Some(ChatError::ApprovalExpired), None));
}

#[test]
fn edited_arguments_are_validated_and_pass_the_policy_before_they_run() {
    let schema = json!({"properties": {"amount": {"type": "integer"}}});
    let tools = vec![ToolDefinition { needs_approval: true, ..ToolDefinition::new("refund", "", schema) }];
    let policy = |call: &Shared<ToolCall>| {
        (call.input.as_ref()?.object().count("amount")? > 100).then(|| Ruling::Deny("too much".into()))
    };
    let host = Host { tools, policy: Some(Rc::new(policy)), ..Host::default() };
    let create_input = |amount: Value| Json::from(json!({ "amount": amount }));
    let approve_with = |amount: Value| {
        let mut chat = start_chat(host.clone(), [Event::call("c", "refund", create_input(json!(50)))]);
        chat.command(Command::ApproveEdited {
            question: chat.state().question.unwrap().id,
            input: create_input(amount),
        });
        chat
    };
    assert_eq!(approve_with(json!("ten")).format_transcript(), "> hi | [refund:awaiting-approval] (streaming)");
    assert_eq!(approve_with(json!(500)).calls()[0].status, ToolCallStatus::Rejected);
    let call = approve_with(json!(10)).started_tools[0].1.clone();
    assert_eq!([&call.input, &call.original_input], [&Some(create_input(json!(10))), &Some(create_input(json!(50)))]);
}
