//! The commands for queues, attachments, approval requests, input requests, branches and agent settings.

use yew::AttrValue;

use super::Chat;
use crate::{
    engine::{ChatEvent, Command, Outgoing, Question},
    model::{FilePart, InputResponse, Json, Shared},
};

impl Chat {
    /// Sends the queued messages that Stop or an error has paused.
    pub fn send_queue(&self) {
        self.command(Command::SendQueue);
    }

    /// Removes an attachment from a user message, so that later requests omit it. It does nothing during a reply.
    pub fn remove_file(&self, message_id: &AttrValue, file: &Shared<FilePart>) {
        self.command(Command::RemoveFile { message: message_id.clone(), file: file.clone() });
    }

    /// Approves the call of `question`, and later calls of its tool that have the same arguments.
    pub(crate) fn approve_command(&self, question: &Question) {
        self.command(Command::ApproveCommand { question: question.id });
    }

    /// Approves the call of `question` with `input` as its arguments. It does nothing unless [`Question::can_edit`] is
    /// true and [`Question::validate_input`] accepts `input`.
    pub fn approve_edited(&self, question: &Question, input: Json) {
        self.command(Command::ApproveEdited { question: question.id, input });
    }

    /// Responds to `question` with the one of its [`permissions`](Question::permissions) that has `permission_id`.
    pub fn select_permission(&self, question: &Question, permission_id: &AttrValue) {
        self.command(Command::SelectPermission { question: question.id, id: permission_id.clone() });
    }

    /// Responds to the input request `request_id`. It does nothing if that is not the open one, or if the value in
    /// `response` violates its schema.
    pub fn respond(&self, request_id: &AttrValue, response: InputResponse) {
        self.command(Command::Respond { id: request_id.clone(), response });
    }

    /// What the user has entered in the open form.
    pub(crate) fn form_draft(&self) -> Option<Json> {
        self.driver().engine.get()?.borrow().conversation().form_draft
    }

    /// Keeps `draft` for a switch of conversation or a reload.
    pub(crate) fn keep_form_draft(&self, draft: Option<Json>) {
        self.command(Command::SetFormDraft(draft));
    }

    /// Sends `message` instead of the user message `message_id`, which becomes a branch with all that follows it. It
    /// does nothing unless [`ChatState::can_edit`](crate::ChatState::can_edit).
    pub fn edit_message(&self, message_id: &AttrValue, message: Outgoing) {
        self.command(Command::EditMessage { id: message_id.clone(), message });
    }

    /// Shows version `index` of the edited or regenerated message `message_id`, and the messages that follow it.
    pub fn select_branch(&self, message_id: &AttrValue, index: usize) {
        self.command(Command::SelectBranch { message_id: message_id.clone(), index });
    }

    /// Sets one of [`ChatState::config_options`](crate::ChatState::config_options).
    pub fn set_config_option(&self, option_id: &AttrValue, value: &AttrValue) {
        self.command(Command::SetConfigOption { id: option_id.clone(), value: value.clone() });
    }

    /// Sends [`ChatEvent::Emit`] to `on_event`, as for a button of a custom renderer.
    pub fn emit(&self, name: impl Into<AttrValue>, payload: Json) {
        self.driver().notify(ChatEvent::Emit { name: name.into(), payload });
    }
}
