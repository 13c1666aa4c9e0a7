//! Prints the rows of the table that its argument names.

mod bench;
mod calls;
mod cuda;
mod library;
mod step;

use ixview::Queue;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let table = std::env::args().nth(1).unwrap_or_default();
    match table.as_str() {
        "gpu-rust" => calls::measure(&table, &Queue::cuda(0)?),
        "cpu-rust" => calls::measure(&table, &Queue::cpu()?),
        "gpu-particles" => step::measure_gpu(&table),
        "cpu-particles" => step::measure_cpu(&table),
        _ => Err("the argument must be gpu-rust, cpu-rust, gpu-particles or cpu-particles".into()),
    }
}
