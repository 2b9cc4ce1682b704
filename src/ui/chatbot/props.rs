//! What a host can tell a `Chatbot`.

use yew::{html::IntoPropValue, prelude::*};

use crate::{
    browser::{
        ChatOptions, ConversationSource, Headers, SharedTransport, Tool,
        store::{Persist, SharedStore},
    },
    engine::{ChatEvent, History, Ruling},
    model::{IArray, Json, Message, Paged, Shared, ToolCall},
    presentation::file::UploadLimits,
    protocol::Config,
    ui::{
        approval::ApprovalContext, composer::ComposerContext, header::HeaderContext, render_props::with_render_props,
        use_chat::ChatHandle,
    },
};

with_render_props! {
    /// The props of [`Chatbot`](super::Chatbot). Give it either `config` or `chat`.
    pub struct ChatbotProps {
        /// The backend. Another endpoint or protocol switches conversations; other changes apply to the next request.
        #[prop_or_default]
        pub config: Option<Config>,
        /// A conversation from [`use_chat`](crate::use_chat), whose options replace the props from `config` to
        /// `transport`. Setting one of those too is an error.
        #[prop_or_default]
        pub chat: Option<ChatHandle>,
        /// Names the conversation. Without one, each mount starts a new conversation and nothing is stored.
        #[prop_or_default]
        pub custom_channel_id: Option<AttrValue>,
        /// Who is chatting, so that one user's stored chat never opens for another.
        #[prop_or_default]
        pub user: Option<AttrValue>,
        /// Keeps stored chats apart that are otherwise alike.
        #[prop_or_default]
        pub scope: Option<AttrValue>,
        /// How long the conversation is kept in the browser.
        #[prop_or_default]
        pub persist: Persist,
        /// Where it is kept, if not in IndexedDB.
        #[prop_or_default]
        pub store: Option<SharedStore>,
        /// Shows the user's conversations in a sidebar or a drawer; see [`ChatOptions::conversations`].
        #[prop_or_default]
        pub conversations: bool,
        /// Keeps that list on the host's server. It implies `conversations`.
        #[prop_or_default]
        pub conversation_source: Option<ConversationSource>,
        /// Messages to start with: our [`Message`]s, or as JSON either those or the protocol's own.
        #[prop_or_default]
        pub history: History,
        /// Asked before each request, and once more after a 401.
        #[prop_or_default]
        pub headers: Option<Headers>,
        /// Goes with each turn; see [`ChatOptions::payload`].
        #[prop_or_default]
        pub payload: Option<Json>,
        /// Client tools.
        #[prop_or_default]
        pub tools: IArray<Tool>,
        /// Lets the model ask the user a question; see [`ChatOptions::ask_user`].
        #[prop_or_default]
        pub ask_user: bool,
        /// Rules on a call before the user is asked; see [`ChatOptions::approval_policy`].
        #[prop_or_default]
        pub approval_policy: Option<Callback<Shared<ToolCall>, Option<Ruling>>>,
        /// Receives messages, calls, approvals and errors.
        #[prop_or_default]
        pub on_event: Option<Callback<ChatEvent>>,
        /// Performs HTTP requests, if not `fetch`.
        #[prop_or_default]
        pub transport: Option<SharedTransport>,
        /// The name in the header.
        #[prop_or_default]
        pub title: Option<AttrValue>,
        /// The URL of the image beside it.
        #[prop_or_default]
        pub avatar: Option<AttrValue>,
        /// Shown in the empty composer.
        #[prop_or_default]
        pub placeholder: Option<AttrValue>,
        /// Shown while there are no messages. An empty one shows nothing.
        #[prop_or_default]
        pub welcome: Option<AttrValue>,
        /// Messages that one click sends, offered until the user has written.
        #[prop_or_default]
        pub starter_prompts: IArray<AttrValue>,
        /// Lets the user attach files.
        #[prop_or_default]
        pub uploads: bool,
        /// Which files, and how many.
        #[prop_or_default]
        pub upload_limits: UploadLimits,
        /// Puts thumbs under each reply. A rating goes to the backend if it takes any, and to `on_event`.
        #[prop_or_default]
        pub feedback: bool,
        /// Follows the header's own buttons.
        #[prop_or_default]
        pub header_actions: Html,
        /// Wraps or replaces the header; `Html::default()` hides it.
        #[prop_or_default]
        pub render_header: Option<Callback<HeaderContext, Html>>,
        /// Stands between the thread and the composer.
        #[prop_or_default]
        pub above_composer: Html,
        /// Wraps or replaces the panel of each approval request.
        #[prop_or_default]
        pub render_approval: Option<Callback<ApprovalContext, Html>>,
        /// Wraps or replaces the composer.
        #[prop_or_default]
        pub render_composer: Option<Callback<ComposerContext, Html>>,
    }
}

impl ChatbotProps {
    pub(super) fn chat_options(&self, config: Config) -> ChatOptions {
        ChatOptions {
            config,
            channel: self.custom_channel_id.clone(),
            user: self.user.clone(),
            scope: self.scope.clone(),
            user_scope: None,
            persist: self.persist,
            store: self.store.clone(),
            conversations: self.conversations,
            conversation_source: self.conversation_source.clone(),
            history: Some(self.history.clone()),
            headers: self.headers.clone(),
            payload: self.payload.clone(),
            tools: self.tools.clone(),
            ask_user: self.ask_user,
            approval_policy: self.approval_policy.clone(),
            on_event: self.on_event.clone(),
            transport: self.transport.clone(),
        }
    }

    /// The props that are set although `chat` has its own options for them.
    pub(super) fn list_conflicts_with_chat(&self) -> Vec<&'static str> {
        let props = [
            ("config", self.config.is_some()),
            ("custom_channel_id", self.custom_channel_id.is_some()),
            ("user", self.user.is_some()),
            ("scope", self.scope.is_some()),
            ("persist", self.persist != Persist::default()),
            ("store", self.store.is_some()),
            ("conversations", self.conversations),
            ("conversation_source", self.conversation_source.is_some()),
            ("history", self.history != History::default()),
            ("headers", self.headers.is_some()),
            ("payload", self.payload.is_some()),
            ("tools", !self.tools.is_empty()),
            ("ask_user", self.ask_user),
            ("approval_policy", self.approval_policy.is_some()),
            ("on_event", self.on_event.is_some()),
            ("transport", self.transport.is_some()),
        ];
        props.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect()
    }
}

/// Lets `history` take what `use_chat` hands out.
impl IntoPropValue<History> for Paged<Shared<Message>> {
    fn into_prop_value(self) -> History {
        self.into_iter().collect::<Vec<_>>().into()
    }
}

/// ```
/// # use yew_chatbot::{Chatbot, Config};
/// let history = serde_json::json!([{ "role": "user", "content": "Hello" }]);
/// let chat = yew::html! { <Chatbot config={Config::openai("/v1", "my-model")} {history} /> };
/// ```
impl IntoPropValue<History> for serde_json::Value {
    fn into_prop_value(self) -> History {
        Json::from(self).into()
    }
}

macro_rules! history_from {
    ($($source:ty),*) => {$(
        impl IntoPropValue<History> for $source {
            fn into_prop_value(self) -> History {
                self.into()
            }
        }
    )*};
}

history_from!(Vec<Message>, Vec<Shared<Message>>, Json);

impl IntoPropValue<History> for Option<History> {
    fn into_prop_value(self) -> History {
        self.unwrap_or_default()
    }
}
