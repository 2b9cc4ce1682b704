//! The files and sources in a message.

use web_sys::HtmlElement;
use yew::prelude::*;

use super::{FILE, line};
use crate::{
    browser::{file_content::resolve_image_url, save::save_url},
    model::{FilePart, IString, Paged, Shared, Source},
    presentation::{
        file::{MediaKind, size_in_words},
        i18n::Locale,
        link::{is_local_media, is_safe_link, site_of},
    },
    ui::{context::use_locale, icon::icon, link::link, remote_media::RemoteMedia},
};

/// More sources continue in another list, so that the browser can skip those that are off screen.
const SOURCES_PER_LIST: usize = 50;

/// Media in place; any other file by name, as a link or a download where it has an address.
pub fn file(file: &FilePart, locale: &Locale) -> Html {
    let name = file.name.clone().unwrap_or_else(|| locale.text("file-unnamed"));
    let size = file.size.map(|size| size_in_words(size).into());
    let kind = MediaKind::of(&file.media_type);
    // A named picture that is already here keeps its name, which is all that is left once a preview has expired.
    let preview =
        file.url.as_ref().filter(|url| kind == Some(MediaKind::Image) && file.name.is_some() && is_local_media(url));
    let label = file_label(&name, preview, line("ycb-muted", size.as_ref()));
    let content = match (&file.url, kind.filter(|_| preview.is_none())) {
        (Some(url), Some(kind)) => return figure("attachment", kind, url, Some(name)),
        (Some(url), None) if is_safe_link(url) => link(url, "ycb-file", label),
        (Some(url), None) if url.starts_with("data:") => {
            let (url, title) = (url.clone(), locale.format("card-download", &[("name", name.as_str().into())]));
            html! { <button type="button" class="ycb-file" {title} onclick={move |_| _ = save_url(&name, &url)}>{ label }</button> }
        }
        _ => html! { <div class="ycb-file">{ label }</div> },
    };
    html! { <div class="ycb-figure" data-part="attachment">{ content }</div> }
}

/// The inside of a `ycb-file`.
pub fn file_label(name: &IString, preview: Option<&IString>, detail: Html) -> Html {
    let hide = |event: Event| event.target_unchecked_into::<HtmlElement>().set_hidden(true);
    html! {
        <>
            if let Some(src) = preview.map(resolve_image_url) {
                <img {src} alt="" onerror={hide} />
            }
            { icon(FILE) }
            <span class="ycb-card-words" title={name}>{ line("", Some(name)) }{ detail }</span>
        </>
    }
}

pub fn figure(part: &'static str, kind: MediaKind, url: &IString, name: Option<IString>) -> Html {
    html! { <div class="ycb-figure" data-part={part}><RemoteMedia {kind} {url} alt={name.unwrap_or_default()} /></div> }
}

#[derive(Properties, PartialEq)]
pub struct SourcesProps {
    pub sources: Paged<Shared<Source>>,
}

/// The sources of a reply. A component, so that a text delta does not render them again.
#[component]
pub fn Sources(SourcesProps { sources }: &SourcesProps) -> Html {
    let locale = use_locale();
    source_list(&mut sources.iter().map(|source| &**source), &locale)
}

/// A numbered list. A source with neither title nor URL is omitted but keeps its number, which citations refer to.
pub fn source_list(sources: &mut dyn Iterator<Item = &Source>, locale: &Locale) -> Html {
    let render_item = |(number, item): (usize, _)| {
        let content = source(item)?;
        Some(
            html! { <li key={number} value={number.to_string()} data-source={number.to_string()} tabindex="-1">{ content }</li> },
        )
    };
    let items: Vec<_> = (1..).zip(sources).filter_map(render_item).collect();
    if items.is_empty() {
        return Html::default();
    }
    let title = locale.text("sources");
    let lists = items.chunks(SOURCES_PER_LIST).enumerate().map(|(index, items)| {
        let class = if items.len() == SOURCES_PER_LIST { "ycb-row ycb-full" } else { "ycb-row" };
        html! { <ol key={index} {class} aria-label={&title}>{ Html::from_iter(items.to_vec()) }</ol> }
    });
    html! {
        <div class="ycb-sources" data-part="sources">{ line("ycb-muted", Some(&title)) }{ Html::from_iter(lists) }</div>
    }
}

fn source(source: &Source) -> Option<Html> {
    let title = source.title.as_ref().or(source.url.as_ref())?;
    let url = source.url.as_ref().filter(|url| is_safe_link(url));
    // The title is the model's to choose, so the site shows beside it.
    let site = url.filter(|url| *url != title).and_then(|url| site_of(url)).map(IString::from);
    let label = html! { <><span {title}>{ title }</span>{ line("ycb-muted", site.as_ref()) }</> };
    Some(match url {
        Some(url) => link(url, "ycb-source", label),
        None => html! { <span class="ycb-source">{ label }</span> },
    })
}
