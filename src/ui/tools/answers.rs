//! The user's answers to the question tools of a group. They are part of the conversation, so they show outside it.

use yew::prelude::*;

use super::use_tool_settings;
use crate::{
    model::{Paged, Shared, ToolCall},
    presentation::tool::{Answer, is_question_tool, list_answers},
    ui::{context::use_locale, pages::pages},
};

/// The answers in `calls`, except those of a tool that has its own renderer.
#[hook]
pub fn use_answers(calls: &Paged<Shared<ToolCall>>) -> Html {
    let (locale, settings) = (use_locale(), use_tool_settings());
    let render = use_callback((locale, settings), |call: Shared<ToolCall>, (locale, settings)| {
        let answers = list_answers(&call).into_iter().filter(|_| settings.renderers.of(&call).is_none());
        let cards = answers.map(|Answer { question, text }| {
            html! {
                <div class="ycb-input-response" data-part="input-response">
                    <div class="ycb-form-title" dir="auto">{ question }</div>
                    if let Some(text) = text {
                        <div class="ycb-argument"><div class="ycb-argument-value" dir="auto">{ text }</div></div>
                    } else {
                        <div class="ycb-form-hint">{ locale.text("input-declined") }</div>
                    }
                </div>
            }
        });
        cards.collect::<Html>()
    });
    let state = use_mut_ref(|| (Paged::default(), false));
    let (previous_calls, has_question) = &mut *state.borrow_mut();
    *has_question |=
        calls.changes(previous_calls).filter_map(|index| calls.get(index)).any(|call| is_question_tool(call));
    *previous_calls = calls.clone();
    if *has_question { pages(calls, &render) } else { Html::default() }
}
