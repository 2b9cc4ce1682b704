//! Finds the characters that draw nothing, or reorder their neighbours, so that a reader can be shown them.

use std::fmt::Write;

use super::unicode::{is_bidi_formatting, is_invisible};

#[derive(Debug, PartialEq)]
pub enum Stretch<'a> {
    Visible(&'a str),
    /// Consecutive invisible characters, spelt as `U+202E U+200B`.
    Invisible(String),
}

/// Splits `text` at its invisible characters. Tabs and line ends are not among them, but a lone CR is.
pub fn reveal(text: &str) -> Vec<Stretch<'_>> {
    let (mut stretches, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (index, character) in text.char_indices() {
        let end = index + character.len_utf8();
        let is_line_end = character == '\r' && text[end..].starts_with('\n');
        if is_invisible(character) && !is_line_end && !shapes(previous, character) {
            match stretches.last_mut() {
                Some(Stretch::Invisible(names)) if start == index => names.push(' '),
                _ => stretches
                    .extend(visible(&text[start..index]).into_iter().chain([Stretch::Invisible(String::new())])),
            }
            if let Some(Stretch::Invisible(names)) = stretches.last_mut() {
                write!(names, "U+{:04X}", u32::from(character)).expect("a string takes any text");
            }
            start = end;
        }
        previous = character;
    }
    stretches.extend(visible(&text[start..]));
    stretches
}

/// `text` with its control characters and bidirectional overrides spelt as `<U+202E>`, for a label that has no markup.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_bidi_formatting(character) || (character.is_control() && !character.is_ascii_whitespace()) {
            write!(escaped, "<U+{:04X}>", u32::from(character)).expect("a string takes any text");
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn visible(text: &str) -> Option<Stretch<'_>> {
    (!text.is_empty()).then_some(Stretch::Visible(text))
}

/// Emoji and some scripts are spelt with joiners and selectors, whose effect shows. A run of them could hide a message.
fn shapes(previous: char, character: char) -> bool {
    let is_shaper = matches!(character, '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}');
    (is_shaper && !previous.is_ascii() && !is_invisible(previous)) || (previous, character) == ('\u{fe0f}', '\u{200d}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        let stretches = reveal(text).into_iter().map(|stretch| match stretch {
            Stretch::Visible(text) => text.to_owned(),
            Stretch::Invisible(names) => format!("<{names}>"),
        });
        stretches.collect()
    }

    #[test]
    fn what_could_mislead_is_spelt_out() {
        assert_eq!(shown("cat \u{202e}txt.sh\u{200b}\u{e0041}\r#"), "cat <U+202E>txt.sh<U+200B U+E0041 U+000D>#");
        assert_eq!(shown("ad\u{200d}min 🌤\u{fe0f}\u{fe0f}"), "ad<U+200D>min 🌤\u{fe0f}<U+FE0F>");
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "台北\u{3000}晴れ\r\n\t👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥";
        assert_eq!(reveal(text), [Stretch::Visible(text)]);
    }
}
