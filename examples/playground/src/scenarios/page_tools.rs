use serde_json::{Value, json};
use yew::prelude::*;
use yew_chatbot::{Chatbot, Tool, ToolDefinition, ToolLabels};

use super::Demo;

fn takes_text(argument: &str) -> Value {
    json!({
        "type": "object",
        "properties": { argument: { "type": "string" } },
        "required": [argument],
    })
}

fn weather() -> Tool {
    let tool = ToolDefinition::new(
        "get_weather",
        "The weather now.",
        takes_text("city"),
    );
    Tool::new(tool, async |call, _abort| {
        let city = call.argument("city").ok_or("no city")?;
        Ok(format!("Showers, 27 °C in {city}.").into())
    })
}

fn pin_note(note: UseStateSetter<Option<AttrValue>>) -> Tool {
    let tool =
        ToolDefinition::new("pin_note", "Pins a note.", takes_text("text"));
    Tool::new(tool, move |call, _abort| {
        note.set(call.argument("text"));
        async { Ok("Pinned.".into()) }
    })
}

#[component]
pub fn PageTools(demo: &Demo) -> Html {
    let note = use_state(|| None);
    let tools = use_memo(note.setter(), |note| {
        vec![weather(), pin_note(note.clone()).needs_approval()]
    });
    let tool_labels = ToolLabels::new()
        .with("get_weather", &demo.words.weather_label)
        .with("pin_note", &demo.words.note_label);
    html! {
        <>
            if let Some(note) = &*note {
                <p class="note">{ note }</p>
            }
            <Chatbot tools={(*tools).clone()} {tool_labels}
                     ..demo.chatbot() />
        </>
    }
}
