//! Tables from and to the structs of Arrow's C data, device and stream interfaces, without a copy.

use std::ffi::{c_char, c_void};
use std::marker::PhantomData;
use std::{mem, ptr};

use crate::{sys, Error, Queue, Result, Table};

/// Arrow's `struct ArrowSchema`. Dropping it releases it, unless it has been moved out of.
#[derive(Debug)]
#[repr(C)]
pub struct ArrowSchema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
    children: *mut *mut Self,
    dictionary: *mut Self,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

/// Arrow's `struct ArrowArray`, whose buffers may be borrowed for `'a`. Dropping it releases it, unless it
/// has been moved out of. A consumer that moves it out must be done with the buffers by the end of `'a`.
#[derive(Debug)]
#[repr(C)]
pub struct ArrowArray<'a> {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *mut *const c_void,
    children: *mut *mut Self,
    dictionary: *mut Self,
    release: Option<unsafe extern "C" fn(*mut c_void)>,
    private_data: *mut c_void,
    memory: PhantomData<&'a [u8]>,
}

/// Arrow's `struct ArrowDeviceArray`: an [`ArrowArray`], its device, and an event to wait for.
#[derive(Debug)]
#[repr(C)]
pub struct ArrowDeviceArray<'a> {
    array: ArrowArray<'a>,
    device_id: i64,
    device_type: i32,
    sync_event: *mut c_void,
    reserved: [i64; 3],
}

/// Arrow's `struct ArrowArrayStream`. It is released, and its arrays borrow, as an [`ArrowArray`] does.
#[derive(Debug)]
#[repr(C)]
pub struct ArrowArrayStream<'a> {
    get_schema: *const c_void,
    get_next: *const c_void,
    get_last_error: *const c_void,
    release: Option<unsafe extern "C" fn(*mut c_void)>,
    private_data: *mut c_void,
    memory: PhantomData<&'a [u8]>,
}

macro_rules! arrow_struct {
    ($type:ty, $($release:ident).+) => {
        // SAFETY: any thread may release one of ours, and `from_raw` asks the same of others.
        unsafe impl Send for $type {}

        impl $type {
            /// One that is released, for a producer to fill in through [`as_mut_ptr`](Self::as_mut_ptr).
            pub fn empty() -> Self {
                // SAFETY: each field is a number, a pointer or an optional function.
                unsafe { mem::zeroed() }
            }

            /// Moves a struct here, and marks the original as released.
            ///
            /// # Safety
            /// `original` is a valid struct of this layout, and yours to give away. Any thread may release
            /// it, and any buffers stay as they are until then, or until the result's lifetime ends.
            pub unsafe fn from_raw(original: *mut c_void) -> Self {
                // SAFETY: the caller's promise.
                unsafe { original.cast::<Self>().replace(Self::empty()) }
            }

            /// Its address, for a consumer to move it out, or for a producer to fill in an empty one as
            /// [`from_raw`](Self::from_raw) would have it.
            pub fn as_mut_ptr(&mut self) -> *mut c_void {
                ptr::from_mut(self).cast()
            }

            /// Whether it is empty, or has been moved out of.
            pub fn is_released(&self) -> bool {
                self.$($release).+.is_none()
            }
        }
    };
}

arrow_struct!(ArrowSchema, release);
arrow_struct!(ArrowArray<'_>, release);
arrow_struct!(ArrowDeviceArray<'_>, array.release);
arrow_struct!(ArrowArrayStream<'_>, release);

impl Drop for ArrowSchema {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the struct is ours, and has not been released.
            unsafe { release(self) }
        }
    }
}

impl Drop for ArrowArray<'_> {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the struct is ours, and has not been released.
            unsafe { release(self.as_mut_ptr()) }
        }
    }
}

impl Drop for ArrowArrayStream<'_> {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the struct is ours, and has not been released.
            unsafe { release(self.as_mut_ptr()) }
        }
    }
}

impl<'a> Table<'a> {
    /// Takes over an array on the host, and copies what its schema says. The array is released once nothing
    /// needs its memory, or at once if it is refused.
    ///
    /// # Safety
    /// `schema` describes `array`, which is valid by Arrow's rules. Its buffers are initialised, in null rows
    /// too. Its release callback may run on any thread, inside a later call of this crate and after `'a`, so
    /// it must not use a [`Queue`] or anything borrowed.
    pub unsafe fn from_arrow(schema: &ArrowSchema, mut array: ArrowArray<'a>) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::import(&Queue::cpu()?, schema, array.as_mut_ptr(), 0) }
    }

    /// As [`from_arrow`](Self::from_arrow), for an array on the host or on the queue's device. The queue's
    /// later work waits for the array's event.
    ///
    /// # Safety
    /// As for [`from_arrow`](Self::from_arrow). Work on any other stream must be ordered after this queue's.
    #[track_caller]
    pub unsafe fn from_arrow_device(
        queue: &Queue,
        schema: &ArrowSchema,
        mut array: ArrowDeviceArray<'a>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::import(queue, schema, array.as_mut_ptr(), sys::IXV_ARROW_DEVICE) }
    }

    /// Reads a stream to its end, and takes over its arrays as the chunks of one table on the host.
    ///
    /// # Safety
    /// Each of its arrays is as [`from_arrow`](Self::from_arrow) asks, with the stream's schema.
    pub unsafe fn from_arrow_stream(mut stream: ArrowArrayStream<'a>) -> Result<Self> {
        // SAFETY: the caller's promise. The arrays outlive their stream, which stays ours to release.
        unsafe { Self::new(|out| sys::ixv_table_from_arrow_stream(stream.as_mut_ptr(), out)) }
    }

    /// Shares a table that is on the host, but copies several chunks into one. The array keeps the memory that
    /// the table owns alive.
    pub fn to_arrow(&self) -> Result<(ArrowSchema, ArrowArray<'a>)> {
        let mut array = ArrowArray::empty();
        // SAFETY: the struct is an empty `ArrowArray`, and keeps the borrow.
        let schema = unsafe { self.export(&Queue::cpu()?, array.as_mut_ptr(), 0) }?;
        Ok((schema, array))
    }

    /// As [`to_arrow`](Self::to_arrow), as a stream of its chunks, which are never copied.
    pub fn to_arrow_stream(&self) -> Result<ArrowArrayStream<'a>> {
        let mut stream = ArrowArrayStream::empty();
        // SAFETY: the table is live. The struct is an empty `ArrowArrayStream`, and keeps the borrow.
        unsafe { Error::check(sys::ixv_table_to_arrow_stream(self.as_raw(), stream.as_mut_ptr())) }?;
        Ok(stream)
    }

    /// Shares a table that is on the host or on the queue's device. On a GPU the array's event marks the
    /// queue's work so far.
    #[track_caller]
    pub fn to_arrow_device(&self, queue: &Queue) -> Result<(ArrowSchema, ArrowDeviceArray<'a>)> {
        let mut array = ArrowDeviceArray::empty();
        // SAFETY: the struct is an empty `ArrowDeviceArray`, and keeps the borrow.
        let schema = unsafe { self.export(queue, array.as_mut_ptr(), sys::IXV_ARROW_DEVICE) }?;
        Ok((schema, array))
    }

    /// # Safety
    /// As for [`from_arrow`](Self::from_arrow), of the struct that `flags` names.
    #[track_caller]
    unsafe fn import(queue: &Queue, schema: &ArrowSchema, array: *mut c_void, flags: u32) -> Result<Self> {
        let schema = ptr::from_ref(schema).cast();
        // SAFETY: the caller's promise. The library marks the struct as released only if it takes it over.
        queue.run(|queue| unsafe {
            Self::new(|out| sys::ixv_table_from_arrow(queue, schema, array, flags, out))
        })
    }

    /// # Safety
    /// `array` is an empty struct of the kind that `flags` names, whose buffers are not used after `'a`.
    #[track_caller]
    unsafe fn export(&self, queue: &Queue, array: *mut c_void, flags: u32) -> Result<ArrowSchema> {
        let mut schema = ArrowSchema::empty();
        // SAFETY: the caller's promise, and the table is live.
        queue.run(|queue| unsafe {
            Error::check(sys::ixv_table_to_arrow(queue, self.as_raw(), flags, schema.as_mut_ptr(), array))
        })?;
        Ok(schema)
    }
}
