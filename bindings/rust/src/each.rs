//! Calling a functor or closure for each element, or each point of a shape.

use crate::error::{fit, fit_all};
use crate::{sys, BulkFn, ChangeFn, Element, Error, Queue, Result, Source, ViewMut, VisitFn};

impl<T: Element> ViewMut<'_, T> {
    /// Calls `function` on each element, in any order. One that is selected twice gets both calls, one after
    /// the other.
    ///
    /// ```
    /// let (queue, mut data) = (ixview::Queue::cpu()?, [1, 1, 1]);
    /// queue.view_mut(&mut data, &[2, 0, 2])?.for_each(|x: &mut i32| *x *= 3)?;
    /// assert_eq!(data, [3, 1, 9]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[track_caller]
    pub fn for_each(&self, mut function: impl ChangeFn<T::Computed>) -> Result<()> {
        let routine = function.lend()?;
        let block_size = fit(routine.block_size, "block size")?;
        // SAFETY: the destination's borrow and the function outlast the call.
        self.write(|queue, destination| unsafe {
            Error::check(sys::ixv_for_each(queue, destination, routine.as_raw(), block_size, 0))
        })
    }

    /// As [`for_each`](Self::for_each), for the first `count` elements in row-major order.
    #[track_caller]
    pub fn for_each_n(&self, count: usize, mut function: impl ChangeFn<T::Computed>) -> Result<()> {
        let (count, routine) = (fit(count, "count")?, function.lend()?);
        let block_size = fit(routine.block_size, "block size")?;
        // SAFETY: the destination's borrow and the function outlast the call.
        self.write(|queue, destination| unsafe {
            Error::check(sys::ixv_for_each_n(queue, destination, count, routine.as_raw(), block_size, 0))
        })
    }
}

impl Queue {
    /// Calls `function` with a copy of each element of any source, in any order.
    #[track_caller]
    pub fn for_each_copy<'a, T: Element>(
        &self,
        source: impl Source<'a, Element = T>,
        mut function: impl VisitFn<T::Computed>,
    ) -> Result<()> {
        let (source, routine) = (source.into_expr().into_handle()?, function.lend()?);
        let block_size = fit(routine.block_size, "block size")?;
        // SAFETY: the source's borrows and the function outlast the call.
        self.run(|queue| unsafe {
            Error::check(sys::ixv_for_each_copy(queue, source.as_raw(), routine.as_raw(), block_size, 0))
        })
    }

    /// Calls `function` with the indices of each point of a shape of 1 to 8 axes, in any order.
    #[track_caller]
    pub fn bulk<const N: usize>(&self, shape: [usize; N], function: impl BulkFn<N>) -> Result<()> {
        self.bulk_from(shape, [0; N], function)
    }

    /// As [`bulk`](Self::bulk), with indices that count from `first`.
    #[track_caller]
    pub fn bulk_from<const N: usize>(
        &self,
        shape: [usize; N],
        first: [i64; N],
        mut function: impl BulkFn<N>,
    ) -> Result<()> {
        let ((ndim, sizes), routine) = (fit_all(&shape, "size")?, function.lend()?);
        let block_size = fit(routine.block_size, "block size")?;
        // SAFETY: both lists have `ndim` entries, and the function outlasts the call.
        self.run(|queue| unsafe {
            Error::check(sys::ixv_bulk(
                queue,
                ndim,
                sizes.as_ptr(),
                first.as_ptr(),
                routine.as_raw(),
                block_size,
                0,
            ))
        })
    }
}
