//! The transitions between the engine's phases. Each passes an input to a machine, and acts on what that returns.

mod completion;
mod mount;
mod pause;
mod reset;
mod sending;
mod stop;

pub use reset::RESET_TIMEOUT_MS;
