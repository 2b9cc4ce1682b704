use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::{
    model::{Json, Paged, Segment, Shared, ToolCall, ToolCallStatus},
    presentation::{
        diff::FileChange,
        i18n::Locale,
        payload::EscapedText,
        tool::{DisplayStatus, Tally, ToolLabels, ToolVariant, ToolVariants, changed_files},
    },
};

fn build_call(name: &str, input: Value, result: Value) -> ToolCall {
    ToolCall {
        status: ToolCallStatus::Completed,
        result: Some(result.into()),
        ..ToolCall::new("id", name.to_owned(), input)
    }
}

fn with_structured(call: ToolCall, structured: Value) -> ToolCall {
    ToolCall { structured_result: Some(structured.into()), ..call }
}

/// A result of the MCP filesystem server.
fn wrap_mcp(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}], "structuredContent": {"content": text}})
}

fn format_label(call: &ToolCall) -> String {
    ToolLabels::new().label(call, &Outcome::of(call, &ToolVariants::new()).action, &Locale::default()).to_string()
}

fn format_line(line: Line) -> String {
    match line {
        Line::Code { number, text, is_context } => {
            format!(
                "{}{}{text}",
                number.map(|it| it.to_string()).unwrap_or_default(),
                if is_context { '-' } else { ':' }
            )
        }
        Line::Path { path, is_directory, depth, size } => {
            let size = size.map(|size| format!(" {size}")).unwrap_or_default();
            format!("{}[{}{path}]{size}", ">".repeat(depth), if is_directory { "dir " } else { "" })
        }
        Line::Note(text) => format!("#{text}"),
    }
}

fn format_block(block: Block) -> String {
    let decode = |text: Option<EscapedText>| text.map(|text| text.decode()).unwrap_or_default();
    let format_link = |link: &Link| format!("{}<{}>", link.title.as_deref().unwrap_or_default(), link.url);
    match block {
        Block::Terminal { command, output: CommandOutput { stdout, stderr, exit_code } } => {
            format!("${}|{}|{}|{exit_code:?}", command.unwrap_or_default(), decode(stdout), decode(stderr))
        }
        Block::Listing { listing, .. } => listing.parse_lines().map(format_line).collect::<Vec<_>>().join("|"),
        Block::Hits(hits) => hits.iter().map(format_link).collect(),
        Block::Link(link) => format_link(&link),
        Block::Media { media, .. } => media.url.to_string(),
        Block::Table(table) => format!("{:?}{:?}", table.columns, table.rows),
        Block::Text(text) => format!("text {}", text.decode()),
        Block::Truncated => "|truncated".to_owned(),
        Block::Json(json) => format!("json {json:?}"),
    }
}

fn format_view_with(call: &ToolCall, variants: &ToolVariants) -> Vec<String> {
    build_view(call, &Outcome::of(call, variants)).into_iter().map(format_block).collect()
}

fn format_view(name: &str, input: Value, result: Value) -> Vec<String> {
    format_view_with(&build_call(name, input, result), &ToolVariants::new())
}

/// Each hunk as its change, and its lines with their numbers.
fn format_diff(call: &ToolCall) -> String {
    let diff = Outcome::of(call, &ToolVariants::new()).diff(call);
    let hunks = diff.iter().flat_map(|diff| diff.hunks()).map(|hunk| {
        let lines = hunk.lines().enumerate().map(|(index, line)| {
            let [old, new] = hunk.line_numbers(index);
            let sign = ['+', '-', '='][line.kind as usize];
            format!(" {}{sign}{}", new.or(old).map(|it| it.to_string()).unwrap_or_default(), line.text)
        });
        let change = match &hunk.change {
            FileChange::Moved(source) => format!("Moved({source})"),
            change => format!("{change:?}"),
        };
        format!("{} {change}{}", hunk.path.as_deref().unwrap_or("?"), lines.collect::<String>())
    });
    hunks.collect::<Vec<_>>().join("; ")
}

fn format_screen(text: &str) -> Vec<String> {
    let format_run =
        |(style, text): (terminal::Style, String)| match style.class_suffixes().collect::<Vec<_>>().join(" ") {
            classes if classes.is_empty() => text,
            classes => format!("<{classes}:{text}>"),
        };
    interpret_output(&text.into()).map(|line| line.into_iter().map(format_run).collect()).collect()
}

#[test]
fn well_known_tools_are_labeled_without_configuration() {
    let edit = json!({"filePath": "a.rs", "oldString": "a", "newString": "b"});
    let cases = [
        ("read_text_file", json!({"path": "/r/a.rs", "head": 3}), "Read a.rs"),
        ("mcp__filesystem__read_multiple_files", json!({"paths": ["x/a.rs", "y/a.rs"]}), "Read x/a.rs, y/a.rs"),
        ("edit_file", json!({"path": "a.rs", "edits": [{"oldText": "a", "newText": "b"}]}), "Edited a.rs"),
        ("edit", edit, "Edited a.rs"),
        (
            "replace",
            json!({"file_path": "a.rs", "instruction": "", "old_string": "a", "new_string": "b"}),
            "Edited a.rs",
        ),
        ("move_file", json!({"source": "x/a.rs", "destination": "y/a.rs"}), "Moved x/a.rs → y/a.rs"),
        ("list_directory", json!({"dir_path": "/r/src/"}), "Listed src"),
        ("Grep", json!({"pattern": "fn"}), "Searched files for “fn”"),
        ("search_files", json!({"path": ".", "pattern": "*.rs"}), "Looked for files matching *.rs"),
        ("shell", json!({"command": ["bash", "-lc", "ls | wc"]}), "ls | wc"),
        ("shell", json!({"command": ["echo", "it's a"]}), r"echo 'it'\''s a'"),
        ("exec_command", json!({"cmd": "ls"}), "ls"),
        ("exec_command", json!({"cmd": "cat \u{202e}txt.sh\x1b"}), "cat <U+202E>txt.sh<U+001B>"),
        ("apply_patch", json!({"input": "*** Begin Patch\n*** Delete File: a.rs\n*** End Patch"}), "Deleted a.rs"),
        ("file_change", json!({"changes": [{"path": "a.rs", "kind": "update"}]}), "Edited a.rs"),
        ("google_web_search", json!({"query": "yew"}), "Searched “yew”"),
    ];
    for (name, input, expected) in cases {
        assert_eq!(format_label(&build_call(name, input, json!(""))), expected);
    }
    let note = json!({"toolMetadata": {"canonicalTool": {"kind": "readFile", "filePath": "src/a.rs"}}});
    assert_eq!(
        format_label(&ToolCall { note: Some(note.into()), ..build_call("view", json!({}), json!("")) }),
        "Read a.rs"
    );
}

#[test]
fn tool_that_only_shares_a_name_gets_no_label_or_diff() {
    let cases = [
        ("write_file", json!({"path": "log", "content": "a", "mode": "append"})),
        ("write_file", json!({"path": "log", "content": {"a": 1}})),
        ("edit_file", json!({"path": "a", "edits": [{"line": 1, "newText": "b"}]})),
        ("replace", json!({"old_string": "a", "new_string": "b"})),
        ("apply_patch", json!({"patch": "- milk\n+ eggs"})),
        ("shell", json!({"size": 3})),
        ("fetch", json!({"url": "https://shop.example/orders/7", "method": "DELETE"})),
        ("Write", json!({"file_path": "log", "content": "a", "append": true})),
        ("Write", json!({"to": "Ann", "content": "Hello"})),
    ];
    for (name, input) in cases {
        let call = build_call(name, input, json!("ok"));
        assert_eq!((format_label(&call), format_diff(&call)), (name.to_owned(), String::new()));
    }
    let call = build_call("shell", json!({"command": "ls"}), json!({"stdout": "a", "exitCode": 1}));
    assert!(format_view_with(&call, &ToolVariants::new().with("shell", ToolVariant::Generic, &[])).is_empty());
}

#[test]
fn primary_argument_is_never_a_secret() {
    let find =
        |input| Outcome::of(&build_call("t", input, json!("")), &ToolVariants::new()).action.primary_argument.clone();
    assert_eq!(find(json!({"limit": 5, "locale": "en", "query": "refunds"})).unwrap(), "refunds");
    assert_eq!(find(json!({"apiKey": "sk-1", "order": 42})).unwrap(), "42");
    assert_eq!(find(json!({"password": "hunter2"})), None);
}

#[test]
fn exit_code_is_read_from_each_tools_format() {
    let gemini = "<untrusted_context>\nOutput: out\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>";
    let results = [
        json!({"stdout": "out", "stderr": "", "exitCode": 2}),
        json!({"aggregated_output": "out", "exit_code": 2}),
        json!({"output": "out", "metadata": {"exit": 2}}),
        json!(r#"{"output": "out", "metadata": {"exit_code": 2}}"#),
        json!({"content": [{"type": "text", "text": "Exit code 2\nout"}]}),
        json!("Chunk ID: a\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\nout"),
        json!("Exit code: 2\nWall time: 0 seconds\nOutput:\nout"),
        json!(gemini),
    ];
    for result in results {
        let call = build_call("bash", json!({"command": "make"}), result);
        assert_eq!(format_view_with(&call, &ToolVariants::new()), ["$make|out||Some(2)"]);
        assert_eq!(Outcome::of(&call, &ToolVariants::new()).status(&call), DisplayStatus::Error);
    }
    let run = |result| format_view("bash", json!({"command": "cat"}), result);
    assert_eq!(run(json!(r#"{"output": "a", "id": 1}"#)), [r#"$cat|{"output": "a", "id": 1}||None"#]);
    let running = "Chunk ID: a\nWall time: 9.0 seconds\nProcess running with session ID 7\nOutput:\nout";
    assert_eq!(run(json!(running)), [format!("$cat|{running}||None")]);
    let polled = json!("Chunk ID: b\nWall time: 0.1 seconds\nProcess exited with code 1\nOutput:\nF");
    assert_eq!(format_view("write_stdin", json!({"session_id": 7, "chars": ""}), polled), ["$|F||Some(1)"]);
    assert_eq!(run(json!("a\nExit code 1")), ["$cat|a\nExit code 1||None"]);
    assert_eq!(run(json!(r#"{"name": "shop"}"#)), [r#"$cat|{"name": "shop"}||None"#]);
    assert_eq!(format_view("run_tests", json!({}), json!({"exitCode": 1, "stdout": "F"})), ["$|F||Some(1)"]);
}

#[test]
fn configured_result_paths_replace_the_defaults() {
    let parse = |result| {
        let option = json!({"run": {"variant": "bash", "arguments": {"command": "line"}, "result": result}});
        ToolVariants::from_json(Json::from(option).view()).map_err(|error| error.to_string())
    };
    let call = build_call("run", json!({"line": "ls"}), json!({"stdout": "no", "data": {"logs": ["yes"], "rc": 3}}));
    let variants = parse(json!({"stdout": "data.logs[0]", "exit_code": "data.rc"})).unwrap();
    assert_eq!(format_view_with(&call, &variants), ["$ls|yes||Some(3)"]);
    let paths = [(ToolResultField::ExitCode, "data.rc"), (ToolResultField::Stdout, "data.logs[0]")];
    let names = [(crate::ToolArgument::Command, "line")];
    assert_eq!(variants, ToolVariants::new().with("run", ToolVariant::Bash, &names).with_result("run", &paths));
    assert!(parse(json!({"stdot": "a"})).unwrap_err().contains("stdot is not a field of a result. Use one of: stdout"));
    assert!(parse(json!({"stdout": 1})).unwrap_err().starts_with("toolVariants.run.result.stdout must be a path"));
}

#[test]
fn terminal_applies_colors_and_redraws() {
    assert_eq!(format_screen("\x1b[1;31mFAIL\x1b[22m a\x1b[0m b\n"), ["<red bold:FAIL><red: a> b"]);
    assert_eq!(
        format_screen("\x1b[38;5;46ma\x1b[38;2;250;200;0mb\x1b[0;41;97mc"),
        ["<green:a><yellow:b><red filled:c>"]
    );
    assert_eq!(format_screen("10%...\r100%\x1b[K\r\nab\x08c\n\na\tb"), ["100%", "ac", "", "a       b"]);
    assert_eq!(format_screen("a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n"), ["a 2", "b 2"]);
}

#[test]
fn escape_sequences_neither_link_nor_hide() {
    let output = "\x1b]0;title\x07\x1b]8;;https://a.example\x1b\\link\x1b]8;;\x1b\\ \x1b[8mconcealed\n\x1b[2J\x1b[Hend";
    assert_eq!(format_screen(output), ["link concealed", "end"]);
}

#[test]
fn output_window_does_not_grow_with_the_output() {
    let build_window = |line_count| {
        OutputWindow::new(&(0..line_count).map(|index| format!("{index:07}\n")).collect::<String>().as_str().into())
    };
    let (small, large) = (build_window(12_000), build_window(1_200_000));
    assert_eq!((small.head.len(), small.tail.len()), (large.head.len(), large.tail.len()));
    assert_eq!([&large.head[0][0].1, &large.tail.last().unwrap()[0].1], ["0000000", "1199999"]);
    assert!(large.is_truncated && !build_window(100).is_truncated);
}

#[test]
fn file_keeps_the_line_numbers_of_its_result() {
    let read = |name, input, result| format_view(name, input, result).join("; ");
    let path = json!({"file_path": "a.txt"});
    assert_eq!(read("Read", path.clone(), json!("    41→a\n    42→\n\nA reminder")), "41:a|42:|#A reminder");
    assert_eq!(read("Read", path.clone(), json!("7\ta\n8\tb")), "7:a|8:b");
    assert_eq!(read("read_file", path.clone(), wrap_mcp("7\ta\n8\tb")), "1:7\ta|2:8\tb");
    assert_eq!(read("Read", path.clone(), json!({"type": "text", "file": {"content": "a", "startLine": 9}})), "9:a");
    let opencode = "<path>/a.txt</path>\n<type>file</type>\n<content>\n3: a\n\n(End of file)\n</content>";
    assert_eq!(read("read", path.clone(), json!(opencode)), "3:a|#(End of file)");
    let gemini = "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 5-5 of 9 total lines.\n\n--- FILE CONTENT (truncated) ---\na";
    assert_eq!(read("read_file", path, json!(gemini)), "5:a");
    assert_eq!(read("read_text_file", json!({"path": "a", "tail": 1}), wrap_mcp("z")), ":z");
    assert_eq!(read("read_file", json!({"path": "a.json"}), json!(r#"{"content":"x"}"#)), r#"1:{"content":"x"}"#);
    assert_eq!(read("read_file", json!({"path": ".apprc"}), json!(r#"{"text":"x"}"#)), r#"1:{"text":"x"}"#);
    let error = json!({"content": [{"type": "text", "text": "ENOENT"}], "isError": true});
    assert_eq!(read("read_file", json!({"path": "a"}), json!(error.to_string())), "text ENOENT");
    let several = wrap_mcp("a:\nx\n\n\n---\nb: Error - ENOENT");
    assert_eq!(read("read_multiple_files", json!({"paths": ["a", "b"]}), several), "1:x; text b: Error - ENOENT");
}

#[test]
fn listings_and_matches_are_grouped_by_file() {
    let list = |result| format_view("list_directory", json!({"path": "."}), result).concat();
    assert_eq!(list(wrap_mcp("[DIR] src\n[FILE] a b.rs       12 B")), "[dir src]|[a b.rs] 12 B");
    assert_eq!(
        list(json!("Directory listing for /r:\n[DIR] src\na (12 bytes)")),
        "#Directory listing for /r:|[dir src]|[a] 12 bytes"
    );
    let tree =
        json!([{"name": "src", "type": "directory", "children": [{"name": "a", "type": "file"}]}, {"name": "b"}]);
    assert_eq!(list(wrap_mcp(&tree.to_string())), "[dir src]|>[a]|[b]");

    let grep = |result| format_view("grep", json!({"pattern": "x"}), result).concat();
    assert_eq!(grep(json!("a-1.rs:3:x\na-1.rs-4-y:5:\n--\nb.rs:9:x")), "[a-1.rs]|3:x|4-y:5:|[b.rs]|9:x");
    assert_eq!(grep(json!("Found 1 match:\n---\nFile: a.rs\nL3: x\n---")), "#Found 1 match:|[a.rs]|3:x");
    assert_eq!(grep(json!("/r/a.rs:\n  Line 3: x")), "[/r/a.rs]|3:x");
    assert_eq!(grep(json!({"filenames": ["a.rs", "b.rs"], "numFiles": 2})), "[a.rs]|[b.rs]");
    assert_eq!(grep(json!({"filenames": ["a.rs"], "truncated": true})), "[a.rs]|truncated");
}

#[test]
fn search_hits_and_fetched_pages_are_links() {
    let hits = json!([{"title": "Yew", "url": "https://yew.rs"}]);
    let search = |name, result| format_view(name, json!({"query": "yew"}), result);
    assert_eq!(search("searchDocs", json!({"results": hits})), ["Yew<https://yew.rs>"]);
    assert_eq!(
        search("WebSearch", json!({"results": [{"content": hits}, "Summary"]})),
        ["Yew<https://yew.rs>", "text Summary"]
    );
    assert_eq!(
        search("WebSearch", json!(format!("Results\n\nLinks: {hits}\n\nSummary"))),
        ["Yew<https://yew.rs>", "text Summary"]
    );
    assert_eq!(
        format_view("WebFetch", json!({"url": "https://yew.rs"}), json!("Page")),
        ["<https://yew.rs>", "text Page"]
    );
}

#[test]
fn mcp_content_is_unwrapped_and_nothing_is_repeated() {
    let view = |result| format_view("tool", json!({}), result);
    let content = json!([
        {"type": "text", "text": "Hi"},
        {"type": "image", "data": "AA==", "mimeType": "image/png"},
        {"type": "resource_link", "uri": "demo://1", "name": "One"},
        {"type": "resource", "resource": {"uri": "a.html", "mimeType": "text/html", "blob": "AA=="}},
        {"type": "future"},
    ]);
    let expected = [
        "text Hi",
        "data:image/png;base64,AA==",
        "One<demo://1>",
        "<a.html>",
        "data:application/octet-stream;base64,AA==",
        r#"json {"type":"future"}"#,
    ];
    assert_eq!(view(json!({"content": content})), expected);
    assert_eq!(view(json!(json!({"content": content}).to_string())), expected);
    assert_eq!(view(wrap_mcp("a\nb")), ["text a\nb"]);
    let with_text = |text| json!({"content": [{"type": "text", "text": text}], "structuredContent": {"a": 1, "b": 2}});
    assert_eq!(view(with_text(r#"{"a": 1, "b": 2}"#)), [r#"json {"a": 1, "b": 2}"#]);
    assert_eq!(view(with_text("Sunny")), ["text Sunny", r#"json {"a":1,"b":2}"#]);
    assert_eq!(view(json!([{"a": 1}, {"a": "x", "b": null}])), [r#"["a", "b"][["1"], ["x", "null"]]"#]);
}

#[test]
fn unexpected_shape_has_no_view() {
    let input = json!({"command": "ls", "file_path": "a", "query": "q", "pattern": "p"});
    for name in ["Bash", "Read", "WebSearch", "grep", "other"] {
        for result in [json!({"data": {"a": [1]}}), json!(7), json!([{"a": {}}]), json!({"content": [1, 2]})] {
            assert_eq!(format_view(name, input.clone(), result.clone()), [""; 0], "{name} {result}");
        }
    }
}

#[test]
fn diff_in_the_result_takes_precedence() {
    let input = json!({"path": "a.rs", "edits": [{"oldText": "b", "newText": "c"}]});
    let patch = "```diff\nIndex: /r/a.rs\n====\n--- /r/a.rs\toriginal\n+++ /r/a.rs\tmodified\n@@ -7,2 +8,2 @@\n a\n-b\n+c\n```\n\n";
    assert_eq!(format_diff(&build_call("edit_file", input, wrap_mcp(patch))), "a.rs Modified 8=a 8-b 9+c");

    let edit = build_call(
        "Edit",
        json!({"file_path": "a", "old_string": "b", "new_string": "c", "replace_all": true}),
        json!("ok"),
    );
    let hunks = json!([{"oldStart": 4, "oldLines": 1, "newStart": 4, "newLines": 1, "lines": ["-b", "+c"]}]);
    assert_eq!(format_diff(&with_structured(edit.clone(), json!({"structuredPatch": hunks}))), "a Modified 4-b 4+c");
    assert_eq!(
        format_diff(&with_structured(edit, json!({"originalFile": "b\nx\nb"}))),
        "a Modified 1-b 1+c 2=x 3-b 3+c"
    );
}

#[test]
fn write_is_a_creation_only_if_the_result_says_so() {
    let write = |result| format_diff(&build_call("write_file", json!({"path": "a", "content": "x\ny"}), result));
    assert_eq!(write(wrap_mcp("Successfully wrote to a")), "a Overwritten 1+x 2+y");
    assert_eq!(write(json!({"type": "create", "originalFile": null, "structuredPatch": []})), "a Created 1+x 2+y");
    assert_eq!(write(json!("File created successfully at: a")), "a Created 1+x 2+y");
    assert_eq!(write(json!({"type": "create", "content": "z", "userModified": true})), "a Created 1+z");
    let edit = json!({"file_path": "a", "old_string": "", "new_string": "x"});
    let created = json!("Created new file: /r/a with provided content.");
    assert_eq!(format_diff(&build_call("replace", edit, created)), "a Created 1+x");
    assert_eq!(write(json!({"originalContent": "x\nz"})), "a Modified 1=x 2-z 2+y");
}

#[test]
fn patch_is_true_or_absent() {
    let apply = |patch: &str| format_diff(&build_call("apply_patch", json!({"patch": patch}), json!("ok")));
    let openai = "*** Begin Patch\n*** Delete File: a\n*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n*** Add File: d\n+z\n*** End Patch";
    assert_eq!(apply(openai), "a Deleted; c Moved(b) -x +y; d Created 1+z");
    let git = "diff --git a/a b/b\nrename from a\nrename to b\ndiff --git a/c b/c\ndeleted file mode 100644\n--- a/c\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";
    assert_eq!(apply(git), "b Moved(a); c Deleted 1-x");
    assert_eq!(apply("a.py\n```\n<<<<<<< SEARCH\nk\nx\n=======\nk\ny\n>>>>>>> REPLACE\n```"), "a.py Modified =k -x +y");
    assert_eq!(apply("------- SEARCH\nx\n=======\n+++++++ REPLACE"), "? Modified -x");
    for other in [
        "<<<<<<< SEARCH\nx\n=======\ny",
        "@@\n-a\nstray\n+b",
        "1c1\n< a\n---\n> b",
        "@@@ -1 -1 +1 @@@\n- a\n++b",
        "- a\n+ b",
    ] {
        assert_eq!(apply(other), "", "{other}");
    }
}

#[test]
fn only_applied_changes_count_and_each_file_once() {
    let edit =
        |path, is_dry_run| json!({"path": path, "edits": [{"oldText": "a", "newText": "b"}], "dryRun": is_dry_run});
    let calls = [
        build_call("edit_file", edit("./src/a.rs", false), json!("ok")),
        build_call("edit_file", edit("src/x/../a.rs", false), json!("ok")),
        build_call("edit_file", edit("dry.rs", true), json!("ok")),
        build_call("edit_file", edit("failed.rs", false), json!(r#"{"content": [], "isError": true}"#)),
        ToolCall {
            status: ToolCallStatus::AwaitingApproval,
            ..build_call("edit_file", edit("asked.rs", false), json!(null))
        },
    ];
    let mut tally = Tally::default();
    tally.update(&calls.iter().cloned().map(Shared::new).collect(), &ToolVariants::new());
    assert_eq!(tally.summary(&Locale::default()), "5 steps · Processed 1 file");
    assert_eq!(format_label(&calls[2]), "Previewed changes to dry.rs");

    let moved = build_call("move_file", json!({"source": "src/a.rs", "destination": "b.rs"}), json!("ok"));
    let segments: Paged<_> = calls.into_iter().chain([moved]).map(Segment::from).collect();
    let [file] = &changed_files(&segments, &ToolVariants::new())[..] else { panic!("expected one file") };
    assert_eq!((&*file.path, file.hunks.len(), file.net_change()), ("b.rs", 3, &FileChange::Moved("src/a.rs".into())));
}

#[test]
fn status_in_the_result_takes_precedence() {
    use DisplayStatus::*;
    let patch = ("apply_patch", json!({"input": "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"}));
    let edit = ("Edit", json!({"file_path": "a", "old_string": "x", "new_string": "y"}));
    let (read, shell) = (("read_file", json!({"path": "a"})), ("shell", json!({"command": "make"})));
    let mcp_error = json!({"content": [{"type": "text", "text": "ENOENT"}], "isError": true});
    let cases = [
        (&patch, json!("apply_patch verification failed: Failed to find expected lines"), Error),
        (&patch, json!("Exit code: 1\nWall time: 0 seconds\nOutput:\nFailed to write file"), Error),
        (&patch, json!("Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess."), Completed),
        (&patch, json!("patch rejected by user"), Rejected),
        (&patch, json!({"status": "failed"}), Error),
        (&patch, json!({"status": "completed", "error": null}), Completed),
        (&edit, json!("<tool_use_error>String to replace not found in file.</tool_use_error>"), Error),
        (&edit, json!("Error: EACCES"), Error),
        (&edit, json!({"error": {"message": "No match"}}), Error),
        (&edit, json!({"staged": true}), Error),
        (&edit, json!("error.rs was updated"), Completed),
        (&read, mcp_error.clone(), Error),
        (&read, json!("Error: the first line of a log"), Completed),
        (&("lookup", json!({})), mcp_error, Error),
        (&shell, json!("exec command rejected by user"), Rejected),
        (&shell, json!("Wall time: 1.5 seconds\naborted by user"), Aborted),
        (&shell, json!({"stdout": "", "stderr": "", "interrupted": true}), Aborted),
        (&shell, json!({"aggregatedOutput": null, "exitCode": null, "status": "declined"}), Rejected),
        (&shell, json!(r#"{"status": "failed"}"#), Completed),
    ];
    for ((name, input), result, expected) in cases {
        let serialized = if result.is_string() { result.clone() } else { json!(result.to_string()) };
        for result in [result, serialized] {
            let call = build_call(name, input.clone(), result.clone());
            assert_eq!(Outcome::of(&call, &ToolVariants::new()).status(&call), expected, "{name} {result}");
        }
    }
}

#[test]
fn codex_app_server_changes_have_diffs() {
    let changes = json!([
        {"path": "a", "kind": {"type": "add"}, "diff": "- milk\n"},
        {"path": "b", "kind": {"type": "delete"}, "diff": "+ eggs\n"},
        {"path": "c", "kind": {"type": "update", "move_path": "d"}, "diff": "@@ -3 +3 @@\n-x\n+y\n\n\nMoved to: d"},
        {"path": "e", "kind": {"type": "update", "move_path": null}, "diff": "@@ -1 +1 @@\n-x\n+y\n"},
    ]);
    let call = build_call("fileChange", json!({"changes": changes}), json!({"status": "completed"}));
    assert_eq!(format_diff(&call), "a Created 1+- milk; b Deleted 1-+ eggs; d Moved(c) 3-x 3+y; e Modified 1-x 1+y");
}

#[test]
fn absolute_and_relative_paths_are_one_file_if_a_result_says_so() {
    let count_files = |resolved_path: &str| {
        let edit = |path, result: &str| {
            build_call(
                "edit_file",
                json!({"path": path, "edits": [{"oldText": "a", "newText": "b"}]}),
                wrap_mcp(result),
            )
        };
        let diff = format!("```diff\nIndex: {resolved_path}\n====\n--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n```");
        let calls = [edit("/repo/src/a.rs", "ok"), edit("src/a.rs", &diff)];
        let mut tally = Tally::default();
        tally.update(&calls.iter().cloned().map(Shared::new).collect(), &ToolVariants::new());
        let segments: Paged<_> = calls.into_iter().map(Segment::from).collect();
        (tally.summary(&Locale::default()).to_string(), changed_files(&segments, &ToolVariants::new()).len())
    };
    assert_eq!(count_files("/repo/src/a.rs"), ("2 steps · Processed 1 file".to_owned(), 1));
    for resolved_path in ["/repo/cli/src/a.rs", "src/a.rs"] {
        assert_eq!(count_files(resolved_path), ("2 steps · Processed 2 files".to_owned(), 2));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(300) })]

    #[test]
    fn no_text_panics_a_parser(text in "(\x1b\\[[0-9;:]{0,9}[A-Km]|[0-9]{1,21}|[-+:台→L \t\r\n\x08\\\\]|@@ -|Output: |<<<< SEARCH\n){0,30}") {
        let input = json!({"command": "ls", "file_path": "a", "pattern": "p", "query": "q"});
        for name in ["Bash", "Read", "grep", "glob", "WebSearch"] {
            prop_assert!(format_view(name, input.clone(), json!(text)).len() <= 1);
        }
        prop_assert!(format_screen(&text).iter().all(|line| !line.contains('\x1b')));
        format_diff(&build_call("apply_patch", json!({"patch": text}), json!(text)));
    }
}
