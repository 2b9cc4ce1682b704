//! The scroll container and its messages.

use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use super::{
    auto_scroll::{AutoScroll, SharedAutoScroll},
    backlog::use_first_page,
    scroll_sync::ScrollSync,
    slot::Slot,
    slots::Slots,
    virtualizer::Virtualizer,
};
use crate::{
    browser::{Chat, appearance, focus::focus},
    model::{Message, MessageStatus, PAGE, Paged, Shared},
    ui::{
        button::icon_button,
        content::TemplateRenderer,
        context::{provide_context, use_locale, use_settings},
        incremental_render::use_next_step,
        lazy_content::use_chunk_updates,
        message::{MessageRenderer, TextOptions, check_text_chunks},
        pages::pages_from,
        tools::use_tool_settings,
        use_chat::use_selector,
    },
};

const ARROW_DOWN: &str = "M12 5v14M6 13l6 6 6-6";

/// The messages, compared without the content of a streaming last reply, which subscribes to the chat itself.
#[derive(Clone)]
struct ListedMessages(Paged<Shared<Message>>);

impl PartialEq for ListedMessages {
    fn eq(&self, other: &Self) -> bool {
        let Some(index) = self.0.next_change(&other.0, 0) else { return true };
        let find_streaming_id = |messages: &Paged<Shared<Message>>| {
            let reply = messages.last().filter(|_| index + 1 == messages.len())?;
            (reply.status == MessageStatus::Streaming).then(|| reply.id.clone())
        };
        find_streaming_id(&self.0).is_some_and(|id| Some(id) == find_streaming_id(&other.0))
    }
}

#[derive(Properties, PartialEq)]
pub struct MessageListProps {
    pub chat: Chat,
    /// Follows the messages, inside the scroll container.
    pub children: Html,
}

#[component]
pub fn MessageList(MessageListProps { chat, children }: &MessageListProps) -> Html {
    let (locale, settings) = (use_locale(), use_settings());
    let scroller = settings.focus.thread.clone();
    let (ListedMessages(messages), first_index, epoch) =
        use_selector(Some(chat), |state| (ListedMessages(state.messages.clone()), state.first_index, state.epoch));
    let (slots, text_options) = (use_mut_ref(Slots::default), use_text_options());
    let messages = slots.borrow_mut().pad_messages(&messages, first_index, &text_options);
    let rendered_slots = slots.borrow_mut().update(&messages, &text_options);
    use_next_step(slots.borrow().has_more());
    let first_page = use_first_page(rendered_slots.len(), first_index / PAGE, epoch);
    let render_slot = use_callback(settings, |slot: Slot, settings| slot.render(settings));

    let auto_scroll = (*use_memo((), |()| SharedAutoScroll::default())).clone();
    let (virtualizer, update) = (use_mut_ref(|| None::<Rc<Virtualizer>>), use_force_update());
    virtualizer.borrow().iter().for_each(|virtualizer| virtualizer.begin_render(first_index.max(first_page * PAGE)));
    use_effect({
        let virtualizer = virtualizer.clone();
        move || virtualizer.borrow().iter().for_each(Virtualizer::finish_render)
    });
    let is_following = use_state(|| true);
    use_effect_with((), {
        let (scroller, auto_scroll, is_following) = (scroller.clone(), auto_scroll.clone(), is_following.setter());
        move |()| {
            if let Some(scroller) = scroller.cast::<Element>() {
                let instance = Virtualizer::new(scroller.clone(), slots, auto_scroll.clone(), update);
                virtualizer.replace(Some(instance.clone()));
                let on_change = Callback::from(move |value| is_following.set(value));
                let [on_scroll, on_expose] = [Virtualizer::handle_scroll, Virtualizer::schedule_step].map(|handle| {
                    let instance = instance.clone();
                    Callback::from(move |()| handle(&instance))
                });
                auto_scroll.replace(AutoScroll::new(scroller, on_change, on_scroll, on_expose));
            }
            move || drop((auto_scroll.take(), virtualizer.take()))
        }
    });

    let scroll_button = (!*is_following).then(|| {
        let (scroller, auto_scroll) = (scroller.clone(), auto_scroll.clone());
        let onclick = move |_| {
            // The focused button is about to be removed.
            scroller.get().iter().for_each(focus);
            auto_scroll.borrow().iter().for_each(AutoScroll::follow);
        };
        icon_button("ycb-to-latest", "scroll-to-latest", ARROW_DOWN, locale.text("scroll-to-latest"), onclick.into())
    });
    // A region, not a log: a log would have a screen reader speak every token.
    html! {
        <div class="ycb-thread-frame">
            <ScrollSync {chat} auto_scroll={&auto_scroll} />
            <div ref={scroller} class={if *is_following { "ycb-thread ycb-following" } else { "ycb-thread" }}
                data-part="thread" role="region" aria-label={locale.text("chat-thread")} tabindex="0">
                <div class={classes!("ycb-messages", messages.is_empty().then_some("ycb-empty"), (first_index > 0).then_some("ycb-partial"))}>
                    { provide_context(auto_scroll, pages_from(&rendered_slots, first_page, &render_slot)) }
                    { children.clone() }
                </div>
                <div class="ycb-scroll-spacer" />
            </div>
            { scroll_button.unwrap_or_default() }
        </div>
    }
}

/// The result keeps its identity while its values are equal.
#[hook]
fn use_text_options() -> Shared<TextOptions> {
    let (MessageRenderer(render_message), TemplateRenderer(render_template)) =
        (use_context().unwrap_or_default(), use_context().unwrap_or_default());
    // Without scroll anchoring, correcting a guessed height takes a scroll, which ends a flick on a touch screen.
    let has_anchoring =
        *use_memo((), |()| appearance::window().is_some() && appearance::supports("overflow-anchor: auto"));
    use_chunk_updates();
    let options = TextOptions {
        locale: use_locale(),
        tools: use_tool_settings(),
        has_template_renderer: render_template.is_some(),
        keeps_all_mounted: render_message.is_some() || !has_anchoring,
        loaded_chunks: check_text_chunks(),
    };
    (*use_memo(options, |options| Shared::new(options.clone()))).clone()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Segment;

    #[test]
    fn only_a_delta_of_the_streaming_reply_compares_equal() {
        let reply = Message { status: MessageStatus::Streaming, ..Message::assistant("So") };
        let before = ListedMessages([Message::user("Hi").into(), reply.into()].into_iter().collect());
        let edit_message = |index, edit: fn(&mut Message)| {
            let mut after = before.clone();
            edit(after.0.get_mut(index).unwrap().make_mut());
            after
        };
        assert!(before == edit_message(1, |reply| reply.segments.push(Segment::text("far"))));

        let (mut longer, mut shorter) = (before.clone(), before.clone());
        longer.0.push(Message::user("More").into());
        shorter.0.truncate(1);
        let changes = [
            edit_message(1, |reply| reply.status = MessageStatus::Complete),
            edit_message(1, |reply| reply.id = "other".into()),
            edit_message(0, |message| message.is_cut_short = true),
            longer,
            shorter,
        ];
        for (index, after) in changes.iter().enumerate() {
            assert_eq!([before == *after, *after == before], [false; 2], "change {index}");
        }
    }
}
