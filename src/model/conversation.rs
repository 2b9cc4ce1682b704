use super::{
    Branch, BranchPosition, ChatError, Delivery, FilePart, IString, InputRequest, Json, Message, MessageStatus, Paged,
    Role, Shared, ToolId,
};

/// Everything about a conversation that outlives a reload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub messages: Paged<Shared<Message>>,
    /// The inactive paths, in no particular order.
    pub branches: Vec<Shared<Branch>>,
    /// The input requests that are unanswered, or whose response the server has not acknowledged.
    pub input_requests: Vec<Shared<InputRequest>>,
    /// Messages sent during a reply, which wait for it to end.
    pub queue: Vec<Shared<Message>>,
    /// The ids of the queued messages that Stop has paused. They are sent only on `Command::SendQueue`.
    pub paused_message_ids: Vec<IString>,
    pub draft: IString,
    /// The attachments that wait in the composer. One that was not ready has neither a `url` nor a `blob_id`.
    pub draft_files: Vec<Shared<FilePart>>,
    /// What the user has entered in the form of an unanswered input request. Only the form reads it.
    pub form_draft: Option<Json>,
    pub title: Option<IString>,
    /// The tools that the user approved for the rest of the conversation.
    pub always_approved: Vec<ToolId>,
    /// The id of the last frame that was applied, on protocols that resume from one.
    pub cursor: Option<IString>,
    /// The stream stopped at a frame over the size limit, which reading on could only fetch again.
    pub is_at_oversized: bool,
    /// How many segments the last reply had when its latest response was requested. `None` once that has finished.
    pub response_start: Option<usize>,
    /// Identifies the latest request that could start a run.
    pub request_id: Option<IString>,
    /// No response to `request_id` has arrived. A retry reuses that id, so that the server can deduplicate it.
    pub is_request_unanswered: bool,
    /// An earlier request got no response, so the server's latest run may be one that the client has never read.
    pub may_have_unread_run: bool,
    /// Why the last message failed or the last reply was interrupted.
    pub error: Option<ChatError>,
    /// Names the conversation instead of the channel, after a local reset or once the agent has assigned an id.
    pub thread: Option<IString>,
    /// Opaque fields that the protocol must send back.
    pub note: Option<Json>,
}

/// The end of a conversation whose earlier messages are still loading.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LatestMessages {
    /// The index of the first of `messages` in the conversation.
    pub first_index: usize,
    /// The messages, oldest first.
    pub messages: Paged<Shared<Message>>,
}

impl Conversation {
    pub(crate) fn last_message(&self) -> Option<&Shared<Message>> {
        self.messages.last()
    }

    pub(crate) fn last_status(&self) -> Option<MessageStatus> {
        self.last_message().map(|message| message.status)
    }

    pub(crate) fn is_reply_open(&self) -> bool {
        self.last_status() == Some(MessageStatus::Streaming)
    }

    /// Whether the last message is a user message that the server has not acknowledged yet.
    pub(crate) fn is_sending(&self) -> bool {
        self.last_status() == Some(MessageStatus::Sending)
    }

    /// The index of the last message with this `id`.
    pub(crate) fn find_message(&self, id: &str) -> Option<usize> {
        self.messages.iter().rposition(|message| message.id == id)
    }

    pub(crate) fn has_open_response(&self) -> bool {
        self.response_start.is_some()
    }

    /// Whether the last reply stops in the middle of a response.
    pub(crate) fn is_response_truncated(&self) -> bool {
        self.has_open_response()
            && matches!(self.last_status(), Some(MessageStatus::Streaming | MessageStatus::Interrupted))
    }

    /// The requests that wait for the user, in order of arrival.
    pub(crate) fn unanswered_inputs(&self) -> impl Iterator<Item = &Shared<InputRequest>> {
        self.input_requests.iter().filter(|request| request.response.is_none())
    }

    /// Whether a response that makes a server tool run may have arrived.
    pub(crate) fn has_uncertain_tool_input(&self) -> bool {
        self.input_requests.iter().any(|it| it.runs_tool() && it.delivery == Delivery::Uncertain)
    }

    /// The replies that may hold the server's previous response: the one before the last message, and the last of each
    /// branch.
    pub(crate) fn list_previous_replies(&self) -> impl Iterator<Item = &Shared<Message>> {
        let is_reply = |message: &&Shared<Message>| message.role == Role::Assistant;
        let in_branches = self.branches.iter().filter_map(move |it| it.messages.iter().rfind(is_reply));
        self.messages.iter().rev().skip(1).find(is_reply).into_iter().chain(in_branches)
    }

    /// The conversation that a request for the last reply, from its segment `segment_count` on, is built from.
    pub(crate) fn preview_rewind(&self, segment_count: usize) -> Conversation {
        let mut conversation = self.clone();
        let Some(reply) = conversation.messages.last_mut().map(Shared::make_mut) else { return conversation };
        reply.segments.truncate(segment_count);
        if segment_count == 0 {
            conversation.input_requests.retain(|request| request.reply_id != reply.id);
            conversation.messages.truncate(conversation.messages.len() - 1);
        }
        conversation
    }

    /// Whether any inactive version has this `fork_id`.
    pub(crate) fn has_fork(&self, fork_id: &IString) -> bool {
        self.branches.iter().filter_map(|it| it.position()).any(|it| it.fork_id == *fork_id)
    }

    /// The index of the message `message_id`, and that of the branch with its version `version_index`.
    pub(crate) fn find_branch(&self, message_id: &str, version_index: usize) -> Option<(usize, usize)> {
        let index = self.find_message(message_id)?;
        let fork_id = &self.messages.get(index)?.branch.as_ref()?.fork_id;
        let is_match = |position: &BranchPosition| position.fork_id == *fork_id && position.index == version_index;
        Some((index, self.branches.iter().position(|it| it.position().is_some_and(is_match))?))
    }
}
