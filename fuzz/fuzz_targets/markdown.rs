//! After every delta of any text, the incrementally updated tree equals a fresh parse.

#![no_main]

use libfuzzer_sys::fuzz_target;
use yew_chatbot::internals::Document;

fuzz_target!(|source: &str| Document::assert_stream_consistency(source, 1 + source.len() % 7, false));
