//! What the screen shows of the engine.

use implicit_clone::ImplicitClone;

use super::{
    Engine, Phase,
    attachments::find_removable_files,
    input_requests::{OpenRequest, accepts_text},
    reporter::Retry,
};
use crate::model::{
    AgentCommand, ChatError, ConfigOption, Conversation, FilePart, IArray, IString, InputRequest, Json, Message,
    MessageStatus, Paged, PermissionOption, Role, Shared, ToolCall, ToolId, validate_json,
};

/// A chat at one moment. Comparing two costs the same however long the conversation is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChatState {
    /// The conversation. The last reply may still be growing. While a long one is loading, only its newest messages.
    pub messages: Paged<Shared<Message>>,
    /// The index of the first of `messages` in the conversation, which is 0 once that has loaded.
    pub(crate) first_index: usize,
    /// Messages that wait for their turn, and can be withdrawn.
    pub queue: IArray<Shared<Message>>,
    /// Stop or an error has paused messages in `queue`, which wait for [`send_queue`](crate::Chat::send_queue).
    pub is_queue_paused: bool,
    /// The server has sent nothing for 30 seconds. `stop` ends the reply, and `retry` requests the rest again.
    pub is_stalled: bool,
    /// What the chat is doing.
    pub activity: Activity,
    /// The approval request that the user is shown.
    pub question: Option<Question>,
    /// The form that the user is shown. Never set together with `question`.
    pub input_request: Option<Shared<InputRequest>>,
    /// What went wrong last. The next attempt clears it.
    pub error: Option<ChatError>,
    /// Whether `retry` can do something about the error.
    pub can_retry: bool,
    /// The attachments that may have caused `error`, each with the id of its message, newest first. See
    /// [`remove_file`](crate::Chat::remove_file).
    pub removable_files: Vec<(IString, Shared<FilePart>)>,
    /// Whether the last reply can be regenerated.
    pub can_regenerate: bool,
    /// Whether any user message can be edited, and another branch selected. See also [`can_edit`](Self::can_edit).
    pub can_branch: bool,
    /// The agent's slash commands.
    pub commands: IArray<AgentCommand>,
    /// The agent's settings.
    pub config_options: IArray<ConfigOption>,
    /// The id by which requests name the conversation. Empty until it is restored.
    pub conversation_id: IString,
    /// A problem that lasts while the chat continues, such as blocked storage.
    pub notice: Option<ChatError>,
    /// The server's title for the conversation.
    pub title: Option<IString>,
    /// What the server suggests as the next message.
    pub suggestion: Option<IString>,
    /// Changes when the conversation is emptied.
    pub epoch: u64,
    /// Changes when the draft is set by anything but typing.
    pub draft_revision: u64,
}

impl ChatState {
    /// Whether there is a reply that `stop` would end.
    pub fn can_stop(&self) -> bool {
        use Activity::{AwaitingApproval, AwaitingInput, Reconnecting, Running, StopIgnored};
        matches!(self.activity, Running | Reconnecting | AwaitingApproval | AwaitingInput | StopIgnored)
    }

    /// Whether a message that is sent now answers `input_request`, if its text is a valid value, instead of being queued.
    pub fn accepts_text_response(&self) -> bool {
        self.input_request.as_deref().is_some_and(accepts_text)
    }

    /// Whether `message` can be edited now. Where the backend cannot regenerate, only a last message that failed can.
    pub fn can_edit(&self, message: &Message) -> bool {
        let is_last = || self.messages.last().is_some_and(|last| last.id == message.id);
        let is_replaceable = || self.activity == Activity::Idle && message.status == MessageStatus::Failed && is_last();
        message.role == Role::User && (self.can_branch || is_replaceable())
    }

    /// `idle`, `running`, `awaiting-approval` or `awaiting-input`, as in `data-state`.
    pub fn phase(&self) -> &'static str {
        match self.activity {
            Activity::AwaitingApproval => "awaiting-approval",
            Activity::AwaitingInput => "awaiting-input",
            _ if self.is_running() => "running",
            _ => "idle",
        }
    }

    /// Whether the agent is at work, or is about to be: `data-state="running"`.
    pub fn is_running(&self) -> bool {
        match self.activity {
            Activity::Loading => !self.queue.is_empty(),
            Activity::Idle | Activity::ReadOnly | Activity::AwaitingApproval | Activity::AwaitingInput => false,
            _ => true,
        }
    }
}

/// What a chat is doing. Unless it is idle, a message that is sent waits in the queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone)]
#[non_exhaustive]
pub enum Activity {
    /// Reading the conversation from storage or from the server.
    #[default]
    Loading,
    /// Nothing.
    Idle,
    /// The agent is writing, or a tool is running.
    Running,
    /// The connection was lost during a reply, and is being made again.
    Reconnecting,
    /// Waiting for the response to [`ChatState::question`].
    AwaitingApproval,
    /// Waiting for the response to [`ChatState::input_request`].
    AwaitingInput,
    /// The server has been sent a stop request.
    Stopping,
    /// The server has not stopped in ten seconds. Stopping again forces it.
    StopIgnored,
    /// The server is deleting the conversation.
    Resetting,
    /// Another tab has the conversation.
    ReadOnly,
}

/// A request for approval.
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
#[non_exhaustive]
pub struct Question {
    /// Differs for every request, even two about one call.
    pub id: u64,
    /// The call, exactly as it will run.
    pub call: Shared<ToolCall>,
    /// Counts from 1.
    pub position: usize,
    /// How many approval requests are in the batch.
    pub count: usize,
    /// Whether the call can be approved with edited arguments.
    pub can_edit: bool,
    /// The JSON Schema of the call's arguments, if it is known.
    pub input_schema: Option<Json>,
}

impl Question {
    /// The backend's own choices. If there are any, they replace the default buttons.
    pub fn permissions(&self) -> &[PermissionOption] {
        self.call.approval_options.as_ref().map_or(&[], |options| &options.permissions)
    }

    /// Checks edited arguments against `input_schema`. The error lists the violations in English, each with its path.
    pub fn validate_input(&self, input: &Json) -> Result<(), String> {
        self.input_schema.as_ref().map_or(Ok(()), |schema| validate_json(schema, input))
    }

    /// Whether [`Choice::ApproveAlways`](crate::Choice::ApproveAlways) covers only this command, not the whole tool.
    pub fn is_shell_command(&self) -> bool {
        ToolId::of(&self.call).arguments.is_some()
    }
}

#[expect(missing_docs, reason = "public only through `internals`")]
impl Engine {
    pub fn state(&self) -> ChatState {
        let (Conversation { messages, title, .. }, is_idle) = (self.transcript.snapshot(), self.phase.is_idle());
        let (question, input_request) = match self.open_request() {
            Some(OpenRequest::Approval(question)) => (Some(question), None),
            Some(OpenRequest::Input(request)) => (None, Some(request)),
            None => (None, None),
        };
        let request_error = self.reporter.error().filter(|_| is_idle && self.reporter.retry() != Some(Retry::Mount));
        let latest = if let Phase::Restoring { latest, .. } = &self.phase { Some(latest) } else { None };
        ChatState {
            removable_files: request_error
                .map_or_default(|error| find_removable_files(error, &messages, self.endpoint.has_server_history())),
            messages: latest.map_or(messages, |latest| latest.messages.clone()),
            first_index: latest.map_or(0, |latest| latest.first_index),
            queue: self.outbox.list_messages(),
            is_queue_paused: self.outbox.is_paused(is_idle),
            is_stalled: self.is_stalled(),
            activity: self.activity(),
            question,
            input_request,
            error: self.reporter.error().cloned(),
            can_retry: self.reporter.retry().is_some() && is_idle,
            can_regenerate: self.can_regenerate(),
            can_branch: self.can_branch(),
            conversation_id: self.reporter.conversation_id().cloned().unwrap_or_default(),
            notice: self.reporter.notice().cloned(),
            title,
            epoch: self.epoch,
            draft_revision: self.outbox.draft_revision(),
            ..self.agent.to_chat_state()
        }
    }

    /// Everything that is stored.
    pub fn conversation(&self) -> Conversation {
        self.outbox
            .add_to(Conversation { is_at_oversized: self.sync.is_at_oversized_frame(), ..self.transcript.snapshot() })
    }

    pub fn draft_files(&self) -> &[Shared<FilePart>] {
        self.outbox.draft_files()
    }

    pub fn draft(&self) -> IString {
        self.outbox.draft().clone()
    }

    pub(super) fn activity(&self) -> Activity {
        match (&self.phase, self.open_request()) {
            (_, Some(OpenRequest::Approval(_))) => Activity::AwaitingApproval,
            (_, Some(OpenRequest::Input(_))) => Activity::AwaitingInput,
            (Phase::Restoring { .. } | Phase::Probing(_), _) => Activity::Loading,
            (Phase::ReadOnly, _) => Activity::ReadOnly,
            (Phase::Idle, _) => Activity::Idle,
            (Phase::Running(run), _) => run.activity(),
            (Phase::Paused(_), _) => Activity::Running,
            (Phase::Resetting(_), _) => Activity::Resetting,
        }
    }

    /// A run that waits for the user is not stalled.
    pub(super) fn is_stalled(&self) -> bool {
        matches!(&self.phase, Phase::Running(run) if run.is_stalled()) && self.open_request().is_none()
    }
}
