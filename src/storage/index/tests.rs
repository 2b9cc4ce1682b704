use super::*;
use crate::{
    model::{Conversation, Message},
    storage::{
        Request, SnapshotWriter,
        simulation::fakes::{Tab, resolve},
    },
};

const AREAS: [Option<Area>; 3] = [None, Some(Area::Session), Some(Area::Local)];

fn open_index(tab: &Tab, user: &'static str, area: Option<Area>) -> IndexRepository {
    let (endpoint, channel, scope) = ("/chat".into(), "default".into(), "".into());
    let (owner, database) = (Owner::new(user, ""), tab.origin.open_database());
    IndexRepository::new(IndexOptions { endpoint, channel, user: user.into(), scope, owner, area, database })
}

fn queue_insert(tab: &Tab, index: &IndexRepository, id: &str, created_at: u64) {
    let summary = ConversationSummary { id: id.to_owned().into(), created_at, ..Default::default() };
    index.queue_edit(tab, summary.id.clone(), Rc::new(move |stored| stored.or_else(|| Some(summary.clone()))));
}

fn queue_rename(tab: &Tab, index: &IndexRepository, id: &'static str, title: &'static str) {
    index.queue_edit(tab, id.into(), Rc::new(|stored| Some(ConversationSummary { title: title.into(), ..stored? })));
}

fn insert(tab: &Tab, index: &IndexRepository, id: &str) -> bool {
    queue_insert(tab, index, id, 1);
    resolve(index.flush(tab)).unwrap()
}

/// The id and the title of each summary, sorted.
fn list_ids(tab: &Tab, index: &IndexRepository) -> Vec<String> {
    let summaries = resolve(index.list(tab)).unwrap();
    let mut ids: Vec<_> = summaries.iter().map(|summary| [&*summary.id, &summary.title].concat()).collect();
    ids.sort();
    ids
}

fn count_patches(tab: &Tab, index: &IndexRepository) -> usize {
    index.open_journal(tab).unwrap().list_suffixes().len()
}

#[test]
fn queued_edits_share_one_read_and_one_write_of_only_their_records() {
    let tab = Tab::default();
    let index = open_index(&tab, "ann", Some(Area::Local));
    (0..200).for_each(|number| assert!(insert(&tab, &index, &format!("c{number}"))));
    let take_counts = || (tab.origin.loaded_counts.take(), tab.origin.saved_counts.take());
    take_counts();
    queue_insert(&tab, &index, "plum", 1);
    queue_rename(&tab, &index, "plum", " tart");
    queue_rename(&tab, &index, "c7", " renamed");
    assert_eq!((resolve(index.flush(&tab)), take_counts()), (Ok(true), (vec![1], vec![3])));
    assert_eq!((list_ids(&tab, &index).len(), take_counts(), count_patches(&tab, &index)), (201, (vec![1], vec![]), 0));
}

#[test]
fn edits_that_were_never_flushed_are_replayed_by_the_next_page() {
    let tab = Tab::default();
    let crashed = open_index(&tab, "ann", Some(Area::Local));
    ["fig", "pear"].into_iter().for_each(|id| assert!(insert(&tab, &crashed, id)));
    queue_insert(&tab, &crashed, "a:plum", 2);
    queue_rename(&tab, &crashed, "a:plum", " tart");
    queue_rename(&tab, &crashed, "fig", " jam");
    crashed.queue_edit(&tab, "pear".into(), Rc::new(|_| None));

    // This page creates summaries before it has read the index, and crashes too.
    let crashed = open_index(&tab, "ann", Some(Area::Local));
    queue_insert(&tab, &crashed, "a:plum", 3);

    let index = open_index(&tab, "ann", Some(Area::Local));
    assert_eq!(list_ids(&tab, &index), ["a:plum tart", "fig jam"]);
    assert_eq!((resolve(index.flush(&tab)), count_patches(&tab, &index)), (Ok(true), 0));
    assert_eq!(list_ids(&tab, &open_index(&tab, "ann", Some(Area::Local))), ["a:plum tart", "fig jam"]);
}

#[test]
fn page_that_has_not_read_the_index_keeps_stored_and_journaled_titles() {
    for is_flushed in [false, true] {
        let tab = Tab::default();
        let open = || open_index(&tab, "ann", Some(Area::Local));
        let index = open();
        insert(&tab, &index, "fig");
        queue_rename(&tab, &index, "fig", " jam");
        if is_flushed {
            resolve(index.flush(&tab)).unwrap();
        }
        queue_insert(&tab, &open(), "fig", 2);
        assert_eq!(list_ids(&tab, &open()), ["fig jam"], "is_flushed = {is_flushed}");
    }
}

#[test]
fn replay_of_a_live_tabs_patch_does_not_undo_its_later_edit() {
    let tab = Tab::default();
    let [first, second] = [(); 2].map(|()| open_index(&tab, "ann", Some(Area::Local)));
    queue_insert(&tab, &first, "fig", 1);
    assert_eq!(list_ids(&tab, &second), ["fig"]);
    queue_rename(&tab, &first, "fig", " jam");
    assert_eq!([&first, &second].map(|index| resolve(index.flush(&tab))), [Ok(true), Ok(false)]);
    assert_eq!(list_ids(&tab, &second), ["fig jam"]);
}

#[test]
fn version_2_is_migrated_with_its_unknown_fields() {
    for area in [Area::Session, Area::Local] {
        let tab = Tab::default();
        let index = open_index(&tab, "ann", Some(area));
        let shard = r#"[{"id":"fig","isPinned":true},{"id":"pear"},{"id":"plum"}]"#;
        let records = Records::from([("head".into(), r#"{"version":2}"#.into()), ("s1".into(), shard.into())]);
        match area {
            Area::Local => _ = tab.origin.conversations.borrow_mut().insert(index.name.clone(), records),
            _ => index.open_entries(&tab, area, "").set("", Json::of(&records).as_str()).unwrap(),
        }
        assert_eq!(list_ids(&tab, &index), ["fig", "pear", "plum"]);
        queue_rename(&tab, &index, "fig", " jam");
        index.queue_edit(&tab, "pear".into(), Rc::new(|_| None));
        assert_eq!(resolve(index.flush(&tab)), Ok(true));
        assert_eq!(list_ids(&tab, &open_index(&tab, "ann", Some(area))), ["fig jam", "plum"]);
        let stored = format!("{:?}", (&tab.origin.conversations, &tab.session_storage));
        assert_eq!((stored.contains("isPinned"), stored.contains("pear")), (true, false));
    }
}

#[test]
fn damaged_or_newer_index_is_not_written() {
    let cases = [
        ("head", r#"{"version":4}"#, StorageError::NewerVersion),
        ("s1", "[{", StorageError::Damaged),
        ("c.1", "{", StorageError::Damaged),
    ];
    for (key, value, expected) in cases {
        let tab = Tab::default();
        let index = open_index(&tab, "ann", Some(Area::Local));
        tab.origin.conversations.borrow_mut().insert(index.name.clone(), Records::from([(key.into(), value.into())]));
        queue_insert(&tab, &index, "fig", 1);
        assert_eq!((resolve(index.flush(&tab)), resolve(index.list(&tab))), (Err(expected), Err(expected)));
        assert!(tab.origin.saved_counts.borrow().is_empty());
    }
}

#[test]
fn forget_empties_one_users_index_and_drops_its_queued_edits() {
    for area in AREAS {
        let tab = Tab::default();
        let [ann, bob] = ["ann", "bob"].map(|user| open_index(&tab, user, area));
        for (index, id) in [(&ann, "plum"), (&bob, "pear")] {
            assert!(insert(&tab, index, id));
            index.write_active_id(&tab, id);
        }
        assert_eq!(list_ids(&tab, &ann), ["plum"]);

        queue_insert(&tab, &ann, "plum tart", 1);
        sweep::revoke(&tab, &Owner::new("ann", ""), StoreKind::Default, None).unwrap();
        assert_eq!(resolve(ann.flush(&tab)), Ok(false));
        assert_eq!((list_ids(&tab, &ann).len(), ann.read_active_id(&tab)), (0, None));
        assert_eq!(list_ids(&tab, &bob), ["pear"]);
        let stored = format!("{:?}", (&tab.origin.conversations, &tab.origin.local_storage, &tab.session_storage));
        assert_eq!((stored.contains("plum"), stored.contains("pear")), (false, area.is_some()));
    }
}

#[test]
fn only_a_local_index_reaches_a_new_tab() {
    for area in AREAS {
        let tab = Tab::default();
        let index = open_index(&tab, "ann", area);
        insert(&tab, &index, "plum");
        index.write_active_id(&tab, "plum");

        let new_tab = Tab { origin: tab.origin.clone(), ..Tab::default() };
        let index = open_index(&new_tab, "ann", area);
        let is_local = area == Some(Area::Local);
        assert_eq!(
            (list_ids(&new_tab, &index).len() == 1, index.read_active_id(&new_tab).is_some()),
            (is_local, is_local)
        );
    }
}

#[test]
fn conversation_is_readable_until_it_is_deleted() {
    for area in [Area::Session, Area::Local] {
        let tab = Tab::default();
        let index = open_index(&tab, "ann", Some(area));
        let key = StorageKey::resolve(&tab, index.to_conversation_key("c1"), area, &Owner::new("ann", "")).unwrap();
        let conversation =
            Conversation { messages: [Message::user("plum").into()].into_iter().collect(), ..Conversation::default() };
        let batch = SnapshotWriter::default().write(&conversation, "1".into()).unwrap();
        resolve(StoreClient::new(tab.origin.open_database(), &key).perform(&tab, Request::Save(batch.into()))).unwrap();
        assert!(resolve(index.load_conversation(&tab, "c1")).unwrap()["m0.0"].contains("plum"));

        index.mark_deleted(&tab, "c1");
        assert!(resolve(index.load_conversation(&tab, "c1")).unwrap().is_empty());
        resolve(sweep::remove_deleted(&tab, index.database(), None)).unwrap();
        assert!(tab.origin.conversations.borrow().is_empty() && tab.session_storage.borrow().is_empty());
    }
}
