//! Any bytes as the response to a message, on every protocol. Nothing panics, the reply does not depend on how the
//! bytes were cut, and it can be stored and read back.

#![no_main]

use libfuzzer_sys::fuzz_target;
use yew_chatbot::{
    Config, Json, Outgoing, Records,
    internals::{Command, Effect, Engine, Head, Host, Incoming, Input, SnapshotWriter},
};

fuzz_target!(|body: &[u8]| {
    let asgard = Config::asgard("/").greeting(false);
    for config in
        [asgard, Config::ai_sdk("/"), Config::ag_ui("/"), Config::openai("/", "model"), Config::responses("/", "model")]
    {
        assert_eq!(reply(&config, body, usize::MAX), reply(&config, body, 1 + body.len() % 97));
    }
});

fn reply(config: &Config, body: &[u8], chunk: usize) -> Json {
    let mut engine = Engine::new(config.clone(), "channel".into(), Host::default(), "id".into());
    let mut handle = |input| {
        let mut effects = engine.handle(input, 0).into_iter();
        effects.find_map(|effect| if let Effect::Send(job, _) = effect { Some(job) } else { None })
    };
    if let Some(probe) = handle(Input::Restored { conversation: None, is_read_only: false }) {
        handle(Input::Incoming(probe, Incoming::Head(Head { status: 404, ..Head::default() })));
        handle(Input::Incoming(probe, Incoming::End));
    }
    let message = || Input::Command(Command::Send(Outgoing { text: "Hi".into(), ..Outgoing::default() }));
    let job = handle(message()).expect("the message is sent");
    handle(Input::Incoming(job, Incoming::Head(Head { status: 200, is_event_stream: true, ..Head::default() })));
    for bytes in body.chunks(chunk) {
        handle(Input::Incoming(job, Incoming::Bytes(bytes.into())));
    }
    handle(Input::Incoming(job, Incoming::End));
    // The next request is built from whatever arrived.
    handle(Input::Command(Command::Stop));
    handle(message());

    let (conversation, mut records) = (engine.conversation(), Records::new());
    SnapshotWriter::default().write(&conversation, "1".into()).expect("there is a message").apply(&mut records);
    let stored = SnapshotWriter::read(records.clone()).expect("what was written can be read");
    assert_eq!(stored.conversation().messages.len(), conversation.messages.len());
    Json::of(&conversation.messages)
}
