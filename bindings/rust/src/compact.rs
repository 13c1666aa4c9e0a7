//! Keeping the rows of an array where a mask is true.

use crate::handle::Handle;
use crate::{array, range, sys, Array, Element, Expr, Queue, Result, Source, ViewMut};

/// The row-major position of each element of a mask, in its shape.
fn positions_of(mask: &Expr<'_, bool>) -> Result<Expr<'static, i64>> {
    let mask = mask.handle()?;
    let count = mask.sizes().iter().fold(1, |count: i64, &size| count.saturating_mul(size));
    match mask.sizes() {
        [_] => Ok(range(0..count)),
        _ => range(0..count).reshape(&mask.shape()),
    }
}

impl Queue {
    /// The rows of `source` where `mask` is true, in order, as a new array of exactly their number. The mask
    /// has the shape of the source's leading axes, and the others make up a row. Only kept rows are
    /// evaluated.
    ///
    /// This waits for their number, and returns the fault of the mask or of an earlier operation.
    /// [`ViewMut::compact`] does not wait.
    #[track_caller]
    pub fn filter<'a, S: Source<'a>>(
        &self,
        source: S,
        mask: impl Source<'a, Element = bool>,
    ) -> Result<Array<S::Element>> {
        let (source, mask) = (source.into_expr().into_handle()?, mask.into_expr().into_handle()?);
        // SAFETY: the borrows outlast the call, and the library writes all of the result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| sys::ixv_filter(queue, source.as_raw(), mask.as_raw(), 0, out))?)
        })
    }

    /// The row-major positions where `mask` is true. It waits as [`filter`](Self::filter) does.
    #[doc(alias = "nonzero")]
    #[track_caller]
    pub fn positions<'a>(&self, mask: impl Source<'a, Element = bool>) -> Result<Array<i64>> {
        let mask = mask.into_expr().into_handle()?;
        // SAFETY: the borrow outlasts the call, and the library writes all of its one result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| sys::ixv_nonzero(queue, mask.as_raw(), 1, 0, out))?)
        })
    }
}

impl<T: Element> ViewMut<'_, T> {
    /// Assigns the rows that [`Queue::filter`] would give to the first of this view, and leaves its others as
    /// they are. The source may be the view itself. Rows that do not fit are skipped, and are the fault
    /// [`Code::Capacity`](crate::Code::Capacity). An ordered or reproducible view is refused.
    ///
    /// Nothing waits. The result is the number of rows written, on the queue's device and with no axes.
    #[track_caller]
    pub fn compact<'s>(
        &self,
        source: impl Source<'s, Element = T>,
        mask: impl Source<'s, Element = bool>,
    ) -> Result<Array<i64>> {
        let (source, mask) = (source.into_expr().into_handle()?, mask.into_expr().into_handle()?);
        // SAFETY: the borrows outlast the call, and the count is written even if the operation is dropped.
        self.write(|queue, destination| unsafe {
            Array::new(Handle::new(|out| {
                sys::ixv_compact(queue, destination, source.as_raw(), mask.as_raw(), self.flags, out)
            })?)
        })
    }
}

impl ViewMut<'_, i64> {
    /// As [`compact`](Self::compact), of the row-major positions where `mask` is true.
    #[track_caller]
    pub fn compact_positions<'s>(&self, mask: impl Source<'s, Element = bool>) -> Result<Array<i64>> {
        let mask = array(mask);
        self.compact(positions_of(&mask)?, mask)
    }
}
