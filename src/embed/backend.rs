//! Converts the options to those of the conversation and its backend.

use futures::future::try_join;

use super::{
    assets::diagnose_chunk,
    options::{Diagnostic, Options, Severity},
};
use crate::{
    ChatOptions, Config, Credentials, JsonRef, Locale, McpApps,
    lazy::{Lazy, lazy},
};

/// Like [`build_chat_options`], and downloads the chunks without which that chat cannot start.
pub async fn load_chat_options(options: &mut Options, locale: &Locale, has_source: bool) -> Option<ChatOptions> {
    static LIST: Lazy<()> = lazy!(conversations, (), ());
    let chat_options = build_chat_options(options, locale)?;
    let load_list =
        async { if has_source || chat_options.has_conversation_list() { LIST.load().await } else { Ok(()) } };
    let result = try_join(chat_options.config.load_protocol(), load_list).await;
    result.map_err(|error| options.diagnostics.push(diagnose_chunk(Severity::Fatal, error))).ok()?;
    Some(chat_options)
}

/// Returns `None` if a diagnostic is fatal.
pub fn build_chat_options(options: &mut Options, locale: &Locale) -> Option<ChatOptions> {
    let config = build_config(options, locale)?;
    let json = |name| options.values.get(name).map(JsonRef::to_json);
    Some(ChatOptions {
        channel: options.values.string("channel"),
        user: options.values.string("user"),
        scope: Some(options.storage_scope.clone().into()),
        user_scope: Some(options.parent_origin.clone().into()),
        persist: options.persist,
        history: json("history").map(Into::into),
        payload: json("payload"),
        conversations: options.values.flag("conversations").unwrap_or(false),
        ask_user: options.values.flag("askUser").unwrap_or(false),
        ..config.into()
    })
}

fn build_config(options: &mut Options, locale: &Locale) -> Option<Config> {
    let endpoint = options.endpoint.clone().filter(|_| options.is_usable())?;
    let values = &options.values;
    let mut config = match values.string("protocol").as_deref().unwrap_or("asgard") {
        #[cfg(feature = "asgard")]
        "asgard" => Config::asgard(endpoint),
        #[cfg(feature = "ai-sdk")]
        "ai-sdk" => Config::ai_sdk(endpoint),
        #[cfg(feature = "ag-ui")]
        "ag-ui" => Config::ag_ui(endpoint),
        #[cfg(feature = "openai")]
        "openai" => Config::openai(endpoint, values.string("model").unwrap_or_default()),
        #[cfg(feature = "responses")]
        "responses" => Config::responses(endpoint, values.string("model").unwrap_or_default()),
        #[cfg(feature = "acp")]
        "acp" => values.string("cwd").into_iter().fold(Config::acp(endpoint), Config::cwd),
        name => {
            options.diagnostics.push(Diagnostic::new(Severity::Fatal, "embed-protocol-absent", &[("name", name)]));
            return None;
        }
    };
    config = config.credentials(match values.string("credentials").as_deref() {
        _ if !options.is_trusted => Credentials::Omit,
        Some("omit") => Credentials::Omit,
        Some("include") => Credentials::Include,
        _ => Credentials::SameOrigin,
    });
    if let Some(greeting) = values.flag("greeting") {
        config = config.greeting(greeting);
    }
    config = config.api_key(values.string("apiKey").unwrap_or_default());
    for (name, value) in &options.file_headers {
        config = config.header(name.clone(), value.clone());
    }
    if let Some(body) = values.get("body") {
        config = config.body(body.to_json());
    }
    if let Some(hint) = values.string("identityHint") {
        config = config.user_identity_hint(hint);
    }
    if let Some(prompt) = values.text("systemPrompt", locale) {
        config = config.system_prompt(prompt);
    }
    if let Some(limit) = values.count("maxTurns") {
        config = config.max_turns(limit);
    }
    let urls = values.get("mcpApps").map(JsonRef::object).unwrap_or_default();
    if let Some(sandbox_url) = urls.string("sandboxUrl") {
        let apps = urls.string("resourceUrl").into_iter().fold(McpApps::new(sandbox_url), McpApps::resource_url);
        config = config.mcp_apps(urls.string("toolCallUrl").into_iter().fold(apps, McpApps::tool_call_url));
    }
    Some(config)
}
