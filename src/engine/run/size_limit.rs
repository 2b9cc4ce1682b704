//! Bounds what a response can add, so that an endless one ends with an error before it exhausts the page's memory.

use crate::{
    model::{Event, Json},
    transcript::ReplyView,
};

/// Text and reasoning, in bytes.
const MAX_TEXT_SIZE: usize = 8 << 20;
/// Tool arguments and results, files, opaque parts, and frames that the decoder may be holding, in bytes.
const MAX_DATA_SIZE: usize = 256 << 20;
const MAX_PART_COUNT: usize = 50_000;

/// Counts what is appended. What replaces an earlier value, such as a call's progress, takes no more memory.
#[derive(Default)]
pub struct SizeLimit {
    text_size: usize,
    data_size: usize,
    /// The size of the frames since the last event. The arguments of a call yield none until they are complete.
    undecoded_size: usize,
}

impl SizeLimit {
    /// Called before the events of the frame are recorded.
    pub fn record_frame(&mut self, size: usize) {
        self.undecoded_size += size;
    }

    /// Called before `event` is applied to the reply that `view` shows.
    pub fn record_event(&mut self, event: &Event, view: ReplyView<'_>) {
        let measure = |json: &Option<Json>| json.as_ref().map_or(0, |json| json.as_str().len());
        self.undecoded_size = 0;
        match event {
            Event::UserMessage { .. } | Event::ResponseRestart => *self = Self::default(),
            Event::TextDelta { delta: text, .. } | Event::Steering { text, .. } => self.text_size += text.len(),
            Event::TextRevision { kind, id, whole } | Event::TextEnd { kind, id, whole: Some(whole), .. } => {
                self.text_size += whole.len().saturating_sub(view.text(*kind, id).map_or(0, |part| part.content.len()));
            }
            Event::CallStart(start) if start.is_new || view.call(&start.id).is_none_or(|call| call.input.is_none()) => {
                self.data_size += measure(&start.input);
            }
            Event::CallEnd { id, result, structured_result, .. }
                if view.call(id).is_some_and(|call| call.status.is_open()) =>
            {
                self.data_size += measure(result) + measure(structured_result);
            }
            Event::File(file) => self.data_size += file.url.as_ref().map_or(0, |url| url.len()),
            Event::Opaque { id: None, value } => self.data_size += value.as_str().len(),
            _ => {}
        }
    }

    pub fn is_exceeded(&self, view: ReplyView<'_>) -> bool {
        self.text_size > MAX_TEXT_SIZE
            || self.data_size + self.undecoded_size > MAX_DATA_SIZE
            || view.count_parts() > MAX_PART_COUNT
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        model::{CallOutcome, Conversation, IString},
        transcript::Transcript,
    };

    #[test]
    fn frames_count_until_they_yield_an_event() {
        let (mut limit, transcript) = (SizeLimit::default(), Transcript::new(Conversation::default(), "id".into()));
        limit.record_frame(MAX_DATA_SIZE);
        limit.record_event(&Event::StepStart, transcript.view());
        limit.record_frame(MAX_DATA_SIZE);
        assert!(!limit.is_exceeded(transcript.view()));
        limit.record_frame(1);
        assert!(limit.is_exceeded(transcript.view()));
    }

    #[test]
    fn data_of_a_call_counts_once() {
        let (mut limit, mut transcript) = (SizeLimit::default(), Transcript::new(Conversation::default(), "id".into()));
        let data = Json::of(&"x".repeat(1 << 20));
        let call_count = (1..).find(|count| {
            let id = IString::from(format!("c{count}"));
            let events = [
                Event::call(id.clone(), "read", data.clone()),
                Event::CallProgress { id: id.clone(), result: data.clone() },
                Event::CallEnd {
                    id,
                    outcome: CallOutcome::Completed,
                    result: Some(data.clone()),
                    structured_result: None,
                },
            ];
            for event in events.iter().chain(&events[2..]) {
                limit.record_event(event, transcript.view());
                transcript.apply(event.clone());
            }
            limit.is_exceeded(transcript.view())
        });
        assert_eq!(call_count, Some(128));
    }
}
