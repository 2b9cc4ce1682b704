//! Errors in words that name the cause and what to do.

use std::{error::Error, fmt};

use super::Locale;
use crate::model::{ChatError, IString, StorageError};

/// A server's explanation is cut here, so that a stack trace cannot fill the chat.
const LONGEST_DETAIL: usize = 400;

impl Locale {
    /// What went wrong and what to do about it, with the server's own explanation if it gave one.
    pub fn error(&self, error: &ChatError) -> IString {
        let with = |id, name, value: &str| self.format(id, &[(name, shorten(value).into())]);
        match error {
            ChatError::Offline => self.text("error-offline"),
            ChatError::Network { host } => with("error-network", "host", host),
            ChatError::Timeout => self.text("error-timeout"),
            ChatError::Unconfirmed => self.text("error-unconfirmed"),
            ChatError::Http { status, message } => {
                self.explain(self.format(http_message(*status), &[("status", status.into())]), message.as_deref())
            }
            ChatError::NotAStream => self.text("error-not-a-stream"),
            ChatError::HeadersFailed { message } => self.explain(self.text("error-headers"), Some(message)),
            ChatError::Header { name } => with("error-header", "name", name),
            ChatError::Server { message, code } => {
                let detail = if message.trim().is_empty() { code.as_deref() } else { Some(message.as_str()) };
                self.explain(self.text("error-server"), detail)
            }
            ChatError::Interrupted => self.text("error-interrupted"),
            ChatError::TokenLimit => self.text("error-token-limit"),
            ChatError::ContentFiltered => self.text("error-content-filtered"),
            ChatError::Truncated { reason } => with("error-truncated", "reason", reason),
            ChatError::FileEncoding => self.text("error-file-encoding"),
            ChatError::EmptyReply => self.text("error-empty-reply"),
            ChatError::ApprovalExpired => self.text("error-approval-expired"),
            ChatError::ReplyTooLarge => self.text("error-reply-too-large"),
            ChatError::FrameTooLarge => self.text("error-frame-too-large"),
            ChatError::MalformedFrame { detail } => self.explain(self.text("error-malformed-frame"), Some(detail)),
            ChatError::TurnLimit { limit } => self.format("error-turn-limit", &[("limit", limit.into())]),
            ChatError::ToolFailed { name, message } => {
                self.explain(with("error-tool-failed", "name", name), Some(message))
            }
            ChatError::ToolTimeout { name } => with("error-tool-timeout", "name", name),
            ChatError::ToolInput { name } => with("error-tool-input", "name", name),
            ChatError::UnknownTool { name } => with("error-unknown-tool", "name", name),
            ChatError::ToolsUnsupported => self.text("error-tools-unsupported"),
            ChatError::OptionUnsupported { name } => with("error-option-unsupported", "name", name),
            ChatError::FileUnreadable => self.text("attach-unreadable"),
            ChatError::FileUnsupported { name } => with("error-file-unsupported", "name", name),
            ChatError::AgentExited { detail } => self.explain(self.text("error-agent-exited"), Some(detail)),
            ChatError::LoginRequired { detail } => self.explain(self.text("error-login-required"), Some(detail)),
            ChatError::AgentBusy => self.text("error-agent-busy"),
            ChatError::SessionLost => self.text("error-session-lost"),
            ChatError::ProtocolVersion { version } => with("error-protocol-version", "version", version),
            ChatError::ConversationSource { message } => {
                self.explain(self.text("error-conversation-source"), Some(message))
            }
            ChatError::History { detail } => self.explain(self.text("error-history"), Some(detail)),
            ChatError::Storage(StorageError::Unavailable) => self.text("error-storage-unavailable"),
            ChatError::Storage(StorageError::Full) => self.text("error-storage-full"),
            ChatError::Storage(StorageError::NewerVersion) => self.text("error-storage-newer"),
            ChatError::Storage(StorageError::Damaged) => self.text("error-storage-damaged"),
            ChatError::Storage(StorageError::Timeout) => self.text("error-storage-timeout"),
            ChatError::Storage(StorageError::Cleared) => self.text("error-storage-cleared"),
            ChatError::Storage(StorageError::Incomplete) => self.text("error-storage-incomplete"),
        }
    }

    /// The message `id` about something on the side that failed, such as an upload, with its `$name` and `$reason`.
    pub(crate) fn failure(&self, id: &str, name: &str, error: &ChatError) -> IString {
        let reason = match error {
            // The usual words for these blame the endpoint or the message.
            ChatError::Http { status: status @ (404 | 413), message } => {
                self.explain(self.format("error-http-refused", &[("status", status.into())]), message.as_deref())
            }
            _ => self.error(error),
        };
        self.format(id, &[("name", name.into()), ("reason", reason.as_str().into())])
    }

    fn explain(&self, summary: IString, detail: Option<&str>) -> IString {
        match detail.map(shorten).filter(|detail| !detail.is_empty()) {
            Some(detail) => {
                self.format("error-with-detail", &[("summary", summary.as_str().into()), ("detail", detail.into())])
            }
            None => summary,
        }
    }
}

/// The en-US message of [`Locale::error`].
impl fmt::Display for ChatError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Locale::default().error(self))
    }
}

impl Error for ChatError {}

/// The en-US message of [`Locale::error`].
impl fmt::Display for StorageError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        ChatError::Storage(*self).fmt(formatter)
    }
}

impl Error for StorageError {}

fn http_message(status: u16) -> &'static str {
    match status {
        401 | 403 => "error-http-denied",
        404 | 405 => "error-http-not-found",
        408 | 504 => "error-http-timeout",
        413 => "error-http-too-large",
        429 => "error-http-too-many",
        500.. => "error-http-unavailable",
        _ => "error-http-refused",
    }
}

fn shorten(detail: &str) -> String {
    let mut characters = detail.trim().chars();
    let mut kept: String = characters.by_ref().take(LONGEST_DETAIL).collect();
    kept.extend(characters.next().map(|_| '…'));
    kept
}
