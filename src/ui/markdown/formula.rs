//! A formula: its source until it is typeset, and for good if it cannot be.

use web_sys::Element;
use yew::prelude::*;

use crate::{browser::extras, model::IString, ui::context::use_settings};

#[derive(Properties, PartialEq)]
pub struct FormulaProps {
    pub tex: IString,
    pub source: IString,
    pub is_display: bool,
}

#[component]
pub fn Formula(FormulaProps { tex, source, is_display }: &FormulaProps) -> Html {
    let settings = use_settings();
    let target = use_node_ref();
    let typeset = use_state(|| None);
    use_effect_with((settings.extras_url.clone(), source.clone()), {
        let (tex, is_display, target, typeset) = (tex.clone(), *is_display, target.clone(), typeset.setter());
        move |(folder, source)| {
            let (Some(folder), Some(target)) = (folder.clone(), target.cast::<Element>()) else { return };
            let source = source.clone();
            wasm_bindgen_futures::spawn_local(async move {
                typeset.set(extras::typeset(&folder, &tex, is_display, &target).await.map(|()| source));
            });
        }
    });

    let is_typeset = typeset.as_ref() == Some(source);
    let class = if *is_display { "ycb-maths ycb-maths-display" } else { "ycb-maths" };
    html! {
        <span {class} tabindex={is_display.then_some("0")} translate="no">
            <span ref={target} hidden={!is_typeset} />
            if !is_typeset { <span>{ source }</span> }
        </span>
    }
}
