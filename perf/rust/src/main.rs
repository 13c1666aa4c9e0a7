//! Prints lines of JSON for perf/report.py. The arguments pick some of `calls` and `particles`. The default
//! is both.

mod bench;
mod calls;
mod cuda;
mod library;
mod step;

use ixview::{Code, Queue};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Part = fn(&Queue) -> Result<()>;

fn part(name: String) -> Result<Part> {
    match name.as_str() {
        "calls" => Ok(calls::measure),
        "particles" => Ok(step::measure),
        _ => Err(format!("there is no part {name}, only calls and particles").into()),
    }
}

fn main() -> Result<()> {
    let mut parts = std::env::args().skip(1).map(part).collect::<Result<Vec<_>>>()?;
    if parts.is_empty() {
        parts = vec![calls::measure, step::measure];
    }
    let measure = |queue: Queue| parts.iter().try_for_each(|part| part(&queue));

    let gpu_required = std::env::var_os("IXVIEW_TEST_GPU").is_some_and(|value| value == "1");
    match Queue::cuda(0) {
        Ok(queue) => measure(queue)?,
        Err(reason) if reason.code() == Code::Device && !gpu_required => {
            eprintln!("Skipping the GPU rows in Rust: {reason}");
        }
        Err(error) => return Err(error.into()),
    }
    measure(Queue::cpu()?)
}
