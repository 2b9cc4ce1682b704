//! Character classes, from the Unicode Character Database.

use icu_properties::props::{
    BidiClass, BinaryProperty, DefaultIgnorableCodePoint, EastAsianWidth, EmojiPresentation, EnumeratedProperty,
    HangulSyllableType, VariationSelector, WordBreak,
};

const EMOJI_SELECTOR: char = '\u{fe0f}';
const IDEOGRAPHIC_SPACE: char = '\u{3000}';

/// Whether `character` is a Chinese, Japanese or Korean letter or punctuation mark, or selects a variant of one.
pub fn is_cjk(character: char) -> bool {
    if character.is_ascii() {
        return false;
    }
    match EastAsianWidth::for_char(character) {
        EastAsianWidth::Wide | EastAsianWidth::Fullwidth | EastAsianWidth::Halfwidth => {
            !EmojiPresentation::for_char(character)
        }
        _ => {
            HangulSyllableType::for_char(character) != HangulSyllableType::NotApplicable
                || (VariationSelector::for_char(character) && character != EMOJI_SELECTOR)
        }
    }
}

/// The direction of a letter.
pub enum Direction {
    LeftToRight,
    RightToLeft,
}

/// `None` for a character with no strong direction, such as a digit or a punctuation mark.
pub fn get_direction(character: char) -> Option<Direction> {
    match BidiClass::for_char(character) {
        BidiClass::LeftToRight => Some(Direction::LeftToRight),
        BidiClass::RightToLeft | BidiClass::ArabicLetter => Some(Direction::RightToLeft),
        _ => None,
    }
}

/// Whether `character` opens or closes a bidirectional embedding, override or isolate.
pub fn is_bidi_formatting(character: char) -> bool {
    matches!(
        BidiClass::for_char(character),
        BidiClass::LeftToRightEmbedding
            | BidiClass::RightToLeftEmbedding
            | BidiClass::LeftToRightOverride
            | BidiClass::RightToLeftOverride
            | BidiClass::PopDirectionalFormat
            | BidiClass::LeftToRightIsolate
            | BidiClass::RightToLeftIsolate
            | BidiClass::FirstStrongIsolate
            | BidiClass::PopDirectionalIsolate
    )
}

/// Controls other than tab and line feed, default-ignorable characters, and white space that looks like ASCII's.
pub fn is_invisible(character: char) -> bool {
    match character {
        '\t' | '\n' | ' '..='~' | IDEOGRAPHIC_SPACE => false,
        // The interlinear annotation marks are not default-ignorable, but most fonts have no glyph for them.
        '\u{fff9}' | '\u{fffa}' | '\u{fffb}' => true,
        _ => character.is_control() || character.is_whitespace() || DefaultIgnorableCodePoint::for_char(character),
    }
}

/// Whether `character` is a digit, a connector such as `_`, or a letter of a script that separates words with spaces.
pub fn is_word_character(character: char) -> bool {
    matches!(
        WordBreak::for_char(character),
        WordBreak::ALetter | WordBreak::HebrewLetter | WordBreak::Numeric | WordBreak::ExtendNumLet
    )
}

/// Whether `character` modifies the previous one: a combining mark, a variation selector, a skin tone or a joiner.
pub fn is_modifier(character: char) -> bool {
    matches!(WordBreak::for_char(character), WordBreak::Extend | WordBreak::ZWJ)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cjk_covers_letters_and_punctuation_but_not_emoji() {
        assert!("台あアｱ한\u{1161}。「）\u{20bb7}\u{e0100}".chars().all(is_cjk));
        assert!(!"aé—“🎉\u{fe0f}ก".chars().any(is_cjk));
    }

    #[test]
    fn word_characters_exclude_scripts_without_spaces() {
        assert!("a_9éЖאक".chars().all(is_word_character));
        assert!(!"台あアก.-".chars().any(is_word_character));
    }
}
