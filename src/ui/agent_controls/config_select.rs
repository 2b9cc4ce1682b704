//! The picker for one setting of the agent, such as its model or mode.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::{
    browser::Chat,
    model::{ConfigChoice, ConfigOption},
    ui::context::use_locale,
};

#[derive(Properties, PartialEq)]
pub struct ConfigSelectProps {
    pub chat: Chat,
    pub option: ConfigOption,
    pub is_disabled: bool,
}

/// Shows only a value that the agent has confirmed, since a mode can decide what runs without approval.
#[component]
pub fn ConfigSelect(ConfigSelectProps { chat, option, is_disabled }: &ConfigSelectProps) -> Html {
    let (locale, node) = (use_locale(), use_node_ref());
    use_effect_with((node.clone(), option.clone()), |(node, option)| {
        node.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_value(&option.value));
    });
    let onchange = {
        let (chat, id, value) = (chat.clone(), option.id.clone(), option.value.clone());
        move |event: Event| {
            let select: HtmlSelectElement = event.target_unchecked_into();
            let requested_value = select.value();
            select.set_value(&value);
            chat.set_config_option(&id, &requested_value.into());
        }
    };
    let label = match option.category.as_deref() {
        Some("model") => locale.text("config-model"),
        Some("mode") => locale.text("config-mode"),
        _ if option.name.is_empty() => option.id.clone(),
        _ => option.name.clone(),
    };
    let selected = option.choices.iter().find(|choice| choice.value == option.value);
    let description = selected.and_then(|choice| choice.description.clone()).or(option.description.clone());
    html! {
        <label class="ycb-config" title={description}>
            <span>{ &label }</span>
            <select ref={node} data-part="config-option" data-id={&option.id} data-category={option.category.clone()}
                aria-label={label} disabled={*is_disabled} {onchange}>
                if selected.is_none() {
                    <option value={&option.value}>{ &option.value }</option>
                }
                { for option.choices.chunk_by(|first, second| first.group == second.group).map(render_group) }
            </select>
        </label>
    }
}

fn render_group(choices: &[ConfigChoice]) -> Html {
    let options = choices.iter().map(|choice| {
        html! { <option value={&choice.value} title={choice.description.clone()}>{ &choice.name }</option> }
    });
    match choices.first().and_then(|choice| choice.group.clone()) {
        Some(label) => html! { <optgroup {label}>{ for options }</optgroup> },
        None => options.collect(),
    }
}
