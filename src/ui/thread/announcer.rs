//! Announces changes of state to screen readers, in a few whole sentences and never token by token.

use std::cell::RefCell;

use yew::prelude::*;

use crate::{
    browser::Chat,
    engine::{Activity, ChatState, Question},
    lazy::{Lazy, lazy},
    model::{IString, MessageStatus, Role, Segment, ToolCall, ToolCallStatus},
    presentation::i18n::Locale,
    ui::{
        approval::format_approval_title,
        context::use_locale,
        lazy_content::use_lazy,
        tools::{ToolSettings, use_tool_settings},
        use_chat::use_selector,
    },
};

type FormatTitle = fn(&ToolCall, &ToolSettings, &Locale) -> IString;
static FORMAT_TITLE: Lazy<FormatTitle> = lazy!(approval, FormatTitle, format_approval_title);

#[derive(Properties, PartialEq)]
pub struct AnnouncerProps {
    pub chat: Chat,
}

#[component]
pub fn Announcer(AnnouncerProps { chat }: &AnnouncerProps) -> Html {
    let (locale, tools) = (use_locale(), use_tool_settings());
    let tracker = use_memo(chat.clone(), |_| RefCell::<Tracker>::default());
    let (has_approval, format_title) =
        (use_selector(Some(chat), |state| state.question.is_some()), use_lazy(&FORMAT_TITLE));
    let Announcement { number, text } =
        use_selector(Some(chat), move |state| tracker.borrow_mut().update(state, &tools, &locale));
    html! {
        <>
            <div class="ycb-unseen" data-part="announcer" role="status" aria-live="polite">
                // A new element each time, so that the same text is spoken again.
                { Html::from_iter([html! { <span key={number}>{ text }</span> }]) }
            </div>
            // Outside the live region, in which any change would repeat the last announcement.
            if let Some(loader) = format_title.err().filter(|_| has_approval) {
                <span hidden=true>{ loader }</span>
            }
        </>
    }
}

#[derive(Clone, Default, PartialEq)]
struct Announcement {
    /// Distinguishes consecutive announcements that have the same text.
    number: usize,
    text: IString,
}

/// Derives announcements from the successive states of one chat.
#[derive(Default)]
struct Tracker {
    state: ChatState,
    /// The locale of `latest`.
    locale: Option<Locale>,
    /// A reply with fifty failed calls announces one failure.
    has_announced_failure: bool,
    latest: Announcement,
}

impl Tracker {
    /// Returns the latest announcement. Passing the same state again changes nothing.
    fn update(&mut self, now: &ChatState, tools: &ToolSettings, locale: &Locale) -> Announcement {
        if self.locale.replace(locale.clone()).as_ref() != Some(locale) {
            self.latest.text = IString::default();
        }
        let mut before = std::mem::replace(&mut self.state, now.clone());
        if before.epoch != now.epoch {
            // Another conversation is treated as if it had just been loaded.
            before = ChatState { messages: now.messages.clone(), queue: now.queue.clone(), ..ChatState::default() };
        }
        let was_idle = before.activity == Activity::Idle;
        let has_queued = now.queue.len() > before.queue.len();
        let has_grown = now.messages.len() > before.messages.len();
        let has_left_queue = has_grown && now.queue.len() < before.queue.len();
        let has_started = now.can_stop() && (was_idle || has_left_queue);
        if has_started || has_grown {
            self.has_announced_failure = false;
        }

        let mut sentences = Vec::new();
        if has_started {
            sentences.push(locale.text("announce-started"));
        }
        if has_queued && now.can_stop() {
            sentences.push(locale.text("announce-queued"));
        }
        // What was restored, or written in another tab, is not announced.
        let was_replying = before.can_stop() || before.activity == Activity::Stopping;
        if (was_replying || has_started) && !self.has_announced_failure && has_new_failure(&before, now) {
            self.has_announced_failure = true;
            sentences.push(locale.text("announce-call-failed"));
        }
        if was_replying && now.activity == Activity::Idle {
            sentences.extend(find_completion_message_id(now).map(|id| locale.text(id)));
        }
        // An approval request is announced once its chunk has loaded.
        let format_title = FORMAT_TITLE.get();
        self.state.question.take_if(|_| format_title.is_none());
        if let (Some(Question { id, call, .. }), Some(format_title)) = (&now.question, format_title)
            && before.question.is_none_or(|earlier| earlier.id != *id)
        {
            let title = format_title(call, tools, locale);
            sentences.push(locale.format("announce-approval", &[("title", title.as_str().into())]));
        }
        if let Some(request) = &now.input_request
            && before.input_request.is_none_or(|earlier| earlier.id != request.id)
        {
            sentences.extend([Some(locale.text("announce-input")), request.message.clone()].into_iter().flatten());
        }
        if !sentences.is_empty() {
            let text = sentences.iter().map(IString::as_str).collect::<Vec<_>>().join(" ").into();
            self.latest = Announcement { number: self.latest.number + 1, text };
        }
        self.latest.clone()
    }
}

fn has_new_failure(before: &ChatState, now: &ChatState) -> bool {
    let Some(reply) = now.messages.last() else { return false };
    let earlier = before.messages.get(now.messages.len() - 1).map(|reply| reply.segments.clone()).unwrap_or_default();
    reply.segments.changes(&earlier).filter_map(|index| reply.segments.get(index)).any(is_failure)
}

fn is_failure(segment: &Segment) -> bool {
    segment.as_call().is_some_and(|call| call.status == ToolCallStatus::Error)
}

/// None after an error, whose own alert speaks.
fn find_completion_message_id(state: &ChatState) -> Option<&'static str> {
    match state.messages.last().filter(|message| message.role == Role::Assistant)?.status {
        MessageStatus::Complete if state.error.is_none() => Some("announce-finished"),
        MessageStatus::Stopped => Some("announce-stopped"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use Activity::*;

    use super::*;
    use crate::model::{Message, Shared};

    /// A chat of that many finished messages, the last of them a reply, and that many in the queue.
    fn build_state(activity: Activity, messages: usize, queued: usize) -> ChatState {
        let reply = || Shared::new(Message { role: Role::Assistant, ..Message::user("Hi") });
        let (messages, queue) = ((0..messages).map(|_| reply()).collect(), (0..queued).map(|_| reply()).collect());
        ChatState { activity, messages, queue, ..ChatState::default() }
    }

    fn list_announcements(states: &[ChatState]) -> String {
        let mut tracker = Tracker::default();
        let texts = states.iter().filter_map(|state| {
            let previous_number = tracker.latest.number;
            let announcement = tracker.update(state, &ToolSettings::default(), &Locale::default());
            assert!(tracker.update(state, &ToolSettings::default(), &Locale::default()) == announcement);
            (announcement.number > previous_number).then(|| announcement.text.to_string())
        });
        texts.collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn each_reply_is_announced_also_one_to_a_queued_message() {
        let turns = [(Idle, 0, 0), (Running, 2, 0), (Running, 2, 1), (Running, 4, 0), (Running, 4, 0), (Idle, 4, 0)];
        assert_eq!(
            list_announcements(&turns.map(|(activity, messages, queued)| build_state(activity, messages, queued))),
            "The assistant is replying. | Message queued. | The assistant is replying. | Reply finished."
        );
    }

    #[test]
    fn restoring_resetting_and_taking_over_are_no_replies() {
        for activity in [Loading, Resetting, ReadOnly] {
            assert_eq!(list_announcements(&[Idle, activity, Idle].map(|it| build_state(it, 2, 0))), "", "{activity:?}");
        }
    }
}
