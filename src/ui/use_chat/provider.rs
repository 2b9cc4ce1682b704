//! Passes a chat to the parts and hooks below it.

use yew::{html::IntoPropValue, prelude::*};

use super::{ChatHandle, use_selector};
use crate::{
    browser::Chat,
    engine::Activity,
    presentation::file::UploadLimits,
    ui::{
        context::{FocusTargets, Settings, provide_context},
        render_props::{RenderOptions, use_providers, with_render_props},
    },
};

with_render_props! {
    /// The props of [`ChatProvider`].
    pub struct ChatProviderProps {
        /// The result of [`use_chat`](crate::use_chat), or its [`Chat`].
        pub chat: Chat,
        /// The parts, and any component that calls [`use_chat_context`] or
        /// [`use_chat_selector`](crate::use_chat_selector).
        #[prop_or_default]
        pub children: Html,
        /// Lets the user attach files.
        #[prop_or_default]
        pub uploads: bool,
        /// Which files, and how many.
        #[prop_or_default]
        pub upload_limits: UploadLimits,
        /// Shows rating buttons under each reply.
        #[prop_or_default]
        pub feedback: bool,
    }
}

/// Makes `chat`, the locale, the theme and the renderers available to its descendants. It renders no element: each
/// part brings its own styles, so the parts can go anywhere in a layout.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::{ApprovalPanel, ChatProvider, Composer, Config, Thread, use_chat};
///
/// #[component]
/// fn App() -> Html {
///     let chat = use_chat(Config::ai_sdk("/api/chat"));
///     html! {
///         <ChatProvider {chat} locale="ja-JP">
///             <main><Thread /></main>
///             <aside><ApprovalPanel /><Composer /></aside>
///         </ChatProvider>
///     }
/// }
/// ```
#[component]
pub fn ChatProvider(props: &ChatProviderProps) -> Html {
    let mut options = RenderOptions::from(props);
    options.settings = Settings {
        chat: Some(props.chat.clone()),
        is_read_only: use_selector(Some(&props.chat), |state| state.activity == Activity::ReadOnly),
        uploads: props.uploads.then(|| props.upload_limits.clone()),
        feedback: props.feedback,
        supports_editing: props.chat.options().config.protocol().capabilities().can_regenerate,
        focus: (*use_memo((), |()| FocusTargets::default())).clone(),
        ..options.settings
    };
    use_providers(options, provide_context(props.chat.clone(), props.children.clone()))
}

/// Returns the chat of the enclosing [`ChatProvider`] or [`Chatbot`](crate::Chatbot), or `None` outside both. The
/// component does not render again when the chat's state changes: see [`use_chat_selector`](crate::use_chat_selector).
#[hook]
pub fn use_chat_context() -> Option<Chat> {
    use_context()
}

/// The error for `name`, a part or a hook that is used outside a provider.
pub fn describe_missing_provider(name: &str) -> String {
    format!("{name} is outside a <ChatProvider>. Wrap it in <ChatProvider chat={{chat}}>, with a chat from use_chat.")
}

/// What the part `<part_name>` renders when [`use_chat_context`] returns `None`.
pub fn render_missing_provider(part_name: &str) -> Html {
    html! { <p data-part="error" role="alert">{ describe_missing_provider(&format!("<{part_name}>")) }</p> }
}

impl IntoPropValue<Chat> for ChatHandle {
    fn into_prop_value(self) -> Chat {
        self.chat()
    }
}

impl IntoPropValue<Chat> for &ChatHandle {
    fn into_prop_value(self) -> Chat {
        self.chat()
    }
}
