//! Derives the thread's slots from its messages. A change leaves the pages of all other slots identical.

use std::ops::Range;

use super::slot::Slot;
use crate::{
    model::{Message, PAGE, Paged, Role, Shared},
    ui::message::{Entry, TextOptions},
};

/// How many of the messages that arrive together are mounted before the viewport has been measured.
const INITIALLY_MOUNTED: usize = 4;

/// Follows one conversation. Keep it between renders.
#[derive(Default)]
pub struct Slots {
    messages: Paged<Shared<Message>>,
    slots: Paged<Slot>,
    options: Shared<TextOptions>,
    /// The slots before this index may still have earlier options, such as another locale.
    stale_end: usize,
    /// How many slots are rendered while a newly selected branch is filled in from its fork.
    limit: Option<usize>,
    /// The indexes of the mounted slots that are not pinned.
    unmountable: Vec<usize>,
    visible: Range<usize>,
    /// The last result of `pad_messages`, without the loaded messages.
    padding: Paged<Shared<Message>>,
}

impl Slots {
    /// Puts `first_index` invisible messages before `messages`, in place of those that have not loaded. Each loaded
    /// message then has its final slot, and keeps its element and state when the others arrive.
    pub fn pad_messages(
        &mut self,
        messages: &Paged<Shared<Message>>,
        first_index: usize,
        options: &Shared<TextOptions>,
    ) -> Paged<Shared<Message>> {
        if first_index == 0 {
            self.padding = Paged::default();
            return messages.clone();
        }
        if self.padding.len() != first_index {
            let message = Shared::new(Message::new(Role::System, []));
            let (padding, options) = (Paged::repeat(message.clone(), first_index), options.clone());
            let entry = Entry { message, is_last: false };
            let slot =
                Slot { index: 0, entry, options: options.clone(), is_mounted: false, plain_text: Shared::default() };
            let slots = Paged::repeat(slot, first_index);
            *self = Self { messages: padding.clone(), slots, options, padding, ..Self::default() };
        }
        let mut padded = self.padding.clone();
        messages.iter().for_each(|message| padded.push(message.clone()));
        padded
    }

    /// Returns the slots to render. New `options` reach the visible slots at once, and one more page with each update,
    /// the newest first: all at once would block a long chat. For the same reason, another branch starts with one page
    /// and gains one with each update.
    pub fn update(&mut self, messages: &Paged<Shared<Message>>, options: &Shared<TextOptions>) -> Paged<Slot> {
        let previous = std::mem::replace(&mut self.messages, messages.clone());
        self.slots.truncate(messages.len());
        self.unmountable.retain(|&index| index < messages.len());
        if std::mem::replace(&mut self.options, options.clone()) != *options {
            self.stale_end = self.slots.len();
        }
        let stale = self.stale_end.saturating_sub(PAGE)..self.stale_end;
        self.stale_end = stale.start;

        let fork_index = messages.next_change(&previous, 0).filter(|&index| {
            let [new, old] = [messages, &previous].map(|list| list.get(index).and_then(|it| it.branch.as_ref()));
            new.zip(old).is_some_and(|(new, old)| new.fork_id == old.fork_id && new.index != old.index)
        });
        let first_mounted = fork_index.unwrap_or(messages.len().saturating_sub(INITIALLY_MOUNTED));
        let mounted = if messages.len() <= PAGE { 0..PAGE } else { first_mounted..first_mounted + INITIALLY_MOUNTED };
        let last_indexes = [previous.len(), messages.len()].into_iter().filter_map(|len| len.checked_sub(1));
        for index in messages.changes(&previous).chain(last_indexes).chain(stale).chain(self.visible.clone()) {
            self.refresh(index, mounted.contains(&index));
        }

        self.limit = fork_index.or(self.limit).map(|index| index + PAGE).filter(|&limit| limit < messages.len());
        let mut slots = self.slots.clone();
        slots.truncate(self.limit.unwrap_or(usize::MAX));
        slots
    }

    /// Brings the slot at `index` up to date. `mounts_new` applies if it held another message or none.
    fn refresh(&mut self, index: usize, mounts_new: bool) {
        let Some(message) = self.messages.get(index) else { return };
        let entry = Entry { message: message.clone(), is_last: index + 1 == self.messages.len() };
        let current = self.slots.get(index).filter(|slot| slot.entry.message.id == message.id);
        if current.is_some_and(|slot| slot.entry == entry && slot.options == self.options) {
            return;
        }
        let was_mounted = current.is_some_and(|slot| slot.is_mounted);
        // It may have a plain text now, and only an unmount measures its height first.
        let lacked_plain_text = current.is_some_and(|slot| slot.plain_text.get().is_some_and(Option::is_none));
        let is_mounted = was_mounted || lacked_plain_text || entry.is_last || (current.is_none() && mounts_new);
        if !was_mounted {
            self.unmountable.retain(|&other| other != index);
            self.unmountable.extend(is_mounted.then_some(index));
        }
        let slot = Slot { index, entry, options: self.options.clone(), is_mounted, plain_text: Shared::default() };
        match self.slots.get_mut(index) {
            Some(current) => *current = slot,
            None => self.slots.push(slot),
        }
    }

    /// Whether further updates would change the result with the same arguments.
    pub fn has_more(&self) -> bool {
        self.stale_end > 0 || self.limit.is_some()
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_placeholder(&self, index: usize) -> bool {
        self.slots.get(index).is_some_and(Slot::is_placeholder)
    }

    /// The indexes from the last user message on, if that is recent. ArrowUp opens its editor.
    pub fn find_last_turn(&self) -> Range<usize> {
        let offset = self.messages.iter().rev().take(PAGE).position(|message| message.role == Role::User);
        self.len().saturating_sub(offset.unwrap_or_default() + 1)..self.len()
    }

    pub fn list_unmountable(&self) -> impl Iterator<Item = usize> {
        self.unmountable.iter().copied()
    }

    pub fn set_visible(&mut self, indexes: Range<usize>) {
        self.visible = indexes;
    }

    /// Mounts the slot at `index` if it is a placeholder, and returns whether it was.
    pub fn mount(&mut self, index: usize) -> bool {
        let is_placeholder = self.is_placeholder(index);
        if is_placeholder {
            self.refresh(index, false);
            self.set_mounted(index, true);
            self.unmountable.push(index);
        }
        is_placeholder
    }

    pub fn unmount(&mut self, index: usize) {
        self.set_mounted(index, false);
        self.unmountable.retain(|&other| other != index);
    }

    /// Keeps the slot at `index` mounted until another message replaces its own.
    pub fn pin(&mut self, index: usize) {
        self.set_mounted(index, true);
        self.unmountable.retain(|&other| other != index);
    }

    fn set_mounted(&mut self, index: usize, is_mounted: bool) {
        if let Some(slot) = self.slots.get_mut(index) {
            slot.is_mounted = is_mounted;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{model::BranchPosition, presentation::i18n::Locale};

    fn build_messages(prefix: &str, count: usize) -> Paged<Shared<Message>> {
        (0..count)
            .map(|index| Message { id: format!("{prefix}{index}").into(), ..Message::user("Hi") }.into())
            .collect()
    }

    fn list_mounted(slots: &Paged<Slot>) -> Vec<usize> {
        slots.iter().filter(|slot| slot.is_mounted).map(|slot| slot.index).collect()
    }

    #[test]
    fn only_the_newest_is_last_as_the_conversation_grows_and_shrinks() {
        let (mut slots, mut messages, options) = (Slots::default(), Paged::default(), Shared::default());
        for len in [1, 2, 40, 39, 0, 200, 201] {
            messages.truncate(len);
            (messages.len()..len).for_each(|_| messages.push(Shared::new(Message::user("Hi"))));
            let rendered = slots.update(&messages, &options);
            assert!(rendered.iter().map(|slot| &slot.entry.message).eq(messages.iter()), "{len}");
            assert!(rendered.iter().map(|slot| slot.entry.is_last).eq((1..=len).map(|count| count == len)), "{len}");
            assert!(slots.update(&messages, &options) == rendered, "{len}");
        }
    }

    #[test]
    fn latest_messages_keep_their_slots_when_the_earlier_ones_arrive() {
        let (mut slots, messages, options) = (Slots::default(), build_messages("a", 300), Shared::default());
        slots.update(&build_messages("b", 5), &options);
        let padded = slots.pad_messages(&messages.iter_from(290).cloned().collect(), 290, &options);
        assert_eq!(list_mounted(&slots.update(&padded, &options)), [296, 297, 298, 299]);
        slots.pin(291);
        let padded = slots.pad_messages(&messages, 0, &options);
        let rendered = slots.update(&padded, &options);
        assert_eq!(list_mounted(&rendered), [291, 296, 297, 298, 299]);
        assert!(rendered.iter().map(|slot| slot.index).eq(0..300));
    }

    #[test]
    fn selected_branch_is_mounted_and_filled_in_from_its_fork() {
        let [old, new] = [0, 1].map(|index| {
            let mut messages = build_messages(&format!("{index}-"), 30);
            messages.get_mut(0).unwrap().make_mut().branch =
                Some(BranchPosition { fork_id: "fork".into(), index, count: 2 });
            messages
        });
        let (mut slots, options) = (Slots::default(), Shared::default());
        let steps = [&old, &new, &new, &new].map(|messages| slots.update(messages, &options));
        assert_eq!(steps.each_ref().map(Paged::len), [30, 12, 24, 30]);
        assert_eq!(list_mounted(&steps[3]), [0, 1, 2, 3, 29]);
    }

    #[test]
    fn pin_outlasts_an_edit_but_not_another_conversation() {
        let (mut slots, mut messages, options) = (Slots::default(), build_messages("a", 30), Shared::default());
        slots.update(&messages, &options);
        slots.pin(26);
        slots.unmount(27);
        for index in [26, 27] {
            messages.get_mut(index).unwrap().make_mut().is_cut_short = true;
        }
        assert_eq!(list_mounted(&slots.update(&messages, &options)), [26, 28, 29]);
        assert!(slots.list_unmountable().eq([28, 29]));
        assert_eq!(list_mounted(&slots.update(&build_messages("b", 40), &options)), [36, 37, 38, 39]);
        assert!(slots.list_unmountable().eq(36..40));
    }

    #[test]
    fn another_locale_reaches_the_visible_and_the_newest_messages_first() {
        let (mut slots, messages) = (Slots::default(), build_messages("a", 30));
        let japanese = Shared::new(TextOptions { locale: Locale::new("ja"), ..TextOptions::default() });
        slots.update(&messages, &Shared::default());
        slots.set_visible(0..2);
        let steps = [(); 3].map(|()| {
            let rendered = slots.update(&messages, &japanese);
            (rendered.iter().filter(|slot| slot.options == japanese).count(), slots.has_more())
        });
        assert_eq!(steps, [(14, true), (26, true), (30, false)]);
    }
}
