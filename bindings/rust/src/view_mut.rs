//! What an operation writes, and assigning to it.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use crate::handle::Handle;
use crate::running::{self, Moment};
use crate::views::view_methods;
use crate::{sys, Element, Error, Expr, Queue, Result, Source};

/// Memory, or a view of it, that operations on one queue write. It borrows the memory exclusively for `'a`.
///
/// Within that borrow it is like a `&[Cell<T>]`: views of it may overlap, each may be a source as well as a
/// destination, and none may leave the thread. Where they overlap, the result is that of reading every source
/// and index before any write.
///
/// ```
/// let mut data = [1, 2, 3, 4];
/// let queue = ixview::Queue::cpu()?;
/// let x = queue.array_mut(&mut data)?;
/// x.slice(0, 1..)?.add_assign(x.slice(0, ..3)?)?;
/// assert_eq!(data, [1, 3, 5, 7]);
/// # Ok::<(), ixview::Error>(())
/// ```
///
/// A source is broadcast to the view's shape, and repeated indices accumulate in an update. Each operation
/// ends with [`Queue::poll`], so its error may be the fault of an earlier one on a GPU.
#[derive(Clone)]
#[must_use = "a view does nothing until it is assigned to, updated or read"]
pub struct ViewMut<'a, T> {
    pub(crate) queue: &'a Queue,
    pub(crate) handle: Handle,
    /// Those of each operation.
    pub(crate) flags: u32,
    /// When the exclusive borrow began.
    pub(crate) borrowed: Moment,
    memory: PhantomData<&'a [Cell<T>]>,
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// # Safety
    /// `handle` describes elements of type `T` that only this thread uses, through the result, for `'a`.
    pub(crate) unsafe fn new(queue: &'a Queue, handle: Handle) -> Self {
        Self { queue, handle, flags: 0, borrowed: Moment::now(), memory: PhantomData }
    }

    /// Describes memory on the queue's device that something else owns, such as another CUDA crate. Strides
    /// count elements and may be negative; `None` means row-major.
    ///
    /// # Safety
    /// Every element that `data`, `shape` and `strides` reach is a valid `T` on the queue's device. While an
    /// operation uses it, it stays allocated and nothing else reads or writes it. On a GPU that lasts until
    /// the queue's stream has passed the operation, which may be after `'a`.
    pub unsafe fn from_raw_parts(
        queue: &'a Queue,
        data: *mut T,
        shape: &[usize],
        strides: Option<&[isize]>,
    ) -> Result<Self> {
        let handle = Handle::wrap(queue.device(), data, shape, strides, 0)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::new(queue, handle) })
    }

    fn derive(&self, make: impl FnOnce(&Handle) -> Result<Handle>) -> Result<Self> {
        Ok(Self { handle: make(&self.handle)?, ..*self })
    }

    /// Runs an operation, which is given the queue and this as its destination.
    #[track_caller]
    pub(crate) fn write<R>(
        &self,
        operation: impl FnOnce(*mut sys::ixv_queue, *mut sys::ixv_array) -> Result<R>,
    ) -> Result<R> {
        running::require_unshared(self.borrowed)?;
        self.queue.run(|queue| operation(queue, self.handle.as_raw()))
    }

    /// The size of each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.handle.shape()
    }

    view_methods!('a);

    /// The same elements, with repeats applied in row-major order and rounded at each step: sums are a
    /// sequential loop's bit for bit, and the last assignment wins. Views of the result are ordered too.
    ///
    /// The CPU behaves so anyway, except that it rounds a sum of `F16` or `Bf16` only once. A GPU first sorts
    /// the index, unless it is the only one, is taken whole, and was [`Prepared`](crate::Prepared) on that GPU.
    pub fn ordered(&self) -> Self {
        Self { flags: self.flags | sys::IXV_ORDERED, ..self.clone() }
    }

    /// The same elements, with the same bits on every run. Unlike [`ordered`](Self::ordered), which wins if a
    /// view is both, it leaves the grouping of a sum to the library, so an index with many repeats costs no
    /// more than any other. The last assignment wins. Views of the result are reproducible too.
    ///
    /// The CPU behaves so anyway. A GPU first sorts the index, as for an ordered view.
    #[doc(alias = "deterministic")]
    pub fn reproducible(&self) -> Self {
        Self { flags: self.flags | sys::IXV_REPRODUCIBLE, ..self.clone() }
    }

    /// The same elements, to use in an expression.
    pub fn as_expr(&self) -> Expr<'a, T> {
        // SAFETY: the expression keeps the borrow, and stays on the only thread that can write.
        unsafe { Expr::new(Ok(self.handle.clone())) }
    }

    /// `self = source`: a copy, gather or scatter. Of several values for one element the CPU keeps the last,
    /// and a GPU any one, unless the view is [`ordered`](Self::ordered) or
    /// [`reproducible`](Self::reproducible).
    #[track_caller]
    pub fn assign<'s>(&self, source: impl Source<'s, Element = T>) -> Result<()> {
        let source = source.into_expr().into_handle()?;
        // SAFETY: the destination's and the source's borrows outlast the call.
        self.write(|queue, destination| unsafe {
            Error::check(sys::ixv_assign(queue, destination, source.as_raw(), self.flags))
        })
    }

    /// Sets every element to `value`.
    #[track_caller]
    pub fn fill(&self, value: T) -> Result<()> {
        self.assign(value)
    }
}

impl<'a, 'b: 'a, T: Element> Source<'a> for ViewMut<'b, T> {
    type Element = T;

    fn into_expr(self) -> Expr<'a, T> {
        self.as_expr()
    }
}

impl<'a, 'b: 'a, T: Element> Source<'a> for &ViewMut<'b, T> {
    type Element = T;

    fn into_expr(self) -> Expr<'a, T> {
        self.as_expr()
    }
}

impl<T> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tuple = formatter.debug_tuple("ViewMut");
        tuple.field(&self.handle);
        if self.flags & sys::IXV_ORDERED != 0 {
            tuple.field(&format_args!("ordered"));
        } else if self.flags & sys::IXV_REPRODUCIBLE != 0 {
            tuple.field(&format_args!("reproducible"));
        }
        tuple.finish()
    }
}
