use web_sys::HtmlInputElement;
use yew::prelude::*;
use yew_chatbot::{
    ApprovalPanel, ChatOptions, ChatProvider, ChatState, Config, Markdown,
    Thread, use_chat_context, use_chat_selector, use_chat_when,
};

use super::Demo;
use crate::agent::ENDPOINT;

/// Each part is styled wherever it is placed.
#[component]
pub fn TwoPanes(demo: &Demo) -> Html {
    let options = ChatOptions {
        transport: Some(demo.transport.clone()),
        ..Config::asgard(ENDPOINT).into()
    };
    // The parts subscribe by themselves.
    let chat = use_chat_when(options, |_, _| false);
    html! {
        <ChatProvider {chat} locale={&demo.locale} theme={demo.theme}>
            <div class="two-panes">
                <Thread starter_prompts={vec![demo.script.prompt.clone()]} />
                <div class="controls">
                    <Markdown text={demo.words.brief.clone()} />
                    <ApprovalPanel />
                    <CommandLine ..demo.clone() />
                </div>
            </div>
        </ChatProvider>
    }
}

/// A custom composer. A delta does not render it.
#[component]
fn CommandLine(demo: &Demo) -> Html {
    let (chat, input) = (use_chat_context(), use_node_ref());
    let can_stop = use_chat_selector(ChatState::can_stop);
    let Some(chat) = chat else { return Html::default() };
    let onsubmit = {
        let (chat, input) = (chat.clone(), input.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            if let Some(input) = input.cast::<HtmlInputElement>() {
                chat.send(input.value());
                input.set_value("");
            }
        }
    };
    let words = &demo.words;
    html! {
        <form class="command-line" {onsubmit}>
            <input ref={input} aria-label={&words.instruction}
                   placeholder={&words.instruction} />
            <button class="button primary">{ &words.run }</button>
            if can_stop {
                <button type="button" class="button" onclick={move |_| chat.stop()}>
                    { &words.stop }
                </button>
            }
        </form>
    }
}
