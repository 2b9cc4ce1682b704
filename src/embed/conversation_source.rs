//! The loader's `conversationSource`, whose methods run in the host page.

use std::rc::Rc;

use js_sys::Date;

use super::bridge::{Bridge, CallResult};
use crate::{ConversationPage, ConversationSource, History, Json, JsonRef, ObjectBuilder};

/// Returns `None` unless `method_names` has `list`.
pub fn build_source(bridge: &Rc<Bridge>, method_names: &[String]) -> Option<ConversationSource> {
    let find_method = |name: &'static str| {
        method_names.iter().any(|method_name| method_name == name).then(|| HostMethod { bridge: bridge.clone(), name })
    };
    let list = find_method("list")?;
    let mut source = ConversationSource::new(move |cursor| list.clone().fetch_page(cursor.into_iter().collect()));
    if let Some(search) = find_method("search") {
        source = source.search(move |query| search.clone().fetch_page(vec![query]));
    }
    if let Some(load) = find_method("load") {
        source = source.load(move |id| load.clone().fetch_history(id));
    }
    if let Some(rename) = find_method("rename") {
        source = source.rename(move |id, title| rename.clone().execute(vec![id, title]));
    }
    if let Some(delete) = find_method("delete") {
        source = source.delete(move |id| delete.clone().execute(vec![id]));
    }
    Some(source)
}

#[derive(Clone)]
struct HostMethod {
    bridge: Rc<Bridge>,
    name: &'static str,
}

impl HostMethod {
    async fn call(&self, arguments: Vec<String>) -> CallResult {
        let detail = ObjectBuilder::new().with("method", self.name).with("arguments", &arguments);
        self.bridge.call_host(Some(detail.build())).await
    }

    async fn execute(self, arguments: Vec<String>) -> Result<(), String> {
        self.call(arguments).await.map(drop)
    }

    async fn fetch_history(self, id: String) -> Result<Option<History>, String> {
        let messages = self.call(vec![id]).await?;
        Ok((!messages.view().is_null()).then(|| messages.into()))
    }

    async fn fetch_page(self, arguments: Vec<String>) -> Result<ConversationPage, String> {
        let page = self.call(arguments).await?;
        let describe_error =
            |detail: &str| format!("conversationSource.{}() must return {{ conversations: […] }}. {detail}", self.name);
        let conversations = page.object().get("conversations").filter(|conversations| conversations.is_list());
        let conversations = conversations.ok_or_else(|| describe_error(""))?.list();
        let normalized = ObjectBuilder::new()
            .with("nextCursor", &page.object().json("nextCursor").map(|cursor| cursor.to_string()))
            .with_list("conversations", conversations.into_iter().map(normalize_conversation).collect());
        normalized.build().deserialize().map_err(|error| describe_error(&error.to_string()))
    }
}

/// Converts a numeric `id` to a string, and an `updatedAt` that is a `Date` or an ISO 8601 string to milliseconds.
fn normalize_conversation(conversation: JsonRef) -> Json {
    let fields = conversation.object();
    let updated_at = fields.number("updatedAt").or_else(|| Some(Date::parse(&fields.text("updatedAt")?)));
    ObjectBuilder::new()
        .with("id", &fields.json("id").map(|id| id.to_string()))
        .with_json("title", fields.json("title"))
        .with("updatedAt", &updated_at.filter(|time| time.is_finite()).map(|time| time as u64))
        .build()
}
