//! Inputs whose cost could grow faster than their size: AG-UI state patches, and a delta in a large conversation.

use serde_json::{Value, json};
use yew_chatbot::{
    Activity, ChatEvent, Config,
    internals::{Effect, Engine, Incoming, Input, JobId},
};

use super::{create_engine, open_stream, timing};

/// The approximate size of one item of the state, in bytes.
const ITEM_SIZE: usize = 100;

pub fn measure_state_deltas() {
    println!("\nSTATE_DELTAs in one chunk\n{:>8}{:>10}{:>10}{:>20}", "deltas", "state MB", "ms", "peak memory MiB");
    let baseline_mib = read_peak_memory_mib();
    for (delta_count, state_mb) in [(300, 1), (1_500, 3)] {
        let create_delta = |index| json!({"type": "STATE_DELTA", "delta": [replace_item(index)]});
        let chunk = encode_frames((0..delta_count).map(create_delta));
        let duration_ms = time_patches(state_mb * 1_000_000 / ITEM_SIZE, &chunk) * 1e3;
        let growth = read_peak_memory_mib().zip(baseline_mib).map(|(peak, baseline)| format!("{:.1}", peak - baseline));
        println!("{delta_count:8}{state_mb:10}{duration_ms:10.1}{:>20}", growth.as_deref().unwrap_or("unknown"));
    }
}

pub fn measure_patch_operations() {
    println!(
        "\nµs per operation, in one STATE_DELTA of 200 and 2,000 on as many items\n{:8}{:>10}{:>10}{:>8}",
        "", "small", "large", "ratio"
    );
    let append_item = |index| json!({"op": "add", "path": "/items/-", "value": {"id": index}});
    let add_member = |index| json!({"op": "add", "path": format!("/key{index}"), "value": index});
    let operations = [("replace", replace_item as fn(usize) -> Value), ("append", append_item), ("add", add_member)];
    for (name, create_operation) in operations {
        let [small, large] = [200, 2_000].map(|count| {
            let patch: Vec<_> = (0..count).map(create_operation).collect();
            time_patches(count, &encode_frames([json!({"type": "STATE_DELTA", "delta": patch})])) * 1e6 / count as f64
        });
        println!("{name:8}{small:10.2}{large:10.2}{:8.2}", large / small);
    }
}

pub fn measure_delta_cost() {
    println!(
        "\nµs per delta that arrives alone, on the AI SDK\n{:>8}{:>10}{:>10}{:>8}",
        "replies", "sources", "µs", "ratio"
    );
    let mut baseline_us = None;
    for (reply_count, source_count) in [(0, 0), (0, 1_000), (300, 0)] {
        let duration_us = time_delta(reply_count, source_count) * 1e6;
        let ratio = duration_us / *baseline_us.get_or_insert(duration_us);
        println!("{reply_count:8}{source_count:10}{duration_us:10.2}{ratio:8.2}");
    }
}

fn replace_item(index: usize) -> Value {
    json!({"op": "replace", "path": format!("/items/{index}/done"), "value": true})
}

/// The seconds that the patches in `chunk` take, with the snapshot of `item_count` items that precedes them.
fn time_patches(item_count: usize, chunk: &str) -> f64 {
    let item = json!({"done": false, "title": "x".repeat(ITEM_SIZE - 26)}).to_string();
    let items = vec![item.as_str(); item_count].join(",");
    let snapshot = format!("data: {{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":{{\"items\":[{items}]}}}}\n\n");
    let duration = timing::median(|| {
        let mut engine = create_engine(&Config::ag_ui("/agent"));
        let job = open_stream(&mut engine);
        receive_chunk(&mut engine, job, &snapshot);
        let effects = receive_chunk(&mut engine, job, chunk);
        assert!(effects.iter().any(|effect| matches!(effect, Effect::Notify(ChatEvent::Data { .. }))));
        assert!(!effects.iter().any(|effect| matches!(effect, Effect::Notify(ChatEvent::Error(_)))));
    });
    duration.as_secs_f64()
}

/// The seconds that a delta and a snapshot take, after `reply_count` replies and in one with `source_count` sources.
fn time_delta(reply_count: usize, source_count: usize) -> f64 {
    const BATCH_SIZE: u32 = 100;
    let delta = encode_frames([json!({"type": "text-delta", "id": "t", "delta": "a "})]);
    let end = encode_frames([json!({"type": "finish"})]) + "data: [DONE]\n\n";
    let mut engine = create_engine(&Config::ai_sdk("/chat"));
    for _ in 0..reply_count {
        let job = open_stream(&mut engine);
        receive_chunk(&mut engine, job, &[delta.as_str(), &end].concat());
    }
    let job = open_stream(&mut engine);
    let create_source =
        |index| json!({"type": "source-url", "sourceId": index, "url": format!("https://a.test/{index}")});
    receive_chunk(&mut engine, job, &encode_frames((0..source_count).map(create_source)));
    let mut state = engine.state();
    let duration = timing::median(|| {
        for _ in 0..BATCH_SIZE {
            receive_chunk(&mut engine, job, &delta);
            state = engine.state();
        }
    });
    assert_eq!((state.activity, state.messages.len()), (Activity::Running, 2 * reply_count + 2));
    assert_eq!(state.messages.last().map(|reply| reply.segments.len()), Some(source_count + 1));
    duration.as_secs_f64() / f64::from(BATCH_SIZE)
}

fn encode_frames(frames: impl IntoIterator<Item = Value>) -> String {
    frames.into_iter().map(|frame| format!("data: {frame}\n\n")).collect()
}

fn receive_chunk(engine: &mut Engine, job: JobId, chunk: &str) -> Vec<Effect> {
    engine.handle(Input::Incoming(job, Incoming::Bytes(chunk.as_bytes().into())), 0)
}

/// The peak resident size of the process, which includes the inputs of the benchmark. Only Linux reports it.
fn read_peak_memory_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? / 1024.0)
}
