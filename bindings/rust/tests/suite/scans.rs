//! Scans, against a running loop.

use ixview::{array, view, Code, Complex, Mode, Queue, Result, Scan};

use crate::support::{assert_refused, fault_of, map, random};

/// The scan of each column of a row-major matrix.
fn columns<T: Copy>(data: &[T], width: usize, scan: Scan, start: T, op: impl Fn(T, T) -> T) -> Vec<T> {
    let mut so_far = vec![start; width];
    let step = |(k, &element)| {
        let before = so_far[k % width];
        so_far[k % width] = op(before, element);
        if scan == Scan::Exclusive {
            before
        } else {
            so_far[k % width]
        }
    };
    data.iter().enumerate().map(step).collect()
}

on_both!(scans_run_along_an_axis);
fn scans_run_along_an_axis(queue: &Queue) -> Result<()> {
    let bytes = map(&random(1, 9000, 256), |byte| byte as i8);
    let wide = map(&bytes, i64::from);
    for scan in [Scan::Inclusive, Scan::Exclusive] {
        let sums = queue.running_sum(&bytes, 0, scan)?;
        assert!(queue.to_vec(&sums)? == columns(&wide, 1, scan, 0, |a, b| a + b));
        let matrix = array(&bytes).reshape(&[30, 300])?;
        let products = queue.running_product(&matrix, 0, scan)?;
        assert_eq!(products.shape(), [30, 300]);
        assert!(queue.to_vec(&products)? == columns(&wide, 300, scan, 1, i64::wrapping_mul));
        let least = queue.running_min(&matrix, 0, scan)?;
        assert!(queue.to_vec(&least)? == columns(&bytes, 300, scan, i8::MAX, i8::min));
        let rows: Vec<_> =
            bytes.chunks(300).flat_map(|row| columns(row, 1, scan, i8::MIN, i8::max)).collect();
        assert!(queue.to_vec(&queue.running_max(&matrix, 1, scan)?)? == rows);
    }
    Ok(())
}

on_both!(a_bad_index_is_a_fault_unless_it_is_skipped);
fn a_bad_index_is_a_fault_unless_it_is_skipped(queue: &Queue) -> Result<()> {
    let (data, index) = ([2.0, 3.0], [1, 5, 0]);
    let products =
        queue.running_product(array(&data).view_with(0, &index, Mode::SKIP)?, 0, Scan::Inclusive)?;
    assert_eq!(queue.to_vec(&products)?, [3.0, 3.0, 6.0]);
    let error = fault_of(queue, queue.running_sum(view(&data, &index)?, 0, Scan::Inclusive));
    assert_eq!(error.fault().unwrap().index, Some(5));
    Ok(())
}

#[test]
fn wrong_arguments_are_refused() -> Result<()> {
    let (queue, scan) = (Queue::cpu()?, Scan::default());
    assert_refused(queue.running_sum(&[1.0], 1, scan), Code::Shape, "axis");
    assert_refused(queue.running_max(&[Complex::new(1.0, 0.0)], 0, scan), Code::Type, "complex");
    assert_eq!(queue.running_min(&Vec::<u8>::new(), 0, scan)?.shape(), [0]);
    Ok(())
}
