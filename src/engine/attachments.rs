//! Finds the attachments that may have caused an error. A stateless backend receives every earlier attachment with each
//! request, so one that it rejects would fail all later messages.

use crate::model::{ChatError, FilePart, IString, Message, MessageStatus, Paged, Role, Segment, Shared};

/// The attachments of the request that failed with `error`, each with the id of its message, newest first.
pub fn find_removable_files(
    error: &ChatError,
    messages: &Paged<Shared<Message>>,
    has_server_history: bool,
) -> Vec<(IString, Shared<FilePart>)> {
    // A proxy's 413 usually lacks the CORS headers, and then arrives as a network error.
    let may_concern_file = matches!(
        error,
        ChatError::Server { .. }
            | ChatError::Network { .. }
            | ChatError::Http { status: 400 | 413 | 415 | 422 | 500, .. }
    );
    if !may_concern_file {
        return Vec::new();
    }
    let was_sent = |(age, message): &(usize, &Shared<Message>)| match message.status {
        MessageStatus::Failed => *age == 0,
        _ => message.role == Role::User && !has_server_history,
    };
    let files = messages.iter().rev().enumerate().filter(was_sent).flat_map(|(_, message)| {
        message.segments.iter().filter_map(|segment| match segment {
            Segment::File(file) => Some((message.id.clone(), file.clone())),
            _ => None,
        })
    });
    files.collect()
}
