//! Times contenders against each other, and prints the results.

use std::time::Instant;

use ixview::Queue;

use crate::Result;

const MOST_WARM_UP_ROUNDS: usize = 3;

/// The median microseconds of `run(k)` for each of `N` contenders. They take turns to start a round.
pub fn time<const N: usize>(rounds: usize, mut run: impl FnMut(usize) -> Result<()>) -> Result<[f64; N]> {
    let warm_up = MOST_WARM_UP_ROUNDS.min(rounds / 10);
    let mut times = [(); N].map(|()| Vec::new());
    for round in 0..warm_up + rounds {
        for k in (0..N).map(|turn| (round + turn) % N) {
            let start = Instant::now();
            run(k)?;
            if round >= warm_up {
                times[k].push(1e6 * start.elapsed().as_secs_f64());
            }
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    }))
}

/// One measurement. perf/bench.h explains the goals.
pub struct Row<'a> {
    pub job: &'a str,
    pub bytes: usize,
    pub microseconds: f64,
    pub peer: (&'a str, f64),
    pub goal: &'a str,
    pub limit: f64,
}

impl Row<'_> {
    pub fn print(self, queue: &Queue) -> Result<()> {
        let Self { job, bytes, microseconds, peer: (peer, theirs), goal, limit } = self;
        let device = queue.device().name()?;
        println!(
            "{{\"device\": {device:?}, \"job\": {job:?}, \"bytes\": {bytes}, \
             \"microseconds\": {microseconds:.3}, \"peers\": {{{peer:?}: {theirs:.3}}}, \
             \"goal\": {goal:?}, \"limit\": {limit}}}"
        );
        Ok(())
    }
}
