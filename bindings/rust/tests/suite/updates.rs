//! Assignments and updates.

use ixview::{array, view, Element, Mode, Queue, Result, ViewMut};

use crate::support::{map, random};

/// Compares an update with a loop, through an index that has a repeat. Both values for that element are the
/// same, so their order cannot matter.
#[track_caller]
fn check<T: Element>(
    queue: &Queue,
    (start, values): ([T; 4], [T; 3]),
    update: impl Fn(ViewMut<T>, &[T; 4]) -> Result<()>,
    combine: impl Fn(T, T) -> T,
) -> Result<()> {
    let (idx, values) = ([3usize, 0, 3, 1], [values[0], values[1], values[0], values[2]]);
    let mut data = queue.copy(&start)?;
    update(queue.view_mut(&mut data, &idx)?, &values)?;
    let mut expected = start;
    for (&i, &value) in idx.iter().zip(&values) {
        expected[i] = combine(expected[i], value);
    }
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(a_scalar_is_added_through_an_index);
fn a_scalar_is_added_through_an_index(queue: &Queue) -> Result<()> {
    let mut expected: Vec<f64> = (0..10_000_000).map(f64::from).collect();
    let idx: Vec<i64> = (1..=5_000_000).collect();
    let mut data = queue.copy(&expected)?;
    let on_device = queue.copy(&idx)?;
    queue.view_mut_with(&mut data, &on_device, Mode::CHECKED.one_based())?.add_assign(1.0)?;
    queue.view_mut(&mut data, &idx)?.add_assign(1.0)?;
    queue.sync()?;
    for i in idx {
        expected[i as usize - 1] += 1.0;
        expected[i as usize] += 1.0;
    }
    assert!(queue.to_vec(&data)? == expected);
    Ok(())
}

on_both!(integer_updates_accumulate);
fn integer_updates_accumulate(queue: &Queue) -> Result<()> {
    let case = ([-7, 9, 5, -101i32], [3, 2, 4]);
    let floor = |a, b| (f64::from(a) / f64::from(b)).floor() as i32;
    check(queue, case, |v, s| v.add_assign(s), |a, b| a + b)?;
    check(queue, case, |v, s| v.sub_assign(s), |a, b| a - b)?;
    check(queue, case, |v, s| v.mul_assign(s), |a, b| a * b)?;
    check(queue, case, |v, s| v.div_assign(s), |a, b| a / b)?;
    check(queue, case, |v, s| v.rem_assign(s), |a, b| a % b)?;
    check(queue, case, |v, s| v.div_floor_assign(s), floor)?;
    check(queue, case, |v, s| v.rem_floor_assign(s), |a, b| a - b * floor(a, b))?;
    check(queue, case, |v, s| v.pow_assign(s), |a, b| a.wrapping_pow(b as u32))?;
    check(queue, case, |v, s| v.minimum_assign(s), i32::min)?;
    check(queue, case, |v, s| v.maximum_assign(s), i32::max)?;
    Ok(())
}

on_both!(bit_updates_accumulate);
fn bit_updates_accumulate(queue: &Queue) -> Result<()> {
    let case = ([0x5b, 0x97, 5, 0xedu8], [3, 2, 5]);
    check(queue, case, |v, s| v.bitand_assign(s), |a, b| a & b)?;
    check(queue, case, |v, s| v.bitor_assign(s), |a, b| a | b)?;
    check(queue, case, |v, s| v.bitxor_assign(s), |a, b| a ^ b)?;
    check(queue, case, |v, s| v.shl_assign(s), |a, b| a << b)?;
    check(queue, case, |v, s| v.shr_assign(s), |a, b| a >> b)?;
    check(queue, ([true, false, true, false], [true; 3]), |v, s| v.bitxor_assign(s), |a, b| a ^ b)?;
    Ok(())
}

on_both!(float_updates_accumulate);
fn float_updates_accumulate(queue: &Queue) -> Result<()> {
    let case = ([-7.0, 9.5, 5.0, 101.0f64], [3.0, 2.0, 4.0]);
    check(queue, case, |v, s| v.div_assign(s), |a, b| a / b)?;
    check(queue, case, |v, s| v.div_trunc_assign(s), |a, b| (a / b).trunc())?;
    check(queue, case, |v, s| v.assign(s), |_, b| b)?;
    Ok(())
}

on_both!(maximum_propagates_nan);
fn maximum_propagates_nan(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[1.0f32])?;
    queue.view_mut(&mut data, &[0, 0])?.maximum_assign(&[f32::NAN, 2.0])?;
    assert!(queue.get(&data, &[0])?.is_nan());
    Ok(())
}

on_both!(a_weighted_gather_is_scattered_in_one_statement);
fn a_weighted_gather_is_scattered_in_one_statement(queue: &Queue) -> Result<()> {
    let (dst, src) = (random(1, 5000, 50), random(2, 5000, 70));
    let (w, x) = (map(&random(3, 5000, 9), |n| n as f32), map(&random(4, 70, 9), |n| n as f32));
    let (mut out, weights) = (queue.zeros(&[50])?, queue.copy(&w)?);
    queue.view_mut(&mut out, &dst)?.add_assign(&weights * view(&x, &src)?)?;
    let mut expected = [0.0; 50];
    for k in 0..5000 {
        expected[dst[k]] += w[k] * x[src[k]];
    }
    assert_eq!(queue.to_vec(&out)?, expected);
    Ok(())
}

on_both!(a_source_is_broadcast);
fn a_source_is_broadcast(queue: &Queue) -> Result<()> {
    let mut matrix = queue.full(&[2, 3], 0.5)?;
    let all = queue.array_mut(&mut matrix)?;
    all.add_assign(&[1.0, 2.0, 3.0])?;
    all.mul_assign(array(&[1.0, 10.0]).reshape(&[2, 1])?)?;
    all.select(1, 1)?.fill(-1.0)?;
    assert_eq!(queue.to_vec(&matrix)?, [1.5, -1.0, 3.5, 15.0, -1.0, 35.0]);
    Ok(())
}

on_both!(a_statement_reads_its_destination_before_writing);
fn a_statement_reads_its_destination_before_writing(queue: &Queue) -> Result<()> {
    let start = map(&random(5, 20_000, 100), |n| n as i64);
    let n = start.len();
    let mut data = queue.copy(&start)?;
    let x = queue.array_mut(&mut data)?;
    x.slice(0, 1..)?.add_assign(x.slice(0, ..n - 1)?)?;
    let sums: Vec<_> = (0..n).map(|i| start[i] + if i > 0 { start[i - 1] } else { 0 }).collect();
    assert_eq!(queue.to_vec(&x)?, sums);

    let reversed: Vec<usize> = (0..n).rev().collect();
    x.view(0, &reversed)?.assign(x.as_expr() * 2)?;
    assert_eq!(queue.to_vec(&data)?, map(&reversed, |i| sums[i] * 2));
    Ok(())
}

on_both!(a_destination_can_be_its_own_index);
fn a_destination_can_be_its_own_index(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[1usize, 2, 0])?;
    let x = queue.array_mut(&mut data)?;
    x.view(0, &x)?.assign(&[100, 200, 300])?;
    assert_eq!(queue.to_vec(&data)?, [300, 100, 200]);
    Ok(())
}

#[test]
fn a_cpu_queue_writes_vectors_slices_and_arrays_in_place() -> Result<()> {
    let queue = Queue::cpu()?;
    let (mut data, mut fixed, idx) = (vec![0.0; 4], [0.0f32; 3], vec![0usize, 2, 2]);
    queue.view_mut(&mut data, &idx)?.add_assign(1.0)?;
    queue.view_mut(&mut data[1..], &idx[..1])?.add_assign(5.0)?;
    queue.view_mut(&mut fixed, &idx)?.add_assign(0.1)?;
    queue.sync()?;
    assert_eq!(data, [1.0, 5.0, 2.0, 0.0]);
    assert_eq!(fixed, [0.1, 0.0, 0.1 + 0.1]);
    Ok(())
}
