//! Bytes into server-sent events, in memory that stays near the size of the largest.
//!
//! The decoder doubles its buffer as a frame grows and then reserves as much again for the next, which comes to over
//! four times a large frame. So a long line goes through it as several events, which are gathered here.

use std::{num::NonZeroUsize, sync::Arc};

use sse_core::{MessageEvent, SseDecoder, SseEvent};

use crate::model::ChatError;

/// Real frames reach 26 MB.
const FRAME_LIMIT: NonZeroUsize = NonZeroUsize::new(64 << 20).expect("the limit is not zero");
/// The most of a line that is left in the decoder, and the most that [`Frames::next`] should be given at once.
pub const LONG_LINE: usize = 256 << 10;

pub struct Frames {
    decoder: SseDecoder,
    /// At least this much of the current line is in the decoder.
    line_length: usize,
    /// The start of the current frame, if it has a long line.
    partial: Option<MessageEvent>,
}

impl Frames {
    pub fn new() -> Self {
        Self { decoder: SseDecoder::with_limit(FRAME_LIMIT), line_length: 0, partial: None }
    }

    /// The next whole frame in `bytes` that is not blank. They are consumed up to its end.
    pub fn next(&mut self, bytes: &mut &[u8]) -> Result<Option<MessageEvent>, ChatError> {
        let starts_character = |byte: &u8| !(0x80..0xC0).contains(byte);
        if self.line_length >= LONG_LINE && bytes.first().is_some_and(starts_character) {
            self.split_line()?;
        }
        let ends_line = bytes.ends_with(b"\n") || bytes.iter().any(|byte| matches!(byte, b'\r' | b'\n'));
        self.line_length = if ends_line { 0 } else { self.line_length + bytes.len() };
        while let Some(last) = self.decode(bytes)? {
            let frame = self.join(last)?;
            if !frame.data.trim_start().is_empty() {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// The id of a long frame that is on its way, if it came before the data.
    pub fn unfinished_id(&self) -> Option<Arc<str>> {
        self.partial.as_ref()?.last_event_id.clone()
    }

    fn decode(&mut self, bytes: &mut &[u8]) -> Result<Option<MessageEvent>, ChatError> {
        while let Some(event) = self.decoder.next(bytes) {
            if let SseEvent::Message(frame) = event.map_err(|_| ChatError::FrameTooLarge)? {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// Takes what the decoder holds, and leaves it ready for the rest of the line.
    fn split_line(&mut self) -> Result<(), ChatError> {
        self.line_length = 0;
        let Some(chunk) = self.decode(&mut &b"\n\n"[..])? else {
            // A line that long means nothing unless it is data.
            return self.decode(&mut &b":"[..]).map(|_| ());
        };
        append(&mut self.partial.get_or_insert(MessageEvent { data: String::new(), ..chunk }).data, &chunk.data)?;
        self.decode(&mut &b"data: "[..]).map(|_| ())
    }

    fn join(&mut self, last: MessageEvent) -> Result<MessageEvent, ChatError> {
        let Some(mut frame) = self.partial.take() else { return Ok(last) };
        append(&mut frame.data, &last.data)?;
        // The record that stores a result is a little longer than its frame, and can then take the frame's place.
        frame.data.shrink_to(frame.data.len() + LONG_LINE);
        Ok(MessageEvent { last_event_id: last.last_event_id, ..frame })
    }
}

/// Growing leaves the old buffer behind, and WebAssembly never gives memory back. So `data` grows seldom and far: capacity
/// that is not written to is not resident.
fn append(data: &mut String, chunk: &str) -> Result<(), ChatError> {
    let mut capacities = [4 << 20, 32 << 20, FRAME_LIMIT.get()].into_iter();
    let capacity = capacities.find(|capacity| *capacity >= data.len() + chunk.len()).ok_or(ChatError::FrameTooLarge)?;
    data.reserve_exact(capacity - data.len());
    data.push_str(chunk);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_frames(stream: &str, chunk_size: usize) -> Result<Vec<MessageEvent>, ChatError> {
        let (mut frames, mut read) = (Frames::new(), Vec::new());
        for mut chunk in stream.as_bytes().chunks(chunk_size) {
            while let Some(frame) = frames.next(&mut chunk)? {
                read.push(frame);
            }
        }
        Ok(read)
    }

    #[test]
    fn long_lines_decode_equally_for_any_chunk_size() {
        let long = "台 a".repeat(LONG_LINE / 2);
        let stream = format!(": {long}\nid: 7\nevent: big\ndata: {long}\r\ndata: more\n\ndata: small\n\n");
        let whole = read_frames(&stream, stream.len()).unwrap();
        assert_eq!(whole.len(), 2);
        for chunk_size in [4_097, 65_536, LONG_LINE + 1] {
            assert!(read_frames(&stream, chunk_size).unwrap() == whole, "in chunks of {chunk_size}");
        }
    }

    #[test]
    fn size_limit_applies_to_a_chunked_frame() {
        let stream = ["data: ", &"x".repeat(FRAME_LIMIT.get() + 1), "\n\n"].concat();
        assert_eq!(read_frames(&stream, 1 << 20).err(), Some(ChatError::FrameTooLarge));
    }
}
