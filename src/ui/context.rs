//! The contexts that every part reads. Renderers have contexts of their own in the modules that call them, so this
//! module imports nothing from `ui`.

use std::cell::RefCell;

use yew::prelude::*;

use crate::{
    browser::Chat,
    model::{IArray, IString, Shared},
    presentation::{file::UploadLimits, i18n::Locale},
};

/// The host's options. A component that reads them renders again when one changes.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// The chat that messages belong to; `None` in a `MessageView`.
    pub chat: Option<Chat>,
    /// Without a chat, groups stay expanded and nothing renders incrementally, since a server has no later task.
    pub is_standalone: bool,
    /// Another tab holds the conversation's lock, so controls that would change it are disabled.
    pub is_read_only: bool,
    /// Media from these hosts loads without a click.
    pub allowed_image_hosts: IArray<IString>,
    /// The origin that root-relative links resolve against; the page's own if `None`.
    pub site_origin: Option<IString>,
    /// The base URL of the highlighter and the typesetter.
    pub extras_url: Option<IString>,
    pub highlight: bool,
    /// `None` while attachments are off.
    pub uploads: Option<UploadLimits>,
    pub feedback: bool,
    /// The backend lets any user message be edited.
    pub supports_editing: bool,
    pub show_usage: bool,
    pub focus: FocusTargets,
}

/// The elements that parts move the focus to. Each is empty while its part is not mounted.
#[derive(Clone, Default, PartialEq)]
pub struct FocusTargets {
    /// The composer's `<textarea>`.
    pub composer: NodeRef,
    /// The thread's scroll container.
    pub thread: NodeRef,
    /// The fork id and `data-part` of the branch button to focus when it is next rendered.
    pub branch_button: Shared<RefCell<Option<(IString, &'static str)>>>,
}

/// Provided by a `ChatProvider` or a `MessageView`.
#[derive(Clone, PartialEq)]
pub struct Environment {
    pub locale: Locale,
    pub settings: Shared<Settings>,
}

/// The nearest ancestor that has the widget's styles, if any.
#[derive(Clone, Default, PartialEq)]
pub struct RootElement(pub Option<NodeRef>);

/// The locale of the enclosing provider; en-US outside one.
#[hook]
pub fn use_locale() -> Locale {
    use_context::<Environment>().map(|environment| environment.locale).unwrap_or_default()
}

/// The settings of the enclosing provider; the defaults outside one.
#[hook]
pub fn use_settings() -> Shared<Settings> {
    use_context::<Environment>().map(|environment| environment.settings).unwrap_or_default()
}

/// Wraps `children` in a provider of `context`.
pub fn provide_context<T: Clone + PartialEq + 'static>(context: T, children: Html) -> Html {
    html! { <ContextProvider<T> {context}>{ children }</ContextProvider<T>> }
}
