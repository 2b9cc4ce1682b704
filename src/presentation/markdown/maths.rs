//! Tells formulas from prices, shell variables and escaped brackets.

use super::prepare::{is_margin, starts_line};

/// How many bytes of a formula are waited for. After that its source is shown until it closes.
const LONGEST_UNFINISHED: usize = 1000;

/// A way to enclose a formula. Each delimiter is given as written, and as the parser must see it.
pub(super) struct Delimiters {
    pub open: (&'static str, &'static str),
    pub close: (&'static str, &'static str),
    pub is_display: bool,
}

pub(super) static DELIMITERS: [Delimiters; 4] = [
    Delimiters { open: ("$$", "$$"), close: ("$$", "$$"), is_display: true },
    Delimiters { open: ("$", "$"), close: ("$", "$"), is_display: false },
    Delimiters { open: (r"\[", "$$\u{FDD3}"), close: (r"\]", "\u{FDD4}$$"), is_display: true },
    Delimiters { open: (r"\(", "$\u{FDD5}"), close: (r"\)", "\u{FDD6}$"), is_display: false },
];

/// `tex` without what is left of our delimiters once the parser has taken their dollar signs.
pub(super) fn without_delimiters(tex: &str) -> &str {
    tex.trim_matches(|c| matches!(c, '\u{FDD3}'..='\u{FDD6}'))
}

pub(super) struct Formula {
    pub delimiters: &'static Delimiters,
    /// Where its closing delimiter starts, unless the source ends first.
    pub end: Option<usize>,
    /// False if `end` is `None` and the opening delimiter is more probably text.
    pub is_likely: bool,
}

/// The formula that opens at `start`, if one does.
pub(super) fn formula_at(source: &str, start: usize) -> Option<Formula> {
    let (before, rest) = source.split_at(start);
    let (delimiters, rest) = DELIMITERS.iter().find_map(|pair| Some((pair, rest.strip_prefix(pair.open.0)?)))?;
    let (body, after) = rest.split_at(body_len(rest, delimiters)?);
    let Some(after) = after.strip_prefix(delimiters.close.0) else {
        // Only an opening that can mean little else is worth waiting for.
        let is_likely = delimiters.open.0 == r"\(" || delimiters.is_display && starts_line(before);
        return (body.len() < LONGEST_UNFINISHED).then_some(Formula { delimiters, end: None, is_likely });
    };

    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    let is_formula = match delimiters.open.0 {
        // Not `$4 or $9`, `$4-$9`, `4$/9$` or `$HOME/$USER`.
        "$" => body.trim() == body && !before.ends_with(is_alphanumeric) && !after.starts_with(is_alphanumeric),
        // Not the price ratings of two restaurants.
        "$$" => !body.contains('\n') || starts_line(before) || starts_line(body),
        // Not `\[1\]` or `\[sic\]`.
        r"\[" => !body.chars().all(is_alphanumeric) || starts_line(before) && body.len() == 1,
        _ => true,
    };
    let end = source.len() - rest.len() + body.len();
    (is_formula && !body.trim().is_empty()).then_some(Formula { delimiters, end: Some(end), is_likely: true })
}

/// How far it is to the closing delimiter or the end, unless something that no formula holds comes first.
fn body_len(rest: &str, delimiters: &Delimiters) -> Option<usize> {
    let mut is_escaped = false;
    for (index, c) in rest.char_indices() {
        let from_here = &rest[index..];
        if !is_escaped && from_here.starts_with(delimiters.close.0) {
            return Some(index);
        }
        let opens_another = !is_escaped && from_here.starts_with(delimiters.open.0);
        let ends_block = c == '\n'
            && (!delimiters.is_display || from_here[1..].trim_start_matches(is_margin).starts_with(['\n', '\r']));
        if opens_another || ends_block || c == '`' || from_here.starts_with("~~~") {
            return None;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    Some(rest.len())
}
