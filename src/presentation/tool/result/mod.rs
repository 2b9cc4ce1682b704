//! The view of a call's result: what an open row shows above the raw JSON.

mod changes;
mod command;
mod content;
mod listing;
mod outcome;
mod output;
mod records;
mod status;
mod terminal;
#[cfg(test)]
mod tests;
mod view;

pub use command::CommandOutput;
pub use content::{Link, Media};
pub use listing::{Line, Listing};
pub use outcome::Outcome;
pub use output::ToolResultField;
pub use records::Table;
pub use terminal::{OutputWindow, StyledLine, interpret_output};
pub use view::{Block, build_view};
