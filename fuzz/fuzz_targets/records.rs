//! Any records, one `key value` a line, are refused or read. What is read can be written again, and reads the same.

#![no_main]

use libfuzzer_sys::fuzz_target;
use yew_chatbot::{
    Config, Records,
    internals::{Engine, Host, Input, SnapshotWriter},
};

fuzz_target!(|text: &str| {
    let records = text.lines().filter_map(|line| line.split_once(' ')).map(|(key, value)| (key.into(), value.into()));
    let mut records: Records = records.collect();
    let Ok(mut snapshot) = SnapshotWriter::read(records.clone()) else { return };

    // The engine takes it up, which settles or resumes whatever was left open.
    let mut engine = Engine::new(Config::ag_ui("/"), "channel".into(), Host::default(), "id".into());
    engine.handle(Input::Restored { conversation: Some(snapshot.conversation().clone()), is_read_only: false }, 0);
    let batch = snapshot.write(&engine.conversation(), "next".into());
    assert!(batch.is_none_or(|batch| batch.apply(&mut records)));

    let again = SnapshotWriter::read(records.clone()).expect("what was written can be read");
    let outline = |snapshot: &SnapshotWriter| {
        let messages = snapshot.conversation().messages.iter();
        messages.map(|message| (message.status, message.segments.len(), message.text())).collect::<Vec<_>>()
    };
    assert_eq!(outline(&again), outline(&snapshot));
});
