//! A WebSocket for text frames, which are read in batches at the pace of rendering.

use std::{cell::RefCell, rc::Rc};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, unbounded},
    stream::Peekable,
};
use gloo::{events::EventListener, timers::future::TimeoutFuture};
use wasm_bindgen::JsCast;
use web_sys::{CloseEvent, MessageEvent, WebSocket};

use super::{
    appearance::is_hidden,
    body::{FULL_BUFFER, Pace},
    clock::read_monotonic_ms,
};
use crate::engine::SocketEvent;

/// The close code for a connection that failed without a close frame.
const ABNORMAL_CLOSURE: u16 = 1006;

/// The sending half. Dropping it closes the socket.
pub struct Socket {
    /// `None` if the browser rejected the URL.
    socket: Option<WebSocket>,
    /// The frames that were written before the socket opened.
    unsent_frames: Rc<RefCell<Vec<String>>>,
    _listeners: Vec<EventListener>,
}

/// The receiving half.
pub struct SocketReader {
    events: Peekable<UnboundedReceiver<Result<String, SocketEvent>>>,
    pace: Pace,
}

impl Socket {
    /// Connects to `url`, which may be relative to the page. A failure is read as a close.
    pub fn connect(url: &str) -> (Self, SocketReader) {
        let (sender, events) = unbounded();
        let (socket, unsent_frames) = (WebSocket::new(url).ok(), Rc::<RefCell<Vec<String>>>::default());
        let listeners = socket.iter().flat_map(|socket| {
            let (open_socket, unsent_frames) = (socket.clone(), unsent_frames.clone());
            let (frame_sender, close_sender) = (sender.clone(), sender.clone());
            [
                EventListener::new(socket, "open", move |_| {
                    unsent_frames.take().iter().for_each(|frame| _ = open_socket.send_with_str(frame));
                }),
                EventListener::new(socket, "message", move |event| {
                    if let Some(frame) = event.unchecked_ref::<MessageEvent>().data().as_string() {
                        _ = frame_sender.unbounded_send(Ok(frame));
                    }
                }),
                EventListener::new(socket, "close", move |event| {
                    let event = event.unchecked_ref::<CloseEvent>();
                    _ = close_sender
                        .unbounded_send(Err(SocketEvent::Closed { code: event.code(), reason: event.reason() }));
                }),
            ]
        });
        let socket = Self { _listeners: listeners.collect(), socket, unsent_frames };
        (socket, SocketReader { events: events.peekable(), pace: Pace::default() })
    }

    /// Sends `frame` once the socket is open.
    pub fn write(&self, frame: String) {
        match &self.socket {
            Some(socket) if socket.ready_state() == WebSocket::OPEN => _ = socket.send_with_str(&frame),
            _ => self.unsent_frames.borrow_mut().push(frame),
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.socket.iter().for_each(|socket| _ = socket.close());
    }
}

impl SocketReader {
    /// The frames that have arrived by the end of the next pause, else the next frame. `Closed` is the last event.
    pub async fn read(&mut self) -> SocketEvent {
        // Timers are throttled in a hidden tab.
        if let Some(pause) = self.pace.pause(read_monotonic_ms()).filter(|_| !is_hidden()) {
            TimeoutFuture::new(pause).await;
        }
        let first_frame = match self.events.next().await {
            Some(Ok(frame)) => frame,
            Some(Err(closed)) => return closed,
            None => return SocketEvent::Closed { code: ABNORMAL_CLOSURE, reason: String::new() },
        };
        let (mut byte_count, mut frames) = (first_frame.len(), vec![first_frame]);
        while byte_count < FULL_BUFFER
            && let Some(Some(Ok(frame))) = std::pin::Pin::new(&mut self.events).next_if(Result::is_ok).now_or_never()
        {
            byte_count += frame.len();
            frames.push(frame);
        }
        self.pace.record(byte_count, read_monotonic_ms());
        SocketEvent::Frames(frames)
    }
}
