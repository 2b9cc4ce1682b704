use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::{Document, Kind, Node};
use crate::model::{Paged, Text};

/// The tree on one line, with `¦` where text was cut into pieces.
fn outline(nodes: &Paged<Node>) -> String {
    let mut line = String::new();
    let mut follows_text = false;
    for Node { kind, children } in nodes.iter() {
        let is_text = matches!(kind, Kind::Text(_) | Kind::Lines(_));
        if std::mem::replace(&mut follows_text, is_text) && is_text {
            line.push('¦');
        }
        let inside = outline(children);
        line += &match kind {
            Kind::Text(text) | Kind::Lines(text) | Kind::ColouredLines(text, _) => text.to_string(),
            Kind::Paragraph => format!("p({inside})"),
            Kind::Heading(level) => format!("h{level}({inside})"),
            Kind::Quote => format!("quote({inside})"),
            Kind::Alert(kind) => format!("alert:{kind:?}({inside})"),
            Kind::Footnote(label) => format!("footnote:{label}({inside})"),
            Kind::FootnoteReference(label) => format!("‹ref {label}›"),
            Kind::Citation { number, text } => format!("‹cite {number} {text}›"),
            Kind::Element(tag) => format!("‹{tag} {inside}›"),
            Kind::List(None) => format!("ul({inside})"),
            Kind::List(Some(first)) => format!("ol{first}({inside})"),
            Kind::Item { is_checked: None } => format!("li({inside})"),
            Kind::Item { is_checked: Some(is_checked) } => format!("{}({inside})", if *is_checked { '☑' } else { '☐' }),
            Kind::CodeBlock { language, is_growing } => {
                format!("pre:{language}({inside}{})", if *is_growing { "…" } else { "" })
            }
            Kind::Table => format!("table({inside})"),
            Kind::Row => format!("tr({inside})"),
            Kind::Cell { is_head, .. } => format!("{}({inside})", if *is_head { "th" } else { "td" }),
            Kind::Rule => "hr".into(),
            Kind::Code(code) => format!("‹code {code}›"),
            Kind::Maths { tex, is_display, .. } => format!("‹{} {tex}›", if *is_display { "display" } else { "maths" }),
            Kind::Strong => format!("‹b {inside}›"),
            Kind::Emphasis => format!("‹i {inside}›"),
            Kind::Strikethrough => format!("‹s {inside}›"),
            Kind::Link(url) => format!("‹a {url} {inside}›"),
            Kind::Image(url) => format!("‹img {url} {inside}›"),
            Kind::TooDeep(_) => "‹too deep›".into(),
        };
    }
    line
}

fn at_once(source: &str, is_streaming: bool) -> String {
    let mut document = Document::default();
    document.update(&source.into(), is_streaming);
    outline(document.blocks())
}

/// Streams `source` in deltas of `size` characters, showing the document to `watch` after each.
fn stream(source: &str, size: usize, mut watch: impl FnMut(&Document)) -> Document {
    let (mut document, mut text) = (Document::default(), Text::default());
    for delta in source.chars().collect::<Vec<_>>().chunks(size) {
        text.push(&String::from_iter(delta));
        document.update(&text, true);
        watch(&document);
    }
    document.update(&text, false);
    document
}

#[track_caller]
fn reads(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(at_once(source, false), *expected, "{source}");
    }
}

/// Each source is one paragraph that shows just what was written, at the end and at every moment before.
#[track_caller]
fn stays_plain(sources: &[&str]) {
    for source in sources {
        let finished = stream(source, 1, |document| {
            let shown = outline(document.blocks());
            let shown = shown.strip_prefix("p(").and_then(|shown| shown.strip_suffix(')')).unwrap_or(&shown);
            assert!(source.starts_with(shown), "{source} showed {shown}");
        });
        assert_eq!(outline(finished.blocks()), format!("p({source})"));
    }
}

#[test]
fn blocks_are_read() {
    reads(&[
        ("# Title\none\ntwo\n\n---\n> said", "h1(Title)p(one\ntwo)hrquote(p(said))"),
        ("3. a\n4. b\n   - c", "ol3(li(p(a))li(p(b)ul(li(p(c)))))"),
        ("- \\\nlate", "ul(li(p(\nlate)))"),
        ("- [x] done\n- [ ] next", "ul(☑(p(done))☐(p(next)))"),
        ("- [x] done\n\n- [ ] next", "ul(☑(p(done))☐(p(next)))"),
        ("| a | b |\n|---|--:|\n| 1 |", "table(tr(th(a)th(b))tr(td(1)td()))"),
        ("```rust,no_run\r\nlet a;\r\n```", "pre:rust(let a;\n)"),
        ("See [it][1].\n\n[1]: https://example.com", "p(See ‹a https://example.com it›.)"),
    ]);
}

#[test]
fn a_long_text_is_taken_in_by_a_bounded_number_of_steps_and_ends_as_the_whole() {
    for (repeats, expected_steps) in [(10, 1..=1), (40, 3..=3), (1100, 64..=65)] {
        let paragraph = "長".repeat(330) + "**「儲存」**, see [it][1].\n\n";
        let source = paragraph.repeat(repeats) + "[1]: https://example.com";
        let (mut document, text) = (Document::default(), Text::from(source.as_str()));
        let steps = 1 + std::iter::repeat_with(|| document.step_towards(&text, false)).take_while(|more| *more).count();
        assert!(expected_steps.contains(&steps), "{steps} steps for {repeats}");
        assert_eq!(outline(document.blocks()), at_once(&source, false));
    }
}

#[test]
fn emphasis_works_beside_cjk_punctuation() {
    reads(&[
        ("請按**「儲存」**按鈕", "p(請按‹b 「儲存」›按鈕)"),
        ("**締切は明日です。**忘れずに", "p(‹b 締切は明日です。›忘れずに)"),
        ("**重要：**請確認。これは**「大事」**です", "p(‹b 重要：›請確認。これは‹b 「大事」›です)"),
        ("請用**`cargo`**和**\"引號\"**與*（斜體）*字", "p(請用‹b ‹code cargo››和‹b \"引號\"›與‹i （斜體）›字)"),
        ("**스크립트(script)**라고", "p(‹b 스크립트(script)›라고)"),
        ("中**_a_**文 _**中**_", "p(中‹b ‹i a››文 ‹i ‹b 中››)"),
        ("これは~~「誤り」~~です", "p(これは‹s 「誤り」›です)"),
        (">**「引用」**です", "quote(p(‹b 「引用」›です))"),
        ("|**「甲」**乙|\n|-|", "table(tr(th(‹b 「甲」›乙)))"),
        (r"甲\*「乙」\*丙", "p(甲*「乙」*丙)"),
        ("a**\"b\"**c", "p(a**\"b\"**c)"),
    ]);
}

#[test]
fn code_comes_out_as_it_was_written() {
    let code = r"按**「a」**鈕 ~1~ $a$ $4 \(x\) \[y + 1\] <b> [k]: v";
    reads(&[
        (&format!("`{code}`"), &format!("p(‹code {code}›)")),
        (&format!("```\n{code}\n$$\n- 1\n$$\n```"), &format!("pre:({code}\n$$\n- 1\n$$\n)")),
    ]);
}

#[test]
fn everyday_characters_stay_what_they_are() {
    stays_plain(&["3~5日、8~9日", "約 ~10 分、受付 9:00~ 開始", "order_line_id", "2 * 3 and 2*4", "長*寬", "好~~的"]);
    stays_plain(&[
        "$4 or $9",
        "$4-$9",
        "4$/9$",
        "US$5、NT$150",
        "$HOME/$USER",
        "Cafe: $$\nBar: $$",
        "items[i] or [0].",
    ]);
    reads(&[("**$4** or **$9**", "p(‹b $4› or ‹b $9›)"), (r"as in \[12\]", "p(as in ‹cite 12 [12]›)")]);
    reads(&[("5*3*2 and *4*2*, `1*2`", "p(5*3*2 and ‹i 4*2›, ‹code 1*2›)")]);
    reads(&[("[注意]: 請先備份", "p([注意]: 請先備份)")]);
}

#[test]
fn code_and_paths_without_backticks_lose_nothing() {
    let sources = ["edit __init__.py or a/__tests__/b.js", "f.__doc__ and __str__()", "rows[0](x) or a[i][j](y)"];
    let sources = sources.into_iter().chain([r"src\__init__.py", r"src\__tests__\a.js"]);
    for source in sources.chain([r"open C:\Users\.config\_old\(1)", r"C:\a\ and D:\b\*.txt"]) {
        reads(&[(source, &format!("p({source})"))]);
    }
    reads(&[
        ("__bold__. Then `__init__.py`", "p(‹b bold›. Then ‹code __init__.py›)"),
        (r"C:\\Users\\a\_b and \_", r"p(C:\Users\a_b and _)"),
        ("see[1](https://example.com)", "p(see‹a https://example.com 1›)"),
    ]);
}

#[test]
fn html_is_text() {
    reads(&[("|a<br>b `<br>`|\n|-|\n\nc<br>d", "table(tr(th(a\nb ‹code <br>›)))p(c<br>d)")]);
    stays_plain(&["Vec<Order>", "a < b && c", "<img src=x onerror=alert(1)>", "Vec<std::path::Path>", "<!-- note -->"]);
    reads(&[("<div>\n**bold**\n</div>", "p(<div>\n‹b bold›\n</div>)")]);
}

#[test]
fn formulas_are_found() {
    reads(&[
        (r"so $x^2$, \( a*b*c \) and\(y\)\(z\)", "p(so ‹maths x^2›, ‹maths a*b*c› and‹maths y›‹maths z›)"),
        ("$$a$$\nso", "p(‹display a›so)"),
        ("面積は$r^2$です", "p(面積は‹maths r^2›です)"),
        ("$$\na\n=\n- b < c\n$$", "p(‹display a\n=\n- b < c›)"),
        ("- so\n  \\[\n  a \\\\[2mm] b\n  \\]", "ul(li(p(so\n‹display a \\\\[2mm] b›)))"),
    ]);
}

#[test]
fn bare_addresses_end_where_the_sentence_goes_on() {
    for (source, url) in [
        ("詳見https://example.com/a。謝謝", "https://example.com/a"),
        ("https://example.com/aを参照", "https://example.com/a"),
        ("(see http://example.com/a_(b)).", "http://example.com/a_(b)"),
        ("“https://example.com/~me?a=1&b=$2”", "https://example.com/~me?a=1&b=$2"),
    ] {
        assert_eq!(at_once(source, false), format!("p({})", source.replace(url, &format!("‹a {url} {url}›"))));
    }
    reads(&[
        ("[https://a.example](https://b.example)", "p(‹a https://b.example https://a.example›)"),
        ("<me@example.com>", "p(‹a mailto:me@example.com me@example.com›)"),
        (r"[a](https://example.com/\(b\))", "p(‹a https://example.com/(b) a›)"),
    ]);
}

#[test]
fn half_written_syntax_is_drawn_as_what_it_will_be() {
    for (source, expected) in [
        ("so **very", "p(so ‹b very›)"),
        ("請按**「儲", "p(請按‹b 「儲›)"),
        ("run `a *b", "p(run ‹code a *b›)"),
        ("see [the **terms**](https://exa", "p(see the ‹b terms›)"),
        ("take *args", "p(take args)"),
        ("text\n-", "p(text)"),
        ("12", ""),
        ("2 3 5", "p(2 3 5)"),
        ("```sh\nls *.rs\n``", "pre:sh(ls *.rs\n…)"),
        ("```sh\nls\n```\n", "pre:sh(ls\n)"),
    ] {
        assert_eq!(at_once(source, true), expected, "{source}");
    }
}

#[test]
fn no_mark_shows_while_well_formed_text_streams() {
    let source = "## Plan\n\nUse **bold**, *this*, _that_, ***both***, ~~old~~, `code`, **`both`** and \
        [a link](https://example.com/a).\n\n1. 請按**「儲存」**按鈕\n- [x] done ![chart](https://example.com/c.png)\n\n\
        Then\n| a | b |\n| :-- | --: |\n| **c** | d |\n\n```rust\nlet a;\n```\n\n$$\nx\n$$\n\n> so \\(y\\) holds\n\n---\n";
    let mut before = String::new();
    stream(source, 1, |document| {
        let shown: String = document.blocks().iter().map(Node::plain_text).collect();
        let shown = shown.replace(['\n', ' ', '!'], "");
        assert!(!shown.contains(|c| "#*_~`[]()|-$\\>".contains(c)), "{shown}");
        assert!(shown.starts_with(&before), "{before} became {shown}");
        before = shown;
    });
}

/// Asserts the final tree of each source, and that streaming it is consistent at every character.
#[track_caller]
fn assert_streamed_outlines(cases: &[(&str, &str)]) {
    reads(cases);
    cases.iter().for_each(|(source, _)| Document::assert_stream_consistency(source, 1, true));
}

#[test]
fn bookmark_stays_outside_display_formulas() {
    assert_streamed_outlines(&[
        ("so $$\na\n- b\n- c\n- d\n$$", "p(so ‹display a\n- b\n- c\n- d›)"),
        ("so \\[a\n# b\n# c\n\\]", "p(so ‹display a\n# b\n# c›)"),
        (
            "|a|\n|-|\n$$\nb\n- c\nd\n$$\ne\nf\n",
            "table(tr(th(a))tr(td($$))tr(td(b))tr(td(- c))tr(td(d))tr(td($$))tr(td(e))tr(td(f)))",
        ),
        ("a\n\r$$\nb\n$$", "p(a)p(‹display b›)"),
    ]);
}

#[test]
fn markdown_fence_contains_nested_fences() {
    assert_streamed_outlines(&[
        ("```markdown\n# A\n```bash\nls\n```\nB\n```\n\nC", "pre:markdown(# A\n```bash\nls\n```\nB\n)p(C)"),
        ("```md\nRun:\n```\nls\n```\n```\nC", "pre:md(Run:\n```\nls\n```\n)p(C)"),
        ("```md\r\n```md\r\n```sh\r\n```\r\n```\r\n```\r\nC", "pre:md(```md\n```sh\n```\n```\n)p(C)"),
        ("1. ```md\n   ```sh\n   ls\n   ```\n   ```\n2. C", "ol1(li(pre:md(```sh\nls\n```\n))li(p(C)))"),
        ("> ```md\n> ```sh\n> ```\n> ```\n\nC", "quote(pre:md(```sh\n```\n))p(C)"),
    ]);
}

#[test]
fn well_formed_fences_close_as_in_commonmark() {
    assert_streamed_outlines(&[
        ("```md\n# A\n```\n\nB\n```sh\nls\n```\nC", "pre:md(# A\n)p(B)pre:sh(ls\n)p(C)"),
        ("```md\n# A\n```\n```sh\nls\n```\nC", "pre:md(# A\n)pre:sh(ls\n)p(C)"),
        ("````md\n```sh\n````\nC", "pre:md(```sh\n)p(C)"),
        ("```text\n```sh\n```\nC", "pre:text(```sh\n)p(C)"),
        ("> ```md\n\n```sh\nls\n```\nC", "quote(pre:md())pre:sh(ls\n)p(C)"),
        ("- ```md\n\n```sh\nls\n```\nC", "ul(li(pre:md(\n)))pre:sh(ls\n)p(C)"),
    ]);
}

#[test]
fn table_rows_keep_literal_pipes_and_excess_cells() {
    for (row, expected_cells) in [
        ("| `a | b` | c |", "td(‹code a | b›)td(c)"),
        ("``a`||`b`` | c", "td(‹code a`||`b›)td(c)"),
        (r"| `a \| b` | c |", "td(‹code a | b›)td(c)"),
        (r"| $|x|$ | \(P(A|B)\) |", "td(‹maths |x|›)td(‹maths P(A|B)›)"),
        ("| type | string | null |", "td(type)td(string | null)"),
        ("| Price ($) | Tax ($) |", "td(Price ($))td(Tax ($))"),
        ("| $$ | $$ |", "td($$)td($$)"),
        ("| ` | ` |", "td(`)td(`)"),
    ] {
        let source = format!("| a | b |\n|---|---|\n| - |\n{row}\n");
        assert_streamed_outlines(&[(&source, &format!("table(tr(th(a)th(b))tr(td(-)td())tr({expected_cells}))"))]);
    }
    assert_streamed_outlines(&[("> | `a|b` | c |\n> |-|-|\n", "quote(table(tr(th(‹code a|b›)th(c))))")]);
    assert_eq!(at_once("|a|b|\n|-|-|\n| `c | d", true), "table(tr(th(a)th(b))tr(td(‹code c | d›)td()))");
}

#[test]
fn long_line_changes_its_block_kind_in_mid_stream() {
    let words = "word ".repeat(400);
    for source in [format!("| {words}| b |\n|---|---|\n| c | d |\n| e | f |\n"), format!("a\n```{words}` b")] {
        Document::assert_stream_consistency(&source, 20, true);
    }
}

#[test]
fn github_extensions_are_parsed() {
    assert_streamed_outlines(&[
        (
            "A[^1] B![^note]\n\n[^1]: One\n[^note]: Two\n\n    More",
            "p(A‹ref 1› B!‹ref note›)footnote:1(p(One))footnote:note(p(Two)p(More))",
        ),
        ("[^1]: https://example.com", "footnote:1(p(‹a https://example.com https://example.com›))"),
        ("[^1]: [^2]: A\n\nB", "footnote:1()footnote:2(p(A))p(B)"),
        ("match [^a-z] or [^0]", "p(match [^a-z] or [^0])"),
        ("> [!WARNING]\n> Hot\n>\n> Very\n>\n> So", "alert:Warning(p(Hot)p(Very)p(So))"),
        ("H<sub>2</sub>O, m<sup>2</sup>, <kbd>Page Up</kbd>", "p(H‹sub 2›O, m‹sup 2›, ‹kbd Page Up›)"),
        ("<details>\n<summary>Log</summary>\n\nText\n\n</details>", "p(‹strong Log›)p(Text)"),
        ("<details><summary><b>Log</b></summary>\nText\n</details>", "p(‹strong Log›\nText\n)"),
        ("the <sub> and <details> tags, `<sup>2</sup>`", "p(the <sub> and <details> tags, ‹code <sup>2</sup>›)"),
        ("<kbd onclick=x>a</kbd>", "p(<kbd onclick=x>a</kbd>)"),
        ("www.example.com, /var/www.old", "p(‹a https://www.example.com www.example.com›, /var/www.old)"),
    ]);
}

#[test]
fn unfinished_github_syntax_is_hidden() {
    let source = "A[^1] H<sub>2</sub>O\n\n> [!NOTE]\n> B\n\n<details>\n<summary>C</summary>\n\n</details>\n\n[^1]: D\n";
    stream(source, 1, |document| {
        let text: String = document.blocks().iter().map(Node::plain_text).collect();
        assert!("A H2OBCD".starts_with(text.trim_end()), "{text}");
    });
}

#[test]
fn citations_are_parsed_outside_code_and_links() {
    assert_streamed_outlines(&[
        ("Tea[1][2]. **So [3]**", "p(Tea‹cite 1 [1]›‹cite 2 [2]›. ‹b So ‹cite 3 [3]››)"),
        ("[1, 2] and [^3]", "p([‹cite 1 1›, ‹cite 2 2›]¦ and ‹cite 3 [^3]›)"),
        ("`a[1]` $b[1]$ [[1]](https://a.example)", "p(‹code a[1]› ‹maths b[1]› ‹a https://a.example [1]›)"),
        ("```\na[1]\n```", "pre:(a[1]\n)"),
        ("[0] [01] [2024] [+1] [1, a] [1,] []", "p([0] [01] [2024] [+1] [1, a] [1,] [])"),
    ]);
}

#[test]
fn windows_paths_keep_their_backslashes() {
    for path in [
        r"C:\.config",
        r"c:\users\_old",
        r"C:\$Recycle.Bin",
        r"C:\Program Files\_old",
        r"\\server\share\#1",
        r"\\wsl$\Ubuntu",
        r".\_build",
        r"..\..\a",
        r"~\.ssh",
        r"%APPDATA%\_cache",
        r"$env:USERPROFILE\.cargo",
        r"src\__tests__\a.js",
        r"資料\_old\報告",
    ] {
        assert_streamed_outlines(&[(&format!("open {path} now"), &format!("p(open {path} now)"))]);
    }
    reads(&[
        (r"a\_b\_c, 1\. \*d\* \$5 \\", r"p(a_b_c, 1. *d* $5 \)"),
        (r"\(\alpha\)\(\beta\)", r"p(‹maths \alpha›‹maths \beta›)"),
    ]);
}

#[test]
fn each_block_has_its_own_direction() {
    for (source, expected_directions) in [
        ("Hello\n\nمرحبا\n\n42\n\n# שלום", [false, true, false, true]),
        (
            "`npm install` ثم\n\n- **React**: مكتبة للواجهات\n\n> The word سلام means peace\n\n日本語",
            [true, true, false, false],
        ),
    ] {
        let mut document = Document::default();
        document.update(&source.into(), false);
        assert_eq!(document.blocks().iter().map(Node::is_right_to_left).collect::<Vec<_>>(), expected_directions);
    }
}

#[test]
fn deep_nesting_is_shown_as_its_source() {
    for source in ["> ".repeat(20_000) + "a", "- ".repeat(20_000) + "a", "*a ".repeat(9000) + &" b*".repeat(9000)] {
        assert_eq!(at_once(&source, false).matches("‹too deep›").count(), 1);
        assert_eq!(at_once(&source, true).matches("‹too deep›").count(), 1);
    }
}

#[test]
fn only_the_end_of_a_long_block_is_parsed_again_and_its_start_is_never_redrawn() {
    for (opening, part) in [
        ("", "A **short** one.\n\n"),
        ("", "One *long* line at $4. "),
        ("", "句読点のある**長い**文。"),
        ("", "many lines\n"),
        ("Primes: ", "2 3 5 7 11 13 "),
        ("```rust\n", "let a = 1;\n"),
        ("", "7. item\n"),
        ("- [x] outer\n", "\t- inner\n"),
        ("| a | b |\n|---|--:|\n", "| c | d |\n"),
        ("", "> said\n>\n"),
        ("```markdown\n```sh\n", "ls\n"),
        ("```md\n", "Run:\n```\nls\n```\n"),
        ("| a | b |\n|---|---|\n", "| `c|d` | e |\n"),
        ("> [!TIP]\n", "> said\n>\n"),
        ("> [!TIP]\n", "A *lazy* continuation. "),
        ("", "[^1]: note\n"),
        ("[^1]: note\n", "\n    more\n"),
        ("", "Cited [1, 2] with <kbd>Page Up</kbd> "),
        ("", "$$\na\n$$\n\n"),
        ("```sh\n", "echo $$\n"),
        ("1. > Run:\n   > ```\n", "   > ls\n"),
    ] {
        let source = opening.to_owned() + &part.repeat(600);
        let mut last = Paged::default();
        let finished = stream(&source, 23, |document| {
            let unsettled = document.text.len() - document.bookmark.offset + document.bookmark.context.len();
            assert!(unsettled < 1700, "{unsettled} bytes of {part}");
            last = document.blocks().clone();
        });
        assert_eq!(outline(&last), at_once(&source, true), "{part}");

        let (mut before, mut after) = (&last, finished.blocks());
        while before.len() < 12 {
            (before, after) = (&before.last().unwrap().children, &after.last().unwrap().children);
        }
        let first_change = after.next_change(before, 0).unwrap_or(before.len());
        assert!(first_change + 2 >= before.len(), "finishing redrew {part} from {first_change}");
    }
}

#[test]
fn a_replaced_text_keeps_the_blocks_that_are_the_same() {
    let mut document = Document::default();
    document.update(&"one\n\ntwo\n\nthree\n".into(), true);
    let first = document.blocks().get(0).cloned();
    document.update(&"one\n\nmore".into(), true);
    assert_eq!((outline(document.blocks()).as_str(), document.blocks().get(0)), ("p(one)p(more)", first.as_ref()));
}

fn sources(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

#[rustfmt::skip]
const SYNTAX: &[&str] = &[
    "\n", "\n", "\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "a", "word ", "中", "「", "。", "- ", "* ", "1. ", "2) ", "> ", ">",
    "# ", "---", "===", "```", "```rust\n", "~~~", "1\n2\n3\n4\n5\n6\n7\n8\n", "| a | b |\n", "|---|---|\n", "|", "[x] ", "*", "**",
    "_", "~", "~~", "`", "[", "]", "](", ")", "![", "https://example.com", "<b>", "&amp;", "\\", "$",
    "```md\n", "\n```\n", "| `a|b` | c |\n", "[1]", "[^1]", "[^1]: ", "> [!NOTE]\n", "<sub>", "</sub>", "<details>", "C:\\", "www.",
];
/// Syntax with which later text can change the meaning of earlier blocks, and characters that we use ourselves.
const FAR_REACHING: &[&str] =
    &["$$", r"\[", r"\]", r"\(", r"\)", "[a]", "\n[a]: https://example.com\n", "\r", "\u{FDD0}"];
/// Block markers, and inline syntax that is closed within the element.
#[rustfmt::skip]
const CLOSED_SYNTAX: &[&str] = &[
    "\n", "\n\n", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n# ", "\n===\n", "\n```\n", "\n| a | b |\n|---|---|\n", " | ", " **a b** ",
    " *a b* ", " `a b` ", " [a b](https://example.com) ", " https://example.com ", " $a + b$ ", "\n$$\na\n- b\n$$\n", " &amp; ",
    "\n```md\n", " [1, 2] ", " [^1] ", "\n[^1]: ", "\n> [!NOTE]\n> ", " <kbd>a b</kbd> ", " `a | b` ",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_stream_looks_at_every_offset_as_if_it_had_come_in_one_piece(source in sources(SYNTAX, 40)) {
        stream(&source, 1, |document| assert_eq!(outline(document.blocks()), at_once(&document.text.read(), true)));
    }

    #[test]
    fn long_stream_has_blocks_of_fresh_parse_after_every_delta(parts in prop::collection::vec(sources(SYNTAX, 4), 0..6)) {
        Document::assert_stream_consistency(&parts.join(&"long 長い ".repeat(60)), 150, false);
    }

    #[test]
    fn long_stream_of_short_spans_equals_fresh_parse_after_every_delta(
        parts in prop::collection::vec(sources(CLOSED_SYNTAX, 4), 0..12),
    ) {
        Document::assert_stream_consistency(&parts.join(&" long 長い ".repeat(25)), 150, true);
    }

    #[test]
    fn stream_with_far_reaching_syntax_equals_fresh_parse_after_every_delta(
        parts in prop::collection::vec(prop_oneof![sources(SYNTAX, 8), sources(FAR_REACHING, 3)], 0..12),
        delta_char_count in 1_usize..5,
    ) {
        Document::assert_stream_consistency(&parts.concat(), delta_char_count, false);
    }
}
