//! Keeps a `markdown` fence open across the fences in its content.
//!
//! Models enclose a Markdown document in three backticks even if it has code blocks. CommonMark ends the outer block at
//! the first inner closing fence.

use super::prepare::{is_margin, strip_container_markers};

const FENCE: &str = "```";
const LANGUAGES: [&str; 3] = ["markdown", "md", "mdx"];
/// A fence that is indented this much further than the outer one cannot close it.
const CODE_INDENT: usize = 4;

/// An open `markdown` fence of exactly three backticks. A longer fence nests correctly in CommonMark.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MarkdownFence {
    indent: usize,
    quote_depth: usize,
    nested_count: usize,
}

impl MarkdownFence {
    /// The fence that `line` opens, if any.
    pub fn open(line: &str) -> Option<Self> {
        let content = strip_container_markers(line);
        let language = content.strip_prefix(FENCE)?.trim_start().split([' ', ':']).next()?;
        let prefix = &line[..line.len() - content.len()];
        LANGUAGES.iter().any(|name| name.eq_ignore_ascii_case(language)).then(|| Self {
            indent: prefix.len(),
            quote_depth: count_quote_markers(prefix),
            nested_count: 0,
        })
    }

    /// The state after `line`, or `None` if `line` closes the fence or leaves its list item or quote. `before` and
    /// `after` are the source on either side of `line`, the latter without the line ending.
    pub fn advance(self, before: &str, line: &str, after: &str) -> Option<Self> {
        let margin = &line[..line.len() - line.trim_start_matches(is_margin).len()];
        let (content, quote_depth) = (strip_container_markers(line), count_quote_markers(margin));
        // The space after a quote marker is optional.
        if quote_depth < self.quote_depth || !content.is_empty() && margin.len() + self.quote_depth < self.indent {
            return None;
        }
        if !content.starts_with(FENCE) || quote_depth > self.quote_depth || margin.len() >= self.indent + CODE_INDENT {
            return Some(self);
        }
        let info = content.trim_start_matches('`').trim();
        let nested_count = if info.contains('`') {
            self.nested_count
        } else if !info.is_empty() || self.nested_count == 0 && is_bare_opening_fence(before, after) {
            self.nested_count + 1
        } else {
            self.nested_count.checked_sub(1)?
        };
        Some(Self { nested_count, ..self })
    }
}

/// Whether a fence with no info string opens a block: it follows a blank line, a heading or a colon, and code follows it.
fn is_bare_opening_fence(before: &str, after: &str) -> bool {
    let [previous_line, next_line] =
        [before.lines().next_back(), after.lines().next()].map(|line| line.unwrap_or_default().trim_matches(is_margin));
    (previous_line.is_empty() || previous_line.starts_with('#') || previous_line.ends_with([':', '：']))
        && !next_line.is_empty()
        && !next_line.starts_with(FENCE)
}

fn count_quote_markers(margin: &str) -> usize {
    margin.bytes().filter(|&byte| byte == b'>').count()
}
