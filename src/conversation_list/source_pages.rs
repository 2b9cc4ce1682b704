//! The pages that a conversation source has listed.

use std::collections::HashSet;

use serde::Deserialize;

use crate::model::{ChatError, IString, Timestamp};

/// One page of a [`ConversationSource`](crate::ConversationSource), newest first.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConversationPage {
    /// The conversations of this page.
    pub conversations: Vec<SourceConversation>,
    /// The argument of `list` for the next page. `None` on the last page.
    pub next_cursor: Option<IString>,
}

/// A conversation as its source lists it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceConversation {
    /// The id by which requests name it.
    pub id: IString,
    /// Without one, the list shows the stored title.
    pub title: Option<IString>,
    /// The time of its last message, in milliseconds since the Unix epoch.
    pub updated_at: Option<Timestamp>,
    /// Hides its Delete button.
    #[serde(default)]
    pub is_undeletable: bool,
}

#[derive(Clone, Default)]
struct Listing {
    conversations: Vec<SourceConversation>,
    page_count: usize,
    next_cursor: Option<IString>,
}

/// What follows a received page.
pub enum Progress {
    /// Request the page at this cursor.
    Continue(IString),
    Complete,
    Failed,
}

/// A refresh reads as many pages as are loaded, and replaces them only once it has all.
#[derive(Default)]
pub struct SourcePages {
    loaded: Listing,
    pending: Option<Listing>,
    target_page_count: usize,
    error: Option<ChatError>,
}

impl SourcePages {
    /// Starts again at the first page, which the caller requests.
    pub fn start_refresh(&mut self) {
        self.pending = Some(Listing::default());
    }

    /// Returns the cursor to request, unless there is no next page or a request is pending.
    pub fn start_next_page(&mut self) -> Option<IString> {
        let cursor = self.loaded.next_cursor.clone()?;
        self.target_page_count = self.loaded.page_count + 1;
        self.pending.is_none().then(|| self.pending = Some(self.loaded.clone()))?;
        Some(cursor)
    }

    pub fn receive_page(&mut self, result: Result<ConversationPage, ChatError>) -> Progress {
        let mut listing = self.pending.take().unwrap_or_default();
        let page = match result {
            Ok(page) => page,
            Err(error) => {
                self.error = Some(error);
                return Progress::Failed;
            }
        };
        // With offset cursors, a conversation that is updated between two requests is on both pages.
        let mut ids: HashSet<_> = listing.conversations.iter().map(|conversation| conversation.id.clone()).collect();
        let is_new =
            |conversation: &SourceConversation| !conversation.id.is_empty() && ids.insert(conversation.id.clone());
        listing.conversations.extend(page.conversations.into_iter().filter(is_new));
        listing.page_count += 1;
        listing.next_cursor =
            page.next_cursor.filter(|cursor| !cursor.is_empty() && listing.next_cursor.as_ref() != Some(cursor));
        match listing.next_cursor.clone() {
            Some(cursor) if listing.page_count < self.target_page_count => {
                self.pending = Some(listing);
                Progress::Continue(cursor)
            }
            _ => {
                (self.loaded, self.error) = (listing, None);
                Progress::Complete
            }
        }
    }

    pub fn conversations(&self) -> &[SourceConversation] {
        &self.loaded.conversations
    }

    pub fn conversations_mut(&mut self) -> &mut Vec<SourceConversation> {
        &mut self.loaded.conversations
    }

    pub fn find(&self, id: &str) -> Option<&SourceConversation> {
        self.conversations().iter().find(|conversation| conversation.id == id)
    }

    pub fn error(&self) -> Option<&ChatError> {
        self.error.as_ref()
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Whether the source has responded to its latest listing.
    pub fn is_available(&self) -> bool {
        self.loaded.page_count > 0 && self.error.is_none()
    }

    pub fn has_next_page(&self) -> bool {
        self.loaded.next_cursor.is_some()
    }

    /// Whether a conversation that is not loaded is not on the source either.
    pub fn is_complete(&self) -> bool {
        self.is_available() && !self.has_next_page()
    }
}
