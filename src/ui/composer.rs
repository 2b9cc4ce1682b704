//! The text field. The browser owns its value, so a keystroke renders nothing, and neither a composition nor the caret is
//! ever disturbed by a render.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::{
    browser::{Chat, focus::focus},
    engine::{Activity, ChatState, Outgoing},
    presentation::i18n::Locale,
    ui::{
        agent_controls::{AgentControls, use_command_menu},
        button::{button, icon_button},
        content::{Attachments, use_attachments},
        context::{use_locale, use_settings},
        focus_restore::{use_focus_composer, use_focus_restore},
        icon::ARROW_UP,
        keys,
        message::edit_last_message,
        root::Part,
        textarea::{fit_height, is_submit_key, is_touch_only, set_text, suspend_auto_direction},
        use_chat::{render_missing_provider, use_chat_context, use_selector},
    },
};

const STOP: &str =
    "M8.5 7h7A1.5 1.5 0 0 1 17 8.5v7a1.5 1.5 0 0 1-1.5 1.5h-7A1.5 1.5 0 0 1 7 15.5v-7A1.5 1.5 0 0 1 8.5 7z";

/// What `render_composer` is given.
#[derive(Clone)]
#[non_exhaustive]
pub struct ComposerContext {
    /// For sending, stopping and the draft. Read its state with [`use_chat_selector`](crate::use_chat_selector).
    pub chat: Chat,
    /// The widget's language.
    pub locale: Locale,
    content: Html,
}

impl ComposerContext {
    /// The composer as the widget would render it.
    pub fn render_default_content(&self) -> Html {
        self.content.clone()
    }
}

/// The props of [`Composer`].
#[derive(Properties, PartialEq)]
pub struct ComposerProps {
    /// Shown while the draft is empty.
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
    /// Wraps or replaces the composer.
    #[prop_or_default]
    pub render_composer: Option<Callback<ComposerContext, Html>>,
}

/// The text field with its attachments, Send and Stop. It needs a [`ChatProvider`](crate::ChatProvider).
#[component]
pub fn Composer(ComposerProps { placeholder, render_composer }: &ComposerProps) -> Html {
    let locale = use_locale();
    let Some(chat) = use_chat_context() else { return render_missing_provider("Composer") };
    let content = html! { <ComposerContent chat={&chat} {placeholder} /> };
    let content = match render_composer {
        Some(render) => render.emit(ComposerContext { chat, locale, content }),
        None => content,
    };
    html! { <Part class="ycb-dock-part">{ content }</Part> }
}

#[derive(Properties, PartialEq)]
struct ComposerContentProps {
    chat: Chat,
    placeholder: Option<AttrValue>,
}

#[component]
fn ComposerContent(ComposerContentProps { chat, placeholder }: &ComposerContentProps) -> Html {
    let (locale, settings, focus_composer) = (use_locale(), use_settings(), use_focus_composer());
    let (field, is_read_only) = (&settings.focus.composer, settings.is_read_only);
    let (epoch, draft_revision) = use_selector(Some(chat), |state| (state.epoch, state.draft_revision));
    let (can_stop, suggestion) = use_selector(Some(chat), |state| {
        (state.can_stop(), state.suggestion.clone().filter(|_| state.activity == Activity::Idle))
    });
    let is_answering = use_selector(Some(chat), ChatState::accepts_text_response);
    use_focus_restore();
    let attachments = use_attachments(chat, epoch, draft_revision, field, is_read_only);
    use_effect_with((chat.clone(), field.clone(), draft_revision), |(chat, field, _)| {
        // Keys may have come since this render began, so the draft is read again.
        field.cast().iter().for_each(|field| show_draft(field, &chat.draft()));
    });
    let menu = use_command_menu(chat, draft_revision);
    let onblur = menu.create_close_callback();
    let oninput = {
        let (chat, attachments, menu) = (chat.clone(), attachments.clone(), menu.clone());
        move |event: InputEvent| {
            attachments.cancel_send();
            let field: HtmlTextAreaElement = event.target_unchecked_into();
            chat.keep_draft(field.value());
            menu.handle_input(&chat.draft());
            fit_height(&field);
        }
    };
    let send = {
        let (chat, field, attachments) = (chat.clone(), field.clone(), attachments.clone());
        move || send_draft(&chat, &field, &attachments)
    };
    let onkeydown = {
        let (send, menu) = (send.clone(), menu.clone());
        let (chat, attachments, targets) = (chat.clone(), attachments.clone(), settings.focus.clone());
        move |event: KeyboardEvent| {
            if menu.handle_keydown(&event) {
                return;
            }
            if keys::is_plain_key(&event, "ArrowUp") {
                let is_empty =
                    event.target_unchecked_into::<HtmlTextAreaElement>().text_length() == 0 && attachments.is_empty();
                if is_empty && !event.repeat() && edit_last_message(&chat.state(), &targets) {
                    event.prevent_default();
                }
            } else if is_submit_key(&event) {
                event.prevent_default();
                // An Enter that is held down on Approve or Stop repeats here, once the focus has moved.
                if !event.repeat() {
                    send();
                }
            }
        }
    };
    // Stop appears where Send was, under the tail of a double tap.
    let is_cooling_down = keys::use_click_cooldown();
    let stop_class = if *is_cooling_down { "ycb-stop ycb-cooling-down" } else { "ycb-stop" };
    let on_send = focus_composer.reform(move |_| {
        is_cooling_down.set(true);
        send();
    });
    let on_stop = {
        let chat = chat.clone();
        keys::first_click(focus_composer.reform(move |()| chat.stop()))
    };
    // The CSS detects an empty field by its placeholder, so there must be one.
    let placeholder = match placeholder {
        _ if is_answering => locale.text("composer-answer-placeholder"),
        Some(placeholder) => placeholder.clone(),
        None => locale.text("composer-placeholder"),
    };
    let placeholder = if placeholder.is_empty() { " ".into() } else { placeholder };
    let send_class = if attachments.is_empty() { "ycb-primary ycb-needs-draft" } else { "ycb-primary" };
    let send_label = locale.text(if can_stop && !is_answering { "send-queue" } else { "send" });
    let suggestion = suggestion.map(|text| {
        let (chat, field, draft) = (chat.clone(), field.clone(), text.clone());
        let onclick = move |_| {
            chat.set_draft(draft.clone());
            field.get().iter().for_each(focus);
        };
        button("ycb-chip ycb-suggestion", "suggestion", text, onclick.into())
    });
    let composer = html! {
        <div class={classes!("ycb-composer", attachments.is_dropping().then_some("ycb-dropping"))}>
            { attachments.view(&locale, &focus_composer) }
            <textarea ref={field} class="ycb-input" data-part="composer" rows="1" dir="auto" enterkeyhint={if is_touch_only() { "enter" } else { "send" }}
                aria-label={locale.text("composer-label")} {placeholder} readonly={is_read_only} {oninput} {onkeydown} {onblur}
                aria-controls={menu.list_id()} aria-activedescendant={menu.active_option_id()} onpaste={suspend_auto_direction} />
            if can_stop {
                { icon_button(stop_class, "stop", STOP, locale.text("stop"), on_stop) }
            }
            { icon_button(send_class, "send", ARROW_UP, send_label, on_send) }
        </div>
    };
    html! { <>{ suggestion.unwrap_or_default() }{ menu.render(&locale) }{ composer }<AgentControls {chat} /></> }
}

/// If `draft` puts a stored draft before what the user has typed, the selection stays on the typed text.
fn show_draft(field: &HtmlTextAreaElement, draft: &str) {
    let typed = field.value();
    match draft.strip_suffix(&typed).filter(|prefix| !typed.is_empty() && prefix.ends_with('\n')) {
        Some(prefix) => {
            let offset = prefix.encode_utf16().count() as u32;
            let [start, end] = [field.selection_start(), field.selection_end()]
                .map(|index| offset + index.ok().flatten().unwrap_or_default());
            set_text(field, draft);
            _ = field.set_selection_range(start, end);
        }
        None => set_text(field, draft),
    }
}

fn send_draft(chat: &Chat, node: &NodeRef, attachments: &Attachments) {
    let Some(field) = node.cast::<HtmlTextAreaElement>().filter(|field| !field.read_only()) else { return };
    let text = field.value();
    if text.trim().is_empty() && attachments.is_empty() {
        return;
    }
    let once_uploaded = {
        let (chat, node) = (chat.clone(), node.clone());
        move |attachments| send_draft(&chat, &node, &attachments)
    };
    if let Some(files) = attachments.take(once_uploaded.into()) {
        set_text(&field, "");
        chat.keep_draft("");
        chat.send_message(Outgoing { text, files, payload: None });
    }
}
