//! Shows the list as a sidebar in a wide `Chatbot`, and as a modal drawer in a narrow one.

use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, HtmlElement, ResizeObserver};
use yew::prelude::*;

use super::{COMPOSE, ConversationList, keyboard::handle_escape, use_list_selector};
use crate::{
    browser::{Chat, focus::focus},
    ui::{
        button::icon_button,
        context::{RootElement, provide_context, use_locale},
        focus_restore::{find_focused_descendant, use_focus_composer},
        icon::{CLOSE, icon},
        lazy_content::lazy_html,
        use_chat::use_chat_context,
    },
};

const SIDEBAR: &str = "M6.5 4.5h11A2.5 2.5 0 0 1 20 7v10a2.5 2.5 0 0 1-2.5 2.5h-11A2.5 2.5 0 0 1 4 17V7a2.5 2.5 0 0 1 2.5-2.5zM9.5 4.5v15";
/// The narrowest widget that has room for a sidebar beside the thread.
const MIN_SIDEBAR_WIDTH_PX: i32 = 720;

/// What the toggle needs from its panel.
#[derive(Clone, PartialEq)]
struct PanelContext {
    is_open: bool,
    set_open: Callback<bool>,
    /// Renders the drawer invisibly, which compiles its code and loads its fonts before the first click.
    prepare_drawer: Option<Callback<PointerEvent>>,
    toggle: NodeRef,
}

/// The context of a list that is rendered but not visible yet.
#[derive(Clone, Default, PartialEq)]
pub struct IsInvisible(pub bool);

#[derive(Properties, PartialEq)]
pub struct ConversationPanelProps {
    /// One element, which is inert while the drawer covers it.
    pub children: Html,
}

/// Renders the list before `children`. The chat must have one.
#[component]
pub fn ConversationPanel(ConversationPanelProps { children }: &ConversationPanelProps) -> Html {
    let (locale, focus_composer) = (use_locale(), use_focus_composer());
    let chat = use_chat_context();
    let is_wide = use_is_wide();
    let (is_sidebar_open, is_drawer_requested) = (use_state_eq(|| true), use_state_eq(|| false));
    let (drawer, toggle, has_selected) = (use_node_ref(), use_node_ref(), use_mut_ref(|| false));
    let is_open = if is_wide { *is_sidebar_open } else { *is_drawer_requested };
    let (is_prepared, has_been_open) = (use_state_eq(|| false), use_mut_ref(|| false));
    *has_been_open.borrow_mut() |= is_open;
    let prepare = use_callback(is_prepared.setter(), |_, is_prepared| is_prepared.set(true));
    let prepare_drawer = (!*has_been_open.borrow()).then_some(prepare);
    let setter = if is_wide { is_sidebar_open.setter() } else { is_drawer_requested.setter() };
    let set_open = use_callback((setter, chat.clone()), |is_open, (setter, chat)| {
        setter.set(is_open);
        chat.iter().filter(|_| is_open).for_each(Chat::refresh_conversations);
    });
    use_effect_with(is_wide, move |_| is_drawer_requested.set(false));
    use_effect_with(is_open && !is_wide, {
        let (drawer, toggle, has_selected) = (drawer.clone(), toggle.clone(), has_selected.clone());
        move |_| {
            let covered = drawer.cast::<Element>().and_then(|drawer| {
                focus(&drawer);
                drawer.parent_element()?.last_element_child()
            });
            _ = covered.as_ref().map(|covered| covered.set_attribute("inert", ""));
            move || {
                let Some(covered) = covered else { return };
                _ = covered.remove_attribute("inert");
                if has_selected.take() {
                    focus_composer.emit(());
                }
                if find_focused_descendant(&covered).is_none() {
                    toggle.get().iter().for_each(focus);
                }
            }
        }
    });

    let close = set_open.reform(|()| false);
    let is_invisible = *is_prepared && prepare_drawer.is_some();
    let panel = if !is_open && !is_invisible {
        Html::default()
    } else if is_wide {
        html! { <div class="ycb-sidebar"><ConversationList /></div> }
    } else {
        let on_select = close.reform(move |()| _ = has_selected.replace(true));
        let actions =
            icon_button("", "conversations-close", CLOSE, locale.text("conversations-close"), close.reform(drop));
        let (onclick, invisible_class) = (close.reform(drop), is_invisible.then_some("ycb-prepared"));
        html! {
            <>
                <div class={classes!("ycb-scrim", invisible_class)} {onclick} />
                <div ref={drawer} class={classes!("ycb-drawer", invisible_class)} role="dialog"
                    aria-label={locale.text("conversations")} tabindex="-1"
                    onkeydown={move |event| handle_escape(&event, || close.emit(()))}>
                    { provide_context(IsInvisible(is_invisible), html! { <ConversationList {on_select} {actions} /> }) }
                </div>
            </>
        }
    };
    let context = PanelContext { is_open, set_open, prepare_drawer, toggle };
    provide_context(context, html! { <><>{ panel }</>{ children.clone() }</> })
}

/// Whether the widget has room for a sidebar.
#[hook]
fn use_is_wide() -> bool {
    let (RootElement(root), is_wide) = (use_context().unwrap_or_default(), use_state_eq(|| false));
    let setter = is_wide.setter();
    use_effect_with((), move |()| {
        let observation = root.and_then(|root| root.cast::<HtmlElement>()).and_then(|root| {
            let measured = root.clone();
            let callback =
                Closure::<dyn Fn()>::new(move || setter.set(measured.offset_width() >= MIN_SIDEBAR_WIDTH_PX));
            let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
            observer.observe(&root);
            Some((observer, callback))
        });
        move || observation.iter().for_each(|(observer, _)| observer.disconnect())
    });
    *is_wide
}

/// The button that shows and hides a [`Chatbot`](crate::Chatbot)'s conversation list, for a `render_header` that
/// replaces the default header. While the list is hidden, a New button follows it. Without a list it renders nothing.
#[component]
pub fn ConversationsToggle() -> Html {
    let (panel, chat) = (use_context::<PanelContext>(), use_chat_context());
    let Some((panel, chat)) = panel.zip(chat) else { return Html::default() };
    lazy_html!(conversations, |panel: PanelContext, chat: Chat| html! { <ToggleContent {panel} {chat} /> })
}

#[derive(Properties, PartialEq)]
struct ToggleContentProps {
    panel: PanelContext,
    chat: Chat,
}

#[component]
fn ToggleContent(ToggleContentProps { panel, chat }: &ToggleContentProps) -> Html {
    let (locale, focus_composer, is_open) = (use_locale(), use_focus_composer(), panel.is_open);
    let attention_count = use_list_selector(chat, |state| state.map_or(0, |state| state.attention_count));
    let has_badge = attention_count > 0 && !is_open;
    let label = match has_badge {
        true => locale.format("conversations-with-attention", &[("count", attention_count.into())]),
        false => locale.text("conversations"),
    };
    let chat = chat.clone();
    let on_new = focus_composer.reform(move |_| chat.new_conversation());
    html! {
        <div class="ycb-header-actions ycb-conversations-toggle">
            <button ref={&panel.toggle} type="button" class={classes!("ycb-icon-button", has_badge.then_some("ycb-badged"))}
                data-part="conversations-toggle" aria-label={&label} title={label} aria-expanded={is_open.to_string()}
                onpointerover={panel.prepare_drawer.clone()} onclick={panel.set_open.reform(move |_| !is_open)}>{ icon(SIDEBAR) }</button>
            if !is_open {
                { icon_button("", "conversation-new", COMPOSE, locale.text("conversation-new"), on_new) }
            }
        </div>
    }
}
