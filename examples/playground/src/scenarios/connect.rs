use web_sys::{Element, HtmlElement, HtmlInputElement, wasm_bindgen::JsCast};
use yew::prelude::*;
use yew_chatbot::{Chatbot, Config};

use super::Demo;

/// Where `examples/ai-sdk-server` listens.
const EXAMPLE: &str = "http://127.0.0.1:8787/api/chat";

fn read_config(form: &Element) -> Config {
    let field = |name| value_of(form, name).unwrap_or_default();
    let endpoint = value_of(form, "endpoint")
        .filter(|endpoint| !endpoint.is_empty())
        .unwrap_or(EXAMPLE.into());
    let config = match field("protocol").as_str() {
        "ai-sdk" => Config::ai_sdk(endpoint),
        "ag-ui" => Config::ag_ui(endpoint),
        "openai" => Config::openai(endpoint, field("model")),
        _ => Config::asgard(endpoint),
    };
    config.api_key(field("key"))
}

/// Another `config` switches the chat, with no remount.
#[component]
pub fn Connect(demo: &Demo) -> Html {
    let config = use_state(|| None);
    let panel = use_node_ref();
    let onsubmit = {
        let (config, panel) = (config.setter(), panel.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            config.set(Some(read_config(&event.target_unchecked_into())));
            collapse_panel(&panel);
        }
    };
    let words = &demo.words;
    html! {
        <>
            // Collapsed once connected, which leaves the height to the chat.
            <details ref={panel} class="panel" open=true>
                <summary>{ &words.backend }</summary>
                <form class="connect" aria-label={&words.backend} {onsubmit}>
                    <label>
                        { &words.protocol }
                        <select name="protocol">
                            <option value="ai-sdk" selected=true>{ "Vercel AI SDK" }</option>
                            <option value="asgard">{ "Asgard" }</option>
                            <option value="ag-ui">{ "AG-UI" }</option>
                            <option value="openai">{ "OpenAI" }</option>
                        </select>
                    </label>
                    <label>
                        { &words.endpoint }
                        <input name="endpoint" type="url" placeholder={EXAMPLE} />
                    </label>
                    <label>{ &words.model }<input name="model" /></label>
                    <label>
                        { &words.key }
                        <input name="key" type="password" autocomplete="off" />
                    </label>
                    <button class="button primary">{ &words.connect }</button>
                </form>
            </details>
            if let Some(config) = &*config {
                <Chatbot config={config.clone()} ..demo.looks() />
            } else {
                <p class="empty">{ &words.no_backend }</p>
            }
        </>
    }
}

/// The focus moves to the summary, out of the hidden form.
fn collapse_panel(panel: &NodeRef) -> Option<()> {
    let panel = panel.cast::<Element>()?;
    let summary = panel.first_element_child()?;
    summary.unchecked_into::<HtmlElement>().focus().ok()?;
    panel.remove_attribute("open").ok()
}

/// A `<select>` has the same `value` as an `<input>`.
fn value_of(form: &Element, name: &str) -> Option<String> {
    let field = form.query_selector(&format!("[name={name}]")).ok()??;
    Some(field.unchecked_into::<HtmlInputElement>().value())
}
