//! Generated ids, and the two ids of a tool call. Servers repeat ids, so those two can differ.

use crate::model::{IString, ToolCall};

/// A call's [`id`](ToolCall::id), which is unique within its reply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallKey(IString);

impl CallKey {
    pub fn of(call: &ToolCall) -> Self {
        Self(call.id.clone())
    }

    pub(super) fn new(id: IString) -> Self {
        Self(id)
    }
}

/// An id by which an event names a call. It resolves to the latest call of the reply that has used it.
#[derive(Clone, Copy, Debug)]
pub(super) struct WireCallId<'a>(pub &'a IString);

/// Generates the ids of messages, branches and requests.
pub(super) struct IdGenerator {
    stem: IString,
    count: u64,
}

impl IdGenerator {
    pub fn new(stem: IString) -> Self {
        Self { stem, count: 0 }
    }

    pub fn generate(&mut self) -> IString {
        self.count += 1;
        format!("{}-{}", self.stem, self.count).into()
    }
}
