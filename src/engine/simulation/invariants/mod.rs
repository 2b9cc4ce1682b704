//! The invariants, stated from the user's point of view. Each failure message starts with the name of its invariant.
//!
//! They compare what the client shows, sends and stores with what the [`Agent`](super::agent::Agent) executed and what
//! the [`Log`](super::log::Log) recorded.

mod calls;
mod requests;
mod storage;
mod timeouts;
mod turns;

pub use turns::Exemption;

use super::world::World;
use crate::{engine::Activity, protocol::Request};

impl World {
    /// Runs on every tick.
    pub fn check_state(&self) {
        let state = self.engine.state();
        for text in state.messages.iter().map(|message| message.text()) {
            self.check_owner(&text, "shown");
            self.check_path(&text, "shown");
        }
        state.queue.iter().for_each(|message| self.check_owner(&message.text(), "shown"));
        self.check_timeouts(&state);
        self.check_form(&state);
        if let Some(question) = &state.question {
            self.check_approval_request(&question.call);
        }
        if state.activity == Activity::Idle {
            self.check_shown_calls(&state);
            self.check_message_statuses(&state);
        }
    }

    /// Runs on every request when it leaves the client, and logs it.
    pub fn check_request(&mut self, request: &Request) {
        let Some(prompt) = self.server().parse_prompt(request) else { return };
        let body = request.body.as_ref().map_or("", |body| body.as_str());
        self.check_owner(body, "sent");
        self.check_path(body, "sent");
        self.log.last_progress_at = self.now;
        if let Some(index) = prompt.turn {
            let turn = &mut self.log.turns[index];
            assert!(!turn.is_paused, "ignored Stop: the queued message-{index} is posted");
            turn.is_posted = true;
        }
        self.check_prompt_calls(&prompt);
    }
}
