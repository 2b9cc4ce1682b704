//! The server's version of the turns before the current reply. A `MESSAGES_SNAPSHOT` may redact, add or remove messages
//! there. The thread keeps what it showed, and requests carry the server's version.

use super::request;
use crate::{
    model::{Conversation, Event, IString, Json, JsonObject, JsonRef, MessageStatus, NoteTarget, ObjectBuilder, Role},
    protocol::{
        ReplyView,
        events::{fields_of, note},
        stateless::text_of,
    },
    transcript::Positions,
};

/// In the conversation's note: the server's messages. One that equals our own is stored as its id.
const MESSAGES: &str = "serverMessages";
/// In the conversation's note: the id of the last of our own messages that they replace.
const LAST_ID: &str = "serverMessagesLastId";
/// In the conversation's note: our ids of their user messages, if the server has given each of those an id of its own.
const USER_IDS: &str = "serverMessagesUserIds";

/// Replaces the start of `messages`, which were built from the transcript, with the server's version.
pub fn substitute(messages: Vec<Json>, conversation: &Conversation) -> Vec<Json> {
    let stored = fields_of(&conversation.note);
    let Some(last_id) = stored.string(LAST_ID) else { return messages };
    let indexes = index_by(messages.iter().map(Json::object), "id");
    let entries = stored.list(MESSAGES);
    let (entry_count, own_count) = match indexes.latest(&last_id) {
        Some(last_index) => (entries.len(), last_index + 1),
        None => find_fork(&entries, &stored, &messages, &indexes).unwrap_or((0, 0)),
    };
    let entries = entries.into_iter().take(entry_count).filter_map(|entry| match entry.text() {
        Some(id) => Some(messages[indexes.latest(&id)?].clone()),
        None => Some(entry.to_json()),
    });
    entries.chain(messages[own_count..].iter().cloned()).collect()
}

/// After an edit has removed the end of what `entries` replace: how many of them, and of `messages`, precede the edit.
fn find_fork(
    entries: &[JsonRef<'_>],
    stored: &JsonObject<'_>,
    messages: &[Json],
    indexes: &Positions,
) -> Option<(usize, usize)> {
    let find_own = |entry: &JsonRef<'_>| indexes.latest(&entry.text().or_else(|| entry.object().text("id"))?);
    let by_count = || {
        let user_ids = stored.list(USER_IDS);
        let kept_count = user_ids.iter().take_while(|id| find_own(id).is_some()).count();
        let find_user_index = |list: &mut dyn Iterator<Item = JsonObject<'_>>| {
            list.enumerate().filter(|(_, message)| has_role(message, "user")).nth(kept_count).map(|(index, _)| index)
        };
        let entry_count = find_user_index(&mut entries.iter().map(|entry| entry.object()))?;
        (!user_ids.is_empty()).then_some((entry_count, find_user_index(&mut messages.iter().map(Json::object))?))
    };
    let by_id = || entries.iter().enumerate().rev().find_map(|(index, entry)| Some((index + 1, find_own(entry)? + 1)));
    by_count().or_else(by_id)
}

/// Whether the server's version of the turns before the user message `latest_id` has a message `id` of its own.
pub fn has_earlier_message(id: &str, latest_id: Option<&IString>, view: ReplyView<'_>) -> bool {
    let stored = fields_of(view.conversation_note());
    stored.string(LAST_ID).as_ref() != latest_id
        && stored.list(MESSAGES).into_iter().any(|entry| entry.object().text("id").as_deref() == Some(id))
}

/// Stores how the `messages` of a snapshot differ from our own, up to the latest user message.
pub fn record(messages: &[JsonRef<'_>], view: ReplyView<'_>, events: &mut Vec<Event>) {
    let turns: Vec<_> = view.messages().iter().filter(|message| message.status != MessageStatus::Failed).collect();
    let Some(user_index) = turns.iter().rposition(|message| message.role == Role::User) else { return };
    let own_messages = request::write_messages(turns[..=user_index].iter().copied(), &[]);
    let own: Vec<_> = own_messages.iter().map(Json::object).collect();
    let own_indexes = index_by(own.iter().cloned(), "id");
    let listed: Vec<_> = messages.iter().map(|message| message.object()).collect();
    let Some((listed_end, own_end)) = find_last_shared(&listed, &own, &own_indexes) else { return };

    let has_reasoning = listed.iter().any(|message| has_role(message, "reasoning"));
    let listed_results = index_by(listed.iter().cloned(), "toolCallId");
    let own_results = index_by(own[..=own_end].iter().cloned(), "toolCallId");
    let get_own_id = |index: usize| own[index].json("id").unwrap_or_default();
    let mut entries = Vec::new();
    for (message, json) in listed[..=listed_end].iter().zip(messages).filter(|(it, _)| !has_role(it, "activity")) {
        let own_index = message.text("id").and_then(|id| own_indexes.latest(&id));
        // A snapshot with no reasoning at all leaves ours in place.
        if let Some(index) = own_index.filter(|_| !has_reasoning) {
            let count = own[..index].iter().rev().take_while(|earlier| has_role(earlier, "reasoning")).count();
            entries.extend((index - count..index).map(get_own_id));
        }
        let unchanged_index = own_index.filter(|index| has_same_content(message, &own[*index]));
        entries.push(unchanged_index.map_or_else(|| json.to_json(), get_own_id));
        // The snapshot may precede the result of a cancelled call, and a call with no result fails later requests.
        let call_ids = message.list("toolCalls").into_iter().filter_map(|call| call.object().string("id"));
        let missing_results = call_ids.filter(|id| !listed_results.contains(id));
        entries.extend(missing_results.filter_map(|id| own_results.latest(&id)).map(get_own_id));
    }

    let fields = if !entries.iter().cloned().eq((0..=own_end).map(get_own_id)) {
        let own_users = (0..=own_end).filter(|index| has_role(&own[*index], "user"));
        let mut user_ids: Vec<_> = own_users.map(get_own_id).collect();
        let is_renamed = |entry: &&Json| {
            has_role(&entry.object(), "user") && entry.object().text("id").is_none_or(|id| !own_indexes.contains(&id))
        };
        if entries.iter().filter(is_renamed).count() != user_ids.len() {
            user_ids.clear();
        }
        ObjectBuilder::new()
            .with_list(MESSAGES, entries)
            .with(LAST_ID, &get_own_id(own_end))
            .with_list(USER_IDS, user_ids)
    } else if fields_of(view.conversation_note()).get(LAST_ID).is_some() {
        ObjectBuilder::new().with_json(MESSAGES, Some(Json::default())).with_json(LAST_ID, Some(Json::default()))
    } else {
        return;
    };
    note(NoteTarget::Conversation, fields, events);
}

/// The indexes in `listed` and in `own` of the last message that both have.
fn find_last_shared(
    listed: &[JsonObject<'_>],
    own: &[JsonObject<'_>],
    own_indexes: &Positions,
) -> Option<(usize, usize)> {
    let by_id = listed
        .iter()
        .enumerate()
        .rev()
        .find_map(|(index, message)| Some((index, own_indexes.latest(&message.text("id")?)?)));
    // A server that assigns its own ids has the latest user message if it has as many user messages as we do.
    let user_count = own.iter().filter(|message| has_role(message, "user")).count();
    let mut user_indexes = (0..listed.len()).filter(|index| has_role(&listed[*index], "user"));
    let by_count = user_indexes.nth(user_count.checked_sub(1)?).map(|index| (index, own.len() - 1));
    match (by_id, by_count) {
        (Some((index, own_index)), Some((user_index, _))) if own_index + 1 == own.len() || index >= user_index => by_id,
        _ => by_count.or(by_id),
    }
}

fn has_same_content(listed: &JsonObject<'_>, own: &JsonObject<'_>) -> bool {
    let is_same_content = match (listed.get("content"), own.get("content")) {
        (Some(listed), Some(own)) => listed.means_same(own),
        (listed, own) => text_of(listed) == text_of(own),
    };
    let list_arguments = |message: &JsonObject<'_>| -> Vec<Option<Json>> {
        let functions = message.list("toolCalls").into_iter().map(|call| call.object().object("function"));
        functions.map(|function| text_of(function.get("arguments")).parse().ok()).collect()
    };
    let is_same_json = |(listed, own): (&Option<Json>, &Option<Json>)| {
        listed.as_ref().zip(own.as_ref()).is_some_and(|(listed, own)| listed.view().means_same(own.view()))
    };
    let (listed_calls, own_calls) = (list_arguments(listed), list_arguments(own));
    is_same_content
        && listed.text("error") == own.text("error")
        && listed_calls.len() == own_calls.len()
        && listed_calls.iter().zip(&own_calls).all(is_same_json)
}

fn has_role(message: &JsonObject<'_>, role: &str) -> bool {
    message.text("role").is_some_and(|actual| actual == role)
}

/// Indexes `messages` by their string field `key`.
pub fn index_by<'a>(messages: impl Iterator<Item = JsonObject<'a>>, key: &str) -> Positions {
    let mut indexes = Positions::default();
    for (index, message) in messages.enumerate() {
        if let Some(value) = message.string(key) {
            indexes.add(value, index);
        }
    }
    indexes
}
