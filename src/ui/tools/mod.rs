//! How tool calls are shown: groups and rows, the preview for an approval, the checklist and the files changed.

mod answers;
mod body;
mod diff;
mod excerpt;
mod files_changed;
mod group;
mod group_view;
mod icons;
mod item;
mod payload;
mod preview;
mod row;
mod settings;
mod stopwatch;
mod tasks;
#[cfg(test)]
mod tests;
mod view;

pub use diff::HunkList;
pub use files_changed::FilesChanged;
pub use group::{ToolCallGroupContext, ToolGroup};
pub use item::ToolCallItemData;
pub use payload::revealed;
pub use preview::{CallName, CallPreview};
pub use settings::{ToolRenderers, ToolSettings, ToolSummaries, use_tool_settings};
pub use tasks::TaskList;
