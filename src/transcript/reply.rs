//! Indexes the texts and calls of the open reply, so that a lookup takes constant time.

use std::collections::HashMap;

use super::{CallKey, Positions};
use crate::model::{IString, Message, Segment, Shared, TextKind, ToolCall};

/// Subagents nest this deep. The calls of a deeper one are listed beside the call that started it.
pub const MAX_DEPTH: usize = 8;

/// The position of a segment, then of a call within each subagent.
pub type Path = Vec<usize>;

#[derive(Default)]
pub struct ReplyIndex {
    pub message_index: usize,
    texts: Positions,
    reasonings: Positions,
    pub opaques: Positions,
    /// By any id that the wire has used; the latest wins.
    pub by_wire_id: HashMap<IString, Path>,
    pub by_key: HashMap<CallKey, Path>,
    /// The calls that are still open, sorted.
    pub open: Vec<Path>,
    /// Some call has been deferred or decided on. In most replies none is, which spares a scan.
    pub has_held_call: bool,
}

impl ReplyIndex {
    pub fn of(message_index: usize, reply: &Message) -> Self {
        let mut index = Self { message_index, ..Self::default() };
        for (position, segment) in reply.segments.iter().enumerate() {
            match segment {
                Segment::Text(part) => index.add_text(TextKind::Text, part.id.clone(), position),
                Segment::Reasoning(part) => index.add_text(TextKind::Reasoning, part.id.clone(), position),
                Segment::ToolCall(call) => index.add_call(call, vec![position]),
                _ => {}
            }
        }
        index
    }

    pub fn add_call(&mut self, call: &ToolCall, path: Path) {
        self.by_key.insert(CallKey::of(call), path.clone());
        self.by_wire_id.insert(call.id.clone(), path.clone());
        self.by_wire_id.insert(call.wire_id().clone(), path.clone());
        self.has_held_call |= is_held(call);
        if call.status.is_open() {
            self.set_open(&path, true);
        }
        for (position, child) in call.subagent.iter().flat_map(|subagent| subagent.calls.iter()).enumerate() {
            self.add_call(child, [&path[..], &[position]].concat());
        }
    }

    pub fn set_open(&mut self, path: &[usize], is_open: bool) {
        match (self.open.binary_search_by(|open| open[..].cmp(path)), is_open) {
            (Err(position), true) => self.open.insert(position, path.to_vec()),
            (Ok(position), false) => _ = self.open.remove(position),
            _ => {}
        }
    }

    pub fn add_text(&mut self, kind: TextKind, id: IString, position: usize) {
        let texts = if kind == TextKind::Text { &mut self.texts } else { &mut self.reasonings };
        texts.add(id, position);
    }

    /// The positions of the texts that have this wire id.
    pub fn texts(&self, kind: TextKind, id: &str) -> &[usize] {
        if kind == TextKind::Text { &self.texts } else { &self.reasonings }.all(id)
    }

    /// `id`, or `id#n` if a call already has `id` as its key.
    pub fn make_unique(&self, id: &IString) -> IString {
        let is_free = |id: &IString| !self.by_key.contains_key(&CallKey::new(id.clone()));
        if is_free(id) {
            return id.clone();
        }
        // Counting up from 2 would take quadratic time on a server that gives every call one id.
        let suffixes = std::iter::once(2).chain(self.by_key.len() + 1..);
        let mut candidates = suffixes.map(|suffix| IString::from(format!("{id}#{suffix}")));
        candidates.find(is_free).expect("the suffix range is unbounded and by_key is finite")
    }
}

pub fn is_held(call: &ToolCall) -> bool {
    call.deferred.is_some() || call.decision.is_some()
}

pub fn call_at<'a>(reply: &'a Message, path: &[usize]) -> Option<&'a Shared<ToolCall>> {
    let (first, rest) = path.split_first()?;
    rest.iter()
        .try_fold(reply.segments.get(*first)?.as_call()?, |call, position| call.subagent.as_ref()?.calls.get(*position))
}

pub fn call_at_mut<'a>(reply: &'a mut Message, path: &[usize]) -> Option<&'a mut ToolCall> {
    let (first, rest) = path.split_first()?;
    let Segment::ToolCall(call) = reply.segments.get_mut(*first)? else { return None };
    rest.iter()
        .try_fold(call.make_mut(), |call, position| Some(call.subagent.as_mut()?.calls.get_mut(*position)?.make_mut()))
}

/// Every call of a reply, those of subagents too.
pub fn all_calls(reply: &Message) -> Vec<&Shared<ToolCall>> {
    let mut calls = Vec::new();
    let mut stack: Vec<_> = reply.calls().rev().collect();
    while let Some(call) = stack.pop() {
        calls.push(call);
        stack.extend(call.subagent.iter().flat_map(|subagent| subagent.calls.iter().rev()));
    }
    calls
}
