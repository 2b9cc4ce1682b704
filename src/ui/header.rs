//! The bar above the thread, and the confirmation dialog of its reset button.

use wasm_bindgen::JsCast;
use yew::prelude::*;

use crate::{
    browser::{Chat, focus::focus},
    engine::Activity,
    presentation::i18n::Locale,
    ui::{
        avatar::render_avatar,
        button::button,
        content::ExportButton,
        context::use_locale,
        conversations::{ConversationsToggle, TRASH, use_list_selector},
        focus_restore::{use_focus_composer, use_focus_restore},
        icon::icon,
        keys,
        root::Part,
        use_chat::{render_missing_provider, use_chat_context, use_selector},
    },
};

const NEW_CHAT: &str = "M6.5 4.5h11A2.5 2.5 0 0 1 20 7v7.5a2.5 2.5 0 0 1-2.5 2.5H11l-4.5 3.5V17A2.5 2.5 0 0 1 4 14.5V7a2.5 2.5 0 0 1 2.5-2.5zM12 8v5.5M9.25 10.75h5.5";

/// What `render_header` is given.
#[derive(Clone)]
#[non_exhaustive]
pub struct HeaderContext {
    /// The `title` prop, or the default one.
    pub title: AttrValue,
    /// The title that the backend gave the conversation.
    pub channel_title: Option<AttrValue>,
    /// The widget's language.
    pub locale: Locale,
    /// For custom buttons.
    pub chat: Chat,
    content: Html,
}

impl HeaderContext {
    /// The header as the widget would render it.
    pub fn render_default_content(&self) -> Html {
        self.content.clone()
    }
}

/// The props of [`ChatHeader`].
#[derive(Clone, Properties, PartialEq)]
pub struct ChatHeaderProps {
    /// The agent's name.
    #[prop_or_default]
    pub title: Option<AttrValue>,
    /// The URL of the image beside it.
    #[prop_or_default]
    pub avatar: Option<AttrValue>,
    /// Follows the built-in buttons.
    #[prop_or_default]
    pub actions: Html,
    /// Wraps or replaces the header.
    #[prop_or_default]
    pub render_header: Option<Callback<HeaderContext, Html>>,
}

/// The title, and the buttons that export and reset the conversation. It needs a [`ChatProvider`](crate::ChatProvider).
#[component]
pub fn ChatHeader(props: &ChatHeaderProps) -> Html {
    let Some(chat) = use_chat_context() else { return render_missing_provider("ChatHeader") };
    html! { <Part class="ycb-header-part"><HeaderContent {chat} props={props.clone()} /></Part> }
}

#[derive(Properties, PartialEq)]
struct HeaderContentProps {
    chat: Chat,
    props: ChatHeaderProps,
}

#[component]
fn HeaderContent(HeaderContentProps { chat, props }: &HeaderContentProps) -> Html {
    let (locale, focus_composer) = (use_locale(), use_focus_composer());
    let (channel_title, can_reset, can_export) = use_selector(Some(chat), |state| {
        let can_reset = !matches!(state.activity, Activity::ReadOnly | Activity::Resetting);
        (state.title.clone(), can_reset, !state.messages.is_empty())
    });
    let is_undeletable = use_list_selector(chat, |list| list.is_some_and(|list| list.is_active_undeletable));
    use_focus_restore();
    let (opener, dialog) = (use_node_ref(), use_node_ref());
    let is_confirming = use_state(|| false);
    use_effect_with((*is_confirming, dialog.clone()), |(_, dialog)| dialog.get().iter().for_each(focus));

    let toggle = {
        let is_confirming = is_confirming.clone();
        keys::first_click(Callback::from(move |()| is_confirming.set(!*is_confirming)))
    };
    let cancel = {
        let (is_confirming, opener) = (is_confirming.setter(), opener.clone());
        Callback::from(move |()| {
            opener.get().iter().for_each(focus);
            is_confirming.set(false);
        })
    };
    let confirm = {
        let (chat, cancel) = (chat.clone(), cancel.clone());
        Callback::from(move |_| {
            cancel.emit(());
            chat.reset();
            focus_composer.emit(());
        })
    };
    let onkeydown = keys::on_escape(cancel.clone());
    let onfocusout = {
        let (is_confirming, containers) = (is_confirming.setter(), [opener.clone(), dialog.clone()]);
        move |event: FocusEvent| {
            let next = event.related_target().and_then(|target| target.dyn_into().ok());
            if !containers.iter().filter_map(NodeRef::get).any(|container| container.contains(next.as_ref())) {
                is_confirming.set(false);
            }
        }
    };

    let title = props.title.clone().unwrap_or_else(|| locale.text("chat-title"));
    let channel_title = channel_title.filter(|title| !title.trim().is_empty());
    // Beside a list's New button, which deletes nothing, this one must look destructive.
    let (reset_icon, message_ids) = if chat.options().has_conversation_list() {
        (TRASH, ["conversation-reset", "conversation-delete-question", "conversation-delete"])
    } else {
        (NEW_CHAT, ["reset", "reset-question", "reset-confirm"])
    };
    let [reset, warning, confirm_label] = message_ids.map(|id| locale.text(id));
    let content = html! {
        <div class="ycb-header" data-part="header">
            <ConversationsToggle />
            { render_avatar(props.avatar.as_ref()) }
            <div class="ycb-titles">
                <div class="ycb-title" data-part="title" dir="auto">{ &title }</div>
                if let Some(title) = &channel_title {
                    <div class="ycb-subtitle" data-part="channel-title" dir="auto" {title}>{ title }</div>
                }
            </div>
            <div class="ycb-header-actions">
                if can_export {
                    <ExportButton {chat} />
                }
                if !is_undeletable {
                    <button ref={opener} type="button" class="ycb-icon-button" data-part="reset" aria-label={&reset}
                        title={&reset} aria-haspopup="dialog" aria-expanded={is_confirming.to_string()}
                        disabled={!can_reset} onclick={toggle}>{ icon(reset_icon) }</button>
                }
                if *is_confirming && can_reset && !is_undeletable {
                    <div ref={dialog} class="ycb-reset-question" role="alertdialog" aria-label={&warning}
                        tabindex="-1" {onkeydown} {onfocusout}>
                        { warning }
                        <div class="ycb-buttons">
                            { button("ycb-button", "reset-cancel", locale.text("cancel"), cancel.reform(drop)) }
                            { button("ycb-button ycb-destructive", "reset-confirm", confirm_label, confirm) }
                        </div>
                    </div>
                }
                { props.actions.clone() }
            </div>
        </div>
    };
    match &props.render_header {
        Some(render) => render.emit(HeaderContext { title, channel_title, locale, chat: chat.clone(), content }),
        None => content,
    }
}
