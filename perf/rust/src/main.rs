//! Times `data[index] += 1` from Rust against perf/from_c.c, and prints lines of JSON for perf/report.py.

use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Instant;

use ixview::{sys, Array, Code, Device, Queue};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type AddOne = unsafe extern "C" fn(i32, *mut f64, i64, *const i64, i64, i32);

const WARM_UP_ROUNDS: usize = 3;

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

fn load_yardstick() -> Result<AddOne> {
    const RTLD_NOW: c_int = 2;
    let library =
        std::env::var_os("IXVIEW_LIBRARY").ok_or("set IXVIEW_LIBRARY to the path of libixview.so")?;
    let path = PathBuf::from(library).with_file_name("perf/libfrom_c.so");
    let path = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: the names are C strings, and the signature is that in perf/from_c.c.
    unsafe {
        let library = dlopen(path.as_ptr(), RTLD_NOW);
        let function = if library.is_null() { library } else { dlsym(library, c"from_c_add_one".as_ptr()) };
        if function.is_null() {
            return Err(CStr::from_ptr(dlerror()).to_string_lossy().into());
        }
        Ok(std::mem::transmute::<*mut c_void, AddOne>(function))
    }
}

#[derive(Clone, Copy, Debug)]
enum Contender {
    C,
    ViewKept,
    ViewMadeEachTime,
}

/// `calls` updates of the first `count` of `length` elements, and one wait.
struct Job<'a> {
    queue: &'a Queue,
    from_c: AddOne,
    data: Array<f64>,
    index: Array<i64>,
    length: usize,
    count: usize,
    calls: i32,
}

impl<'a> Job<'a> {
    fn new(queue: &'a Queue, length: usize, count: usize, calls: i32) -> Result<Self> {
        let (data, index) = (queue.zeros(&[length])?, queue.copy(&Vec::from_iter(0..count as i64))?);
        Ok(Self { queue, from_c: load_yardstick()?, data, index, length, count, calls })
    }

    fn run(&mut self, contender: Contender) -> ixview::Result<()> {
        match contender {
            Contender::C => {
                let device_type =
                    if self.queue.device() == Device::Cpu { sys::IXV_CPU } else { sys::IXV_CUDA };
                let (data, index) = (self.data.as_mut_ptr(), self.index.as_ptr());
                let (length, count) = (self.length as i64, self.count as i64);
                // SAFETY: the arrays have those sizes. The function uses the same stream, and waits for it.
                unsafe { (self.from_c)(device_type, data, length, index, count, self.calls) };
                return Ok(());
            }
            Contender::ViewKept => {
                let view = self.queue.view_mut(&mut self.data, &self.index)?;
                for _ in 0..self.calls {
                    view.add_assign(1.0)?;
                }
            }
            Contender::ViewMadeEachTime => {
                for _ in 0..self.calls {
                    self.queue.view_mut(&mut self.data, &self.index)?.add_assign(1.0)?;
                }
            }
        }
        self.queue.sync()
    }

    fn verify(&mut self, contender: Contender) -> Result<()> {
        self.queue.array_mut(&mut self.data)?.fill(0.0)?;
        self.run(contender)?;
        let expected = |k| if k < self.count { f64::from(self.calls) } else { 0.0 };
        match self.queue.to_vec(&self.data)?.into_iter().enumerate().find(|&(k, value)| value != expected(k))
        {
            Some((k, value)) => Err(format!("{contender:?} left {value} at element {k}").into()),
            None => Ok(()),
        }
    }

    /// Each one's median microseconds for a call. They take turns to start a round.
    fn time<const N: usize>(&mut self, contenders: [Contender; N], rounds: usize) -> Result<[f64; N]> {
        for contender in contenders {
            self.verify(contender)?;
        }
        let mut times = contenders.map(|_| Vec::new());
        for round in 0..WARM_UP_ROUNDS + rounds {
            for k in (0..N).map(|turn| (round + turn) % N) {
                let start = Instant::now();
                self.run(contenders[k])?;
                if round >= WARM_UP_ROUNDS {
                    times[k].push(1e6 * start.elapsed().as_secs_f64() / f64::from(self.calls));
                }
            }
        }
        Ok(times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[rounds / 2]
        }))
    }
}

fn measure(queue: &Queue) -> Result<()> {
    use Contender::{ViewKept, ViewMadeEachTime, C};

    let device = queue.device().name()?;
    let report = |job: &str, bytes: usize, ours: f64, c: f64, goal: &str, limit: f64| {
        println!(
            "{{\"device\": {device:?}, \"job\": {job:?}, \"bytes\": {bytes}, \"microseconds\": {ours:.3}, \
             \"peers\": {{\"C\": {c:.3}}}, \"goal\": {goal:?}, \"limit\": {limit}}}"
        );
    };

    let [c, kept, made] = Job::new(queue, 20, 20, 1000)?.time([C, ViewKept, ViewMadeEachTime], 51)?;
    report("Rust, 20 elements, view kept", 0, kept, c, "extra", 1.0);
    report("Rust, 20 elements, view made each time", 0, made, c, "extra", 1.0);

    let mut job = Job::new(queue, 10_000_000, 5_000_000, 1)?;
    let [c, made] = job.time([C, ViewMadeEachTime], 201)?;
    // An index is read, and an element read and written.
    report("Rust, main job", 24 * job.count, made, c, "time", 1.1);
    Ok(())
}

fn main() -> Result<()> {
    let gpu_required = std::env::var_os("IXVIEW_TEST_GPU").is_some_and(|value| value == "1");
    match Queue::cuda(0) {
        Ok(queue) => measure(&queue)?,
        Err(reason) if reason.code() == Code::Device && !gpu_required => {
            eprintln!("Skipping the GPU rows in Rust: {reason}");
        }
        Err(error) => return Err(error.into()),
    }
    measure(&Queue::cpu()?)
}
