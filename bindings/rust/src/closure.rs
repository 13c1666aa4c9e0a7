//! Closures as host functions: one loop over a block for each closure's type.
//!
//! Blocks are reached only through raw pointers, one element at a time, because the results may be the first
//! operand's own memory, may be uninitialised, and may be read by the closure through a view.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use crate::callable::{Changing, Counting, Keep, Lend, Pairing, Visiting};
use crate::functor::Routine;
use crate::{running, sys, Element, Result};

/// The arguments of an `ixv_host_function`.
#[derive(Clone, Copy)]
struct Blocks {
    count: usize,
    operands: usize,
    dtypes: *const i32,
    data: *const *mut c_void,
}

impl Blocks {
    /// An operand's block, or after them the results'.
    ///
    /// # Safety
    /// The library has just given these arguments.
    #[inline]
    unsafe fn get<T: Element>(self, number: usize) -> *mut T {
        // SAFETY: both lists have an entry for each operand, and one more.
        unsafe {
            let as_expected = number <= self.operands && *self.dtypes.add(number) == T::DTYPE;
            assert!(as_expected, "the library gave an unexpected element type");
            (*self.data.add(number)).cast()
        }
    }
}

/// Reads an element. To the library, every byte but 0 is a true `bool`.
///
/// # Safety
/// `block` has an initialised element `k`.
#[inline]
unsafe fn load<T: Element>(block: *const T, k: usize) -> T {
    // SAFETY: the caller's promise. Only `bool` has that dtype, and any bits are valid in the other types.
    unsafe {
        if T::DTYPE == sys::IXV_BOOL {
            ptr::from_ref(&(block.cast::<u8>().add(k).read() != 0)).cast::<T>().read()
        } else {
            block.add(k).read()
        }
    }
}

/// A closure's loop, for one way of calling it.
trait Loop<Use> {
    /// # Safety
    /// The library has just given `blocks`, for this use.
    unsafe fn run(&mut self, blocks: Blocks);
}

/// # Safety
/// The library calls it, and nothing else is using the `F` at `context`.
unsafe extern "C" fn call<Use, F: Loop<Use>>(
    context: *mut c_void,
    count: i64,
    operands: i32,
    dtypes: *const i32,
    data: *const *mut c_void,
) -> i32 {
    let blocks = Blocks { count: count as usize, operands: operands as usize, dtypes, data };
    // SAFETY: the caller's promise.
    running::catch(|| unsafe { (*context.cast::<F>()).run(blocks) })
}

fn lend<Use, F: Loop<Use>>(closure: &mut F) -> Result<Routine> {
    let context = ptr::from_mut(closure).cast();
    // SAFETY: the pointer is only recorded.
    unsafe { Routine::new(|out| sys::ixv_functor_from_host(Some(call::<Use, F>), None, context, out)) }
}

macro_rules! lent {
    ($([$($parameter:tt)*] $use:ty;)*) => {$(
        impl<$($parameter)*> Lend<$use> for F {
            fn lend(&mut self) -> Result<Routine> {
                lend::<$use, F>(self)
            }
        }
    )*};
}

lent! {
    [T: Element, F: FnMut(&mut T)] Changing<T>;
    [T: Element, F: FnMut(T)] Visiting<T>;
    [const N: usize, F: FnMut([i64; N])] Counting<N>;
    [T: Element, R: Element, F: FnMut(T, T) -> R] Pairing<T, R>;
}

impl<T: Element, F: FnMut(&mut T)> Loop<Changing<T>> for F {
    unsafe fn run(&mut self, blocks: Blocks) {
        // SAFETY: the block has `count` elements, and in this use is also that of the results.
        unsafe {
            let elements = blocks.get::<T>(0);
            for k in 0..blocks.count {
                let mut element = load(elements, k);
                self(&mut element);
                elements.add(k).write(element);
            }
        }
    }
}

impl<T: Element, F: FnMut(T)> Loop<Visiting<T>> for F {
    unsafe fn run(&mut self, blocks: Blocks) {
        // SAFETY: the block has `count` elements.
        unsafe {
            let elements = blocks.get::<T>(0);
            (0..blocks.count).for_each(|k| self(load(elements, k)));
        }
    }
}

impl<const N: usize, F: FnMut([i64; N])> Loop<Counting<N>> for F {
    unsafe fn run(&mut self, blocks: Blocks) {
        // SAFETY: each axis has a block of `count` indices.
        unsafe {
            let axes: [_; N] = std::array::from_fn(|axis| blocks.get::<i64>(axis));
            (0..blocks.count).for_each(|k| self(axes.map(|indices| load(indices, k))));
        }
    }
}

impl<T: Element, R: Element, F: FnMut(T, T) -> R> Loop<Pairing<T, R>> for F {
    unsafe fn run(&mut self, blocks: Blocks) {
        // SAFETY: each block has `count` elements.
        unsafe {
            let (a, b, results) = (blocks.get::<T>(0), blocks.get::<T>(1), blocks.get::<R>(2));
            // The second loop would do for both, but is vectorised only for blocks that are apart.
            if results.cast() == a {
                (0..blocks.count).for_each(|k| a.cast::<R>().add(k).write(self(load(a, k), load(b, k))));
            } else {
                (0..blocks.count).for_each(|k| results.add(k).write(self(load(a, k), load(b, k))));
            }
        }
    }
}

/// As [`call`], for an expression's closure, which another of its calls may be using.
///
/// # Safety
/// The library calls it, and the borrows of the `F` at `context` have not ended.
unsafe extern "C" fn call_shared<Use, F>(
    context: *mut c_void,
    count: i64,
    operands: i32,
    dtypes: *const i32,
    data: *const *mut c_void,
) -> i32
where
    for<'f> &'f F: Loop<Use>,
{
    // SAFETY: the caller's promise, and the reference itself is ours alone.
    unsafe {
        call::<Use, &F>(ptr::from_mut(&mut &*context.cast::<F>()).cast(), count, operands, dtypes, data)
    }
}

/// Frees the memory and never looks at the closure, so any thread may do it, also after the borrows end.
///
/// # Safety
/// `context` is a box that [`keep`] made, and is not used again.
unsafe extern "C" fn free<F>(context: *mut c_void) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(context.cast::<MaybeUninit<F>>()) });
}

fn keep<Use, F: Copy>(closure: F) -> Result<Routine>
where
    for<'f> &'f F: Loop<Use>,
{
    let context = Box::into_raw(Box::new(closure)).cast();
    // SAFETY: the library takes over the box, unless it fails.
    unsafe {
        Routine::new(|out| {
            sys::ixv_functor_from_host(Some(call_shared::<Use, F>), Some(free::<F>), context, out)
        })
        .inspect_err(|_| free::<F>(context))
    }
}

macro_rules! kept {
    ($(($($type:ident $block:ident $number:tt),+))*) => {$(
        impl<$($type: Element,)+ R: Element, Closure> Loop<fn($($type),+) -> R> for Closure
        where
            Closure: Fn($($type),+) -> R,
        {
            unsafe fn run(&mut self, blocks: Blocks) {
                // SAFETY: each block has `count` elements.
                unsafe {
                    let ($($block,)+) = ($(blocks.get::<$type>($number),)+);
                    let results = blocks.get::<R>(blocks.operands);
                    (0..blocks.count).for_each(|k| results.add(k).write(self($(load($block, k)),+)));
                }
            }
        }

        /// The library has no blocks of `F16` or `Bf16`, so the result is neither.
        impl<'a, $($type: Element,)+ R: Element<Computed = R>, Closure> Keep<'a, ($($type,)+), R> for Closure
        where
            Closure: Fn($($type),+) -> R + Copy + 'a,
        {
            fn keep(self) -> Result<Routine> {
                keep::<fn($($type),+) -> R, Closure>(self)
            }
        }
    )*};
}

crate::apply::for_tuples!(kept);
