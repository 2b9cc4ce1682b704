//! Reads SEARCH/REPLACE blocks, in the spellings of Aider, Cline and Roo Code.

use super::{Budget, Hunk, line_ends};
use crate::model::IString;

/// Whether `line` is three or more of one of `symbols`, followed by `word`.
fn is_marker(line: &str, symbols: &[char], word: &str) -> bool {
    let line = line.trim_end().trim_end_matches(word).trim_end();
    line.len() >= 3 && symbols.iter().any(|&symbol| line.chars().all(|character| character == symbol))
}

fn is_search_marker(line: &str) -> bool {
    line.contains("SEARCH") && is_marker(line, &['<', '-'], "SEARCH")
}

/// `None` if `patch` has no block, and empty if a block is malformed. `path` names the file unless the line before a block does.
pub fn parse_search_replace(patch: &str, path: Option<&IString>) -> Option<Vec<Hunk>> {
    line_ends::split(patch).any(is_search_marker).then(|| parse_blocks(patch, path).unwrap_or_default())
}

fn parse_blocks(patch: &str, argument_path: Option<&IString>) -> Option<Vec<Hunk>> {
    let (mut lines, mut hunks, mut budget) = (line_ends::split(patch), Vec::new(), Budget::default());
    let mut path = argument_path.cloned();
    while let Some(line) = lines.next() {
        if !is_search_marker(line) {
            let name = line.trim();
            if argument_path.is_none() && !(name.is_empty() || name.starts_with("```") || name.contains(' ')) {
                path = Some(name.to_owned().into());
            }
            continue;
        }
        let mut body = Vec::new();
        loop {
            match lines.next()? {
                line if line.contains("REPLACE") && is_marker(line, &['>', '+'], "REPLACE") => break,
                line => body.push(line),
            }
        }
        // With a second divider, such as the underline of a heading, the two sides are ambiguous.
        let mut sides = body.split(|line| line.trim_end() == "=======");
        let (Some(old), Some(new), None) = (sides.next(), sides.next(), sides.next()) else { return None };
        let old = match old {
            [hint, divider, old @ ..] if hint.starts_with(":start_line:") && is_marker(divider, &['-'], "") => old,
            _ => old,
        };
        hunks.push(Hunk { path: path.clone(), ..Hunk::between(&old.concat(), &new.concat(), &mut budget) });
    }
    Some(hunks)
}
