//! Runs a few steps on the CPU and, if there is one, the GPU, and checks each against a plain loop.

use ixview::{Code, Queue};
use particles::{plain, Plasma};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PARTICLES: usize = 200_000;
const SIDE: usize = 64;
const STEPS: usize = 8;

/// The number, position and velocity of particles that leave: one in step 2, and two in step 5.
const RUNAWAYS: [(usize, [f64; 2], [f64; 2]); 3] =
    [(1234, [1.5, 9.0], [-8.0, 0.0]), (77_777, [5.0, 59.5], [0.0, 8.0]), (199_999, [59.5, 3.0], [8.0, 0.0])];

fn run(queue: &Queue) -> Result<()> {
    let mut expected = plain::Plasma::random(PARTICLES, SIDE);
    for (particle, position, velocity) in RUNAWAYS {
        for axis in 0..2 {
            expected.position[axis][particle] = position[axis];
            expected.velocity[axis][particle] = velocity[axis];
        }
    }
    let mut plasma = Plasma::new(queue, &expected)?;

    println!("{PARTICLES} particles in {SIDE} x {SIDE} cells, on {}", queue.device().name()?);
    let (time, mut all_lost) = (1.0 / STEPS as f64, Vec::new());
    for step in 1..=STEPS {
        let lost = plasma.step(time)?;
        for particle in &lost {
            println!("  step {step}: particle {particle} left the grid, and starts again in the middle");
        }
        assert_eq!(lost, expected.step(time));
        expected.check(&queue.to_vec(&plasma.charge)?)?;
        all_lost.extend(lost);
    }
    assert_eq!(all_lost, RUNAWAYS.map(|(particle, ..)| particle));
    let total = queue.item(&queue.sum(&plasma.charge)?)?;
    println!("  after {STEPS} steps the charge is {total:.6}, and every node agrees with the plain loop");
    Ok(())
}

fn main() -> Result<()> {
    run(&Queue::cpu()?)?;
    let gpu_required = std::env::var_os("IXVIEW_TEST_GPU").is_some_and(|value| value == "1");
    match Queue::cuda(0) {
        Ok(queue) => run(&queue)?,
        Err(reason) if reason.code() == Code::Device && !gpu_required => {
            println!("Skipping the GPU: {reason}")
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
