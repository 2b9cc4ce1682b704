//! The scripted demo agent: a server inside the page, which the widget reaches through its `Transport` trait.
//! It sends real frames, so everything from the SSE parser on runs as it would against a backend.

mod actor;
mod ai_sdk;
mod asgard;
mod script;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{
    FutureExt, Stream, StreamExt,
    future::{self, LocalBoxFuture, RemoteHandle},
    stream,
};
use serde_json::{Value, json};
use yew::platform::spawn_local;
use yew_chatbot::{NetworkError, Request, Response, Transport};

use self::actor::{Actor, Answer};
pub use self::{
    actor::deltas,
    script::{Protocol, Script},
};

/// Where the agent pretends to be. No request leaves the page.
pub const ENDPOINT: &str = "/demo";

#[derive(Clone)]
pub struct Agent(Rc<State>);

struct State {
    script: RefCell<Rc<Script>>,
    actor: Rc<Actor>,
    /// Dropping it stops the run.
    run: Cell<Option<RemoteHandle<()>>>,
    has_opened: Cell<bool>,
}

impl Agent {
    pub fn new(script: Rc<Script>) -> Self {
        let actor = Actor::new(match script.protocol {
            Protocol::Asgard => asgard::encode,
            Protocol::AiSdk => ai_sdk::encode,
        });
        Self(Rc::new(State {
            script: script.into(),
            actor: actor.into(),
            run: None.into(),
            has_opened: false.into(),
        }))
    }

    /// The next reply follows this script.
    pub fn learn(&self, script: Rc<Script>) {
        self.0.script.replace(script);
    }

    fn route(&self, request: &Request) -> Response {
        let url = request.url.trim_start_matches(ENDPOINT);
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let body: Value = request
            .body
            .as_ref()
            .and_then(|body| body.deserialize().ok())
            .unwrap_or_default();
        match (request.method, path) {
            ("POST", "") => self.turn(ai_sdk::answer(&body)),
            ("POST", "/message/sse") => match asgard::answer(&body) {
                None if body["text"] == "" && body["blobIds"].is_null() => {
                    self.open_conversation()
                }
                answer => self.turn(answer),
            },
            ("POST", "/message/suspend") => self.stop(),
            ("POST", "/message/feedback") => {
                success(&json!({ "messageId": "feedback", "seq": 0 }))
            }
            ("POST", "/blob") => success(&json!([{ "blobId": "blob" }])),
            ("DELETE", "/channel") => {
                self.0.actor.forget();
                self.stop()
            }
            ("GET", "/channel-home/download") => {
                let script = self.0.script.borrow();
                let file = script.files.iter().find(|(name, _)| {
                    query.contains(&format!("relative_path={name}"))
                });
                file.map_or_else(not_found, |(_, text)| {
                    whole(200, "text/plain", text.clone())
                })
            }
            // That includes the channel's metadata: each visit is a new conversation.
            _ => not_found(),
        }
    }

    /// A scenario with no greeting shows its prompt as history, and the first opening turn answers that.
    fn open_conversation(&self) -> Response {
        let is_first = !self.0.has_opened.replace(true);
        self.start(async move |actor, script| match &script.greeting {
            Some(greeting) => actor.say(greeting).await,
            None if is_first => actor.reply(script).await,
            None => {}
        })
    }

    /// A new message, or the answer for which the run is waiting.
    fn turn(&self, answer: Option<Answer>) -> Response {
        let Some(answer) = answer else {
            return self.start(async |actor, script| actor.reply(script).await);
        };
        self.0.actor.answer(answer);
        self.stream()
    }

    fn start(
        &self,
        play: impl AsyncFnOnce(&Actor, &Script) + 'static,
    ) -> Response {
        let (actor, script) =
            (self.0.actor.clone(), self.0.script.borrow().clone());
        let run = async move {
            play(&actor, &script).await;
            actor.close();
        };
        let (run, handle) = run.remote_handle();
        self.0.run.set(Some(handle));
        spawn_local(run);
        self.stream()
    }

    fn stream(&self) -> Response {
        respond(200, "text/event-stream", self.0.actor.open())
    }

    fn stop(&self) -> Response {
        self.0.run.take();
        self.0.actor.close();
        success(&Value::Null)
    }
}

impl Transport for Agent {
    fn fetch(
        &self,
        request: Request,
    ) -> LocalBoxFuture<'static, Result<Response, NetworkError>> {
        future::ok(self.route(&request)).boxed_local()
    }
}

fn success(data: &Value) -> Response {
    whole(
        200,
        "application/json",
        json!({ "isSuccess": true, "data": data }).to_string(),
    )
}

fn not_found() -> Response {
    whole(
        404,
        "application/json",
        json!({ "isSuccess": false, "error": "not found" }).to_string(),
    )
}

fn whole(status: u16, media_type: &'static str, body: String) -> Response {
    respond(status, media_type, stream::iter([body.into_bytes()]))
}

fn respond(
    status: u16,
    media_type: &'static str,
    body: impl Stream<Item = Vec<u8>> + 'static,
) -> Response {
    Response {
        status,
        headers: vec![("content-type".into(), media_type.into())],
        body: body.map(Ok).boxed_local(),
    }
}
