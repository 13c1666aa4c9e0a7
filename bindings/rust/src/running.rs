//! The operations that this thread is inside of, which the closures that they call must not disturb.

use std::any::Any;
use std::cell::Cell;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::{iter, ptr};

use crate::{sys, Code, Error, Result};

type Panic = Box<dyn Any + Send>;

/// One operation, on the stack of the call that runs it.
struct Frame {
    queue: *mut sys::ixv_queue,
    began: Moment,
    /// That of the first closure to panic. No other is called after it.
    panic: Cell<Option<Panic>>,
    outer: *const Frame,
}

// Neither has a destructor, so both also work while a thread ends.
thread_local! {
    static INNERMOST: Cell<*const Frame> = const { Cell::new(ptr::null()) };
    static BEGUN: Cell<u64> = const { Cell::new(0) };
}

/// How many operations this thread has begun.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(u64);

impl Moment {
    pub fn now() -> Self {
        Self(BEGUN.get())
    }
}

#[inline]
fn with_innermost<R>(look: impl FnOnce(Option<&Frame>) -> R) -> R {
    // SAFETY: a frame is unlinked before the call that owns it ends, and that call encloses this one.
    look(unsafe { INNERMOST.get().as_ref() })
}

/// Runs an operation of `queue`. Also gives the panic of a closure that it called, to be resumed.
pub(crate) fn enter<R>(queue: *mut sys::ixv_queue, operation: impl FnOnce() -> R) -> (R, Option<Panic>) {
    struct Unlink(*const Frame);
    impl Drop for Unlink {
        fn drop(&mut self) {
            INNERMOST.set(self.0);
        }
    }

    BEGUN.set(BEGUN.get() + 1);
    let frame = Frame { queue, began: Moment::now(), panic: Cell::new(None), outer: INNERMOST.get() };
    let _unlink = Unlink(INNERMOST.replace(&frame));
    (operation(), frame.panic.take())
}

/// Calls a closure for the library, which a panic must not unwind through. Gives the code to return to it.
#[inline]
pub(crate) fn catch(calls: impl FnOnce()) -> i32 {
    with_innermost(|frame| {
        let Some(frame) = frame else { return 1 };
        // The panic is resumed, so whoever sees a broken invariant has caught it themselves.
        let panic = frame.panic.take().or_else(|| catch_unwind(AssertUnwindSafe(calls)).err());
        let code = i32::from(panic.is_some());
        frame.panic.set(panic);
        code
    })
}

/// Refuses a queue whose operation called us, where taking its lock would wait for ever.
pub(crate) fn require_idle(queue: *mut sys::ixv_queue) -> Result<()> {
    let is_running = with_innermost(|frame| {
        // SAFETY: an outer frame outlives an inner one.
        iter::successors(frame, |frame| unsafe { frame.outer.as_ref() }).any(|frame| frame.queue == queue)
    });
    if is_running {
        let message = "a closure cannot use the queue that is calling it. Use another queue.";
        return Err(Error::new(Code::Argument, message.into()));
    }
    Ok(())
}

/// Refuses to write through a view that is older than the operation that called us, and so may share memory
/// that the library is halfway through. A later exclusive borrow cannot.
pub(crate) fn require_unshared(borrowed: Moment) -> Result<()> {
    if with_innermost(|frame| frame.is_some_and(|frame| borrowed < frame.began)) {
        let message = "a closure cannot write through a view that was made outside it. Make the view inside.";
        return Err(Error::new(Code::Argument, message.into()));
    }
    Ok(())
}
