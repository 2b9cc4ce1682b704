//! A backend that speaks our own vocabulary: commands in, [`Event`]s out.

use std::{any::Any, rc::Rc};

use futures::stream::LocalBoxStream;
use serde::Serialize;

use super::{Capabilities, Context, Decoder, Frame, Intent, Outbound, Protocol, ReplyView, TransportKind};
use crate::model::{Event, IString, InputRequest, Json, Message, Shared, ToolCall, ToolDefinition, Verdict};

/// An agent behind a wire format of one's own, a WebSocket or Tauri. Pass it to
/// [`Config::custom`](crate::Config::custom).
///
/// ```
/// use futures::{StreamExt, stream::{self, LocalBoxStream}};
/// use yew_chatbot::{Backend, BackendCommand, Config, Event};
///
/// #[derive(PartialEq)]
/// struct Echo;
///
/// impl Backend for Echo {
///     fn run(&self, command: BackendCommand) -> LocalBoxStream<'static, Event> {
///         let heard = command.messages.last().map(|message| message.text()).unwrap_or_default();
///         stream::iter([Event::text("echo", heard), Event::Finish]).boxed_local()
///     }
/// }
///
/// let config = Config::custom(Echo);
/// ```
pub trait Backend: Any {
    /// Answers one command, ending with [`Event::Finish`] or [`Event::Fail`]. Stop drops the stream.
    fn run(&self, command: BackendCommand) -> LocalBoxStream<'static, Event>;
}

/// Asks a [`Backend`] to write: a new reply if the last message is the person's, else more of that last reply.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BackendCommand {
    /// Names the conversation. A reset changes it.
    pub channel: IString,
    /// The conversation so far, with the results of the tools that the page ran.
    pub messages: Vec<Shared<Message>>,
    /// The answers to the backend's [`Event::ApprovalRequest`]s.
    pub answers: Vec<Answer>,
    /// The backend's [`Event::InputRequest`]s, each with its `response`.
    pub input_requests: Vec<Shared<InputRequest>>,
    /// The tools that the page can run. A call of one that is left without a result is run after `Finish`.
    pub tools: Vec<ToolDefinition>,
    /// What the host attached to this turn.
    pub payload: Option<Json>,
}

/// The answer to one [`Event::ApprovalRequest`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The request's ticket.
    pub ticket: IString,
    /// What was decided.
    pub verdict: Verdict,
    /// The call; the words of a refusal are its `result`.
    pub call: Shared<ToolCall>,
}

impl Answer {
    pub(crate) fn of(call: &Shared<ToolCall>) -> Option<Self> {
        let decision = call.decision.as_ref()?;
        Some(Self { ticket: decision.ticket.clone()?, verdict: decision.verdict, call: call.clone() })
    }
}

#[derive(Clone)]
pub struct Custom {
    backend: Rc<dyn Backend>,
    is_same: fn(&dyn Any, &dyn Any) -> bool,
}

impl Custom {
    pub fn new<B: Backend + PartialEq>(backend: B) -> Self {
        Self { backend: Rc::new(backend), is_same: |ours, theirs| ours.downcast_ref::<B>() == theirs.downcast_ref() }
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }
}

impl PartialEq for Custom {
    fn eq(&self, other: &Self) -> bool {
        (self.is_same)(self.backend(), other.backend())
    }
}

impl Protocol for Custom {
    fn capabilities(&self) -> Capabilities {
        Capabilities { transport: TransportKind::InProcess, ..Capabilities::STATELESS }
    }

    fn request(&self, intent: Intent<'_>, context: &Context<'_>) -> Option<Outbound> {
        matches!(intent, Intent::Send | Intent::Continue | Intent::Regenerate { .. }).then(|| {
            Outbound::Custom(BackendCommand {
                channel: context.channel.to_owned().into(),
                messages: context.history().cloned().collect(),
                answers: context.unacknowledged_calls.iter().filter_map(Answer::of).collect(),
                input_requests: context.conversation.input_requests.clone(),
                tools: context.tools.to_vec(),
                payload: context.payload.cloned(),
            })
        })
    }

    fn decoder(&self, _: Intent<'_>, _: &Context<'_>) -> Box<dyn Decoder> {
        Box::new(NoFrames)
    }
}

/// A custom backend's events reach the engine as they are.
pub struct NoFrames;

impl Decoder for NoFrames {
    fn decode(&mut self, _: &Frame<'_>, _: ReplyView<'_>, _: &mut Vec<Event>) -> Result<(), String> {
        Err("a custom backend has no frames".into())
    }
}
