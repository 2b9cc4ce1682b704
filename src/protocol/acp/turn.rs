//! Decodes the updates of one reply, live or replayed.

use std::collections::HashMap;

use super::{
    calls::Call,
    content::parse_file,
    handshake::AgentInfo,
    rpc::{self, Outcome},
};
use crate::model::{ChatError, Event, IString, JsonObject, JsonRef, Plan, PlanEntry, TaskStatus, TextKind, Usage};

#[derive(Default)]
pub struct Turn {
    /// The kind and the `messageId` of the text that is being written. An ended text's id starts another.
    open_text: Option<(TextKind, IString)>,
    calls: HashMap<IString, Call>,
    /// The calls from before the end of the turn. An update can settle one, but a request about it starts a new call.
    earlier_calls: HashMap<IString, Call>,
}

impl Turn {
    /// Decodes `update`, whose `sessionUpdate` is `update_type`. An unknown type is ignored.
    pub fn decode_update(&mut self, update_type: &str, update: &JsonObject<'_>, events: &mut Vec<Event>) {
        match update_type {
            "agent_message_chunk" => self.decode_chunk(TextKind::Text, update, events),
            "agent_thought_chunk" => self.decode_chunk(TextKind::Reasoning, update, events),
            "tool_call_update"
                if let Some(id) = update.string("toolCallId").filter(|id| !self.calls.contains_key(id))
                    && let Some(call) = self.earlier_calls.get_mut(&id) =>
            {
                call.apply_update(&id, update, events);
            }
            "tool_call" | "tool_call_update" => {
                let Some(id) = update.string("toolCallId") else { return };
                // An update with no title can be about a call of an earlier turn.
                let may_start = update_type == "tool_call" || update.get("title").is_some();
                if may_start || self.calls.contains_key(&id) {
                    self.get_or_start_call(&id, update_type == "tool_call", events).apply_update(&id, update, events);
                }
            }
            "plan" => {
                self.end_text(events);
                events.extend(update.get("entries").map(parse_plan));
            }
            "usage_update" => events.push(parse_context_usage(update)),
            _ => {}
        }
    }

    /// Decodes the `toolCall` of a permission request, which may be the first mention of the call `id`.
    pub fn decode_requested_call(&mut self, id: &IString, fields: &JsonObject<'_>, events: &mut Vec<Event>) {
        self.get_or_start_call(id, true, events).apply_permission_request(id, fields, events);
    }

    pub fn end_text(&mut self, events: &mut Vec<Event>) {
        events.extend(self.open_text.take().map(|(kind, id)| Event::TextEnd { kind, id, whole: None, template: None }));
    }

    /// The decoder of what the agent adds to the reply after this turn has ended.
    pub fn into_ended(self) -> Self {
        Self { earlier_calls: self.calls, ..Self::default() }
    }

    /// With `may_reuse_id`, the id of a call that has ended starts another call.
    fn get_or_start_call(&mut self, id: &IString, may_reuse_id: bool, events: &mut Vec<Event>) -> &mut Call {
        if self.calls.get(id).is_none_or(|call| may_reuse_id && call.has_ended()) {
            self.end_text(events);
            self.calls.remove(id);
        }
        self.calls.entry(id.clone()).or_default()
    }

    fn decode_chunk(&mut self, kind: TextKind, update: &JsonObject<'_>, events: &mut Vec<Event>) {
        // A subagent's text is never shown.
        if update.object("_meta").object("claudeCode").get("parentToolUseId").is_some() {
            return;
        }
        let content = update.object("content");
        let Some(delta) = content.text("text") else {
            self.end_text(events);
            return events.extend(parse_file(&content).map(Event::File));
        };
        let message_id = update.text("messageId");
        let is_continued = self.open_text.as_ref().is_some_and(|(open_kind, id)| {
            *open_kind == kind && message_id.as_deref().is_none_or(|message_id| id == message_id)
        });
        if !is_continued {
            self.end_text(events);
        }
        let (_, id) = self.open_text.get_or_insert_with(|| (kind, message_id.unwrap_or_default().into_owned().into()));
        events.push(Event::TextDelta { kind, id: id.clone(), delta: delta.into_owned() });
    }
}

/// The events for the response to `session/prompt`. The last is `Finish`, `Cancel` or `Fail`.
pub fn decode_turn_end(outcome: Outcome<'_>, agent: &AgentInfo) -> Vec<Event> {
    let result = match outcome {
        Ok(result) => result,
        Err(error) if error.code == rpc::REQUEST_CANCELLED => return vec![Event::Cancel],
        Err(error) => return vec![Event::Fail(agent.convert_error(error))],
    };
    let mut events = Vec::from_iter(result.get("usage").map(|usage| parse_token_usage(&usage.object())));
    let notice = match result.string("stopReason").unwrap_or_default() {
        reason if reason == "cancelled" => return events.into_iter().chain([Event::Cancel]).collect(),
        reason if reason == "end_turn" || reason.is_empty() => None,
        reason if reason == "max_tokens" => Some(ChatError::TokenLimit),
        reason if reason == "refusal" => Some(ChatError::ContentFiltered),
        reason => Some(ChatError::Truncated { reason }),
    };
    events.extend(notice.map(Event::Notice).into_iter().chain([Event::Finish]));
    events
}

pub fn parse_plan(entries: JsonRef<'_>) -> Event {
    let entries = entries.list().into_iter().map(JsonRef::object).filter_map(|entry| {
        let status = match entry.text("status").as_deref() {
            Some("in_progress") => TaskStatus::InProgress,
            Some("completed") => TaskStatus::Completed,
            _ => TaskStatus::Pending,
        };
        Some(PlanEntry { content: entry.string("content")?, status })
    });
    Event::Plan(Plan { entries: entries.collect() })
}

pub fn parse_context_usage(update: &JsonObject<'_>) -> Event {
    let cost = update.object("cost");
    Event::Usage(Usage {
        context_used: update.count("used"),
        context_size: update.count("size"),
        cost: cost.number("amount"),
        currency: cost.string("currency"),
        ..Usage::default()
    })
}

/// ACP's `inputTokens` excludes the cached ones.
fn parse_token_usage(usage: &JsonObject<'_>) -> Event {
    let input_counts = ["inputTokens", "cachedReadTokens", "cachedWriteTokens"].map(|key| usage.count(key));
    Event::Usage(Usage {
        input_tokens: input_counts.into_iter().flatten().reduce(u64::saturating_add),
        cached_input_tokens: usage.count("cachedReadTokens"),
        output_tokens: usage.count("outputTokens"),
        reasoning_tokens: usage.count("thoughtTokens"),
        ..Usage::default()
    })
}
