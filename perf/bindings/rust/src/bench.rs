//! Times contenders against each other by the rule in perf/harness/timing.py, and prints rows.

use std::time::Instant;

use crate::Result;

const FEWEST_ROUNDS: usize = 3;
const DEFAULT_SECONDS: f64 = 0.25;

#[derive(Clone, Copy)]
pub struct Timing {
    /// The median.
    pub microseconds: f64,
    /// The interquartile range over the median.
    pub spread: f64,
}

/// The time of `run(k)` for each of `N` contenders. They take turns to start a round.
pub fn time<const N: usize>(
    most_rounds: usize,
    mut run: impl FnMut(usize) -> Result<()>,
) -> Result<[Timing; N]> {
    let seconds = std::env::var("PERF_SECONDS").map_or(Ok(DEFAULT_SECONDS), |text| text.parse())?;
    let (mut times, mut after_first) = ([(); N].map(|()| Vec::new()), None);
    for round in 1..=most_rounds {
        for k in (0..N).map(|turn| (round + turn) % N) {
            let start = Instant::now();
            run(k)?;
            times[k].push(1e6 * start.elapsed().as_secs_f64());
        }
        let elapsed = after_first.get_or_insert_with(Instant::now).elapsed().as_secs_f64();
        if seconds == 0.0 || round >= FEWEST_ROUNDS && elapsed > seconds {
            break;
        }
    }
    Ok(times.map(|mut times| {
        let mut kept = times.split_off(times.len() / 10);
        kept.sort_by(f64::total_cmp);
        let [low, median, high] = [1, 2, 3].map(|quartile| kept[quartile * kept.len() / 4]);
        Timing { microseconds: median, spread: (high - low) / median }
    }))
}

/// Prints a row of perf/harness/rows.py.
pub fn report(table: &str, case: &str, ours: Timing, (peer, theirs): (&str, Timing), goal: f64) {
    let (Timing { microseconds, spread }, theirs) = (ours, theirs.microseconds);
    println!(
        "{{\"table\": {table:?}, \"case\": {case:?}, \"value\": {microseconds:.3}, \"spread\": {spread:.4}, \
         \"peer\": {peer:?}, \"peer_value\": {theirs:.3}, \"goal\": {goal}}}"
    );
}
