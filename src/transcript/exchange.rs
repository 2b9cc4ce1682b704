//! The state of the latest request and its response, which is stored so that a reload can resume or retry them.

use super::Transcript;
use crate::model::{ChatError, IString};

impl Transcript {
    /// Called before a request that can start a run. A retry of an unanswered request keeps its id, so that the server
    /// can deduplicate it.
    pub fn assign_request_id(&mut self) {
        if !std::mem::replace(&mut self.conversation.is_request_unanswered, true) {
            self.conversation.request_id = Some(self.generate_id());
        }
    }

    /// Gives the next request a new id, because it has another body.
    pub fn retire_request_id(&mut self) {
        self.conversation.may_have_unread_run |= std::mem::take(&mut self.conversation.is_request_unanswered);
    }

    /// The server has responded to the latest request, and has started a run if it `is_accepted`.
    pub fn mark_request_answered(&mut self, is_accepted: bool) {
        self.conversation.is_request_unanswered = false;
        self.conversation.may_have_unread_run &= !is_accepted;
    }

    /// The segments that the reply gets from now on belong to a new response.
    pub fn begin_response(&mut self) {
        self.conversation.response_start = self.reply().map(|reply| reply.segments.len());
    }

    /// Makes a response that the client did not request resumable like one that it did.
    pub fn join_response(&mut self) {
        self.conversation.response_start.get_or_insert(0);
    }

    /// Leaves no response to resume, and none whose segments a retry would drop.
    pub fn end_response(&mut self) {
        self.conversation.response_start = None;
    }

    /// Returns whether `id` differs from the previous cursor.
    pub fn move_cursor(&mut self, id: &str) -> bool {
        let is_new = !id.is_empty() && self.conversation.cursor.as_deref() != Some(id);
        if is_new {
            self.conversation.cursor = Some(id.to_owned().into());
        }
        is_new
    }

    pub fn clear_cursor(&mut self) {
        self.conversation.cursor = None;
    }

    /// Sets why the last message failed or the last reply was interrupted.
    pub fn set_error(&mut self, error: Option<ChatError>) {
        self.conversation.error = error;
    }

    /// Sets the id by which requests name the conversation.
    pub fn set_thread(&mut self, id: IString) {
        self.conversation.thread = Some(id);
    }
}
