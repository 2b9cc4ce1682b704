//! The interface to a server's own list of conversations, on a protocol that runs over a socket.

use crate::model::{ChatError, IString};

pub enum DirectoryQuery {
    /// `cursor` is the previous page's `next_cursor`.
    List {
        cursor: Option<String>,
    },
    Delete {
        conversation_id: String,
    },
}

/// One query, on a socket of its own.
pub trait DirectoryExchange {
    fn url(&self) -> String;

    fn format_first_frame(&self) -> String;

    fn handle_frame(&mut self, text: &str) -> DirectoryStep;
}

pub enum DirectoryStep {
    Wait,
    Write(String),
    /// The page is empty after a deletion, and if the server has no list.
    Finish(Result<DirectoryPage, ChatError>),
}

#[derive(Debug, Default, PartialEq)]
pub struct DirectoryPage {
    pub entries: Vec<DirectoryEntry>,
    pub next_cursor: Option<IString>,
    /// The server lists conversations and cannot delete them.
    pub is_undeletable: bool,
}

#[derive(Debug, PartialEq)]
pub struct DirectoryEntry {
    pub conversation_id: IString,
    pub title: Option<IString>,
    /// In ISO 8601.
    pub updated_at: Option<IString>,
}
