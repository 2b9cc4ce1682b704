//! Client tools: which calls are the client's, and running them between two responses of one reply.

mod catalog;
mod runner;

pub use catalog::{ToolCatalog, has_ticket};
pub use runner::{ToolFailure, ToolRunner, ToolStep};
