//! An input request, as a form.

use yew::prelude::*;

use crate::{
    browser::{Chat, focus::focus},
    model::{InputRequest, InputResponse, Shared},
    presentation::form::{FieldValue, Form},
    ui::{context::use_locale, form::SchemaForm, icon::icon, keys},
};

const QUESTION_MARK: &str =
    "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM9.5 9.6a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2.9-1.2 1.7M12 16.6v.1";

#[derive(Properties, PartialEq)]
pub struct InputRequestFormProps {
    pub chat: Chat,
    pub request: Shared<InputRequest>,
    /// Set after a response, while the buttons ignore the rest of a double tap.
    pub cooldown: UseStateHandle<bool>,
}

#[component]
pub fn InputRequestForm(InputRequestFormProps { chat, request, cooldown }: &InputRequestFormProps) -> Html {
    let (locale, panel) = (use_locale(), use_node_ref());
    // By content, so that a replay of the same request keeps what the user has entered.
    let form = use_memo((request.id.clone(), request.schema.as_str().to_owned()), |_| {
        Shared::new(Form::with_draft(request, chat.form_draft().as_ref()))
    });
    let on_change = {
        let (chat, form, request) = (chat.clone(), form.clone(), request.clone());
        move |values: Vec<FieldValue>| chat.keep_form_draft(Some(form.encode_draft(&request, &values)))
    };
    let respond = {
        let (chat, id, panel, cooldown) = (chat.clone(), request.id.clone(), panel.clone(), cooldown.clone());
        Callback::from(move |response| {
            if !*cooldown {
                // Off the button, where a second Enter would submit the next form.
                panel.get().iter().for_each(focus);
                cooldown.set(true);
                chat.keep_form_draft(None);
                chat.respond(&id, response);
            }
        })
    };
    let heading = locale.text("input-heading");
    html! {
        <div ref={panel} class="ycb-approval ycb-input-request" data-part="input-request" role="group"
            aria-label={&heading} tabindex="-1">
            <div class="ycb-approval-kind">{ icon(QUESTION_MARK) }<span>{ &heading }</span></div>
            if let Some(message) = request.message.as_ref().filter(|message| !message.trim().is_empty()) {
                <div class="ycb-approval-title" dir="auto" tabindex={keys::tab_stop_if_long(message)}>{ message }</div>
            }
            <SchemaForm form={&*form} label={heading} submit_label={locale.text("question-submit")}
                is_submit_disabled={**cooldown} {on_change} on_submit={respond.reform(InputResponse::Accept)}>
                <button type="button" class="ycb-button" data-part="input-decline" disabled={**cooldown}
                    onclick={keys::first_click(respond.reform(|()| InputResponse::Decline))}>{ locale.text("input-decline") }</button>
            </SchemaForm>
        </div>
    }
}
