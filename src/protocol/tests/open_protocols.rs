//! What holds on the three protocols whose conversation the page keeps.

use serde_json::{Value, json};

use super::{create_chat_with_message, next_history, sse, with_history, with_tools};
use crate::{
    engine::{ChatEvent, Choice, Command, Host, Ruling, harness::Harness},
    model::{ChatError, Conversation, Message, ToolCallStatus},
    protocol::Config,
    storage::{Records, SnapshotWriter},
};

/// A protocol, and how it spells a piece of text, a call of `pick` and the end. `$` stands for a JSON string.
struct Dialect {
    config: Config,
    text: &'static str,
    call: &'static [&'static str],
    end: &'static str,
}

fn dialects() -> [Dialect; 3] {
    [
        Dialect {
            config: Config::ai_sdk("/chat"),
            text: r#"{"type":"text-delta","id":"t","delta":$}"#,
            call: &[r#"{"type":"tool-input-available","toolCallId":"c","toolName":"pick","input":{}}"#],
            end: r#"{"type":"finish"}"#,
        },
        Dialect {
            config: Config::ag_ui("/agent"),
            text: r#"{"type":"TEXT_MESSAGE_CHUNK","messageId":"t","delta":$}"#,
            call: &[
                r#"{"type":"TOOL_CALL_START","toolCallId":"c","toolCallName":"pick"}"#,
                r#"{"type":"TOOL_CALL_END","toolCallId":"c"}"#,
            ],
            end: r#"{"type":"RUN_FINISHED"}"#,
        },
        Dialect {
            config: Config::openai("/v1", "m"),
            text: r#"{"choices":[{"delta":{"content":$}}]}"#,
            call: &[r#"{"choices":[{"delta":{"tool_calls":[{"id":"c","function":{"name":"pick"}}]}}]}"#],
            end: "[DONE]",
        },
    ]
}

impl Dialect {
    fn text(&self, string: &str) -> String {
        self.text.replace('$', string)
    }

    /// A chat whose model has called `pick`.
    fn calling(&self, host: Host) -> Harness {
        let mut chat = create_chat_with_message(self.config.clone(), host);
        chat.stream_and_close(sse(&json!([self.call, &[self.end]].concat())));
        chat
    }
}

fn with_gated_tool() -> Host {
    let mut host = with_tools(&["pick"]);
    host.tools[0].needs_approval = true;
    host
}

#[test]
fn a_character_cut_between_its_surrogates_is_whole() {
    for dialect in dialects() {
        let mut chat = create_chat_with_message(dialect.config.clone(), Host::default());
        chat.stream(sse(&json!([dialect.text(r#""晴\ud83c""#)])));
        assert_eq!(chat.format_transcript(), "> hi | 晴 (streaming)");
        chat.stream_and_close(sse(&json!([dialect.text(r#""\udf24!""#), dialect.end])));
        assert_eq!(chat.format_transcript(), "> hi | 晴🌤!");
    }
}

#[test]
fn a_malformed_frame_is_reported_an_unknown_one_ignored_and_the_reply_goes_on() {
    for dialect in dialects() {
        let mut chat = create_chat_with_message(dialect.config.clone(), Host::default());
        let odd = json!({"type": "hologram", "choices": null});
        chat.stream_and_close(sse(&json!([
            "{oops",
            odd,
            dialect.text("null"),
            dialect.text("7"),
            dialect.text(r#""ok""#),
            dialect.end
        ])));
        assert_eq!((chat.format_transcript().as_str(), chat.state().error), ("> hi | ok", None));
        let errors =
            chat.host_events.iter().filter(|event| matches!(event, ChatEvent::Error(ChatError::MalformedFrame { .. })));
        assert_eq!(errors.count(), 1);
    }
}

#[test]
fn the_model_learns_who_refused_and_that_stop_is_no_refusal() {
    for dialect in dialects() {
        let mut refused = dialect.calling(with_gated_tool());
        refused.decide(Choice::Reject("Not now".into()));
        assert!(refused.body().to_string().contains("The user refused this call, and said: Not now"));

        let policy = Some(std::rc::Rc::new(|_: &_| Some(Ruling::Deny("".into()))) as _);
        let blocked = dialect.calling(Host { policy, ..with_gated_tool() }).body().to_string();
        assert!(blocked.contains("A policy blocked this call.") && !blocked.contains("refused"));

        for (host, expected) in
            [(with_gated_tool(), "stopped before it finished"), (with_tools(&["pick"]), "outcome is unknown")]
        {
            let mut stopped = dialect.calling(host);
            stopped.command(Command::Stop);
            let history = next_history(&mut stopped).to_string();
            assert!(history.contains(expected) && !history.contains("refused"), "{history}");
        }
    }
}

#[test]
fn a_handler_that_never_returns_is_stopped_and_the_model_told_why() {
    for dialect in dialects() {
        let mut chat = dialect.calling(with_tools(&["pick"]));
        chat.advance_clock(5 * 60_000);
        assert_eq!(chat.calls()[0].status, ToolCallStatus::Aborted);
        assert!(next_history(&mut chat).to_string().contains("took too long"));
    }
}

#[test]
fn regenerating_leaves_the_old_reply_out() {
    for dialect in dialects() {
        let mut chat = create_chat_with_message(dialect.config.clone(), Host::default());
        let first = chat.body()["messages"].take();
        chat.stream_and_close(sse(&json!([dialect.text(r#""one""#), dialect.end])));
        chat.command(Command::Regenerate);
        assert_eq!(chat.body()["messages"], first);
        chat.stream_and_close(sse(&json!([dialect.text(r#""two""#), dialect.end])));
        assert_eq!(chat.format_transcript(), "> hi | two");
    }
}

#[test]
fn a_history_in_either_form_gives_the_request_that_the_conversation_did() {
    for dialect in dialects() {
        let mut chat = dialect.calling(with_tools(&["pick"]));
        chat.end_tool(0, Ok("blue"));
        chat.stream_and_close(sse(&json!([dialect.text(r#""Blue.""#), dialect.end])));
        let ours: Vec<Message> = chat.state().messages.iter().map(|message| Message::clone(message)).collect();
        let sent = next_history(&mut chat);
        for history in [json!(ours), sent.clone()] {
            let mut seeded = Harness::new(dialect.config.clone(), with_history(&history));
            assert_eq!(seeded.format_transcript(), "> hi | [pick:completed] Blue.");
            // A stored text does not say whether it was streamed.
            let plain = |messages: &Value| messages.to_string().replace(r#""state":"done","#, "");
            assert_eq!(plain(&next_history(&mut seeded)), plain(&sent));
        }
    }
}

#[test]
fn a_bad_history_names_the_message_at_fault() {
    for dialect in dialects() {
        let history = json!([{"role": "user", "content": "a", "parts": []}, {"role": "robot", "parts": []}]);
        let notice = Harness::new(dialect.config, with_history(&history)).state().notice;
        assert_eq!(notice, Some(ChatError::History { detail: "message 2: unknown role `robot`".into() }));
    }
}

#[test]
fn is_cut_short_is_read_back_from_storage_and_from_history() {
    let mut chat = create_chat_with_message(Config::openai("/v1", "m"), Host::default());
    chat.stream_and_close(sse(
        &json!([{"choices": [{"delta": {"content": "Your refund"}, "finish_reason": "length"}]}]),
    ));
    let list_flags =
        |conversation: &Conversation| Vec::from_iter(conversation.messages.iter().map(|it| it.is_cut_short));

    let (saved, mut records) = (chat.saved.unwrap(), Records::default());
    assert!(SnapshotWriter::default().write(&saved, "1".into()).unwrap().apply(&mut records));
    assert_eq!(list_flags(SnapshotWriter::read(records).unwrap().conversation()), [false, true]);

    let history = json!(saved.messages);
    assert_eq!(history[1]["isCutShort"], true);
    let seeded = Harness::new(Config::openai("/v1", "m"), with_history(&history));
    assert_eq!(list_flags(&seeded.saved.unwrap()), [false, true]);
}
