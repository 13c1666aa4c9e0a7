//! Ordered views give the bits of a sequential loop, and reproducible ones the same bits on every run.

use ixview::{array, view, IntoIndex, Queue, Result, F16};

use crate::support::{fault_of, map, random, zip};

/// Numbers of many sizes, whose sum depends on the order.
pub fn uneven(seed: u64, count: usize) -> Vec<f64> {
    let (digits, powers) = (random(seed, count, 1 << 30), random(seed + 1, count, 24));
    zip(&digits, &powers, |digits, power| (digits as f64 / 7e8 - 0.75) * f64::from(1 << power))
}

pub fn bits(values: &[f64]) -> Vec<u64> {
    map(values, f64::to_bits)
}

on_both!(updates_and_assignments_are_a_loops);
fn updates_and_assignments_are_a_loops(queue: &Queue) -> Result<()> {
    let (index, from) = (random(1, 5000, 50), random(2, 5000, 30));
    let (values, x) = (uneven(3, 5000), uneven(5, 30));
    let prepared = queue.prepare(&index, 50)?;
    for form in [index.into_index(), prepared.into_index()] {
        let mut expected = uneven(7, 50);
        let mut data = queue.copy(&expected)?;
        let all = queue.array_mut(&mut data)?;
        let target = all.view(0, form)?.ordered();

        let mut backwards = expected.clone();
        target.add_assign(&values)?;
        (0..5000).for_each(|k| expected[index[k]] += values[k]);
        (0..5000).rev().for_each(|k| backwards[index[k]] += values[k]);
        assert_eq!(bits(&queue.to_vec(&all)?), bits(&expected));
        assert_ne!(expected, backwards);

        target.sub_assign(array(&values) * view(&x, &from)?)?;
        (0..5000).for_each(|k| expected[index[k]] -= values[k] * x[from[k]]);
        assert_eq!(bits(&queue.to_vec(&all)?), bits(&expected));

        target.assign(&values)?;
        (0..5000).for_each(|k| expected[index[k]] = values[k]);
        assert_eq!(bits(&queue.to_vec(&all)?), bits(&expected));

        target.add_assign(0.1)?;
        index.iter().for_each(|&i| expected[i] += 0.1);
        assert_eq!(bits(&queue.to_vec(&all)?), bits(&expected));
    }
    Ok(())
}

on_both!(rows_are_summed_in_row_major_order);
fn rows_are_summed_in_row_major_order(queue: &Queue) -> Result<()> {
    let (index, values) = (random(1, 2000, 5), map(&uneven(2, 6000), |value| value as f32));
    let mut expected = [0.0f32; 15];
    (0..6000).for_each(|k| expected[index[k / 3] * 3 + k % 3] += values[k]);
    let prepared = queue.prepare(&index, 5)?;
    for form in [index.into_index(), prepared.into_index()] {
        let mut data = queue.zeros::<f32>(&[5, 3])?;
        queue.view_mut(&mut data, form)?.ordered().add_assign(array(&values).reshape(&[2000, 3])?)?;
        assert_eq!(map(&queue.to_vec(&data)?, f32::to_bits), expected.map(f32::to_bits));
    }
    Ok(())
}

on_both!(views_of_an_ordered_view_are_ordered);
fn views_of_an_ordered_view_are_ordered(queue: &Queue) -> Result<()> {
    let (index, values) = (random(1, 5000, 5), uneven(2, 5000));
    let mut data = queue.zeros::<f64>(&[5])?;
    let all = queue.array_mut(&mut data)?;
    let reversed = all.ordered().view(0, &index)?.step_by(0, -1)?;
    assert_eq!(format!("{all:?} {reversed:?}"), "ViewMut(f64 [5]) ViewMut(f64 [5000], ordered)");
    reversed.add_assign(&values)?;
    let mut expected = [0.0; 5];
    index.iter().rev().zip(&values).for_each(|(&i, value)| expected[i] += value);
    assert_eq!(bits(&queue.to_vec(&data)?), bits(&expected));
    Ok(())
}

on_both!(a_reproducible_view_gives_the_same_bits_alone_and_in_a_block);
fn a_reproducible_view_gives_the_same_bits_alone_and_in_a_block(queue: &Queue) -> Result<()> {
    let (index, values) = (random(1, 5000, 5), uneven(2, 5000));
    let mut data = queue.zeros::<f64>(&[5])?;
    let all = queue.array_mut(&mut data)?;
    let target = all.reproducible().view(0, &index)?;
    assert_eq!(format!("{target:?}"), "ViewMut(f64 [5000], reproducible)");
    let mut block = queue.fused()?;
    block.add_assign(&target, array(&values) * 3.0)?;
    block.sub_assign(&target, &values)?;
    let step = block.build()?;
    let sums = || {
        all.fill(0.0)?;
        target.add_assign(&values)?;
        step.run()?;
        queue.to_vec(&all)
    };
    let (found, mut expected) = (sums()?, [0.0; 5]);
    assert_eq!(bits(&found), bits(&sums()?));
    (0..5000).for_each(|k| expected[index[k]] += 3.0 * values[k]);
    assert!(zip(&found, &expected, |a, b| (a - b).abs()).iter().all(|&error| error < 1e-3));

    target.assign(&values)?;
    (0..5000).for_each(|k| expected[index[k]] = values[k]);
    assert_eq!(queue.to_vec(&all)?, expected);
    Ok(())
}

on_both!(a_half_sum_is_rounded_once_unless_ordered);
fn a_half_sum_is_rounded_once_unless_ordered(queue: &Queue) -> Result<()> {
    let (mut data, one) = (queue.zeros::<F16>(&[2])?, array(1.0f32).cast::<F16>());
    queue.view_mut(&mut data, &[0; 5000])?.add_assign(&one)?;
    queue.view_mut(&mut data, &[1; 5000])?.ordered().add_assign(&one)?;
    // With 11 bits of precision, 2048 + 1 rounds back to 2048.
    assert_eq!(queue.to_vec(array(&data).cast::<f32>())?, [5000.0, 2048.0]);
    Ok(())
}

on_both!(a_bad_index_is_the_ordinary_fault);
fn a_bad_index_is_the_ordinary_fault(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<f64>(&[2])?;
    let queued = queue.view_mut(&mut data, &[1, 2, 1])?.ordered().add_assign(&[1.0, 2.0, 4.0]);
    let error = fault_of(queue, queued);
    let fault = error.fault().unwrap();
    assert_eq!((fault.index, fault.position, fault.count), (Some(2), Some(1), 1));
    assert_eq!(queue.to_vec(&data)?, [0.0, 5.0]);
    Ok(())
}
