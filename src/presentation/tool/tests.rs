use serde_json::{Value, json};

use super::*;
use crate::{
    model::{Json, Paged, Segment, Shared, Subagent, SubagentStatus, ToolCall, ToolCallStatus},
    presentation::i18n::Locale,
};

fn done(name: &'static str, input: Value) -> ToolCall {
    ToolCall { status: ToolCallStatus::Completed, ..ToolCall::new("id", name, input) }
}

fn edit(path: &str, old: &str, new: &str) -> ToolCall {
    done("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
}

fn variants(json: Value) -> Result<ToolVariants, String> {
    ToolVariants::from_json(Json::from(json).view()).map_err(|error| error.to_string())
}

fn label_with(labels: &ToolLabels, variants: &ToolVariants, call: &ToolCall, tag: &str) -> String {
    labels.label(call, &Action::of(call, variants), &Locale::new(tag)).to_string()
}

fn label(call: &ToolCall, tag: &str) -> String {
    label_with(&ToolLabels::new(), &ToolVariants::new(), call, tag)
}

fn read_as(variants: &ToolVariants, call: &ToolCall) -> String {
    let diff = Action::of(call, variants).diff().map(|diff| format!(" {diff:?}"));
    label_with(&ToolLabels::new(), variants, call, "en") + &diff.unwrap_or_default()
}

#[test]
fn finished_built_ins_read_as_in_the_asgard_sdk() {
    let file = json!({"file_path": "/src/a.rs"});
    let cases = [
        ("Read", file.clone(), ["Read a.rs", "a.rs を読み込み", "讀取 a.rs"]),
        ("Write", file.clone(), ["Wrote a.rs", "a.rs を作成", "寫入 a.rs"]),
        ("Edit", file, ["Edited a.rs", "a.rs を編集", "編輯 a.rs"]),
        ("Skill", json!({"skill": "pdf"}), ["Ran skill pdf", "スキル pdf を実行", "執行技能 pdf"]),
        (
            "WebFetch",
            json!({"url": "https://a.example/x"}),
            ["Fetched a.example", "a.example を取得", "擷取 a.example"],
        ),
        ("WebSearch", json!({"query": "yew"}), ["Searched “yew”", "「yew」を検索", "搜尋「yew」"]),
        ("Bash", json!({"command": "ls", "description": "List"}), ["List"; 3]),
        ("Bash", json!({"command": "ls", "description": 3}), ["ls"; 3]),
        ("Bash", json!({}), ["Bash"; 3]),
    ];
    for (name, input, expected) in cases {
        assert_eq!(["en", "ja", "zh-TW"].map(|tag| label(&done(name, input.clone()), tag)), expected);
    }
}

#[test]
fn an_unfinished_call_names_its_subject_and_claims_nothing() {
    use ToolCallStatus::*;
    let input = json!({"file_path": "X", "skill": "X", "url": "X", "query": "X"});
    for name in ["Read", "Write", "Edit", "Skill", "WebFetch", "WebSearch"] {
        for tag in ["en", "ja", "zh-TW"] {
            let at = |status| label(&ToolCall { status, ..done(name, input.clone()) }, tag);
            for words in [Pending, AwaitingApproval, Error, Rejected, Aborted].map(at) {
                assert!(words.contains('X') && words != at(Completed), "{words}");
            }
        }
    }
}

#[test]
fn odd_paths_and_addresses_give_the_name_that_matters() {
    let read = |path| label(&done("Read", json!({"file_path": path})), "en");
    assert_eq!(
        [read("/a/b/"), read(r"C:\work\台北.md"), read("/"), read("")],
        ["Read b", "Read 台北.md", "Read /", "Read"]
    );
    let fetch = |url| label(&done("WebFetch", json!({"url": url})), "en").replace("Fetched ", "");
    let urls = ["http://localhost:8080/a", "https://bank.example@Other.example:443?x=/", "not a url", "a/?u=http://b"];
    assert_eq!(urls.map(fetch), ["localhost:8080", "other.example", "not a url", "a/?u=http://b"]);
}

#[test]
fn a_long_label_is_cut_between_characters() {
    let words = label(&done("Bash", json!({"command": "漢🌤".repeat(5000)})), "en");
    assert_eq!(words, "漢🌤".repeat(200) + "…");
}

#[test]
fn reason_beats_pattern_beats_built_in_beats_title() {
    let labels = ToolLabels::new().with("Read", "Open {file_path}");
    let mut call = ToolCall { title: Some("Reader".into()), ..done("Read", json!({"file_path": "a"})) };
    call.reason = Some("Check it".into());
    assert_eq!(label_with(&labels, &ToolVariants::new(), &call, "en"), "Check it");
    call.reason = Some(" ".into());
    assert_eq!(label_with(&labels, &ToolVariants::new(), &call, "en"), "Open a");
    assert_eq!(label(&call, "en"), "Read a");
    call.toolset_name = "drive".into();
    assert_eq!(label(&call, "en"), "Reader");
}

#[test]
fn a_pattern_is_chosen_by_language_and_filled_from_the_arguments() {
    let json = json!({"find": {"zh-Hant": "搜尋「{query}」"}, "list": "{ filter.city }: {ids} {absent}{"});
    let labels = ToolLabels::from_json(Json::from(json).view()).unwrap();
    let label = |call: &ToolCall, tag| label_with(&labels, &ToolVariants::new(), call, tag);
    let find = done("find", json!({"query": "{query} <b>"}));
    assert_eq!([label(&find, "zh-TW"), label(&find, "ja")], ["搜尋「{query} <b>」", "find"]);
    assert_eq!(label(&ToolCall { input: None, ..find }, "zh-TW"), "find");
    assert_eq!(label(&done("list", json!({"filter": {"city": "Lille"}, "ids": [1, "b"]})), "ja"), "Lille: 1, b {");
}

#[test]
fn every_natural_spelling_of_a_variant_is_read() {
    let call = done("edit_file", json!({"path": "src/a.rs", "old": "x", "new": "y\nz"}));
    for entry in [
        json!({"variant": "edit", "arguments": {"file_path": "path", "old_string": "old", "new_string": "new"}}),
        json!({"variant": "Edit", "args": {"path": "file_path", "old": "old_string", "new": "new_string"}}),
        json!({"variant": "edit", "filePath": "path", "oldString": "old", "newString": "new"}),
    ] {
        assert_eq!(read_as(&variants(json!({"edit_file": entry})).unwrap(), &call), "Edited a.rs +2 −1");
    }
    assert_eq!(read_as(&ToolVariants::new(), &call), "edit_file");
}

#[test]
fn a_mistake_in_an_option_is_named() {
    let error = |json| variants(json).unwrap_err();
    assert!(error(json!({"t": "edti"})).contains(r#"toolVariants.t: "edti" is not a variant. Use one of: bash, read"#));
    assert!(
        error(json!({"t": {"variant": "read", "pth": "p"}})).ends_with("reads no argument pth. It reads: file_path")
    );
    assert!(error(json!({"t": {"variant": "read", "file_path": 1}})).starts_with("toolVariants.t.file_path must be"));
    assert!(error(json!([])).starts_with("toolVariants must be an object"));
    let error = ToolLabels::from_json(Json::from(json!({"t": {"ja": 7}})).view()).unwrap_err();
    assert!(error.describe(&Locale::new("ja")).contains("toolLabels.t"));
}

#[test]
fn a_patch_and_several_edits_name_their_files() {
    let variants = variants(json!({"apply": "patch", "edit_all": "multi-edit"})).unwrap();
    let patch = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n--- /dev/null\n+++ b/d/y\n@@ -0,0 +1 @@\n+c\n";
    assert_eq!(read_as(&variants, &done("apply", json!({"patch": patch}))), "Edited x, y +2 −1");
    assert_eq!(read_as(&variants, &done("apply", json!(patch))), "Edited x, y +2 −1");
    let edits = json!([{"old_string": "a", "new_string": "b"}, null, {"old_string": "c", "new_string": ""}]);
    assert_eq!(read_as(&variants, &done("edit_all", json!({"file_path": "x", "edits": edits}))), "Edited x +1 −2");
}

#[test]
fn a_diff_outlives_a_change_of_status_but_not_of_input() {
    let diff = |call: &ToolCall| Action::of(call, &ToolVariants::new()).diff().unwrap();
    let call = edit("a", "x", "y");
    let first = diff(&call);
    assert_eq!(diff(&ToolCall { status: ToolCallStatus::Error, ..call.clone() }), first);
    assert_eq!(diff(&ToolCall { input: edit("a", "x", "y\nz").input, ..call }).added(), 2);
}

#[test]
fn a_summary_counts_each_path_once_and_follows_changes() {
    let (mut tally, variants) = (Tally::default(), ToolVariants::new());
    let calls = [edit("a/x", "", "1"), edit("a/x", "1", "2"), edit("b/x", "", "1"), done("Skill", json!({}))];
    let mut calls: Paged<_> = calls.into_iter().map(Shared::new).collect();
    tally.update(&calls, &variants);
    let summaries = ["en", "ja", "zh-TW"].map(|tag| tally.summary(&Locale::new(tag)));
    let expected = [
        "4 steps · Used 1 skill · Processed 2 files",
        "4 ステップ · スキル 1 件 · ファイル 2 件",
        "4 個步驟 · 使用 1 個技能 · 處理 2 個檔案",
    ];
    assert_eq!(summaries, expected);

    calls.truncate(1);
    calls.last_mut().unwrap().make_mut().status = ToolCallStatus::Error;
    tally.update(&calls, &variants);
    assert_eq!(tally.summary(&Locale::default()), "1 step");
    assert_eq!((tally.counts().of(DisplayStatus::Error), tally.counts().of(DisplayStatus::Completed)), (1, 0));
}

#[test]
fn only_calls_that_succeeded_change_files() {
    let calls = Paged::from_iter([edit("a", "2", "3").into()]);
    let subagent = Some(Subagent { calls, status: SubagentStatus::Completed, ..Subagent::default() });
    let calls = [
        edit("b", "1", "2"),
        edit("a", "1", "2"),
        ToolCall { subagent, ..done("Agent", json!({})) },
        ToolCall { status: ToolCallStatus::Error, ..edit("failed", "1", "2") },
        edit("same", "1", "1"),
        done("Read", json!({"file_path": "read"})),
    ];
    let files = changed_files(&calls.into_iter().map(Segment::from).collect(), &ToolVariants::new());
    let sketch: Vec<_> = files.iter().map(|file| (file.path.as_str(), file.hunks.len())).collect();
    assert_eq!(sketch, [("a", 2), ("b", 1)]);
}

#[test]
fn durations_read_at_every_scale() {
    let durations = [0, 1234, 9999, 61_000, 3_660_000].map(|it| Locale::default().call_duration(it));
    assert_eq!(durations, ["0.1s", "1.3s", "10s", "1m 1s", "1h 1m"]);
}
