//! What the agent offers beside its messages. It is not stored.

use super::ChatState;
use crate::model::{AgentCommand, ConfigOption, Event, IArray, IString};

#[derive(Default)]
pub struct AgentState {
    suggestion: Option<IString>,
    commands: IArray<AgentCommand>,
    config_options: IArray<ConfigOption>,
}

impl AgentState {
    /// Consumes `event` if it is about this state, and returns it otherwise.
    pub fn apply(&mut self, event: Event) -> Option<Event> {
        match event {
            Event::Suggestion(text) => self.suggestion = Some(text),
            Event::Commands(commands) => self.commands = commands.into(),
            Event::ConfigOptions(options) => self.config_options = options.into(),
            other => return Some(other),
        }
        None
    }

    pub fn clear_suggestion(&mut self) {
        self.suggestion = None;
    }

    /// A state with only these fields set.
    pub fn to_chat_state(&self) -> ChatState {
        ChatState {
            suggestion: self.suggestion.clone(),
            commands: self.commands.clone(),
            config_options: self.config_options.clone(),
            ..ChatState::default()
        }
    }
}
