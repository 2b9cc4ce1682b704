//! How a tool call reads: its variant, label and diff, a group's summary, the view of its result, and the files that a reply changed.

mod action;
mod answers;
mod approvals;
mod arguments;
mod changed_files;
mod display_status;
mod effects;
mod label;
mod option_error;
mod paths;
pub mod result;
mod summary;
#[cfg(test)]
mod tests;
mod variant;
mod well_known;
mod words;

pub use action::{Action, ToolDiff};
pub use answers::{Answer, list_answers};
pub use approvals::ToolApprovals;
pub use changed_files::{ChangedFile, changed_files};
pub use display_status::DisplayStatus;
pub use effects::{has_tool_effects, is_question_tool};
pub use label::{Label, ToolLabels, shorten};
pub use option_error::ToolOptionError;
pub use paths::{PathIndex, split_path};
pub use result::{Outcome, ToolResultField};
pub use summary::{StatusCounts, Tally};
pub use variant::{ToolArgument, ToolVariant, ToolVariants};
