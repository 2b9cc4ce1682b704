//! An input request in the thread, after the user has responded to it.

use js_sys::Date;
use yew::prelude::*;

use crate::{
    browser::{appearance::window, intl::Formatter},
    model::{IString, InputRequest, InputResponse},
    presentation::{
        form::{Control, Form, TextFormat},
        i18n::Locale,
    },
};

pub fn render_input_response(request: &InputRequest, locale: &Locale) -> Html {
    let render_note = |id| html! { <div class="ycb-form-hint">{ locale.text(id) }</div> };
    let response = match &request.response {
        None => return Html::default(),
        Some(InputResponse::Decline) => render_note("input-declined"),
        Some(InputResponse::Cancel) => render_note("input-cancelled"),
        Some(InputResponse::Accept(json)) => {
            let form = Form::new(&request.schema);
            let rows = form.format_values(json, locale).into_iter().map(|(field, text)| {
                let is_date_time = matches!(field.control, Control::Text(TextFormat::DateTime));
                let text = is_date_time.then(|| format_local_time(&text, locale)).flatten().unwrap_or(text);
                html! {
                    <div class="ycb-argument">
                        if form.is_object {
                            <div class="ycb-argument-name" dir="auto">{ field.label() }</div>
                        }
                        <div class="ycb-argument-value" dir="auto">{ text }</div>
                    </div>
                }
            });
            rows.collect()
        }
    };
    html! {
        <div class="ycb-input-response" data-part="input-response">
            if let Some(message) = &request.message {
                <div class="ycb-form-title" dir="auto">{ message }</div>
            }
            { response }
        </div>
    }
}

/// Converts the RFC 3339 `text` to local time, in which the user entered it. `None` if it is invalid, and on a server.
fn format_local_time(text: &str, locale: &Locale) -> Option<IString> {
    window()?;
    let formatter = Formatter::new("DateTimeFormat", locale.tag(), r#"{"dateStyle":"medium","timeStyle":"short"}"#)?;
    formatter.format(&Date::parse(text).into()).map(Into::into)
}
