//! Path data for the icons of calls and tasks.

use crate::{
    model::ToolCall,
    presentation::tool::{DisplayStatus, ToolVariant},
    ui::icon::WARNING,
};

macro_rules! sheet {
    ($drawing:literal) => {
        concat!("M13.5 3.5H7A1.5 1.5 0 0 0 5.5 5v14A1.5 1.5 0 0 0 7 20.5h10a1.5 1.5 0 0 0 1.5-1.5V8.5z", $drawing)
    };
}

macro_rules! ring {
    ($drawing:literal) => {
        concat!("M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17z", $drawing)
    };
}

pub const CHANGES: &str = sheet!("M12 8.5v5M9.5 11h5M9.5 17h5");
pub const FILE: &str = sheet!("M9 12h6M9 16h6");
pub const GLOBE: &str = ring!("M3.5 12h17M12 3.5q-7 8.5 0 17M12 3.5q7 8.5 0 17");
pub const CHECKLIST: &str = "M4 7.5l2 2L9.5 6M4 16.5l2 2L9.5 15M13 8h7M13 17h7";
pub const TO_DO: &str = ring!("");
pub const DONE: &str = ring!("M8.3 12.3l2.6 2.6 4.8-5.4");

pub fn of_call(call: &ToolCall, variant: ToolVariant) -> &'static str {
    match variant {
        _ if call.subagent.is_some() => "M7 4v9a4 4 0 0 0 4 4h3M7 8h7M14 5.5h5.5v5H14zM14 14.5h5.5v5H14z",
        ToolVariant::Generic => {
            "M12 3.5l7.5 4.2v8.6L12 20.5l-7.5-4.2V7.7zM12 9.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4z"
        }
        ToolVariant::Bash => "M5 7l5 5-5 5M12.5 17.5H19",
        ToolVariant::Read => FILE,
        ToolVariant::Write => sheet!("M12 10.5v6M9 13.5h6"),
        ToolVariant::Edit | ToolVariant::MultiEdit => "M4.5 19.5l1-4.5L16 4.5 19.5 8 9 18.5zM13.5 7l3.5 3.5",
        ToolVariant::Patch => CHANGES,
        ToolVariant::Skill => "M11 5q1 7 8 8-7 1-8 8-1-7-8-8 7-1 8-8zM18.5 3v4M16.5 5h4",
        ToolVariant::WebFetch => GLOBE,
        ToolVariant::Move => sheet!("M9 14h6M12.5 11.5L15 14l-2.5 2.5"),
        ToolVariant::List => {
            "M3.5 7A1.5 1.5 0 0 1 5 5.5h4.5l2 2.5H19a1.5 1.5 0 0 1 1.5 1.5V17a1.5 1.5 0 0 1-1.5 1.5H5A1.5 1.5 0 0 1 3.5 17z"
        }
        ToolVariant::WebSearch | ToolVariant::Glob | ToolVariant::Grep => {
            "M10.5 4.5a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM15 15l4.5 4.5"
        }
    }
}

/// A call that is running has a spinner instead, and one that went well needs no mark.
pub fn of_status(status: DisplayStatus) -> Option<&'static str> {
    match status {
        DisplayStatus::Running | DisplayStatus::Completed => None,
        DisplayStatus::Waiting | DisplayStatus::Approved => Some(ring!("M12 7.5V12l3 2")),
        DisplayStatus::Unknown => Some(ring!("M9.5 10a2.5 2.5 0 1 1 3.6 2.2c-.7.4-1.1.8-1.1 1.5M12 16.4v.1")),
        DisplayStatus::AwaitingApproval => Some(ring!("M10 9v6M14 9v6")),
        DisplayStatus::Error => Some(WARNING),
        DisplayStatus::Rejected => Some(ring!("M6 18L18 6")),
        DisplayStatus::Aborted => Some(ring!("M9.5 9.5h5v5h-5z")),
    }
}
