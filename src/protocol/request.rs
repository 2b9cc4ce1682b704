//! HTTP as data.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{BackendCommand, Config, Credentials};
use crate::model::{IString, Json, ObjectBuilder};

/// What the engine asks to have sent.
#[derive(Clone, Debug)]
pub enum Outbound {
    Http(Request),
    Custom(BackendCommand),
}

impl From<Request> for Outbound {
    fn from(request: Request) -> Self {
        Self::Http(request)
    }
}

/// An HTTP request, for a [`Transport`](crate::Transport) to perform.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// In capitals.
    pub method: &'static str,
    /// May be relative to the page.
    pub url: String,
    /// Names and values. No name occurs twice.
    pub headers: Vec<(IString, IString)>,
    /// The JSON to send.
    pub body: Option<Json>,
    /// Whether cookies go with it.
    pub credentials: Credentials,
}

impl Request {
    /// A request with the headers and credentials of `config`.
    pub(crate) fn new(method: &'static str, url: String, config: &Config) -> Self {
        let request = Self { method, url, headers: Vec::new(), body: None, credentials: config.credentials };
        config.headers.iter().fold(request, |request, (name, value)| request.with_header(name, value))
    }

    /// A JSON POST of the `body` fields of `config` and then `fields`.
    pub(crate) fn post(url: String, config: &Config, fields: ObjectBuilder) -> Self {
        let body = fields.or_all(config.body.as_ref()).build_unjoined();
        Self { body: Some(body), ..Self::new("POST", url, config).with_header("Content-Type", "application/json") }
    }

    pub(crate) fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned().into(), value.to_owned().into()));
        self
    }

    pub(crate) fn accepting_events(self) -> Self {
        self.with_header("Accept", "text/event-stream")
    }

    /// Adds the API key of `config` as a bearer token.
    pub(crate) fn with_bearer(self, config: &Config) -> Self {
        match &config.api_key {
            Some(key) => self.with_header("Authorization", &format!("Bearer {key}")),
            None => self,
        }
    }

    /// The value of a header, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name).map(IString::as_str)
    }
}

/// The value of a header, whatever the case of its name.
pub fn find_header<'a>(headers: &'a [(IString, IString)], name: &str) -> Option<&'a IString> {
    headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// `text` as a step of a path or a value in a query.
pub fn escape(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).collect()
}
