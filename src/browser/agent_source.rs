//! The conversation source of a protocol whose server has its own list.

use std::rc::Rc;

use futures::FutureExt;
use js_sys::Date;

use super::{
    conversation_source::{ConversationSource, Method},
    socket::Socket,
};
use crate::{
    conversation_list::{ConversationPage, SourceConversation},
    engine::SocketEvent,
    model::ChatError,
    protocol::{Config, DirectoryPage, DirectoryQuery, DirectoryStep},
};

/// The first query also waits for the agent to start.
const TIMEOUT_MS: u32 = 60_000;

/// `None` if the protocol has no list. The source has no `load`, since such a server replays its own history.
pub fn create_agent_source(config: &Config) -> Option<ConversationSource> {
    config.protocol().query_directory(config, DirectoryQuery::List { cursor: None })?;
    let (list_config, delete_config) = (config.clone(), config.clone());
    let list = move |cursor| {
        run_query(list_config.clone(), DirectoryQuery::List { cursor }).map(|page| page.map(convert_page)).boxed_local()
    };
    let delete = move |conversation_id| {
        run_query(delete_config.clone(), DirectoryQuery::Delete { conversation_id })
            .map(|page| page.map(drop))
            .boxed_local()
    };
    let list = Method { function: Rc::new(list), timeout_ms: TIMEOUT_MS };
    let delete = Some(Method { function: Rc::new(delete), timeout_ms: TIMEOUT_MS });
    Some(ConversationSource { list, delete, load: None, rename: None, search: None })
}

async fn run_query(config: Config, query: DirectoryQuery) -> Result<DirectoryPage, ChatError> {
    let Some(mut exchange) = config.protocol().query_directory(&config, query) else {
        return Ok(DirectoryPage::default());
    };
    let (socket, mut reader) = Socket::connect(&exchange.url());
    socket.write(exchange.format_first_frame());
    while let SocketEvent::Frames(frames) = reader.read().await {
        for frame in frames {
            match exchange.handle_frame(&frame) {
                DirectoryStep::Wait => {}
                DirectoryStep::Write(frame) => socket.write(frame),
                DirectoryStep::Finish(result) => return result,
            }
        }
    }
    Err(ChatError::Network { host: config.host() })
}

fn convert_page(page: DirectoryPage) -> ConversationPage {
    let conversations = page.entries.into_iter().map(|entry| SourceConversation {
        id: entry.conversation_id,
        title: entry.title,
        updated_at: entry.updated_at.map(|time| Date::parse(&time)).filter(|time| *time >= 0.0).map(|time| time as u64),
        is_undeletable: page.is_undeletable,
    });
    ConversationPage { conversations: conversations.collect(), next_cursor: page.next_cursor }
}
