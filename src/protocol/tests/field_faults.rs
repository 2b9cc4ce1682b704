//! Faults that chat widgets are known for, tried on all four protocols.

use serde_json::{Value, json};

use super::{sse, with_tools};
use crate::{
    engine::{ChatEvent, Head, Host, Incoming, harness::Harness},
    model::{ChatError, ToolCallStatus},
    protocol::Config,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wire {
    Asgard,
    AiSdk,
    AgUi,
    OpenAi,
}
use Wire::*;

const ALL: [Wire; 4] = [Asgard, AiSdk, AgUi, OpenAi];
/// Those on which the server reports the results of calls.
const AGENTS: [Wire; 3] = [Asgard, AiSdk, AgUi];

impl Wire {
    fn create_chat_with_message(self, host: Host) -> Harness {
        let config = match self {
            Asgard => Config::asgard("/bot").greeting(false),
            AiSdk => Config::ai_sdk("/chat"),
            AgUi => Config::ag_ui("/agent"),
            OpenAi => Config::openai("/v1", "m"),
        };
        let mut chat = Harness::new(config, host);
        if self == Asgard {
            chat.respond_with_body(404, "");
        }
        chat.send_message("hi");
        chat
    }

    /// A chat that has been answered with `frames` and a proper end, in one write.
    fn play(self, frames: &[Value]) -> Harness {
        let mut chat = self.create_chat_with_message(with_tools(if self == OpenAi { &["a", "b", "c"] } else { &[] }));
        chat.stream_and_close(self.body(frames));
        assert_eq!(chat.state().error, None, "{self:?}");
        assert!(!chat.host_events.iter().any(|event| matches!(event, ChatEvent::Error(_))), "{self:?}");
        chat
    }

    fn body(self, frames: &[Value]) -> String {
        let end = match self {
            Asgard => fact("run.done", "runDone", Value::Null),
            AiSdk => json!({"type": "finish", "finishReason": null, "messageMetadata": null}),
            AgUi => json!({"type": "RUN_FINISHED", "outcome": null, "result": null}),
            OpenAi => json!("[DONE]"),
        };
        let step = (self == AiSdk).then(|| json!({"type": "start-step"}));
        sse(&step.into_iter().chain(frames.iter().cloned()).chain([end]).collect())
    }

    fn text(self, id: &str, delta: &str) -> Value {
        match self {
            Asgard => {
                fact("message.delta", "messageDelta", json!({"message": {"messageId": id, "text": delta, "idx": null}}))
            }
            AiSdk => json!({"type": "text-delta", "id": id, "delta": delta, "providerMetadata": null}),
            AgUi => json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": id, "delta": delta, "role": null}),
            OpenAi => json!({"choices": [{"delta": {"content": delta, "tool_calls": null}}], "error": null}),
        }
    }

    /// A call of the tool `name`, which is also its id. Every optional field is null.
    fn call(self, name: &str) -> Value {
        match self {
            Asgard => fact("tool_call.start", "toolCallStart", asgard_call(name)),
            AiSdk => json!({"type": "tool-input-available", "toolCallId": name, "toolName": name, "input": {},
                "title": null, "dynamic": null, "providerExecuted": null}),
            AgUi => json!({"type": "TOOL_CALL_START", "toolCallId": name, "toolCallName": name,
                "parentMessageId": null, "subagentRunId": null}),
            OpenAi => json!({"choices": [{"delta": {"content": null, "tool_calls": [
                {"id": name, "index": null, "type": null, "function": {"name": name, "arguments": "{}"}}]}}]}),
        }
    }

    fn result(self, name: &str, output: Option<&str>) -> Value {
        let (mut fields, key) = match self {
            Asgard => (asgard_call(name), "toolCallResult"),
            AiSdk => (json!({"type": "tool-output-available", "toolCallId": name}), "output"),
            _ => (json!({"type": "TOOL_CALL_RESULT", "toolCallId": name, "messageId": format!("r{name}")}), "content"),
        };
        if let Some(output) = output {
            fields[key] = output.into();
        }
        if self == Asgard { fact("tool_call.complete", "toolCallComplete", fields) } else { fields }
    }

    fn failure(self, name: &str, words: &str) -> Value {
        match self {
            Asgard => {
                let mut frame = self.result(name, Some(words));
                frame["fact"]["toolCallComplete"]["isError"] = true.into();
                frame
            }
            AiSdk => json!({"type": "tool-output-error", "toolCallId": name, "errorText": words}),
            _ => json!({"type": "MESSAGES_SNAPSHOT", "messages": [
                {"id": "r", "role": "tool", "toolCallId": name, "content": words, "error": words}]}),
        }
    }
}

fn fact(name: &str, key: &str, fact: Value) -> Value {
    json!({"eventType": format!("asgard.{name}"), "requestId": null, "fact": {key: fact, "runError": null}})
}

fn asgard_call(name: &str) -> Value {
    json!({"processId": name, "callSeq": 0, "toolUseId": null, "parentToolUseId": null, "isError": null,
        "toolCall": {"toolName": name, "toolsetName": null, "parameter": null, "reason": null}})
}

fn results(chat: &Harness) -> Vec<String> {
    chat.calls().iter().map(|call| call.result.as_ref().map(ToString::to_string).unwrap_or_default()).collect()
}

#[test]
fn framing_does_not_depend_on_how_the_bytes_arrive() {
    for wire in ALL {
        let plain = wire.body(&[wire.text("t", "台北は"), wire.text("t", "晴れ🌤")]);
        let framings = [
            plain.replace('\n', "\r\n"),
            plain.replace('\n', "\r"),
            plain.replace("data: ", "data:"),
            plain.replace("data: ", ": hi\n\nretry: 5\ndata:\n\ndata: "),
            plain.replace(",\"", ",\ndata: \""),
            ["\u{feff}", &plain].concat(),
            plain.trim_end().to_owned(),
        ];
        for (body, size) in framings.iter().flat_map(|body| [(body, 1), (body, usize::MAX)]) {
            let mut chat = wire.create_chat_with_message(Host::default());
            let pieces = body.as_bytes().chunks(size).map(|piece| Incoming::Bytes(piece.into()));
            // A proxy may also have changed the content type.
            chat.respond(Head { status: 200, ..Head::default() }, pieces.chain([Incoming::End]));
            assert_eq!((&*chat.format_transcript(), chat.state().error), ("> hi | 台北は晴れ🌤", None), "{body:?}");
        }
    }
}

#[test]
fn an_answer_that_is_no_stream_keeps_the_message_and_says_so() {
    let stated = ChatError::Server { message: "No credit".into(), code: None };
    for wire in ALL {
        for (status, body, error) in [
            (200, "<!doctype html><p>Sign in</p>", &ChatError::NotAStream),
            (200, r#"{"answer": "Hello"}"#, &ChatError::NotAStream),
            (200, r#"{"error": {"message": "No credit"}}"#, &stated),
            (204, "", &ChatError::NotAStream),
        ] {
            let mut chat = wire.create_chat_with_message(Host::default());
            chat.respond_with_body(status, body);
            assert_eq!(
                (&*chat.format_transcript(), chat.state().error.as_ref()),
                ("> hi (failed)", Some(error)),
                "{wire:?}"
            );
        }
    }
}

#[test]
fn nulls_count_as_absent_and_a_call_with_no_result_completes() {
    for wire in AGENTS {
        let chat = wire.play(&[wire.call("a"), wire.result("a", None), wire.text("t", "Done.")]);
        assert_eq!(chat.format_transcript(), "> hi | [a:completed] Done.");
        assert!(chat.calls()[0].result.as_ref().is_none_or(|result| result.view().is_null()), "{wire:?}");
    }
}

#[test]
fn calls_stay_in_the_order_in_which_they_started_each_with_its_own_result() {
    for wire in AGENTS {
        let starts = ["a", "b", "c"].map(|name| wire.call(name));
        let ends = ["c", "a", "b"].map(|name| wire.result(name, Some(name)));
        let chat = wire.play(&[&[wire.text("t", "First")][..], &starts, &ends, &[wire.text("u", "Last")]].concat());
        assert_eq!(chat.format_transcript(), "> hi | First [a:completed] [b:completed] [c:completed] Last");
        assert_eq!(results(&chat), ["a", "b", "c"]);
    }
    let mut chat = OpenAi.play(&[OpenAi.text("t", "First"), OpenAi.call("a"), OpenAi.call("b")]);
    chat.end_tool(0, Ok("a"));
    chat.end_tool(1, Ok("b"));
    chat.stream_and_close(OpenAi.body(&[OpenAi.text("t", "Last")]));
    assert_eq!(chat.format_transcript(), "> hi | First [a:completed] [b:completed] Last");
}

#[test]
fn only_a_flag_makes_a_call_fail_whatever_its_result_says() {
    for wire in AGENTS {
        let ends = [wire.failure("a", "All good"), wire.result("b", Some("0 errors found"))];
        let chat = wire.play(&[[wire.call("a"), wire.call("b")], ends].concat());
        assert_eq!(chat.format_transcript(), "> hi | [a:error] [b:completed]");
        assert_eq!(results(&chat), ["All good", "0 errors found"]);
    }
}

#[test]
fn a_start_that_comes_twice_makes_one_row() {
    for wire in AGENTS {
        let (start, end) = (wire.call("a"), wire.result("a", Some("ok")));
        let chat = wire.play(&[start.clone(), start.clone(), end.clone(), start, end]);
        assert_eq!(chat.format_transcript(), "> hi | [a:completed]", "{wire:?}");
    }
    let chat = OpenAi.play(&[OpenAi.call("a"), OpenAi.call("a")]);
    assert_eq!((&*chat.format_transcript(), chat.started_tools.len()), ("> hi | [a:pending] (streaming)", 1));
}

#[test]
fn a_thousand_pieces_in_one_write_all_arrive_in_order() {
    let pieces: Vec<String> = (0..1000).map(|number| format!("{number} ")).collect();
    for wire in ALL {
        let chat = wire.play(&pieces.iter().map(|piece| wire.text("t", piece)).collect::<Vec<_>>());
        assert_eq!(chat.state().messages.last().unwrap().text(), pieces.concat());
    }
}

#[test]
fn a_thousand_calls_that_end_in_reverse_all_complete() {
    let names: Vec<String> = (0..1000).map(|number| number.to_string()).collect();
    for wire in AGENTS {
        let ends = names.iter().rev().map(|name| wire.result(name, Some(name)));
        let chat = wire.play(&names.iter().map(|name| wire.call(name)).chain(ends).collect::<Vec<_>>());
        assert!(chat.calls().iter().all(|call| call.status == ToolCallStatus::Completed));
        assert_eq!(results(&chat), names);
    }
}
