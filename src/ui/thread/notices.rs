//! The notices above the composer: errors, the connection state, and queued messages.

use yew::prelude::*;

use crate::{
    browser::Chat,
    engine::{Activity, ChatState},
    model::{ChatError, FilePart, IArray, Message, Segment, Shared},
    ui::{
        button::{button, icon_button},
        context::use_locale,
        focus_restore::{use_focus_composer, use_focus_restore},
        icon::{CLOSE, WARNING, icon},
        keys,
        use_chat::use_selector,
    },
};

const TABS: &str = "M4 9h12v10H4zM8 9V5h12v10h-4";

/// The parts of a [`ChatState`] that are shown here, none of which changes with a delta.
#[derive(Clone, PartialEq)]
struct NoticeState {
    activity: Activity,
    error: Option<ChatError>,
    can_retry: bool,
    notice: Option<ChatError>,
    queue: IArray<Shared<Message>>,
    is_queue_paused: bool,
    is_stalled: bool,
    removable_files: Vec<(AttrValue, Shared<FilePart>)>,
}

impl From<&ChatState> for NoticeState {
    fn from(state: &ChatState) -> Self {
        let ChatState {
            activity, error, can_retry, notice, queue, is_queue_paused, is_stalled, removable_files, ..
        } = state.clone();
        Self { activity, error, can_retry, notice, queue, is_queue_paused, is_stalled, removable_files }
    }
}

#[derive(Properties, PartialEq)]
pub struct NoticesProps {
    pub chat: Chat,
}

#[component]
pub fn Notices(NoticesProps { chat }: &NoticesProps) -> Html {
    let NoticeState { activity, error, can_retry, notice, queue, is_queue_paused, is_stalled, removable_files } =
        &use_selector(Some(chat), |state| NoticeState::from(state));
    let (locale, focus_composer) = (use_locale(), use_focus_composer());
    use_focus_restore();
    let dismissed = use_state(|| None);
    // The next reply may be cut short too.
    if dismissed.is_some() && notice.is_none() {
        dismissed.set(None);
    }
    let command = |run: Box<dyn Fn(&Chat)>| {
        let chat = chat.clone();
        keys::first_click(focus_composer.reform(move |()| run(&chat)))
    };

    let spinner = || html! { <span class="ycb-spinner" /> };
    let retry = || button("ycb-button", "retry", locale.text("retry"), command(Box::new(Chat::retry)));
    let is_read_only = *activity == Activity::ReadOnly;
    let status = match activity {
        _ if *is_stalled => render_notice("notice", spinner(), locale.text("status-stalled"), retry()),
        Activity::Reconnecting => {
            render_notice("reconnecting", spinner(), locale.text("status-reconnecting"), Html::default())
        }
        Activity::StopIgnored => {
            render_notice("notice", spinner(), locale.text("status-stop-ignored"), Html::default())
        }
        Activity::ReadOnly => {
            let take_over =
                button("ycb-button", "take-over", locale.text("take-over"), command(Box::new(Chat::take_over)));
            render_notice("read-only", icon(TABS), locale.text("status-read-only"), take_over)
        }
        _ => Html::default(),
    };
    let notice = notice.as_ref().filter(|notice| dismissed.as_ref() != Some(*notice)).map(|notice| {
        let (seen, dismissed) = (notice.clone(), dismissed.setter());
        let dismiss = command(Box::new(move |_| dismissed.set(Some(seen.clone()))));
        render_notice(
            "notice",
            icon(WARNING),
            locale.error(notice),
            icon_button("", "dismiss", CLOSE, locale.text("dismiss"), dismiss),
        )
    });
    let error = error.as_ref().map(|error| {
        render_notice("error", icon(WARNING), locale.error(error), can_retry.then(retry).unwrap_or_default())
    });
    let remove_buttons = removable_files.iter().map(|(message_id, file)| {
        let name = file.name.clone().unwrap_or_else(|| locale.text("file-unnamed"));
        let label = locale.format("error-attachment-remove", &[("name", name.as_str().into())]);
        let (message_id, file) = (message_id.clone(), file.clone());
        button(
            "ycb-button",
            "attachment-remove",
            label,
            command(Box::new(move |chat| chat.remove_file(&message_id, &file))),
        )
    });
    let queued = queue.iter().map(|message| {
        let id = message.id.clone();
        let withdraw = command(Box::new(move |chat| chat.withdraw(&id)));
        html! {
            <div class="ycb-queued" data-part="queued" role="listitem">
                <span class="ycb-queued-label">{ locale.text(if *is_queue_paused { "queue-paused" } else { "queue-waiting" }) }</span>
                <span class="ycb-queued-text" dir="auto">{ format_message_preview(message) }</span>
                if !is_read_only {
                    { icon_button("", "withdraw", CLOSE, locale.text("queue-withdraw"), withdraw) }
                }
            </div>
        }
    });
    html! {
        <>
            // Always there, since a screen reader speaks only changes to a region that it already knows.
            <div class="ycb-notices" aria-live="polite">{ notice.unwrap_or_default() }{ status }</div>
            { error.unwrap_or_default() }
            if !removable_files.is_empty() {
                <div class="ycb-removable-files" data-part="error-attachments">
                    <span>{ locale.text("error-attachment-hint") }</span>
                    { remove_buttons.collect::<Html>() }
                </div>
            }
            if !queue.is_empty() {
                <div class="ycb-queue" role="list" aria-label={locale.text("queue")}>{ queued.collect::<Html>() }</div>
            }
            if *is_queue_paused && !is_read_only {
                { button("ycb-button ycb-queue-send", "queue-send", locale.text("queue-send"), command(Box::new(Chat::send_queue))) }
            }
        </>
    }
}

fn render_notice(part: &'static str, icon: Html, text: AttrValue, action: Html) -> Html {
    let is_error = part == "error";
    html! {
        <div class={if is_error { "ycb-notice ycb-error" } else { "ycb-notice" }} data-part={part}>
            { icon }
            <div class="ycb-notice-text" role={is_error.then_some("alert")} tabindex={keys::tab_stop_if_long(&text)}>
                { text }
            </div>
            { action }
        </div>
    }
}

/// The text of a message, then the names of its files.
fn format_message_preview(message: &Message) -> String {
    let names = message.segments.iter().filter_map(|segment| match segment {
        Segment::File(file) => file.name.as_deref(),
        _ => None,
    });
    names.fold(message.text(), |preview, name| preview + " " + name)
}
