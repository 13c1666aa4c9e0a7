//! Runs a few steps on the CPU and, if there is one, the GPU, and checks each against a plain loop. Then
//! shows the fault of a particle that leaves the grid.

use ixview::{Code, Queue};
use particles::{plain, Plasma, Runaways};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PARTICLES: usize = 200_000;
const SIDE: usize = 64;
const STEPS: usize = 8;
const TIME: f64 = 1.0 / STEPS as f64;

/// The number, position and velocity of particles that leave: one in step 2, and two in step 5.
const RUNAWAYS: [(usize, [f64; 2], [f64; 2]); 3] =
    [(1234, [1.5, 9.0], [-8.0, 0.0]), (77_777, [5.0, 59.5], [0.0, 8.0]), (199_999, [59.5, 3.0], [8.0, 0.0])];

fn start() -> plain::Plasma {
    let mut plasma = plain::Plasma::random(PARTICLES, SIDE);
    for (particle, position, velocity) in RUNAWAYS {
        for axis in 0..2 {
            plasma.position[axis][particle] = position[axis];
            plasma.velocity[axis][particle] = velocity[axis];
        }
    }
    plasma
}

fn simulate(queue: &Queue) -> Result<()> {
    let mut expected = start();
    let mut plasma = Plasma::new(queue, &expected)?;
    let step = plasma.record(Runaways::Restart)?;
    assert_eq!(step.block.kernels(), 2, "{}", step.block.describe()?);

    let mut all_restarted = 0;
    for number in 1..=STEPS {
        let restarted = step.run(TIME)?;
        if restarted > 0 {
            println!("  step {number}: {restarted} left the grid, to start again in the middle");
        }
        assert_eq!(restarted, expected.step(TIME));
        expected.check(&queue.to_vec(&step.charge)?)?;
        all_restarted += restarted;
    }
    assert_eq!(all_restarted, RUNAWAYS.len());
    assert!(queue.to_vec(&plasma.position)? == expected.position.concat(), "the positions differ");
    let total = queue.item(&queue.sum(&plasma.charge)?)?;
    println!("  after {STEPS} steps the charge is {total:.6}, and every node agrees with the plain loop");
    Ok(())
}

/// Forgets about runaways, which an unchecked kernel would pay for with a write outside the grid.
fn show_a_fault(queue: &Queue) -> Result<()> {
    let mut plasma = Plasma::new(queue, &start())?;
    let step = plasma.record(Runaways::Fault)?;
    step.run(TIME)?;
    let error = step.run(TIME).expect_err("a particle leaves in step 2");
    println!("  with no restarts, step 2 fails:\n    {}", error.message().replace('\n', "\n    "));

    // The index has an element for each particle, so a bad one's position is the particle's number.
    let (particle, [x, _], [u, _]) = RUNAWAYS[0];
    let position = error.fault().and_then(|fault| fault.position);
    assert_eq!((error.code(), position), (Code::Bounds, Some(particle as u64)));

    // Its iteration was skipped whole, and all the others were done.
    assert_eq!(queue.get(&plasma.position, &[0, particle])?, x + u * TIME);
    let total = queue.item(&queue.sum(&plasma.charge)?)?;
    assert!((total - (PARTICLES - 1) as f64).abs() < 1e-6, "the charge is {total}");
    println!("  particle {particle} has neither moved nor deposited, so the charge is {total:.6}");
    Ok(())
}

fn run(queue: &Queue) -> Result<()> {
    println!("{PARTICLES} particles in {SIDE} x {SIDE} cells, on {}", queue.device().name()?);
    simulate(queue)?;
    show_a_fault(queue)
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
