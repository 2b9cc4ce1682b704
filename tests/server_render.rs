//! On a server there is no browser, and any call into one panics.

#![cfg(all(feature = "asgard", feature = "ai-sdk", feature = "ag-ui", feature = "openai"))]

use futures::executor::block_on;
use yew::{LocalServerRenderer, prelude::*, props};
use yew_chatbot::{Chatbot, ChatbotProps, Config, use_chat};

fn render<C: BaseComponent>(props: C::Properties) -> String {
    block_on(LocalServerRenderer::<C>::with_props(props).hydratable(false).render())
}

#[test]
fn a_chatbot_renders_on_every_protocol() {
    for config in [Config::asgard("/bot"), Config::ai_sdk("/chat"), Config::ag_ui("/agent"), Config::openai("/v1", "m")]
    {
        let page = render::<Chatbot>(props!(ChatbotProps {
            config,
            custom_channel_id: "my-channel",
            locale: "zh-TW",
            uploads: true,
            feedback: true,
        }));
        assert!(page.contains(r#"lang="zh-TW""#) && page.contains(r#"data-part="composer""#), "{page}");
    }
}

#[test]
fn the_hook_renders_with_no_channel_and_no_locale() {
    #[component]
    fn App() -> Html {
        let chat = use_chat(Config::asgard("/bot"));
        html! { <><output>{ chat.messages().len() }</output><Chatbot {chat} /></> }
    }
    let page = render::<App>(());
    assert!(page.starts_with("<output>0</output>") && page.contains(r#"lang="en-US""#), "{page}");
}
