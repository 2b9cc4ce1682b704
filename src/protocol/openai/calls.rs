//! Matches `tool_calls` deltas to calls. Providers leave out the id or the index, or repeat either.

use crate::{
    model::{CallStart, Event, IString, JsonObject, JsonRef, NoteTarget},
    protocol::{
        events::note,
        stateless::{Fragments, arguments_event, parse_arguments, pick},
    },
    transcript::Positions,
};

/// Fields of a call that go back with it: Gemini's thought signature.
pub const KEPT_FIELDS: &[&str] = &["extra_content"];

#[derive(Default)]
pub struct Calls {
    list: Vec<Call>,
    by_id: Positions,
}

struct Call {
    id: IString,
    /// A key, not a position.
    index: Option<u64>,
    name: Option<IString>,
    arguments: Fragments,
    /// The latest delta, while each one has started with the one before: some gateways resend all arguments so far.
    cumulative: Option<String>,
}

impl Call {
    fn push_arguments(&mut self, delta: JsonRef<'_>, text: &str) {
        self.arguments.push(delta);
        if !text.is_empty() {
            self.cumulative =
                self.cumulative.take().filter(|earlier| text.starts_with(earlier)).map(|_| text.to_owned());
        }
    }

    /// The event for the joined deltas or, if they are not JSON and were cumulative, for the latest one.
    fn to_arguments_event(&self) -> Event {
        let joined = self.arguments.text();
        let cumulative =
            self.cumulative.as_deref().filter(|text| !text.is_empty() && parse_arguments(&joined).is_none());
        arguments_event(self.id.clone(), cumulative.unwrap_or(&joined))
    }
}

fn mean_same(one: &str, other: &str) -> bool {
    matches!((JsonRef::parse(one), JsonRef::parse(other)), (Ok(one), Ok(other)) if one.means_same(other))
}

impl Calls {
    /// Reads one item of `tool_calls`. `default_index` is its index in a whole message, where items have no `index`.
    pub fn read(&mut self, delta: &JsonObject<'_>, default_index: Option<u64>, id_stem: &str, events: &mut Vec<Event>) {
        let function = delta.object("function");
        let (id, index, name) = (delta.string("id"), default_index.or(delta.count("index")), function.string("name"));
        let arguments = function.text("arguments").unwrap_or_default();
        // A name and fresh arguments after whole ones are the next call, or the same one told twice.
        let starts_again = |call: &Call| {
            name.is_some() && arguments.trim_ascii_start().starts_with('{') && call.arguments.is_whole_object()
        };
        let is_same = |call: &Call| {
            id.is_some() && call.name == name && (index.is_some() || mean_same(&call.arguments.text(), &arguments))
        };
        let at = match self.find(id.as_deref(), index, name.is_some()) {
            Some(at) if !starts_again(&self.list[at]) => at,
            // `{}` is a placeholder, which says less than whatever came before it.
            Some(at) if is_same(&self.list[at]) && mean_same(&arguments, "{}") => return,
            Some(at) if is_same(&self.list[at]) => {
                (self.list[at].arguments, self.list[at].cumulative) = (Fragments::default(), Some(String::new()));
                at
            }
            _ => self.start(id, index, id_stem, events),
        };
        let call = &mut self.list[at];
        if name.is_some() && call.name.is_none() {
            call.name.clone_from(&name);
            events.push(CallStart { id: call.id.clone(), name, ..CallStart::default() }.into());
        }
        if let Some(piece) = function.get("arguments") {
            call.push_arguments(piece, &arguments);
        }
        note(NoteTarget::Call(call.id.clone()), pick(delta, KEPT_FIELDS), events);
    }

    /// The call that a delta continues.
    fn find(&self, id: Option<&str>, index: Option<u64>, has_name: bool) -> Option<usize> {
        let fits = |call: &Call| index.is_none() || call.index == index;
        match id {
            Some(id) => self.by_id.latest(id).filter(|at| !has_name || fits(&self.list[*at])),
            None => self.list.iter().rposition(fits),
        }
    }

    fn start(&mut self, id: Option<IString>, index: Option<u64>, id_stem: &str, events: &mut Vec<Event>) -> usize {
        // Nothing closes a call, but the one before need not wait for this one to get its label.
        if let Some(call) = self.list.last().filter(|call| call.arguments.is_whole_object()) {
            events.push(call.to_arguments_event());
        }
        let unused = id.filter(|id| !self.by_id.contains(id));
        let id = unused.unwrap_or_else(|| format!("{id_stem}-{}", self.list.len()).into());
        events.push(CallStart { id: id.clone(), is_new: true, ..CallStart::default() }.into());
        self.by_id.add(id.clone(), self.list.len());
        self.list.push(Call {
            id,
            index,
            name: None,
            arguments: Fragments::default(),
            cumulative: Some(String::new()),
        });
        self.list.len() - 1
    }

    /// Gives each call its arguments. If the output `is_truncated`, the last call's blank ones were cut off.
    pub fn finish(mut self, is_truncated: bool, events: &mut Vec<Event>) {
        if let Some(call) = self.list.pop_if(|call| is_truncated && call.arguments.is_empty()) {
            events.push(Event::CallInputMalformed { id: call.id, text: IString::default() });
        }
        events.extend(self.list.iter().map(Call::to_arguments_event));
    }
}
