//! Times `data[index] += 1` from Rust against perf/bindings/from_c.c.

use std::ffi::c_void;

use ixview::{sys, Array, Device, Queue};

use crate::bench::{self, Timing};
use crate::library::Library;
use crate::Result;

type AddOne = unsafe extern "C" fn(i32, *mut f64, i64, *const i64, i64, i32);

fn load_yardstick() -> Result<AddOne> {
    let path = std::env::var_os("PERF_FROM_C").ok_or("set PERF_FROM_C to the path of libfrom_c.so")?;
    let function = Library::open(path.as_ref())?.find("from_c_add_one")?;
    // SAFETY: the signature is that in perf/bindings/from_c.c.
    Ok(unsafe { std::mem::transmute::<*mut c_void, AddOne>(function) })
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

    /// Each one's time for a call.
    fn time<const N: usize>(&mut self, contenders: [Contender; N], rounds: usize) -> Result<[Timing; N]> {
        for contender in contenders {
            self.verify(contender)?;
        }
        let times = bench::time(rounds, |k| Ok(self.run(contenders[k])?))?;
        Ok(times.map(|time| Timing { microseconds: time.microseconds / f64::from(self.calls), ..time }))
    }
}

pub fn measure(table: &str, queue: &Queue) -> Result<()> {
    use Contender::{ViewKept, ViewMadeEachTime, C};

    const FROM_C: &str = "ours, from C";

    let [c, kept, made] = Job::new(queue, 20, 20, 1000)?.time([C, ViewKept, ViewMadeEachTime], 51)?;
    let goal = c.microseconds / (c.microseconds + 1.0); // at most a microsecond longer
    bench::report(table, "Small call from Rust, view kept", kept, (FROM_C, c), goal);
    bench::report(table, "Small call from Rust, view made each time", made, (FROM_C, c), goal);

    let [c, made] = Job::new(queue, 10_000_000, 5_000_000, 1)?.time([C, ViewMadeEachTime], 201)?;
    bench::report(table, "A range of 5e6 from Rust, view made each time", made, (FROM_C, c), 1.0 / 1.1);
    Ok(())
}
