mod diagnostics;
mod schema;
mod trust;

use serde_json::{Value, json};

use super::*;
use crate::{Locale, Translations};

const HOST: &str = "https://shop.example";

/// The page at this origin, with enough of a URL parser for well-formed URLs.
struct Page(&'static str);

impl Browser for Page {
    fn parse_url(&self, url: &str) -> Option<ParsedUrl> {
        let Some((scheme, rest)) = url.split_once("://") else {
            let path = url.trim_start_matches(['.', '/']);
            return if url.contains(':') { None } else { self.parse_url(&format!("{}/{path}", self.0)) };
        };
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        let origin = format!("{scheme}://{}", host.to_lowercase());
        let hostname = host.split(':').next()?.to_lowercase();
        (scheme.starts_with("http") || scheme.starts_with("ws")).then(|| ParsedUrl {
            href: format!("{origin}/{path}"),
            origin,
            hostname,
        })
    }

    fn is_colour(&self, colour: &str) -> bool {
        colour.starts_with('#')
    }
}

struct Fixture(Page, Sources);

fn with_config(config: Value) -> Fixture {
    with_config_response(200, config.to_string().as_bytes())
}

fn with_config_response(status: u16, bytes: &[u8]) -> Fixture {
    let file = read_config_file(Some(&Download { status, bytes: bytes.to_vec() }));
    let sources = Sources { file, query: Json::default(), parent: None, loader: None, has_headers_function: false };
    Fixture(Page("https://chat.example"), sources)
}

impl Fixture {
    fn at(self, origin: &'static str) -> Self {
        Self(Page(origin), self.1)
    }

    fn query(self, query: Value) -> Self {
        Self(self.0, Sources { query: query.into(), ..self.1 })
    }

    fn framed_by(self, parent: &str) -> Self {
        Self(self.0, Sources { parent: Some(parent.into()), ..self.1 })
    }

    fn loader(self, options: Value) -> Self {
        Self(self.0, Sources { loader: Some(options.into()), ..self.1 }).framed_by(HOST)
    }

    fn resolve(&self) -> Options {
        Options::resolve(&self.1, &self.0)
    }

    /// An option's value, or nothing.
    fn get(&self, name: &str) -> String {
        self.resolve().values.string(name).unwrap_or_default().to_string()
    }

    /// The diagnostics of one severity, in English.
    fn describe(&self, severity: Severity) -> String {
        let diagnostics = self.resolve().diagnostics.into_iter().filter(|diagnostic| diagnostic.severity == severity);
        diagnostics.map(|diagnostic| diagnostic.describe(&Locale::default())).collect::<Vec<_>>().join("\n")
    }
}

#[test]
fn appearance_precedence_is_loader_query_file() {
    let fixture = with_config(json!({"endpoint": "/bot", "theme": "light", "accent": "#111", "locale": "ja"}))
        .query(json!({"theme": "dark", "accent": "#222"}))
        .loader(json!({"accent": "#333"}));
    assert_eq!(["locale", "theme", "accent"].map(|name| fixture.get(name)), ["ja", "dark", "#333"]);
}

#[test]
fn file_caption_overrides_query_but_not_loader() {
    let fixture = with_config(json!({"endpoint": "/bot", "title": "Help"}))
        .query(json!({"title": "Log in", "placeholder": "Ask"}));
    assert_eq!([fixture.get("title"), fixture.get("placeholder")], ["Help", "Ask"]);
    assert_eq!(fixture.loader(json!({"title": "Shop"})).get("title"), "Shop");
}

#[test]
fn a_bot_overrides_the_shared_options() {
    let config = json!({"title": "Help", "theme": "dark", "bots": {
        "sales": {"endpoint": "/sales", "title": "Sales"}, "support": {"endpoint": "/support"}}});
    let sales = with_config(config.clone()).query(json!({"bot": "sales"}));
    assert_eq!(["endpoint", "title", "theme"].map(|name| sales.get(name)), ["/sales", "Sales", "dark"]);
    assert!(with_config(config.clone()).describe(Severity::Fatal).contains("?bot="));
    assert!(
        with_config(config)
            .query(json!({"bot": "suport"}))
            .describe(Severity::Fatal)
            .ends_with("Did you mean “support”?")
    );
    assert_eq!(with_config(json!({"bots": {"only": {"endpoint": "/only"}}})).get("endpoint"), "/only");
}

#[test]
fn query_and_attribute_strings_are_parsed_by_option_kind() {
    let attributes =
        json!({"uploads": "", "highlight": "false", "starterPrompts": "[\"Hi\"]", "title": "42", "user": 7});
    let fixture = with_config(json!({"endpoint": "/bot", "allowedParents": [HOST]})).loader(attributes);
    let values = fixture.resolve().values;
    assert_eq!([values.flag("uploads"), values.flag("highlight")], [Some(true), Some(false)]);
    assert_eq!(values.texts("starterPrompts", &Locale::default()), ["Hi"]);
    assert_eq!([fixture.get("title"), fixture.get("user")], ["42", "7"]);
}

#[test]
fn any_text_may_be_given_by_locale() {
    let config = json!({"title": {"en": "Help", "zh-Hant": "說明"}, "welcome": {"ja": "ようこそ"},
        "starterPrompts": ["FAQ", {"en-US": "Prices", "zh-TW": "價格"}], "messages": {"send": {"zh-TW": "問"}, "stop": "■"}});
    let values = with_config(config).resolve().values;
    let chinese = Locale::negotiate(&["zh-TW"], &values.apply_messages(Translations::new()));
    assert_eq!(values.text("title", &chinese).unwrap(), "說明");
    assert_eq!(values.text("title", &Locale::new("ja")).unwrap(), "Help");
    assert_eq!(values.text("welcome", &chinese).unwrap(), "ようこそ");
    assert_eq!(values.texts("starterPrompts", &chinese), ["FAQ", "價格"]);
    assert_eq!([chinese.text("send"), chinese.text("stop")], ["問", "■"]);
}
