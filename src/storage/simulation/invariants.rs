//! What must hold whatever the schedule.

use std::collections::BTreeSet;

use super::{
    fakes::{Tab, resolve},
    page::Page,
};
use crate::{
    model::{Conversation, FilePart, Message, Segment, Shared},
    storage::{Area, SnapshotWriter, stash::MAX_STASH_SIZE},
};

/// Tracks tokens, which read `<{generation}-{number}>`.
#[derive(Default)]
pub struct Oracle {
    /// How often the user has been forgotten.
    generation: usize,
    token_count: usize,
    /// The messages that were committed to the store, or posted with a guarantee.
    required_tokens: BTreeSet<String>,
    pub has_reported_loss: bool,
}

impl Oracle {
    /// `is_stale` means that the tab has yet to learn of the last `forget`.
    pub fn create_token(&mut self, is_stale: bool) -> String {
        self.token_count += 1;
        format!("<{}-{}>", self.generation - usize::from(is_stale), self.token_count)
    }

    pub fn forget(&mut self) {
        self.generation += 1;
        self.required_tokens.clear();
    }

    pub fn has_forgotten(&self) -> bool {
        self.generation > 0
    }

    pub fn require(&mut self, token: String) {
        if token.starts_with(&format!("<{}-", self.generation)) {
            self.required_tokens.insert(token);
        }
    }

    /// After each write: the records are readable, and a session's are encrypted.
    pub fn check_store(&mut self, tab: &Tab, page: &Page, area: Area) {
        let snapshot = SnapshotWriter::read(resolve(page.client.load()).unwrap()).expect("the records are readable");
        list_messages(snapshot.conversation()).for_each(|message| self.require(message.text()));
        if area != Area::Local {
            assert!(
                list_shared_values(tab).iter().all(|value| !value.contains('<')),
                "a session is stored as plaintext"
            );
        }
    }

    /// A restored conversation has each message once, nothing that was forgotten, and no file with wrong content.
    pub fn check_conversation(&self, conversation: &Conversation) {
        let mut tokens = BTreeSet::new();
        for token in list_messages(conversation).map(|message| message.text()) {
            assert!(token.starts_with(&format!("<{}-", self.generation)), "{token} was forgotten");
            assert!(tokens.insert(token.clone()), "{token} is duplicated");
        }
        for file in list_files(conversation).filter(|file| file.url.is_some()) {
            let name = file.name.as_deref().unwrap();
            assert!([false, true].iter().any(|&is_large| *create_file(name, is_large) == **file), "{name} has changed");
        }
    }

    /// Checks the only open tab once it is idle, and returns the number of required messages.
    pub fn check_final_state(&self, tab: &Tab, page: &Page) -> usize {
        let records = resolve(page.client.load()).unwrap();
        let stored = SnapshotWriter::read(records.clone()).unwrap();
        for conversation in [&page.conversation, stored.conversation()] {
            let tokens: BTreeSet<_> = list_messages(conversation).map(|message| message.text()).collect();
            assert!(tokens.is_superset(&self.required_tokens), "lost {:?}", &self.required_tokens - &tokens);
            assert!(
                self.has_reported_loss || list_files(conversation).all(|file| file.url.is_some()),
                "a file is silently lost"
            );
        }
        for (blob_id, _) in records.keys().filter_map(|key| key.strip_prefix("file.")?.rsplit_once('.')) {
            let reference = format!("stored-file:{blob_id}\"");
            assert!(records.values().any(|value| value.contains(&reference)), "the blob {blob_id} has no referrer");
        }
        let values = [list_shared_values(tab), tab.session_storage.borrow().values().cloned().collect()].concat();
        for prefix in (0..self.generation).map(|generation| format!("<{generation}-")) {
            assert!(values.iter().all(|value| !value.contains(&prefix)), "{prefix}…> is still stored");
        }
        self.required_tokens.len()
    }
}

/// A file whose content follows from its name.
pub fn create_file(name: &str, is_large: bool) -> Shared<FilePart> {
    let padding = "+".repeat(if is_large { MAX_STASH_SIZE } else { 4100 });
    FilePart { name: Some(name.to_owned().into()), url: Some([name, &padding].concat().into()), ..FilePart::default() }
        .into()
}

fn list_messages(conversation: &Conversation) -> impl Iterator<Item = &Shared<Message>> {
    conversation.messages.iter().chain(conversation.branches.iter().flat_map(|branch| branch.messages.iter()))
}

fn list_files(conversation: &Conversation) -> impl Iterator<Item = &Shared<FilePart>> {
    let segments = list_messages(conversation).flat_map(|message| message.segments.iter());
    segments
        .filter_map(|segment| if let Segment::File(file) = segment { Some(file) } else { None })
        .chain(&conversation.draft_files)
}

/// Every value that outlives the tab.
fn list_shared_values(tab: &Tab) -> Vec<String> {
    let conversations = tab.origin.conversations.borrow();
    let local_storage = tab.origin.local_storage.borrow();
    conversations.values().flat_map(|records| records.values()).chain(local_storage.values()).cloned().collect()
}
