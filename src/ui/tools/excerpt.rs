//! Draws something that may be huge: a screenful at once, and the rest in steps.

use std::iter::{self, Peekable};

use yew::prelude::*;

use crate::{
    browser::focus::focus,
    model::{PAGE, Paged},
    presentation::i18n::Locale,
    ui::{
        button::button,
        context::{use_locale, use_settings},
        incremental_render::use_next_step,
        pages::pages,
    },
};

/// The weight of what is drawn first, which fills a scroller.
const SCREENFUL: usize = 1500;
/// The weight of each later item of a page: about 30 lines of a diff, or 100 of text.
const CHUNK_WEIGHT: usize = 2700;
/// What a scroller holds before `show-all`. It fits in the first page, which the browser never skips.
const EXCERPT: usize = SCREENFUL + (PAGE - 1) * CHUNK_WEIGHT;
/// What an element weighs, in bytes of text.
const ELEMENT: usize = 60;

/// A block to draw, and about what that costs.
pub struct Piece {
    pub html: Html,
    weight: usize,
}

impl Piece {
    pub fn new(html: Html, bytes: usize, elements: usize) -> Self {
        Self { html, weight: bytes + elements * ELEMENT }
    }

    /// All of `pieces` inside the element that `render` creates.
    pub fn wrap(pieces: Pieces, render: impl FnOnce(Html) -> Html) -> Self {
        let mut weight = 0;
        let html = render(pieces.inspect(|piece| weight += piece.weight).map(|piece| piece.html).collect());
        Self { html, weight }
    }
}

pub type Pieces = Box<dyn Iterator<Item = Piece>>;

#[derive(Properties, PartialEq)]
pub struct ExcerptProps {
    /// Another callback is drawn over what is there, so the reader keeps their place and what they have opened.
    pub pieces: Callback<(), Pieces>,
    /// Names a scroller of its own, in which all but the beginning waits for `show-all`. Without it, all is drawn.
    #[prop_or_default]
    pub scroller: Option<AttrValue>,
}

#[component]
pub fn Excerpt(ExcerptProps { pieces, scroller }: &ExcerptProps) -> Html {
    let (locale, settings, node) = (use_locale(), use_settings(), use_node_ref());
    let (progress, was_asked) = (use_mut_ref(Progress::new), use_state(|| false));
    let mut progress = progress.borrow_mut();
    progress.follow(pieces);
    let limit = if *was_asked || scroller.is_none() { usize::MAX } else { EXCERPT };
    // A message on its own may be drawn on a server, where there is no later task.
    let is_due = progress.draw(if settings.is_standalone { EXCERPT } else { SCREENFUL }, limit);
    use_next_step(is_due);
    let content = pages(&progress.sheets, &progress.draw_sheet);
    let Some(label) = scroller else { return content };
    let offers_all = progress.is_cut && !*was_asked;
    html! {
        <>
            <div ref={&node} class="ycb-excerpt" tabindex="0" role="group" aria-label={label}>{ content }</div>
            if offers_all {
                { render_show_all("tool-shown-in-part", &node, was_asked.setter(), &locale) }
            }
        </>
    }
}

/// The message `message_id`, and the button that sets `shows_all` for the content of `scroller`.
pub fn render_show_all(message_id: &str, scroller: &NodeRef, shows_all: UseStateSetter<bool>, locale: &Locale) -> Html {
    let scroller = scroller.clone();
    let onclick = Callback::from(move |_| {
        // The button is about to go.
        scroller.get().iter().for_each(focus);
        shows_all.set(true);
    });
    html! {
        <div class="ycb-excerpt-end">
            { locale.text(message_id) }
            { button("ycb-text-button", "show-all", locale.text("tool-show-all"), onclick) }
        </div>
    }
}

struct Progress {
    source: Option<Callback<(), Pieces>>,
    rest: Peekable<Pieces>,
    /// Those past `count` are left from an earlier source.
    sheets: Paged<Html>,
    count: usize,
    weight: usize,
    /// Drawing last stopped short of the end.
    is_cut: bool,
    draw_sheet: Callback<Html, Html>,
}

impl Progress {
    fn new() -> Self {
        let (rest, draw_sheet) = ((Box::new(iter::empty()) as Pieces).peekable(), Callback::from(|html| html));
        Self { source: None, rest, sheets: Paged::default(), count: 0, weight: 0, is_cut: false, draw_sheet }
    }

    fn follow(&mut self, source: &Callback<(), Pieces>) {
        if self.source.replace(source.clone()).as_ref() != Some(source) {
            (self.rest, self.count, self.weight) = (source.emit(()).peekable(), 0, 0);
        }
    }

    /// Goes one step towards the weight `limit`, and tells whether another is due.
    fn draw(&mut self, first_step: usize, limit: usize) -> bool {
        let step = match self.weight {
            0 => first_step,
            1..EXCERPT => 2 * CHUNK_WEIGHT,
            // What is out of sight needs no layout.
            EXCERPT.. => EXCERPT,
        };
        let goal = limit.min(self.weight + step);
        while self.weight < goal && self.rest.peek().is_some() {
            let (mut sheet, end) = (Vec::new(), self.weight + if self.count == 0 { SCREENFUL } else { CHUNK_WEIGHT });
            while let Some(piece) = self.rest.next_if(|_| self.weight < end) {
                self.weight += piece.weight;
                sheet.push(piece.html);
            }
            match self.sheets.get_mut(self.count) {
                Some(earlier) => *earlier = Html::from_iter(sheet),
                None => self.sheets.push(Html::from_iter(sheet)),
            }
            self.count += 1;
        }
        let is_due = self.weight < limit && self.rest.peek().is_some();
        if !is_due {
            self.sheets.truncate(self.count);
            self.is_cut = self.rest.peek().is_some();
        }
        is_due
    }
}
