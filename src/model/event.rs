use serde::{Deserialize, Serialize};

use super::{
    AgentCommand, ApprovalOptions, ChatError, ConfigOption, FilePart, IString, InputRequest, Json, Plan, Rating,
    Source, SubagentStatus, Usage,
};

/// One event from a backend. Every protocol is translated into these, and a custom backend yields them itself.
///
/// Ids are those of the wire and match only within the current reply. An event about something that is finished, or
/// that was never started, is harmless, so a stream may be replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Event {
    /// A message from the user in a replay; what follows is the reply to it. It is one that is already stored if
    /// `id` matches.
    UserMessage { id: IString, text: String, files: Vec<FilePart> },
    /// Starts a text. An `id` whose text has ended starts another one.
    TextStart { kind: TextKind, id: IString },
    /// Appends to the text `id`, starting it if need be.
    TextDelta { kind: TextKind, id: IString, delta: String },
    /// Replaces the content of the text `id`, without ending it. An empty `whole` blanks every text with that `id`.
    TextRevision { kind: TextKind, id: IString, whole: String },
    /// Ends the text `id`. `whole` replaces the deltas. An empty one, for a text that has already ended,
    /// blanks every text with that `id`.
    TextEnd { kind: TextKind, id: IString, whole: Option<String>, template: Option<Json> },
    /// Starts a call, or fills in the latest one with that id. With [`CallStart::is_new`], always starts one.
    CallStart(Box<CallStart>),
    /// The call's arguments turned out not to be JSON.
    CallInputMalformed { id: IString, text: IString },
    /// What kind of tool the call uses, on a protocol that says so.
    CallKind { id: IString, kind: IString },
    /// Output so far, of a call that is still running.
    CallProgress { id: IString, result: Json },
    /// The server requests the user's approval. The run continues once `ticket` has a response.
    ApprovalRequest { id: IString, ticket: IString, reason: Option<IString> },
    /// The further responses that the server accepts to its approval request about the call `id`.
    ApprovalOptions { id: IString, options: ApprovalOptions },
    /// The server requests input from the user. A request with a known `id` replaces the earlier one.
    InputRequest(Box<InputRequest>),
    /// The server no longer waits for a response to the approval request with this `ticket`, or the input request
    /// with this id. A call that it was about stays open.
    RequestWithdrawn { ticket: IString },
    /// A user message that the server inserted between two steps. `note` holds opaque fields to send back.
    Steering { id: IString, text: String, note: Option<Json> },
    /// Adds token counts to the reply's usage. The context and cost fields replace their earlier values.
    Usage(Usage),
    /// The agent's whole checklist.
    Plan(Plan),
    /// All of the agent's slash commands.
    Commands(Vec<AgentCommand>),
    /// All of the agent's settings.
    ConfigOptions(Vec<ConfigOption>),
    /// The server no longer requires the approval that it requested for this call.
    ApprovalGranted { id: IString },
    /// Ends a call. One that was rejected or stopped here stays so.
    CallEnd { id: IString, outcome: CallOutcome, result: Option<Json>, structured_result: Option<Json> },
    /// A subagent starts or resumes inside the call `parent`.
    SubagentStart { parent: IString, name: Option<IString>, description: Option<IString> },
    /// The subagent inside the call `parent` ends.
    SubagentEnd { parent: IString, status: SubagentStatus, summary: Option<IString> },
    /// A file that the agent made.
    File(FilePart),
    /// A source that the reply cites.
    Source(Source),
    /// A request to the model begins.
    StepStart,
    /// Deletes everything since the last [`StepStart`](Self::StepStart): the step is being retried.
    StepReset,
    /// The truncated response is replayed from its beginning.
    ResponseRestart,
    /// Application data for the host's `on_event`. Not part of the transcript.
    Data { name: IString, value: Json },
    /// A part to send back and never render. It replaces an earlier one with the same `id`.
    Opaque { id: Option<IString>, value: Json },
    /// Fields to send back, merged into the `note` of `target`.
    Note { target: NoteTarget, fields: Json },
    /// The conversation's title.
    Title(Option<IString>),
    /// What the user might send next.
    Suggestion(IString),
    /// Earlier feedback on the reply that holds the text `id`.
    Rated { id: IString, rating: Rating },
    /// What the user should know about a reply that has not failed, such as that it was truncated. It shows until
    /// the next turn.
    Notice(ChatError),
    /// The response is complete. Calls with no result are left for the client to approve or run.
    Finish,
    /// The server stopped the run.
    Cancel,
    /// The run failed.
    Fail(ChatError),
}

impl Event {
    /// A piece of the reply's text.
    pub fn text(id: impl Into<IString>, delta: impl Into<String>) -> Self {
        Self::TextDelta { kind: TextKind::Text, id: id.into(), delta: delta.into() }
    }

    /// A call, with all its arguments.
    pub fn call(id: impl Into<IString>, name: impl Into<IString>, input: impl Into<Json>) -> Self {
        CallStart { id: id.into(), name: Some(name.into()), input: Some(input.into()), ..CallStart::default() }.into()
    }

    /// The end of a call.
    pub fn result(id: impl Into<IString>, outcome: CallOutcome, result: impl Into<Json>) -> Self {
        Self::CallEnd { id: id.into(), outcome, result: Some(result.into()), structured_result: None }
    }
}

/// Which of the two kinds of text an [`Event`] is about. Their ids are separate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TextKind {
    /// The visible text.
    Text,
    /// The model's reasoning.
    Reasoning,
}

/// What is known of a call so far. Absent fields leave the [`ToolCall`](super::ToolCall)'s own as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are those of `ToolCall`")]
pub struct CallStart {
    /// What later events call it.
    pub id: IString,
    /// This is another call, even if the reply has one with this id.
    pub is_new: bool,
    pub name: Option<IString>,
    pub toolset_name: Option<IString>,
    pub reason: Option<IString>,
    pub title: Option<IString>,
    /// All of the arguments. Fragments are the protocol's to join.
    pub input: Option<Json>,
    pub process_id: Option<IString>,
    pub call_seq: Option<u64>,
    /// A second id, by which events may also name the call. By default it is `id`.
    pub tool_use_id: Option<IString>,
    pub parent_tool_use_id: Option<IString>,
    pub trace_id: Option<IString>,
    pub runs_on_server: bool,
}

impl From<CallStart> for Event {
    fn from(start: CallStart) -> Self {
        Self::CallStart(Box::new(start))
    }
}

/// How a backend ended a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CallOutcome {
    /// The tool returned a result.
    Completed,
    /// It failed.
    Error,
    /// It was rejected.
    Rejected,
    /// It was stopped.
    Aborted,
}

/// What an [`Event::Note`] is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NoteTarget {
    /// The conversation as a whole.
    Conversation,
    /// The current reply.
    Reply,
    /// The latest text of that kind and id.
    Text(TextKind, IString),
    /// The latest call with that id.
    Call(IString),
}
