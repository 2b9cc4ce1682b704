use yew::prelude::*;
use yew_chatbot::{Chatbot, ToolCallItemData, ToolRenderers};

use super::Demo;

/// Until there is a result, the built-in row stands in.
fn render_order(item: ToolCallItemData, action: &AttrValue) -> Html {
    let (Some(result), Some(chat)) = (&item.result, item.chat.clone()) else {
        return item.render_default_row();
    };
    let order = result.json().object();
    let message = action.to_string();
    html! {
        <div class="weather">
            <p><b>{ order.string("id") }</b><br />{ order.string("status") }</p>
            <button class="button" onclick={move |_| chat.send(&message)}>
                { action }
            </button>
        </div>
    }
}

#[component]
pub fn OrderCard(demo: &Demo) -> Html {
    let renderers = use_memo(demo.words.check_again.clone(), |action| {
        let action = action.clone();
        ToolRenderers::new()
            .with("get_order", move |item| render_order(item, &action))
    });
    html! { <Chatbot tool_renderers={&*renderers} ..demo.chatbot() /> }
}
