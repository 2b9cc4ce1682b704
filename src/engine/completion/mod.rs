//! Decides what the end of a run means for its turn, and applies that to the last message or reply.

mod classify;
mod finalizer;

pub use classify::{Ending, Resolution, RunSummary, SyncChange, classify_ending, classify_failure};
pub use finalizer::{Finalizer, Next, get_stored_error};
