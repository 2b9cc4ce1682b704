//! The New button, the search field, and the rows under their date headings.

use futures::FutureExt;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::{
    COMPOSE,
    dates::{DateLabels, find_group_id},
    keyboard::{focus_row, handle_escape, navigate_rows},
    panel::IsInvisible,
    row::Row,
    use_list_selector,
};
use crate::{
    browser::{Chat, Task, store::wait_for_paint},
    conversation_list::{ConversationListAction, ConversationListError, ConversationListState},
    presentation::i18n::Locale,
    ui::{
        button::button,
        context::use_locale,
        focus_restore::use_focus_composer,
        icon::{WARNING, icon},
        keys::first_click,
        root::Part,
        use_chat::{render_missing_provider, use_chat_context},
    },
};

const SEARCH: &str = "M10.5 4.5a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM15 15l4.5 4.5";
/// More entries load when the scroll position is this close to the end.
const LOAD_MORE_MARGIN_PX: i32 = 240;
/// About one screenful.
const FIRST_PAINT_ROW_COUNT: usize = 12;
/// A no-break space keeps the row's height.
const BLANK_DATE: AttrValue = AttrValue::Static("\u{a0}");

/// The props of [`ConversationList`].
#[derive(Clone, Properties, PartialEq)]
pub struct ConversationListProps {
    /// Called after the user has opened or started a conversation, for example to close a drawer.
    #[prop_or_default]
    pub on_select: Callback<()>,
    /// Follows the New button.
    #[prop_or_default]
    pub actions: Html,
}

/// The user's conversations, with search, rename and delete. It fills its parent, and needs a
/// [`ChatProvider`](crate::ChatProvider) whose chat has [`conversations`](crate::ChatOptions::conversations) on.
#[component]
pub fn ConversationList(props: &ConversationListProps) -> Html {
    let Some(chat) = use_chat_context() else { return render_missing_provider("ConversationList") };
    if !chat.options().has_conversation_list() {
        let message = "<ConversationList> needs `conversations: true` in the ChatOptions of use_chat.";
        return html! { <p data-part="error" role="alert">{ message }</p> };
    }
    html! { <Part class="ycb-conversations-part"><ListContent {chat} props={props.clone()} /></Part> }
}

#[derive(Properties, PartialEq)]
struct ListContentProps {
    chat: Chat,
    props: ConversationListProps,
}

#[component]
fn ListContent(ListContentProps { chat, props }: &ListContentProps) -> Html {
    let (locale, list, focus_composer) = (use_locale(), use_node_ref(), use_focus_composer());
    let state = use_list_selector(chat, |state| state).unwrap_or_default();
    let date_labels = use_memo(locale.tag().clone(), |tag| DateLabels::new(tag.clone()));
    let IsInvisible(is_invisible) = use_context().unwrap_or_default();
    let is_painted = use_is_painted(!state.entries.is_empty() && !is_invisible);
    let focused_id = use_state_eq(|| None);
    let on_focus = use_callback(focused_id.setter(), |id, focused_id| focused_id.set(Some(id)));
    let on_open = use_callback(
        (chat.clone(), props.on_select.clone(), focus_composer.clone()),
        |(id, is_pointer): (AttrValue, bool), (chat, on_select, focus_composer)| {
            chat.open_conversation(id);
            on_select.emit(());
            // A keyboard user keeps their position in the list.
            if is_pointer {
                focus_composer.emit(());
            }
        },
    );
    let on_delete = use_callback((chat.clone(), list.clone()), |id: AttrValue, (chat, list)| {
        let state = chat.conversations().unwrap_or_default();
        let index = state.entries.iter().position(|entry| entry.id == id).unwrap_or_default();
        let is_last = index + 1 == state.entries.len();
        focus_row(list, if is_last && index > 0 { index - 1 } else { index + 1 });
        chat.delete_conversation(id);
    });
    let on_new = {
        let (chat, on_select) = (chat.clone(), props.on_select.clone());
        // The drawer opens with this button under the toggle.
        first_click(Callback::from(move |()| {
            chat.new_conversation();
            chat.search_conversations("");
            on_select.emit(());
            focus_composer.emit(());
        }))
    };
    let onscroll = {
        let (chat, can_load_more) = (chat.clone(), state.has_more && !state.is_loading && state.error.is_none());
        move |event: Event| {
            let scroller: Element = event.target_unchecked_into();
            let remaining = scroller.scroll_height() - scroller.scroll_top() - scroller.client_height();
            if can_load_more && remaining < LOAD_MORE_MARGIN_PX {
                chat.load_more_conversations();
            }
        }
    };
    let onkeydown = {
        let list = list.clone();
        move |event| navigate_rows(&list, &event)
    };

    let row_limit = if is_painted { usize::MAX } else { FIRST_PAINT_ROW_COUNT };
    let entries = &state.entries[..state.entries.len().min(row_limit)];
    let tab_stop_index = (entries.iter().position(|entry| focused_id.as_ref() == Some(&entry.id)))
        .or_else(|| entries.iter().position(|entry| entry.is_active))
        .unwrap_or_default();
    let mut previous_group_id = None;
    let rows = entries.iter().enumerate().map(|(index, entry)| {
        let date =
            entry.updated_at.map(|timestamp| if is_painted { date_labels.format(timestamp) } else { BLANK_DATE });
        let heading_id = entry.updated_at.map(find_group_id).filter(|id| previous_group_id.replace(*id) != Some(id));
        html! {
            <li key={entry.id.as_str()}>
                if let Some(id) = heading_id {
                    <div class="ycb-conversation-group">{ locale.text(id) }</div>
                }
                <Row {chat} {entry} {date} has_actions={is_painted} is_tab_stop={index == tab_stop_index}
                    on_open={&on_open} on_delete={&on_delete} on_focus={&on_focus} />
            </li>
        }
    });
    let rows: Html = rows.collect();
    html! {
        <nav ref={&list} class="ycb-conversations" data-part="conversation-list"
            aria-label={locale.text("conversations")} {onkeydown}>
            <div class="ycb-conversations-top">
                <button type="button" class="ycb-button" data-part="conversation-new" onclick={on_new}>
                    { icon(COMPOSE) }{ locale.text("conversation-new") }
                </button>
                { props.actions.clone() }
            </div>
            { render_search_field(chat, &state, &locale) }
            if let Some(error) = &state.error {
                { render_error(chat, error, state.is_loading, &list, &locale) }
            }
            <div class="ycb-conversations-scroller" {onscroll}>
                <ul>{ rows }</ul>
                { render_footer(chat, &state, &list, &locale) }
            </div>
        </nav>
    }
}

/// Whether the first rows have been painted. Their dates and actions, and the other rows, wait for that.
#[hook]
fn use_is_painted(shows_rows: bool) -> bool {
    let is_painted = use_state_eq(|| false);
    let setter = is_painted.setter();
    use_effect_with(shows_rows, |shows_rows| {
        let task = shows_rows.then(|| Task::spawn(wait_for_paint().map(move |()| setter.set(true)).boxed_local()));
        move || drop(task)
    });
    *is_painted
}

fn render_search_field(chat: &Chat, state: &ConversationListState, locale: &Locale) -> Html {
    let oninput = {
        let chat = chat.clone();
        move |event: InputEvent| chat.search_conversations(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    let onkeydown = (!state.query.is_empty()).then(|| {
        let chat = chat.clone();
        Callback::from(move |event| handle_escape(&event, || chat.search_conversations("")))
    });
    let label = locale.text("conversation-search");
    html! {
        <label class="ycb-conversation-search">
            { icon(SEARCH) }
            <input type="search" data-part="conversation-search" dir="auto" autocomplete="off" value={&state.query}
                aria-label={&label} placeholder={label} {oninput} {onkeydown} />
        </label>
    }
}

fn render_error(chat: &Chat, error: &ConversationListError, is_loading: bool, list: &NodeRef, locale: &Locale) -> Html {
    let summary_id = match error.action {
        ConversationListAction::List => "conversations-list-failed",
        ConversationListAction::Save => "conversations-save-failed",
        ConversationListAction::Search => "conversations-search-failed",
        ConversationListAction::Rename => "conversation-rename-failed",
        ConversationListAction::Delete => "conversation-delete-failed",
    };
    let (chat, list) = (chat.clone(), list.clone());
    let retry = Callback::from(move |_| {
        // The button is removed if the retry succeeds.
        focus_row(&list, 0);
        chat.retry_conversations();
    });
    html! {
        <div class="ycb-notice ycb-error ycb-conversations-error">
            if is_loading { <span class="ycb-spinner" /> } else { { icon(WARNING) } }
            <div class="ycb-notice-text" data-part="error" role="alert" tabindex="0">
                <strong>{ locale.text(summary_id) }</strong>{ "\n" }{ locale.error(&error.cause) }
            </div>
            { button("ycb-button", "retry", locale.text("retry"), retry) }
        </div>
    }
}

fn render_footer(chat: &Chat, state: &ConversationListState, list: &NodeRef, locale: &Locale) -> Html {
    let (is_searching, count) = (!state.query.trim().is_empty(), state.entries.len());
    let status = match (state.is_loading, is_searching) {
        (true, true) => locale.text("conversations-searching"),
        (true, false) if count == 0 => locale.text("conversations-loading"),
        (false, true) if count == 0 => locale.text("conversations-no-match"),
        (false, true) if !state.has_more => locale.format("conversations-match-count", &[("count", count.into())]),
        (false, false) if count == 0 && state.error.is_none() => locale.text("conversations-empty"),
        _ => AttrValue::default(),
    };
    let (chat, list) = (chat.clone(), list.clone());
    let load_more = Callback::from(move |_| {
        // The button is removed after the last page.
        focus_row(&list, count.saturating_sub(1));
        chat.load_more_conversations();
    });
    html! {
        <>
            <div class="ycb-conversations-status" role="status">{ status }</div>
            if state.has_more {
                { button("ycb-text-button ycb-conversations-more", "conversations-more", locale.text("conversations-more"), load_more) }
            }
        </>
    }
}
