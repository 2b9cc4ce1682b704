use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn diff(old: &str, new: &str) -> Hunk {
    Hunk::between(old, new, &mut Budget::default())
}

/// Each line with its sign and its changed words in brackets; a fold as `…` and its length.
fn sketch(hunk: &Hunk) -> Vec<String> {
    let line = |index| {
        let DiffLine { kind, text, .. } = hunk.line(index);
        let mut text = text.to_owned();
        for mark in hunk.marks(index).into_iter().rev() {
            text.insert(mark.end, ']');
            text.insert(mark.start, '[');
        }
        let sign = match kind {
            DiffLineKind::Add => '+',
            DiffLineKind::Remove => '-',
            DiffLineKind::Context => ' ',
        };
        format!("{sign}{text}")
    };
    let runs = hunk.runs(3).into_iter().flat_map(|run| match run {
        Run::Shown(lines) => lines.map(line).collect(),
        Run::Folded(lines) => vec![format!("…{}", lines.len())],
    });
    runs.collect()
}

fn numbered(count: usize, word: &str) -> String {
    (1..=count).map(|number| format!("{word} {number}\n")).collect()
}

fn side(hunk: &Hunk, without: DiffLineKind) -> Vec<&str> {
    hunk.lines().filter(|line| line.kind != without).map(|line| line.text).collect()
}

#[test]
fn one_word_in_forty_lines_is_one_change_whatever_the_line_ends() {
    let old = numbered(40, "line");
    let new = old.replace("line 20", "line twenty");
    for end in ["\n", "\r\n", "\r"] {
        let hunk = diff(&old.replace('\n', end), &new);
        let expected = "…16| line 17| line 18| line 19|-line [20]|+line [twenty]| line 21| line 22| line 23|…17";
        assert_eq!(sketch(&hunk).join("|"), expected);
        assert_eq!((hunk.added, hunk.removed, hunk.line_ends_differ), (1, 1, end != "\n"));
    }
}

#[test]
fn a_change_of_line_ends_alone_changes_no_line() {
    for (old, new) in [("a\r\nb\r\n", "a\nb\n"), ("a\nb", "a\nb\n"), ("a\nb\r\n", "a\nb\n")] {
        let hunk = diff(old, new);
        assert!(hunk.line_ends_differ && !hunk.has_changed_lines(), "{old:?}");
    }
    assert!(!diff("a\n", "a\n").line_ends_differ && !diff("a\n", "").line_ends_differ);
}

#[test]
fn other_line_ends_are_named_wherever_they_are() {
    assert!(diff("a\nb\r\nc\n", "x\nb\nc\n").line_ends_differ);
    assert!(!diff("a\nb\r\nc\n", "x\nb\r\nc\n").line_ends_differ);
    let hunks = read_patch("@@\n-a\r\n+a\n@@\n-b\r\n+c\r\n\n", None);
    assert_eq!(hunks.iter().map(|hunk| hunk.line_ends_differ).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_final_line_end_adds_no_line() {
    let counts = |old, new| (diff(old, new).added, diff(old, new).removed);
    assert_eq!(
        [counts("", "a\nb\n"), counts("", "a\nb"), counts("", ""), counts("", "\n")],
        [(2, 0), (2, 0), (0, 0), (1, 0)]
    );
}

#[test]
fn a_lost_byte_order_mark_is_marked() {
    assert_eq!(sketch(&diff("\u{feff}id,name\n", "id,name\n")), ["-[\u{feff}]id,name", "+id,name"]);
}

#[test]
fn words_are_marked_in_text_with_no_spaces() {
    assert_eq!(
        sketch(&diff("明日は台北で会議です", "明日は高雄で会議です")),
        ["-明日は[台北]で会議です", "+明日は[高雄]で会議です"]
    );
    assert_eq!(sketch(&diff("OK 👍🏻 done", "OK 👍🏿 done")), ["-OK [👍🏻] done", "+OK [👍🏿] done"]);
}

#[test]
fn unrelated_lines_get_no_marks() {
    assert_eq!(sketch(&diff("let total = 0;", "return (items);")), ["-let total = 0;", "+return (items);"]);
}

#[test]
fn a_line_is_paired_with_the_one_most_like_it() {
    let hunk = diff("let limit = 10;", "// Raised for exports.\nlet limit = 50;");
    assert_eq!(sketch(&hunk), ["-let limit = [10];", "+// Raised for exports.", "+let limit = [50];"]);
}

#[test]
fn a_large_edit_keeps_the_lines_that_stay() {
    let old = numbered(20_000, "line");
    let hunk = Hunk::between(&old, &old.replace("00\n", "00!\n"), &mut Budget::default());
    assert!(hunk.is_coarse || (hunk.added, hunk.removed) == (200, 200));
    assert_eq!(side(&hunk, DiffLineKind::Add), lines_of(&old));
}

#[test]
fn out_of_time_the_diff_is_coarse_and_still_true() {
    let old = numbered(1000, "line");
    let new: String = old.lines().rev().flat_map(|line| [line, "\n"]).collect();
    let hunk = Hunk::between(&old, &new, &mut Budget::spent());
    assert!(hunk.is_coarse);
    assert_eq!((side(&hunk, DiffLineKind::Add), side(&hunk, DiffLineKind::Remove)), (lines_of(&old), lines_of(&new)));
}

fn patch(text: &str) -> Vec<String> {
    let describe = |hunk: Hunk| format!("{}: {}", hunk.path.as_deref().unwrap_or("?"), sketch(&hunk).join("|"));
    read_patch(text, None).into_iter().map(describe).collect()
}

#[test]
fn a_git_patch_is_read_by_file_whatever_its_line_ends() {
    let text = "diff --git a/q.sql b/q.sql\nindex 1..2\n--- a/q.sql\n+++ b/q.sql\n@@ -1,3 +1,3 @@\n--- old\n+++ new\n\n end\n\
        @@ -9 +9 @@\n-x\n+y\n\
        diff --git a/a b.png b/c d.png\nrename from a b.png\nrename to c d.png\n\
        --- \"a/\\345\\217\\260.md\"\t2024-01-01\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n\\ No newline at end of file\n";
    let expected = ["q.sql: --- old|+++ new| | end", "q.sql: -x|+y", "c d.png: ", "台.md: -gone"];
    assert_eq!(patch(text), expected);
    assert_eq!(patch(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
    assert!(read_patch(text, None).iter().all(|hunk| !hunk.line_ends_differ));
}

#[test]
fn a_patch_says_when_it_adds_the_final_line_end() {
    let differs = |text| read_patch(text, None)[0].line_ends_differ;
    assert!(differs("@@\n-a\n\\ No newline\n+a\n") && differs("@@\n-a\n+a\n\\ No newline\n"));
    assert!(!differs("@@\n-a\n\\ No newline\n+b\n\\ No newline\n"));
}

#[test]
fn patches_as_models_write_them_are_read() {
    let openai = "*** Begin Patch\n*** Delete File: a\n*** Add File: b\n+new\n*** Update File: c\n@@ fn f\n-x\n+y\n*** End Patch";
    assert_eq!(patch(openai), ["a: ", "b: +new", "c: -x|+y"]);
    assert_eq!(patch("```diff\n--- a/f\n+++ b/f\n-x\n+y\n```\n- A note"), ["f: -x|+y"]);
    assert_eq!(patch("@@\n-x\n+y"), ["?: -x|+y"]);
    assert!(patch("台北 is not a patch").is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn a_diff_holds_both_texts(old in "[ab 台👍\u{200d}\r\n]{0,60}", new in "[ab 台👍\u{200d}\r\n]{0,60}") {
        let hunk = diff(&old, &new);
        prop_assert_eq!(side(&hunk, DiffLineKind::Add), lines_of(&old));
        prop_assert_eq!(side(&hunk, DiffLineKind::Remove), lines_of(&new));
        prop_assert_eq!(hunk.has_changed_lines() || hunk.line_ends_differ, old != new);
        prop_assert!(sketch(&hunk).len() <= hunk.lines().count());
    }
}
