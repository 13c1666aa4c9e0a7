//! A particle-in-cell step in two dimensions: unit charges drift, and each is shared among the four corners
//! of its cell by the cloud-in-cell rule. Positions count cells, and a square of `side` cells each way has
//! `side + 1` nodes each way.

pub mod plain;

use ixview::{stack, Array, Fused, Queue, Result, ViewMut};

/// What happens to a particle that leaves the grid.
#[derive(Clone, Copy, PartialEq)]
pub enum Runaways {
    /// It starts again at rest in the middle.
    Restart,
    /// Nothing is done about it, so its cell is a bad index.
    Fault,
}

/// Particles and their grid, on a queue's device.
pub struct Plasma<'a> {
    queue: &'a Queue,
    side: usize,
    /// A row for each axis, and a column for each particle.
    pub position: Array<f64>,
    velocity: Array<f64>,
    /// The charge at each node.
    pub charge: Array<f64>,
    /// These two have no axes. A block reads and writes them anew in each run.
    time: Array<f64>,
    restarted: Array<i64>,
}

/// The recorded step. It borrows the plasma, whose results are read through its views.
pub struct Step<'a> {
    queue: &'a Queue,
    time: ViewMut<'a, f64>,
    restarted: ViewMut<'a, i64>,
    pub charge: ViewMut<'a, f64>,
    pub block: Fused<'a>,
}

impl<'a> Plasma<'a> {
    /// Copies particles to the queue's device.
    pub fn new(queue: &'a Queue, from: &plain::Plasma) -> Result<Self> {
        Ok(Self {
            queue,
            side: from.side,
            position: queue.copy(stack(0, &from.position))?,
            velocity: queue.copy(stack(0, &from.velocity))?,
            charge: queue.zeros(&[from.side + 1; 2])?,
            time: queue.copy(0.0)?,
            restarted: queue.copy(0)?,
        })
    }

    /// Records the step as one block. One kernel clears the grid, and one more does all the rest.
    pub fn record(&mut self, runaways: Runaways) -> Result<Step<'_>> {
        let (queue, side) = (self.queue, self.side);
        // Statements share a kernel along their leading axis, so that must be the particles'.
        let x = queue.array_mut(&mut self.position)?.permute(&[1, 0])?;
        let v = queue.array_mut(&mut self.velocity)?.permute(&[1, 0])?;
        let charge = queue.array_mut(&mut self.charge)?;
        let (time, restarted) = (queue.array_mut(&mut self.time)?, queue.array_mut(&mut self.restarted)?);

        let mut block = queue.fused()?;
        block.assign(&charge, 0.0)?;
        block.add_assign(&x, v.as_expr() * &time)?;

        // Expressions are lazy, so each statement sees `x` as the ones before it have left it.
        if runaways == Runaways::Restart {
            let inside = x.as_expr().greater_equal(0.0) & x.as_expr().less(side as f64);
            let lost = !inside.all_axes(&[1]).reshape(&[x.shape()[0], 1])?;
            block.sum(&restarted, &lost)?;
            block.assign(&v.masked(&lost)?, 0.0)?;
            block.assign(&x, lost.if_else(side as f64 / 2.0, &x))?;
        }

        let cell = x.as_expr().floor();
        let (i, j) = (cell.select(1, 0)?.cast::<i32>(), cell.select(1, 1)?.cast::<i32>());
        let within = x.as_expr() - &cell;
        let shares = [1.0 - &within, within];
        for (di, dj) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            // This corner of every cell. All four have the same shape, so `i` and `j` are tested only once.
            let corners = charge.slice(0, di..di + side)?.slice(1, dj..dj + side)?;
            let share = shares[di].select(1, 0)? * shares[dj].select(1, 1)?;
            block.add_assign(&corners.view_paired([(0, &i), (1, &j)])?, share)?;
        }
        Ok(Step { queue, time, restarted, charge, block: block.build()? })
    }
}

impl Step<'_> {
    /// Moves the particles and deposits their charge. It waits, and returns how many were restarted.
    pub fn run(&self, time: f64) -> Result<usize> {
        self.time.fill(time)?;
        self.block.run()?;
        Ok(self.queue.item(&self.restarted)? as usize)
    }
}
