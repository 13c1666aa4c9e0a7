//! Running one test on both back ends.

use std::fmt::Debug;
use std::io::Write;
use std::ptr;
use std::sync::Once;

use ixview::{sys, Code, Error, Functor, Queue, Result, State};

/// Makes the tests `name::cpu` and `name::gpu` of a function that takes a queue. It must leave no fault.
macro_rules! on_both {
    ($name:ident) => {
        mod $name {
            fn run(queue: ixview::Queue) -> ixview::Result<()> {
                super::$name(&queue).and_then(|()| queue.sync())
            }

            #[test]
            fn cpu() -> ixview::Result<()> {
                run(ixview::Queue::cpu()?)
            }

            #[test]
            fn gpu() -> ixview::Result<()> {
                crate::support::gpu().map_or(Ok(()), run)
            }
        }
    };
}

/// A queue on the first GPU, or `None` if its tests are to be skipped.
pub fn gpu() -> Option<Queue> {
    static NOTICE: Once = Once::new();
    let error = match Queue::cuda(0) {
        Ok(queue) => return Some(queue),
        Err(error) => error,
    };
    let required = std::env::var_os("IXVIEW_TEST_GPU").is_some_and(|value| value == "1");
    assert!(!required && error.code() == Code::Device, "the GPU tests cannot run: {error}");
    // The harness would capture `eprintln!`, and has no way to mark a running test as skipped.
    let notice = format!("SKIPPED: every `gpu` test: {error}\n");
    NOTICE.call_once(|| std::io::stderr().write_all(notice.as_bytes()).unwrap());
    None
}

/// The fault of an operation. On a GPU it comes from the call itself only if the kernel was quick.
#[track_caller]
pub fn fault_of<T>(queue: &Queue, queued: Result<T>) -> Error {
    let error = queued.and_then(|_| queue.sync()).expect_err("the operation must fault");
    assert!(error.fault().is_some(), "this is no fault: {error}");
    error
}

/// Queues a write through a bad index with no poll after it, as when a GPU has not got that far.
pub fn leave_fault(queue: &Queue, index: i64) -> Result<()> {
    let one = 1i64;
    // SAFETY: the index and the scalar are on the host, and the destination has no elements to reach.
    unsafe {
        Error::check(sys::ixv_add_scalar_at(
            queue.as_raw(),
            sys::IXV_I64,
            ptr::null_mut(),
            0,
            sys::IXV_I64,
            ptr::from_ref(&index).cast(),
            1,
            ptr::from_ref(&one).cast(),
            sys::IXV_HOST_INDEX,
        ))
    }
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, code: Code, words: &str) {
    let error = result.expect_err("the call must be refused");
    assert_eq!((error.code(), error.fault()), (code, None), "{error}");
    assert!(error.message().contains(words), "{words:?} is not in {error}");
}

/// The function `f` of a test's source.
pub fn functor(source: &str) -> Functor {
    functor_with(source, &())
}

pub fn functor_with<S: State + ?Sized>(source: &str, state: &S) -> Functor<S> {
    // SAFETY: each test's source stays inside its state, and has no race or overflow with that test's data.
    unsafe { Functor::with_state(source, "f", state) }.unwrap()
}

pub fn map<A: Copy, R>(a: &[A], f: impl Fn(A) -> R) -> Vec<R> {
    a.iter().map(|&a| f(a)).collect()
}

pub fn zip<A: Copy, R>(a: &[A], b: &[A], f: impl Fn(A, A) -> R) -> Vec<R> {
    a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect()
}

/// Numbers below `limit`, the same on every run.
pub fn random(seed: u64, count: usize, limit: usize) -> Vec<usize> {
    let mut state = seed;
    let next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    std::iter::repeat_with(next).take(count).collect()
}

/// Lengths around a byte, a word, a warp, a block and a tile.
pub const EDGES: [usize; 16] = [0, 1, 7, 8, 9, 31, 32, 33, 63, 64, 65, 257, 1023, 1025, 4097, 8193];

/// The items where the mask is true.
pub fn kept<T: Clone>(items: &[T], mask: &[bool]) -> Vec<T> {
    items.iter().zip(mask).filter(|(_, &keep)| keep).map(|(item, _)| item.clone()).collect()
}

/// Bools as Arrow packs them.
pub fn pack(bools: &[bool]) -> Vec<u8> {
    bools.chunks(8).map(|byte| byte.iter().rev().fold(0, |bits, &bit| bits << 1 | u8::from(bit))).collect()
}
