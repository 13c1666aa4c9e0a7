//! Device memory and streams that the CUDA driver made, as another CUDA crate hands them out.

use std::ffi::{c_char, c_int, c_void, CStr};
use std::ptr;
use std::time::Duration;

use ixview::{Array, Code, Expr, Order, Queue, Result, ViewMut};

use crate::support::{fault_of, gpu};

type Pointer = *mut c_void;

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
}

fn driver_function(name: &CStr) -> Pointer {
    const RTLD_NOW: c_int = 2;
    // SAFETY: both names are C strings, and the library has loaded the driver already.
    let function = unsafe { dlsym(dlopen(c"libcuda.so.1".as_ptr(), RTLD_NOW), name.as_ptr()) };
    assert!(!function.is_null(), "the driver has no {name:?}");
    function
}

/// Calls a driver function with arguments of the given types.
macro_rules! driver {
    ($name:literal, $($argument:expr => $type:ty),*) => {{
        type Function = unsafe extern "C" fn($($type),*) -> c_int;
        let function = std::mem::transmute::<Pointer, Function>(driver_function($name));
        assert_eq!(function($($argument),*), 0, "{:?} failed", $name);
    }};
}

/// A stream that is not ordered with the default one. Neither it nor its memory is ever freed.
struct Stream(Pointer);

impl Stream {
    fn new() -> Self {
        const NON_BLOCKING: u32 = 1;
        let (mut context, mut stream) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the signatures are the driver's.
        unsafe {
            driver!(c"cuDevicePrimaryCtxRetain", &mut context => *mut Pointer, 0 => c_int);
            driver!(c"cuCtxSetCurrent", context => Pointer);
            driver!(c"cuStreamCreate", &mut stream => *mut Pointer, NON_BLOCKING => u32);
        }
        Self(stream)
    }

    fn wait(&self) {
        // SAFETY: the signature is the driver's.
        unsafe { driver!(c"cuStreamSynchronize", self.0 => Pointer) }
    }

    /// Holds up later work, so that whatever is not ordered after it overtakes it.
    fn stall(&self) {
        extern "C" fn pause(_: Pointer) {
            std::thread::sleep(Duration::from_millis(200));
        }
        let (pause, unused) = (pause as Pointer, ptr::null_mut());
        // SAFETY: the signature is the driver's, and the function does not call CUDA.
        unsafe { driver!(c"cuLaunchHostFunc", self.0 => Pointer, pause => Pointer, unused => Pointer) }
    }

    fn upload(&self, values: [i32; 4]) -> *mut i32 {
        let (mut data, host, size) = (0, values.as_ptr(), size_of_val(&values));
        // SAFETY: the signatures are the driver's, and both sides have that size.
        unsafe {
            driver!(c"cuMemAlloc_v2", &mut data => *mut u64, size => usize);
            driver!(c"cuMemcpyHtoDAsync_v2", data => u64, host => *const i32, size => usize, self.0 => Pointer);
        }
        self.wait();
        data as *mut i32
    }

    /// # Safety
    /// `data` is from `upload`.
    unsafe fn download(&self, data: *mut i32) -> [i32; 4] {
        let mut values = [0; 4];
        let (data, size, host) = (data as u64, size_of_val(&values), values.as_mut_ptr());
        // SAFETY: the signature is the driver's, and both sides have that size.
        unsafe {
            driver!(c"cuMemcpyDtoHAsync_v2", host => *mut i32, data => u64, size => usize, self.0 => Pointer);
        }
        self.wait();
        values
    }
}

const DATA: [i32; 4] = [0, 10, 20, 30];
const INDEX: [i32; 4] = [2, 2, 0, 4];

/// # Safety
/// The pointers hold `DATA` and `INDEX` on the queue's device, and `read` fetches `data` in the queue's order.
unsafe fn use_foreign_memory(
    queue: &Queue,
    data: *mut i32,
    index: *const i32,
    read: impl Fn() -> [i32; 4],
) -> Result<()> {
    // SAFETY: the caller's promise.
    let view = unsafe {
        let index = Expr::from_raw_parts(queue.device(), index, &[4], None)?;
        ViewMut::from_raw_parts(queue, data, &[4], None)?.view(0, index)?
    };
    view.slice(0, ..3)?.add_assign(1)?;
    assert_eq!(read(), [1, 10, 22, 30]);

    let error = fault_of(queue, view.add_assign(1));
    assert_eq!((error.code(), error.fault().unwrap().index), (Code::Bounds, Some(4)));
    assert_eq!(read(), [2, 10, 24, 30]);

    let owned = queue.copy(view.slice(0, 1..3)?)?;
    assert_eq!(queue.to_vec(&owned)?, [24, 2]);
    Ok(())
}

#[test]
fn cpu_work_runs_on_foreign_memory() -> Result<()> {
    let mut data = DATA;
    let data = ptr::from_mut(&mut data);
    // SAFETY: the memory outlives the call, and a CPU operation is over when it returns.
    unsafe { use_foreign_memory(&Queue::cpu()?, data.cast(), INDEX.as_ptr(), || *data) }
}

#[test]
fn gpu_work_runs_on_foreign_memory_and_a_foreign_stream() -> Result<()> {
    let Some(_default) = gpu() else { return Ok(()) };
    let stream = Stream::new();
    let (data, index) = (stream.upload(DATA), stream.upload(INDEX));
    // SAFETY: only this stream uses the memory, and neither is ever freed.
    unsafe {
        use_foreign_memory(&Queue::from_raw_stream(0, stream.0)?, data, index, || stream.download(data))
    }
}

/// Queues work after `stall`, then ends or reuses all that the work reads.
fn abandon_operands(queue: &Queue, stall: impl Fn()) -> Result<()> {
    let mut sums = queue.zeros::<i32>(&[4])?;
    // The first round compiles the kernels, which would outlast a stall.
    for round in 0..2 {
        let (mut index, values) = (vec![3usize, 3, 1], queue.copy(&[1, 2, 4])?);
        if round > 0 {
            stall();
        }
        let view = queue.view_mut(&mut sums, &index)?;
        view.add_assign(&values)?;
        std::mem::forget(view);
        index.fill(usize::MAX);
        drop((index, values));
        let _in_their_place = (queue.copy(&[100, 200, 400])?, Queue::new(queue.device())?.full(&[3], 900)?);
    }
    assert_eq!(queue.to_vec(&sums)?, [0, 8, 0, 6]);
    Ok(())
}

#[test]
fn cpu_work_needs_no_operand_after_its_call() -> Result<()> {
    abandon_operands(&Queue::cpu()?, || ())
}

#[test]
fn gpu_work_that_has_not_started_needs_no_operand_after_its_call() -> Result<()> {
    let Some(_default) = gpu() else { return Ok(()) };
    let stream = Stream::new();
    // SAFETY: the stream is never destroyed, and no array is used on two streams.
    abandon_operands(&unsafe { Queue::from_raw_stream(0, stream.0) }?, || stream.stall())
}

#[test]
fn gpu_results_that_are_handed_out_behind_a_fault_are_right() -> Result<()> {
    let Some(_default) = gpu() else { return Ok(()) };
    let stream = Stream::new();
    // SAFETY: the stream is never destroyed, and no array is used on two streams.
    let queue = unsafe { Queue::from_raw_stream(0, stream.0) }?;
    let (x, mut kept, bad) = (queue.copy(&[3, 1, 2])?, queue.copy(&[7])?, queue.copy(&[9])?);
    let results =
        || -> Result<_> { Ok((queue.full(&[2], 5)?, queue.sum(&x)?, queue.sort(&x, Order::Ascending)?)) };
    let faulting = queue.view_mut(&mut kept, &bad)?;
    // Compiling the kernels later would outlast a stall.
    drop(results()?);
    fault_of(&queue, faulting.fill(1));

    stream.stall();
    faulting.fill(1)?;
    let (full, sum, sorted) = results()?;
    assert_eq!(queue.sync().unwrap_err().fault().unwrap().index, Some(9));
    assert_eq!((queue.to_vec(&full)?, queue.item(&sum)?), (vec![5, 5], 6i64));
    assert_eq!(queue.to_vec(&sorted)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn gpu_exports_are_ready_on_the_consumers_stream() -> Result<()> {
    let Some(_default) = gpu() else { return Ok(()) };
    let (ours, consumer) = (Stream::new(), Stream::new());
    // SAFETY: neither stream is ever destroyed, and the call under test orders their uses of the array.
    unsafe {
        let queue = Queue::from_raw_stream(0, ours.0)?;
        let mut data = queue.zeros::<i32>(&[4])?;
        // Compiling the kernel later would outlast a stall.
        queue.array_mut(&mut data)?.add_assign(1)?;
        ours.stall();
        queue.array_mut(&mut data)?.add_assign(1)?;
        let mut tensor = Array::<i32>::from_dlpack(data.to_dlpack_on(consumer.0)?)?;
        assert_eq!(consumer.download(tensor.as_mut_ptr()), [2; 4]);
        queue.sync()
    }
}

#[test]
fn gpu_queues_follow_and_precede_another_stream() -> Result<()> {
    let Some(_default) = gpu() else { return Ok(()) };
    let (ours, other) = (Stream::new(), Stream::new());
    let data = other.upload([0; 4]);
    // SAFETY: the pointer has four elements, and the calls under test order the two streams' uses of it.
    unsafe {
        let queue = Queue::from_raw_stream(0, ours.0)?;
        let view = ViewMut::from_raw_parts(&queue, data, &[4], None)?;
        // Compiling the kernel later would outlast a stall.
        view.add_assign(1)?;
        assert_eq!(queue.to_vec(&view)?, [1; 4]);

        other.stall();
        driver!(c"cuMemsetD32Async", data as u64 => u64, 40 => u32, 4 => usize, other.0 => Pointer);
        queue.follow(other.0)?;
        view.add_assign(1)?;
        assert_eq!(queue.to_vec(&view)?, [41; 4]);

        ours.stall();
        view.add_assign(1)?;
        queue.precede(other.0)?;
        assert_eq!(other.download(data), [42; 4]);
        queue.sync()
    }
}
