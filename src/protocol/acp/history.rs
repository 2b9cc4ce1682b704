//! Collects the replay of `session/load`, and reduces it to what the stored conversation lacks.
//!
//! The stored copy of a finished turn is kept, since it has what no replay has: times, decisions and form responses.

use super::{content::parse_file, turn::Turn};
use crate::model::{ChatError, Event, FilePart, IString, JsonObject, Message, MessageStatus, Paged, Role, Shared};

/// A replayed user message with one of these prefixes is the agent's own: Gemini CLI's context or tool result, or
/// Claude's record of a cancellation.
const INTERNAL_MESSAGE_PREFIXES: [&str; 3] =
    ["<session_context>", "[Function Response: ", "[Request interrupted by user"];

#[derive(Default)]
pub struct History {
    exchanges: Vec<Exchange>,
    /// The decoder of the last reply.
    turn: Turn,
}

/// A user message and its reply.
#[derive(Default)]
struct Exchange {
    message_id: Option<IString>,
    text: String,
    files: Vec<FilePart>,
    reply: Vec<Event>,
    /// The events for the response to the prompt. Only the bridge replays them.
    end: Vec<Event>,
}

/// What a replay adds to the stored conversation.
pub struct Difference {
    pub events: Vec<Event>,
    /// The events that end the run, unless the turn is still running.
    pub end: Vec<Event>,
    pub turn: Turn,
}

impl History {
    pub fn decode_update(&mut self, update_type: &str, update: &JsonObject<'_>) {
        if update_type == "user_message_chunk" {
            return self.decode_user_chunk(update);
        }
        let mut events = Vec::new();
        self.turn.decode_update(update_type, update, &mut events);
        match self.exchanges.last_mut() {
            Some(exchange) => exchange.reply.append(&mut events),
            None if events.iter().all(|event| matches!(event, Event::Usage(_))) => {}
            None => self.exchanges.push(Exchange { reply: events, ..Exchange::default() }),
        }
    }

    pub fn end_turn(&mut self, end: Vec<Event>) {
        if let Some(exchange) = self.exchanges.last_mut() {
            exchange.end = end;
        }
    }

    /// Whether the agent has already received the last message of `stored`.
    pub fn has_last_message(&self, stored: &Paged<Shared<Message>>) -> bool {
        let Some(index) = stored.len().checked_sub(1) else { return false };
        // A prompt that the agent rejected may be sent again.
        let has_failed =
            |exchange: &Exchange| exchange.reply.is_empty() && matches!(exchange.end[..], [Event::Fail(_)]);
        self.find_exchange(stored, index).is_some_and(|found| !has_failed(&self.exchanges[found]))
    }

    pub fn subtract(mut self, stored: &Paged<Shared<Message>>, is_running: bool) -> Difference {
        let user_indexes =
            || (0..stored.len()).rev().filter(|&index| stored.get(index).is_some_and(|it| it.role == Role::User));
        let last_delivered =
            user_indexes().find(|&index| stored.get(index).is_some_and(|it| it.status == MessageStatus::Complete));
        // The latest stored message that the replay has. An undelivered message is normally missing from it.
        let anchor = user_indexes()
            .take_while(|&index| Some(index) >= last_delivered)
            .find_map(|index| Some((index, self.find_exchange(stored, index)?)));
        let is_reply_cut = stored.last().is_some_and(|last| {
            last.role == Role::Assistant && matches!(last.status, MessageStatus::Streaming | MessageStatus::Interrupted)
        });
        let exchange_count = self.exchanges.len();
        let first_new = match anchor {
            Some((_, found)) => found + 1,
            None if stored.iter().all(|message| message.status != MessageStatus::Complete) => 0,
            // The agent has compacted or rewritten its history, so nothing shows which turns are new.
            None => exchange_count.saturating_sub(is_running.into()),
        };
        let new_exchanges = self.exchanges.split_off(first_new);

        let (mut events, mut end) = (Vec::new(), Vec::new());
        if let Some((index, _)) = anchor
            && let (Some(message), Some(exchange)) = (stored.get(index), self.exchanges.pop())
            && user_indexes().next() == Some(index)
            && (is_reply_cut || index + 1 == stored.len() || is_running && new_exchanges.is_empty())
        {
            events.push(Event::UserMessage { id: message.id.clone(), text: exchange.text, files: exchange.files });
            events.push(Event::ResponseRestart);
            events.extend(exchange.reply);
            end = exchange.end;
        }
        if end.is_empty() && is_reply_cut {
            end.push(Event::Fail(ChatError::Interrupted));
        }
        for (offset, exchange) in new_exchanges.into_iter().enumerate() {
            events.extend(end.into_iter().filter(|event| matches!(event, Event::Usage(_))));
            if !exchange.text.is_empty() || !exchange.files.is_empty() {
                let id = exchange.message_id.unwrap_or_else(|| format!("replay-{}", first_new + offset).into());
                events.push(Event::UserMessage { id, text: exchange.text, files: exchange.files });
            }
            events.extend(exchange.reply);
            end = exchange.end;
        }
        if end.is_empty() {
            end.push(Event::Finish);
        }
        Difference { events, end, turn: self.turn }
    }

    /// The index of the exchange that starts with the message at `index` in `stored`.
    ///
    /// Only the bridge replays a message under the client's id. Otherwise the nth message with a text matches the nth
    /// exchange with that text.
    fn find_exchange(&self, stored: &Paged<Shared<Message>>, index: usize) -> Option<usize> {
        let message = stored.get(index)?;
        self.exchanges.iter().rposition(|exchange| exchange.message_id.as_ref() == Some(&message.id)).or_else(|| {
            let text = message.text();
            let is_repeat = |earlier: &&Shared<Message>| {
                earlier.role == Role::User && earlier.status == MessageStatus::Complete && earlier.text() == text
            };
            let repeat_count = stored.iter().take(index).filter(is_repeat).count();
            let mut matches = self.exchanges.iter().enumerate().filter(|(_, exchange)| exchange.text.trim() == text);
            matches.nth(repeat_count).map(|(found, _)| found)
        })
    }

    fn decode_user_chunk(&mut self, update: &JsonObject<'_>) {
        let (content, message_id) = (update.object("content"), update.string("messageId"));
        let text = content.text("text");
        if text.as_ref().is_some_and(|text| INTERNAL_MESSAGE_PREFIXES.iter().any(|prefix| text.starts_with(prefix))) {
            return;
        }
        let is_continued =
            |last: &Exchange| last.reply.is_empty() && last.end.is_empty() && last.message_id == message_id;
        if !self.exchanges.last().is_some_and(is_continued) {
            if let Some(previous) = self.exchanges.last_mut() {
                std::mem::take(&mut self.turn).end_text(&mut previous.reply);
            }
            self.exchanges.push(Exchange { message_id, ..Exchange::default() });
        }
        let Some(exchange) = self.exchanges.last_mut() else { return };
        match text {
            Some(text) => exchange.text.push_str(&text),
            None => exchange.files.extend(parse_file(&content)),
        }
    }
}
