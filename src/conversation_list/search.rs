//! Matches a query against titles and messages, ignoring case.

use std::{collections::HashMap, ops::Range};

use implicit_clone::ImplicitClone;

use super::SourceConversation;
use crate::model::{ChatError, IString, Message, Paged, Role, Shared};

/// How many characters an excerpt has before its match. The match must fit the first line of a narrow list.
const LEADING_CHAR_COUNT: usize = 14;
const TRAILING_CHAR_COUNT: usize = 100;

/// A match and the text around it.
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
#[non_exhaustive]
pub struct Excerpt {
    /// The text before the match. It starts with `…` if it is truncated.
    pub before: IString,
    /// The match, in the case of the message.
    pub matched: IString,
    /// The text after the match.
    pub after: IString,
}

/// Lowercase terms, each of which must occur in the title or in a message.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query(Vec<String>);

impl Query {
    pub fn parse(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches_title(&self, title: &str) -> bool {
        self.is_empty() || self.list_terms_outside(title).is_empty()
    }

    /// Returns the first match in `messages`, if they have every term that `title` lacks.
    pub fn find_excerpt(&self, title: &str, messages: &Paged<Shared<Message>>) -> Option<Excerpt> {
        let (mut missing_terms, mut excerpt) = (self.list_terms_outside(title), None);
        for message in messages.iter().filter(|message| message.role != Role::System) {
            if missing_terms.is_empty() {
                break;
            }
            let text = message.text();
            let lowercase = text.to_lowercase();
            missing_terms.retain(|term| {
                let Some(start) = lowercase.find(term) else { return true };
                excerpt.get_or_insert_with(|| build_excerpt(&text, start..start + term.len()));
                false
            });
        }
        excerpt.filter(|_| missing_terms.is_empty())
    }

    fn list_terms_outside(&self, title: &str) -> Vec<&str> {
        let title = title.to_lowercase();
        self.0.iter().map(String::as_str).filter(|term| !title.contains(term)).collect()
    }
}

/// `lowercase_range` is a byte range of `text.to_lowercase()`, whose offsets may differ from those of `text`.
fn build_excerpt(text: &str, lowercase_range: Range<usize>) -> Excerpt {
    let find_offset = |lowercase_offset: usize| {
        let mut consumed = 0;
        let mut characters = text.char_indices().skip_while(|(_, character)| {
            let is_before = consumed < lowercase_offset;
            consumed += character.to_lowercase().map(char::len_utf8).sum::<usize>();
            is_before
        });
        characters.next().map_or(text.len(), |(offset, _)| offset)
    };
    let (start, end) = (find_offset(lowercase_range.start), find_offset(lowercase_range.end));
    let before = match text[..start].char_indices().nth_back(LEADING_CHAR_COUNT) {
        Some((offset, character)) => ["…", text[offset + character.len_utf8()..start].trim_start()].concat(),
        None => text[..start].to_owned(),
    };
    let after: String = text[end..].chars().take(TRAILING_CHAR_COUNT).collect();
    Excerpt { before: before.into(), matched: text[start..end].to_owned().into(), after: after.into() }
}

/// The current query and its results so far.
#[derive(Default)]
pub struct Search {
    /// As typed.
    pub text: IString,
    pub query: Query,
    /// By storage key.
    pub excerpts: HashMap<IString, Excerpt>,
    /// The result of the source's `search`.
    pub source_matches: Vec<SourceConversation>,
    pub is_pending: bool,
    pub error: Option<ChatError>,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn format_match(query: &str, title: &str, texts: &[&str]) -> Option<String> {
        let messages = texts.iter().map(|text| Message::user(text).into()).collect();
        let Excerpt { before, matched, after } = Query::parse(query).find_excerpt(title, &messages)?;
        Some(format!("{before}[{matched}]{after}"))
    }

    #[test]
    fn every_term_must_occur_in_the_title_or_a_message() {
        let texts = ["Where is my parcel?", "It left the warehouse in Osaka today."];
        assert_eq!(format_match("OSAKA", "Order", &texts).unwrap(), "…warehouse in [Osaka] today.");
        assert_eq!(format_match("osaka order parcel", "Order", &texts).unwrap(), "Where is my [parcel]?");
        assert_eq!(format_match("osaka kyoto", "Order", &texts), None);
        assert_eq!(format_match("返金", "", &["注文の返金をお願いします"]).unwrap(), "注文の[返金]をお願いします");
    }

    #[test]
    fn offsets_survive_characters_whose_lowercase_has_another_length() {
        assert_eq!(format_match("plum", "", &["İİ Ⱥ PLUM!"]).unwrap(), "İİ Ⱥ [PLUM]!");
    }

    #[test]
    fn system_messages_are_not_searched() {
        let messages = [Message { role: Role::System, ..Message::user("secret") }.into()].into_iter().collect();
        assert_eq!(Query::parse("secret").find_excerpt("", &messages), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn excerpt_is_part_of_the_message(text in "[iİȺⱥΣσ語 ]{1,30}", query in "[iİⱥσ語]{1,2}") {
            if let Some(excerpt) = format_match(&query, "", &[&text]) {
                prop_assert!(text.contains(&excerpt.replace(['…', '[', ']'], "")));
            }
        }
    }
}
