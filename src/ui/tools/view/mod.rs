//! Renders the blocks of a result's view. All text from a tool is rendered as text.

mod listing;
mod table;
mod terminal;

use listing::ListingView;
use table::TableView;
use terminal::Terminal;
use yew::prelude::*;

use super::{
    excerpt::{Excerpt, Piece, Pieces},
    icons,
    payload::{blocks, revealed},
};
use crate::{
    browser::save::save_url,
    model::{IString, Shared},
    presentation::{
        file::MediaKind,
        i18n::Locale,
        link::{is_safe_link, site_of},
        payload::ToolPayload,
        tool::{
            result::{Block, Link, Media},
            shorten, split_path,
        },
    },
    ui::{button::button, context::use_locale, icon::icon, link::link, remote_media::RemoteMedia},
};

#[derive(Properties, PartialEq)]
pub struct BlockViewProps {
    pub block: Block,
    /// More output may follow.
    pub is_live: bool,
}

#[component]
pub fn BlockView(BlockViewProps { block, is_live }: &BlockViewProps) -> Html {
    let locale = use_locale();
    let pieces = use_callback(block.clone(), |(), block| match block {
        Block::Text(text) => terminal::render_pieces(text),
        Block::Json(json) => blocks(ToolPayload::from(json.clone()).blocks(), |text| text.into()),
        Block::Hits(hits) => render_hits(hits.clone()),
        _ => Box::new(std::iter::empty()),
    });
    let scroller = locale.text("tool-result");
    match block.clone() {
        Block::Terminal { command, output } => html! { <Terminal {command} {output} {is_live} /> },
        Block::Listing { title, pattern, listing } => html! { <ListingView {title} {pattern} {listing} /> },
        Block::Table(table) => html! { <TableView {table} /> },
        Block::Link(link) => render_link("tool-link", &link),
        Block::Media { media, name } => render_media(media, name, &locale),
        Block::Hits(_) => html! { <div class="ycb-hits"><Excerpt {pieces} {scroller} /></div> },
        Block::Truncated => html! { <div class="ycb-tool-note">{ locale.text("tool-shown-in-part") }</div> },
        Block::Text(text) if text.is_empty() => {
            html! { <div class="ycb-tool-note">{ locale.text("tool-empty") }</div> }
        }
        Block::Text(_) | Block::Json(_) => {
            html! { <div class="ycb-pane ycb-result-text"><Excerpt {pieces} {scroller} /></div> }
        }
    }
}

fn render_hits(hits: Shared<Vec<Link>>) -> Pieces {
    Box::new((0..hits.len()).map(move |index| Piece::new(render_link("search-result", &hits[index]), 0, 5)))
}

/// The title is the tool's to choose, so the site is displayed beside it. A URL that is not safe to open stays text.
fn render_link(part: &'static str, Link { url, title, description }: &Link) -> Html {
    let source = title.as_ref().map(|_| site_of(url).filter(|_| is_safe_link(url)).unwrap_or_else(|| shorten(url)));
    html! {
        <div class="ycb-result-link" data-part={part}>
            { icon(if is_safe_link(url) { icons::GLOBE } else { icons::FILE }) }
            <div>
                <span class="ycb-result-title" dir="auto">{ link(url, "", shorten(title.as_deref().unwrap_or(url)).into()) }</span>
                if let Some(source) = source {
                    { " " }<span class="ycb-result-source" translate="no">{ revealed(&source) }</span>
                }
                if let Some(description) = description {
                    <div class="ycb-result-snippet" dir="auto">{ shorten(description) }</div>
                }
            </div>
        </div>
    }
}

/// An image is an `<img>`, in which an SVG runs no script and loads nothing.
fn render_media(Media { kind, url }: Media, path: Option<IString>, locale: &Locale) -> Html {
    let name = path.map_or_else(|| locale.text("tool-result"), |path| shorten(split_path(&path, 1).1).into());
    let Some(kind) = kind else {
        let label = locale.format("card-download", &[("name", name.as_str().into())]);
        let download = Callback::from(move |_| _ = save_url(&name, &url));
        return html! { <div>{ button("ycb-text-button", "tool-download", label, download) }</div> };
    };
    let part = if kind == MediaKind::Image { "tool-image" } else { "tool-media" };
    html! { <div class="ycb-result-media" data-part={part}><RemoteMedia {kind} {url} alt={name} /></div> }
}
