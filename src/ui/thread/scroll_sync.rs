//! Updates the scroll position and the focus after the messages change.

use yew::prelude::*;

use super::auto_scroll::{AutoScroll, SharedAutoScroll};
use crate::{
    browser::Chat,
    engine::{Activity, ChatState},
    model::{Message, Paged, Shared},
    ui::{focus_restore::use_focus_restore, use_chat::use_selector},
};

#[derive(Clone, PartialEq)]
struct ScrollState {
    messages: Paged<Shared<Message>>,
    queue_len: usize,
    is_idle: bool,
    is_running: bool,
    epoch: u64,
}

impl ScrollState {
    fn select(state: &ChatState) -> Self {
        Self {
            messages: state.messages.clone(),
            queue_len: state.queue.len(),
            is_idle: state.activity == Activity::Idle,
            is_running: state.is_running(),
            epoch: state.epoch,
        }
    }

    /// Whether the user has sent a message or opened another conversation since `previous`. Selecting a longer branch
    /// is neither.
    fn should_scroll_to_end(&self, previous: &Self) -> bool {
        let has_appended = || {
            self.messages.len() > previous.messages.len()
                && previous.messages.last().is_none_or(|last| {
                    self.messages.get(previous.messages.len() - 1).is_some_and(|message| message.id == last.id)
                })
        };
        self.epoch != previous.epoch
            || self.queue_len > previous.queue_len
            || (previous.is_idle && (self.is_running || has_appended()))
    }
}

#[derive(Properties, PartialEq)]
pub struct ScrollSyncProps {
    pub chat: Chat,
    pub auto_scroll: SharedAutoScroll,
}

/// Has no output. It renders on every delta, and before the reply does, because Yew renders older components first.
#[component]
pub fn ScrollSync(ScrollSyncProps { chat, auto_scroll }: &ScrollSyncProps) -> Html {
    let state = use_selector(Some(chat), ScrollState::select);
    let previous = use_mut_ref(|| None).replace(Some((chat.clone(), state.clone())));
    let scroll_count = use_mut_ref(|| 0_usize);
    if previous.is_some_and(|(previous_chat, previous)| previous_chat != *chat || state.should_scroll_to_end(&previous))
    {
        *scroll_count.borrow_mut() += 1;
    }
    use_focus_restore();
    let finish_update = auto_scroll.borrow().as_ref().map(AutoScroll::begin_update);
    use_effect(move || finish_update.into_iter().for_each(|finish_update| finish_update()));
    let auto_scroll = auto_scroll.clone();
    use_effect_with(*scroll_count.borrow(), move |_| auto_scroll.borrow().iter().for_each(AutoScroll::follow));
    Html::default()
}
