//! Resolves the options from `config.json`, the query string and the loader. Touches no browser API.
//!
//! Invariant: neither a crafted link nor an untrusted parent can point the chat at another server, open a known
//! conversation, or read a secret.

mod config_file;
mod diagnostic;
mod layer;
mod localized_text;
mod schema;
#[cfg(test)]
mod tests;
mod validation;

pub use config_file::{Download, read_config_file};
pub use diagnostic::{Diagnostic, Severity};
use layer::Source;
pub use layer::{Layer, to_string_pairs};
use schema::{Class, find_nearest};

use validation::is_websocket_url;

use crate::{Json, JsonRef, Persist};

/// The checks that need a browser. Trust must rest on the URL parser that the requests will go through.
pub trait Browser {
    /// Resolves `url` against this page. Returns `None` unless it is an HTTP or WebSocket URL.
    fn parse_url(&self, url: &str) -> Option<ParsedUrl>;
    fn is_colour(&self, colour: &str) -> bool;
}

pub struct ParsedUrl {
    pub href: String,
    /// For a WebSocket URL, the HTTP origin of its handshake.
    pub origin: String,
    pub hostname: String,
}

impl ParsedUrl {
    fn is_loopback(&self) -> bool {
        let host = self.hostname.as_str();
        let is_in_block = host.starts_with("127.") && host.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
        is_in_block || host == "[::1]" || host == "localhost" || host.ends_with(".localhost")
    }
}

/// The unvalidated options of every source.
#[derive(Clone)]
pub struct Sources {
    pub file: Result<Option<Json>, Diagnostic>,
    /// The query string, as an object of strings.
    pub query: Json,
    /// The origin of the page that frames this one; `null` if it hides it.
    pub parent: Option<String>,
    pub loader: Option<Json>,
    /// The loader's `headers` is a function.
    pub has_headers_function: bool,
}

/// The resolved options.
pub struct Options {
    pub values: Layer,
    /// Absolute. There is one unless a diagnostic is fatal.
    pub endpoint: Option<String>,
    /// Those of `config.json`, if this endpoint may have them.
    pub file_headers: Vec<(String, String)>,
    pub loader_headers: Vec<(String, String)>,
    pub persist: Persist,
    /// There is no parent, or it is an allowed one: it gets the bridge, and cookies are sent under it.
    pub is_trusted: bool,
    /// Differs between any two conversations that must not meet in storage, whatever their channel and user.
    pub storage_scope: String,
    /// Empty if there is no parent.
    pub parent_origin: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl Options {
    pub fn resolve(sources: &Sources, browser: &dyn Browser) -> Self {
        let mut diagnostics = Vec::new();
        let file = sources.file.clone().map_err(|diagnostic| diagnostics.push(diagnostic)).unwrap_or_default();
        let mut file = Layer::read(file.as_ref().map(Json::view), Source::File, browser, &mut diagnostics);
        let mut query = UntrustedLayer::read(Some(&sources.query), Source::Query, browser);
        let mut loader = UntrustedLayer::read(sources.loader.as_ref(), Source::Loader, browser);
        let requested_bot = loader.layer.string("bot").or_else(|| query.layer.string("bot"));
        let bot = select_bot(&mut file, requested_bot.as_deref(), browser, &mut diagnostics);

        // With no backend there is no chat to deface, and whoever is setting it up needs to know why.
        let severity = if file.get("endpoint").is_some() { Severity::Console } else { Severity::Banner };
        let untrusted_parent = sources.parent.as_deref().filter(|parent| !is_allowed(parent, &file, browser));
        if let Some(origin) = untrusted_parent.filter(|_| sources.loader.is_some()) {
            let ignored = loader.restrict();
            let message = if ignored.is_empty() { "embed-no-bridge" } else { "embed-loader-ignored" };
            loader.diagnostics.push(Diagnostic::new(severity, message, &[("origin", origin), ("names", &ignored)]));
        }
        let endpoint =
            [&loader.layer, &query.layer, &file].into_iter().find_map(|layer| parse_endpoint(layer, browser));
        let is_local = browser.parse_url("./").is_some_and(|page| page.is_loopback())
            && endpoint.is_none_or(|endpoint| endpoint.is_loopback());
        if !is_local {
            let ignored = query.restrict();
            if !ignored.is_empty() {
                query.diagnostics.push(Diagnostic::new(severity, "embed-query-ignored", &[("names", &ignored)]));
            }
        }
        diagnostics.extend(query.diagnostics.into_iter().chain(loader.diagnostics));
        let (query, loader) = (query.layer, loader.layer);

        let mut values = Layer::default();
        for layer in [&file, &query, &file.filter_class(Class::Caption), &loader] {
            values.overlay(layer);
        }
        let endpoint = parse_endpoint(&values, browser).map(|url| url.href);
        if endpoint != parse_endpoint(&file, browser).map(|url| url.href) {
            file.remove(&[Class::Secret]);
            values.remove(&[Class::Secret]);
            values.overlay(&loader.filter_class(Class::Secret));
        }

        if !diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Fatal) {
            diagnostics.extend(diagnose_missing_backend(&values, matches!(sources.file, Ok(Some(_)))));
        }
        // A WebSocket cannot be opened without cookies, which an untrusted parent must not get.
        let requires_trust =
            file.get("allowedParents").is_some() || values.string("protocol").as_deref() == Some("acp");
        if let Some(origin) = untrusted_parent.filter(|_| requires_trust) {
            diagnostics = vec![Diagnostic::new(Severity::Fatal, "embed-parent-refused", &[("origin", origin)])];
        }

        let has_loader_credentials =
            ["headers", "apiKey", "identityHint"].iter().any(|name| loader.get(name).is_some())
                || (sources.has_headers_function && untrusted_parent.is_none());
        let origins = [parse_endpoint(&values, browser), browser.parse_url("./")].map(|url| url.map(|url| url.origin));
        let may_send_cookies = untrusted_parent.is_none() && origins[0] == origins[1];
        let scope = [endpoint.as_deref(), sources.parent.as_deref(), bot.as_deref()];
        Self {
            file_headers: file.pairs("headers"),
            loader_headers: loader.pairs("headers"),
            persist: resolve_persist(&values, has_loader_credentials, may_send_cookies),
            is_trusted: untrusted_parent.is_none(),
            storage_scope: Json::of(&scope).as_str().to_owned(),
            parent_origin: sources.parent.clone().unwrap_or_default(),
            endpoint,
            values,
            diagnostics,
        }
    }

    pub fn is_usable(&self) -> bool {
        self.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Fatal)
    }
}

/// The options of the query or the loader, before their trust level is known.
struct UntrustedLayer {
    layer: Layer,
    diagnostics: Vec<Diagnostic>,
}

impl UntrustedLayer {
    fn read(options: Option<&Json>, source: Source, browser: &dyn Browser) -> Self {
        let mut diagnostics = Vec::new();
        Self { layer: Layer::read(options.map(Json::view), source, browser, &mut diagnostics), diagnostics }
    }

    /// Removes all but the appearance options, demotes the diagnostics to the console, and lists the removed names.
    fn restrict(&mut self) -> String {
        self.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Console);
        self.layer.remove(&[Class::Backend, Class::User, Class::Secret]).join(", ")
    }
}

fn is_allowed(parent: &str, file: &Layer, browser: &dyn Browser) -> bool {
    let mut allowed = file.strings("allowedParents");
    allowed.push("./".into());
    allowed.iter().filter_map(|url| browser.parse_url(url)).any(|url| url.origin == parent)
}

fn parse_endpoint(layer: &Layer, browser: &dyn Browser) -> Option<ParsedUrl> {
    browser.parse_url(&layer.string("endpoint")?)
}

/// Overlays `file` with the options of the requested or default bot, and returns its name.
fn select_bot(
    file: &mut Layer,
    requested_bot: Option<&str>,
    browser: &dyn Browser,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<String> {
    let bots = file.get("bots").map(JsonRef::to_json).unwrap_or_default();
    let bots = bots.object();
    let names: Vec<&str> = bots.fields().iter().map(|(name, _)| &**name).collect();
    let default = file.string("bot");
    let name = match (requested_bot.or(default.as_deref()), &names[..]) {
        (None, [only]) if file.get("endpoint").is_none() => Some(*only),
        (name, _) => name,
    };
    // An error in another bot is reported, but does not stop this one.
    for (other_name, options) in bots.fields().iter().filter(|(other_name, _)| Some(&**other_name) != name) {
        let mut errors = Vec::new();
        Layer::read(Some(*options), Source::Bot(other_name), browser, &mut errors);
        errors.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Banner);
        diagnostics.extend(errors);
    }
    let name = name?;
    let Some(options) = bots.get(name).filter(|options| options.is_object()) else {
        // The name may be a sentence from a crafted link, so only what could be a name is shown.
        let shown = name
            .split(|character: char| !(character.is_alphanumeric() || "-_".contains(character)))
            .next()
            .unwrap_or_default();
        let diagnostic = Diagnostic::new(Severity::Fatal, "embed-bot-unknown", &[("name", shown)]);
        diagnostics.push(diagnostic.with_suggestion(find_nearest(name, &names)));
        return None;
    };
    let bot = Layer::read(Some(options), Source::Bot(name), browser, diagnostics);
    if let (Some(shared), Some(own)) = (parse_endpoint(file, browser), parse_endpoint(&bot, browser))
        && shared.href != own.href
    {
        file.remove(&[Class::Secret]);
    }
    file.overlay(&bot);
    Some(name.to_owned())
}

fn diagnose_missing_backend(values: &Layer, has_file: bool) -> Option<Diagnostic> {
    let protocol = values.string("protocol").unwrap_or("asgard".into());
    let message = match values.string("endpoint") {
        None if values.get("bots").is_some() => "embed-bot-missing",
        None if has_file => "embed-endpoint-missing",
        None => "embed-config-missing",
        Some(_) if matches!(&*protocol, "openai" | "responses") && values.string("model").is_none() => {
            "embed-model-missing"
        }
        Some(url) if is_websocket_url(&url) && protocol != "acp" => "embed-endpoint-websocket",
        Some(_) => return None,
    };
    Some(Diagnostic::new(Severity::Fatal, message, &[("protocol", &protocol)]))
}

/// `may_send_cookies` is whether the default `credentials` would send any.
fn resolve_persist(values: &Layer, has_loader_credentials: bool, may_send_cookies: bool) -> Persist {
    let credentials = values.string("credentials");
    match values.string("persist").as_deref() {
        Some("reload") => Persist::Reload,
        Some("local") => Persist::Local,
        Some("none") => Persist::None,
        Some(_) => Persist::Session,
        None if values.string("user").is_some() => Persist::Session,
        // Nothing would distinguish this user from the next one who signs in.
        None if has_loader_credentials || credentials.as_deref() == Some("include") => Persist::None,
        None if may_send_cookies && credentials.as_deref() != Some("omit") => Persist::Reload,
        None => Persist::Session,
    }
}
