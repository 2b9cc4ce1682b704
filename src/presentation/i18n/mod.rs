//! The widget's words, from `locales/<tag>/*.ftl`.

mod errors;
mod negotiate;
#[cfg(test)]
mod tests;
mod translations;

use std::{cell::OnceCell, fmt, rc::Rc};

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};
use implicit_clone::ImplicitClone;
pub use translations::Translations;

use crate::{
    lazy::{Lazy, lazy},
    model::IString,
};

macro_rules! catalogue {
    ($tag:literal) => {
        catalogue!($tag: "agent", "chat", "content", "conversations", "embed", "errors", "markdown", "tool-app", "tools")
    };
    ($tag:literal: $($file:literal),+) => {
        concat!($(include_str!(concat!("../../../locales/", $tag, "/", $file, ".ftl")), "\n"),+)
    };
}

/// The built-in languages. The first is the fallback.
const TAGS: [&str; 3] = ["en-US", "ja-JP", "zh-TW"];
const FALLBACK: &str = TAGS[0];
const FALLBACK_CATALOGUE: &str = catalogue!("en-US");
/// Those of the other `TAGS`.
static CATALOGUES: [Lazy<&str>; 2] =
    [lazy!(ja, &'static str, catalogue!("ja-JP")), lazy!(zh, &'static str, catalogue!("zh-TW"))];

/// The catalogue of the built-in language nearest to `tag`, unless that is the fallback.
fn find_catalogue(tag: &str) -> Option<&'static Lazy<&'static str>> {
    CATALOGUES.get(negotiate::nearest(tag, &TAGS)?.checked_sub(1)?)
}

thread_local! {
    /// A page of many `MessageView`s parses each catalogue once.
    static BUILT_IN: [OnceCell<Locale>; TAGS.len()] = Default::default();
}

/// A language, and the widget's words in it. It displays as its tag and compares with it.
///
/// ```
/// use yew_chatbot::Locale;
///
/// let locale = Locale::new("zh-Hant");
/// assert_eq!(locale, "zh-TW");
/// assert_eq!(locale.text("send"), "傳送");
/// assert_eq!(locale.pick([("en", "Search"), ("zh-TW", "搜尋")]), Some("搜尋"));
/// ```
#[derive(Clone, ImplicitClone)]
pub struct Locale(Rc<Words>);

struct Words {
    tag: IString,
    translations: Translations,
    bundle: FluentBundle<FluentResource>,
}

impl Locale {
    /// The built-in language nearest to `tag`, else en-US.
    pub fn new(tag: &str) -> Self {
        Self::negotiate(&[tag], &Translations::default())
    }

    /// The first of the `wanted` languages that is built in or among `translations`, else en-US.
    pub fn negotiate(wanted: &[&str], translations: &Translations) -> Self {
        let available = translations.languages();
        let is_loaded = |index: &usize| find_catalogue(available[*index]).is_none_or(|it| it.get().is_some());
        let index = find_nearest_index(wanted, &available).filter(is_loaded).unwrap_or(0);
        let load = || Self::load(available[index], translations);
        if translations.is_empty() { BUILT_IN.with(|locales| locales[index].get_or_init(load).clone()) } else { load() }
    }

    /// Downloads the chunk that [`negotiate`](Self::negotiate) needs in a split build, without which it falls back.
    #[cfg(feature = "embed")]
    pub(crate) async fn load_catalogue(
        requested_tags: &[&str],
        translations: &Translations,
    ) -> Result<(), crate::lazy::ChunkError> {
        let available = translations.languages();
        if let Some(catalogue) =
            find_nearest_index(requested_tags, &available).and_then(|index| find_catalogue(available[index]))
        {
            catalogue.load().await?;
        }
        Ok(())
    }

    fn load(tag: &str, translations: &Translations) -> Self {
        let language = negotiate::parse(tag);
        // `lang` and `Intl` take only the standard spelling.
        let standard_tag = language.as_ref().map_or_else(|| tag.to_owned(), ToString::to_string);
        let mut bundle = FluentBundle::new(language.into_iter().collect());
        // Isolation marks would end up in copied labels and attribute values.
        bundle.set_use_isolating(false);
        // An added language borrows the messages that it lacks.
        let base = find_catalogue(tag).and_then(Lazy::get).unwrap_or(FALLBACK_CATALOGUE);
        for source in [base].into_iter().chain(translations.sources_for(tag)) {
            bundle.add_resource_overriding(FluentResource::try_new(source.to_owned()).unwrap_or_else(|(read, _)| read));
        }
        Self(Rc::new(Words { tag: standard_tag.into(), translations: translations.clone(), bundle }))
    }

    /// The language tag, such as `zh-TW`.
    pub fn tag(&self) -> &IString {
        &self.0.tag
    }

    /// From values by language tag, the one nearest to this language, else the English one.
    pub fn pick<'a, T>(&self, by_tag: impl IntoIterator<Item = (&'a str, T)>) -> Option<T> {
        let (tags, values): (Vec<&str>, Vec<T>) = by_tag.into_iter().unzip();
        let index = negotiate::nearest(self.tag(), &tags).or_else(|| negotiate::nearest(FALLBACK, &tags))?;
        values.into_iter().nth(index)
    }

    /// The message `id`.
    pub fn text(&self, id: &str) -> IString {
        self.format(id, &[])
    }

    /// The message `id`, with its variables filled in.
    pub fn format(&self, id: &str, variables: &[(&str, FluentValue<'_>)]) -> IString {
        let bundle = &self.0.bundle;
        let Some(pattern) = bundle.get_message(id).and_then(|message| message.value()) else {
            return id.to_owned().into();
        };
        let arguments: FluentArgs = variables.iter().cloned().collect();
        bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into_owned().into()
    }
}

fn find_nearest_index(requested_tags: &[&str], available_tags: &[&str]) -> Option<usize> {
    requested_tags.iter().find_map(|tag| negotiate::nearest(tag, available_tags))
}

/// en-US.
impl Default for Locale {
    fn default() -> Self {
        Self::new(FALLBACK)
    }
}

impl PartialEq for Locale {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || (self.tag() == other.tag() && self.0.translations == other.0.translations)
    }
}

impl PartialEq<str> for Locale {
    fn eq(&self, tag: &str) -> bool {
        self.tag() == tag
    }
}

impl PartialEq<&str> for Locale {
    fn eq(&self, tag: &&str) -> bool {
        self == *tag
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.tag())
    }
}

impl fmt::Debug for Locale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
