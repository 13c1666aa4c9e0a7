//! One result for each group of a source's rows, where an index gives the group of each.

use std::fmt;

use crate::error::{fit, fit_all};
use crate::handle::Handle;
use crate::{sys, Array, Code, Element, Error, Expr, Index, IntoIndex, Mode, Queue, Result, Source};

/// An index with one axis, which puts each row of a source into one of `extent` groups. It borrows the index
/// for `'a`, and reads it at each use.
///
/// Each reduction gives a new array on the queue's device, with a row for each group, and does not wait. The
/// source may be any expression, and skipped elements are left out. On a GPU a [`Prepared`](crate::Prepared)
/// index is the fastest, and its sums have the same bits on every run.
///
/// Nulls are left out too, and a nullable source gives null for a group that has nothing else.
///
/// ```
/// let queue = ixview::Queue::cpu()?;
/// let (teams, points) = (queue.groups(&[2, 0, 2], 3)?, [1.0, 2.0, 4.0]);
/// assert_eq!(queue.to_vec(&teams.sum(&points)?)?, [2.0, 0.0, 5.0]);
/// let (best, players) = teams.argmax(&points)?;
/// assert_eq!((queue.to_vec(&best)?, queue.to_vec(&players)?), (vec![2.0, 0.0, 4.0], vec![1, 3, 2]));
/// # Ok::<(), ixview::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "groups do nothing until a source is reduced by them"]
pub struct Groups<'a> {
    queue: &'a Queue,
    index: Index<'a>,
    extent: usize,
    mode: Option<Mode>,
    /// Those of each update.
    flags: u32,
}

impl Queue {
    /// The groups `0..extent` of an index with one axis. It is checked, unless it was prepared in another
    /// mode.
    #[doc(alias("segment", "scatter", "group_by"))]
    pub fn groups<'a>(&'a self, index: impl IntoIndex<'a>, extent: usize) -> Result<Groups<'a>> {
        Groups { queue: self, index: index.into_index(), extent, mode: None, flags: 0 }.checked()
    }

    /// As [`groups`](Self::groups), in the given mode. An index that was prepared in another is refused.
    pub fn groups_with<'a>(
        &'a self,
        index: impl IntoIndex<'a>,
        extent: usize,
        mode: Mode,
    ) -> Result<Groups<'a>> {
        Groups { queue: self, index: index.into_index(), extent, mode: Some(mode), flags: 0 }.checked()
    }
}

impl Groups<'_> {
    /// The same groups, whose sums and products are those of a sequential loop: see
    /// [`ViewMut::ordered`](crate::ViewMut::ordered).
    pub fn ordered(&self) -> Self {
        Self { flags: self.flags | sys::IXV_ORDERED, ..self.clone() }
    }

    /// The same groups, whose sums and products have the same bits on every run: see
    /// [`ViewMut::reproducible`](crate::ViewMut::reproducible).
    pub fn reproducible(&self) -> Self {
        Self { flags: self.flags | sys::IXV_REPRODUCIBLE, ..self.clone() }
    }

    /// The sum of each group, or 0 if it is empty.
    #[track_caller]
    pub fn sum<'s, T: Element>(&self, source: impl Source<'s, Element = T>) -> Result<Array<T::Total>> {
        self.reduce(source.into_expr(), sys::IXV_ADD)
    }

    /// The product of each group, or 1 if it is empty.
    #[track_caller]
    pub fn product<'s, T: Element>(&self, source: impl Source<'s, Element = T>) -> Result<Array<T::Total>> {
        self.reduce(source.into_expr(), sys::IXV_MULTIPLY)
    }

    /// The least element of each group, NaN if any is, or 0 if it is empty. Complex numbers are refused.
    #[track_caller]
    pub fn min<'s, S: Source<'s>>(&self, source: S) -> Result<Array<S::Element>> {
        self.reduce(source.into_expr(), sys::IXV_MINIMUM)
    }

    /// The greatest element of each group, NaN if any is, or 0 if it is empty. Complex numbers are refused.
    #[track_caller]
    pub fn max<'s, S: Source<'s>>(&self, source: S) -> Result<Array<S::Element>> {
        self.reduce(source.into_expr(), sys::IXV_MAXIMUM)
    }

    /// What [`min`](Self::min) gives, and the row of the source that each value lies in. Ties and NaN are as
    /// for [`Queue::argmin`]. An empty group has the row after the last. If the mode is
    /// [`one_based`](Mode::one_based), so are the rows.
    #[track_caller]
    pub fn argmin<'s, S: Source<'s>>(&self, source: S) -> Result<(Array<S::Element>, Array<i64>)> {
        self.locate(source.into_expr().into_handle()?, sys::IXV_MINIMUM)
    }

    /// As [`argmin`](Self::argmin), of the greatest elements.
    #[track_caller]
    pub fn argmax<'s, S: Source<'s>>(&self, source: S) -> Result<(Array<S::Element>, Array<i64>)> {
        self.locate(source.into_expr().into_handle()?, sys::IXV_MAXIMUM)
    }

    fn index(&self) -> Result<Handle> {
        self.index.clone().into_handle(self.mode)
    }

    fn checked(self) -> Result<Self> {
        let shape = self.index()?.shape();
        if shape.len() != 1 {
            let message = format!("the index of groups must have one axis, but has the shape {shape:?}");
            return Err(Error::new(Code::Shape, message));
        }
        // The library tests that the index suits an axis of this size.
        Handle::scalar(false)?.broadcast(&[self.extent])?.view(0, self.index.clone(), self.mode)?;
        Ok(self)
    }

    /// An update would broadcast a source that lacks a row for each index.
    fn result_shape(&self, source: &Handle) -> Result<Vec<usize>> {
        let (mut shape, rows) = (source.shape(), self.index()?.shape()[0]);
        if shape.first() != Some(&rows) {
            let message =
                format!("a source of shape {shape:?} does not have a row for each of {rows} indices");
            return Err(Error::new(Code::Shape, message));
        }
        shape[0] = self.extent;
        Ok(shape)
    }

    /// An update takes plain numbers, so the result gets its nulls and its unit afterwards.
    #[track_caller]
    fn reduce<T: Element, R: Element>(&self, source: Expr<'_, T>, op: i32) -> Result<Array<R>> {
        // A lazy reduction along no axes refuses what has no meaning for the unit.
        let unit = source.time_format()?.map(|_| source.reduce_by_op::<R>(&[], op).time_format());
        let (unit, numbers) = (unit.transpose()?.flatten(), source.cast::<R>());
        let mut result = if numbers.is_nullable()? {
            let is_present = !numbers.is_null();
            let values = self.update(numbers.fill_null(R::default()).masked(&is_present)?, op)?;
            values.handle.nullable(&self.update(is_present, sys::IXV_MAXIMUM)?.handle)?
        } else {
            self.update(numbers, op)?.handle
        };
        if let Some(unit) = unit {
            result = result.as_time(&unit)?;
        }
        // SAFETY: it reads only the new memory.
        unsafe { Array::new(result) }
    }

    #[track_caller]
    fn update<R: Element>(&self, source: Expr<'_, R>, op: i32) -> Result<Array<R>> {
        let source = source.into_handle()?;
        let (ndim, sizes) = fit_all(&self.result_shape(&source)?, "size")?;
        let flags = self.flags | sys::IXV_OVERWRITE | sys::IXV_NEVER_DROP;
        // SAFETY: the borrows outlast the call. The new memory is handed out only after an update that
        // overwrites all of it, even after a fault.
        self.queue.run(|queue| unsafe {
            let result = Handle::new(|out| sys::ixv_empty(queue, R::DTYPE, ndim, sizes.as_ptr(), out))?;
            let destination = result.view(0, self.index.clone(), self.mode)?;
            Error::check(sys::ixv_update(queue, destination.as_raw(), op, source.as_raw(), flags))?;
            Array::new(result)
        })
    }

    #[track_caller]
    fn locate<T: Element>(&self, source: Handle, op: i32) -> Result<(Array<T>, Array<i64>)> {
        let (index, extent) = (self.index()?, fit(self.result_shape(&source)?[0], "extent")?);
        let flags = self.mode.or(self.index.fixed).unwrap_or_default().0;
        // SAFETY: the borrows outlast the call, and the library writes all of both results.
        self.queue.run(|queue| unsafe {
            let [values, rows] = Handle::several(|[values, rows]| {
                sys::ixv_argreduce_groups(
                    queue,
                    source.as_raw(),
                    index.as_raw(),
                    extent,
                    op,
                    flags,
                    values,
                    rows,
                )
            })?;
            Ok((Array::new(values)?, Array::new(rows)?))
        })
    }
}

impl fmt::Debug for Groups<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Groups").field("index", &self.index).field("extent", &self.extent).finish()
    }
}
