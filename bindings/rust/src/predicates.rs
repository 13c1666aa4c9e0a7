//! Masks from columns of any type.

use std::time::{Duration, SystemTime};

use crate::handle::Handle;
use crate::{array, sys, Expr, Queue, Result, Scalar, Table};

/// How [`Queue::compare_columns`] relates its first column to its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `a == b`
    Equal,
    /// `a != b`
    NotEqual,
    /// `a < b`
    Less,
    /// `a <= b`
    LessEqual,
    /// `a > b`
    Greater,
    /// `a >= b`
    GreaterEqual,
}

impl Comparison {
    fn op(self) -> i32 {
        match self {
            Self::Equal => sys::IXV_EQUAL,
            Self::NotEqual => sys::IXV_NOT_EQUAL,
            Self::Less => sys::IXV_LESS,
            Self::LessEqual => sys::IXV_LESS_EQUAL,
            Self::Greater => sys::IXV_GREATER,
            Self::GreaterEqual => sys::IXV_GREATER_EQUAL,
        }
    }
}

/// What can stand for a column for `'a`: a reference to a [`Table`]; a [`Scalar`], a `Duration` or a
/// `SystemTime`, which is one row; or a Rust array or `Vec` of scalars.
pub trait IntoColumn<'a> {
    /// The table itself, or a new column on the host.
    fn into_column(self) -> Result<Table<'a>>;
}

impl<'a, 'b: 'a> IntoColumn<'a> for &Table<'b> {
    fn into_column(self) -> Result<Table<'a>> {
        Ok(self.clone())
    }
}

impl<'a, S: Scalar> IntoColumn<'a> for S {
    fn into_column(self) -> Result<Table<'a>> {
        Queue::cpu()?.full_column(1, self)
    }
}

impl<'a, S: Scalar> IntoColumn<'a> for Vec<S> {
    fn into_column(self) -> Result<Table<'a>> {
        let queue = Queue::cpu()?;
        let mut rows = vec![queue.full_column(0, None::<S>)?];
        for value in self {
            rows.push(queue.full_column(1, value)?);
        }
        Table::concatenate(&rows)
    }
}

impl<'a, S: Scalar, const N: usize> IntoColumn<'a> for [S; N] {
    fn into_column(self) -> Result<Table<'a>> {
        Vec::from(self).into_column()
    }
}

impl<'a> IntoColumn<'a> for Duration {
    fn into_column(self) -> Result<Table<'a>> {
        Queue::cpu()?.to_column(array(self).broadcast(&[1])?)
    }
}

impl<'a> IntoColumn<'a> for SystemTime {
    fn into_column(self) -> Result<Table<'a>> {
        Queue::cpu()?.to_column(array(self).broadcast(&[1])?)
    }
}

/// A column is on the queue's device or on the host. A mask may be lazy, so it keeps the columns' borrows. For
/// anything but plain columns of numbers and times these may wait, and return the queue's fault.
impl Queue {
    /// Compares two columns with equally many rows, or of which one has a single row for all. The mask is null
    /// where either is.
    ///
    /// Units and the scales of decimals are reconciled, text is compared byte by byte, and a dictionary stands
    /// for its values. Types that cannot be compared are [`Code::Type`](crate::Code::Type).
    ///
    /// ```
    /// use ixview::{Comparison, Queue, Table};
    ///
    /// let queue = Queue::cpu()?;
    /// let names = Table::from_strings(&[0, 3, 7], b"figpear", None)?;
    /// assert_eq!(queue.to_vec(queue.compare_columns(&names, Comparison::Equal, "pear")?)?, [false, true]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[track_caller]
    pub fn compare_columns<'a>(
        &self,
        a: impl IntoColumn<'a>,
        comparison: Comparison,
        b: impl IntoColumn<'a>,
    ) -> Result<Expr<'a, bool>> {
        let (a, b) = (a.into_column()?, b.into_column()?);
        // SAFETY: the tables are live, and the mask reads only their memory.
        unsafe {
            self.mask(|queue, out| {
                sys::ixv_table_compare(queue, comparison.op(), a.as_raw(), b.as_raw(), out)
            })
        }
    }

    /// Whether each row equals one of `set`, whose nulls do not count. A null row gives null.
    #[doc(alias = "isin")]
    #[track_caller]
    pub fn column_is_in<'a>(&self, column: &Table<'a>, set: impl IntoColumn<'a>) -> Result<Expr<'a, bool>> {
        let set = set.into_column()?;
        // SAFETY: the tables are live, and the mask reads only their memory.
        unsafe { self.mask(|queue, out| sys::ixv_table_isin(queue, column.as_raw(), set.as_raw(), out)) }
    }

    /// Whether each row of any type is null, also by way of its dictionary.
    #[track_caller]
    pub fn column_is_null<'a>(&self, column: &Table<'a>) -> Result<Expr<'a, bool>> {
        // SAFETY: the table is live, and the mask reads only its memory.
        unsafe { self.mask(|queue, out| sys::ixv_table_is_null(queue, column.as_raw(), out)) }
    }

    /// # Safety
    /// `call` is as for `Handle::new`, and its result keeps alive or borrows for `'a` all that it reads.
    #[track_caller]
    unsafe fn mask<'a>(
        &self,
        call: impl FnOnce(*mut sys::ixv_queue, *mut *mut sys::ixv_array) -> *mut sys::ixv_error,
    ) -> Result<Expr<'a, bool>> {
        // SAFETY: the caller's promise.
        self.run(|queue| unsafe { Ok(Expr::new(Ok(Handle::new(|out| call(queue, out))?))) })
    }
}
