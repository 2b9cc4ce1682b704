//! The page's end of the `MessageChannel` to `static/loader/bridge.js`. Each message is a JSON object with a `type`.
//!
//! The page opens the channel and posts its other port to the origin that the loader claims, so whoever responds has
//! that origin. The page never listens to window messages.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use gloo::events::EventListener;
use js_sys::Array;
use serde::Deserialize;
use wasm_bindgen::JsCast;
use web_sys::{MessageChannel, MessageEvent, MessagePort, Window};
use yew::platform::pinned::oneshot;

use super::command::{Command, CommandSender};
use crate::{Chat, Json, ObjectBuilder};

/// The value that a function returned, or the message of the error that it threw.
pub type CallResult = Result<Json, String>;

pub struct Bridge {
    port: MessagePort,
    /// The `Update::epoch` of the running chat.
    pub epoch: Cell<u64>,
    /// The rendered chat, whose ids the events carry.
    pub chat: RefCell<Option<Chat>>,
    last_call_id: Cell<u64>,
    pending_calls: RefCell<Vec<(u64, oneshot::Sender<CallResult>)>>,
}

#[derive(Deserialize)]
struct CallResponse {
    id: u64,
    #[serde(default)]
    value: Json,
    error: Option<String>,
}

impl Bridge {
    /// Posts the handshake to the loader in `parent`, and then forwards its commands to `commands`, in order.
    pub fn connect(parent: &Window, origin: &str, commands: CommandSender) -> Option<Rc<Self>> {
        let channel = MessageChannel::new().ok()?;
        // A page opened from a file has an opaque origin, which is never an allowed one.
        let target_origin = if origin == "null" { "*" } else { origin };
        parent.post_message_with_transfer(&"yew-chatbot".into(), target_origin, &Array::of1(&channel.port2())).ok()?;

        let bridge = Rc::new(Self {
            port: channel.port1(),
            epoch: Cell::new(0),
            chat: RefCell::default(),
            last_call_id: Cell::new(0),
            pending_calls: RefCell::default(),
        });
        let receiver = Rc::clone(&bridge);
        let listener = EventListener::new(&bridge.port, "message", move |event| {
            let message = event.unchecked_ref::<MessageEvent>().data().as_string();
            if let Some(command) = message.and_then(|message| receiver.handle_message(&message.parse().ok()?)) {
                _ = commands.send_now(command);
            }
        });
        listener.forget();
        bridge.port.start();
        Some(bridge)
    }

    pub fn port(&self) -> &MessagePort {
        &self.port
    }

    /// Emits an event about the page.
    pub fn emit(&self, name: &str, detail: Option<Json>) {
        self.post(build_message(name, detail));
    }

    /// Emits an event about the running chat. The loader drops it if the host has changed the user since.
    pub fn emit_for_user(&self, name: &str, detail: Json) {
        self.post(build_message(name, Some(detail)).with("epoch", &self.epoch.get()));
    }

    /// Settles the promise of the loader's request `id`.
    pub fn respond(&self, id: u64, result: CallResult) {
        let detail = match result {
            Ok(value) => ObjectBuilder::new().with("value", &value),
            Err(error) => ObjectBuilder::new().with("error", &error),
        };
        self.post(build_message("response", Some(detail.build())).with("id", &id));
    }

    /// Calls the host's function that `detail` names, or `headers` if it is `None`. Dropping the future aborts the call.
    pub async fn call_host(&self, detail: Option<Json>) -> CallResult {
        let id = self.last_call_id.get() + 1;
        self.last_call_id.set(id);
        let (sender, result) = oneshot::channel();
        self.pending_calls.borrow_mut().push((id, sender));
        let _guard = AbortGuard { bridge: self, id };
        self.post(build_message("ask", detail).with("id", &id).with("epoch", &self.epoch.get()));
        result.await.unwrap_or_else(|_| Err(String::new()))
    }

    fn post(&self, message: ObjectBuilder) {
        // Only a value that cannot be cloned fails, and this is a string.
        _ = self.port.post_message(&message.build().as_str().into());
    }

    fn take_pending_call(&self, id: u64) -> Option<oneshot::Sender<CallResult>> {
        let mut pending_calls = self.pending_calls.borrow_mut();
        let index = pending_calls.iter().position(|(call_id, _)| *call_id == id)?;
        Some(pending_calls.swap_remove(index).1)
    }

    /// A call's response bypasses the command queue, since a command may be waiting for it.
    fn handle_message(&self, message: &Json) -> Option<Command> {
        let message_type = message.object().string("type")?;
        if message_type != "answer" {
            return Command::parse(&message_type, message);
        }
        let CallResponse { id, value, error } = message.deserialize().ok()?;
        _ = self.take_pending_call(id)?.send(error.map_or(Ok(value), Err));
        None
    }
}

pub fn build_message(message_type: &str, detail: Option<Json>) -> ObjectBuilder {
    ObjectBuilder::new().with("type", message_type).with_json("detail", detail)
}

/// Aborts a call of the host that is dropped while pending.
struct AbortGuard<'a> {
    bridge: &'a Bridge,
    id: u64,
}

impl Drop for AbortGuard<'_> {
    fn drop(&mut self) {
        if self.bridge.take_pending_call(self.id).is_some() {
            self.bridge.post(build_message("abort", None).with("id", &self.id));
        }
    }
}
