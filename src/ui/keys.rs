//! Distinguishes the keys and clicks that are meant for the chat from those that are not.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

/// The `keyCode` of a key that an input method has taken.
const IME_KEY_CODE: u32 = 229;
/// Outlasts a double tap.
const COOLDOWN_MS: u32 = 400;
/// A text of at most this many bytes fits three lines on the narrowest screen.
const SHORT_TEXT: usize = 80;

/// Whether an input method owns this key. Safari ends the composition first, so there only the code tells.
pub fn is_for_input_method(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == IME_KEY_CODE
}

/// Whether this is the Enter that sends a field's text.
pub fn is_submit(event: &KeyboardEvent) -> bool {
    event.key() == "Enter" && !event.shift_key() && !is_for_input_method(event)
}

/// Whether this is `key` with no modifier.
pub fn is_plain_key(event: &KeyboardEvent, key: &str) -> bool {
    let has_modifier = event.shift_key() || event.ctrl_key() || event.alt_key() || event.meta_key();
    event.key() == key && !has_modifier && !is_for_input_method(event)
}

/// Calls `action` on Escape, and marks the key as handled so that it does not also close a launcher or a dialog around
/// the widget.
pub fn on_escape(action: Callback<()>) -> Callback<KeyboardEvent> {
    Callback::from(move |event: KeyboardEvent| {
        if is_plain_key(&event, "Escape") {
            event.prevent_default();
            event.stop_propagation();
            action.emit(());
        }
    })
}

/// Ignores the tail of a double click, which lands on whatever the first click put under the pointer.
pub fn first_click(action: Callback<()>) -> Callback<MouseEvent> {
    Callback::from(move |event: MouseEvent| {
        if event.detail() <= 1 {
            action.emit(());
        }
    })
}

/// A flag that clears itself soon after it is set, for controls that must ignore the tail of a double tap. Unlike a
/// double click, that is not always counted as one.
#[hook]
pub fn use_click_cooldown() -> UseStateHandle<bool> {
    let is_cooling_down = use_state(|| false);
    let setter = is_cooling_down.setter();
    use_effect_with(*is_cooling_down, move |&has_begun| {
        let end = has_begun.then(|| Timeout::new(COOLDOWN_MS, move || setter.set(false)));
        move || drop(end)
    });
    is_cooling_down
}

/// The `tabindex` of a box that scrolls when `text` is long. Without one, Safari's keyboard cannot reach the rest.
pub fn tab_stop_if_long(text: &str) -> Option<&'static str> {
    (text.len() > SHORT_TEXT || text.contains('\n')).then_some("0")
}
