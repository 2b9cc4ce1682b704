//! Plays what real servers sent: see `tests/recordings/README.md`.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::with_tools;
use crate::{
    engine::{Choice, Head, Host, Incoming, harness::Harness},
    model::{AbortCause, ChatError, Json, Segment, ToolCall, ToolCallStatus, ToolDefinition},
    protocol::Config,
};

const QUESTION: &str = "Help me with this.";

fn protocols() -> [(PathBuf, Config); 3] {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings");
    [("ai-sdk", Config::ai_sdk("/chat")), ("ag-ui", Config::ag_ui("/agent")), ("openai", Config::openai("/v1", "m"))]
        .map(|(folder, config)| (root.join(folder), config))
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Answers the latest request with the recording, in pieces of `size` bytes.
fn play(chat: &mut Harness, recording: &Path, size: usize) {
    let bytes = fs::read(recording).unwrap();
    let pieces = bytes.chunks(size).map(|piece| Incoming::Bytes(piece.into()));
    chat.respond(Head { status: 200, is_event_stream: true, ..Head::default() }, pieces.chain([Incoming::End]));
    // A server that has nothing to resume.
    let requests = chat.sent_requests.len();
    chat.advance_clock(1_000);
    if chat.sent_requests.len() > requests {
        chat.respond_with_body(204, "");
    }
}

fn check(chat: &Harness, recording: &Path) {
    let mut expected = read_json(recording.with_extension("expected.json"));
    let state = chat.state();
    let (mut text, mut reasoning) = (Vec::new(), Vec::new());
    for segment in state.messages.last().unwrap().segments.iter() {
        match segment {
            Segment::Text(part) if !part.content.is_empty() => text.push(part.content.to_string()),
            Segment::Reasoning(part) if !part.content.is_empty() => reasoning.push(part.content.to_string()),
            _ => {}
        }
    }
    let error = match state.error {
        Some(ChatError::Server { message, .. }) => Some(message.to_string()),
        Some(ChatError::Interrupted) => Some("truncated".into()),
        // The page's own complaint about a call that the recording expects to fail.
        None | Some(ChatError::ToolInput { .. }) => None,
        Some(other) => panic!("{}: {other:?}", recording.display()),
    };
    for call in expected["toolCalls"].as_array_mut().unwrap() {
        call["status"] = json!(serde_json::from_value::<ToolCallStatus>(call["status"].take()).unwrap());
    }
    let describe = |call: &ToolCall| {
        assert_ne!(call.abort_cause, Some(AbortCause::NoHandler));
        json!({"name": call.name, "input": call.input, "status": call.status, "output": call.result})
    };
    let calls: Vec<_> = chat.calls().iter().map(|call| describe(call)).collect();
    let actual = json!({"text": text, "reasoning": reasoning, "toolCalls": calls, "error": error});
    assert_eq!(actual, expected, "{}", recording.display());
}

/// Plays each recording in `folder` to a page that has the tools which it calls. Returns how many there were.
fn play_folder(folder: &Path, config: &Config) -> usize {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let recordings: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "sse")).collect();
    for recording in &recordings {
        let expected = read_json(recording.with_extension("expected.json"));
        let names = expected["toolCalls"].as_array().unwrap().iter().map(|call| call["name"].as_str().unwrap());
        let tools: Vec<_> = names.map(|name| ToolDefinition::new(name.to_owned(), "", Json::default())).collect();
        for size in [usize::MAX, 1] {
            let mut chat = Harness::new(config.clone(), Host { tools: tools.clone(), ..Host::default() });
            chat.send_message(QUESTION);
            play(&mut chat, recording, size);
            check(&chat, recording);
        }
    }
    recordings.len()
}

#[test]
fn each_recording_gives_its_reply_whole_and_byte_by_byte() {
    for (folder, config) in protocols() {
        assert!(play_folder(&folder, &config) > 0);
    }
}

#[test]
#[ignore = "needs the provider recordings that tests/recordings/README.md describes"]
fn so_does_each_recording_of_a_hosted_provider() {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/recordings/openai");
    let folder = env::var_os("PROVIDER_RECORDINGS").map_or_else(default, PathBuf::from);
    assert!(play_folder(&folder, &Config::openai("/v1", "m")) > 0);
}

/// Blanks the ids that each client makes up for itself.
fn without_own_ids(mut request: Value) -> Value {
    for key in ["id", "threadId", "runId"] {
        request.get_mut(key).map(Value::take);
    }
    for message in request["messages"].as_array_mut().unwrap().iter_mut().filter(|it| it["role"] != "assistant") {
        assert!(message["id"].take().is_string());
    }
    request
}

#[test]
fn our_requests_are_those_of_the_reference_client() {
    for (folder, config) in &protocols()[..2] {
        for (name, size) in
            ["approve", "deny", "client-tool"].into_iter().flat_map(|name| [(name, usize::MAX), (name, 1)])
        {
            let file = |ending: &str| folder.join(format!("continued/{name}.{ending}"));
            let mut host = with_tools(if name == "client-tool" { &["pick_colour"] } else { &[] });
            let first = read_json(file("1.request.json"));
            for (ours, theirs) in host.tools.iter_mut().zip(first["tools"].as_array().into_iter().flatten()) {
                ours.description = theirs["description"].as_str().unwrap().to_owned().into();
                ours.input_schema = theirs["parameters"].clone().into();
            }
            let mut chat = Harness::new(config.clone(), host);
            chat.send_message(QUESTION);
            assert_eq!(without_own_ids(chat.body()), without_own_ids(first));
            play(&mut chat, &file("1.sse"), size);
            check(&chat, &file("1.sse"));

            match name {
                "client-tool" => chat.end_tool(0, Ok("blue")),
                _ => {
                    // A ticket and its signature must outlast a reload.
                    chat = chat.reload();
                    chat.decide(if name == "deny" {
                        Choice::Reject("Keep that file.".into())
                    } else {
                        Choice::Approve
                    });
                }
            }
            assert_eq!(without_own_ids(chat.body()), without_own_ids(read_json(file("2.request.json"))));
            play(&mut chat, &file("2.sse"), size);
            check(&chat, &file("2.sse"));
        }
    }
}
