//! Moves the content of attachments between `Blob`s and wasm memory, one chunk at a time.
//!
//! An attachment is one shared `data:` URL in wasm memory, which never shrinks. So nothing here holds a second copy
//! for longer than it must, and what the browser needs of a URL is converted once and cached for the URL's lifetime.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures::lock::Mutex;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Url};

use super::store::yield_to_event_loop;
use crate::model::{IString, Json, JsonFragment, escape_chunks};

/// A multiple of 3 and of 4, so that each chunk is encoded or decoded as base64 on its own.
const CHUNK_SIZE: usize = 768 << 10;
/// An SVG is excluded, because under a `blob:` URL it would have the page's origin.
const RASTER_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

thread_local! {
    /// The buffer in which concurrent reads take turns to build their URLs. It lives as long as any of them.
    static READ_BUFFER: RefCell<Weak<Mutex<String>>> = const { RefCell::new(Weak::new()) };
    static CACHE: RefCell<Vec<CacheEntry>> = const { RefCell::new(Vec::new()) };
}

struct CacheEntry {
    text: Weak<str>,
    /// The escaped text from this index on, as a part of a request body.
    body_part: Option<(usize, Blob)>,
    object_url: Option<IString>,
}

impl Drop for CacheEntry {
    fn drop(&mut self) {
        _ = self.object_url.as_deref().map(Url::revoke_object_url);
    }
}

/// Builds a `Blob` of chunks, each of which leaves the page's memory as it is added.
struct BlobBuilder {
    parts: Array,
    /// Shared by all chunks. Chromium keeps the source of a `Blob` until a garbage collection, even a detached one.
    buffer: Uint8Array,
}

impl BlobBuilder {
    fn new() -> Self {
        Self { parts: Array::new(), buffer: Uint8Array::new_with_length(CHUNK_SIZE as u32) }
    }

    fn push_bytes(&self, bytes: &[u8]) -> Result<(), JsValue> {
        for chunk in bytes.chunks(CHUNK_SIZE) {
            let view = self.buffer.subarray(0, chunk.len() as u32);
            view.copy_from(chunk);
            self.push_blob(&Blob::new_with_u8_array_sequence(&Array::of1(&view))?);
        }
        Ok(())
    }

    fn push_blob(&self, blob: &Blob) {
        self.parts.push(blob);
    }

    fn build(self) -> Result<Blob, JsValue> {
        Blob::new_with_blob_sequence(&self.parts)
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = ArrayBuffer)]
    type TransferableBuffer;

    #[wasm_bindgen(method, catch)]
    fn transfer(this: &TransferableBuffer, length: usize) -> Result<JsValue, JsValue>;
}

/// Returns `content` as a base64 `data:` URL, or `None` if the file is gone or unreadable.
pub async fn read_data_url(content: &Blob) -> Option<IString> {
    let buffer = READ_BUFFER.with_borrow(Weak::upgrade).unwrap_or_default();
    READ_BUFFER.set(Rc::downgrade(&buffer));
    let mut url = buffer.lock().await;
    evict_unused();
    let (media_type, size) = (content.type_(), content.size() as usize);
    let header = ["data:", if media_type.is_empty() { "application/octet-stream" } else { &media_type }, ";base64,"];
    url.clear();
    // With room for any header, files of one size reuse the allocation.
    url.try_reserve_exact(base64::encoded_len(size, true)?.checked_add(1024)?).ok()?;
    url.extend(header);
    for start in (0..size.max(1)).step_by(CHUNK_SIZE) {
        let chunk = content.slice_with_f64_and_f64(start as f64, (start + CHUNK_SIZE) as f64).ok()?;
        let bytes = Uint8Array::new(&JsFuture::from(chunk.array_buffer()).await.ok()?);
        STANDARD.encode_string(bytes.to_vec(), &mut url);
        free_bytes(&bytes);
    }
    Some(Rc::<str>::from(url.as_str()).into())
}

/// Converts `body` for `fetch`. It is passed as bytes, since a string would be decoded only to be encoded again.
pub async fn encode_body(body: &Json) -> Result<JsValue, JsValue> {
    evict_unused();
    let Some(fragments) = body.list_fragments() else { return Ok(Uint8Array::from(body.as_str().as_bytes()).into()) };
    // Consecutive fragments are joined, since each `Blob` costs a message to the browser's process.
    let (mut parts, mut pending) = (Vec::new(), Vec::new());
    for fragment in fragments {
        match fragment {
            JsonFragment::Source(text) => pending.push(text.as_bytes()),
            JsonFragment::Value(value) => pending.push(value.as_str().as_bytes()),
            JsonFragment::Unescaped(text, start) => {
                parts.push(JsValue::from(concatenate_bytes(&std::mem::take(&mut pending))));
                parts.push(encode_body_part(text, *start).await?.into());
            }
        }
    }
    let tail = JsValue::from(concatenate_bytes(&pending));
    if parts.is_empty() {
        return Ok(tail);
    }
    parts.push(tail);
    Ok(Blob::new_with_blob_sequence(&parts.into_iter().collect::<Array>())?.into())
}

/// Joins `slices` outside wasm memory.
fn concatenate_bytes(slices: &[&[u8]]) -> Uint8Array {
    let bytes = Uint8Array::new_with_length(slices.iter().map(|slice| slice.len() as u32).sum());
    let mut offset = 0;
    for slice in slices {
        let end = offset + slice.len() as u32;
        bytes.subarray(offset, end).copy_from(slice);
        offset = end;
    }
    bytes
}

/// Returns the `src` of an image at `url`. The DOM would make several copies of a long `data:` URL.
pub fn resolve_image_url(url: &IString) -> IString {
    let resolve = |entry: &mut CacheEntry| {
        if entry.object_url.is_none() {
            entry.object_url = create_object_url(url);
        }
        entry.object_url.clone()
    };
    (url.len() > CHUNK_SIZE).then(|| with_cache_entry(url, resolve)).flatten().unwrap_or_else(|| url.clone())
}

async fn encode_body_part(text: &IString, start: usize) -> Result<Blob, JsValue> {
    let cached = with_cache_entry(text, |entry| entry.body_part.clone());
    if let Some((_, blob)) = cached.filter(|(cached_start, _)| *cached_start == start) {
        return Ok(blob);
    }
    let builder = BlobBuilder::new();
    for chunk in escape_chunks(&text[start..]) {
        builder.push_bytes(chunk.as_bytes())?;
        yield_to_event_loop().await;
    }
    let blob = builder.build()?;
    with_cache_entry(text, |entry| entry.body_part.replace((start, blob.clone())));
    Ok(blob)
}

fn create_object_url(data_url: &str) -> Option<IString> {
    let (media_type, content) = data_url.strip_prefix("data:")?.split_once(";base64,")?;
    let media_type = RASTER_TYPES.into_iter().find(|raster_type| *raster_type == media_type)?;
    let builder = BlobBuilder::new();
    for chunk in content.as_bytes().chunks(CHUNK_SIZE) {
        builder.push_bytes(&STANDARD.decode(chunk).ok()?).ok()?;
    }
    let blob = builder.build().ok()?;
    let blob = blob.slice_with_f64_and_f64_and_content_type(0.0, blob.size(), media_type).ok()?;
    Url::create_object_url_with_blob(&blob).ok().map(IString::from)
}

/// Frees `bytes` now, where the browser can. The garbage collector would let tens of megabytes accumulate.
fn free_bytes(bytes: &Uint8Array) {
    _ = bytes.buffer().unchecked_ref::<TransferableBuffer>().transfer(0);
}

/// Calls `access` with the entry of `text`, which is created if it is absent. A static string has none.
fn with_cache_entry<T>(text: &IString, access: impl FnOnce(&mut CacheEntry) -> Option<T>) -> Option<T> {
    let IString::Rc(text) = text else { return None };
    let text = Rc::downgrade(text);
    evict_unused();
    CACHE.with_borrow_mut(|cache| match cache.iter_mut().find(|entry| entry.text.ptr_eq(&text)) {
        Some(entry) => access(entry),
        None => access(cache.push_mut(CacheEntry { text, body_part: None, object_url: None })),
    })
}

/// Frees the blobs of the URLs that have been dropped, and the memory that their `Weak`s retain.
fn evict_unused() {
    CACHE.with_borrow_mut(|cache| cache.retain(|entry| entry.text.strong_count() > 0));
}
