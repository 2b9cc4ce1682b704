//! A file that was read, a directory listing, or the matches of a search.

use yew::prelude::*;

use crate::{
    browser::{Task, extras},
    model::{IString, Shared},
    presentation::tool::{
        result::{Line, Listing},
        shorten,
    },
    ui::{
        context::use_locale,
        markdown::highlight::use_highlighter,
        tools::{
            excerpt::{Excerpt, Piece, Pieces},
            payload::{render_highlighted, revealed},
        },
    },
};

/// Only the start of a larger file is highlighted.
const MAX_HIGHLIGHTED_BYTES: usize = 40_000;

#[derive(Properties, PartialEq)]
pub struct ListingViewProps {
    pub title: Option<IString>,
    /// Its literal occurrences in matching lines are marked.
    pub pattern: Option<IString>,
    pub listing: Listing,
}

#[component]
pub fn ListingView(ListingViewProps { title, pattern, listing }: &ListingViewProps) -> Html {
    let locale = use_locale();
    let colors = use_file_colors(listing, title.as_ref());
    let pieces = use_callback((listing.clone(), pattern.clone(), colors), |(), (listing, pattern, colors)| {
        let (pattern, colors, mut offset) = (pattern.clone(), colors.clone(), 0);
        Box::new(listing.parse_lines().map(move |line| {
            let line_colors = colors.as_ref().and_then(|colors| colors.get(offset..)).unwrap_or_default();
            offset += if let Line::Code { text, .. } = &line { text.len() + 1 } else { 0 };
            render_line(line, pattern.as_deref(), line_colors)
        })) as Pieces
    });
    let part = match listing {
        Listing::File(..) => "file-view",
        Listing::Matches(_) => "file-matches",
        Listing::Paths(_) | Listing::Tree(_) => "file-list",
    };
    html! {
        <div class="ycb-listing" data-part={part}>
            if let Some(title) = title {
                <div class="ycb-diff-path" translate="no">{ revealed(&shorten(title)) }</div>
            }
            if listing.parse_lines().next().is_some() {
                <Excerpt {pieces} scroller={locale.text("tool-result")} />
            } else {
                <div class="ycb-listing-note">{ locale.text("tool-empty") }</div>
            }
        </div>
    }
}

/// A color for each byte of the first code lines of a `Listing::File`, each followed by a line feed.
#[hook]
fn use_file_colors(listing: &Listing, path: Option<&IString>) -> Option<Shared<Vec<u8>>> {
    let extension = path.and_then(|path| path.rsplit_once('.')).map(|(_, extension)| extension.to_owned());
    let job = use_highlighter().zip(extension).zip(matches!(listing, Listing::File(..)).then(|| listing.clone()));
    let result = use_state(|| None);
    let colors =
        result.iter().find(|(finished, _)| Some(finished) == job.as_ref()).map(|(_, colors)| Shared::clone(colors));
    use_effect_with(job, move |job| {
        let task = job.clone().map(|job| {
            Task::spawn(Box::pin(async move {
                let ((base_url, extension), listing) = &job;
                if let Some(colors) = extras::highlight(base_url, &collect_code(listing), extension).await {
                    result.set(Some((job, Shared::new(colors))));
                }
            }))
        });
        move || drop(task)
    });
    colors
}

fn collect_code(listing: &Listing) -> String {
    let (mut code, mut lines) = (String::new(), listing.parse_lines());
    while code.len() < MAX_HIGHLIGHTED_BYTES
        && let Some(line) = lines.next()
    {
        if let Line::Code { text, .. } = line {
            code.extend([&text, "\n"]);
        }
    }
    code
}

fn render_line(line: Line, pattern: Option<&str>, colors: &[u8]) -> Piece {
    match line {
        Line::Code { number, text, is_context } => {
            let content =
                match pattern.filter(|_| !is_context).and_then(|pattern| Some((pattern, text.split_once(pattern)?))) {
                    Some((pattern, (before, after))) => {
                        html! { <>{ revealed(before) }<mark>{ revealed(pattern) }</mark>{ revealed(after) }</> }
                    }
                    None => render_highlighted(&text, colors.get(..text.len()).unwrap_or_default()),
                };
            let class = if is_context { "ycb-code-line ycb-context" } else { "ycb-code-line" };
            let html =
                html! { <div {class} translate="no"><span class="ycb-line-number">{ number }</span>{ content }</div> };
            Piece::new(html, text.len(), 1)
        }
        Line::Path { path, is_directory, depth, size } => {
            let indentation = "   ".repeat(depth);
            let html = html! {
                <div class={if is_directory { "ycb-path-line ycb-directory" } else { "ycb-path-line" }} translate="no">
                    <span class="ycb-path-icon">{ indentation }</span>
                    <span>{ revealed(&path) }{ (is_directory && !path.ends_with('/')).then_some("/") }</span>
                    if let Some(size) = size {
                        <span class="ycb-path-size">{ size }</span>
                    }
                </div>
            };
            Piece::new(html, path.len(), 1)
        }
        Line::Note(text) => Piece::new(html! { <div class="ycb-listing-note">{ &text }</div> }, text.len(), 1),
    }
}
