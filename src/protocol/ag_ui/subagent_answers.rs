//! A subagent's text is the parent's to report. If the parent adds nothing after it, that text is the reply's answer.

use super::SUBAGENT_ID;
use crate::{
    model::{Event, IString, JsonObject, JsonRef, NoteTarget, ObjectBuilder, TextKind},
    protocol::{
        events::note,
        stateless::{Fragments, text_of},
    },
};

/// The last message of each subagent, unless a call of that subagent or any output of the run's own agent followed it.
#[derive(Default)]
pub struct SubagentAnswers(Vec<Answer>);

struct Answer {
    agent: IString,
    message_id: IString,
    text: Fragments,
}

impl SubagentAnswers {
    pub fn start_message(&mut self, agent: IString, message_id: IString) {
        self.0.retain(|answer| answer.agent != agent || answer.message_id == message_id);
        if self.0.iter().all(|answer| answer.message_id != message_id) {
            self.0.push(Answer { agent, message_id, text: Fragments::default() });
        }
    }

    pub fn append(&mut self, message_id: &IString, delta: Option<JsonRef<'_>>) {
        if let Some((answer, delta)) = self.0.iter_mut().find(|answer| answer.message_id == *message_id).zip(delta) {
            answer.text.push(delta);
        }
    }

    /// Discards what later output of `agent` supersedes. `None` is the run's own agent, which supersedes everything.
    pub fn supersede(&mut self, agent: Option<&IString>) {
        self.0.retain(|answer| agent.is_some_and(|agent| answer.agent != *agent));
    }

    /// Takes the server's version from the reply's `messages` in a snapshot, if it lists any of a subagent.
    pub fn read_snapshot(&mut self, messages: &[JsonObject<'_>]) {
        if messages.iter().any(|message| message.get(SUBAGENT_ID).is_some()) {
            messages.iter().for_each(|message| self.read_message(message));
        }
    }

    /// Reads one whole message of a reply.
    pub fn read_message(&mut self, message: &JsonObject<'_>) {
        let has_calls = !message.list("toolCalls").is_empty();
        let is_assistant = message.text("role").as_deref() == Some("assistant");
        if !is_assistant || !has_calls && text_of(message.get("content")).trim().is_empty() {
            return;
        }
        let agent = message.string(SUBAGENT_ID);
        self.supersede(agent.as_ref());
        if let Some((agent, id)) = agent.zip(message.string("id")).filter(|_| !has_calls) {
            self.start_message(agent, id.clone());
            self.append(&id, message.get("content"));
        }
    }

    /// Adds the answers to the reply. Returns whether there were any.
    pub fn emit(&mut self, events: &mut Vec<Event>) -> bool {
        self.0.retain(|answer| !answer.text.text().trim().is_empty());
        let has_answers = !self.0.is_empty();
        for Answer { agent, message_id: id, text } in self.0.drain(..) {
            let (kind, whole) = (TextKind::Text, Some(text.text().into_owned()));
            events.push(Event::TextEnd { kind, id: id.clone(), whole, template: None });
            note(NoteTarget::Text(kind, id), ObjectBuilder::new().with(SUBAGENT_ID, &agent), events);
        }
        has_answers
    }
}
