//! The host's own words: overrides of single messages, and whole languages.

use fluent_bundle::FluentResource;
use implicit_clone::ImplicitClone;

use super::{Locale, TAGS, negotiate};
use crate::model::{IArray, IString};

/// Words that replace the widget's own, or add a language. It is plain data: an equal one changes nothing.
///
/// ```
/// use yew_chatbot::{Locale, Translations};
///
/// let translations = Translations::new()
///     .with_language("fr", "send = Envoyer\nstop = Arrêter")
///     .with_message("en", "send", "Ask");
/// assert_eq!(Locale::negotiate(&["fr-CA"], &translations).text("send"), "Envoyer");
/// assert_eq!(Locale::negotiate(&["en-US"], &translations).text("send"), "Ask");
/// ```
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone)]
pub struct Translations(IArray<Source>);

#[derive(Clone, Debug, PartialEq, ImplicitClone)]
struct Source {
    tag: IString,
    ftl: IString,
    /// The id of the one message that it overrides; none for a whole language.
    message: Option<IString>,
}

impl Translations {
    /// The tag that stands for every language in [`with_message`](Self::with_message).
    pub const EVERY_LANGUAGE: &str = "*";

    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the language `tag` from the text of a Fluent (`.ftl`) file, or lays the file over a built-in language.
    /// Messages that it lacks come from the nearest built-in language, else from en-US.
    #[must_use]
    pub fn with_language(self, tag: impl Into<IString>, ftl: impl Into<IString>) -> Self {
        self.with(Source { tag: tag.into(), ftl: ftl.into(), message: None })
    }

    /// Replaces the message `id` in the language nearest to `tag`. `pattern` is Fluent: `{ $count }` is a variable.
    #[must_use]
    pub fn with_message(self, tag: impl Into<IString>, id: &str, pattern: &str) -> Self {
        // Fluent has no empty messages, and continues one only on an indented line.
        let pattern = if pattern.trim().is_empty() { r#"{""}"#.to_owned() } else { pattern.replace('\n', "\n ") };
        let ftl = format!("{id} = {pattern}\n");
        self.with(Source { tag: tag.into(), ftl: ftl.into(), message: Some(id.to_owned().into()) })
    }

    /// What cannot be used, in English for a developer's console. The widget keeps its own words in those places.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for Source { tag, ftl, message } in self.0.iter() {
            if let Some(id) = message.as_ref().filter(|id| !Locale::default().0.bundle.has_message(id)) {
                problems.push(format!("there is no message `{id}` to override"));
            }
            if let Err((_, errors)) = FluentResource::try_new(ftl.to_string()) {
                for error in errors {
                    let entry = error.slice.and_then(|slice| ftl.get(slice)).and_then(|entry| entry.lines().next());
                    problems.push(format!("`{}` in {tag} is not valid Fluent", entry.unwrap_or_default()));
                }
            }
        }
        problems
    }

    fn with(self, source: Source) -> Self {
        Self(self.0.iter().cloned().chain([source]).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tags of the built-in languages, then those of the added ones.
    pub(super) fn languages(&self) -> Vec<&str> {
        let added = self.0.as_slice().iter().filter(|source| source.message.is_none());
        TAGS.into_iter().chain(added.map(|source| source.tag.as_str())).collect()
    }

    /// The Fluent texts for `tag`, which is one of the [`languages`](Self::languages). Overrides come last, so that they win.
    pub(super) fn sources_for(&self, tag: &str) -> impl Iterator<Item = &str> {
        let available = self.languages();
        let applies = |source: &&Source| {
            source.tag == Self::EVERY_LANGUAGE
                || negotiate::nearest(&source.tag, &available).is_some_and(|index| available[index] == tag)
        };
        let (overrides, languages): (Vec<_>, Vec<_>) =
            self.0.as_slice().iter().filter(applies).partition(|source| source.message.is_some());
        languages.into_iter().chain(overrides).map(|source| source.ftl.as_str())
    }
}
