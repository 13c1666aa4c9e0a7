//! Reductions: into a new array on a queue's device, as a statement of a block, or as a lazy expression.

use crate::error::fit_all;
use crate::handle::Handle;
use crate::{sys, Array, Code, Element, Error, Expr, FusedBuilder, PairFn, Queue, Result, Source, ViewMut};

/// The axes as the library takes them. `None` is all.
pub(crate) fn fit_axes(axes: Option<&[usize]>) -> Result<(i32, Vec<i32>)> {
    axes.map_or(Ok((-1, Vec::new())), |axes| fit_all(axes, "axis"))
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $all:ident, $along:ident -> $result:ty = $op:ident;)*) => {
        impl Queue {$(
            $(#[$doc])*
            ///
            /// Skipped elements and nulls are left out, and a nullable source with no others gives null. The
            /// result has no axes, and stays on the device until [`item`](Self::item) or
            /// [`item_option`](Self::item_option) reads it.
            #[track_caller]
            pub fn $all<'a, T: Element>(
                &self,
                source: impl Source<'a, Element = T>,
            ) -> Result<Array<$result>> {
                self.reduce_by_op(source.into_expr().into_handle()?, None, sys::$op)
            }

            #[doc = concat!("As [`", stringify!($all), "`](Self::", stringify!($all), "), along `axes`,")]
            /// which the result lacks.
            #[track_caller]
            pub fn $along<'a, T: Element>(
                &self,
                source: impl Source<'a, Element = T>,
                axes: &[usize],
            ) -> Result<Array<$result>> {
                self.reduce_by_op(source.into_expr().into_handle()?, Some(axes), sys::$op)
            }
        )*}

        impl<'a> FusedBuilder<'a> {$(
            #[doc = concat!("Adds the assignment of [`Queue::", stringify!($all), "`] to a destination")]
            /// with no axes.
            #[track_caller]
            pub fn $all<T: Element>(
                &mut self,
                destination: &ViewMut<'a, $result>,
                source: impl Source<'a, Element = T>,
            ) -> Result<()> {
                self.reduce_by_op(destination, source, None, sys::$op)
            }

            #[doc = concat!("Adds the assignment of [`Queue::", stringify!($along), "`] to a destination")]
            /// of the same shape.
            #[track_caller]
            pub fn $along<T: Element>(
                &mut self,
                destination: &ViewMut<'a, $result>,
                source: impl Source<'a, Element = T>,
                axes: &[usize],
            ) -> Result<()> {
                self.reduce_by_op(destination, source, Some(axes), sys::$op)
            }
        )*}

        impl<'a, T: Element> Expr<'a, T> {$(
            #[doc = concat!("[`Queue::", stringify!($along), "`] as a lazy expression.")]
            /// The axes have at most 32 elements in all, which are combined in row-major order.
            pub fn $along(&self, axes: &[usize]) -> Expr<'a, $result> {
                self.reduce_by_op(axes, sys::$op)
            }
        )*}
    };
}

reductions! {
    /// The sum of the elements, or 0 of none. Floats are grouped in the same way on every run.
    sum, sum_axes -> T::Total = IXV_ADD;
    /// The product of the elements, or 1 of none.
    product, product_axes -> T::Total = IXV_MULTIPLY;
    /// The least element, or NaN if any is. An empty source and complex numbers are refused.
    min, min_axes -> T = IXV_MINIMUM;
    /// The greatest element, or NaN if any is. An empty source and complex numbers are refused.
    max, max_axes -> T = IXV_MAXIMUM;
    /// Whether any element is not zero.
    any, any_axes -> bool = IXV_LOGICAL_OR;
    /// Whether no element is zero.
    all, all_axes -> bool = IXV_LOGICAL_AND;
}

impl<'a> FusedBuilder<'a> {
    #[track_caller]
    fn reduce_by_op<R: Element>(
        &mut self,
        destination: &ViewMut<'a, R>,
        source: impl Source<'a>,
        axes: Option<&[usize]>,
        op: i32,
    ) -> Result<()> {
        if destination.flags != 0 {
            let message = "a reduction has its own grouping, the same on every run, \
                           so its destination cannot be ordered or reproducible";
            return Err(Error::new(Code::Argument, message.into()));
        }
        let (count, axes) = fit_axes(axes)?;
        // SAFETY: the block and both arrays are live, and the list has `count` entries unless that is -1.
        self.add(destination, source, |block, to, from| unsafe {
            Error::check(sys::ixv_fused_reduce(block, to, from, op, count, axes.as_ptr(), 0))
        })
    }
}

impl<'a, T: Element> Expr<'a, T> {
    pub(crate) fn reduce_by_op<R: Element>(&self, axes: &[usize], op: i32) -> Expr<'a, R> {
        let handle = self.handle().and_then(|source| {
            let (count, axes) = fit_all(axes, "axis")?;
            // SAFETY: the source is live, and the list has `count` entries.
            unsafe { Handle::new(|out| sys::ixv_reduce_lazy(source.as_raw(), op, count, axes.as_ptr(), out)) }
        });
        // SAFETY: the result reads only what the source does.
        unsafe { Expr::new(handle) }
    }
}

impl Queue {
    /// Combines `initial` and all the elements with `function`, which must be associative and commutative.
    /// Skipped elements are left out.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let bits = queue.reduce(&[1u8, 4, 5], 8, |a: u8, b: u8| a | b)?;
    /// assert_eq!(queue.item(&bits)?, 13);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce<'a, T: Element>(
        &self,
        source: impl Source<'a, Element = T>,
        initial: T,
        function: impl PairFn<T::Computed, T::Computed>,
    ) -> Result<Array<T>> {
        self.reduce_by_function(source.into_expr().into_handle()?, None, initial, function)
    }

    /// As [`reduce`](Self::reduce), along `axes`, which the result lacks. Each result has `initial` once.
    #[track_caller]
    pub fn reduce_axes<'a, T: Element>(
        &self,
        source: impl Source<'a, Element = T>,
        axes: &[usize],
        initial: T,
        function: impl PairFn<T::Computed, T::Computed>,
    ) -> Result<Array<T>> {
        self.reduce_by_function(source.into_expr().into_handle()?, Some(axes), initial, function)
    }

    #[track_caller]
    fn reduce_by_op<R: Element>(&self, source: Handle, axes: Option<&[usize]>, op: i32) -> Result<Array<R>> {
        let (count, axes) = fit_axes(axes)?;
        // SAFETY: the source's borrows outlast the call, and the library writes all of the result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| {
                sys::ixv_reduce(queue, source.as_raw(), op, count, axes.as_ptr(), 0, out)
            })?)
        })
    }

    #[track_caller]
    fn reduce_by_function<T: Element>(
        &self,
        source: Handle,
        axes: Option<&[usize]>,
        initial: T,
        mut function: impl PairFn<T::Computed, T::Computed>,
    ) -> Result<Array<T>> {
        let ((count, axes), initial, routine) = (fit_axes(axes)?, Handle::scalar(initial)?, function.lend()?);
        let (source, functor, initial) = (source.as_raw(), routine.as_raw(), initial.as_raw());
        // SAFETY: the source's borrows and the function outlast the call, and the library writes all of the
        // result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| {
                sys::ixv_reduce_with(queue, source, functor, initial, count, axes.as_ptr(), 0, out)
            })?)
        })
    }
}
