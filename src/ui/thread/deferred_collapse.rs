//! Defers automatic collapsing while the user has scrolled up, since it would move or hide the text being read.

use std::cell::Cell;

use yew::prelude::*;

use super::auto_scroll::SharedAutoScroll;

/// Returns `is_expanded`, except that a change to `false` takes effect only once the thread follows its end.
/// Outside a thread it takes effect immediately.
#[hook]
pub fn use_deferred_collapse(is_expanded: bool) -> bool {
    let (auto_scroll, update) = (use_context::<SharedAutoScroll>(), use_force_update());
    let was_expanded = use_memo((), |()| Cell::new(false));
    let mut is_deferred = false;
    if !is_expanded
        && was_expanded.get()
        && let Some(auto_scroll) = auto_scroll
        && let Some(auto_scroll) = auto_scroll.borrow().as_ref().filter(|auto_scroll| !auto_scroll.is_following())
    {
        auto_scroll.notify_on_resume(update);
        is_deferred = true;
    }
    was_expanded.set(is_expanded || is_deferred);
    was_expanded.get()
}
