//! Where the least and greatest elements lie. Each gives a new array on the queue's device, and does not
//! wait.

use crate::handle::Handle;
use crate::reduce::fit_axes;
use crate::{sys, Array, Queue, Result, Source};

impl Queue {
    /// The row-major position of the least element: the first NaN, or else the first of those that tie. -0
    /// ties with +0. An empty source and complex numbers are refused.
    ///
    /// Skipped elements are left out, and if all are, it is the position after the last. The result has no
    /// axes, and stays on the device until [`item`](Self::item) reads it.
    #[track_caller]
    pub fn argmin<'a>(&self, source: impl Source<'a>) -> Result<Array<i64>> {
        self.locate(source.into_expr().into_handle()?, None, sys::IXV_MINIMUM)
    }

    /// As [`argmin`](Self::argmin), of the greatest element.
    #[track_caller]
    pub fn argmax<'a>(&self, source: impl Source<'a>) -> Result<Array<i64>> {
        self.locate(source.into_expr().into_handle()?, None, sys::IXV_MAXIMUM)
    }

    /// As [`argmin`](Self::argmin), along `axes`, which the result lacks. A position is row-major among those
    /// axes, in whatever order they are given.
    #[track_caller]
    pub fn argmin_axes<'a>(&self, source: impl Source<'a>, axes: &[usize]) -> Result<Array<i64>> {
        self.locate(source.into_expr().into_handle()?, Some(axes), sys::IXV_MINIMUM)
    }

    /// As [`argmin_axes`](Self::argmin_axes), of the greatest elements.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let scores = ixview::array(&[1, 7, 7, 9, 2, 3]).reshape(&[2, 3])?;
    /// assert_eq!(queue.to_vec(&queue.argmax_axes(scores, &[1])?)?, [1, 0]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[track_caller]
    pub fn argmax_axes<'a>(&self, source: impl Source<'a>, axes: &[usize]) -> Result<Array<i64>> {
        self.locate(source.into_expr().into_handle()?, Some(axes), sys::IXV_MAXIMUM)
    }

    #[track_caller]
    fn locate(&self, source: Handle, axes: Option<&[usize]>, op: i32) -> Result<Array<i64>> {
        let (count, axes) = fit_axes(axes)?;
        // SAFETY: the source's borrows outlast the call, and the library writes all of the result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| {
                sys::ixv_argreduce(queue, source.as_raw(), op, count, axes.as_ptr(), 0, out)
            })?)
        })
    }
}
