//! What to make of syntax that is half written, so that its marks do not show and then vanish.
//!
//! Nothing is added to the source: a guess that turns out wrong has only kept a mark back for a moment.

use super::{
    inline,
    node::Kind,
    prepare::{PADDING, Prepared, line_start, restore, starts_line},
};

/// How many bytes before the end a mark may stand and still be expected to close.
pub(super) const REACH: usize = 512;

/// `tail` without the marks at its end, whose meaning depends on what comes next.
pub(super) fn without_trailing_marks(tail: &str) -> &str {
    let tail = tail.trim_end_matches(['*', '_', '~', '`', '$', '\\', '[', ']']);
    let (lines, last_line) = tail.split_at(line_start(tail, tail.len()));
    let last_line = last_line.strip_suffix("[x").unwrap_or(last_line);
    let is_block_mark = |c: char| c.is_ascii_digit() || " \t-+*_=#>|:.)[]".contains(c);
    // A number that a space follows starts no list.
    let has_number = || last_line.as_bytes().windows(2).any(|pair| matches!(pair, [b'0'..=b'9', b' ']));
    if last_line.len() < REACH && last_line.chars().all(is_block_mark) && !has_number() { lines } else { tail }
}

/// From where on marks may still be waiting for their other half.
pub(super) fn start(prepared: &Prepared) -> usize {
    if !prepared.is_streaming {
        return usize::MAX;
    }
    let end = prepared.text.strip_suffix('\n').unwrap_or(&prepared.text).len();
    line_start(&prepared.text, end).max(end.saturating_sub(REACH))
}

/// What to do with a mark for which the parser found no other half.
pub(super) enum Guess<'a> {
    Hide,
    /// Hide it, and the rest of its block.
    HideRest,
    /// Mark up the rest of its block.
    Open(Kind),
    /// Show this, the rest of its line, as code.
    Code(&'a str),
}

/// The guess for the literal text that starts at `offset`, if it looks like the start of some syntax.
pub(super) fn guess(text: &str, offset: usize, is_in_table: bool) -> Option<Guess<'_>> {
    let (before, rest) = text.split_at_checked(offset)?;
    if before.ends_with('\\') {
        return None;
    }
    match rest.chars().next()? {
        mark @ ('*' | '_' | '~') => emphasis(mark, before, rest),
        '`' => {
            let code = rest.trim_start_matches('`');
            code.split(|c| c == '\n' || c == '|' && is_in_table).next().map(Guess::Code)
        }
        '!' => (rest.starts_with("![") && may_become_link(rest)).then_some(Guess::HideRest),
        // A footnote reference, or the tag of an alert.
        '[' if rest[1..].strip_prefix(['^', '!']).is_some_and(|label| inline::is_footnote_label(&restore(label))) => {
            Some(Guess::HideRest)
        }
        '<' => (rest.len() < inline::MAX_MARKUP_LEN && inline::is_unfinished_element(&restore(rest)))
            .then_some(Guess::HideRest),
        '[' => {
            // Not `items[i` or `[1`.
            let is_index = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ']')
                || rest[1..].trim_end().chars().all(|c| c.is_ascii_digit());
            (!is_index && may_become_link(rest)).then_some(Guess::Hide)
        }
        ']' => is_unfinished_destination(&rest[1..]).then_some(Guess::HideRest),
        // A table's head is a paragraph until the line below it is complete.
        '|' => (!is_in_table && starts_line(before)).then_some(Guess::HideRest),
        _ => None,
    }
}

/// The parser gives each mark of a run separately. One is only hidden, since `*args` and `_id` never close.
fn emphasis(mark: char, before: &str, rest: &str) -> Option<Guess<'static>> {
    let (before_run, after_run) = (before.trim_end_matches(mark), rest.trim_start_matches(mark));
    let position = before.len() - before_run.len();
    let is_double = position + rest.len() - after_run.len() > 1;
    let previous = before_run.trim_end_matches(PADDING).chars().next_back().unwrap_or(' ');
    let next = after_run.trim_start_matches(PADDING).chars().next()?;

    let starts_word = previous.is_whitespace() || "*_([「（".contains(previous);
    let opens = match (mark, is_double) {
        ('*', true) => !previous.is_ascii_alphanumeric() && !next.is_whitespace() && next != '/',
        _ => starts_word && !next.is_whitespace() && !next.is_ascii_punctuation(),
    };
    opens.then_some(match (mark, position) {
        ('~', 1) => Guess::Open(Kind::Strikethrough),
        ('*', 1) => Guess::Open(Kind::Strong),
        _ => Guess::Hide,
    })
}

fn may_become_link(rest: &str) -> bool {
    rest.split_once(']').is_none_or(|(_, after_label)| is_unfinished_destination(after_label))
}

fn is_unfinished_destination(after_label: &str) -> bool {
    after_label.starts_with('(') && after_label.matches('(').count() > after_label.matches(')').count()
}
