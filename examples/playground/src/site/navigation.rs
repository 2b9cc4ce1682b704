//! The list of scenarios: links on a wide screen, a menu on a narrow one.

use std::rc::Rc;

use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::Address;
use crate::{
    agent::Script,
    language::Words,
    scenarios::{self, SECTIONS, Scenario},
};

#[derive(Properties, PartialEq)]
pub struct NavigationProps {
    pub address: Address,
    pub words: Rc<Words>,
}

#[component]
pub fn Navigation(
    &NavigationProps { address, ref words }: &NavigationProps,
) -> Html {
    let sections = use_memo(address.language, |language| {
        let titled = |scenario: &'static Scenario| {
            (scenario, language.read::<Script>(scenario.script).title)
        };
        SECTIONS.map(|section| section.iter().map(titled).collect::<Vec<_>>())
    });
    let menu = use_node_ref();
    // Once a person has chosen, a select no longer follows the `selected` attributes.
    use_effect_with((menu.clone(), address.scenario.name), |(menu, name)| {
        if let Some(menu) = menu.cast::<HtmlSelectElement>() {
            menu.set_value(name);
        }
    });
    let onchange = move |event: Event| {
        let scenario = scenarios::find(
            &event.target_unchecked_into::<HtmlSelectElement>().value(),
        );
        Address { scenario, ..address }.go();
    };
    let sections = words.sections.iter().zip(sections.iter());
    html! {
        <nav class="scenarios" aria-label={&words.scenarios}>
            <select ref={menu} aria-label={&words.scenarios} {onchange}>
                for (heading, scenarios) in sections.clone() {
                    <optgroup label={heading}>
                        for (scenario, title) in scenarios {
                            <option value={scenario.name}>{ title }</option>
                        }
                    </optgroup>
                }
            </select>
            for (heading, scenarios) in sections {
                <section>
                    <h2>{ heading }</h2>
                    for &(scenario, ref title) in scenarios {
                        <a href={Address { scenario, ..address }.href()}
                           aria-current={(scenario == address.scenario).then_some("page")}>{ title }</a>
                    }
                </section>
            }
        </nav>
    }
}
