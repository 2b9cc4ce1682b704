//! The lists of messages that a run tells of. What follows the person's last message updates the reply. Earlier turns
//! stay as they were shown: see `server_history`.

use super::{SUBAGENT_ID, agents::Agents, messages, request, server_history, subagent_answers::SubagentAnswers};
use crate::{
    model::{Event, IString, JsonObject, JsonRef, Role, Segment, TextKind},
    protocol::{ReplyView, stateless::text_of},
    transcript::Positions,
};

/// A finished text of the reply whose id a snapshot does not have.
struct Unlisted {
    kind: TextKind,
    id: IString,
    text: String,
}

/// Brings the reply into line with a `MESSAGES_SNAPSHOT`. A call that it leaves out stays: it did happen.
pub fn apply(
    snapshot: &JsonObject<'_>,
    agents: &Agents,
    answers: &mut SubagentAnswers,
    view: ReplyView<'_>,
    events: &mut Vec<Event>,
) -> Result<(), String> {
    server_history::record(&snapshot.list("messages"), view, events);
    let list = this_turn(snapshot, view);
    let mut unlisted = unlisted(&server_history::index_by(list.iter().cloned(), "id"), view, events);
    for message in &list {
        // Some servers store a message under another id than the one that they streamed it with, and may word its
        // reasoning anew.
        let (id, text) = (id_of(message), text_of(message.get("content")));
        let kind = messages::text_kind(message).filter(|kind| view.text(*kind, &id).is_none());
        let is_same = |old: &Unlisted| Some(old.kind) == kind && (old.kind == TextKind::Reasoning || old.text == text);
        let streamed_id = kind.and_then(|_| unlisted.iter().position(is_same)).map(|at| unlisted.remove(at).id);
        read(message, streamed_id, agents, view, events)?;
    }
    answers.read_snapshot(&list);
    if list.iter().any(|message| messages::text_kind(message) == Some(TextKind::Text)) {
        for old in unlisted.into_iter().filter(|old| old.kind == TextKind::Text) {
            events.push(messages::take_back(old.kind, old.id));
        }
    }
    Ok(())
}

/// Adds to the reply what the `input` of `RUN_STARTED` holds beyond what we sent.
pub fn add_input(
    input: &JsonObject<'_>,
    agents: &Agents,
    view: ReplyView<'_>,
    events: &mut Vec<Event>,
) -> Result<(), String> {
    let (list, mut sent) = (this_turn(input, view), Vec::new());
    if let Some(reply) = view.reply().filter(|_| !list.is_empty()) {
        request::write_reply(reply, &[], &mut sent);
    }
    // A server may echo our messages under ids of its own, so their words count as well.
    let (mut known, mut said) = (Positions::default(), Positions::default());
    for (at, message) in sent.iter().map(|message| message.object()).enumerate() {
        known.add(id_of(&message), at);
        said.add(words_of(&message).into(), at);
    }
    let is_said = |words: String| !words.is_empty() && said.contains(&words);
    for message in list.iter().filter(|message| !known.contains(&id_of(message)) && !is_said(words_of(message))) {
        read(message, None, agents, view, events)?;
    }
    Ok(())
}

fn read(
    message: &JsonObject<'_>,
    streamed_id: Option<IString>,
    agents: &Agents,
    view: ReplyView<'_>,
    events: &mut Vec<Event>,
) -> Result<(), String> {
    match message.string(SUBAGENT_ID) {
        Some(agent) => messages::read_calls(message, Some(agents.holder(&agent)), view, events),
        None => messages::read(message, streamed_id, view, events),
    }
}

/// Those `messages` of `holder` that follow the person's last one; none if they are from before it.
fn this_turn<'a>(holder: &JsonObject<'a>, view: ReplyView<'_>) -> Vec<JsonObject<'a>> {
    let mut list: Vec<_> = holder.list("messages").into_iter().map(JsonRef::object).collect();
    let mut asked = view.messages().iter().rev().filter(|message| message.role == Role::User);
    let latest = asked.next().map(|message| &message.id);
    let is_from_earlier_turn = |id: &str| server_history::has_earlier_message(id, latest, view);
    // A server may add messages in the person's name, or give ours an id of its own.
    let ours = list.iter().rposition(|message| Some(&id_of(message)) == latest);
    if let Some(at) = ours.or_else(|| list.iter().rposition(|message| message.text("role").as_deref() == Some("user")))
    {
        let id = id_of(&list[at]);
        let is_stale = ours.is_none() && (asked.any(|message| message.id == id) || is_from_earlier_turn(&id));
        list.drain(..if is_stale { list.len() } else { at + 1 });
    }
    list
}

fn unlisted(listed: &Positions, view: ReplyView<'_>, events: &[Event]) -> Vec<Unlisted> {
    let segments = view.reply().into_iter().flat_map(|reply| reply.segments.iter());
    let texts = segments.filter_map(|segment| {
        let (kind, part) = match segment {
            Segment::Text(part) => (TextKind::Text, part),
            Segment::Reasoning(part) => (TextKind::Reasoning, part),
            _ => return None,
        };
        let is_latest = std::ptr::eq(view.text(kind, &part.id)?, &**part);
        (is_latest && !listed.contains(&part.id) && !messages::is_streaming(part, events)).then(|| Unlisted {
            kind,
            id: part.id.clone(),
            text: view.earlier_text(kind, &part.id) + &part.content.read(),
        })
    });
    texts.collect()
}

fn id_of(message: &JsonObject<'_>) -> IString {
    message.string("id").unwrap_or_default()
}

/// The text or reasoning of a message. A tool's result is neither.
fn words_of(message: &JsonObject<'_>) -> String {
    text_of(messages::text_kind(message).and(message.get("content")))
}
