//! The stopwatch that the native benchmarks share.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

const FEWEST_RUNS: usize = 3;
const SHORTEST_MEASUREMENT: Duration = Duration::from_millis(300);

/// The median time that `work` takes, over enough runs to be steady.
pub fn median<T>(mut work: impl FnMut() -> T) -> Duration {
    let began = Instant::now();
    let mut times = Vec::new();
    while times.len() < FEWEST_RUNS || began.elapsed() < SHORTEST_MEASUREMENT {
        let start = Instant::now();
        black_box(work());
        times.push(start.elapsed());
    }
    times.sort();
    times[times.len() / 2]
}
