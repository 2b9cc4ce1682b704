//! The host's server-side conversation list.

use std::{fmt::Display, rc::Rc};

use futures::{
    FutureExt,
    future::{Either, LocalBoxFuture, select},
};
use gloo::timers::future::TimeoutFuture;
use implicit_clone::ImplicitClone;

use crate::{
    conversation_list::{ConversationPage, SourceCapabilities},
    engine::History,
    model::ChatError,
};

pub(super) const TIMEOUT_MS: u32 = 10_000;

/// Keeps the conversation list on the host's server, which then outranks the copy in the browser.
///
/// A call that fails, or takes over 10 seconds, shows its error with a Retry button. A source equals only its own
/// clones, so create it once, as with `use_memo`.
///
/// ```
/// use yew_chatbot::{ConversationPage, ConversationSource, History, Json};
/// # async fn fetch_page(_: Option<String>) -> Result<ConversationPage, String> { Ok(ConversationPage::default()) }
/// # async fn fetch_messages(_: &str) -> Result<Option<Json>, String> { Ok(None) }
///
/// let source = ConversationSource::new(fetch_page)
///     .load(async |id| fetch_messages(&id).await.map(|messages| messages.map(History::from)));
/// ```
#[derive(Clone, PartialEq, ImplicitClone)]
pub struct ConversationSource {
    pub(super) list: Method<Option<String>, ConversationPage>,
    pub(super) load: Option<Method<String, Option<History>>>,
    pub(super) rename: Option<Method<(String, String), ()>>,
    pub(super) delete: Option<Method<String, ()>>,
    pub(super) search: Option<Method<String, ConversationPage>>,
}

impl ConversationSource {
    /// `list` receives `None` for the first page, and then each page's `next_cursor`.
    pub fn new<F, E: Display>(list: impl Fn(Option<String>) -> F + 'static) -> Self
    where
        F: Future<Output = Result<ConversationPage, E>> + 'static,
    {
        Self { list: Method::new(list), load: None, rename: None, delete: None, search: None }
    }

    /// `load` receives an id, and returns that conversation's messages, or `None` if the id is unknown. Omit it if the
    /// backend replays its own history.
    pub fn load<F, E: Display>(self, load: impl Fn(String) -> F + 'static) -> Self
    where
        F: Future<Output = Result<Option<History>, E>> + 'static,
    {
        Self { load: Some(Method::new(load)), ..self }
    }

    /// `rename` receives an id and a title. Without it, the user's titles stay in the browser.
    pub fn rename<F, E: Display>(self, rename: impl Fn(String, String) -> F + 'static) -> Self
    where
        F: Future<Output = Result<(), E>> + 'static,
    {
        Self { rename: Some(Method::new(move |(id, title)| rename(id, title))), ..self }
    }

    /// `delete` receives an id, which may be unknown. Without it, the source's conversations have no Delete button.
    pub fn delete<F, E: Display>(self, delete: impl Fn(String) -> F + 'static) -> Self
    where
        F: Future<Output = Result<(), E>> + 'static,
    {
        Self { delete: Some(Method::new(delete)), ..self }
    }

    /// `search` receives a query, and returns one page of matches. Without it, a search covers the loaded titles and
    /// the messages that are stored in the browser.
    pub fn search<F, E: Display>(self, search: impl Fn(String) -> F + 'static) -> Self
    where
        F: Future<Output = Result<ConversationPage, E>> + 'static,
    {
        Self { search: Some(Method::new(search)), ..self }
    }

    pub(super) fn capabilities(&self) -> SourceCapabilities {
        SourceCapabilities { can_rename: self.rename.is_some(), can_delete: self.delete.is_some() }
    }
}

type MethodFuture<T> = LocalBoxFuture<'static, Result<T, ChatError>>;

/// One async function of the host's.
#[derive(Clone)]
pub(super) struct Method<A, T> {
    pub function: Rc<dyn Fn(A) -> MethodFuture<T>>,
    pub timeout_ms: u32,
}

impl<A, T: 'static> Method<A, T> {
    fn new<F, E: Display>(function: impl Fn(A) -> F + 'static) -> Self
    where
        F: Future<Output = Result<T, E>> + 'static,
    {
        let to_chat_error = |error: E| ChatError::ConversationSource { message: error.to_string().into() };
        let function = Rc::new(move |argument| {
            let response = function(argument);
            async move { response.await.map_err(to_chat_error) }.boxed_local()
        });
        Self { function, timeout_ms: TIMEOUT_MS }
    }

    pub async fn call(&self, argument: A) -> Result<T, ChatError> {
        with_timeout((self.function)(argument), self.timeout_ms).await.unwrap_or(Err(ChatError::Timeout))
    }
}

impl<A, T> PartialEq for Method<A, T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.function, &other.function)
    }
}

/// The output of `work`, or `None` after `timeout_ms`.
pub(super) async fn with_timeout<T>(work: impl Future<Output = T> + Unpin, timeout_ms: u32) -> Option<T> {
    match select(work, TimeoutFuture::new(timeout_ms)).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}
