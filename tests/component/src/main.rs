//! The app of tests/browser/component.spec.js. Its options are a JSON object in the URL's fragment.

use gloo::{events::EventListener, utils::window};
use percent_encoding::percent_decode_str;
use yew::prelude::*;
use yew_chatbot::{ChatEvent, ChatOptions, Chatbot, Config, Json, Persist, use_chat};

fn read_options() -> Json {
    let fragment = window().location().hash().unwrap_or_default();
    percent_decode_str(fragment.trim_start_matches('#')).decode_utf8_lossy().parse().unwrap_or_default()
}

#[component]
fn App() -> Html {
    let options = use_state(read_options);
    let setter = options.setter();
    use_memo((), |()| EventListener::new(&window(), "hashchange", move |_| setter.set(read_options())));
    html! {
        if !options.object().flag("isUnmounted") {
            <Widget options={(*options).clone()} />
        }
    }
}

#[derive(Properties, PartialEq)]
struct WidgetProps {
    options: Json,
}

#[component]
fn Widget(WidgetProps { options }: &WidgetProps) -> Html {
    let options = options.object();
    let endpoint = options.string("endpoint").unwrap_or_default();
    let config = match options.text("protocol").as_deref() {
        Some("asgard") => Config::asgard(endpoint).greeting(false),
        Some("ag-ui") => Config::ag_ui(endpoint),
        Some("openai") => Config::openai(endpoint, "m"),
        _ => Config::ai_sdk(endpoint),
    };
    let conversation_id = use_state(AttrValue::default);
    let on_event = use_callback(conversation_id.setter(), |event, setter| {
        if let ChatEvent::Conversation { id } = event {
            setter.set(id);
        }
    });
    let chat = use_chat(ChatOptions {
        channel: options.string("channel"),
        user: options.string("user"),
        persist: if options.flag("isLocal") { Persist::Local } else { Persist::default() },
        conversations: options.flag("conversations"),
        history: options.json("history").map(Into::into),
        on_event: Some(on_event),
        ..options.json("body").into_iter().fold(config, Config::body).into()
    });
    let forget = use_callback(chat.chat(), |_, chat| chat.forget());
    html! {
        <>
            <button onclick={forget}>{ "Forget" }</button>
            <output id="conversation">{ &*conversation_id }</output>
            <Chatbot {chat} />
        </>
    }
}

fn main() {
    yew::Renderer::<App>::new().render();
}
