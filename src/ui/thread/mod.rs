//! The messages, and the status area below them.
//!
//! Each component selects what it shows, so a delta renders only the streaming reply and `ScrollSync`.

mod announcer;
mod auto_scroll;
mod backlog;
mod deferred_collapse;
mod empty_state;
mod message_list;
mod notices;
mod scroll_sync;
mod selection;
mod slot;
mod slots;
mod typing_indicator;
mod viewport;
mod virtualizer;

use announcer::Announcer;
pub use deferred_collapse::use_deferred_collapse;
use empty_state::EmptyState;
use message_list::MessageList;
use notices::Notices;
use typing_indicator::TypingIndicator;
use yew::prelude::*;

use super::{
    root::Part,
    tools::TaskList,
    use_chat::{render_missing_provider, use_chat_context},
};
use crate::model::IArray;

/// The props of [`Thread`].
#[derive(Properties, PartialEq)]
pub struct ThreadProps {
    /// Shown while there are no messages. An empty one shows nothing.
    #[prop_or_default]
    pub welcome: Option<AttrValue>,
    /// The URL of the image above `welcome`.
    #[prop_or_default]
    pub avatar: Option<AttrValue>,
    /// Messages that one click sends, shown until the user has sent one.
    #[prop_or_default]
    pub starter_prompts: IArray<AttrValue>,
    /// Rendered between the task list and the notices.
    #[prop_or_default]
    pub above_notices: Html,
    /// Rendered at the bottom, aligned with the messages: the usual position of the approval panel and the composer.
    #[prop_or_default]
    pub children: Html,
}

/// The scrolling messages, followed by the task list, errors and queued messages. It fills its parent, and needs a
/// [`ChatProvider`](crate::ChatProvider).
#[component]
pub fn Thread(ThreadProps { welcome, avatar, starter_prompts, above_notices, children }: &ThreadProps) -> Html {
    let Some(chat) = &use_chat_context() else { return render_missing_provider("Thread") };
    html! {
        <Part class="ycb-thread-part">
            <MessageList {chat}>
                <EmptyState {chat} {welcome} {avatar} {starter_prompts} />
                <TypingIndicator {chat} />
            </MessageList>
            <div class="ycb-dock">
                <TaskList {chat} />
                { above_notices.clone() }
                <Notices {chat} />
                { children.clone() }
            </div>
            <Announcer {chat} />
        </Part>
    }
}
