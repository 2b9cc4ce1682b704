use serde_json::Value;
use yew::prelude::*;
use yew_chatbot::{Chatbot, TemplateContext};

use super::Demo;

/// `None` leaves a template to the widget.
fn bar_chart(card: TemplateContext) -> Option<Html> {
    if card.kind != "CHART" {
        return None;
    }
    let chart: Value = card.template.deserialize().ok()?;
    let bars = chart["chartOptions"][0]["spec"]["data"]["values"].as_array()?;
    let max = bars.iter().filter_map(|bar| bar["value"].as_u64()).max()?;
    Some(html! {
        <figure class="chart">
            <figcaption>{ chart["title"].as_str() }</figcaption>
            for bar in bars {
                <span>{ bar["label"].as_str() }</span>
                <progress value={bar["value"].to_string()}
                          max={max.to_string()} aria-hidden="true" />
                <span>{ bar["value"].to_string() }</span>
            }
        </figure>
    })
}

#[component]
pub fn DataCards(demo: &Demo) -> Html {
    let render_template = use_callback((), |card, ()| bar_chart(card));
    html! { <Chatbot {render_template} ..demo.chatbot() /> }
}
