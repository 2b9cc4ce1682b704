//! The inputs of the page's loop: the loader's messages, and the page's own events.

use serde::Deserialize;
use yew::platform::pinned::mpsc;

use crate::{Json, Outgoing};

pub type CommandSender = mpsc::UnboundedSender<Command>;

pub enum Command {
    Update(Box<Update>),
    Focus,
    Chat(ChatCommand),
    /// An asset has loaded or failed after the page was rendered without it.
    Render,
    /// Loads `config.json` and the assets again, if they have failed.
    Retry,
    /// The chat has finished loading its conversation.
    ChatLoaded,
    /// The loader has sent every command that it queued before the page connected.
    Flush,
    /// The user has sent a message from the shell.
    EarlyMessage,
}

/// A method of the loader's `Chat`. Only an allowed parent may call one.
pub enum ChatCommand {
    Send(Outgoing),
    SetDraft(String),
    Stop,
    Reset,
    Request(Request),
}

/// A call of a method that returns a promise.
#[derive(Deserialize)]
pub struct Request {
    pub id: u64,
    pub method: String,
    #[serde(default)]
    pub argument: Json,
}

/// The loader's whole state, sent again whenever a part of it changes.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Update {
    /// The loader's version. Release 0.1.0 sent none.
    pub version: Option<String>,
    pub options: Option<Json>,
    /// Distinguishes the widgets of one host page.
    #[serde(rename = "seat")]
    pub instance_id: String,
    /// False while the launcher has only been hovered, which must not start a conversation.
    #[serde(rename = "isWanted")]
    pub is_started: bool,
    /// The launcher has become a close button, over the end of the header.
    pub is_full_screen: bool,
    #[serde(rename = "asksForHeaders")]
    pub has_headers_function: bool,
    /// The keys of the host's `conversationSource`, if it has one.
    pub source_methods: Option<Vec<String>>,
    pub tools: Vec<Json>,
    /// Changes with the user, the backend and `forget()`, so that the loader can ignore a previous conversation.
    pub epoch: u64,
    /// The host's `user`, as text.
    pub user: String,
    /// The id of that user's last `forget()`, if any.
    pub generation: String,
    /// The same across a reload of the host page, and no other navigation. Empty in a frame that only completes `forget()`.
    pub page_id: String,
    /// The calls of `forget()` that no frame has acknowledged.
    pub forget_requests: Vec<ForgetRequest>,
    /// The generated channel, as the host's `localStorage` and `sessionStorage` hold it.
    pub local_channel: Option<String>,
    pub session_channel: Option<String>,
    /// The host's storage is blocked or was cleared, so it does not hold the channel.
    pub is_channel_lost: bool,
    /// The channels that release 0.1.0 stored on the host's origin, by key.
    #[serde(rename = "lodged")]
    pub parent_stored_channel: Option<Json>,
}

#[derive(Clone, Deserialize)]
pub struct ForgetRequest {
    pub id: String,
    pub user: String,
}

impl Command {
    /// Returns `None` for a `message_type` that is unknown, or a `message` that lacks its fields.
    pub fn parse(message_type: &str, message: &Json) -> Option<Self> {
        let fields = message.object();
        let text = || fields.json("text").map(|text| text.to_string()).unwrap_or_default();
        Some(Self::Chat(match message_type {
            "update" => return message.deserialize().ok().map(Self::Update),
            "focus" => return Some(Self::Focus),
            "flush" => return Some(Self::Flush),
            "send" => {
                ChatCommand::Send(Outgoing { text: text(), payload: fields.json("payload"), ..Outgoing::default() })
            }
            "setDraft" => ChatCommand::SetDraft(text()),
            "stop" => ChatCommand::Stop,
            "reset" => ChatCommand::Reset,
            "request" => ChatCommand::Request(message.deserialize().ok()?),
            _ => return None,
        }))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn loader_version_matches_crate_version() {
        let expected = format!("VERSION = {:?};", env!("CARGO_PKG_VERSION"));
        assert!(include_str!("../../static/loader/version.js").contains(&expected));
    }
}
