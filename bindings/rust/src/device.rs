//! Devices, and the settings of the whole library.

use std::ffi::{c_void, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use crate::error::{copy_text, fit};
use crate::{sys, Code, Error, Result};

/// Where memory is, or where a queue runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The host.
    Cpu,
    /// The CUDA device with this ordinal.
    Cuda(usize),
}

impl Device {
    pub(crate) fn from_raw(device_type: i32, id: i32) -> Self {
        match device_type {
            sys::IXV_CUDA => Self::Cuda(id as usize),
            _ => Self::Cpu,
        }
    }

    /// The device's type and id.
    pub(crate) fn to_raw(self) -> Result<(i32, i32)> {
        match self {
            Self::Cpu => Ok((sys::IXV_CPU, 0)),
            Self::Cuda(id) => Ok((sys::IXV_CUDA, fit(id, "device id")?)),
        }
    }

    /// The device's name.
    pub fn name(self) -> Result<String> {
        let (device_type, id) = self.to_raw()?;
        let mut name = ptr::null();
        // SAFETY: on success `name` is static text.
        unsafe {
            Error::check(sys::ixv_device_name(device_type, id, &mut name))?;
            Ok(copy_text(name))
        }
    }
}

/// Counts the CUDA devices. If there can be none, the error says what is missing.
pub fn cuda_device_count() -> Result<usize> {
    let mut count = 0;
    // SAFETY: the call only writes `count`.
    unsafe { Error::check(sys::ixv_device_count(sys::IXV_CUDA, &mut count)) }?;
    Ok(count as usize)
}

/// The GPU that an address belongs to, for [`Expr::from_raw_parts`](crate::Expr::from_raw_parts) when another
/// crate gives only the address.
// The address is looked up, and never read.
#[allow(clippy::not_unsafe_ptr_arg_deref)]
pub fn cuda_device_of(address: *const c_void) -> Result<Device> {
    let mut id = 0;
    // SAFETY: the call only writes `id`.
    unsafe { Error::check(sys::ixv_cuda_device_of(address, &mut id)) }?;
    Ok(Device::from_raw(sys::IXV_CUDA, id))
}

/// The version of the C library, as `major.minor.patch`.
pub fn version() -> String {
    // SAFETY: the result is static text.
    unsafe { copy_text(sys::ixv_version_string()) }
}

/// How many threads large host work may use, the caller's included.
pub fn threads() -> usize {
    // SAFETY: the call takes nothing.
    unsafe { sys::ixv_threads() as usize }
}

/// Sets [`threads`]. 0 restores the default: `IXVIEW_THREADS`, or else the cores that the process may use.
pub fn set_threads(count: usize) -> Result<()> {
    // SAFETY: the library checks the number.
    unsafe { Error::check(sys::ixv_set_threads(fit(count, "thread count")?)) }
}

/// Names the NVRTC library to load, ahead of `IXVIEW_NVRTC` and the usual places. `None` undoes that. Fails
/// if another one is already loaded.
///
/// # Safety
/// The file's code will run in this process, so it must be NVRTC.
pub unsafe fn set_nvrtc(path: Option<&Path>) -> Result<()> {
    let text = path.map(|path| {
        CString::new(path.as_os_str().as_bytes())
            .map_err(|_| Error::new(Code::Argument, format!("the path {path:?} contains a NUL")))
    });
    let text = text.transpose()?;
    // SAFETY: the text outlives the call, which copies it.
    unsafe { Error::check(sys::ixv_set_nvrtc(text.as_ref().map_or(ptr::null(), |text| text.as_ptr()))) }
}
