//! One message: the user's bubble, or the agent's reply part by part.

mod branches;
mod editor;
mod input_response;
mod plain_text;
mod reasoning;
mod user_message;
mod view;

use branches::render_branch_picker;
pub use editor::edit_last_message;
use implicit_clone::ImplicitClone;
use input_response::render_input_response;
pub use plain_text::{TextOptions, check_text_chunks, extract_plain_text};
use reasoning::Reasoning;
use user_message::UserMessage;
pub use view::{MessageView, MessageViewProps};
use yew::prelude::*;

use super::{
    button::button,
    content::{self, ReplyText, Sources},
    context::{use_locale, use_settings},
    icon::{WARNING, icon},
    lazy_content::lazy_html,
    pages::pages,
    tools::{FilesChanged, ToolGroup},
    use_chat::use_selector,
};
use crate::{
    browser::Chat,
    model::{FilePart, IString, InputRequest, Message, MessageStatus, Paged, Role, Shared, Source},
    presentation::{export::find_status_message_id, i18n::Locale},
    transcript::outline::{Group, Outline, Part, PartContent},
};

const STOPPED: &str = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM9.5 9.5h5v5h-5z";

/// What `render_message` is given.
#[derive(Clone)]
#[non_exhaustive]
pub struct MessageContext {
    /// The message. The renderer runs again whenever it changes.
    pub message: Shared<Message>,
    /// Whether it is the newest in the thread.
    pub is_last: bool,
    /// The widget's language.
    pub locale: Locale,
    content: Html,
}

impl MessageContext {
    /// The message as the widget would render it.
    pub fn render_default_content(&self) -> Html {
        self.content.clone()
    }
}

/// The context that holds `render_message`.
#[derive(Clone, Default, PartialEq)]
pub struct MessageRenderer(pub Option<Callback<MessageContext, Html>>);

#[derive(Clone, Properties, PartialEq, ImplicitClone)]
pub struct Entry {
    pub message: Shared<Message>,
    /// No other message follows it.
    pub is_last: bool,
}

#[component]
pub fn MessageItem(Entry { message, is_last }: &Entry) -> Html {
    let (locale, settings) = (use_locale(), use_settings());
    let MessageRenderer(render_message) = use_context().unwrap_or_default();
    let message = &use_latest(message, settings.chat.as_ref().filter(|_| *is_last));
    let can_regenerate = use_selector(settings.chat.as_ref().filter(|_| *is_last), |state| state.can_regenerate);
    let outline = use_mut_ref(Outline::default);
    let parts = outline.borrow_mut().update(&message.segments, *is_last);
    let sources = outline.borrow().sources().clone();
    let render = use_callback(
        (message.role, *is_last, sources.clone(), locale.clone()),
        |part, (role, is_last, sources, locale)| render_part(part, *role, *is_last, sources, locale),
    );
    let badge = render_status_badge(message, settings.chat.as_ref().filter(|_| !settings.is_read_only), &locale);
    let is_streaming = message.status == MessageStatus::Streaming;
    let branch_picker = render_branch_picker(message, settings.chat.as_ref());
    let is_empty =
        parts.is_empty() && sources.is_empty() && badge.is_none() && (is_streaming || branch_picker.is_none());
    if message.role == Role::System || is_empty {
        return Html::default();
    }

    let is_user = message.role == Role::User;
    let name = message.name.clone().filter(|name| !name.is_empty());
    let label = format_author(message, &locale);
    let content = html! {
        <div class="ycb-message" data-part="message" data-role={message.role.as_str()} data-status={format_status(message.status)}
            data-id={&message.id} role="article" aria-label={label} aria-busy={is_streaming.then_some("true")}>
            if let Some(name) = name {
                <div class="ycb-author" aria-hidden="true">{ name }</div>
            }
            if is_user {
                <UserMessage {message} {is_last} {badge} {branch_picker}>
                    { parts.iter().map(|part| render.emit(part.clone())).collect::<Html>() }
                </UserMessage>
            } else {
                { pages(&parts, &render) }
                if !sources.is_empty() {
                    { lazy_html!(content, |sources: Paged<Shared<Source>>| html! { <Sources {sources} /> }) }
                }
                if !is_streaming {
                    if message.calls().next().is_some() {
                        { lazy_html!(tools, |message: Shared<Message>| html! { <FilesChanged segments={&message.segments} /> }) }
                    }
                    { badge.unwrap_or_default() }
                    { content::message_actions(message, can_regenerate, branch_picker, &settings, &locale) }
                }
            }
        </div>
    };
    match render_message {
        Some(render) => render.emit(MessageContext { message: message.clone(), is_last: *is_last, locale, content }),
        None => content,
    }
}

/// The accessible name of `message`.
pub fn format_author(message: &Message, locale: &Locale) -> IString {
    let message_id = if message.role == Role::User { "message-from-user" } else { "message-from-assistant" };
    message.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| locale.text(message_id))
}

/// A streaming reply at the end of `chat` subscribes to it directly, so that a delta renders no ancestor.
#[hook]
fn use_latest(message: &Shared<Message>, chat: Option<&Chat>) -> Shared<Message> {
    let chat = chat.filter(|_| message.status == MessageStatus::Streaming);
    let latest = use_selector(chat, |state| state.messages.last().cloned());
    latest.filter(|latest| latest.id == message.id).unwrap_or_else(|| message.clone())
}

fn render_part(part: Part, role: Role, is_last: bool, sources: &Paged<Shared<Source>>, locale: &Locale) -> Html {
    match part.content {
        PartContent::Text(text) if role == Role::User => {
            html! { <div class="ycb-bubble" data-part="text" dir="auto">{ text.content.to_string() }</div> }
        }
        PartContent::Text(part) => {
            html! { <ReplyText is_last={is_last && part.template.is_some()} part={&part} {sources} /> }
        }
        PartContent::Reasoning(part) => html! { <Reasoning {part} /> },
        PartContent::Group(group) => lazy_html!(tools, |group: Group| html! { <ToolGroup {group} /> }),
        PartContent::Steering(text) => html! {
            <div class="ycb-steering" data-part="steering" role="group" aria-label={locale.text("message-from-user")}>
                <div class="ycb-bubble" dir="auto">{ text.content.to_string() }</div>
            </div>
        },
        PartContent::Input(request) => {
            lazy_html!(forms, |request: Shared<InputRequest>, locale: Locale| render_input_response(&request, &locale))
        }
        PartContent::File(file) => {
            lazy_html!(content, |file: Shared<FilePart>, locale: Locale| content::file(&file, &locale))
        }
    }
}

/// The badge of a message that is failed, stopped or truncated.
fn render_status_badge(message: &Message, chat: Option<&Chat>, locale: &Locale) -> Option<Html> {
    let message_id = find_status_message_id(message).filter(|_| message.status != MessageStatus::Streaming)?;
    let path = if message.status == MessageStatus::Stopped { STOPPED } else { WARNING };
    let resend = chat.filter(|_| message.status == MessageStatus::Failed).map(|chat| {
        let (chat, id) = (chat.clone(), message.id.clone());
        button("ycb-text-button", "resend", locale.text("message-resend"), Callback::from(move |_| chat.resend(&id)))
    });
    Some(html! {
        <div class="ycb-mark">
            { icon(path) }<span data-part="message-status">{ locale.text(message_id) }</span>{ resend.unwrap_or_default() }
        </div>
    })
}

fn format_status(status: MessageStatus) -> &'static str {
    match status {
        MessageStatus::Complete => "complete",
        MessageStatus::Sending => "sending",
        MessageStatus::Failed => "failed",
        MessageStatus::Streaming => "streaming",
        MessageStatus::Stopped => "stopped",
        MessageStatus::Interrupted => "interrupted",
    }
}
