//! The events about text and reasoning.

use super::ReplyEditor;
use crate::model::{IString, Json, Segment, TextKind, TextPart};

impl ReplyEditor<'_> {
    pub(in crate::transcript) fn start_text(&mut self, kind: TextKind, id: IString) {
        if !self.view().text(kind, &id).is_some_and(|part| part.is_streaming) {
            self.add_text(kind, id);
        }
    }

    pub(in crate::transcript) fn append_text(&mut self, kind: TextKind, id: IString, delta: &str) {
        self.start_text(kind, id.clone());
        if let Some(part) = self.text_mut(kind, &id) {
            part.content.push(delta);
        }
    }

    pub(in crate::transcript) fn revise_text(&mut self, kind: TextKind, id: &str, whole: &str) {
        if whole.is_empty() {
            self.blank_texts(kind, id);
        } else if let Some(part) = self.text_mut(kind, id) {
            part.content.replace(whole);
        }
    }

    /// An empty `whole` for a text that has already ended clears the earlier texts with its id too.
    pub(in crate::transcript) fn end_text(
        &mut self,
        kind: TextKind,
        id: IString,
        whole: Option<String>,
        template: Option<Json>,
    ) {
        if whole.as_deref() == Some("") && self.view().text(kind, &id).is_some_and(|part| !part.is_streaming) {
            self.blank_texts(kind, &id);
        }
        let is_known = self.view().text(kind, &id).is_some();
        if !is_known && (whole.is_some() || template.is_some()) {
            self.add_text(kind, id.clone());
        }
        let now = self.state.now;
        let Some(part) = self.text_mut(kind, &id) else { return };
        if let Some(whole) = whole {
            part.content.replace(&whole);
        }
        part.template = template.or(part.template.take());
        if std::mem::take(&mut part.is_streaming) {
            part.ended_at = now;
        }
        if !is_known {
            part.started_at = None;
        }
    }

    /// Ends every text of the reply that is still streaming.
    pub fn end_texts(&mut self) {
        let Some(reply) = self.view().reply().cloned() else { return };
        let now = self.state.now;
        for (position, segment) in reply.segments.iter().enumerate() {
            if matches!(segment, Segment::Text(part) | Segment::Reasoning(part) if part.is_streaming)
                && let Some(part) = self.text_at_mut(position)
            {
                part.is_streaming = false;
                part.ended_at = now;
            }
        }
    }

    /// Reopens the reply's last text when an interrupted run is resumed.
    pub fn reopen_last_text(&mut self) {
        let last = self.view().reply().and_then(|reply| reply.segments.len().checked_sub(1));
        if let Some(part) = last.and_then(|position| self.text_at_mut(position)) {
            part.is_streaming = true;
        }
    }

    pub(in crate::transcript) fn text_mut(&mut self, kind: TextKind, id: &str) -> Option<&mut TextPart> {
        self.text_at_mut(*self.state.index()?.texts(kind, id).last()?)
    }

    fn blank_texts(&mut self, kind: TextKind, id: &str) {
        for position in self.state.index().map(|index| index.texts(kind, id).to_vec()).unwrap_or_default() {
            if let Some(part) = self.text_at_mut(position) {
                part.content.replace("");
            }
        }
    }

    fn text_at_mut(&mut self, position: usize) -> Option<&mut TextPart> {
        match self.reply_mut()?.0.segments.get_mut(position)? {
            Segment::Text(part) | Segment::Reasoning(part) => Some(part.make_mut()),
            _ => None,
        }
    }

    fn add_text(&mut self, kind: TextKind, id: IString) {
        let part =
            TextPart { id: id.clone(), is_streaming: true, started_at: self.state.now, ..TextPart::default() }.into();
        let segment = if kind == TextKind::Text { Segment::Text(part) } else { Segment::Reasoning(part) };
        if let Some((reply, index)) = self.reply_mut() {
            index.add_text(kind, id, reply.segments.len());
            reply.segments.push(segment);
        }
    }
}
