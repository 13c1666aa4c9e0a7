//! Stable sorts. Each gives new arrays on the queue's device, and does not wait.

use std::ptr;

use crate::functor::Routine;
use crate::handle::Handle;
use crate::{sys, Array, Element, Expr, PairFn, Queue, Result, Source};

/// The direction of a sort. Equal keys keep their order in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// The least first.
    #[default]
    Ascending,
    /// The greatest first.
    Descending,
}

impl Order {
    fn flags(self) -> u32 {
        match self {
            Self::Ascending => 0,
            Self::Descending => sys::IXV_DESCENDING,
        }
    }
}

/// `ixv_sort` or `ixv_argsort`.
type Sort = unsafe extern "C" fn(
    *mut sys::ixv_queue,
    *mut sys::ixv_array,
    *mut sys::ixv_functor,
    u32,
    *mut *mut sys::ixv_array,
) -> *mut sys::ixv_error;

impl Queue {
    /// The keys, which have one axis, in order. -0 equals +0, and NaN and then nulls are last in both
    /// directions. Complex keys need [`sort_with`](Self::sort_with).
    #[track_caller]
    pub fn sort<'a, K: Element>(&self, keys: impl Source<'a, Element = K>, order: Order) -> Result<Array<K>> {
        self.sort_keys(sys::ixv_sort, keys.into_expr(), order, None)
    }

    /// As [`sort`](Self::sort), where `less(a, b)` says whether `a` is below `b`. If that is no strict order,
    /// the result is some permutation.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let by_size = |a: i32, b: i32| a.abs() < b.abs();
    /// let sorted = queue.sort_with(&[3, -1, 1, -2], ixview::Order::Ascending, by_size)?;
    /// assert_eq!(queue.to_vec(&sorted)?, [-1, 1, -2, 3]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[track_caller]
    pub fn sort_with<'a, K: Element>(
        &self,
        keys: impl Source<'a, Element = K>,
        order: Order,
        mut less: impl PairFn<K::Computed, bool>,
    ) -> Result<Array<K>> {
        self.sort_keys(sys::ixv_sort, keys.into_expr(), order, Some(&less.lend()?))
    }

    /// The position that each key of [`sort`](Self::sort) comes from.
    #[track_caller]
    pub fn argsort<'a>(&self, keys: impl Source<'a>, order: Order) -> Result<Array<i64>> {
        self.sort_keys(sys::ixv_argsort, keys.into_expr(), order, None)
    }

    /// The position that each key of [`sort_with`](Self::sort_with) comes from.
    #[track_caller]
    pub fn argsort_with<'a, K: Element>(
        &self,
        keys: impl Source<'a, Element = K>,
        order: Order,
        mut less: impl PairFn<K::Computed, bool>,
    ) -> Result<Array<i64>> {
        self.sort_keys(sys::ixv_argsort, keys.into_expr(), order, Some(&less.lend()?))
    }

    /// As [`sort`](Self::sort), and also gives `values`, which has a row for each key, in the same order.
    #[track_caller]
    pub fn sort_by_key<'a, K: Element, V: Element>(
        &self,
        keys: impl Source<'a, Element = K>,
        values: impl Source<'a, Element = V>,
        order: Order,
    ) -> Result<(Array<K>, Array<V>)> {
        self.sort_pairs(keys.into_expr(), values.into_expr(), order, None)
    }

    /// As [`sort_by_key`](Self::sort_by_key), with the comparator of [`sort_with`](Self::sort_with).
    #[track_caller]
    pub fn sort_by_key_with<'a, K: Element, V: Element>(
        &self,
        keys: impl Source<'a, Element = K>,
        values: impl Source<'a, Element = V>,
        order: Order,
        mut less: impl PairFn<K::Computed, bool>,
    ) -> Result<(Array<K>, Array<V>)> {
        self.sort_pairs(keys.into_expr(), values.into_expr(), order, Some(&less.lend()?))
    }

    #[track_caller]
    fn sort_keys<K: Element, R: Element>(
        &self,
        sort: Sort,
        keys: Expr<'_, K>,
        order: Order,
        less: Option<&Routine>,
    ) -> Result<Array<R>> {
        let (keys, less) = (keys.into_handle()?, less.map_or(ptr::null_mut(), Routine::as_raw));
        // SAFETY: the keys' borrows and the comparator outlast the call, and the library writes all of the
        // result.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| sort(queue, keys.as_raw(), less, order.flags(), out))?)
        })
    }

    #[track_caller]
    fn sort_pairs<K: Element, V: Element>(
        &self,
        keys: Expr<'_, K>,
        values: Expr<'_, V>,
        order: Order,
        less: Option<&Routine>,
    ) -> Result<(Array<K>, Array<V>)> {
        let (keys, values) = (keys.into_handle()?, values.into_handle()?);
        let (less, flags) = (less.map_or(ptr::null_mut(), Routine::as_raw), order.flags());
        // SAFETY: as in `sort_keys`. A call that succeeds has given a reference to each result.
        self.run(|queue| unsafe {
            let [sorted, moved] = Handle::several(|[sorted, moved]| {
                sys::ixv_sort_by_key(queue, keys.as_raw(), values.as_raw(), less, flags, sorted, moved)
            })?;
            Ok((Array::new(sorted)?, Array::new(moved)?))
        })
    }
}
