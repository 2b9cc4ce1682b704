//! How HTTP requests are performed. [`Fetch`](super::Fetch) is the default; a test or a demo can stand in for it.

use std::rc::Rc;

use futures::{future::LocalBoxFuture, stream::LocalBoxStream};
use implicit_clone::ImplicitClone;

use super::Upload;
use crate::{
    model::IString,
    protocol::{Request, find_header},
};

/// Performs the chat's HTTP requests. Dropping the future, or the response's body, must abort the request.
pub trait Transport {
    /// Sends `request`, and answers once the head of the response has arrived, whatever its status.
    fn fetch(&self, request: Request) -> LocalBoxFuture<'static, Result<Response, NetworkError>>;

    /// Like [`fetch`](Self::fetch), with a multipart form for a body: the fields of the request's JSON, then the file.
    ///
    /// By default the file is dropped and `fetch` answers, which suits a scripted transport. One that reaches a real
    /// server must send it, as by calling [`Fetch`](super::Fetch).
    fn upload(&self, request: Request, _file: Upload) -> LocalBoxFuture<'static, Result<Response, NetworkError>> {
        self.fetch(request)
    }
}

/// The answer to a [`Request`].
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names, in any case, and values.
    pub headers: Vec<(IString, IString)>,
    /// The body, cut anywhere.
    pub body: LocalBoxStream<'static, Result<Vec<u8>, NetworkError>>,
}

impl Response {
    pub(crate) fn header(&self, name: &str) -> Option<&IString> {
        find_header(&self.headers, name)
    }
}

/// There was no answer, or the connection broke. Browsers do not say why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the request got no response, or its connection was lost")]
pub struct NetworkError;

/// A [`Transport`] as a prop. It equals only its own clones, so make it once, as with `use_memo`.
#[derive(Clone, ImplicitClone)]
pub struct SharedTransport(pub(super) Rc<dyn Transport>);

impl SharedTransport {
    /// Wraps `transport`.
    pub fn new(transport: impl Transport + 'static) -> Self {
        Self(Rc::new(transport))
    }
}

impl PartialEq for SharedTransport {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
