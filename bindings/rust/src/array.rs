//! Owned memory.

use std::fmt;
use std::marker::PhantomData;

use crate::handle::Handle;
use crate::{sys, Code, Destination, Device, Element, Error, Expr, Queue, Result, Source, ViewMut};

/// Memory on a device. From [`Queue::copy`], [`Queue::full`] or [`Queue::zeros`] it is row-major, and from
/// [`Array::from_dlpack`] it keeps the tensor's strides.
///
/// It is always initialised. Dropping it never waits: the memory is reclaimed once the work that uses it is
/// over.
///
/// The result of a source that may hold nulls may be [nullable](Self::is_nullable) too. It is then a source like
/// any other, but is not plain memory, which could be written or lent. A copy of its
/// [`fill_null`](Expr::fill_null) is.
#[must_use = "this is a new array, and its source has not changed"]
pub struct Array<T> {
    pub(crate) handle: Handle,
    elements: PhantomData<T>,
}

impl Queue {
    /// Evaluates `source` into a new array on this queue's device: an upload, a gather or an expression's
    /// result. A skipped element is zero, or null if the source is nullable.
    #[track_caller]
    pub fn copy<'a, S: Source<'a>>(&self, source: S) -> Result<Array<S::Element>> {
        let source = source.into_expr().into_handle()?;
        // SAFETY: the source's borrows outlast the call. The library writes every element, even after a
        // fault.
        self.run(|queue| unsafe {
            Array::new(Handle::new(|out| sys::ixv_copy(queue, source.as_raw(), out))?)
        })
    }

    /// A new array on this queue's device, with `value` in every element.
    #[track_caller]
    pub fn full<T: Element>(&self, shape: &[usize], value: T) -> Result<Array<T>> {
        self.copy(crate::array(value).broadcast(shape)?)
    }

    /// A new array of zeros on this queue's device.
    #[track_caller]
    pub fn zeros<T: Element>(&self, shape: &[usize]) -> Result<Array<T>> {
        self.full(shape, T::default())
    }
}

impl<T: Element> Array<T> {
    /// # Safety
    /// `handle` is initialised memory, perhaps with a validity, that it keeps alive and that nothing else uses.
    pub(crate) unsafe fn new(handle: Handle) -> Result<Self> {
        if handle.dtype() != T::DTYPE {
            let message = format!("the array is {handle:?}, not of {}", std::any::type_name::<T>());
            return Err(Error::new(Code::Type, message));
        }
        Ok(Self { handle, elements: PhantomData })
    }

    /// The size of each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.handle.shape()
    }

    /// Whether it may hold nulls. It reads no elements.
    pub fn is_nullable(&self) -> bool {
        self.handle.is_nullable()
    }

    /// Arrow's format for the unit of dates, times or durations, or `None` for plain numbers.
    pub fn time_format(&self) -> Option<String> {
        self.handle.time_format()
    }

    /// The handle, for a use that needs plain memory.
    pub(crate) fn memory(&self) -> Result<&Handle> {
        if !self.is_nullable() {
            return Ok(&self.handle);
        }
        let message = format!(
            "the array is {:?}, so it is not plain memory. Copy its `fill_null`, or keep its nulls with \
             `Queue::to_column`.",
            self.handle
        );
        Err(Error::new(Code::Argument, message))
    }

    /// The stride of each axis, in elements. A nullable array has none.
    pub fn strides(&self) -> Vec<isize> {
        self.handle.strides()
    }

    /// Where the memory is.
    pub fn device(&self) -> Device {
        self.handle.device()
    }

    /// The address of the first element, on that device. Keep the array while your own kernels use it.
    ///
    /// # Panics
    /// If it [is nullable](Self::is_nullable), since a pointer cannot show nulls.
    #[track_caller]
    pub fn as_ptr(&self) -> *const T {
        match self.memory() {
            Ok(memory) => memory.data(),
            Err(error) => panic!("{error}"),
        }
    }

    /// As [`as_ptr`](Self::as_ptr), to write through. Only valid values of `T` may be written, and none to a
    /// read-only tensor.
    #[track_caller]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_ptr().cast_mut()
    }
}

impl<'a, 'b: 'a, T: Element> Source<'a> for &'b Array<T> {
    type Element = T;

    fn into_expr(self) -> Expr<'a, T> {
        // SAFETY: the array is borrowed for `'a`, and work that runs later holds the memory itself.
        unsafe { Expr::new(Ok(self.handle.clone())) }
    }
}

impl<T: Element> Destination for Array<T> {
    type Element = T;

    fn as_view_mut<'a>(&'a mut self, queue: &'a Queue) -> Result<ViewMut<'a, T>> {
        // SAFETY: the array is ours alone for `'a`, and work that runs later holds the memory itself.
        Ok(unsafe { ViewMut::new(queue, self.memory()?.clone()) })
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Array").field(&self.handle).field(&self.handle.device()).finish()
    }
}
