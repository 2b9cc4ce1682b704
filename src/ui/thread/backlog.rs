//! Renders a long conversation from its end.

use std::cell::RefCell;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use crate::model::PAGE;

/// A conversation that arrives all at once shows this many of its newest pages first.
const FIRST_PAGES: usize = 2;
/// Its older pages wait until those are on screen, and then come one at a time.
const FIRST_PAUSE_MS: u32 = 150;
const PAUSE_MS: u32 = 4;

/// How much of the conversation has been rendered.
#[derive(Default)]
struct Backlog {
    messages: usize,
    first_page: usize,
    has_begun: bool,
}

/// The first page to render, which counts down to 0 after a long conversation has arrived. The pages before
/// `first_loaded_page` are left out. Another `epoch` is another conversation.
#[hook]
pub fn use_first_page(messages: usize, first_loaded_page: usize, epoch: u64) -> usize {
    let backlog = use_memo(epoch, |_| RefCell::<Backlog>::default());
    let update = use_force_update();
    let first_page = {
        let mut backlog = backlog.borrow_mut();
        let newest = messages.div_ceil(PAGE).saturating_sub(FIRST_PAGES);
        // A replay comes in large pieces. Rendering one whole would block the page, so the backlog starts again.
        if messages > backlog.messages + FIRST_PAGES * PAGE || newest < backlog.first_page {
            *backlog = Backlog { first_page: newest, ..Backlog::default() };
        }
        backlog.messages = messages;
        backlog.first_page.max(first_loaded_page)
    };
    use_effect_with((first_page, first_loaded_page, epoch), move |_| {
        let pause = if backlog.borrow().has_begun { PAUSE_MS } else { FIRST_PAUSE_MS };
        let next = first_page.checked_sub(1).filter(|&earlier| earlier >= first_loaded_page).map(|earlier| {
            Timeout::new(pause, move || {
                let messages = backlog.borrow().messages;
                backlog.replace(Backlog { messages, first_page: earlier, has_begun: true });
                update.force_update();
            })
        });
        move || drop(next)
    });
    first_page
}
