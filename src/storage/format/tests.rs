use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::model::{
    Conversation, DeferredReason, FilePart, InputRequest, Json, Message, MessageStatus, Role, Segment, Shared,
    StorageError, Subagent, ToolCall, ToolCallStatus,
};
use crate::storage::{Batch, Records};

const RELEASED_TOOLS: &str = include_str!("../../../tests/fixtures/stored-0.1.0-tools.json");
const RELEASED_FILES: &str = include_str!("../../../tests/fixtures/stored-0.1.0-files.json");

/// A conversation that is saved to records in memory.
#[derive(Default)]
struct Chat {
    conversation: Conversation,
    snapshot: SnapshotWriter,
    records: Records,
    save_count: usize,
}

impl Chat {
    /// Returns how many bytes that took.
    fn save(&mut self) -> usize {
        self.save_count += 1;
        let mut next = self.snapshot.write(&self.conversation, self.save_count.to_string().into());
        let mut byte_count = 0;
        while let Some(batch) = next {
            assert!(batch.apply(&mut self.records));
            byte_count += batch.size();
            next = self.snapshot.write_blobs(format!("{}-{byte_count}", self.save_count).into());
        }
        byte_count
    }

    fn open(records: Records) -> Self {
        let snapshot = SnapshotWriter::read(records.clone()).unwrap();
        Self { conversation: snapshot.conversation().clone(), snapshot, records, save_count: 0 }
    }

    fn count_records(&self, prefix: &str) -> usize {
        self.records.keys().filter(|key| key.starts_with(prefix)).count()
    }

    /// Moves the messages from `index` on into a new branch.
    fn fork(&mut self, index: usize) {
        self.save_count += 1;
        let messages = self.conversation.messages.iter().skip(index).cloned().collect();
        self.conversation.messages.truncate(index);
        let branch = Branch {
            id: format!("b{}", self.save_count).into(),
            messages,
            note: Some(parse_raw_json("[1]")),
            ..Branch::default()
        };
        self.conversation.branches.push(branch.into());
    }

    fn reload(&mut self) {
        self.snapshot = SnapshotWriter::read(self.records.clone()).unwrap();
        // Messages are equal only to their clones, and their JSON is what is being tested.
        let describe = |conversation: &Conversation| format!("{conversation:?}").replace("Static(", "Rc(");
        assert_eq!(describe(self.snapshot.conversation()), describe(&self.conversation));
        self.conversation = self.snapshot.conversation().clone();
    }

    fn begin_reply(&mut self) {
        let id = format!("reply-{}", self.save_count).into();
        self.conversation.messages.push(Message { id, status: MessageStatus::Streaming, ..Message::default() }.into());
    }

    fn reply(&mut self) -> &mut Message {
        if self.conversation.messages.is_empty() {
            self.begin_reply();
        }
        self.conversation.messages.last_mut().unwrap().make_mut()
    }

    fn append_text(&mut self, delta: &str) {
        match self.reply().segments.last_mut() {
            Some(Segment::Text(part)) => part.make_mut().content.push(delta),
            _ => self.reply().segments.push(Segment::text(delta)),
        }
    }

    /// The subagent so many levels inside the last call. What is missing on the way is made.
    fn subagent(&mut self, depth: usize) -> &mut Subagent {
        let segments = &mut self.reply().segments;
        if segments.last().and_then(Segment::as_call).is_none() {
            segments.push(create_call().into());
        }
        let Some(Segment::ToolCall(outermost)) = segments.last_mut() else { unreachable!() };
        (0..depth).fold(outermost.make_mut().subagent.get_or_insert_default(), |agent, _| {
            if agent.calls.is_empty() {
                agent.calls.push(create_call().into());
            }
            agent.calls.last_mut().unwrap().make_mut().subagent.get_or_insert_default()
        })
    }
}

fn create_call() -> ToolCall {
    ToolCall::new("t", "Read", parse_raw_json("{\"file_path\":\n \"a.rs\"}"))
}

fn parse_raw_json(text: &str) -> Json {
    text.parse().unwrap()
}

/// Files with the same `number` have the same content.
fn create_file(number: usize, size: usize) -> Shared<FilePart> {
    let url = format!("data:{number}{}+", "晴".repeat(size / 3));
    FilePart { name: Some(format!("{number}.png").into()), url: Some(url.into()), ..FilePart::default() }.into()
}

/// Parses records that release 0.1.0 wrote in a browser. `«a×3»` abbreviates `aaa`.
fn expand_fixture(fixture: &str) -> Records {
    let expand = |part: &str| {
        part.split_once('×').map_or_else(|| part.into(), |(text, count)| text.repeat(count.parse().unwrap()))
    };
    serde_json::from_str(&fixture.split(['«', '»']).map(expand).collect::<String>()).unwrap()
}

fn load_version_1() -> Records {
    serde_json::from_str(include_str!("../../../tests/fixtures/stored-v1.json")).unwrap()
}

#[test]
fn the_version_1_fixture_opens() {
    let snapshot = SnapshotWriter::read(load_version_1()).unwrap();
    let Conversation { messages, queue, draft, title, always_approved, cursor, response_start, thread, note, .. } =
        snapshot.conversation();
    let texts: Vec<_> = messages.iter().chain(queue).map(|message| (message.role, message.text())).collect();
    let expected = [(Role::User, "台北の天気は？"), (Role::Assistant, "台北は晴れ🌤"), (Role::User, "And tomorrow?")];
    assert_eq!(texts, expected.map(|(role, text)| (role, text.to_owned())));
    assert_eq!((&**draft, title.as_deref(), cursor.as_deref()), ("Thank", Some("Weather"), Some("412")));
    assert_eq!((&*always_approved[0].name, note.as_ref().unwrap().as_str()), ("forecast", r#"{"state":{"n":1}}"#));

    assert_eq!((*response_start, thread.as_deref()), (Some(0), Some("thread-2")));

    let reply = messages.last().unwrap();
    let [agent, write] = reply.calls().collect::<Vec<_>>()[..] else { panic!("two calls") };
    let children: Vec<_> = agent.subagent.as_ref().unwrap().calls.iter().map(|call| (&*call.id, call.status)).collect();
    assert_eq!(children, [("c1", ToolCallStatus::Completed), ("c2", ToolCallStatus::Error)]);
    let deferred = write.deferred.as_ref().unwrap();
    assert_eq!((deferred.reason, deferred.ticket.as_deref()), (DeferredReason::Approval, Some("ticket-1")));
    assert_eq!((reply.status, reply.segments.len()), (MessageStatus::Streaming, 7));
}

#[test]
fn newer_version_is_distinguished_from_damage() {
    let mut records = load_version_1();
    records.insert(Batch::HEAD.into(), r#"{"version": 3, "shape": "unknown"}"#.into());
    assert_eq!(SnapshotWriter::read(records).err(), Some(StorageError::NewerVersion));
}

#[test]
fn any_truncated_record_is_damage() {
    for (key, value) in load_version_1() {
        let mut records = load_version_1();
        records.insert(key.clone(), value.chars().take(value.chars().count() / 2).collect());
        assert_eq!(SnapshotWriter::read(records).err(), Some(StorageError::Damaged), "{key}");
    }
}

#[test]
fn a_missing_record_is_damage() {
    for key in ["head", "m0.0", "m1.0", "m1.1"] {
        let mut records = load_version_1();
        records.remove(key);
        assert_eq!(SnapshotWriter::read(records).err(), Some(StorageError::Damaged), "{key}");
    }
}

#[test]
fn batch_from_a_stale_tab_is_rejected() {
    let (mut ours, mut records) = (SnapshotWriter::read(load_version_1()).unwrap(), load_version_1());
    let mut theirs = ours.clone();
    let drafting = |draft: &'static str| Conversation { draft: draft.into(), ..Conversation::default() };
    assert!(theirs.write(&drafting("theirs"), "a".into()).unwrap().apply(&mut records));
    assert!(!ours.write(&drafting("ours"), "b".into()).unwrap().apply(&mut records));
    assert_eq!(SnapshotWriter::read(records).unwrap().conversation().draft, "theirs");
}

#[test]
fn saving_costs_what_changed_however_much_came_before() {
    let steps: [fn(&mut Chat); 4] = [
        |chat| chat.append_text("A line of a long reply. "),
        |chat| chat.reply().segments.push(create_call().into()),
        |chat| chat.subagent(1).calls.push(create_call().into()),
        |chat| chat.conversation.messages.push(Message::user("Another message").into()),
    ];
    for step in steps {
        let mut chat = Chat::default();
        let costs = [(); 500].map(|()| {
            step(&mut chat);
            chat.save()
        });
        assert!(costs[499] < costs[1] + 20, "{} bytes, then {}", costs[1], costs[499]);
        assert_eq!(chat.save(), 0);
        chat.reload();
    }
}

#[test]
fn finished_reply_is_compacted_into_one_record_unless_it_is_huge() {
    for (delta, records) in [("word ".to_owned(), 1), ("word ".repeat(100_000), 4)] {
        let mut chat = Chat::default();
        for _ in 0..3 {
            chat.append_text(&delta);
            chat.save();
        }
        chat.reply().status = MessageStatus::Complete;
        assert!(chat.save() < 500);
        assert_eq!(chat.records.len() - 1, records);
        chat.reload();
    }
}

#[test]
fn huge_result_is_stored_in_chunks_that_are_deleted_with_it() {
    let mut chat = Chat::default();
    chat.reply().segments.push(ToolCall { result: Some(Json::of(&"晴+".repeat(CHUNK_SIZE))), ..create_call() }.into());
    chat.save();
    assert!(chat.records.values().all(|record| record.len() <= CHUNK_SIZE));
    chat.reload();

    let mut without_the_last = chat.records.clone();
    without_the_last.remove(&format!("m0.{}", chat.records.len() - 2));
    assert_eq!(SnapshotWriter::read(without_the_last).err(), Some(StorageError::Damaged));

    chat.conversation.messages = [Message::user("Anew").into()].into_iter().collect();
    chat.save();
    assert_eq!(chat.records.len(), 2);
}

#[test]
fn the_newest_messages_of_a_long_conversation_are_read_from_a_few_records() {
    for (count, first) in [(19, None), (20, Some(10)), (105, Some(95)), (2001, Some(1991))] {
        let mut chat = Chat::default();
        chat.conversation.messages = (0..count).map(|n| Message::user(&n.to_string()).into()).collect();
        chat.save();
        let prefixes = latest::list_key_prefixes(&chat.records, latest::MIN_COUNT);
        chat.records.retain(|key, _| key == Batch::HEAD || prefixes.iter().any(|prefix| key.starts_with(prefix)));
        let read = latest::read_messages(chat.records, latest::MIN_COUNT)
            .map(|latest| (latest.first_index, latest.messages.iter().map(|it| it.text().parse().unwrap()).collect()));
        assert_eq!(read, first.map(|first| (first, Vec::from_iter(first..count))));
    }
}

#[test]
fn deep_subagents_and_deep_json_round_trip() {
    let mut chat = Chat::default();
    let deep = parse_raw_json(&["[".repeat(5000), "]".repeat(5000)].concat());
    chat.subagent(60).calls.push(ToolCall::new("t", "deep", deep).into());
    chat.save();
    chat.reload();
}

#[test]
fn records_of_release_0_1_0_open_whole() {
    let Conversation { messages, queue, draft, title, .. } = Chat::open(expand_fixture(RELEASED_TOOLS)).conversation;
    let texts: Vec<_> = messages.iter().chain(&queue).map(|message| message.text()).collect();
    assert_eq!(texts, ["台北の天気は？", "台北は晴れ🌤", "Write it down", "One, two.", "And tomorrow?"]);
    assert_eq!((&*draft, title.as_deref()), ("Thank", Some("Weather")));
    let [bash, write] = messages.iter().flat_map(|message| message.calls()).collect::<Vec<_>>()[..] else {
        panic!("two calls")
    };
    assert!(bash.result.as_ref().unwrap().to_string() == "晴".repeat(400_000));
    assert_eq!(write.deferred.as_ref().unwrap().ticket.as_deref(), Some("r2-t0"));

    let Conversation { messages, draft_files, .. } = Chat::open(expand_fixture(RELEASED_FILES)).conversation;
    let Some(Segment::File(sent)) = messages.get(0).unwrap().segments.get(0) else { panic!("a file") };
    for (file, length) in [(sent, 800_000), (&draft_files[0], 8000)] {
        assert!(file.url.as_deref() == Some(&*["data:image/png;base64,", &"A".repeat(length)].concat()));
    }
}

#[test]
fn migration_is_one_batch_that_rewrites_no_message() {
    for fixture in [RELEASED_TOOLS, RELEASED_FILES] {
        let mut chat = Chat::open(expand_fixture(fixture));
        assert_eq!(chat.save(), 0);
        chat.conversation.draft = "Edited".into();
        assert!(chat.save() < 400);
        assert_eq!(head::Head::parse(&chat.records[Batch::HEAD]).map(|head| head.version), Ok(2));
        chat.reload();
    }
}

#[test]
fn inline_file_of_version_1_moves_to_a_blob_atomically() {
    let mut chat = Chat::open(expand_fixture(RELEASED_FILES));
    chat.fork(0);
    assert!(chat.snapshot.write(&chat.conversation, "only".into()).unwrap().apply(&mut chat.records));
    assert_eq!((chat.count_records("m"), chat.count_records("file.")), (0, 2));
    chat.reload();
}

#[test]
fn encrypted_version_1_records_with_extra_head_fields_open() {
    let fixture: Json = include_str!("../../../tests/fixtures/stored-v1-encrypted.json").parse().unwrap();
    let cipher = crate::storage::encryption::Cipher::new(&fixture.object().text("key").unwrap()).unwrap();
    let mut records: Records = fixture.object().json("records").unwrap().deserialize().unwrap();
    records.values_mut().for_each(|value| *value = cipher.decrypt(value).unwrap());
    let Conversation { messages, is_request_unanswered, error, .. } = Chat::open(records).conversation;
    assert_eq!((messages.len(), messages.last().unwrap().may_have_arrived), (3, true));
    assert!(is_request_unanswered && error.is_some());
}

#[test]
fn file_is_written_once_and_deleted_with_its_last_reference() {
    let (mut chat, file) = (Chat::default(), create_file(0, 5 * CHUNK_SIZE));
    chat.conversation.draft_files = vec![file.clone()];
    assert!(chat.save() > 5 * CHUNK_SIZE);
    let moves: [fn(&mut Chat); 3] = [
        |chat| {
            chat.conversation.queue =
                vec![Message::new(Role::User, chat.conversation.draft_files.drain(..).map(Segment::File)).into()]
        },
        |chat| chat.conversation.messages = chat.conversation.queue.drain(..).collect(),
        |chat| chat.fork(0),
    ];
    for move_file in moves {
        move_file(&mut chat);
        assert!(chat.save() < 1000);
        chat = Chat::open(chat.records);
    }
    assert!(
        chat.conversation.branches[0]
            .messages
            .last()
            .unwrap()
            .segments
            .iter()
            .any(|segment| matches!(segment, Segment::File(read) if **read == *file))
    );
    chat.conversation.branches.clear();
    chat.save();
    assert_eq!(chat.records.len(), 1);
}

#[test]
fn incomplete_file_keeps_its_name_and_is_reported_once() {
    let mut chat = Chat::default();
    chat.conversation.draft_files = vec![create_file(0, 5 * CHUNK_SIZE)];
    assert!(chat.snapshot.write(&chat.conversation, "1".into()).unwrap().apply(&mut chat.records));
    assert!(chat.snapshot.write_blobs("2".into()).unwrap().apply(&mut chat.records));
    for is_reported in [true, false] {
        chat = Chat::open(chat.records);
        let file = &chat.conversation.draft_files[0];
        assert_eq!((file.name.as_deref(), file.url.is_some()), (Some("0.png"), false));
        assert_eq!(chat.snapshot.abandon_incomplete_blobs(), is_reported);
        chat.snapshot.write_blobs("3".into()).inspect(|batch| assert!(batch.apply(&mut chat.records)));
        assert_eq!(chat.count_records("file."), 1);
    }
}

#[test]
fn branch_is_written_once() {
    let mut chat = Chat::default();
    for _ in 0..2 {
        chat.append_text(&"word ".repeat(1000));
        chat.fork(0);
        assert!((5000..6000).contains(&chat.save()));
        chat.reload();
    }
}

#[test]
fn unknown_records_segments_and_head_fields_survive_a_rewrite() {
    let (mut chat, segment) = (Chat::default(), r#"{"type":"hologram","depth":3}"#);
    chat.reply().segments.push(Segment::Step);
    chat.save();
    let mut records = chat.records;
    records.insert("m0.0".into(), records["m0.0"].replace(r#"{"type":"step"}"#, segment));
    records.insert(Batch::HEAD.into(), records[Batch::HEAD].replacen('{', r#"{"mood":[1],"#, 1));
    records.insert("memories".into(), "not JSON".into());
    let mut chat = Chat::open(records);
    chat.fork(0);
    chat.save();
    chat.reload();
    assert!(
        chat.records
            .iter()
            .any(|(key, value)| key.starts_with("branch.") && value.contains(&format!(r#"{{"other":{segment}}}"#)))
    );
    assert!(chat.records[Batch::HEAD].contains(r#""mood":[1]"#) && chat.records["memories"] == "not JSON");
}

#[test]
fn values_that_imitate_the_format_round_trip() {
    let mut chat = Chat::default();
    let file = FilePart { url: Some("stored-file:1-0".into()), ..FilePart::default() };
    chat.reply().segments.push(Segment::File(file.into()));
    chat.reply()
        .segments
        .push(Segment::Opaque(parse_raw_json(r#"{"unknownStoredSegment":{"type":"text","content":"a"}}"#)));
    chat.save();
    chat.reload();
}

#[test]
fn long_conversation_is_read_in_slices() {
    let mut chat = Chat::default();
    chat.conversation.messages = (0..2000).map(|_| Message::user(&"word ".repeat(100)).into()).collect();
    chat.save();
    let mut reader = SnapshotReader::new(chat.records).unwrap();
    assert!((0..).take_while(|_| reader.advance().unwrap().is_none()).count() >= 4);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_edited_between_saves_is_read_back(steps in prop::collection::vec((0..24, 0..3usize), 0..60)) {
        let mut chat = Chat::default();
        for (step, n) in steps {
            match step {
                0 => chat.begin_reply(),
                1 | 2 => chat.append_text(["晴れ", "\"\n", ""][n]),
                3 => chat.reply().segments.push([Segment::Step, Segment::Opaque(parse_raw_json("[1]")), create_call().into()][n].clone()),
                4 => chat.reply().segments.push(Segment::Reasoning(Shared::default())),
                5 => chat.reply().segments.truncate(n),
                6 => chat.reply().segments.get_mut(n).into_iter().for_each(|old| *old = Segment::text("replaced")),
                7 => chat.subagent(n).calls.push(create_call().into()),
                8 => chat.subagent(n).calls.truncate(n),
                9 => chat.reply().status = [MessageStatus::Complete, MessageStatus::Streaming][n % 2],
                10 => chat.conversation.messages.truncate(n),
                11 => {
                    chat.conversation.draft = "draft".repeat(n).into();
                    chat.conversation.draft_files = vec![Shared::default(); n];
                    chat.conversation.is_at_oversized = n == 1;
                }
                12 => chat.conversation.queue = vec![Message::user("next").into(); n],
                13 => chat.conversation.note = (n > 0).then(|| Json::of(&n)),
                14 => {
                    chat.save();
                    chat.reload();
                }
                15 => chat.reply().segments.push(Segment::File(create_file(n, 5000))),
                16 => chat.conversation.draft_files = vec![create_file(n, 5000)],
                17 => chat.conversation.queue = vec![Message::new(Role::User, [Segment::File(create_file(n, 5000))]).into()],
                18 => chat.fork(n),
                19 => chat.conversation.branches.truncate(n),
                20 => chat.conversation.input_requests = vec![InputRequest::new("i", parse_raw_json("{}")).into(); n],
                _ => drop(chat.save()),
            }
        }
        chat.save();
        chat.reload();
        chat.conversation = Conversation::default();
        chat.save();
        prop_assert!(chat.records.keys().all(|key| key == Batch::HEAD));
    }
}
