//! A chat widget for AI agents that shows what the agent did: tool calls folded into groups, readable labels, real
//! diffs and approvals, in en-US, ja-JP and zh-TW.
//!
//! ```
//! use yew::prelude::*;
//! use yew_chatbot::{Chatbot, Config};
//!
//! #[component]
//! fn App() -> Html {
//!     html! { <Chatbot config={Config::ai_sdk("/api/chat")} custom_channel_id="my-channel" /> }
//! }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Show a chat | [`Chatbot`] and [`ChatbotProps`] |
//! | Lay it out yourself | [`ChatProvider`], [`Thread`], [`Composer`], [`ApprovalPanel`], [`use_chat_selector`] |
//! | List past conversations | [`ConversationList`], [`ConversationSource`] |
//! | Choose a backend, or bring your own | [`Config`], [`Backend`] |
//! | Drive a chat from elsewhere, or draw it yourself | [`use_chat`], [`use_chat_when`], [`MessageView`] |
//! | Let the agent act in the page | [`Tool`], [`Ruling`] |
//! | Change how calls are shown | [`ToolCallGroupContext`], [`ToolRenderers`], [`ToolLabels`], [`ToolVariants`] |
//! | Hear what happens | [`ChatEvent`] |
//! | Change words, or add a language | [`Translations`], [`Locale`] |
//! | Keep conversations elsewhere | [`Store`], [`Persist`] |
//!
//! Each protocol is a Cargo feature, as are Asgard's cards (`templates`), and all are on by default. `schemars` adds
//! `Tool::typed`, and `embed` the iframe page.
//!
//! Nothing from the network, storage or a model makes the widget panic: it becomes a [`ChatError`].

#![warn(missing_docs)]

mod browser;
mod conversation_list;
#[cfg(feature = "embed")]
pub mod embed;
mod engine;
mod lazy;
mod model;
mod presentation;
mod protocol;
mod storage;
mod transcript;
mod ui;

pub use browser::store::{Batch, IndexedDb, Persist, Records, SharedStore, Store, StoreFuture};
pub use browser::{
    Chat, ChatOptions, ConversationSource, Fetch, Headers, NetworkError, Response, SharedTransport, Tool, ToolResult,
    Transport, Upload, WorkerFetch,
};
pub use conversation_list::{
    ConversationEntry, ConversationListAction, ConversationListError, ConversationListState, ConversationPage,
    ConversationStatus, Excerpt, SourceConversation,
};
pub use engine::{Activity, ChatEvent, ChatState, Choice, History, Outgoing, Question, Ruling};
pub use model::{
    AbortCause, AgentCommand, ApprovalOptions, BranchPosition, CallOutcome, CallStart, ChatError, ConfigChoice,
    ConfigOption, Decision, Deferred, DeferredReason, Event, FilePart, InputRequest, InputResponse, Json, JsonObject,
    JsonRef, Message, MessageStatus, NoteTarget, ObjectBuilder, Paged, PermissionKind, PermissionOption, Plan,
    PlanEntry, Rating, Role, Segment, Shared, Source, StorageError, Subagent, SubagentStatus, TaskStatus, Text,
    TextKind, TextPart, Timestamp, ToolCall, ToolCallStatus, ToolDefinition, ToolOutput, Usage, Verdict,
};
pub use presentation::diff::{DiffLine, DiffLineKind};
pub use presentation::file::UploadLimits;
pub use presentation::i18n::{Locale, Translations};
pub use presentation::payload::ToolPayload;
pub use presentation::tool::{
    ToolApprovals, ToolArgument, ToolDiff, ToolLabels, ToolOptionError, ToolResultField, ToolVariant, ToolVariants,
};
pub use protocol::{Answer, Backend, BackendCommand, Config, Credentials, McpApps, Request};
pub use ui::tools::{ToolCallGroupContext, ToolCallItemData, ToolRenderers, ToolSummaries};
pub use ui::use_chat::{
    ChatHandle, ChatProvider, ChatProviderProps, use_chat, use_chat_context, use_chat_selector, use_chat_when,
};
pub use ui::{
    approval::{ApprovalContext, ApprovalPanel, ApprovalPanelProps},
    chatbot::{Chatbot, ChatbotProps},
    composer::{Composer, ComposerContext, ComposerProps},
    content::TemplateContext,
    content_parts::{DiffView, DiffViewProps, Markdown, MarkdownProps},
    conversations::{ConversationList, ConversationListProps, ConversationsToggle},
    header::{ChatHeader, ChatHeaderProps, HeaderContext},
    message::{MessageContext, MessageView, MessageViewProps},
    root::Theme,
    stylesheet::layer_styles,
    thread::{Thread, ThreadProps},
};

/// What the benchmarks and fuzzers need. No part of the API.
#[doc(hidden)]
pub mod internals {
    pub use crate::engine::{Command, Effect, Engine, Head, Host, Incoming, Input, JobId, SocketEvent};
    pub use crate::presentation::diff::{Budget, Hunk};
    pub use crate::presentation::markdown::Document;
    pub use crate::storage::SnapshotWriter;
}

/// Makes a doctest of each Rust snippet in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/backends.md")]
    struct Backends;
    #[doc = include_str!("../docs/coding-agents.md")]
    struct CodingAgents;
    #[doc = include_str!("../docs/component.md")]
    struct Component;
    #[doc = include_str!("../docs/content.md")]
    struct Content;
    #[doc = include_str!("../docs/conversations.md")]
    struct Conversations;
    #[doc = include_str!("../docs/storage.md")]
    struct Storage;
    #[doc = include_str!("../docs/languages.md")]
    struct Languages;
    #[doc = include_str!("../docs/rendering.md")]
    struct Rendering;
    #[doc = include_str!("../docs/theming.md")]
    struct Theming;
    #[cfg(feature = "schemars")]
    #[doc = include_str!("../docs/tools.md")]
    struct Tools;
}
