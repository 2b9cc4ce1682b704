//! Converts a text's annotations to sources and `[n]` markers. Their indexes count Unicode code points.

use std::{fmt::Write, ops::Range};

use crate::{
    model::{IString, JsonObject, JsonRef, Segment, Source},
    protocol::ReplyView,
    transcript::Positions,
};

/// Numbers the sources of one reply, across its responses.
#[derive(Default)]
pub struct Citations {
    /// The index of each source by its key, and their count. Read from the reply at the first citation.
    sources: Option<(Positions, usize)>,
}

impl Citations {
    /// Returns `text` with a marker for each of `annotations`. Adds the sources that the reply lacks to `new_sources`.
    pub fn insert_markers(
        &mut self,
        text: &str,
        annotations: &[JsonRef<'_>],
        view: ReplyView<'_>,
        new_sources: &mut Vec<Source>,
    ) -> String {
        if annotations.is_empty() {
            return text.to_owned();
        }
        let offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).collect();
        let to_offset = |index: u64| *usize::try_from(index).ok().and_then(|it| offsets.get(it)).unwrap_or(&text.len());
        let mut citations: Vec<(Range<usize>, Source)> = Vec::new();
        for annotation in annotations.iter().map(|annotation| annotation.object()) {
            let Some(source) = parse_source(&annotation) else { continue };
            let end = annotation.count("end_index").or(annotation.count("index")).map_or(text.len(), to_offset);
            let start = annotation.count("start_index").map_or(end, to_offset).min(end);
            citations.push((if is_link_to(&text[start..end], &source) { start..end } else { end..end }, source));
        }
        citations.sort_by_key(|(range, _)| range.end);

        let (mut marked, mut copied_end, mut last_marker) = (String::new(), 0, None);
        for (range, source) in citations {
            let number = self.assign_number(source, view, new_sources);
            if last_marker.replace((range.end, number)) == Some((range.end, number)) {
                continue;
            }
            append_after_marker(&mut marked, &text[copied_end..range.start.max(copied_end)], copied_end > 0);
            _ = write!(marked, "[{number}]");
            copied_end = range.end;
        }
        let has_marker = last_marker.is_some();
        append_after_marker(&mut marked, &text[copied_end..], has_marker);
        marked
    }

    fn assign_number(&mut self, source: Source, view: ReplyView<'_>, new_sources: &mut Vec<Source>) -> usize {
        let (indexes, count) = self.sources.get_or_insert_with(|| {
            let (mut indexes, mut count) = (Positions::default(), 0);
            for segment in view.reply().into_iter().flat_map(|reply| reply.segments.iter()) {
                if let Segment::Source(known) = segment {
                    indexes.add(get_key(known), count);
                    count += 1;
                }
            }
            (indexes, count)
        });
        let key = get_key(&source);
        let index = indexes.latest(&key).unwrap_or_else(|| {
            indexes.add(key, *count);
            new_sources.push(source);
            *count += 1;
            *count - 1
        });
        index + 1
    }
}

fn get_key(source: &Source) -> IString {
    source.url.as_ref().or(source.title.as_ref()).cloned().unwrap_or_default()
}

fn parse_source(annotation: &JsonObject<'_>) -> Option<Source> {
    let (title, url) = (annotation.string("title").or_else(|| annotation.string("filename")), annotation.string("url"));
    (title.is_some() || url.is_some()).then_some(Source { title, url, note: None })
}

/// Whether `span` is only `([site](url))`, the citation that OpenAI writes into the text. The marker replaces that.
fn is_link_to(span: &str, source: &Source) -> bool {
    let link = span.strip_prefix("([").and_then(|span| span.strip_suffix("))")?.split_once("]("));
    link.is_some_and(|(_, url)| source.url.as_deref() == Some(url))
}

/// A parenthesis directly after a marker would make it a Markdown link.
fn append_after_marker(marked: &mut String, text: &str, has_marker: bool) {
    if has_marker && text.starts_with('(') {
        marked.push('\\');
    }
    marked.push_str(text);
}
