//! The choice of backend, and the addresses that follow from its endpoint.

use std::{fmt, rc::Rc};

use implicit_clone::ImplicitClone;

use super::{Backend, Capabilities, McpApps, Protocol, TransportKind, custom::Custom};
use crate::{
    lazy::Lazy,
    model::{IString, Json},
};

const DEFAULT_MAX_TURNS: u32 = 10;

/// Which backend to talk to, and how.
///
/// It is plain data. Building an equal one on every render changes nothing; a different one switches the chat.
#[derive(Clone, PartialEq, ImplicitClone)]
pub struct Config {
    kind: Kind,
    pub(crate) endpoint: IString,
    /// Where below the endpoint messages go, if not to the endpoint itself.
    stream_path: &'static str,
    pub(crate) model: IString,
    pub(crate) api_key: Option<IString>,
    pub(crate) headers: Vec<(IString, IString)>,
    pub(crate) credentials: Credentials,
    pub(crate) body: Option<Json>,
    pub(crate) user_identity_hint: Option<IString>,
    pub(crate) system_prompt: Option<IString>,
    pub(crate) cwd: Option<IString>,
    pub(crate) greeting: bool,
    /// The host has set `greeting`, so a backend without one reports that option.
    is_greeting_explicit: bool,
    pub(crate) max_turns: u32,
    pub(crate) mcp_apps: Option<McpApps>,
}

#[derive(Clone, PartialEq)]
enum Kind {
    BuiltIn(&'static BuiltInProtocol),
    Custom(Custom),
}

struct BuiltInProtocol {
    capabilities: fn() -> Capabilities,
    create: Lazy<fn() -> Rc<dyn Protocol>>,
}

impl PartialEq for BuiltInProtocol {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The [`Kind`] of the protocol `$name` in the module `$module`, which is also its chunk.
#[allow(unused_macros, reason = "every protocol is optional")]
macro_rules! built_in {
    ($module:ident::$name:ident) => {{
        static PROTOCOL: BuiltInProtocol = BuiltInProtocol {
            capabilities: || super::$module::$name.capabilities(),
            create: crate::lazy::lazy!($module, fn() -> Rc<dyn Protocol>, || Rc::new(super::$module::$name)),
        };
        Kind::BuiltIn(&PROTOCOL)
    }};
}

impl Config {
    /// An Asgard bot provider, normally `https://HOST/ns/{namespace}/bot-provider/{name}`.
    #[cfg(feature = "asgard")]
    pub fn asgard(bot_provider_endpoint: impl Into<IString>) -> Self {
        Self {
            stream_path: super::asgard::STREAM_PATH,
            ..Self::new(built_in!(asgard::Asgard), bot_provider_endpoint.into())
        }
    }

    /// A Vercel AI SDK route that answers with a UI message stream, such as `/api/chat`.
    #[cfg(feature = "ai-sdk")]
    pub fn ai_sdk(url: impl Into<IString>) -> Self {
        Self::new(built_in!(ai_sdk::AiSdk), url.into())
    }

    /// An AG-UI agent.
    #[cfg(feature = "ag-ui")]
    pub fn ag_ui(url: impl Into<IString>) -> Self {
        Self::new(built_in!(ag_ui::AgUi), url.into())
    }

    /// An OpenAI-compatible API, such as `http://localhost:8080/v1`. The page runs the tools.
    #[cfg(feature = "openai")]
    pub fn openai(base_url: impl Into<IString>, model: impl Into<IString>) -> Self {
        Self {
            model: model.into(),
            stream_path: super::openai::STREAM_PATH,
            ..Self::new(built_in!(openai::OpenAi), base_url.into())
        }
    }

    /// A coding agent that speaks version 1 of the Agent Client Protocol on the WebSocket at `url`.
    #[cfg(feature = "acp")]
    pub fn acp(url: impl Into<IString>) -> Self {
        Self::new(built_in!(acp::Acp), url.into())
    }

    /// A server of the OpenAI Responses API, such as `http://localhost:8080/v1`. Requests have `store: false`.
    #[cfg(feature = "responses")]
    pub fn responses(base_url: impl Into<IString>, model: impl Into<IString>) -> Self {
        Self {
            model: model.into(),
            stream_path: super::responses::STREAM_PATH,
            ..Self::new(built_in!(responses::Responses), base_url.into())
        }
    }

    /// A backend of one's own, with no HTTP. Two that are equal count as the same backend.
    pub fn custom(backend: impl Backend + PartialEq) -> Self {
        Self::new(Kind::Custom(Custom::new(backend)), "custom".into())
    }

    fn new(kind: Kind, endpoint: IString) -> Self {
        Self {
            kind,
            endpoint,
            stream_path: "",
            model: IString::default(),
            api_key: None,
            headers: Vec::new(),
            credentials: Credentials::default(),
            body: None,
            user_identity_hint: None,
            system_prompt: None,
            cwd: None,
            greeting: true,
            is_greeting_explicit: false,
            max_turns: DEFAULT_MAX_TURNS,
            mcp_apps: None,
        }
    }

    /// Sent as `X-API-KEY` to Asgard and as a bearer token to the others. Every visitor can read it.
    pub fn api_key(self, key: impl Into<IString>) -> Self {
        Self { api_key: Some(key.into()).filter(|key| !key.is_empty()), ..self }
    }

    /// A header for every request. For one that changes, such as a token, use the `headers` prop.
    pub fn header(mut self, name: impl Into<IString>, value: impl Into<IString>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Whether cookies go with requests.
    pub fn credentials(self, credentials: Credentials) -> Self {
        Self { credentials, ..self }
    }

    /// An object of extra fields for each JSON request. The protocol's own fields win.
    pub fn body(self, fields: impl Into<Json>) -> Self {
        Self { body: Some(fields.into()), ..self }
    }

    /// Tells Asgard who is chatting, in at most 128 characters.
    pub fn user_identity_hint(self, hint: impl Into<IString>) -> Self {
        Self { user_identity_hint: Some(hint.into()), ..self }
    }

    /// Instructions that open each request to a chat completions or Responses backend.
    pub fn system_prompt(self, prompt: impl Into<IString>) -> Self {
        Self { system_prompt: Some(prompt.into()), ..self }
    }

    /// The absolute path of an ACP agent's working directory, on its machine. `yew-chatbot acp` sets its own.
    pub fn cwd(self, path: impl Into<IString>) -> Self {
        Self { cwd: Some(path.into()), ..self }
    }

    /// Whether a new Asgard channel is asked to speak first. It is by default.
    pub fn greeting(self, greeting: bool) -> Self {
        Self { greeting, is_greeting_explicit: true, ..self }
    }

    /// How many requests in a row one reply may make with no decision by the person; 10 by default.
    pub fn max_turns(self, max_turns: u32) -> Self {
        Self { max_turns, ..self }
    }

    /// Shows the MCP Apps of an AI SDK or AG-UI backend. Without it, their calls are ordinary rows.
    pub fn mcp_apps(self, apps: McpApps) -> Self {
        Self { mcp_apps: Some(apps), ..self }
    }

    /// Whether the server stores the conversation, so that its channel alone can restore it.
    pub fn has_server_history(&self) -> bool {
        self.capabilities().has_server_history()
    }

    /// The names of the options that are set although the protocol cannot use them.
    pub(crate) fn list_unsupported_options(&self) -> Vec<&'static str> {
        let capabilities = self.capabilities();
        let is_http = capabilities.transport == TransportKind::Sse;
        let options = [
            ("api_key", self.api_key.is_some(), is_http),
            ("header", !self.headers.is_empty(), is_http),
            ("body", self.body.is_some(), is_http),
            ("user_identity_hint", self.user_identity_hint.is_some(), capabilities.has_identity_hint),
            ("system_prompt", self.system_prompt.is_some(), capabilities.has_system_prompt),
            ("mcp_apps", self.mcp_apps.is_some(), capabilities.has_mcp_apps),
            ("greeting", self.is_greeting_explicit && self.greeting, capabilities.has_greeting),
            ("max_turns", self.max_turns != DEFAULT_MAX_TURNS, capabilities.has_client_tools()),
        ];
        options
            .into_iter()
            .filter(|(_, is_set, is_supported)| *is_set && !is_supported)
            .map(|(name, ..)| name)
            .collect()
    }

    /// The endpoint with `path` added before any query that it has.
    pub(crate) fn url(&self, path: &str) -> String {
        let (base, query) = self.address();
        let base = base.trim_end_matches('/');
        let joiner = match (query.is_empty(), path.contains('?')) {
            (true, _) => "",
            (false, true) => "&",
            (false, false) => "?",
        };
        // People paste the whole address as often as its base.
        [base.strip_suffix(self.stream_path).unwrap_or(base), path, joiner, query].concat()
    }

    /// The endpoint up to its query, and that query.
    fn address(&self) -> (&str, &str) {
        let address = self.endpoint.split_once('#').map_or(&*self.endpoint, |(address, _)| address).trim();
        address.split_once('?').unwrap_or((address, ""))
    }

    /// What an error calls the server: the endpoint's host, or its path if it is relative. Never its query or password.
    pub(crate) fn host(&self) -> IString {
        let (address, _) = self.address();
        let authority = address.split_once("//").and_then(|(_, rest)| rest.split('/').next()?.rsplit('@').next());
        authority.unwrap_or(address).to_owned().into()
    }

    /// Whether `other` has the same protocol and endpoint, so that it can continue the same conversation.
    pub(crate) fn is_same_backend(&self, other: &Self) -> bool {
        self.kind == other.kind && self.endpoint == other.endpoint
    }

    /// In a split build, [`load_protocol`](Self::load_protocol) must have succeeded.
    pub(crate) fn protocol(&self) -> Rc<dyn Protocol> {
        match &self.kind {
            Kind::BuiltIn(entry) => entry.create.get().expect("the page loads the protocol before it starts a chat")(),
            Kind::Custom(custom) => Rc::new(custom.clone()),
        }
    }

    /// Downloads the protocol's chunk in a split build.
    #[cfg(feature = "embed")]
    pub(crate) async fn load_protocol(&self) -> Result<(), crate::lazy::ChunkError> {
        if let Kind::BuiltIn(entry) = self.kind {
            entry.create.load().await?;
        }
        Ok(())
    }

    /// Needs no chunk.
    pub(crate) fn capabilities(&self) -> Capabilities {
        match &self.kind {
            Kind::BuiltIn(entry) => (entry.capabilities)(),
            Kind::Custom(custom) => custom.capabilities(),
        }
    }

    pub(crate) fn backend(&self) -> Option<&dyn Backend> {
        if let Kind::Custom(custom) = &self.kind { Some(custom.backend()) } else { None }
    }
}

/// Leaves out the key and the headers, which would end up in logs.
impl fmt::Debug for Config {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Config").field("endpoint", &self.endpoint).finish_non_exhaustive()
    }
}

/// Whether cookies go with a request, as in `fetch`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone)]
pub enum Credentials {
    /// Never.
    Omit,
    /// To the page's own origin.
    #[default]
    SameOrigin,
    /// To any origin that allows it.
    Include,
}
