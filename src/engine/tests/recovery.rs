//! Retry, Stop and reload on the stateless protocols: no tool runs twice, and no outcome is misreported.

use std::rc::Rc;

use serde_json::{Value, json};

use crate::{
    engine::{
        Activity, Choice, Command, Head, Host, Incoming, Input, Outgoing, Ruling, Time,
        harness::{Harness, encode_frames},
    },
    model::{ChatError, FilePart, Rating, ToolCallStatus},
    protocol::Config,
};

fn start_chat(config: Config) -> Harness {
    let mut chat = Harness::new(config, Host::default());
    chat.send_message("hi");
    chat
}

fn start_ai_sdk_chat() -> Harness {
    start_chat(Config::ai_sdk("/chat"))
}

fn stream_ai_sdk_answer(chat: &mut Harness, text: &str) {
    let delta = json!({"type": "text-delta", "id": "t", "delta": text});
    chat.stream_and_close(encode_frames(&json!([{"type": "start"}, delta, {"type": "finish"}, "[DONE]"])));
}

fn build_ag_ui_call(id: &str, name: &str) -> String {
    encode_frames(&json!([
        {"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name},
        {"type": "TOOL_CALL_END", "toolCallId": id},
    ]))
}

/// An AG-UI chat in which the server has requested approval for `pay`.
fn request_payment_approval() -> Harness {
    let mut chat = start_chat(Config::ag_ui("/agent"));
    let outcome = json!({"type": "interrupt", "interrupts": [{"id": "i1", "reason": "tool_call", "toolCallId": "c1"}]});
    chat.stream_and_close(
        build_ag_ui_call("c1", "pay") + &encode_frames(&json!([{"type": "RUN_FINISHED", "outcome": outcome}])),
    );
    chat
}

fn stream_run_error(chat: &mut Harness) {
    chat.stream_and_close(encode_frames(&json!([{"type": "RUN_STARTED"}, {"type": "RUN_ERROR", "message": "Busy"}])));
}

#[test]
fn retry_keeps_finished_steps_and_regenerate_drops_them() {
    let mut chat = start_chat(Config::ag_ui("/agent"));
    let rest = json!([
        {"type": "TOOL_CALL_RESULT", "toolCallId": "c1", "messageId": "r", "content": "Sent"},
        {"type": "TEXT_MESSAGE_CHUNK", "messageId": "t", "delta": "I sen"},
    ]);
    chat.stream(build_ag_ui_call("c1", "send_email") + &encode_frames(&rest));
    let mut chat = chat.reload();
    chat.command(Command::Retry);
    assert_eq!(chat.body()["messages"].as_array().unwrap().last().unwrap()["content"], "Sent");
    let answer = json!([{"type": "TEXT_MESSAGE_CHUNK", "messageId": "u", "delta": "Done"}, {"type": "RUN_FINISHED"}]);
    chat.stream_and_close(encode_frames(&answer));
    assert_eq!(chat.format_transcript(), "> hi | [send_email:completed] Done");
    chat.command(Command::Regenerate);
    assert_eq!(chat.body()["messages"].as_array().unwrap().len(), 1);
}

#[test]
fn interrupted_approval_has_unknown_outcome_and_is_not_sent_again() {
    let interruptions: [fn(Harness) -> Harness; 3] = [
        |mut chat| {
            chat.receive(Incoming::NetworkError);
            chat
        },
        |chat| chat.reload(),
        |mut chat| {
            chat.command(Command::Stop);
            chat
        },
    ];
    for (interrupt, has_headers) in interruptions.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut chat = request_payment_approval();
        chat.decide(Choice::Approve);
        if has_headers {
            chat.stream("");
        }
        let mut chat = interrupt(chat);
        assert_eq!((chat.calls()[0].status, chat.calls()[0].may_have_run), (ToolCallStatus::Aborted, true));
        if chat.state().can_retry {
            chat.command(Command::Retry)
        } else {
            chat.send_message("next")
        }
        let body = chat.body().to_string();
        assert!(body.contains("outcome is unknown") && !body.contains(r#""approved":true"#), "{body}");
    }
}

#[test]
fn approval_that_was_never_sent_is_not_reported_as_unknown() {
    let mut stopped = request_payment_approval();
    stopped.command(Command::Stop);
    assert!(!stopped.calls()[0].may_have_run);

    let mut rejected_by_server = request_payment_approval();
    rejected_by_server.decide(Choice::Approve);
    rejected_by_server.respond_with_body(429, "");
    assert!(!rejected_by_server.state().question.unwrap().call.may_have_run);
}

#[test]
fn approval_stays_pending_after_an_immediate_run_error() {
    let mut chat = request_payment_approval();
    chat.decide(Choice::Approve);
    let resume = chat.body()["resume"].clone();
    stream_run_error(&mut chat);
    let mut chat = chat.reload();
    chat.command(Command::Retry);
    assert_eq!(chat.body()["resume"], resume);

    stream_run_error(&mut chat);
    chat.send_message("never mind");
    assert_eq!(chat.body()["resume"][0]["interruptId"], "i1");
    assert_ne!(chat.body()["resume"][0]["payload"]["approved"], true);
}

#[test]
fn cancellation_stays_pending_across_messages_until_a_run_finishes() {
    let mut chat = request_payment_approval();
    chat.command(Command::Stop);
    for text in ["one", "two"] {
        chat.send_message(text);
        assert_eq!(chat.body()["resume"], json!([{"interruptId": "i1", "status": "cancelled"}]));
        stream_run_error(&mut chat);
    }
    chat.command(Command::Retry);
    chat.stream_and_close(encode_frames(&json!([{"type": "RUN_FINISHED"}])));
    chat.send_message("three");
    assert_eq!(chat.body()["resume"], Value::Null);
}

#[test]
fn uncertain_interrupt_is_sent_both_ways_until_the_server_accepts_one() {
    let mut chat = request_payment_approval();
    chat.decide(Choice::Approve);
    chat.receive(Incoming::NetworkError);
    for has_resume in [true, false, true] {
        chat.command(Command::Retry);
        assert_eq!(chat.body()["resume"].is_array(), has_resume);
        assert!(chat.body().to_string().contains("outcome is unknown"));
        stream_run_error(&mut chat);
    }
}

#[test]
fn regenerate_after_stop_names_no_dropped_interrupt() {
    let mut chat = request_payment_approval();
    chat.command(Command::Stop);
    chat.command(Command::Regenerate);
    assert_eq!((&chat.body()["resume"], chat.body()["messages"].as_array().unwrap().len()), (&Value::Null, 1));
}

#[test]
fn request_id_is_reused_only_while_the_request_is_unanswered() {
    let chat = start_chat(Config::ag_ui("/agent"));
    let run_id = chat.body()["runId"].clone();
    let mut chat = chat.reload();
    assert_eq!(chat.state().error, Some(ChatError::Unconfirmed));
    chat.command(Command::Retry);
    assert_eq!(chat.body()["runId"], run_id);
    stream_run_error(&mut chat);
    chat.command(Command::Retry);
    assert_ne!(chat.body()["runId"], run_id);
}

#[test]
fn silence_is_reported_after_30_seconds_and_ends_as_a_timeout() {
    let mut chat = start_ai_sdk_chat();
    chat.advance_clock(29_999);
    assert!(!chat.state().is_stalled);
    chat.advance_clock(1);
    assert!(chat.state().is_stalled && chat.state().can_stop());
    chat.advance_clock(600_000);
    assert_eq!((chat.state().error, chat.state().is_stalled), (Some(ChatError::Timeout), false));
}

#[test]
fn stall_clears_on_a_frame_and_retry_keeps_the_open_call() {
    let mut chat = start_chat(Config::ag_ui("/agent"));
    chat.stream("");
    chat.advance_clock(30_000);
    chat.receive(Incoming::Bytes(build_ag_ui_call("c1", "deploy").into()));
    assert!(!chat.state().is_stalled);
    chat.command(Command::Retry);
    assert_eq!(chat.sent_requests.len(), 1);
    chat.advance_clock(30_000);
    chat.command(Command::Retry);
    assert_eq!((chat.sent_requests.len(), chat.state().activity), (2, Activity::Running));
    assert!(chat.body().to_string().contains("outcome is unknown"));
}

#[test]
fn stop_pauses_the_queue_until_it_is_sent() {
    let mut chat = start_ai_sdk_chat();
    chat.stream("");
    chat.send_message("queued");
    chat.command(Command::Stop);
    let mut chat = chat.reload();
    assert!(chat.state().is_queue_paused && chat.sent_requests.is_empty());
    chat.send_message("instead");
    stream_ai_sdk_answer(&mut chat, "OK");
    assert_eq!(chat.format_transcript(), "> hi | (stopped) | > instead | OK");
    chat.command(Command::SendQueue);
    assert!(chat.format_transcript().ends_with("OK | > queued (sending)") && !chat.state().is_queue_paused);
}

#[test]
fn rejected_attachment_can_be_removed_from_an_earlier_message() {
    let mut chat = Harness::new(Config::ai_sdk("/chat"), Host::default());
    let file = FilePart { name: Some("a.docx".into()), url: Some("data:;base64,AA".into()), ..FilePart::default() };
    chat.command(Command::Send(Outgoing { files: vec![file], ..Outgoing::default() }));
    stream_ai_sdk_answer(&mut chat, "OK");
    chat.send_message("more");
    chat.respond_with_body(413, "");
    let (message, file) = chat.state().removable_files.pop().unwrap();
    chat.command(Command::RemoveFile { message, file });
    assert_eq!(chat.state().removable_files, []);
    chat.command(Command::Retry);
    assert_eq!(chat.body()["messages"][0]["parts"], json!([{"type": "text", "text": "[a.docx]"}]));
}

#[test]
fn error_survives_a_reload() {
    let mut chat = start_ai_sdk_chat();
    chat.respond_with_body(500, r#"{"error": "No model"}"#);
    assert_eq!(chat.reload().state().error, Some(ChatError::Http { status: 500, message: Some("No model".into()) }));
}

#[test]
fn reload_before_the_headers_reads_the_stream_route() {
    let mut chat = start_ai_sdk_chat().reload();
    assert_eq!(chat.request().method, "GET");
    stream_ai_sdk_answer(&mut chat, "Hello");
    assert_eq!((chat.format_transcript().as_str(), chat.state().error), ("> hi | Hello", None));

    let mut chat = start_ai_sdk_chat().reload();
    chat.respond(Head { status: 204, ..Head::default() }, [Incoming::End]);
    assert_eq!(
        (chat.format_transcript().as_str(), chat.state().error),
        ("> hi (failed)", Some(ChatError::Unconfirmed))
    );
}

#[test]
fn replay_of_the_previous_run_does_not_answer_a_lost_message() {
    let mut chat = start_ai_sdk_chat();
    stream_ai_sdk_answer(&mut chat, "Hello");
    chat.send_message("bye");
    let mut chat = chat.reload();
    stream_ai_sdk_answer(&mut chat, "Hello");
    assert_eq!(chat.format_transcript(), "> hi | Hello | > bye (failed)");
}

#[test]
fn backoff_ignores_a_change_of_the_system_clock() {
    let mut chat = start_ai_sdk_chat();
    let job = chat.stream("");
    chat.engine.handle(Input::Incoming(job, Incoming::NetworkError), Time { monotonic_ms: 2_000, unix_ms: 7_200_000 });
    let monotonic_ms = chat.engine.deadline().unwrap();
    let effects = chat.engine.handle(Input::Timer, Time { monotonic_ms, unix_ms: 3_600_000 });
    assert!(effects.iter().any(|effect| matches!(effect, crate::engine::Effect::Send(..))));
}

#[test]
fn regenerate_clears_the_rating() {
    let mut chat = start_ai_sdk_chat();
    stream_ai_sdk_answer(&mut chat, "Hello");
    let message = chat.state().messages.last().unwrap().id.clone();
    chat.command(Command::Rated { message, rating: Rating::Bad, comment: "".into() });
    chat.command(Command::Regenerate);
    stream_ai_sdk_answer(&mut chat, "Hi");
    assert_eq!(chat.state().messages.last().unwrap().rating, None);
}

#[test]
fn new_body_applies_without_ending_the_reply_and_reset_reports_the_new_id() {
    let mut chat = start_ai_sdk_chat();
    chat.input(Input::Config(Config::ai_sdk("/chat").body(json!({"page": 2})).into()));
    stream_ai_sdk_answer(&mut chat, "Hello");
    assert_eq!(chat.format_transcript(), "> hi | Hello");
    chat.command(Command::Reset);
    chat.send_message("again");
    assert_eq!(chat.body()["page"], 2);
    assert_eq!(chat.conversation_ids, ["c1", chat.body()["id"].as_str().unwrap()]);
}

#[test]
fn call_with_incomplete_arguments_has_unknown_outcome_unless_its_run_failed() {
    let start = encode_frames(&json!([{"type": "TOOL_CALL_START", "toolCallId": "c1", "toolCallName": "pay"}]));
    let error = encode_frames(&json!([{"type": "RUN_ERROR", "message": "Busy"}]));
    for (frames, may_have_run) in [(start.clone(), true), (start + &error, false)] {
        let mut chat = start_chat(Config::ag_ui("/agent"));
        chat.stream_and_close(frames);
        assert_eq!(chat.calls()[0].may_have_run, may_have_run);
    }
}

#[test]
fn replay_that_is_interrupted_early_keeps_the_unknown_outcome() {
    let mut chat = start_ai_sdk_chat();
    let call = json!({"type": "tool-input-available", "toolCallId": "c1", "toolName": "pay", "input": {}});
    chat.stream(encode_frames(&json!([{"type": "start"}, call])));
    let mut chat = chat.reload();
    chat.stream(encode_frames(&json!([{"type": "start"}])));
    chat.command(Command::Stop);
    assert!(chat.calls()[0].may_have_run);
}

#[test]
fn retry_after_a_stopped_retry_drops_the_partial_text() {
    let mut chat = start_chat(Config::ag_ui("/agent"));
    chat.stream_and_close(encode_frames(&json!([{"type": "TEXT_MESSAGE_CHUNK", "messageId": "t", "delta": "Hel"}])));
    chat.command(Command::Retry);
    chat.command(Command::Stop);
    let mut chat = chat.reload();
    chat.command(Command::Retry);
    assert_eq!(chat.body()["messages"].as_array().unwrap().len(), 1);
}

#[test]
fn replay_of_the_previous_run_is_recognized_after_a_second_reload() {
    let mut chat = start_ai_sdk_chat();
    stream_ai_sdk_answer(&mut chat, "Hello");
    chat.send_message("bye");
    let mut chat = chat.reload();
    chat.stream("");
    let mut chat = chat.reload();
    stream_ai_sdk_answer(&mut chat, "Hello");
    assert_eq!(chat.format_transcript(), "> hi | Hello | > bye (failed)");
}

#[test]
fn only_a_message_with_no_response_may_have_arrived() {
    let may_have_arrived = |chat: &Harness| chat.state().messages.get(0).unwrap().may_have_arrived;
    let mut chat = start_ai_sdk_chat();
    chat.receive(Incoming::NetworkError);
    assert!(may_have_arrived(&chat) && may_have_arrived(&chat.reload()));
    chat.command(Command::Retry);
    stream_ai_sdk_answer(&mut chat, "Hello");
    assert!(!may_have_arrived(&chat));

    let mut rejected = start_ai_sdk_chat();
    rejected.respond_with_body(429, "");
    assert!(!may_have_arrived(&rejected));
}

fn build_approval_response() -> String {
    encode_frames(&json!([
        {"type": "start", "messageId": "m"},
        {"type": "tool-input-available", "toolCallId": "c1", "toolName": "pay", "input": {}},
        {"type": "tool-approval-request", "toolCallId": "c1", "approvalId": "a1"},
    ]))
}

/// Chats that were reloaded while an approval had no response: one from the policy, and one for each choice of the user.
fn reload_with_approval_in_flight() -> [Harness; 3] {
    [None, Some(Choice::Approve), Some(Choice::ApproveAlways)].map(|choice| {
        let ruling = choice.is_none().then_some(Ruling::Allow);
        let host = Host { policy: Some(Rc::new(move |_| ruling.clone())), ..Host::default() };
        let mut chat = Harness::new(Config::ai_sdk("/chat"), host);
        chat.send_message("hi");
        chat.stream_and_close(build_approval_response() + &encode_frames(&json!([{"type": "finish"}, "[DONE]"])));
        choice.into_iter().for_each(|choice| chat.decide(choice));
        assert_eq!(chat.sent_requests.len(), 2);
        chat.reload()
    })
}

#[test]
fn approval_in_flight_is_repeated_only_by_the_warned_user() {
    // The stream route replays the previous response, or one that cannot be recognized as such.
    for extra_frames in [json!([]), json!([{"type": "text-delta", "id": "t", "delta": "New"}])] {
        for mut chat in reload_with_approval_in_flight() {
            let end = encode_frames(&extra_frames) + &encode_frames(&json!([{"type": "finish"}, "[DONE]"]));
            chat.stream_and_close(build_approval_response() + &end);
            assert_eq!((chat.sent_requests.len(), chat.request().method), (1, "GET"));
            assert!(chat.state().question.unwrap().call.may_have_run);

            let mut chat = chat.reload();
            assert!(chat.sent_requests.is_empty() && chat.state().question.unwrap().call.may_have_run);
            chat.decide(Choice::Approve);
            assert_eq!(chat.request().method, "POST");
        }
    }
}

#[test]
fn approval_in_flight_has_unknown_outcome_if_stale_replay_is_stopped() {
    for mut chat in reload_with_approval_in_flight() {
        chat.stream(build_approval_response());
        chat.command(Command::Stop);
        assert_eq!((chat.calls()[0].status, chat.calls()[0].may_have_run), (ToolCallStatus::Aborted, true));
    }
}

#[test]
fn approval_that_the_response_requests_again_has_not_run() {
    let response = build_approval_response() + &encode_frames(&json!([{"type": "finish"}, "[DONE]"]));
    let mut chat = start_ai_sdk_chat();
    chat.stream_and_close(&response);
    chat.decide(Choice::Approve);
    chat.stream_and_close(encode_frames(&json!([
        {"type": "tool-approval-request", "toolCallId": "c1", "approvalId": "a1"},
        {"type": "finish"},
        "[DONE]",
    ])));
    let call = chat.state().question.unwrap().call;
    assert_eq!((call.may_have_run, &call.decision), (false, &None));
}

#[test]
fn rejected_retry_of_held_approval_keeps_its_warning() {
    let mut chat = start_ai_sdk_chat();
    chat.stream_and_close(build_approval_response() + &encode_frames(&json!([{"type": "finish"}, "[DONE]"])));
    chat.decide(Choice::Approve);
    chat.stream_and_close(encode_frames(&json!([{"type": "error", "errorText": "Overloaded"}])));
    assert!(chat.calls()[0].may_have_run);
    chat.command(Command::Retry);
    chat.respond_with_body(503, "");
    assert!(chat.state().question.unwrap().call.may_have_run);
}

#[test]
fn unread_regeneration_is_not_taken_for_the_reply_to_the_next_message() {
    let mut chat = start_ai_sdk_chat();
    stream_ai_sdk_answer(&mut chat, "One");
    chat.command(Command::Regenerate);
    let mut chat = chat.reload();
    chat.send_message("two");
    let reloaded = chat.reload();
    assert_eq!((reloaded.sent_requests.len(), reloaded.state().error), (0, Some(ChatError::Unconfirmed)));

    stream_ai_sdk_answer(&mut chat, "Two");
    chat.send_message("three");
    assert_eq!(chat.reload().request().method, "GET");
}
