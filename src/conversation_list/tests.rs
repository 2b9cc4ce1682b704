//! Runs the machine against an in-memory index, which tabs may share, and a scripted source.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use ConversationStatus::{AwaitingApproval, AwaitingInput, Idle, Running};

use super::*;
use crate::model::Message;

type Index = Rc<RefCell<BTreeMap<IString, ConversationSummary>>>;

#[derive(Default)]
struct Tab {
    machine: ListMachine,
    index: Index,
    storage_error: Option<StorageError>,
    now: Timestamp,
    /// The effects other than those on the index.
    log: Vec<String>,
    operations: Vec<Operation>,
}

impl Tab {
    fn open(index: &Index, has_source: bool) -> Self {
        let mut tab = Self { index: index.clone(), now: 100, ..Self::default() };
        tab.machine.set_source(has_source.then_some(SourceCapabilities { can_rename: true, can_delete: true }));
        tab.run(|machine, _| machine.refresh());
        tab
    }

    fn run(&mut self, change: impl FnOnce(&mut ListMachine, Timestamp)) {
        self.now += 1;
        change(&mut self.machine, self.now);
        self.perform_effects();
    }

    fn perform_effects(&mut self) {
        for effect in self.machine.take_effects() {
            let result = self.storage_error.map_or(Ok(()), Err);
            match effect {
                ListEffect::ReadIndex { revision } => {
                    let summaries = result.map(|()| self.index.borrow().values().cloned().collect());
                    self.run(|machine, _| machine.finish_index_read(revision, summaries));
                }
                ListEffect::WriteSummary { key, edit } => {
                    if result.is_ok() {
                        let next = edit(self.index.borrow_mut().remove(&key));
                        self.index.borrow_mut().extend(next.map(|summary| (key.clone(), summary)));
                    }
                    self.run(|machine, _| machine.finish_index_write(key, result));
                }
                ListEffect::Perform(operation) => self.operations.push(operation),
                ListEffect::ListSource { cursor } => self.log.push(format!("list {}", cursor.unwrap_or_default())),
                ListEffect::Resume { key } => self.log.push(format!("resume {key}")),
                ListEffect::Close { key } => self.log.push(format!("close {key}")),
                ListEffect::ReloadActive => self.log.push("reload".into()),
                ListEffect::Search { .. } => {}
            }
        }
    }

    fn observe(&mut self, key: &str, id: &str, first_message: Option<&str>, status: ConversationStatus) {
        let first_user_message = first_message.map(|text| Message::user(text).into());
        let observation = Observation { id: id.to_owned().into(), status, first_user_message, ..Default::default() };
        self.run(|machine, now| machine.observe(&key.to_owned().into(), Some(observation), now));
    }

    /// Activates the conversation `key`, whose first message is `key` too.
    fn start(&mut self, key: &str, status: ConversationStatus) {
        self.run(|machine, _| machine.activate(key.to_owned().into()));
        self.observe(key, key, Some(key), status);
    }

    /// Each conversation is an id, which is its title in upper case, and a date.
    fn receive_page(&mut self, conversations: &[(&str, Timestamp)], next_cursor: Option<&'static str>) {
        let conversations = conversations.iter().map(|(id, date)| SourceConversation {
            is_undeletable: false,
            id: (*id).to_owned().into(),
            title: Some(id.to_uppercase().into()),
            updated_at: Some(*date),
        });
        let page =
            ConversationPage { conversations: conversations.collect(), next_cursor: next_cursor.map(Into::into) };
        self.run(|machine, _| machine.receive_page(Ok(page)));
    }

    fn finish_operation(&mut self, result: Result<(), ChatError>) {
        let operation = self.operations.remove(0);
        if let (Operation::Delete { key: Some(key), .. }, Ok(())) = (&operation, &result) {
            self.index.borrow_mut().remove(key);
        }
        self.run(|machine, now| machine.finish_operation(operation, result, now));
    }

    fn format_entries(&self) -> String {
        let format_entry = |entry: &ConversationEntry| {
            let status = if entry.status == Idle { String::new() } else { format!(":{}", entry.status.as_str()) };
            let [active, unread] =
                [(entry.is_active, ">"), (entry.is_unread, "*")].map(|(is_set, mark)| &mark[..is_set.into()]);
            format!("{active}{}{unread}{status}", entry.title)
        };
        self.machine.state().entries.iter().map(format_entry).collect::<Vec<_>>().join(" ")
    }

    fn failed_action(&self) -> Option<ConversationListAction> {
        self.machine.state().error.map(|error| error.action)
    }
}

#[test]
fn background_reply_is_marked_running_and_then_unread_until_opened() {
    let mut tab = Tab::open(&Index::default(), false);
    tab.observe("blank", "blank", None, Idle);
    tab.start("a", Running);
    tab.start("b", AwaitingInput);
    tab.start("c", Idle);
    assert_eq!(tab.format_entries(), ">c b:awaiting-input a:running");
    tab.observe("a", "a", Some("a"), Idle);
    tab.run(|machine, now| machine.record_message(&"a".into(), true, now));
    assert_eq!((&*tab.format_entries(), tab.machine.state().attention_count), ("a* >c b:awaiting-input", 2));
    assert_eq!(Tab::open(&tab.index, false).format_entries(), "a* c b:awaiting-input");
    tab.start("a", Idle);
    assert_eq!(Tab::open(&tab.index, false).format_entries(), "a c b:awaiting-input");
}

#[test]
fn background_failure_needs_attention_until_opened_and_is_marked_until_retried() {
    let mut tab = Tab::open(&Index::default(), false);
    tab.start("a", Running);
    tab.start("b", Idle);
    let failure = Observation { status: Idle, has_failed: true, ..tab.machine.observations["a"].clone() };
    let read_marks = |tab: &Tab| (tab.machine.state().entries[1].has_failed, tab.machine.state().attention_count);
    tab.run(|machine, now| machine.observe(&"a".into(), Some(failure), now));
    assert_eq!([read_marks(&tab), read_marks(&Tab::open(&tab.index, false))], [(true, 1); 2]);
    tab.run(|machine, _| machine.activate("a".into()));
    tab.run(|machine, _| machine.activate("b".into()));
    assert_eq!(read_marks(&tab), (true, 0));
    tab.start("a", Running);
    assert_eq!(read_marks(&tab), (false, 0));
}

#[test]
fn page_load_resumes_only_interrupted_replies() {
    let mut tab = Tab::open(&Index::default(), false);
    [("a", Running), ("b", AwaitingApproval), ("c", Idle)].into_iter().for_each(|(key, status)| tab.start(key, status));
    assert_eq!(Tab::open(&tab.index, false).log, ["resume a"]);
}

#[test]
fn another_tabs_rename_survives_and_its_deletion_closes_the_conversation() {
    let mut first = Tab::open(&Index::default(), false);
    first.start("a", Idle);
    first.start("b", Idle);
    let mut second = Tab::open(&first.index, false);
    second.run(|machine, now| machine.rename("a".into(), "  Tax\n return ", now));
    second.run(|machine, now| machine.rename("a".into(), " ", now));
    second.run(|machine, _| machine.delete("b".into()));
    second.finish_operation(Ok(()));
    first.observe("a", "a", Some("edited"), Running);
    first.observe("b", "b", Some("b"), Running);
    first.run(|machine, _| machine.refresh());
    assert_eq!((&*first.format_entries(), &first.log[..]), ("Tax return:running", &["close b".to_owned()][..]));
}

#[test]
fn stale_read_is_repeated() {
    let mut tab = Tab::open(&Index::default(), false);
    let ListEffect::ReadIndex { revision } = tab.machine.stored.start_read() else { panic!("expected a read") };
    tab.start("a", Idle);
    tab.run(|machine, _| machine.finish_index_read(revision, Ok(Vec::new())));
    assert_eq!((&*tab.format_entries(), tab.log.len()), (">a", 0));
}

#[test]
fn failed_write_is_not_mistaken_for_a_deletion_and_is_retried() {
    let mut tab = Tab::open(&Index::default(), false);
    tab.storage_error = Some(StorageError::Full);
    tab.start("a", Idle);
    tab.storage_error = None;
    tab.run(|machine, _| machine.refresh());
    assert_eq!((&*tab.format_entries(), tab.failed_action()), (">a", Some(ConversationListAction::Save)));
    tab.run(|machine, _| machine.retry());
    assert_eq!((&*Tab::open(&tab.index, false).format_entries(), tab.failed_action(), tab.log.len()), ("a", None, 0));
}

#[test]
fn source_outranks_the_index_until_it_fails() {
    let mut tab = Tab::open(&Index::default(), true);
    ["local", "kept", "gone"].into_iter().for_each(|key| tab.start(key, Idle));
    tab.receive_page(&[("remote", 900), ("kept", 800), ("gone", 700)], None);
    let mut tab = Tab::open(&tab.index, true);
    assert_eq!(tab.format_entries(), "KEPT GONE local");
    tab.receive_page(&[("remote", 900), ("kept", 800)], None);
    assert_eq!(tab.format_entries(), "REMOTE KEPT local");
    tab.run(|machine, _| machine.refresh());
    tab.run(|machine, _| machine.receive_page(Err(ChatError::Timeout)));
    assert_eq!(
        (&*tab.format_entries(), tab.failed_action()),
        ("REMOTE KEPT GONE local", Some(ConversationListAction::List))
    );
    tab.run(|machine, _| machine.retry());
    tab.receive_page(&[("kept", 800)], None);
    assert_eq!((&*tab.format_entries(), tab.failed_action()), ("KEPT local", None));
}

#[test]
fn refresh_reads_every_loaded_page_and_a_repeated_cursor_ends_the_list() {
    let mut tab = Tab::open(&Index::default(), true);
    tab.receive_page(&[("a", 9), ("b", 8)], Some("2"));
    tab.run(|machine, _| machine.load_more());
    tab.run(|machine, _| machine.load_more());
    tab.receive_page(&[("b", 8), ("c", 7)], Some("3"));
    tab.run(|machine, _| machine.refresh());
    tab.receive_page(&[("d", 10), ("a", 9)], Some("2"));
    assert_eq!(tab.format_entries(), "A B C");
    tab.receive_page(&[("b", 8), ("c", 7)], Some("2"));
    assert_eq!((&*tab.format_entries(), tab.machine.state().has_more), ("D A B C", false));
    assert_eq!(tab.log, ["list ", "list 2", "list ", "list 2"]);
}

#[test]
fn long_index_is_paged_and_search_covers_all_of_it() {
    let mut tab = Tab::open(&Index::default(), false);
    (0..PAGE_SIZE + 5).for_each(|number| tab.start(&format!("c{number}x"), Idle));
    assert_eq!((tab.machine.state().entries.len(), tab.machine.state().has_more), (PAGE_SIZE, true));
    tab.run(|machine, _| machine.load_more());
    assert_eq!((tab.machine.state().entries.len(), tab.machine.state().has_more), (PAGE_SIZE + 5, false));
    tab.run(|machine, _| machine.search("C0X".into()));
    assert_eq!((&*tab.format_entries(), tab.machine.state().is_loading), ("c0x", true));
    let excerpt = Excerpt { before: "".into(), matched: "c0x".into(), after: "".into() };
    tab.run(|machine, _| machine.add_matches(vec![("c2x".into(), excerpt)]));
    tab.run(|machine, _| machine.finish_search(Ok(Vec::new())));
    assert_eq!((&*tab.format_entries(), tab.machine.state().is_loading), ("c2x c0x", false));
}

#[test]
fn attention_count_includes_entries_beyond_the_first_page() {
    let mut tab = Tab::open(&Index::default(), false);
    tab.start("oldest", AwaitingApproval);
    (0..2 * PAGE_SIZE).for_each(|number| tab.start(&format!("c{number}"), Idle));
    let state = tab.machine.state();
    assert_eq!((state.attention_count, state.entries.len(), &*state.entries[0].title), (1, PAGE_SIZE, "c59"));
}

#[test]
fn failed_rename_and_deletion_are_reverted_and_can_be_retried() {
    let mut tab = Tab::open(&Index::default(), true);
    tab.receive_page(&[("a", 9), ("b", 8)], None);
    tab.run(|machine, now| machine.rename("a".into(), "New", now));
    tab.run(|machine, _| machine.delete("b".into()));
    assert_eq!(tab.format_entries(), "New");
    tab.finish_operation(Err(ChatError::Timeout));
    assert_eq!((&*tab.format_entries(), tab.failed_action()), ("A", Some(ConversationListAction::Rename)));
    tab.finish_operation(Err(ChatError::Timeout));
    assert_eq!((&*tab.format_entries(), tab.failed_action()), ("A B", Some(ConversationListAction::Delete)));
    tab.run(|machine, _| machine.retry());
    tab.finish_operation(Ok(()));
    assert_eq!((&*tab.format_entries(), tab.failed_action()), ("A", None));
}

#[test]
fn active_conversation_reloads_only_after_an_external_change() {
    let mut tab = Tab::open(&Index::default(), true);
    tab.receive_page(&[("a", 200)], None);
    tab.start("a", Running);
    tab.observe("a", "a", Some("a"), Idle);
    tab.receive_page(&[("a", 300)], None);
    for date in [300, 400] {
        tab.run(|machine, _| machine.refresh());
        tab.receive_page(&[("a", date)], None);
    }
    assert_eq!(tab.log, ["list ", "list ", "list ", "list ", "reload"]);
}

#[test]
fn reset_removes_the_entry_and_its_key_is_not_confused_with_the_previous_id() {
    let mut tab = Tab::open(&Index::default(), true);
    tab.start("main", Idle);
    tab.receive_page(&[("main", 9)], None);
    tab.observe("main", "thread", None, Idle);
    tab.run(|machine, now| machine.record_reset(&"main".into(), now));
    assert_eq!(tab.operations, [Operation::Delete { id: "main".into(), key: None, uses_source: true }]);
    assert_eq!((&*tab.format_entries(), &*tab.index.borrow()["main"].title), ("", ""));
    tab.finish_operation(Err(ChatError::Timeout));
    tab.observe("main", "thread", Some("again"), Idle);
    assert_eq!(tab.format_entries(), ">again MAIN");
    assert_eq!(["thread", "main"].map(|id| tab.machine.resolve_key(&id.into())), ["main", "source:main"]);
}

#[test]
fn active_conversation_is_undeletable_if_the_source_lists_it_and_cannot_delete() {
    let mut tab = Tab::open(&Index::default(), true);
    tab.start("a", Idle);
    tab.receive_page(&[("a", 1)], None);
    assert!(!tab.machine.state().is_active_undeletable);
    tab.machine.pages.conversations_mut()[0].is_undeletable = true;
    tab.run(|machine, _| machine.search("no match".into()));
    assert!(tab.machine.state().is_active_undeletable);
    tab.start("b", Idle);
    assert!(!tab.machine.state().is_active_undeletable);
}
