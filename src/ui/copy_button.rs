//! The button that copies code, a payload or a message, and says how that went.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::{context::use_locale, icon::icon};
use crate::browser::clipboard;

const OUTCOME_SHOWN_MS: u32 = 2500;

const COPY: &str = "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5.5 15A1.5 1.5 0 0 1 4 13.5V6a2 2 0 0 1 2-2h7.5A1.5 1.5 0 0 1 15 5.5";
const COPIED: &str = "M5 12.5l4.5 4.5L19 7.5";

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Copied,
    Failed,
}

#[derive(Properties, PartialEq)]
pub struct CopyButtonProps {
    /// Asked at the click, so that nothing is built for a copy that nobody makes.
    pub text: Callback<(), String>,
    /// The accessible name, where "Copy" would not say what.
    #[prop_or_default]
    pub label: Option<AttrValue>,
}

#[component]
pub fn CopyButton(CopyButtonProps { text, label }: &CopyButtonProps) -> Html {
    let locale = use_locale();
    let outcome = use_state(|| None);
    use_effect_with(*outcome, {
        let outcome = outcome.setter();
        move |shown: &Option<Outcome>| {
            let timeout = shown.map(|_| Timeout::new(OUTCOME_SHOWN_MS, move || outcome.set(None)));
            move || drop(timeout)
        }
    });
    let onclick = {
        let (text, outcome) = (text.clone(), outcome.setter());
        move |_| {
            let (text, outcome) = (text.emit(()), outcome.clone());
            wasm_bindgen_futures::spawn_local(async move {
                outcome.set(Some(if clipboard::copy(&text).await { Outcome::Copied } else { Outcome::Failed }));
            });
        }
    };
    let label = label.clone().unwrap_or_else(|| locale.text("copy"));
    html! {
        <button type="button" class="ycb-icon-button" data-part="copy" aria-label={&label} title={&label} {onclick}>
            { icon(if *outcome == Some(Outcome::Copied) { COPIED } else { COPY }) }
            {
                match *outcome {
                    Some(Outcome::Copied) => html! { <span class="ycb-unseen" role="alert">{ locale.text("copy-done") }</span> },
                    Some(Outcome::Failed) => html! { <span class="ycb-copy-failed" role="alert">{ locale.text("copy-failed") }</span> },
                    None => Html::default(),
                }
            }
        </button>
    }
}
