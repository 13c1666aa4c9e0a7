//! Arrays from and to DLPack 1, without a copy.

use std::ffi::c_void;
use std::ptr;

use crate::handle::Handle;
use crate::{sys, Array, Element, Error, Result};

/// The start of a `DLManagedTensorVersioned`, which is the same in every version.
#[repr(C)]
struct Head {
    version: [u32; 2],
    context: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut c_void)>,
}

impl<T: Element> Array<T> {
    /// Takes over a `DLManagedTensorVersioned` with elements of type `T`, and deletes it also on failure. One
    /// that is flagged as read-only or as a copy is refused as a destination.
    ///
    /// # Safety
    /// `managed` is a live tensor, and yours to give away. Its elements are valid values of their type.
    /// Any other use of them is ordered with this array's, if either writes: see
    /// [`Queue::follow`](crate::Queue::follow). The deleter may run on any thread, inside a later call of
    /// this crate, so it must not use a [`Queue`](crate::Queue).
    pub unsafe fn from_dlpack(managed: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise. A tensor that the library refuses is still ours to delete.
        unsafe {
            let handle = Handle::new(|out| sys::ixv_from_dlpack(managed, 0, out)).inspect_err(|_| {
                if let Some(deleter) = managed.cast::<Head>().as_ref().and_then(|head| head.deleter) {
                    deleter(managed);
                }
            })?;
            Self::new(handle)
        }
    }

    /// A `DLManagedTensorVersioned` that shares this memory, and keeps it alive until its deleter is called.
    /// It is [`to_dlpack_on`](Self::to_dlpack_on) the default stream.
    ///
    /// # Safety
    /// As for `to_dlpack_on`.
    pub unsafe fn to_dlpack(&self) -> Result<*mut c_void> {
        // SAFETY: the caller's promise, and the default stream always exists.
        unsafe { self.to_dlpack_on(ptr::null_mut()) }
    }

    /// As [`to_dlpack`](Self::to_dlpack), for a consumer that works on `stream`. That stream waits for the last
    /// queue that used the array, and the memory is not reused until it has passed what was queued on it before
    /// the deleter. The host does not wait.
    ///
    /// # Safety
    /// `stream` is null or a stream of the device's primary context, and outlives the tensor. The consumer
    /// writes only valid values of `T`. Any other use of the memory, later or on another stream, is ordered with
    /// this array's if either writes: see [`Queue::precede`](crate::Queue::precede).
    pub unsafe fn to_dlpack_on(&self, stream: *mut c_void) -> Result<*mut c_void> {
        let (memory, mut managed) = (self.memory()?, ptr::null_mut());
        // SAFETY: the array is live, the caller vouches for the stream, and the tensor keeps the loan.
        unsafe {
            let loan = Handle::new(|out| sys::ixv_lend(memory.as_raw(), stream, out))?;
            Error::check(sys::ixv_to_dlpack(loan.as_raw(), 0, &mut managed))?;
        }
        Ok(managed)
    }
}
