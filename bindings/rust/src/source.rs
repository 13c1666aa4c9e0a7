//! What can be read and what can be written.

use crate::handle::Handle;
use crate::{sys, Element, Expr, Queue, Result, ViewMut};

/// Anything that an operation can read for `'a`: a scalar, a `Duration`, a `SystemTime`, an [`Expr`], a
/// [`ViewMut`], or a reference to one of those two, a slice, a `Vec`, a Rust array or an
/// [`Array`](crate::Array).
///
/// A GPU queue copies host memory before the call returns, so the borrow need not outlive the call.
pub trait Source<'a> {
    /// The type of its elements.
    type Element: Element;

    /// Describes it, without reading it.
    fn into_expr(self) -> Expr<'a, Self::Element>;
}

/// Memory that an operation can write: a slice, a `Vec` or a Rust array for a CPU queue, or an
/// [`Array`](crate::Array) on the queue's device.
pub trait Destination {
    /// The type of its elements.
    type Element: Element;

    /// Describes all of it, for operations on `queue`.
    fn as_view_mut<'a>(&'a mut self, queue: &'a Queue) -> Result<ViewMut<'a, Self::Element>>;
}

impl<'a, T: Element> Source<'a> for T {
    type Element = T;

    fn into_expr(self) -> Expr<'a, T> {
        // SAFETY: a scalar is copied, so it borrows nothing.
        unsafe { Expr::new(Handle::scalar(self)) }
    }
}

impl<'a, 'b: 'a, T: Element> Source<'a> for Expr<'b, T> {
    type Element = T;

    fn into_expr(self) -> Expr<'a, T> {
        self
    }
}

impl<'a, 'b: 'a, T: Element> Source<'a> for &Expr<'b, T> {
    type Element = T;

    fn into_expr(self) -> Expr<'a, T> {
        self.clone()
    }
}

macro_rules! host_memory {
    ($type:ty $(, const $length:ident)?) => {
        impl<'a, 'b: 'a, T: Element $(, const $length: usize)?> Source<'a> for &'b $type {
            type Element = T;

            fn into_expr(self) -> Expr<'a, T> {
                let handle = Handle::wrap_slice(self.as_ptr().cast_mut(), self.len(), sys::IXV_READ_ONLY);
                // SAFETY: the elements are borrowed for `'a`.
                unsafe { Expr::new(handle) }
            }
        }

        impl<T: Element $(, const $length: usize)?> Destination for $type {
            type Element = T;

            fn as_view_mut<'a>(&'a mut self, queue: &'a Queue) -> Result<ViewMut<'a, T>> {
                let length = self.len();
                let handle = Handle::wrap_slice(self.as_mut_ptr(), length, 0)?;
                // SAFETY: the elements are ours alone for `'a`. A CPU operation is over when its call
                // returns, and a GPU queue refuses a destination on the host.
                Ok(unsafe { ViewMut::new(queue, handle) })
            }
        }
    };
}

host_memory!([T]);
host_memory!(Vec<T>);
host_memory!([T; N], const N);
