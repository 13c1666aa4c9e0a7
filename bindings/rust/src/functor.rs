//! Functors from C source, their state and their arrays.

use std::cell::Cell;
use std::ffi::CString;
use std::marker::PhantomData;
use std::{fmt, ptr};

use crate::error::fit;
use crate::handle::Handle;
use crate::{sys, Array, Code, Element, Error, Result, Source, ViewMut};

/// One counted reference to a functor of the C library. Like a `Handle`, it knows nothing of borrows.
pub struct Routine {
    raw: *mut sys::ixv_functor,
    /// 0 leaves the choice to the library.
    pub(crate) block_size: usize,
}

impl Routine {
    /// # Safety
    /// `call` returns an error object, or else null after writing a new reference to its argument.
    pub(crate) unsafe fn new(
        call: impl FnOnce(*mut *mut sys::ixv_functor) -> *mut sys::ixv_error,
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: the caller's promise.
        unsafe { Error::check(call(&mut raw)) }?;
        Ok(Self { raw, block_size: 0 })
    }

    pub(crate) fn as_raw(&self) -> *mut sys::ixv_functor {
        self.raw
    }
}

impl Clone for Routine {
    fn clone(&self) -> Self {
        // SAFETY: the functor is live.
        unsafe { sys::ixv_retain(self.raw.cast()) };
        Self { ..*self }
    }
}

impl Drop for Routine {
    fn drop(&mut self) {
        // SAFETY: this reference is ours, and expressions and queued work hold what they need.
        unsafe { sys::ixv_release(self.raw.cast()) }
    }
}

/// Plain data that can be a [`Functor`]'s state: an element, an array or slice of plain data, or a struct of
/// yours.
///
/// # Safety
/// The type has a layout that C can declare, as with `#[repr(C)]`, and an alignment of at most 8. A copy of
/// its bytes stands for it on any device and at any later time, so it owns and borrows nothing.
pub unsafe trait State: 'static {}

// SAFETY: each is a C scalar, or a pair of them.
unsafe impl<T: Element> State for T {}
// SAFETY: it has no bytes.
unsafe impl State for () {}
// SAFETY: it is laid out as a C array.
unsafe impl<S: State, const N: usize> State for [S; N] {}
// SAFETY: likewise.
unsafe impl<S: State> State for [S] {}

/// How a GPU gets a functor's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// Among the kernel's arguments. At most 1,024 bytes can travel so.
    ByValue,
    /// In device memory.
    ByReference,
}

/// A function in C source, with state of type `S`, that runs on any queue. It is compiled at its first use
/// with each set of element types, so that is where [`Code::Compile`] appears. A clone shares the state.
///
/// ```
/// let queue = ixview::Queue::cpu()?;
/// let source = "void scale(double *x, const double *factor) { *x *= *factor; }";
/// // SAFETY: it touches only its element and its state, which is a `double`.
/// let scale = unsafe { ixview::Functor::with_state(source, "scale", &2.5f64) }?;
/// let mut data = [1.0, 2.0];
/// queue.array_mut(&mut data)?.for_each(&scale)?;
/// assert_eq!(data, [2.5, 5.0]);
/// # Ok::<(), ixview::Error>(())
/// ```
pub struct Functor<S: ?Sized = ()> {
    pub(crate) routine: Routine,
    state: PhantomData<fn(&S)>,
}

// SAFETY: it has no arrays, the library locks its state, and its reference count is atomic.
unsafe impl<S: ?Sized> Send for Functor<S> {}
// SAFETY: likewise.
unsafe impl<S: ?Sized> Sync for Functor<S> {}

fn c_text(text: &str, what: &str) -> Result<CString> {
    CString::new(text).map_err(|error| {
        Error::new(Code::Argument, format!("the functor's {what} has a NUL at byte {}", error.nul_position()))
    })
}

impl Functor {
    /// The function `name` of `source`, with no state.
    ///
    /// # Safety
    /// The source will run in this process. It must have no undefined behaviour with any operands, state and
    /// arrays that it is then given, although calls run on many threads: two that use one element of an array
    /// race if either writes it, unless both only update it, by the same one of `ixv_add`, `ixv_min` and
    /// `ixv_max`. It reaches arrays only by those, `ixv_get` and `ixv_set`, keeps no pointer, and leaves only
    /// valid values, so a `bool` is 0 or 1.
    pub unsafe fn new(source: &str, name: &str) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::with_state(source, name, &()) }
    }
}

impl<S: State + ?Sized> Functor<S> {
    /// As [`new`](Functor::new), with a copy of `state`. Unless that has no bytes, the function takes a
    /// pointer to it after its operands.
    ///
    /// # Safety
    /// As for [`new`](Functor::new). The function only reads the state, as a type with the layout of `S`.
    pub unsafe fn with_state(source: &str, name: &str, state: &S) -> Result<Self> {
        Self::create(source, name, state, 0)
    }

    /// As [`with_state`](Self::with_state), but overrides the library's choice of how the state travels.
    ///
    /// # Safety
    /// As for [`with_state`](Self::with_state).
    pub unsafe fn with_state_passed(source: &str, name: &str, state: &S, passing: Passing) -> Result<Self> {
        let flags = match passing {
            Passing::ByValue => sys::IXV_STATE_BY_VALUE,
            Passing::ByReference => sys::IXV_STATE_BY_REFERENCE,
        };
        Self::create(source, name, state, flags)
    }

    fn create(source: &str, name: &str, state: &S, flags: u32) -> Result<Self> {
        let (source, name) = (c_text(source, "source")?, c_text(name, "name")?);
        let (bytes, size) = (ptr::from_ref(state).cast(), fit(size_of_val(state), "size")?);
        // SAFETY: the texts and the state outlast the call, which copies them.
        let routine = unsafe {
            Routine::new(|out| {
                sys::ixv_functor_create(source.as_ptr(), name.as_ptr(), bytes, size, flags, out)
            })
        }?;
        Ok(Self { routine, state: PhantomData })
    }

    /// Replaces the state, with no new compile, also for clones, bound functors and expressions that were
    /// made from this. Work that is already queued keeps the old one. A slice of another length is refused.
    pub fn set_state(&self, state: &S) -> Result<()> {
        let (bytes, size) = (ptr::from_ref(state).cast(), fit(size_of_val(state), "size")?);
        // SAFETY: the functor is live, and the state is copied.
        unsafe { Error::check(sys::ixv_functor_set_state(self.routine.raw, bytes, size)) }
    }
}

impl<S: ?Sized> Functor<S> {
    /// How a GPU gets the state, or `None` if there is none.
    pub fn state_passing(&self) -> Option<Passing> {
        // SAFETY: the functor is live.
        match unsafe { sys::ixv_functor_state_passing(self.routine.raw) } {
            sys::IXV_STATE_BY_VALUE => Some(Passing::ByValue),
            sys::IXV_STATE_BY_REFERENCE => Some(Passing::ByReference),
            _ => None,
        }
    }

    /// A clone that `for_each`, its relatives and `bulk` run with this many GPU threads in a block. They
    /// refuse all but a multiple of 32 up to 1,024, and 0, the default, which asks the occupancy calculator.
    #[must_use = "the block size is that of the result"]
    pub fn with_block_size(&self, threads: usize) -> Self {
        let mut twin = self.clone();
        twin.routine.block_size = threads;
        twin
    }

    fn unbound<'a>(&self) -> BoundFunctor<'a> {
        BoundFunctor { routine: self.routine.clone(), arrays: Vec::new(), memory: PhantomData }
    }

    /// Gives it a first array: see [`BoundFunctor::bind`].
    pub fn bind<'a>(&self, array: impl Source<'a>) -> Result<BoundFunctor<'a>> {
        self.unbound().bind(array)
    }

    /// Gives it a first array: see [`BoundFunctor::bind_mut`].
    pub fn bind_mut<'a>(&self, array: &'a mut (impl Memory + ?Sized)) -> Result<BoundFunctor<'a>> {
        self.unbound().bind_mut(array)
    }

    /// Gives it a first array: see [`BoundFunctor::bind_mut_reshaped`].
    pub fn bind_mut_reshaped<'a>(
        &self,
        array: &'a mut (impl Memory + ?Sized),
        shape: &[usize],
    ) -> Result<BoundFunctor<'a>> {
        self.unbound().bind_mut_reshaped(array, shape)
    }

    /// Gives it a first array.
    ///
    /// # Safety
    /// As for [`BoundFunctor::bind_view`].
    pub unsafe fn bind_view<'a, T: Element>(&self, view: &ViewMut<'a, T>) -> Result<BoundFunctor<'a>> {
        // SAFETY: the caller's promise.
        unsafe { self.unbound().bind_view(view) }
    }
}

impl<S: ?Sized> Clone for Functor<S> {
    fn clone(&self) -> Self {
        Self { routine: self.routine.clone(), state: PhantomData }
    }
}

impl<S: ?Sized> fmt::Debug for Functor<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Functor")
            .field("state", &format_args!("{}", std::any::type_name::<S>()))
            .field("passing", &self.state_passing())
            .field("block_size", &self.routine.block_size)
            .finish()
    }
}

/// A [`Functor`] with up to 8 arrays, which it borrows for `'a`. They are its function's last parameters, in
/// the order of binding. Each is memory of 1 to 4 axes, not of `F16` or `Bf16`, on the device that it runs
/// on, and does not overlap the operation's destination.
///
/// It may write them through a shared reference, so like a [`ViewMut`] it stays on its thread.
#[must_use = "a functor does nothing until an operation is given it"]
pub struct BoundFunctor<'a> {
    pub(crate) routine: Routine,
    arrays: Vec<Handle>,
    memory: PhantomData<&'a Cell<()>>,
}

impl<'a> BoundFunctor<'a> {
    /// Adds an array to read. Writing to it is a fault.
    pub fn bind(self, array: impl Source<'a>) -> Result<Self> {
        self.push(array.into_expr().into_handle()?.read_only()?)
    }

    /// Adds an array that `for_each`, its relatives and `bulk` may also write.
    pub fn bind_mut(self, array: &'a mut (impl Memory + ?Sized)) -> Result<Self> {
        self.push(array.describe()?.0)
    }

    /// As [`bind_mut`](Self::bind_mut), with the same elements in another shape.
    pub fn bind_mut_reshaped(self, array: &'a mut (impl Memory + ?Sized), shape: &[usize]) -> Result<Self> {
        self.push(array.describe()?.0.reshape(shape)?)
    }

    /// As [`bind_mut`](Self::bind_mut), for a strided part of an array, or memory that something else owns.
    ///
    /// # Safety
    /// Views of one borrow may overlap. No operation that is given the result may reach these elements in
    /// another way: through its source, an index or another array. Nor may one whose closure runs it.
    pub unsafe fn bind_view<T: Element>(self, view: &ViewMut<'a, T>) -> Result<Self> {
        self.push(view.as_expr().into_handle()?)
    }

    fn push(mut self, array: Handle) -> Result<Self> {
        self.arrays.push(array);
        let arrays: Vec<_> = self.arrays.iter().map(Handle::as_raw).collect();
        let count = fit(arrays.len(), "number of arrays")?;
        // SAFETY: the functor and the `count` arrays are live.
        let mut routine = unsafe {
            Routine::new(|out| sys::ixv_functor_bind(self.routine.raw, count, arrays.as_ptr(), out))
        }?;
        routine.block_size = self.routine.block_size;
        Ok(Self { routine, ..self })
    }
}

impl fmt::Debug for BoundFunctor<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("BoundFunctor").field(&self.arrays).finish()
    }
}

mod sealed {
    pub struct Writable(pub(super) super::Handle);

    pub trait Describe {
        fn describe(&mut self) -> crate::Result<Writable>;
    }
}
use sealed::{Describe, Writable};

/// What a functor can borrow to write: a slice, a `Vec` or a Rust array for a CPU queue, or an [`Array`].
pub trait Memory: Describe {}

impl<M: Describe + ?Sized> Memory for M {}

impl<T: Element> Describe for [T] {
    fn describe(&mut self) -> Result<Writable> {
        let length = self.len();
        Handle::wrap_slice(self.as_mut_ptr(), length, 0).map(Writable)
    }
}

impl<T: Element> Describe for Vec<T> {
    fn describe(&mut self) -> Result<Writable> {
        self.as_mut_slice().describe()
    }
}

impl<T: Element, const N: usize> Describe for [T; N] {
    fn describe(&mut self) -> Result<Writable> {
        self.as_mut_slice().describe()
    }
}

impl<T: Element> Describe for Array<T> {
    fn describe(&mut self) -> Result<Writable> {
        Ok(Writable(self.memory()?.clone()))
    }
}
