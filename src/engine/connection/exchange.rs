//! One request in flight: its status, and its body as frames or as a whole.

use std::sync::Arc;

use sse_core::MessageEvent;

use super::frames::Frames;
use crate::{
    engine::{Head, Incoming, JobId},
    model::{ChatError, Timestamp},
    protocol::{Decoder, error_message},
};

/// How much is kept of a body that is not a stream.
pub const BODY_LIMIT: usize = 256 << 10;
/// How much is kept of a successful JSON body, which may hold a whole reply.
const JSON_BODY_LIMIT: usize = 64 << 20;
/// How long a request that starts nothing may go without a response.
const RESPONSE_TIMEOUT_MS: u64 = 15_000;

pub struct Exchange {
    job: JobId,
    head: Option<Head>,
    opened_at: Timestamp,
    last_bytes_at: Timestamp,
    /// Like `last_bytes_at`, ignoring heartbeats.
    last_data_at: Timestamp,
    has_frames: bool,
    frames: Frames,
    body: Vec<u8>,
}

/// Why a request failed.
pub enum Failure {
    /// The server may or may not have acted.
    Network,
    Rejected(ChatError),
}

impl From<ChatError> for Failure {
    fn from(error: ChatError) -> Self {
        Self::Rejected(error)
    }
}

impl Failure {
    pub fn status(&self) -> Option<u16> {
        if let Self::Rejected(ChatError::Http { status, .. }) = self { Some(*status) } else { None }
    }

    /// Whether the server has no such stream to read, now or later.
    pub fn is_route_absent(&self) -> bool {
        matches!(self, Self::Rejected(ChatError::NotAStream | ChatError::Http { status: 404 | 405 | 501, .. }))
    }

    /// Whether the same request may succeed later.
    pub fn is_retryable(&self) -> bool {
        matches!(self, Self::Network | Self::Rejected(ChatError::Timeout | ChatError::Offline))
            || matches!(self.status(), Some(408 | 425 | 429 | 500..))
    }
}

impl Exchange {
    pub fn new(job: JobId, now: Timestamp) -> Self {
        Self {
            job,
            head: None,
            opened_at: now,
            last_bytes_at: now,
            last_data_at: now,
            has_frames: false,
            frames: Frames::new(),
            body: Vec::new(),
        }
    }

    pub fn job(&self) -> JobId {
        self.job
    }

    pub fn head(&self) -> Option<&Head> {
        self.head.as_ref()
    }

    pub fn opened_at(&self) -> Timestamp {
        self.opened_at
    }

    pub(super) fn last_bytes_at(&self) -> Timestamp {
        self.last_bytes_at
    }

    pub(super) fn last_data_at(&self) -> Timestamp {
        self.last_data_at
    }

    pub(super) fn has_response(&self) -> bool {
        self.head.is_some() || self.has_frames
    }

    pub(super) fn set_head(&mut self, head: Head) {
        self.head = Some(head);
    }

    pub(super) fn record_activity(&mut self, incoming: &Incoming, now: Timestamp) {
        self.has_frames |= matches!(incoming, Incoming::Events(_));
        self.last_bytes_at = now;
        if !matches!(incoming, Incoming::Bytes(bytes) if is_heartbeat(bytes)) {
            self.last_data_at = now;
        }
    }

    pub fn deadline(&self) -> Timestamp {
        self.opened_at + RESPONSE_TIMEOUT_MS
    }

    pub fn is_success(&self) -> bool {
        self.head.as_ref().is_some_and(|head| (200..300).contains(&head.status))
    }

    /// Whether the server has begun a stream, or has said that it will.
    pub fn is_stream(&self) -> bool {
        let is_declared = self.head.as_ref().is_some_and(|head| head.is_event_stream && head.status != 204);
        self.has_frames || is_declared && self.is_success()
    }

    /// Buffers a response that is not a stream, and returns it once it is complete.
    pub fn collect(&mut self, incoming: Incoming) -> Option<Result<String, Failure>> {
        match incoming {
            Incoming::Head(head) => self.head = Some(head),
            Incoming::Bytes(bytes) => self.buffer_body(&bytes),
            Incoming::Events(_) => {}
            Incoming::End if self.is_success() => return Some(Ok(String::from_utf8_lossy(&self.body).into_owned())),
            Incoming::NetworkError if self.is_success() => return Some(Err(Failure::Network)),
            Incoming::End | Incoming::NetworkError => return Some(Err(self.failure())),
            Incoming::Unsent(error) => return Some(Err(error.into())),
        }
        None
    }

    /// Keeps the start of a body, in case it turns out to hold an error and no frames.
    pub(super) fn buffer_body(&mut self, bytes: &[u8]) {
        if !self.has_frames {
            let start = strip_bom(if self.body.is_empty() { bytes } else { &self.body }).trim_ascii_start();
            let is_json = self.is_success() && matches!(start, [b'{' | b'[', ..]);
            let capacity = if is_json { JSON_BODY_LIMIT } else { BODY_LIMIT }.saturating_sub(self.body.len());
            self.body.extend_from_slice(&bytes[..bytes.len().min(capacity)]);
        }
    }

    /// The bytes to read once a successful body has ended: the blank line that its last frame may lack, and the frames
    /// that `decoder` converts a JSON body to.
    pub fn finish_body(&self, decoder: &dyn Decoder) -> String {
        let stream = str::from_utf8(strip_bom(&self.body)).ok().and_then(|body| decoder.convert_json_body(body));
        ["\n\n", &stream.unwrap_or_default()].concat()
    }

    /// The next whole frame in `bytes`, which are consumed up to its end.
    pub fn next_frame(&mut self, bytes: &mut &[u8]) -> Result<Option<MessageEvent>, ChatError> {
        let frame = self.frames.next(bytes)?;
        if frame.is_some() {
            self.has_frames = true;
            self.body = Vec::new();
        }
        Ok(frame)
    }

    pub fn unfinished_frame_id(&self) -> Option<Arc<str>> {
        self.frames.unfinished_id()
    }

    /// Why a request has ended without a frame.
    pub fn failure(&self) -> Failure {
        let Some(head) = &self.head else { return Failure::Network };
        Failure::Rejected(if self.is_success() {
            self.json_error().unwrap_or(ChatError::NotAStream)
        } else {
            create_http_error(head.status, &self.body)
        })
    }

    /// The error in a body that is JSON in place of frames, whatever its status and type say.
    pub fn json_error(&self) -> Option<ChatError> {
        let body = str::from_utf8(self.body.trim_ascii_start()).ok().filter(|body| body.starts_with('{'))?;
        Some(ChatError::Server { message: error_message(body)?, code: None })
    }
}

/// The error for a response with an unsuccessful `status`.
pub fn create_http_error(status: u16, body: &[u8]) -> ChatError {
    ChatError::Http { status, message: error_message(&String::from_utf8_lossy(body)) }
}

/// Whether the server may have acted on a request that failed with `error`. A gateway error leaves that open.
pub fn may_have_arrived(error: &ChatError) -> bool {
    matches!(
        error,
        ChatError::Offline
            | ChatError::Timeout
            | ChatError::Unconfirmed
            | ChatError::Network { .. }
            | ChatError::Http { status: 502 | 504, .. }
    )
}

/// Whether `bytes` are only comments and blank lines, and so no part of a frame that is on its way.
fn is_heartbeat(bytes: &[u8]) -> bool {
    bytes.split(|byte| b"\r\n".contains(byte)).all(|line| matches!(line, [] | [b':', ..]))
}

fn strip_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
