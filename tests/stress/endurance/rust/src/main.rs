//! Exits with live handles, queued work, and other threads in mid-operation. Usage: leave cpu|gpu

use std::sync::mpsc::{channel, Sender};
use std::{env, process, thread};

use ixview::{Queue, Result};

const LENGTH: usize = 1 << 20;
const THREADS: usize = 3;

fn new_queue() -> Result<Queue> {
    match env::args().nth(1).as_deref() {
        Some("gpu") => Queue::cuda(0),
        _ => Queue::cpu(),
    }
}

/// Ends only with an error, as when CUDA shuts down under it.
fn work(rounds: &Sender<Result<()>>) -> Result<()> {
    let queue = new_queue()?;
    let mut data = queue.zeros::<f64>(&[LENGTH])?;
    let index: Vec<usize> = (0..LENGTH).rev().collect();
    loop {
        queue.view_mut(&mut data, &index)?.add_assign(1.0)?;
        let _ = rounds.send(queue.sync());
    }
}

fn main() -> Result<()> {
    let (sender, rounds) = channel();
    for _ in 0..THREADS {
        let sender = sender.clone();
        thread::spawn(move || sender.send(work(&sender)));
    }
    rounds.iter().take(3 * THREADS).collect::<Result<()>>()?;

    // On a GPU this takes far longer to run than to queue.
    let queue = new_queue()?;
    let mut total = queue.zeros::<f64>(&[1])?;
    let index = queue.zeros::<i64>(&[LENGTH / 4])?;
    queue.view_mut(&mut total, &index)?.ordered().add_assign(1.0)?;
    println!("leaving");
    process::exit(0) // drops nothing
}
