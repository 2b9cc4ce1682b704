//! The options that are text, in the user's language.

use yew::AttrValue;

use super::Layer;
use crate::{JsonRef, Locale, Translations};

impl Layer {
    /// An option that is one text, or one for each locale.
    pub fn text(&self, name: &str, locale: &Locale) -> Option<AttrValue> {
        read_text(self.get(name)?, locale)
    }

    /// An option that is a list of texts, or one list for each locale.
    pub fn texts(&self, name: &str, locale: &Locale) -> Vec<AttrValue> {
        let list = self.get(name).and_then(|value| select_by_locale(value, locale)).map(JsonRef::list);
        list.into_iter().flatten().filter_map(|item| read_text(item, locale)).collect()
    }

    /// `languages` with the overrides of `messages` on top.
    pub fn apply_messages(&self, mut languages: Translations) -> Translations {
        for (id, value) in self.get("messages").map(JsonRef::object).unwrap_or_default().fields() {
            let by_locale = super::to_string_pairs(*value);
            let everywhere = value.text().map(|text| (Translations::EVERY_LANGUAGE.to_owned(), text.into_owned()));
            for (tag, pattern) in by_locale.into_iter().chain(everywhere) {
                languages = languages.with_message(tag, id, &pattern);
            }
        }
        languages
    }
}

fn read_text(value: JsonRef, locale: &Locale) -> Option<AttrValue> {
    select_by_locale(value, locale)?.text().map(|text| text.into_owned().into())
}

/// Falls back to the first entry, since text in another language is better than none.
fn select_by_locale<'a>(value: JsonRef<'a>, locale: &Locale) -> Option<JsonRef<'a>> {
    if !value.is_object() {
        return Some(value);
    }
    let by_locale = value.object();
    let entries = || by_locale.fields().iter().map(|(tag, value)| (&**tag, *value));
    locale.pick(entries()).or_else(|| entries().next().map(|(_, value)| value))
}
