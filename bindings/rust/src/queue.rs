//! Queues: a device, a stream and one fault record.

use std::ffi::{c_char, c_void};
use std::fmt::{self, Write};
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe, Location};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::copy_text;
use crate::{running, sys, Code, Destination, Device, Error, IntoIndex, Mode, Result, ViewMut};

/// Runs operations on one device, in order, and records their first fault.
///
/// A CPU operation is finished when it returns, and returns its own fault. A GPU operation is only queued:
/// its fault comes from the first call after the kernel has run, or from [`sync`](Self::sync) at the latest.
/// In between, writes to existing arrays are dropped, and new arrays are still computed.
///
/// Threads can share a queue, but take turns, and on a GPU any of them may receive a fault. Queues are cheap,
/// so give each thread its own.
pub struct Queue {
    raw: *mut sys::ixv_queue,
    device: Device,
    /// Its lock makes one step of labelling, queueing and polling, so that no other thread relabels an
    /// operation or takes its fault halfway.
    label: Mutex<Label>,
    /// Whether a call of `explain` owns the queue's one recording.
    explains: AtomicBool,
}

/// The last caller's `file:line`, kept so that a loop formats it only once.
#[derive(Default)]
struct Label {
    caller: Option<&'static Location<'static>>,
    text: String,
}

impl Label {
    /// A C string, which lasts until the next call.
    fn of(&mut self, caller: &'static Location<'static>) -> *const c_char {
        if !self.caller.is_some_and(|last| ptr::eq(last, caller)) {
            self.text.clear();
            write!(self.text, "{}:{}\0", caller.file(), caller.line()).expect("a String takes any text");
            self.caller = Some(caller);
        }
        self.text.as_ptr().cast()
    }
}

// SAFETY: the library lets any thread use or release a queue.
unsafe impl Send for Queue {}
// SAFETY: likewise, also at the same time.
unsafe impl Sync for Queue {}

impl Queue {
    /// A queue on the host.
    pub fn cpu() -> Result<Self> {
        Self::new(Device::Cpu)
    }

    /// A queue on a CUDA device's default stream. If there is no such GPU, the error says what is missing.
    pub fn cuda(device_id: usize) -> Result<Self> {
        Self::new(Device::Cuda(device_id))
    }

    /// [`cpu`](Self::cpu) or [`cuda`](Self::cuda), chosen at run time.
    pub fn new(device: Device) -> Result<Self> {
        // SAFETY: all safe queues of a GPU share its default stream, which runs their work in the order of
        // the calls. So the borrows that order those calls also rule out races on the device.
        unsafe { Self::create(device, ptr::null_mut()) }
    }

    /// A queue on a `CUstream` or `cudaStream_t` that something else owns.
    ///
    /// # Safety
    /// `stream` is null or a stream of the device's primary context, and outlives the queue. A borrow can end
    /// before the work that it was for, so you must order any use of one [`Array`](crate::Array) on this and
    /// another stream, if either writes it: with [`sync`](Self::sync), [`follow`](Self::follow) or
    /// [`precede`](Self::precede). The same goes for the replays of a captured graph. `CU_STREAM_PER_THREAD`
    /// is another stream on each thread, so a queue on it must stay on one.
    pub unsafe fn from_raw_stream(device_id: usize, stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::create(Device::Cuda(device_id), stream) }
    }

    unsafe fn create(device: Device, stream: *mut c_void) -> Result<Self> {
        let (device_type, id) = device.to_raw()?;
        let mut raw = ptr::null_mut();
        // SAFETY: the caller vouches for the stream.
        unsafe { Error::check(sys::ixv_queue_create(device_type, id, stream, &mut raw)) }?;
        Ok(Self { raw, device, label: Mutex::default(), explains: AtomicBool::new(false) })
    }

    /// Where the queue runs.
    pub fn device(&self) -> Device {
        self.device
    }

    /// All of `data`, to write to.
    pub fn array_mut<'a, D: Destination + ?Sized>(
        &'a self,
        data: &'a mut D,
    ) -> Result<ViewMut<'a, D::Element>> {
        data.as_view_mut(self)
    }

    /// `data[index]` along the first axis, to write to. It is checked, unless it was prepared in another
    /// mode.
    pub fn view_mut<'a, D: Destination + ?Sized>(
        &'a self,
        data: &'a mut D,
        index: impl IntoIndex<'a>,
    ) -> Result<ViewMut<'a, D::Element>> {
        self.array_mut(data)?.view(0, index)
    }

    /// As [`view_mut`](Self::view_mut), in the given mode. An index that was prepared in another is
    /// refused.
    pub fn view_mut_with<'a, D: Destination + ?Sized>(
        &'a self,
        data: &'a mut D,
        index: impl IntoIndex<'a>,
        mode: Mode,
    ) -> Result<ViewMut<'a, D::Element>> {
        self.array_mut(data)?.view_with(0, index, mode)
    }

    /// Makes this queue's later work wait for all that is now on another stream. The host does not wait.
    ///
    /// # Safety
    /// `stream` is a live stream of the device's primary context, or null for its default stream. A CPU queue
    /// takes only null, and does nothing.
    pub unsafe fn follow(&self, stream: *mut c_void) -> Result<()> {
        // SAFETY: the queue is live, and the caller vouches for the stream.
        unsafe { Error::check(sys::ixv_queue_follow(self.raw, stream)) }
    }

    /// Makes another stream's later work wait for all that is now on this queue. The host does not wait.
    ///
    /// # Safety
    /// As for [`follow`](Self::follow).
    pub unsafe fn precede(&self, stream: *mut c_void) -> Result<()> {
        // SAFETY: the queue is live, and the caller vouches for the stream.
        unsafe { Error::check(sys::ixv_queue_precede(self.raw, stream)) }
    }

    /// Waits for all queued work, then returns the recorded fault, if any, and clears it.
    pub fn sync(&self) -> Result<()> {
        let _turn = self.lock()?;
        // SAFETY: the queue is live.
        unsafe { Error::check(sys::ixv_sync(self.raw)) }
    }

    /// Returns the recorded fault, if any, and clears it. Waits for the device only if there is one.
    pub fn poll(&self) -> Result<()> {
        let _turn = self.lock()?;
        // SAFETY: the queue is live.
        unsafe { Error::check(sys::ixv_poll(self.raw)) }
    }

    /// Makes a fault stop a debugger at the faulting thread. A GPU traps, which ends the CUDA context, and
    /// the CPU raises `SIGTRAP`.
    pub fn set_trap(&self, trap: bool) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { Error::check(sys::ixv_queue_set_trap(self.raw, trap.into())) }
    }

    /// Calls `work`, and gives the plans that this queue ran meanwhile. The text is for people, and its
    /// wording may change in any release. A second call on the queue is refused until the first has returned.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let mut data = [0.0; 3];
    /// let plans = queue.explain(|| queue.view_mut(&mut data, &[2, 0, 2])?.add_assign(1.5))?;
    /// assert!(plans.contains("strategy plain"), "{plans}");
    /// # Ok::<(), ixview::Error>(())
    /// ```
    pub fn explain(&self, work: impl FnOnce() -> Result<()>) -> Result<String> {
        running::require_idle(self.raw)?;
        if self.explains.swap(true, Ordering::Acquire) {
            let message = "explain cannot be nested: this queue is already recording its plans";
            return Err(Error::new(Code::Argument, message.into()));
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            // SAFETY: the queue is live.
            unsafe { Error::check(sys::ixv_explain_begin(self.raw)) }.and_then(|()| work())
        }));
        let mut text = ptr::null();
        // SAFETY: the queue is live. The text lasts until the next beginning, which `explains` holds off.
        let plans =
            unsafe { Error::check(sys::ixv_explain_end(self.raw, &mut text)).map(|()| copy_text(text)) };
        self.explains.store(false, Ordering::Release);
        outcome.unwrap_or_else(|panic| resume_unwind(panic)).and(plans)
    }

    /// The address of a word on the queue's device that is not 0 while a fault is unread, for your own
    /// kernels to test. It is valid as long as the queue.
    pub fn fault_flag(&self) -> Result<*const u32> {
        let mut flag = ptr::null();
        // SAFETY: the queue is live, and the call only writes `flag`.
        unsafe { Error::check(sys::ixv_fault_flag(self.raw, &mut flag)) }?;
        Ok(flag)
    }

    /// The queue for the functions of [`sys`]. It is valid as long as `self`.
    pub fn as_raw(&self) -> *mut sys::ixv_queue {
        self.raw
    }

    /// Runs one operation, labelled with the line that asked for it, then polls. If it called a closure that
    /// panicked, this resumes the panic in place of the fault that stopped the operation.
    #[track_caller]
    pub(crate) fn run<R>(&self, operation: impl FnOnce(*mut sys::ixv_queue) -> Result<R>) -> Result<R> {
        let mut label = self.lock()?;
        // SAFETY: the queue is live, and the text ends in a NUL and is copied.
        unsafe { Error::check(sys::ixv_queue_set_label(self.raw, label.of(Location::caller()))) }?;
        let (result, panic) = running::enter(self.raw, || operation(self.raw));
        if let Some(panic) = panic {
            // SAFETY: the queue is live.
            drop(unsafe { Error::check(sys::ixv_poll(self.raw)) });
            drop(label);
            resume_unwind(panic);
        }
        let result = result?;
        // SAFETY: the queue is live.
        unsafe { Error::check(sys::ixv_poll(self.raw)) }?;
        Ok(result)
    }

    /// Nothing panics while the label is half written, so a poisoned one is still good.
    fn lock(&self) -> Result<MutexGuard<'_, Label>> {
        running::require_idle(self.raw)?;
        Ok(self.label.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Queue {
    /// Does not wait. An unread fault is kept for [`sync_ended`].
    fn drop(&mut self) {
        // SAFETY: this reference is ours.
        unsafe { sys::ixv_release(self.raw.cast()) }
    }
}

/// Waits for the work of the queues that have been dropped, such as those of threads that have ended, and
/// returns one fault that they left unread. Each call returns another, until there is none.
///
/// Until the first call, such a fault is also printed on standard error once its queue's work is over. One
/// that nobody takes is printed at the latest at exit, and the exit status stays as it is.
///
/// ```
/// let worker = std::thread::spawn(|| {
///     let queue = ixview::Queue::cuda(0).or_else(|_| ixview::Queue::cpu())?;
///     let mut data = queue.zeros::<f64>(&[10])?;
///     let view = queue.view_mut(&mut data, &[12])?;
///     view.add_assign(1.0) // on a GPU, this may return before the kernel has run
/// });
/// let error = worker.join().unwrap().and_then(|()| ixview::sync_ended()).unwrap_err();
/// assert_eq!(error.fault().unwrap().index, Some(12));
/// ```
pub fn sync_ended() -> Result<()> {
    // SAFETY: it takes no arguments, and any thread may call it.
    unsafe { Error::check(sys::ixv_sync_ended()) }
}

impl fmt::Debug for Queue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Queue").field(&self.device).finish()
    }
}
