//! A question template: a form whose answer is sent as an ordinary message.

use web_sys::Element;
use yew::prelude::*;

use super::{Perform, fold};
use crate::{
    model::{Json, Shared},
    presentation::{
        form::Form,
        template::{Action, compose_answers},
    },
    ui::{content::focus_thread, context::use_locale, form::use_form, keys::is_submit},
};

#[derive(Properties, PartialEq)]
pub struct QuestionsProps {
    pub schema: Json,
    /// No message follows yet.
    pub is_last: bool,
    pub perform: Option<Perform>,
}

#[component]
pub fn Questions(QuestionsProps { schema, is_last, perform }: &QuestionsProps) -> Html {
    let locale = use_locale();
    // By content, because the template is read again on each render of its message.
    let form = use_memo(schema.as_str().to_owned(), |_| Shared::new(Form::new(schema)));
    let handle = use_form(&form);
    // During a reply the answer waits in the queue, so no message follows yet.
    let is_sent = use_state(|| false);
    let is_open = *is_last && !*is_sent;
    let fields = html! { <div class="ycb-form-fields">{ handle.render_fields(!is_open, &locale) }</div> };
    if !is_open {
        let title = match form.fields.as_slice() {
            [only] => only.label().clone(),
            several => locale.format("question-folded", &[("count", several.len().into())]),
        };
        return html! { <div class="ycb-card" data-part="card">{ fold(title, html! { <form>{ fields }</form> }) }</div> };
    }

    let message = compose_answers(&form, &handle.values(), &locale);
    let send = perform.clone().filter(|_| !message.is_empty()).map(|perform| {
        Callback::from(move |event: Event| {
            focus_thread(&event);
            is_sent.set(true);
            perform.emit(Action::Send(message.clone().into()));
        })
    });
    // With several questions, Enter in the first would send the rest unanswered.
    let onkeydown = send.clone().filter(|_| form.fields.len() == 1).map(|send| {
        move |event: KeyboardEvent| {
            if event.target_unchecked_into::<Element>().tag_name() == "INPUT" && is_submit(&event) {
                send.emit(event.into());
            }
        }
    });
    // The `<form>` only separates its radio groups from those of other cards.
    html! {
        <form class="ycb-card ycb-questions" data-part="card" onsubmit={|event: SubmitEvent| event.prevent_default()}
            onkeydown={onkeydown.map(Callback::from)}>
            { fields }
            <button type="button" class="ycb-button ycb-primary" data-part="answer" disabled={send.is_none()}
                onclick={send.map(|send| send.reform(MouseEvent::into))}>{ locale.text("question-submit") }</button>
        </form>
    }
}
