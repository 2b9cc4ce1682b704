//! The difference between two states of one message, as a flat list of edits.

use std::mem;

use serde::{Deserialize, Serialize};

use super::blobs::FileMapper;
use crate::model::{Json, Message, ObjectBuilder, Paged, Segment, Shared, TextPart, ToolCall, write_sized};

/// Far deeper than subagents nest in a transcript. It keeps a damaged record from building a tree that overflows the
/// stack when it is rendered or dropped.
const MAX_DEPTH: usize = 128;
/// The only field of the `Segment::Opaque` that holds a segment of an unknown type. No protocol sends it.
const UNKNOWN_SEGMENT_FIELD: &str = "unknownStoredSegment";

/// Puts a part at a path, keeping so much of what the part there contains: a message's segments, a text's bytes or
/// a call's subagent's calls. The path is empty for the message, then the segment's index, then one for each subagent.
#[derive(Serialize, Deserialize)]
pub struct Edit(Vec<usize>, usize, Part);

/// Messages and calls come without their children, which have edits of their own. So records never nest.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Part {
    Message(Shared<Message>),
    Text(Shared<TextPart>),
    Reasoning(Shared<TextPart>),
    Call(Shared<ToolCall>),
    /// Any other segment. It is raw JSON, so that an unknown type is preserved.
    Other(Json),
}

/// Returns the edits that turn `earlier` into `message`.
pub fn diff_message(message: &Message, earlier: &Message, encode_file: FileMapper<'_>) -> Vec<Edit> {
    let shell = Message { segments: Paged::default(), ..message.clone() };
    let kept_length = message.segments.len().min(earlier.segments.len());
    let mut edits = vec![Edit(Vec::new(), kept_length, Part::Message(shell.into()))];
    for index in message.segments.changes(&earlier.segments) {
        match (message.segments.get(index), earlier.segments.get(index)) {
            (Some(Segment::Text(part)), earlier) => edits.push(diff_text(index, part, earlier, Part::Text)),
            (Some(Segment::Reasoning(part)), earlier) => edits.push(diff_text(index, part, earlier, Part::Reasoning)),
            (Some(Segment::ToolCall(call)), earlier) => {
                diff_call(&mut edits, vec![index], call, earlier.and_then(Segment::as_call));
            }
            (Some(other), _) => edits.push(Edit(vec![index], 0, Part::Other(encode_segment(other, encode_file)))),
            (None, _) => break,
        }
    }
    edits
}

pub fn serialize_edits(edits: &[Edit]) -> String {
    write_sized(&edits, edits.iter().map(Edit::size_hint).sum())
}

fn encode_segment(segment: &Segment, encode_file: FileMapper<'_>) -> Json {
    match segment {
        Segment::File(file) => Json::of(&Segment::File(encode_file(file))),
        Segment::Opaque(value) if let Some(unknown) = unwrap_unknown_segment(value) => unknown,
        _ => Json::of(segment),
    }
}

/// A server controls opaque values, so only what `decode_segment` would wrap again is unwrapped.
fn unwrap_unknown_segment(value: &Json) -> Option<Json> {
    let unknown = value.object().json(UNKNOWN_SEGMENT_FIELD)?;
    matches!(decode_segment(&unknown)?, Segment::Opaque(wrapped) if wrapped == *value).then_some(unknown)
}

fn decode_segment(json: &Json) -> Option<Segment> {
    json.deserialize().ok().or_else(|| {
        json.object().text("type")?;
        Some(Segment::Opaque(ObjectBuilder::new().with(UNKNOWN_SEGMENT_FIELD, json).build()))
    })
}

fn diff_text(index: usize, part: &TextPart, earlier: Option<&Segment>, kind: fn(Shared<TextPart>) -> Part) -> Edit {
    let kept_length = match earlier {
        Some(Segment::Text(earlier) | Segment::Reasoning(earlier)) if part.content.extends(&earlier.content) => {
            earlier.content.len()
        }
        _ => 0,
    };
    let content = if kept_length == 0 { part.content.clone() } else { part.content.read()[kept_length..].into() };
    Edit(vec![index], kept_length, kind(TextPart { content, ..part.clone() }.into()))
}

fn diff_call(edits: &mut Vec<Edit>, path: Vec<usize>, call: &Shared<ToolCall>, earlier: Option<&Shared<ToolCall>>) {
    let mut shell = call.clone();
    if call.subagent.is_none() {
        return edits.push(Edit(path, 0, Part::Call(shell)));
    }
    let calls = get_subagent_calls(&mut shell).map(mem::take).unwrap_or_default();
    let earlier = earlier.and_then(|call| call.subagent.as_ref()).map(|agent| agent.calls.clone()).unwrap_or_default();
    edits.push(Edit(path.clone(), calls.len().min(earlier.len()), Part::Call(shell)));
    for index in calls.changes(&earlier) {
        let Some(child) = calls.get(index) else { break };
        diff_call(edits, [&path[..], &[index]].concat(), child, earlier.get(index));
    }
}

fn get_subagent_calls(call: &mut Shared<ToolCall>) -> Option<&mut Paged<Shared<ToolCall>>> {
    Some(&mut call.make_mut().subagent.as_mut()?.calls)
}

/// Applies the `edits` of one record to `message`. `None` means that the record is damaged, or is not the next one.
pub fn apply_edits(message: &mut Message, edits: Vec<Edit>, decode_file: FileMapper<'_>) -> Option<()> {
    edits.first().filter(|Edit(.., part)| matches!(part, Part::Message(_)))?;
    edits.into_iter().try_for_each(|edit| edit.apply(message, decode_file))
}

impl Edit {
    fn size_hint(&self) -> usize {
        let length = |json: &Option<Json>| json.as_ref().map_or(0, |json| json.as_str().len());
        1024 + match &self.2 {
            Part::Call(call) => length(&call.input) + length(&call.result) + length(&call.structured_result),
            _ => 0,
        }
    }

    fn apply(self, message: &mut Message, decode_file: FileMapper<'_>) -> Option<()> {
        let Self(path, kept_length, part) = self;
        let segments = &mut message.segments;
        match (&path[..], part) {
            ([], Part::Message(mut shell)) => {
                let segments = take_prefix(Some(segments), kept_length)?;
                *message = Message { segments, ..mem::take(shell.make_mut()) };
                Some(())
            }
            (&[index], Part::Text(part)) => set_text(segments, index, kept_length, part, Segment::Text),
            (&[index], Part::Reasoning(part)) => set_text(segments, index, kept_length, part, Segment::Reasoning),
            (&[index], Part::Other(json)) => match decode_segment(&json)? {
                Segment::File(file) => set_item(segments, index, Segment::File(decode_file(&file))),
                segment => set_item(segments, index, segment),
            },
            (&[index], Part::Call(call)) => {
                let call = inherit_subagent_calls(call, get_call(segments, index), kept_length)?;
                set_item(segments, index, Segment::ToolCall(call))
            }
            (&[first, ref between @ .., index], Part::Call(call)) if path.len() <= MAX_DEPTH => {
                let outermost = get_subagent_calls(get_call(segments, first)?)?;
                let calls =
                    between.iter().try_fold(outermost, |calls, &index| get_subagent_calls(calls.get_mut(index)?))?;
                let call = inherit_subagent_calls(call, calls.get_mut(index), kept_length)?;
                set_item(calls, index, call)
            }
            _ => None,
        }
    }
}

fn get_call(segments: &mut Paged<Segment>, index: usize) -> Option<&mut Shared<ToolCall>> {
    match segments.get_mut(index)? {
        Segment::ToolCall(call) => Some(call),
        _ => None,
    }
}

/// Gives `call` the first `kept_length` children of the call that it replaces.
fn inherit_subagent_calls(
    mut call: Shared<ToolCall>,
    earlier: Option<&mut Shared<ToolCall>>,
    kept_length: usize,
) -> Option<Shared<ToolCall>> {
    if let Some(calls) = get_subagent_calls(&mut call) {
        *calls = take_prefix(earlier.and_then(get_subagent_calls), kept_length)?;
    }
    Some(call)
}

fn take_prefix<T: Clone>(list: Option<&mut Paged<T>>, kept_length: usize) -> Option<Paged<T>> {
    let mut list = list.map(mem::take).unwrap_or_default();
    list.truncate(kept_length);
    (list.len() == kept_length).then_some(list)
}

fn set_text(
    segments: &mut Paged<Segment>,
    index: usize,
    kept_length: usize,
    mut part: Shared<TextPart>,
    kind: fn(Shared<TextPart>) -> Segment,
) -> Option<()> {
    if kept_length > 0 {
        let (Segment::Text(earlier) | Segment::Reasoning(earlier)) = segments.get(index)? else { return None };
        let mut content = Some(earlier.content.clone()).filter(|content| content.len() == kept_length)?;
        content.push(&part.content.read());
        part.make_mut().content = content;
    }
    set_item(segments, index, kind(part))
}

/// Replaces an item, or appends one.
fn set_item<T: Clone>(list: &mut Paged<T>, index: usize, item: T) -> Option<()> {
    if index == list.len() {
        list.push(item);
    } else {
        *list.get_mut(index)? = item;
    }
    Some(())
}
