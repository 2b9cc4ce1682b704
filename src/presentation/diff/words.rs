//! Finds the words that differ between a line and the line that it became.

use std::ops::Range;

use super::matching::{Budget, QUICK_SEARCH, common_within, equal_ends};
use crate::presentation::unicode::{is_modifier, is_word_character};

/// Longer lines, such as minified code, get no marks.
pub const LONGEST_MARKED_LINE: usize = 4096;

/// The byte ranges that changed in `old` and in `new`. None if the lines have so little in common that marks would be noise.
pub fn changed(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    if old.len().max(new.len()) > LONGEST_MARKED_LINE {
        return Default::default();
    }
    let (old_words, new_words) = (words(old), words(new));
    let (head, tail) = equal_ends(&old_words, &new_words);
    let pairs = if old_words.len() + new_words.len() - 2 * (head + tail) <= QUICK_SEARCH {
        common_within(&old_words, &new_words, &mut Budget::default()).pairs
    } else {
        let tails = (old_words.len() - tail..old_words.len()).zip(new_words.len() - tail..);
        (0..head).zip(0..).chain(tails).collect()
    };
    let ink = |text: &str| text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
    let kept: usize = pairs.iter().map(|&(index, _)| ink(old_words[index])).sum();
    if kept * 3 < ink(old).min(ink(new)) {
        return Default::default();
    }
    let (old_kept, new_kept): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    [ranges_except(&old_words, &old_kept), ranges_except(&new_words, &new_kept)]
}

/// Alphabetic scripts split into words. Elsewhere each character stands alone, as Chinese and Japanese have no spaces.
fn words(line: &str) -> Vec<&str> {
    let (mut words, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (index, next) in line.char_indices() {
        if index > 0 && !belong_together(previous, next) {
            words.push(&line[start..index]);
            start = index;
        }
        previous = next;
    }
    words.extend(line.get(start..).filter(|last| !last.is_empty()));
    words
}

fn belong_together(previous: char, next: char) -> bool {
    let continues_word = (is_word_character(previous) || is_modifier(previous)) && is_word_character(next);
    continues_word || is_modifier(next) || previous == '\u{200d}'
}

/// The ranges of the words that are not `kept`. Two with a single space between them become one.
fn ranges_except(words: &[&str], kept: &[usize]) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::<Range<usize>>::new(), 0);
    let mut kept = kept.iter().peekable();
    for (index, word) in words.iter().enumerate() {
        let end = start + word.len();
        if kept.next_if_eq(&&index).is_none() {
            match ranges.last_mut() {
                Some(last) if last.end == start || (last.end + 1 == start && words[index - 1] == " ") => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        start = end;
    }
    ranges
}
