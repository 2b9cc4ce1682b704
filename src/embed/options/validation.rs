//! Checks the value of one option.

use std::net::Ipv4Addr;

use super::{
    Browser, Diagnostic, Severity,
    schema::{Class, Kind, Spec, find_nearest},
    to_string_pairs,
};
use crate::JsonRef;

/// Country codes that are often written in place of a language tag.
const COUNTRY_CODES: [(&str, &str); 5] =
    [("jp", "ja"), ("tw", "zh-TW"), ("cn", "zh-CN"), ("kr", "ko"), ("us", "en-US")];

/// Extensions that make a dotted first segment a relative path, not a host name.
const SCRIPT_EXTENSIONS: [&str; 8] = ["php", "asp", "aspx", "ashx", "jsp", "cgi", "json", "js"];

/// Returns an error if `value` cannot be used. `source_name` says where it was written.
pub fn validate_value(spec: &Spec, value: JsonRef, source_name: &str, browser: &dyn Browser) -> Result<(), Diagnostic> {
    let severity = if spec.is_critical() { Severity::Fatal } else { Severity::Banner };
    let reject = |value: JsonRef, suggestion: Option<&str>| {
        let shown_value = if spec.class == Class::Secret { "…" } else { value.as_str() };
        let example = spec.kind.format_example();
        let variables = [("source", source_name), ("name", spec.name), ("value", shown_value), ("example", &example)];
        Err(Diagnostic::new(severity, "embed-option-wrong", &variables).with_suggestion(suggestion))
    };
    let text = value.text().unwrap_or_default();
    let text = text.trim();
    let is_image_data = spec.name == "avatar" && text.starts_with("data:image/");
    match spec.kind {
        Kind::Choice(choices) if !choices.contains(&text) => reject(value, find_nearest(text, choices)),
        kind if !kind.matches_shape(value) => reject(value, None),
        Kind::Colour if !browser.is_colour(text) => reject(value, None),
        Kind::Url if browser.parse_url(text).is_none() && !is_image_data => reject(value, None),
        Kind::Url if is_websocket_url(text) && spec.name != "endpoint" => reject(value, None),
        Kind::Origins | Kind::Hosts => value.list().into_iter().try_for_each(|item| {
            let text = item.text().unwrap_or_default();
            let text = text.trim();
            let has_scheme = text.contains("://");
            let absolute_url = if has_scheme { text.to_owned() } else { ["https://", text].concat() };
            let Some(url) = browser.parse_url(&absolute_url).filter(|_| !text.contains('*')) else {
                return reject(item, None);
            };
            let is_origin = url.href.strip_suffix('/') == Some(&url.origin);
            match spec.kind {
                Kind::Origins if !(has_scheme && is_origin) => reject(item, Some(&url.origin)),
                Kind::Hosts if has_scheme || !is_origin => reject(item, Some(&url.hostname)),
                _ => Ok(()),
            }
        }),
        _ => Ok(()),
    }
}

/// Returns a warning for a valid `value` that is probably not what was meant.
pub fn lint_value(spec: &Spec, value: JsonRef, source_name: &str) -> Option<Diagnostic> {
    let warn = |message_id, value: &str, suggestion: Option<&str>| {
        let variables = [("source", source_name), ("name", spec.name), ("value", value)];
        Diagnostic::new(Severity::Banner, message_id, &variables).with_suggestion(suggestion)
    };
    let check_tag = |tag: &str| {
        let (_, language) = COUNTRY_CODES.iter().find(|(code, _)| tag.eq_ignore_ascii_case(code))?;
        Some(warn("embed-option-language", tag, Some(language)))
    };
    let text = value.text().unwrap_or_default();
    let text = text.trim();
    let fields = value.object();
    match (spec.name, spec.kind) {
        ("locale", _) => check_tag(text),
        ("endpoint", _) => {
            starts_with_host(text).then(|| warn("embed-option-relative", text, Some(&format!("https://{text}"))))
        }
        ("toolLabels", _) => {
            let patterns = fields.fields().iter().flat_map(|(_, entry)| match entry.text() {
                Some(pattern) => vec![pattern.into_owned()],
                None => to_string_pairs(*entry).into_iter().map(|(_, pattern)| pattern).collect(),
            });
            let mut unclosed = patterns.filter(|pattern| pattern.split('{').skip(1).any(|rest| !rest.contains('}')));
            unclosed.next().map(|pattern| warn("embed-option-brace", &pattern, None))
        }
        ("languages", _) | (_, Kind::Text | Kind::Texts) => fields.fields().iter().find_map(|(tag, _)| check_tag(tag)),
        _ => None,
    }
}

pub fn is_websocket_url(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| ["ws", "wss"].contains(&&*scheme.to_ascii_lowercase()))
}

/// Whether the relative `url` looks like an absolute one without its scheme.
fn starts_with_host(url: &str) -> bool {
    let host = url.split(['/', ':', '?']).next().unwrap_or_default();
    let is_domain = host.rsplit_once('.').is_some_and(|(name, suffix)| {
        let is_top_level_domain = suffix.len() > 1 && suffix.bytes().all(|byte| byte.is_ascii_alphabetic());
        !name.is_empty() && is_top_level_domain && !SCRIPT_EXTENSIONS.contains(&suffix)
    });
    is_domain || host == "localhost" || host.parse::<Ipv4Addr>().is_ok()
}
