//! The model's thinking: open while it streams, then folded under how long it took.

use web_sys::Element;
use yew::prelude::*;

use crate::{
    model::{IString, Shared, TextPart},
    presentation::i18n::Locale,
    ui::{context::use_locale, disclosure::Disclosure, markdown::MarkdownContent, thread::use_deferred_collapse},
};

#[derive(Properties, PartialEq)]
pub struct ReasoningProps {
    pub part: Shared<TextPart>,
}

#[component]
pub fn Reasoning(ReasoningProps { part }: &ReasoningProps) -> Html {
    let locale = use_locale();
    let title = format_title(part, &locale);
    // With a new key for each title, Yew never updates a text node that a translator has replaced.
    let summary = html! { <span key={title.as_str()}>{ &title }</span> };
    let scroller = use_node_ref();
    // A reversed column has a negative scroll position when it is scrolled up.
    let is_scrolled_up = || scroller.cast::<Element>().is_some_and(|scroller| scroller.scroll_top() < 0);
    let is_live = use_deferred_collapse(part.is_streaming || is_scrolled_up());
    let body = {
        let part = part.clone();
        // While it streams it scrolls in a box of its own, which the keyboard must be able to reach.
        move |()| {
            html! {
                <div ref={&scroller} class={classes!("ycb-thoughts", is_live.then_some("ycb-thinking"))} role="group"
                    aria-label={&title} tabindex={is_live.then_some("0")}>
                    <MarkdownContent text={&part.content} is_streaming={part.is_streaming} />
                </div>
            }
        }
    };
    html! { <Disclosure class="ycb-reasoning" part="reasoning" {summary} {body} default_open={is_live} /> }
}

pub fn format_title(part: &TextPart, locale: &Locale) -> IString {
    let took = part.started_at.zip(part.ended_at).map(|(start, end)| end.saturating_sub(start));
    match took.map_or(0, |milliseconds| milliseconds.saturating_add(500) / 1000) {
        _ if part.is_streaming => locale.text("reasoning-running"),
        0 => locale.text("reasoning-brief"),
        seconds @ ..60 => locale.format("reasoning-seconds", &[("seconds", seconds.into())]),
        seconds => locale
            .format("reasoning-minutes", &[("minutes", (seconds / 60).into()), ("seconds", (seconds % 60).into())]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_title_says_how_long_it_took_when_that_is_known() {
        let after = |ended_at| {
            format_title(&TextPart { started_at: Some(0), ended_at, ..TextPart::default() }, &Locale::default())
        };
        assert_eq!(after(None), "Thought for a moment");
        assert_eq!(after(Some(300)), "Thought for a moment");
        assert_eq!(after(Some(1200)), "Thought for 1 second");
        assert_eq!(after(Some(59_000)), "Thought for 59 seconds");
        assert_eq!(after(Some(125_000)), "Thought for 2 min 5 s");
    }
}
