//! DLPack, against structures that are declared here as another crate would.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use ixview::{Array, Code, Device, Queue, Result};

use crate::support::assert_refused;

const READ_ONLY: u64 = 1;
const I32: (u8, u8, u16) = (0, 32, 1);

/// A `DLManagedTensorVersioned`.
#[repr(C)]
struct Tensor {
    version: [u32; 2],
    context: *const AtomicUsize,
    deleter: unsafe extern "C" fn(*mut Tensor),
    flags: u64,
    data: *mut i32,
    device: [i32; 2],
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

/// Every second one of four `i32`, from the last backwards. Its deleter counts in `deleted`.
fn backwards(data: &mut [i32; 4], deleted: &AtomicUsize, major: u32, flags: u64) -> *mut c_void {
    unsafe extern "C" fn delete(tensor: *mut Tensor) {
        // SAFETY: it is the box from below, and each test keeps its counter for longer.
        unsafe { (*Box::from_raw(tensor).context).fetch_add(1, Ordering::Relaxed) };
    }
    let tensor = Tensor {
        version: [major, 0],
        context: deleted,
        deleter: delete,
        flags,
        data: data.as_mut_ptr(),
        device: [1, 0],
        ndim: 1,
        code: I32.0,
        bits: I32.1,
        lanes: I32.2,
        shape: &2,
        strides: &-2,
        byte_offset: 12,
    };
    Box::into_raw(Box::new(tensor)).cast()
}

on_both!(an_export_describes_the_memory_and_keeps_it_alive);
fn an_export_describes_the_memory_and_keeps_it_alive(queue: &Queue) -> Result<()> {
    let original = queue.full(&[2, 3], 5)?;
    let (address, device_type) = (original.as_ptr(), if queue.device() == Device::Cpu { 1 } else { 2 });
    // SAFETY: the tensor has two axes, and the import is the memory's only user.
    let mut imported = unsafe {
        let managed = original.to_dlpack()?;
        drop(original);
        let tensor = &*managed.cast::<Tensor>();
        assert_eq!((tensor.version[0], tensor.flags, tensor.device), (1, 0, [device_type, 0]));
        assert_eq!((tensor.ndim, (tensor.code, tensor.bits, tensor.lanes)), (2, I32));
        assert_eq!((*tensor.shape.cast::<[i64; 2]>(), *tensor.strides.cast::<[i64; 2]>()), ([2, 3], [3, 1]));
        Array::<i32>::from_dlpack(managed)?
    };
    assert_eq!((imported.as_ptr(), imported.device()), (address, queue.device()));
    queue.view_mut(&mut imported, &[1])?.add_assign(1)?;
    assert_eq!(queue.to_vec(&imported)?, [5, 5, 5, 6, 6, 6]);
    Ok(())
}

#[test]
fn an_export_from_the_host_takes_no_stream() -> Result<()> {
    let (data, mut stream) = (Queue::cpu()?.zeros::<i32>(&[1])?, 0);
    // SAFETY: the stream is refused before it is used.
    let refused = unsafe { data.to_dlpack_on(ptr::from_mut(&mut stream).cast()) };
    assert_refused(refused, Code::Argument, "NULL for the CPU");
    Ok(())
}

#[test]
fn an_import_is_written_in_place_and_deleted_once() -> Result<()> {
    let (mut data, deleted) = ([0, 1, 2, 3], AtomicUsize::new(0));
    // SAFETY: the elements outlive the array, and are left alone until it is dropped.
    let mut imported = unsafe { Array::<i32>::from_dlpack(backwards(&mut data, &deleted, 1, 0)) }?;
    assert_eq!((imported.shape(), imported.strides()), (vec![2], vec![-2]));
    Queue::cpu()?.array_mut(&mut imported)?.add_assign(&[10, 20])?;
    assert_eq!(deleted.load(Ordering::Relaxed), 0);
    drop(imported);
    assert_eq!((data, deleted.into_inner()), ([0, 21, 2, 13], 1));
    Ok(())
}

#[test]
fn a_read_only_import_is_no_destination() -> Result<()> {
    let (mut data, deleted, queue) = ([0, 1, 2, 3], AtomicUsize::new(0), Queue::cpu()?);
    // SAFETY: the elements outlive the array.
    let mut imported = unsafe { Array::<i32>::from_dlpack(backwards(&mut data, &deleted, 1, READ_ONLY)) }?;
    assert_refused(queue.array_mut(&mut imported)?.fill(9), Code::Argument, "read-only");
    assert_eq!(queue.to_vec(&imported)?, [3, 1]);
    Ok(())
}

#[test]
fn a_refused_import_is_deleted_once() {
    let (mut data, deleted) = ([0; 4], AtomicUsize::new(0));
    // SAFETY: each tensor is valid or null, and no array results.
    unsafe {
        let other_type = Array::<bool>::from_dlpack(backwards(&mut data, &deleted, 1, 0));
        assert_refused(other_type, Code::Type, "i32 [2], not of bool");
        assert_eq!(deleted.load(Ordering::Relaxed), 1);
        let other_version = Array::<i32>::from_dlpack(backwards(&mut data, &deleted, 2, 0));
        assert_refused(other_version, Code::Argument, "DLPack 2.0");
        assert_refused(Array::<i32>::from_dlpack(ptr::null_mut()), Code::Argument, "NULL");
    }
    assert_eq!(deleted.into_inner(), 2);
}
