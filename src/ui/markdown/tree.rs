//! Draws the nodes of a Markdown tree. Blocks and pages are memoised, so a delta redraws one path from the root.

use pulldown_cmark::{Alignment, BlockQuoteKind};
use yew::{
    prelude::*,
    virtual_dom::{AttributeOrProperty, Attributes, VList, VTag},
};

use super::{
    code_block::CodeBlock,
    diagram::Diagram,
    formula::Formula,
    highlight::coloured,
    references::{Citation, FootnoteReference},
    table::Table,
    translation::render_text_container,
};
use crate::{
    model::{IString, PAGE, Page, PageGroup, Paged},
    presentation::{
        link::{is_informative_destination, is_page_path, is_safe_link},
        markdown::{Kind, Node},
    },
    ui::{
        context::{use_locale, use_settings},
        lazy_content::lazy_html,
        link::link,
        pages::pages,
        remote_media::RemoteMedia,
    },
};

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
/// A page of inline nodes with this much text is followed by an empty `.ycb-inline-box`.
const LONG_PAGE_BYTES: usize = 2048;

thread_local! {
    static DRAW: Callback<Node, Html> = Callback::from(|node| child(&node));
}

/// Draws `nodes` in boxes that the browser can skip.
pub fn in_pages(nodes: &Paged<Node>) -> Html {
    DRAW.with(|draw| pages(nodes, draw))
}

/// A block as a component of its own; anything smaller is cheaper to draw again.
pub(super) fn child(node: &Node) -> Html {
    match node.kind {
        Kind::Paragraph
        | Kind::Heading(_)
        | Kind::Quote
        | Kind::Alert(_)
        | Kind::Footnote(_)
        | Kind::List(_)
        | Kind::Item { .. }
        | Kind::Row => memoised(Part::Block(node.clone())),
        _ => draw(node),
    }
}

fn draw(node: &Node) -> Html {
    let wrap = |tag| element(tag, None, None, children(&node.children));
    let build_block = |tag| element(tag, None, get_direction(node), children(&node.children));
    match &node.kind {
        Kind::Paragraph => render_text_container(build_block("p")),
        Kind::Heading(level) => render_text_container(build_block(HEADINGS[usize::from(*level) - 1])),
        Kind::Quote => build_block("blockquote").into(),
        Kind::Alert(kind) => html! {
            <blockquote class="ycb-alert" data-kind={get_alert_name(*kind)} role="note" dir={get_direction(node)}>
                { localised(node) }{ children(&node.children) }
            </blockquote>
        },
        Kind::Footnote(label) => html! {
            <div class="ycb-footnote" data-footnote={label} role="note" tabindex="-1" dir={get_direction(node)}>
                <span>{ label }</span><div>{ children(&node.children) }</div>
            </div>
        },
        Kind::List(first_number) => render_list(node, *first_number),
        Kind::Item { is_checked } => item(node, is_checked.is_some()),
        Kind::CodeBlock { language, is_growing } if language.eq_ignore_ascii_case("mermaid") => {
            let lines = &node.children;
            lazy_html!(content, |language: IString, is_growing: bool, lines: Paged<Node>| html! {
                <Diagram {language} {is_growing} {lines} />
            })
        }
        Kind::CodeBlock { language, is_growing: false } if language == "math" => {
            let tex = IString::from(node.plain_text());
            html! { <p>{ render_formula(&tex, &tex, true) }</p> }
        }
        Kind::CodeBlock { language, is_growing } => {
            html! { <CodeBlock {language} is_growing={*is_growing} lines={&node.children} /> }
        }
        Kind::Lines(code) => render_text_container(element("div", None, None, code.into())),
        Kind::ColouredLines(code, colours) => {
            render_text_container(element("div", None, None, coloured(code, colours)))
        }
        Kind::Table => html! { <Table node={node.clone()} /> },
        Kind::Row => render_text_container(wrap("tr")),
        Kind::Cell { is_head, alignment } => {
            let class = match alignment {
                Alignment::None | Alignment::Left => None,
                Alignment::Center => Some("ycb-centred"),
                Alignment::Right => Some("ycb-right"),
            };
            element(if *is_head { "th" } else { "td" }, class, get_direction(node), children(&node.children)).into()
        }
        Kind::Rule => html! { <hr /> },
        Kind::Text(text) => text.into(),
        Kind::Code(code) => element("code", None, None, code.into()).into(),
        Kind::Maths { tex, source, is_display } => html! { <span>{ render_formula(tex, source, *is_display) }</span> },
        Kind::Strong => wrap("strong").into(),
        Kind::Emphasis => wrap("em").into(),
        Kind::Strikethrough => wrap("del").into(),
        Kind::Element(tag) => wrap(tag).into(),
        Kind::FootnoteReference(label) => html! {
        <sup>{ lazy_html!(content, |label: IString| html! { <FootnoteReference {label} /> }) }</sup>
        },
        Kind::Link(url) => render_link(url, node),
        // These two replace their root element by themselves. Without the `span`, Yew would insert the new one before
        // the next text node, which a translator may have removed.
        Kind::Citation { number, text } => html! {
            <span>{ lazy_html!(content, |number: usize, text: IString| html! { <Citation {number} {text} /> }) }</span>
        },
        Kind::Image(url) => {
            let alt = node.plain_text();
            html! { <span>{ lazy_html!(content, |url: IString, alt: String| html! { <RemoteMedia {url} {alt} /> }) }</span> }
        }
        Kind::TooDeep(_) => localised(node),
    }
}

fn render_formula(tex: &IString, source: &IString, is_display: bool) -> Html {
    lazy_html!(
        content,
        |tex: IString, source: IString, is_display: bool| html! { <Formula {tex} {source} {is_display} /> }
    )
}

/// The `dir` attribute of a block. The stylesheet makes a block without one left-to-right.
pub(super) fn get_direction(node: &Node) -> Option<&'static str> {
    node.is_right_to_left().then_some("rtl")
}

fn get_alert_name(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "note",
        BlockQuoteKind::Tip => "tip",
        BlockQuoteKind::Important => "important",
        BlockQuoteKind::Warning => "warning",
        BlockQuoteKind::Caution => "caution",
    }
}

fn render_link(url: &IString, node: &Node) -> Html {
    if is_page_path(url) {
        // The span is for the same reason as a citation's.
        html! { <span><PageLink path={url} node={node.clone()} /></span> }
    } else {
        render_destination(url, node)
    }
}

#[derive(Properties, PartialEq)]
struct PageLinkProps {
    path: IString,
    node: Node,
}

/// A link to `path` on the host's site.
#[component]
fn PageLink(PageLinkProps { path, node }: &PageLinkProps) -> Html {
    let settings = use_settings();
    let origin = match &settings.site_origin {
        Some(origin) if !is_safe_link(origin) => return render_destination(path, node),
        origin => origin.clone().unwrap_or_default(),
    };
    let href = [origin.trim_end_matches('/'), path].concat();
    html! { <a class="ycb-link" {href} target="_blank" rel="noopener noreferrer">{ children(&node.children) }</a> }
}

/// A link, or its label followed by a destination that cannot be opened, such as a file's path.
fn render_destination(url: &IString, node: &Node) -> Html {
    let label = children(&node.children);
    if is_informative_destination(url) && node.plain_text() != url.as_str() {
        html! { <span>{ label }{ " (" }<code>{ url }</code>{ ")" }</span> }
    } else {
        link(url, "ycb-link", label)
    }
}

fn element(tag: &'static str, class: Option<&'static str>, direction: Option<&'static str>, content: Html) -> VTag {
    let mut element = VTag::new(tag);
    // `add_attribute` would build a hash map for each cell.
    if class.or(direction).is_some() {
        let values = Box::new([class, direction].map(|value| value.map(AttributeOrProperty::Static)));
        element.attributes = Attributes::Dynamic { keys: &["class", "dir"], values };
    }
    if let Some(children) = element.children_mut() {
        *children = content;
    }
    element
}

fn item(node: &Node, is_task: bool) -> Html {
    let check_box = if is_task { localised(node) } else { Html::default() };
    let mut blocks = first_page(&node.children).iter().enumerate().map(|(index, block)| match block.kind {
        // Most items hold nothing else, and need no second box.
        Kind::Paragraph if index == 0 => children(&block.children),
        _ => child(block),
    });
    let content = html! { <>{ check_box }{ keyed(&mut blocks) }{ later_pages(&node.children) }</> };
    render_text_container(element("li", is_task.then_some("ycb-task-item"), get_direction(node), content))
}

/// Each page group is a list element of its own, so that a new item causes no layout of the earlier groups.
fn render_list(node: &Node, first_number: Option<u64>) -> Html {
    let items = &node.children;
    let direction = get_direction(node);
    keyed(&mut items.page_groups().iter().enumerate().map(|(index, pages)| {
        let content = match index {
            0 => {
                let later_items = (items.len() > PAGE).then(|| render_page_group(index, pages));
                html! { <>{ each(first_page(items)) }{ later_items.unwrap_or_default() }</> }
            }
            _ => render_page_group(index, pages),
        };
        let class = (index > 0).then_some("ycb-continued");
        match first_number {
            Some(first_number) => {
                let start = first_number + (index * PAGE * PAGE) as u64;
                html! { <ol {class} start={start.to_string()} dir={direction}>{ content }</ol> }
            }
            None => element("ul", class, direction, content).into(),
        }
    }))
}

/// Draws `nodes` with no box around their pages, which lists, tables and lines cannot have. Few outgrow the first
/// page, so that one is spared a component.
fn children(nodes: &Paged<Node>) -> Html {
    html! { <>{ each(first_page(nodes)) }{ later_pages(nodes) }</> }
}

pub(super) fn first_page(nodes: &Paged<Node>) -> &[Node] {
    nodes.page_groups().first().and_then(|pages| pages.first()).map_or(&[], |page| page)
}

pub(super) fn later_pages(nodes: &Paged<Node>) -> Html {
    let chapters = if nodes.len() > PAGE { nodes.page_groups() } else { &[] };
    keyed(&mut chapters.iter().enumerate().map(|(index, pages)| render_page_group(index, pages)))
}

/// The page group at `index`, without the first page of the first group.
fn render_page_group(index: usize, pages: &PageGroup<Node>) -> Html {
    memoised(Part::Chapter { pages: pages.clone(), skipped: usize::from(index == 0) })
}

pub(super) fn each(nodes: &[Node]) -> Html {
    keyed(&mut nodes.iter().map(child))
}

/// Yew matches an unkeyed list from its end, so appending to one would rewrite all of it.
fn keyed(children: &mut dyn Iterator<Item = Html>) -> Html {
    children.enumerate().map(|(index, child)| VList::with_children(vec![child], Some(index.into()))).collect()
}

#[derive(PartialEq)]
enum Part {
    Block(Node),
    Page(Page<Node>),
    Chapter { pages: PageGroup<Node>, skipped: usize },
}

fn memoised(part: Part) -> Html {
    html! { <Memoised {part} /> }
}

#[derive(Properties, PartialEq)]
struct MemoisedProps {
    part: Part,
}

#[component]
fn Memoised(MemoisedProps { part }: &MemoisedProps) -> Html {
    match part {
        Part::Block(node) => draw(node),
        Part::Page(nodes) => html! {
            <>
                { each(nodes) }
                if nodes.len() == PAGE && count_text_bytes(nodes) >= LONG_PAGE_BYTES {
                    <span class="ycb-inline-box" />
                }
            </>
        },
        Part::Chapter { pages, skipped } => {
            let content = keyed(&mut pages.iter().skip(*skipped).map(|page| memoised(Part::Page(page.clone()))));
            // A box lets the browser reuse the layout and the painting of a group that has not changed.
            let (tag, class) = match pages.first().and_then(|page| page.first()).map(|node| &node.kind) {
                Some(Kind::Row) => ("tbody", None),
                Some(Kind::Item { .. }) => return content,
                _ if *skipped > 0 => return content,
                Some(kind) if kind.is_inline() => ("span", Some("ycb-inline-box")),
                _ => ("div", Some("ycb-continued")),
            };
            element(tag, class, None, content).into()
        }
    }
}

fn count_text_bytes(nodes: &[Node]) -> usize {
    nodes.iter().map(|node| if let Kind::Text(text) = &node.kind { text.len() } else { 0 }).sum()
}

fn localised(node: &Node) -> Html {
    html! { <Localised kind={node.kind.clone()} /> }
}

#[derive(Properties, PartialEq)]
struct LocalisedProps {
    kind: Kind,
}

/// The few parts that need our own words. They stand apart so that a change of language redraws nothing else.
#[component]
fn Localised(LocalisedProps { kind }: &LocalisedProps) -> Html {
    let locale = use_locale();
    match kind {
        Kind::Item { is_checked: Some(is_checked) } => {
            let label = locale.text(if *is_checked { "markdown-task-done" } else { "markdown-task-open" });
            html! { <input type="checkbox" disabled=true checked={*is_checked} aria-label={label} /> }
        }
        Kind::Alert(kind) => {
            let title = locale.text(&["markdown-alert-", get_alert_name(*kind)].concat());
            html! { <strong key={title.as_str()}>{ &title }</strong> }
        }
        Kind::TooDeep(source) => html! {
            <span class="ycb-too-deep"><small>{ locale.text("markdown-too-deep") }</small>{ source }</span>
        },
        _ => Html::default(),
    }
}
