//! Shared libraries that are opened at run time, and stay open.

use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::Result;

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

pub struct Library(*mut c_void);

fn found(address: *mut c_void) -> Result<*mut c_void> {
    if !address.is_null() {
        return Ok(address);
    }
    // SAFETY: the call that gave null has left a message.
    Err(unsafe { CStr::from_ptr(dlerror()) }.to_string_lossy().into())
}

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        const RTLD_NOW: c_int = 2;
        let path = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: the path is a C string.
        found(unsafe { dlopen(path.as_ptr(), RTLD_NOW) }).map(Self)
    }

    pub fn find(&self, name: &str) -> Result<*mut c_void> {
        let name = CString::new(name)?;
        // SAFETY: the library is open, and the name is a C string.
        found(unsafe { dlsym(self.0, name.as_ptr()) })
    }
}
