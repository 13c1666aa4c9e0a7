//! Times the whole step of examples/particles against its plain loop, or on a GPU against step.cu.

use ixview::{Array, Device, Queue};
use particles::{plain, Plasma, Runaways};

use crate::bench;
use crate::cuda::Kernel;
use crate::Result;

const PARTICLES: usize = 10_000_000;

/// Steps go forwards and backwards in turn, so that no particle leaves the grid.
const TIME: f64 = 1.0;

struct HandWritten {
    kernel: Kernel,
    width: usize,
    /// Positions, velocities and the charge, as the kernel takes them.
    arrays: [Array<f64>; 5],
}

impl HandWritten {
    fn new(queue: &Queue, from: &plain::Plasma) -> Result<Self> {
        let ([x, y], [u, v]) = (&from.position, &from.velocity);
        let arrays =
            [queue.copy(x)?, queue.copy(y)?, queue.copy(u)?, queue.copy(v)?, queue.copy(&from.charge)?];
        Ok(Self { kernel: Kernel::new(include_str!("step.cu"), c"step")?, width: from.side + 1, arrays })
    }

    fn step(&mut self, time: f64) -> Result<()> {
        let sums = (self.arrays[4].as_mut_ptr(), self.width * self.width);
        let [x, y, u, v, charge] = self.arrays.each_mut().map(|array| array.as_mut_ptr() as u64);
        let arguments = [x, y, u, v, charge, PARTICLES as u64, self.width as u64, time.to_bits()];
        // SAFETY: the arrays have those sizes and are used on one stream, and no particle leaves the grid.
        unsafe { self.kernel.accumulate(sums, PARTICLES, arguments) }
    }
}

fn measure_grid(table: &str, queue: &Queue, side: usize, suffix: &str, goal: f64) -> Result<()> {
    let mut plain = plain::Plasma::random(PARTICLES, side);
    let mut plasma = Plasma::new(queue, &plain)?;
    let ours = plasma.record(Runaways::Restart)?;
    let mut kernel = (queue.device() != Device::Cpu).then(|| HandWritten::new(queue, &plain)).transpose()?;

    assert_eq!((ours.run(TIME)?, plain.step(TIME)), (0, 0), "particles left the grid");
    plain.check(&queue.to_vec(&ours.charge)?)?;
    if let Some(kernel) = &mut kernel {
        kernel.step(TIME)?;
        plain.check(&queue.to_vec(&kernel.arrays[4])?)?;
    }

    let peer = if kernel.is_some() { "plain kernel" } else { "Rust loop" };
    let mut times = [TIME; 2];
    let [timing, theirs] = bench::time(101, |k| {
        times[k] = -times[k];
        match (k, &mut kernel) {
            (0, _) => assert_eq!(ours.run(times[k])?, 0),
            (_, Some(kernel)) => kernel.step(times[k])?,
            (_, None) => assert_eq!(plain.step(times[k]), 0),
        }
        Ok(())
    })?;
    let case = format!("Step of 1e7 particles in {side}² cells{suffix}");
    bench::report(table, &case, timing, (peer, theirs), goal);
    Ok(())
}

pub fn measure_gpu(table: &str) -> Result<()> {
    let queue = Queue::cuda(0)?;
    [(64, 2.5), (512, 1.2)]
        .into_iter()
        .try_for_each(|(side, goal)| measure_grid(table, &queue, side, "", goal))
}

/// The plain loop has one thread in every case.
pub fn measure_cpu(table: &str) -> Result<()> {
    let queue = Queue::cpu()?;
    for (threads, suffix, goal) in [(1, ", 1 thread", 0.9), (2, ", 2 threads", 1.5)] {
        ixview::set_threads(threads)?;
        [64, 512].into_iter().try_for_each(|side| measure_grid(table, &queue, side, suffix, goal))?;
    }
    Ok(())
}
