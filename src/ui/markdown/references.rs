//! Inline references to a reply's sources and footnotes.

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::{
    model::{IString, Paged, Shared, Source},
    presentation::link::{is_safe_link, site_of},
    ui::context::use_locale,
};

/// The context that citations are resolved in: the sources of the surrounding reply, in order.
#[derive(Clone, PartialEq)]
pub struct CitedSources(pub Paged<Shared<Source>>);

#[derive(Properties, PartialEq)]
pub struct CitationProps {
    /// The 1-based number of the source.
    pub number: usize,
    /// The Markdown of the citation, such as `[1]`.
    pub text: IString,
}

/// A link to the source's URL, a button that focuses a source without a URL, or `text` if there is no such source.
#[component]
pub fn Citation(CitationProps { number, text }: &CitationProps) -> Html {
    let (locale, sources) = (use_locale(), use_context::<CitedSources>());
    let source = sources.as_ref().and_then(|CitedSources(sources)| sources.get(number.checked_sub(1)?));
    let Some((source, name)) = source.and_then(|source| Some((source, source.title.as_ref().or(source.url.as_ref())?)))
    else {
        return html! { <span>{ text }</span> };
    };
    let url = source.url.as_ref().filter(|url| is_safe_link(url));
    // The model chooses the title, so the tooltip also names the site.
    let title: IString = match url.filter(|url| *url != name).and_then(|url| site_of(url)) {
        Some(site) => format!("{name} ({site})").into(),
        None => name.clone(),
    };
    let label = locale.format("markdown-citation", &[("number", (*number).into()), ("title", title.as_str().into())]);
    let text = text.replace('^', "");
    match url {
        Some(url) => html! {
            <a class="ycb-citation" data-part="citation" href={url} target="_blank" rel="noopener noreferrer" {title}
                aria-label={label}>{ text }</a>
        },
        None => html! {
            <button type="button" class="ycb-citation" data-part="citation" {title} aria-label={label}
                onclick={create_focus_handler("data-source", number.to_string().into())}>{ text }</button>
        },
    }
}

#[derive(Properties, PartialEq)]
pub struct FootnoteReferenceProps {
    pub label: IString,
}

/// A button that focuses the footnote. A fragment link would change the URL and the history of the host page.
#[component]
pub fn FootnoteReference(FootnoteReferenceProps { label }: &FootnoteReferenceProps) -> Html {
    let name = use_locale().format("markdown-footnote", &[("label", label.as_str().into())]);
    html! {
        <button type="button" class="ycb-citation" aria-label={name}
            onclick={create_focus_handler("data-footnote", label.clone())}>{ label }</button>
    }
}

/// Creates a click handler that focuses, and scrolls to, the nearest element whose `attribute` equals `value`.
fn create_focus_handler(attribute: &'static str, value: IString) -> Callback<MouseEvent> {
    Callback::from(move |event: MouseEvent| {
        let escaped_value = value.replace('\\', r"\\").replace('"', "\\\"");
        let selector = format!("[{attribute}=\"{escaped_value}\" i]");
        let target = [".ycb-markdown", ".ycb-message"].into_iter().find_map(|scope| {
            event.target_unchecked_into::<HtmlElement>().closest(scope).ok()??.query_selector(&selector).ok()?
        });
        if let Some(target) = target {
            _ = target.unchecked_into::<HtmlElement>().focus();
        }
    })
}
