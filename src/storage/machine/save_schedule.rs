//! Decides how soon a change is saved.

use super::{Context, Effect, Timer};
use crate::model::Conversation;

/// Closing or hiding the page saves at once, so only a crash loses this much.
const SAVE_DELAY_MS: u32 = 1000;

#[derive(Default)]
pub struct SaveSchedule {
    is_timer_set: bool,
    was_responding: bool,
    /// How many attachments carried their content at the previous change.
    previous_file_count: usize,
}

impl SaveSchedule {
    pub fn handle_change(&mut self, cx: &mut Context<'_>, conversation: &Conversation, is_failing: bool) {
        let is_responding = conversation.response_start.is_some();
        let file_count = conversation.draft_files.iter().filter(|file| file.url.is_some()).count();
        // A finished response and a new attachment are saved at once: either may be too large to stash at `pagehide`.
        let is_urgent = (self.was_responding && !is_responding) || file_count > self.previous_file_count;
        // A failing store is retried when something is sent or an attachment is removed, not every second.
        let may_succeed = !is_failing || file_count < self.previous_file_count;
        (self.was_responding, self.previous_file_count) = (is_responding, file_count);
        if is_urgent || (may_succeed && !self.is_timer_set) {
            self.is_timer_set = true;
            cx.emit(Effect::SetTimer(Timer::Save, if is_urgent { 0 } else { SAVE_DELAY_MS }));
        }
    }

    pub fn cancel(&mut self, cx: &mut Context<'_>) {
        self.is_timer_set = false;
        cx.emit(Effect::CancelTimer(Timer::Save));
    }
}
