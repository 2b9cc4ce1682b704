//! What Markdown costs in a reply of 4 KB and in one of 400 KB: `cargo bench --bench markdown`.

mod timing;

use yew_chatbot::{Text, internals::Document};

const SIZES: [usize; 2] = [4_000, 400_000];
const CHARS_PER_DELTA: usize = 16;

const MIXED: &str = "## The cache\n\nEach request **reads the index** before it moves the `queue_value`, and the \
    [worker](https://example.com/worker) keeps *every* stale record until the next session checks it.\n\n\
    - The first client sends a **whole** buffer.\n- The next one returns `result_option`.\n\n\
    | Name | Meaning | Time |\n| --- | --- | ---: |\n| `cache` | keeps the record | 12 ms |\n\n\
    ```rust\nfn update() {\n    let value = read(1);\n}\n```\n\n設定を**「保存」**してから、接続を確認します。\n\n> So it goes.\n\n";

/// A name, how the reply opens, and what it then repeats.
const SHAPES: [(&str, &str, &str); 7] = [
    ("mixed", "", MIXED),
    ("one paragraph", "", "Each request **reads the index** before it moves the `queue`. "),
    ("one fence", "```rust\n", "    let value = read_index(42);\n"),
    ("one list", "", "- The client sends a **whole** buffer.\n"),
    ("one table", "| Name | Time |\n| --- | ---: |\n", "| `cache` | 12 ms |\n"),
    ("one quote", "", "> The worker keeps every record.\n>\n"),
    ("fence in a list", "1. Run:\n   ```sh\n", "   cargo test --all-features\n"),
];

fn main() {
    println!("{:16}{:>30}{:>30}", "", "µs per delta, streamed", "µs per KB, in one chunk");
    println!("{:16}{}", "", format!("{:>12}{:>10}{:>8}", "4 KB", "400 KB", "ratio").repeat(2));
    for (name, opening, part) in SHAPES {
        let sources = SIZES.map(|size| opening.to_owned() + &part.repeat(size.div_ceil(part.len())));
        print!("{name:16}");
        for cost in [per_delta, per_kilobyte] {
            let [short, long] = sources.each_ref().map(|source| cost(source) * 1e6);
            print!("{short:12.1}{long:10.1}{:8.2}", long / short);
        }
        println!();
    }
}

/// Includes the last, whole parse.
fn per_delta(source: &str) -> f64 {
    let chars: Vec<char> = source.chars().collect();
    let deltas: Vec<String> = chars.chunks(CHARS_PER_DELTA).map(String::from_iter).collect();
    let time = timing::median(|| {
        let (mut document, mut text) = (Document::default(), Text::default());
        for delta in &deltas {
            text.push(delta);
            document.update(&text, true);
        }
        document.update(&text, false);
        document
    });
    time.as_secs_f64() / deltas.len() as f64
}

fn per_kilobyte(source: &str) -> f64 {
    let text = Text::from(source);
    let time = timing::median(|| {
        let mut document = Document::default();
        document.update(&text, true);
        document
    });
    time.as_secs_f64() * 1000.0 / source.len() as f64
}
