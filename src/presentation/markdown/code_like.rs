//! Tells code and paths that were written without backticks from the Markdown that they resemble.

/// How many bytes of a word are looked at, so that one endless word costs no more than many short ones.
const LONGEST_WORD: usize = 120;

/// Whether the underscores at the start of `rest` begin a name, as in `__init__.py`, `__str__()` or `a.__doc__`.
pub(super) fn starts_name(before: &str, rest: &str) -> bool {
    let Some(name) = rest.strip_prefix("__") else { return false };
    let after_name = name.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let Some(after) = after_name.strip_prefix("__").filter(|_| after_name.len() < name.len()) else { return false };
    before.ends_with(['.', '/', '\\']) || matches!(after.as_bytes(), [b'(' | b'/', ..] | [b'.', b'a'..=b'z', ..])
}

/// Whether the backslash at the start of `rest` is a separator in a Windows path, and so escapes nothing.
/// In `C:\\Users` the separators are escaped already.
pub(super) fn is_path_separator(before: &str, rest: &str) -> bool {
    let Some(&next) = rest.as_bytes().get(1).filter(|next| !next.is_ascii_alphanumeric()) else { return false };
    let prefix = last_word(before);
    // Starts after `next`, which may be a path character that otherwise ends a word.
    let suffix = rest.bytes().skip(2).take(if next.is_ascii_whitespace() { 0 } else { LONGEST_WORD });
    let suffix_len = 2 + suffix.take_while(|&byte| !is_word_boundary(byte)).count();
    let word = [prefix, &rest.as_bytes()[..suffix_len]].concat();
    if starts_with_path_root(&word) {
        return true;
    }
    // Without a root, these are more probably a formula's delimiters or escaped markup.
    if b"()[]*|".contains(&next) {
        return false;
    }
    let has_separator = word.windows(3).any(|bytes| bytes[0] != b'\\' && is_separator_and_name(&bytes[1..]));
    let starts_dotfile = matches!(rest.as_bytes(), [_, b'.', name, ..] if name.is_ascii_alphabetic());
    // The second word of a directory name, as in `C:\Program Files\_old`.
    let continues_path = prefix.first().is_some_and(u8::is_ascii_uppercase)
        && before[..before.len() - prefix.len()].strip_suffix(' ').map(last_word).is_some_and(starts_with_path_root);
    // Escaped markup would have a backslash before each underscore.
    let starts_dunder = !prefix.is_empty() && matches!(rest.as_bytes(), [_, b'_', b'_', b'a'..=b'z', ..]);
    has_separator || starts_dotfile || starts_dunder || continues_path
}

/// Whether `word` starts with `C:\`, `.\`, `..\`, `~\` or `%VARIABLE%\`, with an unescaped separator.
fn starts_with_path_root(word: &[u8]) -> bool {
    let (root, rest) = word.split_at(word.iter().position(|&byte| byte == b'\\').unwrap_or(word.len()));
    let is_root = match root {
        [drive, b':'] => drive.is_ascii_alphabetic(),
        b"." | b".." | b"~" | [b'%', _, .., b'%'] => true,
        _ => false,
    };
    is_root && matches!(rest, [_, next, ..] if !b"\\([".contains(next))
}

/// A backslash before a letter or a digit cannot be an escape.
fn is_separator_and_name(bytes: &[u8]) -> bool {
    matches!(bytes, [b'\\', name] if name.is_ascii_alphanumeric() || !name.is_ascii())
}

/// Whether `before` ends inside the label of a footnote, such as `[^1`.
pub(super) fn is_in_footnote_label(before: &str) -> bool {
    matches!(last_word(before), [b'[', b'^', _, ..] | [b'>', b'[', b'^', _, ..])
}

/// Whether `before` ends inside the brackets of an index, such as `handlers[0`.
pub(super) fn is_in_index(before: &str) -> bool {
    let mut parts = last_word(before).rsplitn(2, |&byte| byte == b'[');
    parts.nth(1).and_then(<[u8]>::last).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b']')
}

fn last_word(text: &str) -> &[u8] {
    let end = &text.as_bytes()[text.len().saturating_sub(LONGEST_WORD)..];
    end.rsplit(|&byte| is_word_boundary(byte)).next().unwrap_or_default()
}

fn is_word_boundary(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"(\"*|".contains(&byte)
}
