//! Restores the focus when a focused control is removed, as Stop is when a reply ends. The browser would otherwise
//! move it to the top of the host's page.

use wasm_bindgen::JsCast;
use web_sys::{Document, Element, Node};
use yew::prelude::*;

use super::context::{FocusTargets, RootElement, use_settings};
use crate::browser::{appearance, focus::focus};

/// If this render removes or disables the widget's focused control, focuses the thread or the composer.
#[hook]
pub fn use_focus_restore() {
    let (settings, RootElement(root)) = (use_settings(), use_context().unwrap_or_default());
    // Read before the render is applied, because browsers dispatch no event when the focused element is removed.
    let pending = use_mut_ref(|| None);
    if let Some(focused) = root.as_ref().and_then(|root| find_focused_descendant(&root.get()?))
        && let Some(fallback) = find_focus_fallback(&focused, &settings.focus)
    {
        pending.replace(Some((focused, fallback)));
    }
    use_effect(move || {
        if let Some((focused, fallback)) = pending.take()
            && (!focused.is_connected() || focused.matches(":disabled") == Ok(true))
            // The replacement of the control may have taken the focus already.
            && root.and_then(|root| find_focused_descendant(&root.get()?)).is_none_or(|current| current == focused)
        {
            focus(&fallback);
        }
    });
}

/// Returns a callback that focuses the composer, except on a touch screen, where that would open the keyboard.
#[hook]
pub fn use_focus_composer() -> Callback<()> {
    let settings = use_settings();
    use_callback(settings.focus.composer.clone(), |(), composer| {
        if !is_touch_screen() {
            composer.get().iter().for_each(focus);
        }
    })
}

/// `None` for the composer, which is never removed.
fn find_focus_fallback(focused: &Element, targets: &FocusTargets) -> Option<Node> {
    let (composer, thread) = (targets.composer.get(), targets.thread.get());
    match thread {
        _ if composer.as_ref() == Some(focused) => None,
        Some(thread) if thread.contains(Some(focused)) || is_touch_screen() => Some(thread),
        _ => composer.or(thread),
    }
}

pub fn find_focused_descendant(root: &Node) -> Option<Element> {
    // A shadow root has the same property as a document.
    let focused = root.get_root_node().unchecked_into::<Document>().active_element()?;
    // An iframe's active element may be stale while its parent has the focus.
    (root.contains(Some(&focused)) && focused.matches(":focus") == Ok(true)).then_some(focused)
}

fn is_touch_screen() -> bool {
    appearance::media("(pointer: coarse)").is_some_and(|coarse| coarse.matches())
}
