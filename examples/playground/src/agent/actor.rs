//! Plays a script at a readable pace, whichever protocol carries it.

use std::cell::{Cell, RefCell};

use futures::{
    FutureExt,
    channel::{mpsc, oneshot},
    future::{LocalBoxFuture, join_all},
};
use gloo::timers::future::TimeoutFuture;
use serde_json::Value;

use super::script::{Call, Script, Step};

const DELTA_BYTES: usize = 7;
const DELTA_MILLIS: u32 = 20;
const CALL_MILLIS: u32 = 600;

/// One thing that the agent does, for a protocol to put into frames.
#[derive(Clone, Copy)]
pub enum Cue<'a> {
    Begin,
    TextStart(Speech<'a>),
    TextDelta { speech: Speech<'a>, index: usize, delta: &'a str },
    TextEnd(Speech<'a>),
    CallStart(Action<'a>),
    Question(Action<'a>),
    CallEnd { action: Action<'a>, is_refused: bool },
    Frame(&'a Value),
    End,
}

#[derive(Clone, Copy)]
pub struct Speech<'a> {
    pub id: u32,
    /// The call whose subagent speaks.
    pub parent: Option<u32>,
    pub text: &'a str,
    pub is_thought: bool,
    pub template: Option<&'a Value>,
}

#[derive(Clone, Copy)]
pub struct Action<'a> {
    pub id: u32,
    pub parent: Option<u32>,
    pub call: &'a Call,
}

/// What the page said to a question.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    Always,
    No,
}

struct Refused;

pub struct Actor {
    encode: fn(Cue<'_>) -> Vec<Value>,
    last_id: Cell<u32>,
    response: RefCell<Option<mpsc::UnboundedSender<Vec<u8>>>>,
    question: Cell<Option<oneshot::Sender<Answer>>>,
    allowed_tools: RefCell<Vec<String>>,
}

impl Actor {
    pub fn new(encode: fn(Cue<'_>) -> Vec<Value>) -> Self {
        Self {
            encode,
            last_id: 0.into(),
            response: None.into(),
            question: None.into(),
            allowed_tools: vec![].into(),
        }
    }

    /// Begins a response, and returns its body.
    pub fn open(&self) -> mpsc::UnboundedReceiver<Vec<u8>> {
        let (response, body) = mpsc::unbounded();
        self.response.replace(Some(response));
        self.cue(Cue::Begin);
        body
    }

    pub fn close(&self) {
        self.cue(Cue::End);
        self.response.take();
    }

    pub fn answer(&self, answer: Answer) {
        if let Some(question) = self.question.take() {
            _ = question.send(answer);
        }
    }

    pub fn forget(&self) {
        self.allowed_tools.take();
    }

    pub fn cue(&self, cue: Cue<'_>) {
        let Some(response) = &*self.response.borrow() else { return };
        for frame in (self.encode)(cue) {
            // As on a real server, the run goes on when nobody is listening.
            _ = response
                .unbounded_send(format!("data: {frame}\n\n").into_bytes());
        }
    }

    pub async fn reply(&self, script: &Script) {
        if self.play(&script.steps, None).await.is_err() {
            _ = self.play(&script.if_refused, None).await;
        }
    }

    pub async fn say(&self, text: &str) {
        self.speak(Speech {
            id: self.next_id(),
            parent: None,
            text,
            is_thought: false,
            template: None,
        })
        .await;
    }

    // Boxed, since a subagent's steps make it recursive.
    fn play<'a>(
        &'a self,
        steps: &'a [Step],
        parent: Option<u32>,
    ) -> LocalBoxFuture<'a, Result<(), Refused>> {
        let speech = move |text| Speech {
            id: self.next_id(),
            parent,
            text,
            is_thought: false,
            template: None,
        };
        async move {
            for step in steps {
                match step {
                    Step::Say { say, template } => {
                        self.speak(Speech {
                            template: template.as_ref(),
                            ..speech(say)
                        })
                        .await
                    }
                    Step::Think { think } => {
                        self.speak(Speech { is_thought: true, ..speech(think) })
                            .await
                    }
                    Step::Call(call) => self.call(call, parent).await?,
                    Step::Together { together } => {
                        let outcomes = join_all(
                            together.iter().map(|call| self.call(call, parent)),
                        )
                        .await;
                        outcomes.into_iter().collect::<Result<(), _>>()?;
                    }
                    Step::Frame { frame } => self.cue(Cue::Frame(frame)),
                }
            }
            Ok(())
        }
        .boxed_local()
    }

    async fn speak(&self, speech: Speech<'_>) {
        self.cue(Cue::TextStart(speech));
        for (index, delta) in deltas(speech.text).enumerate() {
            TimeoutFuture::new(DELTA_MILLIS).await;
            self.cue(Cue::TextDelta { speech, index, delta });
        }
        self.cue(Cue::TextEnd(speech));
    }

    async fn call(
        &self,
        call: &Call,
        parent: Option<u32>,
    ) -> Result<(), Refused> {
        let action = Action { id: self.next_id(), parent, call };
        self.cue(Cue::CallStart(action));
        let is_refused = call.asks && !self.is_allowed(action).await;
        if !is_refused {
            self.play(&call.subagent, Some(action.id)).await?;
            TimeoutFuture::new(call.millis.unwrap_or(CALL_MILLIS)).await;
        }
        self.cue(Cue::CallEnd { action, is_refused });
        if is_refused { Err(Refused) } else { Ok(()) }
    }

    /// A question ends the response. The request that answers it opens the next.
    async fn is_allowed(&self, action: Action<'_>) -> bool {
        if self.allowed_tools.borrow().contains(&action.call.tool) {
            return true;
        }
        let (question, answer) = oneshot::channel();
        self.question.set(Some(question));
        self.cue(Cue::Question(action));
        self.close();
        let answer = answer.await.unwrap_or(Answer::No);
        if answer == Answer::Always {
            self.allowed_tools.borrow_mut().push(action.call.tool.clone());
        }
        answer != Answer::No
    }

    fn next_id(&self) -> u32 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }
}

/// Cuts a text into pieces about the size of a model's tokens.
pub fn deltas(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = (DELTA_BYTES..text.len())
            .find(|&at| text.is_char_boundary(at))
            .unwrap_or(text.len());
        let delta;
        (delta, text) = text.split_at(end);
        (!delta.is_empty()).then_some(delta)
    })
}
