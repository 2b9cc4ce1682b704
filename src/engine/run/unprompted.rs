//! Reads what an agent sends on its socket between two turns. No event ends that, so a silence does.

use std::ops::ControlFlow::{Break, Continue};

use super::{Run, RunContext, RunKind, RunOutcome, RunStep};
use crate::{
    engine::{completion::Ending, connection::Link},
    model::Timestamp,
};

const SILENCE_TIMEOUT_MS: u64 = 2_000;

pub struct Unprompted {
    /// `None` once it has passed while a call or a request was open.
    deadline: Option<Timestamp>,
}

impl Unprompted {
    pub fn deadline(&self) -> Option<Timestamp> {
        self.deadline
    }
}

impl Run {
    /// A run that sends nothing, and adds to the last reply.
    pub fn join_unprompted(context: &mut RunContext<'_>) -> Self {
        let run = Self::new(RunKind::Rejoin { has_failed: false }, Link::Socket, None, Vec::new(), context);
        Self { unprompted: Some(Unprompted { deadline: None }), ..run }
    }

    pub fn is_unprompted(&self) -> bool {
        self.unprompted.is_some()
    }

    pub(super) fn restart_silence_timer(&mut self, now: Timestamp) {
        if let Some(unprompted) = &mut self.unprompted {
            unprompted.deadline = Some(now + SILENCE_TIMEOUT_MS);
        }
    }

    pub(super) fn handle_silence_timeout(&mut self, context: &RunContext<'_>) -> RunStep {
        let (now, view) = (context.effects.now(), context.transcript.view());
        let is_due = self.unprompted.as_mut().is_some_and(|it| it.deadline.take_if(|due| *due <= now).is_some());
        if is_due && view.open_calls().next().is_none() && !view.has_deferred() {
            return Break(RunOutcome::Ended(Ending::Finish));
        }
        Continue(())
    }
}
