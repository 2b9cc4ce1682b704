//! What is shown lives in the URL, as `#scenario=approval&locale=ja-JP&theme=dark&width=375`.

use gloo::{events::EventListener, utils::window};
use web_sys::UrlSearchParams;
use yew::prelude::*;

use crate::{
    language::Language,
    scenarios::{self, Scenario},
};

pub const WIDTHS: [&str; 3] = ["375", "768", "full"];

#[derive(Clone, Copy, PartialEq)]
pub struct Address {
    pub scenario: &'static Scenario,
    pub language: Language,
    pub is_dark: bool,
    pub width: &'static str,
}

impl Address {
    /// Whatever the URL leaves out, or gets wrong, follows the browser's preferences.
    fn current() -> Self {
        let hash = window().location().hash().unwrap_or_default();
        let parameters =
            UrlSearchParams::new_with_str(hash.trim_start_matches('#')).ok();
        let get = |name| parameters.as_ref()?.get(name);
        let prefers_dark = || {
            window()
                .match_media("(prefers-color-scheme: dark)")
                .ok()?
                .map(|query| query.matches())
        };
        Self {
            scenario: scenarios::find(&get("scenario").unwrap_or_default()),
            language: Language::nearest(
                &get("locale")
                    .or_else(|| window().navigator().language())
                    .unwrap_or_default(),
            ),
            is_dark: get("theme")
                .map(|theme| theme == "dark")
                .or_else(prefers_dark)
                .unwrap_or_default(),
            width: WIDTHS
                .into_iter()
                .find(|width| get("width").as_deref() == Some(width))
                .unwrap_or("full"),
        }
    }

    pub fn theme(self) -> &'static str {
        if self.is_dark { "dark" } else { "light" }
    }

    pub fn href(self) -> String {
        let Self { scenario, language, width, .. } = self;
        format!(
            "#scenario={}&locale={}&theme={}&width={width}",
            scenario.name,
            language.tag,
            self.theme()
        )
    }

    pub fn go(self) {
        _ = window().location().set_hash(&self.href());
    }
}

#[hook]
pub fn use_address() -> Address {
    let address = use_state_eq(Address::current);
    use_effect_with(address.setter(), |setter| {
        let setter = setter.clone();
        let listener = EventListener::new(&window(), "hashchange", move |_| {
            setter.set(Address::current())
        });
        move || drop(listener)
    });
    *address
}
