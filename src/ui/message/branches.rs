//! Switches between the versions of an edited or regenerated message.

use web_sys::Element;
use yew::prelude::*;

use crate::{
    browser::{Chat, focus::focus},
    model::{BranchPosition, Message},
    ui::{
        context::{use_locale, use_settings},
        icon::icon,
        lazy_content::lazy_html,
        use_chat::use_selector,
    },
};

const PREVIOUS: &str = "M14.5 6l-6 6 6 6";
const NEXT: &str = "M9.5 6l6 6-6 6";

#[derive(Clone, Properties, PartialEq)]
pub struct BranchPickerProps {
    pub chat: Chat,
    pub message_id: AttrValue,
    pub position: BranchPosition,
}

#[component]
pub fn BranchPicker(BranchPickerProps { chat, message_id, position }: &BranchPickerProps) -> Html {
    let (locale, settings, node) = (use_locale(), use_settings(), use_node_ref());
    let can_branch = use_selector(Some(chat), |state| state.can_branch);
    let BranchPosition { fork_id, index, count, .. } = position;
    // Another version is another component, so the one that was clicked passes the focus on.
    let focus_request = &settings.focus.branch_button;
    use_effect_with((position.clone(), node.clone(), focus_request.clone()), |(position, node, request)| {
        let request = request.borrow_mut().take_if(|(fork_id, _)| *fork_id == position.fork_id);
        if let Some(((_, part), picker)) = request.zip(node.cast::<Element>()) {
            let selectors = [format!("[data-part={part}]:enabled"), "button:enabled".to_owned()];
            selectors.iter().find_map(|selector| picker.query_selector(selector).ok()?).inspect(|it| focus(it));
        }
    });
    let render_button = |part: &'static str, path, target: Option<usize>| {
        let (chat, message_id, fork_id, request) =
            (chat.clone(), message_id.clone(), fork_id.clone(), focus_request.clone());
        let onclick = target.filter(|_| can_branch).map(|target| {
            Callback::from(move |_| {
                request.replace(Some((fork_id.clone(), part)));
                chat.select_branch(&message_id, target);
            })
        });
        let label = locale.text(part);
        html! {
            <button type="button" class="ycb-icon-button" data-part={part} aria-label={&label} title={label}
                disabled={onclick.is_none()} {onclick}>{ icon(path) }</button>
        }
    };
    let label = locale.format("branch-label", &[("position", (index + 1).into()), ("total", count.into())]);
    html! {
        <div ref={node} class="ycb-branches" role="group" aria-label={label}>
            { render_button("branch-previous", PREVIOUS, index.checked_sub(1)) }
            <span data-part="branch-position" dir="ltr" translate="no">{ format!("{} / {count}", index + 1) }</span>
            { render_button("branch-next", NEXT, Some(index + 1).filter(|next| next < count)) }
        </div>
    }
}

/// Nothing for a message that has one version.
pub fn render_branch_picker(message: &Message, chat: Option<&Chat>) -> Option<Html> {
    let position = message.branch.as_ref().filter(|position| position.count > 1)?;
    let props = BranchPickerProps { chat: chat?.clone(), message_id: message.id.clone(), position: position.clone() };
    Some(lazy_html!(branches, |props: BranchPickerProps| html! { <BranchPicker ..props /> }))
}
