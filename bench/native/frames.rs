//! What it costs to get from bytes to the transcript, on each protocol and at two sizes: `cargo bench --bench frames`.

mod large_inputs;
mod timing;

use serde_json::{Value, json};
use yew_chatbot::{
    Activity, Config, Outgoing, ToolCallStatus,
    internals::{Command, Effect, Engine, Head, Host, Incoming, Input, JobId},
};

const PIECE: &str = "the \"index\" 索引 ";
/// About what gathers between two reads of a fast stream.
const FRAMES_PER_READ: usize = 20;

/// How a protocol spells each part of a reply.
struct Dialect {
    name: &'static str,
    config: Config,
    text: fn(usize) -> Value,
    /// The frames of the `nth` call, whose arguments come in these pieces. Where it can, the server answers it.
    call: fn(usize, &[&str]) -> Vec<Value>,
    end: Value,
}

fn asgard(event: &str, key: &str, fact: Value) -> Value {
    json!({"eventType": format!("asgard.{event}"), "requestId": "run", "customChannelId": "bench", "fact": {key: fact}})
}

fn openai(delta: Value) -> Value {
    json!({"id": "run", "object": "chat.completion.chunk", "model": "m", "choices": [{"index": 0, "delta": delta}]})
}

fn parsed(pieces: &[&str]) -> Value {
    serde_json::from_str(&pieces.concat()).expect("the arguments are JSON")
}

fn dialects() -> [Dialect; 4] {
    [
        Dialect {
            name: "asgard",
            config: Config::asgard("/bot").greeting(false),
            text: |idx| {
                asgard(
                    "message.delta",
                    "messageDelta",
                    json!({"message": {"messageId": "t", "idx": idx, "text": PIECE}}),
                )
            },
            call: |nth, pieces| {
                let tool = json!({"toolName": "Write", "parameter": parsed(pieces)});
                let call = json!({"processId": "p", "callSeq": nth, "toolCall": tool, "toolCallResult": "ok"});
                vec![
                    asgard("tool_call.start", "toolCallStart", call.clone()),
                    asgard("tool_call.complete", "toolCallComplete", call),
                ]
            },
            end: asgard("run.done", "runDone", json!({})),
        },
        Dialect {
            name: "ai-sdk",
            config: Config::ai_sdk("/chat"),
            text: |_| json!({"type": "text-delta", "id": "t", "delta": PIECE}),
            call: |nth, pieces| {
                let id = nth.to_string();
                let mut frames = vec![json!({"type": "tool-input-start", "toolCallId": id, "toolName": "Write"})];
                frames.extend(
                    pieces
                        .iter()
                        .map(|piece| json!({"type": "tool-input-delta", "toolCallId": id, "inputTextDelta": piece})),
                );
                frames.push(json!({"type": "tool-input-available", "toolCallId": id, "toolName": "Write", "input": parsed(pieces)}));
                frames.push(json!({"type": "tool-output-available", "toolCallId": id, "output": "ok"}));
                frames
            },
            end: json!({"type": "finish"}),
        },
        Dialect {
            name: "ag-ui",
            config: Config::ag_ui("/agent"),
            text: |_| json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "t", "delta": PIECE}),
            call: |nth, pieces| {
                let id = nth.to_string();
                let mut frames = vec![json!({"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": "Write"})];
                frames.extend(
                    pieces.iter().map(|piece| json!({"type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": piece})),
                );
                frames.push(json!({"type": "TOOL_CALL_END", "toolCallId": id}));
                frames.push(json!({"type": "TOOL_CALL_RESULT", "messageId": "r", "toolCallId": id, "content": "ok"}));
                frames
            },
            end: json!({"type": "RUN_FINISHED"}),
        },
        Dialect {
            name: "openai",
            config: Config::openai("/v1", "m"),
            text: |_| openai(json!({"content": PIECE})),
            call: |nth, pieces| {
                let start = json!({"index": nth, "id": nth.to_string(), "function": {"name": "Write"}});
                let rest = pieces.iter().map(|piece| json!({"index": nth, "function": {"arguments": piece}}));
                [start].into_iter().chain(rest).map(|call| openai(json!({"tool_calls": [call]}))).collect()
            },
            end: json!({"choices": [{"finish_reason": "stop"}]}),
        },
    ]
}

/// A heading, two sizes, and the frames of a reply of a size. The cost is given for each unit of size.
type Shape = (&'static str, [usize; 2], fn(&Dialect, usize) -> Vec<Value>);

const SHAPES: [Shape; 3] = [
    ("µs per delta, in 4 KB and 400 KB of text", [4_000 / PIECE.len(), 400_000 / PIECE.len()], |dialect, deltas| {
        (0..deltas).map(dialect.text).collect()
    }),
    ("µs per call, among 100 and 1,000", [100, 1_000], |dialect, calls| {
        (0..calls).flat_map(|nth| (dialect.call)(nth, &[r#"{"file_path":"#, r#""a.rs"}"#])).collect()
    }),
    ("µs per KB, in 10 KB and 1 MB of streamed arguments", [10, 1_000], |dialect, kilobytes| {
        let pieces = [&[r#"{"content":""#][..], &vec!["let a = b(c, d);\\n  "; kilobytes * 50], &[r#""}"#]].concat();
        (dialect.call)(0, &pieces)
    }),
];

fn main() {
    // First, because it reads the peak memory of the process.
    large_inputs::measure_state_deltas();
    large_inputs::measure_patch_operations();
    large_inputs::measure_delta_cost();
    for (heading, sizes, frames) in SHAPES {
        println!("\n{heading}\n{:8}{:>10}{:>10}{:>8}", "", "small", "large", "ratio");
        for dialect in dialects() {
            let [small, large] = sizes.map(|size| {
                let frames = frames(&dialect, size).into_iter().chain([dialect.end.clone()]);
                let frames: Vec<String> = frames.map(|frame| format!("data: {frame}\n\n")).collect();
                let reads: Vec<String> = frames.chunks(FRAMES_PER_READ).map(<[String]>::concat).collect();
                timing::median(|| play(&dialect.config, &reads)).as_secs_f64() * 1e6 / size as f64
            });
            println!("{:8}{small:10.2}{large:10.2}{:8.2}", dialect.name, large / small);
        }
    }
}

fn create_engine(config: &Config) -> Engine {
    let mut engine = Engine::new(config.clone(), "bench".into(), Host::default(), "id".into());
    if let Some(probe) = request(&mut engine, Input::Restored { conversation: None, is_read_only: false }) {
        engine.handle(Input::Incoming(probe, Incoming::Head(Head { status: 404, ..Head::default() })), 0);
        engine.handle(Input::Incoming(probe, Incoming::End), 0);
    }
    engine
}

/// Sends a message, and opens the stream of its reply.
fn open_stream(engine: &mut Engine) -> JobId {
    let send = Command::Send(Outgoing { text: "Go".into(), ..Outgoing::default() });
    let job = request(engine, Input::Command(send)).expect("the message is sent");
    engine.handle(
        Input::Incoming(job, Incoming::Head(Head { status: 200, is_event_stream: true, ..Head::default() })),
        0,
    );
    job
}

/// Sends a message and reads the reply, taking a snapshot after each read as the screen does.
fn play(config: &Config, reads: &[String]) -> Engine {
    let mut engine = create_engine(config);
    let job = open_stream(&mut engine);
    let body = reads.iter().map(|read| Incoming::Bytes(read.as_bytes().into()));
    let mut shown = engine.state();
    for incoming in body.chain([Incoming::End]) {
        engine.handle(Input::Incoming(job, incoming), 0);
        shown = engine.state();
    }
    let reply = shown.messages.last().expect("there is a reply");
    assert!(shown.activity == Activity::Idle && shown.messages.len() == 2 && !reply.segments.is_empty());
    assert!(reply.calls().all(|call| call.input.is_some() && call.status != ToolCallStatus::Error));
    engine
}

fn request(engine: &mut Engine, input: Input) -> Option<JobId> {
    engine
        .handle(input, 0)
        .into_iter()
        .find_map(|effect| if let Effect::Send(job, _) = effect { Some(job) } else { None })
}
