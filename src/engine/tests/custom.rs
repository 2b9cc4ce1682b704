//! A chat on a custom backend, whose events the test supplies.

use futures::stream::{self, LocalBoxStream, StreamExt};

use crate::{
    engine::harness::Harness,
    model::Event,
    protocol::{Backend, BackendCommand, Config, Outbound},
};

/// The harness responds instead.
#[derive(PartialEq)]
struct Silent;

impl Backend for Silent {
    fn run(&self, _: BackendCommand) -> LocalBoxStream<'static, Event> {
        stream::empty().boxed_local()
    }
}

pub fn create_config() -> Config {
    Config::custom(Silent)
}

pub fn get_last_command(chat: &Harness) -> &BackendCommand {
    match &chat.sent_requests.last().expect("a command was sent").1 {
        Outbound::Custom(command) => command,
        Outbound::Http(_) => panic!("the last request was HTTP"),
    }
}
