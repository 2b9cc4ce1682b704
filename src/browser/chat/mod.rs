//! The handle of a chat, and the drivers that run its conversations.

mod commands;
mod controller;
mod conversations;
mod driver;
mod files;
mod jobs;
mod list;
mod mcp_apps;
mod options;
mod saving;
mod socket_job;
mod source_sync;

use std::rc::Rc;

use controller::{Controller, Listener};
use driver::Driver;
use implicit_clone::ImplicitClone;
pub use options::ChatOptions;
use wasm_bindgen_futures::spawn_local;
use yew::AttrValue;

use crate::{
    engine::{ChatState, Choice, Command, Input, Outgoing, Question},
    model::{ChatError, Message, Paged, Rating, Shared},
    protocol::{Intent, Outbound},
};

/// Drives a conversation: with a list, the active one. It stays equal as the chat changes, so it suits callbacks and
/// props, and its methods always see the current state. A reply continues for as long as a clone of it lives.
#[derive(Clone, ImplicitClone)]
pub struct Chat(Rc<Controller>);

impl Chat {
    /// Sends a message, or queues it behind the reply that is running. Blank text is not sent.
    pub fn send(&self, text: impl Into<String>) {
        self.send_message(Outgoing { text: text.into(), ..Outgoing::default() });
    }

    /// Like [`send`](Self::send), with attachments or a payload.
    pub fn send_message(&self, message: Outgoing) {
        self.command(Command::Send(message));
    }

    /// Takes a message out of the queue.
    pub fn withdraw(&self, message_id: &AttrValue) {
        self.command(Command::Withdraw(message_id.clone()));
    }

    /// Stops the reply and keeps what it has.
    pub fn stop(&self) {
        self.command(Command::Stop);
    }

    /// Does again what the current error is about.
    pub fn retry(&self) {
        self.command(Command::Retry);
    }

    /// Sends a message that failed again.
    pub fn resend(&self, message_id: &AttrValue) {
        self.command(Command::Resend(message_id.clone()));
    }

    /// Asks for the last reply anew, if [`ChatState::can_regenerate`].
    pub fn regenerate(&self) {
        self.command(Command::Regenerate);
    }

    /// Answers a request for approval. A question that has its answer takes no second one.
    pub fn decide(&self, question: &Question, choice: Choice) {
        self.command(Command::Decide { question: question.id, choice });
    }

    /// Takes up calls that are `deferred` in the last reply, and returns whether there are any. Mounting does this too.
    pub fn resume_deferred(&self) -> bool {
        self.command(Command::ResumeDeferred);
        self.messages().last().is_some_and(|reply| reply.calls().any(|call| call.deferred.is_some()))
    }

    /// Deletes the conversation, on the server too if it is kept there, without asking.
    pub fn reset(&self) {
        self.command(Command::Reset);
    }

    /// Empties the conversation and the draft, and calls [`ChatOptions::forget_user`]. The server is not told.
    ///
    /// A chat with neither a `user` nor a `channel` empties only itself.
    pub fn forget(&self) {
        if !self.driver().listens_for_revocation() {
            self.command(Command::Forget);
        }
        let (options, controller) = (self.options(), Rc::downgrade(&self.0));
        if options.shares_storage() {
            let deletion = options.forget_user();
            spawn_local(async move {
                if let (Err(error), Some(controller)) = (deletion.await, controller.upgrade()) {
                    controller.active().handle(Input::Storage(Err(error)));
                }
            });
        }
    }

    /// Makes this tab the one that may write to the conversation.
    pub fn take_over(&self) {
        self.driver().take_over();
    }

    /// Puts text in the composer, in place of what is there.
    pub fn set_draft(&self, text: impl Into<AttrValue>) {
        self.change_draft(text.into(), false);
    }

    /// Keeps what the person has typed for a reload. It causes no render.
    pub fn keep_draft(&self, text: impl Into<AttrValue>) {
        self.change_draft(text.into(), true);
    }

    /// The text in the composer.
    pub fn draft(&self) -> AttrValue {
        self.driver().draft.borrow().clone()
    }

    /// Sends the person's feedback on a reply to the server, if it takes any, and then to `on_event`.
    pub async fn rate(&self, reply: &Message, rating: Rating, comment: &str) -> Result<(), ChatError> {
        let driver = self.driver();
        if let Some(Outbound::Http(request)) = driver.request(Intent::Rate { reply, rating, comment }) {
            driver.call(request, None).await?;
        }
        driver.handle(Input::Command(Command::Rated {
            message: reply.id.clone(),
            rating,
            comment: comment.to_owned().into(),
        }));
        Ok(())
    }

    /// The chat as it was last drawn.
    pub fn state(&self) -> Shared<ChatState> {
        self.driver().state.borrow().clone()
    }

    /// The conversation.
    pub fn messages(&self) -> Paged<Shared<Message>> {
        self.state().messages.clone()
    }

    /// Touches nothing in the browser until it is started.
    pub(crate) fn new(options: ChatOptions) -> Self {
        Self(Controller::new(options))
    }

    pub(crate) fn options(&self) -> Rc<ChatOptions> {
        self.0.options()
    }

    /// Starts the chat if need be, and gives it the host's latest options.
    pub(crate) fn run_with(&self, options: ChatOptions) {
        self.0.run_with(options);
    }

    /// Calls `listener` after each change of state, until the result is dropped.
    pub(crate) fn subscribe(&self, listener: Listener) -> Rc<Listener> {
        self.0.subscribe(listener)
    }

    /// The driver of the active conversation.
    fn driver(&self) -> Rc<Driver> {
        self.0.active()
    }

    fn change_draft(&self, text: AttrValue, is_typed: bool) {
        // On a slow device the composer is on screen before the engine has started, and it asks for the draft.
        self.driver().draft.replace(text.clone());
        self.command(Command::SetDraft { text, is_typed });
    }

    fn command(&self, command: Command) {
        self.driver().handle(Input::Command(command));
    }
}

impl PartialEq for Chat {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
