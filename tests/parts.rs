//! The public parts, in a server-side render.

#![cfg(feature = "ai-sdk")]

use futures::executor::block_on;
use yew::{LocalServerRenderer, prelude::*};
use yew_chatbot::*;

#[derive(Properties, PartialEq)]
struct PageProps {
    content: Html,
    has_provider: bool,
}

#[component]
fn Page(PageProps { content, has_provider }: &PageProps) -> Html {
    let chat = use_chat(Config::ai_sdk("/chat"));
    if *has_provider {
        html! { <ChatProvider {chat} locale="ja" theme={Theme::Dark}>{ content }</ChatProvider> }
    } else {
        content.clone()
    }
}

fn render_page(has_provider: bool, content: Html) -> String {
    block_on(LocalServerRenderer::<Page>::with_props(PageProps { content, has_provider }).hydratable(false).render())
}

#[test]
fn each_outermost_part_has_the_providers_language_and_theme() {
    let page = render_page(true, html! { <><ChatHeader /><Thread><Composer /></Thread><Markdown text="**Hi**" /></> });
    assert_eq!([r#"lang="ja-JP""#, r#"data-theme="dark""#].map(|it| page.matches(it).count()), [3, 3], "{page}");
    assert!(page.contains(r#"aria-label="送信""#) && page.contains("<strong>Hi</strong>"), "{page}");
}

#[test]
fn part_outside_a_provider_names_the_fix() {
    let page = render_page(false, html! { <><ChatHeader /><Thread /><ApprovalPanel /><Composer /></> });
    for name in ["ChatHeader", "Thread", "ApprovalPanel", "Composer"] {
        assert!(page.contains(&format!("&lt;{name}&gt; is outside a &lt;ChatProvider&gt;")), "{page}");
    }
}

#[test]
fn diff_view_needs_no_provider() {
    let page = render_page(false, html! { <DiffView diff={ToolDiff::between("a\n", "b\n")} locale="zh-TW" /> });
    assert!(
        [r#"lang="zh-TW""#, r#"data-kind="remove""#, r#"data-kind="add""#].iter().all(|it| page.contains(it)),
        "{page}"
    );
}

#[test]
fn render_composer_can_wrap_the_default() {
    let render_composer =
        Callback::from(|it: ComposerContext| html! { <aside>{ it.render_default_content() }</aside> });
    let page = render_page(false, html! { <Chatbot config={Config::ai_sdk("/chat")} {render_composer} /> });
    assert!(page.split_once("<aside>").unwrap().1.contains(r#"data-part="composer""#), "{page}");
}

#[test]
fn message_view_shows_the_status_of_its_message() {
    for (status, expected) in [(MessageStatus::Streaming, "streaming"), (MessageStatus::Stopped, "stopped")] {
        let mut message = Message::assistant("So far");
        message.status = status;
        let page = render_page(false, html! { <MessageView {message} /> });
        assert!(page.contains(&format!(r#"data-status="{expected}""#)), "{page}");
    }
}

#[test]
fn item_in_a_custom_group_renders_its_tools_renderer_or_its_row() {
    let segments: Vec<_> =
        ["weather", "clock"].map(|name| Segment::from(ToolCall::new(name, name, Json::default()))).into();
    // Inside its own renderer, an item's default content is the row.
    let tool_renderers =
        ToolRenderers::new().with("weather", |item| html! { <output>{ item.render_default_content() }</output> });
    let render_tool_call_group = Callback::from(|group: ToolCallGroupContext| {
        group.items.iter().map(|item| html! { <li>{ item.render_default_content() }</li> }).collect::<Html>()
    });
    let page = render_page(false, html! { <MessageView {segments} {tool_renderers} {render_tool_call_group} /> });
    let items: Vec<_> =
        page.split("<li>").skip(1).map(|item| (item.contains("<output>"), item.contains("tool-call"))).collect();
    assert_eq!(items, [(true, true), (false, true)], "{page}");
}
