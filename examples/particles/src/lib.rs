//! A particle-in-cell step in two dimensions: unit charges drift, and each is shared among the four corners
//! of its cell by the cloud-in-cell rule. Positions count cells, and a square of `side` cells each way has
//! `side + 1` nodes each way.

pub mod plain;

use ixview::{array, Array, Queue, Result};

/// Particles and their grid, on a queue's device.
pub struct Plasma<'a> {
    queue: &'a Queue,
    side: usize,
    position: [Array<f64>; 2],
    velocity: [Array<f64>; 2],
    /// For each axis, where in a cell the corner opposite each corner is.
    opposite: [Array<f64>; 2],
    /// The charge at each cell's four corners.
    corners: Array<f64>,
    /// The charge at each node.
    pub charge: Array<f64>,
}

impl<'a> Plasma<'a> {
    /// Copies particles to the queue's device.
    pub fn new(queue: &'a Queue, from: &plain::Plasma) -> Result<Self> {
        let side = from.side;
        Ok(Self {
            queue,
            side,
            position: [queue.copy(&from.position[0])?, queue.copy(&from.position[1])?],
            velocity: [queue.copy(&from.velocity[0])?, queue.copy(&from.velocity[1])?],
            opposite: [queue.copy(&[1.0, 1.0, 0.0, 0.0])?, queue.copy(&[1.0, 0.0, 1.0, 0.0])?],
            corners: queue.zeros(&[side, side, 4])?,
            charge: queue.zeros(&[side + 1, side + 1])?,
        })
    }

    /// Moves the particles and deposits their charge. One that has left the grid starts again at rest in the
    /// middle, and its number is returned.
    pub fn step(&mut self, time: f64) -> Result<Vec<usize>> {
        for (position, velocity) in self.position.iter_mut().zip(&self.velocity) {
            self.queue.array_mut(position)?.add_assign(velocity * time)?;
        }
        let mut lost = Vec::new();
        while let Err(error) = self.deposit() {
            // The indices have an element for each particle, so a bad one's position is its number.
            let particle = match error.fault().and_then(|fault| fault.position) {
                Some(position) if error.code() == ixview::Code::Bounds => position as usize,
                _ => return Err(error),
            };
            self.restart(particle)?;
            lost.push(particle);
        }
        Ok(lost)
    }

    fn deposit(&mut self) -> Result<()> {
        let (queue, side) = (self.queue, self.side);
        let cell = |axis: usize| array(&self.position[axis]).floor();
        let distance = |axis: usize| -> Result<_> {
            let within = &self.position[axis] - cell(axis);
            Ok(within.reshape(&[within.shape()?[0], 1])? - &self.opposite[axis])
        };

        // One kernel, with no array of indices or weights. A particle's four updates are neighbours in
        // memory, so a GPU makes them together, and a particle outside the grid makes none.
        let corners = queue.array_mut(&mut self.corners)?;
        corners.fill(0.0)?;
        corners
            .view_paired([(0, cell(0).cast::<i32>()), (1, cell(1).cast::<i32>())])?
            .add_assign((distance(0)? * distance(1)?).abs())?;

        let nodes = queue.array_mut(&mut self.charge)?;
        nodes.fill(0.0)?;
        for (corner, (i, j)) in [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().enumerate() {
            nodes.slice(0, i..i + side)?.slice(1, j..j + side)?.add_assign(corners.select(2, corner)?)?;
        }
        queue.sync()
    }

    fn restart(&mut self, particle: usize) -> Result<()> {
        for (position, velocity) in self.position.iter_mut().zip(&mut self.velocity) {
            self.queue.array_mut(position)?.select(0, particle)?.fill(self.side as f64 / 2.0)?;
            self.queue.array_mut(velocity)?.select(0, particle)?.fill(0.0)?;
        }
        Ok(())
    }
}
