//! The host's headers, which are asked for before each request.

use std::{fmt::Display, rc::Rc};

use futures::{FutureExt, future::LocalBoxFuture};
use implicit_clone::ImplicitClone;

use crate::{
    model::{ChatError, IString},
    protocol::{Config, Request},
};

type Answer = Result<Vec<(String, String)>, String>;

/// Gives headers for each request, such as a fresh token. After a 401 it is asked again, once.
///
/// ```
/// # async fn fresh_token() -> Result<String, String> { Ok(String::new()) }
/// let headers = yew_chatbot::Headers::new(|| async {
///     Ok::<_, String>(vec![("Authorization".to_owned(), format!("Bearer {}", fresh_token().await?))])
/// });
/// ```
#[derive(Clone, ImplicitClone)]
pub struct Headers(Rc<dyn Fn() -> LocalBoxFuture<'static, Answer>>);

impl Headers {
    /// If `ask` fails, the request is not sent and the error is shown.
    pub fn new<F, E>(ask: impl Fn() -> F + 'static) -> Self
    where
        F: Future<Output = Result<Vec<(String, String)>, E>> + 'static,
        E: Display,
    {
        Self(Rc::new(move || ask().map(|answer| answer.map_err(|error| error.to_string())).boxed_local()))
    }
}

impl PartialEq for Headers {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// `request` with the host's headers, provided that every one of its headers can be sent.
pub async fn authorize(mut request: Request, headers: Option<&Headers>, config: &Config) -> Result<Request, ChatError> {
    if let Some(Headers(ask)) = headers {
        let mut answer = ask().await.map_err(|problem| ChatError::HeadersFailed { message: problem.into() })?;
        // What the protocol has set stays, such as Asgard's key and the cursor. A fresh token beats a fixed one.
        let is_hosts = |name: &str| {
            name.eq_ignore_ascii_case("authorization")
                || config.headers.iter().any(|(fixed, _)| fixed.eq_ignore_ascii_case(name))
        };
        answer.retain(|(name, _)| request.header(name).is_none() || is_hosts(name));
        request = answer.iter().fold(request, |request, (name, value)| request.with_header(name, value));
    }
    match request.headers.iter().find(|(name, value)| !can_be_sent(name, value)) {
        Some((name, _)) => Err(ChatError::Header { name: name.clone() }),
        None => Ok(request),
    }
}

/// `fetch` would refuse the others with the same error as for a server that is down.
fn can_be_sent(name: &IString, value: &str) -> bool {
    let is_token = |letter: char| letter.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(letter);
    let is_byte = |letter: char| letter <= 'ÿ' && !matches!(letter, '\0' | '\r' | '\n');
    !name.is_empty() && name.chars().all(is_token) && value.trim_ascii().chars().all(is_byte)
}

#[cfg(all(test, feature = "asgard"))]
mod tests {
    use super::*;

    #[test]
    fn fresh_headers_replace_fixed_ones_and_not_those_of_the_protocol() {
        let config = Config::asgard("/b").header("X-Token", "fixed");
        let request = Request::new("GET", "/b".into(), &config).with_header("X-API-KEY", "key");
        let fresh = ["x-token", "x-api-key"].map(|name| (name.to_owned(), "fresh".to_owned()));
        let headers = Headers::new(move || std::future::ready(Ok::<_, String>(fresh.to_vec())));
        let request = authorize(request, Some(&headers), &config).now_or_never().unwrap().unwrap();
        assert_eq!((request.header("X-Token"), request.header("X-API-KEY")), (Some("fresh"), Some("key")));
    }
}
