//! The host's own markup and words, in a server-side render, which also shows that drawing needs no browser.

use futures::executor::block_on;
use yew::{LocalServerRenderer, prelude::*};
use yew_chatbot::{Chatbot, Config, HeaderContext, MessageContext, MessageView, Role, Segment, Theme, Translations};

#[derive(Properties, PartialEq)]
struct PageProps {
    content: Html,
}

#[component]
fn Page(PageProps { content }: &PageProps) -> Html {
    content.clone()
}

fn render(content: Html) -> String {
    block_on(LocalServerRenderer::<Page>::with_props(PageProps { content }).hydratable(false).render())
}

#[test]
fn slots_and_words_reach_the_frame() {
    let render_header =
        Callback::from(|header: HeaderContext| html! { <h1>{ header.title }{ header.locale.tag() }</h1> });
    let page = render(html! {
        <Chatbot config={Config::asgard("/bot")} locale="ja" theme={Theme::Dark} title="Acme " {render_header}
            above_composer={html! { <hr /> }} translations={Translations::new().with_message("ja", "send", "聞く")} />
    });
    for expected in ["<h1>Acme ja-JP</h1>", "<hr", r#"aria-label="聞く""#, r#"lang="ja-JP""#, r#"data-theme="dark""#]
    {
        assert!(page.contains(expected), "no {expected} in {page}");
    }
    assert!(!page.contains(r#"data-part="header""#));
}

#[test]
fn a_chatbot_with_no_backend_says_what_it_needs() {
    assert!(render(html! { <Chatbot /> }).contains("needs a `config` or a `chat`"));
}

#[test]
fn a_message_renderer_can_wrap_the_default() {
    let render_message =
        Callback::from(|context: MessageContext| html! { <aside>{ context.render_default_content() }</aside> });
    let segments = vec![Segment::text("**Vec<Order>**")];
    let page = render(html! { <MessageView role={Role::User} name="Ada" {segments} {render_message} /> });
    let inside = page.split_once("<aside>").unwrap().1;
    assert!(inside.contains(">Ada<") && inside.contains("**Vec&lt;Order&gt;**"), "{page}");
}

#[test]
fn a_blank_message_draws_nothing() {
    assert!(!render(html! { <MessageView segments={vec![Segment::text(" \n")]} /> }).contains("data-part"));
}
