//! Performs the engine's socket effects.

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedSender, unbounded},
    future::{LocalBoxFuture, join},
};

use super::driver::{Driver, deliver};
use crate::{
    browser::{Task, socket::Socket},
    engine::{Input, JobId, SocketEvent},
};

/// The engine's one socket. Dropping it closes the socket.
pub struct SocketJob {
    id: JobId,
    /// Each frame, with the save that must complete before it is sent.
    writes: UnboundedSender<(LocalBoxFuture<'static, bool>, String)>,
    _task: Task,
}

impl Driver {
    pub fn open_socket(&self, id: JobId, url: &str) {
        let (socket, mut reader) = Socket::connect(url);
        let (writes, mut queue) = unbounded::<(LocalBoxFuture<'static, bool>, String)>();
        let write = async move {
            while let Some((saved, frame)) = queue.next().await {
                if saved.await {
                    socket.write(frame);
                }
            }
        };
        let this = self.this.clone();
        let read = async move {
            loop {
                let event = reader.read().await;
                let is_closed = matches!(event, SocketEvent::Closed { .. });
                deliver(&this, Input::Socket(id, event));
                if is_closed {
                    break;
                }
            }
        };
        let task = Task::spawn(join(write, read).map(drop).boxed_local());
        self.socket.replace(Some(SocketJob { id, writes, _task: task }));
    }

    pub fn write_socket(&self, id: JobId, frame: String) {
        let saved = self.saved().boxed_local();
        if let Some(job) = self.socket.borrow().as_ref().filter(|job| job.id == id) {
            _ = job.writes.unbounded_send((saved, frame));
        }
    }

    pub fn close_socket(&self, id: JobId) {
        self.socket.borrow_mut().take_if(|job| job.id == id);
    }
}
