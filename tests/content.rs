//! Templates as a server draws them, with no browser and no chat.

use futures::executor::block_on;
use serde_json::{Value, json};
use yew::{LocalServerRenderer, prelude::*};
use yew_chatbot::{MessageView, MessageViewProps, Segment, TemplateContext};

/// Draws templates with a host that has its own way for charts, and declines the rest.
fn draw(templates: Value) -> String {
    let segments = templates.as_array().unwrap().iter().map(|template| json!({"type": "text", "template": template}));
    let segments: Vec<Segment> = serde_json::from_str(&Value::from_iter(segments).to_string()).unwrap();
    let render_template = |context: TemplateContext| {
        let title = context.template.object().string("title");
        (context.kind == "CHART").then(|| html! { <figure>{ title }</figure> })
    };
    let props = yew::props!(MessageViewProps { segments, render_template: Callback::from(render_template) });
    block_on(LocalServerRenderer::<MessageView>::with_props(props).hydratable(false).render())
}

#[test]
fn a_host_draws_the_templates_that_it_wants_and_declines_the_rest() {
    let html = draw(json!([{"type": "chart", "title": "Sales", "text": "Up 4%"}, {"type": "HINT", "text": "Joined"}]));
    assert!(html.contains("<figure>Sales</figure>") && html.contains("Joined"), "{html}");
    assert!(!html.contains("Up 4%"), "{html}");
}

#[test]
#[cfg(feature = "templates")]
fn cards_need_no_browser_and_without_a_chat_their_buttons_are_disabled() {
    let html = draw(json!([
        {"type": "TABLE", "table": {"columns": [{"header": "Day", "format": "DATE"}], "data": [["2026-03-01"]]}},
        {"type": "IMAGE", "originalContentUrl": "https://example.com/a.png"},
        {"type": "CHART", "title": "Sales", "quickReplies": [{"text": "More"}]},
    ]));
    assert!(html.contains("<td>2026-03-01</td>") && !html.contains("<img"), "{html}");
    let quick_reply = html.split('<').find(|tag| tag.contains("quick-reply")).unwrap();
    assert!(quick_reply.contains("disabled") && quick_reply.ends_with(">More"), "{html}");
}
