//! What an operation reads.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use crate::error::{fit, fit_range};
use crate::handle::Handle;
use crate::views::view_methods;
use crate::{sys, Code, Device, Element, Error, IntoIndex, Result, Source};

/// Memory, a view of it, a scalar or a lazy expression over them. It borrows that memory for `'a`, and reads
/// it each time an operation uses it.
///
/// Operands have one element type, as elsewhere in Rust, and are broadcast together. An operator cannot
/// return a `Result`, so an expression keeps its first error for the call that uses it.
///
/// It may read memory that a [`ViewMut`](crate::ViewMut) writes, so it stays on its thread.
#[derive(Clone)]
#[must_use = "an expression is lazy: assign it to a view, or copy or read it through a queue"]
pub struct Expr<'a, T> {
    handle: Result<Handle>,
    memory: PhantomData<&'a [Cell<T>]>,
}

/// All of a slice, an [`Array`](crate::Array) or a scalar, as the start of a view or an expression.
pub fn array<'a, S: Source<'a>>(source: S) -> Expr<'a, S::Element> {
    source.into_expr()
}

/// `data[index]` along the first axis, to read from. It is checked, unless it was prepared in another mode.
pub fn view<'a, S: Source<'a>>(data: S, index: impl IntoIndex<'a>) -> Result<Expr<'a, S::Element>> {
    data.into_expr().view(0, index)
}

/// The numbers of a range, along one axis. They take no memory, so a function of them is a lazy function of
/// the row's number.
pub fn range(numbers: Range<i64>) -> Expr<'static, i64> {
    // SAFETY: it reads no memory.
    unsafe {
        Expr::new(
            fit_range(&numbers)
                .and_then(|(first, count)| Handle::new(|out| sys::ixv_range(first, count, out))),
        )
    }
}

/// The bits of `bytes` at `positions`, along one axis. As in Arrow, the lowest bit of a byte comes first.
pub fn bits<'a>(bytes: impl Source<'a, Element = u8>, positions: Range<usize>) -> Expr<'a, bool> {
    let handle = bytes.into_expr().handle.and_then(|bytes| {
        let (offset, count) = fit_range(&positions)?;
        // SAFETY: the array is live.
        unsafe { Handle::new(|out| sys::ixv_bits(bytes.as_raw(), offset, count, out)) }
    });
    // SAFETY: the bytes are borrowed for `'a`.
    unsafe { Expr::new(handle) }
}

/// Joins 1 to 32 parts along a new axis, which is the result's number `axis`. The parts are broadcast together.
/// A fault in one may skip the others' elements at that place too.
///
/// ```
/// let points = ixview::stack(1, [&[1, 2, 3], &[4, 5, 6]]);
/// assert_eq!(ixview::Queue::cpu()?.to_vec(points)?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), ixview::Error>(())
/// ```
pub fn stack<'a, S: Source<'a>>(axis: usize, parts: impl IntoIterator<Item = S>) -> Expr<'a, S::Element> {
    let parts: Result<Vec<_>> = parts.into_iter().map(|part| part.into_expr().handle).collect();
    let handle = parts.and_then(|parts| {
        let raw: Vec<_> = parts.iter().map(Handle::as_raw).collect();
        let (count, axis) = (fit(raw.len(), "number of parts")?, fit(axis, "axis")?);
        // SAFETY: the `count` parts are live.
        unsafe { Handle::new(|out| sys::ixv_stack(count, raw.as_ptr(), axis, out)) }
    });
    // SAFETY: each part is borrowed for `'a`.
    unsafe { Expr::new(handle) }
}

impl<'a, T: Element> Expr<'a, T> {
    /// # Safety
    /// This thread may read all the memory that `handle` describes, for `'a`.
    pub(crate) unsafe fn new(handle: Result<Handle>) -> Self {
        // Reads rely on this. Only a unit can defeat an operation's trait bounds: two `i32` dates differ by an
        // `i64` duration.
        let handle = handle.and_then(|handle| {
            if handle.dtype() == T::DTYPE {
                return Ok(handle);
            }
            let message = format!(
                "the result is {handle:?}, which is not of {}. Cast the operands for their plain counts.",
                std::any::type_name::<T>()
            );
            Err(Error::new(Code::Type, message))
        });
        Self { handle, memory: PhantomData }
    }

    /// Describes memory that something else owns, such as another CUDA crate. Strides count elements and may
    /// be negative or zero; `None` means row-major.
    ///
    /// # Safety
    /// Every element that `data`, `shape` and `strides` reach is a valid `T` on `device`. While an operation
    /// uses it, it stays allocated and nothing else writes it. For device memory that lasts until the
    /// queue's stream has passed the operation, which may be after `'a`.
    pub unsafe fn from_raw_parts(
        device: Device,
        data: *const T,
        shape: &[usize],
        strides: Option<&[isize]>,
    ) -> Result<Self> {
        let handle = Handle::wrap(device, data.cast_mut(), shape, strides, sys::IXV_READ_ONLY)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::new(Ok(handle)) })
    }

    pub(crate) fn handle(&self) -> Result<&Handle> {
        self.handle.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn into_handle(self) -> Result<Handle> {
        self.handle
    }

    fn derive(&self, make: impl FnOnce(&Handle) -> Result<Handle>) -> Result<Self> {
        Ok(Self { handle: Ok(make(self.handle()?)?), memory: PhantomData })
    }

    /// The size of each axis, or the error that this expression keeps.
    pub fn shape(&self) -> Result<Vec<usize>> {
        Ok(self.handle()?.shape())
    }

    view_methods!('a);

    /// Repeats the elements along new leading axes and along axes of size 1.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        self.derive(|parent| parent.broadcast(shape))
    }

    /// Converts each element. Integers wrap. A float loses its fraction, and is a fault if it is NaN or does
    /// not fit. A complex number converts only to a complex type or `bool`. A time loses its unit.
    pub fn cast<U: Element>(&self) -> Expr<'a, U> {
        // SAFETY: the operand is live, and the result reads only what it does.
        unsafe {
            Expr::new(self.handle().and_then(|a| Handle::new(|out| sys::ixv_cast(a.as_raw(), U::DTYPE, out))))
        }
    }

    pub(crate) fn unary<U: Element>(&self, op: i32) -> Expr<'a, U> {
        // SAFETY: the operand is live, and the result reads only what it does.
        unsafe {
            Expr::new(self.handle().and_then(|a| Handle::new(|out| sys::ixv_unary(op, a.as_raw(), out))))
        }
    }

    pub(crate) fn binary<U: Element>(&self, op: i32, other: impl Source<'a, Element = T>) -> Expr<'a, U> {
        let handle = self.handle().and_then(|a| {
            let b = other.into_expr().handle?;
            // SAFETY: the operands are live.
            unsafe { Handle::new(|out| sys::ixv_binary(op, a.as_raw(), b.as_raw(), out)) }
        });
        // SAFETY: both operands are borrowed for `'a`.
        unsafe { Expr::new(handle) }
    }
}

impl<'a> Expr<'a, bool> {
    /// `a` where this is true, else `b`. Both are evaluated, so either can fault.
    #[doc(alias = "where")]
    pub fn if_else<T: Element>(
        &self,
        a: impl Source<'a, Element = T>,
        b: impl Source<'a, Element = T>,
    ) -> Expr<'a, T> {
        let handle = self.handle().and_then(|condition| {
            let (a, b) = (a.into_expr().handle?, b.into_expr().handle?);
            // SAFETY: the operands are live.
            unsafe { Handle::new(|out| sys::ixv_where(condition.as_raw(), a.as_raw(), b.as_raw(), out)) }
        });
        // SAFETY: all three operands are borrowed for `'a`.
        unsafe { Expr::new(handle) }
    }
}

impl<T> fmt::Debug for Expr<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.handle {
            Ok(handle) => formatter.debug_tuple("Expr").field(handle).finish(),
            Err(error) => formatter.debug_tuple("Expr").field(error).finish(),
        }
    }
}
