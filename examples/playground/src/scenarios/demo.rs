//! What the playground hands to each scenario.

use std::rc::Rc;

use gloo::utils::window;
use yew::prelude::*;
use yew_chatbot::{
    ChatbotProps, Config, History, Message, SharedTransport, Theme,
};

use crate::{
    agent::{ENDPOINT, Protocol, Script},
    language::Words,
};

#[derive(Clone, Properties, PartialEq)]
pub struct Demo {
    pub locale: AttrValue,
    pub theme: Theme,
    pub words: Rc<Words>,
    pub script: Rc<Script>,
    /// Reaches the scripted agent instead of the network.
    pub transport: SharedTransport,
}

impl Demo {
    /// The looks that every scenario shares.
    pub fn looks(&self) -> ChatbotProps {
        let own_host =
            AttrValue::from(window().location().hostname().unwrap_or_default());
        yew::props!(ChatbotProps {
            locale: self.locale.clone(),
            theme: self.theme,
            allowed_image_hosts: vec![own_host],
            extras_url: "extras",
        })
    }

    /// A chat with the scripted agent.
    pub fn chatbot(&self) -> ChatbotProps {
        let Script { protocol, prompt, greeting, .. } = &*self.script;
        let plays_at_once = *protocol == Protocol::Asgard && greeting.is_none();
        ChatbotProps {
            config: Some(match protocol {
                Protocol::Asgard => Config::asgard(ENDPOINT),
                Protocol::AiSdk => Config::ai_sdk(ENDPOINT),
            }),
            transport: Some(self.transport.clone()),
            title: Some(self.words.agent.clone()),
            history: History::from(Vec::from_iter(
                plays_at_once.then(|| Message::user(prompt)),
            )),
            starter_prompts: vec![prompt.clone()].into(),
            ..self.looks()
        }
    }

    /// Shows what `on_event` heard, if anything.
    pub fn received(&self, event: Option<&str>) -> Html {
        html! {
            if let Some(event) = event {
                <div class="panel"><h2>{ &self.words.events }</h2><code>{ event }</code></div>
            }
        }
    }
}
