//! The user, the browser and their faults.

use std::{mem, thread};

use proptest::{
    prelude::Rng as _,
    test_runner::{RngAlgorithm, TestRng},
};

use super::{
    fakes::Tab,
    invariants::{Oracle, create_file},
    page::{CONVERSATION, Exchange, Output, Page, create_owner},
};
use crate::{
    model::{Branch, Message, Role, Segment, StorageError},
    storage::{Area, Input, Notice, OpenMode, StoreKind, sweep},
};

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub area: Area,
    pub tab_count: usize,
    pub fills_web_storage: bool,
}

pub struct World {
    seed: u64,
    rng: TestRng,
    scenario: Scenario,
    tabs: Vec<(Tab, Page)>,
    oracle: Oracle,
    /// Printed after a failure.
    trace: Vec<String>,
}

impl World {
    pub fn new(seed: u64, scenario: Scenario) -> Self {
        let state = (u128::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        let rng = TestRng::from_seed(RngAlgorithm::XorShift, &state.to_le_bytes());
        let mut world = Self { seed, rng, scenario, tabs: Vec::new(), oracle: Oracle::default(), trace: Vec::new() };
        for index in 0..scenario.tab_count {
            let tab = world.tabs.first().map(|(tab, _)| tab.clone()).unwrap_or_default();
            let page = Page::open(&tab, scenario.area, OpenMode::Load);
            world.tabs.push((tab, page));
            world.drain_outputs(index);
        }
        world
    }

    pub fn step(&mut self) {
        let (index, roll, variant) = (self.roll(self.tabs.len()), self.roll(200), self.roll(60));
        let local_storage = self.tabs[0].0.origin.local_storage.borrow().clone();
        let (tab, page) = &mut self.tabs[index];
        let origin = tab.origin.clone();
        let action = match roll {
            0..130 => {
                self.advance_browser(index, variant % 6);
                "advance"
            }
            130..145 => {
                origin.now_ms.update(|now_ms| now_ms + 40 * variant as u64);
                "wait"
            }
            145..175 if page.is_read_only == Some(false) => self.edit_conversation(index, variant),
            145..175 if variant < 20 => {
                page.handle(tab, Input::TakeOver);
                "take over"
            }
            175..178 => {
                page.handle(tab, Input::VisibilityChange);
                "change visibility"
            }
            178..182 => {
                self.reload(index, true, variant % 2 == 0);
                "reload"
            }
            182..185 => {
                self.reload(index, false, variant % 2 == 0);
                "crash"
            }
            185..191 => {
                origin.max_batch_size.set([Some(0), Some(3000), None, None][variant % 4]);
                "change quota"
            }
            191..194 if page.is_writing() => {
                if variant % 2 == 0 {
                    page.advance_exchange(tab);
                }
                page.exchange = Some(Exchange::Performed(Err(StorageError::Timeout)));
                "time out"
            }
            194..198 if self.scenario.fills_web_storage => {
                origin.is_web_storage_full.update(|is_full| !is_full);
                "fill or free Web Storage"
            }
            198 if variant < 30 && !origin.is_web_storage_full.get() => {
                sweep::revoke(tab, &create_owner(), StoreKind::Default, Some(CONVERSATION)).unwrap();
                self.oracle.forget();
                self.restart_storage(index, OpenMode::Overwrite);
                "forget"
            }
            _ => return,
        };
        self.trace.extend((action != "advance").then(|| format!("tab {index}: {action} ({variant})")));
        self.drain_outputs(index);
        if *origin.local_storage.borrow() != local_storage {
            self.send_to_other_tabs(index, || Input::WebStorageChange);
        }
    }

    /// Removes the faults, lets the tabs settle, and checks what a reload finds. Returns how many messages it had to.
    pub fn finish(&mut self) -> usize {
        let origin = self.tabs[0].0.origin.clone();
        origin.max_batch_size.set(None);
        origin.is_web_storage_full.set(false);
        self.settle();
        let writer_count =
            self.tabs.iter().filter(|(_, page)| page.is_read_only == Some(false) && !page.is_detached).count();
        // A full `localStorage` cannot hold the lock, and only the store's compare-and-swap remains.
        let has_one_lock = self.scenario.area == Area::Local && !self.scenario.fills_web_storage;
        assert!(writer_count <= 1 || !has_one_lock, "{writer_count} tabs are writable");
        while self.tabs.len() > 1 {
            let (tab, page) = &mut self.tabs[1];
            page.handle(tab, Input::PageHide);
            self.tabs.pop();
        }
        self.reload(0, true, false);
        self.settle();
        let (tab, page) = &self.tabs[0];
        assert_eq!((page.is_read_only, page.is_detached), (Some(false), false), "the last tab cannot write");
        self.oracle.check_final_state(tab, page)
    }

    fn settle(&mut self) {
        self.trace.push("settle".into());
        for _ in 0..120 {
            self.tabs[0].0.origin.now_ms.update(|now_ms| now_ms + 50);
            for index in 0..self.tabs.len() {
                for variant in [0, 0, 3, 3, 4, 5] {
                    self.advance_browser(index, variant);
                    self.drain_outputs(index);
                }
            }
        }
    }

    fn advance_browser(&mut self, index: usize, variant: usize) {
        let (tab, page) = &mut self.tabs[index];
        match variant {
            0..3 => {
                // IndexedDB runs transactions in order, so no request overtakes another tab's write.
                let other_index = (index + 1) % self.tabs.len();
                if other_index != index && self.tabs[other_index].1.is_writing() {
                    self.advance_exchange(other_index);
                }
                self.advance_exchange(index);
            }
            3 => match page.inbox.pop_front() {
                Some(Input::WebStorageChange) if page.generation.refresh(tab) => {
                    self.restart_storage(index, OpenMode::Continue);
                }
                Some(input) => page.handle(tab, input),
                None => {}
            },
            4 => page.fire_timer(tab),
            _ => page.run_sweep(tab),
        }
    }

    fn advance_exchange(&mut self, index: usize) {
        let (tab, page) = &mut self.tabs[index];
        self.trace.extend(page.exchange.as_ref().map(|exchange| format!("  {index} {exchange}")));
        let is_writing = page.is_writing();
        page.advance_exchange(tab);
        // After `forget`, a duplicated tab has a session of its own, which ends with it.
        let is_shared = index == 0 || self.scenario.area == Area::Local || !self.oracle.has_forgotten();
        if is_writing && is_shared {
            self.oracle.check_store(tab, page, self.scenario.area);
        }
    }

    fn edit_conversation(&mut self, index: usize, variant: usize) -> &'static str {
        let (tab, page) = &mut self.tabs[index];
        let token = self.oracle.create_token(page.generation.is_forgotten(tab));
        let conversation = &mut page.conversation;
        let action = match variant {
            0..30 => {
                let files = mem::take(&mut conversation.draft_files).into_iter().map(Segment::File);
                let message = Message::new(Role::User, files.chain([Segment::text(&*token)]));
                conversation.messages.push(Message { id: token.clone().into(), ..message }.into());
                page.save(tab);
                page.post(tab, token);
                return "send";
            }
            30..40 => {
                conversation.draft = token.into();
                "type"
            }
            40..50 => {
                // One file in some schedules is too large to stash.
                conversation.draft_files.push(create_file(&token, variant == 40 && self.seed.is_multiple_of(25)));
                "attach"
            }
            50..55 => {
                conversation.draft_files.pop();
                "remove attachment"
            }
            _ => {
                let messages = conversation.messages.last().cloned().into_iter().collect();
                conversation.messages.truncate(conversation.messages.len().saturating_sub(1));
                conversation.branches.push(Branch { id: token.into(), messages, ..Branch::default() }.into());
                "branch"
            }
        };
        page.save(tab);
        action
    }

    /// With `commits`, the store still performs the outstanding request.
    fn reload(&mut self, index: usize, is_graceful: bool, commits: bool) {
        let (tab, page) = &mut self.tabs[index];
        if is_graceful {
            page.handle(tab, Input::PageHide);
            // Another tab's `storage` event comes before this tab has loaded again.
            for (other_tab, other_page) in
                self.tabs.iter_mut().enumerate().filter(|(other, _)| *other != index).map(|(_, entry)| entry)
            {
                if !other_page.generation.is_forgotten(other_tab) {
                    other_page.handle(other_tab, Input::WebStorageChange);
                }
            }
        }
        let (tab, page) = &mut self.tabs[index];
        if commits && matches!(page.exchange, Some(Exchange::Sent(_))) {
            page.advance_exchange(tab);
        }
        *page = Page::open(tab, self.scenario.area, OpenMode::Load);
        (0..self.tabs.len()).for_each(|index| self.drain_outputs(index));
    }

    /// Empties the chat and replaces its machine, as after `forget`.
    fn restart_storage(&mut self, index: usize, open_mode: OpenMode) {
        let (tab, page) = &mut self.tabs[index];
        page.handle(tab, Input::Discard { deletes_local: false });
        page.handle(tab, Input::Close);
        *page = Page::open(tab, self.scenario.area, open_mode);
    }

    fn drain_outputs(&mut self, index: usize) {
        while let Some(output) = self.tabs[index].1.outputs.pop_front() {
            match output {
                Output::Broadcast(message) => self.send_to_other_tabs(index, || Input::Broadcast(message.clone())),
                Output::Notice(notice) => self.handle_notice(index, notice),
                Output::Post(token) => {
                    self.trace.push(format!("  {index} posts {token}"));
                    // A stash is in a tab's own `sessionStorage` under `Area::Session`, and needs room in any area.
                    let Scenario { area, tab_count, fills_web_storage } = self.scenario;
                    let Page { is_detached, is_loading, .. } = self.tabs[index].1;
                    if (area == Area::Local || tab_count == 1) && !fills_web_storage && !is_detached && !is_loading {
                        self.oracle.require(token);
                    }
                }
            }
        }
    }

    fn handle_notice(&mut self, index: usize, notice: Notice) {
        let (tab, page) = &mut self.tabs[index];
        self.trace.push(match &notice {
            Notice::Restored { conversation, is_read_only } => {
                format!("  {index} restores {} messages, is_read_only: {is_read_only}", conversation.messages.len())
            }
            other => format!("  {index} {other:?}"),
        });
        if page.generation.refresh(tab) {
            return self.restart_storage(index, OpenMode::Continue);
        }
        match notice {
            Notice::Restored { conversation, is_read_only } => {
                self.oracle.check_conversation(&conversation);
                (page.conversation, page.is_read_only, page.is_detached) = (*conversation, Some(is_read_only), false);
            }
            Notice::Unreadable(StorageError::Timeout) => {
                (page.is_read_only, page.is_detached) = (Some(false), true);
                page.save(tab);
            }
            Notice::Saving(Err(StorageError::Incomplete)) => self.oracle.has_reported_loss = true,
            Notice::Saving(Ok(())) => page.is_detached = false,
            Notice::Saving(Err(StorageError::Full | StorageError::Timeout)) | Notice::PartialRestore(_) => {}
            Notice::Invalidated => self.restart_storage(index, OpenMode::Load),
            Notice::Unreadable(error) | Notice::Saving(Err(error)) => panic!("nothing caused the error {error:?}"),
        }
    }

    fn send_to_other_tabs(&mut self, index: usize, create_input: impl Fn() -> Input) {
        for (_, (_, page)) in self.tabs.iter_mut().enumerate().filter(|(other_index, _)| *other_index != index) {
            page.inbox.push_back(create_input());
        }
    }

    fn roll(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}\nseed {} of {:?}", self.trace.join("\n"), self.seed, self.scenario);
        }
    }
}
