//! The record that every batch writes. Any later version must keep its key and its `version` field.

use serde::{Deserialize, Deserializer, Serialize};

use crate::model::{ChatError, Conversation, IString, Json, JsonObject, StorageError, ToolId};

const VERSION: u64 = 2;

/// Defines `Head` with the given fields of `Conversation`, in their stored order, and the conversions between the two.
macro_rules! define_head {
    ($($(#[$attribute:meta])* $name:ident: $type:ty,)*) => {
        /// Every field is always serialized, which is how the reader tells the unknown ones.
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct Head {
            pub version: u64,
            /// Makes each head differ from every other, so that a batch can name the one that it follows.
            revision: IString,
            #[serde(rename = "messages")]
            pub message_count: usize,
            $($(#[$attribute])* $name: $type,)*
        }

        impl Head {
            pub fn new(conversation: &Conversation, revision: IString) -> Self {
                // Exhaustive, so that a new field cannot go unsaved. The ignored ones have records of their own.
                let Conversation {
                    $($name,)*
                    messages, branches: _, input_requests: _, queue: _, draft: _, draft_files: _, form_draft: _,
                    note: _,
                } = conversation;
                Self { version: VERSION, revision, message_count: messages.len(), $($name: $name.clone(),)* }
            }

            /// A conversation with only the fields that the head holds.
            pub fn into_conversation(self) -> Conversation {
                Conversation { $($name: self.$name,)* ..Conversation::default() }
            }
        }
    };
}

define_head! {
    title: Option<IString>,
    always_approved: Vec<ToolId>,
    cursor: Option<IString>,
    #[serde(default)]
    is_at_oversized: bool,
    response_start: Option<usize>,
    thread: Option<IString>,
    #[serde(default)]
    paused_message_ids: Vec<IString>,
    request_id: Option<IString>,
    #[serde(default)]
    is_request_unanswered: bool,
    #[serde(default)]
    may_have_unread_run: bool,
    #[serde(default, deserialize_with = "ignore_unknown_error")]
    error: Option<ChatError>,
}

impl Head {
    pub fn parse(text: &str) -> Result<Self, StorageError> {
        check_version(text, VERSION)?;
        serde_json::from_str(text).map_err(|_| StorageError::Damaged)
    }
}

/// Checks that the `version` of the head record `text` is from 1 to `max_version`.
pub fn check_version(text: &str, max_version: u64) -> Result<(), StorageError> {
    match JsonObject::parse(text).ok().and_then(|head| head.count("version")) {
        Some(version) if version > max_version => Err(StorageError::NewerVersion),
        Some(1..) => Ok(()),
        _ => Err(StorageError::Damaged),
    }
}

/// An error that this version does not know must not make the conversation unreadable.
fn ignore_unknown_error<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ChatError>, D::Error> {
    Ok(<Json as Deserialize>::deserialize(deserializer)?.deserialize().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_text_is_stable() {
        let text = concat!(
            r#"{"version":2,"revision":"r","messages":0,"title":"Tea","alwaysApproved":[],"cursor":"7","#,
            r#""isAtOversized":true,"responseStart":1,"thread":"t","pausedMessageIds":["m"],"requestId":"q","#,
            r#""isRequestUnanswered":true,"mayHaveUnreadRun":true,"error":null}"#
        );
        let conversation = Head::parse(text).unwrap().into_conversation();
        assert_eq!(Json::of(&Head::new(&conversation, "r".into())).as_str(), text);
    }
}
