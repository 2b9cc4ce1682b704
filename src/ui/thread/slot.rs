//! The element of one message in the thread. It holds either the message's component or a placeholder with its text.

use std::cell::OnceCell;

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};
use yew::{
    prelude::*,
    virtual_dom::{AttributeOrProperty, Attributes, VTag},
};

use crate::{
    model::{IString, Message, Role, Shared},
    presentation::i18n::Locale,
    ui::{
        context::{Environment, Settings},
        message::{Entry, MessageItem, TextOptions, extract_plain_text, format_author},
    },
};

/// The value of `hidden` on a placeholder. The stylesheet cancels its effect, so that screen readers and selections
/// include the text. It only makes find-in-page dispatch `beforematch` and remove the attribute.
const UNTIL_FOUND: &str = "until-found";

#[derive(Clone)]
pub struct Slot {
    pub index: usize,
    pub entry: Entry,
    pub options: Shared<TextOptions>,
    /// Whether the message is rendered even if it has a plain text.
    pub is_mounted: bool,
    /// Computed when the slot is first rendered with `is_mounted` unset.
    pub plain_text: Shared<OnceCell<Option<IString>>>,
}

impl Slot {
    /// Whether it has been rendered, and as a placeholder.
    pub fn is_placeholder(&self) -> bool {
        !self.is_mounted && self.plain_text.get().is_some_and(Option::is_some)
    }

    pub fn render(&self, settings: &Shared<Settings>) -> Html {
        let (message, locale) = (&self.entry.message, &self.options.locale);
        if message.role == Role::System {
            return Html::default();
        }
        let extract = || self.plain_text.get_or_init(|| extract_plain_text(message, &self.options)).as_ref();
        let content = match (!self.is_mounted).then(extract).flatten() {
            Some(text) => render_placeholder(message, text, locale),
            None => {
                let context = Environment { locale: locale.clone(), settings: settings.clone() };
                html! { <ContextProvider<Environment> {context}><MessageItem ..self.entry.clone() /></ContextProvider<Environment>> }
            }
        };
        // The key discards the UI state of a message that another replaces. Alone in its list, it cannot collide.
        Html::from_iter([html! {
            <div key={message.id.as_str()} class="ycb-slot" data-index={self.index.to_string()}>{ content }</div>
        }])
    }
}

/// Built without `html!`, which takes `hidden` for a boolean attribute.
fn render_placeholder(message: &Message, text: &IString, locale: &Locale) -> Html {
    let role = message.role.as_str().into();
    let values = [
        "ycb-message ycb-placeholder".into(),
        role,
        "article".into(),
        format_author(message, locale),
        UNTIL_FOUND.into(),
    ];
    let mut element = VTag::new("div");
    element.attributes = Attributes::Dynamic {
        keys: &["class", "data-role", "role", "aria-label", "hidden"],
        values: Box::new(values.map(|value| Some(AttributeOrProperty::Attribute(value)))),
    };
    element.add_child(match message.role {
        Role::User => html! { <div class="ycb-bubble" dir="auto">{ text }</div> },
        _ => text.into(),
    });
    element.into()
}

/// The element of the slot at `index`, if it is rendered.
pub fn find_slot_element(scroller: &Element, index: usize) -> Option<Element> {
    scroller.query_selector(&format!(".ycb-slot[data-index='{index}']")).ok()?
}

/// The index of the slot of `scroller` that is or contains `node`.
pub fn find_slot_index(scroller: &Element, node: &Node) -> Option<usize> {
    let element = node.dyn_ref::<Element>().cloned().or_else(|| node.parent_element())?;
    let slot = element.closest(".ycb-slot").ok()?.filter(|slot| scroller.contains(Some(slot)))?;
    slot.get_attribute("data-index")?.parse().ok()
}
