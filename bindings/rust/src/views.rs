//! Making views, which is the same for an [`Expr`](crate::Expr) and a [`ViewMut`](crate::ViewMut).

use std::ops::{Bound, RangeBounds};

use crate::error::{fit, fit_all};
use crate::handle::Handle;
use crate::{sys, Index, IntoIndex, Mode, Result};

impl Handle {
    pub(crate) fn view(&self, axis: usize, index: Index<'_>, mode: Option<Mode>) -> Result<Self> {
        let (index, axis) = (index.into_handle(mode)?, fit(axis, "axis")?);
        let mode = mode.unwrap_or_default();
        // SAFETY: both arrays are live.
        unsafe { Self::new(|out| sys::ixv_view(self.as_raw(), axis, index.as_raw(), mode.0, out)) }
    }

    pub(crate) fn view_paired<'a>(
        &self,
        pairs: impl IntoIterator<Item = (usize, impl IntoIndex<'a>)>,
        mode: Option<Mode>,
    ) -> Result<Self> {
        let pairs = pairs.into_iter().map(|(axis, index)| Ok((axis, index.into_index().into_handle(mode)?)));
        let (pairs, mode) = (pairs.collect::<Result<Vec<_>>>()?, mode.unwrap_or_default());
        let (axes, indices): (Vec<_>, Vec<_>) =
            pairs.iter().map(|(axis, index)| (*axis, index.as_raw())).unzip();
        let (count, axes) = fit_all(&axes, "axis")?;
        // SAFETY: both lists have `count` entries, and `pairs` keeps the indices alive.
        unsafe {
            Self::new(|out| {
                sys::ixv_view_paired(self.as_raw(), count, axes.as_ptr(), indices.as_ptr(), mode.0, out)
            })
        }
    }

    pub(crate) fn masked(&self, mask: &Self) -> Result<Self> {
        // SAFETY: both arrays are live.
        unsafe { Self::new(|out| sys::ixv_view_masked(self.as_raw(), mask.as_raw(), out)) }
    }

    pub(crate) fn masked_axes(&self, axis: usize, mask: &Self) -> Result<Self> {
        let axis = fit(axis, "axis")?;
        // SAFETY: both arrays are live.
        unsafe { Self::new(|out| sys::ixv_view_masked_axes(self.as_raw(), axis, mask.as_raw(), out)) }
    }

    pub(crate) fn slice(&self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start as i128,
            Bound::Excluded(&start) => start as i128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as i128 + 1,
            Bound::Excluded(&end) => end as i128,
            Bound::Unbounded => self.size(axis).into(),
        };
        let (start, end): (i64, i64) = (fit(start, "start")?, fit(end, "end")?);
        self.stride(axis, start, end - start, 1)
    }

    pub(crate) fn step_by(&self, axis: usize, step: isize) -> Result<Self> {
        let (size, step): (i64, i64) = (self.size(axis), fit(step, "step")?);
        // A step of 0 goes on to the library, which refuses it.
        let count = size.unsigned_abs().div_ceil(step.unsigned_abs().max(1)) as i64;
        self.stride(axis, if step < 0 { size - 1 } else { 0 }, count, step)
    }

    /// 0 for an axis that is not there, which the library then reports.
    fn size(&self, axis: usize) -> i64 {
        self.sizes().get(axis).copied().unwrap_or(0)
    }

    fn stride(&self, axis: usize, start: i64, count: i64, step: i64) -> Result<Self> {
        let axis = fit(axis, "axis")?;
        // SAFETY: the array is live.
        unsafe { Self::new(|out| sys::ixv_slice(self.as_raw(), axis, start, count, step, out)) }
    }

    pub(crate) fn select(&self, axis: usize, position: usize) -> Result<Self> {
        let (axis, position) = (fit(axis, "axis")?, fit(position, "position")?);
        // SAFETY: the array is live.
        unsafe { Self::new(|out| sys::ixv_select(self.as_raw(), axis, position, out)) }
    }

    pub(crate) fn permute(&self, axes: &[usize]) -> Result<Self> {
        let (ndim, axes) = fit_all(axes, "axis")?;
        // SAFETY: the array is live, and the list has `ndim` entries.
        unsafe { Self::new(|out| sys::ixv_permute(self.as_raw(), ndim, axes.as_ptr(), out)) }
    }

    pub(crate) fn reshape(&self, shape: &[usize]) -> Result<Self> {
        let (ndim, sizes) = fit_all(shape, "size")?;
        // SAFETY: the array is live, and the list has `ndim` entries.
        unsafe { Self::new(|out| sys::ixv_reshape(self.as_raw(), ndim, sizes.as_ptr(), out)) }
    }

    pub(crate) fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        let (ndim, sizes) = fit_all(shape, "size")?;
        // SAFETY: the array is live, and the list has `ndim` entries.
        unsafe { Self::new(|out| sys::ixv_broadcast(self.as_raw(), ndim, sizes.as_ptr(), out)) }
    }
}

/// The public methods, for a type that borrows for `$life` and has `derive`. They are inherent, so that
/// callers import no trait.
macro_rules! view_methods {
    ($life:lifetime) => {
        /// Replaces an axis by the axes of an integer index, which is read and checked each time the view is
        /// used, or by those of a [`Prepared`](crate::Prepared), in its own mode. Views nest, so several axes
        /// can be indexed.
        pub fn view(&self, axis: usize, index: impl $crate::IntoIndex<$life>) -> $crate::Result<Self> {
            self.derive(|parent| parent.view(axis, index.into_index(), None))
        }

        /// As [`view`](Self::view), in the given mode. An index that was prepared in another is refused.
        pub fn view_with(
            &self,
            axis: usize,
            index: impl $crate::IntoIndex<$life>,
            mode: $crate::Mode,
        ) -> $crate::Result<Self> {
            self.derive(|parent| parent.view(axis, index.into_index(), Some(mode)))
        }

        /// NumPy's `a[i, j]`: the indices are broadcast together, and each selects along the axis that it is
        /// paired with. If those axes are adjacent the indices' axes take their place, else they come first.
        /// Each is checked, unless it was prepared in another mode.
        pub fn view_paired(
            &self,
            pairs: impl IntoIterator<Item = (usize, impl $crate::IntoIndex<$life>)>,
        ) -> $crate::Result<Self> {
            self.derive(|parent| parent.view_paired(pairs, None))
        }

        /// As [`view_paired`](Self::view_paired), in the given mode. An index that was prepared in another is
        /// refused.
        pub fn view_paired_with(
            &self,
            pairs: impl IntoIterator<Item = (usize, impl $crate::IntoIndex<$life>)>,
            mode: $crate::Mode,
        ) -> $crate::Result<Self> {
            self.derive(|parent| parent.view_paired(pairs, Some(mode)))
        }

        /// The same shape, but skipped wherever `mask`, which is broadcast to it, is false. A store leaves
        /// those elements as they are, a reduction leaves them out, and a copy has zero there. Nothing waits.
        /// [`Queue::filter`](crate::Queue::filter) gives the kept elements alone.
        pub fn masked(&self, mask: impl $crate::Source<$life, Element = bool>) -> $crate::Result<Self> {
            self.derive(|parent| parent.masked(mask.into_expr().handle()?))
        }

        /// As [`masked`](Self::masked), but the mask has the shape of the axes from `axis` on, as in NumPy's
        /// `a[:, mask]`. With an `axis` of 0 it selects whole rows.
        pub fn masked_axes(
            &self,
            axis: usize,
            mask: impl $crate::Source<$life, Element = bool>,
        ) -> $crate::Result<Self> {
            self.derive(|parent| parent.masked_axes(axis, mask.into_expr().handle()?))
        }

        /// Keeps a range of an axis.
        pub fn slice(&self, axis: usize, range: impl std::ops::RangeBounds<usize>) -> $crate::Result<Self> {
            self.derive(|parent| parent.slice(axis, range))
        }

        /// Keeps every `step`th position of an axis. A negative step starts from the last, so -1 reverses it.
        pub fn step_by(&self, axis: usize, step: isize) -> $crate::Result<Self> {
            self.derive(|parent| parent.step_by(axis, step))
        }

        /// Keeps one position of an axis, and drops the axis.
        pub fn select(&self, axis: usize, position: usize) -> $crate::Result<Self> {
            self.derive(|parent| parent.select(axis, position))
        }

        /// Reorders the axes: axis `k` of the result is axis `axes[k]` of this.
        pub fn permute(&self, axes: &[usize]) -> $crate::Result<Self> {
            self.derive(|parent| parent.permute(axes))
        }

        /// The same elements in row-major order, in another shape.
        pub fn reshape(&self, shape: &[usize]) -> $crate::Result<Self> {
            self.derive(|parent| parent.reshape(shape))
        }
    };
}
pub(crate) use view_methods;
