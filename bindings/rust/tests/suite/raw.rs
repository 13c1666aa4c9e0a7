//! Pointers and streams from elsewhere, the `sys` module, and the library's settings.

use std::ffi::{c_char, c_int, c_void, CStr};
use std::ptr;

use ixview::{sys, Code, Error, Expr, Queue, Result, ViewMut};

use crate::support::{assert_refused, fault_of, gpu};

on_both!(raw_pointers_take_any_strides);
fn raw_pointers_take_any_strides(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[0, 1, 2, 3, 4, 5])?;
    let first = data.as_mut_ptr();
    // SAFETY: each layout stays within the six elements, which outlive the work.
    unsafe {
        let backward = ViewMut::from_raw_parts(queue, first.wrapping_add(5), &[3], Some(&[-2]))?;
        backward.add_assign(&[10, 20, 30])?;
        let columns = Expr::from_raw_parts(queue.device(), first, &[3, 2], Some(&[1, 3]))?;
        assert_eq!(queue.to_vec(columns)?, [0, 23, 31, 4, 2, 15]);

        let coinciding = ViewMut::from_raw_parts(queue, first, &[4], Some(&[0]))?;
        assert_refused(coinciding.fill(1), Code::Argument, "coincide");
        assert_refused(ViewMut::from_raw_parts(queue, first, &[2, 3], Some(&[1])), Code::Shape, "[2, 3]");
    }
    Ok(())
}

on_both!(the_raw_layer_shares_a_queue_with_the_safe_one);
fn the_raw_layer_shares_a_queue_with_the_safe_one(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<f64>(&[3])?;
    let (idx, one) = ([2i64, 7], 1.0f64);
    // SAFETY: the pointers have the stated types and lengths, and the flag is on the queue's device.
    let flag = unsafe {
        Error::check(sys::ixv_add_scalar_at(
            queue.as_raw(),
            sys::IXV_F64,
            data.as_mut_ptr().cast(),
            3,
            sys::IXV_I64,
            idx.as_ptr().cast(),
            2,
            ptr::from_ref(&one).cast(),
            sys::IXV_HOST_INDEX,
        ))?;
        Expr::from_raw_parts(queue.device(), queue.fault_flag()?, &[], None)?
    };
    let observer = Queue::new(queue.device())?;
    assert_ne!(observer.get(&flag, &[])?, 0);

    // This call's own poll finds the fault, which had closed the gate on it.
    let error = queue.array_mut(&mut data)?.fill(9.0).unwrap_err();
    assert_eq!(error.fault().map(|fault| (fault.index, fault.dropped)), Some((Some(7), 1)));
    assert_eq!(queue.to_vec(&data)?, [0.0, 0.0, 1.0]);
    assert_eq!(observer.get(&flag, &[])?, 0);
    Ok(())
}

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

fn driver_function(name: &CStr) -> *mut c_void {
    const RTLD_NOW: c_int = 2;
    // SAFETY: both names are C strings, and the library has loaded the driver already.
    let function = unsafe { dlsym(dlopen(c"libcuda.so.1".as_ptr(), RTLD_NOW), name.as_ptr()) };
    assert!(!function.is_null(), "the driver has no {name:?}");
    function
}

/// Calls a CUDA driver function with arguments of the given types, as another CUDA crate would.
macro_rules! driver {
    ($name:literal, $($argument:expr => $type:ty),*) => {{
        type Function = unsafe extern "C" fn($($type),*) -> c_int;
        let function = std::mem::transmute::<*mut c_void, Function>(driver_function($name));
        assert_eq!(function($($argument),*), 0, "{:?} failed", $name);
    }};
}

#[test]
fn gpu_work_runs_on_a_foreign_stream() -> Result<()> {
    const NON_BLOCKING: u32 = 1;
    let Some(_default) = gpu() else { return Ok(()) };
    let (mut context, mut stream) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the signatures are the driver's. The stream is never destroyed, and no other uses the array.
    let queue = unsafe {
        driver!(c"cuDevicePrimaryCtxRetain", &mut context => *mut *mut c_void, 0 => c_int);
        driver!(c"cuCtxSetCurrent", context => *mut c_void);
        driver!(c"cuStreamCreate", &mut stream => *mut *mut c_void, NON_BLOCKING => u32);
        Queue::from_raw_stream(0, stream)?
    };
    let mut data = queue.zeros::<f64>(&[3])?;
    let queued = queue.view_mut(&mut data, &[2usize, 2, 3])?.add_assign(1.0);
    assert_eq!(fault_of(&queue, queued).code(), Code::Bounds);
    assert_eq!(queue.to_vec(&data)?, [0.0, 0.0, 2.0]);
    assert!(ixview::cuda_device_count()? > 0);
    Ok(())
}

#[test]
fn the_library_has_the_crates_version() {
    assert_eq!(ixview::version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_thread_count_is_set_and_restored() -> Result<()> {
    let default = ixview::threads();
    ixview::set_threads(default + 1)?;
    assert_eq!(ixview::threads(), default + 1);
    ixview::set_threads(0)?;
    assert_eq!(ixview::threads(), default);
    Ok(())
}
