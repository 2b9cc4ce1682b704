//! The running scenario, at the chosen width.

use std::rc::Rc;

use yew::prelude::*;
use yew_chatbot::{SharedTransport, Theme};

use super::{Address, address::WIDTHS, switch};
use crate::{
    agent::{Agent, Script},
    language::Words,
    scenarios::Demo,
};

#[derive(Properties, PartialEq)]
pub struct StageProps {
    pub address: Address,
    pub script: Rc<Script>,
    pub words: Rc<Words>,
}

#[component]
pub fn Stage(
    &StageProps { address, ref script, ref words }: &StageProps,
) -> Html {
    let take = use_state(|| 0);
    let server = use_memo(*take, |_| {
        let agent = Agent::new(script.clone());
        (agent.clone(), SharedTransport::new(agent))
    });
    let (agent, transport) = &*server;
    // A change of language keeps the conversation, and reaches the agent's next reply.
    agent.learn(script.clone());
    let restart = use_callback(take.clone(), |_, take| take.set(**take + 1));

    let demo = Demo {
        transport: transport.clone(),
        script: script.clone(),
        locale: address.language.tag.into(),
        theme: if address.is_dark { Theme::Dark } else { Theme::Light },
        words: words.clone(),
    };
    let widths = WIDTHS.map(|width| {
        let name =
            if width == "full" { words.full.clone() } else { width.into() };
        (name, Address { width, ..address })
    });
    html! {
        <section class="pane stage" aria-label={&words.preview}>
            <div class="bar">
                { switch(&words.width, widths, address) }
                <button onclick={restart}>{ &words.restart }</button>
            </div>
            <div id="preview" class="floor" tabindex="-1">
                <div key={*take} class="device">{ (address.scenario.view)(demo) }</div>
            </div>
            if script.is_scripted() {
                <p class="caption">{ &words.scripted }</p>
            }
        </section>
    }
}
