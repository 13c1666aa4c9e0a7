//! Searching sorted keys, and finding distinct elements. Both use the order of a sort.

use crate::handle::Handle;
use crate::{sys, Array, Element, Queue, Result, Source};

/// Where a value goes among the keys that equal it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// Before them.
    #[default]
    Left,
    /// After them.
    Right,
}

/// What [`Queue::unique_all`] gives.
#[derive(Debug)]
pub struct Unique<T> {
    /// The distinct elements, in rising order.
    pub values: Array<T>,
    /// The row-major position at which each first occurs.
    pub first: Array<i64>,
    /// In the source's shape, each element's position in `values`, or -1 if it was skipped.
    pub inverse: Array<i64>,
    /// How often each occurs.
    pub counts: Array<i64>,
}

impl Queue {
    /// For each of `values`, the position that it would take among `sorted`, which has one axis and the
    /// rising order of [`sort`](Self::sort). The result has the values' shape, and nothing waits.
    ///
    /// If the keys are not sorted, it is some position, at most that after the last. A skipped value gives 0.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let places = queue.search_sorted(&[1.0, 2.0, 2.0], &[2.0, 0.5], ixview::Side::Right)?;
    /// assert_eq!(queue.to_vec(&places)?, [3, 0]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[doc(alias("searchsorted", "partition_point", "binary_search"))]
    #[track_caller]
    pub fn search_sorted<'a, T: Element>(
        &self,
        sorted: impl Source<'a, Element = T>,
        values: impl Source<'a, Element = T>,
        side: Side,
    ) -> Result<Array<i64>> {
        let (sorted, values) = (sorted.into_expr().into_handle()?, values.into_expr().into_handle()?);
        let flags = match side {
            Side::Left => 0,
            Side::Right => sys::IXV_RIGHT,
        };
        // SAFETY: the borrows outlast the call, and the library writes all of the result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| {
                sys::ixv_searchsorted(queue, sorted.as_raw(), values.as_raw(), flags, out)
            })?)
        })
    }

    /// Whether each element of `source` equals one of `set`, which has any shape and whose nulls do not count.
    /// A null gives null.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// assert_eq!(queue.to_vec(&queue.is_in(&[7, 1, 4], &[4, 7])?)?, [true, false, true]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[doc(alias("isin", "contains"))]
    #[track_caller]
    pub fn is_in<'a, T: Element>(
        &self,
        source: impl Source<'a, Element = T>,
        set: impl Source<'a, Element = T>,
    ) -> Result<Array<bool>> {
        let (source, set) = (source.into_expr().into_handle()?, set.into_expr().into_handle()?);
        // SAFETY: the borrows outlast the call, and the library writes all of the result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| sys::ixv_isin(queue, source.as_raw(), set.as_raw(), 0, out))?)
        })
    }

    /// The distinct elements of a source of any shape, in rising order. All NaNs are one, and so are -0 and
    /// +0: the first stands for the rest. Skipped elements and nulls are left out, and complex numbers
    /// are refused.
    ///
    /// This waits for their number, and returns the fault of the source or of an earlier operation.
    #[track_caller]
    pub fn unique<'a, S: Source<'a>>(&self, source: S) -> Result<Array<S::Element>> {
        let (source, none) = (source.into_expr().into_handle()?, std::ptr::null_mut());
        // SAFETY: the source's borrows outlast the call, and the library writes all of the one result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| sys::ixv_unique(queue, source.as_raw(), 0, out, none, none, none))?)
        })
    }

    /// As [`unique`](Self::unique), with where each value occurs and how often.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let found = queue.unique_all(&[70, 30, 70])?;
    /// assert_eq!(queue.to_vec(&found.values)?, [30, 70]);
    /// assert_eq!(queue.to_vec(&found.inverse)?, [1, 0, 1]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[track_caller]
    pub fn unique_all<'a, S: Source<'a>>(&self, source: S) -> Result<Unique<S::Element>> {
        let source = source.into_expr().into_handle()?;
        // SAFETY: the source's borrows outlast the call, and the library writes all of each result.
        self.run(|queue| unsafe {
            let [values, first, inverse, counts] = Handle::several(|[values, first, inverse, counts]| {
                sys::ixv_unique(queue, source.as_raw(), 0, values, first, inverse, counts)
            })?;
            Ok(Unique {
                values: Array::new(values)?,
                first: Array::new(first)?,
                inverse: Array::new(inverse)?,
                counts: Array::new(counts)?,
            })
        })
    }
}
