use yew::prelude::*;
use yew_chatbot::{
    Chatbot, ToolArgument::*, ToolLabels, ToolVariant, ToolVariants,
};

use super::Demo;

/// In `config.json` these are `toolLabels` and `toolVariants`.
#[component]
pub fn OwnTools(demo: &Demo) -> Html {
    let tool_labels = ToolLabels::new()
        .with("searchDocs", "Search the help for “{query}”")
        .with_locale("searchDocs", "ja-JP", "ヘルプで「{query}」を検索")
        .with_locale("searchDocs", "zh-TW", "在說明中搜尋「{query}」");

    let names = [(FilePath, "path"), (OldString, "old"), (NewString, "new")];
    let tool_variants = ToolVariants::new()
        .with("edit_file", ToolVariant::Edit, &names)
        .with("update_settings", ToolVariant::Patch, &[]);

    html! { <Chatbot {tool_labels} {tool_variants} ..demo.chatbot() /> }
}
