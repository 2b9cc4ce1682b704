//! The title of a conversation that neither the user nor the server has named.

use crate::model::{IString, Message, Segment};

const MAX_TITLE_CHAR_COUNT: usize = 120;

/// The start of the text of `message`, else the name of its first file.
pub fn derive_title(message: &Message) -> IString {
    let find_file_name = || {
        message.segments.iter().find_map(|segment| match segment {
            Segment::File(file) => file.name.as_deref().map(normalize_title),
            _ => None,
        })
    };
    Some(normalize_title(&message.text())).filter(|title| !title.is_empty()).or_else(find_file_name).unwrap_or_default()
}

/// Makes `text` one line of at most `MAX_TITLE_CHAR_COUNT` characters.
pub fn normalize_title(text: &str) -> IString {
    let characters = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    characters.skip(1).take(MAX_TITLE_CHAR_COUNT).collect::<String>().into()
}
