//! Finds bare web addresses in text.

use crate::presentation::unicode::{is_cjk, is_modifier};

/// The URL that starts at `offset` with `http://`, `https://` or `www.`.
pub(super) fn match_url(text: &str, offset: usize) -> Option<&str> {
    let (before, rest) = text.split_at(offset);
    let host = rest.strip_prefix("https://").or_else(|| rest.strip_prefix("http://")).or_else(|| {
        // Not a part of a path, an email address or another host name.
        rest.strip_prefix("www.").filter(|_| !before.ends_with(['/', '\\', '.', '@', '-', '_']))
    })?;
    let is_word_start = !before.ends_with(|c: char| c.is_ascii_alphanumeric());
    (is_word_start && host.starts_with(|c: char| c.is_ascii_alphanumeric())).then(|| &rest[..url_len(rest)])
}

fn url_len(text: &str) -> usize {
    let mut open_brackets = 0_usize;
    let end = text.find(|c| match c {
        '(' | '[' => {
            open_brackets += 1;
            false
        }
        ')' | ']' => open_brackets.checked_sub(1).map(|rest| open_brackets = rest).is_none(),
        _ if c.is_ascii() => matches!(c, '<' | '>' | '"') || c.is_whitespace(),
        // Dashes, curly quotes, arrows and emoji end a URL.
        _ => is_cjk(c) || !(c.is_alphanumeric() || is_modifier(c)),
    });
    let url = &text[..end.unwrap_or(text.len())];
    url.trim_end_matches(['.', ',', ':', ';', '!', '?', '\'', '*', '~', '(', '[']).len()
}
