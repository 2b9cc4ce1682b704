//! Reports to the host through events, and to the user through the current error and notices.

use std::collections::HashMap;

use super::ChatEvent;
use crate::{
    model::{ChatError, IString, StorageError, ToolCallStatus},
    transcript::{CallKey, Transcript},
};

/// What `Command::Retry` repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// Joins the channel.
    Mount,
    /// Sends the last message.
    Send,
    /// Requests the rest of the last reply.
    Reply,
    Regenerate,
    /// Sends the queue.
    Queue,
}

/// Each event follows the `ToolCall` events for all earlier changes, which is why methods take the transcript.
#[derive(Default)]
pub struct Reporter {
    events: Vec<ChatEvent>,
    /// The last reported status of each call of the current reply.
    call_statuses: HashMap<CallKey, ToolCallStatus>,
    conversation_id: Option<IString>,
    error: Option<ChatError>,
    retry: Option<Retry>,
    /// Lasts until its cause is gone.
    notice: Option<ChatError>,
    /// Concerns the last reply. It outranks `notice`, and is cleared with `error`.
    reply_notice: Option<ChatError>,
}

impl Reporter {
    pub fn error(&self) -> Option<&ChatError> {
        self.error.as_ref()
    }

    pub fn retry(&self) -> Option<Retry> {
        self.retry
    }

    pub fn notice(&self) -> Option<&ChatError> {
        self.reply_notice.as_ref().or(self.notice.as_ref())
    }

    pub fn conversation_id(&self) -> Option<&IString> {
        self.conversation_id.as_ref()
    }

    pub fn notify(&mut self, transcript: &mut Transcript, event: ChatEvent) {
        self.report_calls(transcript);
        self.events.push(event);
    }

    pub fn take_events(&mut self, transcript: &mut Transcript) -> Vec<ChatEvent> {
        self.report_calls(transcript);
        std::mem::take(&mut self.events)
    }

    pub fn report_conversation_id(&mut self, transcript: &mut Transcript, id: IString) {
        if self.conversation_id.replace(id.clone()).as_ref() != Some(&id) {
            self.notify(transcript, ChatEvent::Conversation { id });
        }
    }

    /// Clears the error, and reports the calls of the next reply even if their keys have occurred before.
    pub fn begin_turn(&mut self, transcript: &mut Transcript) {
        self.report_calls(transcript);
        self.call_statuses.clear();
        self.clear_error();
        transcript.set_error(None);
    }

    pub fn show_error(&mut self, transcript: &mut Transcript, error: ChatError, retry: Option<Retry>) {
        self.notify(transcript, ChatEvent::Error(error.clone()));
        if matches!(retry, Some(Retry::Send | Retry::Reply)) {
            transcript.set_error(Some(error.clone()));
        }
        (self.error, self.retry) = (Some(error), retry);
    }

    pub fn set_retry(&mut self, retry: Retry) {
        self.retry = Some(retry);
    }

    pub fn clear_error(&mut self) {
        (self.error, self.retry, self.reply_notice) = (None, None, None);
    }

    pub fn show_reply_notice(&mut self, transcript: &mut Transcript, notice: ChatError) {
        self.notify(transcript, ChatEvent::Error(notice.clone()));
        self.reply_notice = Some(notice);
    }

    /// Reports `notice`, unless it is already shown.
    pub fn show_notice(&mut self, transcript: &mut Transcript, notice: ChatError) {
        if self.notice.as_ref() != Some(&notice) {
            self.notify(transcript, ChatEvent::Error(notice.clone()));
            self.notice = Some(notice);
        }
    }

    pub fn report_storage(&mut self, transcript: &mut Transcript, outcome: Result<(), StorageError>) {
        match outcome {
            Err(error) => self.show_notice(transcript, ChatError::Storage(error)),
            Ok(()) => _ = self.notice.take_if(|notice| matches!(notice, ChatError::Storage(_))),
        }
    }

    pub fn report_tool_support(&mut self, transcript: &mut Transcript, has_unsupported_tools: bool) {
        if has_unsupported_tools {
            self.show_notice(transcript, ChatError::ToolsUnsupported);
        } else {
            self.notice.take_if(|notice| *notice == ChatError::ToolsUnsupported);
        }
    }

    /// Reports each of `names` that is not in `reported`, to the host only.
    pub fn report_unsupported_options(&mut self, names: &[&'static str], reported: &[&'static str]) {
        let errors = names.iter().filter(|name| !reported.contains(name));
        self.events.extend(errors.map(|name| ChatEvent::Error(ChatError::OptionUnsupported { name: (*name).into() })));
    }

    fn report_calls(&mut self, transcript: &mut Transcript) {
        for call in transcript.take_changed_calls() {
            let key = CallKey::of(&call);
            let previous = self.call_statuses.get(&key).copied();
            // A replayed response starts its calls again.
            let is_replayed = call.status == ToolCallStatus::Pending && previous.is_some_and(|it| !it.is_open());
            if previous != Some(call.status) && !is_replayed {
                self.call_statuses.insert(key, call.status);
                self.events.push(ChatEvent::ToolCall(call));
            }
        }
    }
}
