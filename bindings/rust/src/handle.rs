//! One counted reference to an array of the C library.

use std::fmt;
use std::ptr;

use crate::error::{fit, fit_all};
use crate::{sys, Code, Device, Element, Error, Result};

/// An immutable description, which knows nothing of borrows. Making or asking one never touches its elements.
/// The types that hold one say how long those may be used, and by whom.
pub(crate) struct Handle(*mut sys::ixv_array);

// SAFETY: the description never changes, and its reference count is atomic.
unsafe impl Send for Handle {}
// SAFETY: likewise.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    /// `call` returns an error object, or else null after writing a new reference to its argument.
    pub unsafe fn new(call: impl FnOnce(*mut *mut sys::ixv_array) -> *mut sys::ixv_error) -> Result<Self> {
        let mut array = ptr::null_mut();
        // SAFETY: the caller's promise.
        unsafe { Error::check(call(&mut array)) }?;
        Ok(Self(array))
    }

    /// As [`new`](Self::new), for a call with several results.
    ///
    /// # Safety
    /// `call` returns an error object, or else null after writing a new reference to each of its arguments.
    pub unsafe fn several<const N: usize>(
        call: impl FnOnce([*mut *mut sys::ixv_array; N]) -> *mut sys::ixv_error,
    ) -> Result<[Self; N]> {
        let mut arrays = [ptr::null_mut(); N];
        // SAFETY: the caller's promise.
        unsafe { Error::check(call(arrays.each_mut().map(ptr::from_mut))) }?;
        Ok(arrays.map(Self))
    }

    pub fn scalar<T: Element>(value: T) -> Result<Self> {
        // SAFETY: the value has the layout of its dtype, and is copied.
        unsafe { Self::new(|out| sys::ixv_scalar(T::DTYPE, ptr::from_ref(&value).cast(), out)) }
    }

    /// Describes a slice of the host.
    pub fn wrap_slice<T: Element>(data: *mut T, length: usize, flags: u32) -> Result<Self> {
        Self::wrap_raw(Device::Cpu, data, (1, &[fit(length, "length")?]), None, flags)
    }

    pub fn wrap<T: Element>(
        device: Device,
        data: *mut T,
        shape: &[usize],
        strides: Option<&[isize]>,
        flags: u32,
    ) -> Result<Self> {
        if let Some(strides) = strides.filter(|strides| strides.len() != shape.len()) {
            let message = format!("the shape {shape:?} and the strides {strides:?} differ in length");
            return Err(Error::new(Code::Shape, message));
        }
        let (ndim, sizes) = fit_all(shape, "size")?;
        let strides = strides.map(|strides| fit_all(strides, "stride")).transpose()?;
        Self::wrap_raw(device, data, (ndim, &sizes), strides.as_ref().map(|(_, list)| &list[..]), flags)
    }

    fn wrap_raw<T: Element>(
        device: Device,
        data: *mut T,
        (ndim, sizes): (i32, &[i64]),
        strides: Option<&[i64]>,
        flags: u32,
    ) -> Result<Self> {
        let (device_type, id) = device.to_raw()?;
        let (sizes, strides) = (sizes.as_ptr(), strides.map_or(ptr::null(), <[i64]>::as_ptr));
        // SAFETY: both callers give lists of `ndim` entries, and `data` is only recorded.
        unsafe {
            Self::new(|out| {
                sys::ixv_wrap(device_type, id, data.cast(), T::DTYPE, ndim, sizes, strides, flags, out)
            })
        }
    }

    /// The same memory, which a functor cannot write. It keeps the original alive.
    pub fn read_only(self) -> Result<Self> {
        // SAFETY: the array is live, and its lists are copied. If the call succeeds, the result releases our
        // reference once nothing needs the memory.
        unsafe {
            if sys::ixv_array_kind(self.0) != sys::IXV_KIND_MEMORY {
                return Ok(self);
            }
            let (device_type, id) = self.device().to_raw()?;
            let twin = Self::new(|out| {
                sys::ixv_wrap_owned(
                    device_type,
                    id,
                    self.data(),
                    self.dtype(),
                    sys::ixv_array_ndim(self.0),
                    sys::ixv_array_shape(self.0),
                    sys::ixv_array_strides(self.0),
                    sys::IXV_READ_ONLY,
                    Some(sys::ixv_release),
                    self.0.cast(),
                    out,
                )
            })?;
            std::mem::forget(self);
            Ok(twin)
        }
    }

    pub fn as_raw(&self) -> *mut sys::ixv_array {
        self.0
    }

    pub fn dtype(&self) -> i32 {
        // SAFETY: the array is live.
        unsafe { sys::ixv_array_dtype(self.0) }
    }

    /// The address of the first element, or null unless this is memory.
    pub fn data<T>(&self) -> *mut T {
        // SAFETY: the array is live.
        unsafe { sys::ixv_array_data(self.0) }.cast()
    }

    pub fn device(&self) -> Device {
        // SAFETY: the array is live.
        unsafe { Device::from_raw(sys::ixv_array_device_type(self.0), sys::ixv_array_device_id(self.0)) }
    }

    /// Empty unless this is memory.
    pub fn strides(&self) -> Vec<isize> {
        // SAFETY: the array is live, and if it has strides it has one for each axis.
        unsafe {
            let strides = sys::ixv_array_strides(self.0);
            let count = if strides.is_null() { 0 } else { self.sizes().len() };
            (0..count).map(|axis| *strides.add(axis) as isize).collect()
        }
    }

    pub fn sizes(&self) -> &[i64] {
        // SAFETY: the library keeps one size for each axis for as long as the array lives.
        unsafe {
            match sys::ixv_array_ndim(self.0) {
                0 => &[],
                ndim => std::slice::from_raw_parts(sys::ixv_array_shape(self.0), ndim as usize),
            }
        }
    }

    pub fn shape(&self) -> Vec<usize> {
        self.sizes().iter().map(|&size| size as usize).collect()
    }
}

impl Clone for Handle {
    fn clone(&self) -> Self {
        // SAFETY: the array is live.
        unsafe { sys::ixv_retain(self.0.cast()) };
        Self(self.0)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this reference is ours, and queued work holds its own.
        unsafe { sys::ixv_release(self.0.cast()) }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: an array's dtype is known, so it has a static name.
        let dtype = unsafe { crate::error::copy_text(sys::ixv_dtype_name(self.dtype())) };
        write!(formatter, "{dtype} {:?}", self.sizes())?;
        self.time_format().map_or(Ok(()), |format| write!(formatter, " in {format:?}"))?;
        formatter.write_str(if self.is_nullable() { " or null" } else { "" })
    }
}
