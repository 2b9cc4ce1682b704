//! The page around the scenarios.

mod address;
mod navigation;
mod source;
mod stage;

use gloo::utils::{document, document_element};
use web_sys::{HtmlElement, wasm_bindgen::JsCast};
use yew::prelude::*;

use self::{
    address::{Address, use_address},
    navigation::Navigation,
    source::Source,
    stage::Stage,
};
use crate::{agent::Script, language::Language};

#[component]
pub fn Site() -> Html {
    let address = use_address();
    let Address { scenario, language, .. } = address;
    let words = use_memo(language, |language| language.words());
    let script = use_memo((scenario, language), |(scenario, language)| {
        language.read::<Script>(scenario.script)
    });
    use_effect_with((address, script.title.clone()), |(address, title)| {
        document().set_title(&format!("{title} · yew-chatbot"));
        _ = document_element().set_attribute("lang", address.language.tag);
        _ = document_element().set_attribute("data-theme", address.theme());
    });

    let languages = Language::ALL.map(|language| {
        (language.name.into(), Address { language, ..address })
    });
    let themes = [(&words.light, false), (&words.dark, true)];
    let themes = themes
        .map(|(name, is_dark)| (name.clone(), Address { is_dark, ..address }));
    // The URL's fragment holds the address, so the link must not change it.
    let skip_navigation = |event: MouseEvent| {
        event.prevent_default();
        if let Some(preview) = document().get_element_by_id("preview") {
            _ = preview.unchecked_into::<HtmlElement>().focus();
        }
    };
    html! {
        <>
            <a class="skip" href="#preview" onclick={skip_navigation}>{ &words.skip }</a>
            <header class="masthead">
                <p class="brand">
                    <img src="assets/logo.svg" alt="" width="26" height="26" />
                    <strong>{ "yew-chatbot" }</strong>
                    <span>{ &words.playground }</span>
                </p>
                { switch(&words.language, languages, address) }
                { switch(&words.theme, themes, address) }
            </header>
            <Navigation {address} words={words.clone()} />
            <main>
                <h1>{ &script.title }</h1>
                <p class="summary">{ &script.summary }</p>
                <div key={scenario.name} class="panes" data-width={address.width}>
                    <Stage {address} script={script.clone()} words={words.clone()} />
                    <Source {scenario} label={&words.source} is_scripted={script.is_scripted()} />
                </div>
            </main>
        </>
    }
}

/// A row of links, one of which is where we are.
fn switch(
    label: &AttrValue,
    choices: impl IntoIterator<Item = (AttrValue, Address)>,
    current: Address,
) -> Html {
    html! {
        <div class="switch" role="group" aria-label={label}>
            for (name, address) in choices {
                <a href={address.href()} aria-current={(address == current).then_some("true")}>{ name }</a>
            }
        </div>
    }
}
