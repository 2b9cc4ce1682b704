//! Inline syntax that the parser returns as text: bare URLs, citations, footnote references and a few HTML tags.

use super::{
    autolink::match_url,
    node::{Draft, Kind},
};
use crate::model::IString;

/// The maximum byte length of a citation, a footnote reference or an HTML element.
pub(super) const MAX_MARKUP_LEN: usize = 160;
const MAX_CITATION_DIGITS: usize = 3;

/// The HTML elements that are rendered if they have no attributes and contain only text, and the tag of each result.
const ELEMENTS: [(&str, &str, &str); 6] = [
    ("<kbd>", "</kbd>", "kbd"),
    ("<sub>", "</sub>", "sub"),
    ("<sup>", "</sup>", "sup"),
    ("<summary>", "</summary>", "strong"),
    ("<summary><b>", "</b></summary>", "strong"),
    ("<summary><strong>", "</strong></summary>", "strong"),
];
/// These tags are omitted where they have a line of their own, so that their content is always visible.
const DETAILS_TAGS: [&str; 3] = ["<details>", "<details open>", "</details>"];

/// Recognised syntax: its byte length, and the nodes that replace it.
pub(super) struct Match {
    pub len: usize,
    pub drafts: Vec<Draft>,
}

/// The first match in `text`, and its offset.
pub(super) fn find_match(text: &str, is_streaming: bool) -> Option<(usize, Match)> {
    let mut rest = text.as_bytes();
    while let [first_byte, following_bytes @ ..] = rest {
        let offset = text.len() - rest.len();
        let found = match (first_byte, following_bytes) {
            (b'h', [b't', b't', ..]) | (b'w', [b'w', ..]) => match_link(text, offset),
            (b'[' | b'<', _) => match_markup(text, offset, is_streaming),
            _ => None,
        };
        if let Some(found) = found {
            return Some((offset, found));
        }
        rest = following_bytes;
    }
    None
}

/// The citation, footnote reference or HTML tag that starts at `offset`.
pub(super) fn match_markup(text: &str, offset: usize, is_streaming: bool) -> Option<Match> {
    let (before, rest) = text.split_at_checked(offset)?;
    let rest = &rest[..rest.floor_char_boundary(MAX_MARKUP_LEN)];
    match rest.strip_prefix('[') {
        Some(rest_of_label) => match_label(&rest[..rest_of_label.find(']')? + 2], is_streaming),
        None => match_element(rest).or_else(|| match_details_tag(before, rest)),
    }
}

/// Whether `rest`, which extends to the end of a streaming text, can still become an HTML tag that is rendered.
pub(super) fn is_unfinished_element(rest: &str) -> bool {
    let is_proper_prefix = |text: &str, tag: &str| text.len() < tag.len() && tag.starts_with(text);
    DETAILS_TAGS.iter().any(|tag| is_proper_prefix(rest, tag))
        || ELEMENTS.iter().any(|(opening_tag, closing_tag, _)| match rest.strip_prefix(opening_tag) {
            Some(content) => is_proper_prefix(skip_element_text(content), closing_tag),
            None => is_proper_prefix(rest, opening_tag),
        })
}

pub(super) fn is_footnote_label(label: &str) -> bool {
    label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || !byte.is_ascii())
}

fn match_link(text: &str, offset: usize) -> Option<Match> {
    let url = match_url(text, offset)?;
    let scheme = if url.starts_with("www.") { "https://" } else { "" };
    let link = build_span(Kind::Link([scheme, url].concat().into()), url);
    Some(Match { len: url.len(), drafts: vec![link] })
}

/// `source` includes both brackets.
fn match_label(source: &str, is_streaming: bool) -> Option<Match> {
    let label = &source[1..source.len() - 1];
    let drafts = match label.strip_prefix('^') {
        // The definition comes later. In a finished text, the parser reports the references that have one.
        Some(label) if is_streaming => {
            let is_reference = !label.is_empty() && is_footnote_label(label);
            vec![is_reference.then(|| Draft::new(Kind::FootnoteReference(IString::Rc(label.into())), None))?]
        }
        Some(number) => vec![build_citation(number, source)?],
        None if !label.contains(',') => vec![build_citation(label, source)?],
        None => {
            let mut drafts = Vec::new();
            for item in label.split(',') {
                let number = item.trim_start_matches(' ');
                let separator = if drafts.is_empty() { "[" } else { "," };
                drafts.push(build_text(&[separator, &item[..item.len() - number.len()]].concat()));
                drafts.push(build_citation(number, number)?);
            }
            drafts.push(build_text("]"));
            drafts
        }
    };
    Some(Match { len: source.len(), drafts })
}

fn build_citation(digits: &str, source: &str) -> Option<Draft> {
    let is_ordinal = digits.len() <= MAX_CITATION_DIGITS && digits.starts_with(|digit| matches!(digit, '1'..='9'));
    let number = digits.parse().ok().filter(|_| is_ordinal)?;
    Some(Draft::new(Kind::Citation { number, text: IString::Rc(source.into()) }, None))
}

fn match_element(rest: &str) -> Option<Match> {
    ELEMENTS.iter().find_map(|&(opening_tag, closing_tag, tag)| {
        let content = rest.strip_prefix(opening_tag)?;
        let text = &content[..content.len() - skip_element_text(content).len()];
        (!text.is_empty() && content[text.len()..].starts_with(closing_tag)).then(|| Match {
            len: opening_tag.len() + text.len() + closing_tag.len(),
            drafts: vec![build_span(Kind::Element(tag), text)],
        })
    })
}

fn skip_element_text(content: &str) -> &str {
    content.trim_start_matches(|c| !matches!(c, '<' | '\n'))
}

fn match_details_tag(before: &str, rest: &str) -> Option<Match> {
    let after = DETAILS_TAGS.iter().find_map(|tag| rest.strip_prefix(tag))?;
    let starts_line = before.is_empty() || before.ends_with('\n');
    let ends_line = after.is_empty() || after.starts_with('\n') || after.starts_with("<summary>");
    let len = rest.len() - after.strip_prefix('\n').unwrap_or(after).len();
    (starts_line && ends_line).then_some(Match { len, drafts: Vec::new() })
}

fn build_text(text: &str) -> Draft {
    Draft::new(Kind::Text(IString::Rc(text.into())), None)
}

fn build_span(kind: Kind, text: &str) -> Draft {
    Draft { kind, start: None, children: vec![build_text(text)] }
}
