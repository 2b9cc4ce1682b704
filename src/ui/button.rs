//! The two shapes of button that the frame is made of.

use yew::prelude::*;

use super::icon::icon;

/// A button that shows only the icon `path`. `label` is its name and its tooltip.
pub fn icon_button(
    class: &'static str,
    part: &'static str,
    path: &'static str,
    label: AttrValue,
    onclick: Callback<MouseEvent>,
) -> Html {
    html! {
        <button type="button" class={classes!("ycb-icon-button", class)} data-part={part} aria-label={&label}
            title={label} {onclick}>{ icon(path) }</button>
    }
}

/// A button that shows `label`.
pub fn button(class: &'static str, part: &'static str, label: AttrValue, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} data-part={part} dir="auto" {onclick}>{ label }</button> }
}
