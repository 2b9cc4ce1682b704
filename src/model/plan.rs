use serde::{Deserialize, Serialize};

use super::IString;

/// The agent's whole checklist. It replaces any earlier one in the conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// The tasks, in order.
    pub entries: Vec<PlanEntry>,
}

/// One task of a [`Plan`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanEntry {
    /// What is to be done.
    pub content: IString,
    /// Its progress.
    pub status: TaskStatus,
}

/// The progress of a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskStatus {
    /// Not started. Also stands for a protocol's status that has no equivalent.
    #[default]
    Pending,
    /// Started.
    InProgress,
    /// Finished.
    Completed,
}

impl TaskStatus {
    /// The spelling in `data-status`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::InProgress => "in-progress",
            Self::Completed => "completed",
        }
    }
}
