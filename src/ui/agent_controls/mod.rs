//! The composer's controls for what an agent offers: slash commands, settings and usage.

mod command_menu;
mod config_select;
mod usage_meter;

pub use command_menu::use_command_menu;
use config_select::ConfigSelect;
use usage_meter::UsageMeter;
use yew::prelude::*;

use super::{context::use_settings, lazy_content::lazy_html, use_chat::use_selector};
use crate::{
    browser::Chat,
    engine::ChatState,
    model::{ConfigOption, IArray, Usage},
};

/// The last user message, its reply and the reply before it.
const USAGE_MESSAGE_COUNT: usize = 3;

#[derive(Properties, PartialEq)]
pub struct AgentControlsProps {
    pub chat: Chat,
}

/// The row below the text field. It is absent while it would be empty.
#[component]
pub fn AgentControls(AgentControlsProps { chat }: &AgentControlsProps) -> Html {
    let settings = use_settings();
    let options = use_selector(Some(chat), |state| state.config_options.clone());
    let usage = use_selector(settings.show_usage.then_some(chat), find_latest_usage);
    if options.is_empty() && usage.is_none() {
        return Html::default();
    }
    let is_disabled = settings.is_read_only;
    lazy_html!(agent_controls, |chat: Chat, options: IArray<ConfigOption>, usage: Option<Usage>, is_disabled: bool| {
        render_controls(&chat, &options, usage, is_disabled)
    })
}

fn render_controls(chat: &Chat, options: &IArray<ConfigOption>, usage: Option<Usage>, is_disabled: bool) -> Html {
    html! {
        <div class="ycb-agent-controls">
            for option in options.iter() {
                <ConfigSelect key={option.id.as_str()} {chat} option={option.clone()} {is_disabled} />
            }
            if let Some(usage) = usage {
                <UsageMeter {usage} />
            }
        </div>
    }
}

fn find_latest_usage(state: &ChatState) -> Option<Usage> {
    state
        .messages
        .iter()
        .rev()
        .take(USAGE_MESSAGE_COUNT)
        .find_map(|message| Some(Usage::clone(message.usage.as_ref()?)))
}
