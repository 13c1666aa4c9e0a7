//! Running sums, products and extremes. Each gives a new array on the queue's device, and does not wait.

use crate::error::fit;
use crate::handle::Handle;
use crate::{sys, Array, Element, Queue, Result, Source};

/// Whether each result of a scan takes in its own element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scan {
    /// It does, so the last is the total.
    #[default]
    Inclusive,
    /// It does not, so the first is 0 for a sum, 1 for a product, the type's greatest value for a minimum and
    /// its least for a maximum.
    Exclusive,
}

macro_rules! scans {
    ($($(#[$doc:meta])* $name:ident -> $result:ty = $op:ident;)*) => {
        impl Queue {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name<'a, T: Element>(
                &self,
                source: impl Source<'a, Element = T>,
                axis: usize,
                scan: Scan,
            ) -> Result<Array<$result>> {
                self.scan_by_op(source.into_expr().into_handle()?, axis, scan, sys::$op)
            }
        )*}
    };
}

scans! {
    /// The running sum along an axis, in the source's shape. Floats are grouped in the same way on every run.
    /// A skipped element leaves the result as it was, in this and the other scans. So does a null, and
    /// the result is null there.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let starts = queue.running_sum(&[200u8, 100, 7], 0, ixview::Scan::Exclusive)?;
    /// assert_eq!(queue.to_vec(&starts)?, [0u64, 200, 300]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[doc(alias("cumsum", "prefix_sum"))]
    running_sum -> T::Total = IXV_ADD;
    /// The running product along an axis.
    #[doc(alias = "cumprod")]
    running_product -> T::Total = IXV_MULTIPLY;
    /// The least element so far along an axis, or NaN from the first NaN on. Complex numbers are refused.
    running_min -> T = IXV_MINIMUM;
    /// The greatest element so far along an axis, or NaN from the first NaN on. Complex numbers are refused.
    running_max -> T = IXV_MAXIMUM;
}

impl Queue {
    #[track_caller]
    fn scan_by_op<R: Element>(&self, source: Handle, axis: usize, scan: Scan, op: i32) -> Result<Array<R>> {
        let axis = fit(axis, "axis")?;
        let flags = match scan {
            Scan::Inclusive => 0,
            Scan::Exclusive => sys::IXV_EXCLUSIVE,
        };
        // SAFETY: the source's borrows outlast the call, and the library writes all of the result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| sys::ixv_scan(queue, source.as_raw(), op, axis, flags, out))?)
        })
    }
}
