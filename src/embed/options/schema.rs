//! Every option: its name, what it takes, and who may set it.

use crate::JsonRef;

pub struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    pub class: Class,
}

/// What an option takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Flag,
    Count,
    Choice(&'static [&'static str]),
    Name,
    /// A string or a number.
    Id,
    Colour,
    Url,
    /// A string, or one for each locale.
    Text,
    /// A list of texts, or a list of strings for each locale.
    Texts,
    TextMap,
    NameMap,
    Origins,
    Hosts,
    List,
    Object,
    McpApps,
}

/// Who may set an option.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// Any source.
    Appearance,
    /// Settable from any source, but a value in `config.json` takes precedence over the query string.
    Caption,
    /// `config.json`, an allowed host page, or a query on loopback.
    Backend,
    /// An allowed host page, or a query on loopback.
    User,
    /// `config.json` or an allowed host page.
    Secret,
    /// `config.json`.
    Trust,
    /// The loader, on any page.
    Loader,
}

const fn spec(name: &'static str, kind: Kind, class: Class) -> Spec {
    Spec { name, kind, class }
}

pub static SPECS: &[Spec] = &[
    spec("bot", Kind::Name, Class::Appearance),
    spec("locale", Kind::Name, Class::Appearance),
    spec("theme", Kind::Choice(&["light", "dark", "auto"]), Class::Appearance),
    spec("accent", Kind::Colour, Class::Appearance),
    spec("toolGroup", Kind::Choice(&["default", "hidden"]), Class::Appearance),
    spec("title", Kind::Text, Class::Caption),
    spec("placeholder", Kind::Text, Class::Caption),
    spec("toolGroupTitle", Kind::Text, Class::Caption),
    spec("protocol", Kind::Choice(&["asgard", "ai-sdk", "ag-ui", "openai", "responses", "acp"]), Class::Backend),
    spec("endpoint", Kind::Url, Class::Backend),
    spec("model", Kind::Name, Class::Backend),
    spec("cwd", Kind::Name, Class::Backend),
    spec("credentials", Kind::Choice(&["omit", "same-origin", "include"]), Class::Backend),
    spec("body", Kind::Object, Class::Backend),
    spec("payload", Kind::Object, Class::Backend),
    spec("persist", Kind::Choice(&["reload", "session", "local", "none"]), Class::Backend),
    spec("identityHint", Kind::Id, Class::Backend),
    spec("greeting", Kind::Flag, Class::Backend),
    spec("systemPrompt", Kind::Text, Class::Backend),
    spec("maxTurns", Kind::Count, Class::Backend),
    spec("avatar", Kind::Url, Class::Backend),
    spec("welcome", Kind::Text, Class::Backend),
    spec("starterPrompts", Kind::Texts, Class::Backend),
    spec("messages", Kind::TextMap, Class::Backend),
    spec("languages", Kind::NameMap, Class::Backend),
    spec("toolLabels", Kind::TextMap, Class::Backend),
    spec("toolVariants", Kind::Object, Class::Backend),
    spec("toolApprovals", Kind::Object, Class::Backend),
    spec("conversations", Kind::Flag, Class::Backend),
    spec("askUser", Kind::Flag, Class::Backend),
    spec("usage", Kind::Flag, Class::Backend),
    spec("uploads", Kind::Flag, Class::Backend),
    spec("uploadAccept", Kind::Name, Class::Backend),
    spec("uploadMaxFiles", Kind::Count, Class::Backend),
    spec("uploadMaxBytes", Kind::Count, Class::Backend),
    spec("feedback", Kind::Flag, Class::Backend),
    spec("highlight", Kind::Flag, Class::Backend),
    spec("channel", Kind::Id, Class::User),
    spec("user", Kind::Id, Class::User),
    spec("history", Kind::List, Class::User),
    spec("apiKey", Kind::Name, Class::Secret),
    spec("headers", Kind::NameMap, Class::Secret),
    spec("allowedParents", Kind::Origins, Class::Trust),
    spec("allowedImageHosts", Kind::Hosts, Class::Trust),
    spec("stylesheet", Kind::Url, Class::Trust),
    spec("renderers", Kind::Url, Class::Trust),
    spec("mcpApps", Kind::McpApps, Class::Trust),
    spec("position", Kind::Choice(&["left", "right"]), Class::Loader),
    spec("bots", Kind::Object, Class::Trust),
];

impl Spec {
    pub fn find(name: &str) -> Option<&'static Self> {
        SPECS.iter().find(|spec| spec.name == name)
    }

    /// Whether falling back to the default could show a conversation to the wrong server, page or user.
    pub fn is_critical(&self) -> bool {
        matches!(self.name, "protocol" | "endpoint" | "credentials" | "persist" | "user" | "allowedParents")
    }
}

impl Kind {
    /// Whether a query or an attribute gives the value as it is, and not as JSON.
    pub fn is_string(self) -> bool {
        matches!(self, Self::Choice(_) | Self::Name | Self::Id | Self::Colour | Self::Url | Self::Text)
    }

    pub fn matches_shape(self, value: JsonRef) -> bool {
        let list_of = |kind: Self| value.is_list() && value.list().into_iter().all(|item| kind.matches_shape(item));
        let map_of = |kind: Self| {
            value.is_object() && value.object().fields().iter().all(|(_, field)| kind.matches_shape(*field))
        };
        let is_string = value.text().is_some();
        match self {
            Self::Flag => value.boolean().is_some(),
            Self::Count => value.as_str().parse().is_ok_and(|count: u32| count > 0),
            Self::Choice(choices) => value.text().is_some_and(|text| choices.contains(&text.trim())),
            Self::Name | Self::Colour | Self::Url => is_string,
            Self::Id => is_string || value.number().is_some(),
            Self::Text => is_string || (map_of(Self::Name) && is_keyed_by_locale(value)),
            Self::Texts => list_of(Self::Text) || (map_of(Self::Hosts) && is_keyed_by_locale(value)),
            Self::TextMap => map_of(Self::Text),
            Self::NameMap => map_of(Self::Name),
            Self::Origins | Self::Hosts => list_of(Self::Name),
            Self::List => value.is_list(),
            Self::Object => value.is_object(),
            Self::McpApps => {
                let is_known = |key: &str| matches!(key, "sandboxUrl" | "resourceUrl" | "toolCallUrl");
                let fields = value.object();
                map_of(Self::Url)
                    && fields.string("sandboxUrl").is_some()
                    && fields.fields().iter().all(|(key, _)| is_known(key))
            }
        }
    }

    /// A valid value, which needs no translation.
    pub fn format_example(self) -> String {
        match self {
            Self::Choice(choices) => return ["\"", &choices.join("\" | \""), "\""].concat(),
            Self::Flag => "true | false",
            Self::Count => "1, 2, 3…",
            Self::Name | Self::Id => r#""…""#,
            Self::Colour => r##""#3b55e6""##,
            Self::Url => r#""https://example.com/path" | "/path""#,
            Self::Text => r#""…" | {"en-US": "…"}"#,
            Self::Texts => r#"["…", {"en-US": "…"}]"#,
            Self::TextMap => r#"{"name": "…" | {"en-US": "…"}}"#,
            Self::NameMap => r#"{"name": "…"}"#,
            Self::Origins => r#"["https://www.example.com"]"#,
            Self::Hosts => r#"["images.example.com"]"#,
            Self::List => "[…]",
            Self::Object => "{…}",
            Self::McpApps => r#"{"sandboxUrl": "…", "resourceUrl": "…", "toolCallUrl": "…"}"#,
        }
        .to_owned()
    }
}

/// False for an object such as `{"label": …, "prompt": …}`, none of whose keys is a language tag.
fn is_keyed_by_locale(map: JsonRef) -> bool {
    let is_tag =
        |key: &str| key == "default" || key.split(['-', '_']).next().is_some_and(|language| language.len() <= 3);
    let map = map.object();
    map.fields().is_empty() || map.fields().iter().any(|(key, _)| is_tag(key))
}

/// The candidate that `input` is most likely a misspelling of, if any is close.
pub fn find_nearest<'a>(input: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let normalize = |name: &str| name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let input: String = normalize(input).chars().take(64).collect();
    let scored = candidates.iter().filter_map(|&candidate| {
        let expected = normalize(candidate);
        let distance = strsim::osa_distance(&input, &expected);
        let is_typo = distance <= (expected.len() / 3).max(1);
        // Other SDKs have longer names for the same things, such as `botProviderEndpoint`.
        let is_substring =
            expected.len().min(input.len()) > 3 && (input.contains(&expected) || expected.contains(&input));
        (is_typo || is_substring).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}
