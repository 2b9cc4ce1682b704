//! What a diff costs, for edits of 2,000 lines and of 20,000: `cargo bench --bench diff`.

mod timing;

use yew_chatbot::internals::{Budget, Hunk};

const SIZES: [usize; 2] = [2_000, 20_000];

/// A name, and which line stands at each position after the edit, given the number of lines before it.
type Edit = (&'static str, fn(usize, usize) -> usize);

const EDITS: [Edit; 6] = [
    ("one line", |at, size| if at == size / 2 { at + size } else { at }),
    ("every tenth line", |at, size| if at % 10 == 0 { at + size } else { at }),
    ("all lines new", |at, size| at + size),
    ("halves swapped", |at, size| (at + size / 2) % size),
    ("reversed", |at, size| size - 1 - at),
    ("shuffled", |at, size| at * 7919 % size),
];

fn main() {
    println!("{:18}{:>22}{:>22}", "ms per diff", "2,000 lines", "20,000 lines");
    for (name, edit) in EDITS {
        print!("{name:18}");
        for size in SIZES {
            let (old, new) = (code(0..size), code((0..size).map(|at| edit(at, size))));
            let diff = || Hunk::between(&old, &new, &mut Budget::default());
            let milliseconds = timing::median(diff).as_secs_f64() * 1000.0;
            print!("{milliseconds:15.2}{:7}", if diff().is_coarse { " coarse" } else { "" });
        }
        println!();
    }
}

/// Some lines recur, as in real code.
fn code(lines: impl Iterator<Item = usize>) -> String {
    let line = |number| match number % 8 {
        6 => "    }\n".to_owned(),
        7 => "\n".to_owned(),
        _ => format!("        let value_{number} = read_index({number}, &options)?;\n"),
    };
    lines.map(line).collect()
}
