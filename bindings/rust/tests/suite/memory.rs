//! Owning, borrowing and reading memory.

use ixview::{array, Array, Device, Error, Mode, Queue, Result};

use crate::support::{map, random};

on_both!(elements_and_rows_are_read);
fn elements_and_rows_are_read(queue: &Queue) -> Result<()> {
    let data = queue.copy(array(&[0, 1, 2, 10, 11, 12]).reshape(&[2, 3])?)?;
    assert_eq!((data.shape(), data.device()), (vec![2, 3], queue.device()));
    assert_eq!(queue.get(&data, &[1, 2])?, 12);
    assert_eq!(queue.to_vec_at(&data, &[1])?, [10, 11, 12]);
    assert_eq!(queue.get(array(4) + 3, &[])?, 7);
    let mut column = [0; 2];
    queue.read_into(array(&data).select(1, 1)?, &mut column)?;
    assert_eq!(column, [1, 11]);
    Ok(())
}

on_both!(new_memory_never_shows_what_it_held);
fn new_memory_never_shows_what_it_held(queue: &Queue) -> Result<()> {
    for _ in 0..3 {
        drop(queue.full(&[4096], 0xabu8)?);
        assert_eq!(queue.to_vec(&queue.zeros::<u8>(&[4096])?)?, [0; 4096]);
        drop(queue.full(&[4096], 0xabu8)?);
        let skipped = queue.copy(array(&[1u8]).view_with(0, &[-1; 4096], Mode::SKIP)?)?;
        assert_eq!(queue.to_vec(&skipped)?, [0; 4096]);
    }
    Ok(())
}

on_both!(host_memory_is_free_when_the_call_returns);
fn host_memory_is_free_when_the_call_returns(queue: &Queue) -> Result<()> {
    let mut idx = random(1, 500_000, 100);
    let mut values = map(&random(2, 500_000, 5), |n| n as f64);
    let mut expected = [0.0; 100];
    for (&i, value) in idx.iter().zip(&values) {
        expected[i] += value;
    }
    let mut data = queue.zeros(&[100])?;
    let view = queue.view_mut(&mut data, &idx)?;
    view.add_assign(&values)?;
    std::mem::forget(view);
    idx.fill(usize::MAX);
    values.fill(f64::NAN);
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(queued_work_outlives_its_queue_and_its_sources);
fn queued_work_outlives_its_queue_and_its_sources(queue: &Queue) -> Result<()> {
    let other = Queue::new(queue.device())?;
    let source = other.full(&[1_000_000], 3i64)?;
    let doubled = other.copy(&source + &source)?;
    std::thread::spawn(move || drop((other, source))).join().unwrap();
    assert!(queue.to_vec(&doubled)? == vec![6; 1_000_000]);
    Ok(())
}

on_both!(threads_read_one_array_through_their_own_queues);
fn threads_read_one_array_through_their_own_queues(queue: &Queue) -> Result<()> {
    let (shared, device) = (&queue.copy(&[1, 2, 3])?, queue.device());
    std::thread::scope(|scope| {
        for factor in 1..5 {
            scope.spawn(move || {
                let product = Queue::new(device).unwrap().to_vec(shared * factor);
                assert_eq!(product.unwrap(), [factor, 2 * factor, 3 * factor]);
            });
        }
    });
    Ok(())
}

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<Queue>();
    crosses_threads::<Array<f64>>();
    crosses_threads::<Error>();
};

#[test]
fn debug_says_what_an_array_is_without_computing_it() -> Result<()> {
    assert_eq!(format!("{:?}", array(&[1, 2]) / 0), "Expr(i32 [2])");
    assert_eq!(format!("{:?}", Queue::cpu()?.zeros::<f32>(&[2, 3])?), "Array(f32 [2, 3], Cpu)");
    assert_eq!(Device::Cpu.name()?, "CPU");
    Ok(())
}

on_both!(only_a_gpus_address_names_a_gpu);
fn only_a_gpus_address_names_a_gpu(queue: &Queue) -> Result<()> {
    let data = queue.zeros::<u8>(&[64])?;
    let expected = Some(queue.device()).filter(|&device| device != ixview::Device::Cpu);
    assert_eq!(ixview::cuda_device_of(data.as_ptr().cast()).ok(), expected);
    Ok(())
}
