//! The dot that shows activity while a reply has no visible progress.

use yew::prelude::*;

use crate::{
    browser::Chat,
    engine::{Activity, ChatState},
    model::{MessageStatus, Segment},
    ui::{context::use_locale, tools::use_tool_settings, use_chat::use_selector},
};

#[derive(Properties, PartialEq)]
pub struct TypingIndicatorProps {
    pub chat: Chat,
}

#[component]
pub fn TypingIndicator(TypingIndicatorProps { chat }: &TypingIndicatorProps) -> Html {
    let (locale, may_hide_calls) = (use_locale(), use_tool_settings().render_group.is_some());
    let is_visible = use_selector(Some(chat), move |state| {
        state.activity == Activity::Running && shows_no_progress(state, may_hide_calls)
    });
    html! {
        if is_visible {
            <div class="ycb-typing" data-part="typing" role="img" aria-label={locale.text("status-working")} />
        }
    }
}

/// Whether the reply has no content yet, or ends with a call that the host's renderer may be hiding.
fn shows_no_progress(state: &ChatState, may_hide_calls: bool) -> bool {
    let reply = state.messages.last().filter(|message| message.status == MessageStatus::Streaming);
    reply.is_none_or(|reply| {
        let latest = reply.segments.iter().rev().find(|segment| match segment {
            Segment::Text(part) | Segment::Reasoning(part) => !part.content.is_blank() || part.template.is_some(),
            Segment::Step | Segment::Opaque(_) => false,
            _ => true,
        });
        latest.is_none_or(|segment| may_hide_calls && segment.as_call().is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Json, Message, Role, ToolCall};

    #[test]
    fn call_counts_as_progress_unless_the_host_may_hide_it() {
        let segments = [Segment::text("So"), ToolCall::new("1", "Read", Json::default()).into()];
        let reply = Message { status: MessageStatus::Streaming, ..Message::new(Role::Assistant, segments) };
        let state = ChatState { messages: [reply.into()].into_iter().collect(), ..ChatState::default() };
        assert_eq!([false, true].map(|may_hide_calls| shows_no_progress(&state, may_hide_calls)), [false, true]);
    }
}
