use std::fmt;

use implicit_clone::ImplicitClone;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Shared;

/// The items in a page, and the pages in a group.
pub const PAGE: usize = 12;
const PAGE_GROUP: usize = PAGE * PAGE;

/// Up to a dozen items of a [`Paged`] list.
pub type Page<T> = Shared<Vec<T>>;
/// Up to a dozen pages of a [`Paged`] list.
pub type PageGroup<T> = Shared<Vec<Page<T>>>;

/// A list kept in pages, and those in groups. An edit leaves every other page and group identical to the one in
/// earlier clones, so rendering or saving the list visits only what changed. Equal only to its own clones.
///
/// The depth is fixed: a tree that grew a level would move everything rendered from it to a new parent.
pub struct Paged<T> {
    page_groups: Shared<Vec<PageGroup<T>>>,
    len: usize,
}

impl<T> Paged<T> {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The item at `index`.
    pub fn get(&self, index: usize) -> Option<&T> {
        self.page_groups.get(index / PAGE_GROUP)?.get(index / PAGE % PAGE)?.get(index % PAGE)
    }

    /// The last item.
    pub fn last(&self) -> Option<&T> {
        self.get(self.len.checked_sub(1)?)
    }

    /// The items in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.iter_from(0)
    }

    /// The items from `start` on.
    pub(crate) fn iter_from(&self, start: usize) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        (start..self.len).map(|index| self.get(index).expect("every page but the last is full"))
    }

    pub(crate) fn page_groups(&self) -> &[PageGroup<T>] {
        &self.page_groups
    }
}

impl<T: Clone> Paged<T> {
    /// `len` times `item`. The pages and groups are shared, so it takes little time.
    pub(crate) fn repeat(item: T, len: usize) -> Self {
        let group = Shared::new(vec![Shared::new(vec![item; PAGE]); PAGE]);
        let page_groups = vec![group; len / PAGE_GROUP + 1];
        let mut list = Self { len: page_groups.len() * PAGE_GROUP, page_groups: Shared::new(page_groups) };
        list.truncate(len);
        list
    }

    /// The item at `index`, to edit.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index >= self.len {
            return None;
        }
        let pages = self.page_groups.make_mut()[index / PAGE_GROUP].make_mut();
        pages[index / PAGE % PAGE].make_mut().get_mut(index % PAGE)
    }

    /// The last item, to edit.
    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.get_mut(self.len.checked_sub(1)?)
    }

    /// Appends an item.
    pub fn push(&mut self, item: T) {
        let page_groups = self.page_groups.make_mut();
        if self.len.is_multiple_of(PAGE_GROUP) {
            page_groups.push(Shared::default());
        }
        let pages = page_groups[self.len / PAGE_GROUP].make_mut();
        if self.len.is_multiple_of(PAGE) {
            pages.push(Shared::default());
        }
        pages[self.len / PAGE % PAGE].make_mut().push(item);
        self.len += 1;
    }

    /// Keeps the first `len` items.
    pub fn truncate(&mut self, len: usize) {
        if len >= self.len {
            return;
        }
        self.len = len;
        let page_groups = self.page_groups.make_mut();
        page_groups.truncate(len.div_ceil(PAGE_GROUP));
        if let Some(group) = page_groups.get_mut(len / PAGE_GROUP) {
            let pages = group.make_mut();
            pages.truncate((len % PAGE_GROUP).div_ceil(PAGE));
            if let Some(page) = pages.get_mut(len / PAGE % PAGE) {
                page.make_mut().truncate(len % PAGE);
            }
        }
    }
}

impl<T: PartialEq> Paged<T> {
    /// The first index from `start` on at which the two lists differ, counting the end of the shorter one.
    /// Pages that they share are skipped unread.
    pub(crate) fn next_change(&self, earlier: &Self, start: usize) -> Option<usize> {
        let mut index = start;
        while index < self.len.min(earlier.len) {
            let (group, page) = (index / PAGE_GROUP, index / PAGE % PAGE);
            let (ours, theirs) = (&self.page_groups[group], &earlier.page_groups[group]);
            if ours == theirs {
                index = ((group + 1) * PAGE_GROUP).min(self.len);
            } else if ours[page] == theirs[page] {
                index = ((index / PAGE + 1) * PAGE).min(self.len);
            } else if self.get(index) == earlier.get(index) {
                index += 1;
            } else {
                return Some(index);
            }
        }
        (index < self.len.max(earlier.len)).then_some(index)
    }

    /// Every index at which the two lists differ, up to the end of the longer one.
    pub(crate) fn changes(&self, earlier: &Self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next_change(earlier, 0), move |index| self.next_change(earlier, index + 1))
    }
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { page_groups: Shared::default(), len: 0 }
    }
}

impl<T> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self { page_groups: self.page_groups.clone(), len: self.len }
    }
}

impl<T> ImplicitClone for Paged<T> {}

impl<T> PartialEq for Paged<T> {
    fn eq(&self, other: &Self) -> bool {
        self.page_groups == other.page_groups || (self.is_empty() && other.is_empty())
    }
}

impl<T: Clone> FromIterator<T> for Paged<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| list.push(item));
        list
    }
}

impl<'a, T> IntoIterator for &'a Paged<T> {
    type Item = &'a T;
    type IntoIter = Box<dyn DoubleEndedIterator<Item = &'a T> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl<T: Clone + 'static> IntoIterator for Paged<T> {
    type Item = T;
    type IntoIter = Box<dyn DoubleEndedIterator<Item = T>>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new((0..self.len).filter_map(move |index| self.get(index).cloned()))
    }
}

impl<T: fmt::Debug> fmt::Debug for Paged<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl<T: Serialize> Serialize for Paged<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, T: Clone + Deserialize<'de>> Deserialize<'de> for Paged<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_anywhere_and_growing_again_gives_a_plain_list() {
        let whole: Paged<usize> = (0..300).collect();
        for cut in 0..=300 {
            let mut list = whole.clone();
            list.truncate(cut);
            assert_eq!(list.next_change(&whole, 0), (cut < 300).then_some(cut));
            (cut..310).for_each(|item| list.push(item));
            assert!(list.into_iter().eq(0..310), "cut at {cut}");
        }
    }

    #[test]
    fn repeated_item_can_be_followed_by_others() {
        for len in [0, 1, PAGE, PAGE_GROUP, 300] {
            let mut list = Paged::repeat(0, len);
            list.push(1);
            assert!(list.into_iter().eq(std::iter::repeat_n(0, len).chain([1])), "{len}");
        }
    }

    #[test]
    fn an_edit_is_found_and_leaves_other_page_groups_identical() {
        let before: Paged<usize> = (0..300).collect();
        let mut after = before.clone();
        *after.get_mut(150).unwrap() = 0;
        assert_eq!((after.next_change(&before, 0), after.next_change(&before, 151)), (Some(150), None));
        assert_eq!(before.get(150), Some(&150));
        assert_eq!(after.page_groups()[0], before.page_groups()[0]);
    }
}
