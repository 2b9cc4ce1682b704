//! MCP Apps. An app stands below its call's group, so it stays mounted when the group collapses.

mod approval;

use std::rc::Rc;

use approval::{AppApproval, ApprovalQueue};
use futures::FutureExt;
use web_sys::Element;
use yew::prelude::*;

use crate::{
    browser::{Chat, Task, mcp_app::AppFrame},
    engine::{Activity, Ruling},
    model::{IString, Json, ObjectBuilder, Paged, Shared, ToolCall, ToolCallStatus},
    presentation::i18n::Locale,
    protocol::mcp_apps::{McpApp, build_tool_result},
    ui::{
        context::{use_locale, use_settings},
        lazy_content::lazy_html,
        pages::pages,
    },
};

/// The apps of `calls`; nothing unless the chat has a sandbox.
#[hook]
pub fn use_tool_apps(calls: &Paged<Shared<ToolCall>>) -> Html {
    let settings = use_settings();
    let apps = settings.chat.as_ref().and_then(|chat| chat.options().config.mcp_apps.clone());
    let render = use_memo((settings, apps), |(settings, apps)| {
        let sandbox_url = apps.as_ref()?.sandbox_url.clone();
        let (chat, extras_url) = (settings.chat.clone()?, settings.extras_url.clone()?);
        Some(Callback::from(move |call: Shared<ToolCall>| {
            let is_ready = call.input.is_some() && call.deferred.is_none() && call.status != ToolCallStatus::Rejected;
            let Some(app) = McpApp::find(&call).filter(|_| is_ready) else { return Html::default() };
            let source =
                AppSource { app, chat: chat.clone(), extras_url: extras_url.clone(), sandbox_url: sandbox_url.clone() };
            lazy_html!(tool_app, |call: Shared<ToolCall>, source: AppSource| html! { <ToolApp {call} {source} /> })
        }))
    });
    (*render).as_ref().map(|render| pages(calls, render)).unwrap_or_default()
}

/// What an app is loaded from. A change mounts it again.
#[derive(Clone, PartialEq)]
struct AppSource {
    app: McpApp,
    chat: Chat,
    extras_url: IString,
    sandbox_url: IString,
}

#[derive(Properties, PartialEq)]
struct ToolAppProps {
    call: Shared<ToolCall>,
    source: AppSource,
}

#[component]
fn ToolApp(ToolAppProps { call, source }: &ToolAppProps) -> Html {
    let (locale, container) = (use_locale(), use_node_ref());
    let frame = use_state(|| None::<AppFrame>);
    let pending_call = use_state(|| None);
    let queue = use_memo(source.clone(), |_| ApprovalQueue::new(pending_call.setter()));
    use_effect_with(source.clone(), {
        let (container, frame, queue) = (container.clone(), frame.setter(), queue.clone());
        move |source: &AppSource| {
            let task = container.cast::<Element>().map(|container| {
                let (source, frame) = (source.clone(), frame.clone());
                Task::spawn(Box::pin(async move {
                    let (extras_url, sandbox_url) = (source.extras_url.clone(), source.sandbox_url.clone());
                    let handler = move |method: &str, params| {
                        handle_request(source.clone(), queue.clone(), method.to_owned(), params).boxed_local()
                    };
                    frame.set(AppFrame::mount(&extras_url, &container, &sandbox_url, Box::new(handler)).await);
                }))
            });
            move || {
                drop(task);
                frame.set(None);
            }
        }
    });
    let name = call.title.as_ref().unwrap_or(&call.name);
    let state = ObjectBuilder::new()
        .with("title", &locale.format("tool-app-title", &[("name", name.as_str().into())]))
        .with_json("input", call.input.clone())
        .with_json("result", build_tool_result(call))
        .with("isCancelled", &(call.status == ToolCallStatus::Aborted))
        .build();
    use_effect(move || frame.iter().for_each(|frame| frame.update(&state)));
    html! {
        <div class="ycb-tool-app">
            <div ref={container} />
            if let Some(call) = &*pending_call {
                <AppApproval key={call.id.as_str()} call={call.clone()} on_decide={move |decision| queue.decide(decision)} />
            }
        </div>
    }
}

async fn handle_request(
    source: AppSource,
    queue: Rc<ApprovalQueue>,
    method: String,
    params: Json,
) -> Result<Json, String> {
    let (AppSource { app, chat, .. }, params) = (&source, params.object());
    let result = match &*method {
        "resources/read" => chat.read_app_resource(app).await,
        "ui/message" if chat.state().activity == Activity::ReadOnly => {
            return Err("The chat is read-only in this tab.".into());
        }
        "ui/message" => {
            chat.send(params.text("text").unwrap_or_default());
            Ok(Json::default())
        }
        "tools/call" => {
            let name = params.string("name").ok_or("`name` must be a string.")?;
            let input = params.json("arguments").unwrap_or_else(|| ObjectBuilder::new().build());
            let call = Shared::new(ToolCall::new(queue.generate_call_id(), name, input));
            match chat.evaluate_app_call(&call) {
                Ruling::Deny(reason) if reason.is_empty() => return Err("A policy blocked this call.".into()),
                Ruling::Deny(reason) => return Err(reason.to_string()),
                Ruling::Ask if !queue.request_approval(&call).await => {
                    return Err("The user rejected this call.".into());
                }
                Ruling::Ask | Ruling::Allow => chat.call_app_tool(app, &call).await,
            }
        }
        _ => return Err(format!("Unknown method `{method}`.")),
    };
    result.map_err(|error| Locale::default().error(&error).to_string())
}
