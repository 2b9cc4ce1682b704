//! Props that `Chatbot` rejects.

#![cfg(feature = "ai-sdk")]

use futures::executor::block_on;
use yew::{LocalServerRenderer, prelude::*};
use yew_chatbot::{Chatbot, Config, Json, Tool, ToolDefinition, use_chat};

#[test]
fn options_beside_chat_are_rejected_by_name() {
    #[component]
    fn App() -> Html {
        let chat = use_chat(Config::ai_sdk("/chat"));
        let tool = Tool::new(ToolDefinition::new("pay", "Pays", Json::default()), async |_, _| Ok("Paid".into()));
        html! { <Chatbot {chat} tools={vec![tool]} user="ann" locale="ja-JP" /> }
    }
    let page = block_on(LocalServerRenderer::<App>::new().hydratable(false).render());
    assert!(page.contains(r#"role="alert""#) && page.contains("user, tools") && page.contains("同時に指定"), "{page}");
    assert!(!page.contains(r#"data-part="composer""#), "{page}");
}
