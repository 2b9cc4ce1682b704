//! Applies events to the conversation. Streaming, history and replay all use [`Transcript::apply`].

use super::{
    Positions, ReplyView, Transition,
    decisions::DecisionEditor,
    editor::{ReplyEditor, ReplyState},
    ids::{IdGenerator, WireCallId},
    input_requests::InputEditor,
};
use crate::model::{
    AbortCause, ChatError, Conversation, Event, IString, Json, Message, MessageStatus, NoteTarget, Paged, Rating, Role,
    Segment, Shared, TextPart, Timestamp, ToolCall,
};

/// Owns the conversation. It changes the list of messages itself, and lends out an editor for each other part.
pub struct Transcript {
    pub(super) conversation: Conversation,
    pub(super) reply_state: ReplyState,
    /// The messages at the start of a replay of the current response. They stay visible until it passes them.
    pub(super) before_replay: Option<Paged<Shared<Message>>>,
    /// The user messages by id, built when a replay first needs it.
    pub(super) user_message_index: Option<Positions>,
    ids: IdGenerator,
}

impl Transcript {
    /// `id_stem` must be random: it starts the id of every message.
    pub fn new(conversation: Conversation, id_stem: IString) -> Self {
        let mut transcript = Self {
            conversation,
            reply_state: ReplyState::default(),
            before_replay: None,
            user_message_index: None,
            ids: IdGenerator::new(id_stem),
        };
        transcript.target_last_reply();
        transcript
    }

    /// Applies one event. The engine handles those that end a response or are not stored.
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::UserMessage { id, text, files } => self.replay_user_message(id, text, files),
            Event::TextStart { kind, id } => self.edit_reply().start_text(kind, id),
            Event::TextDelta { kind, id, delta } => self.edit_reply().append_text(kind, id, &delta),
            Event::TextRevision { kind, id, whole } => self.edit_reply().revise_text(kind, &id, &whole),
            Event::TextEnd { kind, id, whole, template } => self.edit_reply().end_text(kind, id, whole, template),
            Event::CallStart(start) => {
                let is_replay = self.before_replay.is_some();
                self.edit_reply().start_call(*start, is_replay);
            }
            Event::CallInputMalformed { id, text } => {
                self.edit_reply().edit_open_call(WireCallId(&id), |call| call.malformed_input = Some(text));
            }
            Event::CallKind { id, kind } => {
                self.edit_reply().edit_wire_call(WireCallId(&id), |call| call.kind = Some(kind))
            }
            Event::CallProgress { id, result } => {
                self.edit_reply().edit_open_call(WireCallId(&id), |call| call.result = Some(result))
            }
            Event::ApprovalRequest { id, ticket, reason } => {
                self.edit_reply().request_approval(WireCallId(&id), ticket, reason)
            }
            Event::ApprovalOptions { id, options } => {
                self.edit_reply().edit_open_call(WireCallId(&id), |call| call.approval_options = Some(options.into()));
            }
            Event::ApprovalGranted { id } => {
                self.edit_reply().edit_wire_call(WireCallId(&id), |call| Transition::GrantApproval.apply(call));
            }
            Event::InputRequest(request) => self.receive_input_request(*request),
            Event::RequestWithdrawn { ticket } => self.withdraw_request(&ticket),
            Event::CallEnd { id, outcome, result, structured_result } => {
                self.end_call(&id, Transition::End { outcome, result, structured_result });
            }
            Event::SubagentStart { parent, name, description } => {
                self.edit_reply().start_subagent(WireCallId(&parent), name, description);
            }
            Event::SubagentEnd { parent, status, summary } => {
                self.edit_reply().end_subagent(WireCallId(&parent), status, summary)
            }
            Event::Steering { id, text, note } => {
                let part = TextPart { id, content: text.into(), note, ..TextPart::default() };
                self.edit_reply().push_segment(Segment::Steering(part.into()));
            }
            Event::Usage(report) => self.edit_reply().add_usage(&report),
            Event::File(file) => self.edit_reply().push_segment(Segment::File(file.into())),
            Event::Source(source) => self.edit_reply().push_segment(Segment::Source(source.into())),
            Event::Plan(plan) => self.edit_reply().push_segment(Segment::Plan(plan.into())),
            Event::StepStart => self.edit_reply().push_segment(Segment::Step),
            Event::StepReset => self.edit_reply().reset_step(),
            Event::ResponseRestart => self.restart_response(),
            Event::Opaque { id, value } => self.edit_reply().store_opaque(id, value),
            Event::Note { target, fields } => self.add_note(target, &fields),
            Event::Title(title) => self.conversation.title = title,
            Event::Rated { id, rating } => self.rate_text(&id, rating),
            Event::Notice(ChatError::TokenLimit | ChatError::ContentFiltered | ChatError::Truncated { .. }) => {
                self.edit_reply().mark_truncated()
            }
            Event::Data { .. } | Event::Suggestion(_) | Event::Notice(_) => {}
            Event::Commands(_) | Event::ConfigOptions(_) => {}
            Event::Finish | Event::Cancel | Event::Fail(_) => {}
        }
    }

    /// The conversation as the reducer has it, which during a replay may be behind the snapshot.
    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    /// The conversation to render and to save.
    pub fn snapshot(&self) -> Conversation {
        Conversation { messages: self.visible_messages().clone(), ..self.conversation.clone() }
    }

    /// The reply that events apply to.
    pub fn reply(&self) -> Option<&Shared<Message>> {
        self.view().reply()
    }

    pub fn view(&self) -> ReplyView<'_> {
        ReplyView::new(&self.conversation, self.reply_state.index())
    }

    pub fn edit_reply(&mut self) -> ReplyEditor<'_> {
        ReplyEditor::new(&mut self.conversation, &mut self.reply_state, &mut self.ids)
    }

    pub fn edit_decisions(&mut self) -> DecisionEditor<'_> {
        DecisionEditor::new(&mut self.conversation)
    }

    pub fn edit_inputs(&mut self) -> InputEditor<'_> {
        InputEditor::new(&mut self.conversation.input_requests)
    }

    /// Sets the timestamp for the following changes, or `None` if they are replayed.
    pub fn set_time(&mut self, now: Option<Timestamp>) {
        self.reply_state.set_time(now);
    }

    /// The calls whose status changed, or whose arguments arrived, since they were last taken.
    pub fn take_changed_calls(&mut self) -> Vec<Shared<ToolCall>> {
        self.reply_state.take_changed_calls()
    }

    pub fn generate_id(&mut self) -> IString {
        self.ids.generate()
    }

    /// Replaces the whole conversation.
    pub fn load(&mut self, conversation: Conversation) {
        let messages = conversation.messages.clone();
        self.conversation = conversation;
        for (index, message) in messages.iter().enumerate() {
            if let Some(repaired) = self.repair_message(message)
                && let Some(slot) = self.conversation.messages.get_mut(index)
            {
                *slot = repaired;
            }
        }
        (self.before_replay, self.user_message_index) = (None, None);
        self.target_last_reply();
    }

    /// Adds a message. Events then apply to it, or to the reply to it.
    pub fn push_message(&mut self, message: Shared<Message>) {
        let message = self.repair_message(&message).unwrap_or(message);
        if let (Role::User, Some(index)) = (message.role, &mut self.user_message_index) {
            index.add(message.id.clone(), self.conversation.messages.len());
        }
        self.conversation.messages.push(message);
        self.target_last_reply();
    }

    /// A message from the host may lack an id, or have a position among branches that do not exist here.
    fn repair_message(&mut self, message: &Message) -> Option<Shared<Message>> {
        let branch = message.branch.clone().filter(|position| self.conversation.has_fork(&position.fork_id));
        (message.id.is_empty() || branch != message.branch).then(|| {
            let id = if message.id.is_empty() { self.generate_id() } else { message.id.clone() };
            Message { id, branch, ..message.clone() }.into()
        })
    }

    /// Applies events to the last message if it is a reply, and to a new reply otherwise.
    pub fn target_last_reply(&mut self) {
        self.reply_state.target_last_reply(&self.conversation.messages);
    }

    /// Applies events to a new reply, even if the last message is one.
    pub fn target_new_reply(&mut self) {
        self.reply_state.target_reply_at(&self.conversation.messages, self.conversation.messages.len());
    }

    pub fn awaits_new_reply(&self) -> bool {
        self.reply_state.awaits_new_reply()
    }

    /// Ends the last reply. Nothing in it is left running.
    pub fn settle(&mut self, status: MessageStatus, cause: AbortCause) {
        self.abort_replay();
        let Some(reply) = self.reply().cloned() else { return };
        self.edit_reply().settle_calls(status, cause);
        self.edit_inputs().cancel_unsent(status);
        self.edit_reply().end_texts();
        if let Some(reply) = self.conversation.messages.last_mut() {
            reply.make_mut().status = status;
        }
        let is_empty = reply.segments.is_empty() && reply.note.is_none() && reply.branch.is_none();
        if is_empty && status == MessageStatus::Complete {
            self.conversation.messages.truncate(self.conversation.messages.len() - 1);
            self.target_last_reply();
        }
    }

    /// The result of a call shows that the server has received the decisions that were sent with its own.
    fn end_call(&mut self, id: &IString, end: Transition) {
        if self.view().call(id).is_some_and(|call| call.is_owed()) {
            self.edit_decisions().acknowledge_all();
        }
        self.edit_reply().end_call(WireCallId(id), end);
    }

    fn add_note(&mut self, target: NoteTarget, fields: &Json) {
        let merge = |note: &mut Option<Json>| *note = Some(fields.merge_into(note.as_ref()));
        match target {
            NoteTarget::Conversation => merge(&mut self.conversation.note),
            NoteTarget::Reply => {
                if let Some(reply) = self.edit_reply().message_mut() {
                    merge(&mut reply.note);
                }
            }
            NoteTarget::Text(kind, id) => {
                if let Some(part) = self.edit_reply().text_mut(kind, &id) {
                    merge(&mut part.note);
                }
            }
            NoteTarget::Call(id) => self.edit_reply().edit_wire_call(WireCallId(&id), |call| merge(&mut call.note)),
        }
    }

    fn rate_text(&mut self, id: &IString, rating: Rating) {
        let has_text = |segment: &Segment| matches!(segment, Segment::Text(part) if part.id == *id);
        let index = self.conversation.messages.iter().rposition(|message| message.segments.iter().any(has_text));
        if let Some(reply) = index.and_then(|index| self.conversation.messages.get_mut(index)) {
            reply.make_mut().rating = Some(rating);
        }
    }
}
