//! The whole widget: header, thread, notices, approval panel and composer.

mod layout;
mod props;

use layout::render_layout;
pub use props::ChatbotProps;
use yew::prelude::*;

use super::use_chat::use_chat_when;
use crate::{model::Shared, presentation::i18n::Locale, protocol::Config};

/// A chat with an agent. It fills its parent, and brings its own stylesheet.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::{Chatbot, Config};
///
/// #[component]
/// fn App() -> Html {
///     html! { <Chatbot config={Config::asgard("/bot")} custom_channel_id="my-channel" locale="zh-TW" /> }
/// }
/// ```
#[component]
pub fn Chatbot(props: &ChatbotProps) -> Html {
    match (&props.chat, &props.config) {
        (Some(_), _) if let Some(message) = describe_conflicts(props) => {
            html! { <p data-part="error" role="alert">{ message }</p> }
        }
        (Some(handle), _) => render_layout(props, handle.chat()),
        (None, Some(config)) => html! { <Connected host={Shared::new(props.clone())} config={config.clone()} /> },
        (None, None) => html! { <p data-part="error" role="alert">{ "<Chatbot> needs a `config` or a `chat`." }</p> },
    }
}

/// The error for props that would be ignored beside `chat`, such as `tools` or `approval_policy`.
fn describe_conflicts(props: &ChatbotProps) -> Option<AttrValue> {
    let names = Some(props.list_conflicts_with_chat()).filter(|names| !names.is_empty())?;
    let locale = Locale::negotiate(props.locale.as_deref().as_slice(), &props.translations);
    Some(locale.format("error-props-conflict", &[("names", names.join(", ").into())]))
}

#[derive(Properties, PartialEq)]
struct ConnectedProps {
    host: Shared<ChatbotProps>,
    config: Config,
}

/// Owns the conversation of a `Chatbot` that was given none.
#[component]
fn Connected(ConnectedProps { host, config }: &ConnectedProps) -> Html {
    let chat = use_chat_when(host.chat_options(config.clone()), |_, _| false).chat();
    render_layout(host, chat)
}
