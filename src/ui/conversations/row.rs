//! One conversation: its title and state, a field that renames it, or the confirmation of its deletion.

use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::{TRASH, keyboard::handle_escape};
use crate::{
    browser::Chat,
    conversation_list::{ConversationEntry, ConversationStatus, Excerpt},
    presentation::i18n::Locale,
    ui::{button::button, context::use_locale, icon::icon, keys},
};

const PENCIL: &str = "M4.5 19.5l.9-4L16.2 4.7a2.2 2.2 0 0 1 3.1 3.1L8.5 18.6zM14.5 6.5l3 3";

#[derive(Properties, PartialEq)]
pub struct RowProps {
    pub chat: Chat,
    pub entry: ConversationEntry,
    pub date: Option<AttrValue>,
    pub has_actions: bool,
    pub is_tab_stop: bool,
    /// Receives the id, and whether a pointer was used.
    pub on_open: Callback<(AttrValue, bool)>,
    pub on_delete: Callback<AttrValue>,
    pub on_focus: Callback<AttrValue>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// `takes_focus` is true after a key has ended one of the other modes.
    Viewing {
        takes_focus: bool,
    },
    Renaming,
    ConfirmingDelete,
}

#[component]
pub fn Row(props: &RowProps) -> Html {
    let RowProps { chat, entry, date, has_actions, is_tab_stop, on_open, on_delete, on_focus } = props;
    let (locale, mode) = (use_locale(), use_state_eq(|| Mode::Viewing { takes_focus: false }));
    let (open_button, field, dialog) = (use_node_ref(), use_node_ref(), use_node_ref());
    use_effect_with(*mode, {
        let (open_button, field, dialog) = (open_button.clone(), field.clone(), dialog.clone());
        let title = entry.title.clone();
        move |mode| match mode {
            Mode::Viewing { takes_focus } => {
                _ = open_button.cast().filter(|_| *takes_focus).map(|it: HtmlElement| it.focus())
            }
            Mode::ConfirmingDelete => _ = dialog.cast().map(|dialog: HtmlElement| dialog.focus()),
            Mode::Renaming => field.cast().into_iter().for_each(|field: HtmlInputElement| {
                field.set_value(&title);
                _ = field.focus();
                field.select();
            }),
        }
    });

    let title = if entry.title.is_empty() { locale.text("conversation-untitled") } else { entry.title.clone() };
    let tabindex = if *is_tab_stop { "0" } else { "-1" };
    let render_action = |part: &'static str, label_id, path, next_mode| {
        let (mode, label) = (mode.setter(), locale.format(label_id, &[("title", title.as_str().into())]));
        html! {
            <button type="button" class="ycb-icon-button" data-part={part} aria-label={label} title={locale.text(part)}
                {tabindex} onclick={move |_| mode.set(next_mode)}>{ icon(path) }</button>
        }
    };
    let (id, current) = (entry.id.clone(), entry.is_active.then_some("true"));
    let onclick = {
        let id = id.clone();
        on_open.reform(move |event: MouseEvent| (id.clone(), event.detail() > 0))
    };
    let preload = {
        let (chat, id) = (chat.clone(), id.clone());
        Callback::from(move |()| chat.preload_conversation(id.clone()))
    };
    html! {
        <div class={classes!("ycb-conversation", entry.is_unread.then_some("ycb-unread"))} data-part="conversation"
            data-id={&id} data-state={entry.status.as_str()} data-unread={entry.is_unread.then_some("true")}
            data-failed={entry.has_failed.then_some("true")} aria-current={current} onfocusin={on_focus.reform(move |_| id.clone())}>
            <button ref={open_button} type="button" class="ycb-conversation-open" aria-current={current} {tabindex}
                hidden={*mode == Mode::Renaming} {onclick} onpointerover={preload.reform(drop)} onfocus={preload.reform(drop)}>
                <span class="ycb-conversation-title" data-part="conversation-title" dir="auto" title={&title}>{ &title }</span>
                { render_details(entry, date.as_ref(), &locale) }
            </button>
            { match *mode {
                Mode::Viewing { .. } if !has_actions => Html::default(),
                Mode::Viewing { .. } => html! {
                    <div class="ycb-conversation-actions">
                        { render_action("conversation-rename", "conversation-rename-label", PENCIL, Mode::Renaming) }
                        if entry.can_delete {
                            { render_action("conversation-delete", "conversation-delete-label", TRASH, Mode::ConfirmingDelete) }
                        }
                    </div>
                },
                Mode::Renaming => render_title_field(chat, entry, &field, mode.setter(), &locale),
                Mode::ConfirmingDelete => render_confirmation(entry, on_delete, &dialog, mode.setter(), &locale),
            } }
        </div>
    }
}

/// The second line: the match of a search, else the state, else the date.
fn render_details(entry: &ConversationEntry, date: Option<&AttrValue>, locale: &Locale) -> Html {
    if let Some(Excerpt { before, matched, after }) = &entry.excerpt {
        return html! { <span class="ycb-conversation-excerpt" dir="auto">{ before }<mark>{ matched }</mark>{ after }</span> };
    }
    let state_id = match entry.status {
        ConversationStatus::Running => Some("conversation-running"),
        ConversationStatus::AwaitingApproval => Some("conversation-awaiting-approval"),
        ConversationStatus::AwaitingInput => Some("conversation-awaiting-input"),
        ConversationStatus::Idle if entry.has_failed => Some("conversation-failed"),
        ConversationStatus::Idle => entry.is_unread.then_some("conversation-unread"),
    };
    let marker = if entry.status == ConversationStatus::Running { "ycb-spinner" } else { "ycb-conversation-dot" };
    match (state_id, date) {
        (Some(id), _) => {
            html! { <span class="ycb-conversation-state"><span class={marker} />{ locale.text(id) }</span> }
        }
        (None, Some(date)) => html! { <span class="ycb-conversation-date">{ date }</span> },
        (None, None) => Html::default(),
    }
}

fn render_title_field(
    chat: &Chat,
    entry: &ConversationEntry,
    field: &NodeRef,
    mode: UseStateSetter<Mode>,
    locale: &Locale,
) -> Html {
    let save = {
        let (chat, entry, field, mode) = (chat.clone(), entry.clone(), field.clone(), mode.clone());
        Callback::from(move |takes_focus| {
            // Removing the field blurs it, which must not save again.
            let Some(field) = field.cast::<HtmlInputElement>().filter(|field| !field.read_only()) else { return };
            field.set_read_only(true);
            mode.set(Mode::Viewing { takes_focus });
            if field.value() != entry.title.as_str() {
                chat.rename_conversation(entry.id.clone(), &field.value());
            }
        })
    };
    let onkeydown = {
        let (save, title) = (save.clone(), entry.title.clone());
        move |event: KeyboardEvent| {
            if keys::is_submit(&event) {
                event.prevent_default();
                save.emit(true);
            }
            handle_escape(&event, || {
                event.target_unchecked_into::<HtmlInputElement>().set_value(&title);
                save.emit(true);
            });
        }
    };
    html! {
        <input ref={field} type="text" class="ycb-conversation-field" data-part="conversation-title-input" dir="auto"
            aria-label={locale.text("conversation-title")} enterkeyhint="done" {onkeydown} onblur={save.reform(|_| false)} />
    }
}

fn render_confirmation(
    entry: &ConversationEntry,
    on_delete: &Callback<AttrValue>,
    dialog: &NodeRef,
    mode: UseStateSetter<Mode>,
    locale: &Locale,
) -> Html {
    let cancel = Callback::from(move |()| mode.set(Mode::Viewing { takes_focus: true }));
    let id = entry.id.clone();
    let confirm = keys::first_click(on_delete.reform(move |()| id.clone()));
    let is_idle = entry.status == ConversationStatus::Idle;
    let question = locale.text(if is_idle { "conversation-delete-question" } else { "conversation-delete-running" });
    let on_cancel = cancel.reform(drop);
    html! {
        <div ref={dialog} class="ycb-conversation-confirmation" role="alertdialog" aria-label={&question} tabindex="-1"
            onkeydown={move |event| handle_escape(&event, || cancel.emit(()))}>
            { question }
            <div class="ycb-buttons">
                { button("ycb-button", "conversation-delete-cancel", locale.text("cancel"), on_cancel) }
                { button("ycb-button ycb-destructive", "conversation-delete-confirm", locale.text("conversation-delete"), confirm) }
            </div>
        </div>
    }
}
