//! The parts of a message that are rendered, derived from its segments.
//!
//! An update visits only the segments that changed, and every other part keeps its identity.

use implicit_clone::ImplicitClone;

use super::tasks::is_task_call;
use crate::model::{FilePart, InputRequest, Paged, Segment, Shared, Source, TextPart, ToolCall};

/// One thing to render.
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
pub struct Part {
    /// The position of its first segment: a key that is unique whatever the server sends.
    pub position: usize,
    pub content: PartContent,
}

#[derive(Clone, Debug, PartialEq, ImplicitClone)]
pub enum PartContent {
    /// Has text, a template, or both.
    Text(Shared<TextPart>),
    Reasoning(Shared<TextPart>),
    Group(Group),
    File(Shared<FilePart>),
    Steering(Shared<TextPart>),
    /// Has a response.
    Input(Shared<InputRequest>),
}

/// Consecutive tool calls; at least one.
#[derive(Clone, Debug, PartialEq, ImplicitClone)]
pub struct Group {
    pub calls: Paged<Shared<ToolCall>>,
    /// Nothing follows it in the thread.
    pub is_last: bool,
}

/// Follows one message. Keep it between renders.
#[derive(Default)]
pub struct Outline {
    segments: Paged<Segment>,
    /// Where each segment went, if it is rendered.
    segment_locations: Vec<Option<Location>>,
    parts: Paged<Part>,
    sources: Paged<Shared<Source>>,
    /// The segment position of each of `sources`, in ascending order.
    source_positions: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Location {
    part: usize,
    /// The index within a group.
    item: usize,
}

impl Outline {
    /// The parts of `segments`. `ends_thread` says that no other message follows this one.
    pub fn update(&mut self, segments: &Paged<Segment>, ends_thread: bool) -> Paged<Part> {
        let earlier = std::mem::replace(&mut self.segments, segments.clone());
        for position in segments.changes(&earlier) {
            if !segments.get(position).is_some_and(|segment| self.replace(position, segment)) {
                self.truncate(position);
                segments.iter_from(position).for_each(|segment| self.push(segment));
                break;
            }
        }
        self.mark_last_group(ends_thread);
        self.parts.clone()
    }

    /// All sources of the message, in order, as of the last `update`. They are not among its parts.
    pub fn sources(&self) -> &Paged<Shared<Source>> {
        &self.sources
    }

    /// Swaps in a later state of a segment. False if that would change the shape of the outline.
    fn replace(&mut self, position: usize, segment: &Segment) -> bool {
        match (self.source_positions.binary_search(&position), segment) {
            (Ok(index), Segment::Source(source)) => {
                set(&mut self.sources, index, source);
                return true;
            }
            (Ok(_), _) | (_, Segment::Source(_)) => return false,
            _ => {}
        }
        let (location, content) = match (self.segment_locations.get(position), create_content(segment)) {
            (Some(Some(location)), Some(content)) => (*location, content),
            (Some(None), None) => return true,
            _ => return false,
        };
        let Some(part) = self.parts.get_mut(location.part) else { return false };
        match (&mut part.content, segment) {
            (PartContent::Group(group), Segment::ToolCall(call)) => set(&mut group.calls, location.item, call),
            (PartContent::Text(_), Segment::Text(_))
            | (PartContent::Reasoning(_), Segment::Reasoning(_))
            | (PartContent::File(_), Segment::File(_)) => part.content = content,
            _ => return false,
        }
        true
    }

    /// Forgets the segments from `position` on.
    fn truncate(&mut self, position: usize) {
        let source_count = self.source_positions.partition_point(|&source_position| source_position < position);
        self.source_positions.truncate(source_count);
        self.sources.truncate(source_count);
        let first_dropped = self.segment_locations.drain(position..).flatten().next();
        match first_dropped {
            None => {}
            Some(Location { part, item: 0 }) => self.parts.truncate(part),
            Some(Location { part, item }) => {
                self.parts.truncate(part + 1);
                if let Some(Part { content: PartContent::Group(group), .. }) = self.parts.last_mut() {
                    group.calls.truncate(item);
                }
            }
        }
    }

    fn push(&mut self, segment: &Segment) {
        if let Segment::Source(source) = segment {
            self.sources.push(source.clone());
            self.source_positions.push(self.segment_locations.len());
        }
        let location = create_content(segment).map(|content| {
            let item = self.join_last_part(segment).unwrap_or_else(|| {
                self.mark_last_group(false);
                self.parts.push(Part { position: self.segment_locations.len(), content });
                0
            });
            Location { part: self.parts.len() - 1, item }
        });
        self.segment_locations.push(location);
    }

    /// Adds a call to the group before it, and gives its index there.
    fn join_last_part(&mut self, segment: &Segment) -> Option<usize> {
        match (&mut self.parts.last_mut()?.content, segment) {
            (PartContent::Group(group), Segment::ToolCall(call)) => Some(append(&mut group.calls, call)),
            _ => None,
        }
    }

    fn mark_last_group(&mut self, is_last: bool) {
        // Read first, since an edit costs the page its identity.
        let content = self.parts.last().map(|part| &part.content);
        if matches!(content, Some(PartContent::Group(group)) if group.is_last != is_last)
            && let Some(Part { content: PartContent::Group(group), .. }) = self.parts.last_mut()
        {
            group.is_last = is_last;
        }
    }
}

/// The part that `segment` would make on its own. One that makes none ends no group either.
fn create_content(segment: &Segment) -> Option<PartContent> {
    Some(match segment {
        Segment::Text(text) if text.template.is_some() || !text.content.is_blank() => PartContent::Text(text.clone()),
        Segment::Reasoning(text) if !text.content.is_blank() => PartContent::Reasoning(text.clone()),
        Segment::ToolCall(call) if !is_task_call(call) => {
            PartContent::Group(Group { calls: Paged::from_iter([call.clone()]), is_last: false })
        }
        Segment::File(file) => PartContent::File(file.clone()),
        Segment::Steering(text) if !text.content.is_blank() => PartContent::Steering(text.clone()),
        Segment::Input(request) if request.response.is_some() => PartContent::Input(request.clone()),
        _ => return None,
    })
}

fn set<T: Clone>(list: &mut Paged<T>, index: usize, item: &T) {
    if let Some(slot) = list.get_mut(index) {
        *slot = item.clone();
    }
}

fn append<T: Clone>(list: &mut Paged<T>, item: &T) -> usize {
    list.push(item.clone());
    list.len() - 1
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::model::Json;

    fn call(name: &'static str) -> Segment {
        ToolCall::new(name, name, Json::default()).into()
    }

    fn format_parts(parts: &Paged<Part>) -> String {
        let labels = parts.iter().map(|part| match &part.content {
            PartContent::Text(text) | PartContent::Reasoning(text) | PartContent::Steering(text) => {
                text.content.to_string()
            }
            PartContent::Group(Group { calls, is_last }) => {
                let names: Vec<_> = calls.iter().map(|call| call.name.as_str()).collect();
                format!("[{}{}", names.join(" "), if *is_last { "…" } else { "]" })
            }
            PartContent::File(_) => "file".into(),
            PartContent::Input(_) => "input".into(),
        });
        labels.collect::<Vec<_>>().join(" ")
    }

    fn outline(segments: impl IntoIterator<Item = Segment>) -> String {
        format_parts(&Outline::default().update(&segments.into_iter().collect(), true))
    }

    #[test]
    fn text_between_calls_starts_new_group() {
        assert_eq!(outline([call("read"), call("edit"), Segment::text("Next"), call("run")]), "[read edit] Next [run…");
    }

    #[test]
    fn invisible_segments_end_no_group() {
        let unseen = [
            Segment::text(" \n"),
            Segment::Source(Shared::default()),
            Segment::Step,
            Segment::Opaque(Json::default()),
            call("TaskCreate"),
        ];
        assert_eq!(outline([call("a")].into_iter().chain(unseen).chain([call("b")])), "[a b…");
    }

    #[test]
    fn a_later_message_follows_the_last_group() {
        let (mut outline, segments) = (Outline::default(), Paged::from_iter([call("a")]));
        assert_eq!(format_parts(&outline.update(&segments, true)), "[a…");
        assert_eq!(format_parts(&outline.update(&segments, false)), "[a]");
    }

    #[test]
    fn untouched_parts_keep_their_identity() {
        let mut outline = Outline::default();
        let mut segments: Paged<_> = (0..40).flat_map(|_| [call("a"), Segment::text("b")]).collect();
        let before = outline.update(&segments, true);
        assert_eq!(outline.update(&segments, true), before);
        *segments.get_mut(30).unwrap() = call("c");
        let after = outline.update(&segments, true);
        assert_eq!((after.next_change(&before, 0), after.next_change(&before, 31)), (Some(30), None));
    }

    fn any_segment() -> impl Strategy<Value = Segment> {
        let [source, other_source] = [(); 2].map(|()| Segment::Source(Shared::default()));
        let (text, blank) = (Segment::text("text"), Segment::text(""));
        prop::sample::select(vec![
            call("a"),
            call("b"),
            call("TaskUpdate"),
            text,
            blank,
            source,
            other_source,
            Segment::Step,
        ])
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn any_series_of_edits_gives_the_outline_of_the_result(
            edits in prop::collection::vec((0..10, 0..30_usize, any_segment(), any::<bool>()), 0..80),
        ) {
            let (mut followed, mut segments) = (Outline::default(), Paged::default());
            for (action, position, segment, is_rendered) in edits {
                match action {
                    0 => segments.truncate(position),
                    1..4 => set(&mut segments, position, &segment),
                    _ => segments.push(segment),
                }
                if is_rendered {
                    prop_assert_eq!(format_parts(&followed.update(&segments, true)), outline(segments.iter().cloned()));
                    let expected_sources = segments.iter().filter_map(|segment| match segment {
                        Segment::Source(source) => Some(source),
                        _ => None,
                    });
                    prop_assert!(followed.sources().iter().eq(expected_sources));
                }
            }
        }
    }
}
