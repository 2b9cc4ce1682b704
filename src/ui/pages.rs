//! Renders a long list so that a change costs one page, in Yew and in layout.
//!
//! Chapters and pages are `.ycb-page` blocks, through which margins do not collapse. A full one may be skipped
//! by the browser while off screen; until it has been seen, its height is guessed from `--ycb-item-height`.

use std::{any::Any, iter, rc::Rc};

use yew::prelude::*;

use crate::model::{PAGE, Page, Paged, Shared};

/// Renders `list` in memoised chapters and pages. A page is rendered again when it is edited or `draw` is another callback.
pub fn pages<T: Clone + 'static>(list: &Paged<T>, draw: &Callback<T, Html>) -> Html {
    pages_from(list, 0, draw)
}

/// Like [`pages`], leaving out the pages before `first_page`. Rendering them later moves nothing that is there.
pub fn pages_from<T: Clone + 'static>(list: &Paged<T>, first_page: usize, draw: &Callback<T, Html>) -> Html {
    let chapters = list.page_groups().iter().enumerate().skip(first_page / PAGE).map(|(index, pages)| {
        let skipped = first_page.saturating_sub(index * PAGE);
        let content = Content::of(Items { items: pages.clone(), skipped, draw: draw.clone(), view: chapter });
        html! { <Section key={index} {content} /> }
    });
    chapters.collect()
}

fn chapter<T: Clone + 'static>(chapter: &Items<Page<T>, T>) -> Html {
    let mut pages = chapter.items.iter().skip(chapter.skipped).map(|items| {
        let content = Content::of(Items { items: items.clone(), skipped: 0, draw: chapter.draw.clone(), view: page });
        html! { <Section {content} /> }
    });
    let class = if chapter.is_full() { "ycb-page ycb-chapter ycb-full" } else { "ycb-page ycb-chapter" };
    section(class, chapter.skipped, &mut pages)
}

fn page<T: Clone + 'static>(page: &Items<T, T>) -> Html {
    let class = if page.is_full() { "ycb-page ycb-full" } else { "ycb-page" };
    section(class, 0, &mut page.items.iter().map(|item| page.draw.emit(item.clone())))
}

/// Yew matches an unkeyed list from its end, so appending would hand each child its neighbour's state and DOM.
/// A list of constant length keeps every child in its place without the cost of keys.
fn section(class: &'static str, skipped: usize, children: &mut dyn Iterator<Item = Html>) -> Html {
    let blanks = iter::repeat(Html::default());
    let slots = blanks.clone().take(skipped).chain(children).chain(blanks).take(PAGE);
    html! { <div {class}>{ slots.collect::<Html>() }</div> }
}

struct Items<I, T> {
    items: Shared<Vec<I>>,
    skipped: usize,
    draw: Callback<T, Html>,
    view: fn(&Self) -> Html,
}

impl<I, T> Items<I, T> {
    /// The guess at a height is far out for any other.
    fn is_full(&self) -> bool {
        self.skipped == 0 && self.items.len() == PAGE
    }
}

/// Hides the item type, so that every list shares one component in the download.
trait Drawable: Any {
    fn draw(&self) -> Html;
    fn is_same(&self, other: &dyn Any) -> bool;
}

impl<I: 'static, T: 'static> Drawable for Items<I, T> {
    fn draw(&self) -> Html {
        (self.view)(self)
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other
            .downcast_ref::<Self>()
            .is_some_and(|other| self.items == other.items && self.skipped == other.skipped && self.draw == other.draw)
    }
}

struct Content(Rc<dyn Drawable>);

impl Content {
    fn of(items: impl Drawable) -> Self {
        Self(Rc::new(items))
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_same(&*other.0)
    }
}

#[derive(Properties, PartialEq)]
struct SectionProps {
    content: Content,
}

#[component]
fn Section(SectionProps { content }: &SectionProps) -> Html {
    content.0.draw()
}
