//! A duplex socket and its protocol session. It outlives a run.

use std::collections::VecDeque;

use crate::{
    engine::{Effect, JobId, SocketEvent, effects::Effects},
    model::{ChatError, IString},
    protocol::{Context, Intent, Session, SessionOutput},
};

pub struct Socket {
    job: JobId,
    session: Box<dyn Session>,
    /// Received and not yet given to `session`.
    frames: VecDeque<String>,
    /// The code and reason of a close that follows `frames`.
    close: Option<(u16, String)>,
    /// Decoded and not yet polled.
    messages: VecDeque<SocketMessage>,
}

pub enum SocketMessage {
    /// Never a `Write`.
    Output(SessionOutput),
    /// Why a frame was skipped.
    Malformed(String),
    /// Holds an error if reconnecting cannot help.
    Closed(Option<ChatError>),
}

impl Socket {
    pub fn open(session: Box<dyn Session>, effects: &mut Effects) -> Self {
        let job = effects.start_job(|job| Effect::OpenSocket(job, session.url()));
        Self { job, session, frames: VecDeque::new(), close: None, messages: VecDeque::new() }
    }

    pub fn job(&self) -> JobId {
        self.job
    }

    pub fn send(&mut self, intent: Intent<'_>, context: &Context<'_>, effects: &mut Effects) {
        self.call_session(effects, |session, output| session.send(intent, context, output));
    }

    pub fn set_config_option(&mut self, id: &IString, value: &IString, effects: &mut Effects) {
        self.call_session(effects, |session, output| session.set_config_option(id, value, output));
    }

    pub fn receive(&mut self, event: SocketEvent) {
        match event {
            SocketEvent::Frames(frames) => self.frames.extend(frames),
            SocketEvent::Closed { code, reason } => self.close = Some((code, reason)),
        }
    }

    /// A frame is decoded only after all messages of the previous one have been polled.
    pub fn poll(&mut self, effects: &mut Effects) -> Option<SocketMessage> {
        while self.messages.is_empty()
            && let Some(frame) = self.frames.pop_front()
        {
            if let Err(detail) = self.call_session(effects, |session, output| session.handle_frame(&frame, output)) {
                self.messages.push_back(SocketMessage::Malformed(detail));
            }
        }
        self.messages.pop_front().or_else(|| {
            let (code, reason) = self.close.take()?;
            Some(SocketMessage::Closed(self.session.classify_close(code, &reason)))
        })
    }

    fn call_session<T>(
        &mut self,
        effects: &mut Effects,
        call: impl FnOnce(&mut dyn Session, &mut Vec<SessionOutput>) -> T,
    ) -> T {
        let mut outputs = Vec::new();
        let result = call(&mut *self.session, &mut outputs);
        for output in outputs {
            match output {
                SessionOutput::Write(frame) => effects.push(Effect::WriteSocket(self.job, frame)),
                output => self.messages.push_back(SocketMessage::Output(output)),
            }
        }
        result
    }
}
