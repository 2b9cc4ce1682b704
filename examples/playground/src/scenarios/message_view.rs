use serde_json::json;
use yew::prelude::*;
use yew_chatbot::{MessageView, Role, Segment};

use super::Demo;

/// Segments can be read from JSON, aparte's included.
#[component]
pub fn OneMessage(demo: &Demo) -> Html {
    let json = json!([
        {
            "type": "tool_call",
            "status": "resolved",
            "toolCall": {
                "id": "t1",
                "name": "get_weather",
                "input": { "city": "Tainan" },
            },
            "result": "Showers, 27 °C.",
        },
        { "type": "text", "content": demo.words.forecast },
    ]);
    let segments: Vec<Segment> =
        serde_json::from_value(json).expect("valid segments");
    html! {
        <MessageView id="a1" role={Role::Assistant} {segments}
                     name={&demo.words.assistant} class="sheet"
                     locale={&demo.locale} theme={demo.theme} />
    }
}
