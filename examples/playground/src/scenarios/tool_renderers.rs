use serde_json::json;
use yew::prelude::*;
use yew_chatbot::{
    MessageView, Segment, Shared, ToolCall, ToolCallStatus, ToolRenderers,
};

use super::Demo;

#[component]
pub fn Renderers(demo: &Demo) -> Html {
    let renderers = use_memo(demo.words.checking.clone(), |waiting| {
        let waiting = waiting.clone();
        ToolRenderers::new().with("get_weather", move |item| {
            html! { <Weather call={item.call} waiting={&waiting} /> }
        })
    });

    let is_done = use_state(|| false);
    let deliver =
        use_callback(is_done.setter(), |_, is_done| is_done.set(true));
    let mut call =
        ToolCall::new("t1", "get_weather", json!({ "city": demo.words.city }));
    if *is_done {
        call.status = ToolCallStatus::Completed;
        call.structured_result = Some(json!(27).into());
    }
    html! {
        <div class="sheet">
            <MessageView segments={vec![Segment::from(call)]}
                         tool_renderers={(*renderers).clone()}
                         locale={&demo.locale} theme={demo.theme} />
            <button class="button primary" onclick={deliver}>
                { &demo.words.deliver }
            </button>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct WeatherProps {
    call: Shared<ToolCall>,
    waiting: AttrValue,
}

#[component]
fn Weather(WeatherProps { call, waiting }: &WeatherProps) -> Html {
    let is_metric = use_state(|| true);
    let switch = use_callback(is_metric.clone(), |_, is| is.set(!**is));
    let celsius = call
        .structured_result
        .as_ref()
        .and_then(|result| result.deserialize::<i32>().ok());
    let degrees = celsius.map(|c| if *is_metric { c } else { c * 9 / 5 + 32 });
    html! {
        <div class="weather">
            <p>
                if let Some(degrees) = degrees {
                    <strong>{ degrees }{ "°" }</strong>
                    { call.argument("city") }
                } else {
                    { waiting }
                }
            </p>
            <button class="button" onclick={switch}>
                { if *is_metric { "°C" } else { "°F" } }
            </button>
        </div>
    }
}
