//! The playground's own words, from TOML in which any text may be a table of `en`, `ja` and `zh`.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use yew::AttrValue;
use yew_chatbot::Locale;

#[derive(Clone, Copy, PartialEq)]
pub struct Language {
    pub tag: &'static str,
    pub name: &'static str,
}

impl Language {
    pub const ALL: [Self; 3] = [
        Self { tag: "en-US", name: "English" },
        Self { tag: "ja-JP", name: "日本語" },
        Self { tag: "zh-TW", name: "繁體中文" },
    ];

    /// The one that the widget would choose for `tag`.
    pub fn nearest(tag: &str) -> Self {
        let locale = Locale::new(tag);
        Self::ALL
            .into_iter()
            .find(|language| locale.tag() == language.tag)
            .unwrap_or(Self::ALL[0])
    }

    /// Reads one of the playground's TOML files in this language.
    pub fn read<T: DeserializeOwned>(self, source: &str) -> T {
        let mut value =
            toml::from_str(source).expect("the tests read every file");
        self.choose(&mut value);
        serde_json::from_value(value)
            .expect("the tests read every file in every language")
    }

    fn choose(self, value: &mut Value) {
        match value {
            Value::Object(texts) if texts.contains_key("en") => {
                *value = texts[&self.tag[..2]].take()
            }
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.choose(field))
            }
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.choose(item))
            }
            _ => {}
        }
    }

    pub fn words(self) -> Words {
        self.read(include_str!("../words.toml"))
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub playground: AttrValue,
    pub scenarios: AttrValue,
    pub sections: Vec<AttrValue>,
    pub language: AttrValue,
    pub theme: AttrValue,
    pub light: AttrValue,
    pub dark: AttrValue,
    pub width: AttrValue,
    pub full: AttrValue,
    pub preview: AttrValue,
    pub source: AttrValue,
    pub restart: AttrValue,
    pub scripted: AttrValue,
    pub agent: AttrValue,
    pub backend: AttrValue,
    pub protocol: AttrValue,
    pub endpoint: AttrValue,
    pub model: AttrValue,
    pub key: AttrValue,
    pub no_backend: AttrValue,
    pub connect: AttrValue,
    pub working: AttrValue,
    pub checked: AttrValue,
    pub steps_done: AttrValue,
    pub weather_label: AttrValue,
    pub note_label: AttrValue,
    pub checking: AttrValue,
    pub city: AttrValue,
    pub deliver: AttrValue,
    pub events: AttrValue,
    pub assistant: AttrValue,
    pub forecast: AttrValue,
    pub conversations: AttrValue,
    pub new_chat: AttrValue,
    pub ask: AttrValue,
    pub question: AttrValue,
    pub answer: AttrValue,
    pub skip: AttrValue,
    pub brief: AttrValue,
    pub instruction: AttrValue,
    pub run: AttrValue,
    pub stop: AttrValue,
    pub check_again: AttrValue,
    pub refund: RefundWords,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RefundWords {
    pub label: AttrValue,
    pub terms: AttrValue,
    pub order: String,
    pub amount: String,
    pub notify: String,
}
