//! Adds 1 to half of ten million numbers, on a GPU if there is one, then recovers from a bad index.

use ixview::Queue;

fn main() -> ixview::Result<()> {
    let queue = Queue::cuda(0).or_else(|reason| {
        println!("Not using a GPU: {reason}");
        Queue::cpu()
    })?;
    println!("Running on {}", queue.device().name()?);

    let mut data = queue.zeros::<f64>(&[10_000_000])?;
    let idx: Vec<usize> = (0..5_000_000).collect();
    queue.view_mut(&mut data, &idx)?.add_assign(1.0)?;
    queue.sync()?;
    println!("The sum is {}", queue.to_vec(&data)?.iter().sum::<f64>());

    let queued = queue.view_mut(&mut data, &[10_000_000])?.add_assign(1.0);
    if let Err(error) = queued.and_then(|()| queue.sync()) {
        println!("Caught: {error}");
    }

    queue.view_mut(&mut data, &[0])?.add_assign(1.0)?;
    println!("The queue still works: data[0] is {}", queue.get(&data, &[0])?);
    Ok(())
}
