//! What a group's heading says, kept up to date from the calls that changed.

use super::{DisplayStatus, Outcome, PathIndex, ToolVariant, ToolVariants, paths::make_relative};
use crate::{
    model::{IString, Paged, Shared, SubagentStatus, ToolCall, ToolCallStatus},
    presentation::i18n::Locale,
};

/// How many calls stand at each status. One that has returned stands where its subagent does.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct StatusCounts([usize; DisplayStatus::COUNT]);

impl StatusCounts {
    pub fn of(self, status: DisplayStatus) -> usize {
        self.0[status as usize]
    }

    pub fn has_open_call(self) -> bool {
        use DisplayStatus::*;
        [Running, Waiting, Approved, AwaitingApproval].into_iter().any(|status| self.of(status) > 0)
    }
}

/// Counts the calls of one group. Keep it between renders.
#[derive(Default)]
pub struct Tally {
    calls: Paged<Shared<ToolCall>>,
    variants: ToolVariants,
    counts: StatusCounts,
    skills: usize,
    /// Each file in order, with the number of times that it is named.
    files: Vec<(IString, usize)>,
    /// Once a result has revealed it, the paths in `files` are relative to it.
    working_directory: Option<IString>,
    path_index: PathIndex,
}

impl Tally {
    pub fn update(&mut self, calls: &Paged<Shared<ToolCall>>, variants: &ToolVariants) {
        if self.variants != *variants {
            *self = Self { variants: variants.clone(), ..Self::default() };
        }
        let earlier = std::mem::replace(&mut self.calls, calls.clone());
        for index in calls.changes(&earlier) {
            earlier.get(index).into_iter().for_each(|call| self.add(call, -1));
            calls.get(index).into_iter().for_each(|call| self.add(call, 1));
        }
    }

    pub fn counts(&self) -> StatusCounts {
        self.counts
    }

    pub fn path_index(&self) -> PathIndex {
        self.path_index.clone()
    }

    /// Such as `3 steps · Processed 2 files`.
    pub fn summary(&self, locale: &Locale) -> IString {
        let counts =
            [("group-steps", self.calls.len()), ("group-skills", self.skills), ("group-files", self.files.len())];
        let parts = counts.into_iter().filter(|&(_, count)| count > 0).map(|(id, count)| locale.count(id, count));
        parts.reduce(|summary, part| [summary.as_str(), &part].join(" · ").into()).unwrap_or_default()
    }

    fn add(&mut self, call: &ToolCall, change: isize) {
        let apply = |count: &mut usize| *count = count.saturating_add_signed(change);
        let outcome = Outcome::of(call, &self.variants);
        let action = &outcome.action;
        apply(&mut self.counts.0[overall_status(call, &outcome) as usize]);
        action.paths.iter().for_each(|path| self.path_index.insert(path));
        if !outcome.is_applied(call) {
            return;
        }
        if action.variant() == ToolVariant::Skill {
            apply(&mut self.skills);
        }
        if self.working_directory.is_none()
            && let Some(directory) = outcome.find_working_directory()
        {
            self.working_directory = Some(directory);
            for (path, count) in std::mem::take(&mut self.files) {
                self.add_file(&path, count.cast_signed());
            }
        }
        action.paths.iter().for_each(|path| self.add_file(path, change));
    }

    fn add_file(&mut self, path: &IString, change: isize) {
        let path = make_relative(path, self.working_directory.as_ref());
        let index = self.files.partition_point(|(known, _)| *known < path);
        if self.files.get(index).is_none_or(|(known, _)| *known != path) {
            self.files.insert(index, (path, 0));
        }
        let count = &mut self.files[index].1;
        *count = count.saturating_add_signed(change);
        if *count == 0 {
            self.files.remove(index);
        }
    }
}

/// A call may return as soon as it has launched its subagent.
fn overall_status(call: &ToolCall, outcome: &Outcome) -> DisplayStatus {
    match &call.subagent {
        Some(subagent) if call.status == ToolCallStatus::Completed => subagent.status.into(),
        _ => outcome.status(call),
    }
}

impl From<SubagentStatus> for DisplayStatus {
    fn from(status: SubagentStatus) -> Self {
        match status {
            SubagentStatus::Running => Self::Running,
            SubagentStatus::Completed => Self::Completed,
            SubagentStatus::Failed => Self::Error,
            SubagentStatus::Cancelled => Self::Aborted,
        }
    }
}
