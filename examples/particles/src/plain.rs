//! The same step as one loop of plain Rust.

/// Particles and their grid, on the host.
#[derive(Clone)]
pub struct Plasma {
    pub side: usize,
    pub position: [Vec<f64>; 2],
    pub velocity: [Vec<f64>; 2],
    /// The charge at each node, row by row.
    pub charge: Vec<f64>,
}

impl Plasma {
    /// Particles in no order, the same on every run. None leaves the grid within one unit of time.
    pub fn random(count: usize, side: usize) -> Self {
        let mut state = 1u64;
        let mut uniform = |low: f64, high: f64| -> Vec<f64> {
            let next = |_| {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                low + (high - low) * (state >> 11) as f64 / (1u64 << 53) as f64
            };
            (0..count).map(next).collect()
        };
        let position = [(); 2].map(|()| uniform(0.5, side as f64 - 0.5));
        let velocity = [(); 2].map(|()| uniform(-0.4, 0.4));
        Self { side, position, velocity, charge: vec![0.0; (side + 1) * (side + 1)] }
    }

    /// As [`crate::Step::run`], with runaways restarted.
    pub fn step(&mut self, time: f64) -> usize {
        let ([xs, ys], [us, vs]) = (&mut self.position, &mut self.velocity);
        let (charge, width, inside) = (&mut self.charge[..], self.side + 1, 0.0..self.side as f64);
        let mut restarted = 0;
        charge.fill(0.0);
        for ((x, y), (u, v)) in xs.iter_mut().zip(ys).zip(us.iter_mut().zip(vs)) {
            (*x, *y) = (*x + *u * time, *y + *v * time);
            if !(inside.contains(x) && inside.contains(y)) {
                (*x, *y, *u, *v) = (inside.end / 2.0, inside.end / 2.0, 0.0, 0.0);
                restarted += 1;
            }
            let (i, j) = (*x as u32, *y as u32);
            let (a, b) = (*x - f64::from(i), *y - f64::from(j));
            let node = i as usize * width + j as usize;
            charge[node] += (1.0 - a) * (1.0 - b);
            charge[node + 1] += (1.0 - a) * b;
            charge[node + width] += a * (1.0 - b);
            charge[node + width + 1] += a * b;
        }
        restarted
    }

    /// Requires that `charge` is this grid's, but for rounding, and adds up to the particles' charge.
    pub fn check(&self, charge: &[f64]) -> Result<(), String> {
        let close = |a: f64, b: f64| (a - b).abs() <= 1e-10 * b.max(1.0);
        let (total, count) = (charge.iter().sum(), self.position[0].len());
        if !close(total, count as f64) {
            return Err(format!("{count} particles left a charge of {total}"));
        }
        match charge.iter().zip(&self.charge).enumerate().find(|(_, (&a, &b))| !close(a, b)) {
            Some((node, (found, expected))) => Err(format!("node {node} has {found}, not {expected}")),
            None => Ok(()),
        }
    }
}
