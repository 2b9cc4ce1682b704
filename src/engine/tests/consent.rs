//! Approval requests from the server, on Asgard.

use std::rc::Rc;

use serde_json::json;

use super::asgard::*;
use crate::engine::{Activity, ChatEvent, Choice, Command, Host, Incoming, Ruling, harness::Harness};

fn stream_approval_requests(chat: &mut Harness, calls: &[(u32, &str)]) {
    let starts: String = calls.iter().map(|(sequence, name)| start(*sequence, name)).collect();
    chat.stream_and_close(starts + &consent(calls) + &done());
}

fn start_chat_awaiting_approval(calls: &[(u32, &str)]) -> Harness {
    let mut chat = start_chat_with_message();
    stream_approval_requests(&mut chat, calls);
    chat
}

/// The decisions in the last request, as `id result reason`.
fn list_posted_decisions(chat: &Harness) -> Vec<String> {
    let words = |answer: &serde_json::Value| {
        ["toolCallId", "result", "denyReason"].map(|key| answer[key].as_str().unwrap().to_owned()).join(" ")
    };
    chat.body()["toolCallConsents"].as_array().unwrap().iter().map(|answer| words(answer).trim().to_owned()).collect()
}

#[test]
fn approval_requests_are_sequential_and_decisions_share_one_post() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write"), (1, "Bash")]);
    let first = chat.state().question.unwrap();
    assert_eq!((first.position, first.count, chat.state().activity), (1, 2, Activity::AwaitingApproval));
    chat.decide(Choice::Approve);
    chat.command(Command::Decide { question: first.id, choice: Choice::Approve });
    assert_eq!((chat.state().question.unwrap().position, count_posts(&chat)), (2, 1));
    chat.decide(Choice::Reject("wrong account".into()));
    assert_eq!(list_posted_decisions(&chat), ["t0 ALLOW_ONCE", "t1 DENY_ONCE wrong account"]);

    let denied = complete(1, "Bash", json!({"isError": true, "toolCallResult": "denied"}));
    chat.stream_and_close([denied, start(5, "Write"), ok(5, "Write"), text("m", "Done"), done()].concat());
    assert_eq!(chat.format_transcript(), "> hi | [Write:completed] [Bash:rejected] Done");
}

#[test]
fn approve_always_covers_only_that_tool() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write"), (1, "Bash"), (2, "Write")]);
    chat.decide(Choice::ApproveAlways);
    assert_eq!(chat.state().question.unwrap().call.name, "Bash");
    chat.decide(Choice::Approve);
    assert_eq!(list_posted_decisions(&chat), ["t0 ALLOW_ALWAYS", "t1 ALLOW_ONCE", "t2 ALLOW_ALWAYS"]);
}

#[test]
fn call_decided_by_policy_never_awaits_approval() {
    let policy = |call: &crate::Shared<crate::ToolCall>| {
        Some(if call.name == "Read" { Ruling::Allow } else { Ruling::Deny("read only".into()) })
    };
    let mut chat = start_chat_with_host(Host { policy: Some(Rc::new(policy)), ..Host::default() });
    stream_approval_requests(&mut chat, &[(0, "Read"), (1, "Bash")]);
    assert_eq!(list_posted_decisions(&chat), ["t0 ALLOW_ONCE", "t1 DENY_ONCE read only"]);
    assert!(!chat.host_events.iter().any(|event| matches!(event, ChatEvent::ApprovalRequested(_))));
}

#[test]
fn rejected_post_repeats_approval_request() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write")]);
    chat.decide(Choice::Reject("no".into()));
    chat.respond_with_body(500, "");
    assert_eq!(
        (chat.format_transcript().as_str(), chat.state().error.is_some()),
        ("> hi | [Write:awaiting-approval] (streaming)", true)
    );
    chat.decide(Choice::Approve);
    assert_eq!((list_posted_decisions(&chat), chat.state().error), (vec!["t0 ALLOW_ONCE".to_owned()], None));
}

#[test]
fn stop_withdraws_approval_requests_and_calls_stay_aborted() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write")]);
    chat.command(Command::Stop);
    chat.send_message("next");
    assert!(list_posted_decisions(&chat)[0].starts_with("t0 DENY_ONCE The run was stopped"));
    chat.stream_and_close(complete(0, "Write", json!({"isError": true})) + &done());
    assert_eq!(chat.format_transcript(), "> hi | [Write:aborted] (stopped) | > next (sending)");
}

#[test]
fn stored_approval_request_is_shown_once_with_or_without_replay() {
    for replay in [String::new(), consent(&[(0, "Write")])] {
        let mut chat = start_chat_awaiting_approval(&[(0, "Write")]).reload();
        chat.respond_with_body(200, &channel("IDLE"));
        chat.stream_and_close(replay + &done());
        assert_eq!(chat.state().question.unwrap().count, 1);
        chat.decide(Choice::Approve);
        chat.stream_and_close(ok(0, "Write") + &done());
        assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi | [Write:completed]", 1));
    }
}

#[test]
fn rejected_call_requested_in_later_turn_is_added_there() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write")]);
    chat.decide(Choice::Reject("".into()));
    chat.stream_and_close(done());
    chat.send_message("try again");
    chat.stream_and_close(consent(&[(0, "Write")]) + &done());
    assert_eq!(
        chat.format_transcript(),
        "> hi | [Write:rejected] | > try again | [Write:awaiting-approval] (streaming)"
    );
}

/// A chat that repeats its approval requests, because neither its POST nor the resync got a response.
fn lose_approval_post(calls: &[(u32, &str)]) -> Harness {
    let mut chat = start_chat_awaiting_approval(calls);
    calls.iter().for_each(|_| chat.decide(Choice::Approve));
    chat.receive(Incoming::NetworkError);
    chat.receive(Incoming::NetworkError);
    assert!(chat.state().question.unwrap().call.may_have_run);
    chat
}

#[test]
fn delivered_approval_outranks_second_decision() {
    let second_thoughts: [fn(&mut Harness); 2] =
        [|chat| chat.decide(Choice::Reject("".into())), |chat| chat.command(Command::Stop)];
    for think_again in second_thoughts {
        let mut chat = lose_approval_post(&[(0, "Write"), (1, "Bash")]);
        think_again(&mut chat);
        chat.stream_and_close([start(5, "Write"), ok(5, "Write"), ok(6, "Bash"), done()].concat());
        assert!(
            chat.format_transcript().starts_with("> hi | [Write:completed] [Bash:completed]"),
            "{}",
            chat.format_transcript()
        );
        assert_eq!(count_posts(&chat), 2);
    }
}

#[test]
fn second_decision_is_posted_after_resync_confirms_or_is_rejected() {
    for stays_in_doubt in [false, true] {
        let mut chat = lose_approval_post(&[(0, "Write")]);
        chat.decide(Choice::Approve);
        chat.respond_with_body(503, "");
        chat.decide(Choice::Reject("".into()));
        assert_eq!(count_posts(&chat), 2);
        if stays_in_doubt {
            chat.respond_with_body(405, "")
        } else {
            chat.stream_and_close(done())
        }
        assert_eq!(
            (list_posted_decisions(&chat), chat.calls()[0].may_have_run),
            (vec!["t0 DENY_ONCE".to_owned()], stays_in_doubt)
        );
    }
}

#[test]
fn second_decision_does_not_apply_to_later_request() {
    let mut chat = lose_approval_post(&[(0, "Write")]);
    chat.decide(Choice::Approve);
    chat.stream_and_close(ok(0, "Write") + &consent(&[(1, "Bash")]) + &done());
    assert_eq!(chat.format_transcript(), "> hi | [Write:completed] [Bash:awaiting-approval] (streaming)");
    assert_eq!((chat.state().question.unwrap().call.may_have_run, count_posts(&chat)), (false, 2));
}

#[test]
fn result_of_call_approved_elsewhere_replaces_rejection() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write")]);
    chat.decide(Choice::Reject("".into()));
    chat.respond_with_body(400, "");
    chat.decide(Choice::Reject("".into()));
    chat.stream_and_close(ok(0, "Write") + &done());
    chat.respond_with_body(200, &channel("IDLE"));
    assert_eq!((chat.format_transcript().as_str(), count_posts(&chat)), ("> hi | [Write:completed]", 2));
}

#[test]
fn approval_request_on_deleted_channel_expires() {
    let mut chat = lose_approval_post(&[(0, "Write")]);
    chat.decide(Choice::Approve);
    chat.respond_with_body(404, "");
    assert_eq!(chat.format_transcript(), "> hi | [Write:aborted] (interrupted)");
    assert_eq!((chat.state().error, count_posts(&chat)), (Some(crate::ChatError::ApprovalExpired), 2));
}

#[test]
fn late_output_replaces_the_unknown_outcome_of_a_stopped_approval() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write")]);
    chat.decide(Choice::Approve);
    chat.command(Command::Stop);
    chat.advance_clock(10_000);
    chat.command(Command::Stop);
    assert!(chat.calls()[0].may_have_run);
    let mut chat = chat.reload();
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(ok(0, "Write") + &done());
    assert_eq!((chat.calls()[0].status.as_str(), chat.calls()[0].may_have_run), ("completed", false));
}

#[test]
fn stopped_approval_that_ran_under_a_new_id_keeps_one_call() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write")]);
    chat.decide(Choice::Approve);
    chat.stream_and_close("");
    chat.command(Command::Stop);
    let mut chat = chat.reload();
    chat.respond_with_body(200, &channel("IDLE"));
    chat.stream_and_close(ok(5, "Write") + &done());
    assert_eq!(chat.calls().iter().map(|call| call.status.as_str()).collect::<Vec<_>>(), ["completed"]);
}

#[test]
fn response_whose_run_failed_is_not_requested_again() {
    let mut chat = start_chat_awaiting_approval(&[(0, "Write")]);
    chat.decide(Choice::Reject("".into()));
    let mut chat = chat.reload();
    for _ in 0..2 {
        chat.respond_with_body(200, &channel("ERROR"));
        chat.stream_and_close(done());
        assert!(chat.state().question.is_none());
        chat = chat.reload();
    }
}
