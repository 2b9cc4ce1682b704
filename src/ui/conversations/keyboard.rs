//! Moves the focus between the rows, of which only one is a tab stop.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

const ROW_BUTTON: &str = ".ycb-conversation-open";

/// Handles the arrow keys, Home and End on a row, and ArrowDown in the search field.
pub fn navigate_rows(list: &NodeRef, event: &KeyboardEvent) {
    let target: Element = event.target_unchecked_into();
    let buttons = list_row_buttons(list);
    let index = buttons.iter().position(|button| **button == target);
    let next_index = match (event.key().as_str(), index) {
        ("ArrowDown", None) if target.matches("[type=search]") == Ok(true) && !event.is_composing() => 0,
        ("ArrowDown", Some(index)) => index + 1,
        ("ArrowUp", Some(index)) => index.saturating_sub(1),
        ("Home", Some(_)) => 0,
        ("End", Some(_)) => buttons.len() - 1,
        _ => return,
    };
    event.prevent_default();
    _ = buttons.get(next_index).map(HtmlElement::focus);
}

/// Focuses the row `index`, or the list's first button if there is no such row.
pub fn focus_row(list: &NodeRef, index: usize) {
    let find_first_button = || list.cast::<Element>()?.query_selector("button").ok()??.dyn_into().ok();
    _ = list_row_buttons(list).into_iter().nth(index).or_else(find_first_button).map(|button| button.focus());
}

/// Calls `action` on Escape, and keeps that key from also closing a drawer or a launcher around the target.
pub fn handle_escape(event: &KeyboardEvent, action: impl FnOnce()) {
    if event.key() == "Escape" {
        event.stop_propagation();
        if !event.is_composing() {
            event.prevent_default();
            action();
        }
    }
}

fn list_row_buttons(list: &NodeRef) -> Vec<HtmlElement> {
    let nodes = list.cast::<Element>().and_then(|list| list.query_selector_all(ROW_BUTTON).ok());
    let nodes = nodes.iter().flat_map(|nodes| (0..nodes.length()).filter_map(|index| nodes.item(index)));
    nodes.map(JsCast::unchecked_into).collect()
}
