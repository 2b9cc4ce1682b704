//! Receives a response body as fast as it arrives, and hands it on at the pace at which the chat is rendered.
//!
//! A read is always pending, because a stream that fails discards the chunks that it has queued. Only decoding and
//! rendering are throttled.

use std::{
    cell::RefCell,
    future::poll_fn,
    pin::pin,
    rc::Rc,
    task::{Poll, Waker},
};

use futures::future::select;
use gloo::timers::future::TimeoutFuture;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, ReadableStream, ReadableStreamDefaultReader, ReadableStreamReadResult};

use super::{
    NetworkError, abort::AbortOnDrop, appearance::is_hidden, clock::read_monotonic_ms, worker_fetch::WorkerBody,
};

/// The time from one paced read to the next, and so from one draw to the next. It is what decides a stream's cost.
pub const PACE_MS: u32 = 62;
/// Up to this much of a read's lateness comes off the next pause, so that a busy device keeps the same pace.
const CATCH_UP_MS: f64 = 6.0;
/// This many buffered bytes are handed on without a pause, which bounds the work of one task.
pub const FULL_BUFFER: usize = 32 << 10;
/// A stream is paced only once it has taken this many reads with no lull. A sparse one costs little, and is read at once.
const PROMPT_READS: u32 = 8;
const LULL_MS: f64 = 1000.0;

/// A response's body. Dropping it aborts the request.
pub struct Body {
    source: Source,
    is_stream: bool,
    pace: Pace,
    _abort: AbortOnDrop<AbortController>,
}

/// The thread that buffers a body.
pub enum Source {
    Page(PageBody),
    Worker(WorkerBody),
}

impl Body {
    pub fn new(source: Source, is_stream: bool, abort: AbortOnDrop<AbortController>) -> Self {
        Self { source, is_stream, pace: Pace::default(), _abort: abort }
    }

    /// All that has arrived by the end of the next pause, or else the next chunk.
    pub async fn read(&mut self) -> Result<Option<Vec<u8>>, NetworkError> {
        let pause_ms = self.pace.pause(read_monotonic_ms()).filter(|_| self.is_stream);
        let bytes = match &self.source {
            // The timers of a hidden page are throttled. Those of its workers are not.
            Source::Page(body) => body.read(pause_ms.filter(|_| !is_hidden())).await?,
            Source::Worker(body) => {
                let bytes = JsFuture::from(body.read(pause_ms.unwrap_or(0), FULL_BUFFER)).await;
                bytes.map_err(|_| NetworkError)?.dyn_ref().map(Uint8Array::to_vec)
            }
        };
        self.pace.record(bytes.as_ref().map_or(0, Vec::len), read_monotonic_ms());
        Ok(bytes)
    }
}

/// A body that the main thread receives.
pub struct PageBody(Rc<RefCell<Buffer>>);

impl PageBody {
    pub fn new(stream: &ReadableStream) -> Self {
        Self(Buffer::start(stream.get_reader().unchecked_into()))
    }

    async fn read(&self, pause_ms: Option<u32>) -> Result<Option<Vec<u8>>, NetworkError> {
        if let Some(pause_ms) = pause_ms {
            select(pin!(self.wait_for_bytes(FULL_BUFFER)), TimeoutFuture::new(pause_ms)).await;
        }
        self.wait_for_bytes(1).await;
        let mut buffer = self.0.borrow_mut();
        let bytes = std::mem::take(&mut buffer.bytes);
        match buffer.end {
            _ if !bytes.is_empty() => Ok(Some(bytes)),
            Some(End::Failed) => Err(NetworkError),
            _ => Ok(None),
        }
    }

    /// Waits until `byte_count` bytes are buffered, or the stream has ended.
    async fn wait_for_bytes(&self, byte_count: usize) {
        poll_fn(|context| {
            let mut buffer = self.0.borrow_mut();
            if buffer.bytes.len() >= byte_count || buffer.end.is_some() {
                return Poll::Ready(());
            }
            buffer.waiter = Some((byte_count, context.waker().clone()));
            Poll::Pending
        })
        .await;
    }
}

type PromiseCallback = Closure<dyn FnMut(JsValue)>;

#[derive(Clone, Copy)]
enum End {
    Closed,
    Failed,
}

/// The bytes that have arrived and have not been handed on.
struct Buffer {
    reader: ReadableStreamDefaultReader,
    bytes: Vec<u8>,
    end: Option<End>,
    /// The task to wake once this many bytes are buffered.
    waiter: Option<(usize, Waker)>,
    /// Every read shares these two, so that a chunk costs neither a closure nor a poll. They own the buffer until the
    /// stream ends, which an abort also causes, because the pending read calls one of them.
    callbacks: Option<[PromiseCallback; 2]>,
}

impl Buffer {
    fn start(reader: ReadableStreamDefaultReader) -> Rc<RefCell<Self>> {
        let buffer =
            Rc::new(RefCell::new(Self { reader, bytes: Vec::new(), end: None, waiter: None, callbacks: None }));
        let callbacks = [Self::handle_read_result, |buffer: &mut Self, _| buffer.close(End::Failed)].map(|handle| {
            let buffer = buffer.clone();
            Closure::new(move |value| handle(&mut buffer.borrow_mut(), value))
        });
        buffer.borrow_mut().callbacks = Some(callbacks);
        buffer.borrow().request_chunk();
        buffer
    }

    fn request_chunk(&self) {
        if let Some([on_result, on_error]) = &self.callbacks {
            _ = self.reader.read().then2(on_result, on_error);
        }
    }

    fn handle_read_result(&mut self, result: JsValue) {
        let value = result.unchecked_into::<ReadableStreamReadResult>().get_value();
        if value.is_undefined() {
            return self.close(End::Closed);
        }
        let chunk = value.unchecked_into::<Uint8Array>().to_vec();
        if self.bytes.is_empty() {
            self.bytes = chunk
        } else {
            self.bytes.extend(chunk)
        }
        self.request_chunk();
        if let Some((_, waker)) = self.waiter.take_if(|(byte_count, _)| self.bytes.len() >= *byte_count) {
            waker.wake();
        }
    }

    fn close(&mut self, end: End) {
        (self.end, self.callbacks) = (Some(end), None);
        if let Some((_, waker)) = self.waiter.take() {
            waker.wake();
        }
    }
}

/// Decides when to read next.
#[derive(Default)]
pub struct Pace {
    due_at: f64,
    reads_since_lull: u32,
    is_behind: bool,
}

impl Pace {
    /// In milliseconds. None to read at once.
    pub fn pause(&self, now: f64) -> Option<u32> {
        (self.reads_since_lull >= PROMPT_READS && !self.is_behind).then(|| ((self.due_at - now) as u32).min(PACE_MS))
    }

    pub fn record(&mut self, bytes: usize, now: f64) {
        self.reads_since_lull = if now - self.due_at > LULL_MS { 0 } else { self.reads_since_lull.saturating_add(1) };
        self.due_at = self.due_at.clamp(now - CATCH_UP_MS, now) + f64::from(PACE_MS);
        self.is_behind = bytes >= FULL_BUFFER;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times of the reads of a chunk every `gap` ms for four seconds, and how many of them followed a pause.
    fn read(gap: f64, bytes: usize) -> (Vec<f64>, usize) {
        let (mut pace, mut now, mut times, mut pauses) = (Pace::default(), 0.0_f64, Vec::new(), 0);
        while now < 4000.0 {
            let (pause, next_chunk) = (pace.pause(now), (now / gap).ceil() * gap);
            // Every timer is a little late.
            now = pause.map_or(now, |pause| now + f64::from(pause) + 3.0).max(next_chunk) + 0.1;
            pace.record(bytes, now);
            times.push(now);
            pauses += usize::from(pause.is_some());
        }
        (times, pauses)
    }

    #[test]
    fn a_dense_stream_is_read_at_the_pace_however_late_the_timers_are() {
        let (times, _) = read(5.0, 100);
        let in_two_seconds = times.iter().filter(|time| (2000.0..4000.0).contains(*time)).count();
        assert!((31..=33).contains(&in_two_seconds), "{in_two_seconds}");
    }

    #[test]
    fn a_short_stream_and_a_full_buffer_are_read_at_once() {
        assert_eq!((read(600.0, 100).1, read(5.0, FULL_BUFFER).1), (0, 0));
    }
}
