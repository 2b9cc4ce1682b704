//! The element that carries the stylesheet, language, theme and accent: one for a `Chatbot` or a `MessageView`, and one
//! for each part that is used outside those.

use gloo::events::EventListener;
use implicit_clone::ImplicitClone;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::{
    context::{RootElement, provide_context, use_locale, use_settings},
    stylesheet,
    use_chat::use_selector,
};
use crate::{
    browser::{appearance, intl},
    engine::ChatState,
    presentation::{
        contrast,
        i18n::{Locale, Translations},
    },
};

/// The widget's colour scheme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone)]
pub enum Theme {
    /// Dark text on a light background.
    Light,
    /// Light text on a dark background.
    Dark,
    /// Follows the user's system.
    #[default]
    Auto,
}

/// The context that every [`Root`] below a provider applies.
#[derive(Clone, Default, PartialEq)]
pub struct Appearance {
    pub theme: Theme,
    pub accent: Option<AttrValue>,
    pub class: Classes,
}

#[derive(Properties, PartialEq)]
pub struct RootProps {
    pub class: Classes,
    /// The value of `data-part`.
    #[prop_or_default]
    pub part: Option<&'static str>,
    pub children: Html,
}

/// The first render already has the right language, theme and stylesheet: after a slow one, Yew lets the browser
/// paint before it runs effects.
#[component]
pub fn Root(RootProps { class, part, children }: &RootProps) -> Html {
    let Appearance { theme, accent, class: host_class } = use_context().unwrap_or_default();
    let (locale, settings, node) = (use_locale(), use_settings(), use_node_ref());
    let phase = use_selector(settings.chat.as_ref(), ChatState::phase);
    let prefers_dark = use_prefers_dark();
    let is_dark = theme == Theme::Dark || (theme == Theme::Auto && prefers_dark);

    use_memo((), |()| stylesheet::adopt_in_advance());
    use_effect_with((node.clone(), accent, is_dark), |(node, accent, _)| {
        if let Some(element) = node.cast::<HtmlElement>() {
            stylesheet::adopt(&element);
            set_accent(&element, accent.as_deref());
        }
    });
    html! {
        <div ref={&node} class={classes!("ycb", class.clone(), host_class)} data-part={*part} lang={locale.tag()}
            data-theme={if is_dark { "dark" } else { "light" }} data-state={settings.chat.as_ref().map(|_| phase)}>
            { provide_context(RootElement(Some(node.clone())), children.clone()) }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct PartProps {
    /// The class of the root element, if the part needs one.
    pub class: &'static str,
    pub children: Html,
}

/// Wraps a public part in a [`Root`], unless it is already inside one.
#[component]
pub fn Part(PartProps { class, children }: &PartProps) -> Html {
    match use_context() {
        Some(RootElement(Some(_))) => children.clone(),
        _ => html! { <Root class={classes!("ycb-part", *class)}>{ children }</Root> },
    }
}

/// The best match for `tag`, or for the browser's languages if there is none.
#[hook]
pub fn use_negotiated_locale(tag: Option<AttrValue>, translations: Translations) -> Locale {
    use_effect_with(translations.clone(), |translations| {
        translations.problems().iter().for_each(|problem| warn(problem));
    });
    let locale = use_memo((tag, translations), |(tag, translations)| {
        let requested_tags =
            tag.as_ref().filter(|tag| !tag.is_empty()).map_or_else(intl::languages, |tag| vec![tag.to_string()]);
        Locale::negotiate(&requested_tags.iter().map(String::as_str).collect::<Vec<_>>(), translations)
    });
    (*locale).clone()
}

#[hook]
fn use_prefers_dark() -> bool {
    const QUERY: &str = "(prefers-color-scheme: dark)";
    let is_dark = use_state(|| appearance::media(QUERY).is_some_and(|query| query.matches()));
    let setter = is_dark.setter();
    use_effect_with((), move |()| {
        let listener = appearance::media(QUERY)
            .map(|query| EventListener::new(&query.clone(), "change", move |_| setter.set(query.matches())));
        move || drop(listener)
    });
    *is_dark
}

/// Through the CSSOM, since a strict CSP rejects a `style` attribute.
fn set_accent(element: &HtmlElement, accent: Option<&str>) {
    let accent = accent.filter(|accent| {
        let is_colour = appearance::supports(&format!("color: {accent}"));
        if !is_colour && !accent.is_empty() {
            warn(&format!("the accent `{accent}` is not a CSS colour"));
        }
        is_colour
    });
    let legible = accent.and_then(|accent| appearance::channels(accent, element)).map(contrast::legible_on);
    for (property, value) in [("--chatbot-accent", accent), ("--ycb-legible", legible)] {
        _ = element.style().set_property(property, value.unwrap_or_default());
    }
}

fn warn(problem: &str) {
    gloo::console::warn!("yew-chatbot:", problem);
}
